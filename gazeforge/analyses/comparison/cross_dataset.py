"""Holding out whole datasets: train on all the others, at one rate, on the classes they share."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gazeforge.analyses.comparison.cells import Cell, Derivation
from gazeforge.analyses.comparison.study import Study
from gazeforge.corpora.corpus import Corpus
from gazeforge.errors import InputError, listing
from gazeforge.evidence.protocol import Protocol
from gazeforge.samples.labels import AMBIGUOUS, join_labels, label_for_loss
from gazeforge.samples.trial import Trial

FAMILY = "cross-dataset"
_LIMIT = "Datasets differ in tracker, task and labelling rules at once; a drop has no single cause."


def plan_cross_dataset(
    corpora: Sequence[Corpus], annotators: Sequence[str], protocol: Protocol
) -> Study:
    """`annotators` names one for each corpus. The rate defaults to the slowest dataset's."""
    names = [corpus.card["name"] for corpus in corpora]
    if len(set(names)) < max(len(names), 2):
        raise InputError(f"Give two or more datasets with different names; found {listing(names)}.")
    datasets = {
        name: list(corpus.stream(annotator).values())
        for name, corpus, annotator in zip(names, corpora, annotators, strict=True)
    }
    _require_one_unit(datasets)
    _require_distinct(datasets)
    labels = {
        name: set(join_labels([trial.labels for trial in trials]).categories)
        for name, trials in datasets.items()
    }
    everywhere = set.intersection(*labels.values())
    shared = sorted(everywhere.difference(*(corpus.excluded_labels for corpus in corpora)))
    if len(shared) < 2:
        found = "; ".join(f"{name} has {listing(sorted(own))}" for name, own in labels.items())
        raise InputError(f"The datasets must share two classes, but {found}. Use a label_map.")
    excluded = tuple(sorted({AMBIGUOUS}.union(*labels.values()).difference(shared)))

    slowest = min(np.median([trial.rate_hz for trial in trials]) for trials in datasets.values())
    rate_hz = protocol.target_sampling_rate_hz or float(round(slowest))
    protocol = replace(protocol, target_sampling_rate_hz=rate_hz)
    trials = [
        replace(trial, participant_id=f"{name}/{trial.participant_id}", stimulus_type=name)
        for name, own in datasets.items()
        for trial in own
    ]
    merged = Corpus(
        {"each dataset's own": {trial.key: trial for trial in trials}},
        excluded,
        label_for_loss(shared),
        card=_card(corpora),
        source={"family": FAMILY, "datasets": [corpus.source for corpus in corpora]},
        intake={"datasets": names, "annotators": annotators, "shared_classes": shared},
        limits=(_LIMIT, *dict.fromkeys(limit for corpus in corpora for limit in corpus.limits)),
    )
    folds = {trial.participant_id: names.index(trial.stimulus_type) for trial in trials}
    cell = Cell(merged, Derivation(excluded, protocol, keeps_near_rates=True), folds)
    return Study("cross-dataset", cell, [cell])


def _require_one_unit(datasets: dict[str, list[Trial]]) -> None:
    angular = [name for name, trials in datasets.items() if all(t.geometry for t in trials)]
    if 0 < len(angular) < len(datasets):
        raise InputError(
            f"{listing(angular)} can be measured in degrees, but "
            f"{listing(name for name in datasets if name not in angular)} only in pixels, and the "
            "two cannot be mixed. Import every dataset with its screen geometry."
        )


def _require_distinct(datasets: dict[str, list[Trial]]) -> None:
    owners: dict[bytes, str] = {}
    for name, trials in datasets.items():
        for trial in filter(lambda trial: not trial.lost.all(), trials):
            if (owner := owners.setdefault(trial.gaze_key(), name)) != name:
                raise InputError(
                    f"{owner} and {name} both hold the recording {trial.trial_id!r}, so neither "
                    "could be held out. Remove it from one."
                )


def _card(corpora: Sequence[Corpus]) -> dict[str, object]:
    def joined(key: str, between: str = "; ") -> str:
        return between.join(dict.fromkeys(filter(None, (c.card.get(key) for c in corpora))))

    synthetic = any(corpus.card["dataset_status"] == "synthetic" for corpus in corpora)
    return {
        "name": joined("name", " and "),
        **{k: joined(k) for k in ("version", "source", "license", "annotation_origin", "citation")},
        "dataset_status": "synthetic" if synthetic else "empirical",
        "notes": [note for corpus in corpora for note in corpus.card["notes"]],
    }
