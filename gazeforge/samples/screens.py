"""The screens that a table was recorded on."""

import numpy as np
import pandas as pd

from gazeforge.samples.geometry import GEOMETRY_COLUMNS
from gazeforge.schema.reports import ScreenScale

MOST_LISTED = 100


def screens_of(frame: pd.DataFrame) -> list[ScreenScale]:
    """List a table's screens.

    Args:
        frame: A sample table.

    Returns:
        The different ones, as far as it states them, with their width to the nearest degree.
    """
    geometry = frame.reindex(columns=list(GEOMETRY_COLUMNS)).to_numpy(float, na_value=np.nan)
    known = np.nan_to_num(geometry)
    is_new = np.append(True, (known[1:] != known[:-1]).any(axis=1))[: len(known)]
    screens = set()
    for width_px, height_px, width, _, distance in known[is_new].tolist():
        width_deg = round(np.degrees(2 * np.arctan2(width / 2, distance))) if distance else 0
        screens.add((width_px, height_px, width_deg))
    return [
        ScreenScale(x, y, deg or None) for x, y, deg in sorted(screens)[:MOST_LISTED] if x and y
    ]
