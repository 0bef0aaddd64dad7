"""Gaze is in pixels from the screen's top left corner. This tells when it cannot be."""

import numpy as np
import pandas as pd

from gazeforge.errors import InputError

ENOUGH_FOR_A_UNIT, ENOUGH_FOR_AN_ORIGIN = 100, 20  # Samples.
CORNER_PX = 100  # Degrees, centimetres and percentages stay within this.
MOST_DEGREES = 60
_SHARES_FROM_CENTRE = (
    "If it is in PsychoPy's units of the screen's height, import it with --gaze-unit height. For "
    "shares of the width and the height, give --gaze-unit fraction with its --gaze-origin."
)
_COLUMNS = ["x_px", "y_px", "screen_width_px", "screen_height_px"]


def require_pixels(frame: pd.DataFrame) -> None:
    """Refuse gaze in another unit, or from another origin.

    Args:
        frame: A sample table. Without the screen's size in pixels, only fractions can be told.
    """
    require_pixel_unit(frame)
    require_on_screen(frame)


def require_on_screen(frame: pd.DataFrame) -> None:
    """Refuse gaze that mostly misses the screen.

    Args:
        frame: A sample table of a whole study, since a single recording may really do that.
    """
    x, y, width, height = _tracked(frame)
    outside = (x < 0) | (x > width) | (y < 0) | (y > height)
    if np.isfinite(width).sum() >= ENOUGH_FOR_AN_ORIGIN and outside.mean() > 0.5:
        raise InputError(
            f"{outside.mean():.0%} of the gaze lies off the screen, if it is in pixels from the "
            "top left. Check the screen's size, and the import's --gaze-unit and --gaze-origin."
        )


def refuse_centred(frame: pd.DataFrame) -> None:
    """Refuse a recording whose gaze lies all around (0, 0).

    Args:
        frame: A sample table.
    """
    x, y, width, _ = _tracked(frame)
    if len(x) < ENOUGH_FOR_AN_ORIGIN or min(np.mean(x < 0), np.mean(y < 0)) < 0.1:
        return
    if np.isnan(width).all() and np.quantile(np.hypot(x, y), 0.99) < MOST_DEGREES:
        raise InputError(
            "gaze is small and often negative, so it is probably in degrees. Give --gaze-unit deg "
            "with the screen, or --gaze-unit px."
        )
    if np.mean((x < 0) | (y < 0)) > 0.5 and np.abs(np.median(x)) < width[0] / 4:
        raise InputError("gaze lies all around (0, 0). Say where that is with --gaze-origin.")


def require_pixel_unit(frame: pd.DataFrame) -> None:
    """Refuse gaze in another unit. This suits a single recording, which may miss the screen.

    Args:
        frame: A sample table.
    """
    x, y, width, _ = _tracked(frame)
    if len(x) < ENOUGH_FOR_A_UNIT:
        return
    if np.mean(np.abs(x) < 2) > 0.95 and np.mean(x % 1 > 0) > 0.5:
        if _is_around_zero(x, y):
            raise InputError(f"gaze stays near (0, 0), on both sides of it. {_SHARES_FROM_CENTRE}")
        raise InputError(
            "x stays within 2 pixels of the edge, so it is probably a fraction of the screen. "
            "Convert it with `gazeforge import --gaze-unit fraction`."
        )
    in_corner = (np.abs(x) <= CORNER_PX) & (np.abs(y) <= CORNER_PX) & (width > 4 * CORNER_PX)
    if in_corner.mean() > 0.95 and np.mean(x % 1 > 0) > 0.5:
        raise InputError(
            "gaze stays in the screen's top left corner, so it is probably not in pixels. Convert "
            "it with `gazeforge import --gaze-unit deg, cm or percent`."
        )


def _is_around_zero(x: np.ndarray, y: np.ndarray) -> bool:
    return bool(np.mean((x < 0) | (y < 0)) > 0.3)


def _tracked(frame: pd.DataFrame) -> np.ndarray:
    """The columns of a spread of rows with gaze. Codes for loss are the same in x and y."""
    rows = frame.iloc[:: max(len(frame) // 100_000, 1)].reindex(columns=_COLUMNS)
    values = rows.to_numpy(float, na_value=np.nan).T
    return values[:, np.isfinite(values[0] + values[1]) & (values[0] != values[1])]
