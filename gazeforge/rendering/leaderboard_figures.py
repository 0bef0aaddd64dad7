"""The leaderboard and the transfer matrix, each as one figure of shaded numbers."""

from collections.abc import Iterable, Sequence
from itertools import groupby

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gazeforge.rendering.leaderboard import HUMANS, SCORE, Board, transfer_scores
from gazeforge.rendering.style import NARROW, WIDE, panels, short, small_print
from gazeforge.rendering.table import Number
from gazeforge.rendering.tables import caveat_note
from gazeforge.samples.arrays import Array
from gazeforge.schema.reports import Report

LIGHTEST, WHITE_TEXT_FROM = 0.3, 0.745  # Scores.


def _values(rows: Iterable[Iterable[Number | None]]) -> Array:
    return np.array([[cell.value if cell else None for cell in row] for row in rows], dtype=float)


def _shade(axes: Axes, values: Array, is_bold: Array, rows: Sequence[str]) -> None:
    mesh = np.ma.masked_invalid(values)
    axes.pcolormesh(mesh, cmap="Purples", vmin=LIGHTEST, vmax=1, edgecolors="white", linewidth=1)
    is_narrow = bool(axes.figure.bbox.width / axes.figure.dpi < WIDE)
    for (row, column), value in np.ndenumerate(values):
        axes.text(
            column + 0.5,
            row + 0.53,
            "–" if np.isnan(value) else f"{value:.2f}".removeprefix("0" * is_narrow),
            size=8 if is_narrow else 9,
            color="white" if value > WHITE_TEXT_FROM else "black",
            weight="bold" if is_bold[row, column] else "normal",
            ha="center",
            va="center",
            in_layout=False,
        )
    axes.set_yticks(np.arange(len(rows)) + 0.5, list(map(short, rows)))
    axes.set_ylim(len(rows), 0)
    axes.xaxis.tick_top()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _footnote(figure: Figure, lines: Iterable[str]) -> None:
    text = "\n".join(small_print(figure, line) for line in lines)
    figure.supxlabel(text, x=0.01, ha="left", size=7.5)


def board_figure(board: Board, width: float = WIDE) -> Figure:
    """Draw every detector on every corpus.

    Args:
        board: The leaderboard.
        width: In inches.

    Returns:
        The figure.
    """
    names, scores = [*board.detectors, HUMANS], [column.scores() for column in board.columns]
    values = _values([own.get(name) for own in scores] for name in names)
    figure, [axes] = panels(1, 1, width, (1.6 if width == NARROW else 0.9) + 0.27 * len(names))
    is_best = np.array([np.isin(names, column.leaders()) for column in board.columns]).T
    _shade(axes, values, is_best, names)
    axes.axhline(len(names) - 1, color="white", linewidth=5)
    if width == NARROW:
        titles = [f"{board.marked(column.corpus)}\n{column.rate}" for column in board.columns]
        axes.set_xticks(np.arange(len(titles)) + 0.5, titles, size=8, rotation=90, ma="left")
    else:
        _head_by_corpus(axes, board)
    lead = f"{SCORE} on held-out people, against the human's events at the recorded rate."
    _footnote(figure, [f"{lead} The best is in bold, with any that are tied.", *board.footnotes()])
    return figure


def _head_by_corpus(axes: Axes, board: Board) -> None:
    rates = [column.rate.replace(", ", "\n") for column in board.columns]
    axes.set_xticks(np.arange(len(rates)) + 0.5, rates, size=8)
    edge, middles = 0, {}
    for corpus, own in groupby(board.columns, lambda column: column.corpus):
        width = len(list(own))
        middles[board.marked(corpus)] = edge + width / 2
        axes.axvline(edge := edge + width, color="white", linewidth=5)
    corpora = axes.secondary_xaxis("top")
    corpora.set_xticks(list(middles.values()), list(middles), weight="bold")
    corpora.tick_params(length=0, pad=26)
    corpora.spines[:].set_visible(False)


def transfer_figure(report: Report, width: float = WIDE) -> Figure:
    """Draw the score on each dataset with each set of training data.

    Args:
        report: A report on transfer.
        width: In inches.

    Returns:
        The figure.
    """
    names, scores = transfer_scores(report)
    values = _values([own.get(name) for name in names] for own in scores.values())
    figure, [axes] = panels(1, 1, width, (1.4 if width == NARROW else 0.8) + 0.33 * len(scores))
    _shade(axes, values, np.zeros(values.shape, dtype=bool), list(scores))
    axes.set_xticks(
        np.arange(len(names)) + 0.5,
        [short(name, 14) for name in names],
        rotation=90 * (width == NARROW),
    )
    axes.axvline(1, color="white", linewidth=5)
    axes.set(xlabel="Trained on", ylabel="Scored on")
    axes.xaxis.set_label_position("top")
    _footnote(figure, ["Mean event F1.", caveat_note(report.protocol.source)])
    return figure
