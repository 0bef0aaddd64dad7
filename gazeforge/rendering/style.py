"""One look for all figures. Colours are safe for colour-blind readers.

Classes have Okabe and Ito's colours, the same in every figure. Models have another palette, and
each its own marker, so that nothing rests on colour alone.
"""

import io
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure

_CLASSES = {
    "fixation": "#0072B2",
    "saccade": "#D55E00",
    "pso": "#E69F00",
    "pursuit": "#009E73",
    "blink": "#CC79A7",
    "noise": "#777777",
    **dict.fromkeys(("ambiguous", "undefined", "unlabelled"), "#DDDDDD"),
}
_OTHER_CLASSES = ("#56B4E9", "#F0E442", "#000000", "#882255", "#999933")
_MODELS = {
    "I-VT": ("#999933", "v"),
    "RandomForest": ("#44AA99", "s"),
    "ContextMLP": ("#AA4499", "D"),
    "SequenceEnsemble": ("#332288", "o"),
    "Second annotator": ("#222222", "X"),
}
_OTHER_MODELS = (("#CC6677", "P"), ("#117733", "^"), ("#882255", "<"), ("#6699CC", ">"))
_SETTINGS = {
    "font.size": 9,
    "axes.titlesize": 10,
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


def class_colour(label: str) -> str:
    return _CLASSES.get(label) or _OTHER_CLASSES[zlib.crc32(label.encode()) % len(_OTHER_CLASSES)]


def model_look(model: str) -> dict[str, Any]:
    other = _OTHER_MODELS[zlib.crc32(model.encode()) % len(_OTHER_MODELS)]
    return dict(zip(("color", "marker"), _MODELS.get(model, other), strict=True))


@contextmanager
def styled() -> Iterator[None]:
    """Start from Matplotlib's defaults, whatever a `matplotlibrc` in the folder asks for."""
    with matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|constrained_layout")
        yield


def panels(
    rows: int, columns: int, width: float, height: float, **shared: Any
) -> tuple[Figure, Any]:
    figure = Figure((width, height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **shared).ravel()


def export(figure: Figure, synthetic: bool) -> dict[str, bytes]:
    """The figure as SVG and PDF, with no date in either."""
    if synthetic:
        figure.suptitle("Synthetic data", x=0.005, ha="left", fontsize=8, color="#A03000")
    files = {}
    for kind, date_key in ("svg", "Date"), ("pdf", "CreationDate"):
        figure.savefig(buffer := io.BytesIO(), format=kind, metadata={date_key: None})
        figure.set_layout_engine("none")  # Laid out once is enough.
        files[kind] = buffer.getvalue()
    return files
