"""What a report says about labels that were made with `gazeforge annotate`."""

import numpy as np
import pandas as pd

from gazeforge.corpora.corpus import LabelledTrials
from gazeforge.samples.arrays import Array
from gazeforge.samples.columns import PLAN, STARTED_FROM
from gazeforge.samples.labels import among
from gazeforge.samples.marks import marks_of
from gazeforge.samples.trial import Trial
from gazeforge.schema.labels import CONSENSUS, UNCODED
from gazeforge.schema.sources import Coding
from gazeforge.schema.specs import CORRECTED, FROM_SCRATCH


def coding_record(
    frame: pd.DataFrame, by_annotator: dict[str, LabelledTrials], consensus: LabelledTrials | None
) -> Coding:
    """Sum up how a table was coded.

    Args:
        frame: The table, with the marks of its plan.
        by_annotator: Each annotator's trials.
        consensus: Those of their consensus, if there is one.

    Returns:
        The plan's fingerprints, the labels' origin, and the seconds that were coded.
    """
    detectors = sorted(frame[STARTED_FROM].dropna().unique()) if STARTED_FROM in frame else []
    streams = by_annotator | ({CONSENSUS: consensus} if consensus else {})
    seconds = {
        name: round(sum(_is_coded(t, t).sum() / t.rate_hz for t in streams[name].values()), 3)
        for name in sorted(streams)
    }
    plans = sorted(set(" ".join(marks_of(frame, PLAN)).split()))
    origin = CORRECTED if detectors else FROM_SCRATCH
    gaps = _unreviewed_seconds(by_annotator, consensus) if consensus else ()
    return Coding(plans, origin, detectors, seconds, *(round(gap, 3) or None for gap in gaps))


def _unreviewed_seconds(
    by_annotator: dict[str, LabelledTrials], consensus: LabelledTrials
) -> tuple[float, float]:
    """What a consensus has from one annotator alone, and what it lacks though several coded it."""
    trials = {key: trial for theirs in by_annotator.values() for key, trial in theirs.items()}
    single = unsettled = 0.0
    for key, trial in trials.items():
        coders = np.sum([_is_coded(trial, theirs.get(key)) for theirs in by_annotator.values()], 0)
        is_settled = _is_coded(trial, consensus.get(key))
        single += (is_settled & (coders == 1)).sum() / trial.rate_hz
        unsettled += (~is_settled & (coders > 1)).sum() / trial.rate_hz
    return single, unsettled


def _is_coded(trial: Trial, copy: Trial | None) -> Array:
    if copy is None or len(copy) != len(trial):
        return np.zeros(len(trial), dtype=bool)
    return ~among(copy.labels, [UNCODED])
