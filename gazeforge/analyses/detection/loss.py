"""Track loss as events: each stretch once, and a blink only if it lasts as long as one."""

from dataclasses import replace

import numpy as np

from gazeforge.analyses.detection.tidying import TrialEvents
from gazeforge.samples.arrays import Array
from gazeforge.schema.labels import BLINK, LOST

BLINK_MS = (40, 700)


def with_loss_in_time(events: TrialEvents, label: str) -> TrialEvents:
    """Join lost samples and missing rows into stretches of loss.

    Args:
        events: As the detector gave them. None spans a gap in the clock.
        label: What it calls a sample without gaze.

    Returns:
        The events, with one for every gap. A "blink" with loss in it that is too short or too long
        for one is "lost".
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
    could_be_one = (events.duration_ms >= BLINK_MS[0]) & (events.duration_ms <= BLINK_MS[1])
    is_no_blink = (events.labels == BLINK) & ~could_be_one & (events.loss > 0)
    return events.relabelled(is_no_blink, LOST) if is_no_blink.any() else events


def name_lost_samples(labels: Array, events: TrialEvents) -> None:
    """Call a sample a blink only inside one. A dropout that an event goes on across is none.

    Args:
        labels: Those of a trial's samples, which are changed in place.
        events: Its events.
    """
    in_event = events.at_samples()
    labels[(labels == BLINK) & (in_event != BLINK) & (events.trial.lost | (in_event == LOST))] = (
        LOST
    )
