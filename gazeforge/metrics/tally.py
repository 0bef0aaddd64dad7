"""Counts from which every score follows.

Each array's first axis is a group of rows, at first one trial. Counts add up, so the scores of a
fold, a stimulus type, all rows together or a resample of participants all come from regrouping
the same tally.
"""

import math
from collections.abc import Mapping

import numpy as np

from gazeforge.metrics.matching import Pairs, assign, boundary_errors_ms, overlaps, same_label
from gazeforge.metrics.segmentation import Events
from gazeforge.samples.arrays import Array

Tally = dict[str, Array]
CALIBRATION_BINS = 10


def count(shape: tuple[int, ...], *index: Array, weights: Array | None = None) -> Array:
    """An array of this shape, with one (or a weight) added at each index."""
    flat = np.ravel_multi_index(index, shape)
    return np.bincount(flat, weights, math.prod(shape)).reshape(shape).astype(float)


def tally_samples(
    trial: Array, reference: Array, predicted: Array, shape: tuple[int, int]
) -> Tally:
    """Confusion counts as [trial, reference, predicted]. `shape` is (trials, classes)."""
    return {"confusion": count((*shape, shape[1]), trial, reference, predicted)}


def tally_calibration(
    trial: Array, reference: Array, probabilities: Mapping[int, Array], trials: int
) -> Tally:
    """Brier sums and top-label bins, from each class code's probability on each row."""
    confidence, top = np.zeros(len(trial)), np.zeros_like(reference)
    squared_error = np.ones(len(trial))
    for code, column in probabilities.items():
        p = column.astype(float)
        squared_error += p * (p - 2 * (reference == code))
        top[p > confidence] = code
        confidence = np.maximum(confidence, p)
    # Bins are (0, 0.1], (0.1, 0.2] and so on; the slack undoes float32 rounding at their edges.
    bins = np.clip((confidence * CALIBRATION_BINS - 1e-5).astype(int), 0, CALIBRATION_BINS - 1)
    shape = (trials, CALIBRATION_BINS)
    return {
        "squared_error": count((trials,), trial, weights=squared_error),
        "bin_rows": count(shape, trial, bins),
        "bin_confidence": count(shape, trial, bins, weights=confidence),
        "bin_correct": count(shape, trial, bins, weights=top == reference),
    }


def tally_events(
    predicted: Events, reference: Events, matches: Pairs, shape: tuple[int, int]
) -> Tally:
    """Event counts as [trial, class]. A match counts for its reference event's class."""

    def per_class(events: Events, chosen: Array | slice, weights: Array | None = None) -> Array:
        return count(shape, events.trial[chosen], events.code[chosen], weights=weights)

    touching = overlaps(predicted, reference)
    alike = same_label(touching, predicted, reference)
    tally = {
        "reference_events": per_class(reference, slice(None)),
        "predicted_events": per_class(predicted, slice(None)),
        "matched_events": per_class(reference, matches.reference),
        "matched_predictions": per_class(predicted, matches.predicted),
        "iou": per_class(reference, matches.reference, matches.iou),
        "split_events": per_class(reference, np.flatnonzero(np.bincount(alike.reference) > 1)),
        "merged_events": per_class(predicted, np.flatnonzero(np.bincount(alike.predicted) > 1)),
    }
    for name, errors in boundary_errors_ms(matches, predicted, reference).items():
        tally[name] = per_class(reference, matches.reference, errors)
        tally[f"abs_{name}"] = per_class(reference, matches.reference, np.abs(errors))

    # Matched by overlap alone; the last row and column stand for "none".
    loose, none = assign(touching, 0.0), shape[1]
    confusion = count(
        (shape[0], none + 1, none + 1),
        reference.trial[loose.reference],
        reference.code[loose.reference],
        predicted.code[loose.predicted],
    )
    confusion[:, :none, none] = tally["reference_events"] - confusion[:, :none].sum(axis=2)
    confusion[:, none, :none] = tally["predicted_events"] - confusion[:, :, :none].sum(axis=1)
    return {**tally, "event_confusion": confusion}


def regroup(tally: Tally, group: Array) -> Tally:
    """Add up the entries that share a group number."""
    regrouped = {}
    for name, counts in tally.items():
        regrouped[name] = np.zeros((group.max() + 1, *counts.shape[1:]))
        np.add.at(regrouped[name], group, counts)
    return regrouped


def total(tally: Tally) -> Tally:
    """All groups together, without the first axis."""
    return {name: counts.sum(axis=0) for name, counts in tally.items()}
