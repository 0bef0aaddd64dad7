"""The tables of a report, built from its JSON alone."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from gazeforge.evidence.documents import Document
from gazeforge.evidence.headline import cells_of, describe_condition, pairs_of
from gazeforge.rendering.table import Number, Table

TITLES = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "macro_f1": "Macro-F1",
    "cohen_kappa": "Kappa",
    "mcc": "MCC",
    "brier": "Brier",
    "ece": "ECE",
    "n": "Samples",
    "support": "Samples",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "event_precision": "Event precision",
    "event_recall": "Event recall",
    "event_f1": "Event F1",
    "event_kappa": "Event kappa",
    "event_mcc": "Event MCC",
    "event_mean_iou": "Mean IoU",
    "event_mean_abs_onset_error_ms": "Onset (ms)",
    "event_mean_abs_offset_error_ms": "Offset (ms)",
    "event_mean_abs_duration_error_ms": "Duration (ms)",
    "reference_events": "Events",
    "split_events": "Splits",
    "merged_events": "Merges",
}
ERRORS = [name for name in TITLES if name.endswith("_ms")]
_COUNTS = ("n", "support", "reference_events", "split_events", "merged_events")
_INTERVALS = "Brackets hold 95% intervals from resampling participants."


def number(record: Mapping[str, Any], score: str, interval: bool = True) -> Number:
    style = "," if score in _COUNTS else ".1f" if score in ERRORS else ".3f"
    return Number(record[score], record.get(f"{score}_ci") if interval else None, style)


def model_name(record: Mapping[str, Any], cell: Document) -> str:
    """The name, with who the second annotator is, or that the labels came from elsewhere."""
    role = next(row["role"] for row in cell["pooled"] if row["model"] == record["model"])
    marks = {"annotator": cell["condition"]["second_annotator"], "external": "external"}
    return f"{record['model']} ({marks[role]})" if role in marks else record["model"]


def interval_note(part: Document) -> str:
    return part["uncertainty"]["unavailable"] or _INTERVALS


def by_model(
    cell: Document, part: str, name: str, title: str, scores: Sequence[str], note: str = ""
) -> Table:
    """One row for each record of a part, led by its class or stimulus if it has one."""
    keys = {"event_label": "Class", "stimulus_type": "Group"}
    lead = {key: label for key, label in keys.items() if cell[part] and key in cell[part][0]}
    records = sorted(cell[part], key=lambda record: [record[key] for key in lead])
    rows = [
        [*(r[key] for key in lead), model_name(r, cell), *(number(r, score) for score in scores)]
        for r in records
    ]
    return Table(
        name, title, [*lead.values(), "Model", *map(TITLES.__getitem__, scores)], rows, note
    )


def headline(report: Document) -> Iterator[Table]:
    """What answers a report's question, narrow enough for a terminal."""
    if report["kind"] == "agreement":
        yield agreement(report)
    elif report["kind"] == "sensitivity":
        yield surface(report)
    else:
        for cell in cells_of(report):
            yield _overview(cell)
    if report["kind"] == "cross-dataset":
        yield per_stimulus(report["metrics"], "Each dataset, held out")


def _overview(cell: Document) -> Table:
    shown = {"accuracy": False, "macro_f1": False, "cohen_kappa": True, "event_f1": True}
    rows = [
        [model_name(row, cell), *(number(row, score, ci) for score, ci in shown.items())]
        for row in cell["pooled"]
    ]
    title = f"Held-out scores against {describe_condition(cell['condition'])}"
    notes = [cell["uncertainty"]["unavailable"], coverage_note(cell), ivt_note(cell)]
    return Table(
        "overview",
        title,
        ["Model", *map(TITLES.__getitem__, shown)],
        rows,
        " ".join(filter(None, notes)),
    )


def coverage_note(cell: Document) -> str:
    """What to know before comparing the second annotator's row with the others."""
    scored, notes = cell["preparation"]["scored_rows"], []
    for row in (row for row in cell["pooled"] if row["role"] == "annotator"):
        if row["n"] < scored:
            notes.append(f"The second annotator coded {row['n']:,} of the {scored:,} samples.")
        if cell["preparation"]["resampling"]:
            notes.append("The second annotator's own ambiguous windows count as errors.")
    return " ".join(notes)


def ivt_note(cell: Document) -> str:
    share = cell.get("ivt", {}).get("fixation_steps_over_threshold")
    if share is None:
        return ""
    return f"{share:.1%} of the steps inside reference fixations exceed I-VT's threshold."


def per_stimulus(cell: Document, title: str = "Scores by stimulus type") -> Table:
    scores = ["n", "accuracy", "macro_f1", "cohen_kappa", "event_f1"]
    return by_model(cell, "per_stimulus", "per-stimulus", title, scores)


def differences(cell: Document) -> Table:
    rows = [
        [
            TITLES[row["score"]],
            model_name(row, cell),
            row["baseline"],
            Number(row["difference"], row["difference_ci"], "+.3f"),
            Number(row["fold_mean"], None, "+.3f"),
            Number(row["fold_std"]),
        ]
        for score in ("cohen_kappa", "event_f1")
        for row in cell["differences"]
        if row["score"] == score
    ]
    header = ["Score", "Model", "Minus", "Pooled difference", "Fold mean", "Fold SD"]
    note = f"{interval_note(cell)} Folds are described, not tested: they are not independent."
    return Table("differences", "Paired differences", header, rows, note)


def confusion(cell: Document) -> Table:
    labels = sorted({label for record in cell["confusion"] for label in record["labels"]})
    rows = []
    for record in cell["confusion"]:
        for label, counts in zip(record["labels"], record["matrix"], strict=True):
            count = dict(zip(record["labels"], counts, strict=True))
            if any(counts):
                cells = (Number(count.get(other, 0), None, ",") for other in labels)
                rows.append([model_name(record, cell), label, *cells])
    return Table("confusion", "Confusion counts", ["Model", "Reference", *labels], rows)


def agreement(report: Document) -> Table:
    """For one pair, both sets of rows; for many, a line for each pair."""
    pairs, rate = pairs_of(report), report["protocol"].get("target_sampling_rate_hz")
    views = {"all_labels": "all", "retained": "retained"} if len(pairs) == 1 else {"all_labels": ""}
    rows = [
        [
            f"{pair['left_annotator']}, {pair['right_annotator']}",
            label or "{shared_trials} of {corpus_trials}".format(**pair["coverage"]),
            Number(pair[view]["n"], None, ","),
            Number(pair[view]["exact_agreement"]),
            number(pair[view], "cohen_kappa"),
            Number(pair["events"]["left_as_reference"]["f1"], pair["events"]["f1_ci"]),
        ]
        for pair in pairs
        for view, label in views.items()
    ]
    header = [
        "Pair",
        "Labels" if len(pairs) == 1 else "Trials",
        "Samples",
        "Same",
        "Kappa",
        "Event F1",
    ]
    title = f"Agreement between annotators at {f'{rate:g} Hz' if rate else 'the native rate'}"
    notes = [report["metrics"]["uncertainty"]["unavailable"]]
    if len(pairs) == 1:
        notes.append(
            "Both coded {shared_trials} of {corpus_trials} trials.".format(**pairs[0]["coverage"])
        )
    return Table("agreement", title, header, rows, " ".join(filter(None, notes)))


def directions(pair: Document) -> Table:
    scores = ["event_precision", "event_recall", "event_f1", "event_mean_iou", *ERRORS]
    rows = []
    for side in ("left", "right"):
        found = {f"event_{k}": v for k, v in pair["events"][f"{side}_as_reference"].items()}
        rows.append([pair[f"{side}_annotator"], *(number(found, score) for score in scores)])
    header = ["Reference", *map(TITLES.__getitem__, scores)]
    return Table("directions", "Events, with each annotator as the reference", header, rows)


def surface(report: Document, score: str = "event_f1") -> Table:
    cells = cells_of(report)
    models = list(dict.fromkeys(row["model"] for cell in cells for row in cell["pooled"]))
    rows = []
    for cell in cells:
        found = {row["model"]: row[score] for row in cell["pooled"]}
        rows.append(
            [
                Number(cell["condition"]["target_sampling_rate_hz"], None, "g"),
                Number(cell["condition"]["min_label_purity"], None, ".2f"),
                Number(cell["preparation"]["resampling"]["ambiguous_fraction"], None, ".1%"),
                *(Number(found.get(model)) for model in models),
            ]
        )
    title = f"{TITLES[score]} by rate and label purity, against {report['protocol']['annotator']}"
    return Table(f"surface-{score}", title, ["Hz", "Purity", "Ambiguous", *models], rows)


def leaderboard(report: Document) -> Table:
    scores = ["accuracy", "cohen_kappa", "event_f1", "ece"]
    rows = [
        [describe_condition(c["condition"]), model_name(r, c), *(number(r, s) for s in scores)]
        for c in cells_of(report)
        for r in c["pooled"]
    ]
    header = ["Reference", "Model", *map(TITLES.__getitem__, scores)]
    first = cells_of(report)[0]
    note = f"{interval_note(first)} {coverage_note(first)}"
    return Table("leaderboard", "Leaderboard", header, rows, note)


def evidence_type(report: Document) -> str:
    if report["benchmark"]["dataset_status"] == "synthetic":
        return "synthetic"
    return "derived rate" if report["protocol"]["resampling"] else "native rate"
