"""95% percentile intervals from resampling participants.

Samples of one person are not independent, and neither are folds, so people are what is drawn.
The fitted models stay fixed: an interval shows how a score varies with who is tested, not with
who is trained on. Every model gets the same draws, so differences are paired.
"""

import numpy as np

from gazeforge.evidence.documents import Document
from gazeforge.metrics.tally import Tally, regroup
from gazeforge.samples.arrays import Array

MIN_PARTICIPANTS = 5
MIN_DEFINED_SHARE = 0.9


class Bootstrap:
    def __init__(self, participant_of_trial: Array, resamples: int, seed: int) -> None:
        self.participant_of_trial = participant_of_trial
        self.participants = n = int(participant_of_trial.max()) + 1
        self.resamples, self.seed = resamples, seed
        # RandomState's stream is frozen across NumPy versions, so stored intervals stay checkable.
        draws = np.random.RandomState(seed).multinomial(n, np.full(n, 1 / n), resamples)
        self._weights = draws.astype(float)

    def resample(self, by_trial: Tally) -> Tally | None:
        """A tally with one entry per resample, or None if too few people have scored rows."""
        people = regroup(by_trial, self.participant_of_trial)
        if np.count_nonzero(people["confusion"].any(axis=(1, 2))) < MIN_PARTICIPANTS:
            return None
        return {name: np.tensordot(self._weights, n, axes=1) for name, n in people.items()}

    def describe(self) -> Document:
        too_few = (
            f"No intervals: too few participants ({self.participants}; an interval needs "
            f"{MIN_PARTICIPANTS})."
        )
        return {
            "method": "percentile bootstrap over participants",
            "level": 0.95,
            "participants": self.participants,
            "resamples": self.resamples,
            "seed": self.seed,
            "unavailable": too_few if self.participants < MIN_PARTICIPANTS else None,
        }


def interval(resampled: Array | None) -> Array | None:
    """The central 95% of a score's resamples, if it is defined in nearly all of them."""
    if resampled is None or np.isfinite(resampled).mean() < MIN_DEFINED_SHARE:
        return None
    return np.quantile(resampled[np.isfinite(resampled)], [0.025, 0.975])
