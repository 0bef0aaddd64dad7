"""The numbers of a report. An undefined score is None."""

from typing import Annotated

from msgspec import Meta, field

from gazeforge.schema.methods import Value
from gazeforge.schema.records import Record

# The scores that differences, `diff` and DVC's views are about.
HEADLINE = ("accuracy", "balanced_accuracy", "macro_f1", "cohen_kappa", "event_f1")
# Those whose paired differences are put into words.
PAIRED = {"event_f1": "event F1", "cohen_kappa": "kappa"}
# Means over the ranked classes, each with the score that it averages. The first decides the rank.
RANKED = {"mean_event_f1": "event_f1", "mean_kappa": "cohen_kappa", "mean_f1": "f1"}
UNMASKED = "unmasked_event_f1"  # The mean event F1 against the events at the recorded rate.
ANNOTATOR = "annotator"  # The role of a row that scores a person.
Interval = Annotated[list[float], Meta(min_length=2, max_length=2)]
Count = Annotated[int, Meta(ge=0)]


class Scores(Record, frozen=True, kw_only=True):
    """Scores by name. The 95% interval of `accuracy`, if there is one, is `accuracy_ci`."""

    others: dict[str, int | float | Interval | None]

    def value(self, score: str) -> float | None:
        """Read a score.

        Args:
            score: Its name.

        Returns:
            Its value, or None if it is undefined or the report does not have it.
        """
        value = self.others.get(score)
        return None if isinstance(value, list) else value

    def interval(self, score: str) -> list[float] | None:
        """Read a score's 95% interval.

        Args:
            score: The score's name.

        Returns:
            Both ends, or None if there is no interval.
        """
        value = self.others.get(f"{score}_ci")
        return value if isinstance(value, list) else None


class ModelScores(Scores, frozen=True):
    """One detector's scores: on all held-out samples, or on the part that a field names."""

    model: str
    role: str | None = None
    fold: int | None = None
    event_label: str | None = None
    stimulus_type: str | None = None
    can_answer: bool | None = None  # False for a class that the detector does not have.


class ScoreDifference(Record, frozen=True):
    """One score of a model minus the same score of a baseline."""

    model: str
    baseline: str
    score: str
    difference: float | None
    difference_ci: Interval | None
    by_fold: list[float | None]
    fold_mean: float | None
    fold_std: float | None


class Margin(Record, frozen=True):
    """The winner's lead over another detector, and whether its paired interval excludes 0."""

    model: str
    difference: float | None
    difference_ci: Interval | None
    is_clear: bool

    @property
    def sign(self) -> int:
        """1 if the whole interval lies above 0, -1 if it lies below, and otherwise 0."""
        low, high = self.difference_ci or (0, 0)
        return (low > 0) - (high < 0)


class Ranking(Record, frozen=True):
    """The detectors, best first, on some classes. The second annotator comes last."""

    classes: list[str]
    score: str
    rows: Annotated[list[ModelScores], Meta(min_length=1)]
    margins: list[Margin]


class Curve(Record, frozen=True):
    """The tuned score on everyone as one parameter varies, with the others as recommended."""

    parameter: str
    values: list[Value]
    scores: list[float | None]


class Tuning(Record, frozen=True):
    """What was chosen for one detector.

    Attributes:
        score: What was maximised, as a mean over `classes`.
        candidates: How many combinations were tried.
        by_fold: Each fold's choice, from its training participants, by the fold's number.
        recommended: The choice on everyone, for new recordings.
        recommended_score: Its score on everyone. That is not held out, and so too high.
    """

    model: str
    score: str
    classes: list[str]
    candidates: int
    by_fold: dict[str, dict[str, Value]]
    recommended: dict[str, Value]
    recommended_score: float | None
    recommended_is_held_out: bool
    curves: list[Curve]


def _require_square(labels: list[str], matrix: list[list[int]]) -> None:
    if len(matrix) != len(labels) or any(len(row) != len(labels) for row in matrix):
        raise ValueError("Expected a row and a column for each label")


class Confusion(Record, frozen=True):
    """Counts of samples. Rows are the reference's labels, and columns the model's."""

    model: str
    labels: list[str]
    matrix: list[list[Count]]

    def __post_init__(self) -> None:
        _require_square(self.labels, self.matrix)


class Calibration(Record, frozen=True):
    """For each bin of top-label confidence: its samples, mean confidence and share correct."""

    model: str
    rows: list[Count]
    confidence: list[float | None]
    accuracy: list[float | None]

    def __post_init__(self) -> None:
        if not len(self.rows) == len(self.confidence) == len(self.accuracy):
            raise ValueError("Expected equally many bins in each list")


class Uncertainty(Record, frozen=True):
    """How the intervals were drawn, or why there are none."""

    method: str
    level: float
    participants: int
    resamples: int
    seed: int
    unavailable: str | None


class ConditionSettings(Record, frozen=True):
    """What sets one comparison of a report apart from the others."""

    annotator: str | None
    second_annotator: str | None
    target_sampling_rate_hz: float | None
    min_label_purity: float | None
    noise_deg: float
    dataset: str | None = None

    def describe(self) -> str:
        """The condition in a few words, such as "RA, 60 Hz, purity 0.75"."""
        parts = [name for name in (self.dataset, self.annotator) if name]
        if self.target_sampling_rate_hz:
            parts.append(f"{self.target_sampling_rate_hz:g} Hz")
            parts.append(f"purity {self.min_label_purity or 0:g}")
        else:
            parts.append("native rate")
        if self.noise_deg:
            parts.append(f"{self.noise_deg:g}° simulated noise")
        return ", ".join(parts)


class ResamplingCounts(Record, frozen=True):
    """What deriving a rate did, counted before any row is excluded."""

    source_sampling_rates_hz: list[float]
    target_sampling_rate_hz: float
    min_label_purity: float
    source_rows: int
    target_rows: int
    ambiguous_rows: int
    ambiguous_fraction: float


class SampleCounts(Record, frozen=True):
    """What there was to score, before and after exclusions."""

    participants: int
    trials: int
    rows: int
    scored_rows: int
    rows_without_gaze: int
    label_counts: dict[str, int]
    excluded_label_counts: dict[str, int]
    resampling: ResamplingCounts | None
    coded_seconds: float | None = None
    recorded_seconds: float | None = None

    @property
    def ambiguous_fraction(self) -> float:
        """The share of the samples that deriving a rate made ambiguous."""
        return self.resampling.ambiguous_fraction if self.resampling else 0.0


class Window(Record, frozen=True):
    """A window as it was asked for, and its least and greatest size over the trials."""

    requested_ms: float
    samples: list[int]
    effective_ms: list[float]


class HeldOutScores(Record, frozen=True, kw_only=True):
    """All that follows from one condition's held-out predictions.

    Attributes:
        pooled: Each detector on all held-out samples, with intervals.
        summary: The mean and SD of each score over the folds.
    """

    pooled: Annotated[list[ModelScores], Meta(min_length=1)]
    summary: list[ModelScores] = field(default_factory=list)
    folds: list[ModelScores] = field(default_factory=list)
    differences: list[ScoreDifference] = field(default_factory=list)
    per_class: list[ModelScores] = field(default_factory=list)
    per_stimulus: list[ModelScores] = field(default_factory=list)
    confusion: list[Confusion] = field(default_factory=list)
    calibration: list[Calibration] = field(default_factory=list)
    ranking: Ranking | None = None
    uncertainty: Uncertainty


class ConditionMetrics(HeldOutScores, frozen=True, kw_only=True):
    """One comparison of detectors: its scores, and what needs the recordings too.

    Attributes:
        source_rate_events: Unmasked predictions against the human's events at the recorded rate.
        source_rate_per_class: The same for each class.
        source_rate_ranking: The detectors in the order of those events' F1 on the ranked classes.
        other_annotators: That F1 for each other annotator, if there are several.
        tuning: What was chosen for each tuned detector.
        folded_classes: What answers count as, where the reference does not have them.
        others: What detectors report about themselves, each under a key of its own.
    """

    condition: ConditionSettings
    preparation: SampleCounts
    windows: dict[str, Window] = field(default_factory=dict)
    source_rate_events: list[ModelScores] = field(default_factory=list)
    source_rate_per_class: list[ModelScores] | None = None
    source_rate_ranking: Ranking | None = None
    other_annotators: list[ModelScores] | None = None
    tuning: list[Tuning] | None = None
    folded_classes: dict[str, str] | None = None
    others: dict[str, dict[str, float | None]] = field(default_factory=dict)

    @property
    def deciding_ranking(self) -> Ranking | None:
        """The ranking by the events that a user gets, unless tuning aimed at another score."""
        if self.tuning and self.tuning[0].score != UNMASKED:
            return self.ranking
        return self.source_rate_ranking or self.ranking

    @property
    def standing(self) -> Ranking:
        """That ranking or, in a report without one, the order of event F1 over all classes."""
        if self.deciding_ranking:
            return self.deciding_ranking
        rows = sorted(self.pooled, key=lambda r: (r.role == ANNOTATOR, -(r.value("event_f1") or 0)))
        rivals = [row.model for row in rows[1:] if row.role != ANNOTATOR]
        margins = (self.paired(rows[0].model, rival, "event_f1") for rival in rivals)
        return Ranking([], "event_f1", rows, list(filter(None, margins)))

    def paired(self, model: str, other: str, score: str) -> Margin | None:
        """Look up one score minus another, in either order.

        Args:
            model: Whose score.
            other: Whose is subtracted.
            score: The score's name.

        Returns:
            The difference, if both were scored on the same samples.
        """
        for row in self.differences:
            if row.score == score and {row.model, row.baseline} == {model, other}:
                sign = 1 if row.model == model else -1
                ends = row.difference_ci and sorted(sign * end for end in row.difference_ci)
                lead = row.difference and sign * row.difference
                return Margin(other, lead, ends, bool(ends and ends[0] > 0))
        return None


class SeveralConditions(Record, frozen=True):
    """A shorter comparison for each of several conditions."""

    cells: Annotated[list[ConditionMetrics], Meta(min_length=1)]


class Coverage(Record, frozen=True):
    """How much of the corpus both annotators of a pair coded.

    Attributes:
        shared_participants: The people whom both coded, if those are not all.
    """

    shared_trials: int
    corpus_trials: int
    shared_seconds: float | None = None
    corpus_seconds: float | None = None
    shared_participants: int | None = None


class SampleAgreement(Record, frozen=True):
    """Two annotators, sample by sample. Rows of the matrix are the left annotator's labels."""

    n: int
    exact_agreement: float | None
    exact_agreement_ci: Interval | None
    cohen_kappa: float | None
    cohen_kappa_ci: Interval | None
    labels: list[str]
    confusion_matrix: list[list[Count]]

    def __post_init__(self) -> None:
        _require_square(self.labels, self.confusion_matrix)


class ClassAgreement(Scores, frozen=True):
    """Two annotators' events of one class, with the left annotator as the reference."""

    event_label: str


class EventAgreement(Record, frozen=True):
    """Two annotators, event by event, with each as the reference in turn."""

    left_as_reference: Scores
    right_as_reference: Scores
    f1_ci: Interval | None
    per_class: list[ClassAgreement]


class PairAgreement(Record, frozen=True):
    """One pair of annotators. `retained` leaves out the samples that either of them excluded."""

    left_annotator: str
    right_annotator: str
    coverage: Coverage
    ambiguous_fraction: dict[str, float | None]
    all_labels: SampleAgreement
    retained: SampleAgreement
    events: EventAgreement


class AnnotatorAgreement(Record, frozen=True):
    """One of many annotators: their mean over their pairs, and against the others' majority."""

    annotator: str
    mean_kappa: float | None
    mean_event_f1: float | None
    majority_kappa: float | None
    majority_kappa_ci: Interval | None
    majority_event_f1: float | None
    majority_event_f1_ci: Interval | None


class AgreementMetrics(PairAgreement, frozen=True):
    """Every pair of annotators. The first pair's fields also stand at the top."""

    pairs: Annotated[list[PairAgreement], Meta(min_length=1)]
    uncertainty: Uncertainty
    annotators: list[AnnotatorAgreement] = field(default_factory=list)
