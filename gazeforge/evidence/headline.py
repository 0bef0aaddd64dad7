"""The few numbers of a report that comparisons, `dvc metrics` and `dvc plots` work with."""

from collections.abc import Iterator, Mapping
from typing import Any

from gazeforge.evidence.documents import Document, csv_bytes, json_bytes
from gazeforge.evidence.roles import LUND

HEADLINE = ("accuracy", "balanced_accuracy", "macro_f1", "cohen_kappa", "event_f1")
# Learned models follow the last bits of the machine's arithmetic; docs/verification.md has the
# measurements behind this figure.
DEFAULT_TOLERANCE = 0.01


def cells_of(report: Mapping[str, Any]) -> list[Document]:
    """The model comparisons in a report: one, or one for each condition."""
    return [] if report["kind"] == "agreement" else _parts(report, "cells")


def pairs_of(report: Mapping[str, Any]) -> list[Document]:
    """The pairs of annotators in a report."""
    return _parts(report, "pairs") if report["kind"] == "agreement" else []


def _parts(report: Mapping[str, Any], key: str) -> list[Document]:
    return report["metrics"].get(key, [report["metrics"]])


def describe_condition(condition: Mapping[str, Any]) -> str:
    rate, noise = condition["target_sampling_rate_hz"], condition["noise_deg"]
    parts = [
        condition["annotator"],
        f"{rate:g} Hz, purity {condition['min_label_purity']:g}" if rate else "native rate",
        f"{noise:g}° simulated noise" if noise else None,
    ]
    return ", ".join(filter(None, parts))


def headline_scores(report: Mapping[str, Any]) -> Iterator[tuple[str, float | None]]:
    """Each pooled score of a report, under a name that says whose it is."""
    for cell in cells_of(report):
        for row in cell["pooled"]:
            owner = f"{describe_condition(cell['condition'])}: {row['model']}"
            yield from ((f"{owner} {score}", row[score]) for score in HEADLINE)
    for pair in pairs_of(report):
        owner = f"{pair['left_annotator']} and {pair['right_annotator']}"
        for rows in ("all_labels", "retained"):
            for score in ("exact_agreement", "cohen_kappa"):
                yield f"{owner}: {rows} {score}", pair[rows][score]
        yield f"{owner}: event_f1", pair["events"]["left_as_reference"]["f1"]


def summary_names(family: str) -> list[str]:
    return ["metrics.json", "plots/scores.csv", *["plots/rates.csv"] * (family == LUND)]


def summary_files(family: str, reports: Mapping[str, Document]) -> dict[str, bytes]:
    """Flat views of a suite for DVC, which drops the lists that reports are made of."""
    primary = reports["primary"]
    pooled = primary["metrics"]["pooled"]
    mark = " (synthetic)" if primary["benchmark"]["dataset_status"] == "synthetic" else ""
    flat = {
        r["model"] + mark: {"kappa": r["cohen_kappa"], "event_f1": r["event_f1"]} for r in pooled
    }
    scores = [[row["model"] + mark, *(row[score] for score in HEADLINE)] for row in pooled]
    contents = [json_bytes(flat), csv_bytes([["model", *HEADLINE], *scores])]
    if family == LUND:
        contents.append(_by_rate(reports["sensitivity"], primary["protocol"]["min_label_purity"]))
    return dict(zip(summary_names(family), contents, strict=True))


def _by_rate(surface: Document, purity: float) -> bytes:
    """Event F1 at each rate, at the surface's purity nearest to the primary one."""
    nearest = min(surface["protocol"]["purities"], key=lambda other: abs(other - purity))
    cells = [c for c in cells_of(surface) if c["condition"]["min_label_purity"] == nearest]
    header = ["rate_hz", "ambiguous_fraction", *(row["model"] for row in cells[0]["pooled"])]
    rows = [
        [
            cell["condition"]["target_sampling_rate_hz"],
            cell["preparation"]["resampling"]["ambiguous_fraction"],
            *(row["event_f1"] for row in cell["pooled"]),
        ]
        for cell in cells
    ]
    return csv_bytes([header, *sorted(rows)])
