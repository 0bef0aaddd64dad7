"""Labellings as plain arrays, which is how the fit cache holds them."""

from collections.abc import Iterator, Sequence

import numpy as np

from gazeforge.analyses.fit_cache import Arrays
from gazeforge.detectors.interface import Labelling
from gazeforge.detectors.timed_events import TimedEvents
from gazeforge.samples.labels import from_codes


def packed(answers: Sequence[Labelling]) -> Arrays:
    """Turn labellings into arrays.

    Args:
        answers: One or more.

    Returns:
        Their arrays, each named after the number of its labelling.
    """
    arrays: Arrays = {}
    for number, answer in enumerate(answers):
        own = {
            "names": answer.labels.categories.tolist(),
            "codes": answer.labels.codes,
            "classes": list(answer.probabilities),
            "probabilities": list(answer.probabilities.values()),
        }
        if events := answer.events:
            own |= {
                "event_rows": events.row,
                "event_names": events.labels.categories.tolist(),
                "event_codes": events.labels.codes,
                "event_times_ms": [events.start_ms, events.end_ms],
            }
        arrays |= {f"{number}.{name}": np.asarray(values) for name, values in own.items()}
    return arrays


def unpacked(arrays: Arrays) -> Iterator[Labelling]:
    """Undo `packed`.

    Args:
        arrays: What that returned.

    Yields:
        The labellings.
    """
    by_answer: dict[str, Arrays] = {}
    for key, values in arrays.items():
        number, _, name = key.partition(".")
        by_answer.setdefault(number, {})[name] = values
    for own in by_answer.values():
        probabilities = zip(own["classes"].tolist(), own["probabilities"], strict=True)
        labels, events = from_codes(own["codes"], own["names"].tolist()), None
        if "event_rows" in own:
            classes = from_codes(own["event_codes"], own["event_names"].tolist())
            events = TimedEvents(own["event_rows"], classes, *own["event_times_ms"])
        yield Labelling(labels, dict(probabilities), events)
