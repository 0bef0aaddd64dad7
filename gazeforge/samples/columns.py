"""The canonical table's columns."""

from collections.abc import Collection

from gazeforge.samples.geometry import GEOMETRY_COLUMNS
from gazeforge.tables.reading import Column, named

IDS = ("participant_id", "trial_id")
GAZE = ("timestamp_ms", "x_px", "y_px")
LABEL, ANNOTATOR, RATE = "event_label", "annotator_id", "sampling_rate_hz"
HASHES = ("source_sha256", "labels_sha256")

# By these, a table says that it is no native, real or human-labelled recording.
MARKS = RESAMPLED, LABEL_ORIGIN, DATA_ORIGIN = "resampled_from_hz", "label_origin", "data_origin"
MODEL_LABELLED = "model-labelled"


def canonical_columns(required: Collection[str]) -> dict[str, Column]:
    """What the table reader should look for."""
    numeric = (*GAZE, *GEOMETRY_COLUMNS)
    names = (*IDS, *GAZE, LABEL, ANNOTATOR, "stimulus_type", *GEOMETRY_COLUMNS, *MARKS, *HASHES)
    return {n: named(n, numeric=n in numeric, required=n in required) for n in names}
