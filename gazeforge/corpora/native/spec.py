"""The evidence specification: what a lab declares about its corpus before anything is scored."""

from collections.abc import Mapping
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from gazeforge.errors import InputError, listing
from gazeforge.evidence.documents import Document, plain, read_json
from gazeforge.samples.labels import EXCLUDED, MOVEMENTS, clean_label
from gazeforge.samples.rates import RATE_TOLERANCE

SpecSource = str | PathLike[str] | Mapping[str, Any]
KEYWORD = BeforeValidator(clean_label)
Text = Annotated[str, Field(min_length=1)]


class NativeSpec(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        str_strip_whitespace=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
    )

    name: Text
    version: Text
    source: Text
    license: Text
    tracker_model: Text
    dataset_status: Annotated[Literal["template", "synthetic", "empirical"], KEYWORD]
    annotation_origin: Annotated[
        Literal["expert-manual", "trained-manual", "human-manual", "simulated"], KEYWORD
    ]
    human_annotator_count: int = Field(ge=0, le=1000)
    expected_sampling_rate_hz: float = Field(gt=0)
    sampling_rate_tolerance_fraction: float = Field(RATE_TOLERANCE, ge=0, le=0.5)
    column_map: dict[Text, Text] = {}
    label_map: dict[Text, Text] = {}
    analysis_excluded_labels: tuple[Text, ...] = EXCLUDED
    track_loss_label: Text | None = None
    missing_gaze_values: tuple[float, ...] = ()
    citation: Text | None = None
    notes: str | tuple[str, ...] = ()


def read_spec(source: SpecSource) -> tuple[NativeSpec, Document]:
    """The checked specification, and the document as the lab wrote it."""
    if isinstance(source, Mapping):
        name, written = "The specification", plain(source)
    else:
        name, written = str(source), read_json(Path(source))
    try:
        spec = NativeSpec.model_validate(written)
    except ValidationError as error:
        raise InputError(
            f"{name}: {explain(error, NativeSpec)}. The template shows every key."
        ) from None
    if problem := _unfit(spec):
        raise InputError(f"{name}: {problem}")
    return spec, written


def explain(error: ValidationError, model: type[BaseModel]) -> str:
    """A failed validation, in a user's words."""
    return "; ".join(_problem(problem, model) for problem in error.errors()[:8])


def _problem(error: Mapping[str, Any], model: type[BaseModel]) -> str:
    key = ".".join(map(str, error["loc"]))
    if error["type"] == "missing":
        return f"{key} is missing"
    if error["type"] == "extra_forbidden":
        close = get_close_matches(key.lower(), model.model_fields, 1)
        return f"{key} is an unknown key" + (f" (did you mean {close[0]}?)" if close else "")
    expected = error["msg"].removeprefix("Value error, ").replace("Input should be", "expected")
    return f"{key}: {expected}, found {repr(error['input'])[:80]}"


def _unfit(spec: NativeSpec) -> str | None:
    """Why a well-formed specification still cannot stand behind a report."""
    if spec.dataset_status == "template":
        return (
            'dataset_status is still "template". Describe your real dataset in it, then change '
            'that to "empirical".'
        )
    if unfilled := [key for key, value in spec if str(value).startswith("REPLACE")]:
        return f"{listing(unfilled)} still hold the template's text. Fill them in."
    is_human = spec.annotation_origin != "simulated" and spec.human_annotator_count > 0
    if spec.dataset_status == "empirical" and not is_human:
        return (
            "an empirical corpus needs human labels: a manual annotation_origin, and a "
            "human_annotator_count of at least 1."
        )
    if clean_label(spec.track_loss_label) in MOVEMENTS:
        return "track_loss_label cannot be an eye movement. Use a label such as blink or noise."
    return None
