"""Commands for any corpus."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

import gazeforge
from gazeforge.cli.flags import Command, resource_flags, setting_flags, with_flags
from gazeforge.cli.options import Json, Output, Overwrite, Predictions, named_files
from gazeforge.cli.running import run_and_freeze, run_fetch

LEADERBOARD = Path("validation/leaderboard")


def fetch(
    name: Annotated[str, Argument(help="The public corpus.")],
    folder: Annotated[Path, Argument(help="The folder for its files.")],
    mirror: Annotated[
        str | None,
        Option(metavar="ROOT", help="A folder or URL with a subfolder for each corpus."),
    ] = None,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Download a public corpus and check each file."""
    options = {"mirror": mirror, "overwrite": overwrite}
    run_fetch(partial(gazeforge.fetch_corpus, name, folder, **options), folder, json)


@with_flags(setting_flags("comparison"), resource_flags)
def benchmark(
    data: Annotated[Path, Argument(help="A public corpus's folder, or a labelled table.")],
    spec: Annotated[Path | None, Argument(help="The table's specification.")] = None,
    predictions: Predictions = None,
    output: Output = None,
    overwrite: Overwrite = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Compare detectors on held-out people or stimuli."""
    paths, files = [data, spec] if spec else [data], named_files(predictions)
    datasets = _datasets(paths)
    if len(datasets) > 1:
        raise BadParameter(f"{data} is a folder, and a public corpus needs no specification.")
    run = partial(gazeforge.run_benchmark, datasets[0], predictions=files, **options)
    run_and_freeze(run, output, overwrite, json, [*paths, *files.values()])


def _across_datasets(kind: str, function: str, summary: str) -> Command:
    @with_flags(setting_flags(kind), resource_flags)
    def command(
        paths: Annotated[
            list[Path],
            Argument(help="Each dataset: a public corpus's folder, or a table and then its spec."),
        ],
        annotators: Annotated[
            str, Option(help="Each dataset uses the first of these that it has.")
        ] = "",
        output: Output = None,
        overwrite: Overwrite = False,
        json: Json = False,
        **options: Any,
    ) -> None:
        options["annotators"] = [name for name in annotators.split(",") if name]
        run = partial(getattr(gazeforge, function), _datasets(paths), **options)
        run_and_freeze(run, output, overwrite, json, paths)

    command.__doc__ = summary
    return command


@with_flags(resource_flags)
def leaderboard(
    path: Annotated[Path, Argument(help="The sealed leaderboard.")] = LEADERBOARD,
    add: Annotated[
        str | None,
        Option(metavar="DETECTORS", help="Detectors to run on every corpus, as --models has them."),
    ] = None,
    data: Annotated[
        Path, Option(help="The folder with a subfolder for each corpus. Missing ones are fetched.")
    ] = Path("external"),
    output: Annotated[
        Path | None, Option(help="The folder for the tables, the figure and any new reports.")
    ] = None,
    overwrite: Overwrite = False,
    **resources: Any,
) -> None:
    """Show every detector on every corpus, or add yours."""
    from gazeforge.rendering import terminal

    options = {"add": add, "data": data, "output": output, "overwrite": overwrite, **resources}
    for table in gazeforge.leaderboard(path, **options).tables:
        terminal.show_table(table)


def _datasets(paths: list[Path]) -> list[Path | tuple[Path, Path]]:
    datasets: list[Path | tuple[Path, Path]] = []
    rest = iter(paths)
    for path in rest:
        if path.is_dir():
            datasets.append(path)
            continue
        spec = next(rest, None)
        if spec is None:
            raise BadParameter(f"{path} is no folder, so it must be a table followed by its spec.")
        datasets.append((path, spec))
    return datasets


COMMANDS: dict[str, Command] = {
    "fetch": fetch,
    "benchmark": benchmark,
    "cross-dataset": _across_datasets(
        "cross-dataset", "run_cross_dataset_validation", "Hold out whole datasets in turn."
    ),
    "transfer": _across_datasets(
        "transfer", "run_transfer", "Train on one dataset, and score on each other."
    ),
    "leaderboard": leaderboard,
}
