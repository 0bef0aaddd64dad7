"""Comparing two reports or suites: did one reproduce the other?"""

import math
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from gazeforge.errors import InputError
from gazeforge.evidence.checks import Verdict
from gazeforge.evidence.documents import Document, differences, well_formed
from gazeforge.evidence.headline import DEFAULT_TOLERANCE, headline_scores
from gazeforge.evidence.verify_reports import check_any, discover

SECTIONS = ("source", "protocol", "software", "scores")
# A table saved again, or imported with another Parquet library, still holds the same samples.
_FILE_IDENTITY = ("source_file_sha256", "source_file_md5", "source_file_size_bytes")

Change = tuple[str, Any, Any]


@dataclass(frozen=True)
class Difference:
    tolerance: float
    changes: dict[str, list[Change]] = field(default_factory=lambda: {s: [] for s in SECTIONS})

    @property
    def largest_score_change(self) -> float:
        return max(map(distance, self.changes["scores"]), default=0.0)

    @property
    def reproduced(self) -> bool:
        same_question = not (self.changes["source"] or self.changes["protocol"])
        return same_question and self.largest_score_change <= self.tolerance

    def as_json(self) -> Document:
        return {"reproduced": self.reproduced, "tolerance": self.tolerance, **self.changes}


def distance(change: Change) -> float:
    _, a, b = change
    return math.inf if a is None or b is None else round(abs(a - b), 9)


def load_evidence(path: Path) -> dict[Path, Document]:
    """The reports at a path, in a suite's order. Any failed check is an error."""
    verdict = Verdict()
    for found in discover(path):
        check_any(verdict, found)
    verdict.raise_failures()
    if not verdict.reports:
        raise InputError(f"{path} holds no suite or report. Name one that does.")
    return verdict.reports


def diff_evidence(
    a: str | PathLike[str], b: str | PathLike[str], *, tolerance: float = DEFAULT_TOLERANCE
) -> Difference:
    """Compare source, protocol and software exactly, and pooled scores within a tolerance."""
    left, right = _by_name(Path(a)), _by_name(Path(b))
    result = Difference(tolerance)
    if left.keys() != right.keys():
        result.changes["protocol"].append(("reports", list(left), list(right)))
    for name in filter(right.__contains__, left):
        with well_formed(name or a):
            views = _views(left[name]), _views(right[name])
            for section, changes in result.changes.items():
                for place, x, y in differences(views[0][section], views[1][section]):
                    change = (f"{name} {place}".strip() if section == "scores" else place, x, y)
                    if change not in changes:
                        changes.append(change)
    return result


def _by_name(path: Path) -> dict[str, Document]:
    return {
        found.relative_to(path if path.is_dir() else path.parent).as_posix()
        * (found != path): report
        for found, report in load_evidence(path).items()
    }


def _views(report: Document) -> dict[str, Document]:
    protocol = dict(report["protocol"], kind=report["kind"])
    source = protocol.pop("source")
    parts = [
        {key: value for key, value in part.items() if key not in _FILE_IDENTITY}
        for part in source.get("datasets", [source])
    ]
    return {
        "source": parts[0] if len(parts) == 1 else {"datasets": parts},
        "protocol": protocol,
        "software": report["software"],
        "scores": dict(headline_scores(report)),
    }
