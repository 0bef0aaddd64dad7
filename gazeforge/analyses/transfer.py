"""Transfer: what `detect` gives on each dataset, trained on another or on all the others.

Beside those stands the same detector on the dataset's own labels, with participants held out. The
gap between them is what a lab without labels should expect to lose. Datasets in degrees and in
pixels cannot learn from each other, and nor can a faster one from a slower.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from msgspec import structs

from gazeforge.analyses import fit_cache
from gazeforge.analyses.comparison.class_folding import folded
from gazeforge.analyses.comparison.conditions import Condition
from gazeforge.analyses.comparison.cross_dataset import combined_corpus, dataset_names
from gazeforge.analyses.comparison.fitting import gather_held_out, plan_held_out
from gazeforge.analyses.comparison.scoring import score_table
from gazeforge.analyses.comparison.study import Answers, Study
from gazeforge.analyses.detection.answers import Answer, learned_jobs
from gazeforge.analyses.detection.training import Trainer, can_teach, nominal_rate_hz
from gazeforge.analyses.detection.training_data import Lessons, TrainingData, in_one_vocabulary
from gazeforge.analyses.fit_cache import Arrays, Fit
from gazeforge.analyses.lineup import build_models
from gazeforge.analyses.models import Model
from gazeforge.analyses.packed_answers import packed, unpacked
from gazeforge.analyses.reporting import Outcome, make_report
from gazeforge.analyses.request import Request
from gazeforge.corpora.corpus import Corpus
from gazeforge.detectors.interface import Labelling
from gazeforge.errors import InputError
from gazeforge.samples.rates import same_rate
from gazeforge.samples.trial import Trial
from gazeforge.schema.methods import Method
from gazeforge.schema.metrics import SeveralConditions
from gazeforge.schema.reports import (
    ALL_OTHERS,
    OWN_LABELS,
    TRAINING_SET,
    DetectorRecord,
    ReportProtocol,
)
from gazeforge.schema.settings import COMPARISON, TRANSFER, Settings
from gazeforge.work.pool import Job

METHOD_VERSION = 1
METHOD = Method(name="transfer", version=METHOD_VERSION, uses=("noise-training", "ranking"))


@dataclass(frozen=True)
class TransferStudy(Study):
    """A condition for each dataset. Its "detectors" are the sets of training data."""

    def protocol(self, corpus: Corpus, detectors: Sequence[DetectorRecord]) -> ReportProtocol:
        """Say what was done.

        Args:
            corpus: All the datasets together.
            detectors: The sets of training data.

        Returns:
            The protocol, without what holds for one dataset only.
        """
        return structs.replace(
            super().protocol(corpus, detectors),
            excluded_labels=list(corpus.excluded_labels),
            held_out="dataset",
            fold_participants=None,
            fold_stimuli=None,
            fold_track_loss_labels=None,
        )


def plan_transfer(
    corpora: Sequence[Corpus], annotators: Sequence[str], settings: Settings
) -> tuple[Study, Corpus]:
    """Lay the analysis out.

    Args:
        corpora: Two or more.
        annotators: Whose labels each is to have.
        settings: The analysis's. A dataset that is no faster than the target rate stays as it is.

    Returns:
        The study, and the combined corpus.
    """
    conditions = []
    for name, corpus, annotator in zip(dataset_names(corpora), corpora, annotators, strict=True):
        rate_hz = settings.preparation.target_sampling_rate_hz
        slowest = min(trial.rate_hz for trial in corpus.trials_of(annotator).values())
        if rate_hz and (slowest < rate_hz or same_rate(rate_hz, slowest)):
            rate_hz = None
        own = settings.changed(annotator=annotator, target_sampling_rate_hz=rate_hz)
        condition = Study.plan(COMPARISON, corpus, own).base.varied(second_annotator=None)
        conditions.append(replace(condition, dataset=name))
    combined = combined_corpus(corpora, annotators, METHOD)
    return TransferStudy(TRANSFER, conditions[0], conditions), combined


def transfer_report(
    corpora: Sequence[Corpus], annotators: Sequence[str], request: Request
) -> Outcome:
    """Run the analysis.

    Args:
        corpora: Two or more.
        annotators: Whose labels each is to have.
        request: It names one detector that learns.

    Returns:
        The outcome.
    """
    settings = request.settings
    study, combined = plan_transfer(corpora, annotators, settings)
    model, *more = build_models(settings, request.detectors)
    if more or not model.learns:
        raise InputError("transfer takes one detector that learns, such as SequenceEnsemble.")
    pairs = zip(corpora, annotators, strict=True)
    datasets = [TrainingData.of(corpus).labelled_by([name]) for corpus, name in pairs]
    within, found = _label_every_way(study.conditions, datasets, model, request)
    names, answers = [OWN_LABELS, *(own.name for own in datasets), ALL_OTHERS], []
    for condition, own, others in zip(study.conditions, within, found, strict=True):
        given = {OWN_LABELS: own, **others}
        plain = {name: replace(given[name], probabilities={}) for name in names if name in given}
        answers.append({name: folded(answer, condition.folding) for name, answer in plain.items()})
    records = [
        structs.replace(model.record, name=name, role=TRAINING_SET)
        for name in names
        if any(name in own for own in answers)
    ]
    table = study.table(answers)
    scores = score_table(TRANSFER, table, records, settings, combined.excluded_labels)
    metrics = study.metrics(scores, answers, [[] for _ in answers], records)
    return make_report(
        TRANSFER,
        combined,
        settings,
        protocol=study.protocol(combined, records),
        methods=[*study.methods([model]), METHOD.name],
        metrics=SeveralConditions(metrics),
        table=table,
    )


def _teachers(condition: Condition, datasets: Sequence[Lessons]) -> Iterator[tuple[str, list[int]]]:
    """Each set of training data that can label a dataset, as its name and its datasets' places."""
    has_geometry = condition.trials[0].geometry is not None
    rate_hz = max(map(nominal_rate_hz, condition.trials))
    able = [
        index
        for index, own in enumerate(datasets)
        if own.name != condition.dataset
        and own.has_geometry == has_geometry
        and can_teach(own, rate_hz)
    ]
    for index in able:
        yield datasets[index].name, [index]
    if len(able) > 1:
        yield ALL_OTHERS, able


def _label_every_way(
    conditions: Sequence[Condition], datasets: Sequence[Lessons], model: Model, request: Request
) -> tuple[list[Labelling], list[Answers]]:
    """Each dataset's labels from its own held-out folds, and from each other set of training data.

    Such a set is fitted once, and labels all the datasets that it can.
    """
    pupils: dict[tuple[int, ...], list[tuple[int, str]]] = {}
    for place, condition in enumerate(conditions):
        for name, teachers in _teachers(condition, datasets):
            pupils.setdefault(tuple(teachers), []).append((place, name))
    if not pupils:
        raise InputError("No dataset can learn from another. Give each its screen geometry.")
    across = []
    for chosen, own in pupils.items():
        lessons = in_one_vocabulary([datasets[index] for index in chosen])
        trials = [[trial.unlabelled() for trial in conditions[place].trials] for place, _ in own]
        across.append(_plan_across(Trainer(model, lessons, request.settings, True), trials))
    wanted = [(condition, model) for condition in conditions]
    within = plan_held_out(wanted)
    results = fit_cache.complete("Fitting", [*across, *chain(*within)], request.resources)
    answers: list[Answers] = [{} for _ in conditions]
    for own, fit in zip(pupils.values(), across, strict=True):
        for (place, name), labelling in zip(own, unpacked(results[fit.key]), strict=True):
            answers[place][name] = labelling
    return gather_held_out(wanted, within, results), answers


def _plan_across(trainer: Trainer, datasets: Sequence[Sequence[Trial]]) -> Fit:
    model, trials = trainer.model, list(chain(*datasets))
    gaze_keys = (map(Trial.gaze_key, own) for own in datasets)
    seconds = trainer.seconds_to_fit * len(set(map(nominal_rate_hz, trials)))
    seconds += model.seconds_to_label(sum(map(len, trials)))
    job = Job(partial(_label_all, trainer, datasets), seconds)
    return Fit(model, fit_cache.fit_key(model, trainer.key, *gaze_keys), job)


def _label_all(trainer: Trainer, datasets: Sequence[Sequence[Trial]]) -> Arrays:
    answers = [Answer.joined([job.run() for job in learned_jobs(trainer, own)]) for own in datasets]
    return packed([replace(answer.labelling, probabilities={}) for answer in answers])
