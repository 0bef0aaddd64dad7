"""A detector's labels for annotators to correct, where a plan asks for that."""

from collections.abc import Sequence
from statistics import median_low

import numpy as np
from msgspec import structs

from gazeforge.errors import InputError
from gazeforge.files.paths import AnyPath
from gazeforge.readers.coded_excerpts import rows_of
from gazeforge.samples.arrays import changes
from gazeforge.samples.trial import Trial
from gazeforge.schema import registry
from gazeforge.schema.labels import UNCODED
from gazeforge.schema.methods import DetectorMethod
from gazeforge.schema.plans import Plan


def with_drafts(plan: Plan, trials: Sequence[Trial], train_on: AnyPath | None) -> Plan:
    """Label the excerpts, once they have been chosen.

    Args:
        plan: It names the detector, if any.
        trials: The recordings.
        train_on: What the detector learns from, if it learns.

    Returns:
        The plan with a draft of each excerpt. What has no class of the plan's is left open.
    """
    if plan.started_from is None:
        if train_on:
            raise InputError("--train-on is for the detector of --start-from. Give both.")
        return plan
    try:
        return _drafted(plan, trials, train_on)
    except InputError as error:
        raise InputError(_for_start_from(str(error), plan.started_from)) from None


def _for_start_from(refusal: str, detector: str) -> str:
    """A detector's refusal may name its flags, which `annotate plan` does not have."""
    method = registry.find(DetectorMethod, detector.partition("(")[0].strip())
    for setting in method.settings if method else ():
        if method and setting.tried and f"--{setting.name.replace('_', '-')}" in refusal:
            example = f"{setting.parameter or setting.name}={median_low(setting.tried)}"
            return (
                f"{refusal.partition('. ')[0]}. Give the value that suits your tracker after the "
                f'name, as in --start-from "{method.name}({example})".'
            )
    return refusal


def _drafted(plan: Plan, trials: Sequence[Trial], train_on: AnyPath | None) -> Plan:
    from gazeforge.analyses.comparison.class_folding import folding_for
    from gazeforge.analyses.detection.run import DetectionRun, training_sets

    datasets = training_sets(train_on, None)
    labeller = DetectionRun(None, datasets, {"models": [plan.started_from]}).labeller
    by_key, folding = {trial.key: trial for trial in trials}, folding_for(plan.classes, None)
    excerpts = []
    for excerpt in plan.excerpts:
        if excerpt.draft is None:
            trial = by_key[excerpt.participant_id, excerpt.trial_id]
            rows = rows_of(trial, excerpt.start_ms, excerpt.end_ms, excerpt.samples_sha256)
            answer = labeller.label([trial]).labelling.labels[rows]
            names = [folding.get(name, name) for name in answer.categories]
            labels = np.array([n if n in plan.classes else UNCODED for n in names])[answer.codes]
            draft = [(int(row), str(labels[row])) for row in np.flatnonzero(changes(labels))]
            excerpt = structs.replace(excerpt, draft=draft)
        excerpts.append(excerpt)
    return structs.replace(plan, excerpts=excerpts, started_from=labeller.model.name)
