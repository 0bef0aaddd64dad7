"""scikit-learn's gradient boosting, sized for the training data, and a quick way to ask it.

scikit-learn walks each row down each tree. A recording has so many rows that it is three times as
fast to put each split's question to all of them at once. The numbers are the same.
"""

import math
from typing import Any

import numpy as np

from gazeforge.detectors.features import STRIP_ROWS
from gazeforge.samples.arrays import Array

MOST_ROWS = 150_000  # It gains little from more, and takes several times as long for each.
FEWEST_ROWS_AT_ONCE = 5000  # With fewer, the calls for each split cost more than they save.


def fit_boosting(table: Array, targets: Array, seed: int) -> Any:
    """Fit the trees.

    Args:
        table: A row of features for each sample.
        targets: The number of each row's class.
        seed: For all random choices.

    Returns:
        The classifier.
    """
    from sklearn.ensemble import HistGradientBoostingClassifier

    growth = float(np.clip(math.sqrt(len(table) / 50_000), 1, 2))
    classifier = HistGradientBoostingClassifier(
        max_iter=round(40 * growth),
        learning_rate=0.15,
        max_leaf_nodes=round(15 * growth),
        min_samples_leaf=min(60, len(table) // 100 + 1),
        l2_regularization=5,
        max_features=0.3,
        max_bins=63,
        early_stopping=False,
        random_state=seed,
    )
    rows = np.arange(0, len(table), math.ceil(len(table) / MOST_ROWS))
    rows = np.union1d(rows, np.unique(targets, return_index=True)[1])  # Every class.
    # The order changes no tree, but a histogram fills slowly when row after row hits the same bin.
    np.random.default_rng(seed).shuffle(rows)
    return classifier.fit(table[rows], targets[rows])


def boosted_probabilities(classifier: Any, table: Array) -> Array:
    """Classify, as `classifier.predict_proba` does.

    Args:
        classifier: What `fit_boosting` returned.
        table: A row of float32 features for each sample, none of them missing.

    Returns:
        For each row, the probability of each class.
    """
    if len(table) < FEWEST_ROWS_AT_ONCE:
        return classifier.predict_proba(table)
    columns = np.empty(table.shape[::-1], dtype=np.float32)
    for start in range(0, len(table), STRIP_ROWS):
        columns[:, start : start + STRIP_ROWS] = table[start : start + STRIP_ROWS].T
    scores = np.repeat(classifier._baseline_prediction.T, len(table), axis=1)
    for trees in classifier._predictors:
        for score, tree in zip(scores, trees, strict=True):
            score += tree.nodes["value"].take(_leaves(tree.nodes, columns))
    return classifier._loss.predict_proba(scores.T)


def _leaves(nodes: Array, columns: Array) -> Array:
    """The node at which each row leaves a tree. Ours have fewer than 256."""
    # The greatest float32 that is not above a threshold divides the rows just as that does.
    exact = nodes["num_threshold"]
    thresholds = exact.astype(np.float32)
    thresholds = np.where(thresholds > exact, np.nextafter(thresholds, -np.inf), thresholds)
    splits = nodes[["is_leaf", "feature_idx", "left", "right"]].tolist()

    def below(node: int) -> Any:
        is_leaf, feature, left, right = splits[node]
        if is_leaf:
            return np.uint8(node)
        on_left, leaves = below(left), (columns[feature] > thresholds[node]).view(np.uint8)
        # This is many times as fast as `np.where`. Nodes on the right have the greater numbers.
        leaves *= below(right) - on_left
        leaves += on_left
        return leaves

    return below(0)
