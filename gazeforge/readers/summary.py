"""What an import tells its user about each trial and each annotator."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gazeforge.metrics.quality import measure_loss, measure_noise
from gazeforge.readers.intervals import Annotation
from gazeforge.samples.trial import Trial
from gazeforge.schema.records import Record
from gazeforge.schema.settings import Scoring


class TrialQuality(Record, frozen=True):
    """One trial. Jitter is the SD of the steps between timestamps, and loss a share of its time."""

    participant_id: str
    trial_id: str
    samples: int
    rate_hz: float
    jitter_ms: float | None
    loss: float
    noise_px: float | None
    noise_deg: float | None


class AnnotatorSummary(Record, frozen=True):
    """One interval table. See `Annotation` for the counts."""

    annotator: str
    coded_trials: int
    coded_seconds: float
    intervals: int
    merged_intervals: int
    empty_intervals: int
    best_shift_ms: float | None
    skipped_trials: list[str]
    unknown_trials: list[str]


def summarise_trial(trial: Trial) -> TrialQuality:
    """Measure a trial.

    Args:
        trial: An imported trial.

    Returns:
        Its size, rate, jitter, loss and noise.
    """
    steps = np.diff(trial.timestamp_ms)
    steps = steps[steps <= Scoring().max_gap_factor * 1000 / trial.rate_hz]
    return TrialQuality(
        *trial.key,
        samples=len(trial),
        rate_hz=trial.rate_hz,
        jitter_ms=steps.std() if len(steps) else None,
        loss=measure_loss(trial),
        noise_px=measure_noise([replace(trial, geometry=None)]),
        noise_deg=measure_noise([trial]) if trial.geometry else None,
    )


def describe_screens(trials: Sequence[Trial]) -> list[str]:
    """Give the geometry in a form in which a mistake stands out.

    Args:
        trials: The imported trials.

    Returns:
        A sentence for each of the first few different screens.
    """
    screens = dict.fromkeys(
        trial.geometry for trial in trials if trial.geometry and trial.image_px is None
    )
    sentence = "A screen of {:g}x{:g} pixels spans {:.1f} by {:.1f} degrees."
    return [sentence.format(*screen[:2], *screen.size_deg) for screen in list(screens)[:3]]


def summarise_annotation(annotator: str, found: Annotation) -> AnnotatorSummary:
    """Sum up an interval table.

    Args:
        annotator: Whose it is.
        found: What joining it to the samples gave.

    Returns:
        The counts.
    """
    counts = {
        name: value
        for name, value in vars(found).items()
        if name in AnnotatorSummary.__struct_fields__
    }
    return AnnotatorSummary(annotator, coded_trials=len(found.labels), **counts)
