"""Choosing detectors' parameters inside the training folds.

Every candidate of a fixed grid is scored on each training participant, and a fold takes the one
with the best pooled score on its own training participants. Nothing about a fold's held-out labels
enters that choice: not even which classes they have. A detector that learns is fitted on all but
one of the training folds in turn. Ties go to the earlier candidate.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress, product
from math import prod

import numpy as np

from gazeforge.analyses import fit_cache
from gazeforge.analyses.comparison import ranking
from gazeforge.analyses.comparison.class_folding import folded_names, folding_for
from gazeforge.analyses.comparison.conditions import Condition
from gazeforge.analyses.comparison.tuning_sets import Question, TuningSet
from gazeforge.analyses.fit_cache import Fit
from gazeforge.analyses.models import Model
from gazeforge.detectors.classifier import excerpts
from gazeforge.errors import InputError, listing
from gazeforge.metrics import event_scores, sample_scores
from gazeforge.metrics.tally import Tally
from gazeforge.samples.arrays import Array
from gazeforge.samples.labels import count_labels
from gazeforge.samples.trial import Trial
from gazeforge.schema.methods import Method, Setting, Value, Values, one_of
from gazeforge.schema.metrics import RANKED, UNMASKED, Curve, Tuning
from gazeforge.schema.settings import Settings
from gazeforge.work.resources import Resources

METHOD_VERSION = 1
METHOD = Method(
    name="tuning",
    version=METHOD_VERSION,
    uses=("ranking", "class-folding"),
    settings=(
        Setting(
            name="tune_score",
            kind=one_of("mean_event_f1", "unmasked_event_f1", "mean_kappa", "mean_f1"),
            default="mean_event_f1",
            help=(
                "What tuning maximises on those classes: mean_event_f1, unmasked_event_f1, "
                "mean_kappa or mean_f1."
            ),
        ),
    ),
)

MOST_CANDIDATES = 5000
MOST_ROWS = 200_000  # Beyond this, each participant gives evenly spread excerpts.


@dataclass(frozen=True)
class _Search:
    """One model's candidates in one condition.

    Attributes:
        model: The model.
        candidates: The values of its parameters.
        questions: What each fold's training labels ask. None stands for all the labels.
        fits: For each of those, the counting of the candidates, a few at a time.
    """

    model: Model
    candidates: list[Values]
    questions: Mapping[int | None, Question]
    fits: dict[int | None, list[Fit]]

    def tuned(self, counts: Mapping[str, Tally], score: str) -> Model:
        scores = {}
        for held_out, question in self.questions.items():
            parts = (_score(counts[f.key], held_out, question, score) for f in self.fits[held_out])
            scores[held_out] = np.concatenate(list(parts))
        defined = {fold: np.nan_to_num(own, nan=-1) for fold, own in scores.items()}
        best = {fold: self.candidates[int(own.argmax())] for fold, own in defined.items()}
        tuning = Tuning(
            model=self.model.name,
            score=score,
            classes=list(self.questions[None].ranked),
            candidates=len(self.candidates),
            by_fold={str(fold): dict(best[fold]) for fold in best if fold is not None},
            recommended=dict(best[None]),
            recommended_score=float(defined[None].max()),
            recommended_is_held_out=False,
            curves=list(_curves(self.candidates, scores[None], best[None])),
        )
        return replace(self.model, tuning=tuning)


def tune(
    conditions: Sequence[Condition],
    models: Sequence[Model],
    answerable: Sequence[Sequence[str] | None],
    resources: Resources,
) -> list[list[Model]]:
    """Tune every model that has parameters to choose.

    Args:
        conditions: Each has its trials and their folds.
        models: The detectors.
        answerable: The classes of every compared detector, which decide the ones that count.
        resources: Where the work runs.

    Returns:
        The models of each condition. A tuned one holds each fold's choice.
    """
    planned = [dict(_searches(condition, models, answerable)) for condition in conditions]
    searches = [search for by_name in planned for search in by_name.values()]
    fits = [fit for search in searches for own in search.fits.values() for fit in own]
    counts = fit_cache.complete("Tuning", fits, resources) if fits else {}
    score = conditions[0].settings.value("tune_score")
    return [
        [own[model.name].tuned(counts, score) if model.name in own else model for model in models]
        for own in planned
    ]


def _searches(
    condition: Condition, models: Sequence[Model], answerable: Sequence[Sequence[str] | None]
) -> Iterator[tuple[str, _Search]]:
    has_geometry = all(trial.geometry for trial in condition.trials)
    tunable = [(model, space) for model in models if (space := model.search_space(has_geometry))]
    if not tunable:
        return
    trials = _spread(condition.trials)
    folds = np.array([condition.fold_of(trial) for trial in trials])
    everyone = TuningSet(trials, folds, _as_recorded(trials, condition), condition.settings)
    questions = {fold: _question(condition, fold, answerable) for fold in [*condition.tasks, None]}
    for model, space in tunable:
        _require_able(model, questions[None], condition.settings)
        candidates = list(_candidates(model, space, trials))
        if not candidates:
            model.require_usable(trials)
        # A rule's answers do not depend on the other folds, so most folds share one count.
        fits = {
            fold: (everyone.without(fold) if model.learns else everyone).counting(
                model, candidates, question
            )
            for fold, question in questions.items()
        }
        yield model.name, _Search(model, candidates, questions, fits)


def _spread(trials: Sequence[Trial]) -> list[Trial]:
    """Each participant's share is decided by their own rows alone."""
    if sum(map(len, trials)) <= MOST_ROWS:
        return list(trials)
    people: dict[str, list[Trial]] = {}
    for trial in trials:
        people.setdefault(trial.participant_id, []).append(trial)
    return [piece for own in people.values() for piece in excerpts(own, MOST_ROWS // len(people))]


def _as_recorded(trials: Sequence[Trial], condition: Condition) -> list[Trial]:
    """The same spans at the recorded rate, if the score is about those."""
    settings = condition.settings
    if settings.value("tune_score") != UNMASKED or not settings.preparation.target_sampling_rate_hz:
        return []
    whole, spans = {trial.key: trial for trial in condition.recorded}, []
    for trial in trials:
        edges_ms = trial.timestamp_ms[[0, -1]] + np.array([-500, 500]) / trial.rate_hz
        rows = slice(*np.searchsorted(whole[trial.key].timestamp_ms, edges_ms))
        spans.append(whole[trial.key].excerpt(rows).excluding(condition.derivation.excluded))
    return spans


def _question(
    condition: Condition, held_out: int | None, answerable: Sequence[Sequence[str] | None]
) -> Question:
    """With no fold held out, it is that of the recommendation."""
    training = compress(condition.trials, condition.folds != held_out)
    classes = set().union(*(count_labels(trial.labels[trial.scored]) for trial in training))
    if condition.classes_by_fold and held_out is not None:
        classes &= condition.classes_by_fold[held_out]
    task = condition.tasks[min(condition.tasks) if held_out is None else held_out]
    folding = folding_for(classes, condition.settings.value("class_map"))
    own = [None if names is None else folded_names(names, folding) for names in answerable]
    wanted = condition.settings.value("classes")
    ranked = ranking.ranked_classes(classes, own, wanted)
    if not ranked:
        raise InputError("The detectors share no class to tune on. Name some with --classes.")
    return Question(task, tuple(sorted(classes)), tuple(ranked))


def _require_able(model: Model, question: Question, settings: Settings) -> None:
    folding = folding_for(question.classes, settings.value("class_map"))
    own = folded_names(model.record.classes or question.ranked, folding)
    if not set(own).intersection(question.ranked):
        raise InputError(
            f"{model.name} never answers {listing(question.ranked)}, so it cannot be tuned for "
            "that. Leave it out, or change --classes."
        )


def _candidates(
    model: Model, space: Mapping[str, Sequence[Value]], trials: Sequence[Trial]
) -> Iterator[Values]:
    count = prod(map(len, space.values()))
    if not 0 < count <= MOST_CANDIDATES:
        raise InputError(
            f"The search space of {model.name} has {count:,} candidates; expected 1 to "
            f"{MOST_CANDIDATES:,}."
        )
    for values in product(*space.values()):
        candidate = dict(zip(space, values, strict=True))
        try:
            model.with_parameters(candidate).require_usable(trials)
        except InputError:
            continue  # It has no effect at this rate.
        yield candidate


def _score(tallies: Tally, held_out: int | None, question: Question, score: str) -> Array:
    """Each candidate's score on the folds that are not held out."""
    pooled = {}
    for name, counts in tallies.items():
        pooled[name] = counts[:, np.arange(counts.shape[1]) != held_out].sum(axis=1)
    if "confusion" in pooled:
        by_class = sample_scores.score_classes(pooled)[RANKED[score]]
    else:
        by_class = event_scores.f1(pooled)
    return ranking.mean_over(by_class[..., :-1], np.isin(question.classes, question.ranked))


def _curves(candidates: Sequence[Values], scores: Array, best: Values) -> Iterator[Curve]:
    """The score as each parameter varies, with the others at their best."""
    for name in best:
        rows = [
            row
            for row, candidate in enumerate(candidates)
            if all(candidate[other] == best[other] for other in best if other != name)
        ]
        yield Curve(name, [candidates[row][name] for row in rows], scores[rows].tolist())
