"""What the learned models see of each sample.

Features describe movement and never position, since stimuli recur across participants. They are
in degrees where the geometry is known, and their windows are in milliseconds and end with the
trial. Gaze is held as complex numbers, x + iy, so that directions multiply.

A rough, noise-adaptive split into fast and slow stretches anchors most of them: a post-saccadic
oscillation is defined by the saccade before it, and pursuit by the drift between two saccades.
"""

from collections.abc import Iterator
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached

from gazeforge.samples.arrays import (
    Array,
    changes,
    moving_mean,
    running_total,
    runs,
    window_bounds,
)
from gazeforge.samples.trial import Trial

STEP_MS = 4.0  # Speeds over less than this are mostly noise.
NEIGHBOURS_MS = (4.0, 8.0, 16.0, 32.0)
DRIFT_RADII_MS = (50.0, 125.0, 300.0)
CONTEXT_SHARES = (0.25, 0.5, 1.0)  # Of the context radius.
FAST_DEG_S = 20.0
FAST_TIMES_MEDIAN = 3.5
HORIZON_MS = 1000.0
CACHE_BYTES = 256 * 2**20


def context_radius(trial: Trial, radius_ms: float) -> int:
    """Samples to either side: at least one, and no more than the trial has."""
    return min(max(trial.rows_in(radius_ms), 1), len(trial) - 1)


@cached(
    LRUCache(CACHE_BYTES, getsizeof=lambda table: table.nbytes),
    key=lambda trial, radius_ms: (trial.gaze_key(), radius_ms),
    lock=Lock(),
)
def features(trial: Trial, radius_ms: float) -> Array:
    """One float32 row per sample. Folds, models, annotators and purities share the result."""
    motion = _Motion(trial)
    groups = (_neighbours(motion), _landmarks(motion), _drift(motion), _context(motion, radius_ms))
    columns = [column.astype(np.float32) for group in groups for column in group]
    return np.ascontiguousarray(np.array(columns).T)


class _Motion:
    """A trial's gaze with its gaps bridged, cut into fast and slow stretches."""

    def __init__(self, trial: Trial) -> None:
        self.trial = trial
        self.rows = np.arange(len(trial))
        self.period_s = 1 / trial.rate_hz
        self.lost = trial.lost
        self.time_s = (trial.timestamp_ms - trial.timestamp_ms[0]) / 1000
        x, y = trial.position()
        seen = ~self.lost if not self.lost.all() else self.rows == 0
        self.gaze = np.interp(self.time_s, self.time_s[seen], np.nan_to_num(x + 1j * y)[seen])
        self.gaze -= self.gaze[0]
        self.step = max(trial.rows_in(STEP_MS), 1)
        self.velocity = self.velocity_between(-self.step, 0)
        speed = np.abs(self.velocity)
        self.noise = float(np.median(speed[seen])) + 0.1
        threshold = max(FAST_TIMES_MEDIAN * self.noise, FAST_DEG_S if trial.geometry else 0)
        self.fast = (speed > threshold) | self.lost
        self.first, self.stop = runs(changes(self.fast))
        self.stretch = np.repeat(np.arange(len(self.first)), self.stop - self.first)

    def at(self, values: Array, offset: int) -> Array:
        return values.take(self.rows + offset, mode="clip")

    def velocity_between(self, start: int, end: int) -> Array:
        elapsed_s = self.at(self.time_s, end) - self.at(self.time_s, start)
        moved = self.at(self.gaze, end) - self.at(self.gaze, start)
        return moved / np.maximum(elapsed_s, self.period_s / 4)

    def nearest(self, marked: Array) -> tuple[Array, Array]:
        """The last marked row up to each row, and the next from it; out of range if none."""
        before = np.maximum.accumulate(np.where(marked, self.rows, -(10**9)))
        after = np.minimum.accumulate(np.where(marked, self.rows, 10**9)[::-1])[::-1]
        return before, after

    def log_ms(self, rows: Array) -> Array:
        return np.log1p(np.minimum(np.abs(rows) * self.period_s * 1000, HORIZON_MS) / 10)


class _LineFit:
    """Least-squares lines through any spans of rows, each in constant time."""

    def __init__(self, gaze: Array, period_s: float) -> None:
        self.period_s = period_s
        self.total = running_total(gaze)
        self.moment = running_total(gaze * np.arange(len(gaze)))
        self.power = running_total(np.abs(gaze) ** 2)

    def velocity(self, first: Array, stop: Array) -> Array:
        n = (stop - first).astype(float)
        total = self.total[stop] - self.total[first]
        covariance = self.moment[stop] - self.moment[first] - total * ((first + stop - 1) / 2)
        return covariance * ((n > 1) / np.maximum(n * (n * n - 1) / 12, 0.5) / self.period_s)

    def spread(self, first: Array, stop: Array) -> Array:
        """The RMS distance of a span's samples from their mean."""
        n = stop - first
        mean = (self.total[stop] - self.total[first]) / n
        return np.sqrt(np.maximum((self.power[stop] - self.power[first]) / n - abs(mean) ** 2, 0))


def _size(vector: Array, floor: float = 1.0) -> Array:
    return np.log(np.abs(vector) + floor)


def _cosine(a: Array, b: Array) -> Array:
    product = a * b.conj()
    return product.real / (np.abs(product) + 1e-3)


def _neighbours(m: _Motion) -> Iterator[Array]:
    """Speed and turning at the sample and around it."""
    incoming, outgoing = m.velocity, m.at(m.velocity, m.step)
    speed_in, speed_out, turn = _size(incoming), _size(outgoing), _cosine(incoming, outgoing)
    yield from (speed_in, speed_out, turn, _size(outgoing - incoming))
    offset = 0
    for index, offset_ms in enumerate(NEIGHBOURS_MS):
        offset = max(offset + 1, m.trial.rows_in(offset_ms))
        yield from (m.at(speed_in, -offset), m.at(speed_out, offset))
        if index in (0, 2):
            yield from (m.at(turn, -offset), m.at(turn, offset))
        if index < 3:
            yield _size(m.velocity_between(-offset, offset))


def _landmarks(m: _Motion) -> Iterator[Array]:
    """Where the sample lies in relation to the saccades and the track loss around it."""
    yield m.lost
    yield from (m.log_ms(row - m.rows) for row in m.nearest(m.lost))
    speed = np.where(m.lost, 0, np.abs(m.velocity))
    reach = max(m.trial.rows_in(40), 1)
    peak = m.fast & ~m.lost
    for offset in range(1, reach + 1):
        peak &= (speed > m.at(speed, -offset)) & (speed >= m.at(speed, offset))
    before, after = m.nearest(peak)
    for row in (before, after):
        yield m.log_ms(row - m.rows)
        yield _size(speed.take(row, mode="clip"))
    heading = m.velocity.take(before, mode="clip")
    heading = heading.conj() / (np.abs(heading) + 1e-3)
    for steps in (-1, 0, 1, 2):
        yield np.arcsinh((m.at(m.velocity, steps * m.step) * heading).real / 10)
    outgoing = m.at(speed, m.step)
    yield np.log((speed + outgoing + 2) / (speed.take(before, mode="clip") + 1))
    # How far gaze still has to go, along the saccade, to where it settles.
    settled = m.at(moving_mean(m.gaze, max(reach // 2, 1)), reach + 1)
    yield np.arcsinh(((settled - m.gaze) * heading).real * 5)
    yield from (m.log_ms(row - m.rows) for row in m.nearest(m.fast))


def _drift(m: _Motion) -> Iterator[Array]:
    """Speed and straightness of the sample's own stretch, and of the slow ones beside it."""
    fit = _LineFit(m.gaze, m.period_s)
    length = m.stop - m.first
    slow = ~m.fast[m.first]
    # A stretch's first samples still ring from the saccade.
    first = m.first + np.minimum(m.trial.rows_in(30), length // 3) * slow
    velocity, spread = fit.velocity(first, m.stop), fit.spread(first, m.stop)
    travel = np.abs(velocity) * (m.stop - first) * m.period_s
    straightness = travel / np.sqrt(12) / (spread + 1e-3)
    per_stretch = [m.log_ms(length), _size(velocity, 0.3), _size(travel, 0.05), straightness]
    per_stretch.append(_size(spread, 0.02))
    index = np.arange(len(first))
    jump = m.gaze[m.stop - 1] - m.gaze.take(m.first - 1, mode="clip")
    for side in (-1, 1):
        saccade, beside = (
            v.take(index + side * k, mode="clip") for k, v in ((1, jump), (2, velocity))
        )
        per_stretch += [_size(saccade, 0.1), _cosine(velocity, saccade)]
        per_stretch += [_size(beside, 0.3), _cosine(velocity, beside)]
    yield from (column[m.stretch] for column in per_stretch)
    for radius_ms in DRIFT_RADII_MS:
        start, stop = window_bounds(len(m.rows), context_radius(m.trial, radius_ms))
        start = np.maximum(start, np.minimum(first[m.stretch], m.rows))
        yield _size(fit.velocity(start, np.minimum(stop, m.stop[m.stretch])), 0.3)


def _context(m: _Motion, radius_ms: float) -> Iterator[Array]:
    """The wider movement with the saccades taken out, and how busy and noisy it is."""
    ringing = m.rows - m.nearest(m.fast)[0] <= m.trial.rows_in(20)
    steps = np.where(ringing | m.at(m.fast, 1), 0, np.diff(m.gaze, prepend=0))
    fit = _LineFit(np.cumsum(steps), m.period_s)
    for share in CONTEXT_SHARES:
        radius = context_radius(m.trial, share * radius_ms)
        span = window_bounds(len(m.rows), radius)
        velocity = fit.velocity(*span)
        yield _size(velocity, 0.2)
        yield _size(fit.spread(*span), 0.02)
    yield moving_mean(m.fast & changes(m.fast), radius) / m.period_s
    yield _size(moving_mean(np.abs(velocity), 2 * radius), 0.2)
    yield _size(moving_mean(np.abs(steps), context_radius(m.trial, 100)) / m.period_s)
    yield np.full(len(m.rows), np.log(m.noise))
