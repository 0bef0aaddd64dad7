"""Kills, full disks, read-only folders and rival runs, on real processes and files."""

import os
import shutil
import signal
import subprocess
import time

import psutil
import pytest
from helpers import IVT_ONLY, contents, killed_at_rename, run, study, write_study

import gazeforge

resource = pytest.importorskip("resource", reason="needs POSIX signals and limits")


def rerun(suite, *flags):
    files = suite.parent / "samples.csv", suite.parent / "spec.json"
    return ["native-event-suite", *files, suite, *IVT_ONLY, "--overwrite", *flags]


@pytest.mark.parametrize("move", [1, 2, 9, 12, 18])
def test_a_killed_suite_is_the_old_one_or_does_not_verify(cli, suite, move):
    before, inputs = contents(suite), (suite.parent / "samples.csv").read_bytes()
    assert run(*killed_at_rename(move, *rerun(suite)), check=False).returncode == -9
    done = cli("verify", suite)
    if move == 1:
        assert done.code == 0 and before.items() <= contents(suite).items()
    else:
        assert done.code == 1 and ("--overwrite" in done.out or "no project, suite" in done.out)
    assert cli(*rerun(suite)).code == 0 and gazeforge.verify(suite, strict=True)
    assert contents(suite).keys() == before.keys()
    assert (suite.parent / "samples.csv").read_bytes() == inputs


@pytest.mark.parametrize("existing", [b"", b"the earlier table"])
def test_a_killed_import_leaves_the_earlier_table(cli, tmp_path, existing):
    output = tmp_path / "out.csv"
    if existing:
        output.write_bytes(existing)
    arguments = ["import", write_study(tmp_path)[0], "--output", output, "--overwrite"]
    assert run(*killed_at_rename(1, *arguments), check=False).returncode == -9
    assert output.read_bytes() == existing if existing else not output.exists()
    assert cli(*arguments).code == 0
    assert sorted(contents(tmp_path)) == ["out.csv", "samples.csv", "spec.json"]


def test_a_failed_analysis_keeps_the_old_suite_and_starts_no_new_one(cli, suite):
    before = contents(suite.parent)
    for folder in (suite, suite.parent / "new"):
        assert "7 folds need" in cli(*rerun(folder, "--n-splits", 7)).err
    assert "already exists" in cli(*rerun(suite)[:-1], "--n-splits", 7).err
    assert contents(suite.parent) == before and not (suite.parent / "new").exists()


def test_a_disk_that_takes_no_more_keeps_the_old_suite(suite):
    before = contents(suite)
    done = subprocess.run(
        ["gazeforge", *rerun(suite)],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (25_000, 25_000)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and "Nothing there was replaced" in done.stderr
    assert "Traceback" not in done.stderr and contents(suite) == before


def test_a_read_only_folder_is_refused(suite):
    unprivileged = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
    if unprivileged and (
        not shutil.which("setpriv") or run(*unprivileged, "true", check=False).returncode
    ):
        pytest.skip("root ignores permissions, and cannot drop that right here")
    before = contents(suite)
    suite.chmod(0o555)
    done = run(*unprivileged, "gazeforge", *rerun(suite), check=False)
    suite.chmod(0o755)
    assert done.returncode == 1 and "Permission denied" in done.stderr
    assert "Traceback" not in done.stderr and contents(suite) == before


@pytest.fixture
def busy(suite):
    """A long suite, once its worker is fitting too."""
    write_study(suite.parent, study(length=3000))
    slow = ["--models", "ContextMLP", "--mlp-epochs", "9000", "--jobs", "2"]
    command = ["gazeforge", *rerun(suite, *slow)]
    options = {"start_new_session": True, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **options) as process:
        parent, deadline = psutil.Process(process.pid), time.monotonic() + 60
        while not any(child.cpu_times().user > 2 for child in parent.children()):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        children = parent.children()
        yield process, children
        for survivor in (parent, *children):
            if survivor.is_running():
                survivor.kill()


def survivors(children):
    _, alive = psutil.wait_procs(children, timeout=5)
    return [child for child in alive if child.status() != psutil.STATUS_ZOMBIE]


def test_a_second_run_is_refused_and_ctrl_c_leaves_no_worker(cli, suite, busy):
    process, children = busy
    assert "another GazeForge run" in cli(*rerun(suite)).err
    os.killpg(process.pid, signal.SIGINT)
    _, err = process.communicate(timeout=20)
    assert process.returncode == 130 and "Traceback" not in err
    assert survivors(children) == [] and gazeforge.verify(suite, strict=True)


def test_killing_the_main_process_leaves_no_worker_and_no_lock(cli, suite, busy):
    process, children = busy
    process.kill()
    assert survivors(children) == [] and gazeforge.verify(suite, strict=True)
    assert cli(*rerun(suite)).code == 0
