"""`gazeforge annotate review`: where annotators disagree, and the consensus that settles it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from typing_extensions import override

from gazeforge.annotation.coding import OPEN, Coding, EditError, status_of
from gazeforge.annotation.desk import Desk, load_excerpts, origin_of
from gazeforge.annotation.folders import folder_to_code_in, folder_to_read
from gazeforge.annotation.labels_file import LabelsFile, labels_path, require_free_name
from gazeforge.annotation.store import Store
from gazeforge.errors import InputError
from gazeforge.files.documents import JsonObject
from gazeforge.files.hashes import digest
from gazeforge.files.paths import AnyPath
from gazeforge.files.writing import Publish
from gazeforge.readers.coded_excerpts import CodedExcerpt
from gazeforge.readers.consensus import Opinions
from gazeforge.samples.arrays import Array, changes, runs
from gazeforge.schema.labels import CONSENSUS
from gazeforge.schema.plans import read_plan

WAITING = "waiting for an annotator"
_LISTED = ["excerpt", "participant_id", "trial_id", "start_ms", "duration_ms", "labels", "settled"]


@dataclass
class _Case:
    """An excerpt under review.

    Attributes:
        finished: The annotators' rows.
        stored: The reviewer's rows.
        opinions: What the annotators say.
        agreed: That as codes, open where they differ.
        consensus: What follows from all of it.
    """

    finished: Mapping[str, CodedExcerpt]
    stored: CodedExcerpt | None
    opinions: Opinions
    agreed: Coding
    consensus: Coding


class ReviewDesk(Desk):
    """The excerpts that several annotators have finished. More join as they finish them.

    Args:
        name: Who settles them. With none, nothing is written.
        store: Where the consensus goes.
        annotators: Where each one's labels are.
    """

    task = "Review"

    def __init__(self, name: str, store: Store, annotators: Mapping[str, Store]) -> None:
        super().__init__(name, store, [])
        self.annotators = annotators
        self._cases: dict[int, _Case] = {}
        self._waiting: set[int] = set()  # An annotator has taken these up again.
        self.refresh()

    @override
    def refresh(self) -> None:
        finished: dict[int, dict[str, CodedExcerpt]] = {}
        for who, store in self.annotators.items():
            for number, excerpt in store.stored().items():
                if excerpt.is_finished:
                    finished.setdefault(number, {})[who] = excerpt
        stored, known = self.store.stored(), set(self._cases)
        self._waiting = set(known)
        for number, theirs in sorted(finished.items()):
            planned = self.plan.annotators_of(self.store.shown[number].excerpt)
            # One who joins later must not hold up what has been reviewed already.
            if len(theirs) > 1 and (theirs.keys() >= set(planned) or number in stored):
                self._waiting.discard(number)
                self._update(number, theirs, stored.get(number))
        new = sorted(self._cases.keys() - known, key=lambda n: (-self._longest_dispute(n), n))
        self.shown = [*self.shown, *(self.store.shown[number] for number in new)]

    def _update(
        self, number: int, finished: Mapping[str, CodedExcerpt], stored: CodedExcerpt | None
    ) -> None:
        case = self._cases.get(number)
        if case and (case.finished, case.stored) == (finished, stored):
            return
        opinions = Opinions(finished, self.store.shown[number].timestamp_ms)
        labels, is_final = opinions.consensus(stored)
        basis = digest(opinions.on(slice(None)).encode())
        consensus = Coding(self.store.encode(labels), is_final, basis)
        agreed = Coding(self.store.encode(opinions.agreed))
        if self.name and is_final and not (stored and opinions.is_settled_by(stored)):
            with self.store.file.claimed() as publish:  # All agree, so it needs no visit.
                self.store.save(number, consensus, publish, opinions.on)
            stored = self.store.stored()[number]
        self._cases[number] = _Case(finished, stored, opinions, agreed, consensus)

    def _longest_dispute(self, number: int) -> int:
        spans = _spans(self._cases[number].agreed.codes == OPEN)
        return max((stop - first for first, stop in spans), default=0)

    def _case(self, place: int) -> _Case:
        return self._cases[self.shown[place].excerpt.id]

    @override
    def statuses(self) -> list[str]:
        statuses = []
        for number in (shown.excerpt.id for shown in self.shown):
            case = self._cases[number]
            is_started = case.stored or case.consensus.is_finished
            status = status_of(case.consensus if is_started else None)
            statuses.append(WAITING if number in self._waiting else status)
        return statuses

    @override
    def coding(self, place: int) -> Coding:
        return self._case(place).consensus

    @override
    def lanes(self, place: int) -> Mapping[str, Coding]:
        labels = self._case(place).opinions.labels
        return {name: Coding(self.store.encode(said)) for name, said in labels.items()}

    @override
    def save(self, place: int, coding: Coding, publish: Publish) -> None:
        number = self.shown[place].excerpt.id
        if number in self._waiting:
            raise EditError("An annotator has taken this excerpt up again, and must finish first.")
        self.store.save(number, coding, publish, self._case(place).opinions.on, self.name)
        self._update(number, self._case(place).finished, self.store.stored()[number])

    @override
    def state(self, place: int) -> JsonObject:
        agreed, settled = self._case(place).agreed.codes, self.coding(place).codes
        overruled = self._describe(place, _spans((agreed != OPEN) & (settled != agreed)))
        found = {"disagreements": self.disagreements(place), "overruled": overruled}
        return super().state(place) | found

    def disagreements(self, place: int) -> list[JsonObject]:
        """List where an excerpt's annotators differ.

        Args:
            place: The excerpt's.

        Returns:
            Each stretch, longest first, with what each annotator called it.
        """
        spans = _spans(self._case(place).agreed.codes == OPEN)
        return self._describe(place, sorted(spans, key=lambda span: span[0] - span[1]))

    def _describe(self, place: int, spans: Sequence[tuple[int, int]]) -> list[JsonObject]:
        shown, case = self.shown[place], self._case(place)
        return [
            {
                "first": first,
                "stop": stop,
                "start_ms": round(shown.timestamp_ms[first], 3),
                "duration_ms": round((stop - first) * 1000 / shown.samples.rate_hz, 1),
                "labels": case.opinions.on(slice(first, stop)),
                "settled": OPEN not in case.consensus.codes[first:stop],
            }
            for first, stop in spans
        ]

    def table(self) -> pd.DataFrame:
        """Every disagreement, longest first."""
        rows = []
        for place, shown in enumerate(self.shown):
            ids = dict(zip(_LISTED, (shown.excerpt.id, *shown.samples.key), strict=False))
            rows += [ids | found for found in self.disagreements(place)]
        table = pd.DataFrame(rows, columns=_LISTED)
        return table.sort_values("duration_ms", ascending=False, kind="stable", ignore_index=True)


def _spans(is_wanted: Array) -> list[tuple[int, int]]:
    first, stop = runs(changes(is_wanted))
    return list(zip(first[is_wanted[first]].tolist(), stop[is_wanted[first]].tolist(), strict=True))


def review_desk(place: Path, name: str, table: Path | None = None) -> ReviewDesk:
    """Set a review up. An excerpt stays hidden until all its annotators have finished it.

    Args:
        place: The project, or another folder with the plan and the labels.
        name: Who settles the disagreements, or nothing if they are only listed.
        table: The sample table, if it is no longer where the plan says.

    Returns:
        The desk.
    """
    folder = folder_to_code_in(place) if name else folder_to_read(place)
    plan = read_plan(folder)
    files = {who: LabelsFile(labels_path(folder, who), plan, who) for who in plan.orders}
    file = LabelsFile(labels_path(folder, CONSENSUS), plan, CONSENSUS)
    if name:
        require_free_name(folder, CONSENSUS)
        file = LabelsFile.safeguarded(folder, plan, CONSENSUS)
    shown = load_excerpts(plan, folder, table)
    annotators = {who: Store(theirs, shown, origin_of(plan)) for who, theirs in files.items()}
    desk = ReviewDesk(name, Store(file, shown, CONSENSUS), annotators)
    if not desk.shown:
        raise InputError(
            "There is nothing to review: no shared excerpt has been finished by all its "
            "annotators. Labels that were coded elsewhere come with `git pull` and `dvc pull`."
        )
    return desk


def list_disagreements(folder: AnyPath = ".", *, table: AnyPath | None = None) -> pd.DataFrame:
    """List where annotators disagree, on the excerpts that they have all finished.

    Args:
        folder: The project, or another folder with the plan and the labels.
        table: The sample table, if it is no longer where the plan says.

    Returns:
        A row for each stretch, longest first, with each annotator's labels and whether the
        consensus has settled it.

    Example:
        >>> _ = gazeforge.plan_annotation("samples.csv", minutes=0.2, annotators="ann,ben")
        >>> gazeforge.list_disagreements()
        Traceback (most recent call last):
        gazeforge.errors.InputError: There is nothing to review: no shared excerpt has been ...
    """
    return review_desk(Path(folder), "", Path(table) if table else None).table()
