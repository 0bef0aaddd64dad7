"""One trial's events, merged and weeded out as the settings ask."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from gazeforge.errors import InputError
from gazeforge.metrics.segmentation import Timeline
from gazeforge.samples.arrays import Array, changes, ratio, running_total, runs
from gazeforge.samples.trial import Trial
from gazeforge.schema.labels import FIXATION, UNDEFINED
from gazeforge.schema.settings import Settings


@dataclass(frozen=True)
class TrialEvents:
    """A trial's events in time order, with the samples in them.

    Attributes:
        trial: The recording.
        timeline: That of its samples.
        labels: Each event's class, as text.
        start_ms: Its onset.
        end_ms: Its offset, which is no longer part of it.
    """

    trial: Trial
    timeline: Timeline
    labels: Array
    start_ms: Array
    end_ms: Array

    @cached_property
    def first(self) -> Array:
        """Each event's first sample. One that falls between two samples has the later one."""
        return np.searchsorted(self.trial.timestamp_ms, self.start_ms - 0.001)

    @cached_property
    def stop(self) -> Array:
        """The sample after each event's last."""
        return np.searchsorted(self.trial.timestamp_ms, self.end_ms - 0.001)

    @property
    def duration_ms(self) -> Array:
        """How long each event lasts."""
        return self.end_ms - self.start_ms

    @property
    def adjoins(self) -> Array:
        """True for each event that starts where the one before it ends."""
        return self.start_ms == np.append(np.nan, self.end_ms)[:-1]

    @cached_property
    def loss(self) -> Array:
        """The share of each event's samples that have no gaze, where missing rows count too."""
        timeline = self.timeline.centred()
        gap_ms = np.where(timeline.after_break[1:], timeline.start_ms[1:] - timeline.end_ms[:-1], 0)
        gaps = np.flatnonzero(gap_ms > 0)
        event = np.searchsorted(self.start_ms, timeline.end_ms[gaps] + gap_ms[gaps] / 2) - 1
        missing = (
            np.bincount(event.clip(0), gap_ms[gaps], len(self.labels)) * self.trial.rate_hz / 1000
        )
        return ratio(self.summed(self.trial.lost) + missing, self.stop - self.first + missing)

    def summed(self, values: Array, margin: int = 0) -> Array:
        """Add up over each event.

        Args:
            values: One for each sample. A missing one counts as 0.
            margin: How many samples to either side count too.

        Returns:
            A sum for each event.
        """
        total = running_total(np.nan_to_num(values))
        return total.take(self.stop + margin, mode="clip") - total.take(
            self.first - margin, mode="clip"
        )

    @cached_property
    def centre_px(self) -> tuple[Array, Array]:
        """The mean gaze in each event, or beside it if it has no sample."""
        trial, has_samples = self.trial, self.stop > self.first
        x, y = (
            np.where(
                has_samples,
                ratio(self.summed(axis), self.summed(~trial.lost)),
                ratio(self.summed(axis, 1), self.summed(~trial.lost, 1)),
            )
            for axis in trial.recorded_px
        )
        return x, y

    def relabelled(self, chosen: Array, label: str) -> Self:
        """Change some labels.

        Args:
            chosen: True for each event that gets the label.
            label: The label.

        Returns:
            The events, as one wherever two that adjoin now have the same class.
        """
        labels = np.where(chosen, label, self.labels)
        first, stop = runs(changes(labels) | ~self.adjoins)
        start_ms, end_ms = self.start_ms[first], self.end_ms[stop - 1]
        return replace(self, labels=labels[first], start_ms=start_ms, end_ms=end_ms)

    def at_samples(self) -> Array:
        """The label of the event that each sample lies in, or "undefined"."""
        rows = np.arange(len(self.trial))
        event = np.searchsorted(self.first, rows, side="right") - 1
        is_inside = rows < np.append(self.stop, 0)[event]
        return np.append(self.labels, UNDEFINED)[np.where(is_inside, event, -1)]


def tidied(events: TrialEvents, settings: Settings) -> TrialEvents:
    """Merge close fixations, then give up short ones.

    Args:
        events: As the detector gave them.
        settings: The run's. By default, nothing changes.

    Returns:
        The events.
    """
    if within_ms := settings.value("merge_within_ms"):
        events = _merged(events, within_ms, settings.value("merge_within_deg"))
    is_short = events.duration_ms < settings.value("min_fixation_ms")
    is_dropped = (events.labels == FIXATION) & is_short
    return events.relabelled(is_dropped, UNDEFINED) if is_dropped.any() else events


def _merged(events: TrialEvents, within_ms: float, within_deg: float) -> TrialEvents:
    geometry = events.trial.geometry
    if geometry is None:
        raise InputError(
            "merging fixations needs their distance in degrees. Give --screen-px, --screen-cm and "
            "--distance-cm."
        )
    fixations = np.flatnonzero(events.labels == FIXATION)
    left, right = fixations[:-1], fixations[1:]
    x, y = replace(events, trial=replace(events.trial, image_px=None)).centre_px
    is_near = geometry.angle_deg(x[left], y[left], x[right], y[right]) <= within_deg
    is_near &= events.start_ms[right] - events.end_ms[left] <= within_ms + 1e-6
    is_between = np.zeros(len(events.labels) + 1, dtype=int)
    is_between[left[is_near] + 1] += 1
    is_between[right[is_near]] -= 1
    return events.relabelled(np.cumsum(is_between)[:-1] > 0, FIXATION)
