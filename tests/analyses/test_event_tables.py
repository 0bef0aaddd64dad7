"""The tables that `detect` and `label_gaze` make, from answers that are known beforehand."""

import numpy as np
import pandas as pd
import pytest
from helpers import LETTERS, SPEC, samples, study, write_lund_layout

import gazeforge
from gazeforge import GazeForgeError, Labelling, label_gaze

SCREEN = {"screen_px": "1000x1000", "screen_cm": "20x20", "distance_cm": 57.3}  # 50 px a degree.


class Says:
    def __init__(self, answer):
        self.answer = answer

    def label(self, trials):
        letters = LETTERS | {"O": "pso"}
        is_text = isinstance(self.answer, str)
        return [[letters[c] for c in self.answer] if is_text else self.answer for _ in trials]


def labelled(answer, x_px, y_px=500, **options):
    table = samples("F" * len(x_px), x_px=x_px, y_px=y_px, stimulus_type="page")
    return label_gaze(table, models=[Says(answer)], **options)


def test_events_lie_between_the_samples_and_know_their_neighbours():
    x_px = [100, 100, 250, 400, 400, 400, 400, 400, 400, np.nan, 400]
    y_px = [500, 500, 300, 90, 100, 100, 100, 150, 200, np.nan, 200]
    found = labelled("FFSOFFFSFBF", x_px, y_px)
    events = found.events
    assert events["start_ms"].tolist() == [0, 15, 25, 35, 65, 75, 85, 95]
    assert events["end_ms"].tolist() == [15, 25, 35, 65, 75, 85, 95, 105]
    assert set(events["stimulus_type"]) == {"page"}
    first, second = events.iloc[1], events.iloc[4]
    assert first["amplitude_px"] == pytest.approx(np.hypot(300, 410))
    assert first["direction_deg"] == pytest.approx(np.degrees(np.arctan2(410, 300)))
    assert (second["amplitude_px"], second["direction_deg"]) == (100, 270)
    fixation = events.iloc[3]
    assert fixation["previous_saccade_amplitude_px"] == first["amplitude_px"]
    assert fixation[["next_saccade_amplitude_px", "x_px", "y_px"]].tolist() == [100, 400, 100]
    assert events["previous_saccade_direction_deg"].notna().tolist() == [0, 0, 0, 1, 0, 1, 0, 0]
    assert events["touches_loss"].tolist() == [0, 0, 0, 0, 0, 1, 1, 1]
    assert events["touches_edge"].tolist() == [1, 0, 0, 0, 0, 0, 0, 1]
    trial = found.trials.iloc[0]
    assert trial[["fixation_count", "fixation_total_ms", "saccade_count"]].tolist() == [4, 65, 2]
    assert (trial["loss"], trial["duration_ms"]) == (pytest.approx(1 / 11, abs=1e-4), 110)


def test_a_detectors_own_event_times_are_kept():
    answer = Labelling(events=[("fixation", 0, 12), ("saccade", 12, 18.5), ("fixation", 18.5, 35)])
    found = labelled(answer, [100, 100, 200, 200])
    assert found.samples["predicted_event"].tolist() == ["fixation"] * 4
    saccade = found.events.iloc[1]
    assert saccade[["start_ms", "end_ms", "x_px", "amplitude_px"]].tolist() == [12, 18.5, 150, 100]


@pytest.mark.parametrize(
    ("events", "cause"),
    [
        ([("fixation", 0, 20), ("saccade", 15, 30)], "without overlap"),
        ([("fixation", 0, 2000)], "on the trial's clock"),
        ([("fixation", 0)], r"\(label, start_ms, end_ms\)"),
    ],
)
def test_impossible_events_are_refused(events, cause):
    with pytest.raises(GazeForgeError, match=cause):
        labelled(Labelling(events=events), [100, 100, 200, 200])


def test_a_gap_in_the_clock_ends_an_event():
    table = samples("F" * 12, x_px=100.0, sampling_rate_hz=100)
    table.loc[8:, "timestamp_ms"] += 500
    events = label_gaze(table, models=[Says("F" * 12)]).events
    assert events[["start_ms", "end_ms"]].to_numpy().tolist() == [[0, 75], [75, 580], [580, 615]]
    assert events["touches_loss"].all()


def test_close_fixations_merge_before_short_ones_are_given_up():
    x_px = [500, 500, 510, 520, 520, 600, 700, 700, 800, 900, 900, 900, 900]
    options = {"merge_within_ms": 20, "min_fixation_ms": 30, **SCREEN}
    found = labelled("FFSFFSFFSFFFF", x_px, **options)
    expected = ["fixation", "saccade", "undefined", "saccade", "fixation"]
    assert found.events["event_label"].tolist() == expected
    assert found.events["end_ms"][0] == 45
    assert found.samples["predicted_event"][[2, 6]].tolist() == ["fixation", "undefined"]
    assert found.provenance["protocol"]["min_fixation_ms"] == 30
    apart = labelled("FFSFFSFFSFFFF", x_px, merge_within_deg=0.3, **options)
    assert apart.events["end_ms"][0] == 15
    with pytest.raises(GazeForgeError, match="distance in degrees"):
        labelled("FFSFFSFFSFFFF", x_px, merge_within_ms=20)


@pytest.mark.parametrize(
    ("classes", "expected"),
    [
        ("fixation,saccade", ["fixation", "saccade", "fixation", "lost"]),
        ("fixation", ["fixation", "other", "fixation", "lost"]),
    ],
)
def test_classes_limit_what_is_answered(classes, expected):
    found = labelled("FPSOFB", [100, 100, 200, 300, 300, np.nan], classes=classes)
    assert found.events["event_label"].tolist() == expected


def test_a_class_that_cannot_be_answered_is_refused():
    with pytest.raises(GazeForgeError, match=r"fixations.*can answer only"):
        label_gaze(study(1), models="I-VT", ivt_threshold_deg_s=100, classes="fixations")


def test_a_bare_frame_is_one_recording_and_gives_what_detect_writes(tmp_path):
    table = study(1, annotators="a")[["timestamp_ms", "x_px", "y_px"]]
    options = {"models": "I-VT", "ivt_threshold_px_s": 4000}
    found = label_gaze(table, **options)
    table.assign(participant_id="1", trial_id="1").to_parquet(tmp_path / "a.parquet")
    gazeforge.detect_events(tmp_path / "a.parquet", tmp_path / "out", **options)
    for part in ("samples", "events", "trials"):
        ids = dict.fromkeys(["participant_id", "trial_id"], "str")
        written = pd.read_csv(tmp_path / f"out/a.{part}.csv", dtype=ids)
        pd.testing.assert_frame_equal(getattr(found, part), written, check_dtype=False)


def test_detect_writes_the_events_that_a_comparison_scores(tmp_path):
    folder = write_lund_layout(tmp_path)
    report = gazeforge.run_lund2013_event_benchmark(folder, models="I-VT", event_min_iou=0.41)
    derived = gazeforge.prepare_lund2013_benchmark(folder).data
    found = label_gaze(derived, models="I-VT", ivt_threshold_deg_s=45).events
    recorded = gazeforge.prepare_lund2013_benchmark(folder, target_sampling_rate_hz=None).data
    human = gazeforge.samples_to_event_intervals(recorded)
    human[["start_ms", "end_ms"]] = (human[["start_ms", "end_ms"]] - 500 / 240).clip(lower=0)
    summary = gazeforge.evaluate_event_intervals(found, human, min_iou=0.41).summary
    scored = report["metrics"]["source_rate_events"][0]
    assert scored["event_f1"] == pytest.approx(summary["f1"])
    assert scored["event_mean_onset_error_ms"] == pytest.approx(
        summary["mean_onset_error_ms"], abs=1e-3
    )


def test_a_trial_past_the_trained_noise_is_flagged_and_not_labelled():
    quiet, loud = (study(1, annotators="a", seed=3, noise_deg=deg) for deg in (0.5, 6))
    table = pd.concat([quiet, loud.assign(trial_id="wild")])
    found = label_gaze(table, train_on=(study(annotators="a"), SPEC), models="RandomForest")
    assert found.trials["too_noisy"].tolist() == [False, True]
    assert found.trials["fixation_count"].isna().tolist() == [False, True]
    assert found.events.query("trial_id == 'wild'")["event_label"].tolist() == ["too_noisy"]
    wild = found.samples.query("trial_id == 'wild'")
    assert set(wild["predicted_event"]) == {"too_noisy"} and wild["p_fixation"].isna().all()
    assert found.provenance["inputs"][0]["too_noisy"] == ["p0/wild"]


def test_large_saccades_on_a_quiet_tracker_are_no_noise():
    table = study(1, annotators="a").assign(x_px=np.arange(400) // 12 % 2 * 1400.0 + 250, y_px=500)
    found = label_gaze(table, train_on=(study(annotators="a"), SPEC), models="RandomForest")
    assert found.trials["noise_deg"][0] == 0 and not found.trials["too_noisy"][0]
