"""Scores from a tally. Leading axes carry through; an undefined score is NaN (null in a report).

Balanced accuracy and macro-F1 average over the classes that the reference has. Brier's score is
summed over classes. ECE is top-label, in ten bins. Event precision, recall and F1 pool the events
of all classes. Event kappa and MCC match by overlap alone, and pair what is left with "none". A
split is a reference event that two or more predictions of its class overlap; a merge the reverse.
"""

import numpy as np

from gazeforge.metrics.tally import Tally
from gazeforge.samples.arrays import Array, ratio

Scores = dict[str, Array]
_ERRORS = ("onset_error_ms", "offset_error_ms", "duration_error_ms")
_BY_CLASS = (
    *("reference_events", "predicted_events", "matched_events", "matched_predictions", "iou"),
    *("split_events", "merged_events", *_ERRORS, *(f"abs_{name}" for name in _ERRORS)),
)


def kappa_and_mcc(confusion: Array) -> tuple[Array, Array]:
    reference, predicted = confusion.sum(axis=-1), confusion.sum(axis=-2)
    n = reference.sum(axis=-1)
    chance = (reference * predicted).sum(axis=-1)
    above_chance = n * np.trace(confusion, axis1=-2, axis2=-1) - chance
    spreads = (n**2 - (reference**2).sum(axis=-1)) * (n**2 - (predicted**2).sum(axis=-1))
    return ratio(above_chance, n**2 - chance), ratio(above_chance, np.sqrt(spreads))


def class_scores(confusion: Array) -> Scores:
    """Each class against the rest."""
    hits = np.diagonal(confusion, axis1=-2, axis2=-1)
    reference, predicted = confusion.sum(axis=-1), confusion.sum(axis=-2)
    neither = reference.sum(axis=-1, keepdims=True) - reference - predicted + hits
    binary = np.stack([hits, reference - hits, predicted - hits, neither], axis=-1)
    return {
        "support": reference.astype(int),
        "precision": ratio(hits, predicted),
        "recall": ratio(hits, reference),
        "f1": ratio(2 * hits, reference + predicted),
        "cohen_kappa": kappa_and_mcc(binary.reshape(*hits.shape, 2, 2))[0],
    }


def sample_scores(confusion: Array) -> Scores:
    by_class = class_scores(confusion)
    present = by_class["support"] > 0
    n = by_class["support"].sum(axis=-1)
    kappa, mcc = kappa_and_mcc(confusion)
    return {
        "n": n,
        "accuracy": ratio(np.trace(confusion, axis1=-2, axis2=-1), n),
        "balanced_accuracy": ratio(by_class["recall"].sum(-1, where=present), present.sum(-1)),
        "macro_f1": ratio(by_class["f1"].sum(-1, where=present), present.sum(-1)),
        "cohen_kappa": kappa,
        "mcc": mcc,
    }


def calibration_scores(tally: Tally) -> Scores:
    n = tally["bin_rows"].sum(axis=-1)
    gaps = np.abs(tally["bin_confidence"] - tally["bin_correct"]).sum(axis=-1)
    return {"brier": ratio(tally["squared_error"], n), "ece": ratio(gaps, n)}


def event_class_scores(tally: Tally) -> Scores:
    matched, hits = tally["matched_events"], tally["matched_predictions"]
    reference, predicted = tally["reference_events"], tally["predicted_events"]
    return {
        "precision": ratio(hits, predicted),
        "recall": ratio(matched, reference),
        "f1": ratio(matched + hits, reference + predicted),
        "mean_iou": ratio(tally["iou"], matched),
        **{f"mean_abs_{name}": ratio(tally[f"abs_{name}"], matched) for name in _ERRORS},
        **{f"mean_{name}": ratio(tally[name], matched) for name in _ERRORS},
        "reference_events": reference.astype(int),
        "predicted_events": predicted.astype(int),
        "matched_events": matched.astype(int),
        "false_positives": (predicted - hits).astype(int),
        "false_negatives": (reference - matched).astype(int),
        "split_events": tally["split_events"].astype(int),
        "merged_events": tally["merged_events"].astype(int),
    }


def event_scores(tally: Tally) -> Scores:
    kappa, mcc = kappa_and_mcc(tally["event_confusion"])
    pooled = {name: tally[name].sum(axis=-1) for name in _BY_CLASS}
    return {**event_class_scores(pooled), "kappa": kappa, "mcc": mcc}


def prefixed(scores: Scores) -> Scores:
    """Event scores under names that can stand beside sample scores."""
    return {(k if k.endswith("_events") else f"event_{k}"): v for k, v in scores.items()}


def all_scores(tally: Tally) -> Scores:
    samples = sample_scores(tally["confusion"])
    undefined = dict.fromkeys(("brier", "ece"), np.full(np.shape(samples["n"]), np.nan))
    calibration = calibration_scores(tally) if "bin_rows" in tally else undefined
    return {**samples, **calibration, **prefixed(event_scores(tally))}
