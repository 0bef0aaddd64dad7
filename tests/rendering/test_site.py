"""The report site, as files and in a real browser."""

import csv
import json
import re
import shutil
from pathlib import Path
from urllib.parse import unquote, urlparse
from xml.etree import ElementTree

import pytest
from helpers import QUICK, REPOSITORY, SPEC, contents, flip_byte, run, study, write_study

import gazeforge

HOSTILE = "<script>a_b & 5%$x$</script>"
V1 = REPOSITORY / "tests/fixtures/v1"
TEXT = "tables => tables.map(table => table.innerText).join()"


# What would be cut off, out of a keyboard's reach, or drawn too small to read.
FAULTS = """() => {
  document.querySelectorAll("details").forEach(details => details.open = true);
  const faults = [];
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
  for (const image of document.images) {
    if (!(image.naturalWidth > 0) || image.alt.length < 25) faults.push(`no picture: ${image.src}`);
    if (image.clientWidth < 0.9 * image.naturalWidth) faults.push(`small print: ${image.src}`);
  }
  for (const box of document.querySelectorAll(".scroll")) {
    box.scrollLeft = box.scrollWidth;
    const edge = box.getBoundingClientRect();
    const name = box.querySelector("tbody .name").getBoundingClientRect();
    if (box.tabIndex < 0 || name.left < edge.left - 1) faults.push(`lost names: ${box.ariaLabel}`);
    if (box.scrollLeft && name.width > edge.width / 2) faults.push(`wide names: ${box.ariaLabel}`);
  }
  return faults;
}"""
DOCUMENT = r"""\documentclass{article}\usepackage{booktabs,graphicx}\let\original\resizebox
\renewcommand{\resizebox}[3]{\sbox0{#3}\ifdim\wd0>1.35\linewidth\typeout{Overfull when shrunk}\fi
\original{#1}{#2}{\usebox0}}\begin{document}"""


@pytest.fixture(scope="module")
def lund_site(tmp_path_factory):
    return gazeforge.build_site(REPOSITORY, tmp_path_factory.mktemp("site")).parent


@pytest.fixture(scope="module")
def odd_site(tmp_path_factory):
    """Many annotators, a failed suite, and the first release's stale and cross-dataset reports."""
    root = tmp_path_factory.mktemp("odd")
    shutil.copytree(V1, root / "evidence")
    flip_byte(root / "evidence/suite/annotator-sensitivity.json", 9000)
    many = gazeforge.run_native_event_agreement(study(annotators="abcdef"), SPEC)
    gazeforge.freeze_benchmark_report(many, root / "evidence/many.json")
    return gazeforge.build_site(root / "evidence", root / "site").parent


@pytest.mark.parametrize("site", ["lund_site", "odd_site"])
def test_every_page_is_readable_at_every_width(browser, site, request):
    page, troubles = browser.new_page(), []
    page.on("console", lambda message: troubles.append(message.text))
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("request", lambda request: request.url.startswith("file:") or troubles.append(request))
    files = list(request.getfixturevalue(site).rglob("*.html"))
    for file in files:
        for width in (390, 768, 1280):
            page.set_viewport_size({"width": width, "height": 800})
            page.goto(file.as_uri())
            assert page.evaluate(FAULTS) == [], (file.name, width)
        assert not re.search(r"-0\.0+(?!\d)", page.locator("table").evaluate_all(TEXT))
        for link in map(urlparse, set(page.evaluate("[...document.links].map(a => a.href)"))):
            target = Path(unquote(link.path))
            assert link.scheme == "file" and target.is_file()
            assert not link.fragment or f'id="{link.fragment}"' in target.read_text("utf-8")
    assert troubles == [] and len(files) >= 6


def test_the_index_opens_with_the_answer(browser, lund_site):
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.goto((lund_site / "index.html").as_uri())
    assert page.locator("[data-status=failed], [data-status=incomplete]").count() == 0
    for name, is_tie in ("lund2013-native", False), ("hooge2018-native", True):
        stored = gazeforge.load_report(REPOSITORY / f"validation/leaderboard/{name}.json")
        margin = stored["metrics"]["ranking"]["margins"][0]
        shown = page.locator("#answer table").first.locator("tr", has_text=name[:5]).first
        assert f"{margin['difference']:+.3f}" in shown.inner_text()
        assert ("Tie" in shown.inner_text()) == is_tie == (not margin["is_clear"])
    card = page.locator(".card", has_text="validation/lund2013-v1").inner_text()
    assert all(
        words in card for words in ("60 Hz", "derived rate", "Main limit", "ContextMLP leads")
    )
    box = page.locator(".scroll").first
    box.press("ArrowRight")
    page.wait_for_timeout(500)
    assert box.evaluate("box => box.scrollLeft") > 0


def test_stale_and_failed_evidence_says_so(odd_site):
    index = (odd_site / "index.html").read_text("utf-8")
    assert "does not verify" in index and "its suite is not" in index and ">stale<" in index
    assert "is not verified" in (odd_site / "pages/suite-primary.html").read_text("utf-8")


def test_the_numbers_are_the_reports(browser, lund_site):
    page = browser.new_page()
    page.goto((lund_site / "index.html").as_uri())
    page.get_by_role("link", name="Lund2013: detectors and annotators at 60 Hz").click()
    report = json.loads((REPOSITORY / "validation/lund2013-v1/primary.json").read_bytes())
    rows = page.locator("#scores table").first.locator("tbody tr").all()
    for row, record in zip(rows, report["metrics"]["pooled"], strict=True):
        scores = ("accuracy", "balanced_accuracy", "macro_f1", "cohen_kappa", "mcc")
        expected = ["{:.3f} [{:.2f}, {:.2f}]".format(record[s], *record[f"{s}_ci"]) for s in scores]
        assert [" ".join(c.split()) for c in row.locator("td.n").all_inner_texts()] == expected
    manifest = gazeforge.validate_suite(REPOSITORY / "validation/lund2013-v1")
    methods = page.locator("#methods").inner_text()
    assert manifest["suite_fingerprint_sha256"] in methods and "45°/s" in methods


def test_each_methods_paragraph_is_its_reports(lund_site, odd_site):
    def told(name):
        return (lund_site / f"pages/validation-{name}/methods.txt").read_text("utf-8")

    primary, agreement = told("lund2013-v1-primary"), told("lund2013-v1-agreement-native")
    assert all(words in primary for words in ("RandomForest (", "second annotator (MN)", "doi.org"))
    assert "labels of MN and RA" in agreement and not re.search(
        "scikit|fold|detector", agreement.split("[1] And")[0]
    )
    assert all(name in told("leaderboard") for name in ("I2MC", "GazeCom at 250 Hz", "Santini"))
    bibtex = (lund_site / "pages/validation-leaderboard/references.bib").read_text("utf-8")
    assert "author = {Engbert, R. and Kliegl, R.}" in bibtex and "@misc{dataset" not in bibtex
    assert "pages = {616--637}" in bibtex and bibtex.count("doi = ") == bibtex.count("@") - 1
    assert "With only 6 participants" in (odd_site / "pages/many/annotators.md").read_text("utf-8")


def test_every_latex_file_fits_an_articles_page(lund_site, odd_site, tmp_path):
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    files = [*lund_site.rglob("*.tex"), *odd_site.rglob("*.tex")]
    parts = [
        f"\\typeout{{{f.parent.name}/{f.name}}}{f.read_text('utf-8')}\\clearpage" for f in files
    ]
    (tmp_path / "all.tex").write_text("\n".join([DOCUMENT, *parts, r"\end{document}"]), "utf-8")
    log = run("pdflatex", "-halt-on-error", "-draftmode", "all.tex", cwd=tmp_path).stdout
    assert re.findall(r"(?m)^.*\n.*(?:Overfull|Float too large).*", log) == [] and len(files) > 100


def test_exports_hold_the_reports_values_and_no_local_path(lund_site):
    folder = lund_site / "pages/validation-lund2013-v1-primary"
    rows = list(csv.DictReader((folder / "event-scores.csv").read_text().splitlines()))
    report = json.loads((REPOSITORY / "validation/lund2013-v1/primary.json").read_bytes())
    for row, stored in zip(rows, report["metrics"]["pooled"], strict=True):
        exported = [float(row[f"Event F1{end}"]) for end in ("", " 95% low", " 95% high")]
        assert exported == [stored["event_f1"], *stored["event_f1_ci"]]
    assert [rows[0][key] for key in ("Dataset", "Reference labels")] == ["Lund2013", "RA"]
    for name in ("event-scores.md", "event-scores.tex"):
        assert re.search("Lund2013.* RA.* 60 Hz, derived.*Brackets", (folder / name).read_text())
    assert (folder / "scores.pdf").read_bytes().startswith(b"%PDF")
    assert not any(str(REPOSITORY).encode() in text for text in contents(lund_site).values())


def test_a_changed_byte_shows_as_failed_and_takes_the_numbers_away(suite, tmp_path):
    site = tmp_path / "site"
    gazeforge.build_site(suite, site, traces=True, data=[suite.parent / "samples.csv"])
    assert list(site.rglob("trace-1.svg")) and (site / "pages/primary.html").exists()
    flip_byte(suite / "primary.json", 9000)
    index = gazeforge.build_site(suite, site).read_text()
    assert index.count('data-status="failed"') == 2 and "primary.json" in index
    assert sorted(p.name for p in site.glob("pages/*.html")) == [
        *("agreement.html", "annotator-sensitivity.html", "glossary.html")
    ]
    assert not list(site.rglob("trace-*"))
    (suite / "native-event-suite-manifest.json").unlink()
    assert 'data-status="incomplete"' in gazeforge.build_site(suite, site).read_text()


def test_another_site_is_not_replaced(cli, suite, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    assert cli("report", suite, "--output", tmp_path).code == 1
    assert (tmp_path / "index.html").read_text() == "mine"


def test_users_text_stays_text(cli, tmp_path):
    table = study(annotators=["=1+1", HOSTILE, "[red]x"])
    table = table.replace(
        {"event_label": {"pursuit": HOSTILE, "blink": "=1+1"}, "participant_id": {"p0": HOSTILE}}
    )
    files, report = write_study(tmp_path, table, name=HOSTILE), tmp_path / "suite"
    gazeforge.run_native_event_suite(*files, report, annotator="=1+1", **QUICK)
    assert "[red]x" in cli("show", report).out
    site = gazeforge.build_site(report, tmp_path / "site", traces=True, data=files[:1]).parent
    assert not any(
        b"<script" in text
        for k, text in contents(site).items()
        if k.endswith(("html", "svg", "md"))
    )
    for figure in site.rglob("*.svg"):
        ElementTree.parse(figure)
    assert "&lt;script&gt;a_b &amp; 5%" in (site / "index.html").read_text()
    cells = [c for path in site.rglob("*.csv") for row in csv.reader(path.open()) for c in row]
    assert "'=1+1" in cells and not any(cell.startswith("=") for cell in cells)
    escaped = r"\textless{}script\textgreater{}a\_b \& 5\%\$x\$"
    assert all(
        escaped in (site / f"pages/primary/{n}.tex").read_text() for n in ("per-class", "methods")
    )
    result = gazeforge.run_native_event_agreement(table, SPEC | {"name": HOSTILE})
    assert "<script" not in result._repr_html_()
