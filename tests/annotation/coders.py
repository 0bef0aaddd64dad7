"""Scripts that stand in for annotators: at a desk, over HTTP, and in a browser."""

import json
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from helpers import run
from playwright.sync_api import expect

import gazeforge
from gazeforge.annotation.desk import coding_desk
from gazeforge.annotation.edits import Finish, Label
from gazeforge.corpora.simulation import simulate_study
from gazeforge.projects.demo import IMPORT, SPECIFICATION

HERE = Path()
EDITOR = "(await import(new URL('main.js', location))).editor"


def with_exports(root, people=5):
    for name, content in simulate_study(people, 5).items():
        if "/" not in name:
            (root / "exports" / name).write_bytes(content)
    return root


def imported_project(root):
    with_exports(gazeforge.init_project(root, import_options=IMPORT, spec=SPECIFICATION))
    run("dvc", "repro", "import", cwd=root)
    return root


def do(desk, place, *edits, selected=None):
    for edit in edits:
        desk.apply(place, desk.coding(place).revision, edit, selected)


def code_everything(name, saccade=(50, 54), folder=HERE):
    desk = coding_desk(folder, name)
    for place, shown in enumerate(desk.shown):
        edits = Label(saccade[0], 0), Label(saccade[1], 1), Label(len(shown.timestamp_ms), 0)
        if not desk.coding(place).is_finished:
            do(desk, place, *edits, Finish())
    return desk


def place_of(desk, number):
    return [shown.excerpt.id for shown in desk.shown].index(number)


def ask(link, path="", body=None, **headers):
    address = urlsplit(link)
    connection = HTTPConnection(address.netloc)
    path = path if path.startswith("/") else address.path + path
    connection.request("POST" if body else "GET", path, body, headers)
    with connection.getresponse() as response:
        return response.status, response.read()


def state(link, place):
    return json.loads(ask(link, f"excerpts/{place}")[1])


def send(link, place, **edit):
    body = json.dumps({"revision": state(link, place)["revision"], "edit": edit})
    status, answer = ask(link, f"excerpts/{place}", body)
    assert status == 200, answer
    return json.loads(answer)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        expect(page.locator("#saved")).to_have_text("✓ Saved")


def value(page, expression):
    script = f"async () => {{ const editor = {EDITOR}; return JSON.stringify({expression}); }}"
    return json.loads(page.evaluate(script))


def events(page):
    expect(page.locator("#saved")).to_have_text("✓ Saved")
    return value(page, "editor.excerpt.events")


def pixel_of(page, position):
    """A fraction of a position lies inside a sample."""
    whole = int(position)
    pixels = f"[{whole}, {whole + 1}].map((n) => editor.view.pixelOf(editor.excerpt.timeOf(n)))"
    left, right = value(page, pixels)
    return round(left + (position - whole) * (right - left))


def point_at(page, position):
    page.mouse.move(pixel_of(page, position), 250, steps=3)


def click(page, *positions):
    for position in positions:
        point_at(page, position)
        page.mouse.down()
        page.mouse.up()


def drag(page, start, end):
    point_at(page, start)
    page.mouse.down()
    point_at(page, end)
    page.mouse.up()


def press_button(page, name, clicks=1):
    """Travel there across the plot, as a hand does."""
    box = page.get_by_role("button", name=name).first.bounding_box()
    middle = round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)
    page.mouse.move(*middle, steps=12)
    page.mouse.click(*middle, click_count=clicks)
