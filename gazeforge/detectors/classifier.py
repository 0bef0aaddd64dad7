"""Any scikit-learn classifier as a detector: one row of features in, one label out."""

import math
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gazeforge.detectors.features import features
from gazeforge.detectors.interface import Labelling
from gazeforge.errors import InputError
from gazeforge.samples.arrays import Array
from gazeforge.samples.labels import MOVEMENTS, encode, from_codes, vocabulary
from gazeforge.samples.trial import Trial

BATCH_ROWS = 50_000
EXCERPT_MS = 20_000


@dataclass(frozen=True)
class Learning:
    """What all learned models are told, whichever estimator they use."""

    context_radius_ms: float
    max_training_rows: int
    track_loss_label: str
    seed: int


class SampleClassifier:
    """Fits an estimator to the scored rows. A lost sample is never called an eye movement."""

    def __init__(self, learning: Learning, estimator: Any = None) -> None:
        self.learning = learning
        self.estimator = estimator

    def make_estimator(self, rows: int) -> Any:
        from sklearn.base import clone

        estimator = clone(self.estimator)
        unseeded = [
            k for k, v in estimator.get_params().items() if "random_state" in k and v is None
        ]
        return estimator.set_params(**dict.fromkeys(unseeded, self.learning.seed))

    def fit(self, trials: Sequence[Trial]) -> None:
        from sklearn.dummy import DummyClassifier
        from sklearn.exceptions import ConvergenceWarning

        trials = excerpts(trials, self.learning.max_training_rows)
        names = vocabulary(trial.labels for trial in trials)
        table = np.concatenate([self._features(trial)[trial.scored] for trial in trials])
        codes = np.concatenate([encode(trial.labels, names)[trial.scored] for trial in trials])
        if not len(codes):
            raise InputError("A model has no row to train on: all their labels are excluded.")
        seen, targets = np.unique(codes, return_inverse=True)
        self.learned = [names[code] for code in seen]
        self.classes = sorted({*self.learned, self.learning.track_loss_label})
        self.fitted = self.make_estimator(len(codes)) if len(seen) > 1 else DummyClassifier()
        # Stopping after a set number of epochs is the method here, not a failure.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self.fitted.fit(table, targets)

    def label(self, trials: Sequence[Trial]) -> Iterator[Labelling]:
        for batch in _batches(trials):
            table = np.concatenate([self._features(trial) for trial in batch])
            blocks = np.split(table, range(BATCH_ROWS, len(table), BATCH_ROWS))
            votes = np.concatenate([self._predict(block) for block in blocks])
            ends = np.cumsum([len(trial) for trial in batch])
            yield from map(self._answer, batch, np.split(votes, ends[:-1]))

    def decide(self, probabilities: Array, allowed: Array) -> Array:
        """One trial's class indices. Both arguments are [sample, class]."""
        return probabilities.argmax(axis=1)

    def _answer(self, trial: Trial, votes: Array) -> Labelling:
        is_movement = np.isin(self.classes, MOVEMENTS)
        is_learned = np.isin(self.classes, self.learned)
        allowed = np.where(trial.lost[:, None], ~is_movement, is_learned)
        probabilities = np.full(allowed.shape, 1e-12)
        probabilities[:, np.equal(self.classes, self.learning.track_loss_label)] = 1e-6  # No vote.
        probabilities[:, is_learned] += votes
        probabilities *= allowed
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        labels = from_codes(self.decide(probabilities, allowed), self.classes)
        if not hasattr(self.fitted, "predict_proba"):
            return Labelling(labels)
        return Labelling(labels, dict(zip(self.classes, probabilities.T, strict=True)))

    def _features(self, trial: Trial) -> Array:
        return features(trial, self.learning.context_radius_ms)

    def _predict(self, table: Array) -> Array:
        if hasattr(self.fitted, "predict_proba"):
            return self.fitted.predict_proba(table)
        return np.eye(len(self.learned))[self.fitted.predict(table)]


def _batches(trials: Sequence[Trial]) -> Iterator[list[Trial]]:
    """Short trials together, since each call to an estimator has a fixed cost."""
    batch: list[Trial] = []
    rows = 0
    for trial in trials:
        batch.append(trial)
        rows += len(trial)
        if rows >= BATCH_ROWS:
            yield batch
            batch, rows = [], 0
    if batch:
        yield batch


def excerpts(trials: Sequence[Trial], max_rows: int) -> Sequence[Trial]:
    """The trials themselves, or evenly spread pieces of them with about `max_rows` rows."""
    total = sum(map(len, trials))
    if total <= max_rows:
        return trials
    spans = [
        (trial, slice(start, start + width))
        for trial in trials
        for width in [trial.rows_in(EXCERPT_MS) + 1]
        for start in range(0, len(trial), width)
    ]
    spans = [(trial, rows) for trial, rows in spans if np.any(np.asarray(trial.scored)[rows])]
    count = min(math.ceil(len(spans) * max_rows / total), len(spans))
    chosen = (spans[index] for index in np.linspace(0, len(spans) - 1, count).astype(int))
    return [trial.excerpt(rows) for trial, rows in chosen] or trials[:1]
