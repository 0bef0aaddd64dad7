"""A suite: a fixed set of reports, and the manifest that seals them.

Most are about one corpus. The leaderboard is the suite of several public ones.
"""

from functools import cache

from msgspec import Struct, field

from gazeforge.schema import registry
from gazeforge.schema.entries import ALL
from gazeforge.schema.labels import CONSENSUS
from gazeforge.schema.methods import Card, CorpusMethod, Value, Values
from gazeforge.schema.metrics import UNMASKED
from gazeforge.schema.records import Record
from gazeforge.schema.settings import (
    AGREEMENT,
    COMPARISON,
    LEADERBOARD,
    SENSITIVITY,
    TRANSFER,
    Preparation,
    Settings,
    defaults_of,
    settings_offered,
)
from gazeforge.schema.sources import COMBINED_FAMILY, LAB_FAMILY, Source, datasets_of

MANIFEST_ENDING = "-suite-manifest.json"


class Member(Struct, frozen=True):
    """One analysis of a suite or pipeline.

    Attributes:
        name: That of its stage and its file.
        kind: The kind of analysis.
        fixed: Settings that it has whatever the suite's are.
        swaps_annotators: Whether the second annotator is its reference.
        runs_all_detectors: Whether it runs the leaderboard's detectors, whatever `models` says.
        corpus: The public corpus that it is about, if its suite has several.
    """

    name: str
    kind: str
    fixed: Values = field(default_factory=dict)
    swaps_annotators: bool = False
    runs_all_detectors: bool = False
    corpus: str = ""

    @property
    def file(self) -> str:
        """The name of its report."""
        return f"{self.name}.json"

    @property
    def takes_predictions(self) -> bool:
        """Whether it scores a project's external predictions too."""
        return self.kind == COMPARISON and not self.corpus

    def own_settings(self, of_suite: Values) -> dict[str, Value]:
        """Derive this member's settings.

        Args:
            of_suite: Some of the suite's settings, by their flat names.

        Returns:
            What those make of this member's.
        """
        own = {**of_suite, **self.fixed}
        if self.swaps_annotators:
            own["annotator"] = of_suite.get("second_annotator")
            own["second_annotator"] = of_suite.get("annotator")
        if of_suite.get("annotator") == CONSENSUS:  # Neither it nor its sources can second.
            own["second_annotator"] = None
        if self.runs_all_detectors:
            own.pop("models", None)
        return own

    def params(self, family: str | None) -> list[str]:
        """Say what this member's stage depends on.

        Args:
            family: The corpus's, or None if there are several.

        Returns:
            The keys of `params.yaml` that can change its report.
        """
        offered = settings_offered(self.kind, family, derives=family != LAB_FAMILY)
        own = self.own_settings(dict.fromkeys(offered))
        return [name for name in offered if name in own and name not in self.fixed]


_AS_RECORDED = {"target_sampling_rate_hz": None, "min_label_purity": Preparation().min_label_purity}
PRIMARY = Member("primary", COMPARISON)
_OTHER_ANNOTATOR = Member("annotator-sensitivity", COMPARISON, swaps_annotators=True)
SENSITIVITY_MEMBER = Member("sensitivity", SENSITIVITY)
_AT_A_DERIVED_RATE = (
    Member("agreement-native", AGREEMENT, _AS_RECORDED),
    Member("agreement-derived", AGREEMENT),
    PRIMARY,
    _OTHER_ANNOTATOR,
    SENSITIVITY_MEMBER,
)
_AT_THE_RECORDED_RATE = (Member("agreement", AGREEMENT), PRIMARY, _OTHER_ANNOTATOR)
SUITE_MEMBERS = {member.name: member for member in (*_AT_A_DERIVED_RATE, *_AT_THE_RECORDED_RATE)}
LEADERBOARD_STAGE = Member("leaderboard", LEADERBOARD, runs_all_detectors=True)  # In no suite.
LEADERBOARD_RATE_HZ = 60


def _as_declared(corpus: CorpusMethod | None, *layers: Values) -> Values:
    """The settings in which corpora differ, so that one corpus's `params.yaml` cannot set them."""
    names = ["annotator", "second_annotator", "hold_out", "classes", "class_map"]
    for method in registry.all_of(CorpusMethod):
        names += [*method.defaults, *(setting.name for setting in method.settings)]
    settings = Settings.build(corpus.defaults if corpus else {}, *layers)
    return settings.flat([*names, *(name for layer in layers for name in layer)])


@cache
def transfer_member() -> Member:
    """The leaderboard's report on transfer."""
    return Member(TRANSFER, TRANSFER, _as_declared(None, defaults_of(TRANSFER)))


@cache
def benchmarks_of(name: str) -> tuple[Member, ...]:
    """List a corpus's comparisons in the leaderboard.

    Args:
        name: A public corpus's.

    Returns:
        One as recorded, and one at 60 Hz if that can be derived.
    """
    corpus = registry.require(CorpusMethod, name, "corpus")
    rates_hz: dict[str, float | None] = {"native": None}
    if corpus.rate_hz > LEADERBOARD_RATE_HZ:
        rates_hz[f"{LEADERBOARD_RATE_HZ}hz"] = LEADERBOARD_RATE_HZ
    members = []
    for suffix, rate_hz in rates_hz.items():
        contest = {"models": ALL, "tune": True, "tune_score": UNMASKED}
        fixed = _as_declared(corpus, contest, {"target_sampling_rate_hz": rate_hz})
        members.append(Member(f"{name}-{suffix}", COMPARISON, fixed, corpus=name))
    return tuple(members)


@cache
def leaderboard_members() -> dict[str, Member]:
    """Every member that a leaderboard may have, by name."""
    members = [m for corpus in registry.all_of(CorpusMethod) for m in benchmarks_of(corpus.name)]
    return {member.name: member for member in (*members, transfer_member())}


def analysis_stages() -> dict[str, Member]:
    """Every analysis that a pipeline's stage may run, by name."""
    return {**SUITE_MEMBERS, LEADERBOARD_STAGE.name: LEADERBOARD_STAGE, **leaderboard_members()}


def members_for(source: Source) -> tuple[Member, ...]:
    """List the members of the suite that has some source.

    Args:
        source: One corpus's, or that of the leaderboard's corpora together.

    Returns:
        The members, in the manifest's order.
    """
    datasets = datasets_of(source)
    if source.family != COMBINED_FAMILY:
        return members_of(source.family, len(datasets[0].annotators))
    return (*(m for dataset in datasets for m in benchmarks_of(dataset.family)), transfer_member())


def leading_member(family: str) -> Member:
    """Say whose source and dataset card a suite has.

    Args:
        family: That of the suite's source.

    Returns:
        The member.
    """
    return transfer_member() if family == COMBINED_FAMILY else PRIMARY


def members_of(family: str, annotators: int = 2) -> tuple[Member, ...]:
    """List a suite's members.

    Args:
        family: The corpus's. A public corpus's suite derives a rate, and a lab's does not.
        annotators: How many people labelled the corpus.

    Returns:
        The members, in the manifest's order.
    """
    if family != LAB_FAMILY:
        return _AT_A_DERIVED_RATE
    return _AT_THE_RECORDED_RATE if annotators > 1 else (PRIMARY,)


def suite_settings(family: str) -> list[str]:
    """Say which settings a suite takes.

    Args:
        family: The corpus's.

    Returns:
        The flat name of every setting that some member depends on.
    """
    names = PRIMARY.params(family)
    for member in members_of(family):
        names += member.params(family)
    return list(dict.fromkeys(names))


def manifest_name(family: str) -> str:
    """Name a suite's manifest.

    Args:
        family: The corpus's.

    Returns:
        The file's name.
    """
    names = {LAB_FAMILY: "native-event", COMBINED_FAMILY: LEADERBOARD}
    return names.get(family, family) + MANIFEST_ENDING


class SealedReport(Record, frozen=True):
    """A manifest's entry for one member."""

    name: str
    path: str
    report_fingerprint_sha256: str
    file_sha256: str


class Manifest(Record, frozen=True, tag_field="kind", tag="suite"):
    """What completes a suite. `protocol` has the settings of all its members."""

    format_version: int
    benchmark: Card
    source: Source
    protocol: dict[str, Value]
    reports: list[SealedReport]
    suite_fingerprint_sha256: str
