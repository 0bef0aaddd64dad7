"""Starting and stopping workers: processes on this machine, or those of a Dask cluster."""

import gc
import os
import signal
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from multiprocessing import resource_tracker
from threading import Thread

from gazeforge.errors import InputError
from gazeforge.work.progress import QUIET

_SAFE_PATH = "PYTHONSAFEPATH"
_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_ENVIRONMENT = dict.fromkeys((*_THREADS, _SAFE_PATH, QUIET), "1")


@contextmanager
def local_workers(count: int) -> Iterator[Executor]:
    """Start processes on this machine, which end with the context or with this process.

    Args:
        count: How many.

    Yields:
        What takes their work.
    """
    from joblib.externals.loky import ProcessPoolExecutor

    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings())
        # A worker that has grown large is replaced. No work is lost by that.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        given = os.getpid(), os.environ.get(_SAFE_PATH)
        with _safe_path():
            pool = ProcessPoolExecutor(count, initializer=_start, initargs=given, env=_ENVIRONMENT)
            stack.callback(pool.shutdown, kill_workers=True)
            with _ctrl_c_held():
                pool.submit(int)  # The first job starts the processes.
        yield pool


@contextmanager
def _safe_path() -> Iterator[None]:
    """Or a new Python would import from the current folder, which may be a stranger's project."""
    usual, os.environ[_SAFE_PATH] = os.environ.get(_SAFE_PATH), "1"
    try:
        yield
    finally:
        _restore_safe_path(usual)


def _restore_safe_path(usual: str | None) -> None:
    """A script that a user's detector runs may need to import from its own folder."""
    if usual is None:
        os.environ.pop(_SAFE_PATH, None)
    else:
        os.environ[_SAFE_PATH] = usual


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """Processes that start in this context are deaf to it from their first moment."""
    with ExitStack() as stack:
        if os.name == "posix":
            resource_tracker.ensure_running()  # Starting it would end the hold.
            usual = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, usual)
        yield


def _start(parent: int, usual_safe_path: str | None) -> None:
    def end_with_parent() -> None:
        """A killed run cannot stop its workers, so each one watches for that itself."""
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    _restore_safe_path(usual_safe_path)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to answer.
    gc.set_threshold(100_000)  # The objects that imports make are no garbage.
    if os.name == "posix":
        Thread(target=end_with_parent, daemon=True).start()


@contextmanager
def cluster_workers(scheduler: str) -> Iterator[tuple[Executor, int]]:
    """Connect to a Dask cluster.

    Args:
        scheduler: Its address.

    Yields:
        What takes its work, and how many jobs it can run at once so far.
    """
    try:
        from distributed import Client

        client = Client(scheduler, timeout=15, set_as_default=False)
    except (ImportError, OSError, ValueError) as error:
        raise InputError(
            f"Cannot use the Dask scheduler at {scheduler}: {error}. Check the address, and that "
            "GazeForge is installed with its `cluster` extra."
        ) from None
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")  # Jobs carry their recordings.
        yield client.get_executor(pure=False), max(sum(client.nthreads().values()), 1)
