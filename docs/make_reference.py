"""Write reference.md from the commands, settings and public names, and glossary.md."""

import dataclasses
import inspect
import re
import textwrap
from functools import cached_property
from pathlib import Path

import typer

import gazeforge
from gazeforge.cli import PANELS, make_app
from gazeforge.rendering.glossary import TERMS
from gazeforge.schema import registry
from gazeforge.schema.entries import declared_parameters
from gazeforge.schema.methods import CorpusMethod, DetectorMethod
from gazeforge.schema.settings import all_settings

INTRODUCTION = """\
# Reference

Exit codes are 0 when done, 1 when refused or a check failed, and 2 for wrong usage. Results go to
stdout and progress to stderr. `gazeforge COMMAND --help` lists the settings that a command takes.
"""
PYTHON = """
## Python

All are importable from `gazeforge`. `**options` are settings, and the shared options `jobs`,
`cache_dir`, `scheduler` and `progress`. The examples run on synthetic data, with these at hand:

| Name | What it is |
|---|---|
| `samples`, `one_trial` | Data frames of labelled samples; the second also has `predicted_event` |
| `samples.csv`, `spec.json`, `suite` | A labelled table, its specification and its suite |
| `exports` | A folder of Gazepoint exports |
| `repository` | A clone of GazeForge |
| `lund2013`, `mirror` | A folder laid out as Lund2013 is, and a local copy to fetch from |
"""
SHARED = ("json", "overwrite", "jobs", "cache_dir", "scheduler")
SECTION = re.compile(r"^(Args|Attributes|Returns|Yields|Raises|Example):\n", re.MULTILINE)


def commands():
    shared, names = {}, [name for panel in PANELS.values() for name in panel]
    yield "## Commands\n"
    root = typer.main.get_command(make_app(names))
    for name in names:
        command = root
        for word in name.split():
            command = command.commands[word]
        arguments = [p.name.upper() for p in command.params if not p.opts[0].startswith("-")]
        options = {p.name: p for p in command.params if p.opts[0].startswith("-")}
        shared |= {key: options[key] for key in SHARED if key in options}
        also = [f"`{options[key].opts[0]}`" for key in SHARED if key in options]
        also += ["[settings](#settings)"] * any(key in all_settings() for key in options)
        yield f"### `{' '.join([name, *arguments])}`\n"
        yield command.help + f" Also takes {', '.join(also)}." * bool(also) + "\n"
        if own := [p for key, p in options.items() if key not in (*SHARED, *all_settings())]:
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
    for name, setting in all_settings().items():
        flag, default = setting.flag or f"--{name.replace('_', '-')}", setting.default
        shown = ",".join(map(str, default)) if isinstance(default, tuple) else str(default)
        for corpus in registry.all_of(CorpusMethod):
            if name in corpus.defaults:
                shown += f" ({corpus.card.name}: {corpus.defaults[name]})"
        yield f"| `{name}` | `{flag}` | {shown} | {setting.help} |"


def parameters():
    yield "\n## Parameters of detectors\n"
    yield "They go in brackets after a name. `--tune` tries all combinations of the last column.\n"
    yield "| Detector | Parameter | Default | Meaning | Tried |\n|---|---|---|---|---|"
    for method in registry.all_of(DetectorMethod):
        for name, setting in declared_parameters(method).items():
            tried = ", ".join(map(str, setting.tried))
            yield f"| {method.name} | `{name}` | {setting.default} | {setting.help} | {tried} |"


def public_names():
    yield PYTHON
    for name in gazeforge.__all__:
        value = getattr(gazeforge, name)
        yield f"### `{name}`\n"
        if inspect.isfunction(value):
            parameters = inspect.signature(value).parameters.values()
            bare = inspect.Signature([p.replace(annotation=p.empty) for p in parameters])
            yield f"`{name}{bare}`\n"
        yield from as_markdown(inspect.getdoc(value))


def results():
    yield "## Results\n"
    givers = {}
    for name in gazeforge.__all__:
        kind = getattr(getattr(gazeforge, name), "__annotations__", {}).get("return")
        if dataclasses.is_dataclass(kind):
            givers.setdefault(kind, []).append(f"`{name}`")
    for kind, names in givers.items():
        yield f"### `{kind.__name__}`\n\nFrom {', '.join(names)}.\n"
        yield from as_markdown(inspect.getdoc(kind))
        parts = []
        for name, part in vars(kind).items():
            is_call = inspect.isfunction(part) and name.startswith("plot")
            if is_call or (isinstance(part, property | cached_property) and name[0] != "_"):
                parts.append(f"- `{name}{'()' * is_call}`: {inspect.getdoc(part).splitlines()[0]}")
        yield "\n".join([*parts, ""])


def glossary():
    rows = [f"| **{term.name}** | {term.meaning} |\n" for term in TERMS]
    return "".join(["# Glossary\n\n| Term | Meaning |\n|---|---|\n", *rows])


def as_markdown(docstring):
    summary, *sections = SECTION.split(docstring)
    yield summary.strip() + "\n"
    for title, indented in zip(sections[::2], sections[1::2], strict=True):
        text = textwrap.dedent(indented).strip()
        if title == "Example":
            yield f"```pycon\n{text}\n```\n"
        elif title in ("Returns", "Yields"):
            yield f"{title} {text[0].lower()}{text[1:]}\n"
        else:
            yield re.sub(r"(?m)^([*\w]+): ", r"- `\1`: ", text) + "\n"


def reference():
    parts = [*commands(), *settings(), *parameters(), *public_names(), *results()]
    return "\n".join([INTRODUCTION, *parts])


if __name__ == "__main__":
    for make in reference, glossary:
        Path(__file__).with_name(f"{make.__name__}.md").write_text(make(), "utf-8", newline="\n")
