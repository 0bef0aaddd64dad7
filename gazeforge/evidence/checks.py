"""The outcome of verification: a list of checks, each passed, failed, stale or not checked."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from gazeforge.errors import EvidenceError, GazeForgeError
from gazeforge.evidence.documents import Document, well_formed

PASSED, FAILED, STALE, NOT_CHECKED = "passed", "failed", "stale", "not checked"
STATUSES = (PASSED, FAILED, STALE, NOT_CHECKED)


class StaleError(GazeForgeError):
    """The evidence holds together, but other code built it."""

    status = STALE


class UnavailableError(GazeForgeError):
    """The check needs data that is not here."""

    status = NOT_CHECKED


class Check(NamedTuple):
    status: str
    subject: str
    detail: str

    def __str__(self) -> str:
        told = self.detail if self.subject in self.detail else f"{self.subject}: {self.detail}"
        return f"{self.status:<11} {told}"


@dataclass(repr=False)
class Verdict:
    """Checks in the order they ran, with the documents that matched their fingerprints."""

    strict: bool = False
    checks: list[Check] = field(default_factory=list)
    manifests: dict[Path, Document] = field(default_factory=dict)
    reports: dict[Path, Document] = field(default_factory=dict)
    recordings: dict[Path, Path] = field(default_factory=dict)  # What each report was built from.

    @contextmanager
    def that(self, subject: object, claim: str) -> Iterator[None]:
        """Record the claim as passed, unless the block raises the reason why not."""
        status = PASSED
        try:
            with well_formed(subject):
                yield
        except (GazeForgeError, OSError) as error:
            status = getattr(error, "status", FAILED)
            claim = str(error)
        self.checks.append(Check(status, str(subject), claim))

    def having(self, *statuses: str) -> list[Check]:
        return [check for check in self.checks if check.status in statuses]

    def raise_failures(self) -> None:
        if failures := self.having(FAILED):
            raise EvidenceError("\n".join(check.detail for check in failures))

    @property
    def ok(self) -> bool:
        return not self.having(FAILED, *([STALE, NOT_CHECKED] if self.strict else []))

    def __bool__(self) -> bool:
        return self.ok

    def conclusion(self) -> str:
        counts = (f"{len(found)} {status}" for status in STATUSES if (found := self.having(status)))
        cards = [report["benchmark"] for report in self.reports.values()]
        synthetic = any(card.get("dataset_status") == "synthetic" for card in cards)
        note = " The data are synthetic." if synthetic else ""
        return f"{'Verified' if self.ok else 'NOT verified'}: {', '.join(counts)}.{note}"

    def as_json(self) -> Document:
        return {"ok": self.ok, "strict": self.strict, "checks": [c._asdict() for c in self.checks]}

    def __repr__(self) -> str:
        return "\n".join([*map(str, self.checks), self.conclusion()])
