"""`gazeforge detect`: unlabelled tables in; samples, events and a provenance record out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from gazeforge.analyses.comparison.diagnostics import effective_windows
from gazeforge.analyses.comparison.models import build_models
from gazeforge.analyses.comparison.request import Request
from gazeforge.analyses.detection.dropouts import bridge_dropouts, mark_loss
from gazeforge.analyses.detection.outputs import event_table, sample_table
from gazeforge.analyses.detection.training import Trainer, nominal_rate_hz, target_for
from gazeforge.analyses.native import choose_annotator, load_dataset
from gazeforge.corpora.corpus import Corpus
from gazeforge.corpora.exports.importer import Paths, files_in
from gazeforge.corpora.exports.options import Screen
from gazeforge.corpora.exports.reader import file_stem
from gazeforge.corpora.native.intake import load_unspecified_corpus
from gazeforge.detectors.interface import Labelling, join
from gazeforge.display import Displayed
from gazeforge.errors import InputError
from gazeforge.evidence.documents import Document, json_bytes, plain
from gazeforge.evidence.fingerprints import file_digest, stamped
from gazeforge.evidence.reports import FORMAT_VERSION
from gazeforge.evidence.roles import DETECTION_SETTINGS
from gazeforge.evidence.software import describe_software
from gazeforge.evidence.writing import Content, reserve
from gazeforge.samples.columns import (
    DATA_ORIGIN,
    GAZE,
    IDS,
    LABEL,
    MODEL_LABELLED,
    RESAMPLED,
    canonical_columns,
)
from gazeforge.samples.frames import distinct_samples, split_trials
from gazeforge.samples.groups import group_rows
from gazeforge.samples.labels import FIXATION
from gazeforge.samples.noise import measure_noise
from gazeforge.samples.trial import Trial
from gazeforge.tables.reading import read_table
from gazeforge.tables.writing import write_table

PROVENANCE = "provenance.json"
TRACK_LOSS = "blink"  # Where no training corpus has a name for it.


@dataclass(frozen=True, repr=False)
class Detection(Displayed):
    provenance: Document

    def _frames(self) -> dict[str, Any]:
        shown = ["file", "samples", "events", "noise", "noise_unit", "median_fixation_ms"]
        return {"Model-labelled": pd.DataFrame(self.provenance["inputs"])[shown]}


def detect_events(
    tables: Paths,
    output: str | PathLike[str],
    *,
    train_on: str | PathLike[str] | None = None,
    spec: str | PathLike[str] | None = None,
    match_noise: bool = True,
    overwrite: bool = False,
    **options: Any,
) -> Detection:
    """Label canonical tables with one model, fitted at their rate and noise.

    `train_on` is a Lund2013 folder or a labelled table, which may have a `spec`. `options` are
    settings, and `screen_px`, `screen_cm` and `distance_cm` for tables without geometry.
    """
    screen = Screen.of({name: options.pop(name, None) for name in Screen.model_fields})
    request = Request.of(options, DETECTION_SETTINGS, {"models": "SequenceEnsemble"})
    paths = files_in(tables)
    stems = [file_stem(path) for path in paths]
    if not paths or len(set(stems)) < len(stems):
        raise InputError("Give one or more tables, each with its own file name.")
    names = [PROVENANCE, *(f"{s}.{part}.csv" for s in stems for part in ("samples", "events"))]
    inputs = [*paths, *(Path(path) for path in (train_on, spec) if path)]
    with reserve(Path(output), names, overwrite=overwrite, inputs=inputs) as publish:
        labeller = _Labeller(request, _training_corpus(train_on, spec, request), match_noise)
        record: Document = {}
        publish(_outputs(paths, screen, labeller, record, request.resources.progress))
    return Detection(record)


def _training_corpus(train_on: Any, spec: Any, request: Request) -> Corpus | None:
    if train_on is None:
        return None
    if Path(train_on).is_dir() or spec:
        dataset = train_on if Path(train_on).is_dir() else (train_on, spec)
        return load_dataset(dataset, request.protocol.trust_declared_rate)
    return load_unspecified_corpus(Path(train_on))


class _Labeller:
    """The chosen model, fitted as often as the recordings' rates and noise call for."""

    def __init__(self, request: Request, corpus: Corpus | None, match_noise: bool) -> None:
        self.protocol, self.match_noise = request.protocol, match_noise
        track_loss_label = corpus.track_loss_label if corpus else TRACK_LOSS
        models = build_models(self.protocol, track_loss_label, request.detectors)
        if len(models) != 1:
            raise InputError(f"detect labels with one model; found {len(models)} in --models.")
        self.model, self.trainer = models[0], None
        if self.model.learns:
            if corpus is None:
                raise InputError(
                    f"{self.model.name} needs labelled data: give --train-on a Lund2013 folder "
                    "(see `gazeforge lund2013-fetch`) or a labelled table. I-VT needs none."
                )
            annotator = self.protocol.annotator or choose_annotator(corpus, [])
            self.protocol = replace(self.protocol, annotator=annotator)
            self.trainer = Trainer(self.model, corpus, self.protocol)

    def label(self, trials: Sequence[Trial]) -> Labelling:
        if self.trainer is None:
            return self.model.label(trials)
        if self.trainer.source[0].geometry is None:
            trials = [replace(trial, geometry=None) for trial in trials]
        elif trials[0].geometry is None:
            raise InputError(
                "the training data is in degrees, but these recordings have no geometry. Give "
                "--screen-px, --screen-cm and --distance-cm."
            )
        answers = []
        for _, own in groupby(trials, lambda t: (t.participant_id, nominal_rate_hz(t))):
            alike = list(own)
            model = self.trainer.fitted_for(target_for(alike, self.match_noise))
            answer = model.label(list(map(bridge_dropouts, alike)))
            answers.append(mark_loss(answer, alike, self.trainer.corpus.track_loss_label))
        return join(answers)

    def describe(self) -> Document:
        training = self.trainer and {
            "benchmark": self.trainer.corpus.card,
            "source": self.trainer.corpus.source,
            "match_noise": self.match_noise,
            "fits": [record for _, record in self.trainer.fits.values()],
        }
        return {
            "model": {"name": self.model.name, "role": self.model.role},
            "protocol": self.protocol.settings(DETECTION_SETTINGS),
            "training": training,
            "software": describe_software("comparison", ""),
        }


def _outputs(
    paths: Sequence[Path],
    screen: Screen,
    labeller: _Labeller,
    record: Document,
    progress: Callable[[int, int], None] | None,
) -> Iterator[tuple[str, Content]]:
    """One input at a time, so that memory does not grow with their number."""
    inputs: list[Document] = []
    for path in paths:
        if progress:
            progress(len(inputs), len(paths))
        frame = read_table(path, canonical_columns((*IDS, *GAZE))).frame
        frame = screen.applied(distinct_samples(frame), path)
        try:
            trials = split_trials(group_rows(frame, IDS, "timestamp_ms"))
            answer = labeller.label(trials)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        stated = (frame[name].dropna() for name in (DATA_ORIGIN, RESAMPLED) if name in frame)
        marks = {column.name: column.iloc[0] for column in stated if len(column)}
        events = event_table(trials, answer, marks, labeller.protocol.max_gap_factor)
        for part, table in ("samples", sample_table(trials, answer, marks)), ("events", events):
            yield f"{file_stem(path)}.{part}.csv", partial(write_table, table)
        inputs.append(
            {
                "file": path.name,
                "sha256": file_digest(path),
                **marks,
                "samples": len(answer.labels),
                "events": len(events),
                "noise": measure_noise(trials),
                "noise_unit": "deg" if trials[0].geometry else "px",
                "median_fixation_ms": events["duration_ms"][events[LABEL] == FIXATION].median(),
                "windows": effective_windows(trials, labeller.protocol),
            }
        )
    body = {"label_origin": MODEL_LABELLED, **labeller.describe(), "inputs": inputs}
    record |= stamped(plain({**body, "format_version": FORMAT_VERSION}), "fingerprint_sha256")
    yield PROVENANCE, json_bytes(record)
