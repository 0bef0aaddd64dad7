"""The fit cache and the cluster: neither may change a byte."""

import zipfile

import psutil
import pytest
from distributed import LocalCluster
from helpers import QUICK, SPEC, flip_byte, study

import gazeforge

TABLE = study()


def fitted(analysis=lambda **o: gazeforge.run_native_event_benchmark(TABLE, SPEC, **o), **options):
    """The number of fits that an analysis needed, and what it made."""
    totals = []
    options = (
        {"progress": lambda _, total: totals.append(total), "annotator": "a"} | QUICK | options
    )
    result = analysis(**options)
    return totals[0] if totals else None, result


def same(a, b):
    return a.report == b.report and a.report.predictions_file == b.report.predictions_file


@pytest.fixture(scope="module")
def uncached():
    return fitted()[1]


def test_only_what_changed_is_fitted(tmp_path, uncached):
    for expected in (6, 0):
        count, result = fitted(cache_dir=tmp_path)
        assert count == expected and same(result, uncached)
    assert fitted(cache_dir=tmp_path, event_min_iou=0.3)[0] == 0
    assert fitted(cache_dir=tmp_path, n_estimators=5)[0] == 3
    assert (
        fitted(cache_dir=tmp_path, seed=1)[0] == fitted(cache_dir=tmp_path, annotator="b")[0] == 6
    )


def test_damaged_entries_are_fitted_again_and_none_is_a_pickle(tmp_path, uncached):
    fitted(cache_dir=tmp_path)
    flipped, cut, swapped, sound, *_ = sorted(tmp_path.iterdir())
    with zipfile.ZipFile(sound) as entry:
        assert not any(b"'|O'" in entry.read(name)[:128] for name in entry.namelist())
    flip_byte(flipped, flipped.stat().st_size // 2)
    cut.write_bytes(cut.read_bytes()[:100])
    swapped.write_bytes(sound.read_bytes())
    count, result = fitted(cache_dir=tmp_path)
    assert count == 3 and same(result, uncached)


def test_an_interrupted_run_resumes(tmp_path, uncached):
    def interrupt(done, _):
        if done == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fitted(cache_dir=tmp_path, progress=interrupt)
    count, result = fitted(cache_dir=tmp_path)
    assert count == 2 and same(result, uncached)


def test_the_surface_shares_the_primary_cell_and_a_new_purity_fits_only_itself(lund, tmp_path):
    def suite(**options):
        return gazeforge.run_lund2013_suite(lund, tmp_path / "out", overwrite=True, **options)

    options = {"annotator": "RA", "models": "RandomForest", "target_rates_hz": [60]}
    options["cache_dir"] = tmp_path / "cache"
    assert fitted(suite, purities=[0.75], **options)[0] == 2 * 3
    assert fitted(suite, purities=[0.75, 0.9], **options)[0] == 3


def test_a_search_is_cached_and_only_what_changes_its_counts_repeats_it(tmp_path):
    def searches(**changes):
        return fitted(cache_dir=tmp_path, **options | changes)

    options = {"models": "I-DT", "tune": True}
    count, first = searches()
    assert count > 0 and same(first, fitted(**options)[1])
    count, second = searches()
    assert count == 0 and same(first, second)
    assert searches(models="I-DT,I-VT(threshold_deg_s=90,smoothing_ms=0)")[0] == 0
    for change in {"event_min_iou": 0.2}, {"tune_score": "mean_kappa"}, {"annotator": "b"}:
        count, result = searches(**change)
        assert count > 0 and same(result, fitted(**options | change)[1])


def test_transfer_and_a_slow_package_are_cached(tmp_path, monkeypatch):
    def transfer(annotator, ivt_threshold_deg_s, **options):
        datasets = [(TABLE, SPEC), (study(seed=2), SPEC | {"name": "Two"})]
        return gazeforge.run_transfer(datasets, annotators=[annotator], **options)

    def wrapped(**options):
        return gazeforge.run_native_event_benchmark(TABLE, SPEC, **options)

    monkeypatch.setattr("gazeforge.analyses.comparison.fitting.QUICK_S", 0.1)
    for analysis, model, fits in (transfer, "RandomForest", 2 + 2 * 3), (wrapped, "REMoDNaV", 3):
        count, first = fitted(analysis, models=model, cache_dir=tmp_path)
        assert count == fits
        count, second = fitted(analysis, models=model, cache_dir=tmp_path)
        assert count == 0 and same(first, second)


def test_workers_and_a_cluster_that_loses_one_give_the_same_report():
    options = {"models": "I-DT,RandomForest,ContextMLP,SequenceEnsemble", "tune": True}
    _, alone = fitted(jobs=1, **options)
    assert same(fitted(jobs=2, **options)[1], alone)
    settings = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **settings) as cluster:
        victim = psutil.Process(cluster.workers[0].pid)

        def kill_midway(done, total):
            if (done, total) == (2, 9):
                victim.kill()

        _, remote = fitted(scheduler=cluster.scheduler_address, progress=kill_midway, **options)
        assert not victim.is_running()
    assert same(remote, alone)
