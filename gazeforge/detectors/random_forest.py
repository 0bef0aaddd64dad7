"""RandomForest: scikit-learn's forest, with each tree on a share of the rows.

Neighbouring samples are nearly copies of each other, so a share loses little and saves much.
"""

from dataclasses import dataclass
from typing import Any

from typing_extensions import override

from gazeforge.detectors.classifier import SampleClassifier
from gazeforge.schema.methods import DetectorMethod, Setting, number, whole

METHOD_VERSION = 1
METHOD = DetectorMethod(
    name="RandomForest",
    version=METHOD_VERSION,
    uses=("sample-classifier",),
    citation=(
        "Breiman, L. (2001). Random forests. Machine Learning, 45(1), 5-32. "
        "https://doi.org/10.1023/A:1010933404324"
    ),
    by_default=True,
    rank=20,
    samples_per_s=500_000,
    look=("#44AA99", "s"),
    settings=(
        Setting(
            name="n_estimators",
            parameter="trees",
            kind=whole(1, 10_000),
            default=32,
            help="Trees in RandomForest.",
        ),
        Setting(
            name="forest_row_fraction",
            parameter="row_fraction",
            kind=number(0.001, 1),
            default=0.15,
            help="Share of the training rows that each tree draws.",
        ),
    ),
)

MIN_ROWS_PER_TREE = 1000


@dataclass
class RandomForest(SampleClassifier):
    """The detector.

    Attributes:
        trees: How many.
        row_fraction: The share of the training rows that each draws.
    """

    trees: int
    row_fraction: float

    @override
    def seconds_to_fit(self, rows: int) -> float:
        return min(rows, self.max_training_rows) * self.row_fraction * self.trees / 300_000

    @override
    def make_estimator(self, rows: int) -> Any:
        from sklearn.ensemble import RandomForestClassifier

        return RandomForestClassifier(
            self.trees,
            max_samples=min(max(int(rows * self.row_fraction), MIN_ROWS_PER_TREE), rows),
            min_samples_leaf=3,
            max_features="log2",
            random_state=self.task.seed,
        )


build = RandomForest


def phrase(trees: int, **_: object) -> str:
    """Describe the detector in a methods paragraph.

    Args:
        trees: As for the detector.

    Returns:
        A noun phrase.
    """
    return f"a random forest of {trees} trees"
