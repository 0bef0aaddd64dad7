"""Results on stdout, progress on stderr."""

import math
import re
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from gazeforge.errors import counted, listing
from gazeforge.evidence.diff import Difference
from gazeforge.files.documents import JsonObject
from gazeforge.files.text import printable
from gazeforge.rendering import tables
from gazeforge.rendering.headline import headline
from gazeforge.rendering.table import Number, Table
from gazeforge.rendering.words import evidence_type
from gazeforge.schema.labels import CONSENSUS
from gazeforge.schema.limits import consensus_notes
from gazeforge.schema.provenance import Provenance
from gazeforge.schema.reports import Report
from gazeforge.schema.settings import TRANSFER
from gazeforge.schema.specs import SYNTHETIC

if TYPE_CHECKING:
    import pandas as pd

    from gazeforge.readers.importing import Imported

_SYNTHETIC_MARK = " (SYNTHETIC data: supports no empirical claim)"
_OF_THE_DATA = re.compile(r"sha256|intake\.observed|fold_participants")
SHORTEST_PLAUSIBLE_MEDIAN_MS = 100  # Of fixations.


def say(text: object = "") -> None:
    """Print a line.

    Args:
        text: Anything. Control characters are made harmless.
    """
    print(printable(text))


def _marked(title: str, is_synthetic: bool) -> str:
    return title + _SYNTHETIC_MARK if is_synthetic else title


def show_table(table: Table) -> None:
    """Print a table.

    Args:
        table: The table.
    """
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


def show_frame(frame: "pd.DataFrame", title: str, note: str = "") -> None:
    """Print a small data frame.

    Args:
        frame: Its columns' names become their titles.
        title: Its caption.
        note: What stands under it.
    """

    def cell(value: object) -> object:
        if isinstance(value, bool):
            return "yes" if value else "no"
        return Number(value, None, ",") if isinstance(value, int | float) else value

    header = [name.removesuffix("_id").replace("_", " ").capitalize() for name in frame]
    rows = [list(map(cell, row.values())) for row in frame.to_dict("records")]
    show_table(Table("", title, header, rows, note))


def show_reports(reports: Iterable[Report]) -> None:
    """Print the headline tables of some reports.

    Args:
        reports: The reports.
    """
    heading = None
    for report in reports:
        name = _marked(report.benchmark.name, report.is_synthetic)
        if name != heading:
            heading = name
            say(heading)
        for table in headline(report):
            show_table(table)
        for name, reason in (report.protocol.left_out or {}).items():
            say(f"{name} is left out: {reason}.")
        if report.kind != TRANSFER and (caveat := tables.caveat_note(report.protocol.source)):
            say(caveat)
        if report.protocol.others.get("annotator") == CONSENSUS:
            for note in consensus_notes(report.protocol.source):
                say(note)
        say(f"{evidence_type(report)}; fingerprint {report.report_fingerprint_sha256}")


def show_difference(difference: Difference) -> None:
    """Print what differs between two pieces of evidence.

    Args:
        difference: What `diff_evidence` returned.
    """
    for line in (*difference.data, *difference.conclusions):
        say(line)
    for section, changes in difference.changes.items():
        shown, note = changes, ""
        if section == "scores":
            ordered = sorted(changes, key=lambda change: change.distance, reverse=True)
            shown = [change for change in ordered if change.distance > difference.tolerance]
            if small := len(changes) - len(shown):
                note = f"{counted(small, 'other score')} moved within the tolerance."
        elif difference.data:  # Those sentences say what these mean.
            shown = [change for change in changes if not _OF_THE_DATA.search(change.what)]
        if shown:
            rows = [list(map(_briefly, change)) for change in shown]
            title = f"Differences in the {section}"
            show_table(Table(section, title, ["What", "A", "B"], rows, note))
            say()
        elif not changes:
            say(f"No difference in the {section}.")
    largest = difference.largest_score_change
    told = f"scores differ by at most {largest:.3g} (tolerance {difference.tolerance:g})"
    outcome = "Reproduced" if difference.reproduced else "NOT reproduced"
    say(f"{outcome}: {told if math.isfinite(largest) else 'only one side has some scores'}.")


def _briefly(value: object) -> str:
    if isinstance(value, float):
        return f"{value:z.4g}"
    return re.sub("([0-9a-f]{8})[0-9a-f]{56}", r"\1…", str(value))[:100]


def show_import(imported: "Imported") -> None:
    """Print what an import found.

    Args:
        imported: Its result.
    """
    trials = imported.trials
    unit = "deg" if any(trial["noise_deg"] is not None for trial in trials) else "px"
    columns = {
        "samples": ("Samples", ","),
        "rate_hz": ("Rate (Hz)", ".2f"),
        "jitter_ms": ("Jitter (ms)", ".2f"),
        "loss": ("Loss", ".1%"),
        f"noise_{unit}": (f"Noise ({unit})", ".2f"),
    }
    rows = []
    for trial in trials:
        numbers = [Number(trial[key], None, style) for key, (_, style) in columns.items()]
        rows.append([trial["participant_id"], trial["trial_id"], *numbers])
    header = ["Participant", "Trial", *(title for title, _ in columns.values())]
    people = len({trial["participant_id"] for trial in trials})
    title = _marked(f"Trials: {len(trials)}; participants: {people}", imported.synthetic)
    show_table(Table("trials", title, header, rows))
    for note in imported.notes:
        say(note)
    if imported.annotators:
        _show_annotators(imported.annotators)


def _show_annotators(annotators: Sequence[JsonObject]) -> None:
    columns = {
        "coded_trials": "Trials coded",
        "coded_seconds": "Seconds coded",
        "intervals": "Intervals",
        "merged_intervals": "Merged with a neighbour",
        "empty_intervals": "Without a sample",
        "best_shift_ms": "Best shift (ms)",
    }
    rows = [
        [a["annotator"], *(Number(a[key], None, ",.0f") for key in columns)] for a in annotators
    ]
    show_table(Table("annotators", "Interval tables", ["Annotator", *columns.values()], rows))
    gaps = {"skipped_trials": "skipped, left uncoded", "unknown_trials": "listed, without gaze"}
    for annotator in annotators:
        for key, told in gaps.items():
            found = annotator[key]
            if found:
                say(f"{annotator['annotator']}: {len(found)} trials {told}: {listing(found, 3)}")


def show_detection(provenance: Provenance) -> None:
    """Print what `detect` labelled.

    Args:
        provenance: The record of the run.
    """
    rows = [
        [
            labelled.file,
            Number(labelled.samples, None, ","),
            Number(labelled.events, None, ","),
            Number(labelled.median_fixation_ms, None, ".0f"),
            Number(labelled.noise, None, ".2f"),
            labelled.noise_unit,
        ]
        for labelled in provenance.inputs
    ]
    header = ["Input", "Samples", "Events", "Median fixation (ms)", "Noise", "Unit"]
    is_synthetic = any(labelled.data_origin == SYNTHETIC for labelled in provenance.inputs)
    title, note = _marked(f"Model-labelled by {provenance.model.name}", is_synthetic), ""
    medians_ms = [own.median_fixation_ms or 0 for own in provenance.inputs if not own.too_noisy]
    if any(median_ms < SHORTEST_PLAUSIBLE_MEDIAN_MS for median_ms in medians_ms):
        note = "Fixations under 100 ms mean that noise or track loss is cutting them up."
    show_table(Table("detection", title, header, rows, note))
    for labelled in provenance.inputs:
        for name, counted_as in (labelled.unresolved or {}).items():
            say(f"{labelled.file}: its rate or noise cannot show {name}, so that is {counted_as}.")
        if labelled.too_noisy:
            say(
                f"{labelled.file}: not labelled, as noisier than --max-noise-deg: "
                f" {listing(labelled.too_noisy)}"
            )
