"""Resampling, geometry, noise and grouping."""

import numpy as np
import pandas as pd
import pytest
from helpers import samples
from hypothesis import given
from hypothesis import strategies as st

from gazeforge import GazeForgeError, Trial, resample_labeled_gaze
from gazeforge.metrics.quality import measure_noise
from gazeforge.samples.geometry import Geometry
from gazeforge.samples.groups import group_rows
from gazeforge.samples.noise import add_noise


def derive(table, rate_hz=25, **options):
    return resample_labeled_gaze(table, target_sampling_rate_hz=rate_hz, **options)


@pytest.mark.parametrize(
    ("window", "purity", "label"),
    [("FFFS", 0.75, "fixation"), ("FFFS", 0.9, "ambiguous"), ("FFSS", 0.5, "ambiguous")],
    ids=["pure enough", "mixed", "tied"],
)
def test_a_window_is_centred_and_half_open(window, purity, label):
    derived = derive(samples(f"PP{window}BBB"), min_label_purity=purity)
    assert derived.data["event_label"].tolist() == ["pursuit", label, "blink"]
    assert derived.report["ambiguous_fraction"] == (label == "ambiguous") / 3


def test_the_grid_starts_at_the_first_sample_and_gaze_is_interpolated():
    table = samples("FFFFFF", timestamp_ms=np.arange(6) * 10 + 7, session="one", pupil=range(6))
    data = derive(table, 40).data
    assert data["timestamp_ms"].tolist() == [7, 32, 57]
    assert data["x_px"].tolist() == [0, 2.5, 5]
    assert data["session"].tolist() == ["one"] * 3 and "pupil" not in data


@pytest.mark.parametrize(("lost", "bridged"), [(slice(1, 7), True), (slice(1, 8), False)])
def test_only_short_gaps_are_bridged(lost, bridged):
    table = samples("F" * 13)
    table.loc[lost, "x_px"] = np.nan
    assert derive(table).data["x_px"].notna().tolist() == [True, bridged, bridged, True]


def test_gaze_is_never_extrapolated_and_an_empty_window_is_ambiguous():
    table = samples("F" * 8, timestamp_ms=[0, 10, 70, 80, 90, 100, 110, 120])
    table.loc[[0, 7], "x_px"] = np.nan
    data = derive(table, source_sampling_rate_hz=100).data
    assert data["x_px"].isna().tolist() == [True, False, False, True]
    assert data["event_label"][1] == "ambiguous"


def test_a_higher_rate_cannot_be_derived():
    with pytest.raises(GazeForgeError, match="recorded at 100 Hz"):
        derive(samples("FFFF"), 120)


def test_angles_are_between_lines_of_sight():
    screen = Geometry(200, 100, 2, 2, 1)
    assert screen.angle_deg(100, 50, 200, 50) == pytest.approx(45)
    assert screen.angle_deg(200, 50, 100, 100) == pytest.approx(60)
    assert screen.pixels(*screen.degrees(30.0, 80.0)) == pytest.approx((30, 80))


def test_added_noise_has_the_size_asked_for():
    still = Trial("p", "t", np.arange(6000) * 16.67, np.zeros(6000), np.zeros(6000), 60)
    noisy = add_noise(still, 2.0, 0)
    steps = np.hypot(np.diff(noisy.x_px), np.diff(noisy.y_px))
    assert np.sqrt(np.mean(steps**2)) == pytest.approx(2, rel=0.03)
    assert measure_noise([noisy]) == pytest.approx(2, rel=0.05)


@given(st.lists(st.tuples(st.sampled_from("ba"), st.sampled_from("zxy"), st.integers(0, 5))))
def test_rows_are_grouped_as_a_stable_sort_would(rows):
    table = pd.DataFrame(rows, columns=["participant_id", "trial_id", "time"])
    for sort_by, width in (None, 2), ("time", 3):
        groups = group_rows(table, sort_by=sort_by)
        assert groups.order.tolist() == sorted(range(len(rows)), key=lambda r: rows[r][:width])
        found = [{rows[row][:2] for row in groups.order[span]} for span in groups]
        assert found == [{key} for key in sorted({row[:2] for row in rows})]
