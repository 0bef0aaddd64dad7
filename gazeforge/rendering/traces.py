"""Gaze traces with everyone's events as aligned bands, worst trials first.

These show participants' data, so they are only drawn on request.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from gazeforge.analyses.predictions import PREDICTION, prefixed_columns
from gazeforge.corpora.corpus import Corpus
from gazeforge.errors import InputError, listing
from gazeforge.evidence.checks import UnavailableError
from gazeforge.evidence.replay import plan_again
from gazeforge.metrics.segmentation import Timeline
from gazeforge.rendering.marks import class_colour
from gazeforge.rendering.sections import Drawing
from gazeforge.rendering.style import WIDE, legend, panels, short
from gazeforge.rendering.words import joined
from gazeforge.samples.arrays import Array, moving_mean, ratio
from gazeforge.samples.labels import Labels
from gazeforge.samples.trial import Trial, describe
from gazeforge.schema.reports import SECOND_ANNOTATOR, Report

MOST_TRIALS = 3  # For the best detector, and as many for all together.
SHOWN_MS = 6000


@dataclass(frozen=True)
class Traces:
    """A comparison's trials, beside its predictions.

    Attributes:
        report: The comparison.
        table: Its predictions.
        trials: The trials whose rows those are.
    """

    report: Report
    table: pd.DataFrame
    trials: Sequence[Trial]

    @classmethod
    def of(cls, report: Report, table: pd.DataFrame, corpora: Sequence[Corpus]) -> Self:
        """Put gaze to predictions.

        Args:
            report: A comparison.
            table: Its predictions.
            corpora: Its recordings.

        Returns:
            The traces.
        """
        trials = plan_again(report, corpora)[0].base.trials
        if sum(map(len, trials)) != len(table):
            raise UnavailableError("The recordings give other rows now than its predictions have.")
        return cls(report, table, trials)

    @cached_property
    def _first(self) -> Array:
        return np.cumsum([0, *map(len, self.trials)])[:-1]

    @cached_property
    def _wrong(self) -> dict[str, Array]:
        """For each detector, best first, its mistakes on the scored samples."""
        scored, reference = self.table["scored"].to_numpy(), self.table["reference"].astype("str")
        ranked = [row.model for row in self.report.conditions[0].standing.rows]
        return {
            name: (self.table[PREDICTION + name].astype("str") != reference).to_numpy() & scored
            for name in ranked
            if name != SECOND_ANNOTATOR
        }

    def worst(self) -> Iterator[Drawing]:
        """The trials on which the best detector errs most, then those on which all of them do."""
        scored = np.add.reduceat(self.table["scored"].to_numpy(int), self._first)
        errors = {
            name: np.nan_to_num(ratio(np.add.reduceat(wrong.astype(int), self._first), scored))
            for name, wrong in self._wrong.items()
        }
        best, shown = next(iter(errors)), set[int]()
        for who, names in (best, [best]), ("the detectors together", list(errors)):
            order = np.argsort(-np.mean([errors[name] for name in names], axis=0), kind="stable")
            wrong = np.mean([self._wrong[name] for name in names], axis=0)
            for index in [index for index in order.tolist() if index not in shown][:MOST_TRIALS]:
                shown.add(index)
                trial, first = self.trials[index], self._first[index]
                rows = _worst_window(wrong[first : first + len(trial)], trial.rows_in(SHOWN_MS) + 1)
                shares = joined([f"{name} {own[index]:.0%}" for name, own in errors.items()])
                caption = (
                    f"A hard trial for {who}: {describe(trial.key)}. Share of its samples "
                    f"mislabelled: {shares}."
                )
                yield Drawing(self._drawing(index, rows), caption)

    def trial(self, trial_id: str, participant_id: str | None, span_s: Sequence[float]) -> Figure:
        """Draw one trial.

        Args:
            trial_id: Its id.
            participant_id: Its participant, if several have such a trial.
            span_s: From when to when.

        Returns:
            The figure.
        """
        keys = [trial.key for trial in self.trials]
        found = [key for key in keys if key[1] == trial_id and participant_id in (None, key[0])]
        if len(found) != 1:
            raise InputError(
                f"{len(found)} trials are named {trial_id!r}. Give the trial_id and participant_id "
                f"of one of these: {listing(map(describe, found or keys), 3)}."
            )
        index = keys.index(found[0])
        first, stop = np.searchsorted(self.trials[index].timestamp_ms / 1000, span_s)
        if stop <= first:
            raise InputError(f"{describe(found[0])} has no sample in {tuple(span_s)} s.")
        return self._drawing(index, slice(first, stop))(WIDE)

    def _drawing(self, index: int, rows: slice) -> Callable[[float], Figure]:
        own = self.table.iloc[self._first[index] :].iloc[rows]
        gap_factor = self.report.settings.scoring.max_gap_factor
        bands = {"Reference": own["reference"].array}
        bands |= {name: column.array for name, column in prefixed_columns(own, PREDICTION).items()}
        return partial(_draw, self.trials[index].excerpt(rows), bands, gap_factor)


def _worst_window(wrong: Array, width: int) -> slice:
    start = int(moving_mean(wrong, width // 2).argmax()) - width // 2
    start = min(max(start, 0), len(wrong) - width)
    return slice(start, start + width)


def _draw(trial: Trial, bands: Mapping[str, Labels], gap_factor: float, width: float) -> Figure:
    heights = [1.5, 0.24 * len(bands)]
    figure, (gaze, events) = panels(
        2, 1, width, 0.7 + sum(heights), sharex=True, height_ratios=heights
    )
    marks: dict[str, object] = {}
    for name, values, colour in zip("xy", trial.position(), ("#222222", "#999999"), strict=True):
        [marks[name]] = gaze.plot(trial.timestamp_ms / 1000, values, color=colour, linewidth=1)
    gaze.set_ylabel("Gaze (°)" if trial.geometry else "Gaze (px)")
    timeline = Timeline.of_trials([trial], gap_factor)
    for row, labels in enumerate(bands.values()):
        found, names = timeline.events(labels.codes), labels.categories
        spans = np.column_stack([found.start_ms, found.end_ms - found.start_ms]) / 1000
        events.broken_barh(
            spans, (row - 0.4, 0.8), facecolors=[class_colour(n) for n in names[found.code]]
        )
        marks |= {name: Patch(color=class_colour(name)) for name in names[np.unique(found.code)]}
    events.set_yticks(range(len(bands)), [short(name, 18) for name in bands])
    events.set(ylim=(len(bands) - 0.5, -0.5), xlabel="Time (s)")
    events.margins(x=0)
    gaze.margins(x=0)
    legend(figure, marks)
    return figure
