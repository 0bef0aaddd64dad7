"""A study: the cells that one report compares detectors in, and the report itself."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np
import pandas as pd

from gazeforge.analyses.comparison import models as kinds
from gazeforge.analyses.comparison.cells import Cell
from gazeforge.analyses.comparison.diagnostics import diagnose
from gazeforge.analyses.comparison.external import read_external
from gazeforge.analyses.comparison.fitting import predict_held_out
from gazeforge.analyses.comparison.folds import assign_folds
from gazeforge.analyses.comparison.models import SECOND_ANNOTATOR, Model, build_models
from gazeforge.analyses.comparison.request import Request
from gazeforge.analyses.comparison.scoring import score_cell
from gazeforge.analyses.predictions import PREDICTION, PROBABILITY
from gazeforge.analyses.reporting import make_report
from gazeforge.corpora.corpus import Corpus
from gazeforge.detectors.interface import Labelling
from gazeforge.errors import InputError, listing
from gazeforge.evidence.documents import Document
from gazeforge.evidence.fingerprints import file_digest
from gazeforge.evidence.headline import HEADLINE
from gazeforge.evidence.protocol import Protocol
from gazeforge.evidence.reports import Report
from gazeforge.samples.frames import labels_on, stack, timeline_columns
from gazeforge.samples.labels import FIXATION, SACCADE

Answers = dict[str, Labelling]  # One cell's held-out labels, by detector.
_ON_THE_SURFACE = ("model", "role", "n", "ece", "event_precision", "event_recall", *HEADLINE)
_FOLDS = "Fold differences are descriptive: folds share training data and are no replicates."
_EXTERNAL = "External predictions were made elsewhere. They may have been trained on these people."
_NOISE = "The added noise is simulated and white. It stands for no real tracker."


@dataclass(frozen=True)
class Study:
    kind: str
    base: Cell
    cells: list[Cell]

    @classmethod
    def plan(cls, kind: str, corpus: Corpus, protocol: Protocol) -> Self:
        protocol = corpus.with_annotators(protocol)
        base = Cell.of(corpus, protocol, assign_folds(corpus, protocol.n_splits))
        cells = [base]
        if kind == "sensitivity":
            cells = [
                base.varied(target_sampling_rate_hz=rate_hz, min_label_purity=purity)
                for rate_hz, purity in product(protocol.target_rates_hz, protocol.purities)
            ]
        elif kind == "leaderboard":
            if second := protocol.second_annotator:
                cells.append(base.varied(annotator=second, second_annotator=protocol.annotator))
            cells.append(base.varied(target_sampling_rate_hz=None))
            cells += [base.varied(noise_deg) for noise_deg in protocol.noise_levels_deg]
        return cls(kind, base, cells)

    def table(self, answers: Sequence[Answers]) -> pd.DataFrame:
        second = [cell.second_opinion() for cell in self.cells]
        tables = []
        for number, (cell, found) in enumerate(zip(self.cells, answers, strict=True)):
            columns = timeline_columns(cell.trials)
            columns["cell"] = np.full(len(cell.scored), number, dtype=np.int16)
            columns["fold"] = np.repeat(cell.folds.astype(np.int16), list(map(len, cell.trials)))
            columns |= {"scored": cell.scored, "reference": cell.reference}
            for model, answer in found.items():
                columns[PREDICTION + model] = answer.labels
                columns |= {f"{PROBABILITY}{model}:{c}": p for c, p in answer.probabilities.items()}
            if any(labels is not None for labels in second):
                absent = second[number] is None
                labels = labels_on(cell.trials, {}) if absent else second[number]
                columns[PREDICTION + SECOND_ANNOTATOR] = labels
            tables.append(pd.DataFrame(columns, copy=False))
        return stack(tables)

    def report(self, answers: Sequence[Answers], detectors: list[Document]) -> Report:
        corpus, table = self.base.corpus, self.table(answers)
        scored = score_table(
            self.kind, table, detectors, self.base.protocol, corpus.excluded_labels
        )
        cells = [
            {"condition": cell.condition(), "preparation": cell.preparation(), **found}
            | ({} if self.kind == "sensitivity" else diagnose(cell, own))
            for cell, found, own in zip(self.cells, scored, answers, strict=True)
        ]
        people = sorted(self.base.fold_of_participant.items())
        folds = range(max(self.base.fold_of_participant.values()) + 1)
        applies = {
            _FOLDS: True,
            _EXTERNAL: any(detector["role"] == kinds.EXTERNAL for detector in detectors),
            _NOISE: any(cell.derivation.noise for cell in self.cells),
        }
        return make_report(
            self.kind,
            corpus,
            self.base.protocol,
            derived=any(c.derivation.resamples(t) for c in self.cells for t in c.source),
            design={
                "detectors": detectors,
                "held_out": "dataset" if self.kind == "cross-dataset" else "participants",
                "fold_participants": [[who for who, f in people if f == fold] for fold in folds],
            },
            limits=[limit for limit, holds in applies.items() if holds],
            metrics={"cells": cells} if self.kind in ("sensitivity", "leaderboard") else cells[0],
            table=table,
        )


def score_table(
    kind: str,
    table: pd.DataFrame,
    detectors: Sequence[Document],
    protocol: Protocol,
    excluded: Collection[str],
) -> list[Document]:
    """The scores of each cell, as far as this kind of report keeps them."""
    roles = {d["name"]: d["role"] for d in detectors} | {SECOND_ANNOTATOR: kinds.ANNOTATOR}
    starts = [0, *np.flatnonzero(np.diff(table["cell"])) + 1]
    spans = zip(starts, [*starts[1:], len(table)], strict=True)
    cells = [score_cell(table.iloc[slice(*span)], roles, protocol, excluded) for span in spans]
    if kind == "sensitivity":
        return [
            {part: list(map(_brief, cell[part])) for part in ("pooled", "summary")}
            | {"uncertainty": cell["uncertainty"]}
            for cell in cells
        ]
    if kind == "leaderboard":
        kept = ("pooled", "differences", "per_class", "uncertainty")
        return [{part: cell[part] for part in kept} for cell in cells]
    return cells


def _brief(record: Document) -> Document:
    return {k: v for k, v in record.items() if {k, k.rsplit("_", 1)[0]} & {*_ON_THE_SURFACE}}


def predict(
    studies: Sequence[Study], request: Request
) -> list[tuple[list[Answers], list[Document]]]:
    """Each study's answers and the description of its detectors. All fits share one pool."""
    lineups = [_lineup(study, request) for study in studies]
    external = [_external(study, request) for study in studies]
    wanted = [
        (cell, model)
        for study, models in zip(studies, lineups, strict=True)
        for cell in study.cells
        for model in models
    ]
    answers = iter(predict_held_out(wanted, request.resources))
    outside = [
        {"name": name, "role": kinds.EXTERNAL, "file_sha256": file_digest(path)}
        for name, path in request.predictions.items()
    ]
    return [
        (
            [{model.name: next(answers) for model in models} | extra for _ in study.cells],
            [{"name": model.name, "role": model.role} for model in models] + outside,
        )
        for study, models, extra in zip(studies, lineups, external, strict=True)
    ]


def run_studies(studies: Sequence[Study], request: Request) -> list[Report]:
    predicted = predict(studies, request)
    for study, (answers, detectors) in zip(studies, predicted, strict=True):
        for name in (d["name"] for d in detectors if d["role"] == kinds.CUSTOM):
            study.cells[0].require_comparable(name, answers[0][name].labels.categories.tolist())
    return [study.report(*found) for study, found in zip(studies, predicted, strict=True)]


def _lineup(study: Study, request: Request) -> list[Model]:
    """A study's models, with whatever would fail after the fits found out before them."""
    protocol, cell = study.base.protocol, study.cells[0]
    models = build_models(protocol, study.base.corpus.track_loss_label, request.detectors)
    names = [*(model.name for model in models), *request.predictions]
    if len(set(names)) < len(names):
        raise InputError(f"Each detector needs its own name; found {listing(names, 20)}.")
    if "I-VT" in names:
        cell.require_comparable("I-VT", [FIXATION, SACCADE])
        models[names.index("I-VT")].label(cell.trials[:1])
    return models


def _external(study: Study, request: Request) -> Answers:
    if request.predictions and study.kind != "comparison":
        raise InputError("External predictions fit the rows of one comparison; use a benchmark.")
    for name in request.predictions:
        kinds.require_free_name(name)
    return {k: read_external(k, path, study.base) for k, path in request.predictions.items()}
