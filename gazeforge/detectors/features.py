"""What the learned models see of each sample.

Features describe movement and never position, since stimuli recur across participants. They are
in degrees where the geometry is known, and their windows are in milliseconds and end with the
trial. Speeds and distances are logarithms, because they range over orders of magnitude.
"""

from collections.abc import Callable, Iterable, Iterator
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached

from gazeforge.detectors.motion import LineFit, Motion
from gazeforge.samples.arrays import Array, changes, moving_mean, window_bounds
from gazeforge.samples.trial import Trial
from gazeforge.schema.methods import Method, Setting, number

METHOD_VERSION = 1
METHOD = Method(
    name="features",
    version=METHOD_VERSION,
    settings=(
        Setting(
            name="context_radius_ms",
            kind=number(0, 3_600_000),
            default=1000.0,
            help="Reach of the widest feature window to either side of a sample.",
        ),
    ),
)

Features = Iterator[tuple[str, Array]]
Table = Callable[[Trial, float], Array]

NEIGHBOURS_MS = (4, 8, 16, 32)  # Together they span a saccade.
PEAK_REACH_MS = 40  # A peak is the fastest sample this far around, so a PSO is no peak of its own.
STRETCH_RINGING_MS = 30  # A slow stretch's first samples still ring from the saccade.
CONTEXT_RINGING_MS = 20  # The same, where only the larger steps would do harm.
DRIFT_RADII_MS = (50, 125, 300)  # From a short fixation to a stretch of pursuit.
CONTEXT_SHARES = {"quarter": 0.25, "half": 0.5, "whole": 1.0}  # Of the context radius.
JITTER_RADIUS_MS = 100  # Noise comes and goes within a recording.

# Each is added before a logarithm. Below it, differences are a good tracker's noise.
SPEED_FLOOR, DRIFT_FLOOR, CONTEXT_DRIFT_FLOOR = 1.0, 0.3, 0.2  # Degrees per second.
AMPLITUDE_FLOOR, TRAVEL_FLOOR, SPREAD_FLOOR = 0.1, 0.05, 0.02  # Degrees.
# Signed values are compressed by arcsinh, which is linear up to about these sizes.
PSO_SPEED_DEG_S, PSO_AMPLITUDE_DEG = 10, 0.2
TINY = 1e-3  # Keeps a division by a length defined.
STRIP_ROWS = 2000  # So many rows of a table fit the processor's cache.
CACHE_BYTES = 256 * 2**20
_TABLES: LRUCache[object, Array] = LRUCache(CACHE_BYTES, getsizeof=lambda table: table.nbytes)
_TABLES_LOCK = Lock()


def context_radius(trial: Trial, radius_ms: float) -> int:
    """Size a window.

    Args:
        trial: The trial.
        radius_ms: How far it should reach to either side.

    Returns:
        Samples to either side: at least one, and no more than the trial has.
    """
    return min(max(trial.rows_in(radius_ms), 1), len(trial) - 1)


def named_features(motion: Motion, radius_ms: float) -> Features:
    """Compute the features.

    Args:
        motion: A trial's.
        radius_ms: The reach of the widest window.

    Yields:
        Each feature's name, and its value at every sample.
    """
    yield from _neighbours(motion)
    yield from _landmarks(motion)
    yield from stretches(motion)
    yield from context(motion, radius_ms)


def as_table(named: Iterable[tuple[str, Array]]) -> Array:
    """Put features side by side.

    Args:
        named: Each one's name and values.

    Returns:
        A row for each sample.
    """
    columns = [column.astype(np.float32) for _, column in named]
    table = np.empty((len(columns[0]), len(columns)), dtype=np.float32)
    for start in range(0, len(table), STRIP_ROWS):
        rows = slice(start, start + STRIP_ROWS)
        table[rows] = np.array([column[rows] for column in columns]).T
    return table


def cached_by_gaze(compute: Table) -> Table:
    """Compute a table once for all folds, models, annotators and purities.

    Args:
        compute: Makes it from a trial's gaze and the context radius.

    Returns:
        The same function, with a memory.
    """
    return cached(
        _TABLES, lambda trial, radius_ms: (compute, trial.gaze_key(), radius_ms), _TABLES_LOCK
    )(compute)


@cached_by_gaze
def features(trial: Trial, radius_ms: float) -> Array:
    """Describe each sample.

    Args:
        trial: Its gaze is all that counts.
        radius_ms: The reach of the widest window.

    Returns:
        A row for each sample.
    """
    return as_table(named_features(Motion(trial), radius_ms))


def log_size(vector: Array, floor: float = SPEED_FLOOR) -> Array:
    """Put lengths on a scale of ratios.

    Args:
        vector: Numbers, or vectors as x + iy.
        floor: Added to each length.

    Returns:
        The logarithms.
    """
    return np.log(np.abs(vector) + floor)


def cosine(a: Array, b: Array) -> Array:
    """Compare directions.

    Args:
        a: Vectors as x + iy.
        b: As many others.

    Returns:
        The cosine of each angle between them, shrunk to 0 where either is tiny.
    """
    product = a * b.conj()
    return product.real / (np.abs(product) + TINY)


def _neighbours(motion: Motion) -> Features:
    """Speed and turning at the sample and around it."""
    incoming, outgoing = motion.velocity, motion.at(motion.velocity, motion.step)
    speed_in, speed_out = log_size(incoming), log_size(outgoing)
    turn = cosine(incoming, outgoing)
    yield "speed_in", speed_in
    yield "speed_out", speed_out
    yield "turn", turn
    yield "acceleration", log_size(outgoing - incoming)
    offset = 0
    for ms in NEIGHBOURS_MS:
        offset = max(offset + 1, motion.trial.rows_in(ms))  # At a low rate, the next sample out.
        yield f"speed_{ms}_ms_before", motion.at(speed_in, -offset)
        yield f"speed_{ms}_ms_after", motion.at(speed_out, offset)
        if ms in NEIGHBOURS_MS[::2]:
            yield f"turn_{ms}_ms_before", motion.at(turn, -offset)
            yield f"turn_{ms}_ms_after", motion.at(turn, offset)
        if ms != NEIGHBOURS_MS[-1]:
            yield f"speed_within_{ms}_ms", log_size(motion.velocity_between(-offset, offset))


def _time_to(motion: Motion, name: str, marked: Array) -> Features:
    before, after = motion.nearest(marked)
    yield f"time_since_{name}", motion.log_duration(before - motion.rows)
    yield f"time_until_{name}", motion.log_duration(after - motion.rows)


def _landmarks(motion: Motion) -> Features:
    """Where the sample lies in relation to the saccades and the track loss around it."""
    yield "lost", motion.lost
    yield from _time_to(motion, "loss", motion.lost)
    speed = np.where(motion.lost, 0, np.abs(motion.velocity))
    reach = max(motion.trial.rows_in(PEAK_REACH_MS), 1)
    is_peak = motion.fast & ~motion.lost
    for offset in range(1, reach + 1):
        is_peak &= (speed > motion.at(speed, -offset)) & (speed >= motion.at(speed, offset))
    last_peak, next_peak = motion.nearest(is_peak)
    for side, peak in ("last", last_peak), ("next", next_peak):
        yield f"time_to_{side}_peak", motion.log_duration(peak - motion.rows)
        yield f"speed_of_{side}_peak", log_size(speed.take(peak, mode="clip"))

    # A PSO moves back along the saccade before it.
    heading = motion.velocity.take(last_peak, mode="clip")
    heading = heading.conj() / (np.abs(heading) + TINY)
    for name, steps in ("before", -1), ("in", 0), ("out", 1), ("after", 2):
        along = (motion.at(motion.velocity, steps * motion.step) * heading).real
        yield f"velocity_along_saccade_{name}", np.arcsinh(along / PSO_SPEED_DEG_S)
    in_and_out = speed + motion.at(speed, motion.step) + 2 * SPEED_FLOOR
    yield "share_of_peak", np.log(in_and_out / (speed.take(last_peak, mode="clip") + SPEED_FLOOR))
    settled = motion.at(moving_mean(motion.gaze, max(reach // 2, 1)), reach + 1)
    to_go = ((settled - motion.gaze) * heading).real
    yield "distance_to_settle", np.arcsinh(to_go * (1 / PSO_AMPLITUDE_DEG))
    yield from _time_to(motion, "fast", motion.fast)


def stretches(motion: Motion) -> Features:
    """Describe the speed and straightness of the sample's stretch, and of the slow ones beside it.

    Args:
        motion: A trial's.

    Yields:
        Each feature's name and values.
    """
    fit = LineFit(motion.gaze, motion.period_s)
    length = motion.stop - motion.first
    ringing = np.minimum(motion.trial.rows_in(STRETCH_RINGING_MS), length // 3)
    first = motion.first + np.where(motion.fast[motion.first], 0, ringing)
    velocity, spread = fit.velocity(first, motion.stop), fit.spread(first, motion.stop)
    travel = np.abs(velocity) * (motion.stop - first) * motion.period_s
    of_stretch = {
        "stretch_duration": motion.log_duration(length),
        "stretch_drift": log_size(velocity, DRIFT_FLOOR),
        "stretch_travel": log_size(travel, TRAVEL_FLOOR),
        # Steady movement along a line spreads by its length over the root of 12, and scores 1.
        "stretch_straightness": travel / np.sqrt(12) / (spread + TINY),
        "stretch_spread": log_size(spread, SPREAD_FLOOR),
    }
    index = np.arange(len(first))
    jump = motion.gaze[motion.stop - 1] - motion.gaze.take(motion.first - 1, mode="clip")
    for side, direction in ("last", -1), ("next", 1):  # Fast and slow stretches alternate.
        saccade = jump.take(index + direction, mode="clip")
        drift = velocity.take(index + 2 * direction, mode="clip")
        of_stretch[f"{side}_saccade_amplitude"] = log_size(saccade, AMPLITUDE_FLOOR)
        of_stretch[f"drift_along_{side}_saccade"] = cosine(velocity, saccade)
        of_stretch[f"{side}_drift"] = log_size(drift, DRIFT_FLOOR)
        of_stretch[f"drift_along_{side}_drift"] = cosine(velocity, drift)
    for name, column in of_stretch.items():
        yield name, column[motion.stretch]
    for ms in DRIFT_RADII_MS:
        start, stop = window_bounds(len(motion.rows), context_radius(motion.trial, ms))
        start = np.maximum(start, np.minimum(first[motion.stretch], motion.rows))
        stop = np.minimum(stop, motion.stop[motion.stretch])
        yield f"drift_within_{ms}_ms", log_size(fit.velocity(start, stop), DRIFT_FLOOR)


def context(motion: Motion, radius_ms: float) -> Features:
    """Describe the wider movement with the saccades taken out, and how busy and noisy it is.

    Args:
        motion: A trial's.
        radius_ms: The reach of the widest window.

    Yields:
        Each feature's name and values.
    """
    last_fast, _ = motion.nearest(motion.fast)
    ringing = motion.rows - last_fast <= motion.trial.rows_in(CONTEXT_RINGING_MS)
    steps = np.where(ringing | motion.at(motion.fast, 1), 0, np.diff(motion.gaze, prepend=0))
    fit = LineFit(np.cumsum(steps), motion.period_s)
    for name, share in CONTEXT_SHARES.items():
        radius = context_radius(motion.trial, share * radius_ms)
        span = window_bounds(len(motion.rows), radius)
        velocity = fit.velocity(*span)
        yield f"{name}_context_drift", log_size(velocity, CONTEXT_DRIFT_FLOOR)
        yield f"{name}_context_spread", log_size(fit.spread(*span), SPREAD_FLOOR)
    # From here on, `radius` and `velocity` are those of the whole context.
    onsets = motion.fast & changes(motion.fast)
    yield "saccades_per_second", moving_mean(onsets, radius) / motion.period_s
    yield "mean_drift", log_size(moving_mean(np.abs(velocity), 2 * radius), CONTEXT_DRIFT_FLOOR)
    jitter = moving_mean(np.abs(steps), context_radius(motion.trial, JITTER_RADIUS_MS))
    yield "local_noise", log_size(jitter / motion.period_s)
    yield "trial_noise", np.full(len(motion.rows), np.log(motion.noise))
