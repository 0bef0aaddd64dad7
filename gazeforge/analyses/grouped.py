"""Comparing detectors on any labelled data frame, with no dataset card and no report."""

from collections.abc import Collection
from typing import Any

import pandas as pd

from gazeforge.analyses.comparison.request import Request
from gazeforge.analyses.comparison.study import Study, run_studies
from gazeforge.analyses.results import Comparison, Result
from gazeforge.corpora.corpus import Corpus
from gazeforge.evidence.roles import NATIVE, settings_of
from gazeforge.samples.columns import LABEL
from gazeforge.samples.frames import split_trials
from gazeforge.samples.groups import group_rows, require_columns
from gazeforge.samples.labels import EXCLUDED, clean_label, label_for_loss


def compare_event_models_grouped(
    data: pd.DataFrame,
    *,
    label_col: str = LABEL,
    group_col: str = "participant_id",
    sampling_rate_hz: float | None = None,
    excluded_labels: Collection[str] = EXCLUDED,
    track_loss_label: str | None = None,
    **options: Any,
) -> Comparison:
    """Score detectors on the same held-out groups, sample by sample and event by event.

    `data` is a canonical table. I-VT needs `ivt_threshold_deg_s` or `ivt_threshold_px_s`. Rows
    with an excluded label, or with `scored` false, are seen by detectors but not fitted or scored.
    """
    request = Request.of(options, settings_of("comparison", NATIVE))
    require_columns(data, [label_col, group_col, "trial_id"])
    if group_col != "participant_id" and "participant_id" in data:
        people = data["participant_id"].astype("str")
        data = data.assign(trial_id=people + "/" + data["trial_id"].astype("str"))
    groups = group_rows(data, (group_col, "trial_id"), sort_by="timestamp_ms")
    labels = groups.labels(label_col)
    trials = split_trials(groups, labels, rate_hz=sampling_rate_hz)
    corpus = Corpus(
        {label_col: {trial.key: trial for trial in trials}},
        tuple(map(clean_label, excluded_labels)),
        clean_label(track_loss_label or label_for_loss(labels.categories)),
    )
    [report] = run_studies([Study.plan("comparison", corpus, request.protocol)], request)
    return Result(report).comparison
