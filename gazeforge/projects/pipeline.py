"""The text of a new project's `dvc.yaml` and `params.yaml`."""

import json
from collections.abc import Mapping, Sequence

from gazeforge.evidence.sealing import seal_names
from gazeforge.evidence.views import METRICS, SCORES_PLOT
from gazeforge.files.documents import JsonObject
from gazeforge.schema.import_options import ImportOptions
from gazeforge.schema.methods import Value, Values
from gazeforge.schema.params import ARCHIVED_KEY, IMPORT_KEY, PREDICTIONS_KEY
from gazeforge.schema.plans import EXPORTS, LABELS
from gazeforge.schema.reports import predictions_name
from gazeforge.schema.settings import AGREEMENT, Settings, all_settings
from gazeforge.schema.sources import LAB_FAMILY
from gazeforge.schema.suites import Member, members_of, suite_settings

TABLE, SPEC, EVIDENCE = "data/samples.parquet", "spec.json", "evidence"
DATA, FIT_CACHE = "data", ".gazeforge-cache"


def _in_git(path: str) -> JsonObject:
    return {path: {"cache": False}}


def stage_params(member: Member, family: str | None) -> list[str]:
    """Say what an analysis stage depends on.

    Args:
        member: The analysis.
        family: The corpus's.

    Returns:
        The keys of `params.yaml` that can change its report.
    """
    if member.takes_predictions:
        return [*member.params(family), PREDICTIONS_KEY]
    return member.params(family)


def _analysis_stage(member: Member, table: str) -> JsonObject:
    cache = "" if member.kind == AGREEMENT else f" --cache-dir {FIT_CACHE}"
    report = f"{EVIDENCE}/{member.file}"
    return {
        "cmd": f"gazeforge stage {member.name} {table} --spec {SPEC} --output {EVIDENCE}{cache}",
        "deps": [table, SPEC],
        "params": stage_params(member, LAB_FAMILY),
        "outs": [_in_git(report), predictions_name(report)],
    }


def _seal_stage(members: Sequence[Member]) -> JsonObject:
    return {
        "cmd": f"gazeforge stage seal {EVIDENCE}",
        "deps": [f"{EVIDENCE}/{member.file}" for member in members],
        "outs": [_in_git(f"{EVIDENCE}/{name}") for name in seal_names(LAB_FAMILY)],
    }


def lab_pipeline(annotators: int, table: str) -> JsonObject:
    """Make a project's pipeline.

    Args:
        annotators: How many people labelled the corpus.
        table: The path of the table that is analysed.

    Returns:
        What `dvc.yaml` holds.
    """
    members = members_of(LAB_FAMILY, annotators)
    stages = {
        "import": {
            "cmd": f"gazeforge stage import {EXPORTS} --output {TABLE}",
            "deps": [EXPORTS, LABELS],
            "params": [IMPORT_KEY],
            "outs": [{TABLE: {"persist": True}}],  # Or DVC would delete a table of the user's.
        },
        **{member.name: _analysis_stage(member, table) for member in members},
        "seal": _seal_stage(members),
    }
    plots = []
    for score in ("event_f1", "cohen_kappa"):
        bars = {
            "template": "bar_horizontal",
            "x": score,
            "y": {f"{EVIDENCE}/{SCORES_PLOT}": "model"},
        }
        plots.append({score: bars})
    return {"stages": stages, "metrics": [f"{EVIDENCE}/{METRICS}"], "plots": plots}


def params_text(settings: Values, import_options: Values) -> str:
    """Make a project's parameters.

    Args:
        settings: Those that are not to have their defaults.
        import_options: The same for the import.

    Returns:
        The text of `params.yaml`, with every key and a comment on each.
    """
    importing = {
        name: (import_options.get(name), text) for name, text in ImportOptions.help().items()
    }
    values = Settings.build(settings).flat(suite_settings(LAB_FAMILY))
    entries = {name: (value, all_settings()[name].help) for name, value in values.items()}
    entries[PREDICTIONS_KEY] = (
        {},
        f"Labels made elsewhere, to score too, as in {{Vendor: {EXPORTS}/predictions/vendor.csv}}.",
    )
    entries[ARCHIVED_KEY] = ([], "Reports or folders of them that are kept without their data.")
    return (
        f"# How to read the gaze files in {EXPORTS}/ and interval tables in {EXPORTS}/labels/.\n"
        f"{IMPORT_KEY}:\n{_commented(importing, '  ')}\n{_commented(entries)}"
    )


def _commented(entries: Mapping[str, tuple[Value, str]], indent: str = "") -> str:
    """YAML with a comment above each key. Every JSON value is a YAML value too."""
    return "".join(
        f"{indent}# {comment}\n{indent}{key}: {json.dumps(value)}\n"
        for key, (value, comment) in entries.items()
    )
