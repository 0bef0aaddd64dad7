"""The tables of a report on agreement between annotators."""

from gazeforge.rendering.table import Number, Table
from gazeforge.rendering.tables import BOUNDARY_ERRORS, number, title_of
from gazeforge.rendering.words import interval_note, rate_of, uncertainty_of
from gazeforge.schema.limits import draft_notes
from gazeforge.schema.metrics import PairAgreement
from gazeforge.schema.reports import AgreementReport


def agreement(report: AgreementReport) -> Table:
    """Tabulate agreement.

    Args:
        report: The report.

    Returns:
        For one pair, a row for all samples and one for the retained. For many, a row for each.
    """
    is_one_pair, rows = len(report.pairs) == 1, []
    notes = [interval_note(uncertainty_of(report))]
    for pair in report.pairs:
        trials = f"{pair.coverage.shared_trials} of {pair.coverage.corpus_trials}"
        both_s, all_s = pair.coverage.shared_seconds, pair.coverage.corpus_seconds
        seconds = "" if both_s is None else f", {both_s:,.0f} of {all_s:,.0f} s"
        views = {trials + seconds: pair.all_labels}
        if is_one_pair:
            views = {"all": pair.all_labels, "retained": pair.retained}
            notes.append(f"Both coded {trials} trials{seconds}.")
            notes.append("Retained samples are those that neither excluded.")
        for label, samples in views.items():
            rows.append(
                [
                    f"{pair.left_annotator}, {pair.right_annotator}",
                    label,
                    Number(samples.n, None, ","),
                    Number(samples.exact_agreement),
                    Number(samples.cohen_kappa, samples.cohen_kappa_ci),
                    Number(pair.events.left_as_reference.value("f1"), pair.events.f1_ci),
                ]
            )
    if len({pair.all_labels.exact_agreement_ci is None for pair in report.pairs}) > 1:
        notes.append("A pair without brackets has too few participants in common.")
    notes += draft_notes(report.protocol.source)
    header = [
        "Pair",
        "Labels" if is_one_pair else "Both coded",
        "Samples",
        "Same",
        "Kappa",
        "Event F1",
    ]
    title = f"Agreement between annotators at {rate_of(report)}"
    return Table("agreement", title, header, rows, " ".join(filter(None, notes)))


def directions(pair: PairAgreement) -> Table:
    """Tabulate one pair's event scores.

    Args:
        pair: The pair.

    Returns:
        A row with each annotator as the reference.
    """
    scores = ["event_precision", "event_recall", "event_f1", "event_mean_iou", *BOUNDARY_ERRORS]
    sides = (
        (pair.left_annotator, pair.events.left_as_reference),
        (pair.right_annotator, pair.events.right_as_reference),
    )
    rows = [
        [annotator, *(number(row, score.removeprefix("event_")) for score in scores)]
        for annotator, row in sides
    ]
    header = ["Reference", *map(title_of, scores)]
    return Table("directions", "Events, with each annotator as the reference", header, rows)


def annotators(report: AgreementReport) -> Table:
    """Tabulate each of many annotators against the others.

    Args:
        report: Their agreement.

    Returns:
        The table, with the closest to the majority first.
    """
    rows = [
        [
            row.annotator,
            Number(row.mean_kappa),
            Number(row.mean_event_f1),
            Number(row.majority_kappa, row.majority_kappa_ci),
            Number(row.majority_event_f1, row.majority_event_f1_ci),
        ]
        for row in sorted(report.metrics.annotators, key=lambda row: -(row.majority_kappa or 0))
    ]
    header = ["Annotator", "Mean kappa", "Mean event F1", "Majority: kappa", "Majority: event F1"]
    note = "Means are over their pairs. The majority leaves them out, and its ties are not scored."
    title = "Each annotator against the others"
    return Table("annotators", title, header, rows, note).with_brackets(
        interval_note(uncertainty_of(report))
    )
