"""Fitting a model for recordings of a given rate and noise.

A model that has only seen a quiet laboratory tracker takes a noisy one's jitter for saccades. So
the training data are brought to the recordings' rate and degraded to their noise.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle
from typing import NamedTuple

from gazeforge.analyses.comparison.cells import Derivation
from gazeforge.analyses.comparison.fitting import one_thread
from gazeforge.analyses.comparison.models import Model
from gazeforge.corpora.corpus import Corpus
from gazeforge.errors import InputError
from gazeforge.evidence.documents import Document
from gazeforge.evidence.protocol import Protocol
from gazeforge.samples.noise import add_noise, measure_correlation, measure_noise
from gazeforge.samples.rates import same_rate
from gazeforge.samples.trial import Trial

# Noise comes and goes within a recording, so training trials get these multiples of it in turn.
NOISE_SPREAD = (0.6, 0.8, 1.0, 1.25, 1.6)
NOISE_STEP = 1.5  # Recordings whose noise differs by less than this factor tend to share a model.
FAST_ENOUGH_HZ = 475  # The features look no closer than 4 ms, so above this all rates look alike.


class Target(NamedTuple):
    rate_hz: float
    noise: float
    correlation: float


def target_for(trials: Sequence[Trial], match_noise: bool) -> Target:
    """What to train for, given one participant's trials of one rate."""
    noise = measure_noise(trials) if match_noise else None
    rounded = NOISE_STEP ** round(math.log(noise, NOISE_STEP)) if noise else 0.0
    correlation = measure_correlation(trials) if noise else 0.0
    return Target(nominal_rate_hz(trials[0]), round(rounded, 4), correlation)


def nominal_rate_hz(trial: Trial) -> float:
    rate_hz = trial.rate_hz
    usual = (25, 30, 50, 60, 90, 100, 120, 150, 200, 250, 300, 500, 600, 1000, 1200, 2000)
    return float(next((r for r in usual if same_rate(rate_hz, r)), f"{rate_hz:.2g}"))


@dataclass
class Trainer:
    """Fits once for each target, and remembers how for the provenance record."""

    model: Model
    corpus: Corpus
    protocol: Protocol
    fits: dict[Target, tuple[Model, Document]] = field(default_factory=dict)

    @property
    def source(self) -> list[Trial]:
        return list(self.corpus.stream(self.protocol.annotator).values())

    def fitted_for(self, target: Target) -> Model:
        if target not in self.fits:
            self.fits[target] = self._fit(target)
        return self.fits[target][0]

    def _fit(self, target: Target) -> tuple[Model, Document]:
        fastest = max(trial.rate_hz for trial in self.source)
        rate_hz = min(target.rate_hz, fastest)
        if not (same_rate(rate_hz, target.rate_hz) or fastest >= FAST_ENOUGH_HZ):
            raise InputError(
                f"The recordings have {target.rate_hz:g} Hz, but the training data only "
                f"{fastest:.4g} Hz. Train on data that is at least as fast."
            )
        source = [t for t in self.source if t.rate_hz > rate_hz or same_rate(rate_hz, t.rate_hz)]
        protocol = replace(self.protocol, target_sampling_rate_hz=rate_hz)
        derivation = Derivation(self.corpus.excluded_labels, protocol, keeps_near_rates=True)
        trials = [derivation.apply(trial) for trial in source]
        own = measure_noise(trials) or 0.0
        trials += derivation.shifted(source, self.model.training_phases)
        added = [math.sqrt(max((target.noise * k) ** 2 - own**2, 0)) for k in NOISE_SPREAD]
        trials = [
            add_noise(t, rms, protocol.seed, target.correlation, spiky=True)
            for t, rms in zip(trials, cycle(added))
        ]
        record = {
            "recording_rate_hz": target.rate_hz,
            "recording_noise": target.noise or None,
            "recording_noise_correlation": target.correlation,
            "training_rate_hz": rate_hz,
            "training_trials": len(source),
            "training_noise": own,
            "added_noise": added,
        }
        with one_thread():
            return self.model.fitted(trials), record
