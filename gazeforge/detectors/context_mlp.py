"""ContextMLP: scikit-learn's multilayer perceptron on standardised features, in float32."""

import math
from collections.abc import Sequence
from typing import Any

from gazeforge.detectors.classifier import Learning, SampleClassifier

MAX_BATCH_ROWS = 256
MIN_BATCHES = 32  # A small corpus gets smaller batches, so that an epoch still learns something.


class ContextMLP(SampleClassifier):
    def __init__(self, learning: Learning, hidden_layers: Sequence[int], epochs: int) -> None:
        super().__init__(learning)
        self.hidden_layers = tuple(hidden_layers)
        self.epochs = epochs
        self.effort = epochs * sum(hidden_layers) / 500

    def make_estimator(self, rows: int) -> Any:
        return perceptron(self.hidden_layers, self.epochs, rows, self.learning.seed)


def perceptron(hidden_layers: Sequence[int], epochs: int, rows: int, seed: int) -> Any:
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    network = MLPClassifier(
        hidden_layers,
        alpha=0.1,
        batch_size=min(math.ceil(rows / MIN_BATCHES), MAX_BATCH_ROWS),
        learning_rate_init=0.003,
        max_iter=epochs,
        n_iter_no_change=epochs,
        random_state=seed,
    )
    return make_pipeline(StandardScaler(), network)
