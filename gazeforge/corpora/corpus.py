"""What every reader of labelled recordings returns, and every analysis starts from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from gazeforge.errors import InputError, listing
from gazeforge.evidence.documents import Document
from gazeforge.evidence.protocol import Protocol
from gazeforge.samples.trial import Trial, TrialKey

Stream = dict[TrialKey, Trial]  # One annotator's trials, sorted by key.


@dataclass(frozen=True)
class Corpus:
    """Recordings with one stream of labels per annotator."""

    streams: Mapping[str, Stream]
    excluded_labels: tuple[str, ...]
    track_loss_label: str
    card: Document = field(default_factory=dict)  # What the dataset is, and whose.
    source: Document = field(default_factory=dict)  # Which bytes it was read from.
    intake: Document = field(default_factory=dict)  # What reading them found.
    limits: tuple[str, ...] = ()  # What results on it do not show.
    label_map: Mapping[str, str] = field(default_factory=dict)

    @property
    def family(self) -> str:
        return self.source.get("family", "")

    def stream(self, annotator: str | None) -> Stream:
        names = listing(self.streams, 20)
        if annotator is None and len(self.streams) > 1:
            raise InputError(
                f"The corpus has several annotators: {names}. Select one as the reference with "
                "--annotator (in params.yaml and Python, `annotator`)."
            )
        if annotator is not None and annotator not in self.streams:
            raise InputError(f"There is no annotator {annotator!r}. Choose from {names}.")
        return self.streams[annotator or next(iter(self.streams))]

    def with_annotators(self, protocol: Protocol) -> Protocol:
        """Name the reference and the second annotator where the protocol leaves them open."""
        self.stream(protocol.annotator)
        annotator = protocol.annotator or next(iter(self.streams))
        others = (name for name in self.streams if name != annotator)
        second = protocol.second_annotator or next(others, None)
        self.stream(second)
        if second == annotator:
            raise InputError(f"{second!r} is both annotator and second_annotator. Change one.")
        return replace(protocol, annotator=annotator, second_annotator=second)


def misalignment(left: Trial, right: Trial) -> str | None:
    """Why two annotators' copies of a trial are not the same samples, or None if they are."""
    if not np.array_equal(left.timestamp_ms, right.timestamp_ms):
        unpaired = np.setxor1d(left.timestamp_ms, right.timestamp_ms)
        return (
            f"they have {len(left)} and {len(right)} rows, and only one of them has "
            f"timestamp_ms {listing(unpaired[:5].round(3))}"
        )
    moved = (np.hypot(left.x_px - right.x_px, left.y_px - right.y_px) > 1e-6) | (
        left.lost != right.lost
    )
    if moved.any():
        times = listing(left.timestamp_ms[moved][:5].round(3))
        return f"x_px or y_px differs on {moved.sum()} rows, first at timestamp_ms {times}"
    return None
