"""`--jobs` changes no byte of what a command writes."""

import time

import pandas as pd
import pytest
from helpers import study

import gazeforge
from gazeforge.corpora.simulation import simulate_study
from gazeforge.work import pool


@pytest.fixture
def same_files(cli, tmp_path, monkeypatch):
    """Run a command in this process alone, and then with all its jobs in workers."""

    def wait_for(queue, number):
        return queue.results[number].result(timeout=120)

    def check(*command, name=""):
        written = []
        for jobs in (1, 3):
            folder = tmp_path / f"jobs-{jobs}"
            assert cli(*command, "--output", folder / name, "--jobs", jobs).code == 0
            files = filter(lambda path: path.is_file(), folder.rglob("*"))
            written.append({path.relative_to(folder): path.read_bytes() for path in files})
            monkeypatch.setattr(pool, "WORTH_A_WORKER_S", 1e-9)
            monkeypatch.setattr(pool._Queue, "result_of", wait_for)
        assert written[0] and written[0] == written[1]

    return check


def test_import(same_files, tmp_path):
    exports = {k: v for k, v in simulate_study(3, 2).items() if "/" not in k}
    for name, content in exports.items():
        (tmp_path / name).write_bytes(content)
    files = [tmp_path / name for name in exports]
    same_files("import", *files, "--screen-px", "1920x1080", name="samples.parquet")


def test_detect_on_several_tables(same_files, tmp_path):
    tables = [tmp_path / f"{seed}.parquet" for seed in range(4)]
    for seed, path in enumerate(tables):
        study(2, annotators="a", seed=seed).to_parquet(path)
    same_files("detect", *tables[1:], "--train-on", tables[0], "--max-training-rows", 1000)


def test_a_users_detector_gets_the_tables_in_turn(tmp_path, monkeypatch):
    class Counting:
        seen = 0

        def label(self, trials):
            self.seen += 1
            time.sleep(0.7)  # Long enough for a worker to join in.
            return [[f"class{self.seen}"] * len(trial) for trial in trials]

    monkeypatch.setattr(pool, "WORTH_A_WORKER_S", 1e-9)
    tables = {name: study(1, 50, annotators="a") for name in "abcd"}
    gazeforge.detect_events(tables, tmp_path, models=[Counting()], jobs=2)
    found = [pd.read_csv(tmp_path / f"{name}.events.csv")["event_label"][0] for name in tables]
    assert found == ["class1", "class2", "class3", "class4"]


def test_report_with_traces(same_files, suite):
    data = suite.parent / "samples.csv"
    same_files("report", suite / "primary.json", "--traces", "--data", data)
