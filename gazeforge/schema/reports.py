"""A report: what was analysed, how, and with which result."""

from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Any, Literal

from msgspec import Meta, field

from gazeforge.schema.methods import Card, Value
from gazeforge.schema.metrics import (
    HEADLINE,
    AgreementMetrics,
    ConditionMetrics,
    PairAgreement,
    SeveralConditions,
)
from gazeforge.schema.records import Record
from gazeforge.schema.settings import (
    AGREEMENT,
    COMPARISON,
    CROSS_DATASET,
    LEADERBOARD,
    SENSITIVITY,
    TRANSFER,
    Settings,
)
from gazeforge.schema.software import Software
from gazeforge.schema.sources import Source
from gazeforge.schema.specs import SYNTHETIC

# The role of a detector's row of scores.
BUILT_IN, CUSTOM, EXTERNAL = "built-in", "custom", "external"
SECOND_ANNOTATOR, VENDOR = "Second annotator", "Vendor"
# In a report on transfer, each row is one detector with other training data.
TRAINING_SET, OWN_LABELS, ALL_OTHERS = "training set", "Own labels", "All others"
MethodVersions = dict[str, Annotated[int, Meta(ge=1)]]


class DetectorRecord(Record, frozen=True):
    """A detector as it ran.

    Attributes:
        parameters: Its own settings, apart from those that were tuned.
        source_sha256: For a user's detector, the hash of each source file, by its import path.
        file_sha256: For external predictions, the hash of their file.
        classes: The reference's classes that it can answer, unless it learns them all.
    """

    name: str
    role: str
    parameters: dict[str, Value] = field(default_factory=dict)
    source_sha256: dict[str, str] | None = None
    file_sha256: str | None = None
    classes: list[str] | None = None


class ResamplingRules(Record, frozen=True):
    """How a lower rate was derived."""

    gaze: str
    max_interpolation_gap_periods: float
    labels: str


class TrialRate(Record, frozen=True):
    """The rate that one trial's timestamps show, over five steps and over one."""

    participant_id: str
    trial_id: str
    rate_hz: float | None
    one_step_rate_hz: float | None


class ScreenScale(Record, frozen=True):
    """What decides the size of a pixel: the screen's pixels, and its width as an angle if known."""

    width_px: float
    height_px: float
    width_deg: float | None = None


class Intake(Record, frozen=True):
    """What reading a corpus found.

    The fields up to `uneven_clock` are those of a lab's table. The next three are those of a
    cross-dataset run. A public corpus puts its own findings in `others`.
    """

    expected_sampling_rate_hz: float | None = None
    observed_sampling_rate_hz: float | None = None
    observed_group_rates: list[TrialRate] | None = None
    unusable_annotators: list[str] | None = None
    eyes: list[str] | None = None
    screens: list[ScreenScale] | None = None
    uneven_clock: bool | None = None
    datasets: list[str] | None = None
    annotators: list[str] | None = None
    shared_classes: list[str] | None = None
    others: dict[str, Any] = field(default_factory=dict)


class ReportProtocol(Record, frozen=True, kw_only=True):
    """What was done.

    Attributes:
        others: Every setting that could change the result, by its flat name.
        annotators: Who was compared, in a report on agreement.
        fold_participants: Who was held out in each fold.
        fold_stimuli: What was, if the folds keep stimuli apart.
        left_out: The detectors that `all` stands for and that did not run, each with the reason.
        fold_track_loss_labels: What each fold called lost gaze, if the corpus does not say.
    """

    others: dict[str, Value]
    source: Source
    resampling: ResamplingRules | None
    native_rate_verified: bool
    intake: Intake
    excluded_labels: list[str]
    track_loss_label: str
    annotators: list[str] | None = None
    detectors: list[DetectorRecord] = field(default_factory=list)
    held_out: Literal["participants", "stimuli", "dataset"] | None = None
    fold_participants: list[list[str]] | None = None
    fold_stimuli: list[list[str]] | None = None
    left_out: dict[str, str] | None = None
    fold_track_loss_labels: list[str] | None = None
    limits: list[str]


class PredictionsFile(Record, frozen=True):
    """The file beside a report from which its scores follow. `dvc.lock` holds the MD5."""

    sha256: str
    md5: str
    size_bytes: int


class Report(Record, frozen=True, kw_only=True, tag_field="kind", dict=True):
    """What all kinds of report have. Each kind adds its `metrics`.

    Attributes:
        format_version: That of the stored file. The record itself always has today's shape.
        methods: The version of each method that decided a number.
    """

    format_version: int
    benchmark: Card
    protocol: ReportProtocol
    methods: MethodVersions
    software: Software
    predictions: PredictionsFile
    report_fingerprint_sha256: str

    @property
    def kind(self) -> str:
        """The kind of analysis."""
        return str(self.__struct_config__.tag)

    @cached_property
    def settings(self) -> Settings:
        """The settings that it declares, with the defaults for all others."""
        return Settings.among(self.protocol.others)

    @property
    def has_vendor_events(self) -> bool:
        """Whether it scores events that came with the recordings."""
        return any(d.role == EXTERNAL and d.file_sha256 is None for d in self.protocol.detectors)

    @property
    def is_synthetic(self) -> bool:
        """Whether its data are simulated."""
        return self.benchmark.dataset_status == SYNTHETIC

    @property
    def conditions(self) -> list[ConditionMetrics]:
        """Its comparisons of detectors: none, one, or one for each condition."""
        return []

    @property
    def pairs(self) -> list[PairAgreement]:
        """Its pairs of annotators, if it is about agreement."""
        return []

    def headline_scores(self) -> Iterator[tuple[str, float | None]]:
        """Each pooled score, under a name that says whose it is."""
        for metrics in self.conditions:
            for row in metrics.pooled:
                for score in HEADLINE:
                    yield f"{metrics.condition.describe()}: {row.model} {score}", row.value(score)
        for pair in self.pairs:
            owner = f"{pair.left_annotator} and {pair.right_annotator}"
            for view, samples in ("all_labels", pair.all_labels), ("retained", pair.retained):
                yield f"{owner}: {view} exact_agreement", samples.exact_agreement
                yield f"{owner}: {view} cohen_kappa", samples.cohen_kappa
            yield f"{owner}: event_f1", pair.events.left_as_reference.value("f1")


class AgreementReport(Report, frozen=True, kw_only=True, tag=AGREEMENT):
    """Annotators against each other."""

    metrics: AgreementMetrics

    @property
    def pairs(self) -> list[PairAgreement]:
        """Every pair."""
        return self.metrics.pairs


class ComparisonReport(Report, frozen=True, kw_only=True, tag=COMPARISON):
    """Detectors against one annotator, on held-out participants."""

    metrics: ConditionMetrics

    @property
    def conditions(self) -> list[ConditionMetrics]:
        """The one comparison."""
        return [self.metrics]


class CrossDatasetReport(ComparisonReport, frozen=True, kw_only=True, tag=CROSS_DATASET):
    """Detectors on held-out datasets."""


class SensitivityReport(Report, frozen=True, kw_only=True, tag=SENSITIVITY):
    """The comparison at each rate and label purity."""

    metrics: SeveralConditions

    @property
    def conditions(self) -> list[ConditionMetrics]:
        """A comparison for each condition."""
        return self.metrics.cells


class LeaderboardReport(SensitivityReport, frozen=True, kw_only=True, tag=LEADERBOARD):
    """The comparison against each annotator, at the recorded rate, and with added noise."""


class TransferReport(SensitivityReport, frozen=True, kw_only=True, tag=TRANSFER):
    """One detector on each dataset, trained on that, on another, or on all the others."""


REPORT_TYPES: dict[str, type[Report]] = {
    AGREEMENT: AgreementReport,
    COMPARISON: ComparisonReport,
    CROSS_DATASET: CrossDatasetReport,
    SENSITIVITY: SensitivityReport,
    LEADERBOARD: LeaderboardReport,
    TRANSFER: TransferReport,
}


def predictions_name(report_name: str) -> str:
    """Name the predictions file that lies beside a report.

    Args:
        report_name: The report's file name or path.

    Returns:
        The predictions' file name or path.
    """
    return f"{report_name.removesuffix('.json')}.predictions.parquet"
