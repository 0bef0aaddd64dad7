"""Real files of each format, against values that a separate script counted."""

import json

import pytest

import gazeforge

SCREEN = {"screen_cm": "40x30", "distance_cm": 60}
IOHUB = "device_time=timestamp_ms,left_gaze_x=x_px,left_gaze_y=y_px"
# Each folder of files, with what a user has to say about them, and then for `detect`.
FORMATS = {
    "eyelink-asc": ({}, SCREEN),
    "bids": ({}, {}),
    "pupil-core": ({"camera_px": "1280x720"}, {}),
    "pupil-cloud": ({}, {}),
    "tobii-studio": ({}, {"screen_px": "1280x1024", **SCREEN}),
    "tobii-sdk": ({"screen_px": "1280x1024"}, SCREEN),
    "smi-begaze": ({}, {}),
    "arff": ({}, {}),
    "psychopy-iohub": (
        {"columns": IOHUB, "time_unit": "s", "gaze_origin": "centre-up", "screen_px": "1280x1024"},
        SCREEN,
    ),
}
REFUSED = {
    "eyelink-asc/events_only.asc": "no samples. Convert the EDF file again",
    "eyelink-data-viewer/fixation_report.xls": "fixation or saccade report.*edf2asc",
    "bids/official_layout_empty_data/": "has no rows",
    "psychopy-iohub/five_columns_centred_pixels.csv": "does not say its unit or origin",
}
LOSS = ("lost_in_every_eye", "confidence_below_0_6", "in_blink", "confidence_0")


@pytest.fixture(scope="module")
def entries(real_data):
    files = json.loads((real_data / "formats/expected.json").read_bytes())
    return {name: entry["expected"] for name, entry in files.get("files", files).items()}


def imported(real_data, entries, folder, **more):
    names = [
        name for name in entries if name.startswith(folder) and entries[name].get("samples") != 0
    ]
    assert names
    for name in names:
        path = real_data / "formats" / name
        yield gazeforge.import_recordings(path, **FORMATS[folder][0], **more), entries[name]


def test_every_entry_is_read_or_refused(real_data, entries):
    assert all(name in REFUSED or name.split("/")[0] in FORMATS for name in entries)
    for name, cause in REFUSED.items():
        with pytest.raises(gazeforge.GazeForgeError, match=cause):
            gazeforge.import_recordings(real_data / "formats" / name)


@pytest.mark.parametrize("folder", FORMATS)
def test_samples_blocks_rate_loss_and_screen(real_data, entries, folder):
    for found, expected in imported(real_data, entries, folder):
        if folder == "bids":
            eyes = expected["eyes"].values()
            expected |= {**next(iter(eyes)), LOSS[0]: min(eye["lost"] for eye in eyes)}
        sizes = [trial["samples"] for trial in found.trials]
        assert sum(sizes) == expected["samples"]
        assert len(sizes) == (expected.get("blocks") or len(expected["stimulus_runs"]))
        assert sizes == expected.get("samples_per_block", sizes)
        longest = max(found.trials, key=lambda trial: trial["samples"])
        rate_hz = next(
            expected[k] for k in ("rate_hz", "rate_hz_mean", "rate_hz_median_step") if k in expected
        )
        if sum(sizes) > 100:  # The shorter files were thinned.
            assert longest["rate_hz"] == pytest.approx(rate_hz, rel=0.02)
        lost = found.data.drop_duplicates(["trial_id", "timestamp_ms"])["x_px"].isna().sum()
        assert lost == next((expected[key] for key in LOSS if key in expected), 0)
        is_head_mounted = folder.startswith(("pupil", "smi"))
        assert ("azimuth_deg" in found.data) == is_head_mounted
        screen = found.data.filter(regex="^screen_.*_px").iloc[0].tolist()
        if "screen_px" not in FORMATS[folder][0]:
            assert screen == ([] if is_head_mounted else expected["screen_px"] or [])
        if "stimulus_runs" in expected:
            assert found.data["stimulus_type"].unique().tolist() == expected["stimulus_runs"]


@pytest.mark.parametrize("folder", ["eyelink-asc", "tobii-studio", "tobii-sdk"])
def test_each_eye_has_its_own_loss(real_data, entries, folder):
    for name, expected in entries.items():
        for eye, lost in expected.get("lost_per_eye", {}).items():
            if name.startswith(folder) and name not in REFUSED:
                options = {**FORMATS[folder][0], "eye": eye}
                data = gazeforge.import_recordings(real_data / "formats" / name, **options).data
                assert data["x_px"].isna().sum() == lost and set(data["eye"]) == {eye}


@pytest.mark.parametrize("folder", ["eyelink-asc", "pupil-cloud"])
def test_the_vendors_fixations_are_all_there(real_data, entries, folder):
    for found, expected in imported(real_data, entries, folder, vendor_events=True):
        events, listed = found.data["vendor_event"], expected["vendor_events"]["fixations"]
        starts = (events == "fixation") & (events.shift() != "fixation")
        assert starts.sum() == (listed if folder == "pupil-cloud" else listed[min(listed)])


def test_arffs_labels_come_with_their_consensus_apart(real_data, entries):
    for found, expected in imported(real_data, entries, "arff"):
        names = {"0": "undefined", "1": "fixation", "2": "saccade", "3": "pursuit", "4": "noise"}
        for annotator, rows in found.data.groupby("annotator_id"):
            stated = expected["labels"][annotator.replace("consensus", "handlabeller_final")]
            counts = rows["event_label"].astype(str).value_counts().to_dict()
            assert counts == {names[code]: n for code, n in stated["samples"].items()}
        assert set(found.data.dropna(subset="label_origin")["annotator_id"]) == {"consensus"}


@pytest.mark.parametrize("folder", FORMATS)
def test_each_format_goes_on_through_detect(real_data, entries, lund, folder, tmp_path):
    found = max((own for own, _ in imported(real_data, entries, folder)), key=lambda f: len(f.data))
    found.data.to_parquet(tmp_path / "table.parquet")
    options = {"train_on": lund, "max_training_rows": 10_000, **FORMATS[folder][1]}
    done = gazeforge.detect_events(tmp_path / "table.parquet", tmp_path / "out", **options)
    [labelled] = done.provenance["inputs"]
    assert labelled["noise_unit"] == "deg" and 70 < labelled["median_fixation_ms"] < 900
