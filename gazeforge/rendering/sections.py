"""What a page says about a report, section by section."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial

from matplotlib.figure import Figure

from gazeforge.errors import InputError, listing
from gazeforge.rendering import (
    agreement_tables,
    answers,
    curve_figures,
    figures,
    findings,
    matrix_figures,
    rankings,
    tables,
)
from gazeforge.rendering.leaderboard import Board, transfer_table
from gazeforge.rendering.leaderboard_figures import board_figure, transfer_figure
from gazeforge.rendering.style import WIDE, stamp, styled
from gazeforge.rendering.table import Table
from gazeforge.rendering.tables import BOUNDARY_ERRORS, by_model, model_name
from gazeforge.rendering.words import interval_note
from gazeforge.schema.metrics import ConditionMetrics
from gazeforge.schema.reports import AgreementReport, Report
from gazeforge.schema.settings import CROSS_DATASET, LEADERBOARD, SENSITIVITY, TRANSFER

_SAMPLE_SCORES = ["accuracy", "balanced_accuracy", "macro_f1", "cohen_kappa", "mcc"]
_EVENT_SCORES = ["event_precision", "event_recall", "event_f1", "event_kappa", "event_mcc"]
_CLASS_SCORES = ["support", "precision", "recall", "f1", "cohen_kappa"]


@dataclass(frozen=True)
class Drawing:
    """A figure that is not drawn yet.

    Attributes:
        draw: Makes it at a width in inches.
        finding: What it shows, for a reader who cannot see it.
    """

    draw: Callable[[float], Figure]
    finding: str


@dataclass(frozen=True)
class Section:
    """One part of a page.

    Attributes:
        name: That of its anchor and its figure's files.
        title: Its heading.
        text: What stands above the figure.
        figure: Its figure, if it has one.
        tables: Those that are shown.
        more: Those that are folded away until asked for.
    """

    name: str
    title: str
    text: str = ""
    figure: Drawing | None = None
    tables: list[Table] = field(default_factory=list)
    more: list[Table] = field(default_factory=list)


def sections_of(report: Report) -> list[Section]:
    """Lay out a report's page.

    Args:
        report: Any report.

    Returns:
        Its sections, the answer first.
    """
    if isinstance(report, AgreementReport):
        return [_agreement(report)]
    if report.kind == SENSITIVITY:
        text = answers.sensitivity_answer(report)
        shown, more = tables.sensitivity(report), tables.sensitivity(report, "cohen_kappa")
        figure = Drawing(partial(curve_figures.sensitivity, report), text)
        return [Section("surface", "Rate and label purity", text, figure, [shown], [more])]
    if report.kind == LEADERBOARD:
        text, table = answers.comparison_answer(report.conditions[0]), tables.leaderboard(report)
        figure = Drawing(partial(figures.leaderboard, report), findings.leaderboard(report))
        return [Section("leaderboard", "Each annotator, rate and noise", text, figure, [table])]
    if report.kind == TRANSFER:
        text = findings.transfer(report)
        figure = Drawing(partial(transfer_figure, report), text)
        return [Section("transfer", "Transfer", text, figure, [transfer_table(report)])]
    return list(comparison_sections(report.conditions[0], report.kind == CROSS_DATASET))


def figure_among(sections: list[Section], name: str | None, origin: Mapping[str, str]) -> Figure:
    """Draw one figure of a page.

    Args:
        sections: The page's.
        name: That of a section, or None for the first that has a figure.
        origin: What the figure states about its data.

    Returns:
        The figure.
    """
    drawings = {section.name: section.figure for section in sections if section.figure}
    if name is not None and name not in drawings:
        raise InputError(f"This result has the figures {listing(drawings)}; found {name!r}.")
    with styled():
        return stamp(drawings[name or next(iter(drawings))].draw(WIDE), origin)


def board_section(board: Board) -> Section:
    """Lay out the answer of the leaderboard across corpora.

    Args:
        board: The leaderboard.

    Returns:
        The section.
    """
    *more, _ = board.tables()
    figure = Drawing(partial(board_figure, board), board.verdict())
    return Section(
        "leaderboard", "Which detector", board.verdict(), figure, [board.winners()], more
    )


def comparison_sections(metrics: ConditionMetrics, by_dataset: bool = False) -> Iterator[Section]:
    """Lay out one comparison of detectors.

    Args:
        metrics: The comparison.
        by_dataset: Whether it held out datasets.

    Yields:
        Its sections, the answer first.
    """
    shown = list(rankings.ranking_tables(metrics))
    yield Section("ranking", "Which detector", answers.comparison_answer(metrics), tables=shown)
    yield _scores(metrics)
    if any(own.curves for own in metrics.tuning or ()):
        text = "A ring marks the recommended value. These scores are on everyone, so not held out."
        figure = Drawing(partial(curve_figures.tuning, metrics), findings.tuning(metrics))
        more = [rankings.choices(metrics), rankings.curves(metrics)]
        yield Section("tuning", "Tuning", text, figure, more=more)
    columns = [*_CLASS_SCORES, "reference_events", "event_f1", "event_kappa", "event_mcc"]
    classes = by_model(metrics, metrics.per_class, "per-class", "Scores by class", columns)
    figure = Drawing(partial(figures.per_class, metrics), findings.per_class(metrics))
    yield Section("classes", "By class", figure.finding, figure, more=[classes])
    if metrics.per_stimulus:
        title = "By held-out dataset" if by_dataset else "By stimulus type"
        table = tables.per_stimulus(metrics, f"Scores {title.lower()}")
        is_long = len(table.rows) > 30
        yield Section("stimuli", title, tables=[table] * (not is_long), more=[table] * is_long)
    if metrics.confusion:
        matrices = [(model_name(c.model, metrics), c.labels, c.matrix) for c in metrics.confusion]
        text = "Each row shows what the samples of one reference class were called, as shares."
        draw = partial(matrix_figures.confusions, matrices, "Reference")
        figure = Drawing(draw, findings.confusion(metrics))
        yield Section("confusion", "Confusion", text, figure, more=[tables.confusion(metrics)])
    if metrics.calibration:
        text = "A well calibrated model lies on the dotted line. Lower Brier and ECE are better."
        rows = [row for row in metrics.pooled if row.value("ece") is not None]
        table = by_model(metrics, rows, "calibration", "Calibration scores", ["brier", "ece"])
        figure = Drawing(partial(curve_figures.calibration, metrics), findings.each(rows, "ece"))
        yield Section("calibration", "Calibration", text, figure, [table])
    yield _boundaries(metrics)


def _scores(metrics: ConditionMetrics) -> Section:
    note = f"{interval_note(metrics.uncertainty)} {tables.coverage_note(metrics)}".strip()
    pooled, diagnostics, counts = (
        metrics.pooled,
        tables.detector_notes(metrics),
        metrics.preparation,
    )
    shown = [
        by_model(metrics, pooled, "sample-scores", "Sample level", _SAMPLE_SCORES, note),
        by_model(metrics, pooled, "event-scores", "Event level", _EVENT_SCORES, diagnostics),
    ]
    further = [
        s for s in tables.overview_scores(metrics) if s not in _SAMPLE_SCORES + _EVENT_SCORES
    ]
    if further:
        shown.append(by_model(metrics, pooled, "further-scores", "Further scores", further))
    text = (
        f"These are over all classes, on {counts.scored_rows:,} samples from {counts.trials} "
        f"trials of {counts.participants} participants. Lines are 95% intervals. Where two "
        "overlap, the paired difference may still be clear."
    )
    finding = f"{findings.each(pooled, 'cohen_kappa')} {findings.each(pooled, 'event_f1')}"
    figure, more = Drawing(partial(figures.scores, metrics), finding), [tables.differences(metrics)]
    return Section("scores", "Held-out scores", text, figure, shown, more)


def _boundaries(metrics: ConditionMetrics) -> Section:
    columns = ["event_mean_iou", *BOUNDARY_ERRORS, "split_events", "merged_events"]
    title = "Mean absolute boundary errors on the scored samples"
    shown = [by_model(metrics, metrics.pooled, "boundaries", title, columns)]
    text = "How far the matched events begin and end from the reference's."
    if metrics.source_rate_events:
        text += (
            f" Ambiguous windows ({metrics.preparation.ambiguous_fraction:.1%} of the samples) lie "
            "on true boundaries, and flatter the first table. The second is unmasked"
            f"{', as is the figure' if metrics.source_rate_per_class else ''}."
        )
        title = "Unmasked predictions against the events at the recorded rate"
        rows = metrics.source_rate_events
        shown.append(by_model(metrics, rows, "source-rate", title, ["event_f1", *columns]))
    drawn = metrics.source_rate_events if metrics.source_rate_per_class else metrics.pooled
    finding = findings.each(drawn, BOUNDARY_ERRORS[0], "Mean absolute onset error in ms")
    figure = Drawing(partial(figures.boundaries, metrics), finding)
    return Section("boundaries", "Boundary errors", text, figure, shown)


def _agreement(report: AgreementReport) -> Section:
    table, text = agreement_tables.agreement(report), answers.agreement_answer(report)
    if len(report.pairs) > 1:
        each = [agreement_tables.annotators(report)] if report.metrics.annotators else []
        figure = Drawing(partial(matrix_figures.pair_matrix, report), text)
        return Section("agreement", table.title, text, figure, each or [table], [table] * len(each))
    [pair] = report.pairs
    matrix = (pair.right_annotator, pair.all_labels.labels, pair.all_labels.confusion_matrix)
    draw = partial(matrix_figures.confusions, [matrix], pair.left_annotator)
    figure, more = (
        Drawing(draw, findings.commonest_error(*matrix)),
        agreement_tables.directions(pair),
    )
    return Section("agreement", table.title, text, figure, [table], [more])
