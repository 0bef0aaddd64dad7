"""How much of a recording is lost, and how noisy the rest is.

Noise is the root mean square of the distance between successive samples (RMS-S2S) where the eye is
still, taken over short windows. The median window stands for a recording.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from gazeforge.metrics.segmentation import Timeline
from gazeforge.samples.arrays import Array, changes, ratio, runs
from gazeforge.samples.trial import Trial
from gazeforge.schema.methods import Method

METHOD_VERSION = 1
METHOD = Method(name="data-quality", version=METHOD_VERSION)

WINDOW_MS = 200.0
MISSING_ROW_STEPS = 1.75  # A step of so many periods has skipped a sample.
MOVING_STEPS = 4  # Times the median step. White noise passes that once in 65,000 steps.


def measure_loss(trial: Trial) -> float:
    """Measure loss in time, since a tracker may write few rows or none while it has no eye.

    Args:
        trial: The recording.

    Returns:
        The share of its duration that no sample with gaze covers.
    """
    # Rows that are missing all along lower the rate, but not the usual step. Whole milliseconds
    # would blur a step of under four.
    step_ms = float(np.median(np.diff(trial.timestamp_ms))) if len(trial) > 1 else 0
    if not trial.is_uneven and 4 <= step_ms < 900 / trial.rate_hz:
        trial = replace(trial, rate_hz=1000 / step_ms)
    timeline = Timeline.of_trials([trial], MISSING_ROW_STEPS)
    seen_ms = (timeline.end_ms - timeline.start_ms)[~trial.lost].sum()
    return max(float(1 - seen_ms / (timeline.end_ms[-1] - timeline.start_ms[0])), 0)


def measure_noise(trials: Iterable[Trial]) -> float | None:
    """Measure a recording's noise.

    Args:
        trials: The recording.

    Returns:
        The median window's RMS distance, in the unit of `Trial.position`; None if all is lost.
    """
    rms = np.concatenate([_rms_by_window(trial) for trial in trials])
    return float(np.median(rms)) if len(rms) else None


def _rms_by_window(trial: Trial) -> Array:
    steps = _still_steps(trial)
    width = max(trial.rows_in(WINDOW_MS), 1)
    whole = steps[: len(steps) // width * width].reshape(-1, width)
    known = np.isfinite(whole).sum(axis=1)
    return np.sqrt(ratio(np.nansum(whole**2, axis=1), known))[known > max(width / 4, 2)]


def _still_steps(trial: Trial) -> Array:
    """Each step's length, and NaN in and beside a saccade. Many trackers repeat positions."""
    steps = trial.distance(slice(None, -1), slice(1, None))
    known = steps[np.isfinite(steps)]
    known = known[:: len(known) // 5000 | 1]  # So many tell the usual step well enough.
    if not known.any():
        return steps
    usual = min(np.median(known[known > 0]), np.quantile(known, 0.8))
    is_long = np.pad(steps > MOVING_STEPS * usual, 1)
    is_moving = is_long[:-2] | is_long[1:-1] | is_long[2:]
    first, stop = runs(changes(is_moving))
    # A saccade gets somewhere. Gaze that jumps away and comes back is noise.
    comes_back = trial.distance(first, stop) < np.add.reduceat(steps, first) / 2
    return np.where(is_moving & ~np.repeat(comes_back, stop - first), np.nan, steps)
