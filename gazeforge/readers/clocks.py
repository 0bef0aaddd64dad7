"""Lining an interval table's times up with the samples, and noticing when they are off."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gazeforge.errors import InputError
from gazeforge.samples.arrays import Array, changes, runs
from gazeforge.samples.rates import rounding_slack_ms
from gazeforge.samples.trial import Trial, describe

BRIEF_MS = 120  # An event that is no longer than this is a fast one, whatever it is called.
FAST_SHARE = 0.1
TOLERATED_MS = 20
# A shift must put this many times more of the brief events' samples on fast gaze, and the gain
# times the root of the number of events must be far more than chance gives.
CLEAR_GAIN, CLEAR_EVIDENCE = 0.6, 1.6
# The same for a shift of a sample or two. The experts of four public corpora fit best unmoved.
NEAR_GAIN, NEAR_EVIDENCE = 0.12, 2.5
REMEDY = (
    "If they are on the export's own clock, give --label-clock export; for any other clock, "
    "--label-offset-ms. Check --label-time-unit too."
)


def small_offset_ms(
    intervals: Sequence[tuple[Trial, Array, Array]], *, are_inclusive: bool
) -> float:
    """Find out whether times were cut to whole milliseconds, or all miss their samples alike.

    Args:
        intervals: Each trial, with the starts and the ends of its intervals.
        are_inclusive: Whether an end is the time of an interval's last sample.

    Returns:
        What to add to the times, so that each is nearest to the sample that it stands for.
    """
    boundaries = [(trial, np.append(start, end)) for trial, start, end in intervals]
    shifts_ms = [0.0]
    if all((np.abs(times - times.round()) < 1e-6).all() for _, times in boundaries):
        # A little under a half, or a sample on a whole millisecond is claimed from both sides.
        shifts_ms += [0.495, -0.495]
    # Times midway between the samples are meant to lie there, unless a period parts the intervals.
    period_ms = 1000 / max(trial.rate_hz for trial, _ in boundaries)
    gaps_ms = np.concatenate([start[1:] - end[:-1] for _, start, end in intervals])
    are_parted = 2 * np.count_nonzero(np.abs(gaps_ms / period_ms - 1) < 0.5) > len(gaps_ms)
    reach = (0.75 if are_parted else 0.45) if are_inclusive else 0.25
    misses_ms = np.median(np.hstack([_misses_ms(*both) for both in boundaries]), axis=1).tolist()
    shifts_ms += [miss for miss in sorted(misses_ms, key=abs) if abs(miss) < reach * period_ms]

    def share_on_samples(shift_ms: float) -> float:
        hits = []
        for trial, times in boundaries:
            slack = rounding_slack_ms(trial.rate_hz)
            reach = [times + shift_ms - slack, times + shift_ms + slack]
            before, after = np.searchsorted(trial.timestamp_ms, reach)
            hits.append(after > before)
        return float(np.concatenate(hits).mean())

    best = max(shifts_ms, key=share_on_samples)
    return best if share_on_samples(best) > 0.8 else 0.0


def nearest_rows(trial: Trial, times_ms: Array) -> Array:
    """Find samples.

    Args:
        trial: The recording.
        times_ms: Any times.

    Returns:
        The row that is nearest to each.
    """
    return np.searchsorted((trial.timestamp_ms[1:] + trial.timestamp_ms[:-1]) / 2, times_ms)


def _misses_ms(trial: Trial, times_ms: Array) -> Array:
    """How far the sample before each time is, and the one after."""
    after = np.searchsorted(trial.timestamp_ms, times_ms)
    return trial.timestamp_ms.take([after - 1, after], mode="clip") - times_ms


def require_within(trial: Trial, start_ms: Array, end_ms: Array) -> None:
    """Refuse intervals that reach past the recording, which is the mark of another clock.

    Args:
        trial: The recording.
        start_ms: Each interval's start.
        end_ms: Its end.
    """
    first, last, period = trial.timestamp_ms[0], trial.timestamp_ms[-1], 1000 / trial.rate_hz
    if start_ms.min() < min(first, 0) - 2 * period or end_ms.max() > last + 2 * period + 1:
        raise InputError(
            f"the intervals of {describe(trial.key)} run from {start_ms.min():g} to "
            f"{end_ms.max():g} ms, but its samples from {first:g} to {last:g}. {REMEDY}"
        )


def best_shift_ms(
    painted: Sequence[tuple[Trial, Array]], moved_ms: float, *, is_vouched_for: bool
) -> float | None:
    """Find when labels' brief events fit the gaze's fast movements best, and refuse a clear miss.

    Each trial is judged by itself, and then all of one rate together.

    Args:
        painted: One annotator's trials, each with the number of each sample's label.
        moved_ms: What `small_offset_ms` has added to their times already.
        is_vouched_for: Whether the user has named their clock, so that nothing is refused.

    Returns:
        What would have to be added to their times; None if they have no brief events.
    """
    by_rate: dict[int, list[_Fit]] = {}
    for trial, codes in painted:
        fit = _fit_by_lag(trial, codes)
        if not is_vouched_for:
            _require_no_better_lag(fit, describe(trial.key), moved_ms)
        by_rate.setdefault(round(np.log(trial.rate_hz) * 4), []).append(fit)
    pooled = []
    for fits in by_rate.values():
        hits, samples, events, rates_hz = zip(*fits, strict=True)
        together = _Fit(np.zeros(max(map(len, hits))), sum(samples), sum(events), rates_hz[0])
        for own in hits:
            margin = (len(together.hits) - len(own)) // 2
            together.hits[margin : margin + len(own)] += own
        if not is_vouched_for:
            _require_no_better_lag(together, "its trials", moved_ms)
        pooled.append(together)
    largest = max(pooled, key=lambda fit: fit.events)
    return moved_ms + largest.best_lag * 1000 / largest.rate_hz if largest.events else None


class _Fit(NamedTuple):
    """How many samples of brief events are fast ones, at each lag. Lag 0 is in the middle."""

    hits: Array
    samples: int
    events: int
    rate_hz: float

    @property
    def best_lag(self) -> int:
        """In samples. Of equally good ones, the smallest."""
        lags = np.flatnonzero(self.hits > self.hits.max() - 0.5) - len(self.hits) // 2
        return int(lags[np.abs(lags).argmin()])


def _fit_by_lag(trial: Trial, codes: Array) -> _Fit:
    first, stop = runs(changes(codes))
    is_brief = (stop - first) * 1000 / trial.rate_hz <= BRIEF_MS
    brief, speed = np.repeat(is_brief, stop - first), np.nan_to_num(trial.speed())
    fast = speed > np.quantile(speed, 1 - FAST_SHARE)
    size = 1 << (2 * len(trial)).bit_length()
    by_lag = np.fft.irfft(np.fft.rfft(fast, size) * np.fft.rfft(brief, size).conj())
    hits = np.roll(by_lag, len(trial))[: 2 * len(trial) + 1]
    return _Fit(hits, int(brief.sum()), int(is_brief.sum()), trial.rate_hz)


def _require_no_better_lag(fit: _Fit, name: str, moved_ms: float) -> None:
    share = fit.hits / max(fit.samples, 1)
    shift_ms = (np.arange(len(share)) - len(share) // 2) * 1000 / fit.rate_hz
    as_given = share[np.abs(shift_ms) <= max(TOLERATED_MS, 1000 / fit.rate_hz + 1)].max()
    gain = share.max() - max(as_given, FAST_SHARE)
    is_far_off = gain > CLEAR_GAIN * as_given and gain * np.sqrt(fit.events) > CLEAR_EVIDENCE
    # By chance, each event gains or loses about as many fast samples as it is moved by.
    unmoved = fit.hits[len(fit.hits) // 2]
    more, chance = fit.hits.max() - unmoved, abs(fit.best_lag) * np.sqrt(fit.events)
    is_just_off = more > max(NEAR_GAIN * unmoved, NEAR_EVIDENCE * chance) and fit.best_lag
    if is_far_off or is_just_off:
        raise InputError(
            f"the intervals of {name} fit the gaze clearly better when they are moved by "
            f"{moved_ms + fit.best_lag * 1000 / fit.rate_hz:+.0f} ms. {REMEDY} If they are right, "
            "say so with --label-clock trial."
        )
