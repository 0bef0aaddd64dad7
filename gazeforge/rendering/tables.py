"""The tables of a report, built from its JSON alone."""

from collections.abc import Sequence
from functools import cache

from gazeforge.rendering.table import Number, Table
from gazeforge.rendering.words import interval_note, labels_of, reference_of
from gazeforge.schema import registry
from gazeforge.schema.cards import card_of, favoured_detectors
from gazeforge.schema.limits import draft_notes
from gazeforge.schema.methods import CorpusMethod, DetectorMethod, ScoresMethod
from gazeforge.schema.metrics import (
    ANNOTATOR,
    ConditionMetrics,
    ModelScores,
    Scores,
)
from gazeforge.schema.reports import EXTERNAL, Report
from gazeforge.schema.sources import Source, datasets_of
from gazeforge.schema.specs import CORRECTED

BOUNDARY_ERRORS = [f"event_mean_abs_{edge}_error_ms" for edge in ("onset", "offset", "duration")]
_WITH_INTERVALS = ("cohen_kappa", "event_f1")  # In a terminal, there is no room for more.
_OF_THE_REFERENCE = ("support", "reference_events")


@cache
def titles() -> dict[str, str]:
    """What tables call each score."""
    found: dict[str, str] = {}
    for family in registry.all_of(ScoresMethod):
        found |= family.titles
    return found


def title_of(score: str) -> str:
    """Head a column.

    Args:
        score: A score's name.

    Returns:
        What tables call it.
    """
    return titles().get(score, score)


def number(row: Scores, score: str, with_interval: bool = True) -> Number:
    """Make a table's cell.

    Args:
        row: Some scores.
        score: The name of one.
        with_interval: Whether to show its interval, if it has one.

    Returns:
        The score, in the style that suits a count, a time or a share.
    """
    value, style = row.value(score), ".3f"
    if getattr(row, "can_answer", None) is False and score not in _OF_THE_REFERENCE:
        return Number(None)
    if isinstance(value, int):
        style = ","
    elif score.endswith("_ms"):
        style = ".1f"
    return Number(value, row.interval(score) if with_interval else None, style)


def model_name(model: str, metrics: ConditionMetrics) -> str:
    """Name a row.

    Args:
        model: A model of the comparison.
        metrics: The comparison.

    Returns:
        The name, with who the second annotator is, or that the labels came from elsewhere.
    """
    role = next((row.role for row in metrics.pooled if row.model == model), None)
    if role == ANNOTATOR:
        return f"{model} ({metrics.condition.second_annotator})"
    return f"{model} ({role})" if role == EXTERNAL else model


def by_model(
    metrics: ConditionMetrics,
    rows: Sequence[ModelScores],
    name: str,
    title: str,
    scores: Sequence[str],
    note: str = "",
) -> Table:
    """Tabulate some scores of each model.

    Args:
        metrics: The comparison.
        rows: One of its parts. A class or stimulus, if they have one, leads each row.
        name: That of the table's files.
        title: Its caption.
        scores: Its columns.
        note: What stands under it.

    Returns:
        The table.
    """

    def group(row: ModelScores) -> list[str]:
        return [value for value in (row.event_label, row.stimulus_type) if value is not None]

    lead = []
    if rows and group(rows[0]):
        lead = ["Group" if rows[0].event_label is None else "Class"]
    cells = [
        [*group(row), model_name(row.model, metrics), *(number(row, score) for score in scores)]
        for row in sorted(rows, key=group)
    ]
    return Table(name, title, [*lead, "Model", *map(title_of, scores)], cells, note)


def overview_scores(metrics: ConditionMetrics) -> list[str]:
    """Choose the main scores.

    Args:
        metrics: A comparison.

    Returns:
        Those that each family of scores puts forward, as far as the comparison has them.
    """
    scores: list[str] = []
    for family in registry.all_of(ScoresMethod):
        scores += [score for score in family.overview if score in metrics.pooled[0].others]
    return scores


def overview(metrics: ConditionMetrics) -> Table:
    """Tabulate the main scores over all classes.

    Args:
        metrics: A comparison.

    Returns:
        The table.
    """
    scores = overview_scores(metrics)
    rows = [
        [model_name(row.model, metrics), *(number(row, s, s in _WITH_INTERVALS) for s in scores)]
        for row in metrics.pooled
    ]
    title = f"Held-out scores against {reference_of(metrics)}"
    notes = [interval_note(metrics.uncertainty), coverage_note(metrics), detector_notes(metrics)]
    header = ["Model", *map(title_of, scores)]
    return Table("overview", title, header, rows, " ".join(filter(None, notes)))


def coverage_note(metrics: ConditionMetrics) -> str:
    """Say what to know before comparing the second annotator's row with the others.

    Args:
        metrics: A comparison.

    Returns:
        A sentence or two, or nothing.
    """
    counts = metrics.preparation
    scored, notes = counts.scored_rows, []
    if counts.coded_seconds and counts.coded_seconds != counts.recorded_seconds:
        notes.append(f"{counts.coded_seconds:,.0f} of {counts.recorded_seconds:,.0f} s are coded.")
    for row in metrics.pooled:
        coded = row.value("n") or 0
        if row.role == ANNOTATOR and coded < scored:
            notes.append(f"The second annotator coded {coded:,} of the {scored:,} samples.")
        if row.role == ANNOTATOR and metrics.preparation.resampling:
            notes.append("The second annotator's own ambiguous windows count as errors.")
    return " ".join(notes)


def detector_notes(metrics: ConditionMetrics) -> str:
    """Put into words what detectors report about themselves.

    Args:
        metrics: A comparison.

    Returns:
        A sentence for each diagnostic that has a value.
    """
    values: dict[str, float | None] = {}
    for diagnostics in metrics.others.values():
        values |= diagnostics
    notes = []
    for method in registry.all_of(DetectorMethod):
        for name, sentence in method.notes.items():
            if values.get(name) is not None:
                notes.append(sentence.format(values[name]))
    return " ".join(notes)


def per_stimulus(metrics: ConditionMetrics, title: str) -> Table:
    """Tabulate the scores of each stimulus type or held-out dataset.

    Args:
        metrics: A comparison.
        title: The caption.

    Returns:
        The table.
    """
    scores = ["n", "accuracy", "macro_f1", "cohen_kappa", "event_f1"]
    return by_model(metrics, metrics.per_stimulus, "per-stimulus", title, scores)


def differences(metrics: ConditionMetrics) -> Table:
    """Tabulate the paired differences in kappa and event F1.

    Args:
        metrics: A comparison.

    Returns:
        The table.
    """
    rows = []
    for score in _WITH_INTERVALS:
        rows += [
            [
                title_of(score),
                model_name(row.model, metrics),
                row.baseline,
                Number(row.difference, row.difference_ci, "+.3f"),
                Number(row.fold_mean, None, "+.3f"),
                Number(row.fold_std),
            ]
            for row in metrics.differences
            if row.score == score
        ]
    header = ["Score", "Model", "Minus", "Pooled difference", "Fold mean", "Fold SD"]
    note = (
        f"{interval_note(metrics.uncertainty)} Folds are described, not tested: they are not "
        "independent."
    )
    return Table("differences", "Paired differences", header, rows, note)


def confusion(metrics: ConditionMetrics) -> Table:
    """Tabulate every model's confusion counts.

    Args:
        metrics: A comparison.

    Returns:
        The table.
    """
    labels = sorted(set().union(*(own.labels for own in metrics.confusion)))
    rows = []
    for own in metrics.confusion:
        for label, counts in zip(own.labels, own.matrix, strict=True):
            called = dict(zip(own.labels, counts, strict=True))
            if any(counts):
                cells = (Number(called.get(other, 0), None, ",") for other in labels)
                rows.append([model_name(own.model, metrics), label, *cells])
    return Table("confusion", "Confusion counts", ["Model", "Reference", *labels], rows)


def sensitivity(report: Report, score: str = "event_f1") -> Table:
    """Tabulate one score at each rate and purity.

    Args:
        report: A sensitivity report.
        score: The score's name.

    Returns:
        The table, with a column for each model.
    """
    models = [row.model for row in report.conditions[0].pooled]
    rows = []
    for metrics in report.conditions:
        found = {row.model: row.value(score) for row in metrics.pooled}
        rows.append(
            [
                Number(metrics.condition.target_sampling_rate_hz, None, "g"),
                Number(metrics.condition.min_label_purity, None, ".2f"),
                Number(metrics.preparation.ambiguous_fraction, None, ".1%"),
                *(Number(found.get(model)) for model in models),
            ]
        )
    annotator = report.settings.preparation.annotator
    title = f"{title_of(score)} by rate and label purity, against {labels_of(annotator)}"
    return Table(f"surface-{score}", title, ["Hz", "Purity", "Ambiguous", *models], rows, keys=2)


def leaderboard(report: Report) -> Table:
    """Tabulate every model in every condition.

    Args:
        report: A leaderboard.

    Returns:
        The table.
    """
    scores, rows = ["accuracy", "cohen_kappa", "event_f1", "ece"], []
    for metrics in report.conditions:
        for row in metrics.pooled:
            names = [metrics.condition.describe(), model_name(row.model, metrics)]
            rows.append([*names, *(number(row, score) for score in scores)])
    header, first = ["Reference", "Model", *map(title_of, scores)], report.conditions[0]
    note = f"{interval_note(first.uncertainty)} {coverage_note(first)}"
    return Table("leaderboard", "Leaderboard", header, rows, note)


def caveats_of(source: Source) -> dict[str, str]:
    """Look up what must stand beside any score on some recordings.

    Args:
        source: Theirs.

    Returns:
        A few words for each dataset that needs any, by its name.
    """
    caveats = {}
    for dataset in datasets_of(source):
        card, corpus = card_of(dataset), registry.find(CorpusMethod, dataset.family)
        parts = [corpus.caveat] if corpus and corpus.caveat else []
        if card.annotation_origin == CORRECTED:
            parts.insert(0, "its labels began as an algorithm's, and people corrected them")
        parts += [f"that favours {name}" for name in favoured_detectors(dataset)]
        if draft_notes(dataset):
            parts.append("a shared draft inflates the annotators' agreement")
        if parts:
            caveats[card.name] = "; ".join(parts)
    return caveats


def caveat_note(source: Source) -> str:
    """Put those caveats into sentences.

    Args:
        source: The recordings'.

    Returns:
        A sentence for each dataset that needs one.
    """
    return " ".join(f"{name}: {text}." for name, text in caveats_of(source).items())
