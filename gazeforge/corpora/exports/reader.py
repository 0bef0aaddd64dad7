"""Reading one file of gaze, a tracker's export or a plain table, into canonical columns."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from gazeforge.corpora.exports.formats import FORMATS, Format
from gazeforge.corpora.exports.options import PLAIN, ImportOptions
from gazeforge.errors import InputError
from gazeforge.evidence.fingerprints import file_digest
from gazeforge.samples.arrays import Array, changes, ratio, runs
from gazeforge.samples.columns import GAZE, MARKS, canonical_columns
from gazeforge.samples.frames import mask_loss
from gazeforge.samples.labels import among, as_labels, as_text, from_codes
from gazeforge.samples.rates import MS_PER_UNIT, measure_rate_hz
from gazeforge.tables.reading import Column, Sheet, header_key, mapped, named, read_table

MIN_SAMPLE_RATE_HZ = 10


def file_stem(path: Path) -> str:
    return as_text(Path(path.name.removesuffix(".gz")).stem)


def constant(text: str, rows: int) -> pd.Categorical:
    return from_codes(np.zeros(rows, dtype=np.int8), [text])


def read_gaze_file(path: Path, options: ImportOptions) -> pd.DataFrame:
    """Where the file does not say who or what was recorded, its name does."""
    if options.format == PLAIN:
        frame = read_table(path, mapped(canonical_columns(GAZE), options.columns)).frame
        frame["timestamp_ms"] *= MS_PER_UNIT[options.time_unit]
        gaze = frame["x_px"].to_numpy(), frame["y_px"].to_numpy()
        frame["x_px"], frame["y_px"] = mask_loss(*gaze, options.missing_values)
    else:
        layout = FORMATS[options.format]
        layout = replace(layout, lost_at=layout.lost_at + options.missing_values)
        frame = _read_export(path, layout, options)
    if frame["x_px"].isna().all():
        raise InputError(f"{path} has no valid sample: gaze is lost on all its rows. Leave it out.")
    given = {
        "trial_id": file_stem(path),
        "participant_id": file_stem(path).removesuffix("_all_gaze"),
    }
    texts = {name: text for name, text in given.items() if name not in frame}
    if pattern := options.participant_pattern:
        if not (found := pattern.search(path.name)):
            raise InputError(
                f"--participant-pattern {pattern.pattern!r} does not match {path.name}."
            )
        texts["participant_id"] = found[min(pattern.groups, 1)] or ""
    texts |= {"source_file": path.name, "source_sha256": file_digest(path)}
    columns = {name: constant(text, len(frame)) for name, text in texts.items()}
    return options.applied(frame.drop(columns="labels_sha256", errors="ignore"), path).assign(
        **columns
    )


def _columns(layout: Format) -> dict[str, Column]:
    columns = {mark: named(mark, required=False) for mark in MARKS}
    for index, clock in enumerate(layout.clocks):
        columns[f"clock{index}"] = Column("time", clock.pattern, True, len(layout.clocks) == 1)
    for index, patterns in enumerate(layout.eyes):
        for axis, pattern in zip("xy", patterns, strict=True):
            title = f"for raw gaze ({layout.gaze_title})"
            columns[f"{axis}{index or '_px'}"] = Column(title, pattern, True, len(layout.eyes) == 1)
    if layout.valid:
        columns["valid"] = named(layout.valid.upper(), numeric=True)
    kind = layout.sample_rows and layout.sample_rows[0]
    for name, text in (
        ("trial_id", layout.trial),
        ("participant_id", layout.participant),
        ("kind", kind),
    ):
        columns[name] = Column(name, text or name, required=False)
    return columns | {k: Column(k, v, True, False) for k, v in layout.screen_px.items()}


def _read_export(path: Path, layout: Format, options: ImportOptions) -> pd.DataFrame:
    sheet = read_table(path, mapped(_columns(layout), options.columns), layout.short_lines)
    rows = sheet.frame
    if layout.sample_rows and "kind" in rows:
        rows = rows[among(as_labels(rows["kind"].array), [layout.sample_rows[1]])]
    if rows.empty:
        raise InputError(
            f"{path} has no valid sample: none of its rows comes from the eye tracker."
        )
    kept = [name for name in ("participant_id", *layout.screen_px, *MARKS) if name in rows]
    frame = rows[kept].dropna(axis=1, how="all").assign(**_preamble(sheet, layout, len(rows)))

    starts = np.arange(len(rows)) == 0
    for name in rows.columns.intersection(["participant_id", "trial_id"]):
        starts |= changes(rows[name].array.codes)
    trial, stem = np.cumsum(starts) - 1, file_stem(path)
    names = [f"{stem}_{n}" for n in range(1, trial[-1] + 2)] if trial[-1] else [stem]
    x, y = _gaze(path, rows, layout)
    if layout.screen_fractions:
        if not options.screen_px:
            raise InputError(
                f"{path} gives gaze as fractions of the screen, and does not say how large that "
                "is. Give --screen-px, as in 1920x1080."
            )
        x, y = (x * options.screen_px[0]).round(6), (y * options.screen_px[1]).round(6)
    clock = _clock_ms(path, sheet, rows, layout, starts)
    return frame.assign(trial_id=from_codes(trial, names), timestamp_ms=clock, x_px=x, y_px=y)


def _preamble(sheet: Sheet, layout: Format, rows: int) -> dict[str, object]:
    found = (re.search(pattern, sheet.preamble, re.IGNORECASE) for pattern in layout.preamble)
    facts = {name: text for match in found if match for name, text in match.groupdict().items()}
    return {
        name: constant(text, rows)
        if name == "participant_id"
        else float(text) / (10 if "physical" in name else 1)
        for name, text in facts.items()
    }


def _gaze(path: Path, rows: pd.DataFrame, layout: Format) -> tuple[Array, Array]:
    names = [(f"x{index or '_px'}", f"y{index or '_px'}") for index in range(len(layout.eyes))]
    eyes = [
        mask_loss(rows[x].to_numpy(), rows[y].to_numpy(), layout.lost_at)
        for x, y in names
        if x in rows and y in rows
    ]
    if not eyes:
        raise InputError(f"{path} has no raw gaze ({layout.gaze_title}). Export it with that.")
    gaze = ratio(np.nansum(eyes, axis=0), np.isfinite(eyes).sum(axis=0))
    if layout.valid:
        if len(odd := rows["valid"][~rows["valid"].fillna(0).isin([0, 1])]):
            raise InputError(
                f"{path}, row {odd.index[0]}: {layout.valid.upper()} must be 0 or 1, found "
                f"{odd.iloc[0]:g}. If that row is no sample, remove it."
            )
        gaze[:, rows["valid"].to_numpy() != 1] = np.nan
    return gaze[0], gaze[1]


def _clock_ms(path: Path, sheet: Sheet, rows: pd.DataFrame, layout: Format, starts: Array) -> Array:
    """Time since each trial's first sample, by the best clock that the file has left intact."""
    present = {f"clock{i}": c for i, c in enumerate(layout.clocks) if f"clock{i}" in rows}
    if not present:
        raise InputError(f"{path} has no time column. Export it with its timestamps.")
    sound = (name for name in present if (np.diff(rows[name])[~starts[1:]] > 0).all())
    name = next(sound, list(present)[-1])  # If none is sound, the rows at fault are named later.
    ticks, clock = rows[name].to_numpy(), present[name]
    first, stop = runs(starts)
    ticks = ticks - np.repeat(np.fmin.reduceat(ticks, first), stop - first)
    stated = re.fullmatch(clock.pattern, header_key(sheet.headers[name]))
    rate_if_ms = measure_rate_hz(np.split(ticks, first[1:])) or np.inf
    if clock.unit:
        ms_per_tick = MS_PER_UNIT[clock.unit]
    elif stated and stated.groups():
        ms_per_tick = 1000 / max(int(stated[1]), 1)
    else:
        ms_per_tick = MS_PER_UNIT["us" if rate_if_ms < 4 else "ms"]
    if rate_if_ms / ms_per_tick < MIN_SAMPLE_RATE_HZ:
        raise InputError(
            f"{path} has {rate_if_ms / ms_per_tick:.2g} rows a second, so it lists events and not "
            "raw gaze. Import the export that has every sample."
        )
    return (ticks * ms_per_tick).round(6)
