"""Commands for a lab's own recordings."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

import gazeforge
from gazeforge.cli.evidence import suite_validator
from gazeforge.cli.flags import (
    Command,
    Flag,
    import_flags,
    jobs_flag,
    resource_flags,
    setting_flags,
    with_flags,
)
from gazeforge.cli.options import Json, Output, Overwrite, Predictions, SuiteFolder, named_files
from gazeforge.cli.running import print_json, run_and_freeze, run_suite

LAB = "native"
Samples = Annotated[Path, Argument(help="Labelled samples: CSV, TSV (also .gz), Parquet or xlsx.")]
Spec = Annotated[Path, Argument(help="The JSON specification of the corpus.")]


@with_flags(import_flags(), jobs_flag)
def import_(
    files: Annotated[list[Path], Argument(help="Exports or plain tables, or folders of them.")],
    output: Annotated[Path, Option(help="The table to write: .parquet, .csv or .tsv (also .gz).")],
    labels: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=FILE",
            help="An annotator's interval table. Without NAME=, a file or a folder of files, "
            "named after the annotators.",
        ),
    ] = None,
    overwrite: Overwrite = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Turn exports and labels into one table."""
    from gazeforge.files.paths import file_stem, files_in
    from gazeforge.readers.importing import name_annotators
    from gazeforge.rendering import terminal

    pairs = []
    for entry in labels or []:
        name, _, file = entry.partition("=")
        if file and not Path(entry).exists():
            pairs.append((name, Path(file)))
        else:
            pairs += [(file_stem(path), path) for path in files_in(entry)]
    if labels and not pairs:
        raise BadParameter("There is no interval table there.", param_hint="--labels")
    tables = name_annotators(pairs)
    found = gazeforge.import_recordings(
        files, output, labels=tables, overwrite=overwrite, **options
    )
    if json:
        print_json({"trials": found.trials, "annotators": found.annotators, "notes": found.notes})
    else:
        terminal.show_import(found)


@with_flags(setting_flags("comparison", LAB), resource_flags)
def benchmark(
    table: Samples,
    spec: Spec,
    predictions: Predictions = None,
    output: Output = None,
    overwrite: Overwrite = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Compare detectors at the native rate."""
    files = named_files(predictions)
    run = partial(gazeforge.run_native_event_benchmark, table, spec, predictions=files, **options)
    run_and_freeze(run, output, overwrite, json, [table, spec, *files.values()])


def _pair_flags() -> list[Flag]:
    text = "One of a pair. Name neither to get all pairs."
    return [Flag(f"{side}_annotator", str, Option(help=text)) for side in ("left", "right")]


@with_flags(_pair_flags, setting_flags("agreement", LAB))
def agreement(
    table: Samples,
    spec: Spec,
    output: Output = None,
    overwrite: Overwrite = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Compare two annotators, or all pairs."""
    run = partial(gazeforge.run_native_event_agreement, table, spec, **options)
    run_and_freeze(run, output, overwrite, json, [table, spec])


@with_flags(setting_flags("suite", LAB), resource_flags)
def suite(
    table: Samples,
    spec: Spec,
    output_dir: SuiteFolder,
    overwrite: Overwrite = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Run agreement and comparisons, and seal them."""
    options["overwrite"] = overwrite
    run = partial(gazeforge.run_native_event_suite, table, spec, output_dir, **options)
    run_suite(run, output_dir, json)


@with_flags(import_flags(screen_only=True), setting_flags("detection"), resource_flags)
def detect(
    tables: Annotated[list[Path], Argument(help="Sample tables, as `import` writes them.")],
    output: Annotated[Path, Option(help="The folder for samples, events, trials and provenance.")],
    like: Annotated[
        Path | None, Option(help="A report whose winner to use, with its recommended setting.")
    ] = None,
    train_on: Annotated[
        list[Path] | None,
        Option(help="A public corpus's folder, or a labelled table. Repeat it for several."),
    ] = None,
    spec: Annotated[list[Path] | None, Option(help="Each training table's specification.")] = None,
    match_noise: Annotated[
        bool, Option(help="Degrade the training data, so that noisier trackers are handled.")
    ] = True,
    cache: Annotated[
        bool, Option(help="Keep the fitted model, in your cache folder or in --cache-dir.")
    ] = True,
    bids: Annotated[bool, Option("--bids", help="Write BIDS events files too.")] = False,
    overwrite: Overwrite = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Label recordings with a model."""
    from gazeforge.rendering import terminal
    from gazeforge.schema.provenance import Provenance
    from gazeforge.schema.records import from_json

    options |= {"like": like, "train_on": train_on, "spec": spec, "match_noise": match_noise}
    found = gazeforge.detect_events(
        tables, output, cache=cache, bids=bids, overwrite=overwrite, **options
    )
    if json:
        print_json(found.provenance)
    else:
        terminal.show_detection(from_json(found.provenance, Provenance))


COMMANDS: dict[str, Command] = {
    "import": import_,
    "native-event-benchmark": benchmark,
    "native-event-agreement": agreement,
    "native-event-suite": suite,
    "native-event-suite-validate": suite_validator(LAB),
    "detect": detect,
}
