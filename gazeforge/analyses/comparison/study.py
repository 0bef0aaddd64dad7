"""A study: the conditions that one report compares detectors in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from statistics import mode
from typing import Self

import numpy as np
import pandas as pd
from msgspec import structs

from gazeforge.analyses import track_loss
from gazeforge.analyses.comparison import (
    class_folding,
    folds,
    ranking,
    scoring,
    source_rate,
    tuning,
)
from gazeforge.analyses.comparison.conditions import Condition
from gazeforge.analyses.lineup import left_out
from gazeforge.analyses.models import Model
from gazeforge.analyses.predictions import PREDICTION, answer_columns
from gazeforge.analyses.reporting import corpus_protocol
from gazeforge.corpora.corpus import Corpus, LabelledData
from gazeforge.corpora.majority import MAJORITY
from gazeforge.detectors.interface import Labelling
from gazeforge.errors import InputError
from gazeforge.metrics import bootstrap
from gazeforge.samples import noise
from gazeforge.samples.frames import labels_on, stack, timeline_columns
from gazeforge.schema import registry
from gazeforge.schema.labels import AMBIGUOUS, CONSENSUS
from gazeforge.schema.methods import ScoresMethod
from gazeforge.schema.metrics import ConditionMetrics, HeldOutScores, Window
from gazeforge.schema.reports import SECOND_ANNOTATOR, DetectorRecord, ReportProtocol
from gazeforge.schema.settings import (
    COMPARISON,
    CROSS_DATASET,
    LEADERBOARD,
    PARTICIPANTS,
    SENSITIVITY,
    Settings,
)
from gazeforge.work.resources import Resources

Answers = dict[str, Labelling]  # One condition's held-out labels, by detector.


@dataclass(frozen=True)
class Study:
    """What is compared.

    Attributes:
        kind: The kind of report.
        base: The condition that the settings describe.
        conditions: Those that are scored.
    """

    kind: str
    base: Condition
    conditions: list[Condition]

    @classmethod
    def plan(
        cls,
        kind: str,
        data: LabelledData,
        settings: Settings,
        declared_folds: Mapping[str, int] | None = None,
    ) -> Self:
        """Lay out a comparison, a sensitivity analysis or a leaderboard.

        Args:
            kind: Which of those.
            data: The recordings.
            settings: The analysis's.
            declared_folds: The folds of a stored report, which is to be replayed on them.

        Returns:
            The study.
        """
        named_second = settings.preparation.second_annotator
        settings = data.with_annotators(settings)
        if data.consensus and settings.preparation.annotator == CONSENSUS:
            if named_second and not declared_folds:
                raise InputError(
                    f"{named_second!r} helped to make the {CONSENSUS}, and so is no independent "
                    "second. Leave second_annotator out, or make an annotator the reference."
                )
            settings = settings.changed(second_annotator=named_second)
        wanted = settings.preparation
        assigned = declared_folds or folds.assign_folds(data, settings.split, wanted.annotator)
        is_derived = wanted.target_sampling_rate_hz or kind == SENSITIVITY
        if is_derived or MAJORITY in (wanted.annotator, wanted.second_annotator):
            # Both make ambiguous samples, which are no class whatever a specification excludes.
            excluded = tuple(dict.fromkeys([*data.excluded_labels, AMBIGUOUS]))
            data = replace(data, excluded_labels=excluded)
        base = Condition.of(data, settings, assigned)
        if not declared_folds:
            base.require_contrast()
        conditions = [base]
        if kind == SENSITIVITY:
            conditions = [
                base.varied(target_sampling_rate_hz=rate_hz, min_label_purity=purity)
                for rate_hz, purity in product(wanted.target_rates_hz, wanted.purities)
            ]
        elif kind == LEADERBOARD:
            if wanted.second_annotator:
                conditions.append(
                    base.varied(
                        annotator=wanted.second_annotator, second_annotator=wanted.annotator
                    )
                )
            if wanted.target_sampling_rate_hz:
                conditions.append(base.varied(target_sampling_rate_hz=None))
            conditions += [base.varied(noise_deg) for noise_deg in wanted.noise_levels_deg]
        return cls(kind, base, conditions)

    @property
    def rows(self) -> int:
        """The samples of all its conditions."""
        return sum(len(condition.scored) for condition in self.conditions)

    def tuned(
        self,
        models: Sequence[Model],
        answerable: Sequence[Sequence[str] | None],
        resources: Resources,
    ) -> list[list[Model]]:
        """Tune the models, if the settings ask for that.

        Args:
            models: The detectors.
            answerable: The classes of every compared detector.
            resources: Where the work runs.

        Returns:
            The models of each condition.
        """
        if not self.base.settings.detectors.tune:
            return [list(models) for _ in self.conditions]
        return tuning.tune(self.conditions, models, answerable, resources)

    def table(self, answers: Sequence[Answers]) -> pd.DataFrame:
        """Make the predictions table.

        Args:
            answers: Each condition's held-out labels.

        Returns:
            All conditions' rows, end to end.
        """
        second_opinions = [condition.second_opinion() for condition in self.conditions]
        has_second = any(labels is not None for labels in second_opinions)
        tables = []
        for number, (condition, own) in enumerate(zip(self.conditions, answers, strict=True)):
            columns = timeline_columns(condition.trials)
            lengths = list(map(len, condition.trials))
            columns["cell"] = np.full(sum(lengths), number, dtype=np.int16)
            columns["fold"] = np.repeat(condition.folds.astype(np.int16), lengths)
            columns["scored"], columns["reference"] = condition.scored, condition.reference
            for model, answer in own.items():
                columns |= answer_columns(model, answer)
            if has_second:
                labels = second_opinions[number]
                blank = labels is None
                columns[PREDICTION + SECOND_ANNOTATOR] = (
                    labels_on(condition.trials, {}) if blank else labels
                )
            tables.append(pd.DataFrame(columns, copy=False))
        return stack(tables)

    def metrics(
        self,
        scores: Sequence[HeldOutScores],
        answers: Sequence[Answers],
        models: Sequence[Sequence[Model]],
        detectors: Sequence[DetectorRecord],
    ) -> list[ConditionMetrics]:
        """Add to the scores what needs the recordings.

        Args:
            scores: Each condition's.
            answers: Each condition's held-out labels.
            models: The detectors that ran in each condition.
            detectors: The records of all that were compared.

        Returns:
            All that the report says about each condition.
        """
        return [
            self._metrics_of(*parts, detectors)
            for parts in zip(self.conditions, scores, answers, models, strict=True)
        ]

    def _metrics_of(
        self,
        condition: Condition,
        scores: HeldOutScores,
        answers: Answers,
        models: Sequence[Model],
        detectors: Sequence[DetectorRecord],
    ) -> ConditionMetrics:
        windows: dict[str, Window] = {}
        diagnostics: dict[str, dict[str, float | None]] = {}
        ranked = scores.ranking.classes if scores.ranking else []
        unmasked = {}
        answered = set().union(*(detector.classes or () for detector in detectors))
        if self.kind != SENSITIVITY:
            for model in (model for model in models if not (model.tuning or model.fixed)):
                windows |= model.windows(condition.trials)
                if model.is_built_in and hasattr(model.prototype, "diagnose"):
                    diagnostics |= model.prototype.diagnose(condition.trials)
        if self._scores_source_rate(condition):
            unmasked = source_rate.score_at_source_rate(condition, answers, ranked)._asdict()
        if self._scores_other_annotators(condition):
            unmasked["other_annotators"] = source_rate.score_other_annotators(condition, ranked)
        return ConditionMetrics(
            **{name: getattr(scores, name) for name in HeldOutScores.__struct_fields__},
            condition=condition.describe(),
            preparation=condition.count_samples(),
            windows=windows,
            **unmasked,
            tuning=[model.tuning for model in models if model.tuning] or None,
            folded_classes={k: v for k, v in condition.folding.items() if k in answered} or None,
            others=diagnostics,
        )

    def _scores_source_rate(self, condition: Condition) -> bool:
        is_derived = condition.settings.preparation.target_sampling_rate_hz is not None
        return is_derived and self.kind != SENSITIVITY

    def _scores_other_annotators(self, condition: Condition) -> bool:
        has_second = condition.settings.preparation.second_annotator is not None
        return self.kind == COMPARISON and has_second and len(condition.data.by_annotator) > 2

    def protocol(self, corpus: Corpus, detectors: Sequence[DetectorRecord]) -> ReportProtocol:
        """Say what was done.

        Args:
            corpus: The study's recordings.
            detectors: What was compared.

        Returns:
            The protocol, still without its settings and limits.
        """
        assigned, held_out = self.base.fold_of_group, self.base.settings.split.hold_out
        groups: list[list[str]] = [[] for _ in range(max(assigned.values()) + 1)]
        for group, fold in sorted(assigned.items()):
            groups[fold].append(group)
        derived = any(any(map(c.derivation.resamples, c.recorded)) for c in self.conditions)
        loss_labels = [task.track_loss_label for task in self.base.tasks.values()]
        return structs.replace(
            corpus_protocol(corpus, derived=derived, track_loss_label=mode(loss_labels)),
            excluded_labels=list(self.base.data.excluded_labels),
            detectors=list(detectors),
            held_out="dataset" if self.kind == CROSS_DATASET else held_out,
            fold_participants=groups if held_out == PARTICIPANTS else None,
            fold_stimuli=None if held_out == PARTICIPANTS else groups,
            left_out=left_out(self.base.settings, [d.name for d in detectors], self.rows) or None,
            fold_track_loss_labels=None if corpus.track_loss_label else loss_labels,
        )

    def methods(self, models: Sequence[Model]) -> list[str]:
        """List the methods behind the study's numbers.

        Args:
            models: Its detectors.

        Returns:
            Their names, without those that any analysis of this corpus would use.
        """
        names = [step.METHOD.name for step in (scoring, bootstrap, class_folding, ranking)]
        if self.base.settings.detectors.tune:
            names.append(tuning.METHOD.name)
        names += [family.name for family in registry.all_of(ScoresMethod)]
        names += [model.method for model in models if model.method]
        if self.kind != CROSS_DATASET:
            names.append(folds.METHOD.name)
        if self.base.data.track_loss_label is None:
            names.append(track_loss.METHOD.name)
        if any(condition.derivation.noise_deg for condition in self.conditions):
            names.append(noise.METHOD.name)
        if any(map(self._scores_source_rate, self.conditions)) or self._scores_other_annotators(
            self.base
        ):
            names.append(source_rate.METHOD.name)
        return names
