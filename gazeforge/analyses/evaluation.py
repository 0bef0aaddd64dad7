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
from gazeforge.files.documents import JsonObject
from gazeforge.metrics import event_scores, sample_scores
from gazeforge.metrics.pairs import MIN_OVERLAP_MS, Matching, match_events
from gazeforge.metrics.segmentation import Events, Timeline
from gazeforge.metrics.tally import total
from gazeforge.samples.arrays import Array
from gazeforge.samples.columns import IDS, LABEL
from gazeforge.samples.groups import Groups, group_rows, require_columns
from gazeforge.samples.labels import among, as_labels, encode, vocabulary
from gazeforge.samples.uneven import are_uneven, gap_factors
from gazeforge.schema.labels import EXCLUDED, UNCODED, clean_label
from gazeforge.schema.records import to_json
from gazeforge.schema.settings import Scoring, Settings

_DEFAULT = Scoring()


@dataclass(frozen=True, repr=False)
class EventEvaluation(Displayed):
    """Predicted events against the reference's.

    Attributes:
        summary: The scores over all events. An undefined one is None.
        per_class: A row of scores for each class.
        matches: A row for each match, and for each event without one.
    """

    summary: JsonObject
    per_class: pd.DataFrame
    matches: pd.DataFrame

    def frames(self) -> dict[str, pd.DataFrame]:
        """The main scores, for all events and for each class."""
        shown = pd.DataFrame([{LABEL: "all", **self.summary}, *self.per_class.to_dict("records")])
        return {"Event scores": shown.iloc[:, :8].infer_objects()}


@dataclass(frozen=True)
class _Segmented:
    """Both sides' events, which share trial numbers and class codes."""

    ids: pd.DataFrame
    names: Sequence[str]
    predicted: Events
    reference: Events


def samples_to_event_intervals(
    data: pd.DataFrame,
    *,
    label_col: str = LABEL,
    sampling_rate_hz: float | None = None,
    group_cols: Sequence[str] = IDS,
    timestamp_col: str = "timestamp_ms",
    excluded_labels: Collection[str] = EXCLUDED,
    max_gap_factor: float = _DEFAULT.max_gap_factor,
) -> pd.DataFrame:
    """Turn runs of one label into half-open `[start_ms, end_ms)` events, trial by trial.

    Args:
        data: A row for each sample, in time order within each trial.
        label_col: The column with the labels.
        sampling_rate_hz: The rate. With None, it is taken from the table or measured.
        group_cols: The columns that identify a trial.
        timestamp_col: The column with each sample's time in milliseconds.
        excluded_labels: Labels that form no events. They still keep their neighbours apart.
        max_gap_factor: A step longer than this many sample periods ends an event.

    Returns:
        A row for each event: the trial's ids, `event_label`, `start_ms`, `end_ms`, `duration_ms`
        and `n_samples`.

    Example:
        >>> events = gazeforge.samples_to_event_intervals(one_trial)
        >>> events[["event_label", "start_ms", "end_ms"]].values.tolist()
        [['fixation', 0.0, 60.0], ['saccade', 60.0, 80.0]]
    """
    groups, timeline = _timeline(data, group_cols, timestamp_col, sampling_rate_hz, max_gap_factor)
    names, [codes], _ = _encoded(groups, [label_col], excluded_labels)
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
    min_iou: float = _DEFAULT.event_min_iou,
    require_label_match: bool = True,
    group_cols: Sequence[str] = IDS,
) -> pd.DataFrame:
    """Match events one to one, inside each trial.

    Args:
        predicted: Events with `event_label`, `start_ms` and `end_ms`, which must not overlap.
        reference: Other such events.
        min_iou: The least intersection over union at which two events match.
        require_label_match: Whether only events of one class can match.
        group_cols: The columns that identify a trial.

    Returns:
        A row for each match and each event without one. Its `status` is `matched`, `false_positive`
        or `false_negative`. A match has its `iou` and its onset, offset and duration errors, as
        predicted minus reference.

    Example:
        >>> reference = gazeforge.samples_to_event_intervals(one_trial)
        >>> predicted = gazeforge.samples_to_event_intervals(one_trial, label_col="predicted_event")
        >>> gazeforge.match_event_intervals(predicted, reference)["onset_error_ms"].tolist()
        [0.0, -10.0]
    """
    segmented = _from_intervals(predicted, reference, group_cols)
    return _match_table(segmented, _match(segmented, min_iou, require_label_match))


def evaluate_event_intervals(
    predicted: pd.DataFrame,
    reference: pd.DataFrame,
    *,
    min_iou: float = _DEFAULT.event_min_iou,
    require_label_match: bool = True,
    group_cols: Sequence[str] = IDS,
) -> EventEvaluation:
    """Score one table of events against another.

    Args:
        predicted: Events with `event_label`, `start_ms` and `end_ms`, which must not overlap.
        reference: Other such events.
        min_iou: The least intersection over union at which two events match.
        require_label_match: Whether only events of one class can match.
        group_cols: The columns that identify a trial.

    Returns:
        The scores as `.summary` and `.per_class`, and the table of matches as `.matches`.

    Example:
        >>> reference = gazeforge.samples_to_event_intervals(one_trial)
        >>> predicted = gazeforge.samples_to_event_intervals(one_trial, label_col="predicted_event")
        >>> gazeforge.evaluate_event_intervals(predicted, reference, min_iou=0.7).summary["f1"]
        0.5
    """
    return _evaluate(
        _from_intervals(predicted, reference, group_cols), min_iou, require_label_match
    )


def evaluate_sample_event_predictions(
    data: pd.DataFrame,
    *,
    true_label_col: str = LABEL,
    predicted_label_col: str = "predicted_event",
    sampling_rate_hz: float | None = None,
    min_iou: float = _DEFAULT.event_min_iou,
    require_label_match: bool = True,
    group_cols: Sequence[str] = IDS,
    timestamp_col: str = "timestamp_ms",
    excluded_labels: Collection[str] = EXCLUDED,
    max_gap_factor: float = _DEFAULT.max_gap_factor,
) -> EventEvaluation:
    """Find the events in two columns of labels, and score one against the other.

    Args:
        data: A row for each sample, in time order within each trial.
        true_label_col: The column with the reference's labels.
        predicted_label_col: The column with the predicted ones.
        sampling_rate_hz: The rate. With None, it is taken from the table or measured.
        min_iou: The least intersection over union at which two events match.
        require_label_match: Whether only events of one class can match.
        group_cols: The columns that identify a trial.
        timestamp_col: The column with each sample's time in milliseconds.
        excluded_labels: Labels that form no events. They still keep their neighbours apart.
        max_gap_factor: A step longer than this many sample periods ends an event.

    Returns:
        The scores as `.summary` and `.per_class`, and the table of matches as `.matches`.

    Example:
        >>> scores = gazeforge.evaluate_sample_event_predictions(one_trial).summary
        >>> scores["f1"], scores["mean_iou"]
        (1.0, 0.75)
    """
    groups, timeline = _timeline(data, group_cols, timestamp_col, sampling_rate_hz, max_gap_factor)
    columns = [predicted_label_col, true_label_col]
    names, codes, uncoded = _encoded(groups, columns, excluded_labels)
    segmented = _Segmented(groups.ids(), names, *(timeline.events(own, uncoded) for own in codes))
    return _evaluate(segmented, min_iou, require_label_match)


def evaluate_sample_labels(reference: Any, predicted: Any) -> JsonObject:
    """Score labels sample by sample, excluding nothing.

    Args:
        reference: A sequence of labels.
        predicted: As many other labels.

    Returns:
        `n`, `accuracy`, `balanced_accuracy`, `macro_f1`, `cohen_kappa` and `mcc`, and under
        `per_class` each class's `support`, `precision`, `recall`, `f1` and `cohen_kappa`.

    Example:
        >>> gazeforge.evaluate_sample_labels(list("ffss"), list("fsss"))["cohen_kappa"]
        0.5
    """
    sides = as_labels(reference), as_labels(predicted)
    if len(sides[0]) != len(sides[1]) or any(labels.isna().any() for labels in sides):
        raise InputError("Both sides need the same number of labels, and none may be missing.")
    names = vocabulary(sides)
    trial = np.zeros(len(sides[0]), dtype=int)
    ours, theirs = (encode(labels, names) for labels in sides)
    tally = total(sample_scores.count_samples(trial, ours, theirs, (1, len(names))))
    by_class = pd.DataFrame(sample_scores.score_classes(tally), index=list(names))
    return to_json({**sample_scores.score(tally), "per_class": by_class.to_dict("index")})


def _timeline(
    data: pd.DataFrame, ids: Sequence[str], clock: str, rate_hz: float | None, gap_factor: float
) -> tuple[Groups, Timeline]:
    gap_factor = Settings.build({"max_gap_factor": gap_factor}).scoring.max_gap_factor
    require_columns(data, [clock])
    groups = group_rows(data, ids)
    timestamp_ms = groups.timestamps(clock)
    trial = groups.spread(np.arange(len(groups.first), dtype=np.int32))
    rates_hz = groups.rates_hz(timestamp_ms, rate_hz)
    factors = gap_factors(gap_factor, are_uneven(data.iloc[groups.order[groups.first]]))
    return groups, Timeline.of(trial, timestamp_ms, rates_hz, factors)


def _encoded(
    groups: Groups, columns: Sequence[str], excluded: Collection[str]
) -> tuple[list[str], list[Array], Array]:
    """The classes, each column's codes for them, and where any column is uncoded."""
    require_columns(groups.frame, columns)
    sides = [groups.labels(column) for column in columns]
    dropped = set(map(clean_label, [excluded] if isinstance(excluded, str) else excluded))
    names = [name for name in vocabulary(sides) if name not in (*dropped, UNCODED)]
    uncoded = np.logical_or.reduce([among(labels, [UNCODED]) for labels in sides])
    return names, [encode(labels, names) for labels in sides], uncoded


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
    labels = groups.labels(LABEL)
    names, codes = labels.categories.tolist(), labels.codes
    trial = groups.spread(np.arange(len(groups.first)))
    start_ms, end_ms = groups.numbers("start_ms"), groups.numbers("end_ms")
    sound = np.isfinite(start_ms) & np.isfinite(end_ms) & (end_ms > start_ms)
    groups.refuse(~sound, "end_ms must be a number greater than start_ms", "Mend the interval.")
    sides = []
    is_reference = groups.order >= len(predicted)
    for side, rows in (("predicted", ~is_reference), ("reference", is_reference)):
        events = Events(trial[rows], codes[rows], start_ms[rows], end_ms[rows])
        early = events.start_ms[1:] < events.end_ms[:-1] - MIN_OVERLAP_MS
        clashes = np.zeros(len(trial), dtype=bool)
        clashes[np.flatnonzero(rows)[1:]] = early & (np.diff(events.trial) == 0)
        groups.refuse(clashes, f"{side} events overlap", "Intervals are [start_ms, end_ms).")
        sides.append(events)
    return _Segmented(groups.ids(), names, *sides)


def _match(segmented: _Segmented, min_iou: float, by_label: bool) -> Matching:
    settings = Settings.build({"event_min_iou": min_iou})
    return match_events(segmented.predicted, segmented.reference, settings, by_label=by_label)


def _evaluate(segmented: _Segmented, min_iou: float, by_label: bool) -> EventEvaluation:
    matching = _match(segmented, min_iou, by_label)
    shape = (len(segmented.ids), len(segmented.names))
    tally = total(event_scores.count_events(matching, shape))
    summary = {}
    for name, value in event_scores.short_names(event_scores.score(tally)).items():
        summary[name] = None if np.isnan(value) else value.item()
    by_class = event_scores.short_names(event_scores.score_classes(tally))
    per_class = pd.DataFrame({LABEL: segmented.names, **by_class})
    return EventEvaluation(summary, per_class, _match_table(segmented, matching))


def _match_table(segmented: _Segmented, matching: Matching) -> pd.DataFrame:
    predicted, reference, matches = matching.predicted, matching.reference, matching.matches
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
    measured = {"iou": matches.iou, **matching.boundary_errors_ms()}
    for name, values in measured.items():
        columns[name] = np.full(len(status), np.nan)
        columns[name][status == 0] = values
    return _with_ids(segmented.ids, trial[order], **columns)


def _text(names: Sequence[str], codes: Array) -> Any:
    return pd.array(list(names), dtype="str").take(codes, allow_fill=True)


def _with_ids(ids: pd.DataFrame, trial: Array, **columns: Any) -> pd.DataFrame:
    leading = {name: ids[name].array.take(trial) for name in ids}
    return pd.DataFrame({**leading, **columns}, copy=False)
