"""What is measured of each event and each trial."""

from collections.abc import Sequence

import numpy as np

from gazeforge.analyses.detection.tidying import TrialEvents
from gazeforge.metrics.quality import measure_loss, measure_noise
from gazeforge.samples.arrays import Array, ratio
from gazeforge.samples.columns import LABEL, RATE
from gazeforge.samples.trial import Trial
from gazeforge.schema.labels import FIXATION, PSO, SACCADE


def unit_of(trial: Trial) -> str:
    """Name the unit of distances.

    Args:
        trial: A trial.

    Returns:
        "deg" if it has geometry, and otherwise "px".
    """
    return "deg" if trial.geometry else "px"


def event_measures(events: TrialEvents) -> dict[str, Array]:
    """Measure one trial's events.

    Args:
        events: The events.

    Returns:
        The columns of the table of events.
    """
    trial, unit = events.trial, unit_of(events.trial)
    origin, target = _ends(events)
    x, y = trial.position()
    amplitude = np.where(origin <= target, trial.distance(origin, target), np.nan)
    direction_deg = np.degrees(np.arctan2(y[origin] - y[target], x[target] - x[origin])) % 360
    direction_deg[~(amplitude > 0)] = np.nan
    speed = np.append(np.where(events.timeline.after_break, np.nan, trial.speed()), np.nan)
    peak_speed = np.fmax.reduceat(speed, np.ravel([origin + 1, target + 1], order="F"))[::2]
    columns = {
        "event_index": np.arange(len(origin)),
        LABEL: events.labels,
        "start_ms": events.start_ms,
        "end_ms": events.end_ms,
        "duration_ms": events.duration_ms,
        **dict(zip(("x_px", "y_px"), events.centre_px, strict=True)),
        f"amplitude_{unit}": amplitude,
        f"peak_speed_{unit}_s": np.where(origin < target, peak_speed, np.nan),
        "direction_deg": direction_deg,
    }
    for side, saccade in zip(("previous", "next"), _adjoining_saccades(events), strict=True):
        columns[f"{side}_saccade_amplitude_{unit}"] = np.append(amplitude, np.nan)[saccade]
        columns[f"{side}_saccade_direction_deg"] = np.append(direction_deg, np.nan)[saccade]
    after_gap = np.append(events.timeline.after_break, False)
    after_gap[0] = False
    return columns | {
        "loss": events.loss,
        "touches_loss": (events.summed(trial.lost, margin=1) > 0)
        | after_gap[events.first]
        | after_gap[events.stop],
        "touches_edge": (events.first == 0) | (events.stop == len(trial)),
    }


def _ends(events: TrialEvents) -> tuple[Array, Array]:
    """The samples with gaze between which each event is measured.

    A fast movement begins before its first sample and ends after its last, so it takes in the next
    one on either side. Without any gaze, the first of the two is the later.
    """
    trial, last = events.trial, len(events.trial) - 1
    is_fast = np.isin(events.labels, (SACCADE, PSO)) | (events.first == events.stop)
    is_cut_off = np.append(events.timeline.after_break, True)
    origin = events.first - (is_fast & ~is_cut_off[events.first])
    target = events.stop - 1 + (is_fast & ~is_cut_off[events.stop])
    rows = np.arange(len(trial))
    next_seen = np.minimum.accumulate(np.where(trial.lost, last, rows)[::-1])[::-1]
    last_seen = np.maximum.accumulate(np.where(trial.lost, 0, rows))
    return next_seen[origin.clip(0, last)], last_seen[target.clip(0, last)]


def _adjoining_saccades(events: TrialEvents) -> tuple[Array, Array]:
    """The saccade into each fixation, past any PSO, and the one out of it; -1 where none is."""
    index = np.arange(len(events.labels))
    labels, adjoins = np.append(events.labels, ""), np.append(events.adjoins, False)
    before = np.where(adjoins[index], index - 1, -1)
    before = np.where(labels[before] == PSO, before[before], before)
    after = np.where(adjoins[index + 1], index + 1, -1)
    is_fixation = events.labels == FIXATION
    before, after = (np.where(is_fixation & (labels[i] == SACCADE), i, -1) for i in (before, after))
    return before, after


def trial_measures(
    trial: Trial, events: dict[str, Array], classes: Sequence[str]
) -> dict[str, object]:
    """Sum one trial up.

    Args:
        trial: The recording.
        events: What `event_measures` gave for it.
        classes: Those to count.

    Returns:
        A row of the table of trials.
    """
    unit = unit_of(trial)
    row: dict[str, object] = {
        "samples": len(trial),
        "duration_ms": np.ptp(trial.timestamp_ms) + 1000 / trial.rate_hz,
        RATE: trial.rate_hz,
        "loss": measure_loss(trial),
        f"noise_{unit}": measure_noise([trial]),
    }
    for name in classes:
        durations_ms = events["duration_ms"][events[LABEL] == name]
        row[f"{name}_count"], row[f"{name}_total_ms"] = len(durations_ms), durations_ms.sum()
        row[f"{name}_mean_ms"] = durations_ms.mean() if len(durations_ms) else None
        row[f"{name}_median_ms"] = np.median(durations_ms) if len(durations_ms) else None
    if SACCADE in classes:
        amplitudes = events[f"amplitude_{unit}"][events[LABEL] == SACCADE]
        mean = ratio(np.nansum(amplitudes), np.isfinite(amplitudes).sum())
        row[f"saccade_mean_amplitude_{unit}"] = float(mean)
    return row
