"""`gazeforge import`: gaze files and interval tables in, one sample table out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from gazeforge.display import Displayed
from gazeforge.errors import InputError, listing, located
from gazeforge.files.documents import JsonObject
from gazeforge.files.git import keep_out_of_git
from gazeforge.files.hashes import file_digest
from gazeforge.files.paths import AnyPath, Paths, file_stem, files_in
from gazeforge.files.scratch import scratch_folder
from gazeforge.files.tables.reading import seconds_to_read
from gazeforge.files.tables.writing import require_writable, write_table
from gazeforge.files.writing import reserve
from gazeforge.readers import coded_excerpts, intervals
from gazeforge.readers.data_frames import as_file, as_files
from gazeforge.readers.hand_coding import join_hand_coding
from gazeforge.readers.intervals import Annotation, join_intervals
from gazeforge.readers.recognition import gaze_files_in
from gazeforge.readers.study_gaze import read_gaze
from gazeforge.readers.summary import describe_screens, summarise_annotation, summarise_trial
from gazeforge.samples.arrays import Array
from gazeforge.samples.columns import (
    ANNOTATOR,
    DATA_ORIGIN,
    EXPORT_CLOCK,
    GAZE,
    IDS,
    IMPORT_METHODS,
    LABEL,
)
from gazeforge.samples.frames import constant, stack
from gazeforge.samples.labels import categorise, join_labels
from gazeforge.samples.marks import import_mark, marks_of, refuse_vendor_labels
from gazeforge.samples.trial import Trial, TrialKey, describe
from gazeforge.samples.units import require_on_screen
from gazeforge.schema import registry
from gazeforge.schema.import_options import PLAIN_TABLE, ImportOptions
from gazeforge.schema.labels import UNCODED
from gazeforge.schema.methods import Method
from gazeforge.schema.records import to_json
from gazeforge.schema.specs import SYNTHETIC
from gazeforge.work.progress import working
from gazeforge.work.resources import Resources

METHOD_VERSION = 3
METHOD = Method(
    name="import",
    version=METHOD_VERSION,
    changes={
        2: (
            "It keeps uncoded trials, reads every visible sheet, takes runs at (0, 0) as lost, "
            "keeps people's names out of trial ids, and refuses rows out of order, gaze in other "
            "units and one person under two ids."
        ),
        3: (
            "It reads subfolders, takes codes such as -1 and 9999 as lost gaze, keeps an artefact "
            "of one eye out of the other's offset, and refuses a row of totals."
        ),
    },
    shown_by_replay=(2, 3),
)

READINGS_PER_IMPORT = 2  # With its labels and its writing, an import takes so many times as long.


@dataclass(frozen=True, repr=False)
class Imported(Displayed):
    """The result of an import.

    Attributes:
        data: The sample table.
        trials: Each trial's size, rate, jitter, loss and noise.
        annotators: What each annotator's interval table held.
        notes: The screen's size in degrees, and what was left out or taken as lost.
    """

    data: pd.DataFrame
    trials: list[JsonObject]
    annotators: list[JsonObject]
    notes: list[str]

    @property
    def synthetic(self) -> bool:
        """Whether any of the data are simulated."""
        return SYNTHETIC in marks_of(self.data, DATA_ORIGIN)

    def frames(self) -> dict[str, pd.DataFrame]:
        """The trials, and any annotators."""
        records = {"Trials": self.trials, "Annotators": self.annotators}
        return {title: pd.DataFrame(rows) for title, rows in records.items() if rows}


def import_recordings(
    files: Paths | pd.DataFrame | Mapping[str, pd.DataFrame],
    output: AnyPath | None = None,
    *,
    labels: Paths | Mapping[str, AnyPath | pd.DataFrame] = (),
    overwrite: bool = False,
    jobs: int | None = None,
    **options: object,
) -> Imported:
    """Turn exports and interval tables into one sample table.

    Args:
        files: Exports or plain tables, or folders of them. Or a data frame, or several by name.
        output: Where to write the table: `.parquet`, `.csv` or `.tsv` (also `.gz`). With None,
            nothing is written.
        labels: Interval tables, one for each annotator, who is named by the file or by the
            mapping's key. Its values may be data frames.
        overwrite: Whether `output` may be replaced.
        jobs: How many files are read at once, if not one for each core.
        **options: The flags of `gazeforge import`, with underscores.

    Returns:
        The table as `.data`, each trial's quality as `.trials`, and what each annotator's table
        held as `.annotators`.

    Example:
        >>> found = gazeforge.import_recordings("exports", screen_px="1920x1080")
        >>> len(found.trials), round(found.trials[0]["rate_hz"])
        (6, 61)
    """
    with scratch_folder("") as gaze_folder, scratch_folder("") as labels_folder:
        if isinstance(labels, Mapping):
            labels = {name: as_file(own, labels_folder, name) for name, own in labels.items()}
        files = as_files(files, gaze_folder)
        declared, resources = ImportOptions.of(options), Resources(jobs)
        return _import_files(files, output, labels, overwrite, declared, resources)


def _import_files(
    files: Paths,
    output: AnyPath | None,
    labels: Paths | Mapping[str, AnyPath],
    overwrite: bool,
    declared: ImportOptions,
    resources: Resources,
) -> Imported:
    if isinstance(labels, Mapping):
        tables = {name: Path(path) for name, path in labels.items()}
    else:
        tables = name_annotators((file_stem(path), path) for path in files_in(labels))
    files = files if isinstance(files, str | PathLike) else list(files)
    # Labels and an earlier import may lie in a subfolder of the exports.
    not_gaze = {Path(path).resolve() for path in (*tables.values(), *([output] if output else ()))}
    named = {Path(path).resolve() for path in files_in(files)}
    paths = [path for path in gaze_files_in(files) if path.resolve() not in not_gaze - named]
    if not paths:
        raise InputError(f"There is no file to import in {files}. Put the exports there.")
    with working("Importing", [READINGS_PER_IMPORT * sum(map(seconds_to_read, paths))]):
        if output is None:
            return _import(paths, tables, declared, resources)
        target = Path(output)
        require_writable(target)
        inputs = [*paths, *tables.values()]
        with reserve(target.parent, [target.name], overwrite=overwrite, inputs=inputs) as publish:
            imported = _import(paths, tables, declared, resources)
            keep_out_of_git(target.parent, [target.name])
            publish({target.name: lambda path: write_table(imported.data, path)})
    return imported


def name_annotators(pairs: Iterable[tuple[str, Path]]) -> dict[str, Path]:
    """Refuse two interval tables for one annotator.

    Args:
        pairs: Each table's annotator, and the table.

    Returns:
        Each annotator's table.
    """
    tables: dict[str, Path] = {}
    for name, path in pairs:
        if tables.setdefault(name, path) != path:
            raise InputError(f"{tables[name]} and {path} both name the annotator {name!r}.")
    return tables


def _import(
    paths: Sequence[Path], tables: Mapping[str, Path], options: ImportOptions, resources: Resources
) -> Imported:
    refuse_vendor_labels({**options.columns, **options.label_columns})
    gaze = read_gaze(paths, options, resources)
    methods = [METHOD.name, *gaze.readers]
    data, to_join = stack(gaze.frames), gaze.trials
    gaze.frames.clear()  # Or a large study would be held twice.
    is_vouched_for = options.gaze_origin == "top-left" and options.gaze_unit in (None, "px")
    if gaze.readers == {PLAIN_TABLE} and not is_vouched_for:
        with located(listing(paths, 2)):
            require_on_screen(data)
    if EXPORT_CLOCK in data:
        shown_ms = data.pop(EXPORT_CLOCK).to_numpy()
        if options.label_clock == "export":
            to_join = [_on_clock(trial, shown_ms[gaze.rows[trial.key]]) for trial in to_join]
    if tables and LABEL in data:
        labelled = data["source_file"][data[LABEL].notna()].unique()
        raise InputError(
            f"{listing(labelled, 3)} already has labels. Remove {LABEL}, or leave out --labels."
        )
    renamed = {key[1]: new for key, new in gaze.ids.items() if key[1] != new}
    if renamed:
        data["trial_id"] = categorise(data["trial_id"].array, lambda old: renamed.get(old, old))
    ours = {name: path for name, path in tables.items() if coded_excerpts.is_coded_excerpts(path)}
    by_hand, notes = join_hand_coding(ours, gaze.trials, gaze.ids)
    found = {}
    for name, path in tables.items():
        annotation = by_hand.get(name) or join_intervals(path, to_join, gaze.ids, options)
        if annotation.labels:
            found[name] = annotation
    if ours:
        methods.append(coded_excerpts.METHOD.name)
    if found:
        data = _with_labels(data, gaze.rows, tables, found)
        methods.append(intervals.METHOD.name)
    data[IMPORT_METHODS] = constant(import_mark(registry.versions_of(methods)), len(data))
    leading = [name for name in (*IDS, *GAZE, LABEL, ANNOTATOR) if name in data]
    trials = [replace(trial, trial_id=gaze.ids[trial.key]) for trial in gaze.trials]
    return Imported(
        data[[*leading, *data.columns.difference(leading, sort=False)]].reset_index(drop=True),
        to_json([summarise_trial(trial) for trial in trials]),
        to_json([summarise_annotation(name, annotation) for name, annotation in found.items()]),
        [*describe_screens(trials), *gaze.notes, *notes],
    )


def _on_clock(trial: Trial, time_ms: Array) -> Trial:
    if not (np.diff(time_ms) >= 0).all():
        raise InputError(
            f"The export's own clock does not run forward in {describe(trial.key)}. Export it "
            "again, or give the intervals on the imported table's clock."
        )
    return replace(trial, timestamp_ms=time_ms)


def _with_labels(
    gaze: pd.DataFrame,
    rows: Mapping[TrialKey, Array],
    tables: Mapping[str, Path],
    found: Mapping[str, Annotation],
) -> pd.DataFrame:
    """Each annotator's copy of the trials that they coded, then the trials that nobody coded.

    Those have no annotator, and `detect` can still label them.
    """
    keys = [key for annotation in found.values() for key in annotation.labels]
    pieces = [_label_columns(name, tables[name], annotation) for name, annotation in found.items()]
    coded = set(keys)
    uncoded = [key for key in rows if key not in coded]
    if uncoded:
        length = sum(len(rows[key]) for key in uncoded)
        pieces.append(pd.DataFrame({LABEL: constant(UNCODED, length)}))
    copies = gaze.take(np.concatenate([rows[key] for key in (*keys, *uncoded)]))
    return copies.reset_index(drop=True).assign(**stack(pieces))


def _label_columns(name: str, path: Path, found: Annotation) -> pd.DataFrame:
    labels = join_labels(list(found.labels.values()))
    marks = {column: " ".join(sorted(values)) for column, values in found.marks.items()}
    marks |= {ANNOTATOR: name, "labels_sha256": file_digest(path)}
    columns = {column: constant(text, len(labels)) for column, text in marks.items()}
    return pd.DataFrame({LABEL: labels, **columns})
