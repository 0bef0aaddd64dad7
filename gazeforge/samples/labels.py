"""Columns of labels and ids, held as categoricals: a list of names, and a code for each row."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import compress
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from gazeforge.errors import InputError, listing
from gazeforge.files.text import as_text
from gazeforge.samples.arrays import Array
from gazeforge.schema.labels import clean_label

Labels: TypeAlias = pd.Categorical

MAX_LABELS = 64


def categorise(values: Any, clean: Callable[[Any], str] = as_text) -> pd.Categorical:
    """Make a categorical, cleaning each distinct value once.

    Args:
        values: A value for each row.
        clean: Turns a value into its text.

    Returns:
        Text categories in sorted order. Blank values are missing.
    """
    if isinstance(values, list | tuple):
        values = np.array(values, dtype=object)
    codes, distinct = pd.factorize(values)
    cleaned = [clean(value) for value in distinct]
    names = sorted(set(cleaned) - {""})
    return from_codes(_positions(cleaned, names)[codes], names)


def as_labels(values: Any, label_map: Mapping[str, str] | None = None) -> Labels:
    """Make a column of labels.

    Args:
        values: A label or code for each row.
        label_map: From codes to labels.

    Returns:
        The labels, trimmed and in lower case.
    """
    renames = {clean_label(old): clean_label(new) for old, new in (label_map or {}).items()}

    def renamed(value: object) -> str:
        label = clean_label(value)
        return renames.get(label, label)

    labels = categorise(values, renamed)
    if len(labels.categories) > MAX_LABELS:
        raise InputError(
            f"Found {len(labels.categories)} different labels ({listing(labels.categories, 4)}); "
            f"the limit is {MAX_LABELS}. Check that the right column holds the labels."
        )
    return labels


def from_codes(codes: Array, names: Iterable[str]) -> pd.Categorical:
    """Make a categorical without checking it.

    Args:
        codes: Each row's position in `names`, or -1 if it is missing.
        names: The categories.

    Returns:
        The categorical.
    """
    return pd.Categorical.from_codes(codes, dtype=_dtype(tuple(names)), validate=False)


@lru_cache(maxsize=256)
def _dtype(names: tuple[str, ...]) -> pd.CategoricalDtype:
    """Making one takes longer than most of what is done with a short trial's labels."""
    return pd.CategoricalDtype(pd.Index(names, dtype=object))


def vocabulary(columns: Iterable[Labels]) -> tuple[str, ...]:
    """Collect the categories of some columns.

    Args:
        columns: Columns of labels.

    Returns:
        Every name, sorted, whether or not a row has it.
    """
    names: set[str] = set()
    for labels in columns:
        names.update(labels.categories.tolist())
    return tuple(sorted(names))


def encode(labels: Labels, names: Sequence[str]) -> Array:
    """Number labels by a given list.

    Args:
        labels: A column of labels.
        names: The list.

    Returns:
        Each row's position in it, or -1 where the label is missing or not in it.
    """
    return _positions(labels.categories.tolist(), names)[labels.codes]


def among(labels: Labels, names: Collection[str]) -> Array:
    """Test labels.

    Args:
        labels: A column of labels.
        names: The labels to look for.

    Returns:
        True for each row that has one of them.
    """
    return encode(labels, list(names)) >= 0


def join_labels(pieces: Sequence[Labels]) -> Labels:
    """Put columns of labels end to end.

    Args:
        pieces: One or more.

    Returns:
        One column, with only the categories that occur.
    """
    names = vocabulary(pieces)
    position = {name: index for index, name in enumerate(names)}
    codes = np.concatenate(
        [_lookup(own.categories.tolist(), position)[own.codes] for own in pieces]
    )
    occurs = np.zeros(len(names) + 1, dtype=bool)
    occurs[codes] = True
    used = list(compress(names, occurs))
    return from_codes(_positions(names, used)[codes], used)


def count_labels(labels: Labels) -> dict[str, int]:
    """Count labels.

    Args:
        labels: A column of labels.

    Returns:
        The number of rows of each label that occurs.
    """
    counts = np.bincount(labels.codes + 1, minlength=len(labels.categories) + 1)[1:]
    return {name: int(n) for name, n in zip(labels.categories, counts, strict=True) if n}


def with_categories(labels: Labels, names: Sequence[str]) -> Labels:
    """Change a column's list of names.

    Args:
        labels: A column of labels.
        names: The new list. Labels that it lacks become missing.

    Returns:
        The column with exactly those categories.
    """
    return from_codes(encode(labels, names), names)


def _positions(wanted: Sequence[str], names: Sequence[str]) -> Array:
    return _lookup(wanted, {name: index for index, name in enumerate(names)})


def _lookup(wanted: Sequence[str], position: Mapping[str, int]) -> Array:
    """A lookup table whose last entry sends the missing code, -1, to itself."""
    kind = np.int8 if len(position) < 127 else np.int32
    return np.array([*(position.get(name, -1) for name in wanted), -1], dtype=kind)
