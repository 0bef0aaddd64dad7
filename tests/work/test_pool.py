"""The pool: results in order, wherever each job ran, and whatever becomes of a worker."""

import os
import signal
import subprocess
import sys
import threading
import time
from functools import partial

import psutil
import pytest

from gazeforge import GazeForgeError
from gazeforge.work.pool import Job, run_jobs
from gazeforge.work.resources import Resources
from gazeforge.work.workers import local_workers


def run(steps, jobs=2, seconds=10):
    return list(run_jobs("Testing", [Job(step, seconds) for step in steps], Resources(jobs)))


def workers():
    return [child for child in psutil.Process().children() if "popen_loky" in str(child.cmdline())]


def meeting(folder, then):
    """Two jobs that wait for each other, so that one of them must run in a worker."""
    parent = os.getpid()

    def meet(number):
        (folder / str(number)).touch()
        deadline = time.monotonic() + 60
        while len(list(folder.iterdir())) < 2:
            assert time.monotonic() < deadline
            time.sleep(0.01)
        return then(number, os.getpid() != parent)

    return [partial(meet, number) for number in range(2)]


def test_this_process_and_a_worker_share_the_jobs_and_the_worker_then_ends(tmp_path):
    steps = meeting(tmp_path, lambda number, in_worker: (number, in_worker, len(workers())))
    assert run(steps) == [(0, False, 1), (1, True, 0)]
    assert workers() == []


@pytest.mark.parametrize(("jobs", "seconds"), [(1, 10), (8, 0.1)])
def test_no_worker_is_started_for_one_core_or_for_little_work(jobs, seconds):
    assert run([workers] * 3, jobs, seconds) == [[], [], []]


def test_the_first_jobs_error_is_raised_though_a_later_one_fails_sooner(tmp_path):
    def fail(number, _):
        time.sleep(0.3 if number == 0 else 0)
        raise GazeForgeError(f"job {number}")

    with pytest.raises(GazeForgeError, match="job 0"):
        run(meeting(tmp_path, fail))
    assert workers() == []


def test_a_workers_error_keeps_its_kind_and_message(tmp_path):
    def fail(number, in_worker):
        if in_worker:
            raise GazeForgeError("row 7 is bad")

    with pytest.raises(GazeForgeError, match=r"^row 7 is bad$"):
        run(meeting(tmp_path, fail))


def test_the_job_of_a_worker_that_dies_is_done_here(tmp_path, caplog):
    steps = meeting(tmp_path, lambda number, in_worker: os._exit(1) if in_worker else number)
    assert run([*steps, lambda: 2]) == [0, 1, 2]
    assert "A worker died" in caplog.text


def test_a_job_that_cannot_be_sent_is_done_here(caplog):
    tried = threading.Event()

    class Unsendable:
        def __reduce__(self):
            tried.set()
            raise TypeError("it holds a device")

        def __call__(self):
            return "done"

    assert run([partial(tried.wait, 60), Unsendable()]) == [True, "done"]
    assert "could not be given" in caplog.text


def test_a_script_that_a_job_runs_can_import_from_its_own_folder(tmp_path_factory):
    tool = tmp_path_factory.mktemp("tool")
    (tool / "run.py").write_text("import beside")
    (tool / "beside.py").touch()
    script = partial(subprocess.call, [sys.executable, tool / "run.py"])
    assert run(meeting(tmp_path_factory.mktemp("met"), lambda *_: script())) == [0, 0]


def test_ctrl_c_does_not_reach_a_worker_that_is_still_starting(capfd):
    with local_workers(1) as pool:
        [worker] = workers()
        for _ in range(10):
            worker.send_signal(signal.SIGINT)
            time.sleep(0.01)
        assert pool.submit(os.getpid).result(timeout=60) == worker.pid
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("jobs", [0, -1, 1.5, "2"])
def test_jobs_must_be_a_count(jobs):
    with pytest.raises(GazeForgeError, match="jobs must be 1 or more"):
        Resources(jobs)
