"""Planning what is coded."""

import json
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import replace_text, study

from gazeforge import GazeForgeError, plan_annotation
from gazeforge.samples.geometry import GEOMETRY_COLUMNS

PLAN = Path("annotation/plan.json")


@pytest.fixture
def table(tmp_path, monkeypatch):
    """Six people with four trials of 20 s, on two stimuli. One person has far more."""
    monkeypatch.chdir(tmp_path)
    pieces = [study(6, 1200, "a", seed) for seed in range(4)] + [study(1, 12_000, "a", 9)]
    table = pd.concat(
        piece.assign(trial_id=f"t{number}", stimulus_type=f"page {number % 2}")
        for number, piece in enumerate(pieces)
    )
    table.to_parquet("gaze.parquet")
    return table


def planned(**options):
    wanted = {"minutes": 2, "annotators": "ann,ben", "excerpt_s": 5, "shared": 0.25} | options
    return plan_annotation("gaze.parquet", **wanted)


def test_the_budget_is_spread_evenly_and_shared_in_part(table):
    result = planned()
    excerpts, orders = pd.DataFrame(result.plan["excerpts"]).set_index("id"), result.plan["orders"]
    for order in orders.values():
        own = excerpts.loc[order]
        assert own["seconds"].sum() == pytest.approx(120, rel=0.01)
        assert set(Counter(own["participant_id"]).values()) == {4}
        assert set(Counter(own["stimulus_type"]).values()) == {12}
    shared = [
        [number for number in orders[a] if number in orders[b]]
        for a, b in [orders, [*orders][::-1]]
    ]
    assert shared[0] != shared[1] and excerpts.loc[shared[0], "participant_id"].nunique() == 6
    for _, own in excerpts.sort_values("start_ms").groupby(["participant_id", "trial_id"]):
        assert (own["start_ms"][1:].to_numpy() > own["end_ms"][:-1].to_numpy()).all()
    outlook = result.outlook.set_index("part")
    assert outlook["excerpts"].tolist() == [24, 24, 6] and outlook["intervals"].all()
    assert result.notes == []


def test_it_follows_the_seed_and_neither_gaze_nor_labels(table):
    def places(folder, **options):
        excerpts = planned(folder=folder, **options).plan["excerpts"]
        return [(own["participant_id"], own["trial_id"], own["start_ms"]) for own in excerpts]

    first, other_seed = places("a"), places("b", seed=1)
    table.assign(x_px=table["x_px"] * 0 + 5, event_label="saccade").to_parquet("gaze.parquet")
    assert places("c") == first != other_seed


def test_an_extension_adds_to_the_plan_and_changes_nothing_in_it(table):
    before = planned().plan
    with pytest.raises(GazeForgeError, match="--extend"):
        planned()
    after = plan_annotation(minutes=1, annotators="ann,cem", extend=True).plan
    assert after["excerpts"][: len(before["excerpts"])] == before["excerpts"]
    assert after["orders"]["ann"][:24] == before["orders"]["ann"]
    counts = [len(order) for order in after["orders"].values()]
    assert counts == pytest.approx([36, 24, 18], abs=1)  # What is left of a trial may be short.
    assert set(before["orders"]["ann"]) & set(before["orders"]["ben"]) < set(after["orders"]["cem"])
    assert after["earlier_fingerprints_sha256"] == [before["plan_fingerprint_sha256"]]
    excerpts = pd.DataFrame(after["excerpts"]).sort_values("start_ms")
    for _, own in excerpts.groupby(["participant_id", "trial_id"]):
        assert (own["start_ms"][1:].to_numpy() > own["end_ms"][:-1].to_numpy()).all()
    with pytest.raises(GazeForgeError, match="are fixed"):
        plan_annotation(minutes=1, classes="fixation,pso", extend=True)
    replace_text(PLAN, "Gaze rests", "Gaze sits")
    with pytest.raises(GazeForgeError, match="was edited"):
        plan_annotation(minutes=1, extend=True)


def test_a_newcomer_shares_excerpts_with_one_who_coded_alone(table):
    planned(annotators="ann")
    orders = plan_annotation(minutes=1, annotators="ben", extend=True).plan["orders"]
    assert len(set(orders["ann"]) & set(orders["ben"])) == 6  # A quarter of 24.


@pytest.mark.parametrize("has_geometry", [True, False])
def test_the_remedy_for_a_detector_without_a_threshold_works(table, has_geometry):
    if not has_geometry:
        table.drop(columns=list(GEOMETRY_COLUMNS)).to_parquet("gaze.parquet")
    detector = "I-VT"
    for _ in range(1 if has_geometry else 2):
        with pytest.raises(GazeForgeError) as refusal:
            planned(start_from=detector)
        [detector] = re.findall(r'--(?:start-from "(.+)"|\w+)', str(refusal.value))
    assert planned(start_from=detector).plan["excerpts"][0]["draft"]


def test_it_says_what_a_budget_does_not_allow(cli, table):
    table = table.query("participant_id < 'p3' and trial_id == 't0'").copy()
    table.loc[table["participant_id"] == "p2", "x_px"] = np.nan
    table.to_parquet("gaze.parquet")
    done = cli("annotate", "plan", "gaze.parquet", "--minutes", 5, "--annotators", "ann")
    assert "only 0.3 of these minutes" in done.out and "allow only 2 folds" in done.out
    assert "Intervals need 5 participants" in done.out


def test_a_lab_defines_its_own_classes(table):
    Path("classes.yaml").write_text("Fixation: Still.\nvergence: The eyes turn inwards.\n")
    classes = planned(definitions="classes.yaml").plan["classes"]
    assert (
        list(classes) == ["fixation", "vergence", "undefined"] and classes["fixation"] == "Still."
    )
    assert json.loads(PLAN.read_bytes())["classes"] == classes


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"classes": "fixation,vergence"}, "'vergence' has no definition"),
        ({"classes": "fixation"}, "Give 2 to 9 classes"),
        ({"annotators": "ann,Ann"}, "differ in more than case"),
        ({"annotators": "Consensus"}, "nor 'consensus'"),
        ({"annotators": "../ann"}, "annotators: expected"),
        ({"annotators": "old"}, "holds other labels"),
        ({"minutes": 0}, "minutes: expected"),
        ({"minutes": 0.05}, "ann's excerpts would come from 1 of the participants"),
        ({"shared": 0}, "ann and ben would code no excerpt in common"),
    ],
)
def test_a_bad_plan_is_refused_and_not_written(table, options, cause):
    Path("exports/labels").mkdir(parents=True)
    Path("exports/labels/old.xlsx").write_text("someone's work")
    with pytest.raises(GazeForgeError, match=cause):
        planned(**options)
    assert not PLAN.exists()
