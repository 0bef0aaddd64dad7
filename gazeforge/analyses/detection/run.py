"""One run of a detector over some tables, with the record of how it was made."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from gazeforge.analyses.detection.answers import Answer
from gazeforge.analyses.detection.labeller import METHOD, Labeller
from gazeforge.analyses.detection.like import winner_of
from gazeforge.analyses.detection.measures import unit_of
from gazeforge.analyses.detection.model_cache import default_folder
from gazeforge.analyses.detection.outputs import Tables, make_tables
from gazeforge.analyses.detection.training import METHOD as NOISE_TRAINING
from gazeforge.analyses.detection.training_data import TrainingData
from gazeforge.analyses.request import Request
from gazeforge.corpora.datasets import Dataset
from gazeforge.errors import InputError, listing, located
from gazeforge.files.documents import JsonObject
from gazeforge.files.paths import AnyPath
from gazeforge.metrics.quality import measure_noise
from gazeforge.readers.screens import with_screen
from gazeforge.samples.arrays import batches
from gazeforge.samples.columns import DATA_ORIGIN, IMPORT_METHODS, LABEL, MODEL_LABELLED, RESAMPLED
from gazeforge.samples.frames import distinct_samples, split_trials
from gazeforge.samples.groups import group_rows
from gazeforge.samples.screens import screens_of
from gazeforge.samples.totals import refuse_totals_row
from gazeforge.samples.trial import Trial
from gazeforge.samples.units import require_pixels
from gazeforge.schema.import_options import Screen
from gazeforge.schema.labels import FIXATION
from gazeforge.schema.methods import Values
from gazeforge.schema.provenance import LabelledInput, Provenance
from gazeforge.schema.settings import (
    DETECTION,
    all_settings,
    defaults_of,
    settings_offered,
    settings_used,
)
from gazeforge.schema.software import installed_software
from gazeforge.schema.stored import FORMAT_VERSION, PROVENANCE_FINGERPRINT, stamped
from gazeforge.work.pool import Job

TrainOn = Dataset | list[Dataset] | None
ROWS_AT_ONCE = 5_000_000


def training_sets(train_on: TrainOn, spec: AnyPath | Sequence[AnyPath] | None) -> list[Dataset]:
    """Sort out what a caller gave to train on.

    Args:
        train_on: A dataset, or a list of them.
        spec: The specification of its table, or one for each of its tables in turn.

    Returns:
        The datasets, with each table and its specification as a pair.
    """
    datasets: list[Any] = [] if train_on is None else [train_on]
    if isinstance(train_on, list):
        datasets = list(train_on)
    specs = list(spec) if isinstance(spec, list | tuple) else [spec] if spec else []
    if any(isinstance(own, pd.DataFrame) for own in datasets):
        raise InputError("To train on a data frame, give it with its specification, as a pair.")
    tables = [i for i, d in enumerate(datasets) if not (isinstance(d, tuple) or Path(d).is_dir())]
    if specs and tables:
        if len(specs) != len(tables):
            raise InputError(f"Give a --spec for each of the {len(tables)} training tables.")
        for index, own in zip(tables, specs, strict=True):
            datasets[index] = (datasets[index], own)
    return datasets


class Recordings(NamedTuple):
    """A table that has been checked, and is ready to be labelled.

    Attributes:
        path: What messages and the record call it.
        sha256: Its hash.
        trials: Its trials.
        marks: Its own, which the outputs pass on.
        jobs: The labelling of its trials.
    """

    path: Path
    sha256: str
    trials: list[Trial]
    marks: dict[str, str]
    jobs: list[Job[Answer]]


class DetectionRun:
    """Labels a few tables at a time, so that memory does not grow with their number.

    Args:
        like: A comparison's report, whose winner is the detector.
        datasets: What the detector learns from, if it learns.
        options: Settings, resources and the screen.
        match_noise: Whether the training data are degraded as worse trackers would.
        cache: Whether fitted models are kept, and looked for.
    """

    def __init__(
        self,
        like: AnyPath | None,
        datasets: Sequence[Dataset],
        options: Values,
        *,
        match_noise: bool = True,
        cache: bool = True,
    ) -> None:
        given = dict(options)
        self.screen = Screen.of({name: given.pop(name, None) for name in Screen.__struct_fields__})
        self.winner = winner_of(Path(like)) if like else None
        if self.winner:
            free = set(settings_used(DETECTION, [METHOD.name, NOISE_TRAINING.name])) - {"models"}
            decided = [name for name in given if name in all_settings() and name not in free]
            if decided:
                raise InputError(
                    f"--like decides the detector and its settings. Leave out {listing(decided)}."
                )
            given = {**self.winner.settings, **given, "models": [self.winner.entry]}
        self.request = Request.of(given, settings_offered(DETECTION), defaults_of(DETECTION))
        load = self.winner.training_data if self.winner else TrainingData.load
        training = [load(dataset, self.request.settings) for dataset in datasets]
        if self.winner and any(self.winner.annotator in t.data.references for t in training):
            given = {"annotator": self.winner.annotator, **given}
            self.request = Request.of(given, settings_offered(DETECTION))
        cache_dir = Path(self.request.resources.cache_dir or default_folder()) if cache else None
        self.labeller = Labeller(self.request, training, match_noise, cache_dir)
        self.inputs: list[LabelledInput] = []

    def prepare(self, frame: pd.DataFrame, path: Path, sha256: str) -> Recordings:
        """Check a table, and fit the model for its rate.

        Args:
            frame: Its samples.
            path: What messages and the record call it.
            sha256: Its hash.

        Returns:
            What `label` takes.
        """
        frame = with_screen(distinct_samples(frame), self.screen, path)
        marks = {}
        for name in (DATA_ORIGIN, RESAMPLED):
            if name in frame and frame[name].notna().any():
                marks[name] = str(frame[name].dropna().iloc[0])
        with located(path):
            if IMPORT_METHODS not in frame:
                refuse_totals_row(frame)
            trials = split_trials(group_rows(frame))
            if IMPORT_METHODS not in frame or self.screen.screen_px:
                require_pixels(frame)
            given = self.winner.as_scored(trials, screens_of(frame)) if self.winner else trials
            return Recordings(path, sha256, trials, marks, self.labeller.jobs(given))

    def label(self, prepared: Iterable[Recordings]) -> Iterator[Tables]:
        """Label some tables, and add them to `inputs`.

        Args:
            prepared: The tables. Small ones share the pool.

        Yields:
            The tables that are made of each.
        """
        for group in batches(prepared, ROWS_AT_ONCE, lambda own: sum(map(len, own.trials))):
            with closing(self.labeller.run([job for own in group for job in own.jobs])) as answers:
                for own in group:
                    yield self._finish(own, islice(answers, len(own.jobs)))

    def _finish(self, recordings: Recordings, answers: Iterable[Answer]) -> Tables:
        path, sha256, trials, marks, _ = recordings
        with located(path):
            labeller = self.labeller
            unresolved = {} if self.winner else labeller.unresolved(trials)  # That was scored so.
            answer = labeller.joined(answers, unresolved)
            tables = make_tables(
                trials, answer, marks, labeller.settings, labeller.track_loss_label
            )
        events = tables.events
        noisy = ["/".join(t.key) for t, flag in zip(trials, answer.too_noisy, strict=True) if flag]
        record = LabelledInput(
            file=path.name,
            sha256=sha256,
            data_origin=marks.get(DATA_ORIGIN),
            resampled_from_hz=marks.get(RESAMPLED),
            samples=len(tables.samples),
            events=len(events),
            noise=measure_noise(trials),
            noise_unit=unit_of(trials[0]),
            median_fixation_ms=events["duration_ms"][events[LABEL] == FIXATION].median(),
            too_noisy=noisy or None,
            unresolved=unresolved or None,
            windows=self.labeller.model.windows(trials),
        )
        self.inputs.append(record)
        return tables

    def provenance(self) -> JsonObject:
        """The record of all that was labelled so far."""
        methods = self.labeller.methods()
        record = Provenance(
            label_origin=MODEL_LABELLED,
            model=self.labeller.model.record,
            protocol=self.labeller.settings.flat(
                [*settings_used(DETECTION, methods), "max_noise_deg"]
            ),
            like_report_sha256=self.winner.fingerprint if self.winner else None,
            training=self.labeller.training_record(),
            methods=dict(sorted(methods.items())),
            software=installed_software(),
            inputs=self.inputs,
            format_version=FORMAT_VERSION,
            fingerprint_sha256="",
        )
        return stamped(record, PROVENANCE_FINGERPRINT)
