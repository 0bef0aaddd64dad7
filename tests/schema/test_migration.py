"""What users stored with the first release. The fixtures stand for that, and are never rebuilt."""

import json
import shutil

import pandas as pd
import pytest
from helpers import IVT_ONLY, QUICK, REPOSITORY, commit, contents, replace_text, restamp, run

import gazeforge

V1 = REPOSITORY / "tests/fixtures/v1"
LUND_V1 = REPOSITORY / "tests/fixtures/v1-lund2013"
DATA = [V1 / "samples.parquet", V1 / "other.csv"]


def test_every_number_is_still_checked():
    verdict = gazeforge.verify(V1, recompute=True, data=DATA)
    assert verdict and verdict.having("failed", "not checked") == []
    kinds = {report.kind for report in verdict.reports.values()}
    assert kinds == {"agreement", "comparison", "cross-dataset"}
    reasons = " ".join(check.finding for check in verdict.having("stale"))
    assert "from its training labels alone" in reasons and "'cross-dataset'" in reasons


@pytest.mark.parametrize(("folder", "entries"), [(V1, 5), (LUND_V1, 7)], ids=["lab", "lund"])
def test_they_are_shown_compared_and_published_unchanged(cli, folder, entries, tmp_path):
    before = contents(folder)
    for command in (["show", folder], ["diff", folder, folder], ["verify", folder]):
        assert cli(*command).code == 0
    index = gazeforge.build_site(folder, tmp_path).read_text()
    assert index.count('data-status="verified"') == index.count("data-status=") == entries
    assert contents(folder) == before


def test_a_new_run_reproduces_the_stored_suite(tmp_path):
    settings = QUICK | {"annotator": "a", "models": ["I-VT", "RandomForest"]}
    gazeforge.run_native_event_suite(DATA[0], V1 / "spec.json", tmp_path, **settings)
    difference = gazeforge.diff_evidence(V1 / "suite", tmp_path)
    assert difference.changes["source"] == difference.changes["protocol"] == []
    assert difference.reproduced


def test_a_loaded_report_is_the_stored_one_and_can_be_frozen_again(tmp_path):
    report = gazeforge.load_report(V1 / "suite/primary.json")
    path = gazeforge.freeze_benchmark_report(report, tmp_path / "copy.json")
    assert path.read_bytes() == (V1 / "suite/primary.json").read_bytes()


def test_folds_from_another_scikit_learn_are_taken_as_declared(cli, first_release, tmp_path):
    """Up to 1.7, `GroupKFold` broke ties in another order."""
    other = first_release.copy(tmp_path)
    replace_text(other.package / "analyses/comparison/folds.py", "list(rows)", "list(rows)[::-1]")
    flags = [*IVT_ONLY, "--n-splits", 3, "--output", tmp_path / "report.json"]
    other.run("native-event-benchmark", DATA[0], V1 / "spec.json", *flags)
    stored = gazeforge.load_report(V1 / "suite/primary.json")["protocol"]["fold_participants"]
    assert gazeforge.load_report(flags[-1])["protocol"]["fold_participants"] != stored
    assert cli("verify", flags[-1], "--recompute", "--data", DATA[0]).code == 0


def test_lund_reports_replay_on_the_real_recordings(first_release, lund, tmp_path):
    flags = ["--models", "I-VT", "--target-rates", 30, "--purities", 0.9]
    first_release.run("lund2013-suite", lund, tmp_path, *flags)
    verdict = gazeforge.verify(tmp_path, recompute=True, data=[lund])
    assert verdict.having("failed", "not checked") == []
    assert all("source-rate-events" in check.finding for check in verdict.having("stale"))


def test_the_second_format_opens_too(cli, tmp_path):
    folder = REPOSITORY / "tests/fixtures/v2"
    verdict = gazeforge.verify(folder, recompute=True, data=DATA)
    assert verdict and verdict.having("failed", "not checked") == []
    assert cli("show", folder).code == cli("verify", folder / "detect").code == 0
    assert 'data-status="failed"' not in gazeforge.build_site(folder, tmp_path).read_text()


def test_a_fetched_folder_keeps_its_manifest(lund):
    stored = (V1 / "lund2013-source-manifest.json").read_bytes()
    assert (lund / "_gazeforge_source_manifest.json").read_bytes() == stored


def test_what_detect_wrote_still_opens(cli):
    assert cli("verify", V1 / "detect").code == 0
    assert len(gazeforge.import_recordings(V1 / "detect/other.samples.csv").data) == 400


@pytest.fixture(scope="module")
def _old_demo(first_release, tmp_path_factory):
    root = tmp_path_factory.mktemp("old") / "demo"
    first_release.run("demo", root)
    commit(root)
    assert json.loads((root / "evidence/primary.json").read_bytes())["format_version"] == 1
    return root


@pytest.fixture
def old_demo(_old_demo, tmp_path):
    return shutil.copytree(_old_demo, tmp_path / "demo")


def test_a_project_of_the_first_release_works_unchanged(cli, old_demo, tmp_path):
    evidence = old_demo / "evidence"
    assert cli("verify", old_demo, "--recompute").code == 0
    assert cli("show", evidence).code == cli("diff", evidence, evidence).code == 0
    assert 'data-status="failed"' not in gazeforge.build_site(old_demo, tmp_path / "s").read_text()
    assert run("git", "status", "--porcelain", cwd=old_demo).stdout == ""
    run("dvc", "repro", cwd=old_demo)
    assert cli("verify", old_demo, "--strict", "--recompute").code == 0


def test_it_is_rebuilt_stage_by_stage(cli, old_demo):
    replace_text(old_demo / "params.yaml", "n_estimators: 32", "n_estimators: 4")
    run("dvc", "repro", cwd=old_demo)
    formats = [
        gazeforge.load_report(old_demo / f"evidence/{name}.json")
        for name in ("agreement", "primary")
    ]
    assert [report["format_version"] for report in formats] == [1, 2]
    assert cli("verify", old_demo, "--strict", "--recompute").code == 0


def test_a_changed_method_makes_it_stale_only_where_it_has_an_effect(cli, first_release, old_demo):
    assert "tells whether that matters" in cli("verify", old_demo).out
    assert gazeforge.verify(old_demo, strict=True)
    labels = old_demo / "exports/labels/simulated-b.csv"
    labels.write_text("".join(labels.read_text().splitlines(keepends=True)[:-40]))
    run("dvc", "repro", cwd=old_demo, PYTHONPATH=str(first_release.package.parent))
    verdict = gazeforge.verify(old_demo, strict=True)
    assert not verdict and not verdict.having("failed")
    assert "outside the coded excerpts" in repr(verdict)
    run("dvc", "repro", "--force", cwd=old_demo)
    assert gazeforge.verify(old_demo, strict=True)


def test_no_remedy_destroys_a_table_that_was_edited(old_demo):
    table = old_demo / "data/samples.parquet"
    edited = pd.read_parquet(table)[100:]
    table.unlink()
    edited.to_parquet(table)
    advised = [c for c in gazeforge.verify(old_demo, recompute=True).checks if "repro" in c.detail]
    assert advised and all(c.remedy.startswith(f"First move {table} out") for c in advised)


def relabel_the_table(root):
    table = pd.read_parquet(root / "data/samples.parquet").copy()
    table.loc[:99, "event_label"] = "saccade"
    (root / "data/samples.parquet").unlink()
    table.to_parquet(root / "data/samples.parquet")
    run("dvc", "commit", "-f", "import", cwd=root)
    run("dvc", "repro", cwd=root)


def move_the_screen(root):
    replace_text(root / "params.yaml", "distance_cm: 65", "distance_cm: 50")
    run("dvc", "commit", "-f", cwd=root)


def raise_a_score(root):
    shutil.copy(root / "evidence/primary.predictions.parquet", root / "x.predictions.parquet")
    copy = shutil.copy(root / "evidence/primary.json", root / "x.json")
    restamp(copy, lambda report: report["metrics"]["pooled"][0].update(event_f1=0.99))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (
            lambda r: replace_text(r / "evidence/primary.json", "0.7", "0.9"),
            "primary.json was edited",
        ),
        (relabel_the_table, "samples.parquet is not what"),
        (move_the_screen, "samples.parquet is not what"),
        (raise_a_score, "x.json states 0.99"),
    ],
    ids=["report", "table", "distance", "restamped score"],
)
def test_a_tampered_copy_still_fails(cli, old_demo, spoil, cause):
    spoil(old_demo)
    done = cli("verify", old_demo, "--recompute")
    assert done.code == 1 and cause in done.out
