"""What a consensus holds, how it follows the annotators, and how it is analysed."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from coders import HERE, code_everything, do, place_of
from helpers import QUICK, SPEC, study

import gazeforge
from gazeforge import GazeForgeError
from gazeforge.annotation.desk import coding_desk
from gazeforge.annotation.edits import Adopt, Finish, Halve, Label, Merge, Move, Relabel
from gazeforge.annotation.review import review_desk
from gazeforge.rendering.methods import methods
from gazeforge.schema.stored import read_report

HUMANS = SPEC | {"annotation_origin": "human-manual", "human_annotator_count": 3}
OPTIONS = {**QUICK, "models": "I-VT", "annotator": "consensus"}


def imported():
    return gazeforge.import_recordings("gaze.csv", labels="labels")


def settle_everything():
    desk = review_desk(HERE, "cem")
    for place in range(len(desk.shown)):
        do(desk, place, Halve(), Finish())
    return desk


@pytest.fixture
def settled(lab):
    """Each has three excerpts of 122 samples. They share the first, which is settled."""
    code_everything("ann")
    code_everything("ben", saccade=(46, 56))
    return settle_everything()


def test_a_review_lists_what_differs_and_leaves_the_annotators_files(lab):
    ann = code_everything("ann")
    with pytest.raises(GazeForgeError, match="nothing to review"):
        gazeforge.list_disagreements()
    code_everything("ben", saccade=(54, 57))
    listed = gazeforge.list_disagreements()
    assert listed["labels"].tolist() == [
        "ann: saccade (4), fixation (3); ben: fixation (4), saccade (3)"
    ]
    assert not Path("labels/consensus.csv").exists()
    desk, original = review_desk(HERE, "cem"), ann.store.file.path.read_bytes()
    do(desk, 0, Adopt("ben"), selected=slice(50, 57))
    assert desk.coding(0).events[1] == (54, 57, 1)
    assert gazeforge.list_disagreements()["settled"].all()
    assert ann.store.file.path.read_bytes() == original


def test_a_later_change_reopens_only_what_it_touches(settled):
    ann = coding_desk(HERE, "ann")
    do(ann, place_of(ann, 1), Label(100, 2), Label(90, 0))
    with pytest.raises(GazeForgeError, match=r"excerpt 1 .* are not those that it settled"):
        imported()
    settled.refresh()
    assert settled.statuses() == ["waiting for an annotator"]
    do(ann, place_of(ann, 1), Finish())
    with pytest.raises(GazeForgeError, match=r"excerpt 1 .* are not those that it settled"):
        imported()
    with pytest.raises(GazeForgeError, match="Reload"):  # The reviewer has not seen the change.
        do(settled, 0, Finish())
    listed = gazeforge.list_disagreements().set_index("labels")["settled"]
    assert not listed["ann: blink; ben: fixation"] and settled.statuses() == ["partly coded"]
    assert settled.coding(0).events[:2] == [(0, 48, 0), (48, 55, 1)]
    do(settled, 0, Adopt("ann"), selected=slice(90, 100))
    do(settled, 0, Halve(), Finish(), selected=slice(54, 56))
    counts = imported().data.query("annotator_id == 'consensus'")["event_label"].value_counts()
    assert counts["blink"] == 10


def test_a_running_review_takes_in_new_excerpts_and_needs_no_visit_where_all_agree(settled):
    gazeforge.plan_annotation(minutes=0.066, shared=1, extend=True)
    desk = review_desk(HERE, "cem")
    for name in ("ann", "ben"):
        code_everything(name)
    seconds = {row["annotator"]: row["coded_seconds"] for row in imported().annotators}
    assert seconds["consensus"] == pytest.approx(2 * 7, rel=0.02)  # 1 settled, 4 single, 2 agreed.
    desk.refresh()
    assert desk.statuses() == ["finished"] * 3
    reviewers = pd.read_csv("labels/consensus.csv").groupby("excerpt")["settled_by"].count()
    assert reviewers.tolist() == [3, 0, 0]


def test_overruling_all_annotators_shows_and_lasts(settled):
    do(settled, 0, Relabel(0, 2), Finish(), selected=slice(60, 70))
    [overruled] = review_desk(HERE, "cem").state(0)["overruled"]
    assert (overruled["first"], overruled["stop"]) == (60, 70)
    ben = coding_desk(HERE, "ben")
    do(ben, place_of(ben, 1), Move(46, 4), Move(56, -2), Finish())  # Now he agrees with ann.
    desk = review_desk(HERE, "cem")
    assert (60, 70, 2) in desk.coding(0).events and desk.statuses() == ["partly coded"]


def test_a_newcomer_reopens_only_where_they_bring_a_new_opinion(settled):
    gazeforge.plan_annotation(minutes=0.03, annotators="dan", extend=True)
    dan = code_everything("dan")
    assert gazeforge.list_disagreements()["settled"].all() and imported().annotators
    do(dan, place_of(dan, 1), Label(100, 2), Label(90, 0), Finish())
    assert gazeforge.list_disagreements()["settled"].tolist() == [False, True, True]


def test_a_copy_of_the_consensus_is_refused(settled):
    shutil.copy("labels/consensus.csv", "labels/consensus-old.csv")
    with pytest.raises(GazeForgeError, match=r"consensus-old\.csv: it holds the labels of 'cons"):
        imported()


@pytest.mark.parametrize("has_third", [False, True])
def test_as_the_reference_it_has_all_coded_excerpts_and_no_second(cli, settled, has_third):
    if has_third:
        gazeforge.plan_annotation(minutes=0.03, annotators="dan", extend=True)
        code_everything("dan")
        settle_everything()
    imported().data.to_parquet("table.parquet")
    options = OPTIONS | {"n_splits": 5}
    suite = gazeforge.run_native_event_suite("table.parquet", HUMANS, "suite", **options).reports
    protocol, metrics = suite["primary"]["protocol"], suite["primary"]["metrics"]
    assert [(row["model"], row["n"]) for row in metrics["pooled"]] == [
        ("I-VT", 122 * (5 + has_third))
    ]
    assert protocol["second_annotator"] is None and "other_annotators" not in metrics
    assert suite["annotator-sensitivity"]["protocol"]["second_annotator"] == "ben"
    assert "consensus" not in suite["agreement"]["protocol"]["annotators"]
    assert gazeforge.verify("suite", strict=True, recompute=True, data=["table.parquet"])
    single = f"{8 + 2 * has_third} s were coded by one annotator alone"
    assert single in " ".join(protocol["limits"])
    assert single in " ".join(cli("show", "suite/primary.json").out.split())
    with pytest.raises(GazeForgeError, match="no independent second"):
        gazeforge.run_benchmark(("table.parquet", HUMANS), second_annotator="ann", **OPTIONS)
    with pytest.raises(GazeForgeError, match="no independent annotator"):
        pair = {"left_annotator": "ann", "right_annotator": "consensus"}
        gazeforge.run_native_event_agreement("table.parquet", HUMANS, **pair)


def test_an_unsettled_excerpt_is_left_out_and_the_report_says_so(settled):
    do(settled, 0, Merge(0), selected=slice(46, 50))
    found = imported()
    assert "consensus: 1 excerpt left out" in " ".join(found.notes)
    limits = gazeforge.run_benchmark((found.data, HUMANS), **OPTIONS)["protocol"]["limits"]
    assert "2 s with unsettled disagreements were left out" in " ".join(limits)


@pytest.mark.parametrize("n_splits", [3, 5])
def test_every_fold_holds_labels_of_the_reference(tmp_path, n_splits):
    table = study(9, 100).query("annotator_id == 'b' or participant_id in ['p0', 'p3', 'p6']")
    table.to_parquet(path := tmp_path / "table.parquet")
    options = OPTIONS | {"annotator": "a", "n_splits": n_splits, "models": "RandomForest"}
    result = gazeforge.run_benchmark((path, SPEC), **options)
    folds = result["protocol"]["fold_participants"]
    assert [len({"p0", "p3", "p6"} & set(fold)) for fold in folds] == [1, 1, 1]
    report = gazeforge.freeze_benchmark_report(result, tmp_path / "report.json")
    assert gazeforge.verify(report, strict=True, recompute=True, data=[path])
    assert "3 participants were held out in 3 folds" in methods(read_report(report), "")[0]
