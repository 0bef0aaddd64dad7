"""The rows of totals that a spreadsheet puts under a table or a trial are no samples."""

import numpy as np
import pandas as pd

from gazeforge.errors import InputError, listing
from gazeforge.samples.arrays import Array, changes, runs
from gazeforge.samples.columns import ANNOTATOR, IDS

FEWEST_ROWS = 20  # In a shorter trial, nothing stands out.
MOST_TOTALS = 3  # Under one trial: a sum, a mean and an SD, say.
LONGEST_PAUSE_STEPS = 50


def refuse_totals_row(frame: pd.DataFrame, ids: tuple[str, ...] = IDS) -> None:
    """Refuse a table with rows that belong to no recording.

    Args:
        frame: A sample table, in the order of its file and indexed by its rows there.
        ids: The columns in which a value on lone rows gives those away.
    """
    if len(frame) < FEWEST_ROWS or not pd.api.types.is_numeric_dtype(frame["timestamp_ms"]):
        return
    starts, causes = np.arange(len(frame)) == 0, {}
    for name in (name for name in (*IDS, ANNOTATOR) if name in frame):
        codes = frame[name].astype("category").array.codes
        starts |= changes(codes)
        for row in _lone_rows(codes) if name in ids else ():
            causes[row] = f"it stands alone with the {name} {frame[name].iloc[row]!r}"
    time_ms = frame["timestamp_ms"].to_numpy(float)
    first, stop = runs(starts)
    is_long = stop - first > FEWEST_ROWS
    first, stop = first[is_long], stop[is_long]
    for rows in (stop - back for back in range(1, MOST_TOTALS + 1)):
        pause_ms, lasted_ms = time_ms[rows] - time_ms[rows - 1], time_ms[rows - 1] - time_ms[first]
        least_ms = lasted_ms * np.maximum(1, LONGEST_PAUSE_STEPS / (rows - first))
        is_late = (pause_ms > least_ms) & (lasted_ms > 0) & _rises(time_ms, rows)
        for row, pause in zip(rows[is_late], pause_ms[is_late], strict=True):
            causes[row] = f"it ends a trial, {pause / 1000:,.0f} s after the one before"
    if causes:
        raise InputError(
            f"row {frame.index[min(causes)]} looks like a row of totals, and not a sample: "
            f"{causes[min(causes)]}. Remove all such rows ({listing(frame.index[sorted(causes)])})."
        )


def _lone_rows(codes: Array) -> list[int]:
    """Those whose id is never on two rows running. In a shuffled table, that means nothing."""
    first, stop = runs(changes(codes))
    if len(first) * FEWEST_ROWS > 2 * len(codes):
        return []
    usual = np.append(codes[first[stop - first > 1]], -1)  # A missing id has its own refusal.
    return list(first[~np.isin(codes[first], usual)].tolist())


def _rises(time_ms: Array, rows: Array) -> Array:
    """Whether the rows before these are in order."""
    before = time_ms[rows[:, None] - np.arange(FEWEST_ROWS // 2, 0, -1)]
    return np.diff(before).min(axis=1) >= 0
