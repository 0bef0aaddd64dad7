"""What each tracker's export holds. To support another, add an entry to `FORMATS`.

Patterns are regular expressions for a header in lower case, with `_` for spaces. Only the columns
named here are read, so vendors' own event labels, keystrokes and notes never enter a table.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

_US = r"_\[(μ|u)s\]"


@dataclass(frozen=True)
class Clock:
    """A time column. Without a unit, the header states ticks per second, or the steps show it."""

    pattern: str
    unit: str | None = None


@dataclass(frozen=True)
class Format:
    gaze_title: str
    clocks: tuple[Clock, ...]  # Best first; the first that runs forward in every trial is used.
    eyes: tuple[tuple[str, str], ...]  # x and y of each eye; the valid ones are averaged.
    screen_fractions: bool = False  # Gaze runs from 0 to 1 across the screen.
    valid: str | None = None  # A column that is 0 where gaze is lost.
    lost_at: tuple[float, ...] = ()  # Coordinates that mean lost gaze.
    sample_rows: tuple[str, str] | None = None  # A column, and its value on rows that are samples.
    short_lines: str | None = None  # Lines with fewer cells than the header, which are no samples.
    trial: str | None = None  # Each unbroken run of one value is a trial.
    participant: str | None = None
    screen_px: Mapping[str, str] = field(default_factory=dict)
    preamble: tuple[str, ...] = ()  # Named groups become columns; lengths are in millimetres.


FORMATS = {
    "gazepoint": Format(
        "BPOGX and BPOGY",
        clocks=(Clock(r"timetick\(f=(\d+)\)"), Clock(r"time(\(.*\))?", "s")),
        eyes=(("bpogx", "bpogy"),),
        screen_fractions=True,
        valid="bpogv",
        trial="media_id",
    ),
    "tobii": Format(
        "Gaze point X and Y",
        clocks=(
            Clock(rf"eyetracker_timestamp({_US})?", "us"),
            Clock(rf"recording_timestamp{_US}", "us"),
            Clock(r"recording_timestamp_\[ms\]", "ms"),
            Clock("recording_timestamp"),
        ),
        eyes=((r"gaze_point_x(_\[(dacs_)?px\])?", r"gaze_point_y(_\[(dacs_)?px\])?"),),
        sample_rows=("sensor", "eye tracker"),
        trial="recording_name",
        participant="participant_name",
        screen_px={
            "screen_width_px": r"recording_resolution_width(_\[px\])?",
            "screen_height_px": r"recording_resolution_height(_\[px\])?",
        },
    ),
    "smi": Format(
        "L, R or B POR X and Y",
        clocks=(Clock("time", "us"),),
        eyes=tuple((rf"{eye}_por_x_\[px\]", rf"{eye}_por_y_\[px\]") for eye in "lrb"),
        lost_at=(0,),
        sample_rows=("type", "smp"),
        short_lines=r"(?i)^\W*\d+\W+MSG\b",
        trial="trial",
        preamble=(
            r"Subject:[\t,;\" ]*(?P<participant_id>[^\t,;\"\r\n]*[^\s,;\"])",
            r"Calibration Area:\W+(?P<screen_width_px>\d+)\W+(?P<screen_height_px>\d+)",
            r"Dimension \[mm\]:\W+(?P<screen_width_physical>\d+)\W+(?P<screen_height_physical>\d+)",
            r"Head Distance \[mm\]:\W+(?P<view_distance_physical>\d+)",
        ),
    ),
}
