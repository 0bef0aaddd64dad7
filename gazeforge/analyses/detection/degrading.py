"""Making a laboratory recording look like that of a worse tracker.

A model that has only seen a quiet tracker takes a noisy one's jitter for saccades, and its drift
for pursuit. Trackers differ in how much noise they have and of which kind, so each training trial
gets its own draw of all that follows.
"""

import math
from dataclasses import replace

import numpy as np

from gazeforge.analyses.detection.dropouts import bridge_dropouts
from gazeforge.samples.arrays import Array
from gazeforge.samples.labels import among, from_codes
from gazeforge.samples.trial import QUARTERS, Trial
from gazeforge.schema.labels import PURSUIT

LEAST_NOISE_DEG = 0.05  # Sample-to-sample RMS. It is drawn evenly on a scale of ratios.
CLEAN_SHARE = 0.15  # Of the trials, which stay as they are.
FILTER_MS = 35  # The longest memory of a tracker's own smoothing.
SWELL, SWELL_MS = 0.5, 500  # Noise comes and goes: the SD of its logarithm, and how slowly.
UNEQUAL_AXES = 0.3  # The SD of the logarithm of each axis's share.
DRIFT, DRIFT_MS = 2.0, 400  # The most slow drift, in multiples of the noise.
SPIKE_SHARE, SPIKE_SIZE = 0.02, 3.0  # The most samples with a spike, and its size in the noise.
REPEATING_SHARE = 0.3  # Of the trackers, which repeat a position in every third sample or so.
DROPOUT_SHARE = 0.05  # The most samples that are lost by themselves.
# Past this noise, ever fewer samples teach pursuit. Drift and small saccades look like it there,
# and most studies have no moving target, so the model should need strong evidence to answer it.
CLEAR_PURSUIT_DEG, LEAST_PURSUIT_SHARE = 0.06, 0.1


def degraded(
    trial: Trial, max_noise_deg: float, degree: float, random: np.random.Generator
) -> Trial:
    """Draw a tracker, and let it record a trial.

    Args:
        trial: A training trial.
        max_noise_deg: The most sample-to-sample RMS to add.
        degree: The length of a degree in the unit of `Trial.position`.
        random: The source of the draws.

    Returns:
        The trial as a model would be shown it, with its dropouts bridged.
    """
    if random.random() < CLEAN_SHARE:
        return trial
    noise_deg = LEAST_NOISE_DEG * (max_noise_deg / LEAST_NOISE_DEG) ** random.random()
    gaze = np.array(trial.position()) + noise_deg * degree * _errors(trial, random)
    rows = np.arange(len(trial))
    if random.random() < REPEATING_SHARE:
        is_new = (random.random(len(trial)) > 1 / 3) | (rows % 2 == 0)
        gaze = np.where(trial.lost, np.nan, gaze[:, rows - ~is_new])
    gaze[:, random.random(len(trial)) < DROPOUT_SHARE * random.random() ** 2] = np.nan
    trial = bridge_dropouts(trial.at(*gaze))
    share = max(CLEAR_PURSUIT_DEG / noise_deg, LEAST_PURSUIT_SHARE)
    return _without_pursuit(trial, random.random(len(trial)) > share)


def _errors(trial: Trial, random: np.random.Generator) -> Array:
    """For each axis and sample, in multiples of the sample-to-sample RMS."""
    from scipy.signal import lfilter  # It loads slowly, and only a fit needs it.

    def wandering(memory_ms: float, axes: int = 2) -> Array:
        """First-order autoregressive noise with an SD of 1."""
        kept = math.exp(-1000 / trial.rate_hz / memory_ms)
        fresh = random.standard_normal((axes, len(trial)))
        fresh[:, 1:] *= math.sqrt(1 - kept**2)
        return lfilter([1], [1, -kept], fresh)

    memory_ms = FILTER_MS * random.random() ** 2 + 0.01
    step_rms = 2 * math.sqrt(1 - math.exp(-1000 / trial.rate_hz / memory_ms))
    jitter = wandering(memory_ms) / step_rms
    jitter *= np.exp(SWELL * wandering(SWELL_MS, axes=1) + random.normal(0, UNEQUAL_AXES, (2, 1)))
    drift = DRIFT * random.random() ** 2 * wandering(DRIFT_MS) / math.sqrt(2)
    is_spike = random.random(len(trial)) < SPIKE_SHARE * random.random()
    return jitter + drift + is_spike * random.normal(0, SPIKE_SIZE, (2, len(trial)))


def _without_pursuit(trial: Trial, chosen: Array) -> Trial:
    is_masked, quarters = chosen & among(trial.labels, [PURSUIT]), trial.quarter_labels
    if quarters is not None:
        codes = np.where(np.repeat(is_masked, QUARTERS), -1, quarters.codes)
        quarters = from_codes(codes, quarters.categories)
    return replace(trial, scored=np.asarray(trial.scored) & ~is_masked, quarter_labels=quarters)
