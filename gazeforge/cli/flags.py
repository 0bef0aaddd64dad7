"""Flags that are generated from the settings and the import options.

They are made only for the command that runs, so that no command waits for the others' flags.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from typer import BadParameter, Option

from gazeforge.errors import InputError

if TYPE_CHECKING:
    from gazeforge.schema.methods import Setting

Command = Callable[..., None]

_RESOURCES: dict[str, Any] = {"rich_help_panel": "Resources"}


class Flag(NamedTuple):
    """A keyword of a command, its type, and its Typer option."""

    name: str
    kind: Any
    option: Any


Flags = Callable[[], Iterable[Flag]]


def with_flags(*groups: Flags) -> Callable[[Command], Command]:
    """Offer more flags on a command. Its `**options` receives the ones that were given.

    Args:
        *groups: Functions that make the flags.

    Returns:
        The decorator.
    """

    def decorate(command: Command) -> Command:
        command.flag_groups = groups  # type: ignore[attr-defined]
        return command

    return decorate


def expanded(command: Command, *, make_flags: bool) -> Command:
    """Give a command the signature that Typer needs.

    Args:
        command: As it is written.
        make_flags: Whether it is about to run. Otherwise only its summary is needed.

    Returns:
        The command with a parameter for each flag.
    """
    flags: list[Flag] = []
    for group in getattr(command, "flag_groups", ()) if make_flags else ():
        flags += group()

    def run(**arguments: object) -> None:
        unset = {flag.name for flag in flags if arguments[flag.name] is None}
        command(**{name: value for name, value in arguments.items() if name not in unset})

    parameters = []
    if make_flags:
        written = inspect.signature(command).parameters.values()
        parameters = [parameter for parameter in written if parameter.kind != parameter.VAR_KEYWORD]
    for name, kind, option in flags:
        keyword, annotation = inspect.Parameter.KEYWORD_ONLY, Annotated[kind | None, option]
        parameters.append(inspect.Parameter(name, keyword, default=None, annotation=annotation))
    run.__doc__ = command.__doc__
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def jobs_flag() -> list[Flag]:
    """The flag that says how many cores are used."""
    text = "Processes that work at once."
    return [Flag("jobs", int, Option(min=1, help=text, show_default="all cores", **_RESOURCES))]


def resource_flags() -> list[Flag]:
    """The flags that say where fits run."""
    return [
        *jobs_flag(),
        Flag("cache_dir", Path, Option(help="Keep fits here, and reuse them.", **_RESOURCES)),
        Flag("scheduler", str, Option(help="Address of a Dask scheduler.", **_RESOURCES)),
    ]


def setting_flags(kind: str, corpus: str | None = None, *, presets: bool = True) -> Flags:
    """Offer the settings of an analysis.

    Args:
        kind: The kind of analysis, or "suite".
        corpus: The corpus's family, or None if it may be any. A lab's own is not resampled.
        presets: Whether a public corpus's own defaults hold.

    Returns:
        The function that makes the flags.
    """

    def make() -> list[Flag]:
        from gazeforge.schema import registry
        from gazeforge.schema.methods import CorpusMethod
        from gazeforge.schema.settings import all_settings, defaults_of, settings_offered
        from gazeforge.schema.sources import LAB_FAMILY
        from gazeforge.schema.suites import suite_settings

        if kind == "suite" and corpus:
            names = suite_settings(corpus)
        else:
            names = settings_offered(kind, corpus, derives=corpus != LAB_FAMILY)
        public = registry.find(CorpusMethod, corpus or "") if presets else None
        defaults = {**(public.defaults if public else {}), **defaults_of(kind)}
        return [_setting_flag(all_settings()[name], defaults) for name in names]

    return make


def _setting_flag(setting: "Setting", defaults: Mapping[str, object]) -> Flag:
    def check(value: object) -> object:
        try:
            if value is not None:
                setting.parse(value)
        except InputError as error:
            raise BadParameter(str(error)) from None
        return value

    default, is_switch = (
        defaults.get(setting.name, setting.default),
        isinstance(setting.default, bool),
    )
    values = default if isinstance(default, tuple) else (default,)
    shown = ",".join(f"{value:g}" if isinstance(value, float) else str(value) for value in values)
    option = Option(
        setting.flag or f"--{setting.name.replace('_', '-')}",
        help=setting.help,
        metavar="" if is_switch else "VALUE",
        show_default=shown if default else False,
        callback=check,
        rich_help_panel="Settings",
    )
    return Flag(setting.name, bool if is_switch else str, option)


def import_flags(*, screen_only: bool = False) -> Flags:
    """Offer the import options.

    Args:
        screen_only: Whether to offer the geometry alone.

    Returns:
        The function that makes the flags.
    """

    def make() -> list[Flag]:
        from gazeforge.schema.import_options import ImportOptions, Screen

        texts = (Screen if screen_only else ImportOptions).help()
        switches = ImportOptions.switches()
        return [
            Flag(name, bool, Option(f"--{name.replace('_', '-')}", help=text))
            if name in switches
            else Flag(name, str, Option(metavar="VALUE", help=text))
            for name, text in texts.items()
        ]

    return make
