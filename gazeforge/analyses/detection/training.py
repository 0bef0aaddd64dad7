"""Fitting a model for recordings of a given rate, from any tracker."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from gazeforge.analyses.derivation import Derivation
from gazeforge.analyses.detection import model_cache
from gazeforge.analyses.detection.degrading import degraded
from gazeforge.analyses.detection.model_cache import Fitted
from gazeforge.analyses.detection.training_data import Lessons
from gazeforge.analyses.fit_cache import fit_key, trial_key
from gazeforge.analyses.models import Model
from gazeforge.analyses.one_thread import one_thread
from gazeforge.detectors.classifier import excerpts
from gazeforge.detectors.interface import Task
from gazeforge.errors import InputError
from gazeforge.metrics.quality import measure_noise
from gazeforge.samples.rates import same_rate
from gazeforge.samples.trial import Trial
from gazeforge.schema.methods import Method, Setting, number
from gazeforge.schema.provenance import FitRecord
from gazeforge.schema.settings import Settings
from gazeforge.work.progress import working

METHOD_VERSION = 1
METHOD = Method(
    name="noise-training",
    version=METHOD_VERSION,
    uses=("noise", "resampling", "class-folding"),
    settings=(
        Setting(
            name="max_noise_deg",
            kind=number(0.1, 20),
            default=3.0,
            help="`detect` labels no noisier trial. A learned model is trained for this much.",
        ),
    ),
)

FAST_ENOUGH_HZ = 475  # The features look no closer than 4 ms, so above this all rates look alike.
USUAL_RATES_HZ = (25, 30, 50, 60, 90, 100, 120, 150, 200, 250, 300, 500, 600, 1000, 1200, 2000)
MOST_COPIES = 16  # Of each training trial, each as another tracker would have recorded it.
ROWS = 2  # All copies together have about this many times `max_training_rows`.
SPREAD_DEG = 5  # Without geometry, the SD of gaze is taken to be this, as in free viewing.


def nominal_rate_hz(trial: Trial) -> float:
    """Round a rate.

    Args:
        trial: A trial.

    Returns:
        The usual rate that is near its own, else its own to two digits.
    """
    near = [rate_hz for rate_hz in USUAL_RATES_HZ if same_rate(trial.rate_hz, rate_hz)]
    return float(near[0] if near else f"{trial.rate_hz:.2g}")


def can_teach(dataset: Lessons, rate_hz: float) -> bool:
    """Tell whether training data are fast enough.

    Args:
        dataset: The training data.
        rate_hz: The rate of the recordings that are to be labelled.

    Returns:
        Whether that rate, or one that looks the same to a model, can be derived.
    """
    return dataset.rate_hz >= min(rate_hz, FAST_ENOUGH_HZ) or same_rate(dataset.rate_hz, rate_hz)


@dataclass
class Trainer:
    """Fits once for each rate.

    Attributes:
        model: One that learns.
        datasets: What it learns from. Each has an equal say.
        settings: The analysis's.
        match_noise: Whether they are degraded, so that the model can handle noisier trackers.
        cache_dir: Where fitted models are kept, if anywhere.
        cores: How many a fit may use.
    """

    model: Model
    datasets: Sequence[Lessons]
    settings: Settings
    match_noise: bool
    cache_dir: Path | None = None
    cores: int = 1
    fits: dict[float, Fitted] = field(default_factory=dict)

    @property
    def task(self) -> Task:
        """What the detector is told."""
        return Task(self.datasets[0].track_loss_label, self.settings.split.seed)

    @cached_property
    def key(self) -> str:
        """A hash of all that decides a fit, besides its rate."""
        names = "min_label_purity", "max_noise_deg", "max_training_rows"
        excluded = [dataset.excluded for dataset in self.datasets]
        details = self.task, self.match_noise, self.settings.flat(names), excluded
        return fit_key(self.model, details, *(map(trial_key, own.trials) for own in self.datasets))

    @property
    def seconds_to_fit(self) -> float:
        """A guess at how long the fit for one rate takes."""
        rows = sum(len(trial) for dataset in self.datasets for trial in dataset.trials)
        most = ROWS * self.settings.value("max_training_rows")
        return self.model.seconds_to_fit(min(rows * MOST_COPIES, most))

    @cached_property
    def degree(self) -> float:
        """The length of a degree in the unit of `Trial.position`."""
        if self.datasets[0].has_geometry:
            return 1
        trials = [t for own in self.datasets for t in own.trials if not t.lost.all()]
        spreads = [math.hypot(np.nanstd(t.x_px), np.nanstd(t.y_px)) for t in trials]
        return float(np.median(spreads or [SPREAD_DEG])) / SPREAD_DEG

    def fitted_for(self, rate_hz: float) -> Fitted:
        """Fit the model, unless that was done before.

        Args:
            rate_hz: That of the recordings that it is for.

        Returns:
            The fitted model.
        """
        if rate_hz in self.fits:
            return self.fits[rate_hz]
        folder = self.cache_dir if self.model.is_built_in else None
        key = f"{self.key}-{rate_hz:g}hz" if folder else ""
        fitted = model_cache.load(folder, key, self.model) if folder else None
        if fitted is None:
            with working(f"Fitting for {rate_hz:g} Hz", [self.seconds_to_fit]):
                fitted = self._fit(rate_hz)
            if folder:
                model_cache.store(folder, key, fitted)
        self.fits[rate_hz] = fitted
        return fitted

    def _fit(self, wanted_hz: float) -> Fitted:
        for dataset in self.datasets:
            if not can_teach(dataset, wanted_hz):
                raise InputError(
                    f"The recordings have {wanted_hz:g} Hz, but the training data {dataset.name} "
                    f"only {dataset.rate_hz:.4g} Hz. Train on data that is at least as fast."
                )
        rates_hz = [min(wanted_hz, dataset.rate_hz) for dataset in self.datasets]
        random = np.random.default_rng(self.settings.split.seed)
        max_noise_deg = self.settings.value("max_noise_deg")
        plain, training = [], []
        for dataset, rate_hz in zip(self.datasets, rates_hz, strict=True):
            own, copies = self._derived(dataset, rate_hz)
            plain += own
            if self.match_noise:
                copies = [degraded(trial, max_noise_deg, self.degree, random) for trial in copies]
            training += copies
        noisiest = max(measure_noise([trial]) or 0 for trial in plain)
        record = FitRecord(
            recording_rate_hz=wanted_hz,
            training_rate_hz=min(rates_hz),
            training_trials=len(plain),
            training_noise=measure_noise(plain) or 0.0,
            added_noise=[0.0, max_noise_deg * self.degree] if self.match_noise else [],
        )
        with one_thread(members=self.cores):
            ready = self.model.ready(self.task, training)
        return Fitted(ready, record, max(noisiest, max_noise_deg * self.degree))

    def _derived(self, dataset: Lessons, rate_hz: float) -> tuple[list[Trial], list[Trial]]:
        """A dataset's trials at a rate: once each, and in as many copies as the model gets."""
        usable = [t for t in dataset.trials if t.rate_hz > rate_hz or same_rate(rate_hz, t.rate_hz)]
        settings = self.settings.changed(target_sampling_rate_hz=rate_hz)
        derivation = Derivation(settings, dataset.excluded, keeps_near_rates=True)
        plain = derivation.for_training(usable, 1)
        rows = sum(map(len, plain))
        share = ROWS * self.settings.value("max_training_rows") // len(self.datasets)
        if self.match_noise:
            count = min(math.ceil(share / rows), MOST_COPIES)
            copies = derivation.for_training(usable, count)
            copies += [t for t in plain if t.quarter_labels is None] * (count - 1)
        else:
            copies = derivation.for_training(usable, self.model.training_copies(rows)) or plain
        if self.match_noise or len(self.datasets) > 1:
            copies = list(excerpts(copies, share))
        return plain, copies
