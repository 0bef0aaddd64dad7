"""All scores of one cell, from its rows of the predictions table.

Only `scored` rows count. On the others, a prediction separates events just as the reference does.
The second annotator is scored like a detector, on the trials that they coded.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from gazeforge.analyses.predictions import PREDICTION, PROBABILITY, Layout, prefixed_columns
from gazeforge.evidence.documents import Document
from gazeforge.evidence.headline import HEADLINE
from gazeforge.evidence.protocol import Protocol
from gazeforge.metrics import scores
from gazeforge.metrics.matching import match
from gazeforge.metrics.scores import Scores
from gazeforge.metrics.tally import (
    Tally,
    regroup,
    tally_calibration,
    tally_events,
    tally_samples,
    total,
)
from gazeforge.metrics.uncertainty import interval
from gazeforge.samples.arrays import Array, ratio
from gazeforge.samples.labels import encode, vocabulary


@dataclass(frozen=True)
class _Scored:
    """One detector's tally by trial, and its scores pooled, by fold and by resample."""

    model: str
    role: str
    tally: Tally
    pooled: Scores
    by_fold: Scores
    resampled: Scores


def score_cell(
    table: pd.DataFrame, roles: Mapping[str, str], protocol: Protocol, excluded: Collection[str]
) -> Document:
    layout = Layout.of(table, protocol)
    bootstrap = layout.bootstrap(protocol)
    predictions = {name: c.array for name, c in prefixed_columns(table, PREDICTION).items()}
    present = {name: labels for name, labels in predictions.items() if (labels.codes >= 0).any()}
    names = vocabulary([table["reference"].array, *present.values()])
    folds, fold = np.unique(layout.trials["fold"], return_inverse=True)
    results = []
    for model in present:
        tally = _tally(table, model, names, layout, protocol.event_min_iou, excluded)
        drawn = bootstrap.resample(tally)
        pooled, by_fold = map(scores.all_scores, (total(tally), regroup(tally, fold)))
        resampled = scores.all_scores(drawn) if drawn else {}
        results.append(_Scored(model, roles[model], tally, pooled, by_fold, resampled))
    return {
        "pooled": [_pooled(result) for result in results],
        "summary": [_summary(result) for result in results],
        "folds": [row for r in results for row in _records(r.model, "fold", folds, r.by_fold)],
        "differences": list(_differences(results)),
        "per_class": [row for result in results for row in _per_class(result, names)],
        "per_stimulus": list(_per_stimulus(results, layout)),
        "confusion": [_confusion(result, names) for result in results],
        "calibration": [_calibration(r) for r in results if "bin_rows" in r.tally],
        "uncertainty": bootstrap.describe(),
    }


def _tally(
    table: pd.DataFrame,
    model: str,
    names: Sequence[str],
    layout: Layout,
    min_iou: float,
    excluded: Collection[str],
) -> Tally:
    reference, predicted = (
        encode(table[c].array, names) for c in ("reference", PREDICTION + model)
    )
    counted = table["scored"].to_numpy() & (predicted >= 0)
    is_event = ~np.isin(names, list(excluded))
    found, wanted = (
        layout.timeline.events(np.where(counted & is_event[codes], codes, -1))
        for codes in (predicted, reference)
    )
    shape = (len(layout.trials), len(names))
    trial, truth = layout.timeline.trial[counted], reference[counted]
    tally = tally_samples(trial, truth, predicted[counted], shape)
    tally |= tally_events(found, wanted, match(found, wanted, min_iou), shape)
    columns = prefixed_columns(table, f"{PROBABILITY}{model}:")
    # A class that is nobody's label still takes its share; it just never is the right answer.
    code = {name: index for index, name in enumerate(dict.fromkeys([*names, *sorted(columns)]))}
    if odds := {
        code[name]: np.nan_to_num(c.to_numpy()[counted]) for name, c in sorted(columns.items())
    }:
        tally |= tally_calibration(trial, truth, odds, shape[0])
    return tally


def _is_count(name: str) -> bool:
    return name == "n" or name.endswith(("_events", "_positives", "_negatives"))


def _pooled(result: _Scored) -> Document:
    record: Document = {"model": result.model, "role": result.role, **result.pooled}
    rates = (name for name in result.pooled if not _is_count(name))
    return record | {f"{name}_ci": interval(result.resampled.get(name)) for name in rates}


def _summary(result: _Scored) -> Document:
    record: Document = {"model": result.model, "role": result.role}
    for name, values in result.by_fold.items():
        if not _is_count(name):
            record[f"{name}_mean"], record[f"{name}_std"] = _mean_and_sd(values)
    return record


def _mean_and_sd(values: Array) -> tuple[float, float]:
    """Over the folds in which the score is defined."""
    defined = values[np.isfinite(values)]
    mean = float(ratio(defined.sum(), len(defined)))
    return mean, float(defined.std(ddof=1)) if len(defined) > 1 else np.nan


def _records(
    model: str, key: str, values: Sequence[object] | Array, found: Scores
) -> list[Document]:
    return [
        {"model": model, key: value, **{name: column[index] for name, column in found.items()}}
        for index, value in enumerate(values)
    ]


def _differences(results: Sequence[_Scored]) -> Iterator[Document]:
    """Model minus baseline, for each pair that was scored on the same rows."""
    for baseline, other in combinations(results, 2):
        if baseline.pooled["n"] != other.pooled["n"]:
            continue
        for score in HEADLINE:
            by_fold = other.by_fold[score] - baseline.by_fold[score]
            paired = other.resampled[score] - baseline.resampled[score] if other.resampled else None
            mean, sd = _mean_and_sd(by_fold)
            yield {
                "model": other.model,
                "baseline": baseline.model,
                "score": score,
                "difference": other.pooled[score] - baseline.pooled[score],
                "difference_ci": interval(paired),
                "by_fold": by_fold,
                "fold_mean": mean,
                "fold_std": sd,
            }


def _per_class(result: _Scored, names: Sequence[str]) -> list[Document]:
    tally = total(result.tally)
    found = scores.class_scores(tally["confusion"]) | scores.prefixed(
        scores.event_class_scores(tally)
    )
    records = _records(result.model, "event_label", names, found)
    return [row for row in records if row["support"] or row["predicted_events"]]


def _per_stimulus(results: Sequence[_Scored], layout: Layout) -> Iterator[Document]:
    group, stimuli = layout.groups("stimulus_type")
    for result in results if stimuli else []:
        tally = regroup(result.tally, np.where(group < 0, len(stimuli), group))
        yield from _records(result.model, "stimulus_type", stimuli, scores.all_scores(tally))


def _confusion(result: _Scored, names: Sequence[str]) -> Document:
    """Rows are the reference's labels."""
    counts = result.tally["confusion"].sum(axis=0)
    used = counts.any(axis=0) | counts.any(axis=1)
    matrix = counts[used][:, used].astype(int)
    return {"model": result.model, "labels": np.array(names)[used], "matrix": matrix}


def _calibration(result: _Scored) -> Document:
    tally = total(result.tally)
    return {
        "model": result.model,
        "rows": tally["bin_rows"].astype(int),
        "confidence": ratio(tally["bin_confidence"], tally["bin_rows"]),
        "accuracy": ratio(tally["bin_correct"], tally["bin_rows"]),
    }
