"""The three tables that `detect` makes of each input. All say that a model labelled them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from gazeforge.analyses.detection.answers import Answer
from gazeforge.analyses.detection.loss import name_lost_samples, with_loss_in_time
from gazeforge.analyses.detection.measures import event_measures, trial_measures
from gazeforge.analyses.detection.tidying import TrialEvents, tidied
from gazeforge.detectors.interface import Labelling
from gazeforge.metrics.segmentation import Timeline
from gazeforge.samples.arrays import Array
from gazeforge.samples.columns import IDS, LABEL, LABEL_ORIGIN, MODEL_LABELLED
from gazeforge.samples.frames import constant, to_frame
from gazeforge.samples.labels import categorise, vocabulary
from gazeforge.samples.trial import Trial
from gazeforge.schema.labels import TOO_NOISY
from gazeforge.schema.settings import Settings

DECIMALS = 4


class Tables(NamedTuple):
    """A row for each sample, each event and each trial."""

    samples: pd.DataFrame
    events: pd.DataFrame
    trials: pd.DataFrame


def make_tables(
    trials: Sequence[Trial],
    answer: Answer,
    marks: Mapping[str, str],
    settings: Settings,
    loss_label: str,
) -> Tables:
    """Tabulate a detector's answer.

    Args:
        trials: What was labelled.
        answer: The answer.
        marks: The input's marks, which are passed on.
        settings: They say how events are formed.
        loss_label: What the detector calls a sample without gaze.

    Returns:
        The tables.
    """
    labelling, lengths = answer.labelling, list(map(len, trials))
    labels = np.asarray(labelling.labels, dtype=object)
    of_trials = np.split(labels, np.cumsum(lengths)[:-1])  # Views, which are edited in place.
    measured = []
    for found, own, is_noisy in zip(
        _by_trial(trials, labelling, settings), of_trials, answer.too_noisy, strict=True
    ):
        if is_noisy:
            own[:], events = TOO_NOISY, found.relabelled(np.array(True), TOO_NOISY)
        else:
            found = with_loss_in_time(found, loss_label)
            name_lost_samples(own, found)
            if (events := tidied(found, settings)) is not found:
                now = events.at_samples()
                np.copyto(own, now, where=(now != found.at_samples()) & ~found.trial.lost)
        measured.append(event_measures(events))

    samples = to_frame(trials).assign(predicted_event=categorise(labels))
    is_withheld = np.repeat(answer.too_noisy, lengths)
    for name, column in labelling.probabilities.items():
        samples[f"p_{name}"] = np.where(is_withheld, np.float32("nan"), column)
    event_table = _event_table(trials, measured)
    classes = sorted({*event_table[LABEL], *labelling.probabilities} - {TOO_NOISY})
    trial_table = _trial_table(trials, measured, classes, answer.too_noisy)
    return Tables(*(_marked(table, marks) for table in (samples, event_table, trial_table)))


def _by_trial(
    trials: Sequence[Trial], labelling: Labelling, settings: Settings
) -> Iterator[TrialEvents]:
    """These are the events that a comparison scores at the recorded rate."""
    gap = settings.scoring.max_gap_factor
    names = vocabulary([labelling.events.labels if labelling.events else labelling.labels])
    events = labelling.events_on(Timeline.of_trials(trials, gap).centred(), names)
    labels = np.array(names, dtype=object)[events.code]
    edges = np.searchsorted(events.trial, range(len(trials) + 1))
    for trial, rows in zip(trials, map(slice, edges[:-1], edges[1:]), strict=True):
        timeline = Timeline.of_trials([trial], gap)
        yield TrialEvents(trial, timeline, labels[rows], events.start_ms[rows], events.end_ms[rows])


def _identities(trials: Sequence[Trial]) -> pd.DataFrame:
    names = [*IDS, "stimulus_type"] if any(trial.stimulus_type for trial in trials) else IDS
    return pd.DataFrame({name: categorise([getattr(t, name) for t in trials]) for name in names})


def _event_table(trials: Sequence[Trial], measured: Sequence[dict[str, Array]]) -> pd.DataFrame:
    ids = _identities(trials)
    table = ids.loc[ids.index.repeat([len(own[LABEL]) for own in measured])].reset_index(drop=True)
    columns = {name: np.concatenate([own[name] for own in measured]) for name in measured[0]}
    return table.assign(**columns | {LABEL: categorise(columns[LABEL])}).round(DECIMALS)


def _trial_table(
    trials: Sequence[Trial],
    measured: Sequence[dict[str, Array]],
    classes: Sequence[str],
    too_noisy: Array,
) -> pd.DataFrame:
    """A trial that was not labelled has no counts, rather than counts of 0."""
    rows = [
        trial_measures(trial, events, () if is_noisy else classes)
        for trial, events, is_noisy in zip(trials, measured, too_noisy, strict=True)
    ]
    columns = list(trial_measures(trials[0], measured[0], classes))
    table = pd.DataFrame(rows, columns=columns, dtype=float).round(DECIMALS)
    table = table.astype(dict.fromkeys(("samples", *table.filter(regex="_count$")), "Int64"))
    return pd.concat([_identities(trials).assign(**{TOO_NOISY: too_noisy}), table], axis=1)


def _marked(table: pd.DataFrame, marks: Mapping[str, str]) -> pd.DataFrame:
    marks = {**marks, LABEL_ORIGIN: MODEL_LABELLED}
    return table.assign(**{name: constant(text, len(table)) for name, text in marks.items()})
