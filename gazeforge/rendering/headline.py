"""The tables that a terminal shows of a report."""

from collections.abc import Iterator

from gazeforge.rendering import agreement_tables, rankings, tables
from gazeforge.rendering.leaderboard import transfer_table
from gazeforge.rendering.table import Table
from gazeforge.schema.reports import AgreementReport, Report
from gazeforge.schema.settings import CROSS_DATASET, LEADERBOARD, SENSITIVITY, TRANSFER


def headline(report: Report) -> Iterator[Table]:
    """Answer a report's question, narrowly enough for a terminal.

    Args:
        report: Any report.

    Yields:
        The tables.
    """
    if isinstance(report, AgreementReport):
        yield agreement_tables.agreement(report)
        if report.metrics.annotators:
            yield agreement_tables.annotators(report)
    elif report.kind == SENSITIVITY:
        yield tables.sensitivity(report)
    elif report.kind == TRANSFER:
        yield transfer_table(report)
    else:
        for metrics in report.conditions:
            yield tables.overview(metrics)
            if report.kind != LEADERBOARD:
                yield from rankings.ranking_tables(metrics)
    if report.kind == CROSS_DATASET:
        yield tables.per_stimulus(report.conditions[0], "Each dataset, held out")
