"""Write reference.md from the commands, the protocol and the public names."""

import inspect
from dataclasses import fields
from pathlib import Path

import typer

import gazeforge
from gazeforge.cli import app
from gazeforge.evidence.protocol import LUND_DEFAULTS, SETTINGS, Protocol

INTRODUCTION = """\
# Reference

Exit codes are 0 when done, 1 when refused or a check failed, and 2 for wrong usage. Results go to
stdout and progress to stderr. `gazeforge COMMAND --help` lists the settings that a command takes.
"""
SHARED = ("json", "overwrite", "jobs", "cache_dir", "scheduler")


def commands():
    shared = {}
    yield "## Commands\n"
    for name, command in typer.main.get_command(app).commands.items():
        arguments = [p.name.upper() for p in command.params if not p.opts[0].startswith("-")]
        options = {p.name: p for p in command.params if p.opts[0].startswith("-")}
        shared |= {key: options[key] for key in SHARED if key in options}
        also = [f"`{options[key].opts[0]}`" for key in SHARED if key in options]
        also += ["[settings](#settings)"] * any(key in SETTINGS for key in options)
        yield f"### `{' '.join([name, *arguments])}`\n"
        yield command.help + f" Also takes {', '.join(also)}." * bool(also) + "\n"
        if own := [p for key, p in options.items() if key not in (*SHARED, *SETTINGS)]:
            yield option_table(own)
    yield "### Shared options\n"
    yield option_table(shared.values())


def option_table(options):
    rows = (f"| `{'`, `'.join([*p.opts, *p.secondary_opts])}` | {p.help} |\n" for p in options)
    return "| Option | Meaning |\n|---|---|\n" + "".join(rows)


def settings():
    yield "## Settings\n"
    yield "The name is the key in `params.yaml` and the keyword in Python.\n"
    yield "| Name | Flag | Default | Meaning |\n|---|---|---|---|"
    for setting in fields(Protocol):
        name, default = setting.name, setting.default
        flag = setting.metadata["flag"] or f"--{name.replace('_', '-')}"
        shown = ",".join(map(str, default)) if isinstance(default, tuple) else default
        lund = f" (Lund2013: {LUND_DEFAULTS[name]})" if name in LUND_DEFAULTS else ""
        yield f"| `{name}` | `{flag}` | {shown}{lund} | {setting.metadata['help']} |"


def public_names():
    yield "\n## Python\n"
    yield "All are importable from `gazeforge`. `**options` are settings, and the shared options"
    yield "`jobs`, `cache_dir` and `scheduler`.\n"
    for name in gazeforge.__all__:
        value = getattr(gazeforge, name)
        call = name
        if inspect.isfunction(value):
            signature = inspect.signature(value)
            bare = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
            call += str(inspect.Signature(bare))
        yield f"### `{name}`\n\n" + f"`{call}`\n\n" * (call != name) + f"{inspect.getdoc(value)}\n"


def reference():
    return "\n".join([INTRODUCTION, *commands(), *settings(), *public_names()])


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(reference(), "utf-8", newline="\n")
