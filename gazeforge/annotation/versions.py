"""Which of two versions of an excerpt's labels stands, and what becomes of a lab's notes."""

from collections.abc import Sequence

import numpy as np
from msgspec import structs

from gazeforge.readers.coded_excerpts import CodedEvent, CodedExcerpt
from gazeforge.schema.labels import UNCODED


def supersedes(version: CodedExcerpt, other: CodedExcerpt) -> bool:
    """Compare two versions of one annotator's excerpt.

    Args:
        version: One.
        other: The other, which wins a tie.

    Returns:
        Whether the first was saved later. If they were begun apart, as on two computers, whether
        it has come further: one click there must not replace a finished excerpt.
    """
    if version.begun_at == other.begun_at and (version.saved_at or other.saved_at):
        return version.saved_at > other.saved_at
    return _progress(version) > _progress(other)


def _progress(excerpt: CodedExcerpt) -> tuple[bool, float, str]:
    open_ms = sum(e.end_ms - e.start_ms + 1 for e in excerpt.events if e.event_label == UNCODED)
    return excerpt.is_finished, -open_ms, excerpt.saved_at


def with_notes(excerpt: CodedExcerpt, noted: Sequence[CodedEvent]) -> CodedExcerpt:
    """Hand notes on to the event that overlaps theirs most, of the same class if there is one.

    Args:
        excerpt: A version of an excerpt.
        noted: Events of another version.

    Returns:
        The excerpt with their notes too. Those that meet in one cell are joined.
    """
    noted = [event for event in noted if event.notes]
    if not noted:
        return excerpt
    events = [structs.replace(event, notes=dict(event.notes)) for event in excerpt.events]
    start_ms, end_ms = np.array([(event.start_ms, event.end_ms) for event in events]).T
    labels = np.array([event.event_label for event in events])
    for old in noted:
        overlap_ms = np.minimum(end_ms, old.end_ms) - np.maximum(start_ms, old.start_ms)
        is_alike = (overlap_ms >= 0) & (labels == old.event_label)
        notes = events[np.lexsort([overlap_ms, is_alike])[-1]].notes
        for column, text in old.notes.items():
            if f"; {text}; " not in f"; {notes.get(column, '')}; ":
                notes[column] = f"{notes[column]}; {text}" if column in notes else text
    return structs.replace(excerpt, events=events)
