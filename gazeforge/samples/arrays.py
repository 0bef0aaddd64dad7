"""The array type, and the index arithmetic that runs and windows share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def changes(values: Array) -> Array:
    """True for the first value, and for each one that differs from the one before."""
    changed = np.ones(len(values), dtype=bool)
    changed[1:] = values[1:] != values[:-1]
    return changed


def runs(starts_run: Array) -> tuple[Array, Array]:
    """The first row of each run, and the row after its last."""
    edges = np.append(np.flatnonzero(starts_run), len(starts_run))
    return edges[:-1], edges[1:]


def running_total(values: Array) -> Array:
    """Cumulative sums from zero, so that rows [a, b) add up to `total[b] - total[a]`."""
    total = np.zeros(len(values) + 1, dtype=np.result_type(values, float))
    np.cumsum(values, out=total[1:])
    return total


def window_bounds(length: int, radius: int) -> tuple[Array, Array]:
    """Each row's window [a, b), cut off at the ends of the trial."""
    rows = np.arange(length)
    return np.maximum(rows - radius, 0), np.minimum(rows + radius + 1, length)


def moving_mean(values: Array, radius: int) -> Array:
    first, stop = window_bounds(len(values), radius)
    total = running_total(values)
    return (total[stop] - total[first]) / (stop - first)


def ratio(numerator: Any, denominator: Any) -> Array:
    """Divide, with NaN for "undefined" wherever the denominator is zero."""
    return numerator / np.where(denominator == 0, np.nan, denominator)
