"""Fitting every model in every fold of every condition, in one pool.

Equal fits are done once, whichever analyses ask for them.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, compress

import numpy as np

from gazeforge.analyses import fit_cache
from gazeforge.analyses.comparison.conditions import Condition
from gazeforge.analyses.fit_cache import Arrays, Fit
from gazeforge.analyses.models import Model
from gazeforge.analyses.packed_answers import packed, unpacked
from gazeforge.detectors.interface import Labelling, Task, join
from gazeforge.errors import InputError
from gazeforge.samples.trial import Trial
from gazeforge.samples.uneven import evened
from gazeforge.work.pool import Job
from gazeforge.work.resources import Resources

QUICK_S = 3  # A rule that labels a condition in less time is not worth sending to a worker.


def predict_held_out(
    wanted: Sequence[tuple[Condition, Model]], resources: Resources
) -> list[Labelling]:
    """Label every row by a detector that never saw the labels of that row's fold.

    Args:
        wanted: Which models to run on which conditions.
        resources: Where the fits run.

    Returns:
        For each of `wanted`, the labels of the condition's rows.
    """
    plans = plan_held_out(wanted)
    results = fit_cache.complete("Fitting", list(chain.from_iterable(plans)), resources)
    return gather_held_out(wanted, plans, results)


def plan_held_out(wanted: Sequence[tuple[Condition, Model]]) -> list[list[Fit]]:
    """Lay out the work of `predict_held_out`.

    Args:
        wanted: Which models to run on which conditions.

    Returns:
        For each, its fits. A quick rule has none.
    """
    return [list(_plan(condition, model)) for condition, model in wanted]


def gather_held_out(
    wanted: Sequence[tuple[Condition, Model]],
    plans: Sequence[Sequence[Fit]],
    results: Mapping[str, Arrays],
) -> list[Labelling]:
    """Finish the work of `predict_held_out`.

    Args:
        wanted: Which models to run on which conditions.
        plans: The fits of each.
        results: What those gave, by their keys.

    Returns:
        For each of `wanted`, the labels of the condition's rows.
    """
    labellings = []
    for (condition, model), plan in zip(wanted, plans, strict=True):
        by_fold = [answer for fit in plan for answer in unpacked(results[fit.key])]
        labellings.append(
            _in_row_order(condition, by_fold) if plan else _label_here(condition, model)
        )
    return labellings


def _label_here(condition: Condition, model: Model) -> Labelling:
    tasks = set(condition.tasks.values())
    if len(tasks) == 1 and not model.tuning:
        return model.ready(tasks.pop()).label(condition.trials)
    by_fold = [
        model.in_fold(fold).ready(task).label(_held_out(condition, fold))
        for fold, task in condition.tasks.items()
    ]
    return _in_row_order(condition, by_fold)


def _held_out(condition: Condition, fold: int) -> list[Trial]:
    return [trial.unlabelled() for trial in compress(condition.trials, condition.folds == fold)]


def _plan(condition: Condition, model: Model) -> Iterator[Fit]:
    labelled: list[Trial] = []
    if model.learns:
        copies = model.training_copies(len(condition.scored))
        labelled = condition.derivation.for_training(condition.recorded, copies) or condition.trials
    elif not model.is_built_in or model.seconds_to_label(len(condition.scored)) <= QUICK_S:
        return
    fold_of = np.array([condition.fold_of(trial) for trial in labelled])
    labelled_keys, labelled = list(map(fit_cache.trial_key, labelled)), list(map(evened, labelled))
    for fold, task in condition.tasks.items():
        trains = fold_of != fold
        if model.learns and not trains.any():
            raise InputError(
                f"{condition.settings.preparation.annotator!r} labelled people of one fold only, "
                "which leaves nobody to train on. Choose another annotator, or more folds."
            )
        training = [condition.narrowed(trial, fold) for trial in compress(labelled, trains)]
        held_out = _held_out(condition, fold)
        classes = sorted(condition.classes_by_fold[fold]) if condition.classes_by_fold else None
        key = fit_cache.fit_key(
            model,
            (task, fold, classes, model.tuning and model.tuning.by_fold[str(fold)]),
            compress(labelled_keys, trains),
            [trial.gaze_key() for trial in held_out],
        )
        seconds = model.seconds_to_fit(sum(map(len, training)))
        seconds += model.seconds_to_label(sum(map(len, held_out)))
        run = partial(_fit_and_label, *model.in_fold(fold).on_excerpts(training), task, held_out)
        yield Fit(model, key, Job(run, seconds))


def _fit_and_label(
    model: Model, training: Sequence[Trial], task: Task, held_out: Sequence[Trial]
) -> Arrays:
    return packed([model.ready(task, training).label(held_out)])


def _in_row_order(condition: Condition, by_fold: Sequence[Labelling]) -> Labelling:
    joined = join(by_fold)
    fold_of_row = np.repeat(condition.folds.astype(np.int16), list(map(len, condition.trials)))
    position = np.empty(len(fold_of_row), dtype=np.intp)
    row = np.argsort(fold_of_row, kind="stable")
    position[row] = np.arange(len(position))
    probabilities = {name: column[position] for name, column in joined.probabilities.items()}
    return Labelling(
        joined.labels[position], probabilities, joined.events and joined.events.moved(row)
    )
