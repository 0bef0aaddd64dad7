"""One excerpt's labels."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gazeforge.errors import InputError
from gazeforge.files.hashes import digest
from gazeforge.readers.coded_excerpts import FINISHED, PARTLY_CODED
from gazeforge.samples.arrays import Array, changes, runs

OPEN = -1  # The code of a sample without a label.
NOT_STARTED = "not started"


class EditError(InputError):
    """An edit makes no sense on these labels. Nothing was changed."""


@dataclass(frozen=True, eq=False)
class Coding:
    """An excerpt's labels.

    Attributes:
        codes: Each sample's class, by its place in the plan, or `OPEN`.
        is_finished: Whether the annotator has said so. Only then is it analysed.
        basis: In a review, a mark of the annotators' labels.
    """

    codes: Array
    is_finished: bool = False
    basis: str = ""

    @property
    def events(self) -> list[tuple[int, int, int]]:
        """The first sample of each run of one code, the sample after its last, and the code."""
        first, stop = runs(changes(self.codes))
        return list(zip(first.tolist(), stop.tolist(), self.codes[first].tolist(), strict=True))

    @property
    def revision(self) -> str:
        """A mark that changes with any edit, and outlasts the server."""
        return digest(repr((self.events, self.is_finished, self.basis)).encode())[:16]

    def around(self, sample: int) -> slice:
        """Find an event.

        Args:
            sample: One of its samples.

        Returns:
            All of them.
        """
        if not 0 <= sample < len(self.codes):
            raise EditError("That lies outside the excerpt.")
        first, stop = runs(changes(self.codes))
        event = np.searchsorted(first, sample, side="right") - 1
        return slice(int(first[event]), int(stop[event]))

    def painted(self, rows: slice | Array, codes: int | Array) -> Self:
        """Change some labels.

        Args:
            rows: Their samples.
            codes: What they become.

        Returns:
            The new coding. After any change, the annotator must finish it again.
        """
        new = self.codes.copy()
        new[rows] = codes
        is_same = np.array_equal(new, self.codes)
        return replace(self, codes=new, is_finished=self.is_finished and is_same)


def status_of(coding: Coding | None) -> str:
    """Say how far an excerpt is.

    Args:
        coding: What was saved of it, if anything.

    Returns:
        Not started, partly coded or finished.
    """
    if coding is None:
        return NOT_STARTED
    return FINISHED if coding.is_finished else PARTLY_CODED
