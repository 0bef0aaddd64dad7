"""What the server answers, over real HTTP on loopback."""

import json
from pathlib import Path

import psutil
import pytest
from coders import HERE, ask
from helpers import contents

from gazeforge.annotation.desk import coding_desk
from gazeforge.annotation.edits import Finish, Label


def test_strangers_and_bad_requests_get_nothing_and_change_nothing(lab, served):
    server = served("serve", "--as", "ann")
    link, before = server.link, contents(lab)
    listening = [own.laddr.ip for own in psutil.Process(server.pid).net_connections()]
    assert listening == ["127.0.0.1"]
    revision = json.loads(ask(link, "excerpts/0")[1])["revision"]

    def edit(**details):
        return json.dumps({"revision": revision, "edit": details})

    sound = edit(type="label", position=5, code=0)
    refusals = [
        (403, "/overview", None, {}),
        (403, "/wrong/overview", None, {}),
        (403, "/%C3%A9/excerpts/0", sound, {}),
        (400, "overview", None, {"Host": "example.org"}),
        (403, "excerpts/0", sound, {"Origin": "http://example.org"}),
        (403, "excerpts/0", sound, {"Origin": "http://127.0.0.1:1"}),
        (403, "excerpts/0", sound, {"Origin": "null"}),
        (404, "excerpts/3", None, {}),
        (404, "..%2Fserver.py", None, {}),
        (404, "../../gaze.csv", None, {}),
        (400, "excerpts/0", "{", {}),
        (400, "excerpts/0", b"\xff", {}),
        (400, "excerpts/0", edit(type="erase"), {}),
        (400, "excerpts/0", edit(type="label", position=10**30, code=0), {}),
        (400, "excerpts/0", edit(type="label", position=5, code=9), {}),
        (400, "excerpts/0", edit(type="adopt", annotator="ben"), {}),
        (400, "excerpts/0", edit(type="finish"), {}),
        (409, "excerpts/0", sound.replace(revision, "old"), {}),
        (409, "excerpts/0", sound.replace("{", '{"excerpt": 99,', 1), {}),
        (400, "excerpts/0", sound.replace("{", '{"selected": [-4, 999],', 1), {}),
        (413, "excerpts/0", sound + " " * 5000, {}),
    ]
    for expected, path, body, headers in refusals:
        status, answer = ask(link, path, body, **headers)
        assert (status, list(json.loads(answer))) == (expected, ["error"]), (path, body)
    assert contents(lab) == before
    assert ask(link, "excerpts/0", sound)[0] == 200


def test_an_annotator_is_sent_the_same_whatever_anyone_else_has_said(lab, served):
    def everything():
        link = served("serve", "--as", "ann").link
        paths = [f"excerpts/{place}{part}" for place in range(3) for part in ("", "/samples")]
        return [ask(link, path) for path in ("overview", *paths)]

    before, desk = everything(), coding_desk(HERE, "ben")
    for place in range(3):
        for edit in (Label(122, 1), Finish()):
            desk.apply(place, desk.coding(place).revision, edit)
    head, *rows = Path("gaze.csv").read_text().splitlines()
    labelled = [f"{head},event_label,vendor_event", *(f"{row},blink,blink" for row in rows)]
    Path("gaze.csv").write_text("\n".join(labelled))
    assert everything() == before and not any(b"ben" in body for _, body in before[:2])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["serve", "--as", "cem"], "has excerpts for ann, ben"),
        (["serve", "--as", "ann", "--folder", "elsewhere"], "There is no plan"),
        (["serve", "--as", "ann", "--table", "gone.csv"], "dvc repro import"),
    ],
)
def test_it_does_not_start_without_what_it_needs(cli, lab, arguments, cause):
    done = cli("annotate", *arguments, "--no-browser")
    assert done.code == 1 and cause in done.err
