"""`gazeforge detect`: unlabelled tables in; samples, events, trials and a provenance record out."""

from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from gazeforge.analyses.detection.bids_events import description, trial_files
from gazeforge.analyses.detection.outputs import Tables
from gazeforge.analyses.detection.run import DetectionRun, TrainOn, training_sets
from gazeforge.display import Displayed
from gazeforge.errors import InputError, ProtectedError, listing
from gazeforge.files.documents import JsonObject, json_bytes
from gazeforge.files.git import keep_out_of_git
from gazeforge.files.hashes import digest, file_digest
from gazeforge.files.paths import AnyPath, Paths, file_stem, files_in, files_under
from gazeforge.files.scratch import scratch_folder
from gazeforge.files.tables.reading import read_table, seconds_to_read
from gazeforge.files.tables.writing import write_table
from gazeforge.files.writing import Content, reserve, write_folder
from gazeforge.readers.data_frames import as_files
from gazeforge.samples.columns import GAZE, IDS, sample_columns
from gazeforge.schema.methods import Value
from gazeforge.schema.provenance import PROVENANCE, LabelledInput
from gazeforge.schema.stored import read_provenance
from gazeforge.work.progress import Progress, working

BIDS = "bids"
READINGS_PER_LABELLING = 10  # Labelling a table takes about so many times as long as reading it.


@dataclass(frozen=True, repr=False)
class Detection(Displayed):
    """The result of `detect_events`.

    Attributes:
        provenance: What `provenance.json` holds.
    """

    provenance: JsonObject

    def frames(self) -> dict[str, pd.DataFrame]:
        """A row for each input."""
        shown = ["file", "samples", "events", "noise", "noise_unit", "median_fixation_ms"]
        return {"Model-labelled": pd.DataFrame(self.provenance["inputs"])[shown]}


def detect_events(
    tables: Paths | pd.DataFrame | Mapping[str, pd.DataFrame],
    output: AnyPath,
    *,
    like: AnyPath | None = None,
    train_on: TrainOn = None,
    spec: AnyPath | Sequence[AnyPath] | None = None,
    match_noise: bool = True,
    cache: bool = True,
    bids: bool = False,
    overwrite: bool = False,
    **options: Value,
) -> Detection:
    """Label recordings with one model, fitted at their rate.

    Args:
        tables: Sample tables as `import` writes them, or folders of them. Or a data frame, whose
            outputs are named `data`, or several by name.
        output: The folder for each table's samples, events and trials, and for `provenance.json`.
        like: A comparison's report. Its winner labels the tables, with its recommended setting.
        train_on: A public corpus's folder or a labelled table, or a list of those, if the model
            learns.
        spec: The specification of each such table, if they need a label map or exclusions.
        match_noise: Whether to degrade the training data, so that noisier trackers are handled.
        cache: Whether to keep the fitted model for later calls, in the user's cache folder or in
            `cache_dir`.
        bids: Whether to write the events and gaze as a BIDS derivative dataset too, under `bids/`.
        overwrite: Whether earlier outputs may be replaced.
        **options: Settings, resources, and `screen_px`, `screen_cm` and `distance_cm` for
            tables without geometry.

    Returns:
        The provenance record, as `.provenance`.

    Example:
        >>> found = gazeforge.detect_events(
        ...     "samples.csv", "labelled", models="I-VT", ivt_threshold_deg_s=100
        ... )
        >>> list(found.provenance["inputs"][0]["outputs_sha256"])
        ['samples.samples.csv', 'samples.events.csv', 'samples.trials.csv']
    """
    with scratch_folder("") as folder:
        paths = files_in(as_files(tables, folder))
        if not paths or len(set(map(file_stem, paths))) < len(paths):
            raise InputError("Give one or more tables, each with its own file name.")
        names = [PROVENANCE]
        for path in paths:
            names += _output_names(path)
        datasets = training_sets(train_on, spec)
        inputs = list(paths)
        for dataset in datasets:
            parts = dataset if isinstance(dataset, tuple) else [dataset]
            inputs += [Path(part) for part in parts if isinstance(part, str | Path)]
        with reserve(Path(output), names, overwrite=overwrite, inputs=inputs) as publish:
            _require_no_orphans(Path(output), names, bids)
            if bids and (Path(output) / BIDS).exists() and not _has_bids(Path(output)):
                raise ProtectedError(
                    f"{Path(output) / BIDS} already exists. Choose another output."
                )
            run = DetectionRun(like, datasets, options, match_noise=match_noise, cache=cache)
            steps_s = [READINGS_PER_LABELLING * seconds_to_read(path) for path in paths]
            shown = working("Labelling", steps_s, shown=not run.request.resources.progress)
            with shown as progress, closing(_files(run, paths, bids, progress)) as files:
                publish(_then_ignored(files, Path(output), [*names, BIDS] if bids else names))
    return Detection(run.provenance())


def _then_ignored(
    files: Iterable[tuple[str, Content]], folder: Path, names: Sequence[str]
) -> Iterator[tuple[str, Content]]:
    """Git is told once all files are made, and before the first is moved into place."""
    yield from files
    keep_out_of_git(folder, names)


def _require_no_orphans(folder: Path, names: Sequence[str], bids: bool) -> None:
    """A folder has one provenance record, so a run must replace all that the last one wrote."""
    if not (folder / PROVENANCE).is_file():
        return
    earlier = [BIDS] if _has_bids(folder) and not bids else []
    for labelled in read_provenance(folder / PROVENANCE).inputs:
        earlier += _output_names(Path(labelled.file))
    left = [name for name in earlier if name not in names and (folder / name).exists()]
    if left:
        raise ProtectedError(
            f"{folder} holds {listing(left, 4)} from an earlier run, which would lose their "
            "provenance. Choose another folder, or label those tables again too."
        )


def _has_bids(folder: Path) -> bool:
    """Whether an earlier run wrote all that is in `bids/`, which is replaced whole."""
    if not (folder / PROVENANCE).is_file():
        return False
    inputs = read_provenance(folder / PROVENANCE).inputs
    written = {name for labelled in inputs for name in labelled.outputs_sha256}
    present = {f"{BIDS}/{name}" for name in files_under(folder / BIDS)}
    return bool(present) and present <= written


def _output_names(table: Path) -> list[str]:
    return [f"{file_stem(table)}.{part}.csv" for part in Tables._fields]


def _files(
    run: DetectionRun, paths: Sequence[Path], bids: bool, progress: Progress
) -> Generator[tuple[str, Content], None, None]:
    taken: set[str] = set()
    for_bids: dict[str, bytes] = {}
    columns, tell = sample_columns((*IDS, *GAZE)), run.request.resources.progress
    prepared = (run.prepare(read_table(p, columns).frame, p, file_digest(p)) for p in paths)
    for path, tables in zip(paths, run.label(prepared), strict=True):
        if tell:
            tell(len(progress.done), len(paths))
        for name, table in zip(_output_names(path), tables, strict=True):
            yield name, partial(_write, table, run.inputs[-1])
        if bids:
            own = description() | dict(trial_files(*tables, taken))
            run.inputs[-1].outputs_sha256.update({f"{BIDS}/{k}": digest(v) for k, v in own.items()})
            for_bids |= own
        progress.advance()
    if bids:
        yield BIDS, partial(write_folder, for_bids)
    yield PROVENANCE, json_bytes(run.provenance())


def _write(table: pd.DataFrame, record: LabelledInput, path: Path) -> None:
    write_table(table, path)
    record.outputs_sha256[path.name] = file_digest(path)
