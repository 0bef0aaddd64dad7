"""The fit cache: what a fit or a search found, under a key of all that decided it.

The key covers the data, the model's settings, our source text and the library versions. An entry
is a ZIP of plain arrays, never a pickle; one that fails its checksum or holds another key is made
again. The cache saves time and is never evidence.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

import numpy as np
import xxhash

from gazeforge.analyses.models import Model
from gazeforge.analyses.one_thread import one_thread
from gazeforge.errors import InputError
from gazeforge.samples.arrays import Array
from gazeforge.samples.trial import Trial
from gazeforge.schema.software import installed_software, source_hash
from gazeforge.work.pool import Job, run_jobs
from gazeforge.work.resources import Resources

Arrays = dict[str, Array]


class Fit(NamedTuple):
    """Some work of one model.

    Attributes:
        model: The model.
        key: Identifies the work.
        job: Does it.
    """

    model: Model
    key: str
    job: Job[Arrays]


def trial_key(trial: Trial) -> bytes:
    """Identify a training trial.

    Args:
        trial: A labelled trial.

    Returns:
        A hash of all that a detector can learn from it.
    """
    facts = trial.key, trial.is_uneven, trial.labels.categories.tolist()
    hasher = xxhash.xxh3_128(trial.gaze_key() + repr(facts).encode())
    hasher.update(trial.labels.codes.tobytes())
    if trial.scored is not None:
        hasher.update(trial.scored.tobytes())
    if trial.quarter_labels is not None:
        hasher.update(trial.quarter_labels.codes.tobytes())
    return hasher.digest()


def fit_key(model: Model, details: object, *trials: Iterable[bytes]) -> str:
    """Identify some work.

    Args:
        model: Whose it is.
        details: Anything whose `repr` says what else decides the result.
        *trials: For each set of trials that it uses, the key of each.

    Returns:
        The entry's key.
    """
    sets = [xxhash.xxh3_128_hexdigest(b"".join(keys)) for keys in trials]
    recipe = model.identity, installed_software(), details, sets
    return xxhash.xxh3_128_hexdigest(repr(recipe).encode())


def complete(title: str, fits: Sequence[Fit], resources: Resources) -> dict[str, Arrays]:
    """Run some fits in one pool, or take them from the cache. Equal ones are done once.

    Args:
        title: What their progress is called.
        fits: The fits. Only built-in models are cached, since a key describes no other in full.
        resources: Where they run.

    Returns:
        Their results, by their keys.
    """
    folder = Path(resources.cache_dir or "")
    cached = {fit.key for fit in fits if resources.cache_dir and fit.model.is_built_in}
    results = {key: stored for key in cached if (stored := load(folder, key))}
    wanted = {fit.key: fit for fit in fits if fit.key not in results}
    pending = sorted(wanted.values(), key=lambda fit: -fit.job.seconds)
    jobs = [
        Job(partial(_run, fit.job.run, fit.model.learns, source_hash()), fit.job.seconds)
        for fit in pending
    ]
    modules = [__name__, *{name for fit in pending for name in fit.model.libraries}]
    for fit, result in zip(pending, run_jobs(title, jobs, resources, modules), strict=True):
        results[fit.key] = result
        if fit.key in cached:
            store(folder, fit.key, result)
    return results


def _run(work: Callable[[], Arrays], learns: bool, code: str) -> Arrays:
    if code != source_hash():
        raise InputError(
            "A worker has other GazeForge code than this run. Install the same on all."
        )
    with one_thread(learns=learns):
        return work()


def load(folder: Path, key: str) -> Arrays | None:
    """Look an entry up.

    Args:
        folder: The cache.
        key: The entry's key.

    Returns:
        Its arrays, or None if there is no sound entry.
    """
    # Whatever is wrong with an entry, the answer is to fit again.
    with suppress(Exception), np.load(folder / f"{key}.npz", allow_pickle=False) as entry:
        arrays = dict(entry)
        if arrays.pop("key") == key:
            return arrays
    return None


def store(folder: Path, key: str, arrays: dict[str, Any]) -> None:
    """Keep an entry if the disk allows it. A run does not fail for want of a cache.

    Args:
        folder: The cache.
        key: The entry's key.
        arrays: What to keep.
    """
    draft = folder / f"{key}.{uuid4().hex}.draft"
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                np.savez(file, key=key, **arrays)
            draft.replace(folder / f"{key}.npz")
        finally:
            draft.unlink(missing_ok=True)
