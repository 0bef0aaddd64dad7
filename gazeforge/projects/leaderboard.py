"""`gazeforge leaderboard`: the sealed leaderboard's tables and figure, with a user's detectors."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from gazeforge.analyses.models import OWN_LABELLED_PER_S
from gazeforge.display import Displayed
from gazeforge.errors import InputError, listing
from gazeforge.evidence.diff import load_evidence
from gazeforge.evidence.freezing import report_files
from gazeforge.evidence.verify_suites import load_manifest
from gazeforge.files.paths import AnyPath
from gazeforge.files.writing import reserve
from gazeforge.presets.any_corpus import run_benchmark
from gazeforge.presets.fetching import fetch_corpus
from gazeforge.presets.results import Result
from gazeforge.rendering.leaderboard import Board, Column, board_of
from gazeforge.rendering.table import Table
from gazeforge.schema import registry
from gazeforge.schema.methods import Value
from gazeforge.schema.reports import Report, predictions_name
from gazeforge.schema.settings import COMPARISON, settings_offered
from gazeforge.schema.sources import COMBINED_FAMILY
from gazeforge.work.progress import working

FIGURE = "leaderboard"
COMPARISON_S = 3  # A guess at reading a corpus and fitting on it.


@dataclass(frozen=True, repr=False)
class Leaderboard(Displayed):
    """The result of `leaderboard`.

    Attributes:
        board: Every comparison.
        tables: What is printed and exported.
    """

    board: Board
    tables: list[Table]

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each detector, corpus and rate, with the score and its 95% interval."""
        rows = [
            (name, column.corpus, column.rate, score.value, *(score.interval or (None, None)))
            for column in self.board.columns
            for name, score in column.scores().items()
        ]
        columns = ["detector", "corpus", "rate", "mean_event_f1", "low", "high"]
        return pd.DataFrame(rows, columns=columns)

    def frames(self) -> dict[str, pd.DataFrame]:
        """The scores, with a column for each corpus and rate."""
        wide = self.scores.pivot_table("mean_event_f1", "detector", ["corpus", "rate"], sort=False)
        return {" ".join(["Mean event F1.", *self.board.footnotes()]): wide.reset_index()}


def leaderboard(
    path: AnyPath = "validation/leaderboard",
    *,
    add: object = None,
    data: AnyPath = "external",
    output: AnyPath | None = None,
    overwrite: bool = False,
    progress: Callable[[int, int], None] | None = None,
    **resources: Value,
) -> Leaderboard:
    """Read the sealed leaderboard, and add detectors to it without running its own again.

    Args:
        path: The leaderboard's folder.
        add: Detectors, as `models` takes them. They get the same folds, classes and tuning.
        data: The folder with a subfolder for each corpus. A missing one is fetched into it.
        output: A folder for the tables, the figure and the added detectors' reports.
        overwrite: Whether files there may be replaced.
        progress: Called with the comparisons done and their total.
        **resources: Where fits run.

    Returns:
        The scores, as the data frame `.scores`.

    Example:
        >>> scores = gazeforge.leaderboard(repository / "validation/leaderboard").scores
        >>> sorted(set(scores["corpus"]))
        ['GazeCom', 'Hooge2018', 'I-BDT', 'IRF', 'Lund2013']
    """
    folder = Path(path)
    if not folder.is_dir() or load_manifest(folder).source.family != COMBINED_FAMILY:
        raise InputError(f"{folder} is no leaderboard. Name validation/leaderboard in a clone.")
    if output and Path(output).resolve() == folder.resolve():
        raise InputError(f"{folder} is sealed. Choose another output.")
    reports = load_evidence(folder)
    members = [folder / entry.path for entry in load_manifest(folder).reports]
    board = board_of(reports[member] for member in members)
    names = [member.name for member in members[:-1]]
    with ExitStack() as stack:
        if output:
            claimed = [*_export_names(board), *names, *map(predictions_name, names)]
            publish = stack.enter_context(reserve(Path(output), claimed, overwrite=overwrite))
        files: dict[str, bytes] = {}
        if add:
            results = _run_everywhere(board.columns, add, Path(data), progress, resources)
            board = replace(board, columns=list(map(_with_added, board.columns, results)))
            for name, result in zip(names, results, strict=True):
                if isinstance(result, Result):
                    files |= report_files(name, result.report)
        if output:
            publish(files | _exports(board))
    return Leaderboard(board, board.tables())


def _run_everywhere(
    columns: Sequence[Column],
    models: object,
    data: Path,
    progress: Callable[[int, int], None] | None,
    resources: dict[str, Value],
) -> list[Result | str]:
    """A detector may refuse a corpus, as one in degrees does one in pixels, but not the first."""
    results: list[Result | str] = []
    rows = [column.report.conditions[0].preparation.rows for column in columns]
    steps_s = [COMPARISON_S + own / OWN_LABELLED_PER_S for own in rows]
    with working("Comparing", steps_s, shown=not progress) as compared:
        for column in columns:
            if progress:
                progress(len(results), len(columns))
            report, family = column.report, column.report.protocol.source.family
            fetch_corpus(family, data / family)
            try:
                result = run_benchmark(
                    data / family, **_settings(report), models=models, **resources
                )
            except InputError as error:
                if not results:
                    raise
                results.append(str(error))
            else:
                _require_comparable(report, result.outcome.report)
                results.append(result)
            compared.advance()
    return results


def _settings(report: Report) -> dict[str, Value]:
    offered = settings_offered(COMPARISON, report.protocol.source.family)
    settings = report.settings.flat(name for name in offered if name != "models")
    ranking = report.conditions[0].ranking
    return settings | {"classes": ranking.classes if ranking else None}


def _require_comparable(sealed: Report, added: Report) -> None:
    ours = {detector.name for detector in sealed.protocol.detectors}
    taken = [detector.name for detector in added.protocol.detectors if detector.name in ours]
    if taken:
        raise InputError(f"The leaderboard has {listing(taken)} already. Use another name.")
    shared = {name: sealed.methods[name] for name in sealed.methods.keys() & added.methods.keys()}
    moved = registry.moved_methods(shared)
    if moved:
        raise InputError(f"The leaderboard is stale: {' '.join(moved.values())} Run `dvc repro`.")


def _with_added(column: Column, result: Result | str) -> Column:
    if isinstance(result, str):
        return replace(column, refused=result)
    return replace(column, added=result.outcome.report)


def _export_names(board: Board) -> list[str]:
    tables = [f"{table.name}.{ending}" for table in board.tables() for ending in Table.ENDINGS]
    return [f"{FIGURE}.svg", f"{FIGURE}.pdf", *tables]


def _exports(board: Board) -> dict[str, bytes]:
    from gazeforge.rendering.leaderboard_figures import board_figure  # Matplotlib loads slowly.
    from gazeforge.rendering.style import export, styled

    with styled():
        drawn = export(board_figure(board), board.origin)
    files = {f"{FIGURE}.{ending}": content for ending, content in drawn.items()}
    for table in board.tables():
        files |= table.files(table.name, board.origin)
    return files
