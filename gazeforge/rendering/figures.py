"""The figures of a report, built from its JSON alone."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from gazeforge.evidence.documents import Document
from gazeforge.evidence.headline import cells_of, pairs_of
from gazeforge.rendering.style import class_colour, model_look, panels
from gazeforge.rendering.table import printable
from gazeforge.rendering.tables import ERRORS, TITLES, model_name

WIDTH = 8.0
_LEVELS = {"cohen_kappa": "Samples: Cohen's kappa", "event_f1": "Events: F1"}


def short(text: str, most: int = 32) -> str:
    return printable(text) if len(text) <= most else printable(text[: most - 1]) + "…"


def _value(record: Document, score: str) -> float:
    return math.nan if record[score] is None else record[score]


def _dot(axes: Any, record: Document, score: str, height: float) -> Any:
    look = model_look(record["model"])
    if interval := record.get(f"{score}_ci"):
        axes.plot(interval, [height, height], color=look["color"], alpha=0.6)
    return axes.plot([_value(record, score)], [height], linestyle="none", **look)[0]


def _name_rows(axes: Any, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), list(map(short, names)))
    axes.set_ylim(len(names) - 0.5, -0.6)


def _unit_scale(axes: Any, title: str) -> None:
    axes.set(title=title, xlim=(min(axes.dataLim.x0 - 0.02, 0), 1.02))
    axes.grid(axis="x")


def legend(figure: Figure, marks: dict[str, Any]) -> None:
    # Matplotlib drops a legend entry that starts with an underscore, unless a space leads.
    names = [f" {short(name)}" for name in marks]
    figure.legend(marks.values(), names, loc="outside lower center", ncols=min(len(marks), 7))


def scores(cell: Document) -> Figure:
    """Each model beside the second annotator, with intervals, at both levels."""
    pooled = cell["pooled"]
    figure, sides = panels(1, 2, WIDTH, 0.9 + 0.42 * len(pooled), sharey=True)
    for axes, (score, title) in zip(sides, _LEVELS.items(), strict=True):
        for height, record in enumerate(pooled):
            _dot(axes, record, score, height)
            if (value := record[score]) is not None:
                axes.text(value, height - 0.17, f"{value:.2f}", ha="center", size=8)
                if record["role"] == "annotator":
                    axes.axvline(value, color="#888888", linestyle=":", linewidth=1, zorder=0)
        _unit_scale(axes, title)
    _name_rows(sides[0], [model_name(record, cell) for record in pooled])
    return figure


def _grouped_dots(groups: dict[str, list[Document]], titles: dict[str, str]) -> Figure:
    models = list(dict.fromkeys(record["model"] for own in groups.values() for record in own))
    height = 1.1 + len(groups) * (0.2 + 0.07 * len(models))
    figure, sides = panels(1, len(titles), WIDTH, height, sharey=True)
    marks = {}
    for axes, (score, title) in zip(sides, titles.items(), strict=True):
        for row, records in enumerate(groups.values()):
            if row % 2 == 0:
                axes.axhspan(row - 0.5, row + 0.5, color="#F4F4F4", zorder=0, linewidth=0)
            for record in records:
                offset = 0.8 * ((models.index(record["model"]) + 0.5) / len(models) - 0.5)
                marks[record["model"]] = _dot(axes, record, score, row + offset)
        _unit_scale(axes, title)
    _name_rows(sides[0], list(groups))
    legend(figure, marks)
    return figure


def per_class(cell: Document) -> Figure:
    labels = sorted({record["event_label"] for record in cell["per_class"] if record["support"]})
    groups = {name: [r for r in cell["per_class"] if r["event_label"] == name] for name in labels}
    return _grouped_dots(groups, {"f1": "Samples: F1", "event_f1": "Events: F1"})


def leaderboard(report: Document) -> Figure:
    def name(condition: Document) -> str:
        rate, noise = condition["target_sampling_rate_hz"], condition["noise_deg"]
        parts = [condition["annotator"], f"{rate:g} Hz" if rate else "native rate"]
        return ", ".join(parts + [f"+{noise:g}° noise"] * bool(noise))

    return _grouped_dots({name(c["condition"]): c["pooled"] for c in cells_of(report)}, _LEVELS)


def _matrix(
    axes: Any, values: Any, rows: Sequence[str], columns: Sequence[str], low: float = 0
) -> None:
    axes.pcolormesh(np.ma.masked_invalid(values), cmap="Purples", vmin=low, vmax=1)
    axes.set_xticks(np.arange(len(columns)) + 0.5, [short(c, 14) for c in columns], rotation=45)
    axes.set_yticks(np.arange(len(rows)) + 0.5, [short(r, 14) for r in rows])
    axes.set_ylim(len(rows), 0)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    for tick in axes.get_xticklabels():
        tick.set(horizontalalignment="right", rotation_mode="anchor")
    middle = low + 0.6 * (1 - low)
    for (row, column), value in np.ndenumerate(values if values.size <= 400 else []):
        if value >= 0.005:
            text, colour = f"{value:.2f}".removeprefix("0"), "white" if value > middle else "black"
            axes.text(
                column + 0.5,
                row + 0.5,
                text,
                ha="center",
                va="center",
                size=8,
                color=colour,
                in_layout=False,
            )


def confusions(matrices: Sequence[tuple[str, Sequence[str], Any]], rows_are: str) -> Figure:
    """Each matrix has a title, labels and counts. Rows are shown as shares."""
    columns = min(len(matrices), 2 if len(matrices) == 4 else 3)
    rows = math.ceil(len(matrices) / columns)
    figure, grid = panels(rows, columns, min(WIDTH, 4.0 * columns), 2.6 * rows)
    for axes, (title, labels, counts) in zip(grid, matrices, strict=False):
        table = np.array(counts, dtype=float).reshape(len(labels), len(labels))
        occurs = table.sum(axis=1) > 0
        shares = table[occurs] / table[occurs].sum(axis=1, keepdims=True)
        if shares.size:
            _matrix(axes, shares, np.array(labels)[occurs].tolist(), labels)
        axes.set_title(short(title))
    for axes in grid[len(matrices) :]:
        axes.remove()
    figure.supylabel(short(rows_are), size=9)
    return figure


def pair_matrix(report: Document) -> Figure:
    names = report["protocol"]["annotators"]
    kappas = np.full((len(names), len(names)), np.nan)
    for pair in pairs_of(report):
        a, b = names.index(pair["left_annotator"]), names.index(pair["right_annotator"])
        kappas[a, b] = kappas[b, a] = _value(pair["all_labels"], "cohen_kappa")
    side = min(2.5 + 0.3 * len(names), WIDTH)
    figure, [axes] = panels(1, 1, side, side)
    _matrix(axes, kappas, names, names, low=np.fmin.reduce(kappas, axis=None, initial=0.9) - 0.02)
    axes.set_title("Cohen's kappa, all labels")
    return figure


def calibration(cell: Document) -> Figure:
    figure, (curve, share) = panels(1, 2, WIDTH, 3.1)
    curve.plot([0, 1], [0, 1], color="#888888", linestyle=":", linewidth=1)
    marks = {}
    for record in cell["calibration"]:
        look, rows = model_look(record["model"]), np.array(record["rows"])
        confidence, accuracy = (
            np.array(record[k], dtype=float) for k in ("confidence", "accuracy")
        )
        [marks[record["model"]]] = curve.plot(confidence[rows > 0], accuracy[rows > 0], **look)
        share.plot(confidence[rows > 0], rows[rows > 0] / rows.sum(), **look)
    for axes, title in (curve, "Share correct"), (share, "Share of samples"):
        axes.set(xlabel="Confidence in the top label", ylabel=title, xlim=(0, 1.02), ylim=(0, 1.02))
        axes.grid()
    legend(figure, marks)
    return figure


def boundaries(cell: Document) -> Figure:
    """Mean absolute errors of matched events, by class."""
    pooled = cell["pooled"]
    records = [record for record in cell["per_class"] if record["matched_events"]]
    labels = sorted({record["event_label"] for record in records})
    row_of = {record["model"]: row for row, record in enumerate(pooled)}
    figure, sides = panels(
        1, 2, WIDTH, 1.2 + len(pooled) * (0.12 + 0.09 * len(labels)), sharey=True, sharex=True
    )
    marks, thickness = {}, 0.8 / max(len(labels), 1)
    for axes, score in zip(sides, ERRORS, strict=False):
        for index, label in enumerate(labels):
            own = [record for record in records if record["event_label"] == label]
            heights = [row_of[r["model"]] - 0.4 + (index + 0.5) * thickness for r in own]
            errors = [record[score] for record in own]
            marks[label] = axes.barh(heights, errors, thickness, color=class_colour(label))
        axes.set_title(TITLES[score].replace("(", "error ("))
        axes.grid(axis="x")
    _name_rows(sides[0], [model_name(record, cell) for record in pooled])
    if marks:
        legend(figure, marks)
    return figure


def surface(report: Document) -> Figure:
    """Event F1 above, and below it the share of samples that were too ambiguous to score."""
    purities, rates = report["protocol"]["purities"], sorted(report["protocol"]["target_rates_hz"])
    layout = {"sharex": True, "sharey": "row", "height_ratios": [3, 1]}
    figure, grid = panels(2, len(purities), WIDTH, 4.2, **layout)
    marks = {}
    for purity, above, below in zip(purities, grid, grid[len(purities) :], strict=False):
        cells = [c for c in cells_of(report) if c["condition"]["min_label_purity"] == purity]
        cells.sort(key=lambda cell: cell["condition"]["target_sampling_rate_hz"])
        for records in zip(*(cell["pooled"] for cell in cells), strict=True):
            values, model = [_value(record, "event_f1") for record in records], records[0]["model"]
            [marks[model]] = above.plot(range(len(rates)), values, **model_look(model))
        shares = [100 * cell["preparation"]["resampling"]["ambiguous_fraction"] for cell in cells]
        below.bar_label(
            below.bar(range(len(rates)), shares, 0.5, color="#AAAAAA"), fmt="%.1f", size=8
        )
        below.set_xticks(range(len(rates)), [f"{rate:g} Hz" for rate in rates])
        below.margins(y=0.3)
        above.set(title=f"Purity {purity:g}", ylim=(0, 1))
        above.grid(axis="y")
    grid[0].set_ylabel("Event F1")
    grid[len(purities)].set_ylabel("Ambiguous (%)")
    legend(figure, marks)
    return figure
