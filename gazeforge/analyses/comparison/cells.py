"""A cell: one annotator's trials at one rate, purity and noise level, ready to be fitted.

Excluded rows are masked and never deleted. Detectors see whole trials, since deleting rows by
their true label would leak that label into the speeds.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from gazeforge.corpora.corpus import Corpus, misalignment
from gazeforge.errors import InputError, listing
from gazeforge.evidence.documents import Document
from gazeforge.evidence.protocol import Protocol
from gazeforge.samples.arrays import Array
from gazeforge.samples.frames import labels_on
from gazeforge.samples.labels import Labels, count_labels, join_labels
from gazeforge.samples.noise import add_noise
from gazeforge.samples.rates import same_rate
from gazeforge.samples.resampling import describe_resampling, resample_trial
from gazeforge.samples.trial import Trial


@dataclass(frozen=True)
class Derivation:
    """How a recorded trial becomes the trial that detectors see."""

    excluded: tuple[str, ...]
    protocol: Protocol
    noise: float = 0.0
    keeps_near_rates: bool = False  # Leave a trial that already has about the target rate alone.

    def resamples(self, trial: Trial) -> bool:
        rate_hz = self.protocol.target_sampling_rate_hz
        return bool(rate_hz and not (self.keeps_near_rates and same_rate(rate_hz, trial.rate_hz)))

    def apply(self, trial: Trial, phase: float = 0.0) -> Trial:
        rate_hz, purity = self.protocol.target_sampling_rate_hz, self.protocol.min_label_purity
        if rate_hz and self.resamples(trial):
            trial = resample_trial(trial, rate_hz, purity, phase=phase)
        return add_noise(trial, self.noise, self.protocol.seed).excluding(self.excluded)

    def shifted(self, source: Sequence[Trial], phases: Sequence[float]) -> list[Trial]:
        """More training trials: the same recordings, sampled on grids that start later."""
        return [self.apply(t, phase) for phase in phases for t in source if self.resamples(t)]


@dataclass(frozen=True)
class Cell:
    corpus: Corpus
    derivation: Derivation
    fold_of_participant: Mapping[str, int]

    @classmethod
    def of(cls, corpus: Corpus, protocol: Protocol, folds: Mapping[str, int]) -> Self:
        return cls(corpus, Derivation(corpus.excluded_labels, protocol), folds)

    def varied(self, noise_deg: float = 0.0, **settings: object) -> Self:
        protocol = replace(self.protocol, **settings)  # type: ignore[arg-type]
        return replace(
            self, derivation=replace(self.derivation, protocol=protocol, noise=noise_deg)
        )

    @property
    def protocol(self) -> Protocol:
        return self.derivation.protocol

    @cached_property
    def source(self) -> list[Trial]:
        return list(self.corpus.stream(self.protocol.annotator).values())

    @cached_property
    def trials(self) -> list[Trial]:
        return [self.derivation.apply(trial) for trial in self.source]

    @cached_property
    def reference(self) -> Labels:
        return join_labels([trial.labels for trial in self.trials])

    @cached_property
    def scored(self) -> Array:
        scored = np.concatenate([np.asarray(trial.scored) for trial in self.trials])
        if not scored.any():
            raise InputError(
                "No sample is left to score: all labels are excluded or ambiguous. Exclude fewer "
                "labels, or lower the label purity."
            )
        return scored

    @cached_property
    def folds(self) -> Array:
        return np.array([self.fold_of_participant[t.participant_id] for t in self.source])

    def second_opinion(self) -> Labels | None:
        """The second annotator's labels, on the trials where they labelled the same samples."""
        if self.protocol.second_annotator is None:
            return None
        other = self.corpus.stream(self.protocol.second_annotator)
        aligned = [
            t.key for t in self.source if t.key in other and not misalignment(t, other[t.key])
        ]
        quiet = replace(self.derivation, noise=0.0)
        labelled = {key: quiet.apply(other[key]) for key in aligned}
        return labels_on(self.trials, labelled) if labelled else None

    def require_comparable(self, name: str, answers: Collection[str]) -> None:
        """Labels under other names than the reference's would score 0, and look like a result."""
        known = list(count_labels(self.reference[self.scored]))
        if not set(answers).intersection(known):
            raise InputError(
                f"{name} answers {listing(answers)}, so it could never match the labels "
                f"{listing(known)}. Use the same names on both sides; a specification's label_map "
                'names codes, as in {"1": "fixation", "2": "saccade"}.'
            )
        for answer in sorted(set(answers).difference(known, self.derivation.excluded)):
            others = [label for label in known if label not in answers and len(label) > 2]
            if alike := [label for label in others if label[:3] == answer[:3]]:
                raise InputError(
                    f"{name} answers {answer!r} where the reference has {alike[0]!r}, so they "
                    "could never match. Use one name, if need be by the specification's label_map."
                )

    def condition(self) -> Document:
        names = ["annotator", "second_annotator", "target_sampling_rate_hz", "min_label_purity"]
        condition = self.protocol.settings(names)
        if self.protocol.target_sampling_rate_hz is None:
            condition["min_label_purity"] = None
        return {**condition, "noise_deg": self.derivation.noise}

    def preparation(self) -> Document:
        """What there is to score, counted before and after exclusions."""
        resampling = None
        if rate_hz := self.protocol.target_sampling_rate_hz:
            purity = self.protocol.min_label_purity
            resampling = describe_resampling(self.source, self.trials, rate_hz, purity)
        return {
            "participants": len({trial.participant_id for trial in self.trials}),
            "trials": len(self.trials),
            "rows": len(self.scored),
            "scored_rows": int(self.scored.sum()),
            "rows_without_gaze": sum(int(trial.lost.sum()) for trial in self.trials),
            "label_counts": count_labels(self.reference),
            "excluded_label_counts": count_labels(self.reference[~self.scored]),
            "resampling": resampling,
        }
