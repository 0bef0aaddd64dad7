"""Finding the evidence under a path, and verifying each piece before anything is shown."""

from dataclasses import dataclass
from pathlib import Path

from gazeforge.analyses.verification import find_recordings
from gazeforge.errors import InputError
from gazeforge.evidence.checks import FAILED, Verdict
from gazeforge.evidence.dvc_project import Project, is_project
from gazeforge.evidence.suite import MANIFESTS
from gazeforge.evidence.verify_project import Audit
from gazeforge.evidence.verify_reports import check_any, check_report, discover, members_present


@dataclass(frozen=True)
class Finding:
    """A suite or single report with its checks. A suite's members are findings of their own."""

    path: Path
    verdict: Verdict
    members: list["Finding"]

    @property
    def status(self) -> str:
        if self.path.is_dir() and not any((self.path / n).exists() for n in MANIFESTS.values()):
            return "incomplete"
        return "failed" if self.verdict.having(FAILED) else "verified"


def survey(path: Path) -> list[Finding]:
    audit, unreadable = None, Verdict()
    if is_project(path) and (path / "dvc.lock").exists():
        with unreadable.that(path / "dvc.lock", "the pipeline's files are readable"):
            audit = Audit(Project.read(path))
    findings = []
    for found in audit.all_evidence() if audit else filter(Path.exists, discover(path)):
        verdict = Verdict(checks=unreadable.having(FAILED))
        if audit and found in audit.evidence.values():
            audit.check(
                verdict, [s for s in audit.project.stages if audit.evidence[s.name] == found]
            )
        else:
            check_any(verdict, found)
        find_recordings(verdict)
        findings.append(Finding(found, verdict, _members(found, verdict)))
    if not findings:
        raise InputError(f"{path} holds no suite or report. Name a folder that does.")
    return sorted(findings, key=lambda finding: not finding.members)  # Suites first.


def _members(folder: Path, suite: Verdict) -> list[Finding]:
    """A member fails on its own checks, and on whatever its suite's checks say about it."""
    if not folder.is_dir():
        return []
    listed = [entry["path"] for entry in suite.manifests.get(folder, {}).get("reports", [])]
    members = []
    for path in [folder / name for name in listed] or members_present(folder):
        verdict = Verdict(recordings=suite.recordings)
        check_report(verdict, path)
        stage = f", stage {path.stem}"
        against = [
            c for c in suite.having(FAILED) if c.subject == str(path) or c.subject.endswith(stage)
        ]
        verdict.checks += [check for check in against if check not in verdict.checks]
        members.append(Finding(path, verdict, []))
    return members
