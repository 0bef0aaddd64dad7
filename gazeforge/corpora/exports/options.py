"""What a user declares about the files to import, by flags or in `params.yaml`."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pandas as pd
from pydantic import BaseModel, BeforeValidator, ConfigDict, PositiveFloat, ValidationError
from pydantic import field_validator as validator

from gazeforge.corpora.exports.formats import FORMATS
from gazeforge.corpora.native.spec import KEYWORD, explain
from gazeforge.errors import InputError, listing

PLAIN = "table"


def _size(value: Any) -> Any:
    if isinstance(value, str) and len(sides := re.split("[xX×]", value.replace(",", "."))) == 2:
        return sides
    if isinstance(value, list | tuple):
        return value
    raise ValueError("expected width x height, as in 1920x1080")


def _pairs(value: Any) -> Any:
    if not isinstance(value, str):
        return value or {}
    if not all("=" in pair for pair in value.split(",")):
        raise ValueError("expected THEIRS=OURS pairs, as in time=timestamp_ms,x=x_px")
    return dict(pair.rsplit("=", 1) for pair in value.split(","))


def _values(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else str(value).split(",")


Size = Annotated[tuple[PositiveFloat, PositiveFloat], BeforeValidator(_size)]
ColumnMap = Annotated[dict[str, str], BeforeValidator(_pairs)]
Unit = Annotated[Literal["s", "ms", "us"], KEYWORD]


class Screen(BaseModel):
    """Geometry that the files lack. Physical sizes given here replace the files' own."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, str_strip_whitespace=True, coerce_numbers_to_str=True
    )

    screen_px: Size | None = None
    screen_cm: Size | None = None
    distance_cm: PositiveFloat | None = None

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        try:
            parsed = cls.model_validate({k: v for k, v in options.items() if v is not None})
        except ValidationError as error:
            raise InputError(f"{explain(error, cls)}.") from None
        if (parsed.screen_cm is None) != (parsed.distance_cm is None):
            raise InputError("Give --screen-cm and --distance-cm together, so that units agree.")
        return parsed

    def applied(self, frame: pd.DataFrame, path: Path) -> pd.DataFrame:
        columns = {}
        if self.screen_px:
            columns["screen_width_px"], columns["screen_height_px"] = self.screen_px
        for name in frame.columns.intersection(list(columns)):
            if len(other := frame[name][frame[name] != columns[name]].dropna()):
                raise InputError(
                    f"{path} was recorded with {name} {other.iloc[0]:g}, but --screen-px says "
                    f"{columns[name]:g}. Correct that option, or leave it out."
                )
        if self.screen_cm and self.distance_cm:
            columns["screen_width_physical"], columns["screen_height_physical"] = self.screen_cm
            columns["view_distance_physical"] = self.distance_cm
        return frame.assign(**columns)


class ImportOptions(Screen):
    format: str = PLAIN
    columns: ColumnMap = {}
    time_unit: Unit = "ms"
    missing_values: Annotated[tuple[float, ...], BeforeValidator(_values)] = ()
    participant_pattern: re.Pattern[str] | None = None
    label_columns: ColumnMap = {}
    label_time_unit: Unit | None = None
    label_ends: Annotated[Literal["inclusive", "exclusive"], KEYWORD] | None = None
    uncovered_label: str | None = None
    interval_label: str | None = None

    @validator("format")
    @classmethod
    def _known_format(cls, name: str) -> str:
        if name.lower() not in (*FORMATS, PLAIN):
            raise ValueError(f"expected one of {listing([*FORMATS, PLAIN])}")
        return name.lower()
