"""What a user declares about the files to import, by flags, keywords or `params.yaml`."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal, Self

from msgspec import Meta, Struct, field

from gazeforge.errors import InputError
from gazeforge.schema import registry
from gazeforge.schema.methods import ReaderMethod
from gazeforge.schema.typed_input import parse_fields

PLAIN_TABLE = "table"
Positive = Annotated[float, Meta(gt=0)]
Size = Annotated[
    tuple[Positive, ...],
    Meta(min_length=2, max_length=2, extra={"expected": "width x height, as in 1920x1080"}),
]
SizeOrDiagonal = Annotated[
    tuple[Positive, ...],
    Meta(min_length=1, max_length=2, extra={"expected": "a diagonal, or width x height"}),
]
ColumnMap = Annotated[
    dict[str, str], Meta(extra={"expected": "THEIRS=OURS pairs, as in time=timestamp_ms,x=x_px"})
]
TimeUnit = Literal["s", "ms", "us", "ns"]


class Screen(Struct, frozen=True):
    """Geometry that the files lack. Physical sizes given here replace the files' own."""

    screen_px: Annotated[
        Size | None, "Screen size in pixels, as in 1920x1080. Gazepoint exports need it."
    ] = None
    screen_cm: Annotated[Size | None, "Screen size in centimetres, as in 53x30."] = None
    distance_cm: Annotated[Positive | None, "Viewing distance in centimetres."] = None
    screen_inches: Annotated[
        SizeOrDiagonal | None, "Screen size in inches: the diagonal, as in 24, or 20.9x11.8."
    ] = None
    distance_inches: Annotated[Positive | None, "Viewing distance in inches."] = None

    def __post_init__(self) -> None:
        if (self.screen_cm and self.screen_inches) or (self.distance_cm and self.distance_inches):
            raise InputError("Give each length once: in centimetres or in inches.")
        if ((self.screen_cm or self.screen_inches) is None) != (self.distance is None):
            raise InputError("Give --screen-cm and --distance-cm (or the inches) together.")

    @property
    def distance(self) -> float | None:
        """The viewing distance in whichever unit, if it was declared."""
        return self.distance_cm or self.distance_inches

    @classmethod
    def of(cls, options: Mapping[str, object]) -> Self:
        """Check options.

        Args:
            options: By their names. None stands for the default.

        Returns:
            The checked options.
        """
        given = {name: value for name, value in options.items() if value is not None}
        return parse_fields({name: _unpacked(name, value) for name, value in given.items()}, cls)

    @classmethod
    def help(cls) -> dict[str, str]:
        """What each option means, for the flags and for a new `params.yaml`."""
        formats = ", ".join(method.name for method in registry.all_of(ReaderMethod))
        annotations = Screen.__annotations__ | cls.__annotations__
        texts = {name: annotation.__metadata__[-1] for name, annotation in annotations.items()}
        return {name: text.format(formats=formats) for name, text in texts.items()}


class ImportOptions(Screen, frozen=True):
    """How to read gaze files and interval tables."""

    format: Annotated[str | None, "The gaze files' format, if they do not show it: {formats}."] = (
        None
    )
    eye: Annotated[
        Literal["left", "right", "average"] | None,
        "Whose gaze to use: left, right or average (the default, of those that were recorded).",
    ] = None
    whole_recordings: Annotated[bool, "Do not start a trial at each stimulus or trial mark."] = (
        False
    )
    camera_px: Annotated[Size | None, "Size of a scene camera's image, as in 1280x720."] = None
    camera_fov_deg: Annotated[
        Size | None, "Its field of view, as in 82x52, for head-mounted gaze without angles."
    ] = None
    columns: Annotated[
        ColumnMap, "The gaze files' headers and what they are, as in time=timestamp_ms,x=x_px."
    ] = field(default_factory=dict)
    time_unit: Annotated[
        TimeUnit | None, "Unit of the column that is timestamp_ms: s, ms (the default), us or ns."
    ] = None
    gaze_unit: Annotated[
        Literal["px", "fraction", "percent", "height", "deg", "cm", "mm"] | None,
        "Unit of a plain table's gaze: px (default), fraction, percent, height, deg, cm or mm.",
    ] = None
    gaze_origin: Annotated[
        Literal["top-left", "bottom-left", "centre-up", "centre-down"] | None,
        "Its origin: top-left (the default), bottom-left, centre-up (y runs up) or centre-down.",
    ] = None
    missing_values: Annotated[
        tuple[float, ...], "Coordinates that mean lost gaze, as in 0,-32768."
    ] = ()
    participant_pattern: Annotated[
        str | None, "Regular expression that finds the participant in a file's name or path."
    ] = None
    vendor_events: Annotated[
        bool, "Keep the vendor's own events, to be scored as an external detector."
    ] = False
    label_columns: Annotated[
        ColumnMap, "The interval tables' headers, as in Trial=trial_id,On=start,Off=end."
    ] = field(default_factory=dict)
    label_time_unit: Annotated[
        TimeUnit | None, "Unit of the interval tables' times: s, ms or us."
    ] = None
    label_clock: Annotated[
        Literal["trial", "export"] | None,
        "The interval tables' clock: trial (the imported table's) or export (the export's own).",
    ] = None
    label_offset_ms: Annotated[
        float | None, "Milliseconds to add to the interval tables' times."
    ] = None
    label_ends: Annotated[
        Literal["inclusive", "exclusive"] | None,
        "Whether an interval's end is its last sample: inclusive or exclusive.",
    ] = None
    uncovered_label: Annotated[
        str | None, "Label for the coded samples that no interval covers."
    ] = None
    coded: Annotated[
        Literal["whole-trials", "excerpts"] | None,
        "What annotators went through: whole-trials or excerpts (the default with 'undefined').",
    ] = None
    interval_label: Annotated[
        str | None, "Label for all intervals, if the tables have no event_label column."
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        reader = registry.require(ReaderMethod, self.format or PLAIN_TABLE, "format")
        if max(self.camera_fov_deg or [0]) >= 180:
            raise InputError("camera_fov_deg must be under 180 degrees.")
        if (self.gaze_unit or self.gaze_origin) and reader.name != PLAIN_TABLE:
            raise InputError(
                f"The format {self.format} has its own gaze unit and origin. Give none."
            )
        try:
            re.compile(self.participant_pattern or "")
        except re.error as error:
            raise InputError(f"participant_pattern is no regular expression: {error}.") from None

    @classmethod
    def switches(cls) -> list[str]:
        """The options that are on or off."""
        return [name for name, kind in cls.__annotations__.items() if kind.__origin__ is bool]

    @property
    def describes_a_table(self) -> bool:
        """Whether they say how to read gaze, as only a plain table needs."""
        return bool(
            {"x_px", "y_px"} & {*self.columns.values()} or self.gaze_unit or self.gaze_origin
        )


def _unpacked(name: str, value: object) -> object:
    """Sizes have a short form as text."""
    if isinstance(value, re.Pattern):
        return value.pattern
    if not isinstance(value, str):
        return value
    if name == "screen_inches" or (
        name.startswith(("screen_", "camera_")) and re.search("[xX×]", value)
    ):
        return re.split("[xX×]", value.replace(",", "."))
    return value
