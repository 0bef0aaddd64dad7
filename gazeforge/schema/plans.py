"""A plan for coding by hand: the classes, the excerpts, and who codes which."""

from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta

from gazeforge.errors import EvidenceError, InputError
from gazeforge.schema.records import Record, from_json
from gazeforge.schema.stored import read_stamped

PLAN, LABELS = "annotation/plan.json", "labels"  # Beside each other, as in a project.
EXPORTS = "exports"
PLAN_FINGERPRINT = "plan_fingerprint_sha256"
AnnotatorName = Annotated[str, Meta(pattern=r"^\w([\w .-]{0,58}\w)?\Z")]  # It names a file too.


class Excerpt(Record, frozen=True, kw_only=True):
    """A stretch of one trial.

    Attributes:
        id: Its number in the plan, from 1.
        round: How many times the plan had been extended when it was added.
        start_ms: The time of its first sample.
        end_ms: That of its last.
        samples_sha256: The hash of its times and gaze.
        draft: A detector's labels to start from, as each event's first sample and class.
    """

    id: int
    round: int
    participant_id: str
    trial_id: str
    stimulus_type: str | None
    start_ms: float
    end_ms: float
    seconds: float
    samples_sha256: str
    draft: list[tuple[int, str]] | None = None


class Plan(Record, frozen=True, kw_only=True):
    """What is coded. Extending it only adds excerpts and annotators.

    Attributes:
        table: The path of the samples, from the folder that holds the plan and the labels.
        data_origin: "synthetic" if the samples are simulated.
        classes: Each class with its definition, in the order of their keys on the page.
        started_from: The detector whose labels annotators correct, if any.
        orders: The ids of each annotator's excerpts, in the order in which they get them.
        earlier_fingerprints_sha256: The plan's fingerprint before each extension.
    """

    format_version: int
    table: str
    data_origin: str | None
    rate_hz: float
    seed: int
    excerpt_s: float
    shared: float
    classes: dict[str, str]
    started_from: str | None
    excerpts: list[Excerpt]
    orders: dict[AnnotatorName, list[int]]
    earlier_fingerprints_sha256: list[str]
    plan_fingerprint_sha256: str

    @property
    def fingerprints(self) -> list[str]:
        """That of each round, which labels cite."""
        return [*self.earlier_fingerprints_sha256, self.plan_fingerprint_sha256]

    def excerpts_of(self, annotator: str) -> list[Excerpt]:
        """List an annotator's work.

        Args:
            annotator: Their name.

        Returns:
            Their excerpts, in their own order.
        """
        by_id = {excerpt.id: excerpt for excerpt in self.excerpts}
        return [by_id[number] for number in self.orders[annotator]]

    def annotators_of(self, excerpt: Excerpt) -> list[str]:
        """Say who codes an excerpt.

        Args:
            excerpt: One of the plan's.

        Returns:
            Their names.
        """
        return [name for name, order in self.orders.items() if excerpt.id in order]


def read_plan(folder: Path) -> Plan:
    """Read a plan, and refuse one that was edited.

    Args:
        folder: A project, or another folder with a plan and labels.

    Returns:
        The plan.
    """
    path = folder / PLAN
    if not path.exists():
        raise InputError(
            f"There is no plan at {path}. Make one with `gazeforge annotate plan`, name the "
            "project with --folder, or bring a lost plan back with `gazeforge annotate restore`."
        )
    return read_plan_file(path)


def read_plan_file(path: Path) -> Plan:
    """Read a plan that lies anywhere.

    Args:
        path: Its file.

    Returns:
        The plan, unless it was edited.
    """
    try:
        return from_json(read_stamped(path, PLAN_FINGERPRINT), Plan)
    except (EvidenceError, msgspec.ValidationError) as error:
        raise EvidenceError(
            getattr(error, "problem", f"{path} is no plan: {error}."),
            "Put the plan back as it was. To add to it, use `gazeforge annotate plan --extend`.",
        ) from None
