"""Made-up files: two eyes, EyeLink, BIDS, head-mounted gaze, and files that are damaged."""

import gzip
import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import QUICK, SPEC, run, study, write_bids
from hypothesis import given
from hypothesis import strategies as st
from tiny_exports import EXPORTS

import gazeforge
from gazeforge import GazeForgeError, import_recordings
from gazeforge.files.tables import text_files

SCREEN = {"screen_px": "1920x1080"}
IVT = {"models": "I-VT", "ivt_threshold_deg_s": 100}


def written(folder, text, name="a.asc"):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / name


def asc(*lines, eyes="LEFT"):
    return "\n".join(["** CONVERTED FROM x.edf", f"START 0 {eyes} SAMPLES EVENTS", *lines, ""])


@pytest.mark.parametrize("name", EXPORTS)
def test_a_file_says_what_it_is(name, tmp_path):
    path = written(tmp_path, EXPORTS[name], "P01.txt")
    assert f"{name}=" in import_recordings(path, **SCREEN).data["import_methods"][0]


def test_a_vendors_name_stands_for_all_its_formats(tmp_path):
    for family, name in ("tobii", "tobii-studio"), ("smi", "begaze"):
        data = import_recordings(written(tmp_path, EXPORTS[name]), format=family).data
        assert f"{name}=" in data["import_methods"][0]


def test_an_edf_file_is_refused_unless_it_has_been_converted(tmp_path):
    written(tmp_path, b"SR_RESEARCH_1000FILE\n\0\1\2", "a.edf")
    with pytest.raises(GazeForgeError, match=r"EDF file. Convert it with .* edf2asc"):
        import_recordings(tmp_path)
    written(tmp_path, EXPORTS["eyelink"])
    assert len(import_recordings(tmp_path).trials) == 2


@given(st.lists(st.sampled_from(["both", "left", "right", "none"]), min_size=1, max_size=30))
def test_gaze_never_jumps_where_one_eye_is_lost(seen):
    seen = ["both", *seen]
    cells = {"both": "100 50 9 160 70 9", "left": "100 50 9 . . 0", "right": ". . 0 160 70 9"}
    lines = [f"{n} {cells.get(eyes, '. . 0 . . 0')} ....." for n, eyes in enumerate(seen)]
    with tempfile.TemporaryDirectory() as folder:
        data = import_recordings(written(Path(folder), asc(*lines, eyes="LEFT RIGHT"))).data
    assert data["x_px"].isna().tolist() == [eyes == "none" for eyes in seen]
    assert set(data["x_px"].dropna()) == {130} and set(data["y_px"].dropna()) == {60}


def test_an_eye_may_change_between_blocks_and_nothing_personal_is_kept(tmp_path):
    text = EXPORTS["eyelink"].replace("END 15", "MSG 14 !V IMGLOAD FILL C:\\anna\\cat.png\nEND 15")
    text = text.replace("START 20", "MSG 17 Anna Müller is here\nSTART 20")
    path = written(tmp_path, gzip.compress(text.encode("cp1252")), "P01.asc.gz")
    data = import_recordings(path).data
    assert data["trial_id"].tolist() == ["P01_a"] * 3 + ["P01_b"] * 2
    assert data["eye"].tolist() == ["average"] * 3 + ["right"] * 2
    assert data["x_px"][:4].tolist() == [105, 107, 109, 300]
    assert data["stimulus_type"][0] == "cat.png" and "anna" not in data.to_csv().lower()
    assert import_recordings(path, eye="left").data["x_px"].isna().tolist() == [0, 1, 0, 1, 1]


def test_trial_marks_split_a_block_wherever_the_file_is_cut(tmp_path, monkeypatch):
    lines = [f"{n // 2}\t{100 + n}.0\t50.0\t9.0\t..." for n in range(90)]
    for row, name in (60, "c"), (30, "b"), (4, "a"):
        lines.insert(row, f"MSG\t{row // 2} -3 TRIALID {name}")
    path = written(tmp_path, asc(*lines) + "45\t19")
    whole = import_recordings(path).data
    assert whole.groupby("trial_id").size().to_dict() == {"a_a": 30, "a_b": 30, "a_c": 30}
    assert whole["timestamp_ms"][30:33].tolist() == [0, 0.5, 1]
    assert len(import_recordings(path, whole_recordings=True).trials) == 1
    monkeypatch.setattr(text_files, "BLOCK_BYTES", 37)
    pd.testing.assert_frame_equal(import_recordings(path).data, whole)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (asc("0 5 6 9", "1 5 oops 9", "2 5 6 9"), {}, "line 4: expected a time.*oops"),
        (asc("0 5 6 9", eyes="LEFT RIGHT"), {}, "line 3: .*for 2 eyes"),
        (asc("SAMPLES HREF LEFT RATE 500", "0 5 6 9"), {}, "HREF samples"),
        (asc("0 5 6 9", "1 5 6 9"), {"eye": "right"}, "no gaze of the right eye"),
        (EXPORTS["pupil-core"], {}, "Give --camera-px"),
        (EXPORTS["pupil-cloud"], {"screen_cm": "50x30", "distance_cm": 60}, "which is no screen"),
        (EXPORTS["tobii-sdk"].replace("(0.1, 0.5)", "0.1"), SCREEN, "row 2: .*must be a pair"),
    ],
)
def test_refusals(tmp_path, text, options, cause):
    with pytest.raises(GazeForgeError, match=cause):
        import_recordings(written(tmp_path, text), **options)


@pytest.mark.parametrize("name", EXPORTS)
def test_a_damaged_file_gives_only_our_own_errors(name, tmp_path):
    pieces = st.sampled_from([*b'\n\t ,;."-0', 0, 255]).map(lambda code: bytes([code]))
    words = st.sampled_from([b"", b"nan", b"inf", b"1e999", b"START", b"END", b"9" * 30])
    place = st.integers(0, len(EXPORTS[name]))

    @given(st.lists(st.tuples(place, st.integers(0, 12), pieces | words), min_size=1, max_size=4))
    def check(edits):
        content = bytearray(EXPORTS[name].encode())
        for start, length, new in edits:
            content[start : start + length] = new
        try:
            data = import_recordings(written(tmp_path, bytes(content)), format=name, **SCREEN).data
        except GazeForgeError:
            return
        assert data["x_px"].notna().any() and np.isfinite(data["timestamp_ms"]).all()

    check()


def test_any_clock_can_be_mapped_with_a_unit(tmp_path):
    text = "Tick,BPOGX,BPOGY,BPOGV\n" + "".join(f"{n * 16_000},0.5,0.5,1\n" for n in range(9))
    path = written(tmp_path, text, "a.csv")
    with pytest.raises(GazeForgeError, match="map one to timestamp_ms"):
        import_recordings(path, **SCREEN)
    found = import_recordings(path, columns="Tick=timestamp_ms", time_unit="us", **SCREEN)
    assert found.trials[0]["rate_hz"] == 62.5
    with pytest.raises(GazeForgeError, match="found clock0 on the right"):
        import_recordings(path, columns="Tick=clock0", **SCREEN)


def test_bids_inherits_its_sidecars_and_comes_back_as_events_files(cli, tmp_path):
    found = import_recordings(write_bids(tmp_path / "in"), tmp_path / "table.csv")
    data = found.data
    assert data["x_px"].tolist() == list(range(110, 130)) and set(data["participant_id"]) == {"01"}
    assert data["timestamp_ms"][0] == -100 and data["view_distance_physical"][0] == 60
    assert data["stimulus_type"][2:].tolist() == ["a.png"] * 8 + ["b.png"] * 10
    flags = ["--models", "I-VT", "--ivt-threshold-deg-s", 50, "--output", tmp_path / "out"]
    assert cli("detect", tmp_path / "table.csv", *flags, "--bids").code == 0
    file = (
        tmp_path / "out/bids/sub-01/beh/sub-01_task-view_run-3_recording-eye1_physioevents.tsv.gz"
    )
    events = pd.read_csv(
        file, sep="\t", usecols=[0, 1, 2], names=["onset", "duration", "trial_type"]
    )
    assert events.iloc[0].to_dict() == {
        "onset": 0.4,
        "duration": 0.475,
        "trial_type": "fixation",
    }
    assert (
        json.loads(file.with_name(file.name.replace("tsv.gz", "json")).read_bytes())["onset"][
            "Units"
        ]
        == "s"
    )
    assert cli("verify", tmp_path / "out").code == 0
    assert "their provenance" in cli("detect", tmp_path / "table.csv", *flags, "--overwrite").err
    assert cli("detect", tmp_path / "table.csv", *flags, "--overwrite", "--bids").code == 0


@pytest.mark.parametrize(
    ("sidecar", "cause"),
    [
        ({"SampleCoordinateSystem": "eye-in-head"}, "expected gaze-on-screen"),
        ({"timestamp": {}}, "must give timestamp.Units"),
        ({"StartTime": "soon"}, "in its physio.json"),
    ],
)
def test_a_sidecar_that_cannot_be_followed_is_refused(tmp_path, sidecar, cause):
    with pytest.raises(GazeForgeError, match=cause):
        import_recordings(write_bids(tmp_path, **sidecar))


def test_a_project_finds_recordings_in_folders(tmp_path):
    root = gazeforge.init_project(tmp_path / "study")
    write_bids(root / "exports")
    for name in ("P02", "P03"):
        written(
            root, EXPORTS["pupil-cloud"].replace("630", name[2] * 3), f"exports/{name}/gaze.csv"
        )
    run("dvc", "repro", "import", cwd=root)
    table = pd.read_parquet(root / "data/samples.parquet")
    assert set(table["participant_id"]) == {"01", "P02", "P03"}


GLASSES = """\
Recording timestamp [ms]\tEvent\tGaze point X [MCS px]\tGaze point Y [MCS px]\tGyro X [°/s]\t\
Gaze point 3D X [HUCS mm]\tGaze point 3D Y [HUCS mm]\tGaze point 3D Z [HUCS mm]
0\tRecordingStart\t\t\t\t\t\t
0\t\t960\t540\t\t0\t0\t500
5\t\t\t\t1.5\t\t\t
20\t\t\t\t\t\t\t
40\t\t960\t540\t\t0\t0\t500
60\t\t1900\t540\t\t-500\t0\t500
80\t\t1900\t540\t\t-500\t0\t500
"""


def test_glasses_have_their_own_angles_or_the_cameras_and_never_a_screen(tmp_path):
    path = written(tmp_path, GLASSES, "a.tsv")
    data = import_recordings(path).data
    assert data["timestamp_ms"].tolist() == [0, 20, 40, 60, 80]
    assert data["azimuth_deg"][2:].tolist() == [0, 45, 45] and not len(data.filter(like="screen").T)
    found = gazeforge.label_gaze(data, **IVT)
    saccade = found.events.query("event_label == 'saccade'").iloc[0]
    assert saccade[["amplitude_deg", "x_px"]].tolist() == [45, 1900]
    assert found.samples[["x_px", "azimuth_deg"]].iloc[-1].tolist() == [1900, 45]
    by_lens = import_recordings(path, camera_px="1900x1080", camera_fov_deg="80x50").data
    assert by_lens["azimuth_deg"].iloc[-1] == pytest.approx(40)


def test_an_uneven_clock_makes_no_false_saccade_and_is_reported_as_such():
    table = study(annotators="a", noise_deg=0.1)
    steps_ms = np.resize([16.4, 0.2, 32.6], 400)
    table["timestamp_ms"] = np.tile(steps_ms.cumsum(), 6)
    still = table[:400].assign(x_px=np.resize([500.0, 502], 400), y_px=500.0)
    labels = [
        set(gazeforge.label_gaze(own, **IVT).samples["predicted_event"])
        for own in (still, still.assign(clock_kind="uneven"))
    ]
    assert labels == [{"fixation", "saccade"}, {"fixation"}]
    bunched = still.assign(timestamp_ms=np.resize([2, 2, 2, 2, 2, 9], 400).cumsum())
    assert len(gazeforge.label_gaze(bunched.assign(clock_kind="uneven"), **IVT).events) == 1
    marked = table.assign(clock_kind="uneven", eye="left")
    protocol = gazeforge.run_benchmark((marked, SPEC), **QUICK)["protocol"]
    assert protocol["intake"]["observed_sampling_rate_hz"] == pytest.approx(61, abs=0.1)
    assert protocol["intake"]["eyes"] == ["left"] and "uneven" in " ".join(protocol["limits"])


def test_the_frames_of_pymovements_and_mne_are_taken_as_they_are():
    left, right = (
        np.array([[100.0, 50]] * 4 + [[900, 50]] * 4),
        np.array([[140.0, 50]] * 4 + [[940, 50]] * 4),
    )
    left[1] = np.nan
    listed = pd.DataFrame({"time": np.arange(8) * 2, "pixel": np.hstack([left, right]).tolist()})
    names = ["xpos_left", "ypos_left", "xpos_right", "ypos_right"]
    channels = pd.DataFrame(np.hstack([left, right]), columns=names).assign(time=np.arange(8) / 500)
    for frame in (listed, channels):
        events = gazeforge.label_gaze(frame, models="I-VT", ivt_threshold_px_s=1000).events
        assert events[["start_ms", "x_px"]].to_numpy().tolist() == [[0, 120], [7, 920], [9, 920]]
