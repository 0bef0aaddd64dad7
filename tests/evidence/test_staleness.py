"""What a later release makes of today's evidence."""

import json

import pytest
from helpers import IVT_ONLY, Release, replace_text, restamp


@pytest.fixture
def release(tmp_path):
    return Release(tmp_path / "release")


def verify(release, path, *flags):
    data = next(folder for folder in path.parents if (folder / "samples.csv").exists())
    return release.run(
        "verify", path, "--recompute", "--data", data / "samples.csv", *flags, check=False
    )


def test_a_refactoring_makes_nothing_stale_and_keeps_the_fingerprints(cli, release, suite):
    replace_text(release.package / "samples/arrays.py", "import numpy", "# A remark.\nimport numpy")
    assert verify(release, suite, "--strict").returncode == 0
    command = ["native-event-suite", suite.parent / "samples.csv", suite.parent / "spec.json"]
    ours = json.loads(cli(*command, suite.parent / "a", *IVT_ONLY, "--json").out)
    theirs = json.loads(release.run(*command, suite.parent / "b", *IVT_ONLY, "--json").stdout)
    assert ours["suite_fingerprint_sha256"] == theirs["suite_fingerprint_sha256"]
    assert ours["reports"][0]["file_sha256"] != theirs["reports"][0]["file_sha256"]


CHANGES = {
    "event scores": (
        "metrics/event_scores.py",
        "ratio(matched, tally[",
        "ratio(matched / 2, tally[",
    ),
    "matcher": ("metrics/optimal_iou.py", "min_iou - SLACK", "min_iou + 0.3"),
    "segmentation": ("metrics/segmentation.py", "+ period_ms[trial[last]]", "+ 99"),
    "bootstrap": ("metrics/bootstrap.py", "[0.025, 0.975]", "[0.1, 0.9]"),
    "detector": ("detectors/ivt.py", "self._speed(trial) > self", "self._speed(trial) < self"),
    "folds": ("analyses/comparison/folds.py", "reverse=True", "reverse=False"),
    "intake": ("corpora/lab.py", ".round(6) + 0.0", ".round(1) + 0.0"),
    "limits": ("schema/limits.py", "are no replicates", "are not replicates"),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_changed_method_makes_evidence_stale_and_the_rest_is_still_checked(release, suite, name):
    file, old, new = CHANGES[name]
    replace_text(release.package / file, old, new)
    assert verify(release, suite).returncode == 1  # As long as its version has not moved.

    release.raise_version(file, "It is better now.")
    done = verify(release, suite)
    assert (
        done.returncode == 0 and "is now at" in done.stdout and "It is better now." in done.stdout
    )
    assert done.stdout.splitlines()[-1].startswith("Verified but stale")
    assert verify(release, suite, "--strict").returncode == 1

    report = suite / "primary.json"
    restamp(report, lambda forged: forged["metrics"]["pooled"][1].update(accuracy=0.99))
    done = verify(release, report)
    assert done.returncode == 1 and "states 0.99 for pooled[1].accuracy" in done.stdout


def test_a_method_that_the_evidence_did_not_use_makes_nothing_stale(release, suite):
    release.raise_version("detectors/sequence_ensemble.py", "It is better now.")
    assert verify(release, suite, "--strict").returncode == 0


def test_a_changed_reader_makes_a_project_stale(release, demo):
    replace_text(release.package / "readers/gazepoint.py", 'COMBINED: "bpogv", ', "")
    release.raise_version("readers/gazepoint.py", "Blinks are no longer masked.")
    done = release.run("verify", demo.root, "--recompute")
    assert "Blinks are no longer masked." in done.stdout and "x_px differs" in done.stdout
    assert "passed      Scores follow" in done.stdout


def test_a_changed_detect_makes_its_tables_stale(cli, release, suite):
    folder, flags = suite.parent / "labelled", IVT_ONLY[2:]
    assert cli("detect", suite.parent / "samples.csv", *flags, "--output", folder).code == 0
    assert cli("verify", folder, "--strict").code == 0
    release.raise_version("analyses/detection/labeller.py", "Longer dropouts are bridged.")
    assert "Longer dropouts are bridged." in release.run("verify", folder).stdout
    replace_text(folder / "samples.events.csv", "saccade", "fixation")
    assert "samples.events.csv is missing, or is not the table" in cli("verify", folder).out
