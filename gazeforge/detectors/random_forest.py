"""RandomForest: scikit-learn's forest, with each tree on a share of the rows.

Neighbouring samples are nearly copies of each other, so a share loses little and saves much.
"""

from typing import Any

from gazeforge.detectors.classifier import Learning, SampleClassifier

MIN_ROWS_PER_TREE = 1000


class RandomForest(SampleClassifier):
    def __init__(self, learning: Learning, trees: int, row_fraction: float) -> None:
        super().__init__(learning)
        self.trees = trees
        self.row_fraction = row_fraction
        self.effort = trees * row_fraction / 5

    def make_estimator(self, rows: int) -> Any:
        from sklearn.ensemble import RandomForestClassifier

        return RandomForestClassifier(
            self.trees,
            max_samples=min(max(int(rows * self.row_fraction), MIN_ROWS_PER_TREE), rows),
            min_samples_leaf=3,
            max_features="log2",
            random_state=self.learning.seed,
        )
