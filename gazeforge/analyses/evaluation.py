"""Event and sample scores for data frames.

The modules of `gazeforge.metrics` state the conventions.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gazeforge.display import Displayed
from gazeforge.errors import InputError
from gazeforge.evidence.documents import Document, plain
from gazeforge.evidence.protocol import Protocol
from gazeforge.metrics import matching, scores
from gazeforge.metrics.segmentation import Events, Timeline
from gazeforge.metrics.tally import tally_events, tally_samples, total
from gazeforge.samples.arrays import Array
from gazeforge.samples.columns import IDS, LABEL
from gazeforge.samples.groups import Groups, group_rows, require_columns
from gazeforge.samples.labels import EXCLUDED, as_labels, clean_label, encode, vocabulary


@dataclass(frozen=True, repr=False)
class EventEvaluation(Displayed):
    """Scores over all events, scores for each class, and one row for each event or match."""

    summary: Document
    per_class: pd.DataFrame
    matches: pd.DataFrame

    def _frames(self) -> dict[str, Any]:
        shown = pd.DataFrame([{LABEL: "all", **self.summary}, *self.per_class.to_dict("records")])
        return {"Event scores": shown.iloc[:, :8].infer_objects()}


@dataclass(frozen=True)
class _Segmented:
    """Streams of events that share trial numbers and class codes."""

    ids: pd.DataFrame
    names: Sequence[str]
    streams: Sequence[Events]


def samples_to_event_intervals(
    data: pd.DataFrame,
    *,
    label_col: str = LABEL,
    sampling_rate_hz: float | None = None,
    group_cols: Sequence[str] = IDS,
    timestamp_col: str = "timestamp_ms",
    excluded_labels: Collection[str] = EXCLUDED,
    max_gap_factor: float = Protocol.max_gap_factor,
) -> pd.DataFrame:
    """Turn runs of one label into half-open `[start_ms, end_ms)` events, trial by trial."""
    groups, timeline = _timeline(data, group_cols, timestamp_col, sampling_rate_hz, max_gap_factor)
    names, [codes] = _encoded(groups, [label_col], excluded_labels)
    events, (first, stop) = timeline.events(codes), timeline.runs(codes)
    return _with_ids(
        groups.ids(),
        events.trial,
        event_label=_text(names, events.code),
        start_ms=events.start_ms,
        end_ms=events.end_ms,
        duration_ms=events.end_ms - events.start_ms,
        n_samples=stop - first,
    )


def match_event_intervals(
    predicted: pd.DataFrame,
    reference: pd.DataFrame,
    *,
    min_iou: float = Protocol.event_min_iou,
    require_label_match: bool = True,
    group_cols: Sequence[str] = IDS,
) -> pd.DataFrame:
    """Match events one to one. Each row is a `matched`, `false_positive` or `false_negative`."""
    segmented = _from_intervals(predicted, reference, group_cols)
    return _evaluate(segmented, min_iou, require_label_match).matches


def evaluate_event_intervals(
    predicted: pd.DataFrame,
    reference: pd.DataFrame,
    *,
    min_iou: float = Protocol.event_min_iou,
    require_label_match: bool = True,
    group_cols: Sequence[str] = IDS,
) -> EventEvaluation:
    """Score two tables of events, each with `event_label`, `start_ms` and `end_ms`."""
    return _evaluate(
        _from_intervals(predicted, reference, group_cols), min_iou, require_label_match
    )


def evaluate_sample_event_predictions(
    data: pd.DataFrame,
    *,
    true_label_col: str = LABEL,
    predicted_label_col: str = "predicted_event",
    sampling_rate_hz: float | None = None,
    min_iou: float = Protocol.event_min_iou,
    require_label_match: bool = True,
    group_cols: Sequence[str] = IDS,
    timestamp_col: str = "timestamp_ms",
    excluded_labels: Collection[str] = EXCLUDED,
    max_gap_factor: float = Protocol.max_gap_factor,
) -> EventEvaluation:
    """Segment two label columns of one sample table, and score their events."""
    groups, timeline = _timeline(data, group_cols, timestamp_col, sampling_rate_hz, max_gap_factor)
    names, codes = _encoded(groups, [predicted_label_col, true_label_col], excluded_labels)
    segmented = _Segmented(groups.ids(), names, [timeline.events(stream) for stream in codes])
    return _evaluate(segmented, min_iou, require_label_match)


def evaluate_sample_labels(reference: Any, predicted: Any) -> Document:
    """Score two equally long sequences of labels, sample by sample, excluding nothing."""
    streams = as_labels(reference), as_labels(predicted)
    if len(streams[0]) != len(streams[1]) or any(labels.isna().any() for labels in streams):
        raise InputError("Both sides need the same number of labels, and none may be missing.")
    names = vocabulary(streams)
    trial = np.zeros(len(streams[0]), dtype=int)
    ref, pred = (encode(labels, names) for labels in streams)
    confusion = total(tally_samples(trial, ref, pred, (1, len(names))))["confusion"]
    by_class = pd.DataFrame(scores.class_scores(confusion), index=list(names))
    return plain({**scores.sample_scores(confusion), "per_class": by_class.to_dict("index")})


def _timeline(
    data: pd.DataFrame, ids: Sequence[str], clock: str, rate_hz: float | None, gap_factor: float
) -> tuple[Groups, Timeline]:
    gap_factor = Protocol.build({"max_gap_factor": gap_factor}).max_gap_factor
    require_columns(data, [clock])
    groups = group_rows(data, ids)
    timestamp_ms = groups.timestamps(clock)
    trial = groups.spread(np.arange(len(groups.first)))
    rates_hz = groups.rates_hz(timestamp_ms, rate_hz)
    return groups, Timeline.of(trial, timestamp_ms, rates_hz, gap_factor)


def _encoded(
    groups: Groups, columns: Sequence[str], excluded: Collection[str]
) -> tuple[list[str], list[Array]]:
    require_columns(groups.frame, columns)
    streams = [groups.labels(column) for column in columns]
    dropped = set(map(clean_label, [excluded] if isinstance(excluded, str) else excluded))
    names = [name for name in vocabulary(streams) if name not in dropped]
    return names, [encode(labels, names) for labels in streams]


def _from_intervals(
    predicted: pd.DataFrame, reference: pd.DataFrame, group_cols: Sequence[str]
) -> _Segmented:
    group_cols = [group_cols] if isinstance(group_cols, str) else group_cols
    columns = [*group_cols, LABEL, "start_ms", "end_ms"]
    for table in (predicted, reference):
        if len(table):
            require_columns(table, columns)
    both = pd.concat([table.reindex(columns=columns) for table in (predicted, reference)])
    groups = group_rows(both, group_cols, sort_by="start_ms")
    names, [codes] = _encoded(groups, [LABEL], ())
    trial = groups.spread(np.arange(len(groups.first)))
    start_ms, end_ms = groups.numbers("start_ms"), groups.numbers("end_ms")
    sound = np.isfinite(start_ms) & np.isfinite(end_ms) & (end_ms > start_ms)
    groups.refuse(~sound, "end_ms must be a number greater than start_ms", "Mend the interval.")
    streams = []
    is_reference = groups.order >= len(predicted)
    for side, rows in (("predicted", ~is_reference), ("reference", is_reference)):
        events = Events(trial[rows], codes[rows], start_ms[rows], end_ms[rows])
        early = events.start_ms[1:] < events.end_ms[:-1] - matching.MIN_OVERLAP_MS
        clashes = np.zeros(len(trial), dtype=bool)
        clashes[np.flatnonzero(rows)[1:]] = early & (np.diff(events.trial) == 0)
        groups.refuse(clashes, f"{side} events overlap", "Intervals are [start_ms, end_ms).")
        streams.append(events)
    return _Segmented(groups.ids(), names, streams)


def _evaluate(segmented: _Segmented, min_iou: float, require_label_match: bool) -> EventEvaluation:
    min_iou = Protocol.build({"event_min_iou": min_iou}).event_min_iou
    predicted, reference = segmented.streams
    shape = (len(segmented.ids), len(segmented.names))
    matches = matching.match(predicted, reference, min_iou, require_label_match)
    tally = total(tally_events(predicted, reference, matches, shape))
    summary = {k: None if np.isnan(v) else v.item() for k, v in scores.event_scores(tally).items()}
    per_class = pd.DataFrame({LABEL: segmented.names, **scores.event_class_scores(tally)})
    return EventEvaluation(summary, per_class, _match_table(segmented, matches))


def _match_table(segmented: _Segmented, matches: matching.Pairs) -> pd.DataFrame:
    predicted, reference = segmented.streams
    extra = np.delete(np.arange(len(predicted)), matches.predicted)
    partner = np.full(len(reference), -1)
    partner[matches.reference] = matches.predicted
    pred = np.concatenate([partner, extra])
    ref = np.concatenate([np.arange(len(reference)), np.full(len(extra), -1)])
    trial = np.concatenate([reference.trial, predicted.trial[extra]])
    order = np.lexsort((np.concatenate([reference.start_ms, predicted.start_ms[extra]]), trial))
    pred, ref = pred[order], ref[order]

    status = np.select([ref < 0, pred < 0], [1, 2], 0)
    columns = {"status": _text(["matched", "false_positive", "false_negative"], status)}
    for side, events, rows in (("predicted", predicted, pred), ("reference", reference, ref)):
        columns[f"{side}_label"] = _text(segmented.names, np.append(events.code, -1)[rows])
        columns[f"{side}_start_ms"] = np.append(events.start_ms, np.nan)[rows]
        columns[f"{side}_end_ms"] = np.append(events.end_ms, np.nan)[rows]
    measured = {"iou": matches.iou, **matching.boundary_errors_ms(matches, predicted, reference)}
    for name, values in measured.items():
        columns[name] = np.full(len(status), np.nan)
        columns[name][status == 0] = values
    return _with_ids(segmented.ids, trial[order], **columns)


def _text(names: Sequence[str], codes: Array) -> Any:
    return pd.array(list(names), dtype="str").take(codes, allow_fill=True)


def _with_ids(ids: pd.DataFrame, trial: Array, **columns: Any) -> pd.DataFrame:
    return pd.DataFrame({**{name: ids[name].array.take(trial) for name in ids}, **columns})
