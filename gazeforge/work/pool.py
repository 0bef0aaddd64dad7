"""Running many jobs at once: fits, tuning, labelling, reading files and drawing figures.

A worker needs a second to load its libraries. So this process starts on the jobs at once, and each
worker joins in when it is ready. No job's result depends on where it ran.
"""

import logging
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import ExitStack
from importlib import import_module
from pickle import PicklingError
from threading import Thread
from typing import Generic, NamedTuple, TypeVar

from gazeforge.work.progress import Progress, working
from gazeforge.work.resources import Resources
from gazeforge.work.workers import cluster_workers, local_workers

T = TypeVar("T")

WORTH_A_WORKER_S = 1.5  # With less work than this for each, starting one more gains nothing.
_WORKER_LOST = (
    "A worker died, probably for lack of memory, or could not be given a detector. This process "
    "takes over its work. To avoid that, use fewer --jobs."
)


class Job(NamedTuple, Generic[T]):
    """A piece of work.

    Attributes:
        run: Does it. It must be fit to send to another process.
        seconds: A rough guess at how long that takes on one core.
    """

    run: Callable[[], T]
    seconds: float


def run_jobs(
    title: str, jobs: Sequence[Job[T]], resources: Resources, modules: Sequence[str] = ()
) -> Generator[T, None, None]:
    """Run some jobs, and show their progress.

    Args:
        title: What they do.
        jobs: They are begun in this order, so the longest are best put first.
        resources: Where they run.
        modules: What a worker imports before it takes a job.

    Yields:
        Their results, in the same order. So the first job's error is the one that is raised.
    """
    tell = resources.progress or (lambda done, total: None)
    tell(0, len(jobs))
    steps_s = [job.seconds for job in jobs]
    with ExitStack() as stack:
        shown = working(title, steps_s, shown=not resources.progress)
        queue = _Queue(jobs, stack.enter_context(shown))
        if resources.scheduler and jobs:
            cluster, queue.progress.workers = stack.enter_context(
                cluster_workers(resources.scheduler)
            )
            queue.send_all(cluster)
        elif (processes := _processes_for(steps_s, resources)) > 1:
            workers = stack.enter_context(local_workers(processes - 1))
            queue.progress.workers = processes
            for _ in range(processes - 1):
                Thread(target=queue.feed, args=(workers, modules), daemon=True).start()
        stack.callback(queue.waiting.clear)
        for number in range(len(jobs)):
            yield queue.result_of(number)
            tell(number + 1, len(jobs))


def _processes_for(steps_s: Sequence[float], resources: Resources) -> int:
    worthwhile = min(len(steps_s), 1 + int(sum(steps_s) / WORTH_A_WORKER_S))
    return min(worthwhile, resources.cores) if worthwhile > 1 else 1


class _Queue(Generic[T]):
    """The jobs that nobody has begun, and the results that nobody has fetched."""

    def __init__(self, jobs: Sequence[Job[T]], progress: Progress) -> None:
        self.jobs, self.waiting, self.progress = jobs, deque(range(len(jobs))), progress
        self.results = {number: self._awaited(number) for number in range(len(jobs))}

    def _awaited(self, number: int, result: Future[T] | None = None) -> Future[T]:
        result = result or Future()
        result.add_done_callback(lambda _: self.progress.advance(number))
        return result

    def send_all(self, cluster: Executor) -> None:
        """A cluster has a queue of its own, and may grow."""
        while self.waiting:
            number = self.waiting.popleft()
            self.results[number] = self._awaited(number, cluster.submit(self.jobs[number].run))

    def feed(self, workers: Executor, modules: Sequence[str]) -> None:
        """Keep one worker busy. If it cannot even start, the others do without it."""
        try:
            workers.submit(_import_all, modules).result()
        except Exception:
            return
        while self._do_next(lambda job: workers.submit(job.run).result()):
            pass

    def result_of(self, number: int) -> T:
        """Work in this process until a job is done."""
        result = self.results[number]
        while not result.done() and self._do_next(lambda job: job.run()):
            pass
        error = result.exception()  # This waits for it.
        del self.results[number]
        if isinstance(error, BrokenExecutor | PicklingError):
            logging.getLogger(__name__).warning(_WORKER_LOST)
            return self.jobs[number].run()
        return result.result()

    def _do_next(self, run: Callable[[Job[T]], T]) -> bool:
        """Returns False if no job was left, or if it failed. An error waits for its job's turn."""
        try:
            number = self.waiting.popleft()
        except IndexError:
            return False
        result = self.results[number]
        try:
            result.set_result(run(self.jobs[number]))
        except BaseException as error:
            result.set_exception(error)
            if isinstance(error, KeyboardInterrupt):
                raise
        return result.exception() is None


def _import_all(modules: Sequence[str]) -> None:
    for name in modules:
        import_module(name)
