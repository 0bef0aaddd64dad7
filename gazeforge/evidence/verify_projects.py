"""Verifying a whole project: all the evidence in it, its pipeline, and its recordings."""

from dataclasses import replace
from pathlib import Path

from gazeforge.evidence import checks
from gazeforge.evidence.checks import FAILED, PASSED, Verdict
from gazeforge.evidence.discovery import discover
from gazeforge.evidence.dvc_project import FETCH, IMPORT, Project, Stage, is_project
from gazeforge.evidence.verify_inputs import own_inputs, require_inputs, require_recordings
from gazeforge.evidence.verify_pipeline import LockAudit
from gazeforge.evidence.verify_suites import check_evidence
from gazeforge.files.hashes import file_digest
from gazeforge.schema.sources import Source


def check_project(verdict: Verdict, root: Path) -> None:
    """Add a project's checks.

    Args:
        verdict: Where they go.
        root: The project's folder. What `.dvcignore` lists, and any project inside, is left out.
    """
    with verdict.that(checks.PIPELINE, root / "dvc.lock", "the pipeline's files are readable"):
        project = Project.read(root)
        staged = [project.path(s.command.evidence) for s in project.stages if s.command.evidence]
        archived = [project.path(name) for name in project.params.archived]
        recordings = project.recordings()
        found = list(discover(root, project.is_excluded))
        resting = [project.reports_resting_on(stage) for stage in project.stages]
    if verdict.last_status != PASSED:
        for path in discover(root):
            if not is_project(path):
                check_evidence(verdict, path)
        return
    verdict.projects.append(project)
    for path in archived:
        if path.exists() and not any(report.is_relative_to(path) for report in recordings):
            verdict.archived.append(path)
    for path in dict.fromkeys([*staged, *found]):
        if path == root or not is_project(path):
            check_evidence(verdict, path)

    audit = LockAudit(project)
    for stage, about in zip(project.stages, resting, strict=True):
        _check_stage(verdict, audit, stage, about)
    for name, source in _sources(verdict, project).items():
        about = [report for report, used in recordings.items() if used == root / name]
        claim = "holds the recordings that were analysed"
        with verdict.that(checks.RECORDINGS, root / name, claim, about):
            require_recordings(project, name, source)


def protect_edited_tables(verdict: Verdict, project: Project) -> None:
    """Keep a remedy from destroying a table that was edited by hand: DVC deletes what it rebuilds.

    Args:
        verdict: Its checks' remedies are amended.
        project: One of its projects.
    """
    for stage in project.stages:
        record = stage.tracked.get(stage.command.output) if stage.command.job == IMPORT else None
        table = project.root / stage.command.output
        advising = [index for index, c in enumerate(verdict.checks) if "dvc repro" in c.detail]
        if record and advising and table.is_file() and file_digest(table, "md5") != record.digest:
            for index in advising:
                check = verdict.checks[index]
                remedy = f"First move {table} out of the project: DVC has no copy of it as it is."
                verdict.checks[index] = replace(check, remedy=f"{remedy} {check.remedy}".strip())


def _check_stage(verdict: Verdict, audit: LockAudit, stage: Stage, about: list[Path]) -> None:
    project, subject = audit.project, f"{audit.lock}, stage {stage.name}"
    path = project.root / (stage.command.report or "")
    report = verdict.reports.get(path)
    claim = "matches dvc.yaml, params.yaml and its files"
    with verdict.that(checks.PIPELINE, subject, claim, about):
        audit.require_current(stage, own_inputs(project, report))
    if report and verdict.last_status != FAILED:  # Otherwise the cause has been named already.
        claim = "its report has the project's settings, source and detectors"
        with verdict.that(checks.PIPELINE, subject, claim, about):
            require_inputs(project, stage, path, report)


def _sources(verdict: Verdict, project: Project) -> dict[str, Source | None]:
    """The recordings that stages fetch or analyse, each with what a report says about it."""
    sources: dict[str, Source | None] = {}
    for command in (stage.command for stage in project.stages):
        report = verdict.reports.get(project.root / (command.report or ""))
        if report:
            sources[command.path] = report.protocol.source
        elif command.job == FETCH:
            sources.setdefault(command.path, None)
    return sources
