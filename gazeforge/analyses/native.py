"""The analyses of a lab's own recordings, for Python.

`table` is a file or a data frame, and `spec` a JSON file or a dict. Settings and resources are
keywords, as for Lund2013.
"""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from gazeforge.analyses.agreement import agreement_report
from gazeforge.analyses.comparison.cross_dataset import plan_cross_dataset
from gazeforge.analyses.comparison.request import Request
from gazeforge.analyses.comparison.study import Study, run_studies
from gazeforge.analyses.results import Result, SuiteResult
from gazeforge.analyses.suites import run_suite
from gazeforge.corpora.corpus import Corpus
from gazeforge.corpora.native.intake import Table, load_native_corpus
from gazeforge.corpora.native.spec import SpecSource
from gazeforge.errors import InputError
from gazeforge.evidence.protocol import LUND_DEFAULTS
from gazeforge.evidence.roles import LUND, NATIVE, settings_of, suite_settings

Dataset = str | PathLike[str] | tuple[Table, SpecSource]  # A Lund2013 folder, or a table and spec.


def run_native_event_benchmark(table: Table, spec: SpecSource, **options: Any) -> Result:
    """Verify a table as native, and compare detectors on held-out participants."""
    request = Request.of(options, settings_of("comparison", NATIVE))
    protocol = request.protocol
    named = [name for name in (protocol.annotator, protocol.second_annotator) if name]
    corpus = load_native_corpus(table, spec, named if protocol.annotator else None)
    return Result(run_studies([Study.plan("comparison", corpus, protocol)], request)[0])


def run_native_event_agreement(
    table: Table,
    spec: SpecSource,
    *,
    left_annotator: str | None = None,
    right_annotator: str | None = None,
    **settings: Any,
) -> Result:
    """Compare two annotators on exactly the same samples or, if none is named, all pairs."""
    protocol = Request.of(settings, settings_of("agreement", NATIVE)).protocol
    pair = [name for name in (left_annotator, right_annotator) if name]
    return Result(agreement_report(load_native_corpus(table, spec, pair or None), protocol, pair))


def run_native_event_suite(
    table: Table,
    spec: SpecSource,
    output_dir: str | PathLike[str],
    *,
    overwrite: bool = False,
    **options: Any,
) -> SuiteResult:
    """Freeze agreement, the comparison and the second annotator's comparison under one manifest."""
    reports = run_suite(
        NATIVE,
        lambda: load_native_corpus(table, spec),
        Path(output_dir),
        Request.of(options, suite_settings(NATIVE)),
        overwrite=overwrite,
        inputs=[Path(given) for given in (table, spec) if isinstance(given, str | PathLike)],
    )
    return SuiteResult(reports)


def run_cross_dataset_validation(
    datasets: Sequence[Dataset], *, annotators: Sequence[str] = (), **options: Any
) -> Result:
    """Hold out each dataset in turn. Each uses the first of `annotators` that it has."""
    defaults = {"models": "RandomForest,ContextMLP"}
    request = Request.of(options, settings_of("cross-dataset"), defaults)
    corpora = [load_dataset(dataset, request.protocol.trust_declared_rate) for dataset in datasets]
    known = {name for corpus in corpora for name in corpus.streams}
    if unknown := [name for name in annotators if name not in known]:
        raise InputError(f"No dataset has an annotator {unknown[0]!r}; they have {sorted(known)}.")
    chosen = [choose_annotator(corpus, annotators) for corpus in corpora]
    return Result(run_studies([plan_cross_dataset(corpora, chosen, request.protocol)], request)[0])


def load_dataset(dataset: Dataset, trust_declared_rate: bool) -> Corpus:
    if isinstance(dataset, tuple):
        return load_native_corpus(*dataset)
    from gazeforge.corpora.lund2013.folder import load_lund_corpus  # Only this needs SciPy.

    return load_lund_corpus(Path(dataset), trust_declared_rate=trust_declared_rate)


def choose_annotator(corpus: Corpus, preferred: Sequence[str]) -> str:
    usual = [str(LUND_DEFAULTS["annotator"])] * (corpus.family == LUND)
    name = next((name for name in (*preferred, *usual) if name in corpus.streams), None)
    corpus.stream(name)  # Refuses to guess among several.
    return name or next(iter(corpus.streams))
