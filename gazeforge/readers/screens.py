"""The screen that a user declared, and gaze in its pixels."""

from pathlib import Path

import numpy as np
import pandas as pd

from gazeforge.errors import InputError
from gazeforge.samples.columns import ANGLES
from gazeforge.schema.import_options import Screen

PIXELS = ("screen_width_px", "screen_height_px")
PHYSICAL = ("screen_width_physical", "screen_height_physical")
DISTANCE = "view_distance_physical"
CM_PER_INCH = 2.54
# Where each origin lies, as shares of the screen from its top left, and whether y runs down or up.
ORIGINS = {
    "top-left": (0, 0, 1),
    "bottom-left": (0, 1, -1),
    "centre-up": (0.5, 0.5, -1),
    "centre-down": (0.5, 0.5, 1),
}


def with_screen(frame: pd.DataFrame, screen: Screen, path: Path) -> pd.DataFrame:
    """Add geometry, and refuse a size in pixels that the file contradicts.

    Args:
        frame: A sample table.
        screen: What the user declared.
        path: The table's file, for the message.

    Returns:
        The table with the declared geometry columns.
    """
    if ANGLES[0] in frame:
        if screen.distance:
            raise InputError(f"{path} has angles from a head-mounted tracker. Give no screen.")
        return frame
    pixels = dict(zip(PIXELS, screen.screen_px or (), strict=False))
    for name in frame.columns.intersection(list(pixels)):
        other = frame[name][frame[name] != pixels[name]].dropna()
        if len(other):
            raise InputError(
                f"{path} was recorded with {name} {other.iloc[0]:g}, but --screen-px says "
                f"{pixels[name]:g}. Correct that option, or leave it out."
            )
    frame = frame.assign(**pixels)
    if not (screen.screen_cm or screen.screen_inches):
        return frame
    if not set(PIXELS) <= set(frame):
        raise InputError(f"{path} does not say how many pixels the screen has. Give --screen-px.")
    size_cm = screen.screen_cm or [CM_PER_INCH * length for length in screen.screen_inches or ()]
    if len(size_cm) == 1:  # A diagonal.
        diagonal_px = np.hypot(*(frame[name] for name in PIXELS))
        size_cm = [size_cm[0] * frame[name] / diagonal_px for name in PIXELS]
    distance_cm = screen.distance_cm or CM_PER_INCH * (screen.distance_inches or 0)
    return frame.assign(**dict(zip(PHYSICAL, size_cm, strict=True)), **{DISTANCE: distance_cm})


def in_pixels(frame: pd.DataFrame, unit: str, origin: str | None, path: Path) -> pd.DataFrame:
    """Convert gaze from another unit and origin.

    Args:
        frame: A sample table with the declared screen.
        unit: That of its gaze.
        origin: Where its gaze is measured from, if that was declared.
        path: The table's file, for the message.

    Returns:
        The table with gaze in pixels from the top left corner.
    """
    if unit == "px" and origin in (None, "top-left"):
        return frame
    is_physical = unit in ("deg", "cm", "mm")
    if not set(PIXELS) <= set(frame) or (is_physical and DISTANCE not in frame):
        needed = "--screen-px, --screen-cm and --distance-cm" if is_physical else "--screen-px"
        raise InputError(f"{path}: converting its gaze to pixels needs {needed}.")
    if unit == "height":  # PsychoPy's shares of the screen's height.
        origin = origin or "centre-up"
    if is_physical and not origin:
        raise InputError(f"Gaze in {unit} can be measured from anywhere. Give --gaze-origin.")
    origin = origin or "top-left"
    if unit == "deg" and not origin.startswith("centre"):
        raise InputError("Degrees must be measured from the screen's centre. Check --gaze-origin.")
    *start, y_sign = ORIGINS[origin]
    converted = {}
    for axis, (name, sign) in enumerate([("x_px", 1), ("y_px", y_sign)]):
        gaze, size_px = frame[name], frame[PIXELS[axis]]
        if unit == "deg":
            share = np.tan(np.radians(gaze)) * frame[DISTANCE] / frame[PHYSICAL[axis]]
        elif unit == "height":
            share = gaze * frame[PIXELS[1]] / size_px
        elif is_physical:
            share = gaze / (10 if unit == "mm" else 1) / frame[PHYSICAL[axis]]
        else:
            share = gaze / {"px": size_px, "percent": 100, "fraction": 1}[unit]
        converted[name] = ((start[axis] + sign * share) * size_px).round(6)
    return frame.assign(**converted)
