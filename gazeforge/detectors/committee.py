"""A few classifiers on the same rows, whose probabilities are averaged. They grow with the rows."""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np

from gazeforge.detectors.boosting import boosted_probabilities, fit_boosting
from gazeforge.detectors.classifier import BATCH_ROWS
from gazeforge.detectors.context_mlp import MAX_BATCH_ROWS, MIN_BATCHES
from gazeforge.detectors.perceptron import fitting_perceptrons
from gazeforge.samples.arrays import Array

LEARNING_RATE = 0.003  # Of the first epoch. It falls evenly towards 0, which steadies the timing.
JITTER = 0.3  # Added afresh to the standardised features in each epoch, against overfitting.
EPOCHS = (4, 20)  # The least and the most. Few rows need more passes.
ROWS_SEEN = 300_000  # The passes add up to about this.


class Committee:
    """Perceptrons, and perhaps gradient boosting, fitted at once.

    Args:
        table: A row of features for each sample. It is overwritten.
        targets: The number of each row's class. Every number up to the greatest must occur.
        perceptrons: How many.
        units: The size of their one hidden layer.
        boosting: Whether boosting joins them, with the weight of all of them together.
        seed: For all random choices.
    """

    def __init__(
        self,
        table: Array,
        targets: Array,
        *,
        perceptrons: int,
        units: int,
        boosting: bool,
        seed: int,
    ) -> None:
        from sklearn.preprocessing import StandardScaler

        self.classes = int(targets.max()) + 1
        self.scaler = StandardScaler(copy=False).fit(table)
        self.perceptrons: list[Any] = []
        self.boosting = None
        if self.classes == 1:
            return
        table = self.scaler.transform(table)
        fits = [partial(_perceptron, table, targets, units, seed + n) for n in range(perceptrons)]
        if boosting:
            fits.insert(0, partial(fit_boosting, table, targets, seed))
        with fitting_perceptrons():
            members = _side_by_side(fits)
        self.boosting, self.perceptrons = members[0] if boosting else None, members[-perceptrons:]

    def probabilities(self, tables: Sequence[Array], *, quickly: bool = False) -> list[Array]:
        """Classify.

        Args:
            tables: For each trial, a row of features for each sample.
            quickly: Whether to ask the first perceptron alone.

        Returns:
            For each of those rows, the probability of each class.
        """
        if not self.perceptrons:
            return [np.ones((len(table), 1), dtype=np.float32) for table in tables]
        asked = self.perceptrons[:1] if quickly else self.perceptrons
        # Trial by trial, since the last digit of a matrix product depends on the matrix's size.
        blocks: Iterator[Array] = (block for table in tables for block in self._standardised(table))
        votes = np.concatenate([sum(one.predict_proba(block) for one in asked) for block in blocks])
        weight = len(asked)
        if self.boosting and not quickly:
            together = np.concatenate(tables) if tables[1:] else tables[0]
            equal_rows = math.ceil(len(together) / max(len(together) // BATCH_ROWS, 1))
            blocks = self._standardised(together, equal_rows)  # A short last block would be slow.
            trees = [boosted_probabilities(self.boosting, block) for block in blocks]
            votes, weight = votes + weight * np.concatenate(trees), 2 * weight
        ends = np.cumsum(list(map(len, tables)))
        return np.split(votes.astype(np.float32) / weight, ends[:-1])

    def _standardised(self, table: Array, rows: int = BATCH_ROWS) -> Iterator[Array]:
        for start in range(0, len(table), rows):
            yield self.scaler.transform(table[start : start + rows], copy=True)


def _side_by_side(fits: Sequence[Callable[[], Any]]) -> list[Any]:
    """Use any spare cores. The first runs in this thread, for which alone OpenMP is limited."""
    from joblib import effective_n_jobs

    spare = effective_n_jobs(None) - 1
    if not spare:
        return [fit() for fit in fits]
    pool = ThreadPoolExecutor(spare)
    try:
        others = [pool.submit(fit) for fit in fits[1:]]
        return [fits[0](), *(other.result() for other in others)]
    finally:
        pool.shutdown(cancel_futures=True)


def _perceptron(table: Array, targets: Array, units: int, seed: int) -> Any:
    from sklearn.neural_network import MLPClassifier

    rows, random = len(table), np.random.default_rng(seed)
    network = MLPClassifier(
        (units,),
        alpha=0.03,
        batch_size=min(math.ceil(rows / MIN_BATCHES), MAX_BATCH_ROWS),
        max_iter=1,
        warm_start=True,
        random_state=np.random.RandomState(seed),
    )
    epochs = int(np.clip(math.ceil(ROWS_SEEN / rows), *EPOCHS))
    jittered = np.empty_like(table)
    for epoch in range(epochs):
        random.random(dtype=np.float32, out=jittered)  # Uniform numbers are much the quickest.
        jittered -= 0.5
        jittered *= JITTER * math.sqrt(12)
        jittered += table
        network.set_params(learning_rate_init=LEARNING_RATE * (1 - epoch / epochs))
        network.fit(jittered, targets)
    return network
