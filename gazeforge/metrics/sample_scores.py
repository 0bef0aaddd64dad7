"""Scores of samples, from a confusion matrix whose rows are the reference's labels.

Balanced accuracy and macro-F1 average over the classes that the reference has.
"""

import numpy as np

from gazeforge.metrics.tally import Pairing, ScoreArrays, Tally, histogram
from gazeforge.samples.arrays import Array, ratio
from gazeforge.schema.methods import ScoresMethod

METHOD_VERSION = 1
METHOD = ScoresMethod(
    name="sample-scores",
    version=METHOD_VERSION,
    rank=10,
    titles={
        "n": "Samples",
        "accuracy": "Accuracy",
        "balanced_accuracy": "Balanced accuracy",
        "macro_f1": "Macro-F1",
        "cohen_kappa": "Kappa",
        "mcc": "MCC",
        "support": "Samples",
        "precision": "Precision",
        "recall": "Recall",
        "f1": "F1",
    },
    overview=("accuracy", "macro_f1", "cohen_kappa"),
    parts=("confusion", "all_labels", "retained"),
)


def count(pairing: Pairing) -> Tally:
    """Count samples.

    Args:
        pairing: A labelling beside its reference.

    Returns:
        The tally.
    """
    return count_samples(pairing.trial, pairing.reference, pairing.predicted, pairing.shape)


def count_samples(
    trial: Array, reference: Array, predicted: Array, shape: tuple[int, int]
) -> Tally:
    """Count samples where there are no events.

    Args:
        trial: The number of each sample's trial.
        reference: Its class according to one side.
        predicted: Its class according to the other.
        shape: The number of trials and of classes.

    Returns:
        `confusion`, as [trial, reference, predicted].
    """
    trials, classes = shape
    return {"confusion": histogram((trials, classes, classes), trial, reference, predicted)}


def score(tally: Tally) -> ScoreArrays:
    """Score all classes together.

    Args:
        tally: The counts.

    Returns:
        The number of samples, accuracy, balanced accuracy, macro-F1, kappa and MCC.
    """
    confusion, by_class = tally["confusion"], _hit_rates(tally["confusion"])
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


def score_classes(tally: Tally) -> ScoreArrays:
    """Score each class against the rest.

    Args:
        tally: The counts.

    Returns:
        The reference's samples, precision, recall, F1, kappa and MCC, with the classes last.
    """
    kappa, mcc = kappa_and_mcc(against_the_rest(tally["confusion"]))
    return {**_hit_rates(tally["confusion"]), "cohen_kappa": kappa, "mcc": mcc}


def _hit_rates(confusion: Array) -> ScoreArrays:
    hits = np.diagonal(confusion, axis1=-2, axis2=-1)
    reference, predicted = confusion.sum(axis=-1), confusion.sum(axis=-2)
    return {
        "support": reference.astype(int),
        "precision": ratio(hits, predicted),
        "recall": ratio(hits, reference),
        "f1": ratio(2 * hits, reference + predicted),
    }


def against_the_rest(confusion: Array) -> Array:
    """Set each class against all the others.

    Args:
        confusion: Counts, with the two sides on the last two axes.

    Returns:
        A two-by-two matrix for each class.
    """
    hits = np.diagonal(confusion, axis1=-2, axis2=-1)
    reference, predicted = confusion.sum(axis=-1), confusion.sum(axis=-2)
    neither = reference.sum(axis=-1, keepdims=True) - reference - predicted + hits
    binary = np.stack([hits, reference - hits, predicted - hits, neither], axis=-1)
    return binary.reshape(*hits.shape, 2, 2)


def kappa_and_mcc(confusion: Array) -> tuple[Array, Array]:
    """Measure agreement beyond chance.

    Args:
        confusion: Counts, with the two sides on the last two axes.

    Returns:
        Cohen's kappa, and Matthews's correlation coefficient.
    """
    reference, predicted = confusion.sum(axis=-1), confusion.sum(axis=-2)
    n = reference.sum(axis=-1)
    chance = (reference * predicted).sum(axis=-1)
    above_chance = n * np.trace(confusion, axis1=-2, axis2=-1) - chance
    spreads = (n**2 - (reference**2).sum(axis=-1)) * (n**2 - (predicted**2).sum(axis=-1))
    return ratio(above_chance, n**2 - chance), ratio(above_chance, np.sqrt(spreads))
