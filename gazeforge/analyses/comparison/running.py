"""Running studies: all their fits in one pool, then their scores and reports."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd
from msgspec import structs

from gazeforge.analyses.comparison import ranking
from gazeforge.analyses.comparison.class_folding import (
    folded,
    require_known_answers,
    require_known_targets,
)
from gazeforge.analyses.comparison.conditions import Condition
from gazeforge.analyses.comparison.external import read_external, vendor_events
from gazeforge.analyses.comparison.fitting import predict_held_out
from gazeforge.analyses.comparison.scoring import score_table
from gazeforge.analyses.comparison.study import Answers, Study
from gazeforge.analyses.lineup import build_models, require_free_name
from gazeforge.analyses.models import Model
from gazeforge.analyses.predictions import SCORED_PER_S
from gazeforge.analyses.reporting import Outcome, make_report
from gazeforge.analyses.request import Request
from gazeforge.corpora.corpus import Corpus
from gazeforge.errors import InputError, listing
from gazeforge.files.hashes import file_digest
from gazeforge.samples.labels import count_labels
from gazeforge.schema.metrics import ConditionMetrics, SeveralConditions
from gazeforge.schema.reports import BUILT_IN, EXTERNAL, VENDOR, DetectorRecord
from gazeforge.schema.settings import COMPARISON, LEADERBOARD, SENSITIVITY
from gazeforge.work.progress import working
from gazeforge.work.resources import Resources


@dataclass(frozen=True)
class Scored:
    """A study that has been run.

    Attributes:
        study: What was compared.
        models: The detectors that were run here.
        detectors: The records of those, and of any external predictions.
        table: The predictions table.
        metrics: The numbers of each condition.
    """

    study: Study
    models: list[Model]
    detectors: list[DetectorRecord]
    table: pd.DataFrame
    metrics: list[ConditionMetrics]

    def outcome(self, corpus: Corpus) -> Outcome:
        """Make the report.

        Args:
            corpus: The study's recordings.

        Returns:
            The outcome.
        """
        has_several = self.study.kind in (SENSITIVITY, LEADERBOARD)
        return make_report(
            self.study.kind,
            corpus,
            self.study.base.settings,
            protocol=self.study.protocol(corpus, self.detectors),
            methods=self.study.methods(self.models),
            metrics=SeveralConditions(self.metrics) if has_several else self.metrics[0],
            table=self.table,
        )


def run_studies(studies: Sequence[Study], request: Request) -> list[Scored]:
    """Compare detectors.

    Args:
        studies: What to compare them on.
        request: The user's own detectors and predictions, and where fits run.

    Returns:
        Each study's result.
    """
    external = [_read_external(study, request) for study in studies]
    lineups = [
        _checked_models(study, request, own[0])
        for study, own in zip(studies, external, strict=True)
    ]
    tuned, wanted = [], []
    for study, models, given in zip(studies, lineups, external, strict=True):
        tuned.append(study.tuned(models, answerable(models, given[0]), request.resources))
        for condition, own in zip(study.conditions, tuned[-1], strict=True):
            wanted += [(condition, model) for model in own]
    labellings = iter(predict_held_out(wanted, request.resources))
    results = []
    steps_s = [s.rows * len(own) / SCORED_PER_S for s, own in zip(studies, lineups, strict=True)]
    with working("Scoring", steps_s, shown=not request.resources.progress) as progress:
        for study, by_condition, given in zip(studies, tuned, external, strict=True):
            answers = []
            for models, outside in zip(by_condition, given, strict=True):
                answers.append({model.name: next(labellings) for model in models} | outside)
            results.append(_score(study, by_condition, answers, request))
            progress.advance()
    return results


def answerable(models: Sequence[Model], external: Answers) -> list[list[str] | None]:
    """Say which classes each detector has, as far as that is known before any has run.

    Args:
        models: The detectors that are run here.
        external: The labels that were made elsewhere.

    Returns:
        The classes of each, or None.
    """
    outside = [list(count_labels(answer.labels)) for answer in external.values()]
    return [*(model.record.classes for model in models), *outside]


def _checked_models(study: Study, request: Request, external: Answers) -> list[Model]:
    """A study's models, with whatever would fail after the fits found out before them."""
    settings, first = study.base.settings, study.conditions[0]
    models = build_models(settings, request.detectors, study.rows)
    names = [*(model.name for model in models), *external]
    if len(set(names)) < len(names):
        raise InputError(f"Each detector needs its own name; found {listing(names, 20)}.")
    require_known_targets(first.classes, settings.value("class_map"))
    ranking.require_known(first.classes, settings.value("classes"))
    if settings.detectors.tune:  # The classes that are tuned on depend on everyone's.
        models = [_with_classes(model, first) for model in models]
    has_geometry = all(trial.geometry for trial in first.trials)
    for model in models:
        if model.is_built_in and model.record.classes:
            first.require_comparable(model.name, model.record.classes)
            if not (settings.detectors.tune and model.search_space(has_geometry)):
                for condition in study.conditions:
                    model.require_usable(condition.trials)
                model.ready(next(iter(first.tasks.values()))).label(
                    [first.trials[0].excerpt(slice(10))]
                )
    return models


def _with_classes(model: Model, condition: Condition) -> Model:
    if model.record.classes or model.learns:
        return model
    [answer] = predict_held_out([(condition, model)], Resources())
    answered = list(count_labels(answer.labels))
    return replace(model, record=structs.replace(model.record, classes=answered))


def _read_external(study: Study, request: Request) -> list[Answers]:
    """The labels that were made elsewhere, for each condition."""
    if request.predictions and study.kind != COMPARISON:
        raise InputError("External predictions fit the rows of one comparison; use a benchmark.")
    if study.kind != COMPARISON:
        return [{} for _ in study.conditions]
    answers = {}
    for name, path in request.predictions.items():
        require_free_name(name)
        answers[name] = read_external(name, path, study.base)
    if vendors := vendor_events(study.base):
        if VENDOR in answers:
            raise InputError(f"The table has the vendor's events, as {VENDOR}. Use another name.")
        answers[VENDOR] = vendors
    return [answers]


def _score(study: Study, tuned: list[list[Model]], raw: list[Answers], request: Request) -> Scored:
    first, models = study.conditions[0], tuned[0]
    records = {model.name: model.record for model in models}
    for name, answer in raw[0].items():
        given = list(count_labels(answer.labels))
        if name not in records:
            file = request.predictions.get(name)  # The vendor's events have none.
            records[name] = DetectorRecord(
                name, EXTERNAL, file_sha256=file_digest(file) if file else None
            )
        if records[name].role != BUILT_IN:
            first.require_comparable(name, given)
        if not records[name].classes and not any(m.learns for m in models if m.name == name):
            records[name] = structs.replace(records[name], classes=given)
    answered = set().union(*(answer.labels.categories for answer in raw[0].values()))
    require_known_answers(answered, first.settings.value("class_map"))
    for model in models:
        chosen = model.tuning.recommended if model.tuning else {}
        parameters = (
            model.with_parameters(chosen).parameters
            if model.is_built_in
            else model.record.parameters
        )
        untuned = {key: value for key, value in parameters.items() if key not in chosen}
        records[model.name] = structs.replace(records[model.name], parameters=untuned)
    answers = [
        {name: folded(answer, condition.folding) for name, answer in own.items()}
        for condition, own in zip(study.conditions, raw, strict=True)
    ]
    detectors, table, base = list(records.values()), study.table(answers), study.base
    scores = score_table(study.kind, table, detectors, base.settings, base.data.excluded_labels)
    return Scored(study, models, detectors, table, study.metrics(scores, answers, tuned, detectors))
