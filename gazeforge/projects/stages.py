"""What a pipeline's stages do. Their settings come from `params.yaml` and nowhere else."""

import re
import sys
from difflib import get_close_matches
from pathlib import Path

from gazeforge.analyses.reporting import Outcome
from gazeforge.analyses.request import Request
from gazeforge.analyses.transfer import transfer_report
from gazeforge.corpora.corpus import Corpus
from gazeforge.corpora.datasets import load_dataset, reference_annotator
from gazeforge.errors import EvidenceError, InputError, ProtectedError, counted, listing, located
from gazeforge.evidence.dvc_files import POINTER_ENDING, tracked_in
from gazeforge.evidence.dvc_ignore import dvc_exclusion
from gazeforge.evidence.dvc_project import IMPORT, SEAL, Command, tidy_path
from gazeforge.evidence.freezing import report_files, reserve_report
from gazeforge.evidence.pipeline_file import PipelineFile
from gazeforge.evidence.replay_import import import_exports
from gazeforge.evidence.tracking import TrackedFile
from gazeforge.files.hashes import file_digest
from gazeforge.files.paths import Exclusion, files_in, inside
from gazeforge.files.writing import reserve
from gazeforge.presets.suites import run_members
from gazeforge.projects.pipeline import stage_params
from gazeforge.readers.importing import Imported
from gazeforge.schema import registry
from gazeforge.schema.methods import CorpusMethod, Value
from gazeforge.schema.params import PARAMS, PREDICTIONS_KEY, ProjectParams
from gazeforge.schema.plans import LABELS
from gazeforge.schema.reports import Report
from gazeforge.schema.settings import TRANSFER, all_settings
from gazeforge.schema.sources import LAB_FAMILY
from gazeforge.schema.suites import SUITE_MEMBERS, Member, analysis_stages, members_of

PIPELINE = Path("dvc.yaml")
TYPO_SIMILARITY = 0.85


def import_stage(exports: Path, output: Path, jobs: int | None) -> Imported:
    """Import a project's exports.

    Args:
        exports: Gaze files, with any interval tables in a folder `labels`.
        output: The table to write.
        jobs: How many files are read at once, if not one for each core.

    Returns:
        The table and its summary.
    """
    options = ProjectParams.read(Path(PARAMS)).import_options
    _require_replaceable(output)
    stages = PipelineFile(PIPELINE).our_stages().values()
    deps = [
        dep for command, entry in stages if command.job == IMPORT for dep in entry.get("deps", [])
    ]
    hand_coded = Path(LABELS) if LABELS in map(tidy_path, deps) else None
    is_excluded = dvc_exclusion(Path())
    imported = import_exports(exports, hand_coded, options, is_excluded, output, jobs)
    if hand_coded:
        _track_new_files(hand_coded, is_excluded)
    return imported


def _track_new_files(folder: Path, is_excluded: Exclusion) -> None:
    """Git ignores a table that was copied in by hand, so without this no colleague would get it."""
    known = tracked_in(folder)
    for path in files_in(folder):
        if path.suffix != POINTER_ENDING and path not in known and not is_excluded(path):
            file = TrackedFile(Path(), path)
            with reserve(folder, [path.name], overwrite=True) as publish:
                publish({file.pointer.name: file.record(path.read_bytes())})


def _require_replaceable(table: Path) -> None:
    """A table that DVC has never seen was put there or edited by hand, and may be the only copy."""
    if not (table.is_file() and PIPELINE.is_file()):
        return
    md5, lock = file_digest(table, "md5"), Path("dvc.lock")
    is_cached = Path(".dvc/cache/files/md5", md5[:2], md5[2:]).exists()
    if not (is_cached or (lock.is_file() and md5.encode() in lock.read_bytes())):
        raise ProtectedError(
            f"{table} is not a table that the pipeline made, and importing would replace it. Move "
            f"it away, or analyse it in place of the exports: `gazeforge init . --table {table}`."
        )


def analysis_stage(
    name: str, data: Path, spec: Path | None, folder: Path, **resources: Value
) -> Outcome:
    """Run one analysis, and freeze its report.

    Args:
        name: A suite's member, or `leaderboard`.
        data: A public corpus's folder, or a lab's table. For `transfer`, a folder of the former.
        spec: That table's specification.
        folder: Where the report goes.
        **resources: Where fits run.

    Returns:
        The outcome.
    """
    if name not in analysis_stages():
        known = listing([*analysis_stages(), IMPORT, SEAL], 30)
        raise InputError(f"There is no stage {name!r}. Choose from {known}.")
    member, params = analysis_stages()[name], ProjectParams.read(Path(PARAMS))
    predictions = params.predictions if member.takes_predictions else {}
    with located(PARAMS):
        _refuse_typos(params)
        _require_inside_project(predictions)
        options = {**params.settings, **member.fixed, **resources, PREDICTIONS_KEY: predictions}
        request = Request.of(options, all_settings())
    with reserve_report(folder / member.file, overwrite=True) as publish:
        outcome = _analyse(member, data, spec, request)
        command = Command(
            name, data.as_posix(), spec.as_posix() if spec else None, folder.as_posix()
        )
        _track_inputs(command, member, outcome.report, params)
        publish(report_files(member.file, outcome.document))
    return outcome


def _analyse(member: Member, data: Path, spec: Path | None, request: Request) -> Outcome:
    if member.kind == TRANSFER:
        folders = [data / corpus.name for corpus in registry.all_of(CorpusMethod)]
        corpora = [load_dataset(own, request.settings) for own in folders if own.is_dir()]
        return transfer_report(corpora, list(map(reference_annotator, corpora)), request)
    corpus = load_dataset((data, spec) if spec else data, request.settings)
    _require_fitting_pipeline(corpus)
    return run_members([member], corpus, request)[member.name]


def _refuse_typos(params: ProjectParams) -> None:
    """A lab may add keys, but a misspelled setting would silently have no effect."""
    pipeline = PIPELINE.read_text("utf-8", errors="replace") if PIPELINE.is_file() else ""
    ours = [*all_settings(), PREDICTIONS_KEY]
    for key in map(str, params.document):
        close = get_close_matches(key.lower(), ours, 1, cutoff=TYPO_SIMILARITY)
        if close and key not in ours and not re.search(rf"\b{re.escape(key)}\b", pipeline):
            raise InputError(
                f"There is no setting {key!r}. Did you mean {close[0]}? If the key is your own, "
                "give it a name that is less like that."
            )


def _require_inside_project(predictions: dict[str, str]) -> None:
    for name, file in predictions.items():
        try:
            inside(Path(), file)
        except EvidenceError:
            raise InputError(
                f"the predictions {name} lie outside the project, in {file}, where a colleague "
                "would not get them. Copy them to exports/predictions/."
            ) from None


def _require_fitting_pipeline(corpus: Corpus) -> None:
    """A lab's `dvc.yaml` has stages for one annotator, or for several."""
    if corpus.source.family != LAB_FAMILY or not PIPELINE.is_file():
        return
    staged = {command.job for command, _ in PipelineFile(PIPELINE).our_stages().values()}
    count = len(corpus.by_annotator)
    if staged & SUITE_MEMBERS.keys() != {member.name for member in members_of(LAB_FAMILY, count)}:
        raise InputError(
            f"The table has {counted(count, 'annotator')}, which needs other stages than dvc.yaml "
            f"has. Run `gazeforge init . --annotators {count}` to change them."
        )


def _track_inputs(command: Command, member: Member, report: Report, params: ProjectParams) -> None:
    """Add to `dvc.yaml` whatever the stage read without DVC knowing.

    A stage's dependencies cannot follow from `params.yaml` by a template. Without this, DVC would
    call the evidence up to date after a user's detector or external predictions were edited.
    """
    if not PIPELINE.is_file():
        return
    files = list(map(tidy_path, params.predictions.values())) if member.takes_predictions else []
    for detector in report.protocol.detectors:
        files += [name for name in detector.source_sha256 or () if Path(name).is_file()]
    keys = stage_params(member, report.protocol.source.family)
    pipeline = PipelineFile(PIPELINE)
    added = pipeline.track(command, dict.fromkeys(files), [k for k in keys if k in params.document])
    if added:
        with reserve(Path(), [PIPELINE.name], overwrite=True) as publish:
            publish({PIPELINE.name: pipeline.text()})
        print(
            f"In dvc.yaml, {member.name} now depends on {listing(added)} too. The next "
            "`dvc repro` runs it once more, to record that.",
            file=sys.stderr,
        )
