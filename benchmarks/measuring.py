"""Wall time, CPU time and peak memory of a command and all its child processes (Linux)."""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
from matplotlib import get_cachedir

OURS = Path(sys.executable).parent
USER_CACHE = tempfile.TemporaryDirectory()  # So that no model is found from an earlier run.


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    memory_mb: float  # Proportional set size, so that shared libraries count once.
    printed: str


def measure(*command, cwd, bin_folder=OURS, repeats=1):
    """The run with the median wall time, each in a new process."""
    costs = [_once(list(map(str, command)), cwd, bin_folder) for _ in range(repeats)]
    return statistics.median_low(costs)


def _once(command, cwd, bin_folder):
    environment = os.environ | {"PATH": f"{bin_folder}{os.pathsep}{os.environ['PATH']}"}
    environment |= {"DVC_NO_ANALYTICS": "1", "MPLCONFIGDIR": get_cachedir()}
    environment["XDG_CACHE_HOME"] = USER_CACHE.name
    peaks, finished = [0], threading.Event()

    def watch():
        while not finished.wait(0.1):
            with suppress(psutil.Error):
                family = psutil.Process().children(recursive=True)
                peaks.append(sum(member.memory_full_info().pss for member in family))

    threading.Thread(target=watch).start()
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    wall_s, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    finished.set()
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    cpu_s = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Cost(wall_s, cpu_s, max(peaks) / 1e6, done.stdout)


def time_call(function, rows, trials, *, cwd, bin_folder=OURS):
    """A public function's own time, without imports or the making of its input.

    A quick one gets the median of three runs.
    """
    script = Path(__file__).with_name("one_call.py")
    costs = []
    while len(costs) < 3 and sum(cost.wall_s for cost in costs) < 5:
        cost = measure("python", script, function, rows, trials, cwd=cwd, bin_folder=bin_folder)
        costs.append(cost._replace(wall_s=float(cost.printed), cpu_s=float(cost.printed)))
    return statistics.median_low(costs)


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*titles):
    print_row(*titles)
    print_row(*["---"] * len(titles))
