"""What a cell's report says beyond its predictions table, because it needs the recordings."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from gazeforge.analyses.comparison.cells import Cell
from gazeforge.analyses.comparison.models import make_ivt
from gazeforge.detectors.features import context_radius
from gazeforge.detectors.interface import Labelling
from gazeforge.detectors.ivt import smoothing_radius
from gazeforge.evidence.documents import Document
from gazeforge.evidence.protocol import Protocol
from gazeforge.metrics import scores
from gazeforge.metrics.matching import match
from gazeforge.metrics.segmentation import Timeline
from gazeforge.metrics.tally import tally_events, total
from gazeforge.samples.labels import encode, join_labels, vocabulary
from gazeforge.samples.trial import Trial


def diagnose(cell: Cell, answers: Mapping[str, Labelling]) -> Document:
    found = {"windows": effective_windows(cell.trials, cell.protocol)}
    if "I-VT" in answers:
        ivt = make_ivt(cell.protocol, cell.corpus.track_loss_label)
        share = ivt.fixation_steps_over_threshold(cell.trials)
        found["ivt"] = {"fixation_steps_over_threshold": share}
    if cell.protocol.target_sampling_rate_hz is None:
        return found
    return {**found, "source_rate_events": _against_source(cell, answers)}


def effective_windows(trials: Sequence[Trial], protocol: Protocol) -> Document:
    """A window is a whole number of samples and fits its trial, whatever was asked for."""

    def span(requested_ms: float, rows: Callable[[Trial], int]) -> Document:
        samples = np.array([rows(trial) for trial in trials])
        ms = samples * 1000 / np.array([trial.rate_hz for trial in trials])
        ranges = {"samples": [samples.min(), samples.max()], "effective_ms": [ms.min(), ms.max()]}
        return {"requested_ms": requested_ms, **ranges}

    radius, width = protocol.context_radius_ms, protocol.ivt_smoothing_ms
    return {
        "context_radius": span(radius, lambda trial: context_radius(trial, radius)),
        "ivt_smoothing": span(width, lambda t: min(2 * smoothing_radius(t, width) + 1, len(t))),
    }


def _against_source(cell: Cell, answers: Mapping[str, Labelling]) -> list[Document]:
    """Unmasked predictions against the human's events at the recorded rate.

    Here no ambiguous window hides a boundary, so these errors are what a user of the labels gets.
    """
    human = join_labels([trial.labels for trial in cell.source])
    known = vocabulary([human, *(answer.labels for answer in answers.values())])
    names = [name for name in known if name not in cell.derivation.excluded]
    gap_factor = cell.protocol.max_gap_factor
    reference = Timeline.of_trials(cell.source, gap_factor).events(encode(human, names))
    timeline = Timeline.of_trials(cell.trials, gap_factor)
    records = []
    for model, answer in answers.items():
        found = timeline.events(encode(answer.labels, names))
        matches = match(found, reference, cell.protocol.event_min_iou)
        tally = total(tally_events(found, reference, matches, (len(cell.trials), len(names))))
        records.append({"model": model, **scores.prefixed(scores.event_scores(tally))})
    return records
