"""The Lund2013 analyses, for Python.

Each takes the settings of `Protocol` that it uses as keywords. Those that fit models also take
`jobs`, `cache_dir`, `scheduler` and `progress`.
"""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from gazeforge.analyses.agreement import agreement_report
from gazeforge.analyses.comparison.cells import Cell
from gazeforge.analyses.comparison.request import Request
from gazeforge.analyses.comparison.study import Study, run_studies
from gazeforge.analyses.results import Result, SuiteResult
from gazeforge.analyses.suites import run_suite
from gazeforge.corpora.corpus import Corpus
from gazeforge.corpora.lund2013.folder import load_lund_corpus
from gazeforge.display import Displayed
from gazeforge.evidence.documents import Document
from gazeforge.evidence.protocol import LUND_DEFAULTS
from gazeforge.evidence.roles import LEADERBOARD, LUND, settings_of, suite_settings
from gazeforge.samples.frames import to_frame, with_plain_text
from gazeforge.samples.resampling import derived_frame

Folder = str | PathLike[str]
_PREPARATION = ("annotator", "target_sampling_rate_hz", "min_label_purity", "trust_declared_rate")


@dataclass(frozen=True, repr=False)
class Prepared(Displayed):
    """The analysis table. Excluded rows are still in it, with `scored` false."""

    data: pd.DataFrame
    preparation_report: Document

    def _frames(self) -> dict[str, Any]:
        return {"Rows for each label": pd.DataFrame([self.preparation_report["label_counts"]])}


def prepare_lund2013_benchmark(root: Folder, **settings: Any) -> Prepared:
    """One annotator's recordings at the target rate: by default RA's, at 60 Hz."""
    request = Request.of(settings, _PREPARATION, LUND_DEFAULTS)
    corpus = _load(root, request)
    cell = Cell.of(corpus, request.protocol, {})
    if request.protocol.target_sampling_rate_hz:
        data = derived_frame(cell.source, cell.trials)
    else:
        data = with_plain_text(to_frame(cell.trials))
    return Prepared(data, {**cell.preparation(), "source": corpus.source, **corpus.intake})


def compare_lund2013_annotators(root: Folder, **settings: Any) -> Result:
    """MN against RA, at the native rate unless `target_sampling_rate_hz` is given."""
    request = Request.of(settings, settings_of("agreement", LUND))
    return Result(agreement_report(_load(root, request), request.protocol))


def run_lund2013_event_benchmark(root: Folder, **options: Any) -> Result:
    """Compare detectors on held-out participants. Also takes `predictions={name: file}`."""
    return _study("comparison", root, options)


def run_lund2013_sensitivity(root: Folder, **options: Any) -> Result:
    """The comparison at every one of `target_rates_hz` and `purities`."""
    return _study("sensitivity", root, options)


def run_lund2013_leaderboard(root: Folder, **options: Any) -> Result:
    """All built-in models: against each annotator, at the native rate, and with added noise."""
    return _study("leaderboard", root, {**LEADERBOARD.fixed, **options})


def run_lund2013_suite(
    root: Folder, output_dir: Folder, *, overwrite: bool = False, **options: Any
) -> SuiteResult:
    """Run the five analyses and freeze them under one manifest."""
    request = Request.of(options, suite_settings(LUND), LUND_DEFAULTS)
    return SuiteResult(
        run_suite(
            LUND, lambda: _load(root, request), Path(output_dir), request, overwrite=overwrite
        )
    )


def _study(kind: str, root: Folder, options: dict[str, Any]) -> Result:
    request = Request.of(options, settings_of(kind, LUND), LUND_DEFAULTS)
    study = Study.plan(kind, _load(root, request), request.protocol)
    return Result(run_studies([study], request)[0])


def _load(root: Folder, request: Request) -> Corpus:
    return load_lund_corpus(Path(root), trust_declared_rate=request.protocol.trust_declared_rate)
