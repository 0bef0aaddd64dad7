"""The row of totals that a spreadsheet puts under a table is no sample."""

import numpy as np
import pandas as pd

from gazeforge.errors import InputError
from gazeforge.samples.columns import ANNOTATOR, IDS

FEWEST_ROWS = 20  # In a shorter table, nothing stands out.
LONGEST_PAUSE_STEPS = 50


def refuse_totals_row(frame: pd.DataFrame, ids: tuple[str, ...] = IDS) -> None:
    """Refuse a table whose last row belongs to no recording.

    Args:
        frame: A sample table, in the order of its file and indexed by its rows there.
        ids: The columns in which a value on the last row alone gives it away.
    """
    if len(frame) < FEWEST_ROWS or not pd.api.types.is_numeric_dtype(frame["timestamp_ms"]):
        return
    cause, is_same_trial = "", np.ones(len(frame), dtype=bool)
    for name in (name for name in (*IDS, ANNOTATOR) if name in frame):
        last = frame[name].iloc[-1]
        is_same = (frame[name] == last).to_numpy(bool, na_value=False)
        is_same_trial &= is_same
        if name in ids and is_same.sum() == 1:
            cause = f"it is the only one with the {name} {last!r}"
    time_ms = frame["timestamp_ms"].to_numpy(float)[is_same_trial]
    if len(time_ms) >= FEWEST_ROWS:
        step_ms, pause_ms = np.median(np.diff(time_ms[-FEWEST_ROWS:])), time_ms[-1] - time_ms[-2]
        if pause_ms > max(time_ms[-2] - time_ms[0], LONGEST_PAUSE_STEPS * abs(step_ms)):
            cause = f"it comes {pause_ms / 1000:,.0f} s after the one before"
    if cause:
        raise InputError(
            f"its last row ({frame.index[-1]}) looks like a row of totals, and not a sample: "
            f"{cause}. Remove that row."
        )
