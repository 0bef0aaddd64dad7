"""The specification: what a lab declares about its corpus before anything is scored."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, field, structs

from gazeforge.errors import InputError, listing, located
from gazeforge.files.documents import JsonObject, read_json
from gazeforge.files.paths import AnyPath
from gazeforge.schema.labels import EXCLUDED, MOVEMENTS, clean_label
from gazeforge.schema.records import Record, to_json
from gazeforge.schema.typed_input import parse_fields

SpecSource = AnyPath | Mapping[str, object]
Text = Annotated[str, Meta(min_length=1)]
TEMPLATE = Path(__file__).with_name("spec_template.json")
SYNTHETIC, EMPIRICAL = "synthetic", "empirical"
CORRECTED = "algorithm-then-corrected"  # Of labels that people did not make from scratch.
FROM_SCRATCH = "manual"
RATE_TOLERANCE = 0.05  # Two rates that differ by this share or less are the same rate.


class Specification(Record, frozen=True):
    """A lab's `spec.json`. The manual's page on file formats explains each key."""

    name: Text
    version: Text
    source: Text
    license: Text
    tracker_model: Text
    dataset_status: Literal["template", "synthetic", "empirical"]
    annotation_origin: Literal[
        "expert-manual", "trained-manual", "human-manual", "algorithm-then-corrected", "simulated"
    ]
    human_annotator_count: Annotated[int, Meta(ge=0, le=1000)]
    expected_sampling_rate_hz: Annotated[float, Meta(gt=0)]
    sampling_rate_tolerance_fraction: Annotated[float, Meta(ge=0, le=0.5)] = RATE_TOLERANCE
    column_map: dict[Text, Text] = field(default_factory=dict)
    label_map: dict[Text, Text] = field(default_factory=dict)
    classes: tuple[Text, ...] = ()
    analysis_excluded_labels: tuple[Text, ...] = EXCLUDED
    track_loss_label: Text | None = None
    missing_gaze_values: tuple[float, ...] = ()
    participant_count: Annotated[int, Meta(ge=1)] | None = None
    citation: Text | None = None
    notes: tuple[str, ...] = ()


def read_spec(source: SpecSource) -> tuple[Specification, JsonObject]:
    """Read a specification, and refuse one that cannot stand behind a report.

    Args:
        source: A JSON file, or its keys and values.

    Returns:
        The checked specification, and the document as the lab wrote it.
    """
    if isinstance(source, Mapping):
        name, written = "The specification", to_json(source)
    else:
        name, written = str(source), read_json(Path(source))
    with located(name):
        return parse_spec(written), written


def parse_spec(written: JsonObject) -> Specification:
    """Check a specification.

    Args:
        written: Its keys and values.

    Returns:
        The checked specification.
    """
    if isinstance(written.get("notes"), str):  # One note, whose commas separate nothing.
        written = {**written, "notes": [written["notes"]]}
    try:
        spec = parse_fields(written, Specification)
    except InputError as error:
        raise InputError(f"{error} The template shows every key.") from None
    _require_filled_in(spec)
    return spec


def _require_filled_in(spec: Specification) -> None:
    if spec.dataset_status == "template":
        raise InputError(
            'dataset_status is still "template". Describe your real dataset in it, then change '
            'that to "empirical".'
        )
    values = structs.asdict(spec)
    unfilled = [key for key, value in values.items() if str(value).startswith("REPLACE")]
    if unfilled:
        raise InputError(f"{listing(unfilled)} still hold the template's text. Fill them in.")
    is_human = spec.annotation_origin != "simulated" and spec.human_annotator_count > 0
    if spec.dataset_status == EMPIRICAL and not is_human:
        raise InputError(
            "an empirical corpus needs human labels: a manual annotation_origin, and a "
            "human_annotator_count of at least 1."
        )
    if clean_label(spec.track_loss_label) in MOVEMENTS:
        raise InputError(
            "track_loss_label cannot be an eye movement. Use a label such as blink or noise."
        )
