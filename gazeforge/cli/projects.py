"""Commands that make and run DVC projects."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import gazeforge
from gazeforge.cli.flags import Command, resource_flags, with_flags

_COPY_EXPORTS = "Copy the gaze files to exports/, and any interval tables to exports/labels/."
_NEXT_STEPS = """\
Made a project in {folder}. Next, in that folder:
  1. {first}
  2. Describe the corpus in spec.json.
  3. In params.yaml, set any import options, the annotator and any threshold that is null.
  4. Run `dvc repro`, then `gazeforge verify`, then `git add .` and commit.
With no labels yet, run `dvc repro import` and `gazeforge annotate plan` before the last step."""


def demo(
    folder: Annotated[Path, Argument(help="A new folder for the project.")] = Path(
        "gazeforge-demo"
    ),
) -> None:
    """Try the whole workflow on synthetic data."""
    from gazeforge.projects.demo import run_demo
    from gazeforge.rendering import terminal

    verdict, site = run_demo(folder, lambda step: print(step, file=sys.stderr, flush=True))
    terminal.show_reports(verdict.reports.values())
    terminal.say()
    terminal.say(verdict.conclusion())
    terminal.say(f"To try coding by hand, run `gazeforge annotate serve` in {folder}.")
    terminal.say(f"Report site: {site.resolve()}")


def init(
    folder: Annotated[Path, Argument(help="The project's folder.")],
    annotators: Annotated[
        int | None, Option(min=1, help="How many people labelled it; at first 2.")
    ] = None,
    table: Annotated[
        Path | None, Option(help="A ready table of labelled samples, in place of exports.")
    ] = None,
) -> None:
    """Make a project for your own recordings."""
    is_new = table or not (folder / "dvc.yaml").exists()
    gazeforge.init_project(folder, annotators=annotators, table=table)
    if not is_new:
        print(f"The project in {folder.resolve()} is up to date. Run `dvc repro`, and commit.")
        return
    ready = [path.with_suffix("") for path in folder.glob("data/*.dvc")]
    first = f"Look over {ready[0]}: it is analysed as it is." if ready else _COPY_EXPORTS
    print(_NEXT_STEPS.format(folder=folder, first=first))


@with_flags(resource_flags)
def stage(
    name: Annotated[str, Argument(help="import, seal, or a suite's member, such as primary.")],
    path: Annotated[Path, Argument(help="What the stage reads.")],
    spec: Annotated[Path | None, Option(help="The specification, if PATH is a table.")] = None,
    output: Annotated[Path, Option(help="Where the stage writes.")] = Path(),
    **resources: Any,
) -> None:
    """Run one stage of dvc.yaml, by params.yaml."""
    from gazeforge.rendering import terminal

    if name == "seal":
        from gazeforge.evidence.sealing import seal_folder

        seal_folder(path)
        terminal.say(f"Sealed {path}")
        return
    from gazeforge.projects import stages

    if name == "import":
        terminal.show_import(stages.import_stage(path, output, resources.get("jobs")))
        return
    outcome = stages.analysis_stage(name, path, spec, output, **resources)
    terminal.show_reports([outcome.report])


COMMANDS: dict[str, Command] = {"demo": demo, "init": init, "stage": stage}
