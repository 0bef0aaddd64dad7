"""Sorting the checks of a path by the evidence that they bear on, before anything is shown."""

from dataclasses import dataclass
from pathlib import Path

from gazeforge.errors import InputError
from gazeforge.evidence.checks import FAILED, Check, Verdict
from gazeforge.evidence.discovery import discover
from gazeforge.evidence.dvc_project import is_project
from gazeforge.evidence.verification import check_chain
from gazeforge.evidence.verify_reports import check_report
from gazeforge.evidence.verify_suites import check_evidence, members_present
from gazeforge.schema.suites import MANIFEST_ENDING

VERIFIED, INCOMPLETE = "verified", "incomplete"


@dataclass(frozen=True)
class Finding:
    """A suite or single report with its checks. A suite's members are findings of their own."""

    path: Path
    checks: list[Check]
    members: list["Finding"]

    @property
    def status(self) -> str:
        """Verified, failed or incomplete."""
        if self.path.is_dir() and not any(self.path.glob(f"*{MANIFEST_ENDING}")):
            return INCOMPLETE
        return FAILED if any(check.status == FAILED for check in self.checks) else VERIFIED


def survey(path: Path) -> tuple[Verdict, list[Finding]]:
    """Verify all the evidence under a path.

    Args:
        path: A project, a suite, a report, or a folder of them.

    Returns:
        The verdict on all of it, and each piece of evidence, suites first.
    """
    if is_project(path) and not (path / "dvc.lock").exists():  # No stage has run: judge none.
        verdict = Verdict()
        for found in discover(path):
            check_evidence(verdict, found)
    else:
        verdict = check_chain(path)
    findings = [_finding(found, verdict) for found in verdict.evidence if found.exists()]
    if not findings:
        raise InputError(f"{path} holds no suite or report. Name a folder that does.")
    return verdict, sorted(findings, key=lambda finding: not finding.members)


def _finding(path: Path, verdict: Verdict) -> Finding:
    members = []
    if path in verdict.manifests:
        members = [path / entry.path for entry in verdict.manifests[path].reports]
    elif path.is_dir():  # Without a sound manifest, each report can still stand by itself.
        members = members_present(path)
        for member in members:
            check_report(verdict, member)
    bearing = {path, *members}
    checks = [check for check in verdict.checks if not check.about or bearing & set(check.about)]
    return Finding(path, checks, [_finding(member, verdict) for member in members])
