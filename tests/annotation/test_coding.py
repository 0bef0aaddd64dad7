"""Edits, the file that they are saved to, and what becomes of it in an analysis."""

import os
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from coders import HERE, code_everything, do
from helpers import QUICK, SPEC, replace_text
from hypothesis import given
from hypothesis import strategies as st

import gazeforge
from gazeforge import GazeForgeError
from gazeforge.annotation import edits
from gazeforge.annotation.coding import Coding
from gazeforge.annotation.desk import Redo, Undo, coding_desk
from gazeforge.annotation.edits import Finish, Halve, Label, edited

LETTERS = "FSB."


def of(text):
    return Coding(np.array([-1 if c == "." else LETTERS.index(c) for c in text], dtype=np.int8))


def as_text(own):
    return "".join(LETTERS[code] for code in own.codes)


@pytest.mark.parametrize(
    ("before", "edit", "after"),
    [
        ("FF....", Label(5, 1), "FFSSS."),
        ("SFFFFS", Label(3, 2), "SBBFFS"),
        ("FFSSFF", edits.Relabel(3, 2), "FFBBFF"),
        ("FFFFSS", edits.Split(1), "F...SS"),
        ("FFSSFF", edits.Merge(2), "FFFFFF"),
        ("SSFFBB", edits.Merge(0), "FFFFBB"),
        ("..SSFF", edits.Merge(2), "..FFFF"),
        ("FFSSFF", edits.Clear(3), "FF..FF"),
        ("FFSSFF", edits.Move(4, 1), "FFSSSF"),
        ("FFSSFF", edits.Move(1, 9), "FFFSFF"),
        ("FFSSFF", edits.Move(2, -9), "FSSSFF"),
    ],
)
def test_each_edit(before, edit, after):
    assert as_text(edited(of(before), edit, 3, {})) == after


@pytest.mark.parametrize("edit", [edits.Relabel(4, 2), edits.Merge(4), edits.Clear(4)])
def test_what_has_no_label_is_no_event(edit):
    with pytest.raises(GazeForgeError, match="no label here"):
        edited(of("FFS..."), edit, 3, {})


def test_a_change_takes_the_finished_mark_off():
    finished = edited(of("FFSSFF"), Finish(), 3, {})
    assert edited(finished, edits.Relabel(0, 0), 3, {}).is_finished
    assert not edited(finished, edits.Merge(2), 3, {}).is_finished


@pytest.mark.parametrize(
    ("edit", "selected", "after"),
    [
        (Halve(), None, "FFFSSSSFFF..FF"),
        (Halve(), slice(1, 5), "FFFSSS..FF..FF"),
        (edits.Adopt("a"), slice(10, 12), "F....S..FFBBFF"),
        (edits.Relabel(0, 2), slice(6, 8), "F....SBBFF..FF"),
        (edits.Merge(0), slice(6, 8), "F....SSSFF..FF"),
        (Label(3, 1), slice(1, 5), "FSS..S..FF..FF"),
    ],
)
def test_in_a_review_only_the_selection_changes(edit, selected, after):
    opinions = {"a": of("FFFFFSSSFFBBFF"), "b": of("FSSSSSFFFFFFFF")}
    assert as_text(edited(of("F....S..FF..FF"), edit, 3, opinions, selected)) == after
    with pytest.raises(GazeForgeError, match="outside what is selected"):
        edited(of("F....S..FF..FF"), Label(10, 2), 3, opinions, slice(10, 12))


NUMBERS = st.integers(-3, 130)
EDITS = st.one_of(
    *(st.builds(kind, NUMBERS, st.integers(-1, 4)) for kind in (Label, edits.Relabel)),
    *(st.builds(kind, NUMBERS) for kind in (edits.Split, edits.Merge, edits.Clear)),
    st.builds(edits.Move, NUMBERS, st.integers(-200, 200)),
    st.sampled_from([Finish(), Halve(), Undo(), Redo()]),
)


def test_any_edits_are_refused_or_read_back_and_can_all_be_undone(lab):
    @given(st.lists(EDITS, max_size=8))
    def check(made):
        shutil.rmtree(
            next(Path(os.environ["XDG_DATA_HOME"]).glob(f"*/journals/{lab.name}-*")),
            ignore_errors=True,
        )
        Path("labels/ann.csv").unlink(missing_ok=True)
        desk = coding_desk(HERE, "ann")
        for edit in made:
            before = desk.coding(0).revision
            try:
                do(desk, 0, edit)
            except GazeForgeError:
                assert desk.coding(0).revision == before
        assert coding_desk(HERE, "ann").coding(0).revision == desk.coding(0).revision
        Path("labels/ann.csv").unlink(missing_ok=True)  # The journal alone gives the same.
        assert coding_desk(HERE, "ann").coding(0).revision == desk.coding(0).revision
        with pytest.raises(GazeForgeError, match="nothing to undo"):
            do(desk, 0, *[Undo()] * 9)
        assert set(desk.coding(0).codes) == {-1}

    check()


def imported(gaze="gaze.csv"):
    return gazeforge.import_recordings(gaze, labels="labels")


def test_only_finished_excerpts_are_imported_and_exactly_where_they_lie(lab):
    desk = code_everything("ann")
    do(desk, 1, edits.Split(60))
    do(coding_desk(HERE, "ben"), 0, Label(9, 0))
    found = imported()
    coded = found.data.query("event_label != 'uncoded'")
    assert set(coded["annotator_id"]) == {"ann"} and set(coded["data_origin"]) == {"synthetic"}
    assert len(coded) == 2 * 122 and "ann: 1 excerpt left out" in " ".join(found.notes)
    first = desk.shown[0]
    own = coded[coded["trial_id"] == first.excerpt.trial_id]
    assert own.query("event_label == 'saccade'")["timestamp_ms"].tolist() == list(
        first.timestamp_ms[50:54]
    )


def test_labels_are_refused_on_other_samples_and_survive_a_spreadsheet(lab):
    code_everything("ann")
    before, path = imported().data["event_label"], Path("labels/ann.csv")
    pd.read_csv(path).to_csv(path, sep=";", decimal=",", index=False, encoding="utf-8-sig")
    assert imported().data["event_label"].equals(before)
    assert coding_desk(HERE, "ann").statuses() == ["finished"] * 3
    gaze = pd.read_csv("gaze.csv")
    gaze.assign(x_px=gaze["x_px"] + 1).to_csv("gaze.csv", index=False)
    for step in (imported, lambda: coding_desk(HERE, "ann")):
        with pytest.raises(GazeForgeError, match="other samples than were coded"):
            step()


def test_a_labs_own_columns_stay_with_their_events(lab):
    desk, path = code_everything("ann"), Path("labels/ann.csv")
    table = pd.read_csv(path).assign(**{"My note": "", "Checked": ""})
    row = table.index[table["excerpt"] == desk.shown[0].excerpt.id][1]
    table.loc[row, "My note"] = "007, or =a blink?"
    table.to_csv(path, sep=";", decimal=",", index=False, encoding="utf-8-sig")

    def noted():
        saved = pd.read_csv(path, dtype=str).dropna(subset="My note")
        assert "Checked" in saved
        return saved[["event_label", "My note"]].to_numpy().tolist()

    do(desk, 1, edits.Merge(51))
    do(desk, 0, edits.Move(54, 20), edits.Move(50, 3))
    assert noted() == [["saccade", "007, or =a blink?"]]
    do(desk, 0, edits.Merge(60))
    assert noted() == [["fixation", "007, or =a blink?"]]
    do(desk, 0, Undo())
    assert noted() == [["saccade", "007, or =a blink?"]]


@pytest.mark.parametrize("is_from_release_2", [False, True])
@pytest.mark.parametrize("copy", ["ann (1).csv", "ann - Copy.csv", "ben.csv", "consensus.csv"])
def test_a_copy_never_counts_as_another_annotator(cli, lab, copy, is_from_release_2):
    code_everything("ann")
    code_everything("ben", saccade=(40, 44))
    bens, table = Path("labels/ben.csv").read_bytes(), pd.read_csv("labels/ann.csv")
    if is_from_release_2:
        table = table.drop(columns=["annotator_id", "begun_at", "saved_at", "settles"])
    table.to_csv(Path("labels", copy), index=False)
    with pytest.raises(GazeForgeError, match=re.escape(copy)):
        imported()
    if copy == "ben.csv":
        for command in ("serve", "--as", "ben"), ("review",):
            assert "ben.csv" in cli("annotate", *command, "--no-browser").err
        assert cli("annotate", "restore").code == 0
        assert Path("labels/ben.csv").read_bytes() == bens


def test_a_caller_may_rename_an_annotator_but_not_count_one_twice(lab):
    code_everything("ann")
    found = gazeforge.import_recordings("gaze.csv", labels={"A": "labels/ann.csv"})
    assert [row["annotator"] for row in found.annotators] == ["A"]
    with pytest.raises(GazeForgeError, match="the same annotator's labels"):
        gazeforge.import_recordings("gaze.csv", labels=dict.fromkeys("AB", "labels/ann.csv"))


def test_a_damaged_file_is_refused_and_not_written_over(lab):
    desk, path = code_everything("ann"), Path("labels/ann.csv")
    revision = desk.coding(0).revision
    replace_text(path, "saccade", "sacade")
    damaged = path.read_bytes()
    with pytest.raises(GazeForgeError, match="no class sacade"):
        desk.apply(0, revision, Label(5, 1))
    assert path.read_bytes() == damaged


def test_two_servers_keep_each_others_work(lab):
    one, two = (coding_desk(HERE, "ann") for _ in range(2))
    stale = two.coding(0).revision
    do(one, 0, Label(9, 0))
    do(two, 1, Label(7, 1))
    with pytest.raises(GazeForgeError, match="another tab"):
        two.apply(0, stale, Label(20, 1))
    assert [one.coding(place).events[0] for place in (0, 1)] == [(0, 9, 0), (0, 7, 1)]


def test_starting_from_a_detector_shows_in_every_report(cli, lab):
    detector = "I-VT(threshold_deg_s=100)"
    options = {"minutes": 0.2, "annotators": "ann,ben", "excerpt_s": 2, "start_from": detector}
    gazeforge.plan_annotation("gaze.csv", folder="drafted", **options)
    desk, other = (coding_desk(Path("drafted"), name) for name in ("ann", "ben"))
    shown = desk.shown[0]
    is_fast = shown.samples.speed()[shown.rows] > 100
    assert ((desk.coding(0).codes == 1) == is_fast)[1:].all() and is_fast.any()
    for place in range(6):
        do(desk, place, Finish())
        do(other, place, Finish())
    table = gazeforge.import_recordings("gaze.csv", labels="drafted/labels").data
    result = gazeforge.run_benchmark((table, SPEC), models="I-VT", annotator="ann", **QUICK)
    assert result["benchmark"]["annotation_origin"] == "algorithm-then-corrected"
    assert result["protocol"]["source"]["coding"]["started_from"] == [detector]
    report = gazeforge.freeze_benchmark_report(result, "report.json")
    assert f"that favours {detector}" in " ".join(cli("show", report).out.split())

    agreement = gazeforge.run_native_event_agreement(table, SPEC)
    assert "inflates their agreement" in " ".join(agreement["protocol"]["limits"])
    assert agreement["metrics"]["all_labels"]["cohen_kappa_ci"] is None  # Two people are shared.
    report = gazeforge.freeze_benchmark_report(agreement, "agreement.json")
    assert cli("report", report, "--output", "site").code == 0
    pages = " ".join(page.read_text("utf-8") for page in Path("site").rglob("*.html"))
    for text in (pages, " ".join(cli("show", report).out.split())):
        assert "inflates their agreement" in text and "fewer than 5 participants in common" in text
        assert not re.search("Brackets|Intervals are", text) and "Quote these" not in text
