"""What the analysis commands do around their analysis: reserve, show progress, freeze, print."""

import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from gazeforge.evidence.documents import json_bytes


def print_json(document: object) -> None:
    sys.stdout.buffer.write(json_bytes(document))


def run_and_freeze(
    analysis: Callable[..., Any],
    output: Path | None,
    overwrite: bool,
    as_json: bool,
    inputs: Iterable[Path] = (),
) -> None:
    from gazeforge.evidence.reports import report_files, reserve_report
    from gazeforge.rendering import terminal

    with ExitStack() as stack:
        if output:
            publish = stack.enter_context(reserve_report(output, overwrite, inputs))
        report = analysis(progress=stack.enter_context(terminal.progress("Fitting"))).report
        if output:
            publish(report_files(output.name, report))
    if as_json:
        print_json(report)
    else:
        terminal.show_reports([report])
    if output:
        print(f"Frozen to {output}", file=sys.stderr)


def run_suite(suite: Callable[..., Any], folder: Path, as_json: bool) -> None:
    from gazeforge.evidence.suite import SUITE_FINGERPRINT, load_manifest
    from gazeforge.rendering import terminal

    with terminal.progress("Fitting") as progress:
        reports = suite(progress=progress).reports
    manifest = load_manifest(folder)
    if as_json:
        print_json(manifest)
        return
    terminal.show_reports(reports.values())
    terminal.say()
    terminal.say(f"Sealed {folder}; suite fingerprint {manifest[SUITE_FINGERPRINT]}")
