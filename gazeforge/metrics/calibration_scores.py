"""How far a detector's probabilities can be trusted.

Brier's score is summed over classes. The expected calibration error (ECE) is that of the top label,
in ten bins. Both are undefined for a detector that gives no probabilities.
"""

import numpy as np

from gazeforge.metrics.tally import Pairing, ScoreArrays, Tally, histogram
from gazeforge.samples.arrays import ratio
from gazeforge.schema.methods import ScoresMethod

METHOD_VERSION = 1
METHOD = ScoresMethod(
    name="calibration-scores",
    version=METHOD_VERSION,
    rank=20,
    titles={"brier": "Brier", "ece": "ECE"},
    parts=("calibration",),
)

BINS = 10  # They are (0, 0.1], (0.1, 0.2] and so on.
BLOCK_ROWS = 200_000  # Counting so many at a time takes less memory, and less time.
_BIN_SLACK = 1e-5  # Undoes float32 rounding at their edges.


def count(pairing: Pairing) -> Tally:
    """Sum the errors of the probabilities.

    Args:
        pairing: A labelling beside its reference.

    Returns:
        Each trial's squared error, and the samples, confidence and correct answers of each bin.
    """
    starts = range(0, len(pairing.trial) if pairing.probabilities else 0, BLOCK_ROWS)
    tally = _count_rows(pairing, slice(0))
    for start in starts:
        for name, counts in _count_rows(pairing, slice(start, start + BLOCK_ROWS)).items():
            tally[name] += counts
    return tally


def _count_rows(pairing: Pairing, rows: slice) -> Tally:
    trial, reference = pairing.trial[rows], pairing.reference[rows]
    confidence, top = np.zeros(len(trial)), np.zeros_like(reference)
    squared_error = np.ones(len(trial))
    for code, column in pairing.probabilities.items():
        probability = column[rows].astype(float)
        squared_error += probability * (probability - 2 * (reference == code))
        top[probability > confidence] = code
        confidence = np.maximum(confidence, probability)
    bins = np.clip((confidence * BINS - _BIN_SLACK).astype(int), 0, BINS - 1)
    trials = pairing.shape[0]
    return {
        "squared_error": histogram((trials,), trial, weights=squared_error),
        "bin_rows": histogram((trials, BINS), trial, bins),
        "bin_confidence": histogram((trials, BINS), trial, bins, weights=confidence),
        "bin_correct": histogram((trials, BINS), trial, bins, weights=top == reference),
    }


def score(tally: Tally) -> ScoreArrays:
    """Score the probabilities.

    Args:
        tally: The counts.

    Returns:
        Brier's score and the ECE. Lower is better for both.
    """
    n = tally["bin_rows"].sum(axis=-1)
    gaps = np.abs(tally["bin_confidence"] - tally["bin_correct"]).sum(axis=-1)
    return {"brier": ratio(tally["squared_error"], n), "ece": ratio(gaps, n)}
