"""Verifying frozen reports and suites, with nothing but their own files.

In order of trust:

1. A document's content gives its fingerprint.
2. Its source is the pinned one, or carries the specification that it names.
3. A manifest lists exactly its family's members, inside its folder, with their fingerprints.
4. Each member's kind, source and settings fit its role.
5. The flat summaries follow from the members.
6. A predictions file has the SHA-256 that its report states.
7. The installed code is the code that built the report.
"""

import os
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from gazeforge.errors import EvidenceError
from gazeforge.evidence import suite
from gazeforge.evidence.checks import StaleError, UnavailableError, Verdict
from gazeforge.evidence.documents import Document
from gazeforge.evidence.fingerprints import file_digest
from gazeforge.evidence.headline import summary_files
from gazeforge.evidence.paths import inside
from gazeforge.evidence.reports import FINGERPRINT, REBUILD, load_report, predictions_name
from gazeforge.evidence.roles import LEADERBOARD, ROLES
from gazeforge.evidence.software import code_digest, code_of

PULL = "Get it with `dvc pull`, or rebuild it with `dvc repro`."
REPAIR = (
    "Restore it with `dvc checkout --force`. If it comes back wrong, DVC's cache or remote is "
    "corrupt: see 'A corrupt cache or remote' in the verification manual."
)
_MEMBER_FILES = {role.file for role in ROLES.values() if role is not LEADERBOARD}


def predictions_path(report_path: Path) -> Path:
    return inside(report_path.parent, predictions_name(report_path.name))


def require_predictions(report_path: Path, report: Document) -> Path:
    path = predictions_path(report_path)
    if not path.is_file():
        raise UnavailableError(f"{path} is not here. {PULL}")
    if (found := file_digest(path)) != (stated := report["predictions"]["sha256"]):
        raise EvidenceError(
            f"{path} has changed: its report states the SHA-256 {stated[:12]}, found "
            f"{found[:12]}. {REPAIR}"
        )
    return path


def check_report(verdict: Verdict, path: Path) -> None:
    with verdict.that(path, "matches its fingerprint and names a sound source"):
        report = load_report(inside(path.parent, path.name))
        suite.require_source(report["protocol"]["source"], path)
        _require_card(path, report)
        verdict.reports[path] = report
    if path not in verdict.reports:
        return
    with verdict.that(path.with_name(predictions_name(path.name)), "has its report's SHA-256"):
        require_predictions(path, report)
    with verdict.that(path, "was built by the installed code"):
        code = code_of(report["kind"], report["protocol"]["source"]["family"])
        if report["software"]["code_sha256"] != code_digest(code):
            raise StaleError(
                f"{path} was built by other code (GazeForge {report['software']['gazeforge']}). "
                "Run it again (in a project, `dvc repro --force`), or install that code."
            )


def _require_card(path: Path, report: Document) -> None:
    spec = report["protocol"]["source"].get("specification", {})
    for key in {"dataset_status", "annotation_origin"}.intersection(spec):
        if report["benchmark"][key] not in spec[key].lower():
            raise EvidenceError(f"{path}: its {key} is not its specification's. {REBUILD}")


def check_suite(verdict: Verdict, folder: Path) -> None:
    with verdict.that(folder, "the manifest matches its fingerprint and lists every member"):
        verdict.manifests[folder] = manifest = suite.load_manifest(folder)
    if folder not in verdict.manifests:
        return
    sealed = {}
    for entry in manifest["reports"]:
        check_report(verdict, path := folder / entry["path"])
        if report := verdict.reports.get(path):
            with verdict.that(path, f"is the sealed report, and fits its role {entry['name']!r}"):
                suite.require_sealed(path, report, entry)
                suite.require_fit(ROLES[entry["name"]], report, manifest, path)
                sealed[entry["name"]] = report
    if len(sealed) == len(manifest["reports"]):
        with verdict.that(folder, "the dataset card and flat summaries follow from the reports"):
            _require_summaries(folder, manifest, sealed)


def _require_summaries(folder: Path, manifest: Document, reports: dict[str, Document]) -> None:
    listed = [folder / entry["path"] for entry in manifest["reports"]]
    for path in set(members_present(folder)).difference(listed):
        raise EvidenceError(
            f"{path} is named like a member, but is not in the manifest. Remove it."
        )
    if manifest["benchmark"] != reports["primary"]["benchmark"]:
        raise EvidenceError(f"{folder}: the manifest's dataset card is not the reports'. {REBUILD}")
    for name, content in summary_files(manifest["source"]["family"], reports).items():
        if not (path := inside(folder, name)).is_file():
            continue  # They are conveniences: an archive may keep the reports alone.
        if (
            path.stat().st_size > 2 * len(content)
            or path.read_bytes().replace(b"\r", b"") != content
        ):
            raise EvidenceError(f"{path} does not hold the reports' numbers. {REBUILD}")


def check_any(verdict: Verdict, path: Path) -> None:
    (check_suite if path.is_dir() else check_report)(verdict, path)


def discover(path: Path) -> Iterator[Path]:
    """The suite folders, finished or not, and the single reports at or under a path."""
    if not path.is_dir():
        yield path.parent if path.name in suite.MANIFESTS.values() else path
        return
    for parent, folders, files in os.walk(path):
        copies = "pages" if "index.html" in files else None  # A report site's.
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name != copies)
        is_suite = not {*suite.MANIFESTS.values(), *_MEMBER_FILES}.isdisjoint(files)
        if is_suite:
            yield Path(parent)
        others = set(files) - {*suite.MANIFESTS.values(), *_MEMBER_FILES}
        yield from (Path(parent, n) for n in sorted(others) if _is_report(Path(parent, n)))


def _is_report(path: Path) -> bool:
    """Either mark will do, so that damage to one cannot hide a report."""
    if path.suffix != ".json" or path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(80)
        file.seek(max(path.stat().st_size - 200, 0))
        return FINGERPRINT.encode() in file.read() or (
            b"format_version" in head and b"kind" in head
        )


def validate_suite(
    path: str | PathLike[str], *, manifest_only: bool = False, family: str | None = None
) -> Document:
    """Check a frozen suite and summarise it, or raise `EvidenceError` with every cause.

    `family` insists on a `lund2013` or a `native` suite.
    """
    folder = Path(path).parent if Path(path).is_file() else Path(path)
    if manifest_only:
        manifest = suite.load_manifest(folder)
    else:
        check_suite(verdict := Verdict(), folder)
        verdict.raise_failures()
        manifest = verdict.manifests[folder]
    if family not in (None, found := manifest["source"]["family"]):
        raise EvidenceError(
            f"{folder} is a {found} suite, not a {family} one. Use `gazeforge verify`."
        )
    return {
        suite.SUITE_FINGERPRINT: manifest[suite.SUITE_FINGERPRINT],
        "reports_verified": not manifest_only,
        "report_count": len(manifest["reports"]),
        "reports": manifest["reports"],
    }


def members_present(folder: Path) -> list[Path]:
    """The files in a folder that are named as a suite's members are."""
    return [folder / name for name in sorted(_MEMBER_FILES) if (folder / name).exists()]
