"""Checking a report's numbers without fitting anything.

First every score is derived again from the stored predictions. Then, where the recordings are at
hand, the analysis is replayed on them with those predictions in place of the models: the stored
reference labels, the folds, the counts and the protocol must all come out the same.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from gazeforge.analyses.agreement import agreement_report, score_annotations
from gazeforge.analyses.comparison.cross_dataset import plan_cross_dataset
from gazeforge.analyses.comparison.study import Answers, Study, score_table
from gazeforge.analyses.native import load_dataset
from gazeforge.analyses.predictions import PREDICTION, PROBABILITY, decode_table, prefixed_columns
from gazeforge.corpora.corpus import Corpus
from gazeforge.corpora.native.intake import load_native_corpus
from gazeforge.detectors.interface import Labelling
from gazeforge.errors import EvidenceError
from gazeforge.evidence.checks import PASSED, UnavailableError, Verdict
from gazeforge.evidence.documents import Document, differences, plain
from gazeforge.evidence.headline import cells_of
from gazeforge.evidence.protocol import Protocol
from gazeforge.evidence.reports import REBUILD, Report
from gazeforge.evidence.roles import LUND
from gazeforge.evidence.verify_reports import PULL, require_predictions

ROUNDING = 2.5e-6  # Reports keep six decimals, and the last may round the other way elsewhere.


class Recordings:
    """Finds the corpus that a report names among some paths, and reads each path once."""

    def __init__(self, given: Sequence[Path]) -> None:
        self.given = list(given)
        self._loaded: dict[object, Corpus] = {}

    def corpora(self, report: Document, known: Path | None) -> list[Corpus]:
        source = report["protocol"]["source"]
        paths = [path for path in (*self.given, known) if path and path.exists()]
        trust = bool(report["protocol"].get("trust_declared_rate"))
        return [self._find(part, paths, trust) for part in source.get("datasets", [source])]

    def _find(self, source: Document, paths: Sequence[Path], trust: bool) -> Corpus:
        is_lund = source["family"] == LUND
        if not (candidates := [path for path in paths if path.is_dir() == is_lund]):
            raise UnavailableError(f"Its recordings are not here. {PULL} Or name them with --data.")
        for path in candidates:
            key = (path, trust, source.get("specification_fingerprint_sha256"))
            try:
                if key not in self._loaded:
                    self._loaded[key] = (
                        load_dataset(path, trust)
                        if is_lund
                        else load_native_corpus(path, source["specification"], ())
                    )
            except ValueError:
                if len(candidates) == 1:
                    raise
                continue
            if _identity(self._loaded[key].source) == _identity(source):
                return self._loaded[key]
        raise EvidenceError(f"{candidates[0]} does not hold the recordings that the report names.")


def _identity(source: Document) -> list[object]:
    kinds = ("manifest", "files", "source_table")
    return [source.get(f"{kind}_fingerprint_sha256") for kind in kinds]


def recompute(verdict: Verdict, data: Sequence[Path]) -> None:
    """Add both checks for each report that matched its fingerprint."""
    recordings = Recordings(data)
    for path, report in verdict.reports.items():
        with verdict.that(path, "every score follows from the stored predictions"):
            table = decode_table(require_predictions(path, report))
            _require_scores(path, report, table)
        if verdict.checks[-1].status == PASSED:
            with verdict.that(path, "its reference labels and counts follow from the recordings"):
                corpora = recordings.corpora(report, verdict.recordings.get(path))
                _require_replay(path, report, table, corpora)


def _require_scores(path: Path, report: Document, table: pd.DataFrame) -> None:
    protocol, stated = Protocol.of_report(report), report["protocol"]
    if report["kind"] == "agreement":
        stored = [report["metrics"]]
        derived = [score_annotations(table, protocol, stated["excluded_labels"])]
    else:
        stored = cells_of(report)
        detectors, excluded = stated["detectors"], stated["excluded_labels"]
        derived = score_table(report["kind"], table, detectors, protocol, excluded)
    claimed = [{part: cell.get(part) for part in derived[0]} for cell in stored]
    _require_same(path, "its predictions give", claimed, plain(derived))


def _require_same(path: Path, evidence: str, stored: object, derived: object) -> None:
    for place, claimed, found in differences(stored, derived, ROUNDING):
        raise EvidenceError(
            f"{path} states {str(claimed)[:80]} for {place.removeprefix('[0].')}, but {evidence} "
            f"{str(found)[:80]}. {REBUILD}"
        )


def plan_again(report: Document, corpora: Sequence[Corpus]) -> Study:
    protocol = Protocol.of_report(report)
    if report["kind"] == "cross-dataset":
        return plan_cross_dataset(corpora, report["protocol"]["intake"]["annotators"], protocol)
    return Study.plan(report["kind"], corpora[0], protocol)


def _replay(report: Document, table: pd.DataFrame, corpora: Sequence[Corpus]) -> Report:
    stated = report["protocol"]
    if report["kind"] == "agreement":
        pair = stated["annotators"] if stated["annotators"] != list(corpora[0].streams) else ()
        return agreement_report(corpora[0], Protocol.of_report(report), pair)
    answers = [_answers(rows, stated["detectors"]) for _, rows in table.groupby("cell")]
    return plan_again(report, corpora).report(answers, stated["detectors"])


def _answers(rows: pd.DataFrame, detectors: Sequence[Document]) -> Answers:
    return {
        name: Labelling(
            rows[PREDICTION + name].array,
            {k: v.to_numpy() for k, v in prefixed_columns(rows, f"{PROBABILITY}{name}:").items()},
        )
        for name in (detector["name"] for detector in detectors)
    }


def _require_replay(
    path: Path, report: Document, table: pd.DataFrame, corpora: Sequence[Corpus]
) -> None:
    again = _replay(report, table, corpora)
    rebuilt = decode_table(again.predictions_file or b"")
    for column in rebuilt:
        if not rebuilt[column].equals(table[column]):
            row = int(np.argmax(rebuilt[column].astype("str") != table[column].astype("str")))
            raise EvidenceError(
                f"{path}: its predictions file has {column} {table[column][row]!r} in trial "
                f"{table['trial_id'][row]!r}, but the recordings give {rebuilt[column][row]!r}. "
                f"{REBUILD}"
            )
    _require_same(path, "the recordings give", _facts(report), _facts(again))
    _require_same(path, "the recordings give", report["metrics"], again["metrics"])


def _facts(report: Document) -> Document:
    """What a replay must agree on. Wording may change between releases, and files be saved anew."""
    protocol, card = dict(report["protocol"]), report["benchmark"]
    del protocol["limits"]
    protocol["source"] = protocol["source"].get("annotators")
    protocol["resampling"] = bool(protocol["resampling"])
    kept = ("name", "version", "dataset_status", "annotation_origin", "human_annotator_count")
    return {"protocol": protocol, "benchmark": {key: card.get(key) for key in kept}}
