"""Joining an annotator's onset/offset table to the samples.

A boundary within rounding distance of a sample is on that sample, and an interval that lies between
two samples takes the nearer. A trial that the table never mentions was not coded, and gets no
labels.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from gazeforge.errors import InputError, listing, located
from gazeforge.files.tables.columns import Column, mapped, named
from gazeforge.files.tables.reading import read_table
from gazeforge.readers import clocks
from gazeforge.samples.arrays import Array
from gazeforge.samples.coded_spans import outside_excerpts, require_whole
from gazeforge.samples.columns import LABEL, LABEL_ORIGIN
from gazeforge.samples.frames import constant
from gazeforge.samples.groups import Groups, group_by_trial
from gazeforge.samples.labels import Labels, encode, from_codes
from gazeforge.samples.marks import refuse_model_labels
from gazeforge.samples.rates import MS_PER_UNIT, rounding_slack_ms
from gazeforge.samples.trial import Trial, TrialKey, describe
from gazeforge.schema.import_options import ImportOptions
from gazeforge.schema.labels import EXCLUDED, UNCODED, clean_label
from gazeforge.schema.methods import Method

METHOD_VERSION = 3
METHOD = Method(
    name="interval-tables",
    version=METHOD_VERSION,
    changes={
        2: (
            "Samples outside the coded excerpts are uncoded, times that were cut to whole "
            "milliseconds find their samples, and times on another clock are refused."
        ),
        3: (
            "Times that all miss their samples a little find them, an interval between two samples "
            "takes the nearer, and labels that are clearly a sample off are refused."
        ),
    },
    shown_by_replay=(2, 3),
)

_COLUMNS = {
    "participant_id": named("participant_id", required=False),
    "trial_id": named("trial_id"),
    "start": Column("start", "(start|onset)(_m?s|_us)?", numeric=True),
    "end": Column("end", "(end|offset)(_m?s|_us)?", numeric=True),
    LABEL_ORIGIN: named(LABEL_ORIGIN, required=False),
    LABEL: Column(LABEL, "(event_)?label", required=False),
}
_DECLARED = ("label_time_unit", "label_ends", "uncovered_label")


@dataclass
class Annotation:
    """One annotator's labels for each trial that they coded, and what the join met with."""

    labels: dict[TrialKey, Labels] = field(default_factory=dict)
    coded_seconds: float = 0.0
    intervals: int = 0
    merged_intervals: int = 0  # Abutting another of their class, so the samples show one event.
    empty_intervals: int = 0  # Covering no sample, with the nearest one taken.
    best_shift_ms: float | None = None  # What to add to the times for the best fit to the gaze.
    skipped_trials: list[str] = field(default_factory=list)
    unknown_trials: list[str] = field(default_factory=list)
    unfinished_excerpts: int = 0
    marks: dict[str, set[str]] = field(default_factory=dict)  # Columns for the sample table.


def join_intervals(
    path: Path, trials: Sequence[Trial], aliases: Mapping[TrialKey, str], options: ImportOptions
) -> Annotation:
    """Label samples by an interval table.

    Args:
        path: One annotator's table.
        trials: The imported trials, on the table's clock and named after their files.
        aliases: Each one's id in the imported table, which the table may use too.
        options: They say how to read the table.

    Returns:
        The annotator's labels, and what the join met with.
    """
    undeclared = [name for name in _DECLARED if not getattr(options, name)]
    if undeclared:
        flags = listing(f"--{name.replace('_', '-')}" for name in undeclared)
        raise InputError(f"An interval table can be read in several ways. Declare {flags}.")
    frame = read_table(path, mapped(_COLUMNS, options.label_columns)).frame
    if (LABEL in frame) == bool(options.interval_label):
        raise InputError(
            f"{path} needs either a column {LABEL} or --interval-label (such as fixation), and "
            f"has {'both' if options.interval_label else 'neither'}."
        )
    if options.interval_label:
        frame[LABEL] = constant(options.interval_label, len(frame))
    with located(path):
        refuse_model_labels(frame)
        return _join(group_by_trial(frame, trials, "start"), trials, aliases, options)


def _join(
    groups: Groups,
    trials: Sequence[Trial],
    aliases: Mapping[TrialKey, str],
    options: ImportOptions,
) -> Annotation:
    ms_per_unit, offset_ms = MS_PER_UNIT[options.label_time_unit or "ms"], options.label_offset_ms
    start, end = (
        groups.numbers(side) * ms_per_unit + (offset_ms or 0) for side in ("start", "end")
    )
    groups.refuse(
        ~(end >= start), "the interval lacks an end, or ends before it starts", "Mend it."
    )
    found, spans, coded = Annotation(), groups.spans(), []
    for trial in trials:
        key = groups.key_of(trial)
        span = spans.pop(key, None) or spans.pop((*key[:-1], aliases[trial.key]), None)
        if span:
            coded.append((trial, span))
        else:
            found.skipped_trials.append(aliases[trial.key])
    found.unknown_trials = [key[-1] for key in spans]
    _refuse_near_misses(found.unknown_trials, [*aliases.values(), *(t.trial_id for t in trials)])
    if not coded:
        raise InputError(
            f"none of its trials ({listing(found.unknown_trials, 3)}) is among the imported ones "
            f"({listing(found.skipped_trials, 3)}). Use the same trial ids."
        )
    intervals = [(trial, start[span], end[span]) for trial, span in coded]
    shift_ms = clocks.small_offset_ms(intervals, are_inclusive=options.label_ends == "inclusive")
    start, end = start + shift_ms, end + shift_ms
    labels, uncovered = groups.labels(LABEL), clean_label(options.uncovered_label)
    names = sorted({*labels.categories, uncovered, UNCODED})
    codes, painted = encode(labels, names), []
    for trial, span in coded:
        first, stop = _rows_of(trial, start[span], end[span], options)
        slack = rounding_slack_ms(trial.rate_hz)
        clash = (first[1:] < stop[:-1]) | (start[span][1:] < end[span][:-1] - slack)
        if clash.any():
            overlapping = np.zeros(len(start), dtype=bool)
            overlapping[span] = np.append(clash, False) | np.append(False, clash)
            groups.refuse(overlapping, "the intervals overlap", "Mend them, or check --label-ends.")
        covers = stop > first
        first, stop, own = first[covers], stop[covers], codes[span][covers]
        found.intervals += len(covers)
        found.merged_intervals += int(((first[1:] == stop[:-1]) & (own[1:] == own[:-1])).sum())
        on_samples = _paint(len(trial), first, stop, own)
        nearest = clocks.nearest_rows(trial, (start[span] + end[span])[~covers] / 2)
        is_free = ~np.isin(nearest, first[stop - first == 1])  # No interval loses its only sample.
        is_free &= np.diff(nearest, prepend=-1) > 0
        is_free &= (end[span] > start[span])[~covers] | (options.label_ends == "inclusive")
        on_samples[nearest[is_free]] = codes[span][~covers][is_free]
        found.empty_intervals += int((~is_free).sum())
        painted.append((trial, on_samples))
    found.best_shift_ms = clocks.best_shift_ms(
        painted, shift_ms, is_vouched_for=bool(options.label_clock)
    )
    found.labels = _with_gaps_filled(painted, names, options)
    for trial, _ in coded:
        found.coded_seconds += (found.labels[trial.key] != UNCODED).sum() / trial.rate_hz
    return found


def _with_gaps_filled(
    painted: Sequence[tuple[Trial, Array]], names: list[str], options: ImportOptions
) -> dict[TrialKey, Labels]:
    gap_label, labels = clean_label(options.uncovered_label), {}
    is_a_class = gap_label not in (*EXCLUDED, UNCODED)
    if is_a_class and not options.coded:
        require_whole([(trial, codes >= 0) for trial, codes in painted], gap_label)
    for trial, codes in painted:
        filled = np.where(codes < 0, names.index(gap_label), codes)
        if options.coded == "excerpts" or not (options.coded or is_a_class):
            uncoded = outside_excerpts(trial, codes >= 0, gaps_have_a_class=is_a_class)
            filled[uncoded] = names.index(UNCODED)
        labels[trial.key] = from_codes(filled, names)
    return labels


def _refuse_near_misses(unknown: Sequence[str], known: Sequence[str]) -> None:
    """The intervals of a mistyped trial would be passed over."""
    spelled = {clean_label(name): name for name in known}
    for name in unknown:
        if spelled.get(clean_label(name), name) != name:
            raise InputError(
                f"it has the trial {name!r}, where the gaze has {spelled[clean_label(name)]!r}. "
                "Spell it in the same way."
            )


def _rows_of(trial: Trial, start: Array, end: Array, options: ImportOptions) -> tuple[Array, Array]:
    """The first row of each interval, and the row after its last."""
    slack = rounding_slack_ms(trial.rate_hz)
    reach = slack if options.label_ends == "inclusive" else -slack
    first, stop = np.searchsorted(trial.timestamp_ms, [start - slack, end + reach])
    if (stop > first).mean() < 0.5:
        raise InputError(
            f"most intervals of {describe(trial.key)} cover no sample. They run from "
            f"{start.min():g} to {end.max():g} ms, the samples from {trial.timestamp_ms[0]:g} to "
            f"{trial.timestamp_ms[-1]:g}. {clocks.REMEDY}"
        )
    clocks.require_within(trial, start, end)
    return first, stop


def _paint(length: int, first: Array, stop: Array, codes: Array) -> Array:
    """Each sample's code, or -1 where no interval covers it."""
    rows = np.arange(length)
    latest = np.searchsorted(first, rows, side="right") - 1
    return np.where((latest >= 0) & (rows < stop[latest]), codes[latest], -1)
