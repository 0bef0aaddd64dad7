"""What the site's templates are given."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from gazeforge.evidence.checks import FAILED, NOT_CHECKED, STALE, Check
from gazeforge.files.documents import JsonObject
from gazeforge.rendering.figure_files import FigureFiles
from gazeforge.rendering.leaderboard import Board
from gazeforge.rendering.sections import Section
from gazeforge.rendering.table import Table
from gazeforge.rendering.words import rate_of
from gazeforge.schema.reports import Report


@dataclass(frozen=True)
class WrittenTable:
    """A table, and the path of its files without their endings."""

    table: Table
    stem: str


@dataclass(frozen=True)
class WrittenSection:
    """A section whose figure and tables are files.

    Attributes:
        figure_stem: The path of the figure's files without their endings, if there is one.
        finding: What the figure shows.
        page: The page that has the whole report, if this is an excerpt of it.
    """

    name: str
    title: str
    text: str
    figure_stem: str | None
    finding: str
    tables: list[WrittenTable]
    more: list[WrittenTable]
    page: str | None = None


@dataclass(frozen=True)
class Page:
    """The page of a suite or report that verified.

    Attributes:
        slug: The name of its file, and of the folder with its figures and tables.
        title: What it is about, after the dataset's name.
        report: The report, or the suite's primary one.
        type: Synthetic, derived rate or native rate.
        fingerprint: The one to cite.
        protocol: Every setting and fact, as stored.
        board: The leaderboard across corpora, if the page is its.
    """

    slug: str
    title: str
    report: Report
    type: str
    fingerprint: str
    protocol: JsonObject
    limits: list[str]
    sections: list[WrittenSection]
    board: Board | None = None

    @property
    def heading(self) -> str:
        """The dataset, and what the page is about."""
        if self.board:
            corpora = {column.corpus for column in self.board.columns}
            return f"Leaderboard: {len(self.board.detectors)} detectors on {len(corpora)} corpora"
        return f"{self.report.benchmark.name}: {self.title}"

    @property
    def rate(self) -> str:
        """In Hz."""
        if not self.board:
            return rate_of(self.report)
        rates_hz = [float(column.rate.partition(" ")[0]) for column in self.board.columns]
        return f"{min(rates_hz):g} to {max(rates_hz):g} Hz"

    @property
    def main_limit(self) -> str:
        """That the data are synthetic, or else that the rate is derived, or else the first."""
        word = next((word for word in ("synthetic", "derived") if word in self.type), "")
        return next((limit for limit in self.limits if word in limit), "")


@dataclass(frozen=True)
class Entry:
    """A row of the index. Only evidence that verified has a page.

    Attributes:
        suite_status: That of the suite that it is a member of, if that did not verify.
    """

    name: str
    file: str
    status: str
    checks: list[Check]
    members: list["Entry"] = field(default_factory=list)
    page: Page | None = None
    suite_status: str = ""

    @property
    def causes(self) -> list[str]:
        """Why it failed."""
        return [check.detail for check in self.checks if check.status == FAILED]

    @property
    def caveats(self) -> list[str]:
        """Whether any of it is not checked, or stale."""
        return [s for s in (NOT_CHECKED, STALE) if any(check.status == s for check in self.checks)]


def write_section(
    section: Section,
    slug: str,
    origin: Mapping[str, str],
    brackets: str,
    files: dict[str, bytes],
    figures: FigureFiles,
) -> WrittenSection:
    """Make a section's tables in every format, and order its figure.

    Args:
        section: The section.
        slug: The folder of its page's files.
        origin: What each file states: the dataset, the reference and the rate.
        brackets: What a table with intervals says of them.
        files: Where the tables go, by their paths.
        figures: Where the figure waits to be drawn.

    Returns:
        The section, with where they are.
    """

    def written(table: Table) -> WrittenTable:
        table = table if "95%" in table.note else table.with_brackets(brackets)
        files.update(table.files(f"{slug}/{table.name}", origin))
        return WrittenTable(table, f"{slug}/{table.name}")

    stem, finding = None, ""
    if section.figure:
        stem, finding = f"{slug}/{section.name}", section.figure.finding
        figures.wanted[stem] = section.figure, origin
    shown = [written(table) for table in section.tables if table.rows]
    more = [written(table) for table in section.more if table.rows]
    texts = section.name, section.title, section.text
    return WrittenSection(*texts, stem, finding, shown, more)
