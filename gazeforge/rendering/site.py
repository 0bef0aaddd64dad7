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
from os import PathLike
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from gazeforge.errors import ProtectedError
from gazeforge.evidence.checks import FAILED, NOT_CHECKED, STALE, UnavailableError
from gazeforge.evidence.documents import Document, json_bytes, well_formed
from gazeforge.evidence.reports import FINGERPRINT
from gazeforge.evidence.suite import SUITE_FINGERPRINT
from gazeforge.evidence.writing import reserve
from gazeforge.rendering.catalogue import Finding, survey
from gazeforge.rendering.methods import methods
from gazeforge.rendering.sections import Section, sections_of
from gazeforge.rendering.style import export, styled
from gazeforge.rendering.table import Number, Table, latex_text
from gazeforge.rendering.tables import evidence_type

INDEX, PAGES = "index.html", "pages"
_GENERATOR = b'<meta name="generator" content="GazeForge">'


def build_site(
    path: str | PathLike[str],
    output: str | PathLike[str],
    *,
    traces: bool = False,
    data: Iterable[str | PathLike[str]] = (),
) -> Path:
    """Write the site for a project, suite, report or folder of them, and return its index.

    `traces` adds participants' gaze. `data` names the recordings for that, where no project does.
    """
    root, folder = Path(path), Path(output)
    is_ours = (folder / INDEX).is_file() and _GENERATOR in (folder / INDEX).read_bytes()
    if not is_ours and any((folder / name).exists() for name in (INDEX, PAGES)):
        raise ProtectedError(f"{folder} holds another {INDEX} or {PAGES}. Choose another folder.")
    with reserve(folder, [INDEX], overwrite=True) as publish, styled():
        site = _Site(
            root if root.is_dir() else root.parent, list(map(Path, data)) if traces else None
        )
        rows = [site.add(finding) for finding in survey(root)]
        publish([(PAGES, partial(_write_all, site.files)), (INDEX, site.render(INDEX, rows=rows))])
    return folder / INDEX


def _write_all(files: dict[str, bytes], folder: Path) -> None:
    folder.mkdir()
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)


class _Site:
    def __init__(self, root: Path, trace_data: list[Path] | None) -> None:
        self.root, self.trace_data = root, trace_data
        self.files: dict[str, bytes] = {}
        self.slugs: set[str] = set()
        self.templates = Environment(
            loader=PackageLoader(__package__),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self.templates.tests["figure"] = lambda cell: isinstance(cell, Number)
        self.templates.filters["local"] = self._local
        self.templates.filters["shown"] = lambda v: (
            v if isinstance(v, str) else json.dumps(v, ensure_ascii=False)
        )

    def render(self, template: str, **values: Any) -> bytes:
        return self.templates.get_template(template).render(values).encode()

    def _local(self, text: object) -> str:
        """A published page should not tell where on the disk it was built."""
        if self.root == Path():
            return str(text)
        return (
            str(text)
            .replace(f"{self.root}{os.sep}", "")
            .replace(str(self.root.absolute()), self.root.name)
        )

    def add(self, finding: Finding) -> Document:
        """Write a finding's pages, and return its row of the index."""
        members = [self.add(member) for member in finding.members]
        verdict = finding.verdict
        name = finding.path.relative_to(self.root).as_posix()
        row = {
            "name": self.root.resolve().name if name == "." else name,
            "file": finding.path.name,
            "status": finding.status,
            "causes": [check.detail for check in verdict.having(FAILED)],
            "caveats": sorted({check.status for check in verdict.having(STALE, NOT_CHECKED)}),
            "checks": verdict.checks,
            "members": members,
        }
        if finding.status == "verified":
            row["slug"] = self._slug(str(row["name"]))
            with well_formed(finding.path):
                row |= self._suite(finding, members) if members else self._report(finding, row)
                self._page(row)
        return row

    def _slug(self, name: str) -> str:
        slug = re.sub("[^a-z0-9]+", "-", name.lower().removesuffix(".json")).strip("-")[-80:]
        while not slug or slug in self.slugs:
            slug += "x"
        self.slugs.add(slug)
        return slug

    def _report(self, finding: Finding, row: Document) -> Document:
        report = finding.verdict.reports[finding.path]
        synthetic = evidence_type(report) == "synthetic"
        sections = sections_of(report)
        if self.trace_data is not None and "pooled" in report["metrics"]:
            sections += self._traces(finding, report)
        self.files[f"{row['slug']}/report.json"] = json_bytes(report)
        return {
            "kind": report["kind"],
            "report": report,
            "type": evidence_type(report),
            "fingerprint": report[FINGERPRINT],
            "protocol": report["protocol"],
            "limits": report["protocol"]["limits"],
            "sections": [self._assets(section, row["slug"], synthetic) for section in sections],
        }

    def _suite(self, finding: Finding, members: list[Document]) -> Document:
        """The primary comparison in full, then the first section of each other member."""
        manifest = finding.verdict.manifests[finding.path]
        by_name = {e["name"]: row for e, row in zip(manifest["reports"], members, strict=True)}
        primary = by_name.pop("primary")
        others = [
            {**row["sections"][0], "name": name, "page": row["slug"]}
            | (
                {"title": "With the other annotator as the reference"}
                if row["kind"] == "comparison"
                else {}
            )
            for name, row in by_name.items()
        ]
        return {
            "kind": "suite",
            "report": primary["report"],
            "type": primary["type"],
            "fingerprint": manifest[SUITE_FINGERPRINT],
            "protocol": {**manifest["protocol"], **primary["protocol"]},
            "limits": list(dict.fromkeys(x for row in (primary, *members) for x in row["limits"])),
            "sections": [*primary["sections"], *others],
        }

    def _traces(self, finding: Finding, report: Document) -> Iterator[Section]:
        from gazeforge.analyses.recompute import Recordings
        from gazeforge.rendering.traces import worst_traces

        known = finding.verdict.recordings.get(finding.path)
        title = "Where the detectors fail"
        try:
            drawn = worst_traces(finding.path, report, Recordings(self.trace_data or []), known)
            for rank, (caption, figure) in enumerate(drawn, start=1):
                yield Section(f"trace-{rank}", title if rank == 1 else "", caption, figure)
        except UnavailableError as error:
            logging.getLogger(__name__).warning("No traces for %s: %s", finding.path, error)
            yield Section("traces", title, f"No traces: {self._local(error)}")

    def _assets(self, section: Section, slug: str, synthetic: bool) -> Document:
        """Write a section's figure and tables in every format, and say where they are."""

        def written(table: Table) -> Document:
            table = replace(table, title=table.title + " (synthetic data)" * synthetic)
            stem = f"{slug}/{table.name}"
            forms = {"csv": table.csv(synthetic), "md": table.markdown(), "tex": table.latex()}
            self.files |= {f"{stem}.{ending}": content for ending, content in forms.items()}
            return {"table": table, "stem": stem}

        figure = None
        if section.figure:
            figure = {"stem": f"{slug}/{section.name}", "width": section.figure.get_figwidth()}
            forms = export(section.figure, synthetic)
            self.files |= {
                f"{figure['stem']}.{ending}": content for ending, content in forms.items()
            }
        shown, more = (
            [written(t) for t in group if t.rows] for group in (section.tables, section.more)
        )
        return {**vars(section), "figure": figure, "tables": shown, "more": more}

    def _page(self, row: Document) -> None:
        paragraph, references = methods(row["report"], row["fingerprint"])
        blocks = [paragraph, *(f"[{n}] {work}" for n, work in enumerate(references, start=1))]
        for ending, form in ("txt", str), ("tex", latex_text):
            self.files[f"{row['slug']}/methods.{ending}"] = "\n\n".join(
                [*map(form, blocks), ""]
            ).encode()
        self.files[f"{row['slug']}.html"] = self.render("page.html", page=row, methods=blocks)
