"""What pages and exports call a report, its rate and its reference."""

from msgspec import structs

from gazeforge.metrics.bootstrap import MIN_PARTICIPANTS
from gazeforge.schema import registry
from gazeforge.schema.labels import SOLE_ANNOTATOR
from gazeforge.schema.methods import CorpusMethod
from gazeforge.schema.metrics import ConditionMetrics, Uncertainty
from gazeforge.schema.reports import AgreementReport, Report
from gazeforge.schema.settings import AGREEMENT, CROSS_DATASET, LEADERBOARD, SENSITIVITY, TRANSFER

FEWEST_FOR_INTERVALS = 15  # Participants. With fewer, a percentile interval is too narrow.
BRACKETS = "Brackets hold 95% intervals from resampling participants."
_SUBJECTS = {
    AGREEMENT: "agreement between annotators at {rate}",
    CROSS_DATASET: "detectors on held-out datasets at {rate}",
    SENSITIVITY: "scores by rate and label purity",
    LEADERBOARD: "detectors against each annotator, at {rate} and with added noise",
    TRANSFER: "training on one dataset and labelling another",
}


def joined(words: list[str], last: str = "and") -> str:
    """List some words in a sentence.

    Args:
        words: One or more.
        last: What stands before the last.

    Returns:
        Text such as "a, b and c".
    """
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def labels_of(annotator: str | None) -> str:
    """Name a reference.

    Args:
        annotator: Whose it is, if that is one person with a name.

    Returns:
        Text such as "the labels of RA".
    """
    if not annotator or annotator == SOLE_ANNOTATOR:
        return "the reference labels"
    return f"the labels of {annotator!r}" if annotator.islower() else f"the labels of {annotator}"


def reference_of(metrics: ConditionMetrics) -> str:
    """Say what a comparison's detectors were scored against.

    Args:
        metrics: The comparison.

    Returns:
        Text such as "the labels of RA at 60 Hz".
    """
    condition = metrics.condition
    rate_hz, noise_deg = condition.target_sampling_rate_hz, condition.noise_deg
    rate = f"at {rate_hz:g} Hz" if rate_hz else "as recorded"
    noise = f", with {noise_deg:g}° of simulated noise" if noise_deg else ""
    return f"{labels_of(condition.annotator)} {rate}{noise}"


def rate_of(report: Report) -> str:
    """Say at which rates a report was scored.

    Args:
        report: Any report.

    Returns:
        Text such as "60 Hz", or "30 and 60 Hz".
    """
    corpus = registry.find(CorpusMethod, report.protocol.source.family)
    recorded_hz = corpus.rate_hz if corpus else report.protocol.intake.observed_sampling_rate_hz
    derived_hz = [metrics.condition.target_sampling_rate_hz for metrics in report.conditions]
    if not derived_hz:
        is_derived = report.protocol.resampling is not None
        derived_hz = [report.settings.preparation.target_sampling_rate_hz if is_derived else None]
    rates_hz = {round(rate_hz or recorded_hz or 0) for rate_hz in derived_hz}
    known = [str(rate_hz) for rate_hz in sorted(rates_hz) if rate_hz]
    parts = [f"{joined(known)} Hz"] if known else []
    return " or ".join([*parts, "the recorded rate"] if 0 in rates_hz else parts)


def subject_of(report: Report) -> str:
    """Say what a report is about.

    Args:
        report: Any report.

    Returns:
        Text such as "detectors against the labels of RA at 60 Hz".
    """
    if report.kind in _SUBJECTS:
        return _SUBJECTS[report.kind].format(rate=rate_of(report))
    labels = labels_of(report.conditions[0].condition.annotator)
    return f"detectors against {labels} at {rate_of(report)}"


def evidence_type(report: Report) -> str:
    """Say what a report can be evidence of.

    Args:
        report: Any report.

    Returns:
        "synthetic", "derived rate" or "native rate".
    """
    if report.is_synthetic:
        return "synthetic"
    return "derived rate" if report.protocol.resampling else "native rate"


def origin_of(report: Report) -> dict[str, str]:
    """Say what a table or figure must state once it has left its page.

    Args:
        report: The one that it shows.

    Returns:
        The dataset, the reference, the rate, and whether the data are synthetic.
    """
    names = [metrics.condition.annotator for metrics in report.conditions]
    named = [name for name in dict.fromkeys(names) if name and name != SOLE_ANNOTATOR]
    origin = {"Dataset": report.benchmark.name}
    if names:
        origin["Reference labels"] = joined(named) or "the dataset's own"
    origin["Rate"] = rate_of(report)
    if report.protocol.resampling:
        is_all_derived = all(own.condition.target_sampling_rate_hz for own in report.conditions)
        origin["Rate"] += ", derived" if is_all_derived else ", partly derived"
    return origin | ({"Data": "synthetic"} if report.is_synthetic else {})


def uncertainty_of(report: Report) -> Uncertainty:
    """Find how a report's intervals were drawn.

    Args:
        report: Any report.

    Returns:
        That of its condition, or its pair of annotators, with the fewest participants.
    """
    if isinstance(report, AgreementReport):
        return _of_agreement(report)
    return min((own.uncertainty for own in report.conditions), key=lambda own: own.participants)


def _of_agreement(report: AgreementReport) -> Uncertainty:
    """Only the people whom both of a pair coded count towards its intervals."""
    stated = report.metrics.uncertainty
    with_intervals = [pair for pair in report.pairs if pair.all_labels.exact_agreement_ci]
    if with_intervals:
        people = min(p.coverage.shared_participants or stated.participants for p in with_intervals)
        return structs.replace(stated, participants=people)
    none = (
        f"No intervals: two annotators have fewer than {MIN_PARTICIPANTS} participants in common."
    )
    return structs.replace(stated, unavailable=stated.unavailable or none)


def caution(uncertainty: Uncertainty) -> str:
    """Warn of intervals that cannot be trusted.

    Args:
        uncertainty: How they were drawn.

    Returns:
        Why there are none, or that they rest on few people, or nothing.
    """
    if uncertainty.unavailable or uncertainty.participants >= FEWEST_FOR_INTERVALS:
        return uncertainty.unavailable or ""
    return f"With only {uncertainty.participants} participants, the intervals may be too narrow."


def interval_note(uncertainty: Uncertainty) -> str:
    """Explain a table's brackets.

    Args:
        uncertainty: How its intervals were drawn.

    Returns:
        What the brackets hold, or why there are none.
    """
    return uncertainty.unavailable or f"{BRACKETS} {caution(uncertainty)}".strip()
