"""Slips of the hand, held keys and other keyboards, in real browsers: none saves a wrong label."""

from pathlib import Path

import pytest
from coders import (
    HERE,
    click,
    code_everything,
    do,
    drag,
    events,
    pixel_of,
    point_at,
    press,
    press_button,
    value,
)
from playwright.sync_api import expect

import gazeforge
from gazeforge.annotation.desk import coding_desk
from gazeforge.annotation.edits import Finish, Label

IN_BOTH_BROWSERS = pytest.mark.parametrize("tab", ["browser", "firefox"], indirect=True)
LENGTH = 304  # Samples in five seconds.


@pytest.fixture
def open_plan(lab, served, tab):
    """Opens a plan whose excerpts are longer than the screen."""

    def start(**options):
        options = {"minutes": 0.24, "annotators": "ann", "excerpt_s": 5} | options
        gazeforge.plan_annotation("gaze.csv", folder="long", **options)
        return tab(served("serve", "--folder", "long").link)

    return start


def hold(page, key, repeats=30):
    for _ in range(repeats):
        page.keyboard.down(key)
    page.keyboard.up(key)


@IN_BOTH_BROWSERS
def test_the_view_stays_under_the_mouse(open_plan):
    page = open_plan()
    click(page, 30, 33, 150)
    saved = [[0, 30, 0], [30, 33, 1], [33, 150, 0], [150, LENGTH, -1]]
    assert events(page) == saved
    page.mouse.down()
    page.mouse.up()
    assert events(page) == saved
    page.mouse.dblclick(pixel_of(page, 153), 250)
    assert events(page)[3:] == [[150, 153, 1], [153, LENGTH, -1]]


@pytest.mark.parametrize(("tab", "slip_px"), [("browser", 3), ("firefox", -8)], indirect=["tab"])
def test_a_click_that_slips_near_the_last_boundary_is_a_click(open_plan, slip_px):
    page = open_plan()
    press(page, "-")  # Now the next sample is within the boundary's grip.
    click(page, 30)
    point_at(page, 31)
    page.mouse.down()
    page.mouse.move(pixel_of(page, 31) + slip_px, 251, steps=3)
    page.mouse.up()
    assert events(page) == [[0, 30, 0], [30, 31, 1], [31, LENGTH, -1]]
    drag(page, 31, 40)
    assert events(page)[1] == [30, 40, 1]


@IN_BOTH_BROWSERS
def test_keys_at_the_end_of_the_labels_mean_the_last_event(open_plan):
    page = open_plan()
    click(page, 60, 63)
    outcomes = {
        "Backspace": [[0, 60, 0], [60, LENGTH, -1]],
        "Delete": [[0, 60, 0], [60, LENGTH, -1]],
        "m": [[0, 63, 0], [63, LENGTH, -1]],
        "Shift+Digit3": [[0, 60, 0], [60, 63, 2], [63, LENGTH, -1]],
    }
    for key, outcome in outcomes.items():
        point_at(page, 62)
        point_at(page, 63)
        press(page, key)
        assert events(page) == outcome
        press(page, "z")
    point_at(page, 100)
    press(page, *outcomes)
    assert events(page) == [[0, 60, 0], [60, 63, 1], [63, LENGTH, -1]]


@IN_BOTH_BROWSERS
def test_a_key_means_the_event_under_the_mouse(open_plan):
    page = open_plan()
    click(page, 60, 61, 90, 93)
    point_at(page, 60.8)
    press(page, "m")
    assert events(page) == [[0, 90, 0], [90, 93, 1], [93, LENGTH, -1]]


@pytest.mark.parametrize("key", ["Backspace", "m"])
def test_a_held_key_edits_once_and_the_excerpt_is_no_longer_finished(lab, served, tab, key):
    code_everything("ann")
    page = tab(served("serve", "--as", "ann").link)
    point_at(page, 100)
    hold(page, key)
    assert events(page)[0] == [0, 50, 0] and events(page)[1][2] == 1
    expect(page.locator("h1")).to_contain_text("partly coded")


def test_keys_count_by_what_they_type(open_plan):
    page = open_plan()
    keyboard = page.context.new_cdp_session(page)

    def strike(key, code, shift=False):
        for kind in ("keyDown", "keyUp"):
            details = {"type": kind, "key": key, "code": code, "modifiers": 8 * shift}
            keyboard.send("Input.dispatchKeyEvent", details)

    click(page, 30)
    point_at(page, 34)
    strike("2", "Digit2", shift=True)  # AZERTY.
    saved = [[0, 30, 0], [30, 34, 1], [34, LENGTH, -1]]
    assert events(page) == saved
    point_at(page, 50)
    strike("é", "Digit2")  # AZERTY without Shift.
    strike("+", "Digit1", shift=True)  # Swiss.
    assert value(page, "editor.view.spanMs") == 2000
    strike("-", "Digit6")  # AZERTY.
    for key, code in [("ArrowLeft", "Numpad4"), ("ArrowDown", "Numpad2"), ("Insert", "Numpad0")]:
        strike(key, code)  # The pad without NumLock.
    assert events(page) == saved and value(page, "[editor.cursor, editor.view.spanMs]") == [
        49,
        3000,
    ]
    strike("3", "Numpad3")
    assert events(page)[2] == [34, 49, 2]
    strike("я", "KeyZ")  # Russian.
    assert events(page) == saved


@pytest.mark.parametrize(("tab", "excerpt_s"), [("browser", 2), ("firefox", 5)], indirect=["tab"])
def test_enter_finishes_no_draft_that_nobody_saw(open_plan, excerpt_s):
    page = open_plan(start_from="I-VT(threshold_deg_s=100)", excerpt_s=excerpt_s)
    if excerpt_s == 5:
        press(page, "Enter")
        expect(page.locator("#message")).to_contain_text("had not been on the screen")
        press(page, "End")
    press_button(page, "3 blink")
    press(page, "Enter")
    expect(page.locator("h1")).to_contain_text("excerpt 2")
    press(page, "Enter", "Enter")
    expect(page.locator("h1")).to_contain_text("excerpt 2, not started")
    expect(page.locator("#progress")).to_contain_text("1 of")
    assert value(page, "editor.armed") is None


@pytest.fixture
def review(lab, served, tab):
    """Three disagreements: 80 to 90, 46 to 50 and 54 to 56."""
    code_everything("ann")
    ben = code_everything("ben", saccade=(46, 56))
    for place in range(3):
        do(ben, place, Label(90, 2), Label(80, 0), Finish())
    return tab(served("review", "--as", "cem").link)


def settled(page):
    events(page)
    return value(page, "editor.excerpt.disagreements.map((found) => found.settled)")


@IN_BOTH_BROWSERS
def test_a_disagreement_stays_selected_on_the_way_to_a_button(review):
    press_button(review, "33 ms, ann: fixation; ben: saccade")
    point_at(review, 85)
    press_button(review, "take ben's", clicks=2)
    assert settled(review) == [False, False, True] and events(review)[2] == [50, 56, 1]
    assert value(review, "editor.selected") == [80, 90]
    click(review, 48)
    point_at(review, 85)
    press(review, "h")
    assert settled(review) == [False, True, True] and events(review)[1] == [48, 56, 1]
    press(review, "z")
    assert value(review, "editor.selected") == [46, 50]


@IN_BOTH_BROWSERS
def test_no_key_changes_what_all_agreed_on_unless_that_is_selected(review):
    agreed = events(review)
    for key in ("3", "Shift+Digit3", "m"):
        point_at(review, 70)
        press(review, key)
        assert settled(review) == [True, False, False] and events(review)[:4] == agreed[:4]
        assert value(review, "editor.excerpt.overruled") == []
        press(review, "z")
    click(review, 20)
    drag(review, 50, 53)
    assert events(review) == agreed
    point_at(review, 70)
    press(review, "o", "r", "3")
    assert events(review)[4] == [56, 80, 2]
    expect(review.locator("#message")).to_contain_text("changed what all annotators agreed on")
    expect(review.locator("#overruled")).to_contain_text("ann: fixation; ben: fixation")


def test_a_running_review_shows_an_excerpt_once_it_is_finished(lab, served, tab):
    gazeforge.plan_annotation(minutes=0.03, shared=1, extend=True)
    code_everything("ann")
    ben = code_everything("ben", saccade=(46, 56))
    do(ben, 3, Label(9, 2))
    page = tab(served("review", "--as", "cem").link)
    expect(page.locator("#progress")).to_have_text("0 of 1 finished")
    do(ben, 3, Finish())
    expect(page.locator("#progress")).to_have_text("0 of 2 finished")
    press(page, "n")
    expect(page.locator("#disagreements")).to_contain_text("ben: blink")


def test_all_annotators_get_one_scale_for_good(lab):
    def scales(name):
        overview = coding_desk(HERE, name).overview()
        return [overview[key] for key in ("centre", "span", "topSpeed")]

    first = scales("ann")
    gazeforge.plan_annotation(minutes=0.1, annotators="cem", extend=True)
    assert scales("ann") == scales("ben") == scales("cem") == first


def test_zoom_centres_on_the_gaze_at_the_cursor_and_a_step_lies_between(open_plan):
    page = open_plan()
    press(page, "Control+ArrowRight", "Alt+ArrowRight", "Shift+ArrowRight")
    assert value(page, "editor.cursor") == 3 + 3 + 7
    gaze = (
        "[editor.excerpt.x, editor.excerpt.y].map((v) => v[editor.excerpt.first + editor.cursor])"
    )
    press(page, "ArrowUp", "ArrowUp", "ArrowUp")
    assert value(page, "editor.view.centre") == value(page, gaze)
    point_at(page, 150)
    reach = value(page, "editor.overview.span") / 8 / 2
    assert value(page, "editor.view.centre") == pytest.approx(value(page, gaze), abs=reach)


def test_long_names_fit_beside_their_lanes(lab, served, tab):
    names = [f"Research assistant of the second floor {letter}" for letter in "AB"]
    folder = Path("named")
    gazeforge.plan_annotation("gaze.csv", folder=folder, minutes=0.1, annotators=names, excerpt_s=2)
    for name in names:
        code_everything(name, folder=folder)
    page = tab(served("review", "--as", "cem", "--folder", folder).link)
    drawn = page.evaluate(
        """async () => {
          const { editor } = await import("./main.js");
          const pen = document.getElementById("labels").getContext("2d");
          const texts = [];
          const fits = (text, x) => x + pen.measureText(text).width < editor.view.left;
          pen.fillText = (text, x) => fits(text, x) && texts.push(text);
          editor.drawLabels();
          return texts.join("");
        }"""
    )
    assert all(name in drawn for name in names)
