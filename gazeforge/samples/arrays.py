"""The array type, and the index arithmetic that runs and windows share."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
T = TypeVar("T")


def changes(values: Array) -> Array:
    """Find where runs of one value start.

    Args:
        values: Any array.

    Returns:
        True for the first value, and for each one that differs from the one before.
    """
    changed = np.ones(len(values), dtype=bool)
    changed[1:] = values[1:] != values[:-1]
    return changed


def runs(starts_run: Array) -> tuple[Array, Array]:
    """Find the extent of runs.

    Args:
        starts_run: True for each row that starts one.

    Returns:
        The first row of each run, and the row after its last.
    """
    edges = np.append(np.flatnonzero(starts_run), len(starts_run))
    return edges[:-1], edges[1:]


def running_total(values: Array) -> Array:
    """Prepare sums over any spans of rows.

    Args:
        values: A number for each row.

    Returns:
        Cumulative sums from zero, so that rows [a, b) add up to `total[b] - total[a]`.
    """
    total = np.zeros(len(values) + 1, dtype=np.result_type(values, float))
    np.cumsum(values, out=total[1:])
    return total


def window_bounds(length: int, radius: int) -> tuple[Array, Array]:
    """Centre a window on each row.

    Args:
        length: The number of rows.
        radius: Rows to either side.

    Returns:
        Each window's first row and the row after its last, cut off at the ends of the trial.
    """
    rows = np.arange(length)
    return np.maximum(rows - radius, 0), np.minimum(rows + radius + 1, length)


def moving_mean(values: Array, radius: int) -> Array:
    """Smooth a signal.

    Args:
        values: A number for each row, none of them NaN.
        radius: Rows to either side.

    Returns:
        The mean of each row's window.
    """
    first, stop = window_bounds(len(values), radius)
    total = running_total(values)
    return (total[stop] - total[first]) / (stop - first)


def batches(items: Iterable[T], rows: int, size: Callable[[Any], int] = len) -> Iterator[list[T]]:
    """Group consecutive trials or tables.

    Args:
        items: The trials or tables.
        rows: A batch is full once it has this many samples.
        size: Counts an item's samples.

    Yields:
        Each batch.
    """
    batch: list[T] = []
    held = 0
    for item in items:
        batch.append(item)
        held += size(item)
        if held >= rows:
            yield batch
            batch, held = [], 0
    if batch:
        yield batch


def ratio(numerator: Any, denominator: Any) -> Array:
    """Divide without a warning.

    Args:
        numerator: A number or an array.
        denominator: A number or an array.

    Returns:
        The quotient, with NaN for "undefined" wherever the denominator is zero.
    """
    return numerator / np.where(denominator == 0, np.nan, denominator)
