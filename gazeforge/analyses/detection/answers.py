"""Labelling a table's trials a few at a time, so that workers can share them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import Self

import numpy as np

from gazeforge.analyses.detection.dropouts import bridge_dropouts, mark_loss
from gazeforge.analyses.detection.model_cache import Fitted
from gazeforge.analyses.detection.training import Trainer, nominal_rate_hz
from gazeforge.analyses.models import Model, ReadyModel
from gazeforge.analyses.one_thread import one_thread
from gazeforge.detectors.interface import Labelling, join
from gazeforge.errors import InputError
from gazeforge.metrics.quality import measure_noise
from gazeforge.samples.arrays import Array, batches
from gazeforge.samples.trial import Trial
from gazeforge.work.pool import Job

JOB_S = 1  # Trials are labelled in batches of about this long.


@dataclass(frozen=True)
class Answer:
    """What a detector made of some trials.

    Attributes:
        labelling: Their labels, end to end.
        too_noisy: For each, whether it has more noise than the detector is meant for.
    """

    labelling: Labelling
    too_noisy: Array

    @classmethod
    def joined(cls, pieces: Sequence[Self]) -> Self:
        """Put answers end to end.

        Args:
            pieces: One or more.

        Returns:
            One answer.
        """
        too_noisy = np.concatenate([piece.too_noisy for piece in pieces])
        return cls(join([piece.labelling for piece in pieces]), too_noisy)


def rule_jobs(ready: ReadyModel, trials: Sequence[Trial], max_noise: float) -> list[Job[Answer]]:
    """Lay out the work of a detector that does not learn.

    Args:
        ready: The detector.
        trials: What to label.
        max_noise: The most that a trial may have, in the unit of `Trial.position`.

    Returns:
        Jobs whose answers are in the trials' order.
    """
    return [
        Job(partial(_by_rule, ready, max_noise, batch), seconds)
        for batch, seconds in _in_batches(ready.model, trials)
    ]


def learned_jobs(trainer: Trainer, trials: Sequence[Trial]) -> list[Job[Answer]]:
    """Lay out the work of a model that learns.

    Args:
        trainer: It fits the model for each rate.
        trials: What to label.

    Returns:
        Jobs whose answers are in the trials' order, and in the classes of the training data.
    """
    if not trainer.datasets[0].has_geometry:
        trials = [replace(trial, geometry=None) for trial in trials]
    elif trials[0].geometry is None:
        raise InputError(
            "the training data is in degrees, but these recordings have no geometry. Give "
            "--screen-px, --screen-cm and --distance-cm."
        )
    jobs = []
    for rate_hz, alike in groupby(trials, nominal_rate_hz):
        label = partial(_by_model, trainer.fitted_for(rate_hz), trainer.task.track_loss_label)
        for batch, seconds in _in_batches(trainer.model, list(alike)):
            jobs.append(Job(partial(label, batch), seconds))
    return jobs


def _in_batches(model: Model, trials: Sequence[Trial]) -> list[tuple[Sequence[Trial], float]]:
    """Each with a guess at its seconds. A user's detector may count on seeing all the trials."""
    groups = (
        batches(trials, round(JOB_S / model.seconds_to_label(1))) if model.is_built_in else [trials]
    )
    return [(group, model.seconds_to_label(sum(map(len, group)))) for group in groups]


def _too_noisy(trials: Sequence[Trial], max_noise: float) -> Array:
    return np.array([(measure_noise([trial]) or 0) > max_noise for trial in trials])


def _by_rule(ready: ReadyModel, max_noise: float, trials: Sequence[Trial]) -> Answer:
    return Answer(ready.label(trials), _too_noisy(trials, max_noise))


def _by_model(fitted: Fitted, track_loss_label: str, trials: Sequence[Trial]) -> Answer:
    with one_thread():
        labelling = fitted.model.label(list(map(bridge_dropouts, trials)))
    too_noisy = _too_noisy(trials, fitted.max_noise)
    return Answer(mark_loss(labelling, trials, track_loss_label), too_noisy)
