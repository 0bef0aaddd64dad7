"""From the rows of an export that is one table to a sample table."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from gazeforge.errors import InputError, located
from gazeforge.files.paths import file_stem
from gazeforge.files.tables.columns import header_key
from gazeforge.files.tables.reading import SHEET, Sheet
from gazeforge.readers.eyes import COMBINED, one_gaze
from gazeforge.readers.gaze_files import NOTES
from gazeforge.readers.layouts import CLOCK, Clock, Layout, gaze_columns
from gazeforge.readers.trial_marks import stimulus_name
from gazeforge.readers.vendor_events import with_loss
from gazeforge.samples.arrays import Array, changes, runs
from gazeforge.samples.columns import EXPORT_CLOCK, EYE, MARKS, VENDOR_EVENT
from gazeforge.samples.frames import constant
from gazeforge.samples.labels import among, as_labels, categorise
from gazeforge.samples.loss_codes import LossTally
from gazeforge.samples.rates import MS_PER_UNIT, measure_rate_hz
from gazeforge.schema.import_options import ImportOptions
from gazeforge.schema.labels import clean_label

MIN_SAMPLE_RATE_HZ = 10
LONGEST_LEAD_IN_MS = 10_000  # Before a calibration that starts later, gaze was calibrated too.
CALIBRATION = "calibration"


def to_samples(path: Path, sheet: Sheet, layout: Layout, options: ImportOptions) -> pd.DataFrame:
    """Convert an export.

    Args:
        path: The file.
        sheet: What `read_rows` gave.
        layout: What such an export holds.
        options: What the user declared about it.

    Returns:
        Its samples, as a sample table with the same index. Each trial's clock starts at 0 ms.
    """
    rows = sheet.frame
    kept = [name for name in ("participant_id", SHEET, *layout.screen_px, *MARKS) if name in rows]
    frame = rows[kept].dropna(axis=1, how="all").assign(**_preamble(sheet, layout, len(rows)))
    recordings = _starts(rows, [SHEET, "participant_id", "trial_id"])
    loss = LossTally(options.missing_values)
    with located(path):
        (x, y), used = one_gaze(_eyes(rows, layout, loss), recordings, options.eye)
    if layout.screen_fractions:
        if not options.screen_px:
            raise InputError(
                f"{path} gives gaze as fractions of the screen, and does not say how large that "
                "is. Give --screen-px, as in 1920x1080."
            )
        x, y = x * options.screen_px[0], y * options.screen_px[1]
    clocks = _clocks_ms(path, sheet, layout, recordings, options.time_unit)
    frame = frame.assign(**clocks, x_px=x.round(6), y_px=y.round(6), **{EYE: used})
    if options.vendor_events and layout.vendor_events and VENDOR_EVENT in rows:
        events = as_labels(rows[VENDOR_EVENT].array, layout.vendor_events[1])
        frame[VENDOR_EVENT] = with_loss(events, np.isnan(x))
    if "stimulus" in rows and rows["stimulus"].notna().any() and not options.whole_recordings:
        frame["stimulus_type"] = categorise(rows["stimulus"].array, stimulus_name)
    frame["trial_id"] = categorise(_recording_names(rows, recordings, layout, file_stem(path)))[
        np.cumsum(recordings) - 1
    ]
    if layout.calibration and "stimulus" in rows:
        stimuli = categorise(rows["stimulus"].array, clean_label)
        frame = _after_calibration(frame, recordings, among(stimuli, [layout.calibration]))
    frame.attrs[NOTES] = [*frame.attrs.get(NOTES, []), *loss.notes()]
    return _split_by_stimulus(frame) if "stimulus_type" in frame else frame


def since_start(time: Array, starts: Array) -> Array:
    """Start the clock anew in each trial.

    Args:
        time: Each sample's.
        starts: True for each trial's first sample.

    Returns:
        The time since the earliest sample of the trial.
    """
    first, stop = runs(starts)
    return time - np.repeat(np.fmin.reduceat(time, first), stop - first)


def _starts(rows: pd.DataFrame, names: list[str]) -> Array:
    starts = np.arange(len(rows)) == 0
    for name in rows.columns.intersection(names):
        starts |= changes(rows[name].array.codes)
    return starts


def _recording_names(rows: pd.DataFrame, starts: Array, layout: Layout, stem: str) -> list[str]:
    """The file's name, and whatever tells its recordings apart."""
    if starts.sum() == 1:
        return [stem]
    if not layout.trials_have_names:
        return [f"{stem}_{number}" for number in range(1, starts.sum() + 1)]
    heads = rows.loc[starts, rows.columns.intersection(["participant_id", "trial_id"])]
    if "trial_id" in heads and not heads["trial_id"].duplicated().any():
        heads = heads[["trial_id"]]
    return [stem + "".join(f"_{part}" for part in parts) for parts in heads.to_numpy()]


def _split_by_stimulus(frame: pd.DataFrame) -> pd.DataFrame:
    """A recording with several stimuli becomes a trial for each."""
    recordings = _starts(frame, ["participant_id", "trial_id"])
    starts = recordings | _starts(frame, ["stimulus_type"])
    pieces = np.bincount(np.cumsum(recordings)[starts] - 1)
    names = []
    for name, count in zip(frame["trial_id"][recordings], pieces, strict=True):
        names += [f"{name}_s{number}" for number in range(1, count + 1)] if count > 1 else [name]
    time_ms = frame["timestamp_ms"].to_numpy()
    is_split = np.repeat(pieces > 1, np.diff([*np.flatnonzero(recordings), len(frame)]))
    frame["timestamp_ms"] = np.where(is_split, since_start(time_ms, starts).round(6), time_ms)
    frame["trial_id"] = categorise(names)[np.cumsum(starts) - 1]
    return frame


def _after_calibration(frame: pd.DataFrame, starts: Array, calibrating: Array) -> pd.DataFrame:
    """Leave out calibration, and the uncalibrated gaze before it. The clock keeps its zero."""
    kept = ~calibrating
    for first, stop in zip(*runs(starts), strict=True):
        lead = calibrating[first:stop].argmax()
        if frame["timestamp_ms"].iloc[first + lead] < LONGEST_LEAD_IN_MS:
            kept[first : first + lead] = False
    if kept.all():
        return frame
    if not kept.any():
        frame = frame.assign(stimulus_type=constant(CALIBRATION, len(frame)))
        frame.attrs[NOTES] = ["it holds nothing but a calibration, and is marked as one."]
        return frame
    frame = frame[kept]
    frame.attrs[NOTES] = [f"{(~kept).sum():,} samples of calibration are left out."]
    return frame


def _preamble(sheet: Sheet, layout: Layout, rows: int) -> dict[str, object]:
    facts: dict[str, object] = {}
    for pattern in layout.preamble:
        found = re.search(pattern, sheet.preamble, re.IGNORECASE)
        for name, text in found.groupdict().items() if found else ():
            if name == "participant_id":
                facts[name] = constant(re.sub(r" *\t+", ", ", text), rows)
            else:
                facts[name] = float(text.replace(",", ".")) / (10 if "physical" in name else 1)
    return facts


def _eyes(rows: pd.DataFrame, layout: Layout, loss: LossTally) -> dict[str, Array]:
    eyes = {}
    for eye in layout.eyes:
        if not all(name in rows for name in gaze_columns(eye)):
            continue
        x, y = rows[list(gaze_columns(eye))].to_numpy(float).T
        is_lost = layout.is_lost_at_zero & ((x == 0) | (y == 0))
        for owner in dict.fromkeys([eye, COMBINED]):
            valid = rows.get("valid" if owner == COMBINED else f"{owner}_valid")
            if valid is not None:
                odd = valid[~valid.fillna(0).isin([0, 1])]
                if len(odd):
                    raise InputError(
                        f"row {odd.index[0]}: {layout.valid[owner].upper()} must be 0 or 1, found "
                        f"{odd.iloc[0]:g}. If that row is no sample, remove it."
                    )
                is_lost |= valid.to_numpy() != 1
        eyes[eye] = np.array(loss.mask(np.where(is_lost, np.nan, x), y))
    if not eyes:
        raise InputError(f"it has no raw gaze ({layout.gaze_title}). Export it with that.")
    return eyes


def _clocks_ms(
    path: Path, sheet: Sheet, layout: Layout, starts: Array, unit: str | None
) -> dict[str, Array]:
    """Time since each recording began, by the best intact clock, and the time that users see."""
    rows, first = sheet.frame, np.flatnonzero(starts)
    clocks = [Clock(CLOCK, unit or "ms")] if CLOCK in rows else layout.clocks
    present = [clock for clock in clocks if clock.pattern in rows]

    def ms_per_tick(clock: Clock) -> float:
        if clock.unit:
            return MS_PER_UNIT[clock.unit]
        stated = re.fullmatch(clock.pattern, header_key(sheet.headers[clock.pattern]))
        if stated and stated.groups():
            return 1000 / max(int(stated[1]), 1)
        rate_if_ms = measure_rate_hz(np.split(rows[clock.pattern].to_numpy(), first[1:])) or np.inf
        return MS_PER_UNIT["us" if rate_if_ms < 4 else "ms"]

    shown = present[-1]
    sound = (clock for clock in present if (rows[clock.pattern].diff()[~starts] > 0).all())
    best = next(sound, shown)  # If none is sound, the rows at fault are named later.
    time_ms = since_start(rows[best.pattern].to_numpy(), starts) * ms_per_tick(best)
    rate_hz = measure_rate_hz(np.split(time_ms, first[1:])) or np.inf
    if rate_hz < MIN_SAMPLE_RATE_HZ:
        advice = "Check --time-unit." if CLOCK in rows else "Import the export with every sample."
        raise InputError(
            f"{path} has {rate_hz:.2g} rows a second, so it lists events and not raw gaze. {advice}"
        )
    return {
        "timestamp_ms": time_ms.round(
            3 if best.unit == "ns" else 6
        ),  # Floats hold no more of those.
        EXPORT_CLOCK: rows[shown.pattern].to_numpy() * ms_per_tick(shown),
    }
