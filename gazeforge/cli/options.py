"""Options that commands share, and the flags that are generated from the protocol."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

from typer import BadParameter, Option

from gazeforge.errors import InputError
from gazeforge.evidence.protocol import Protocol

Command = Callable[..., None]
Json = Annotated[bool, Option("--json", help="Print JSON for scripts instead of tables.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace existing output files.")]
Output = Annotated[Path | None, Option(help="Freeze the report to this JSON file.")]
Predictions = Annotated[
    list[str] | None, Option(metavar="NAME=FILE", help="Also score labels made elsewhere.")
]
Data = Annotated[
    list[Path] | None,
    Option(help="The recordings (a folder or table), where no project names them."),
]
Flag = tuple[str, Any, Any]  # A keyword, its type and its option.

_RESOURCES = "Resources"
RESOURCES: list[Flag] = [
    (
        "jobs",
        int,
        Option(min=1, help="Workers.", show_default="all cores", rich_help_panel=_RESOURCES),
    ),
    ("cache_dir", Path, Option(help="Keep fits here, and reuse them.", rich_help_panel=_RESOURCES)),
    ("scheduler", str, Option(help="Address of a Dask scheduler.", rich_help_panel=_RESOURCES)),
]


def setting_flags(names: Iterable[str], defaults: Mapping[str, Any] = {}) -> list[Flag]:
    """A flag for each named setting, with the protocol's own help and default."""
    known = {setting.name: setting for setting in fields(Protocol)}
    flags: list[Flag] = []
    for setting in map(known.__getitem__, names):
        default = defaults.get(setting.name, setting.default)
        shown = ",".join(map(_shown, default)) if isinstance(default, tuple) else _shown(default)
        option = Option(
            setting.metadata["flag"] or f"--{setting.name.replace('_', '-')}",
            help=setting.metadata["help"],
            metavar="" if default is False else "VALUE",
            show_default=shown if default else False,
            callback=_checker(setting.name),
            rich_help_panel="Settings",
        )
        flags.append((setting.name, bool if default is False else str, option))
    return flags


def _shown(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def _checker(name: str) -> Callable[[Any], Any]:
    def check(value: Any) -> Any:
        try:
            Protocol.build({} if value is None else {name: value})
        except InputError as error:
            raise BadParameter(str(error)) from None
        return value

    return check


def with_flags(*groups: Iterable[Flag]) -> Callable[[Command], Command]:
    """Offer these flags on a command. Its `**options` receives the ones that were given."""
    flags = [flag for group in groups for flag in group]

    def decorate(command: Command) -> Command:
        def run(**arguments: Any) -> None:
            unset = {name for name, _, _ in flags if arguments[name] is None}
            command(**{name: value for name, value in arguments.items() if name not in unset})

        own = list(inspect.signature(command).parameters.values())[:-1]
        added = [
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=None,
                annotation=Annotated[kind | None, option],
            )
            for name, kind, option in flags
        ]
        run.__doc__ = command.__doc__
        run.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in own + added}
        return run

    return decorate


def named_files(entries: Iterable[str] | None) -> dict[str, Path]:
    pairs = [entry.partition("=") for entry in entries or []]
    files = {name: Path(file) for name, _, file in pairs if name and file}
    if len(files) < len(pairs):
        raise BadParameter("Give each as NAME=FILE, with its own name.", param_hint="--predictions")
    return files
