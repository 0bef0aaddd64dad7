"""95% percentile intervals from resampling participants.

Samples of one person are not independent, and neither are folds, so people are what is drawn.
The fitted models stay fixed: an interval shows how a score varies with who is tested, not with
who is trained on. One seed gives every model the same draws, so differences are paired.
"""

import numpy as np

from gazeforge.evidence.documents import Document
from gazeforge.metrics.tally import Tally
from gazeforge.samples.arrays import Array

MIN_PARTICIPANTS = 5
MIN_DEFINED_SHARE = 0.9


class Bootstrap:
    def __init__(self, participants: int, resamples: int, seed: int) -> None:
        self.participants, self.resamples, self.seed = participants, resamples, seed
        # RandomState's stream is frozen across NumPy versions, so stored intervals stay checkable.
        chances = np.full(participants, 1 / participants)
        draws = np.random.RandomState(seed).multinomial(participants, chances, resamples)
        self._weights = draws.astype(float)

    def resample(self, by_participant: Tally) -> Tally:
        """A tally with one entry per resample."""
        return {k: np.tensordot(self._weights, v, axes=1) for k, v in by_participant.items()}

    def interval(self, resampled_scores: Array) -> Array | None:
        defined = resampled_scores[np.isfinite(resampled_scores)]
        if self._too_few or len(defined) < MIN_DEFINED_SHARE * self.resamples:
            return None
        return np.quantile(defined, [0.025, 0.975])

    def describe(self) -> Document:
        reason = (
            f"No intervals: too few participants ({self.participants}; "
            f"an interval needs {MIN_PARTICIPANTS})."
        )
        return {
            "method": "percentile bootstrap over participants",
            "level": 0.95,
            "participants": self.participants,
            "resamples": self.resamples,
            "seed": self.seed,
            "unavailable": reason if self._too_few else None,
        }

    @property
    def _too_few(self) -> bool:
        return self.participants < MIN_PARTICIPANTS
