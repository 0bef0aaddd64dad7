"""`gazeforge import`: gaze files and interval tables in, one canonical table out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gazeforge.corpora.exports.intervals import Annotation, join_intervals
from gazeforge.corpora.exports.options import PLAIN, ImportOptions
from gazeforge.corpora.exports.reader import constant, file_stem, read_gaze_file
from gazeforge.display import Displayed
from gazeforge.errors import InputError
from gazeforge.evidence.documents import Document, plain
from gazeforge.evidence.fingerprints import file_digest
from gazeforge.evidence.paths import IGNORED
from gazeforge.evidence.protocol import Protocol
from gazeforge.evidence.writing import reserve
from gazeforge.samples.columns import ANNOTATOR, DATA_ORIGIN, GAZE, IDS, LABEL
from gazeforge.samples.frames import distinct_samples, split_trials, stack
from gazeforge.samples.groups import group_rows
from gazeforge.samples.labels import join_labels
from gazeforge.samples.noise import measure_noise
from gazeforge.samples.trial import Trial, TrialKey, describe
from gazeforge.tables.writing import require_writable, write_table

Paths = str | PathLike[str] | Iterable[str | PathLike[str]]


@dataclass(frozen=True, repr=False)
class Imported(Displayed):
    """The canonical table, each trial's quality, and what each annotator's table held."""

    data: pd.DataFrame
    trials: list[Document]
    annotators: list[Document]

    @property
    def synthetic(self) -> bool:
        return DATA_ORIGIN in self.data and bool((self.data[DATA_ORIGIN] == "synthetic").any())

    def _frames(self) -> dict[str, Any]:
        records = {"Trials": self.trials, "Annotators": self.annotators}
        return {title: pd.DataFrame(rows) for title, rows in records.items() if rows}


def files_in(paths: Paths) -> list[Path]:
    """The paths, with each folder standing for the visible files directly in it."""
    found = []
    for path in map(Path, [paths] if isinstance(paths, str | PathLike) else paths):
        inside = (p for p in path.iterdir() if p.is_file()) if path.is_dir() else None
        shown = (p for p in inside or () if p.name not in IGNORED and p.name[0] not in ".~")
        found += sorted(shown) if inside else [path]
    return found


def import_recordings(
    files: Paths,
    output: str | PathLike[str] | None = None,
    *,
    labels: Paths | Mapping[str, str | PathLike[str]] = (),
    overwrite: bool = False,
    **options: Any,
) -> Imported:
    """Make the canonical table, and write it if `output` is given.

    `labels` are interval tables, one for each annotator, who is named by the file or by the
    mapping's key. `options` are the flags of `gazeforge import`, with underscores.
    """
    parsed, paths = ImportOptions.of(options), files_in(files)
    if not paths:
        raise InputError(f"There is no file to import in {files}. Put the exports there.")
    if isinstance(labels, Mapping):
        tables = {name: Path(path) for name, path in labels.items()}
    else:
        tables = name_annotators((file_stem(path), path) for path in files_in(labels))
    if output is None:
        return _import(paths, tables, parsed)
    require_writable(target := Path(output))
    inputs = [*paths, *tables.values()]
    with reserve(target.parent, [target.name], overwrite=overwrite, inputs=inputs) as publish:
        imported = _import(paths, tables, parsed)
        publish({target.name: lambda path: write_table(imported.data, path)})
    return imported


def name_annotators(pairs: Iterable[tuple[str, Path]]) -> dict[str, Path]:
    tables: dict[str, Path] = {}
    for name, path in pairs:
        if tables.setdefault(name, path) != path:
            raise InputError(f"{tables[name]} and {path} both name the annotator {name!r}.")
    return tables


def _import(paths: Sequence[Path], tables: Mapping[str, Path], options: ImportOptions) -> Imported:
    frames: list[pd.DataFrame] = []
    trials: list[Trial] = []
    rows: list[Any] = []  # Where each trial lies in the stacked frames.
    offset = 0
    origin: dict[tuple[object, ...], Path] = {}
    for path in paths:
        frame = read_gaze_file(path, options)
        try:
            # A tracker writes in time order, so its clock falling is a fault and not to be sorted.
            order = "timestamp_ms" if options.format == PLAIN else None
            groups = group_rows(distinct_samples(frame), IDS, order)
            own = split_trials(groups)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        _require_new(path, frame, own, origin)
        if tables and LABEL in frame:
            raise InputError(f"{path} already has labels. Remove {LABEL}, or leave out --labels.")
        rows += [offset + groups.order[span] for span in groups]
        offset += len(frame)
        frames.append(frame)
        trials += own
    data = stack(frames)
    annotations = {name: join_intervals(path, trials, options) for name, path in tables.items()}
    if annotations:
        rows_of = {trial.key: own for trial, own in zip(trials, rows, strict=True)}
        data = stack([_labelled(data, rows_of, n, tables[n], a) for n, a in annotations.items()])
    leading = [name for name in (*IDS, *GAZE, LABEL, ANNOTATOR) if name in data]
    return Imported(
        data[[*leading, *data.columns.difference(leading, sort=False)]].reset_index(drop=True),
        plain([_quality(trial) for trial in {trial.key: trial for trial in trials}.values()]),
        [_coverage(name, annotation) for name, annotation in annotations.items()],
    )


def _require_new(
    path: Path, frame: pd.DataFrame, trials: Sequence[Trial], origin: dict[tuple[object, ...], Path]
) -> None:
    """A file given twice, under any name, could sit on both sides of a fold."""
    coders = tuple(frame[ANNOTATOR].unique()) if ANNOTATOR in frame else ()
    claims = {(frame["source_sha256"].iloc[0],): "the same bytes"}
    claims |= {(*trial.key, *coders): describe(trial.key) for trial in trials}
    for claim, what in claims.items():
        if claim in origin:
            raise InputError(f"{origin[claim]} and {path} both hold {what}. Remove or rename one.")
        origin[claim] = path


def _labelled(
    gaze: pd.DataFrame, rows: Mapping[TrialKey, Any], name: str, path: Path, found: Annotation
) -> pd.DataFrame:
    coded = gaze.iloc[np.concatenate([rows[key] for key in found.labels])]
    return coded.assign(
        event_label=join_labels(list(found.labels.values())),
        annotator_id=constant(name, len(coded)),
        labels_sha256=constant(file_digest(path), len(coded)),
    )


def _quality(trial: Trial) -> Document:
    steps = np.diff(trial.timestamp_ms)
    steps = steps[steps <= Protocol.max_gap_factor * 1000 / trial.rate_hz]
    return {
        "participant_id": trial.participant_id,
        "trial_id": trial.trial_id,
        "samples": len(trial),
        "rate_hz": trial.rate_hz,
        "jitter_ms": steps.std() if len(steps) else None,
        "loss": trial.lost.mean(),
        "noise_px": measure_noise([replace(trial, geometry=None)]),
        "noise_deg": measure_noise([trial]) if trial.geometry else None,
    }


def _coverage(name: str, found: Annotation) -> Document:
    facts = {key: value for key, value in vars(found).items() if key != "labels"}
    return {"annotator": name, "coded_trials": len(found.labels), **facts}
