"""One-to-one matching of predicted to reference events, inside each trial.

Pairs below the IoU threshold, or with different labels, are removed first; the threshold has 1e-9
of slack, since exact ties at 0.5 are common at low rates. Of the rest, the matching with the
largest total IoU is taken. That is the assignment that the Hungarian method finds. Because neither
side overlaps itself, the candidate pairs line up in time and one pass solves it, even where a low
threshold joins a whole trial into one cluster.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gazeforge.metrics.segmentation import Events
from gazeforge.samples.arrays import Array

SLACK = 1e-9
MIN_OVERLAP_MS = 1e-6


@dataclass(frozen=True)
class Pairs:
    """Positions in the predicted and in the reference events, in time order."""

    predicted: Array
    reference: Array
    iou: Array

    def where(self, kept: Array) -> Self:
        return type(self)(self.predicted[kept], self.reference[kept], self.iou[kept])

    def swapped(self) -> Self:
        return type(self)(self.reference, self.predicted, self.iou)


def overlaps(predicted: Events, reference: Events) -> Pairs:
    """Every pair of events that share some time. There are fewer pairs than events."""

    def moment(events: Events, time_ms: Array) -> Array:
        return events.trial + 1j * time_ms  # Complex numbers sort by trial, then by time.

    starts, ends = moment(predicted, predicted.start_ms), moment(predicted, predicted.end_ms)
    first = np.searchsorted(ends, moment(reference, reference.start_ms), side="right")
    count = np.maximum(np.searchsorted(starts, moment(reference, reference.end_ms)) - first, 0)
    ref = np.repeat(np.arange(len(reference)), count)
    pred = np.arange(len(ref)) + np.repeat(first - np.cumsum(count) + count, count)
    begins = predicted.start_ms[pred], reference.start_ms[ref]
    finishes = predicted.end_ms[pred], reference.end_ms[ref]
    shared = np.minimum(*finishes) - np.maximum(*begins)
    iou = shared / (np.maximum(*finishes) - np.minimum(*begins))
    return Pairs(pred, ref, iou).where(shared > MIN_OVERLAP_MS)


def same_label(pairs: Pairs, predicted: Events, reference: Events) -> Pairs:
    return pairs.where(predicted.code[pairs.predicted] == reference.code[pairs.reference])


def match(predicted: Events, reference: Events, min_iou: float, by_label: bool = True) -> Pairs:
    touching = overlaps(predicted, reference)
    return assign(same_label(touching, predicted, reference) if by_label else touching, min_iou)


def assign(candidates: Pairs, min_iou: float) -> Pairs:
    """The one-to-one matching of largest total IoU among the candidates that reach `min_iou`."""
    pairs = candidates.where(candidates.iou >= min_iou - SLACK)
    contested = np.zeros(len(pairs.iou), dtype=bool)
    shares_event = (np.diff(pairs.predicted) == 0) | (np.diff(pairs.reference) == 0)
    contested[1:] |= shares_event
    contested[:-1] |= shares_event
    kept = ~contested
    kept[np.flatnonzero(contested)[_best_subset(pairs.where(contested))]] = True
    return pairs.where(kept)


def _best_subset(pairs: Pairs) -> list[int]:
    """Weighted interval scheduling: a pair clashes only with a run of pairs just before it."""
    compatible = np.minimum(
        np.searchsorted(pairs.predicted, pairs.predicted),
        np.searchsorted(pairs.reference, pairs.reference),
    ).tolist()
    best = [0.0]  # best[k] is the largest total that the first k pairs can give.
    for before, iou in zip(compatible, pairs.iou.tolist(), strict=True):
        total = best[before] + iou
        best.append(total if total > best[-1] + SLACK else best[-1])
    chosen = []
    count = len(compatible)
    while count:
        if best[count] > best[count - 1]:
            chosen.append(count - 1)
            count = compatible[count - 1]
        else:
            count -= 1
    return chosen


def boundary_errors_ms(matches: Pairs, predicted: Events, reference: Events) -> dict[str, Array]:
    """Predicted minus reference, for each match."""
    onset = predicted.start_ms[matches.predicted] - reference.start_ms[matches.reference]
    offset = predicted.end_ms[matches.predicted] - reference.end_ms[matches.reference]
    return {"onset_error_ms": onset, "offset_error_ms": offset, "duration_error_ms": offset - onset}
