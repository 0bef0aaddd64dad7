"""One continuous recording: what detectors are given, and what corpora are made of."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import xxhash

from gazeforge.samples.arrays import Array
from gazeforge.samples.geometry import Geometry
from gazeforge.samples.labels import Labels, among

TrialKey = tuple[str, str]


def describe(key: TrialKey) -> str:
    return f"participant {key[0]!r}, trial {key[1]!r}"


@dataclass(frozen=True, eq=False)
class Trial:
    """Arrays of one length, in time order. Where gaze is lost, both coordinates are NaN.

    `labels` and `scored` are None on a trial that a detector is asked to label.
    """

    participant_id: str
    trial_id: str
    timestamp_ms: Array
    x_px: Array
    y_px: Array
    rate_hz: float
    geometry: Geometry | None = None
    stimulus_type: str | None = None
    labels: Labels = None
    scored: Array | None = None

    def __len__(self) -> int:
        return len(self.timestamp_ms)

    @property
    def key(self) -> TrialKey:
        return self.participant_id, self.trial_id

    @property
    def lost(self) -> Array:
        return np.isnan(self.x_px)

    def position(self) -> tuple[Array, Array]:
        """Gaze in degrees if the geometry is known, and otherwise in pixels."""
        if self.geometry is None:
            return self.x_px, self.y_px
        return self.geometry.degrees(self.x_px, self.y_px)

    def distance(self, start: Array | slice, end: Array | slice) -> Array:
        """How far gaze lies apart at two sets of rows, in the unit of `position`."""
        x0, y0, x1, y1 = self.x_px[start], self.y_px[start], self.x_px[end], self.y_px[end]
        if self.geometry is None:
            return np.hypot(x1 - x0, y1 - y0)
        return self.geometry.angle_deg(x0, y0, x1, y1)

    def speed(self) -> Array:
        """Each sample's speed since the one before, per second; NaN where that is unknown."""
        steps = self.distance(slice(None, -1), slice(1, None))
        return np.append(np.nan, steps / np.diff(self.timestamp_ms) * 1000)

    def rows_in(self, duration_ms: float) -> int:
        """The whole number of samples nearest to a duration, at most the rest of the trial."""
        return min(round(duration_ms * self.rate_hz / 1000), len(self) - 1)

    def excluding(self, excluded: Collection[str]) -> Self:
        """Mask the rows with these labels. They stay in the trial, so speeds do not change."""
        scored = ~among(self.labels, excluded)
        return replace(self, scored=scored if self.scored is None else scored & self.scored)

    def unlabelled(self) -> Self:
        return replace(self, labels=None, scored=None)

    def excerpt(self, rows: slice) -> Self:
        columns = ("timestamp_ms", "x_px", "y_px", "labels", "scored")
        present = {name: getattr(self, name) for name in columns}
        return replace(self, **{k: v[rows] for k, v in present.items() if v is not None})

    def gaze_key(self) -> bytes:
        """A cache key for all that a detector can measure on this trial."""
        hasher = xxhash.xxh3_128(repr((self.rate_hz, self.geometry)).encode())
        for column in (self.timestamp_ms, self.x_px, self.y_px):
            hasher.update(np.ascontiguousarray(column).data)
        return hasher.digest()
