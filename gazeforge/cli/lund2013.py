"""Commands for the public Lund2013 corpus."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import gazeforge
from gazeforge.cli.evidence import suite_validator
from gazeforge.cli.options import (
    RESOURCES,
    Command,
    Json,
    Output,
    Overwrite,
    Predictions,
    named_files,
    setting_flags,
    with_flags,
)
from gazeforge.cli.running import print_json, run_and_freeze, run_suite
from gazeforge.evidence.protocol import LUND_DEFAULTS
from gazeforge.evidence.roles import LEADERBOARD, LUND, settings_of, suite_settings

Root = Annotated[Path, Argument(help="The folder with the Lund2013 files.")]


def fetch(
    root: Root,
    annotators: Annotated[str, Option(help="Whose files to fetch.")] = "RA,MN",
    families: Annotated[str, Option(help="Which stimulus families.")] = "dots,img,video",
    mirror: Annotated[
        str | None,
        Option(
            metavar="DIR_OR_URL",
            help="A copy to use in place of GitHub. Also GAZEFORGE_LUND2013_MIRROR.",
        ),
    ] = None,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Download the pinned recordings and check each file."""
    from gazeforge.rendering import terminal
    from gazeforge.rendering.table import Table

    with terminal.progress("Fetching") as progress:
        summary = gazeforge.fetch_lund2013(
            root,
            annotators=annotators.split(","),
            families=families.split(","),
            mirror=mirror,
            overwrite=overwrite,
            progress=progress,
        )
    if json:
        print_json(summary)
        return
    shown = ("repository", "commit", "fetched", "reused", "manifest_fingerprint_sha256")
    rows = [[key.removesuffix("_sha256").replace("_", " "), summary[key]] for key in shown]
    terminal.show_table(
        Table("", f"Verified {summary['file_count']} files in {root}", ["What", "Value"], rows)
    )


def _analysis(function: str, summary: str, *flags: Any) -> Command:
    def command(
        root: Root,
        output: Output = None,
        overwrite: Overwrite = False,
        json: Json = False,
        **options: Any,
    ) -> None:
        run_and_freeze(
            partial(getattr(gazeforge, function), root, **options), output, overwrite, json
        )

    command.__doc__ = summary
    return with_flags(*flags)(command)


@with_flags(setting_flags(settings_of("comparison", LUND), LUND_DEFAULTS), RESOURCES)
def benchmark(
    root: Root,
    predictions: Predictions = None,
    output: Output = None,
    overwrite: Overwrite = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Compare detectors on held-out participants."""
    files = named_files(predictions)
    run = partial(gazeforge.run_lund2013_event_benchmark, root, predictions=files, **options)
    run_and_freeze(run, output, overwrite, json, files.values())


@with_flags(setting_flags(suite_settings(LUND), LUND_DEFAULTS), RESOURCES)
def suite(
    root: Root,
    output_dir: Annotated[Path, Argument(help="The folder to freeze the suite in.")],
    overwrite: Overwrite = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Run all five analyses and seal them."""
    run = partial(gazeforge.run_lund2013_suite, root, output_dir, overwrite=overwrite, **options)
    run_suite(run, output_dir, json)


COMMANDS: dict[str, Command] = {
    "lund2013-fetch": fetch,
    "lund2013-agreement": _analysis(
        "compare_lund2013_annotators",
        "Compare the annotators MN and RA.",
        setting_flags(settings_of("agreement", LUND)),
    ),
    "lund2013-benchmark": benchmark,
    "lund2013-sensitivity": _analysis(
        "run_lund2013_sensitivity",
        "Compare them across rates and purities.",
        setting_flags(settings_of("sensitivity", LUND), LUND_DEFAULTS),
        RESOURCES,
    ),
    "lund2013-leaderboard": _analysis(
        "run_lund2013_leaderboard",
        "Rank all four models, also under noise.",
        setting_flags(settings_of("leaderboard", LUND), {**LUND_DEFAULTS, **LEADERBOARD.fixed}),
        RESOURCES,
    ),
    "lund2013-suite": suite,
    "lund2013-suite-validate": suite_validator(LUND),
}
