"""A condition: one annotator's trials at one rate, purity and noise level, split into folds."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np

from gazeforge.analyses.comparison.class_folding import folded_names, folding_for
from gazeforge.analyses.comparison.folds import group_of
from gazeforge.analyses.derivation import Derivation
from gazeforge.analyses.track_loss import labels_in, track_loss_label
from gazeforge.corpora.corpus import LabelledData, LabelledTrials, misalignment
from gazeforge.detectors.interface import Task
from gazeforge.errors import InputError, listing
from gazeforge.samples.arrays import Array
from gazeforge.samples.frames import labels_on
from gazeforge.samples.labels import Labels, among, count_labels, join_labels, with_categories
from gazeforge.samples.resampling import count_resampling
from gazeforge.samples.trial import Trial
from gazeforge.schema.labels import AMBIGUOUS, UNCODED
from gazeforge.schema.methods import Value
from gazeforge.schema.metrics import ConditionSettings, SampleCounts
from gazeforge.schema.settings import Settings


@dataclass(frozen=True)
class Condition:
    """What detectors are compared on.

    Attributes:
        data: The recordings.
        derivation: How they become the trials that detectors see.
        fold_of_group: Which participant or stimulus is held out when.
        classes_by_fold: The only classes that each fold learns and is scored on, if not all.
        dataset: The name of the recordings, if a report has several.
    """

    data: LabelledData
    derivation: Derivation
    fold_of_group: Mapping[str, int]
    classes_by_fold: Sequence[frozenset[str]] | None = None
    dataset: str | None = None

    @classmethod
    def of(cls, data: LabelledData, settings: Settings, folds: Mapping[str, int]) -> Self:
        """Make the condition that some settings describe.

        Args:
            data: The recordings.
            settings: They name the annotator, the rate and the purity.
            folds: Each participant's fold.

        Returns:
            The condition.
        """
        return cls(data, Derivation(settings, data.excluded_labels), folds)

    def varied(self, noise_deg: float = 0.0, **values: Value) -> Self:
        """Make another condition on the same folds.

        Args:
            noise_deg: Simulated noise to add.
            **values: The settings that differ.

        Returns:
            The other condition.
        """
        settings = self.settings.changed(**values)
        derivation = replace(self.derivation, settings=settings, noise_deg=noise_deg)
        return replace(self, derivation=derivation)

    @property
    def settings(self) -> Settings:
        """The analysis's settings, as they are in this condition."""
        return self.derivation.settings

    @cached_property
    def recorded(self) -> list[Trial]:
        """The reference annotator's trials, as they were recorded."""
        wanted = self.settings.preparation
        return list(self.data.trials_of(wanted.annotator, wanted.second_annotator).values())

    @cached_property
    def trials(self) -> list[Trial]:
        """The same trials, as detectors see them."""
        return [self.derivation.apply(trial) for trial in self.recorded]

    @cached_property
    def reference(self) -> Labels:
        """The human's label for each row."""
        return join_labels([trial.labels for trial in self.trials])

    @cached_property
    def scored(self) -> Array:
        """True for each row that counts."""
        masked = [self.narrowed(trial, self.fold_of(trial)) for trial in self.trials]
        scored = np.concatenate([np.asarray(trial.scored) for trial in masked])
        if not scored.any():
            raise InputError(
                "No sample is left to score: all labels are excluded or ambiguous. Exclude fewer "
                "labels, or lower the label purity."
            )
        return scored

    @cached_property
    def classes(self) -> list[str]:
        """The classes that the reference is scored on."""
        return list(count_labels(self.reference[self.scored]))

    @cached_property
    def folding(self) -> dict[str, str]:
        """What the answers that the reference does not use count as."""
        learned = set().union(*self.classes_by_fold or ())  # A held-out dataset may lack some.
        return folding_for({*self.classes, *learned}, self.settings.value("class_map"))

    @cached_property
    def folds(self) -> Array:
        """Each trial's fold."""
        return np.array([self.fold_of(trial) for trial in self.recorded])

    @cached_property
    def tasks(self) -> dict[int, Task]:
        """What detectors are told in each fold that holds someone out."""
        folds = sorted(set(self.folds.tolist()))
        labels = {fold: labels_in(compress(self.recorded, self.folds == fold)) for fold in folds}
        tasks = {}
        for fold in folds:
            known = set().union(*(labels[other] for other in folds if other != fold))
            if self.classes_by_fold:
                known &= self.classes_by_fold[fold]
            tasks[fold] = Task(track_loss_label(self.data, known), self.settings.split.seed)
        return tasks

    def require_contrast(self) -> None:
        """Refuse a reference on which a detector would win by always giving one answer."""
        labels = join_labels([trial.labels for trial in self.recorded])
        has_gaze = ~np.concatenate([trial.lost for trial in self.recorded])
        is_coded = has_gaze & ~among(labels, [UNCODED, AMBIGUOUS])
        is_scored = is_coded & ~among(labels, self.data.excluded_labels)
        if not is_scored.any():
            return
        commonest = np.bincount(labels.codes[is_scored]).argmax()
        is_it = labels.codes == commonest
        follows = is_it[:-1] & ~is_it[1:] & is_coded[1:]  # What comes after each of its events.
        is_masked = follows & ~is_scored[1:]
        if is_it[is_scored].all() or is_masked.sum() > follows.sum() / 2:
            name = labels.categories[commonest]
            raise InputError(
                f"The reference has next to nothing scored between its events of {name!r}, so a "
                f"detector that only ever answers {name!r} would win. Give what lies between them "
                "a class that is scored: import with --uncovered-label other, or write other there "
                "in a ready table."
            )

    def fold_of(self, trial: Trial) -> int:
        """Look up when a trial is held out.

        Args:
            trial: A trial, or a shifted copy of one.

        Returns:
            Its participant's fold.
        """
        return self.fold_of_group[group_of(trial, self.settings.split)]

    def narrowed(self, trial: Trial, fold: int) -> Trial:
        """Mask the classes that a fold leaves out.

        Args:
            trial: A derived trial.
            fold: The fold in which it is trained on or scored.

        Returns:
            The trial, with `scored` false on those classes too.
        """
        if self.classes_by_fold is None:
            return trial
        kept, quarters = self.classes_by_fold[fold], trial.quarter_labels
        if quarters is not None:
            quarters = with_categories(quarters, sorted(kept))
        scored = trial.scored & among(trial.labels, kept)
        return replace(trial, scored=scored, quarter_labels=quarters)

    def second_opinion(self) -> Labels | None:
        """The second annotator's label for each row, where they labelled the same samples."""
        name = self.settings.preparation.second_annotator
        if name is None:
            return None
        quiet = replace(self.derivation, noise_deg=0.0)
        aligned = {key: quiet.apply(trial) for key, trial in self._aligned(name).items()}
        return labels_on(self.trials, aligned) if aligned else None

    def opinion_as_recorded(self, annotator: str) -> Labels | None:
        """Line another annotator's labels up with the recorded samples.

        Args:
            annotator: Their name.

        Returns:
            A label wherever they coded the same samples, or None if that is nowhere.
        """
        aligned = self._aligned(annotator)
        return labels_on(self.recorded, aligned) if aligned else None

    def _aligned(self, annotator: str) -> LabelledTrials:
        theirs = self.data.trials_of(annotator, self.settings.preparation.annotator)
        shared = (trial for trial in self.recorded if trial.key in theirs)
        return {t.key: theirs[t.key] for t in shared if not misalignment(t, theirs[t.key])}

    def require_comparable(self, name: str, answers: Collection[str]) -> None:
        """Refuse labels under other names than the reference's: their 0 would look like a result.

        Args:
            name: The detector's.
            answers: The labels that it gives.
        """
        known, answers = self.classes, folded_names(answers, self.folding)
        if not set(answers).intersection(known):
            raise InputError(
                f"{name} answers {listing(answers)}, so it could never match the labels "
                f"{listing(known)}. Use the same names on both sides; a specification's label_map "
                'names codes, as in {"1": "fixation", "2": "saccade"}.'
            )
        unanswered = [label for label in known if label not in answers and len(label) > 2]
        for answer in sorted(set(answers).difference(known, self.derivation.excluded)):
            alike = [label for label in unanswered if label[:3] == answer[:3]]
            if alike:
                raise InputError(
                    f"{name} answers {answer!r} where the reference has {alike[0]!r}, so they "
                    "could never match. Use one name, if need be by the specification's label_map."
                )

    def describe(self) -> ConditionSettings:
        """What sets this condition apart."""
        wanted = self.settings.preparation
        return ConditionSettings(
            annotator=wanted.annotator,
            second_annotator=wanted.second_annotator,
            target_sampling_rate_hz=wanted.target_sampling_rate_hz,
            min_label_purity=wanted.min_label_purity if wanted.target_sampling_rate_hz else None,
            noise_deg=self.derivation.noise_deg,
            dataset=self.dataset,
        )

    def count_samples(self) -> SampleCounts:
        """What there is to score, before and after exclusions."""
        wanted, resampling = self.settings.preparation, None
        if wanted.target_sampling_rate_hz:
            resampling = count_resampling(
                self.recorded, self.trials, wanted.target_sampling_rate_hz, wanted.min_label_purity
            )
        return SampleCounts(
            participants=len({trial.participant_id for trial in self.trials}),
            trials=len(self.trials),
            rows=len(self.scored),
            scored_rows=int(self.scored.sum()),
            rows_without_gaze=sum(int(trial.lost.sum()) for trial in self.trials),
            label_counts=count_labels(self.reference),
            excluded_label_counts=count_labels(self.reference[~self.scored]),
            resampling=resampling,
            coded_seconds=sum(
                (~among(t.labels, [UNCODED])).sum() / t.rate_hz for t in self.recorded
            ),
            recorded_seconds=sum(len(trial) / trial.rate_hz for trial in self.recorded),
        )
