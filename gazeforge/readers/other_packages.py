"""The data frames of pymovements and MNE, as sample tables."""

from typing import Any

import numpy as np
import pandas as pd

from gazeforge.errors import InputError
from gazeforge.readers.eyes import COMBINED, LEFT, RIGHT, one_gaze
from gazeforge.samples.arrays import Array, changes
from gazeforge.samples.columns import EYE, IDS
from gazeforge.samples.loss_codes import mask_loss


def as_sample_table(data: Any, eye: str | None) -> Any:
    """Convert another package's recording.

    Args:
        data: `gaze.samples` of pymovements, `raw.to_data_frame()` of MNE, or anything else.
        eye: Left, right or average.

    Returns:
        A sample table, or whatever else was given.
    """
    frame = data.to_pandas() if hasattr(data, "to_pandas") else data
    if not isinstance(frame, pd.DataFrame) or "time" not in frame or "x_px" in frame:
        return frame
    if "pixel" in frame:
        eyes, ms_per_unit = _of_pymovements(frame["pixel"]), 1
    else:
        pairs = {own: [f"xpos_{own}", f"ypos_{own}"] for own in (LEFT, RIGHT)}
        eyes = {
            own: frame[pair].to_numpy(float).T for own, pair in pairs.items() if pair[0] in frame
        }
        ms_per_unit = 1000
    if not eyes:
        return frame
    time = frame["time"]
    is_duration = time.dtype.kind == "m"
    time_ms = time / pd.Timedelta(milliseconds=1) if is_duration else time * ms_per_unit
    starts = np.arange(len(frame)) == 0
    for name in frame.columns.intersection(IDS):
        starts |= changes(pd.factorize(frame[name])[0])
    masked = {own: np.array(mask_loss(*gaze)) for own, gaze in eyes.items()}
    (x, y), used = one_gaze(masked, starts, eye)
    return frame.assign(timestamp_ms=time_ms, x_px=x, y_px=y, **{EYE: used})


def _of_pymovements(pixel: pd.Series) -> dict[str, Array]:
    """Each cell lists x and y of one eye, or of the left, the right and perhaps both."""
    try:
        values = np.array(pixel.tolist(), dtype=float).T
        names = {2: [COMBINED], 4: [LEFT, RIGHT], 6: [LEFT, RIGHT, COMBINED]}[len(values)]
    except (ValueError, TypeError, KeyError):
        raise InputError("Each cell of the column pixel must list 2, 4 or 6 numbers.") from None
    return {name: values[2 * index : 2 * index + 2] for index, name in enumerate(names)}
