"""Verifying that a stage's report was made from what the project holds now.

`dvc commit` can make the lock agree with anything, so these checks go by the report itself:

1. It has the settings of `params.yaml`.
2. It names the recordings and predictions that are locked, and the specification that is here.
3. It holds the hashes of the user's detectors and external predictions that are here.
4. The recordings are the pinned files, or the table and exports that it names.
"""

import sys
from pathlib import Path

from gazeforge.errors import EvidenceError, listing, located
from gazeforge.evidence import checks
from gazeforge.evidence.checks import StaleError, UnavailableError
from gazeforge.evidence.dvc_files import tracked_in
from gazeforge.evidence.dvc_project import IMPORT, Project, Stage, tidy_path
from gazeforge.files.documents import read_json
from gazeforge.files.hashes import file_digest, fingerprint, has_text_digest
from gazeforge.files.paths import files_under, inside
from gazeforge.schema import pins, registry
from gazeforge.schema.methods import CorpusMethod
from gazeforge.schema.params import PARAMS
from gazeforge.schema.plans import PLAN, read_plan
from gazeforge.schema.reports import CUSTOM, DetectorRecord, Report, predictions_name
from gazeforge.schema.settings import Settings, all_settings, settings_used
from gazeforge.schema.sources import PinnedSource, Source, TableSource, datasets_of
from gazeforge.schema.suites import Member

_LEFT_TO_THE_CORPUS = ("annotator", "second_annotator")


def own_inputs(project: Project, report: Report | None) -> set[str]:
    """List a user's detector modules and external predictions.

    Args:
        project: The project.
        report: A stage's report, if it could be read.

    Returns:
        Their paths, relative to the project.
    """
    paths = set(map(tidy_path, project.params.predictions.values()))
    for detector in report.protocol.detectors if report else []:
        paths.update(detector.source_sha256 or ())
    return paths


def require_inputs(project: Project, stage: Stage, path: Path, report: Report) -> None:
    """Refuse a report that was made from other inputs than the project has.

    Args:
        project: The project.
        stage: An analysis stage.
        path: Its report's file.
        report: Its report.
    """
    member = stage.command.member
    if member is None or report.kind != member.kind:
        raise EvidenceError(f"{path} is a report of the wrong kind.", checks.FORCE_REPRO)
    _require_settings(project, member, path, report)
    _require_locked(stage, path, report)
    source = report.protocol.source
    if isinstance(source, TableSource) and stage.command.spec:
        spec = project.path(stage.command.spec)
        if fingerprint(read_json(spec)) != source.specification_fingerprint_sha256:
            raise EvidenceError(f"{spec} is not the specification in {path}.", checks.FORCE_REPRO)
    if member.takes_predictions:
        _require_predictions(project, path, report)
    for detector in report.protocol.detectors:
        if detector.role == CUSTOM:
            _require_detector_source(project, detector, path)


def _require_settings(project: Project, member: Member, path: Path, report: Report) -> None:
    """A setting that did not exist yet is not in the report, and had its default."""
    with located(project.root / PARAMS):
        given = Settings.build(project.params.settings).flat(project.params.settings)
    derives = not report.protocol.native_rate_verified
    # A comparison of today has these, even where the report is from before they existed.
    methods = [*report.methods, *(("ranking", "class-folding") if report.conditions else ())]
    relevant = settings_used(report.kind, methods, derives=derives)
    stated = report.settings.flat(all_settings())
    for name, now in member.own_settings(given).items():
        if name in relevant and now != stated[name]:
            if now is None and name in _LEFT_TO_THE_CORPUS:
                continue
            raise EvidenceError(
                f"{name} is {now!r} in {PARAMS}, {stated[name]!r} in {path}.", checks.FORCE_REPRO
            )


def _require_locked(stage: Stage, path: Path, report: Report) -> None:
    expected = {predictions_name(stage.command.report or ""): report.predictions.md5}
    source = report.protocol.source
    for dataset in datasets_of(source):
        read = stage.command.path + ("" if dataset is source else f"/{dataset.family}")
        corpus = registry.find(CorpusMethod, dataset.family)
        if isinstance(dataset, TableSource):
            expected[read] = dataset.source_file_md5 or ""
        elif (
            isinstance(dataset, PinnedSource)
            and corpus
            and report.methods.get(corpus.name) == corpus.version
        ):
            selection = pins.Selection.of(corpus, dataset.annotators, dataset.families)
            expected[read] = selection.dvc_hash()
    for name, md5 in expected.items():
        if name not in stage.tracked or stage.tracked[name].digest != md5:
            raise EvidenceError(
                f"dvc.lock holds another {name} than {path} names.", checks.FORCE_REPRO
            )


def _require_predictions(project: Project, path: Path, report: Report) -> None:
    stated = {d.name: d.file_sha256 for d in report.protocol.detectors if d.file_sha256}
    if stated.keys() != project.params.predictions.keys():
        raise EvidenceError(
            f"predictions is {listing(project.params.predictions)} in {PARAMS}, but "
            f"{listing(stated)} in {path}.",
            checks.FORCE_REPRO,
        )
    for name, relative in project.params.predictions.items():
        file = project.path(relative)
        if not file.is_file():
            raise UnavailableError(f"{file} is not here.", checks.PULL)
        if not has_text_digest(file, stated[name] or ""):
            raise EvidenceError(f"{file} is not the file that {path} scored.", checks.FORCE_REPRO)


def _require_detector_source(project: Project, detector: DetectorRecord, path: Path) -> None:
    """Source files are only read, and never imported."""
    if detector.source_sha256 is None:
        raise UnavailableError(
            f"{path} is of a format that holds no hash of the detector {detector.name}.",
            checks.FORCE_REPRO,
        )
    for name, stated in detector.source_sha256.items():
        file = project.path(name)
        problem = f"is not the source of {detector.name} that {path} ran."
        if file.is_file():
            if not has_text_digest(file, stated):
                raise EvidenceError(f"{file} {problem}", checks.FORCE_REPRO)
            continue
        installed = [Path(folder, name) for folder in sys.path if Path(folder, name).is_file()]
        if not installed:
            raise UnavailableError(
                f"{name}, the source of {detector.name}, is not here.",
                "Put it back in the project, or install its package.",
            )
        if not has_text_digest(installed[0], stated):
            raise StaleError(f"The installed {name} {problem}", checks.FORCE_REPRO)


def require_recordings(project: Project, name: str, source: Source | None) -> None:
    """Refuse recordings that are not the ones that were analysed.

    Args:
        project: The project.
        name: A fetched folder or a lab's table, relative to the project.
        source: What a report says about it, if there is a report.
    """
    path = project.path(name)
    if not path.exists():
        raise UnavailableError(f"{path} is not here.", checks.PULL)
    if not isinstance(source, TableSource):
        if source is None or isinstance(source, PinnedSource):
            pins.verify_checkout(path)
        return
    if not (path.is_file() and file_digest(path) == source.source_file_sha256):
        raise EvidenceError(f"{path} is not the table that the reports name.", checks.RESTORE)
    for stage in project.stages:
        if stage.command.job == IMPORT and stage.command.output == name:
            _require_exports(project, stage, path, source)


def _require_exports(project: Project, stage: Stage, table: Path, source: TableSource) -> None:
    exports, hand_coded = project.path(stage.command.path), project.hand_coded(stage)
    labels = (
        [inside(hand_coded, path.name) for path in tracked_in(hand_coded)] if hand_coded else []
    )
    for path in (exports, *labels):
        if not path.exists():
            raise UnavailableError(f"{path} is not here.", checks.PULL)
    files = [*(inside(exports, name) for name in files_under(exports)), *labels]
    hashes = {file: file_digest(file) for file in files if file.is_file()}
    lost = [sha[:12] for sha in source.exports_sha256 if sha not in hashes.values()]
    if lost:
        unknown = [file.name for file, sha in hashes.items() if sha not in source.exports_sha256]
        raise EvidenceError(
            f"{project.root} no longer holds the files with SHA-256 {listing(lost)}, "
            f"which {table} was imported from. New or changed there: {listing(unknown)}.",
            "If you meant that, run `dvc repro --force`. Otherwise put the earlier files back.",
        )
    cited = source.coding.plan_fingerprints_sha256 if source.coding else []
    folder = exports if (exports / PLAN).exists() else project.root  # Release 0.2 used the first.
    if cited and not set(cited) <= set(read_plan(folder).fingerprints):
        raise EvidenceError(
            f"{folder / PLAN} is not the plan that the labels were made under.", "Put that back."
        )
