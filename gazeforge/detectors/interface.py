"""What a detector is, built in or your own.

`label(trials)` yields one answer per trial: a label for each sample, or a `Labelling` that also
has probabilities. A detector that learns has `fit(trials)` too. It is called on a fresh copy in
every fold, with trials that carry `labels` and the mask `scored`.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from gazeforge.errors import InputError
from gazeforge.samples.arrays import Array
from gazeforge.samples.labels import Labels, as_labels, clean_label, join_labels
from gazeforge.samples.trial import Trial, describe

PROBABILITY_DECIMALS = 4


@dataclass(frozen=True)
class Labelling:
    """A label for each sample, and optionally each class's probability at each sample."""

    labels: Labels
    probabilities: Mapping[str, Array] = field(default_factory=dict)


class Detector(Protocol):
    """Anything with `label(trials)`, and with `fit(trials)` if it learns."""

    def label(self, trials: Sequence[Trial]) -> Iterable[Labelling | Sequence[str] | Array]: ...


def label_trials(detector: Detector, trials: Sequence[Trial], name: str) -> Labelling:
    """Run a detector with the human labels hidden, check its answers and join them."""
    answers = list(detector.label([trial.unlabelled() for trial in trials]))
    if len(answers) != len(trials):
        raise InputError(
            f"{name}.label() gave {len(answers)} answers for {len(trials)} trials. "
            "It must yield one for each."
        )
    return join([_checked(*pair, name) for pair in zip(answers, trials, strict=True)])


def _checked(answer: Any, trial: Trial, name: str) -> Labelling:
    if not isinstance(answer, Labelling):
        answer = Labelling(answer)
    labels = as_labels(answer.labels)
    where = f"{name} on {describe(trial.key)}"
    if (given := int((labels.codes >= 0).sum())) != len(trial) or len(labels) != len(trial):
        raise InputError(f"{where}: expected {len(trial)} labels, one per sample; found {given}.")
    if not answer.probabilities:
        return Labelling(labels)
    columns = [np.asarray(column, dtype=np.float32) for column in answer.probabilities.values()]
    sound = all(column.shape == (len(trial),) and (column >= 0).all() for column in columns)
    if not (sound and np.allclose(sum(columns), 1, atol=0.01)):
        raise InputError(f"{where}: each sample needs probabilities that add up to 1.")
    rounded = (column.round(PROBABILITY_DECIMALS) for column in columns)
    return Labelling(
        labels, dict(zip(map(clean_label, answer.probabilities), rounded, strict=True))
    )


def join(pieces: Sequence[Labelling]) -> Labelling:
    """Put answers end to end. A class that one piece lacks has probability 0 there."""
    labels = join_labels([piece.labels for piece in pieces])
    if not all(piece.probabilities for piece in pieces):
        return Labelling(labels)
    return Labelling(
        labels,
        {
            name: np.concatenate(
                [p.probabilities.get(name, np.zeros(len(p.labels), np.float32)) for p in pieces]
            )
            for name in sorted({name for piece in pieces for name in piece.probabilities})
        },
    )
