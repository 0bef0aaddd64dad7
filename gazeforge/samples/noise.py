"""Measuring and simulating tracker noise.

Noise is the root mean square of the distance between successive samples (RMS-S2S), taken over
short windows. The median window stands for a trial, so that saccades count for little.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import xxhash

from gazeforge.samples.trial import Trial

WINDOW_MS = 200.0


def measure_noise(trials: Iterable[Trial]) -> float | None:
    """RMS-S2S in the unit of `Trial.position`; None if no window is free of loss."""
    windows = []
    for trial in trials:
        steps = trial.distance(slice(None, -1), slice(1, None))
        width = max(trial.rows_in(WINDOW_MS), 1)
        whole = steps[: len(steps) // width * width].reshape(-1, width)
        windows.append(np.sqrt(np.mean(whole**2, axis=1)))
    rms = np.concatenate(windows)
    return None if np.isnan(rms).all() else float(np.nanmedian(rms))


def add_noise(trial: Trial, rms: float, seed: int) -> Trial:
    """Add white noise with this RMS-S2S. The draw depends on the seed and this trial alone."""
    if not rms:
        return trial
    identity = repr((seed, trial.key, round(float(trial.timestamp_ms[0]), 3))).encode()
    random = np.random.RandomState(xxhash.xxh32_intdigest(identity))
    # A step holds four independent draws (two samples, two axes), so each has half the RMS.
    x, y = np.array(trial.position()) + random.normal(0, rms / 2, (2, len(trial)))
    if trial.geometry:
        x, y = trial.geometry.pixels(x, y)
    return replace(trial, x_px=x, y_px=y)
