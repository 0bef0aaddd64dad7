"""SequenceEnsemble: small classifiers, decoded as whole events that are timed finer than a sample.

It works in two stages. The first finds saccades and whatever else interrupts slow movement. Where
the training data come from a faster recording, it predicts the pattern of a sample's four quarters,
and the Viterbi path runs through those. The second tells pursuit from fixation in what is left.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from typing_extensions import override

from gazeforge.detectors import decoding
from gazeforge.detectors.classifier import BATCH_ROWS, LOSS_UNSEEN, NEVER, ContextModel, excerpts
from gazeforge.detectors.committee import Committee
from gazeforge.detectors.interface import Labelling
from gazeforge.detectors.sequence_features import drift_features, timing_features
from gazeforge.errors import InputError
from gazeforge.samples.arrays import Array, batches, changes, runs
from gazeforge.samples.labels import count_labels, encode, from_codes
from gazeforge.samples.trial import QUARTERS, Trial, TrialKey
from gazeforge.schema.labels import FIXATION, MOVEMENTS, PURSUIT
from gazeforge.schema.methods import DetectorMethod

METHOD_VERSION = 2
METHOD = DetectorMethod(
    name="SequenceEnsemble",
    version=METHOD_VERSION,
    changes={
        2: "SequenceEnsemble now times events finer than a sample, decides on pursuit between "
        "saccades, and grows with the training data."
    },
    uses=("sample-classifier", "sequence-features"),
    rank=40,
    samples_per_s=250_000,
    look=("#332288", "o"),
)

GRIDS = 8  # At a derived rate, it trains on up to so many shifted copies of each recording.
GAINS = (1.0, 1.4, 0.7, 1.15, 0.85)  # Copies of one trial also differ in size.
# It fits on this many times `max_training_rows`, as every nth row of at most `ROWS_READ` times as
# many. Neighbouring rows are nearly copies, so that is worth far more than whole excerpts.
ROWS_FITTED, ROWS_READ = 4, 24
RAREST_PATTERN = 15  # A mixed pattern of quarters with fewer rows is not learned.
SHORTEST_SLOW_MS = 40  # Unless `BRIEF_SHARE` of the training fixations are shorter still.
BRIEF_SHARE = 0.02
PURSUIT_ROWS = 50_000  # Past this many, the second stage takes only every second to fourth row.
PURSUIT_STEP_MS = 30  # The evidence for pursuit changes slowly, so it is weighed only this often.
# Drift over seconds tells pursuit well, but with less gaze than this it only tells trials apart.
LARGE_CORPUS_S = 1200


@dataclass
class SequenceEnsemble(ContextModel):
    """The detector. It has no parameters of its own."""

    @override
    def seconds_to_fit(self, rows: int) -> float:
        return 1 + min(rows, ROWS_FITTED * self.max_training_rows) / 40_000

    def training_copies(self, rows: int) -> int:
        """Say on how many shifted grids it trains.

        Args:
            rows: The samples of one grid.

        Returns:
            Their number. A large corpus has boundaries at every phase by itself.
        """
        return min(math.ceil(ROWS_FITTED * self.max_training_rows / 2 / rows), GRIDS)

    def fit(self, trials: Sequence[Trial]) -> None:
        """Learn.

        Args:
            trials: Trials with `labels` and `scored`, and perhaps `quarter_labels`.
        """
        self.looks_far = _recorded_s(trials) > LARGE_CORPUS_S
        trials = excerpts(list(_with_gains(trials)), ROWS_READ * self.max_training_rows)
        self.steps = QUARTERS if any(t.quarter_labels is not None for t in trials) else 1
        self.learned = sorted(set().union(*map(_scored_classes, trials)))
        self.classes = sorted({*self.learned, self.task.track_loss_label})
        self.has_pursuit = {FIXATION, PURSUIT} <= {*self.learned}
        labels = [self._labels_by_step(trial) for trial in trials]
        if not any((own >= 0).all(axis=1).any() for own in labels):
            raise InputError("A model has no row to train on: all their labels are excluded.")
        stride = math.ceil(sum(map(len, trials)) / (ROWS_FITTED * self.max_training_rows))
        self._fit_timing(trials, list(map(self._without_pursuit, labels)), stride)
        if self.has_pursuit:
            stride = max(2 * stride - 1, min(math.ceil(sum(map(len, trials)) / PURSUIT_ROWS), 4))
            self._fit_pursuit(trials, labels, stride)

    def label(self, trials: Sequence[Trial]) -> Iterator[Labelling]:
        """Label some trials.

        Args:
            trials: The trials.

        Yields:
            For each, its labels, the probabilities before decoding, and its timed events.
        """
        for batch in batches(trials, BATCH_ROWS):
            tables = [timing_features(trial, self.context_radius_ms) for trial in batch]
            by_pattern = self.timing.probabilities(tables)
            decoded = list(map(self._decode, batch, by_pattern))
            chances = [None] * len(batch)
            if self.has_pursuit:
                chances = self._chances_of_pursuit(batch, tables, [path for _, path in decoded])
            yield from map(self._answer, batch, by_pattern, decoded, chances)

    def _answer(
        self, trial: Trial, by_pattern: Array, decoded: tuple[Array, Array], chance: Array | None
    ) -> Labelling:
        shares, path = decoded
        # A sample is scored only if one class fills most of it, so that is what it is given.
        is_most = self.patterns.mean(axis=1) >= 0.75
        probabilities = self._bounded(trial, by_pattern @ is_most.astype(np.float32))
        if chance is not None:
            self._add_pursuit(trial, chance, path, shares, probabilities)
        in_sample = np.zeros(probabilities.shape, dtype=bool)
        np.put_along_axis(in_sample, path.reshape(-1, self.steps), True, axis=1)
        labels = from_codes(np.where(in_sample, probabilities, -1).argmax(axis=1), self.classes)
        events = (
            decoding.timed_events(trial, path, shares, self.classes) if self.steps > 1 else None
        )
        return Labelling(labels, dict(zip(self.classes, probabilities.T, strict=True)), events)

    def _labels_by_step(self, trial: Trial) -> Array:
        """The number of each sample's class in each of its steps, or -1 where it is not scored."""
        if trial.quarter_labels is not None:
            return encode(trial.quarter_labels, self.classes).reshape(-1, QUARTERS)
        codes = np.where(np.asarray(trial.scored), encode(trial.labels, self.classes), -1)
        return np.repeat(codes[:, None], self.steps, axis=1)

    def _without_pursuit(self, codes: Array) -> Array:
        if not self.has_pursuit:
            return codes
        return np.where(codes == self.classes.index(PURSUIT), self.classes.index(FIXATION), codes)

    def _fit_timing(self, trials: Sequence[Trial], labels: Sequence[Array], stride: int) -> None:
        rows = [np.flatnonzero((own >= 0).all(axis=1))[::stride] for own in labels]
        by_step = np.concatenate([own[kept] for own, kept in zip(labels, rows, strict=True)])
        place_values = len(self.classes) ** np.arange(self.steps)
        _, first, pattern, counts = np.unique(by_step @ place_values, True, True, True)
        is_pure = (by_step[first] == by_step[first, :1]).all(axis=1)
        is_learned = is_pure | (counts >= min(RAREST_PATTERN, counts.max()))
        # For each pattern, step and class: whether the step has that class.
        self.patterns = np.eye(len(self.classes), dtype=np.float32)[by_step[first[is_learned]]]
        table = np.concatenate(
            [
                timing_features(t, self.context_radius_ms)[k]
                for t, k in zip(trials, rows, strict=True)
            ]
        )
        self.timing = Committee(
            table if is_learned.all() else table[is_learned[pattern]],
            (np.cumsum(is_learned) - 1)[pattern[is_learned[pattern]]],
            perceptrons=2,
            units=128,
            boosting=self.steps == 1,  # It needs a tree for each class, and patterns are many.
            seed=self.task.seed,
        )
        self.decoder = decoding.Decoder((own.ravel() for own in labels), len(self.classes))
        self.shortest_slow_ms = self._shortest_slow_ms(trials, labels)

    def _shortest_slow_ms(self, trials: Sequence[Trial], labels: Sequence[Array]) -> float:
        if FIXATION not in self.learned:
            return 0
        durations_ms = []
        for trial, own in zip(trials, labels, strict=True):
            is_slow = own.ravel() == self.classes.index(FIXATION)
            first, stop = runs(changes(is_slow | (own.ravel() < 0)))  # It may go on unscored.
            has_slow = np.logical_or.reduceat(is_slow, first)
            durations_ms.append((stop - first)[has_slow] * self._step_ms(trial))
        return min(float(np.quantile(np.concatenate(durations_ms), BRIEF_SHARE)), SHORTEST_SLOW_MS)

    def _fit_pursuit(self, trials: Sequence[Trial], labels: Sequence[Array], stride: int) -> None:
        """It learns between the saccades that the first stage finds, as it will later be asked."""
        slow = [self.classes.index(FIXATION), self.classes.index(PURSUIT)]
        tables, targets = [], []
        for trial, own in zip(trials, labels, strict=True):
            rows = np.flatnonzero(np.isin(own, slow).all(axis=1))[::stride]
            table = timing_features(trial, self.context_radius_ms)
            _, path = self._decode(trial, *self.timing.probabilities([table], quickly=True))
            tables.append(np.hstack([table[rows], self._drift_features(trial, path)[rows]]))
            targets.append(own[rows, 0] == slow[1])
        is_pursuit = np.concatenate(targets)
        self.has_pursuit = bool(is_pursuit.any() and not is_pursuit.all())
        if self.has_pursuit:
            self.pursuit = Committee(
                np.concatenate(tables),
                is_pursuit.astype(int),
                perceptrons=2,
                units=64,
                boosting=True,
                seed=self.task.seed,
            )

    def _drift_features(self, trial: Trial, path: Array) -> Array:
        is_fast = (path.reshape(-1, self.steps) != self.classes.index(FIXATION)).any(axis=1)
        return drift_features(trial, is_fast, self.context_radius_ms, far=self.looks_far)

    def _step_ms(self, trial: Trial) -> float:
        return 1000 / trial.rate_hz / self.steps

    def _allowed(self, trial: Trial) -> Array:
        """A lost sample is never an eye movement."""
        is_learned = self.patterns.any(axis=(0, 1))
        return np.where(trial.lost[:, None], ~np.isin(self.classes, MOVEMENTS), is_learned)

    def _bounded(self, trial: Trial, votes: Array) -> Array:
        votes[:, self.classes.index(self.task.track_loss_label)] += LOSS_UNSEEN
        probabilities = (votes + NEVER) * self._allowed(trial)
        return probabilities / probabilities.sum(axis=1, keepdims=True)

    def _decode(self, trial: Trial, by_pattern: Array) -> tuple[Array, Array]:
        """Each step's probabilities, and the path through them, with pursuit as fixation."""
        shares = by_pattern @ self.patterns.reshape(len(self.patterns), -1)
        shares = shares.reshape(-1, len(self.classes))
        path = self.decoder.path(shares, np.repeat(self._allowed(trial), self.steps, axis=0))
        if self.shortest_slow_ms:
            steps = self.shortest_slow_ms / self._step_ms(trial) - 0.1  # Rates are not exact.
            path = decoding.without_brief(path, self.classes.index(FIXATION), steps)
        return shares, path

    def _chances_of_pursuit(
        self, trials: Sequence[Trial], tables: Sequence[Array], paths: Sequence[Array]
    ) -> list[Any]:
        """For each sample of each trial: if it is fixation or pursuit, that it is pursuit."""
        weighed, evidence = [], []
        for trial, table, path in zip(trials, tables, paths, strict=True):
            is_slow = (path.reshape(-1, self.steps) == self.classes.index(FIXATION)).any(axis=1)
            rows = np.flatnonzero(is_slow | ~is_slow.any())
            weighed.append(rows := rows[:: max(trial.rows_in(PURSUIT_STEP_MS), 1)])
            evidence.append(np.hstack([table[rows], self._drift_features(trial, path)[rows]]))
        answers = zip(trials, weighed, self.pursuit.probabilities(evidence), strict=True)
        return [np.interp(np.arange(len(trial)), rows, p[:, 1]) for trial, rows, p in answers]

    def _add_pursuit(
        self, trial: Trial, chance: Array, path: Array, shares: Array, probabilities: Array
    ) -> None:
        """Split fixation in the last three, in place."""
        fixation, pursuit = self.classes.index(FIXATION), self.classes.index(PURSUIT)
        by_step = np.repeat(chance, self.steps)
        path[decoding.is_pursuit(path == fixation, by_step, self._step_ms(trial))] = pursuit
        shares[:, pursuit] = shares[:, fixation]
        probabilities[:, pursuit] = probabilities[:, fixation] * chance
        probabilities[:, fixation] *= 1 - chance


def _scored_classes(trial: Trial) -> dict[str, int]:
    has_quarters = trial.quarter_labels is not None
    return count_labels(trial.quarter_labels if has_quarters else trial.labels[trial.scored])


def _recorded_s(trials: Sequence[Trial]) -> float:
    """How much different gaze there is. Shifted copies start within a sample of each other."""
    pieces = {(t.key, round(t.timestamp_ms[0] / 1000)): len(t) / t.rate_hz for t in trials}
    return sum(pieces.values())


def _with_gains(trials: Sequence[Trial]) -> Iterator[Trial]:
    copies: Counter[TrialKey] = Counter()
    for trial in trials:
        gain = GAINS[copies[trial.key] % len(GAINS)]
        copies[trial.key] += 1
        yield trial if gain == 1 else trial.at(*(gain * values for values in trial.position()))


build = SequenceEnsemble


def phrase(**_: object) -> str:
    """Describe the detector in a methods paragraph.

    Returns:
        The phrase.
    """
    return (
        "SequenceEnsemble, which averages perceptrons and gradient boosting and decodes by Viterbi"
    )
