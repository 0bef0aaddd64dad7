"""Made-up inputs that could be misread without any error: codes, folders, totals and shifts."""

import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import QUICK, SPEC, as_intervals, study, write_bids

import gazeforge
from gazeforge import GazeForgeError, import_recordings

SCREEN = {"screen_px": "1920x1080", "screen_cm": "53x30", "distance_cm": 65}


@pytest.fixture(autouse=True)
def _here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def gaze(seed=0, rows=200, rate_hz=100):
    x, y = np.random.default_rng(seed).normal([[500], [400]], 0.5, (2, rows))
    return pd.DataFrame({"timestamp_ms": np.arange(rows) * 1000 / rate_hz, "x_px": x, "y_px": y})


def write(*names):
    for seed, name in enumerate(names):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        gaze(seed).to_csv(name, index=False)


def asc(samples, *messages, eyes="RIGHT"):
    head = ["** CONVERTED FROM a.edf", "MSG 1 GAZE_COORDS 0 0 1919 1079"]
    head += [f"START 5000 {eyes} SAMPLES EVENTS", f"SAMPLES GAZE {eyes} RATE 1000", *messages]
    rows = ["\t".join(map(str, row)) for row in samples]
    Path("a.asc").write_text("\n".join([*head, *rows, "END 9000 SAMPLES EVENTS", ""]))
    return import_recordings("a.asc")


@pytest.mark.parametrize(
    ("x", "y", "named"),
    [
        (-1, -1, "(-1, -1)"),
        (-32768, -32768, "-32768"),
        (9999, 400, "9999"),
        (-1920, -1080, "(-1920, -1080)"),
    ],
)
def test_a_code_for_loss_is_lost_and_named(x, y, named):
    table = gaze()
    table.loc[50:59, ["x_px", "y_px"]] = x, y
    found = import_recordings(table, **SCREEN)
    assert found.trials[0]["loss"] == pytest.approx(0.05)
    assert f"10 of 200 rows are at {named}, and count as lost" in " ".join(found.notes)
    direct = table.assign(participant_id="p", trial_id="t")
    events = gazeforge.label_gaze(direct, models="I-DT", **SCREEN).events
    assert events["event_label"].tolist() == ["fixation", "blink", "fixation"]


@pytest.mark.parametrize("code", [5000, -3276.8, -100])
def test_so_is_any_place_far_off_the_screen_where_gaze_stands_exactly_still(code):
    table = gaze()
    table.loc[50:59, ["x_px", "y_px"]] = code
    found = import_recordings(table, **SCREEN)
    assert found.trials[0]["loss"] == pytest.approx(0.05) and f"({code}, {code})" in found.notes[-1]


def test_gaze_that_really_rests_at_minus_one_is_gaze():
    table = (gaze() - [0, 501, 401]).round()
    assert ((table["x_px"] == -1) & (table["y_px"] == -1)).sum() > 50
    assert import_recordings(table, gaze_origin="centre-up", **SCREEN).trials[0]["loss"] == 0


def test_missing_rows_are_loss():
    assert import_recordings(gaze().drop(range(50, 100))).trials[0]["loss"] == pytest.approx(0.25)
    every_fifth = import_recordings(gaze().drop(range(2, 200, 5)))
    assert every_fifth.trials[0]["loss"] == pytest.approx(0.2)


def test_noise_leaves_frequent_saccades_out():
    table = gaze(rows=1200, rate_hz=120)
    table["x_px"] += 200 * (table.index // 18 % 2)
    assert import_recordings(table).trials[0]["noise_px"] == pytest.approx(2 * 0.5, rel=0.1)


@pytest.mark.parametrize(
    ("names", "options", "trials"),
    [
        (["A1.csv", "wave2/B2.csv", "wave2/C3.csv"], {}, {"A1": 1, "B2": 1, "C3": 1}),
        (["person1/1.csv", "person1/2.csv", "person2/1.csv"], {}, {"person1": 2, "person2": 1}),
        (["P07/trial1.csv", "P07/trial2.csv"], {}, {"P07": 2}),
        (["P01_day1/1.csv", "P01_day2/1.csv", "P02_day1/1.csv"], {}, {"P01": 2, "P02": 1}),
        (["P01_Smith/Smith_reading.csv", "P02/Smith.csv"], {}, {"P01": 1, "P02": 1}),
        (["pre/P01.csv", "post/P01.csv", "post/P02.csv"], {}, {"P01": 2, "P02": 1}),
        (
            ["anna/read.csv", "anna/search.csv", "ben/read.csv"],
            {"participant_pattern": "^([^/]+)/"},
            {"anna": 2, "ben": 1},
        ),
    ],
)
def test_subfolders_are_read_and_each_person_counts_once(names, options, trials):
    write(*(f"exports/{name}" for name in names))
    Path("exports", names[-1]).with_name("stimulus.png").write_bytes(b"\x89PNG")
    if "/" not in names[0] or len(trials) > 1:
        found = pd.DataFrame(import_recordings("exports", **options).trials)
    else:
        found = pd.DataFrame(import_recordings(Path("exports").glob("*/*.csv"), **options).trials)
    assert found["participant_id"].value_counts().to_dict() == trials
    assert found["trial_id"].is_unique and "Smith" not in found.to_csv()
    if options:
        with pytest.raises(GazeForgeError, match="could be its folder or its name"):
            import_recordings("exports")


@pytest.mark.parametrize(
    "names", [("S1/anna.csv", "S2/anna.csv"), ("old/P01.csv", "young/P01.csv")]
)
def test_where_a_layout_leaves_it_open_who_is_who_the_import_asks(names):
    write(*(f"exports/{name}" for name in names))
    with pytest.raises(GazeForgeError, match="could be its folder or its name"):
        import_recordings("exports")


def test_a_linked_folder_is_read_once():
    write("exports/P01.csv", "elsewhere/P02.csv")
    Path("exports/more").symlink_to("../elsewhere")
    Path("elsewhere/back").symlink_to("../exports")
    assert [row["participant_id"] for row in import_recordings("exports").trials] == ["P01", "P02"]


def test_the_stated_number_of_participants_is_checked():
    options = {**QUICK, "models": "I-VT", "annotator": "a"}
    assert gazeforge.run_benchmark((study(), SPEC | {"participant_count": 6}), **options)
    with pytest.raises(GazeForgeError, match=r"it has 6 participants.*participant_count is 7"):
        gazeforge.run_benchmark((study(), SPEC | {"participant_count": 7}), **options)


@pytest.mark.parametrize("has_ids", [False, True])
def test_a_row_of_totals_is_refused(has_ids):
    table = gaze()
    table.loc[200] = table.sum()
    if has_ids:
        table["participant_id"] = ["p"] * 200 + ["Total"]
    table.to_csv("a.csv", index=False)
    with pytest.raises(GazeForgeError, match="row 202 looks like a row of totals"):
        import_recordings("a.csv")
    pd.concat([table.assign(trial_id="a"), gaze().assign(trial_id="b", participant_id="p")]).fillna(
        "p"
    ).to_csv("a.csv", index=False)
    with pytest.raises(GazeForgeError, match="row 202 looks like a row of totals"):
        import_recordings("a.csv")


LABELLED = study(1, 3600, annotators="a").assign(trial_id="gaze")


def with_shifted_labels(shift_ms, **options):
    LABELLED[["timestamp_ms", "x_px", "y_px"]].to_csv("gaze.csv", index=False)
    intervals = as_intervals(LABELLED)
    intervals[["start", "end"]] += shift_ms
    intervals.to_csv("a.csv", index=False)
    declared = {"label_time_unit": "ms", "label_ends": "inclusive", "uncovered_label": "undefined"}
    return import_recordings("gaze.csv", labels="a.csv", **declared, **options)


@pytest.mark.parametrize("shift_ms", [17, -17])
def test_labels_that_are_a_sample_off_are_refused(shift_ms):
    with pytest.raises(GazeForgeError, match=rf"moved by \{'-' if shift_ms > 0 else '+'}1[67] ms"):
        with_shifted_labels(shift_ms)
    [summary] = with_shifted_labels(shift_ms, label_clock="trial").annotators
    assert summary["best_shift_ms"] == pytest.approx(-shift_ms, abs=1)


@pytest.mark.parametrize("shift_ms", [0, 1, -1, -5, 7, 8.3, 12])
def test_labels_that_are_a_little_off_find_their_samples(shift_ms):
    found = with_shifted_labels(shift_ms)
    assert found.data["event_label"].tolist() == LABELLED["event_label"].tolist()
    assert found.annotators[0]["best_shift_ms"] == pytest.approx(-shift_ms, abs=0.01)


def test_an_interval_between_two_samples_takes_the_nearer():
    gaze().to_csv("gaze.csv", index=False)
    rows = [(0, 503, "fixation"), (503, 506, "saccade"), (506, 1990.5, "fixation")]
    intervals = pd.DataFrame(rows, columns=["start", "end", "label"]).assign(trial_id="gaze")
    declared = {"label_time_unit": "ms", "label_ends": "exclusive", "uncovered_label": "undefined"}
    table = import_recordings("gaze.csv", labels={"a": intervals}, **declared).data
    assert table.query("event_label == 'saccade'")["timestamp_ms"].tolist() == [500]


def test_psychopys_height_units():
    table = gaze()
    table = table.assign(x_px=(table["x_px"] - 960) / 1080, y_px=(540 - table["y_px"]) / 1080)
    with pytest.raises(GazeForgeError, match="--gaze-unit height"):
        import_recordings(table, **SCREEN)
    found = import_recordings(table, gaze_unit="height", **SCREEN).data
    assert np.allclose(found[["x_px", "y_px"]], gaze()[["x_px", "y_px"]])


def test_a_closing_eye_does_not_drag_the_other_along():
    left = {row: (890, 500 + 100 * max(row - 95, 0)) for row in range(100)}
    left |= dict.fromkeys(range(100, 200), (".", ".")) | dict.fromkeys(range(200, 300), (890, 500))
    table = asc([(5000 + n, *left[n], 9, 910, 500, 9) for n in range(300)], eyes="LEFT RIGHT").data
    assert table.loc[100:199, ["x_px", "y_px"]].drop_duplicates().to_numpy().tolist() == [
        [900, 500]
    ]


def test_a_block_at_2000_hz_may_begin_on_a_half_millisecond():
    table = asc([(5000 + (n + 1) // 2, 500, 400, 9) for n in range(100)]).data
    assert table["timestamp_ms"].tolist() == [n / 2 for n in range(100)]


@pytest.mark.parametrize(
    ("message", "name"),
    [
        ("IMGLOAD CENTER p0.jpg 512 384", "p0.jpg"),
        (r"IMGLOAD FILL ..\my faces\face 0 neutral.jpg", "face 0 neutral.jpg"),
        ("TRIAL_VAR picture a b.png", "a b.png"),
        ("VFRAME 1 0 0 film 2.avi", "film 2.avi"),
    ],
)
def test_a_pictures_name_is_read_whole(message, name):
    samples = [(5000 + n, 500, 400, 9) for n in range(100)]
    table = asc(samples, "MSG 5000 TRIALID 1", f"MSG 5000 !V {message}").data
    assert set(table["stimulus_type"]) == {name}


@pytest.mark.parametrize(
    ("source", "start_time", "unit_ms"),
    [("OnsetSource", 0, 1000), ("OnsetSource", 0, 1), ("ForeignIndexColumn", 7000, 1)],
)
def test_bids_vendor_events_on_the_trackers_clock(source, start_time, unit_ms):
    stem = write_bids(Path("bids"), StartTime=start_time) / "sub-01/beh/sub-01_task-view"
    rows = [(7000, 400, "fixation"), (7400, 100, "saccade"), (7500, 500, "fixation")]
    text = "".join(f"{onset}\t{ms / unit_ms}\t{kind}\n" for onset, ms, kind in rows)
    sidecar = {"Columns": ["onset", "duration", "trial_type"], source: "timestamp"}
    for eye in ("eye1", "eye2"):
        name = f"{stem}_recording-{eye}_physioevents"
        Path(f"{name}.tsv.gz").write_bytes(gzip.compress(text.encode()))
        Path(f"{name}.json").write_text(json.dumps(sidecar))
    table = import_recordings("bids", vendor_events=True).data
    assert table["vendor_event"].value_counts().to_dict() == {"fixation": 18, "saccade": 2}
    assert set(table["stimulus_type"].dropna()) == {"a.png", "b.png"}
