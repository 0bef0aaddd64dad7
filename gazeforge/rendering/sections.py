"""What a page says about a report, section by section."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from matplotlib.figure import Figure

from gazeforge.evidence.documents import Document
from gazeforge.evidence.headline import describe_condition, pairs_of
from gazeforge.rendering import figures, tables
from gazeforge.rendering.table import Table
from gazeforge.rendering.tables import ERRORS, by_model, model_name


@dataclass(frozen=True)
class Section:
    name: str  # Of its anchor and its figure's files.
    title: str
    text: str = ""
    figure: Figure | None = None
    tables: list[Table] = field(default_factory=list)
    more: list[Table] = field(default_factory=list)  # Folded away until asked for.


def sections_of(report: Document) -> list[Section]:
    build = {"agreement": _agreement, "sensitivity": _surface, "leaderboard": _leaderboard}
    return list(build.get(report["kind"], _comparison)(report))


def _answer(cell: Document) -> str:
    detectors = [
        r for r in cell["pooled"] if r["role"] != "annotator" and r["event_f1"] is not None
    ]
    if not detectors:
        return ""
    best = max(detectors, key=lambda record: record["event_f1"])
    told = [
        f"{model_name(r, cell)} reaches event F1 {tables.number(r, 'event_f1').estimate} and "
        f"sample kappa {tables.number(r, 'cohen_kappa').estimate}."
        for r in (best, *(r for r in cell["pooled"] if r["role"] == "annotator"))
    ]
    counts = "{participants} participants, {trials} trials, {scored_rows:,} scored samples"
    reference = describe_condition(cell["condition"])
    return f"Reference: {reference} ({counts.format(**cell['preparation'])}). {' '.join(told)}"


def _comparison(report: Document) -> Iterator[Section]:
    cell = report["metrics"]
    note = f"{tables.interval_note(cell)} {tables.coverage_note(cell)}".strip()
    samples = ["accuracy", "balanced_accuracy", "macro_f1", "cohen_kappa", "mcc"]
    events = ["event_precision", "event_recall", "event_f1", "event_kappa", "event_mcc"]
    pooled = [
        by_model(cell, "pooled", "sample-scores", "Sample level", samples, note),
        by_model(cell, "pooled", "event-scores", "Event level", events, tables.ivt_note(cell)),
    ]
    yield Section(
        "scores",
        "Held-out scores",
        _answer(cell),
        figures.scores(cell),
        pooled,
        [tables.differences(cell)],
    )

    columns = [
        "support",
        "precision",
        "recall",
        "f1",
        "cohen_kappa",
        "reference_events",
        "event_f1",
    ]
    classes = by_model(cell, "per_class", "per-class", "Scores by class", columns)
    yield Section("classes", "By class", "", figures.per_class(cell), more=[classes])
    if cell["per_stimulus"]:
        title = "By held-out dataset" if report["kind"] == "cross-dataset" else "By stimulus type"
        yield Section(
            "stimuli", title, tables=[tables.per_stimulus(cell, f"Scores {title.lower()}")]
        )

    matrices = [(model_name(r, cell), r["labels"], r["matrix"]) for r in cell["confusion"]]
    text = "Each row shows what the samples of one reference class were called, as shares."
    figure = figures.confusions(matrices, "Reference")
    yield Section("confusion", "Confusion", text, figure, more=[tables.confusion(cell)])
    if cell["calibration"]:
        text = "A well calibrated model lies on the dotted line. Lower Brier and ECE are better."
        probabilistic = {**cell, "shown": [r for r in cell["pooled"] if r["ece"] is not None]}
        table = by_model(
            probabilistic, "shown", "calibration", "Calibration scores", ["brier", "ece"]
        )
        yield Section("calibration", "Calibration", text, figures.calibration(cell), [table])
    yield _boundaries(cell)


def _boundaries(cell: Document) -> Section:
    columns = ["event_mean_iou", *ERRORS, "split_events", "merged_events"]
    shown = [by_model(cell, "pooled", "boundaries", "On the scored samples", columns)]
    text = "Mean absolute errors of the matched events."
    if "source_rate_events" in cell:
        share = cell["preparation"]["resampling"]["ambiguous_fraction"]
        text += (
            f" Ambiguous windows ({share:.1%} of the samples) lie on true boundaries and flatter "
            "these errors. The second table hides nothing."
        )
        title = "Unmasked predictions against the events at the recorded rate"
        shown.append(
            by_model(cell, "source_rate_events", "source-rate", title, ["event_f1", *columns])
        )
    return Section("boundaries", "Boundary errors", text, figures.boundaries(cell), shown)


def _agreement(report: Document) -> Iterator[Section]:
    table, pairs = tables.agreement(report), pairs_of(report)
    if len(pairs) > 1:
        text = "Each pair is compared on the trials that both coded."
        yield Section("agreement", table.title, text, figures.pair_matrix(report), [table])
        return
    [pair] = pairs
    matrix = (
        pair["right_annotator"],
        pair["all_labels"]["labels"],
        pair["all_labels"]["confusion_matrix"],
    )
    figure = figures.confusions([matrix], pair["left_annotator"])
    text = "Retained samples are those that neither annotator excluded."
    yield Section("agreement", table.title, text, figure, [table], [tables.directions(pair)])


def _surface(report: Document) -> Iterator[Section]:
    text = "A stricter purity leaves out more of the hard samples, so read both rows together."
    shown, more = ([tables.surface(report, score)] for score in ("event_f1", "cohen_kappa"))
    yield Section("surface", "Rate and label purity", text, figures.surface(report), shown, more)


def _leaderboard(report: Document) -> Iterator[Section]:
    text = _answer(report["metrics"]["cells"][0])
    yield Section(
        "leaderboard",
        "Leaderboard",
        text,
        figures.leaderboard(report),
        [tables.leaderboard(report)],
    )
