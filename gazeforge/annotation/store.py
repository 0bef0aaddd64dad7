"""From the rows of an annotator's file to a label for each sample, and back."""

from collections.abc import Callable, Mapping, Sequence

from gazeforge.annotation.coding import OPEN, Coding, status_of
from gazeforge.annotation.labels_file import LabelsFile
from gazeforge.annotation.recordings import Shown
from gazeforge.annotation.versions import with_notes
from gazeforge.errors import located
from gazeforge.files.writing import Publish
from gazeforge.readers.coded_excerpts import CodedEvent, CodedExcerpt, time_stamp
from gazeforge.samples.arrays import Array
from gazeforge.samples.labels import categorise, encode
from gazeforge.schema.labels import UNCODED


class Store:
    """One annotator's labels, as they are on disk now.

    Args:
        file: Theirs.
        shown: All excerpts of its plan.
        origin: How the labels are made, for the column `label_origin`.
    """

    def __init__(self, file: LabelsFile, shown: Sequence[Shown], origin: str) -> None:
        self.file, self.plan, self.origin = file, file.plan, origin
        self.shown = {each.excerpt.id: each for each in shown}
        self._stored: dict[int, CodedExcerpt] = {}
        self._codings: dict[int, Coding] = {}
        # Notes stay with the events that they were written on, so an undo puts them back there.
        self._noted: dict[int, list[CodedEvent]] = {}

    def stored(self) -> Mapping[int, CodedExcerpt]:
        """The rows of each excerpt that has been worked on, by its id."""
        excerpts = {int(e.excerpt): e for e in self.file.excerpts().values()}
        for number, excerpt in excerpts.items():
            if excerpt != self._stored.get(number):  # Another server, a checkout or a spreadsheet.
                with located(self.file.path):
                    codes = self.encode(excerpt.labels_on(self.shown[number].timestamp_ms))
                self._codings[number] = Coding(codes, excerpt.is_finished and OPEN not in codes)
                self._noted[number] = [event for event in excerpt.events if event.notes]
        self._stored = excerpts
        return excerpts

    def saved(self) -> Mapping[int, Coding]:
        """The labels of each excerpt that has been worked on, by its id."""
        return {number: self._codings[number] for number in self.stored()}

    def encode(self, labels: Array) -> Array:
        """Turn labels into codes.

        Args:
            labels: Text, for each sample.

        Returns:
            Their places among the plan's classes, or `OPEN`.
        """
        return encode(categorise(labels), list(self.plan.classes))

    def save(
        self,
        number: int,
        coding: Coding,
        publish: Publish,
        settles: Callable[[slice], str] = lambda _: "",
        settled_by: str = "",
    ) -> None:
        """Replace an excerpt's labels.

        Args:
            number: The excerpt's id.
            coding: Its labels.
            publish: What the file's `claimed` gave.
            settles: In a consensus, says what the annotators called some samples.
            settled_by: The reviewer's name.
        """
        planned, time_ms = self.shown[number].excerpt, self.shown[number].timestamp_ms.round(6)
        names, times = [*self.plan.classes, UNCODED], time_ms.tolist()  # As OPEN indexes it.
        events = [
            CodedEvent(times[first], times[stop - 1], names[code], settles(slice(first, stop)))
            for first, stop, code in coding.events
        ]
        earlier, now = self._stored.get(number), time_stamp()
        excerpt = CodedExcerpt(
            participant_id=planned.participant_id,
            trial_id=planned.trial_id,
            excerpt=str(number),
            status=status_of(coding),
            samples_sha256=planned.samples_sha256,
            plan_sha256=self.plan.fingerprints[planned.round],
            label_origin=self.origin,
            started_from=self.plan.started_from or "",
            settled_by=settled_by,
            data_origin=self.plan.data_origin or "",
            annotator_id=self.file.annotator,
            begun_at=earlier.begun_at if earlier else now,
            saved_at=now,
            events=events,
        )
        excerpt = with_notes(excerpt, self._noted.get(number, []))
        self.file.save(excerpt, publish)
        self._stored[number], self._codings[number] = excerpt, coding
