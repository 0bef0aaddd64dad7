"""What SequenceEnsemble sees besides the usual features.

To time a boundary finer than a sample, it is told how a movement is shared among the steps around
it. To tell pursuit from fixation, it is told about the stretches between its saccades.
"""

from itertools import chain

import numpy as np

from gazeforge.detectors import features
from gazeforge.detectors.features import (
    AMPLITUDE_FLOOR,
    DRIFT_FLOOR,
    TINY,
    TRAVEL_FLOOR,
    Features,
    cosine,
    log_size,
)
from gazeforge.detectors.motion import LineFit, Motion
from gazeforge.samples.arrays import Array, moving_mean, running_total
from gazeforge.samples.trial import Trial
from gazeforge.schema.methods import Method

METHOD_VERSION = 1
METHOD = Method(name="sequence-features", version=METHOD_VERSION, uses=("features",))

STEPS = range(-3, 5)  # Step 0 leads into the sample, and step 1 out of it.
NEAR_STEPS = range(-1, 3)  # The longest of these gives the movement's direction.
JUMP_WINDOWS_MS = (32, 64, 128)  # Means over these show a saccade that noise hides in single steps.
DRIFT_RADII_MS = (125, 250, 500, 1000, 2500)  # Pursuit goes on across catch-up saccades.
NOISE_FLOOR = 0.3  # Added before the logarithm of a size in multiples of the noise.
LEAST_STEP_DEG = 0.02


@features.cached_by_gaze
def timing_features(trial: Trial, radius_ms: float) -> Array:
    """Describe each sample for finding saccades and timing them.

    Args:
        trial: Its gaze is all that counts.
        radius_ms: The reach of the widest window.

    Returns:
        A row for each sample.
    """
    motion = Motion(trial)
    usual = features.named_features(motion, radius_ms)
    return features.as_table(chain(usual, _steps(motion), _jumps(motion)))


def drift_features(trial: Trial, is_fast: Array, radius_ms: float, *, far: bool) -> Array:
    """Describe each sample for telling pursuit from fixation.

    Args:
        trial: The trial.
        is_fast: True for each sample that is neither.
        radius_ms: The reach of the widest of the usual windows.
        far: Whether to add the direction of drift, and its course over seconds.

    Returns:
        A row for each sample.
    """
    motion = Motion(trial, is_fast)
    usual = chain(features.stretches(motion), features.context(motion, radius_ms))
    return features.as_table(chain(usual, _drift(motion)) if far else usual)


def _step_noise(motion: Motion) -> float:
    return motion.noise * motion.period_s * motion.step


def _steps(motion: Motion) -> Features:
    """Each step along the movement, as a share of all of it and against the noise."""
    into = motion.gaze - motion.at(motion.gaze, -motion.step)
    steps = {number: motion.at(into, number * motion.step) for number in STEPS}
    near = np.array([steps[number] for number in NEAR_STEPS])
    longest = near[np.abs(near).argmax(axis=0), motion.rows]
    heading = longest.conj() / (np.abs(longest) + TINY)
    path = sum(np.abs(steps[number]) for number in STEPS[1:-1]) + TRAVEL_FLOOR
    for number, step in steps.items():
        turned = step * heading
        yield f"share_of_step_{number}", turned.real / path
        yield f"step_{number}", np.arcsinh(turned.real / (_step_noise(motion) + LEAST_STEP_DEG))
        if number in NEAR_STEPS:
            yield f"sideways_share_of_step_{number}", np.abs(turned.imag) / path
    yield "path_length", np.log(path)
    yield "longest_step", log_size(longest / _step_noise(motion), NOISE_FLOOR)


def _jumps(motion: Motion) -> Features:
    """How the mean gaze after the sample differs from that before, and where it lies between."""
    total, length, noise = running_total(motion.gaze), len(motion.rows), _step_noise(motion)

    def mean(start: int, end: int) -> Array:
        first = (motion.rows + start).clip(0, length - 1)
        stop = np.clip(motion.rows + end, first + 1, length)
        return (total[stop] - total[first]) / (stop - first)

    narrower = None
    for ms in JUMP_WINDOWS_MS:
        width = max(motion.trial.rows_in(ms), 2)
        before, after = mean(-width, 0), mean(1, width + 1)
        jump, size = after - before, np.abs(after - before)
        covered = ((motion.gaze - before) * jump.conj()).real / (size**2 + AMPLITUDE_FLOOR * TINY)
        prominence = (size + LEAST_STEP_DEG) / (moving_mean(size, width) + LEAST_STEP_DEG)
        yield f"jump_over_{ms}_ms", log_size(size, TRAVEL_FLOOR)
        yield f"jump_over_{ms}_ms_in_noise", log_size(size / noise, NOISE_FLOOR)
        yield f"share_of_jump_over_{ms}_ms", covered.clip(-0.5, 1.5)
        yield f"way_from_{ms}_ms_before", log_size((motion.gaze - before) / noise, NOISE_FLOOR)
        yield f"way_to_{ms}_ms_after", log_size((after - motion.gaze) / noise, NOISE_FLOOR)
        yield f"prominence_of_jump_over_{ms}_ms", np.log(prominence)
        if narrower is not None:
            yield f"turn_of_jump_over_{ms}_ms", cosine(jump, narrower)
        narrower = jump


def _horizontal_share(vector: Array) -> Array:
    return np.abs(vector.real) / (np.abs(vector) + TINY)


def _drift(motion: Motion) -> Features:
    """The direction of the sample's stretch, and whether the slow ones around it keep to that."""
    length, own = motion.stop - motion.first, motion.stretch
    ringing = np.minimum(motion.trial.rows_in(features.STRETCH_RINGING_MS), length // 3)
    velocity = LineFit(motion.gaze, motion.period_s).velocity(motion.first + ringing, motion.stop)
    yield "horizontal_share", _horizontal_share(velocity)[own]
    yield "downward_share", (velocity.imag / (np.abs(velocity) + TINY))[own]
    yield "time_since_stretch_began", motion.log_duration(motion.rows - motion.first[own])
    yield "time_until_stretch_ends", motion.log_duration(motion.stop[own] - motion.rows)

    drift = np.where(motion.fast, 0, velocity[own])
    for ms in DRIFT_RADII_MS:
        radius = features.context_radius(motion.trial, ms)
        slow_share = moving_mean(~motion.fast, radius) + 20 * TINY
        mean = moving_mean(drift, radius) / slow_share
        mean_speed = moving_mean(np.abs(drift), radius) / slow_share
        yield f"mean_drift_within_{ms}_ms", log_size(mean, DRIFT_FLOOR)
        yield f"mean_speed_within_{ms}_ms", log_size(mean_speed, DRIFT_FLOOR)
        yield f"drift_along_mean_within_{ms}_ms", cosine(mean, drift)
        if ms in DRIFT_RADII_MS[1::2]:
            yield f"horizontal_share_within_{ms}_ms", _horizontal_share(mean)

    total = running_total(motion.gaze)
    centre = (total[motion.stop] - total[motion.first]) / length
    middle_s = (motion.first + motion.stop) / 2 * motion.period_s
    for side, offset in ("last", -2), ("next", 2):  # Fast and slow stretches alternate.
        other = (np.arange(len(length)) + offset).clip(0, len(length) - 1)
        across = (centre[other] - centre) / (middle_s[other] - middle_s + TINY**2)
        yield f"drift_towards_{side}_stretch", cosine(across, velocity)[own]
        yield f"speed_to_{side}_stretch", log_size(across)[own]
        yield f"change_from_{side}_drift", log_size(velocity[other] - velocity, DRIFT_FLOOR)[own]
