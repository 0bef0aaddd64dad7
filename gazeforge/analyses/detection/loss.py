"""Track loss as events: each stretch once, and a blink only if it lasts as long as one."""

from dataclasses import replace

import numpy as np

from gazeforge.analyses.detection.tidying import TrialEvents
from gazeforge.samples.arrays import Array
from gazeforge.schema.labels import BLINK, LOST, UNDEFINED

BLINK_MS = (40, 700)


def with_loss_in_time(events: TrialEvents, label: str) -> TrialEvents:
    """Join lost samples and missing rows into stretches of loss.

    Args:
        events: As the detector gave them. None spans a gap in the clock.
        label: What it calls a sample without gaze.

    Returns:
        The events, with one for every gap. A "blink" that is too short or too long for one is
        "lost", or "undefined" if no gaze is lost in it.
    """
    timeline = events.timeline.centred()
    after = np.flatnonzero(timeline.after_break)[1:]
    if len(after):
        start_ms = np.append(events.start_ms, timeline.end_ms[after - 1])
        end_ms = np.append(events.end_ms, timeline.start_ms[after])
        labels, order = (
            np.append(events.labels, [label] * len(after)),
            np.argsort(start_ms, kind="stable"),
        )
        events = replace(
            events, labels=labels[order], start_ms=start_ms[order], end_ms=end_ms[order]
        )
        events = events.relabelled(events.labels == label, label)
    if label != BLINK:
        return events
    for other, has_loss in (LOST, True), (UNDEFINED, False):
        could_be_one = (events.duration_ms >= BLINK_MS[0]) & (events.duration_ms <= BLINK_MS[1])
        is_other = (events.labels == BLINK) & ~could_be_one & ((events.loss > 0) == has_loss)
        events = events.relabelled(is_other, other) if is_other.any() else events
    return events


def name_lost_samples(labels: Array, events: TrialEvents) -> None:
    """Call a sample a blink only inside one. A dropout that an event goes on across is none.

    Args:
        labels: Those of a trial's samples, which are changed in place.
        events: Its events.
    """
    is_no_blink = labels == BLINK
    for event in np.flatnonzero(events.labels == BLINK):
        is_no_blink[events.first[event] : events.stop[event]] = False
    labels[is_no_blink] = np.where(events.trial.lost[is_no_blink], LOST, UNDEFINED)
