"""`detect` keeps its fitted model, and neither that nor `--jobs` may change a byte."""

import os
import stat
import subprocess

import numpy as np
import pytest
import skops.io
from helpers import study

import gazeforge
from gazeforge.analyses import fit_cache
from gazeforge.analyses.detection import model_cache
from gazeforge.analyses.detection.training import Trainer

NEW = study(2, 600, annotators="a", seed=5, noise_deg=1).drop(columns="event_label")


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "user"))
    if tmp_path not in model_cache.default_folder().parents:
        pytest.skip("the user's cache folder cannot be moved on this system")
    return model_cache.default_folder()


@pytest.fixture
def label(tmp_path, monkeypatch, cache):
    """Label a table. Returns how many fits that took, and all that it gave."""
    fits, fit = [], Trainer._fit
    monkeypatch.setattr(Trainer, "_fit", lambda *given: fits.append(1) or fit(*given))
    study(annotators="a").to_parquet(tmp_path / "training.parquet")

    def call(data=NEW, **options):
        fits.clear()
        quick = {"models": "ContextMLP", "max_training_rows": 2000}
        found = gazeforge.label_gaze(
            data, train_on=tmp_path / "training.parquet", **quick | options
        )
        return len(fits), (found.samples.to_csv(), found.events.to_csv(), found.provenance)

    return call


@pytest.mark.parametrize("model", ["RandomForest", "ContextMLP", "SequenceEnsemble"])
def test_a_second_call_fits_nothing_and_gives_the_same(label, cache, model):
    fits, uncached = label(models=model, cache=False, jobs=1)
    assert fits == 1 and not cache.exists()
    assert label(models=model, jobs=2) == (1, uncached)
    assert label(models=model) == (0, uncached)
    assert stat.S_IMODE(cache.stat().st_mode) == 0o700


def test_it_is_fitted_again_for_whatever_changes_the_model_and_for_nothing_else(label, tmp_path):
    label()
    assert label(study(1, 300, annotators="a", seed=7), min_fixation_ms=60)[0] == 0
    changes = {"seed": 1, "mlp_epochs": 2, "max_noise_deg": 2, "match_noise": False}
    changes |= {"max_training_rows": 3000, "context_radius_ms": 500, "min_label_purity": 0.9}
    for name, value in changes.items():
        assert label(**{name: value})[0] == 1, name
    assert label(NEW[::2])[0] == 1
    for column, value in {"event_label": "pursuit", "x_px": 3.0}.items():
        table = study(annotators="a")
        table.loc[50:59, column] = value
        table.to_parquet(tmp_path / "training.parquet")
        assert label()[0] == 1, column


def test_a_damaged_entry_or_one_that_names_other_code_is_fitted_again(label, cache):
    _, first = label()
    [entry] = cache.iterdir()
    _, record, noise = skops.io.loads(
        fit_cache.load(cache, entry.stem)["model"].tobytes(), trusted=model_cache._TRUSTED
    )
    foreign = skops.io.dumps((subprocess.run, record, noise))
    fit_cache.store(cache, entry.stem, {"model": np.frombuffer(foreign, np.uint8)})
    assert label() == (1, first)
    entry.write_bytes(entry.read_bytes()[:500])
    assert label() == (1, first)
    assert label() == (0, first)


def test_the_default_folder_keeps_the_latest_and_a_named_one_keeps_all(label, cache, tmp_path):
    for folder in cache, tmp_path / "named":
        folder.mkdir(parents=True)
        for number in range(25):
            (folder / f"old{number}.npz").touch()
            os.utime(folder / f"old{number}.npz", (number, number))
    assert label()[0] == label(cache_dir=tmp_path / "named")[0] == 1
    assert sorted(int(path.stem[3:]) for path in cache.glob("old*")) == list(range(6, 25))
    assert len(list((tmp_path / "named").iterdir())) == 26


def test_a_cache_that_cannot_be_written_only_costs_time(label, tmp_path):
    (tmp_path / "file").touch()
    assert label(cache_dir=tmp_path / "file/models") == label(cache=False)
