"""ContextMLP: scikit-learn's multilayer perceptron on standardised features, in float32."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from typing_extensions import override

from gazeforge.detectors.classifier import SampleClassifier
from gazeforge.schema.methods import DetectorMethod, Setting, several, whole

METHOD_VERSION = 1
METHOD = DetectorMethod(
    name="ContextMLP",
    version=METHOD_VERSION,
    uses=("sample-classifier",),
    by_default=True,
    rank=30,
    look=("#AA4499", "D"),
    settings=(
        Setting(
            name="hidden_layers",
            kind=several(whole(1, 4096)),
            default=(64,),
            help="ContextMLP's layers.",
        ),
        Setting(
            name="mlp_epochs",
            parameter="epochs",
            kind=whole(1, 10_000),
            default=6,
            help="ContextMLP's training passes.",
        ),
    ),
)

MAX_BATCH_ROWS = 256
MIN_BATCHES = 32  # A small corpus gets smaller batches, so that an epoch still learns something.


@dataclass
class ContextMLP(SampleClassifier):
    """The detector.

    Attributes:
        hidden_layers: The number of units in each.
        epochs: Passes over the training rows.
    """

    hidden_layers: Sequence[int]
    epochs: int

    @override
    def seconds_to_fit(self, rows: int) -> float:
        return min(rows, self.max_training_rows) * self.epochs * sum(self.hidden_layers) / 6e7

    @override
    def make_estimator(self, rows: int) -> Any:
        return perceptron(self.hidden_layers, self.epochs, rows, self.task.seed)


def perceptron(hidden_layers: Sequence[int], epochs: int, rows: int, seed: int) -> Any:
    """Make a perceptron that standardises its input.

    Args:
        hidden_layers: The number of units in each.
        epochs: Passes over the training rows.
        rows: How many rows it will be fitted to.
        seed: For its first weights and its batches.

    Returns:
        The unfitted classifier.
    """
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    network = MLPClassifier(
        tuple(hidden_layers),
        alpha=0.1,
        batch_size=min(math.ceil(rows / MIN_BATCHES), MAX_BATCH_ROWS),
        learning_rate_init=0.003,
        max_iter=epochs,
        n_iter_no_change=epochs,
        random_state=seed,
    )
    return make_pipeline(StandardScaler(), network)


build = ContextMLP


def phrase(hidden_layers: Sequence[int], epochs: int, **_: object) -> str:
    """Describe the detector in a methods paragraph.

    Args:
        hidden_layers: As for the detector.
        epochs: As for the detector.

    Returns:
        A noun phrase.
    """
    units = " and ".join(map(str, hidden_layers))
    return f"a perceptron with {units} hidden units, trained for {epochs} epochs"
