"""ARFF files of gaze, as sp_tool and the GazeCom labels have them."""

import re
from pathlib import Path

import pandas as pd

from gazeforge.errors import InputError
from gazeforge.files.tables.columns import Column, header_key, mapped, named
from gazeforge.files.tables.reading import read_head, read_headerless
from gazeforge.readers.vendor_events import with_loss
from gazeforge.samples.columns import ANNOTATOR, LABEL, LABEL_ORIGIN, VENDOR_EVENT
from gazeforge.samples.frames import constant, stack
from gazeforge.samples.geometry import GEOMETRY_COLUMNS
from gazeforge.samples.labels import as_labels
from gazeforge.samples.loss_codes import mask_loss
from gazeforge.samples.rates import MS_PER_UNIT
from gazeforge.schema.import_options import ImportOptions
from gazeforge.schema.labels import CONSENSUS
from gazeforge.schema.methods import ReaderMethod

METHOD_VERSION = 1
METHOD = ReaderMethod(name="arff", version=METHOD_VERSION, signature=r"^\s*@ATTRIBUTE\s")

_METADATA = ("width_px", "height_px", "width_mm", "height_mm", "distance_mm")
_SETTLED = "handlabeller_final"  # It breaks the others' ties, so it is no independent annotator.
_CLASSES = {
    **{"0": "undefined", "1": "fixation", "2": "saccade", "3": "pursuit", "4": "noise"},
    **{"unknown": "undefined", "fix": "fixation", "sp": "pursuit", "noise_cluster": "noise"},
}


def read(path: Path, options: ImportOptions) -> pd.DataFrame:
    """Read a file, which is one trial. `EYE_MOVEMENT_TYPE` is a model's, and counts as a vendor's.

    Args:
        path: The file.
        options: What the user declared about it.

    Returns:
        Its samples, once for each column of labels that people made.
    """
    text = read_head(path)
    start = re.search(r"(?im)^\s*@DATA\b.*\n", text)
    if not start:
        raise InputError(f"{path} has no @DATA line, so it is no ARFF file. Check --format.")
    head = text[: start.end()]
    header = re.findall(r"(?im)^\s*@ATTRIBUTE\s+['\"]?([^\s'\"]+)", head)
    coders = [key for key in map(header_key, header) if key.startswith("handlabeller")]
    columns = {
        "timestamp_ms": named("time", numeric=True),
        **{f"{axis}_px": named(axis, numeric=True) for axis in "xy"},
        "confidence": named("confidence", numeric=True, required=False),
        VENDOR_EVENT: Column("EYE_MOVEMENT_TYPE", "eye_movement_type", required=False),
        **{name: named(name) for name in coders},
    }
    wanted = mapped(columns, options.columns)
    rows = read_headerless(path, header, wanted, ",", above=head.count("\n"), skip=r"^\s*%")
    x = rows["x_px"].mask(rows["confidence"] == 0) if "confidence" in rows else rows["x_px"]
    time = rows["timestamp_ms"] - rows["timestamp_ms"].min()
    frame = pd.DataFrame({"timestamp_ms": time * MS_PER_UNIT[options.time_unit or "us"]})
    lost_at = (0, *options.missing_values)
    frame["x_px"], frame["y_px"] = mask_loss(x.to_numpy(), rows["y_px"].to_numpy(), lost_at)
    for key, name in zip(_METADATA, GEOMETRY_COLUMNS, strict=True):
        if stated := re.search(rf"(?im)^%\s*@METADATA\s+{key}\s+(\d+\.?\d*)", head):
            frame[name] = float(stated[1]) / (10 if key.endswith("_mm") else 1)
    if options.vendor_events and VENDOR_EVENT in rows:
        events = as_labels(rows[VENDOR_EVENT].array, _CLASSES)
        frame[VENDOR_EVENT] = with_loss(events, frame["x_px"].isna().to_numpy())
    copies = []
    for name in coders:
        marks = {ANNOTATOR: name}
        if name == _SETTLED and len(coders) > 1:
            marks = {ANNOTATOR: CONSENSUS, LABEL_ORIGIN: CONSENSUS}
        own = {key: constant(mark, len(frame)) for key, mark in marks.items()}
        copies.append(frame.assign(**own, **{LABEL: as_labels(rows[name].array, _CLASSES)}))
    return stack(copies) if copies else frame
