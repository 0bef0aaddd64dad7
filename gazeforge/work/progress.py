"""Progress with the time left, on stderr: a bar in a terminal, and now and then a line in a log.

Work that is over within moments shows nothing. `GAZEFORGE_QUIET=1` turns all of it off.
"""

import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event, Thread

QUIET = "GAZEFORGE_QUIET"
SHOWN_AFTER_S = 2
LOG_EVERY_S = 5  # The pause grows with the time that has passed, so that a long log stays short.
TRUST_S = 3  # The guesses weigh as much as so many seconds of steps, whose first are often slow.


class Progress:
    """How far some work has come.

    Args:
        title: What is being done.
        steps_s: A rough guess at each step's seconds. The steps that are done correct it.
        workers: How many steps run at once.
    """

    def __init__(self, title: str, steps_s: Sequence[float], workers: int = 1) -> None:
        self.title, self.steps_s, self.workers = title, steps_s, workers
        self.done: list[int] = []
        self.inner: Progress | None = None
        self._began = self._advanced = time.monotonic()

    def advance(self, step: int | None = None) -> None:
        """Count a step as done.

        Args:
            step: Its number, if it is not the next.
        """
        self._advanced = time.monotonic()
        self.done.append(len(self.done) if step is None else step)

    @property
    def elapsed_s(self) -> float:
        """The time since the work began."""
        return time.monotonic() - self._began

    @property
    def left_s(self) -> float:
        """The time that it will still take, or 0 if it is overdue."""
        guessed_s = sum(self.steps_s[step] for step in self.done) + TRUST_S * self.workers
        pace = (self._advanced - self._began + TRUST_S) / guessed_s
        inner = self.inner
        grace_s = self._advanced + 1 - time.monotonic()  # While steps still end, it is not late.
        return max(pace * sum(self.steps_s) - self.elapsed_s, grace_s, inner.left_s if inner else 0)

    def __str__(self) -> str:
        parts, inner = [self.title], self.inner
        if len(self.steps_s) > 1:
            parts = [f"{self.title}: {len(self.done)} of {len(self.steps_s)}"]
        if inner and inner.title != self.title:
            parts.append(f"({inner.title.lower()})")
        return f"{' '.join(parts)}, {_time_left(self.left_s)}"


def _time_left(seconds: float) -> str:
    if not seconds:
        return "taking longer than expected"
    if seconds < 90:
        return f"about {max(round(seconds), 1)} s left"
    return f"about {round(seconds / 60)} min left"


_current: ContextVar[Progress | None] = ContextVar("progress", default=None)


@contextmanager
def working(
    title: str, steps_s: Sequence[float], *, workers: int = 1, shown: bool = True
) -> Iterator[Progress]:
    """Show the progress of some work. Work within it becomes part of the same line.

    Args:
        title: What is being done.
        steps_s: A rough guess at each step's seconds.
        workers: How many steps run at once.
        shown: False if the caller shows progress in its own way.

    Yields:
        What to tell of each step that is done.
    """
    progress, outer, finished = Progress(title, steps_s, workers), _current.get(), Event()
    display = Thread(target=_display, args=(progress, finished), daemon=True)
    if outer:
        outer.inner = progress
    elif shown and not os.environ.get(QUIET):
        display.start()
    _current.set(progress)
    try:
        yield progress
    finally:
        _current.set(outer)
        finished.set()
        if outer:
            outer.inner = None
        elif display.is_alive():
            display.join()


def _display(progress: Progress, finished: Event) -> None:
    if finished.wait(SHOWN_AFTER_S) or sys.stderr is None:
        return
    if sys.stderr.isatty():
        _draw_bar(progress, finished)
        return
    while not finished.is_set():
        print(progress, file=sys.stderr, flush=True)
        finished.wait(max(LOG_EVERY_S, progress.elapsed_s / 10))


def _draw_bar(progress: Progress, finished: Event) -> None:
    from rich import progress as bars
    from rich.console import Console

    columns = bars.BarColumn(20), bars.TextColumn("{task.description}", markup=False)
    console = Console(stderr=True)
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("")
        while not finished.is_set():
            total_s = progress.elapsed_s + progress.left_s
            bar.update(task, description=str(progress), completed=progress.elapsed_s, total=total_s)
            finished.wait(0.5)
