"""One detector, applied to recordings that nobody labelled."""

import math
from collections.abc import Generator, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from gazeforge.analyses.comparison.class_folding import folded, folding_for, require_known_answers
from gazeforge.analyses.detection.answers import Answer, learned_jobs, rule_jobs
from gazeforge.analyses.detection.resolution import require_thresholds_above_noise, resolves_psos
from gazeforge.analyses.detection.training import METHOD as NOISE_TRAINING
from gazeforge.analyses.detection.training import Trainer
from gazeforge.analyses.detection.training_data import (
    TRACK_LOSS,
    Lessons,
    TrainingData,
    in_one_vocabulary,
)
from gazeforge.analyses.lineup import build_models
from gazeforge.analyses.request import Request
from gazeforge.analyses.track_loss import labels_in
from gazeforge.detectors.interface import Labelling, Task
from gazeforge.errors import InputError, listing
from gazeforge.samples.trial import Trial
from gazeforge.schema import registry
from gazeforge.schema.labels import PSO, SACCADE, UNDEFINED, clean_label
from gazeforge.schema.methods import Method, Setting, number
from gazeforge.schema.provenance import TrainingRecord
from gazeforge.work.pool import Job, run_jobs
from gazeforge.work.resources import Resources

METHOD_VERSION = 3
METHOD = Method(
    name="detect",
    version=METHOD_VERSION,
    changes={
        2: "Events begin and end between the samples; they had been late by half a sample period. "
        "One model is trained for all levels of noise, and a trial with more is not labelled. Runs "
        "of gaze at (0, 0) are taken as lost; they had been called fixations.",
        3: "Missing rows are loss, and loss is a blink only if it lasts as long as one. Codes such "
        "as -1 are loss. A PSO that the rate or noise cannot resolve counts as saccade. Noise "
        "leaves saccades out, and no detector labels a trial that has too much.",
    },
    uses=("segmentation", "class-folding", "ranking", "data-quality"),
    settings=(
        Setting(
            name="merge_within_ms",
            kind=number(0, 10_000),
            default=0.0,
            help="Merge two fixations that are at most this far apart in time, and close in space.",
        ),
        Setting(
            name="merge_within_deg",
            kind=number(0, 180),
            default=0.5,
            help="How close in space that is.",
        ),
        Setting(
            name="min_fixation_ms",
            kind=number(0, 10_000),
            default=0.0,
            help="After merging, a shorter fixation becomes undefined.",
        ),
    ),
)

OTHER = "other"  # What `classes` leaves out, if no class that it keeps stands for it.


class Labeller:
    """Labels new recordings.

    Args:
        request: It names one model.
        training: What that learns from, if it learns.
        match_noise: Whether the training data are degraded as worse trackers would.
        cache_dir: Where fitted models are kept, if anywhere.
    """

    def __init__(
        self,
        request: Request,
        training: Sequence[TrainingData],
        match_noise: bool,
        cache_dir: Path | None,
    ) -> None:
        self.settings, self.training = request.settings, training
        self.resources = replace(request.resources, progress=None)  # That counts tables.
        models = build_models(self.settings, request.detectors)
        if len(models) != 1:
            raise InputError(f"detect labels with one model; found {len(models)} in --models.")
        self.model, self.trainer = models[0], None
        if not self.model.is_built_in:  # A user's detector may carry state from table to table.
            self.resources = Resources(jobs=1)
        self.track_loss_label = training[0].track_loss_label if training else TRACK_LOSS
        known = self.model.record.classes
        if self.model.learns:
            self.trainer = Trainer(
                self.model,
                self._lessons(),
                self.settings,
                match_noise,
                cache_dir,
                self.resources.cores,
            )
            self.track_loss_label = self.trainer.task.track_loss_label
            known = sorted(set().union(*(labels_in(own.trials) for own in self.trainer.datasets)))
        self.classes = known
        self._require_answerable(known)

    def _lessons(self) -> list[Lessons]:
        if not self.training:
            raise InputError(
                f"{self.model.name} needs labelled data: give --train-on a public corpus's folder "
                "(see `gazeforge fetch`) or a labelled table, or choose one that does not learn."
            )
        named = self.settings.preparation.annotator
        datasets = [own.labelled_by([named] if named else []) for own in self.training]
        if named and named not in (own.annotator for own in datasets):
            self.training[0].data.choose_annotator(named)  # Refuses it, and lists the others.
        self.settings = self.settings.changed(annotator=named or datasets[0].annotator)
        return in_one_vocabulary(datasets) if len(datasets) > 1 else datasets

    def _require_answerable(self, known: Sequence[str] | None) -> None:
        if known is None:
            return
        class_map = self.settings.value("class_map") or {}
        require_known_answers(known, class_map)
        answers = {*known, self.track_loss_label, *map(clean_label, class_map.values())}
        unknown = [c for c in self.settings.value("classes") or () if clean_label(c) not in answers]
        if unknown:
            raise InputError(
                f"classes has {listing(unknown)}, but {self.model.name} can answer only "
                f"{listing(sorted(answers), 10)}."
            )

    def label(self, trials: Sequence[Trial]) -> Answer:
        """Label one table.

        Args:
            trials: Its trials.

        Returns:
            The answer, in the wanted classes.
        """
        return self.joined(self.run(self.jobs(trials)), self.unresolved(trials))

    def jobs(self, trials: Sequence[Trial]) -> list[Job[Answer]]:
        """Lay out the labelling of one table, and fit whatever that needs.

        Args:
            trials: Its trials.

        Returns:
            A job for every few of them.
        """
        self.model.require_usable(trials)
        if self.trainer:
            return learned_jobs(self.trainer, trials)
        ready = self.model.ready(Task(self.track_loss_label, self.settings.split.seed))
        degree = 1 if trials[0].geometry else self.model.parameters.get("px_per_deg") or math.inf
        max_noise = self.settings.value("max_noise_deg") * degree
        require_thresholds_above_noise(self.model, trials, max_noise)
        return rule_jobs(ready, trials, max_noise)

    def run(self, jobs: Sequence[Job[Answer]]) -> Generator[Answer, None, None]:
        """Label.

        Args:
            jobs: Those of one table, or of several.

        Returns:
            Their answers, as they come.
        """
        return run_jobs("Labelling", jobs, self.resources, [__name__, *self.model.libraries])

    def unresolved(self, trials: Sequence[Trial]) -> dict[str, str]:
        """Find the classes that some recordings cannot show, unless the user has asked for them.

        Args:
            trials: Those of one table.

        Returns:
            What each such class counts as.
        """
        asked = [*(self.settings.value("classes") or ()), *(self.settings.value("class_map") or ())]
        may_answer = PSO in (self.classes or [PSO]) and PSO not in map(clean_label, asked)
        return {PSO: SACCADE} if may_answer and not resolves_psos(trials) else {}

    def joined(self, answers: Iterable[Answer], unresolved: Mapping[str, str]) -> Answer:
        """Finish one table.

        Args:
            answers: Those of its jobs.
            unresolved: What the classes that it cannot show count as.

        Returns:
            One answer, in the wanted classes.
        """
        answer = Answer.joined(list(answers))
        labelling = folded(answer.labelling, unresolved)
        return replace(answer, labelling=folded(labelling, self._folding(labelling)))

    def _folding(self, answer: Labelling) -> dict[str, str]:
        answered = {*answer.labels.categories, *answer.probabilities}
        wanted, class_map = self.settings.value("classes"), self.settings.value("class_map") or {}
        if not wanted:
            return {clean_label(old): clean_label(new) for old, new in class_map.items()}
        kept = {*map(clean_label, wanted), self.track_loss_label, UNDEFINED}
        return dict.fromkeys(answered - kept, OTHER) | folding_for(kept, class_map)

    def methods(self) -> dict[str, int]:
        """The versions of the methods behind the labels."""
        names = [METHOD.name, self.model.method or ""]
        versions: dict[str, int] = {}
        if self.trainer:
            names.append(NOISE_TRAINING.name)
            for own in self.training:
                versions |= own.methods
        return versions | registry.versions_of(names)

    def training_record(self) -> TrainingRecord | None:
        """What the model learned from, and each fit so far."""
        if not self.trainer:
            return None
        fits = [fitted.record for fitted in self.trainer.fits.values()]
        card, source = self.training[0].card, self.training[0].source
        if len(self.training) > 1:
            cards = [own.card for own in self.training]
            card = {"name": " and ".join(own["name"] for own in cards), "datasets": cards}
            source = {"datasets": [own.source for own in self.training]}
        return TrainingRecord(card, source, self.trainer.match_noise, fits)
