"""One look for all figures, at the width of a page and at that of a phone."""

import io
import math
import textwrap
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.text import Text

from gazeforge.files.text import printable
from gazeforge.rendering.table import in_words

WIDE, NARROW = 8.0, 3.9  # Inches.
_LETTERS_PER_INCH = 17  # In small print.
_SETTINGS = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titley": 1.0,  # Nothing stands above a panel, and searching for that is slow.
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#555555",
    "axes.axisbelow": True,
    "grid.color": "#E6E6E6",
    "legend.frameon": False,
    "lines.markersize": 5,
    "lines.linewidth": 1.3,
    "text.parse_math": False,  # A label with a dollar sign is text.
    "svg.hashsalt": "gazeforge",
    "pdf.fonttype": 42,
}


class NotebookFigure(Figure):
    """A figure that shows itself in a notebook, without pyplot."""

    def _repr_svg_(self) -> str:
        with styled():
            return saved(self, "svg").decode()


def short(text: str, most: int = 32) -> str:
    """Fit a user's text into a figure.

    Args:
        text: A name.
        most: How many characters there is room for.

    Returns:
        The name, cut off if need be.
    """
    return printable(text) if len(text) <= most else printable(text[: most - 1]) + "…"


def legend(figure: Figure, marks: dict[str, Any]) -> None:
    """Put a legend under a figure.

    Args:
        figure: The figure.
        marks: What stands for each name.
    """
    if not marks:
        return
    # Matplotlib drops a legend entry that starts with an underscore, unless a space leads.
    names = [f" {short(name)}" for name in marks]
    entry_in = 0.55 + 0.065 * max(map(len, names))
    columns = min(max(int(figure.get_figwidth() / entry_in), 1), len(names))
    figure.set_figheight(figure.get_figheight() + 0.2 * math.ceil(len(names) / columns))
    placing: dict[str, Any] = {"loc": "outside lower center", "ncols": columns, "columnspacing": 1}
    figure.legend(marks.values(), names, **placing)


def small_print(figure: Figure, text: str) -> str:
    """Make room for a note.

    Args:
        figure: It grows by the note's height.
        text: The note.

    Returns:
        The note in lines that fit the figure.
    """
    lines = textwrap.wrap(printable(text), int(figure.get_figwidth() * _LETTERS_PER_INCH))
    figure.set_figheight(figure.get_figheight() + 0.13 * len(lines))
    return "\n".join(lines)


@contextmanager
def styled() -> Iterator[None]:
    """Start from Matplotlib's defaults, whatever a `matplotlibrc` in the folder asks for."""
    with matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|constrained_layout")
        yield


def panels(
    rows: int, columns: int, width: float, height: float, **shared: Any
) -> tuple[Figure, Any]:
    """Start a figure.

    Args:
        rows: Of panels.
        columns: Of panels.
        width: In inches.
        height: In inches.
        **shared: Matplotlib's keywords for the grid.

    Returns:
        The figure, and its panels row by row.
    """
    figure = NotebookFigure((width, height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **shared).ravel()


def side_by_side(
    count: int, width: float, height: float, most: int = 2, **shared: Any
) -> tuple[Figure, Any]:
    """Start a figure whose panels stand in rows on a page, and in one column on a phone.

    Args:
        count: Of panels.
        width: In inches.
        height: Of each panel.
        most: How many fit in a row.
        **shared: Matplotlib's keywords for the grid.

    Returns:
        The figure, and its panels.
    """
    columns = 1 if width == NARROW else min(count, most)
    rows = math.ceil(count / columns)
    figure, grid = panels(rows, columns, width, rows * height, **shared)
    for spare in grid[count:]:
        spare.remove()
    return figure, grid[:count]


def stamp(figure: Figure, origin: Mapping[str, str]) -> Figure:
    """Make a figure say where it comes from.

    Args:
        figure: The figure.
        origin: Its dataset, reference and rate.

    Returns:
        The same figure.
    """
    colour = "#A03000" if origin.get("Data") else "#555555"
    text = small_print(figure, in_words(origin).replace("Data: synthetic", "Synthetic data"))
    figure.suptitle(text, x=0.005, ha="left", fontsize=7.5, color=colour)
    return figure


def saved(figure: Figure, kind: str) -> bytes:
    """Write a figure, with no date in it.

    Args:
        figure: The figure.
        kind: "svg" or "pdf".

    Returns:
        The file.
    """
    if engine := figure.get_layout_engine():  # Saving would draw all of it once more for this.
        engine.execute(figure)
        figure.set_layout_engine(None)
    buffer = io.BytesIO()
    figure.savefig(
        buffer, format=kind, metadata={"Date" if kind == "svg" else "CreationDate": None}
    )
    return buffer.getvalue()


def export(figure: Figure, origin: Mapping[str, str]) -> dict[str, bytes]:
    """Write a figure for a paper.

    Args:
        figure: The figure.
        origin: Its dataset, reference and rate, which it then states.

    Returns:
        The SVG and the PDF, by their endings.
    """
    stamp(figure, origin)
    if hasattr(Text, "set_fontfeatures"):  # A ligature makes a PDF embed its font a second time.
        for text in figure.findobj(Text):
            text.set_fontfeatures(["-liga"])
    return {kind: saved(figure, kind) for kind in ("svg", "pdf")}
