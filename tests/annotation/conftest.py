import os
import shutil
import subprocess

import pytest
from helpers import study
from playwright.sync_api import expect

import gazeforge


@pytest.fixture
def lab(tmp_path, monkeypatch):
    """The current folder, with unlabelled synthetic gaze and a plan for two annotators."""
    monkeypatch.chdir(tmp_path)
    table = study(annotators="a").drop(columns=["event_label", "annotator_id"])
    table.assign(data_origin="synthetic").to_csv("gaze.csv", index=False)
    gazeforge.plan_annotation("gaze.csv", minutes=0.1, annotators="ann,ben", excerpt_s=2)
    return tmp_path


@pytest.fixture
def served():
    """Starts `gazeforge annotate` in a process of its own, which has the `link`."""
    started = []

    def start(*arguments, cwd=None, **environment):
        command = [shutil.which("gazeforge"), "annotate", *map(str, arguments), "--no-browser"]
        process = subprocess.Popen(
            command, cwd=cwd, env=os.environ | environment, stdout=subprocess.PIPE, encoding="utf-8"
        )
        started.append(process)
        process.link = next(line for line in process.stdout if line.startswith("http")).strip()
        return process

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture(scope="module")
def firefox(playwright):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs Firefox on the PATH")
    return playwright.firefox.launch(channel="moz-firefox", executable_path=program)


@pytest.fixture
def tab(request):
    """Opens a link. Any script error, and any request to another place, fails the test."""
    browser, troubles = request.getfixturevalue(getattr(request, "param", "browser")), []
    context = browser.new_context(viewport={"width": 1366, "height": 700})

    def open_link(link):
        page = context.new_page()
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("request", lambda r: r.url.startswith((link, "data:")) or troubles.append(r.url))
        page.goto(link)
        expect(page.locator("#cursor")).to_contain_text("after sample")
        return page

    yield open_link
    context.close()
    assert troubles == []
