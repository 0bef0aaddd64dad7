"""Fitting every model in every fold of every cell, in one pool.

Equal fits are done once, whichever analyses ask for them. Each runs on one thread, so the numbers
do not depend on how many workers there are, or where.
"""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import compress
from os import PathLike
from pathlib import Path
from threading import Thread
from typing import Any

import numpy as np
from joblib import Parallel, cpu_count, delayed, parallel_config

from gazeforge.analyses.comparison import fit_cache
from gazeforge.analyses.comparison.cells import Cell
from gazeforge.analyses.comparison.models import BUILT_IN, Model
from gazeforge.detectors.interface import Labelling, join
from gazeforge.errors import GazeForgeError, InputError
from gazeforge.samples.trial import Trial

QUICK_ROWS = 250_000  # Of unit effort. So few are fitted before workers would have started.


@dataclass(frozen=True)
class Resources:
    """Where the work runs. None of this changes a number, or enters a report."""

    jobs: int | None = None
    cache_dir: str | PathLike[str] | None = None
    scheduler: str | None = None
    progress: Callable[[int, int], None] | None = None


@dataclass(frozen=True)
class Fit:
    model: Model
    training: list[Trial]
    held_out: list[Trial]


def predict_held_out(
    requests: Sequence[tuple[Cell, Model]], resources: Resources
) -> list[Labelling]:
    """For each request, every row's label from a model that never saw that row's fold."""
    fits: dict[str, Fit] = {}
    keys = [list(_plan(cell, model, fits)) if model.learns else [] for cell, model in requests]
    answers = _complete(fits, resources)
    return [
        _in_row_order(cell, [answers[key] for key in own]) if own else model.label(cell.trials)
        for (cell, model), own in zip(requests, keys, strict=True)
    ]


def _plan(cell: Cell, model: Model, fits: dict[str, Fit]) -> Iterator[str]:
    """Add a model's fit for each fold, and yield their keys."""
    labelled = cell.trials + cell.derivation.shifted(cell.source, model.training_phases)
    fold_of = np.array([cell.fold_of_participant[trial.participant_id] for trial in labelled])
    # Only our own detectors are known by their settings; anyone else's is told apart by identity.
    recipe = (model.name, vars(model.detector) if model.role == BUILT_IN else id(model.detector))
    labelled_keys = list(map(fit_cache.trial_key, labelled))
    for fold in np.unique(cell.folds):
        held_out = [trial.unlabelled() for trial in compress(cell.trials, cell.folds == fold)]
        training_keys = list(compress(labelled_keys, fold_of != fold))
        key = fit_cache.fit_key(recipe, training_keys, [t.gaze_key() for t in held_out])
        if (fold_of == fold).all():
            raise InputError(
                f"{cell.protocol.annotator!r} labelled people of one fold only, which leaves "
                "nobody to train on. Choose another annotator, or more folds."
            )
        fits[key] = Fit(model, list(compress(labelled, fold_of != fold)), held_out)
        yield key


def _complete(fits: dict[str, Fit], resources: Resources) -> dict[str, Labelling]:
    folder = Path(resources.cache_dir or "")
    cached = {k for k, fit in fits.items() if resources.cache_dir and fit.model.role == BUILT_IN}
    answers = {key: found for key in cached if (found := fit_cache.load(folder, key))}
    pending = {key: fit for key, fit in fits.items() if key not in answers}
    tell = resources.progress or (lambda done, total: None)
    tell(0, len(pending))
    for done, (key, answer) in enumerate(_run_all(pending, resources), start=1):
        answers[key] = answer
        if key in cached:
            fit_cache.store(folder, key, answer)
        tell(done, len(pending))
    return answers


def _run_all(fits: dict[str, Fit], resources: Resources) -> Iterator[tuple[str, Labelling]]:
    if not fits:
        return
    largest_first = sorted(fits, key=lambda key: -sum(map(len, fits[key].training)))
    tasks = [delayed(_run)(key, fits[key], fit_cache.fitting_code()) for key in largest_first]
    try:
        with _pool(resources, list(fits.values())):
            yield from Parallel(return_as="generator_unordered", batch_size=1)(tasks)
    except BrokenExecutor as error:
        raise GazeForgeError(
            "A worker died, probably for lack of memory, or could not load a detector. Run again "
            "with --jobs 1."
        ) from error


@contextmanager
def _pool(resources: Resources, fits: Sequence[Fit]) -> Iterator[None]:
    if resources.jobs is not None and not (isinstance(resources.jobs, int) and resources.jobs > 0):
        raise InputError(f"jobs must be 1 or more; found {resources.jobs!r}.")
    if resources.scheduler is None:
        is_quick = sum(fit.model.effort * sum(map(len, fit.training)) for fit in fits) < QUICK_ROWS
        jobs = min(resources.jobs or (1 if is_quick else cpu_count()), len(fits))
        watch = {"initializer": _end_with_parent, "initargs": (os.getpid(),)}
        with parallel_config(
            "loky", n_jobs=jobs, inner_max_num_threads=1, max_nbytes=None, **watch
        ):
            yield
        return
    try:
        from distributed import Client

        client = Client(resources.scheduler, timeout=15)
    except (ImportError, OSError, ValueError) as error:
        raise InputError(
            f"Cannot use the Dask scheduler at {resources.scheduler}: {error}. Check the address, "
            "and that GazeForge is installed with its `cluster` extra."
        ) from None
    with client, parallel_config("dask", n_jobs=-1, wait_for_workers_timeout=3600):
        yield


def _end_with_parent(parent: int) -> None:
    """A killed run cannot stop its workers, so each one watches for that itself."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":
        Thread(target=watch, daemon=True).start()


def _run(key: str, fit: Fit, code: str) -> tuple[str, Labelling]:
    if code != fit_cache.fitting_code():
        raise InputError(
            "A worker has other GazeForge code than this run. Install the same on all."
        )
    # Left alone, a forest on a Dask worker would send each of its trees back to the cluster.
    with one_thread(), parallel_config("sequential", n_jobs=1):
        return key, fit.model.fitted(fit.training).label(fit.held_out)


def one_thread() -> Any:
    """A context in which BLAS and OpenMP add up in one fixed order."""
    return _thread_pools().limit(limits=1)


@cache
def _thread_pools() -> Any:
    import sklearn.ensemble  # noqa: F401 (loads OpenMP, which must be there to be limited)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _in_row_order(cell: Cell, by_fold: Sequence[Labelling]) -> Labelling:
    joined = join(by_fold)
    fold_of_row = np.repeat(cell.folds.astype(np.int16), list(map(len, cell.trials)))
    position = np.empty(len(fold_of_row), dtype=np.intp)
    position[np.argsort(fold_of_row, kind="stable")] = np.arange(len(position))
    probabilities = {name: column[position] for name, column in joined.probabilities.items()}
    return Labelling(joined.labels[position], probabilities)
