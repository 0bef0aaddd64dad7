"""Which reports make up a suite, and which settings each kind of report depends on."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from gazeforge.evidence.protocol import SETTINGS, Protocol

LUND, NATIVE = "lund2013", "native"

_SURFACE = {"target_rates_hz", "purities"}
_DERIVED = {"target_sampling_rate_hz", "min_label_purity"}
_AGREEMENT = _DERIVED | {
    "trust_declared_rate",
    "event_min_iou",
    "max_gap_factor",
    "bootstrap_resamples",
    "seed",
}
_COMPARISON = set(SETTINGS) - _SURFACE - {"noise_levels_deg"}
_IVT = {name for name in SETTINGS if name.startswith("ivt_")}
_BY_KIND = {
    "agreement": _AGREEMENT,
    "comparison": _COMPARISON,
    "sensitivity": (_COMPARISON | _SURFACE) - _DERIVED,
    "leaderboard": _COMPARISON | {"noise_levels_deg"},
    "cross-dataset": _COMPARISON - _IVT - {"annotator", "second_annotator", "n_splits"},
}
_NOT_FOR_FAMILY = {LUND: {"ivt_threshold_px_s"}, NATIVE: _DERIVED | {"trust_declared_rate"}}
KINDS = tuple(_BY_KIND)
_SCORING = {"second_annotator", "target_sampling_rate_hz", "event_min_iou", "bootstrap_resamples"}
DETECTION_SETTINGS = tuple(s for s in SETTINGS if s in _COMPARISON - _SCORING - {"n_splits"})


def settings_of(kind: str, family: str = "") -> tuple[str, ...]:
    """The settings that can change a report of this kind, on this family of corpora."""
    used = _BY_KIND[kind] - _NOT_FOR_FAMILY.get(family, set())
    return tuple(name for name in SETTINGS if name in used)


@dataclass(frozen=True)
class Role:
    """One analysis of a pipeline: the name of its stage and its file, and what it runs."""

    name: str
    kind: str
    fixed: Mapping[str, Any] = field(default_factory=dict)
    swaps_annotators: bool = False

    @property
    def file(self) -> str:
        return f"{self.name}.json"

    def protocol(self, base: Protocol) -> Protocol:
        """The settings that this role runs with, given the suite's."""
        if self.swaps_annotators:
            base = replace(base, annotator=base.second_annotator, second_annotator=base.annotator)
        return replace(base, **self.fixed)

    def params(self, family: str) -> tuple[str, ...]:
        """The keys of `params.yaml` that this role's stage depends on."""
        return tuple(name for name in settings_of(self.kind, family) if name not in self.fixed)


_AS_RECORDED = {"target_sampling_rate_hz": None, "min_label_purity": Protocol.min_label_purity}
PRIMARY = Role("primary", "comparison")
_OTHER_ANNOTATOR = Role("annotator-sensitivity", "comparison", swaps_annotators=True)
_LUND_MEMBERS = (
    Role("agreement-native", "agreement", _AS_RECORDED),
    Role("agreement-derived", "agreement"),
    PRIMARY,
    _OTHER_ANNOTATOR,
    Role("sensitivity", "sensitivity"),
)
_NATIVE_MEMBERS = (Role("agreement", "agreement"), PRIMARY, _OTHER_ANNOTATOR)
LEADERBOARD = Role(
    "leaderboard",
    "leaderboard",
    {"models": ("I-VT", "RandomForest", "ContextMLP", "SequenceEnsemble")},
)
ROLES = {role.name: role for role in (*_LUND_MEMBERS, *_NATIVE_MEMBERS, LEADERBOARD)}


def members(family: str, annotators: int) -> tuple[Role, ...]:
    if family == LUND:
        return _LUND_MEMBERS
    return _NATIVE_MEMBERS if annotators > 1 else (PRIMARY,)


def suite_settings(family: str) -> tuple[str, ...]:
    """Every setting that some member of the family's suite depends on."""
    used = {name for role in members(family, 2) for name in settings_of(role.kind, family)}
    return tuple(name for name in SETTINGS if name in used)
