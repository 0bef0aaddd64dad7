"""Where we take a quicker way than scikit-learn's own, it must give that library's numbers."""

import warnings

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.neural_network import MLPClassifier

from gazeforge.detectors.boosting import FEWEST_ROWS_AT_ONCE, boosted_probabilities, fit_boosting
from gazeforge.detectors.perceptron import fitting_perceptrons


def rows(count, classes, seed=0):
    random = np.random.default_rng(seed)
    table = random.normal(size=(count, 6)).astype(np.float32)
    table[:, 5] = table[:, 5].round()  # Few values, so that thresholds lie midway between them.
    score = table[:, 0] * table[:, 1] + table[:, 5] + random.normal(size=count)
    return table, np.digitize(score, np.linspace(-2, 2, classes + 1)[1:-1])


@pytest.mark.parametrize("classes", [2, 4])
def test_boosting_answers_as_the_library_does_even_right_at_its_thresholds(classes):
    table, targets = rows(3000, classes)
    fitted = fit_boosting(table, targets, seed=0)
    new, _ = rows(FEWEST_ROWS_AT_ONCE + 123, classes, seed=1)
    nodes = np.concatenate([tree.nodes for trees in fitted._predictors for tree in trees])
    for row, node in enumerate(nodes[nodes["is_leaf"] == 0]):
        new[row, node["feature_idx"]] = node["num_threshold"]
    assert np.array_equal(boosted_probabilities(fitted, new), fitted.predict_proba(new))
    in_order = clone(fitted).fit(table, targets)
    assert np.allclose(in_order.predict_proba(new), fitted.predict_proba(new), rtol=0, atol=1e-9)


def test_boosting_with_nothing_to_split_on_answers_the_shares_of_the_classes():
    table = np.zeros((FEWEST_ROWS_AT_ONCE, 2), np.float32)
    fitted = fit_boosting(table, (np.arange(len(table)) % 4 == 0).astype(int), seed=0)
    assert np.allclose(boosted_probabilities(fitted, table), [0.75, 0.25])


def test_a_perceptron_learns_the_same_weights():
    network, data = MLPClassifier((16, 8), max_iter=3, random_state=0), rows(2000, 3)
    with fitting_perceptrons():
        ours = clone(network).fit(*data)
    with warnings.catch_warnings(action="ignore"):
        theirs = network.fit(*data)
    assert all(map(np.array_equal, ours.coefs_, theirs.coefs_))
