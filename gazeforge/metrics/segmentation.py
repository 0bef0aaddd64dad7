"""From a label per sample to half-open events, [start_ms, end_ms).

An event is a run of one label. It ends at the next sample's timestamp, or one period after its
own last sample where a gap or the end of the trial follows, so events never overlap however the
clock jitters. A step of more than `max_gap_factor` periods is a gap. Excluded labels are dropped
after the runs are found, so they keep their neighbours apart.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from gazeforge.samples.arrays import Array, changes, runs
from gazeforge.samples.trial import Trial
from gazeforge.samples.uneven import gap_factors
from gazeforge.schema.methods import Method

METHOD_VERSION = 1
METHOD = Method(name="segmentation", version=METHOD_VERSION)

SEPARATOR = -1  # The code of a sample that belongs to no event.


@dataclass(frozen=True)
class Events:
    """Events as parallel arrays, sorted by trial and then by time.

    Attributes:
        trial: The number of each event's trial.
        code: The number of its class.
        start_ms: Its onset.
        end_ms: Its offset, which is no longer part of it.
        is_cut: Whether it borders on uncoded samples, so that its true extent is unknown. None if
            no event does.
    """

    trial: Array
    code: Array
    start_ms: Array
    end_ms: Array
    is_cut: Array | None = None

    def __len__(self) -> int:
        return len(self.trial)

    def of_trials(self, chosen: Array) -> Self:
        """Select events.

        Args:
            chosen: True for each wanted trial.

        Returns:
            The events of those trials.
        """
        return self.where(chosen[self.trial])

    def where(self, kept: Array) -> Self:
        """Select events, and take them as whole.

        Args:
            kept: True for each event to keep.

        Returns:
            Those events.
        """
        return type(self)(self.trial[kept], self.code[kept], self.start_ms[kept], self.end_ms[kept])


@dataclass(frozen=True)
class Timeline:
    """When each sample of some trials starts and ends.

    Attributes:
        trial: The number of each sample's trial.
        start_ms: Its timestamp.
        end_ms: The next timestamp, or one period later before a gap or the trial's end.
        after_break: True for the first sample of a trial, and the first after a gap.
    """

    trial: Array
    start_ms: Array
    end_ms: Array
    after_break: Array

    @classmethod
    def of(cls, trial: Array, timestamp_ms: Array, rate_hz: Array, max_gap_factor: Array) -> Self:
        """Lay out the rows of a table.

        Args:
            trial: The number of each row's trial, in rising order.
            timestamp_ms: Each row's time.
            rate_hz: Each trial's rate.
            max_gap_factor: For each trial, a step longer than this many periods is a gap.

        Returns:
            The timeline.
        """
        period_ms = 1000 / rate_hz
        after_break = changes(trial)
        longest_step_ms, end_ms = period_ms * (max_gap_factor + 1e-9), np.empty(len(trial))
        steps_ms = np.subtract(timestamp_ms[1:], timestamp_ms[:-1], out=end_ms[:-1])
        long = np.flatnonzero(steps_ms > longest_step_ms.min(initial=np.inf))
        after_break[long + 1] |= steps_ms[long] > longest_step_ms[trial[long + 1]]
        end_ms[:-1] = timestamp_ms[1:]
        last = np.flatnonzero(after_break) - 1  # For the first row, that is the table's last.
        end_ms[last] = timestamp_ms[last] + period_ms[trial[last]]
        return cls(trial, timestamp_ms, end_ms, after_break)

    @classmethod
    def of_trials(cls, trials: Sequence[Trial], max_gap_factor: float) -> Self:
        """Lay out some trials.

        Args:
            trials: The trials, end to end.
            max_gap_factor: A step longer than this many periods is a gap.

        Returns:
            The timeline.
        """
        number = np.repeat(np.arange(len(trials)), list(map(len, trials)))
        timestamp_ms = np.concatenate([trial.timestamp_ms for trial in trials])
        factors = gap_factors(max_gap_factor, np.array([trial.is_uneven for trial in trials]))
        return cls.of(number, timestamp_ms, np.array([t.rate_hz for t in trials]), factors)

    def centred(self) -> Self:
        """Move each boundary to midway between its two samples, where a change of label puts it.

        Nothing starts before a trial's first sample, or before the first after a gap.
        """
        end_ms = (self.start_ms + self.end_ms) / 2
        start_ms = np.where(self.after_break, self.start_ms, np.roll(end_ms, 1))
        return type(self)(self.trial, start_ms, end_ms, self.after_break)

    def runs(self, codes: Array) -> tuple[Array, Array]:
        """Find the rows of events.

        Args:
            codes: Each sample's class, or `SEPARATOR`.

        Returns:
            The first row of each event, and the row after its last.
        """
        first, stop = runs(self.after_break | changes(codes))
        kept = codes[first] != SEPARATOR
        return first[kept], stop[kept]

    def events(self, codes: Array, uncoded: Array | None = None) -> Events:
        """Find events.

        Args:
            codes: Each sample's class, or `SEPARATOR`.
            uncoded: True for each sample that an annotator did not code.

        Returns:
            The events.
        """
        if uncoded is None or not uncoded.any():
            (first, stop), is_cut = self.runs(codes), None
        else:
            first, stop = self.runs(np.where(uncoded, SEPARATOR, codes))
            at_edge = np.append(changes(uncoded) & ~self.after_break, False)
            is_cut = at_edge[first] | at_edge[stop]
        start_ms, end_ms = self.start_ms[first], self.end_ms[stop - 1]
        return Events(self.trial[first], codes[first], start_ms, end_ms, is_cut)
