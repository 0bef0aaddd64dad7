"""The values that trackers and their software write where there is no gaze."""

from collections import Counter
from collections.abc import Collection

import numpy as np

from gazeforge.samples.arrays import Array, changes, runs

OFF_ANY_SCREEN_PX = 1e6
_IN_EITHER = (9999, -9999, 32767, -32767, -32768, 65535, 99999, -99999)
_IN_BOTH = (-1, -99, -999)  # Real positions too, where gaze is measured from the centre.
_SMALLEST_SCREEN_PX = (640, 480)
_HELD_SAMPLES = 8  # Longer than a tracker repeats a position.


def coded_loss(x: Array, y: Array) -> Array:
    """Find gaze at a usual code for loss, or at -1 that has been scaled to a screen's pixels.

    Args:
        x: Horizontal gaze, in any unit.
        y: Vertical gaze.

    Returns:
        True for every such sample.
    """
    is_code = _zero_runs(x, y)
    rows = np.flatnonzero((np.abs(x) >= 9999) | (np.abs(y) >= 9999))
    is_code[rows] |= np.isin(x[rows], _IN_EITHER) | np.isin(y[rows], _IN_EITHER)
    rows = np.flatnonzero((x <= 0) & (y <= 0))
    rows = rows[(x[rows] % 1 == 0) & (y[rows] % 1 == 0)]
    places, place_of = np.unique(x[rows] + 1j * y[rows], return_inverse=True)
    width, height = -places.real, -places.imag
    is_screen = (width >= _SMALLEST_SCREEN_PX[0]) & (height >= _SMALLEST_SCREEN_PX[1])
    is_suspect = is_screen | ((width == height) & np.isin(places.real, _IN_BOTH))
    # Gaze that really rests at a place also visits those next to it.
    beside = places[:, None] + np.array([1, -1, 1j, -1j, 1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j])
    is_visited = (np.isin(beside, places) & (beside != 0)).any(axis=1)
    is_held = ~is_screen | (np.bincount(place_of, minlength=len(places)) > 1)
    is_code[rows] |= (is_suspect & is_held & ~is_visited)[place_of]
    return is_code


def _zero_runs(x: Array, y: Array) -> Array:
    """(0, 0) is a code if two are in a row. Gaze that has no y at all is left alone."""
    at_zero = (x == 0) & (y == 0)
    is_code = (at_zero[1:] & at_zero[:-1]).any() and np.nan_to_num(y).any()
    return at_zero & is_code


def mask_loss(x: Array, y: Array, sentinels: Collection[float] = ()) -> tuple[Array, Array]:
    """Blank both coordinates wherever either is missing, absurd or a code for loss.

    Args:
        x: Horizontal gaze.
        y: Vertical gaze.
        sentinels: Codes for loss, besides the usual ones. 0, 1 and -1 are real positions too, so
            they count only in both coordinates at once.

    Returns:
        Both coordinates, NaN where gaze is lost.
    """
    lost = ~((np.abs(x) < OFF_ANY_SCREEN_PX) & (np.abs(y) < OFF_ANY_SCREEN_PX)) | coded_loss(x, y)
    for code in sentinels:
        if abs(code) <= 1:
            lost |= (x == code) & (y == code)
        else:
            lost |= (x == code) | (y == code)
    return np.where(lost, np.nan, x), np.where(lost, np.nan, y)


class LossTally:
    """Masks a file's gaze, piece by piece or eye by eye, and names the codes that it met.

    Args:
        sentinels: The codes that the user declared.
    """

    def __init__(self, sentinels: Collection[float]) -> None:
        self.sentinels, self.samples = sentinels, 0
        self.codes: Counter[str] = Counter()

    def mask(self, x: Array, y: Array) -> tuple[Array, Array]:
        """Do what `mask_loss` does.

        Args:
            x: Horizontal gaze.
            y: Vertical gaze.

        Returns:
            Both coordinates, NaN where gaze is lost.
        """
        return self._counted(x, y, mask_loss(x, y, self.sentinels))

    def mask_held(self, x: Array, y: Array, width: Array, height: Array) -> tuple[Array, Array]:
        """Mask any other code: a place well off the screen at which gaze stands exactly still.

        Args:
            x: Horizontal gaze, in pixels.
            y: Vertical gaze.
            width: The screen's, for each sample.
            height: The same.

        Returns:
            Both coordinates, NaN where gaze is lost.
        """
        rows = np.flatnonzero((x < 0) | (y < 0) | (x > width) | (y > height))
        beyond = np.abs([x[rows] / width[rows] - 0.5, y[rows] / height[rows] - 0.5]) - 0.5
        rows = rows[(beyond > 0.5).any(axis=0) | (beyond > 0.02).all(axis=0)]
        if not len(rows):
            return x, y
        first, stop = runs(
            changes(x[rows]) | changes(y[rows]) | changes(rows - np.arange(len(rows)))
        )
        places = x[rows] + 1j * y[rows]
        lost = np.zeros(len(x), dtype=bool)
        lost[rows] = np.isin(places, places[first[stop - first >= _HELD_SAMPLES]])
        return self._counted(x, y, (np.where(lost, np.nan, x), np.where(lost, np.nan, y)))

    def _counted(self, x: Array, y: Array, masked: tuple[Array, Array]) -> tuple[Array, Array]:
        self.samples += len(x)
        is_coded = np.isnan(masked[0]) & np.isfinite(x) & np.isfinite(y)
        places, counts = np.unique(x[is_coded] + 1j * y[is_coded], return_counts=True)
        for place, count in zip(places.tolist(), counts.tolist(), strict=True):
            alone = [value for value in (place.real, place.imag) if value in _IN_EITHER]
            self.codes[f"{alone[0]:g}" if alone else f"({place.real:g}, {place.imag:g})"] += count
        return masked

    def notes(self) -> list[str]:
        """A sentence for each of the commonest codes."""
        return [
            f"{count:,} of {self.samples:,} rows are at {code}, and count as lost."
            for code, count in self.codes.most_common(3)
        ]
