"""The report envelope: stamping it, freezing it and loading it again."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from gazeforge.errors import EvidenceError
from gazeforge.evidence.documents import Document, json_bytes, plain, read_json
from gazeforge.evidence.fingerprints import digest, require_stamp, stamped
from gazeforge.evidence.roles import KINDS
from gazeforge.evidence.writing import Publish, reserve

FORMAT_VERSION = 1
FINGERPRINT = "report_fingerprint_sha256"
REBUILD = "Restore it from Git, or build it again (in a project, with `dvc repro`)."
_SECTIONS = ("benchmark", "protocol", "software", "metrics", "predictions")


class Report(dict[str, Any]):
    """A report's JSON, which keeps the bytes of its predictions file at hand until it is frozen."""

    predictions_file: bytes | None = None


def build_report(kind: str, predictions_file: bytes, **sections: Mapping[str, Any]) -> Report:
    predictions = {
        "sha256": digest(predictions_file),
        "md5": digest(predictions_file, "md5"),  # What dvc.lock must hold.
        "size_bytes": len(predictions_file),
    }
    body = {"format_version": FORMAT_VERSION, "kind": kind, **sections, "predictions": predictions}
    report = Report(stamped(plain(body), FINGERPRINT))
    report.predictions_file = predictions_file
    return report


def predictions_name(report_name: str) -> str:
    return f"{report_name.removesuffix('.json')}.predictions.parquet"


def report_files(name: str, report: Mapping[str, Any]) -> dict[str, bytes]:
    """What freezing writes, the report last. An inconsistent report is refused."""
    require_stamp(report, FINGERPRINT, name, "Run the analysis again; do not edit its report.")
    predictions = getattr(report, "predictions_file", None)
    beside = {predictions_name(name): predictions} if predictions else {}
    return {**beside, name: json_bytes(report)}


@contextmanager
def reserve_report(path: Path, overwrite: bool, inputs: Iterable[Path] = ()) -> Iterator[Publish]:
    names = [path.name, predictions_name(path.name)]
    with reserve(path.parent, names, overwrite=overwrite, inputs=inputs) as publish:
        yield publish


def freeze_benchmark_report(
    report: Any, path: str | PathLike[str], *, overwrite: bool = False
) -> Path:
    """Write a report, or the report of a result, with its predictions file beside it."""
    path = Path(path)
    files = report_files(path.name, getattr(report, "report", report))
    with reserve_report(path, overwrite) as publish:
        publish(files)
    return path


def read_stamped(path: Path, key: str) -> Document:
    """A stored document of a known format whose content gives its fingerprint."""
    if not path.exists():
        raise EvidenceError(f"{path} is missing. {REBUILD}")
    document = read_json(path)
    if key not in document:
        raise EvidenceError(f"{path} has no {key}: it is damaged, or another kind of file.")
    require_stamp(document, key, path, REBUILD)
    if (found := document.get("format_version")) != FORMAT_VERSION:
        raise EvidenceError(
            f"{path} has format_version {found!r}; this GazeForge reads {FORMAT_VERSION}. "
            "Install a newer one."
        )
    return document


def load_report(path: str | PathLike[str]) -> Document:
    """Read a frozen report, refusing one that does not match its fingerprint."""
    report = read_stamped(Path(path), FINGERPRINT)
    if report.get("kind") not in KINDS or not all(type(report.get(s)) is dict for s in _SECTIONS):
        raise EvidenceError(f"{path} lacks a known kind or one of a report's sections. {REBUILD}")
    return report
