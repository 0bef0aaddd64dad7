"""What a consensus says about an excerpt, given its annotators' labels as they are now.

Each of its rows records what the annotators had called those samples, and holds only while they
still do. So a reviewer's decision never passes for one on labels that they did not see.
"""

from collections.abc import Iterable, Mapping
from itertools import groupby

import numpy as np

from gazeforge.readers.coded_excerpts import CodedExcerpt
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

    def on(self, rows: slice, names: Iterable[str] | None = None) -> str:
        """Say what each annotator called some samples.

        Args:
            rows: The samples.
            names: The annotators; by default all.

        Returns:
            Text such as "ann: saccade (2), fixation (3); ben: fixation", with counts of samples.
        """
        said = []
        for name in self.labels if names is None else names:
            events = [(label, len(list(run))) for label, run in groupby(self.labels[name][rows])]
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
        labels = self.agreed
        if stored:
            holds = self._holding(stored)
            labels = np.where(holds, stored.labels_on(self.timestamp_ms), self.agreed)
            if holds.all():
                return labels, stored.is_finished
        return labels, UNCODED not in self.agreed and np.array_equal(labels, self.agreed)

    def is_settled_by(self, stored: CodedExcerpt) -> bool:
        """Tell whether a reviewer's rows are all about these labels.

        Args:
            stored: The rows.

        Returns:
            False if an annotator has changed, added or withdrawn an opinion since.
        """
        return bool(self._holding(stored).all())

    def _holding(self, stored: CodedExcerpt) -> Array:
        """True for each sample on which there is nothing that the reviewer has not seen."""
        holds = np.zeros(len(self.timestamp_ms), dtype=bool)
        for event in stored.events:
            rows = event.rows_in(self.timestamp_ms)
            seen = [name for name in self.labels if f"; {name}: " in f"; {event.settles}"]
            if not event.settles:  # Release 0.2 recorded neither this nor when labels were edited.
                holds[rows] = not self._is_any_dated
            elif event.settles == self.on(rows, seen):
                holds[rows] = True
                weighed = np.array([self.labels[name][rows] for name in seen])
                for newcomer in self.labels.keys() - seen:
                    said = self.labels[newcomer][rows]
                    holds[rows] &= (said == weighed).any(axis=0) | (said == event.event_label)
        return holds
