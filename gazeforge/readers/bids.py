"""Eye tracking in BIDS: a headerless table for each eye, with sidecars and the task's events.

The clock is that of the task's events, in milliseconds, so it does not start anew in each trial.
"""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from gazeforge.errors import InputError, located
from gazeforge.files.tables.columns import named
from gazeforge.files.tables.reading import read_headerless, read_table
from gazeforge.readers.bids_files import Sidecar, applicable, recording_name, sidecar
from gazeforge.readers.eyes import COMBINED, LEFT, RIGHT, one_gaze
from gazeforge.readers.screens import DISTANCE, PHYSICAL, PIXELS, in_pixels, with_screen
from gazeforge.readers.trial_marks import stimulus_name
from gazeforge.readers.vendor_events import from_intervals, with_loss
from gazeforge.samples.arrays import Array, changes, runs
from gazeforge.samples.columns import EXPORT_CLOCK, EYE, VENDOR_EVENT
from gazeforge.samples.frames import constant
from gazeforge.samples.labels import Labels, categorise
from gazeforge.samples.loss_codes import mask_loss
from gazeforge.samples.rates import MS_PER_UNIT
from gazeforge.schema.import_options import ImportOptions
from gazeforge.schema.labels import clean_label
from gazeforge.schema.methods import ReaderMethod

METHOD_VERSION = 2
METHOD = ReaderMethod(
    name="bids",
    version=METHOD_VERSION,
    changes={2: "It reads vendors' events, and a StartTime, that are on the tracker's clock."},
    shown_by_replay=(2,),
    nested=("*_physio.tsv.gz",),
    companions=("*.json", "*.tsv", "*_physioevents.tsv.gz", "README*", "CHANGES", "LICENSE"),
)

SHORTEST_TRIAL_S = 0.2  # A shorter event is a response or a message.
_GAZE_UNITS = {"pixel": "px", "pixels": "px", "px": "px", "mm": "mm", "cm": "cm", "deg": "deg"}
_ORIGINS = {"top left": "top-left", "bottom left": "bottom-left", "center center": "centre-up"}


def _is_gaze(path: Path) -> bool:
    """Pulse and breathing have the same suffix."""
    described = sidecar(path, "physio")
    return described.physio_type == "eyetrack" or "x_coordinate" in described.columns


def one_for_each_recording(paths: Sequence[Path]) -> list[Path]:
    """Keep a recording from being read once for each eye.

    Args:
        paths: Physio files.

    Returns:
        The first of each recording's files of gaze.
    """
    with_gaze = list(filter(_is_gaze, paths)) or paths
    return list({(p.parent, recording_name(p)): p for p in reversed(with_gaze)}.values())


def read(path: Path, options: ImportOptions) -> pd.DataFrame:
    """Read a recording.

    Args:
        path: The file of one eye. The other's is found beside it.
        options: What the user declared about it.

    Returns:
        Its samples, as a sample table.
    """
    if not _is_gaze(path):
        raise InputError(f"{path} has no sidecar that describes gaze. Import the whole dataset.")
    name, files = recording_name(path), {}
    for file in sorted(path.parent.glob("*_physio.tsv.gz")):
        if recording_name(file) == name and _is_gaze(file):
            eye = sidecar(file, "physio").recorded_eye.lower()
            files[eye if eye in (LEFT, RIGHT) else COMBINED] = file
    tables = {eye: _samples(file, options) for eye, file in (files or {COMBINED: path}).items()}
    first = next(iter(tables.values()))
    clock_ms, described = first[EXPORT_CLOCK].to_numpy(), sidecar(path, "physio")
    if not all(np.array_equal(own[EXPORT_CLOCK], clock_ms, True) for own in tables.values()):
        raise InputError(f"{path}: its eyes have different timestamps. Keep one eye's files.")
    start_ms = 1000 * described.start_time
    if (
        np.isclose(described.start_time, clock_ms[0], 0, 1)
        and start_ms > clock_ms[-1] - clock_ms[0]
    ):
        start_ms = 0  # eye2bids writes the first timestamp there, in milliseconds.
    time_ms = (clock_ms - clock_ms[0] + start_ms).round(6)
    trial, stimuli = _trials(path, time_ms, options)
    starts = changes(trial)
    gaze = {eye: own[["x_px", "y_px"]].to_numpy().T for eye, own in tables.items()}
    with located(path):
        (x, y), used = one_gaze(gaze, starts, options.eye)
    count = int(starts.sum())
    names = [f"{name}_s{number}" for number in range(1, count + 1)] if count > 1 else [name]
    frame = first.assign(
        participant_id=constant(name.partition("_")[0].removeprefix("sub-"), len(first)),
        trial_id=categorise(names)[np.cumsum(starts) - 1],
        **{"timestamp_ms": time_ms, "x_px": x, "y_px": y, EYE: used},
    )
    if any(stimuli):
        frame["stimulus_type"] = categorise([*stimuli, None])[trial]
    source = files.get(used[0], next(iter(files.values()), path))
    if options.vendor_events and (events := _vendor_events(source, clock_ms)) is not None:
        frame[VENDOR_EVENT] = with_loss(events, np.isnan(x))
    return frame


def _ms_per_tick(path: Path, described: Sidecar) -> float:
    unit = (described.timestamp.units or "").replace("µ", "u")
    if unit not in MS_PER_UNIT:
        raise InputError(
            f"{path}: its sidecar must give timestamp.Units as s, ms or us; found {unit!r}."
        )
    return MS_PER_UNIT[unit]


def _samples(path: Path, options: ImportOptions) -> pd.DataFrame:
    described, screen = sidecar(path, "physio"), sidecar(path, "events").stimulus_presentation
    unit = _GAZE_UNITS.get((described.x_coordinate.units or "").lower())
    origin = _ORIGINS.get(" ".join(screen.screen_origin).lower())
    if not (described.sample_coordinate_system == "gaze-on-screen" and unit and origin):
        raise InputError(
            f"{path}: expected gaze-on-screen in pixel, mm, cm or deg, from the top left, bottom "
            f"left or center; found {described.sample_coordinate_system} in "
            f"{described.x_coordinate.units}, from the {' '.join(screen.screen_origin)}. Import it "
            "as a plain table, with a header."
        )
    sources = {EXPORT_CLOCK: "timestamp", "x_px": "x_coordinate", "y_px": "y_coordinate"}
    columns = {name: named(header, numeric=True) for name, header in sources.items()}
    frame = read_headerless(path, described.columns, columns, "\t")
    frame[EXPORT_CLOCK] *= _ms_per_tick(path, described)
    if isinstance(screen.screen_resolution, tuple):
        frame[list(PIXELS)] = screen.screen_resolution
    distance_m = screen.screen_distance
    if isinstance(screen.screen_size, tuple) and isinstance(distance_m, float | tuple):
        frame[list(PHYSICAL)] = [100 * side for side in screen.screen_size]
        frame[DISTANCE] = 100 * math.hypot(*np.atleast_1d(distance_m))
    gaze = frame["x_px"].to_numpy(), frame["y_px"].to_numpy()
    frame["x_px"], frame["y_px"] = mask_loss(*gaze, options.missing_values)
    return in_pixels(with_screen(frame, options, path), unit, origin, path)


def _trials(path: Path, time_ms: Array, options: ImportOptions) -> tuple[Array, list[str | None]]:
    """The event that each sample lies in, or -1, and each event's stimulus."""
    trial = np.full(len(time_ms), -1)
    stimuli: list[str | None] = []
    files = [] if options.whole_recordings else applicable(path, "events.tsv")
    if not files or len(files[-1].read_bytes().strip().splitlines()) < 2:
        return trial, []
    columns = {name: named(name, numeric=True) for name in ("onset", "duration")}
    columns |= {name: named(name, required=False) for name in ("stim_file", "trial_type")}
    events = read_table(files[-1], columns).frame.sort_values("onset")
    events = events[events["duration"] >= SHORTEST_TRIAL_S]
    for event in events.to_dict("records"):
        edges_ms = 1000 * (event["onset"] + np.array([0, event["duration"]])) - 0.001
        trial[slice(*np.searchsorted(time_ms, edges_ms))] = len(stimuli)
        given = [event.get(name) for name in ("stim_file", "trial_type")]
        known = [text for text in given if isinstance(text, str) and text != "n/a"]
        stimuli.append(stimulus_name(known[0]) if known else None)
    first, stop = runs(changes(trial))
    is_sliver = (trial[first] < 0) & (stop - first < 3) & (first > 0)  # Onsets are rounded.
    return np.repeat(trial[first - is_sliver], stop - first), stimuli


def _vendor_events(path: Path, clock_ms: Array) -> Labels | None:
    file = path.with_name(path.name.replace("_physio.", "_physioevents."))
    if not file.is_file():
        return None
    described = sidecar(file, "physioevents")
    columns = {name: named(name, numeric=True) for name in ("onset", "duration")}
    rows = read_headerless(file, described.columns, columns | {"kind": named("trial_type")}, "\t")
    rows = rows.dropna()
    if (described.onset_source or described.foreign_index_column) in (None, "n/a"):  # Row numbers.
        start_ms = clock_ms.take(rows["onset"].clip(0, len(clock_ms)).astype(int), mode="clip")
    else:
        start_ms = rows["onset"].to_numpy() * _ms_per_tick(path, sidecar(path, "physio"))
    # Durations are meant to be in seconds, but the standard's own example has milliseconds. The
    # events follow one another, so together they last about as long as they span.
    duration_ms = 1000 * rows["duration"].to_numpy()
    if duration_ms.sum() > 30 * max(np.ptp(clock_ms), np.ptp(start_ms) if len(rows) else 0):
        duration_ms = duration_ms / 1000
    end_ms = start_ms + duration_ms - 0.1
    events = zip(map(clean_label, rows["kind"]), start_ms, end_ms, strict=True)
    return from_intervals(clock_ms, events)
