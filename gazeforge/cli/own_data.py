"""Commands for a lab's own recordings."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

import gazeforge
from gazeforge.cli.evidence import suite_validator
from gazeforge.cli.options import (
    RESOURCES,
    Command,
    Flag,
    Json,
    Output,
    Overwrite,
    Predictions,
    named_files,
    setting_flags,
    with_flags,
)
from gazeforge.cli.running import print_json, run_and_freeze, run_suite
from gazeforge.corpora.exports.help import IMPORT_OPTIONS
from gazeforge.evidence.roles import DETECTION_SETTINGS, NATIVE, settings_of, suite_settings

Samples = Annotated[Path, Argument(help="Labelled samples: CSV, TSV (also .gz), Parquet or xlsx.")]
Spec = Annotated[Path, Argument(help="The JSON specification of the corpus.")]


def _import_flags(names: Iterable[str]) -> list[Flag]:
    return [(name, str, Option(metavar="VALUE", help=IMPORT_OPTIONS[name])) for name in names]


@with_flags(_import_flags(IMPORT_OPTIONS))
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
    from gazeforge.corpora.exports.importer import files_in, name_annotators
    from gazeforge.corpora.exports.reader import file_stem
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
        print_json({"trials": found.trials, "annotators": found.annotators})
    else:
        terminal.show_import(found.trials, found.annotators, found.synthetic)


@with_flags(setting_flags(settings_of("comparison", NATIVE)), RESOURCES)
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


_SIDES: list[Flag] = [
    (f"{side}_annotator", str, Option(help="One of a pair. Name neither to get all pairs."))
    for side in ("left", "right")
]


@with_flags(_SIDES, setting_flags(settings_of("agreement", NATIVE)))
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


@with_flags(setting_flags(suite_settings(NATIVE)), RESOURCES)
def suite(
    table: Samples,
    spec: Spec,
    output_dir: Annotated[Path, Argument(help="The folder to freeze the suite in.")],
    overwrite: Overwrite = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Run agreement and comparisons, and seal them."""
    options["overwrite"] = overwrite
    run_suite(
        partial(gazeforge.run_native_event_suite, table, spec, output_dir, **options),
        output_dir,
        json,
    )


@with_flags(
    setting_flags(settings_of("cross-dataset"), {"models": "RandomForest,ContextMLP"}), RESOURCES
)
def cross_dataset(
    paths: Annotated[
        list[Path], Argument(help="Each dataset: a Lund2013 folder, or a table and then its spec.")
    ],
    annotators: Annotated[
        str, Option(help="Each dataset uses the first of these that it has.")
    ] = "",
    output: Output = None,
    overwrite: Overwrite = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Hold out whole datasets in turn."""
    rest = iter(paths)
    datasets = [path if path.is_dir() else (path, next(rest, None)) for path in rest]
    if bare := [d[0] for d in datasets if isinstance(d, tuple) and d[1] is None]:
        raise BadParameter(f"{bare[0]} is no folder, so it must be a table followed by its spec.")
    options["annotators"] = list(filter(None, annotators.split(",")))
    run = partial(gazeforge.run_cross_dataset_validation, datasets, **options)
    run_and_freeze(run, output, overwrite, json, paths)


@with_flags(
    _import_flags(["screen_px", "screen_cm", "distance_cm"]),
    setting_flags(DETECTION_SETTINGS, {"models": "SequenceEnsemble"}),
)
def detect(
    tables: Annotated[list[Path], Argument(help="Canonical tables, as `import` writes them.")],
    output: Annotated[Path, Option(help="The folder for samples, events and provenance.")],
    train_on: Annotated[Path | None, Option(help="A Lund2013 folder or a labelled table.")] = None,
    spec: Annotated[Path | None, Option(help="The training table's specification.")] = None,
    match_noise: Annotated[
        bool, Option(help="Degrade the training data to the recordings' noise.")
    ] = True,
    overwrite: Overwrite = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Label recordings with a model."""
    from gazeforge.rendering import terminal

    options |= {"train_on": train_on, "spec": spec, "match_noise": match_noise}
    with terminal.progress("Labelling") as progress:
        found = gazeforge.detect_events(
            tables, output, overwrite=overwrite, progress=progress, **options
        )
    (print_json if json else terminal.show_detection)(found.provenance)


COMMANDS: dict[str, Command] = {
    "import": import_,
    "native-event-benchmark": benchmark,
    "native-event-agreement": agreement,
    "native-event-suite": suite,
    "native-event-suite-validate": suite_validator(NATIVE),
    "cross-dataset": cross_dataset,
    "detect": detect,
}
