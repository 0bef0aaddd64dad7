"""A label for each sample, from the forms in which vendors list their events."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from gazeforge.samples.arrays import Array
from gazeforge.samples.labels import Labels, among, from_codes, with_categories
from gazeforge.schema.labels import BLINK, FIXATION, LOST, SACCADE, UNDEFINED

NAMES = (UNDEFINED, FIXATION, SACCADE, BLINK)  # Where events overlap, a later one here wins.
Event = tuple[str, float, float]  # Its class, and the times of its first and its last sample.


def from_intervals(time_ms: Array, events: Iterable[Event], rest: str = UNDEFINED) -> Labels:
    """Label samples by a list of events. A saccade with a blink in it is part of that blink.

    Args:
        time_ms: Each sample's time.
        events: Those of other classes are passed over.
        rest: The label of the samples that no event covers.

    Returns:
        The labels.
    """
    codes = np.full(len(time_ms), NAMES.index(rest), dtype=np.int8)
    known = [(NAMES.index(name), *times) for name, *times in events if name in NAMES]
    kinds, start_ms, end_ms = np.array(sorted(known), dtype=float).reshape(-1, 3).T
    first, stop = np.searchsorted(time_ms, [start_ms - 0.01, end_ms + 0.01])
    blinks = np.append(first[kinds == NAMES.index(BLINK)], len(time_ms))
    has_blink = blinks[np.searchsorted(blinks, first).clip(max=len(blinks) - 1)] < stop
    kinds[has_blink & (kinds == NAMES.index(SACCADE))] = NAMES.index(BLINK)
    for kind, rows in zip(kinds, map(slice, first, stop), strict=True):
        if 0 < rows.start < rows.stop and codes[rows.start - 1] == kind == NAMES.index(FIXATION):
            codes[rows.start - 1] = NAMES.index(rest)  # Or the two would be one.
        codes[rows] = kind
    return from_codes(codes, NAMES)


def from_fixation_ids(ids: pd.Series) -> Labels:
    """Label samples by the number of their fixation.

    Args:
        ids: As text, and missing between fixations.

    Returns:
        Fixation or saccade. Where one fixation follows another at once, its first sample is the
        saccade.
    """
    codes = ids.array.codes
    follows = np.append(False, (codes[1:] != codes[:-1]) & (codes[:-1] >= 0))
    return from_codes(((codes < 0) | follows).astype(np.int8), (FIXATION, SACCADE))


def with_loss(events: Labels, lost: Array) -> Labels:
    """Complete a vendor's labels.

    Args:
        events: They may be missing.
        lost: True for each sample without gaze.

    Returns:
        The labels with "lost" there, unless the vendor bridged it or saw a blink.
    """
    names = sorted({*events.categories, LOST, UNDEFINED})
    codes = with_categories(events, names).codes
    codes = np.where(codes < 0, names.index(UNDEFINED), codes)
    codes[lost & ~among(events, [FIXATION, BLINK])] = names.index(LOST)
    return from_codes(codes, names).remove_unused_categories()
