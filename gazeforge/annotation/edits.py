"""Every edit that can be made to an excerpt's labels.

A position is a boundary between two samples: 0 lies before the excerpt's first.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from msgspec import Struct

from gazeforge.annotation.coding import OPEN, Coding, EditError
from gazeforge.samples.arrays import Array, changes


class Label(Struct, tag="label", forbid_unknown_fields=True):
    """Give a class to what lies between a position and the boundary before it."""

    position: int
    code: int


class Relabel(Struct, tag="relabel", forbid_unknown_fields=True):
    """Give another class to the whole event that a sample lies in."""

    sample: int
    code: int


class Clear(Struct, tag="clear", forbid_unknown_fields=True):
    """Take the label off the event that a sample lies in."""

    sample: int


class Split(Struct, tag="split", forbid_unknown_fields=True):
    """End an event at a position, and open the rest of it for other labels."""

    position: int


class Merge(Struct, tag="merge", forbid_unknown_fields=True):
    """Make the event that a sample lies in part of the one before, or else the one after."""

    sample: int


class Move(Struct, tag="move", forbid_unknown_fields=True):
    """Move the boundary that is nearest to a position by some samples. No event vanishes."""

    position: int
    samples: int


class Adopt(Struct, tag="adopt", forbid_unknown_fields=True):
    """In a review, take one annotator's labels for what is selected."""

    annotator: str


class Halve(Struct, tag="halve", forbid_unknown_fields=True):
    """In a review, meet halfway where annotators only differ in where a boundary lies."""


class Finish(Struct, tag="finish", forbid_unknown_fields=True):
    """Say that the excerpt is done."""


Edit = Label | Relabel | Clear | Split | Merge | Move | Adopt | Halve | Finish


def edited(
    coding: Coding,
    edit: Edit,
    classes: int,
    opinions: Mapping[str, Coding],
    selected: slice | None = None,
) -> Coding:
    """Make an edit.

    Args:
        coding: The labels so far.
        edit: What to do.
        classes: How many the plan has.
        opinions: In a review, each annotator's labels.
        selected: In a review, the samples that stand for "the event". No others change.

    Returns:
        The labels afterwards.
    """
    if isinstance(edit, Label | Relabel) and not 0 <= edit.code < classes:
        raise EditError("The plan has no such class.")
    if selected and not 0 <= selected.start < selected.stop <= len(coding.codes):
        raise EditError("That lies outside the excerpt.")
    if isinstance(edit, Finish):
        if OPEN in coding.codes:
            raise EditError("Some samples have no label yet. Label all the hatched parts first.")
        return replace(coding, is_finished=True)
    new = _changed(coding, edit, opinions, selected)
    if selected is None:
        return new
    confined = coding.painted(selected, new.codes[selected])
    if confined.revision == coding.revision != new.revision:
        raise EditError("That lies outside what is selected. Select it first.")
    return confined


def _changed(
    coding: Coding, edit: Edit, opinions: Mapping[str, Coding], selected: slice | None
) -> Coding:
    match edit:
        case Label(position, code):
            return coding.painted(slice(coding.around(position - 1).start, position), code)
        case Relabel(sample, code):
            return coding.painted(selected or _event_at(coding, sample), code)
        case Clear(sample):
            return coding.painted(selected or _event_at(coding, sample), OPEN)
        case Split(position):
            return coding.painted(slice(position, coding.around(position).stop), OPEN)
        case Merge(sample):
            return _merged(coding, selected or _event_at(coding, sample))
        case Move(position, samples):
            return _moved(coding, position, samples)
        case Adopt(annotator) if annotator in opinions and selected:
            return coding.painted(selected, opinions[annotator].codes[selected])
        case Halve() if len(opinions) > 1:
            return _halved(coding, opinions, selected)
    raise EditError("That can only be done in a review, on a disagreement that is selected.")


def _event_at(coding: Coding, sample: int) -> slice:
    """What has no label is no event: one key must not label all that is left to code."""
    event = coding.around(sample)
    if coding.codes[sample] == OPEN:
        raise EditError("There is no label here yet. Point at an event.")
    return event


def _merged(coding: Coding, event: slice) -> Coding:
    for neighbour in (event.start - 1, event.stop):
        if 0 <= neighbour < len(coding.codes) and coding.codes[neighbour] != OPEN:
            return coding.painted(event, coding.codes[neighbour])
    raise EditError("There is no event beside this one to merge it into.")


def _moved(coding: Coding, position: int, samples: int) -> Coding:
    boundaries = np.flatnonzero(changes(coding.codes))[1:]
    if not (len(boundaries) and 0 <= position <= len(coding.codes)):
        raise EditError("There is no boundary to move.")
    old = int(boundaries[np.abs(boundaries - position).argmin()])
    new = min(max(old + samples, coding.around(old - 1).start + 1), coding.around(old).stop - 1)
    if new < old:
        return coding.painted(slice(new, old), coding.codes[old])
    return coding.painted(slice(old, new), coding.codes[old - 1])


def _halved(coding: Coding, opinions: Mapping[str, Coding], selected: slice | None) -> Coding:
    """With nothing selected, only the disagreements that are still untouched are settled."""
    theirs = np.array([opinion.codes for opinion in opinions.values()])
    agreed = Coding(np.where((theirs == theirs[0]).all(axis=0), theirs[0], OPEN))
    halfway = _halfway(agreed, theirs)
    if selected:
        if OPEN in halfway[selected]:
            raise EditError("They differ in more than where a boundary lies. Take one side.")
        return coding.painted(selected, halfway[selected])
    for first, stop, code in agreed.events:
        if code == OPEN and (coding.codes[first:stop] == OPEN).all():
            coding = coding.painted(slice(first, stop), halfway[first:stop])
    return coding


def _halfway(agreed: Coding, theirs: Array) -> Array:
    """Each sample goes with most annotators. Tied ones are shared, and an odd one goes by turns."""
    events, codes, turn = agreed.events, agreed.codes.copy(), 0
    for (*_, before), (first, stop, code), (*_, after) in zip(
        events, events[1:], events[2:], strict=False
    ):
        said = theirs[:, first - 1 : stop + 1]
        if code == OPEN and ((np.diff(said) != 0).sum(axis=1) == 1).all():
            middle = float(np.median((said == before).sum(axis=1))) - 1
            position = first + int(middle + turn % 2 / 2)
            turn += not middle.is_integer()
            codes[first:position], codes[position:stop] = before, after
    return codes
