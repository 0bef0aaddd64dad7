"""Commands that read frozen evidence. None of them runs anything that the evidence names."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import gazeforge
from gazeforge.cli.flags import Command, Flag, jobs_flag, with_flags
from gazeforge.cli.options import Data, Json, Overwrite
from gazeforge.cli.running import print_json

Anything = Annotated[Path, Argument(help="A project, a suite folder, one report or an archive.")]
Frozen = Annotated[Path, Argument(help="A suite folder, one report or an archive.")]
Side = Annotated[str, Argument(help="A suite, report or archive, or a Git REVISION[:PATH].")]


def verify(
    path: Anything = Path(),
    strict: Annotated[
        bool, Option("--strict", help="Fail on stale or unchecked parts too.")
    ] = False,
    recompute: Annotated[
        bool, Option("--recompute", help="Derive every score again, and replay what needs no fit.")
    ] = False,
    data: Data = None,
    key: Annotated[
        Path | None, Option(help="A public SSH key, which must have signed for all that is there.")
    ] = None,
    verbose: Annotated[bool, Option("--verbose", help="Print a line for every check.")] = False,
    json: Json = False,
) -> None:
    """Check the chain from source to scores."""
    from gazeforge.rendering.verdicts import show_verdict

    verdict = gazeforge.verify(path, strict=strict, recompute=recompute, data=data or (), key=key)
    if json:
        print_json(verdict.as_json())
    else:
        show_verdict(verdict, verbose)
    raise Exit(not verdict.ok)


def suite_validator(family: str) -> Command:
    """Make the command that checks one kind of suite.

    Args:
        family: The corpus's.

    Returns:
        The command.
    """

    def suite_validate(
        path: Annotated[Path, Argument(help="The suite's folder.")],
        manifest_only: Annotated[
            bool, Option("--manifest-only", help="Do not open the reports, and say so.")
        ] = False,
        json: Json = False,
    ) -> None:
        """Check a suite's manifest and reports."""
        from gazeforge.rendering import terminal
        from gazeforge.rendering.table import Table

        summary = gazeforge.validate_suite(path, manifest_only=manifest_only, family=family)
        if json:
            print_json(summary)
            return
        status = "not opened" if manifest_only else "verified"
        rows = [
            [r["path"], r["report_fingerprint_sha256"][:16], status] for r in summary["reports"]
        ]
        title = f"Suite {summary['suite_fingerprint_sha256']}"
        note = f"reports_verified: {str(summary['reports_verified']).lower()}"
        terminal.show_table(Table("", title, ["Report", "Fingerprint", "Status"], rows, note))

    return suite_validate


def show(path: Frozen) -> None:
    """Print the headline tables."""
    from gazeforge.evidence.archives import opened
    from gazeforge.evidence.diff import load_evidence
    from gazeforge.rendering import terminal

    with opened(path) as (root, _):
        terminal.show_reports(load_evidence(root).values())


def _tolerance_flag() -> list[Flag]:
    from gazeforge.evidence.diff import DEFAULT_TOLERANCE

    text = "How far pooled scores may differ."
    return [Flag("tolerance", float, Option(min=0, help=text, show_default=f"{DEFAULT_TOLERANCE}"))]


@with_flags(_tolerance_flag)
def diff(a: Side, b: Side, json: Json = False, **options: float) -> None:
    """Tell what changed from A to B, and whether B reproduces A."""
    from gazeforge.rendering import terminal

    difference = gazeforge.diff_evidence(a, b, **options)
    if json:
        print_json(difference.as_json())
    else:
        terminal.show_difference(difference)
    raise Exit(not difference.reproduced)


@with_flags(jobs_flag)
def report(
    path: Anything = Path(),
    output: Annotated[Path, Option(help="The folder for the site.")] = Path("site"),
    traces: Annotated[
        bool, Option("--traces", help="Add gaze traces. They show participants' data.")
    ] = False,
    data: Data = None,
    **options: Any,
) -> None:
    """Build a static site with figures and tables."""
    print(gazeforge.build_site(path, output, traces=traces, data=data or (), **options))


def pack(
    path: Annotated[Path, Argument(help="A project, a suite folder or one report.")] = Path(),
    output: Annotated[Path, Option(help="The zip.")] = Path("evidence.zip"),
    gaze: Annotated[
        bool, Option("--gaze", help="Add the recordings. They are participants' data.")
    ] = False,
    data: Data = None,
    overwrite: Overwrite = False,
) -> None:
    """Write reports, predictions and the site as one zip to publish."""
    from gazeforge.rendering import terminal

    archive = gazeforge.pack_evidence(path, output, gaze=gaze, data=data or (), overwrite=overwrite)
    for line in (f"Packed {archive.path}; SHA-256 {archive.sha256}", *archive.contents):
        terminal.say(line)


def sign(
    path: Annotated[Path, Argument(help="A suite's folder, or an archive.")],
    key: Annotated[Path, Option(help="Your private SSH key.")],
    overwrite: Overwrite = False,
) -> None:
    """Sign a suite or an archive, so that readers can check who froze it."""
    print(gazeforge.sign_suite(path, key, overwrite=overwrite))


COMMANDS: dict[str, Command] = {
    own.__name__: own for own in (verify, show, diff, report, sign, pack)
}
