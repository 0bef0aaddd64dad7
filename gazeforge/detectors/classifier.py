"""Any scikit-learn classifier as a detector: one row of features in, one label out."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from typing_extensions import override

from gazeforge.detectors.features import context_radius, features
from gazeforge.detectors.interface import Labelling, Task, effective_window
from gazeforge.detectors.perceptron import fitting_perceptrons
from gazeforge.errors import InputError
from gazeforge.samples.arrays import Array, batches
from gazeforge.samples.labels import among, encode, from_codes, vocabulary
from gazeforge.samples.trial import Trial
from gazeforge.schema.labels import MOVEMENTS, UNCODED
from gazeforge.schema.methods import Method, Setting, whole
from gazeforge.schema.metrics import Window

METHOD_VERSION = 1
METHOD = Method(
    name="sample-classifier",
    version=METHOD_VERSION,
    uses=("features",),
    settings=(
        Setting(
            name="max_training_rows",
            kind=whole(1000, 10**9),
            default=150_000,
            help="Past this many rows, learned models fit on evenly spread excerpts.",
        ),
    ),
)

BATCH_ROWS = 50_000  # Each call to an estimator has a fixed cost, and its memory grows with this.
EXCERPT_MS = 20_000
NEVER = 1e-12  # The probability of a class that got no vote, so that each row has some.
LOSS_UNSEEN = 1e-6  # Lost gaze still gets the track-loss label if training had none.


@dataclass
class ContextModel:
    """A learned detector on the built-in features.

    Attributes:
        task: What every detector is told.
        context_radius_ms: The reach of the widest feature window.
        max_training_rows: Past this many rows, it fits on excerpts.
    """

    task: Task
    context_radius_ms: float
    max_training_rows: int

    def seconds_to_fit(self, rows: int) -> float:
        """Guess how long a fit takes on one core.

        Args:
            rows: The samples of its training trials.

        Returns:
            The seconds.
        """
        raise NotImplementedError

    def windows(self, trials: Sequence[Trial]) -> dict[str, Window]:
        """Report the widest feature window.

        Args:
            trials: What is labelled.

        Returns:
            Its radius.
        """
        radii = [context_radius(trial, self.context_radius_ms) for trial in trials]
        return {"context_radius": effective_window(self.context_radius_ms, radii, trials)}


@dataclass
class SampleClassifier(ContextModel):
    """Fits an estimator to the scored rows. A lost sample is never called an eye movement."""

    def make_estimator(self, rows: int) -> Any:
        """Make the scikit-learn classifier.

        Args:
            rows: How many rows it will be fitted to.

        Returns:
            The unfitted classifier.
        """
        raise NotImplementedError

    def fit(self, trials: Sequence[Trial]) -> None:
        """Learn.

        Args:
            trials: Trials with the human's labels.
        """
        from sklearn.dummy import DummyClassifier

        trials = excerpts(trials, self.max_training_rows)
        names = vocabulary(trial.labels for trial in trials)
        table = np.concatenate([self._features(trial)[trial.scored] for trial in trials])
        codes = np.concatenate([encode(trial.labels, names)[trial.scored] for trial in trials])
        if not len(codes):
            raise InputError("A model has no row to train on: all their labels are excluded.")
        seen, targets = np.unique(codes, return_inverse=True)
        self.learned = [names[code] for code in seen]
        self.classes = sorted({*self.learned, self.task.track_loss_label})
        self.fitted = self.make_estimator(len(codes)) if len(seen) > 1 else DummyClassifier()
        with fitting_perceptrons():
            self.fitted.fit(table, targets)

    def label(self, trials: Sequence[Trial]) -> Iterator[Labelling]:
        """Label some trials.

        Args:
            trials: What to label.

        Yields:
            Each trial's labels, with probabilities if the classifier has them.
        """
        for batch in batches(trials, BATCH_ROWS):
            table = np.concatenate([self._features(trial) for trial in batch])
            blocks = np.split(table, range(BATCH_ROWS, len(table), BATCH_ROWS))
            votes = np.concatenate([self._predict(block) for block in blocks])
            ends = np.cumsum([len(trial) for trial in batch])
            yield from map(self._answer, batch, np.split(votes, ends[:-1]))

    def _answer(self, trial: Trial, votes: Array) -> Labelling:
        is_movement = np.isin(self.classes, MOVEMENTS)
        is_learned = np.isin(self.classes, self.learned)
        allowed = np.where(trial.lost[:, None], ~is_movement, is_learned)
        probabilities = np.full(allowed.shape, NEVER)
        probabilities[:, self.classes.index(self.task.track_loss_label)] = LOSS_UNSEEN
        probabilities[:, is_learned] += votes
        probabilities *= allowed
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        labels = from_codes(probabilities.argmax(axis=1), self.classes)
        if not hasattr(self.fitted, "predict_proba"):
            return Labelling(labels)
        return Labelling(labels, dict(zip(self.classes, probabilities.T, strict=True)))

    def _features(self, trial: Trial) -> Array:
        return features(trial, self.context_radius_ms)

    def _predict(self, table: Array) -> Array:
        if hasattr(self.fitted, "predict_proba"):
            return self.fitted.predict_proba(table)
        return np.eye(len(self.learned))[self.fitted.predict(table)]


@dataclass
class OwnClassifier(SampleClassifier):
    """A user's scikit-learn classifier on the built-in features.

    Attributes:
        estimator: The classifier. Each fit gets a clone, seeded wherever it is not yet.
    """

    estimator: Any

    @override
    def make_estimator(self, rows: int) -> Any:
        from sklearn.base import clone

        estimator = clone(self.estimator)
        for name, value in estimator.get_params().items():
            if "random_state" in name and value is None:
                estimator.set_params(**{name: self.task.seed})
        return estimator


def excerpts(trials: Sequence[Trial], max_rows: int) -> Sequence[Trial]:
    """Limit the training data.

    Args:
        trials: Trials with the human's labels.
        max_rows: About how many rows to keep.

    Returns:
        The trials themselves, or evenly spread pieces of them that have scored rows.
    """
    total = sum(map(len, trials))
    if total <= max_rows:
        return trials
    pieces = []
    for trial in trials:
        width = trial.rows_in(EXCERPT_MS) + 1
        for start in range(0, len(trial), width):
            rows = slice(start, start + width)
            if np.asarray(trial.scored)[rows].any():
                pieces.append((trial, rows))
    if any(among(trial.labels, [UNCODED]).any() for trial in trials):  # Count the coded part only.
        total = sum(len(trial.timestamp_ms[rows]) for trial, rows in pieces) or total
    count = min(math.ceil(len(pieces) * max_rows / total), len(pieces))
    chosen = (pieces[index] for index in np.linspace(0, len(pieces) - 1, count).astype(int))
    return [trial.excerpt(rows) for trial, rows in chosen] or trials[:1]
