"""Importing a project's exports, for its stage and again for `verify --recompute`."""

from pathlib import Path

import numpy as np
import pandas as pd

from gazeforge.errors import EvidenceError, GazeForgeError, InputError, listing
from gazeforge.evidence import checks
from gazeforge.evidence.checks import StaleError, UnavailableError, Verdict
from gazeforge.evidence.dvc_files import POINTER_ENDING, tracked_in
from gazeforge.evidence.dvc_project import IMPORT, Project, Stage
from gazeforge.files.documents import JsonObject
from gazeforge.files.paths import Exclusion, files_in, inside
from gazeforge.files.tables.reading import read_table
from gazeforge.readers import intervals
from gazeforge.readers.importing import Imported, import_recordings
from gazeforge.readers.recognition import gaze_files_in
from gazeforge.samples.columns import (
    ANNOTATOR,
    EYE,
    GAZE,
    HASHES,
    IDS,
    IMPORT_METHODS,
    LABEL,
    sample_columns,
)
from gazeforge.samples.geometry import GEOMETRY_COLUMNS
from gazeforge.samples.labels import categorise, encode, vocabulary
from gazeforge.samples.marks import import_versions, marks_of
from gazeforge.schema import registry
from gazeforge.schema.import_options import PLAIN_TABLE
from gazeforge.schema.labels import UNCODED, clean_label
from gazeforge.schema.params import PARAMS
from gazeforge.schema.plans import LABELS

# The last version, if not 2, up to which `_was_edited` knows what a method's changes can explain.
_KNOWN_STEPS = {"import": 3, "interval-tables": 3}


def import_exports(
    exports: Path,
    hand_coded: Path | None,
    options: JsonObject,
    is_excluded: Exclusion,
    output: Path | None = None,
    jobs: int | None = None,
) -> Imported:
    """Import a project's folder of exports.

    Args:
        exports: Gaze files, with any interval tables in a folder `labels`.
        hand_coded: The folder that `annotate` saves to, if the stage depends on it.
        options: The `import` section of `params.yaml`.
        is_excluded: Tells what DVC passes over. A colleague would not have those files.
        output: Where to write the table, if anywhere.
        jobs: How many files are read at once, if not one for each core.

    Returns:
        The table and its summary.
    """
    if {"labels", "files", "output", "overwrite"} & options.keys():
        raise InputError(
            f"{PARAMS}: `import` must hold import options, and no paths. Gaze files go in "
            f"{exports}, and interval tables in {exports / LABELS}."
        )

    def is_passed_over(file: Path) -> bool:
        return file.suffix == POINTER_ENDING or is_excluded(file)

    def tracked_files(folder: Path) -> list[Path]:
        files = files_in(folder) if folder.is_dir() and not is_excluded(folder) else []
        return [inside(folder, file.name) for file in files if not is_passed_over(file)]

    found = gaze_files_in(exports, is_excluded) if exports.is_dir() else []
    gaze = [inside(exports, file.relative_to(exports).as_posix()) for file in found]
    labels = tracked_files(inside(exports, LABELS))
    if hand_coded:
        labels += tracked_files(hand_coded)
    if not gaze:
        raise InputError(f"There is no file to import in {exports}. Put the exports there.")
    return import_recordings(
        gaze, output, labels=labels, overwrite=True, **{"jobs": jobs, **options}
    )


def check_imports(verdict: Verdict, project: Project) -> None:
    """Add a check that each imported table follows from its exports.

    Args:
        verdict: Where they go.
        project: The project.
    """
    for stage in project.stages:
        if stage.command.job == IMPORT:
            about, table = project.reports_resting_on(stage), project.path(stage.command.output)
            with verdict.that(checks.REPLAY, table, "follows from the exports", about):
                _require_import(project, stage, table)


def _require_import(project: Project, stage: Stage, table: Path) -> None:
    exports, hand_coded = project.path(stage.command.path), project.hand_coded(stage)
    for path in (exports, table, *(tracked_in(hand_coded) if hand_coded else ())):
        if not path.exists():
            raise UnavailableError(f"{path} is not here.", checks.PULL)
    options, again = project.params.import_options, None
    stored = read_table(table, sample_columns((*IDS, *GAZE))).frame
    try:
        again = import_exports(exports, hand_coded, options, project.is_excluded).data
        problem = _difference(stored, again)
    except GazeForgeError as error:
        problem = f"they cannot be imported: {error}".removesuffix(".")
    if not problem:
        return
    problem = f"{table} is not what {exports} and {PARAMS} give: {problem}."
    # A table from before it named its methods had them all at version 1.
    used, reader = import_versions(stored), str(options.get("format") or PLAIN_TABLE)
    if used and IMPORT_METHODS not in stored:
        used[reader] = 1
        if HASHES[1] in stored:
            used[intervals.METHOD.name] = 1
    moved = registry.moved_methods(used)
    gap_label = clean_label(options.get("uncovered_label"))
    now = registry.versions_of(moved)
    can_tell = again is not None and all(
        used[name] < now.get(name, 0) <= _KNOWN_STEPS.get(name, 2) for name in moved
    )
    unmoved = (
        []
        if reader in moved or "average" in marks_of(again if again is not None else stored, EYE)
        else ["x_px", "y_px"]
    )
    if reader not in moved or options.get("distance_cm"):  # Declared geometry is not the reader's.
        unmoved += GEOMETRY_COLUMNS
    if moved and not (can_tell and _was_edited(stored, again, unmoved, gap_label)):
        raise StaleError(f"{problem} {' '.join(moved.values())}", checks.FORCE_REPRO)
    raise EvidenceError(problem, f"If you edited the table, keep a copy. {checks.FORCE_REPRO}")


def _was_edited(
    stored: pd.DataFrame, again: pd.DataFrame, unmoved: list[str], gap_label: str
) -> bool:
    """Whether a table differs in a way that the changes to the import cannot explain.

    They add, drop and rename rows, blank values, and move a boundary by a sample.
    """
    is_coded = again[LABEL] != UNCODED if LABEL in again else np.ones(len(again), dtype=bool)
    if not again[HASHES[0]][is_coded].isin(marks_of(stored, HASHES[0])).all():
        return True
    keys = [name for name in (*IDS, ANNOTATOR, "timestamp_ms") if name in stored and name in again]
    ours = stored.drop_duplicates(keys).merge(again[keys], how="right", indicator="origin")
    shared, now = (ours["origin"] == "both").to_numpy(), again.reset_index(drop=True)
    for name in unmoved:
        if name in ours and name in now:
            is_known = now[name].notna().to_numpy()
            if (_differs(ours[name], now[name]) & shared & is_known).any():
                return True
    if LABEL not in ours or LABEL not in now:
        return False
    nearby = [_differs(ours[LABEL], now[LABEL].shift(step)) for step in (-1, 0, 1)]
    # A cut end had left its sample uncovered, and a consensus had left out what needed no review.
    was_a_label = ~ours[LABEL].isin([gap_label, UNCODED]).to_numpy()
    return bool((np.all(nearby, axis=0) & shared & np.asarray(is_coded) & was_a_label).any())


def _difference(stored: pd.DataFrame, again: pd.DataFrame) -> str | None:
    """How a stored table differs from a new import, in a few words."""
    known = marks_of(stored, HASHES[0])
    is_new = ~again[HASHES[0]].isin(known)
    if is_new.any():
        return f"it was not made from {listing(again['source_file'][is_new].unique())}"
    if len(stored) != len(again):
        return f"it has {len(stored):,} rows, where they give {len(again):,}"
    for name in sample_columns(()):
        # An older table lacks the eye, which changes nothing by itself.
        if name == IMPORT_METHODS or (name not in stored and (name == EYE or name not in again)):
            continue
        if name not in stored or name not in again:
            return f"only one of the two has the column {name}"
        differs = _differs(stored[name], again[name])
        if differs.any():
            row = int(differs.argmax())
            return (
                f"{name} differs on {differs.sum():,} rows. The first is in trial "
                f"{again['trial_id'].iloc[row]!r}, where it has {stored[name].iloc[row]} and they "
                f"give {again[name].iloc[row]}"
            )
    return None


def _differs(stored: pd.Series, again: pd.Series) -> np.ndarray:
    if stored.dtype.kind == "f":
        return ~np.isclose(stored, again, rtol=0, atol=1e-6, equal_nan=True)
    sides = categorise(stored.array), categorise(again.array)
    names = vocabulary(sides)
    return encode(sides[0], names) != encode(sides[1], names)
