"""The canonical table's columns, as the table reader wants them."""

from collections.abc import Collection

from gazeforge.samples.frames import (
    ANNOTATOR,
    DATA_ORIGIN,
    GAZE,
    IDS,
    LABEL,
    LABEL_ORIGIN,
    RESAMPLED,
)
from gazeforge.samples.geometry import GEOMETRY_COLUMNS
from gazeforge.tables.reading import Column, named

MARKS = (RESAMPLED, LABEL_ORIGIN, DATA_ORIGIN)
HASHES = ("source_sha256", "labels_sha256")


def canonical_columns(required: Collection[str]) -> dict[str, Column]:
    numeric = (*GAZE, *GEOMETRY_COLUMNS)
    names = (*IDS, *GAZE, LABEL, ANNOTATOR, "stimulus_type", *GEOMETRY_COLUMNS, *MARKS, *HASHES)
    return {n: named(n, numeric=n in numeric, required=n in required) for n in names}
