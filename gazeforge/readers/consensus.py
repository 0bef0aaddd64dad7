"""What a consensus says about an excerpt, given its annotators' labels as they are now.

Each of its rows records what the annotators had called those samples, and holds only while they
still do. So a reviewer's decision never passes for one on labels that they did not see.
"""

from collections.abc import Mapping
from itertools import groupby

import numpy as np

from gazeforge.readers.coded_excerpts import CodedEvent, CodedExcerpt
from gazeforge.samples.arrays import Array
from gazeforge.schema.labels import UNCODED


class Opinions:
    """The labels of the annotators who have finished one excerpt.

    Args:
        finished: Each one's rows, by their name.
        timestamp_ms: The times of the excerpt's samples.
    """

    def __init__(self, finished: Mapping[str, CodedExcerpt], timestamp_ms: Array) -> None:
        self.timestamp_ms = timestamp_ms
        self.labels = {name: finished[name].labels_on(timestamp_ms) for name in sorted(finished)}
        self._is_any_dated = any(excerpt.saved_at for excerpt in finished.values())
        labels = np.array(list(self.labels.values()))
        self.agreed = np.where((labels == labels[0]).all(axis=0), labels[0], UNCODED)

    def on(self, rows: slice) -> str:
        """Say what each annotator called some samples.

        Args:
            rows: The samples.

        Returns:
            Text such as "ann: saccade (2), fixation (3); ben: fixation", with counts of samples.
        """
        said = []
        for name, labels in self.labels.items():
            events = [(label, len(list(run))) for label, run in groupby(labels[rows])]
            told = ", ".join(f"{label} ({count})" for label, count in events)
            said.append(f"{name}: {events[0][0] if len(events) == 1 else told}")
        return "; ".join(said)

    def consensus(self, stored: CodedExcerpt | None) -> tuple[Array, bool]:
        """Put together what all agree on, and what a reviewer has decided about these labels.

        Args:
            stored: The reviewer's rows, if any.

        Returns:
            A label for each sample, and whether they are final.
        """
        if stored and self.is_settled_by(stored):
            return stored.labels_on(self.timestamp_ms), stored.is_finished
        if UNCODED not in self.agreed:
            return self.agreed, True
        labels = self.agreed.copy()
        for event in filter(self._holds, stored.events if stored else ()):
            labels[event.rows_in(self.timestamp_ms)] = event.event_label
        return labels, False

    def is_settled_by(self, stored: CodedExcerpt) -> bool:
        """Tell whether a reviewer's rows are all about these labels.

        Args:
            stored: The rows.

        Returns:
            False if an annotator has changed, added or withdrawn labels since.
        """
        return all(map(self._holds, stored.events))

    def _holds(self, event: CodedEvent) -> bool:
        if not event.settles:  # Release 0.2 recorded neither this nor when labels were edited.
            return not self._is_any_dated
        return event.settles == self.on(event.rows_in(self.timestamp_ms))
