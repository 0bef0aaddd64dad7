"""Drawing a site's figures, several at once. This is nearly all the time that a site takes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

from gazeforge.rendering.sections import Drawing
from gazeforge.rendering.style import NARROW, WIDE, export, saved, stamp, styled
from gazeforge.work.pool import Job, run_jobs
from gazeforge.work.resources import Resources

_SECONDS = {WIDE: 0.3, NARROW: 0.15}  # A guess at how long a figure takes at each width.


@dataclass
class FigureFiles:
    """The figures of a site, each under the path of its files without their endings.

    Attributes:
        wanted: Each figure, and what it states about its data.
        widths_in: The width of each, once it has been drawn.
    """

    wanted: dict[str, tuple[Drawing, Mapping[str, str]]] = field(default_factory=dict)
    widths_in: dict[str, float] = field(default_factory=dict)

    def draw(self, resources: Resources) -> dict[str, bytes]:
        """Draw each for a page and for a phone.

        Args:
            resources: How many are drawn at once.

        Returns:
            The files, by their paths.
        """
        orders = [(stem, width) for width in _SECONDS for stem in self.wanted]
        jobs = [Job(partial(_draw, *self.wanted[stem], w), _SECONDS[w]) for stem, w in orders]
        files: dict[str, bytes] = {}
        for (stem, width), (drawn_width, by_ending) in zip(
            orders, run_jobs("Drawing", jobs, resources, [__name__]), strict=True
        ):
            files |= {f"{stem}.{ending}": content for ending, content in by_ending.items()}
            if width == WIDE:
                self.widths_in[stem] = drawn_width
        return files


def _draw(
    drawing: Drawing, origin: Mapping[str, str], width: float
) -> tuple[float, dict[str, bytes]]:
    with styled():
        figure = drawing.draw(width)
        if width == WIDE:
            return figure.get_figwidth(), export(figure, origin)
        return figure.get_figwidth(), {"narrow.svg": saved(stamp(figure, origin), "svg")}
