"""One continuous recording: what detectors are given, and what corpora are made of."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import xxhash

from gazeforge.samples.arrays import Array
from gazeforge.samples.geometry import Geometry
from gazeforge.samples.labels import Labels, among
from gazeforge.schema.labels import UNCODED

TrialKey = tuple[str, str]
QUARTERS = 4


def describe(key: TrialKey) -> str:
    """Name a trial in a message.

    Args:
        key: Its participant and its id.

    Returns:
        Text such as "participant 'P01', trial 'a'".
    """
    return f"participant {key[0]!r}, trial {key[1]!r}"


@dataclass(frozen=True, eq=False)
class Trial:
    """One continuous recording, as arrays of one length in time order.

    Attributes:
        participant_id: Who was recorded.
        trial_id: Unique among that participant's trials.
        timestamp_ms: Each sample's time.
        x_px: Gaze from the screen's left edge. Both coordinates are NaN where gaze is lost.
        y_px: Gaze from its top edge.
        rate_hz: The sampling rate.
        geometry: The screen and the viewing distance, if they are known.
        stimulus_type: What was shown, if that is known.
        labels: The human's label for each sample. None on a trial that a detector is asked to
            label.
        scored: True for each sample that a detector may train on. None along with `labels`.
        vendor_labels: What the tracker's own software called each sample, if that was imported.
        stimulus_id: Which stimulus of its type was shown, if a type has several.
        quarter_labels: On a training trial that was derived from a faster one, the human's label
            for each quarter of each sample's period. It is missing where that is not scored.
        is_uneven: Whether its samples come at uneven times. Detectors get it on an even grid.
        image_px: For a head-mounted tracker with angles, x and y in the real camera's image. `x_px`
            and `y_px` are then those in a camera without distortion, which `geometry` describes.

    Example:
        >>> time_ms, x_px = np.array([0.0, 10, 20]), np.array([500, 503, np.nan])
        >>> trial = gazeforge.Trial("P01", "reading", time_ms, x_px, x_px * 0, rate_hz=100)
        >>> trial.speed().tolist(), trial.lost.tolist()
        ([nan, 300.0, nan], [False, False, True])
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
    vendor_labels: Labels = None
    stimulus_id: str | None = None
    quarter_labels: Labels = None
    is_uneven: bool = False
    image_px: Array | None = None

    def __len__(self) -> int:
        return len(self.timestamp_ms)

    @property
    def key(self) -> TrialKey:
        """The participant and the trial's id."""
        return self.participant_id, self.trial_id

    @property
    def lost(self) -> Array:
        """True for each sample without gaze."""
        return np.isnan(self.x_px)

    @property
    def recorded_px(self) -> tuple[Array, Array]:
        """Gaze in the pixels of the table that it came from."""
        return (self.x_px, self.y_px) if self.image_px is None else (*self.image_px,)

    def position(self) -> tuple[Array, Array]:
        """Gaze in degrees if the geometry is known, and otherwise in pixels."""
        if self.geometry is None:
            return self.x_px, self.y_px
        return self.geometry.degrees(self.x_px, self.y_px)

    def at(self, x: Array, y: Array) -> Self:
        """Give the trial other gaze, as the inverse of `position`.

        Args:
            x: Horizontal gaze, in degrees if the geometry is known and otherwise in pixels.
            y: Vertical gaze.

        Returns:
            The new trial.
        """
        if self.geometry:  # A right angle would miss the screen's plane.
            x, y = self.geometry.pixels(x.clip(-89, 89), y.clip(-89, 89))
        return replace(self, x_px=x, y_px=y, image_px=None)

    def distance(self, start: Array | slice, end: Array | slice) -> Array:
        """Measure how far gaze moved.

        Args:
            start: Some rows.
            end: As many other rows.

        Returns:
            The distance for each pair, in the unit of `position`.
        """
        x0, y0, x1, y1 = self.x_px[start], self.y_px[start], self.x_px[end], self.y_px[end]
        if self.geometry is None:
            return np.hypot(x1 - x0, y1 - y0)
        return self.geometry.angle_deg(x0, y0, x1, y1)

    def speed(self) -> Array:
        """Each sample's speed since the one before, per second; NaN where that is unknown."""
        steps = self.distance(slice(None, -1), slice(1, None))
        return np.append(np.nan, steps / np.diff(self.timestamp_ms) * 1000)

    def rows_in(self, duration_ms: float) -> int:
        """Convert a duration to samples.

        Args:
            duration_ms: The duration.

        Returns:
            The nearest whole number of samples, at most the rest of the trial.
        """
        return min(round(duration_ms * self.rate_hz / 1000), len(self) - 1)

    def excluding(self, excluded: Collection[str]) -> Self:
        """Mask some labels, and uncoded samples. The rows stay, so speeds do not change.

        Args:
            excluded: The labels.

        Returns:
            The trial with `scored` false on those rows.
        """
        scored = ~among(self.labels, (*excluded, UNCODED))
        return replace(self, scored=scored if self.scored is None else scored & self.scored)

    def unlabelled(self) -> Self:
        """The trial with nothing that a human or the vendor said about it."""
        return replace(self, labels=None, scored=None, vendor_labels=None, quarter_labels=None)

    def excerpt(self, rows: slice | Array) -> Self:
        """Cut a piece out.

        Args:
            rows: Its rows.

        Returns:
            The piece, which shares this trial's arrays.
        """
        columns = ("timestamp_ms", "x_px", "y_px", "labels", "scored", "vendor_labels")
        present = {name: getattr(self, name) for name in columns}
        cut = {name: column[rows] for name, column in present.items() if column is not None}
        if self.image_px is not None:
            cut["image_px"] = self.image_px[:, rows]
        if self.quarter_labels is not None:
            quarters = np.arange(len(self.quarter_labels)).reshape(-1, QUARTERS)[rows]
            cut["quarter_labels"] = self.quarter_labels[quarters.ravel()]
        return replace(self, **cut)

    def gaze_key(self) -> bytes:
        """A cache key for all that a detector can measure on this trial."""
        hasher = xxhash.xxh3_128(repr((self.rate_hz, self.geometry)).encode())
        for column in (self.timestamp_ms, self.x_px, self.y_px):
            hasher.update(np.ascontiguousarray(column).data)
        return hasher.digest()
