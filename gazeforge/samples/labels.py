"""Event labels. They are compared after trimming and lower-casing, and held as categoricals."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import compress
from typing import Any, TypeAlias
from unicodedata import normalize

import numpy as np
import pandas as pd

from gazeforge.errors import InputError, listing
from gazeforge.samples.arrays import Array

Labels: TypeAlias = pd.Categorical

FIXATION, SACCADE, PSO, PURSUIT = "fixation", "saccade", "pso", "pursuit"
AMBIGUOUS, UNDEFINED = "ambiguous", "undefined"
MOVEMENTS = (FIXATION, SACCADE, PSO, PURSUIT)  # What only a tracked eye can be seen to do.
EXCLUDED = (AMBIGUOUS, "unlabelled", UNDEFINED)
MAX_LABELS = 64
_NAMES_FOR_LOSS = ("blink", "loss", "lost", "track_loss", "missing", "noise")


def as_text(value: object) -> str:
    """An id or code as text. A table's 1.0 was typed as 1, and macOS spells accents apart."""
    whole = int(value) if isinstance(value, float) and value.is_integer() else value
    return normalize("NFC", str(whole)).strip()


def clean_label(value: object) -> str:
    words = normalize("NFKC", as_text(value)).lower().split()
    text = "".join(filter(str.isprintable, " ".join(words))).removesuffix(".")
    return text.removesuffix(".0") if text.removesuffix(".0").isdigit() else text


def categorise(values: Any, clean: Callable[[Any], str] = as_text) -> pd.Categorical:
    """Text categories in sorted order. Each distinct value is cleaned once; blanks are missing."""
    if isinstance(values, list | tuple):
        values = np.array(values, dtype=object)
    codes, distinct = pd.factorize(values)
    cleaned = [clean(value) for value in distinct]
    names = sorted(set(cleaned) - {""})
    return from_codes(_positions(cleaned, names)[codes], names)


def as_labels(values: Any, label_map: Mapping[str, str] | None = None) -> Labels:
    renames = {clean_label(old): clean_label(new) for old, new in (label_map or {}).items()}
    labels = categorise(values, lambda value: renames.get(name := clean_label(value), name))
    if len(labels.categories) > MAX_LABELS:
        raise InputError(
            f"Found {len(labels.categories)} different labels ({listing(labels.categories, 4)}); "
            f"the limit is {MAX_LABELS}. Check that the right column holds the labels."
        )
    return labels


def from_codes(codes: Array, names: Iterable[str]) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, pd.Index(list(names), dtype=object), validate=False)


def vocabulary(streams: Iterable[Labels]) -> tuple[str, ...]:
    return tuple(sorted({name for labels in streams for name in labels.categories.tolist()}))


def encode(labels: Labels, names: Sequence[str]) -> Array:
    """Each row's position in `names`, or -1 where its label is missing or not among them."""
    return _positions(labels.categories.tolist(), names)[labels.codes]


def among(labels: Labels, names: Collection[str]) -> Array:
    return encode(labels, list(names)) >= 0


def join_labels(pieces: Sequence[Labels]) -> Labels:
    """Put labels end to end, under the categories that occur."""
    names = vocabulary(pieces)
    codes = np.concatenate([encode(piece, names) for piece in pieces])
    occurs = np.zeros(len(names) + 1, dtype=bool)
    occurs[codes] = True
    used = list(compress(names, occurs))
    return from_codes(_positions(names, used)[codes], used)


def count_labels(labels: Labels) -> dict[str, int]:
    counts = np.bincount(labels.codes + 1, minlength=len(labels.categories) + 1)[1:]
    return {name: int(n) for name, n in zip(labels.categories, counts, strict=True) if n}


def label_for_loss(names: Collection[str]) -> str:
    """What a corpus that does not say so calls a sample without gaze."""
    return next((name for name in _NAMES_FOR_LOSS if name in names), UNDEFINED)


def _positions(wanted: Sequence[str], names: Sequence[str]) -> Array:
    """A lookup table whose last entry sends the missing code, -1, to itself."""
    position = {name: index for index, name in enumerate(names)}
    kind = np.int8 if len(names) < 127 else np.int32
    return np.array([*(position.get(name, -1) for name in wanted), -1], dtype=kind)
