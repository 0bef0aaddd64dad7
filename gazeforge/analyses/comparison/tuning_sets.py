"""The trials that tuning looks at, and the counting of each candidate's hits and errors on them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import compress
from typing import Self

import numpy as np

from gazeforge.analyses.comparison.class_folding import folded, folding_for
from gazeforge.analyses.comparison.source_rate import RecordedEvents
from gazeforge.analyses.fit_cache import Fit, fit_key, trial_key
from gazeforge.analyses.models import Model
from gazeforge.detectors.interface import Labelling, Task
from gazeforge.metrics import event_scores, sample_scores
from gazeforge.metrics.pairs import match_events
from gazeforge.metrics.segmentation import SEPARATOR, Timeline
from gazeforge.metrics.tally import Tally, regroup
from gazeforge.samples.arrays import Array
from gazeforge.samples.labels import among, encode, join_labels
from gazeforge.samples.trial import Trial
from gazeforge.schema.labels import UNCODED
from gazeforge.schema.methods import Values
from gazeforge.schema.metrics import UNMASKED
from gazeforge.schema.settings import Settings
from gazeforge.work.pool import Job

JOB_S = 1  # Candidates are counted in batches of about this long, so that workers can share them.
TRIAL_S = 0.0003  # What a trial costs each candidate, however short it is.


@dataclass(frozen=True)
class Question:
    """What one set of training folds asks of a detector. Most folds ask the same.

    Attributes:
        task: What every detector is told.
        classes: All that the training labels have.
        ranked: Those that count.
    """

    task: Task
    classes: tuple[str, ...]
    ranked: tuple[str, ...]


@dataclass(frozen=True)
class TuningSet:
    """Labelled trials on which candidates are tried.

    Attributes:
        trials: As detectors see them.
        folds: Each one's fold.
        recorded: The same at the recorded rate, if the score is about those.
        settings: The analysis's.
    """

    trials: Sequence[Trial]
    folds: Array
    recorded: Sequence[Trial]
    settings: Settings

    def without(self, fold: int | None) -> Self:
        """Hold a fold out.

        Args:
            fold: Its number, or None for none.

        Returns:
            The trials of the other folds.
        """
        kept = self.folds != fold
        trials, recorded = (list(compress(own, kept)) for own in (self.trials, self.recorded))
        return type(self)(trials, self.folds[kept], recorded, self.settings)

    @cached_property
    def _keys(self) -> list[bytes]:
        return list(map(trial_key, [*self.trials, *self.recorded]))

    def counting(self, model: Model, candidates: Sequence[Values], question: Question) -> list[Fit]:
        """Lay out the work.

        Args:
            model: What is tuned.
            candidates: The values of its parameters.
            question: What is asked of it.

        Returns:
            Fits that each give a tally for the next few candidates, by candidate and then by fold.
        """
        rows = sum(map(len, self.trials))
        each_s = model.seconds_to_label(rows) + TRIAL_S * len(self.trials)
        each_s += model.seconds_to_fit(rows) * len(set(self.folds.tolist()))
        counted_by = self.settings.scoring, sorted(self.settings.of_methods.items())
        size, fits = math.ceil(JOB_S / each_s), []
        for first in range(0, len(candidates), size):
            batch = candidates[first : first + size]
            details = batch, question, self.folds.tolist(), counted_by
            job = Job(partial(_count_all, model, batch, self, question), each_s * len(batch))
            fits.append(Fit(model, fit_key(model, details, self._keys), job))
        return fits


def _count_all(
    model: Model, candidates: Sequence[Values], tried_on: TuningSet, question: Question
) -> Tally:
    scorer, tallies = _Scorer(tried_on, question.classes), []
    for candidate in candidates:
        variant = model.with_parameters(candidate)
        if model.learns:
            answer = variant.label_across(question.task, tried_on.trials, tried_on.folds)
        else:
            answer = variant.ready(question.task).label(tried_on.trials)
        tallies.append(regroup(scorer.count(answer), tried_on.folds))
    return {name: np.array([tally[name] for tally in tallies]) for name in tallies[0]}


class _Scorer:
    """Counts a labelling of some trials against their reference, trial by trial."""

    def __init__(self, tried_on: TuningSet, names: Sequence[str]) -> None:
        trials, recorded, settings = tried_on.trials, tried_on.recorded, tried_on.settings
        self.names, self.settings = names, settings
        self.shape = (len(trials), len(names) + 1)  # The last class stands for any other.
        self.folding = folding_for(names, settings.value("class_map"))
        labels = join_labels([trial.labels for trial in trials])
        self.timeline = Timeline.of_trials(trials, settings.scoring.max_gap_factor)
        self.scored = np.concatenate([np.asarray(trial.scored) for trial in trials])
        self.reference, self.uncoded = encode(labels, names), among(labels, [UNCODED])
        self.scored &= self.reference >= 0
        self.events = self.timeline.events(
            np.where(self.scored, self.reference, SEPARATOR), self.uncoded
        )
        self.unmasked = RecordedEvents(recorded, names, settings) if recorded else None
        self.centred = self.timeline.centred()

    def count(self, answer: Labelling) -> Tally:
        answer = folded(replace(answer, probabilities={}), self.folding)
        if self.unmasked:
            matching = self.unmasked.match(answer, self.centred, self.uncoded)
            return event_scores.count_matches(matching, self.shape)
        codes = encode(answer.labels, self.names)
        if self.settings.value("tune_score") in ("mean_event_f1", UNMASKED):
            found = self.timeline.events(np.where(self.scored, codes, SEPARATOR), self.uncoded)
            matching = match_events(found, self.events, self.settings)
            return event_scores.count_matches(matching, self.shape)
        trial, reference = self.timeline.trial[self.scored], self.reference[self.scored]
        predicted = codes[self.scored] % self.shape[1]
        return sample_scores.count_samples(trial, reference, predicted, self.shape)
