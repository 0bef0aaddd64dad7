"""The manual: its examples run, its links lead somewhere, and its figures are the evidence's."""

import re
import runpy
import shutil

import pytest
from helpers import REPOSITORY, run

import gazeforge
from gazeforge.corpora.simulation import simulate_study

PAGES = sorted((REPOSITORY / "docs").glob("*.md"))
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)
MERGE = """from pathlib import Path; import json; from gazeforge.files.documents import read_yaml
path = Path("params.yaml")
path.write_text(json.dumps(read_yaml(path) | read_yaml(Path("edit"))))"""


def script_of(page):
    """One shell script that does what a reader of the page would."""
    steps = []
    for language, title, text in BLOCK.findall(page.read_text("utf-8")):
        text = text.replace('"empirical"', '"synthetic"')  # As the data at hand is.
        if title == "params.yaml":
            steps.append(f"cat > edit <<'END'\n{text}END\npython - <<'END'\n{MERGE}\nEND\nrm edit")
        elif title or language == "python":
            steps.append(f"{f'cat > {title}' if title else 'python -'} <<'END'\n{text}END")
        elif language == "sh":
            steps.append(text)
    return "\n".join(steps)


@pytest.mark.parametrize("page", list(filter(script_of, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, request):
    follow(script_of(page), tmp_path, request)


@pytest.mark.parametrize(
    "name", ["detectors", "lund2013", "method", "own-recordings", "reports", "verification"]
)
def test_the_examples_of_the_first_release_still_run(name, first_release, tmp_path, request):
    script = script_of(first_release.package.parent / f"docs/{name}.md")
    script = script.replace("ibdt-v1/primary", "leaderboard/ibdt-native")  # See the changelog.
    if script not in map(script_of, PAGES):  # Otherwise the test above has run it.
        follow(script, tmp_path, request)


@pytest.mark.parametrize("name", [page.name for page in PAGES])
def test_the_examples_of_the_second_release_still_run(name, second_release, tmp_path, request):
    page = second_release.package.parent / "docs" / name
    script = script_of(page) if page.exists() else ""
    if script not in map(script_of, PAGES):
        follow(script, tmp_path, request)


def follow(script, tmp_path, request):
    environment = {}
    if re.search(r"gazeforge (lund2013-)?fetch", script):
        environment["GAZEFORGE_MIRROR"] = str(request.getfixturevalue("real_data"))
    for folder in ("validation", "gazeforge"):
        shutil.copytree(REPOSITORY / folder, tmp_path / folder)
    for name in ("dvc.yaml", "dvc.lock", "params.yaml"):
        shutil.copy(REPOSITORY / name, tmp_path)
    (tmp_path / "my-exports/labels").mkdir(parents=True)
    for name, content in simulate_study(5, 5).items():
        (tmp_path / "my-exports" / name.replace("simulated-", "expert-")).write_bytes(content)
    printed = run("bash", "-euo", "pipefail", "-c", script, cwd=tmp_path, **environment).stdout
    if "my_detectors:REMoDNaV" in script:
        accuracy = re.search(r"^REMoDNaV +(\S+)", printed, re.MULTILINE)[1]
        assert float(accuracy) > 0.6


@pytest.mark.parametrize("name", ["reference", "glossary"])
def test_the_generated_pages_are_current(name):
    made = runpy.run_path(REPOSITORY / "docs/make_reference.py")[name]()
    assert (REPOSITORY / f"docs/{name}.md").read_text("utf-8") == made


@pytest.mark.parametrize("page", [REPOSITORY / "README.md", *PAGES], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = (page.parent / target if target else page).read_text("utf-8", errors="replace")
        headings = re.findall(r"(?m)^#+ (.*)", linked.lower())
        assert not anchor or anchor in [
            re.sub(r"[^\w-]", "", h.replace(" ", "-")) for h in headings
        ]


def test_the_manuals_leaderboard_is_the_frozen_one():
    report = gazeforge.load_report(REPOSITORY / "validation/lund2013-leaderboard/leaderboard.json")
    text = (REPOSITORY / "docs/lund2013.md").read_text("utf-8")
    stated = [float(n) for pair in re.findall(r"(\d\.\d+) / (\d\.\d+)", text) for n in pair]
    rows = [row for cell in report["metrics"]["cells"] for row in cell["pooled"]]
    frozen = [row[score] for row in rows for score in ("cohen_kappa", "event_f1")]
    assert stated == pytest.approx(frozen, abs=0.00051)


def test_the_manuals_transfer_matrix_and_the_readmes_figure_are_the_frozen_ones(tmp_path):
    found = gazeforge.leaderboard(REPOSITORY / "validation/leaderboard", output=tmp_path)
    text = (REPOSITORY / "docs/leaderboard.md").read_text("utf-8")
    stated = [float(number) for number in re.findall(r"(?<=\| )0\.\d\d(?= \|)", text)]
    frozen = [cell.value for row in found.tables[-1].rows[:-1] for cell in row[1:] if cell.value]
    assert stated == pytest.approx(frozen, abs=0.0051)
    figures = REPOSITORY / "docs/figures/leaderboard.svg", tmp_path / "leaderboard.svg"
    shown, drawn = (re.findall(r"<!-- (0\.\d\d) -->", f.read_text("utf-8")) for f in figures)
    assert shown == drawn and len(shown) > 90
