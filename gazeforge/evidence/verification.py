"""Checking whatever evidence lies under a path."""

from collections.abc import Sequence
from pathlib import Path

from gazeforge.errors import EvidenceError
from gazeforge.evidence.checks import FAILED, NOT_CHECKED, STALE, Verdict
from gazeforge.evidence.discovery import discover
from gazeforge.evidence.dvc_project import is_project
from gazeforge.evidence.verify_detection import check_detection
from gazeforge.evidence.verify_projects import check_project, protect_edited_tables
from gazeforge.evidence.verify_reports import RECOMPUTE_OR_RUN_AGAIN
from gazeforge.evidence.verify_suites import check_evidence
from gazeforge.schema.provenance import PROVENANCE


def check_chain(
    path: Path, strict: bool = False, recompute: bool = False, data: Sequence[Path] = ()
) -> Verdict:
    """Make all checks but that of a signature.

    Args:
        path: A project, a suite, a report, a folder of those, or `detect`'s folder.
        strict: Whether stale and unchecked parts fail too.
        recompute: Whether to derive every score again, and to replay all that needs no fit.
        data: The recordings for that, where no project names them.

    Returns:
        The verdict.
    """
    verdict = Verdict(strict)
    if is_project(path):
        check_project(verdict, path)
    elif path.name == PROVENANCE:
        check_detection(verdict, path.parent)
    else:
        for found in discover(path):
            if found != path and is_project(found):
                check_project(verdict, found)
            else:
                check_evidence(verdict, found)
    if not verdict.checks and (path / PROVENANCE).exists():
        check_detection(verdict, path)
    if not verdict.checks:
        with verdict.that(path, path, ""):
            raise EvidenceError(f"{path} holds no project, suite or report.", "Name one that does.")
    elif recompute or (strict and _replay_could_clear(verdict)):
        from gazeforge.evidence.recompute import check_numbers  # Only this needs pandas.

        check_numbers(verdict, list(data))
    for project in verdict.projects:
        protect_edited_tables(verdict, project)
    return verdict


def _replay_could_clear(verdict: Verdict) -> bool:
    open_checks = verdict.having(FAILED, STALE, NOT_CHECKED)
    return {check.remedy for check in open_checks} == {RECOMPUTE_OR_RUN_AGAIN}
