"""The command line. Commands are thin, and import what they need only when they run."""

import atexit
import gc
import sys
from typing import Annotated

import typer

from gazeforge.cli import evidence, lund2013, own_data, projects
from gazeforge.errors import GazeForgeError
from gazeforge.version import __version__

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

_GROUPS = {
    "Start here": projects.COMMANDS,
    "Lund2013": lund2013.COMMANDS,
    "Your own recordings": own_data.COMMANDS,
    "Evidence": evidence.COMMANDS,
}
for _panel, _commands in _GROUPS.items():
    for _name, _command in _commands.items():
        app.command(_name, rich_help_panel=_panel)(_command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"gazeforge {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Score eye-movement event detectors against human experts, and freeze the evidence."""


def main() -> None:
    """Exit with 0 when done, 1 when refused or a check failed, and 2 on wrong usage."""
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    # Importing the libraries makes a million lasting objects. Scanning them for garbage, on the way
    # and again at exit, costs a short command a quarter of its time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        app(prog_name="gazeforge")
    except (GazeForgeError, OSError, MemoryError) as error:
        from gazeforge.rendering.table import printable

        lines = str(error).splitlines() or ["Out of memory. Use fewer --jobs, or less data."]
        sys.exit("Error: " + "\n".join(map(printable, lines)))
