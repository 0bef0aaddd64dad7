"""The text of a project's `dvc.yaml` and `params.yaml`, from the roles and the protocol."""

import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

from gazeforge.evidence.documents import Document
from gazeforge.evidence.protocol import Protocol
from gazeforge.evidence.reports import predictions_name
from gazeforge.evidence.roles import NATIVE, Role, members
from gazeforge.evidence.suite import seal_names

EXPORTS, TABLE, SPEC, EVIDENCE = "exports", "data/samples.parquet", "spec.json", "evidence"
FIT_CACHE = ".gazeforge-cache"


def in_git(path: str) -> Document:
    return {path: {"cache": False}}


def analysis_stage(role: Role, family: str, inputs: Sequence[str], folder: str) -> Document:
    """`verify` relies on the order: the recordings, then any spec; the report, then predictions."""
    spec = f" --spec {inputs[1]}" if family == NATIVE else ""
    cache = f" --cache-dir {FIT_CACHE}" if role.kind != "agreement" else ""
    return {
        "cmd": f"gazeforge stage {role.name} {inputs[0]}{spec} --output {folder}{cache}",
        "deps": list(inputs),
        "params": list(role.params(family)),
        "outs": [in_git(f"{folder}/{role.file}"), f"{folder}/{predictions_name(role.file)}"],
    }


def seal_stage(roles: Sequence[Role], family: str, folder: str) -> Document:
    return {
        "cmd": f"gazeforge stage seal {folder}",
        "deps": [f"{folder}/{role.file}" for role in roles],
        "outs": [in_git(f"{folder}/{name}") for name in seal_names(family)],
    }


def views(folder: str) -> Document:
    """What `dvc metrics` and `dvc plots` show."""
    bars = {"template": "bar_horizontal"}
    table = f"{folder}/plots/scores.csv"
    plots = [
        {score: {**bars, "x": score, "y": {table: "model"}}}
        for score in ("event_f1", "cohen_kappa")
    ]
    return {"metrics": [f"{folder}/metrics.json"], "plots": plots}


def lab_pipeline(annotators: int) -> Document:
    roles = members(NATIVE, annotators)
    stages = {
        "import": {
            "cmd": f"gazeforge stage import {EXPORTS} --output {TABLE}",
            "deps": [EXPORTS],
            "params": ["import"],
            "outs": [TABLE],
        },
        **{role.name: analysis_stage(role, NATIVE, [TABLE, SPEC], EVIDENCE) for role in roles},
        "seal": seal_stage(roles, NATIVE, EVIDENCE),
    }
    return {"stages": stages, **views(EVIDENCE)}


def yaml_text(document: Document) -> str:
    from ruamel.yaml import YAML

    writer, text = YAML(), io.StringIO()
    writer.width = 200
    writer.indent(sequence=4, offset=2)
    writer.dump(document, text)
    return text.getvalue()


def commented(entries: Mapping[str, tuple[Any, str]], indent: str = "") -> str:
    """YAML with a comment above each key. Every JSON value is a YAML value too."""
    return "".join(
        f"{indent}# {comment}\n{indent}{key}: {json.dumps(value)}\n"
        for key, (value, comment) in entries.items()
    )


def params_text(protocol: Protocol, names: Sequence[str]) -> str:
    comments = {setting.name: setting.metadata["help"] for setting in fields(Protocol)}
    return commented({k: (v, comments[k]) for k, v in protocol.settings(names).items()})
