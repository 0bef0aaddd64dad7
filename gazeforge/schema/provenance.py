"""The record that `detect` leaves beside its tables."""

from msgspec import field

from gazeforge.files.documents import JsonObject
from gazeforge.schema.methods import Value
from gazeforge.schema.metrics import Window
from gazeforge.schema.records import Record
from gazeforge.schema.reports import DetectorRecord, MethodVersions
from gazeforge.schema.software import Software

PROVENANCE = "provenance.json"


class FitRecord(Record, frozen=True, kw_only=True):
    """One fit: the recordings that it was for, and how the training data were made like them.

    Attributes:
        added_noise: The range that was added. Format version 1 lists each level instead.
        recording_noise: In format version 1, each fit was for one level.
    """

    recording_rate_hz: float
    recording_noise: float | None = None
    recording_noise_correlation: float | None = None
    training_rate_hz: float
    training_trials: int
    training_noise: float
    added_noise: list[float]


class TrainingRecord(Record, frozen=True):
    """What a model learned from. A table without a specification has only a name and a hash."""

    benchmark: JsonObject
    source: JsonObject
    match_noise: bool
    fits: list[FitRecord]


class LabelledInput(Record, frozen=True, kw_only=True):
    """One input table, and what was found in it."""

    file: str
    sha256: str
    data_origin: str | None = None
    resampled_from_hz: str | None = None
    samples: int
    events: int
    noise: float | None
    noise_unit: str
    median_fixation_ms: float | None
    too_noisy: list[str] | None = None  # The trials that were not labelled.
    unresolved: dict[str, str] | None = None  # What classes count as that it cannot show.
    windows: dict[str, Window]
    outputs_sha256: dict[str, str] = field(default_factory=dict)


class Provenance(Record, frozen=True, kw_only=True):
    """How a folder of model-labelled tables was made."""

    label_origin: str
    model: DetectorRecord
    protocol: dict[str, Value]
    training: TrainingRecord | None
    methods: MethodVersions
    software: Software
    inputs: list[LabelledInput]
    format_version: int
    fingerprint_sha256: str
    like_report_sha256: str | None = None  # The fingerprint of the report that chose the model.
