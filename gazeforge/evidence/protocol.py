"""Every setting of an analysis, with its default, its valid range and its help text.

Flags, `params.yaml` and Python keywords all go through `Protocol.build`.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from typing import Any, Self

from gazeforge.errors import InputError, listing
from gazeforge.evidence.documents import DECIMALS, Document, plain

Parser = Callable[[Any], Any]


def number(low: float, high: float, *, whole: bool = False) -> Parser:
    def parse(value: Any) -> float:
        try:
            parsed = float(str(value))
        except ValueError:
            parsed = math.nan
        if not low <= parsed <= high or (whole and parsed % 1):
            raise ValueError(f"a {'whole ' * whole}number from {low:,.10g} to {high:,.10g}")
        return int(parsed) if whole else round(parsed, DECIMALS)

    return parse


def several(parser: Parser, *, distinct: bool = True) -> Parser:
    def parse(value: Any) -> tuple[Any, ...]:
        if isinstance(value, str):
            value = value.split(",")
        items = tuple(map(parser, value if isinstance(value, Iterable) else [value]))
        if not items or (distinct and len(set(items)) < len(items)):
            raise ValueError(f"one or more {'different ' * distinct}values, separated by commas")
        return items

    return parse


def optional(parser: Parser, word: str = "none") -> Parser:
    return lambda value: None if str(value).lower() in ("none", word) else parser(value)


def _name(value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError("a name (in YAML, put quotes around one that looks like a number)")
    return value.strip()


def _switch(value: Any) -> bool:
    words = {"true": True, "yes": True, "false": False, "no": False}
    if str(value).lower() not in words:
        raise ValueError("true or false")
    return words[str(value).lower()]


def _setting(default: Any, parse: Parser, text: str, flag: str | None = None) -> Any:
    return field(default=default, metadata={"parse": parse, "help": text, "flag": flag})


_RATE = number(1, 10_000)
_SHARE = number(0, 1)
_SPEED = optional(number(0.001, 1e6))
_WINDOW = number(0, 3_600_000)


@dataclass(frozen=True)
class Protocol:
    """The settings that decide an analysis's numbers. Nothing here depends on the machine."""

    annotator: str | None = _setting(None, optional(_name), "Whose labels are the reference.")
    second_annotator: str | None = _setting(
        None, optional(_name), "Who is scored beside the models; by default the next by name."
    )
    trust_declared_rate: bool = _setting(
        False, _switch, "Believe a Lund2013 file's sampFreq even where its clock disagrees."
    )
    target_sampling_rate_hz: float | None = _setting(
        None, optional(_RATE, "native"), "Rate to derive, in Hz, or 'native'.", "--target-rate"
    )
    min_label_purity: float = _setting(
        0.75, _SHARE, "Share of a derived sample's window that its label must fill."
    )
    target_rates_hz: tuple[float, ...] = _setting(
        (120.0, 90.0, 60.0, 30.0), several(_RATE), "Rates of the surface.", "--target-rates"
    )
    purities: tuple[float, ...] = _setting(
        (0.6, 0.75, 0.9), several(_SHARE), "Label purities of the surface."
    )
    noise_levels_deg: tuple[float, ...] = _setting(
        (0.25, 0.5, 1.0), several(number(0.001, 10)), "Simulated sample-to-sample RMS noise."
    )
    event_min_iou: float = _setting(0.5, _SHARE, "Least temporal IoU at which two events match.")
    max_gap_factor: float = _setting(
        2.5, number(1, 1e6), "A step longer than this many sample periods ends an event."
    )
    bootstrap_resamples: int = _setting(
        2000, number(100, 100_000, whole=True), "Resamples of participants behind each interval."
    )
    seed: int = _setting(0, number(0, 2**31, whole=True), "Seed of all random choices.")
    n_splits: int = _setting(5, number(2, 1000, whole=True), "Participant-held-out folds.")
    models: tuple[str, ...] = _setting(
        ("I-VT", "RandomForest", "ContextMLP"),
        several(_name),
        "I-VT, RandomForest, ContextMLP, SequenceEnsemble or package.module:factory.",
    )
    ivt_threshold_deg_s: float | None = _setting(None, _SPEED, "I-VT threshold in degrees/s.")
    ivt_threshold_px_s: float | None = _setting(None, _SPEED, "I-VT threshold in pixels/s.")
    ivt_smoothing_ms: float = _setting(0.0, _WINDOW, "Width of I-VT's moving average; 0 is none.")
    context_radius_ms: float = _setting(
        1000.0, _WINDOW, "Reach of the widest feature window to either side of a sample."
    )
    n_estimators: int = _setting(32, number(1, 10_000, whole=True), "Trees in RandomForest.")
    forest_row_fraction: float = _setting(
        0.15, number(0.001, 1), "Share of the training rows that each tree draws."
    )
    hidden_layers: tuple[int, ...] = _setting(
        (64,), several(number(1, 4096, whole=True), distinct=False), "ContextMLP's layers."
    )
    mlp_epochs: int = _setting(6, number(1, 10_000, whole=True), "ContextMLP's training passes.")
    max_training_rows: int = _setting(
        150_000,
        number(1000, 1e9, whole=True),
        "Past this many rows, learned models fit on evenly spread excerpts.",
    )

    @classmethod
    def build(cls, *layers: Mapping[str, Any]) -> Self:
        """Parse and check settings. Later layers win, and the defaults fill the rest."""
        parsers = {setting.name: setting.metadata["parse"] for setting in fields(cls)}
        values = {}
        for name, value in (item for layer in layers for item in layer.items()):
            if name not in parsers:
                close = get_close_matches(str(name), parsers, cutoff=0.5) or parsers
                raise InputError(f"There is no setting {name!r}. Did you mean {listing(close)}?")
            try:
                values[name] = parsers[name](value)
            except ValueError as expected:
                found = repr(value)[:80]
                raise InputError(f"The setting {name} takes {expected}; found {found}.") from None
        return cls(**values)

    @classmethod
    def of_report(cls, report: Mapping[str, Any]) -> Self:
        return cls.build({k: v for k, v in report["protocol"].items() if k in SETTINGS})

    def settings(self, names: Iterable[str]) -> Document:
        """The named settings, as a report holds them."""
        return {name: plain(getattr(self, name)) for name in names}


SETTINGS = tuple(setting.name for setting in fields(Protocol))

# Lund2013 has an established reading. A lab's own corpus inherits none of it.
LUND_DEFAULTS = {"annotator": "RA", "target_sampling_rate_hz": 60, "ivt_threshold_deg_s": 45}
