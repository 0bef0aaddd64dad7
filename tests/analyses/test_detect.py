"""`gazeforge detect`."""

import json

import numpy as np
import pandas as pd
import pytest
from helpers import IVT_ONLY, samples, study, write_study

import gazeforge
from gazeforge import GazeForgeError, detect_events, import_recordings, label_gaze
from gazeforge.corpora.datasets import load_dataset
from gazeforge.samples.frames import to_frame
from gazeforge.schema.settings import Settings

SCREEN = {"screen_px": "1920x1080", "screen_cm": "53x30", "distance_cm": 65}


def test_ivt_needs_no_training_data_and_its_events_are_measured(cli, tmp_path):
    x_px = [100, 100, 150, 300, 300, np.nan, 300]
    samples("F" * 7, x_px=x_px).drop(columns="event_label").to_csv(tmp_path / "a.csv", index=False)
    flags = ["--models", "I-VT", "--ivt-threshold-px-s", 700, "--output", tmp_path / "out"]
    assert cli("detect", tmp_path / "a.csv", *flags).code == 0
    events = pd.read_csv(tmp_path / "out/a.events.csv")
    assert events["event_label"].tolist() == [
        "fixation",
        "saccade",
        "fixation",
        "lost",
        "fixation",
    ]
    columns = ["start_ms", "end_ms", "duration_ms", "x_px", "amplitude_px", "peak_speed_px_s"]
    assert events.loc[1, columns].tolist() == [15, 35, 20, 225, 200, 15000]
    assert set(events["label_origin"]) == {"model-labelled"}
    assert "already exists" in cli("detect", tmp_path / "a.csv", *flags).err


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A quiet labelled study to train on, and a noisy one to label."""
    folder = tmp_path_factory.mktemp("detect")
    write_study(folder, study(length=1500, annotators="a", noise_deg=0.05))
    noisy = study(2, 1500, annotators="a", seed=5, noise_deg=1.5)
    noisy.to_parquet(folder / "new.parquet")
    noisy.drop(columns=noisy.filter(regex="screen|view").columns).to_csv(folder / "bare.csv")
    return folder


def test_matching_the_noise_labels_noisy_recordings_better(folder, tmp_path):
    truth, accuracy = pd.read_parquet(folder / "new.parquet")["event_label"], {}
    for match in (True, False):
        options = {"train_on": folder / "samples.csv", "match_noise": match, "overwrite": True}
        detect_events(folder / "new.parquet", tmp_path, **options)
        rows = pd.read_csv(tmp_path / "new.samples.csv")
        accuracy[match] = (rows["predicted_event"] == truth).mean()
    assert accuracy[True] > max(0.8, accuracy[False] + 0.1)
    assert rows.filter(regex="^p_").sum(axis=1).to_numpy() == pytest.approx(1, abs=0.001)
    provenance = json.loads((tmp_path / "provenance.json").read_bytes())
    assert provenance["model"]["name"] == "SequenceEnsemble"
    assert provenance["inputs"][0]["noise"] == pytest.approx(1.5, rel=0.3)


def test_its_output_is_refused_as_a_reference_and_as_training_data(cli, folder, tmp_path):
    detect_events(folder / "bare.csv", tmp_path, models="I-VT", ivt_threshold_deg_s=100, **SCREEN)
    output = tmp_path / "bare.samples.csv"
    spec = write_study(tmp_path, column_map={"predicted_event": "event_label"})[1]
    assert "model-labelled" in cli("native-event-benchmark", output, spec, *IVT_ONLY).err
    declared = {"label_time_unit": "ms", "label_ends": "exclusive", "uncovered_label": "none"}
    with pytest.raises(GazeForgeError, match="model-labelled"):
        import_recordings(output, labels=tmp_path / "bare.events.csv", **declared)
    import_recordings(output, tmp_path / "laundered.csv", columns="predicted_event=event_label")
    with pytest.raises(GazeForgeError, match="model-labelled"):
        detect_events(
            folder / "new.parquet", tmp_path / "again", train_on=tmp_path / "laundered.csv"
        )


def test_refusals_leave_nothing_behind(folder, tmp_path):
    with pytest.raises(GazeForgeError, match="needs labelled data"):
        detect_events(folder / "new.parquet", tmp_path / "out")
    tables, options = [folder / "new.parquet", folder / "bare.csv"], {"models": "RandomForest"}
    with pytest.raises(GazeForgeError, match=r"bare\.csv.*no geometry"):
        detect_events(tables, tmp_path / "out", train_on=folder / "samples.csv", **options)
    assert not (tmp_path / "out").exists()


def test_real_gazepoint_recordings_get_plausible_fixations(real_data, lund, tmp_path):
    exports = sorted((real_data / "exports/gazepoint").glob("60hz*"))
    for path in exports:
        import_recordings(path, tmp_path / f"{path.stem}.parquet", format="gazepoint", **SCREEN)
    detect_events(tmp_path, tmp_path / "out", train_on=lund)
    assert len(exports) == 3
    for path in exports:
        rows, events = (
            pd.read_csv(tmp_path / f"out/{path.stem}.{p}.csv") for p in ("samples", "events")
        )
        assert 150 <= events.query("event_label == 'fixation'")["duration_ms"].median() <= 600
        assert set(rows["predicted_event"][rows["x_px"].isna()]) <= {"blink", "lost"}


def test_a_real_tobiis_dropouts_do_not_turn_sound_gaze_into_blinks(real_data, lund, tmp_path):
    import_recordings(real_data / "exports/tobii", tmp_path / "t.csv", format="tobii", **SCREEN)
    detect_events(tmp_path / "t.csv", tmp_path / "out", train_on=lund)
    rows = pd.read_csv(tmp_path / "out/t.samples.csv")
    blinks = rows["predicted_event"].isin(["blink", "lost"]).groupby(rows["x_px"].isna()).mean()
    assert blinks[True] == 1 and blinks[False] < 0.1


@pytest.fixture(scope="module")
def static_pages(real_data, lund):
    table = import_recordings(real_data / "exports/gazepoint-static", format="gazepoint", **SCREEN)
    return label_gaze(table.data, train_on=lund)


def test_readers_of_static_pages_get_hardly_any_pursuit_or_brief_fixations(static_pages):
    rows = static_pages.samples.query("participant_id == 'ordinary'")
    events = static_pages.events.query("participant_id == 'ordinary' and event_label == 'fixation'")
    assert (rows["predicted_event"] == "pursuit").mean() < 0.03
    assert (events["duration_ms"] < 40).mean() < 0.01 and len(events) > 400


def test_a_real_recording_with_five_degrees_of_noise_is_flagged(static_pages):
    is_flagged = static_pages.samples["predicted_event"] == "too_noisy"
    shares = is_flagged.groupby(static_pages.samples["participant_id"]).mean()
    assert shares["ordinary"] == 0 and shares.max() > 0.7


def test_hooges_noisy_fixations_are_found_by_a_model_trained_on_lund(real_data, lund):
    corpus = load_dataset(real_data / "hooge2018", Settings())
    recorded = to_frame(list(corpus.by_annotator["RA"].values()))
    every_fifth = recorded[recorded.groupby("trial_id").cumcount() % 5 == 0]
    found = label_gaze(every_fifth.drop(columns="sampling_rate_hz"), train_on=lund).events
    human = gazeforge.samples_to_event_intervals(recorded)
    fixations = (table.query("event_label == 'fixation'") for table in (found, human))
    assert gazeforge.evaluate_event_intervals(*fixations).summary["f1"] > 0.88
