"""`detect` answers only what the recording can show, and runs what was scored."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from helpers import QUICK, SPEC, run, study

import gazeforge
from gazeforge import GazeForgeError, label_gaze
from gazeforge.samples.geometry import GEOMETRY_COLUMNS
from gazeforge.schema.entries import Entry

SCREEN = {"screen_px": "1920x1080", "screen_cm": "53x30", "distance_cm": 65}
PX_PER_DEG = 41


def at_rest(noise_deg=0.02, rate_hz=100, seconds=10):
    shape = (2, rate_hz * seconds)
    x, y = np.random.default_rng(0).normal([[960], [540]], noise_deg * PX_PER_DEG / 2, shape)
    table = {"timestamp_ms": np.arange(shape[1]) * 1000 / rate_hz, "x_px": x, "y_px": y}
    return pd.DataFrame(table).assign(participant_id="p", trial_id="t")


def test_loss_is_measured_in_time_and_is_a_blink_only_if_it_could_be():
    table = at_rest()
    table.loc[[50, *range(100, 115), *range(200, 700)], ["x_px", "y_px"]] = np.nan
    slow_clock = [row for row in range(200, 700) if row % 5]
    found = label_gaze(table.drop([*slow_clock, *range(800, 820)]), models="I-DT", **SCREEN)
    loss = found.events.query("event_label != 'fixation'")
    assert loss["event_label"].tolist() == ["lost", "blink", "lost", "blink"]
    assert loss["duration_ms"].tolist() == pytest.approx([10, 150, 5000, 200], abs=10)
    assert (loss["loss"] == 1).all() and found.trials["loss"][0] == pytest.approx(0.536)
    assert found.samples["predicted_event"].value_counts()[["blink", "lost"]].tolist() == [15, 101]


@pytest.mark.parametrize("model", ["Tobii-IVT", "I-VDT", "I-DT"])
def test_a_default_threshold_inside_the_noise_is_refused_with_one_that_works(model):
    table = at_rest(noise_deg=1, rate_hz=60)
    quiet = [at_rest(rate_hz=60).assign(participant_id=name) for name in "abc"]
    with pytest.raises(GazeForgeError, match="inside the noise of participant 'p'") as refusal:
        label_gaze(pd.concat([*quiet, table]), models=model, **SCREEN)
    [advised] = re.findall(r'"(.+)"', str(refusal.value))
    events = label_gaze(table, models=advised, **SCREEN).events
    assert events.query("event_label == 'fixation'")["duration_ms"].sum() > 9500


def test_the_ordinary_gp3_file(real_data, lund):
    export = real_data / "exports/gazepoint-static/ordinary_all_gaze.csv"
    table = gazeforge.import_recordings(export, **SCREEN).data
    for model in ("Tobii-IVT", "I-VDT"):
        with pytest.raises(GazeForgeError, match="lies inside the noise"):
            label_gaze(table, models=model)
    found = label_gaze(table, train_on=lund, max_training_rows=5000, n_estimators=4)
    assert "pso" not in {*found.events["event_label"]} and "p_pso" not in found.samples


def test_no_detector_labels_a_trial_that_is_too_noisy():
    table = pd.concat([at_rest(), at_rest(noise_deg=5).assign(trial_id="u")])
    found = label_gaze(table, models="Engbert-Kliegl", **SCREEN)
    assert found.trials["too_noisy"].tolist() == [False, True]


@pytest.mark.parametrize(
    ("rate_hz", "noise_deg", "options", "has_pso"),
    [
        (500, 0.02, {}, True),
        (60, 0.02, {}, False),
        (500, 0.5, {}, False),
        (60, 0.02, {"classes": "fixation,saccade,pso"}, True),
    ],
)
def test_psos_are_answered_only_where_they_can_be_seen(rate_hz, noise_deg, options, has_pso):
    class Wobbly:
        classes = ("fixation", "saccade", "pso")

        def label(self, trials):
            return [np.resize(np.repeat(self.classes, 10), len(trial)) for trial in trials]

    found = label_gaze(at_rest(noise_deg, rate_hz), models=[Wobbly()], **options, **SCREEN)
    assert ("pso" in {*found.events["event_label"]}) == has_pso


def test_a_reference_on_which_a_constant_answer_would_win_is_refused():
    table = study().replace({"event_label": dict.fromkeys(["saccade", "pursuit"], "undefined")})
    options = {**QUICK, "models": "I-VT", "annotator": "a"}
    with pytest.raises(GazeForgeError, match="only ever answers 'fixation' would win"):
        gazeforge.run_benchmark((table, SPEC), **options)
    assert gazeforge.run_benchmark((table.replace("undefined", "other"), SPEC), **options)


def frozen(tmp_path, table, spec=SPEC, **options):
    table.to_parquet(path := tmp_path / "table.parquet")
    result = gazeforge.run_benchmark((path, spec), **QUICK | {"annotator": "a"} | options)
    return gazeforge.freeze_benchmark_report(result, tmp_path / "report.json")


def test_like_keeps_the_class_map_and_the_specifications_label_map(tmp_path):
    table = study().replace({"event_label": {"fixation": "1", "saccade": "2"}})
    spec = SPEC | {"label_map": {"1": "fixation", "2": "saccade"}}
    report = frozen(tmp_path, table, spec, models="RandomForest", class_map="pursuit=fixation")
    found = label_gaze(study(1, annotators="a"), like=report, train_on=tmp_path / "table.parquet")
    assert {*found.events["event_label"]} - {"blink", "lost"} == {"fixation", "saccade"}


def test_like_measures_in_the_pixels_that_were_scored(tmp_path):
    in_pixels = study().drop(columns=list(GEOMETRY_COLUMNS[2:]))
    report = frozen(tmp_path, in_pixels, models="I-DT(px_per_deg=80)")
    gaze = in_pixels.query("annotator_id == 'a'")
    without, with_geometry = (label_gaze(gaze, like=report, **screen) for screen in ({}, SCREEN))
    assert without.events["start_ms"].equals(with_geometry.events["start_ms"])
    with pytest.raises(GazeForgeError, match=r"has 3840x1080 pixels, but the report's has 1920"):
        label_gaze(gaze.assign(screen_width_px=3840), like=report)


def test_text_in_a_detectors_brackets_stays_as_it_is():
    entry = Entry.parse('net:Net(path="Run-A, None.npz", on=True, sizes=[1, None], name=Ab)')
    assert entry.given == {"path": "Run-A, None.npz", "on": True, "sizes": [1, None], "name": "Ab"}


@pytest.fixture
def labelled(tmp_path):
    table = study(2, annotators="a").replace({"trial_id": {"t1": "sub-x_ses-2_task-read_s1"}})
    options = {"models": "I-VT", "ivt_threshold_deg_s": 100, "bids": True}
    gazeforge.detect_events(table, tmp_path / "out", **options)
    return tmp_path / "out"


def test_r_and_pandas_both_read_booleans(labelled):
    path = labelled / "data.events.csv"
    assert set(pd.read_csv(path, dtype=str)["touches_edge"]) == {"TRUE", "FALSE"}
    assert pd.read_csv(path)["touches_edge"].sum() == 4
    if shutil.which("Rscript"):
        script = "x <- read.csv(commandArgs(TRUE)); cat(class(x$touches_edge), sum(x$touches_edge))"
        assert run("Rscript", "-e", script, path).stdout == "logical 4"


def test_the_bids_validator_accepts_the_derivative(labelled):
    done = run(
        "bids-validator-deno", labelled / "bids", "--format", "json", DENO_NO_UPDATE_CHECK="1"
    )
    issues = json.loads(done.stdout)["issues"]["issues"]
    assert [issue for issue in issues if issue["severity"] == "error"] == []
    assert not list(labelled.glob("bids/**/*_events.tsv"))
    [file] = labelled.glob("bids/sub-p1/ses-2/beh/*_task-read_*_physioevents.tsv.gz")
    written = pd.read_csv(file, sep="\t", header=None)
    events = pd.read_csv(labelled / "data.events.csv").query("participant_id == 'p1'")
    assert np.allclose(written[[0, 1]] * 1000, events[["start_ms", "duration_ms"]])
    assert written[2].tolist() == events["event_label"].tolist()
