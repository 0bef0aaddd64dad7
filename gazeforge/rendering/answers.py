"""A report's answer in sentences: which detector is best, by how much, and how near a human."""

from gazeforge.rendering.table import Number
from gazeforge.rendering.tables import model_name, number
from gazeforge.rendering.words import caution, joined, reference_of, uncertainty_of
from gazeforge.schema.limits import draft_notes
from gazeforge.schema.metrics import PAIRED, ConditionMetrics, Ranking
from gazeforge.schema.reports import SECOND_ANNOTATOR, AgreementReport, Report

_STANDINGS = {-1: "behind", 0: "not distinguishable from", 1: "ahead of"}


def verdict(metrics: ConditionMetrics) -> str:
    """Say who won, and whether the data show that.

    Args:
        metrics: A comparison.

    Returns:
        A sentence or two, or nothing if there is one detector.
    """
    ranking = metrics.standing
    if not ranking.margins:
        return ""
    first, closest = ranking.rows[0].model, ranking.margins[0]
    lead = Number(closest.difference, closest.difference_ci, "+.3f")
    if closest.difference_ci is None:
        return f"{first} minus {closest.model} is {lead}, on too few participants to name a winner."
    tied = [margin.model for margin in ranking.margins if not margin.is_clear]
    if tied:
        return f"{joined([first, *tied])} are tied: {first} minus {closest.model} is {lead}."
    return f"{first} leads {closest.model} by {lead}."


def ranked_score(metrics: ConditionMetrics) -> str:
    """Name the score that decides the rank.

    Args:
        metrics: A comparison.

    Returns:
        Text such as "mean event F1 of fixation and saccade".
    """
    ranking = metrics.standing
    if not ranking.classes:
        return "event F1 over all classes"
    masking = "unmasked " if ranking is metrics.source_rate_ranking else ""
    mean = "mean " if len(ranking.classes) > 1 else ""
    return f"{masking}{mean}event F1 of {joined(ranking.classes)}"


def comparison_answer(metrics: ConditionMetrics) -> str:
    """Answer a comparison's question.

    Args:
        metrics: The comparison.

    Returns:
        A paragraph.
    """
    ranking, count = metrics.standing, len(metrics.standing.margins) + 1
    first = ranking.rows[0]
    among = (
        f"Of the {count} detectors here, the highest" if count > 1 else f"For {first.model}, the"
    )
    whose = f", by {first.model}" if count > 1 else ""
    opening = (
        f"{among} {ranked_score(metrics)} against {reference_of(metrics)} is "
        f"{number(first, ranking.score)}{whose}."
    )
    sentences = opening, verdict(metrics), _to_a_human(metrics, ranking)
    return " ".join(filter(None, [*sentences, caution(metrics.uncertainty)]))


def _to_a_human(metrics: ConditionMetrics, ranking: Ranking) -> str:
    first, human = ranking.rows[0].model, ranking.rows[-1]
    if human.model != SECOND_ANNOTATOR:
        return ""
    told = (
        f"{model_name(human.model, metrics).replace('Second', 'The second', 1)} reaches "
        f"{number(human, ranking.score)}, which is the figure to quote beside it."
    )
    distances = []
    for score, title in PAIRED.items():
        paired = metrics.paired(first, SECOND_ANNOTATOR, score)
        if paired and paired.difference_ci:
            distance = Number(paired.difference, paired.difference_ci, "+.3f")
            distances.append(f"{_STANDINGS[paired.sign]} them in {title} ({distance})")
    masked = ", with ambiguous windows masked" if metrics.preparation.resampling else ""
    return (
        f"{told} Over all classes{masked}, {first} is {joined(distances)}." if distances else told
    )


def agreement_answer(report: AgreementReport) -> str:
    """Say how well annotators agree.

    Args:
        report: Their agreement.

    Returns:
        A sentence or two.
    """
    inflated = " ".join(draft_notes(report.protocol.source))
    if len(report.pairs) > 1:
        kappas = [pair.all_labels.cohen_kappa or 0 for pair in report.pairs]
        return (
            f"Over {len(kappas)} pairs of annotators, each on what both coded, kappa runs "
            f"from {Number(min(kappas))} to {Number(max(kappas))}. {inflated}"
        ).strip()
    [pair] = report.pairs
    kappa = Number(pair.all_labels.cohen_kappa, pair.all_labels.cohen_kappa_ci)
    f1 = Number(pair.events.left_as_reference.value("f1"), pair.events.f1_ci)
    advice = (
        inflated or "Quote these for the labels' reliability, and not beside a detector's score."
    )
    return (
        f"{pair.left_annotator} and {pair.right_annotator} agree with a kappa of {kappa} and an "
        f"event F1 of {f1}, over all labels. {advice} {caution(uncertainty_of(report))}"
    ).strip()


def sensitivity_answer(report: Report) -> str:
    """Say how much the rate and the purity matter.

    Args:
        report: A sensitivity report.

    Returns:
        A sentence or two.
    """
    scores: dict[str, list[float]] = {}
    for metrics in report.conditions:
        for row in metrics.pooled:
            scores.setdefault(row.model, []).append(row.value("event_f1") or 0)
    spans = [f"{min(own):.2f} to {max(own):.2f} for {model}" for model, own in scores.items()]
    return (
        f"Across rates and purities, event F1 is {joined(spans)}. A stricter purity leaves out "
        "more of the hard samples, so read the scores with the share that is ambiguous."
    )
