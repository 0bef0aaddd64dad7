"""What commands do around their work: reserve, freeze, print."""

import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gazeforge.files.documents import JsonObject
    from gazeforge.presets.results import Result, SuiteResult


def print_json(document: object) -> None:
    """Print for a script.

    Args:
        document: Plain JSON values.
    """
    from gazeforge.files.documents import json_bytes

    sys.stdout.buffer.write(json_bytes(document))


def run_and_freeze(
    analysis: Callable[..., "Result"],
    output: Path | None,
    overwrite: bool,
    as_json: bool,
    inputs: Iterable[Path] = (),
) -> None:
    """Run one analysis.

    Args:
        analysis: Runs it.
        output: Where to freeze its report, if anywhere. That is claimed before it starts.
        overwrite: Whether a report there may be replaced.
        as_json: Whether to print the report instead of its tables.
        inputs: Files that it reads, which are never replaced.
    """
    from gazeforge.evidence.freezing import report_files, reserve_report
    from gazeforge.rendering import terminal

    with ExitStack() as stack:
        if output:
            publish = stack.enter_context(reserve_report(output, overwrite, inputs))
        result = analysis()
        if output:
            publish(report_files(output.name, result.report))
    if as_json:
        print_json(result.report)
    else:
        terminal.show_reports([result.outcome.report])
    if output:
        print(f"Frozen to {output}", file=sys.stderr)


def run_suite(suite: Callable[..., "SuiteResult"], folder: Path, as_json: bool) -> None:
    """Run a suite.

    Args:
        suite: Runs it.
        folder: Where it freezes itself.
        as_json: Whether to print its manifest instead of its tables.
    """
    from gazeforge.evidence.verify_suites import load_manifest
    from gazeforge.rendering import terminal
    from gazeforge.schema.records import to_json

    outcomes = suite().outcomes
    manifest = load_manifest(folder)
    if as_json:
        print_json(to_json(manifest))
        return
    terminal.show_reports(outcome.report for outcome in outcomes.values())
    terminal.say()
    terminal.say(f"Sealed {folder}; suite fingerprint {manifest.suite_fingerprint_sha256}")


def run_fetch(fetch: Callable[..., "JsonObject"], folder: Path, as_json: bool) -> None:
    """Fetch a corpus.

    Args:
        fetch: Does it.
        folder: Where it puts the files.
        as_json: Whether to print its summary as JSON.
    """
    from gazeforge.rendering import terminal
    from gazeforge.rendering.table import Table

    summary = fetch()
    if as_json:
        print_json(summary)
        return
    shown = ("license", "repository", "commit", "fetched", "reused", "manifest_fingerprint_sha256")
    rows = [[key.removesuffix("_sha256").replace("_", " "), summary[key]] for key in shown]
    title = f"Verified {summary['file_count']} files in {folder}"
    terminal.show_table(Table("", title, ["What", "Value"], rows, f"Cite: {summary['citation']}"))
