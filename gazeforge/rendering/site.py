"""The static report site. It opens from disk, runs no script and loads nothing from a network.

A page with numbers exists only for evidence that verified. All pages live in one folder that is
replaced whole, so no page or trace of an earlier build outlives it.
"""

import json
import logging
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup, escape

from gazeforge.errors import ProtectedError
from gazeforge.evidence.archives import opened
from gazeforge.evidence.checks import UnavailableError, Verdict
from gazeforge.files.paths import AnyPath
from gazeforge.files.writing import reserve, write_folder
from gazeforge.rendering.catalogue import VERIFIED, Finding, survey
from gazeforge.rendering.figure_files import FigureFiles
from gazeforge.rendering.glossary import TERMS, linked
from gazeforge.rendering.latex import latex_paragraphs
from gazeforge.rendering.leaderboard import board_of
from gazeforge.rendering.methods import board_methods, methods
from gazeforge.rendering.pages import Entry, Page, write_section
from gazeforge.rendering.references import References
from gazeforge.rendering.sections import Section, board_section, sections_of
from gazeforge.rendering.table import Number
from gazeforge.rendering.tables import caveat_note
from gazeforge.rendering.words import (
    evidence_type,
    interval_note,
    origin_of,
    subject_of,
    uncertainty_of,
)
from gazeforge.schema.records import to_json
from gazeforge.schema.reports import ComparisonReport, Report
from gazeforge.schema.sources import COMBINED_FAMILY
from gazeforge.schema.suites import leading_member
from gazeforge.work.resources import Resources

if TYPE_CHECKING:
    from gazeforge.evidence.recordings import Recordings

INDEX, PAGES, GLOSSARY = "index.html", "pages", "glossary"
_GENERATOR = b'<meta name="generator" content="GazeForge">'


def build_site(
    path: AnyPath,
    output: AnyPath,
    *,
    traces: bool = False,
    data: Iterable[AnyPath] = (),
    jobs: int | None = None,
) -> Path:
    """Write a static site with the figures and tables of all evidence that verifies.

    Args:
        path: A project, a suite, a report, a folder of them, or an archive.
        output: The site's folder. An earlier site there is replaced.
        traces: Whether to add the trials with the most errors. They show participants' gaze.
        data: The recordings for those, where no project names them.
        jobs: How many figures are drawn at once, if not one for each core.

    Returns:
        The path of the site's `index.html`.

    Example:
        >>> gazeforge.build_site("suite/agreement.json", "site").as_posix()
        'site/index.html'
    """
    folder, resources = Path(output), Resources(jobs)
    is_ours = (folder / INDEX).is_file() and _GENERATOR in (folder / INDEX).read_bytes()
    if not is_ours and any((folder / name).exists() for name in (INDEX, PAGES)):
        raise ProtectedError(f"{folder} holds another {INDEX} or {PAGES}. Choose another folder.")
    with reserve(folder, [INDEX], overwrite=True) as publish, opened(Path(path)) as (root, packed):
        verdict, findings = survey(root)
        recordings = None
        if traces:
            from gazeforge.evidence.recordings import Recordings  # Only this needs pandas.

            recordings = Recordings([*map(Path, data), *packed], verdict.projects)
        index, pages = site_files(root, verdict, findings, resources, recordings)
        publish([(PAGES, partial(write_folder, pages)), (INDEX, index)])
    return folder / INDEX


def site_files(
    root: Path,
    verdict: Verdict,
    findings: list[Finding],
    resources: Resources,
    recordings: "Recordings | None" = None,
) -> tuple[bytes, dict[str, bytes]]:
    """Make a site.

    Args:
        root: What was surveyed.
        verdict: The survey's.
        findings: The survey's.
        resources: How many figures are drawn at once.
        recordings: Where to find gaze, if traces are wanted.

    Returns:
        The index, and each file under `pages`.
    """
    site = _Site(root if root.is_dir() else root.parent, verdict, recordings)
    entries = [site.add(finding) for finding in findings]
    site.files |= site.figures.draw(resources)
    site.templates.globals["widths_in"] = site.figures.widths_in
    for name, values in site.pages.items():
        site.files[name] = site.render("page.html", **values)
    entries.sort(key=lambda entry: not (entry.page and entry.page.board))
    answers = [e for e in entries if e.page and (e.members or e.page.report.conditions)]
    site.files[f"{GLOSSARY}.html"] = site.render(f"{GLOSSARY}.html", terms=TERMS)
    if recordings:
        site.files[".gitignore"] = b"# These pages show gaze.\n*\n"
    return site.render(INDEX, entries=entries, lead=next(iter(answers), None)), site.files


@pass_context
def _linked(context: Context, text: object) -> Markup:
    return Markup(linked(str(escape(text)), f"{context['pages']}{GLOSSARY}.html"))


def _shown(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


class _Site:
    def __init__(self, root: Path, verdict: Verdict, recordings: "Recordings | None") -> None:
        self.root, self.verdict, self.recordings = root, verdict, recordings
        self.files: dict[str, bytes] = {}
        self.pages: dict[str, dict[str, object]] = {}  # They wait for their figures' widths.
        self.figures, self.slugs = FigureFiles(), {GLOSSARY}
        self.templates = Environment(
            loader=PackageLoader(__package__),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self.templates.tests["figure"] = lambda cell: isinstance(cell, Number)
        self.templates.filters |= {"local": self._local, "shown": _shown, "stored": to_json}
        self.templates.filters["linked"] = _linked
        self.templates.filters["caveat"] = lambda report: caveat_note(report.protocol.source)

    def render(self, template: str, **values: object) -> bytes:
        pages = f"{PAGES}/" if template == INDEX else ""
        return self.templates.get_template(template).render(values, pages=pages).encode()

    def _local(self, text: object) -> str:
        """A published page should not tell where on the disk it was built."""
        if self.root == Path():
            return str(text)
        relative = str(text).replace(f"{self.root}{os.sep}", "")
        return relative.replace(str(self.root.absolute()), self.root.name)

    def add(self, finding: Finding, suite_status: str = "") -> Entry:
        """Write a finding's pages, and return its row of the index."""
        trouble = "" if finding.status == VERIFIED else finding.status
        members = [self.add(member, trouble) for member in finding.members]
        name = finding.path.relative_to(self.root).as_posix()
        if name == ".":
            name = self.root.resolve().name
        entry = Entry(
            name, finding.path.name, finding.status, finding.checks, members, None, suite_status
        )
        if trouble:
            return entry
        slug = self._slug(name)
        page, (paragraph, references) = (
            self._suite(finding, slug, members) if members else self._report(finding.path, slug)
        )
        entry, blocks = replace(entry, page=page), [paragraph, *references.numbered()]
        mark = b"% For an analysis of synthetic data.\n" if page.report.is_synthetic else b""
        self.files[f"{slug}/methods.txt"] = "\n\n".join([*blocks, ""]).encode()
        self.files[f"{slug}/methods.tex"] = latex_paragraphs(blocks)
        self.files[f"{slug}/references.bib"] = mark + references.bibtex()
        self.pages[f"{slug}.html"] = {"entry": entry, "page": page, "methods": blocks}
        return entry

    def _slug(self, name: str) -> str:
        slug = re.sub("[^a-z0-9]+", "-", name.lower().removesuffix(".json")).strip("-")[-80:]
        while not slug or slug in self.slugs:
            slug += "x"
        self.slugs.add(slug)
        return slug

    def _report(self, path: Path, slug: str) -> tuple[Page, tuple[str, References]]:
        report = self.verdict.reports[path]
        sections = sections_of(report)
        if self.recordings and isinstance(report, ComparisonReport):
            sections += self._traces(path, report, self.recordings)
        self.files[f"{slug}/report.json"] = path.read_bytes()
        stated = origin_of(report), interval_note(uncertainty_of(report))
        page = Page(
            slug=slug,
            title=subject_of(report),
            report=report,
            type=evidence_type(report),
            fingerprint=report.report_fingerprint_sha256,
            protocol=to_json(report.protocol),
            limits=report.protocol.limits,
            sections=[
                write_section(own, slug, *stated, self.files, self.figures) for own in sections
            ],
        )
        return page, methods(report, page.fingerprint)

    def _suite(
        self, finding: Finding, slug: str, members: list[Entry]
    ) -> tuple[Page, tuple[str, References]]:
        """The primary comparison in full, then the first section of each other member."""
        manifest = self.verdict.manifests[finding.path]
        pages = {}
        for sealed, member in zip(manifest.reports, members, strict=True):
            if member.page:
                pages[sealed.name] = member.page
        is_leaderboard = manifest.source.family == COMBINED_FAMILY
        board = board_of(page.report for page in pages.values()) if is_leaderboard else None
        primary = pages.pop(leading_member(manifest.source.family).name)
        limits = [limit for page in (primary, *pages.values()) for limit in page.limits]
        suite = replace(
            primary,
            slug=slug,
            title=f"detectors and annotators at {primary.rate}" if pages else primary.title,
            fingerprint=manifest.suite_fingerprint_sha256,
            protocol={**manifest.protocol, **primary.protocol},
            limits=list(dict.fromkeys(limits)),
        )
        if board:
            answer = write_section(
                board_section(board), slug, board.origin, "", self.files, self.figures
            )
            sections = [answer, *primary.sections]
            suite = replace(suite, board=board, type="native and derived rates", sections=sections)
            return suite, board_methods(board, suite.fingerprint)
        sections = list(primary.sections)
        for name, page in pages.items():
            title = page.title[0].upper() + page.title[1:]
            sections.append(replace(page.sections[0], name=name, title=title, page=page.slug))
        others = [page.report for page in pages.values()]
        return replace(suite, sections=sections), methods(suite.report, suite.fingerprint, others)

    def _traces(self, path: Path, report: Report, recordings: "Recordings") -> Iterator[Section]:
        from gazeforge.evidence.recompute import read_predictions
        from gazeforge.rendering.traces import Traces

        title = "Where the detectors fail"
        try:
            table = read_predictions(path, report)
            traces = Traces.of(report, table, recordings.corpora(path, report))
        except UnavailableError as error:
            logging.getLogger(__name__).warning("No traces for %s: %s", path, error)
            yield Section("traces", title, f"No traces: {self._local(error)}")
            return
        for rank, drawing in enumerate(traces.worst(), start=1):
            yield Section(f"trace-{rank}", title if rank == 1 else "", drawing.finding, drawing)
