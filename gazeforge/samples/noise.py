"""Simulating tracker noise, given as the RMS distance between successive samples (RMS-S2S)."""

import numpy as np
import xxhash

from gazeforge.samples.trial import Trial
from gazeforge.schema.methods import Method

METHOD_VERSION = 1
METHOD = Method(name="noise", version=METHOD_VERSION)


def add_noise(trial: Trial, rms: float, seed: int) -> Trial:
    """Add white noise. The draw depends on the seed and this trial alone.

    Args:
        trial: The trial.
        rms: The added noise's RMS-S2S, in the unit of `Trial.position`.
        seed: The analysis's seed.

    Returns:
        The noisier trial.
    """
    if not rms:
        return trial
    identity = repr((seed, trial.key, round(float(trial.timestamp_ms[0]), 3))).encode()
    random = np.random.RandomState(xxhash.xxh32_intdigest(identity))
    # A step holds four draws (two samples, two axes), so each has half the RMS.
    return trial.at(*(trial.position() + random.normal(0, rms / 2, (2, len(trial)))))
