"""The page in a real browser. A script does the coding, on synthetic gaze."""

import json
from pathlib import Path

import pandas as pd
import pytest
from coders import click, drag, events, imported_project, point_at, press, press_button, value
from helpers import replace_text, run, set_params
from playwright.sync_api import expect

import gazeforge

IN_BOTH_BROWSERS = pytest.mark.parametrize("tab", ["browser", "firefox"], indirect=True)


@IN_BOTH_BROWSERS
def test_a_click_for_each_boundary_and_a_drag(lab, served, tab):
    page = tab(served("serve", "--as", "ann").link)
    for position in (20, 24, 60):
        click(page, position)
    assert events(page) == [[0, 20, 0], [20, 24, 1], [24, 60, 0], [60, 122, -1]]
    press_button(page, "3 blink")
    click(page, 70)
    drag(page, 24, 27)
    assert events(page) == [[0, 20, 0], [20, 27, 1], [27, 60, 0], [60, 70, 2], [70, 122, -1]]
    expect(page.locator("h1")).to_contain_text("excerpt 1, partly coded")
    saved = pd.read_csv("labels/ann.csv")
    assert saved["event_label"].tolist() == ["fixation", "saccade", "fixation", "blink", "uncoded"]
    assert set(saved["data_origin"]) == {"synthetic"}


@IN_BOTH_BROWSERS
def test_everything_works_by_keyboard_and_the_scales_stay(lab, served, tab):
    page = tab(served("serve", "--as", "ann").link)
    press(page, "Shift+ArrowRight", "ArrowRight", "Space", "ArrowRight", "ArrowRight", "Space")
    press(page, "Enter")
    expect(page.locator("#message")).to_contain_text("no label yet")
    press(page, "End", "1")
    assert events(page) == [[0, 8, 0], [8, 10, 1], [10, 122, 0]]
    press(page, "q", ".", ".")
    assert events(page)[1] == [8, 12, 1]
    press(page, "q", "r", "3")
    assert events(page)[1] == [8, 12, 2]
    press(page, "m")
    assert events(page) == [[0, 122, 0]]
    press(page, "s")
    assert events(page) == [[0, 8, 0], [8, 122, -1]]
    press(page, "z", "z", "z", "y")
    assert events(page)[1] == [8, 12, 2]
    press(page, "+", "ArrowUp", "Enter")
    expect(page.locator("h1")).to_contain_text("excerpt 2, not started")
    expect(page.locator("#progress")).to_have_text("1 of 3 finished")
    page.reload()
    expect(page.locator("h1")).to_contain_text("excerpt 2, not started")
    assert value(page, "[editor.view.spanMs, editor.view.gain]") == [2000, 2]


@IN_BOTH_BROWSERS
def test_the_page_stops_with_its_server_and_goes_on_where_it_was(lab, served, tab):
    server = served("serve", "--as", "ann")
    page = tab(server.link)
    press(page, "n")
    expect(page.locator("h1")).to_contain_text("excerpt 2")
    click(page, 30)
    saved = events(page)
    server.kill()
    expect(page.locator("#alarm")).to_contain_text("no edits are taken")
    click(page, 34)
    expect(page.locator("#message")).to_contain_text("not taken")
    assert served("serve", "--as", "ann").link == server.link
    expect(page.locator("#alarm")).to_be_hidden()
    expect(page.locator("#message")).to_be_empty()
    assert events(page) == saved
    click(page, 36)
    assert events(page)[1] == [30, 36, 1]
    page.close()
    page = tab(server.link)
    expect(page.locator("h1")).to_contain_text("excerpt 2, partly coded")
    assert value(page, "editor.cursor") == 36


def test_an_edit_that_cannot_be_written_waits_until_it_can(lab, served, tab):
    page = tab(served("serve", "--as", "ann").link)
    Path("labels").write_text("A file is in the way.")
    click(page, 30)
    expect(page.locator("#alarm")).to_contain_text("NOT SAVED: label at 0.4")
    click(page, 34)
    page.keyboard.press("n")
    expect(page.locator("#message")).to_have_text("Some edits are not saved.")
    Path("labels").unlink()
    assert events(page) == [[0, 30, 0], [30, 122, -1]]
    expect(page.locator("#alarm")).to_be_hidden()


def test_a_second_tab_cannot_overwrite_the_first(lab, served, tab):
    link = served("serve", "--as", "ann").link
    first, second = tab(link), tab(link)
    click(first, 30)
    saved, file = events(first), Path("labels/ann.csv").read_bytes()
    click(second, 50)
    expect(second.locator("#alarm")).to_contain_text("changed in another tab")
    assert Path("labels/ann.csv").read_bytes() == file
    second.get_by_role("button", name="Load the saved labels").click()
    assert events(second) == saved


def test_users_text_stays_text(lab, served, tab):
    hostile = "<img src=x onerror=alert(1)>"
    pd.read_csv("gaze.csv").assign(stimulus_type=hostile).to_csv("gaze.csv", index=False)
    definitions = {"=cmd()": hostile, hostile: "b"}
    options = {"minutes": 0.2, "annotators": "ann", "definitions": definitions}
    gazeforge.plan_annotation("gaze.csv", folder="other", **options)
    page = tab(served("serve", "--folder", "other").link)
    press(page, "End", "1")
    assert page.locator("img").count() == 0 and page.get_by_text(hostile).count() == 3
    assert ",'=cmd()," in Path("other/labels/ann.csv").read_text()
    assert events(tab(served("serve", "--folder", "other").link))[0][2] == 0


@IN_BOTH_BROWSERS
def test_practice_reveals_the_expert_only_afterwards(lund, lab, served, tab):
    page = tab(served("practice", lund, "--as", "ann").link)
    assert value(page, "[editor.overview.rateHz, editor.excerpt.lanes]") == [61, []]
    names = value(page, "editor.overview.classes.map(({ key, name }) => key + name)")
    assert names[:4] == ["1fixation", "2saccade", "3blink", "4pso"]  # First those of the plan.
    press(page, "End", "1", "Enter", "Enter")
    expect(page.locator("#agreement")).to_contain_text("Lund2013: RA")
    expect(page.locator("h1")).to_contain_text("excerpt 1, finished")
    expect(page.locator("#agreement")).to_contain_text("This excerpt: kappa 0.00")
    press(page, "m")
    expect(page.locator("#message")).to_contain_text("yours stay as they are")
    assert not Path("labels").exists()
    with pytest.raises(gazeforge.GazeForgeError, match="made for practice"):
        gazeforge.import_recordings("gaze.csv", labels="practice")


def test_the_demo_can_be_coded_at_once(root, served, tab):
    page = tab(served("serve", cwd=root).link)
    expect(page.locator("#notice")).to_contain_text("synthetic")
    press(page, "End", "1", "Enter")
    expect(page.locator("#progress")).to_contain_text("1 of")
    run("dvc", "repro", cwd=root)
    assert gazeforge.verify(root, strict=True)


def code_by_speed(page, threshold):
    """Press a class's key wherever speed crosses a threshold, in every excerpt."""
    for place in range(len(value(page, "editor.excerpt.statuses"))):
        expect(page.locator("h1")).to_contain_text(f"excerpt {place + 1},")
        first, length = value(page, "[editor.excerpt.first, editor.excerpt.length]")
        speeds = value(page, "[...editor.excerpt.speed]")[first : first + length]
        keys = ["3" if speed is None else "2" if speed > threshold else "1" for speed in speeds]
        for position, (key, following) in enumerate(zip(keys, [*keys[1:], ""], strict=True), 1):
            if key != following:
                point_at(page, position)
                press(page, key)
        press(page, "Enter")
    expect(page.locator("#message")).to_contain_text("All excerpts are finished")


@IN_BOTH_BROWSERS
def test_from_exports_to_verified_evidence_and_labels_for_the_rest(cli, served, tab, tmp_path):
    root = imported_project(tmp_path / "study")
    flags = ["--minutes", 0.16, "--annotators", "ann,ben", "--excerpt-s", 1.6, "--shared", 0.8]
    run("gazeforge", "annotate", "plan", *flags, cwd=root)
    for name, threshold in ("ann", 100), ("ben", 160):
        code_by_speed(tab(served("serve", "--as", name, cwd=root).link), threshold)

    listed = json.loads(run("gazeforge", "annotate", "review", "--json", cwd=root).stdout)
    assert listed[0]["labels"] == "ann: saccade; ben: fixation"
    page = tab(served("review", "--as", "cem", cwd=root).link)
    assert value(page, "editor.excerpt.lanes.map((lane) => lane.name)") == ["ann", "ben"]
    press(page, "Shift+H")
    while any(code == -1 for *_, code in events(page)):
        press(page, "a")
    press(page, "Enter")
    expect(page.locator("h1")).to_contain_text("excerpt 2")

    set_params(root, annotator="ann", ivt_threshold_deg_s=100, n_splits=3)
    run("dvc", "repro", cwd=root)
    assert cli("verify", root, "--strict", "--recompute").code == 0
    report = gazeforge.load_report(root / "evidence/primary.json")
    plan = json.loads((root / "annotation/plan.json").read_bytes())
    coding = report["protocol"]["source"]["coding"]
    assert coding["plan_fingerprints_sha256"] == [plan["plan_fingerprint_sha256"]]
    assert coding["origin"] == "manual" and report["benchmark"]["dataset_status"] == "synthetic"
    seconds = [coding["coded_seconds"]["ann"], coding["singly_coded_seconds"]]
    assert seconds == pytest.approx([9.6, 3.2], rel=0.02)
    assert report["metrics"]["pooled"][0]["accuracy"] > 0.98  # I-VT is what "ann" did.
    table = root / "data/samples.parquet"
    options = {"like": root / "evidence/primary.json", "train_on": table}
    found = gazeforge.detect_events(table, tmp_path / "labelled", **options)
    assert found.provenance["inputs"][0]["samples"] == 10 * 304

    replace_text(root / "annotation/plan.json", "Gaze rests", "Gaze sits")
    run("dvc", "commit", "-f", cwd=root)
    assert "plan.json was edited" in cli("verify", root).out
