"""Detected events as a BIDS derivative dataset, with a `physioevents` file for each trial.

Such a file's onsets are times in the `physio` file beside it, so the gaze is written too.
"""

import gzip
import re
from collections.abc import Iterator

import pandas as pd

from gazeforge.files.documents import JsonObject, json_bytes
from gazeforge.samples.columns import DATA_ORIGIN, IDS, LABEL, LABEL_ORIGIN, MODEL_LABELLED
from gazeforge.samples.trial import TrialKey
from gazeforge.version import __version__

_EVENT_COLUMNS = {
    "onset": {"Description": "Start of the event, on the clock of the gaze.", "Units": "s"},
    "duration": {"Description": "Its duration.", "Units": "s"},
    "trial_type": {"Description": "Its class. A model labelled it; see provenance.json."},
}
_GAZE_COLUMNS = {
    "timestamp": {"Description": "The trial's clock.", "Units": "s"},
    "x_coordinate": {"Description": "Gaze from the left.", "Units": "pixel"},
    "y_coordinate": {"Description": "Gaze from the top.", "Units": "pixel"},
}


def description() -> dict[str, bytes]:
    """The files that make a folder a derivative dataset."""
    dataset = {"Name": "Model-labelled eye-movement events", "BIDSVersion": "1.11.0"}
    made_by = [{"Name": "GazeForge", "Version": __version__}]
    document = {**dataset, "DatasetType": "derivative", "GeneratedBy": made_by}
    return {"dataset_description.json": json_bytes(document)}


def _stem(key: TrialKey, taken: set[str]) -> str:
    """A trial's path, without its suffix. One that came from BIDS keeps its session and task."""
    participant, trial = key
    entities = dict(re.findall(r"(?:^|_)(ses|task|acq)-([A-Za-z0-9]+)", trial))
    subject, task = (re.sub("[^A-Za-z0-9]", "", text) or "x" for text in (participant, trial))
    if not (trial.startswith("sub-") and "task" in entities):
        entities = {"task": task}
    levels = [f"sub-{subject}", *([f"ses-{entities.pop('ses')}"] if "ses" in entities else [])]
    name = "_".join([*levels, *(f"{key}-{value}" for key, value in entities.items())])
    stem, run = "/".join([*levels, "beh", name]), 1
    while f"{stem}_run-{run}".lower() in taken:
        run += 1
    taken.add(f"{stem}_run-{run}".lower())
    return f"{stem}_run-{run}"


def _headerless(table: pd.DataFrame) -> bytes:
    text = table.to_csv(sep="\t", na_rep="n/a", header=False, index=False, lineterminator="\n")
    return gzip.compress(text.encode(), compresslevel=3, mtime=0)


def trial_files(
    samples: pd.DataFrame, events: pd.DataFrame, trials: pd.DataFrame, taken: set[str]
) -> Iterator[tuple[str, bytes]]:
    """Convert what `detect` made of one table.

    Args:
        samples: Its samples.
        events: Its events.
        trials: Its trials.
        taken: The names that this run has used, in lower case. The new ones are added.

    Yields:
        The path and the bytes of each file.
    """
    gaze_of = samples.groupby(list(IDS), observed=True)
    rates_hz = trials.set_index(list(IDS))["sampling_rate_hz"]
    for key, rows in events.groupby(list(IDS), observed=True):
        stem, gaze = f"{_stem(key, taken)}_recording-eye1", gaze_of.get_group(key)
        marks = {"LabelOrigin": MODEL_LABELLED}
        marks |= {"DataOrigin": rows[DATA_ORIGIN].iloc[0]} if DATA_ORIGIN in rows else {}
        yield f"{stem}_physio.json", json_bytes(_gaze_sidecar(gaze, rates_hz[key]) | marks)
        positions = [(gaze["timestamp_ms"] / 1000).round(7), gaze["x_px"], gaze["y_px"]]
        yield f"{stem}_physio.tsv.gz", _headerless(pd.concat(positions, axis=1))

        times = (rows[["start_ms", "duration_ms"]] / 1000).round(7)
        told = ["start_ms", "end_ms", "duration_ms", LABEL, LABEL_ORIGIN, DATA_ORIGIN, *IDS]
        measures = rows.drop(columns=told, errors="ignore")
        others = {name: {"Description": "As in the table of events."} for name in measures}
        columns = _EVENT_COLUMNS | others
        sidecar = {"Columns": list(columns), "OnsetSource": "timestamp", **columns, **marks}
        sidecar["Description"] = "Eye-movement events, labelled by a model."
        yield f"{stem}_physioevents.json", json_bytes(sidecar)
        yield (
            f"{stem}_physioevents.tsv.gz",
            _headerless(pd.concat([times, rows[LABEL], measures], axis=1)),
        )


def _gaze_sidecar(gaze: pd.DataFrame, rate_hz: float) -> JsonObject:
    return {
        "Columns": list(_GAZE_COLUMNS),
        "PhysioType": "eyetrack",
        "RecordedEye": "cyclopean",
        # BIDS ties gaze-on-screen to a file of the task's events, which only the lab can write.
        "SampleCoordinateSystem": "custom",
        "SampleCoordinateSystemDescription": "Pixels of the screen or image, from its top left.",
        "SamplingFrequency": float(rate_hz),
        "StartTime": float(gaze["timestamp_ms"].iloc[0]) / 1000,
        **_GAZE_COLUMNS,
    }
