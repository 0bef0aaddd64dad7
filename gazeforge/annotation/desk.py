"""What one page works on: some excerpts, their labels, and what can be undone."""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from msgspec import Struct

from gazeforge.annotation.coding import OPEN, Coding, EditError, status_of
from gazeforge.annotation.edits import Edit, edited
from gazeforge.annotation.folders import folder_to_code_in
from gazeforge.annotation.labels_file import LabelsFile, require_free_name
from gazeforge.annotation.recordings import Shown, cut_out, read_recordings
from gazeforge.annotation.store import Store
from gazeforge.errors import InputError, listing, located
from gazeforge.files.documents import JsonObject
from gazeforge.files.writing import Publish
from gazeforge.schema.plans import Plan, read_plan
from gazeforge.schema.specs import CORRECTED, FROM_SCRATCH

MOST_UNDONE = 200  # Edits of each excerpt.


class ConflictError(InputError):
    """An excerpt has changed since the page last saw it."""


class Undo(Struct, tag="undo"):
    """Take the last edit back."""


class Redo(Struct, tag="redo"):
    """Make it again."""


class Desk:
    """An annotator's own excerpts. It holds nobody else's labels, so the page cannot get any.

    Args:
        name: Who is coding.
        store: Where their labels go.
        shown: The excerpts, in their order. The page knows each by its place in it.
    """

    task = "Coding"

    def __init__(self, name: str, store: Store, shown: Sequence[Shown]) -> None:
        self.name, self.store, self.shown, self.plan = name, store, shown, store.plan
        self._done: dict[int, deque[Coding]] = defaultdict(lambda: deque(maxlen=MOST_UNDONE))
        self._undone: dict[int, list[Coding]] = defaultdict(list)
        self._last: dict[int, str] = {}
        store.saved()  # Refuses a damaged file before a page opens, or the journal takes it in.
        store.file.require_pulled()
        self.restored = store.file.catch_up() if store.file.journal else 0

    def refresh(self) -> None:
        """Take in what others have done since. An annotator sees nothing of that."""

    def overview(self) -> JsonObject:
        """All that stays the same from one excerpt to the next."""
        # The scale sways where a boundary is put, so it is one for everyone and for good.
        trials = [each.samples for each in self.store.shown.values() if not each.excerpt.round]
        x, y = np.hstack([trial.position() for trial in trials])
        speed = np.concatenate([trial.speed() for trial in trials])
        stored = self.store.stored()
        (left, right), (top, bottom) = np.nanquantile([x, y], [0.005, 0.995], axis=1).T
        return {
            "task": self.task,
            "name": self.name,
            "classes": [{"name": k, "definition": v} for k, v in self.plan.classes.items()],
            "startedFrom": self.plan.started_from,
            "synthetic": bool(self.plan.data_origin),
            "rateHz": self.plan.rate_hz,
            "unit": "°" if trials[0].geometry else "px",
            "centre": [(left + right) / 2, (top + bottom) / 2],
            "span": 1.1 * max(right - left, bottom - top) or 1,
            "topSpeed": np.quantile(np.nan_to_num(speed), 0.999) or 1,
            "lastEdited": max(stored, key=lambda number: stored[number].saved_at, default=None),
        }

    def progress(self) -> JsonObject:
        """Which excerpts there are, and how far each is."""
        return {"ids": [each.excerpt.id for each in self.shown], "statuses": self.statuses()}

    def statuses(self) -> list[str]:
        """How far each excerpt is."""
        saved = self.store.saved()
        return [status_of(saved.get(own.excerpt.id)) for own in self.shown]

    def samples(self, place: int) -> bytes:
        """Pack an excerpt and its context for the page.

        Args:
            place: The excerpt's.

        Returns:
            All times from its start, then all x, y and speeds, as 32-bit floats.
        """
        shown = self.shown[place]
        trial = shown.samples
        columns = [trial.timestamp_ms - shown.excerpt.start_ms, *trial.position(), trial.speed()]
        return np.array(columns, dtype="<f4").tobytes()

    def state(self, place: int) -> JsonObject:
        """Describe an excerpt's labels.

        Args:
            place: The excerpt's.

        Returns:
            What the page draws.
        """
        coding, shown = self.coding(place), self.shown[place]
        return {
            "first": shown.rows.start,
            "length": len(coding.codes),
            "stimulus": shown.excerpt.stimulus_type,
            "events": coding.events,
            "revision": coding.revision,
            **self.progress(),
            "lanes": [{"name": k, "events": v.events} for k, v in self.lanes(place).items()],
        }

    def coding(self, place: int) -> Coding:
        """Look labels up.

        Args:
            place: The excerpt's.

        Returns:
            Those that were saved, or else those to start from.
        """
        return self.store.saved().get(self.shown[place].excerpt.id) or self.start(place)

    def start(self, place: int) -> Coding:
        """Say what an excerpt looks like before the first edit.

        Args:
            place: The excerpt's.

        Returns:
            Open samples, or the plan's draft.
        """
        shown = self.shown[place]
        length = len(shown.timestamp_ms)
        if not shown.excerpt.draft:
            return Coding(np.full(length, OPEN, dtype=np.int8))
        first, labels = zip(*shown.excerpt.draft, strict=True)
        codes = self.store.encode(np.array(labels))
        return Coding(np.repeat(codes, np.diff([*first, length])))

    def lanes(self, place: int) -> Mapping[str, Coding]:
        """Say whose other labels are shown.

        Args:
            place: The excerpt's.

        Returns:
            Nobody's.
        """
        return {}

    def save(self, place: int, coding: Coding, publish: Publish) -> None:
        """Replace an excerpt's labels.

        Args:
            place: The excerpt's.
            coding: The labels.
            publish: What the file's `claimed` gave.
        """
        self.store.save(self.shown[place].excerpt.id, coding, publish)

    def apply(
        self, place: int, revision: str, edit: Edit | Undo | Redo, selected: slice | None = None
    ) -> None:
        """Make an edit, and save it.

        Args:
            place: The excerpt's.
            revision: That of the labels which the page shows.
            edit: What to do.
            selected: In a review, the only samples that may change.
        """
        self.refresh()
        with self.store.file.claimed() as publish:
            old, done, undone = self.coding(place), self._done[place], self._undone[place]
            if revision != old.revision:
                raise ConflictError(
                    "This excerpt has been changed in another tab, or by someone else. Reload it."
                )
            if self._last.get(place, revision) != revision:  # Another server has changed it.
                done.clear()
                undone.clear()
            if isinstance(edit, Undo | Redo):
                source, target = (done, undone) if isinstance(edit, Undo) else (undone, done)
                if not source:
                    raise EditError(f"There is nothing to {edit.__struct_config__.tag}.")
                new = source[-1]
                self.save(place, new, publish)
                source.pop()
                target.append(old)
            else:
                new = edited(old, edit, len(self.plan.classes), self.lanes(place), selected)
                if new.revision != revision:
                    self.save(place, new, publish)
                    done.append(old)
                    undone.clear()
            self._last[place] = new.revision


def origin_of(plan: Plan) -> str:
    """Say how annotators make their labels.

    Args:
        plan: Theirs.

    Returns:
        The value of the column `label_origin`.
    """
    return CORRECTED if plan.started_from else FROM_SCRATCH


def load_excerpts(plan: Plan, folder: Path, table: Path | None) -> list[Shown]:
    """Read the samples of a plan's excerpts.

    Args:
        plan: The plan.
        folder: The one that holds it.
        table: The sample table, if it is no longer where the plan says.

    Returns:
        Each with its context.
    """
    path = table or (folder / plan.table).resolve()
    trials, _ = read_recordings(path)
    with located(path):
        return cut_out(plan.excerpts, trials)


def coding_desk(place: Path, name: str | None, table: Path | None = None) -> Desk:
    """Set an annotator's work up.

    Args:
        place: The project, or another folder with the plan and the labels.
        name: Theirs. It may be left out if the plan has one annotator.
        table: The sample table, if it is no longer where the plan says.

    Returns:
        Their desk.
    """
    folder = folder_to_code_in(place)
    plan = read_plan(folder)
    if name is None and len(plan.orders) == 1:
        [name] = plan.orders
    if name not in plan.orders or not plan.orders[name]:
        known = listing(who for who, order in plan.orders.items() if order)
        raise InputError(f"Say with --as who is coding. The plan has excerpts for {known}.")
    require_free_name(folder, name)
    file = LabelsFile.safeguarded(folder, plan, name)
    store = Store(file, load_excerpts(plan, folder, table), origin_of(plan))
    return Desk(name, store, [store.shown[number] for number in plan.orders[name]])
