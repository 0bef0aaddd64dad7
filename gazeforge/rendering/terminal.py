"""Results on stdout, progress on stderr."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from gazeforge.errors import listing
from gazeforge.evidence.checks import FAILED, PASSED, Verdict
from gazeforge.evidence.diff import Difference, distance
from gazeforge.evidence.documents import Document, well_formed
from gazeforge.evidence.reports import FINGERPRINT
from gazeforge.rendering import tables
from gazeforge.rendering.table import Number, Table, printable

SYNTHETIC = "SYNTHETIC data: supports no empirical claim"
_MOST_CHANGES = 15


def say(text: object = "") -> None:
    print(printable(text))


def show_table(table: Table) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table as Grid
    from rich.text import Text

    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for title, numeric in zip(table.header, table.numeric, strict=True):
        grid.add_column(
            Text(printable(title)), justify="right" if numeric else "left", overflow="fold"
        )
    for row in table.rows:
        grid.add_row(*(Text(printable(cell)) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else 400, highlight=False)
    console.print(Text(f"\n{printable(table.title)}", "bold"), grid, sep="\n")
    if table.note:
        console.print(Text(printable(table.note), "dim"))


def show_reports(reports: Iterable[Document]) -> None:
    heading = None
    for report in reports:
        with well_formed("The report"):
            synthetic = tables.evidence_type(report) == "synthetic"
            name = report["benchmark"]["name"] + f" ({SYNTHETIC})" * synthetic
            if name != heading:
                say(heading := name)
            for table in tables.headline(report):
                show_table(table)
            say(f"{tables.evidence_type(report)}; fingerprint {report[FINGERPRINT]}")


def show_verdict(verdict: Verdict) -> None:
    from typer import echo, style

    colours = {PASSED: "green", FAILED: "red"}
    for check in verdict.checks:
        rest = printable(check).removeprefix(check.status)
        echo(style(check.status, fg=colours.get(check.status, "yellow")) + rest)
    say(verdict.conclusion())


def show_difference(difference: Difference) -> None:
    for section, changes in difference.changes.items():
        if section == "scores":
            changes = sorted(changes, key=distance, reverse=True)
        if not changes:
            say(f"{section.capitalize()}: the same")
            continue
        rows = [[str(cell)[:70] for cell in change] for change in changes[:_MOST_CHANGES]]
        more = f"and {len(changes) - len(rows)} more" if len(changes) > len(rows) else ""
        show_table(Table(section, f"{section.capitalize()} differ", ["What", "A", "B"], rows, more))
        say()
    largest = difference.largest_score_change
    told = f"scores differ by at most {largest:.3g} (tolerance {difference.tolerance:g})"
    outcome = "Reproduced" if difference.reproduced else "NOT reproduced"
    say(f"{outcome}: {told if math.isfinite(largest) else 'only one side has some scores'}.")


def show_import(
    trials: Sequence[Document], annotators: Sequence[Document], synthetic: bool
) -> None:
    unit = "deg" if all(trial["noise_deg"] is not None for trial in trials) else "px"
    styles = {
        "samples": ",",
        "rate_hz": ".2f",
        "jitter_ms": ".2f",
        "loss": ".1%",
        f"noise_{unit}": ".2f",
    }
    rows = [
        [t["participant_id"], t["trial_id"], *(Number(t[k], None, s) for k, s in styles.items())]
        for t in trials
    ]
    header = [
        "Participant",
        "Trial",
        "Samples",
        "Rate (Hz)",
        "Jitter (ms)",
        "Loss",
        f"Noise ({unit})",
    ]
    people = len({trial["participant_id"] for trial in trials})
    title = f"Trials: {len(trials)}; participants: {people}" + f" ({SYNTHETIC})" * synthetic
    note = (
        "Folds keep participants apart: if one person has several ids, use --participant-pattern."
    )
    show_table(Table("trials", title, header, rows, note if people > 1 else ""))
    if annotators:
        _show_annotators(annotators)


def _show_annotators(annotators: Sequence[Document]) -> None:
    counts = ("coded_trials", "intervals", "merged_intervals", "empty_intervals")
    rows = [[a["annotator"], *(Number(a[key], None, ",") for key in counts)] for a in annotators]
    header = [
        "Annotator",
        "Trials coded",
        "Intervals",
        "Merged with a neighbour",
        "Without a sample",
    ]
    show_table(Table("annotators", "Interval tables", header, rows))
    gaps = {"skipped_trials": "skipped, left unlabelled", "unknown_trials": "listed, without gaze"}
    for annotator in annotators:
        for key, told in gaps.items():
            if found := annotator[key]:
                say(f"{annotator['annotator']}: {len(found)} trials {told}: {listing(found, 3)}")


def show_detection(provenance: Document) -> None:
    inputs = provenance["inputs"]
    styles = {"samples": ",", "events": ",", "median_fixation_ms": ".0f", "noise": ".2f"}
    rows = [
        [
            i["file"],
            *(Number(i[key], None, style) for key, style in styles.items()),
            i["noise_unit"],
        ]
        for i in inputs
    ]
    header = ["Input", "Samples", "Events", "Median fixation (ms)", "Noise", "Unit"]
    synthetic = any(entry.get("data_origin") == "synthetic" for entry in inputs)
    title = f"Model-labelled by {provenance['model']['name']}" + f" ({SYNTHETIC})" * synthetic
    choppy = any((entry["median_fixation_ms"] or 0) < 100 for entry in inputs)
    note = "Fixations under 100 ms mean that noise or track loss is cutting them up." * choppy
    show_table(Table("detection", title, header, rows, note))


@contextmanager
def progress(title: str) -> Iterator[Callable[[int, int], None]]:
    """A bar in a terminal; in a log, a line for each quarter of the work."""
    if not sys.stderr.isatty():

        def log(done: int, total: int) -> None:
            if total and done * 4 // total > (done - 1) * 4 // total:
                print(f"{title}: {done} of {total}", file=sys.stderr, flush=True)

        yield log
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
