"""Hand labels outlive whatever Git, DVC and a killed server do, and an upgrade too."""

import json
import random
import shutil
from pathlib import Path

import pandas as pd
import pytest
from coders import (
    HERE,
    ask,
    code_everything,
    do,
    imported_project,
    place_of,
    send,
    state,
    with_exports,
)
from helpers import commit, run, set_params, share

import gazeforge
from gazeforge.annotation.desk import coding_desk
from gazeforge.annotation.edits import Finish, Label
from gazeforge.evidence.tracking import VERSIONS_KEPT
from gazeforge.projects.demo import IMPORT, SPECIFICATION

PLAN = {"minutes": 0.1, "annotators": "ann,ben", "excerpt_s": 1.5, "shared": 0.5}
PULL = "dvc", "pull", "--with-deps", "import"
CLASSES = ["fixation", "saccade", "blink", "undefined", "uncoded"]


@pytest.fixture(scope="module")
def _planned(tmp_path_factory):
    root = imported_project(tmp_path_factory.mktemp("planned") / "study")
    gazeforge.plan_annotation(folder=root, **PLAN)
    return root


@pytest.fixture
def clones(_planned, tmp_path):
    """A project for each annotator. They share a Git remote and a DVC remote."""
    ann = shutil.copytree(_planned, tmp_path / "ann")
    share(ann, tmp_path / "unused", tmp_path / "storage")
    run("git", "clone", "--bare", ann, tmp_path / "origin")
    run("git", "remote", "add", "origin", tmp_path / "origin", cwd=ann)
    run("git", "push", "-u", "origin", "HEAD", cwd=ann)
    run("git", "clone", tmp_path / "origin", tmp_path / "ben")
    run(*PULL, cwd=tmp_path / "ben")
    return {"ann": ann, "ben": tmp_path / "ben"}


def on_disk(root, name):
    """Each excerpt's classes and their samples, read without the package."""
    path, found = root / f"labels/{name}.csv", {}
    samples = pd.read_parquet(root / "data/samples.parquet").drop_duplicates(
        ["trial_id", "timestamp_ms"]
    )
    for row in pd.read_csv(path).itertuples() if path.exists() else ():
        times = samples.loc[samples["trial_id"] == row.trial_id, "timestamp_ms"]
        count = times.between(row.start_ms - 0.01, row.end_ms + 0.01).sum()
        found.setdefault(row.excerpt, []).append((row.event_label, count))
    return found


def exchange(root):
    run("git", "add", "-A", cwd=root)
    run("git", "commit", "--allow-empty", "-m", "Code on", cwd=root)
    run("git", "pull", "--no-rebase", "--no-edit", cwd=root)  # A conflict would fail here.
    run("git", "push", cwd=root)


def test_every_saved_edit_can_be_had_back(clones, served):
    chance, servers, saved = random.Random(1), {}, {"ann": {}, "ben": {}}

    def code(name):
        if name not in servers:
            if not (clones[name] / "data/samples.parquet").exists():
                run("dvc", "pull", "data/samples.parquet", cwd=clones[name])
            servers[name] = served("serve", "--as", name, cwd=clones[name])
        for _ in range(chance.randint(1, 4)):
            place, position = chance.randrange(4), chance.randint(1, 90)
            link = servers[name].link
            before = state(link, place)
            number = before["ids"][place]
            assert number not in saved[name] or as_rows(before) == saved[name][number]
            edit = {"type": "label", "position": position, "code": chance.randrange(3)}
            saved[name][number] = as_rows(send(link, place, **edit))

    def as_rows(answer):
        return [(CLASSES[code], stop - first) for first, stop, code in answer["events"]]

    def kill(name):
        if name in servers:
            servers[name].kill()
            servers.pop(name).wait()

    def shell(line):
        return lambda name: run("bash", "-c", line, cwd=clones[name], check=False)

    hazards = [
        kill,
        lambda name: exchange(clones[name]),
        shell("git add -A && git commit -m Code"),
        shell("dvc push"),
        shell("dvc pull --force"),
        shell("git checkout . && dvc checkout --force"),
        shell("git stash --include-untracked && dvc checkout --force"),
        shell("git clean -fdx"),
    ]
    steps = [(step, name) for step in hazards for name in clones]
    for hazard, name in chance.sample(steps, len(steps)):
        code(name)
        hazard(name)

    for name, root in clones.items():
        kill(name)
        run("git", "clean", "-fdx", cwd=root)
        run("gazeforge", "annotate", "restore", cwd=root)
        run("dvc", "push", f"labels/{name}.csv", cwd=root)
        exchange(root)
    run("git", "clone", root.with_name("origin"), fresh := root.with_name("fresh"))
    run(*PULL, cwd=fresh)
    assert {name: on_disk(fresh, name) for name in clones} == saved
    assert ".csv\n" not in run("git", "log", "--all", "--name-only", cwd=fresh).stdout


def test_a_plain_push_takes_the_labels_to_verified_evidence_elsewhere(cli, clones):
    ann, ben = clones.values()
    for name, root in clones.items():
        code_everything(name, saccade=(50, 54 + (name == "ben")), folder=root)
        run("dvc", "push", cwd=root)
        exchange(root)
    exchange(ann)
    run(*PULL, cwd=ann)
    assert on_disk(ann, "ben") == on_disk(ben, "ben") != {}
    set_params(ann, annotator="ann", ivt_threshold_deg_s=100, n_splits=3, models="[I-VT]")
    run("dvc", "repro", cwd=ann)
    run("dvc", "push", cwd=ann)
    exchange(ann)
    exchange(ben)
    unpulled = cli("verify", ben, "--recompute").out
    assert "dvc pull" in unpulled and "FAILED" not in unpulled
    run("dvc", "pull", cwd=ben)
    assert gazeforge.verify(ben, strict=True, recompute=True)
    do(coding_desk(ben, "ben"), 0, Label(9, 2), Finish())
    assert not gazeforge.verify(ben)


def test_labels_from_another_computer_are_not_dropped(clones, monkeypatch, tmp_path):
    desktop, laptop = clones.values()
    do(coding_desk(desktop, "ann"), 0, Label(9, 2))
    run("dvc", "push", cwd=desktop)
    exchange(desktop)
    exchange(laptop)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "laptop"))
    with pytest.raises(gazeforge.GazeForgeError, match=r'dvc pull ".*ann\.csv"'):
        coding_desk(laptop, "ann")
    run("dvc", "pull", "labels/ann.csv", cwd=laptop)
    assert coding_desk(laptop, "ann").coding(0).events[0] == (0, 9, 2)


def test_one_annotator_on_two_computers_loses_no_finished_excerpt(clones, monkeypatch, tmp_path):
    desktop, laptop = clones.values()
    do(coding_desk(desktop, "ann"), 0, Label(91, 2), Finish())
    run("dvc", "push", cwd=desktop)
    exchange(desktop)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "laptop"))
    desk = coding_desk(laptop, "ann")  # She has forgotten to pull.
    do(desk, 0, Label(5, 0))
    do(desk, 1, Label(91, 1), Finish())
    commit(laptop)
    assert "CONFLICT" in run("git", "pull", "--no-rebase", cwd=laptop, check=False).stdout
    with pytest.raises(gazeforge.GazeForgeError, match=r"--theirs.*annotate restore"):
        coding_desk(laptop, "ann")
    run("git", "checkout", "--theirs", "labels/ann.csv.dvc", cwd=laptop)
    run(*PULL, cwd=laptop)
    run("gazeforge", "annotate", "restore", cwd=laptop)
    assert sorted(on_disk(laptop, "ann").values()) == [[("blink", 91)], [("saccade", 91)]]


def test_what_is_written_by_hand_outlasts_a_checkout_and_a_spreadsheet_left_open(cli, lab):
    desk, path = code_everything("ann"), Path("labels/ann.csv")
    committed, left_open = path.read_bytes(), pd.read_csv(path, parse_dates=["saved_at"])
    left_open.replace("saccade", "blink").assign(note="first").to_csv(path, index=False)
    coding_desk(HERE, "ann")
    path.write_bytes(committed)
    assert "3 excerpts brought back" in cli("annotate", "restore").out
    assert pd.read_csv(path).query("note == 'first'")["event_label"].tolist().count("blink") == 3

    left_open.assign(remark="second").to_csv(path, index=False)
    do(desk, 0, Label(9, 1))
    saved = pd.read_csv(path)
    assert saved["remark"].count() == saved["note"].count() == 9 and "blink" in {
        *saved["event_label"]
    }


def test_the_cache_keeps_committed_versions_and_not_one_for_each_click(clones):
    root, cache = clones["ann"], clones["ann"] / ".dvc/cache"
    desk, before = coding_desk(root, "ann"), len(list(cache.rglob("*/md5/*/*")))
    do(desk, 0, Label(1, 2))
    commit(root)
    committed = (root / "labels/ann.csv").read_bytes()
    do(desk, 0, *(Label(position, position % 2) for position in range(2, 80)))
    assert len(list(cache.rglob("*/md5/*/*"))) == before + VERSIONS_KEPT + 1
    run("git", "checkout", ".", cwd=root)
    run("dvc", "checkout", "labels/ann.csv", cwd=root)
    assert (root / "labels/ann.csv").read_bytes() == committed


def test_a_file_that_is_copied_in_is_tracked_too(clones):
    code_everything("ben", folder=clones["ben"])
    shutil.copy(clones["ben"] / "labels/ben.csv", clones["ann"] / "labels")
    run("dvc", "repro", "import", cwd=clones["ann"])
    assert (clones["ann"] / "labels/ben.csv.dvc").exists()
    assert run("dvc", "status", "--quiet", "import", cwd=clones["ann"]).returncode == 0


def test_restore_needs_nothing_but_the_journal(cli, lab, tmp_path_factory):
    code_everything("ann")
    plan = Path("annotation/plan.json").read_bytes()
    gazeforge.plan_annotation(minutes=0.1, extend=True)
    desk = code_everything("ann")
    whole = {
        path: path.read_bytes() for path in map(Path, ["annotation/plan.json", "labels/ann.csv"])
    }
    with desk.store.file.journal.path.open("ab") as journal:
        journal.write(b'\n{"excerpt": {"partici')  # The power failed.

    Path("annotation/plan.json").write_bytes(plan)
    assert "annotate restore" in cli("annotate", "serve", "--as", "ann", "--no-browser").err
    assert "plan.json: brought back" in cli("annotate", "restore").out
    for folder in ("annotation", "labels"):
        shutil.rmtree(folder)
    Path("gaze.csv").unlink()
    assert "6 excerpts brought back" in cli("annotate", "restore").out
    assert {path: path.read_bytes() for path in whole} == whole
    assert "has every saved edit" in cli("annotate", "restore").out

    clone = tmp_path_factory.mktemp("clone")
    shutil.copytree("annotation", clone / "annotation")
    cli("annotate", "restore", "--folder", clone)
    assert (clone / "labels/ann.csv").read_bytes() == whole[Path("labels/ann.csv")]


def test_a_project_half_coded_with_the_second_release_carries_on(
    cli, second_release, served, tmp_path
):
    root, old = tmp_path / "study", {"PYTHONPATH": str(second_release.package.parent)}
    settings = {
        "annotator": "consensus",
        "ivt_threshold_deg_s": 100,
        "n_splits": 2,
        "models": ["I-VT"],
    }
    options = {"import_options": IMPORT, "spec": SPECIFICATION, "settings": settings}
    run(
        "python",
        "-c",
        f"import gazeforge; gazeforge.init_project('study', **{options})",
        cwd=tmp_path,
        **old,
    )
    run("dvc", "repro", "import", cwd=with_exports(root), **old)
    flags = [f"--{name.replace('_', '-')}={given}" for name, given in PLAN.items()]
    run("gazeforge", "annotate", "plan", *flags, cwd=root, **old)
    orders = json.loads((root / "exports/annotation/plan.json").read_bytes())["orders"]
    for name, end in ("ann", 54), ("ben", 58):
        link = served("serve", "--as", name, cwd=root, **old).link
        for place, number in enumerate(orders[name]):
            send(link, place, type="label", position=50, code=0)
            if number <= 4:  # Two shared excerpts, and one of each annotator's own.
                send(link, place, type="label", position=end, code=1)
                send(link, place, type="label", position=state(link, place)["length"], code=0)
                send(link, place, type="finish")
    link = served("review", "--as", "cem", cwd=root, **old).link
    for place in range(2):
        send(link, place, type="halve")
        send(link, place, type="finish")
    run("dvc", "repro", cwd=root, **old)
    commit(root)
    before = {path.name: path.read_bytes() for path in (root / "exports/labels").iterdir()}
    assert len(before) == 3 and "FAILED" not in cli("verify", root, "--recompute").out
    assert gazeforge.list_disagreements(root / "exports")["settled"].all()

    link = served("serve", "--as", "ann", "--folder", "exports", cwd=root).link
    assert ask(link, "overview")[0] == 200
    assert {path.name: path.read_bytes() for path in root.glob("labels/*.csv")} == before
    assert not list(root.glob("exports/*/*"))
    run("bash", "-c", "git checkout . && git clean -fdx -e .dvc/cache && dvc checkout", cwd=root)
    run("gazeforge", "annotate", "restore", cwd=root)
    assert {path.name: path.read_bytes() for path in root.glob("labels/*.csv")} == before

    for name in orders:
        code_everything(name, folder=root)
    run("dvc", "repro", cwd=root)
    clone = share(root, tmp_path / "clone", tmp_path / "storage")
    run("dvc", "pull", cwd=clone)
    assert gazeforge.verify(clone, strict=True, recompute=True)
    labels = pd.read_parquet(clone / "data/samples.parquet").query("event_label == 'saccade'")
    saccades = {"ann": 4 * 4, "ben": 3 * 8 + 4, "consensus": 2 * 6 + 3 * 4 + 8}
    assert labels["annotator_id"].value_counts().to_dict() == saccades

    ann = coding_desk(root, "ann")
    do(ann, place_of(ann, 1), Label(9, 2), Finish())
    assert "are not those that it settled" in run("dvc", "repro", cwd=root, check=False).stderr
    assert not gazeforge.list_disagreements(root)["settled"].all()
