"""`verify --recompute`: checking a report's numbers without fitting anything.

First every score is derived again from the stored predictions. Then, where the recordings are at
hand, the analysis is replayed on them. In a project, so is the import.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from gazeforge.analyses import agreement
from gazeforge.analyses.comparison import class_folding, ranking, scoring
from gazeforge.analyses.predictions import (
    ANNOTATION,
    EVENTS,
    PREDICTION,
    PROBABILITY,
    decode_table,
    prefixed_columns,
)
from gazeforge.errors import EvidenceError
from gazeforge.evidence import checks
from gazeforge.evidence.checks import NOT_CHECKED, PASSED, STALE, Verdict
from gazeforge.evidence.discrepancies import Discrepancies
from gazeforge.evidence.recordings import Recordings
from gazeforge.evidence.replay import require_replay, usable_settings
from gazeforge.evidence.replay_import import check_imports
from gazeforge.evidence.verify_reports import RECOMPUTE_OR_RUN_AGAIN, require_predictions
from gazeforge.files.documents import Mismatch
from gazeforge.metrics import bootstrap
from gazeforge.samples.columns import IDS, RATE
from gazeforge.samples.labels import MAX_LABELS
from gazeforge.schema import registry
from gazeforge.schema.methods import ScoresMethod
from gazeforge.schema.metrics import HeldOutScores
from gazeforge.schema.reports import SECOND_ANNOTATOR, AgreementReport, Report, predictions_name
from gazeforge.schema.stored import REBUILD
from gazeforge.work.progress import working

BYTES_PER_S = 2e6  # About so much of a predictions file is checked in a second.


def check_numbers(verdict: Verdict, data: Sequence[Path]) -> None:
    """Add the checks that derive numbers again.

    Args:
        verdict: It holds the reports that matched their fingerprints.
        data: Recordings that the user named.
    """
    recordings, recomputed = Recordings(data, verdict.projects), False
    steps_s = [report.predictions.size_bytes / BYTES_PER_S for report in verdict.reports.values()]
    with working("Recomputing", steps_s) as progress:
        for path, report in verdict.reports.items():
            recomputed |= _check_report(verdict, path, report, recordings)
            progress.advance()
    del recordings  # Replaying an import needs the room.
    for project in verdict.projects:
        check_imports(verdict, project)
    _clear_unaffected(verdict)
    if not recomputed:
        with verdict.that(checks.SCORES, "--recompute", ""):
            raise EvidenceError("--recompute found no predictions to recompute from.", checks.PULL)


def _check_report(verdict: Verdict, path: Path, report: Report, recordings: Recordings) -> bool:
    """Returns whether it had predictions to check."""
    if verdict.is_archived(path) and not path.with_name(predictions_name(path.name)).exists():
        return False
    with verdict.that(checks.SCORES, path, "every score follows from its predictions", [path]):
        table = read_predictions(path, report)
        _require_scores(path, report, table)
    status = verdict.last_status
    if status in (PASSED, STALE):
        claim = "its reference labels, folds and counts follow from the recordings"
        with verdict.that(checks.REPLAY, path, claim, [path]):
            require_replay(path, report, table, recordings)
    return status != NOT_CHECKED


def _clear_unaffected(verdict: Verdict) -> None:
    """A method's change does not make a report stale if a replay shows that it has no effect."""
    for path, report in verdict.reports.items():
        replays = [c for c in verdict.checks if c.link == checks.REPLAY and path in c.about]
        is_imported = "import" in report.methods
        # One replay is the analysis's. An imported table needs that of its import too.
        if len(replays) <= is_imported or any(check.status != PASSED for check in replays):
            continue
        for index, check in enumerate(verdict.checks):
            if check.remedy == RECOMPUTE_OR_RUN_AGAIN and path in check.about:
                finding = "used a method that has changed, with no effect on it"
                verdict.checks[index] = replace(check, status=PASSED, finding=finding, remedy="")


def read_predictions(path: Path, report: Report) -> pd.DataFrame:
    """Read a report's predictions, and refuse a changed or misshapen file.

    Args:
        path: The report's file.
        report: The report.

    Returns:
        The predictions table.
    """
    table = decode_table(require_predictions(path, report))
    _require_layout(path, report, table)
    return table


def _require_layout(path: Path, report: Report, table: pd.DataFrame) -> None:
    """A table that matches its report's hash can still be a stranger's, of any shape."""
    kinds = {"timestamp_ms": "f", RATE: "f", **dict.fromkeys([*IDS, "stimulus_type"], "O")}
    if isinstance(report, AgreementReport):
        prefix, names = ANNOTATION, report.protocol.annotators or []
        labels, is_enough = [prefix + name for name in names], len(set(names)) > 1
    else:
        prefix, names = PREDICTION, [detector.name for detector in report.protocol.detectors]
        if prefix + SECOND_ANNOTATOR in table:
            names.append(SECOND_ANNOTATOR)
        labels, is_enough = ["reference", *(prefix + name for name in names)], bool(names)
        kinds |= {"cell": "i", "fold": "i", "scored": "b"}
        kinds |= {PROBABILITY + name: "f" for name in prefixed_columns(table, PROBABILITY)}
        kinds |= {EVENTS + name: "O" for name in names if EVENTS + name in table}
    kinds |= dict.fromkeys(labels, "O")
    is_sound = (
        is_enough
        and len(table) > 0
        and {name: table[name].dtype.kind for name in table} == kinds
        and all(len(table[name].array.categories) <= 2 * MAX_LABELS for name in labels)
        and not table[list(IDS)].isna().any(axis=None)
        and np.isfinite(table["timestamp_ms"]).all()
        and (table[RATE] > 0).all()
    )
    if is_sound and "reference" in table:
        is_sound = table["scored"].any() and table["reference"][table["scored"]].notna().all()
    if not is_sound:
        raise EvidenceError(f"The predictions file of {path} is not laid out as it says.", REBUILD)


def _require_scores(path: Path, report: Report, table: pd.DataFrame) -> None:
    settings, protocol = usable_settings(report), report.protocol
    discrepancies = Discrepancies(path, report)
    pairs: list[tuple[object, object]]
    if isinstance(report, AgreementReport):
        analysis = agreement.METHOD.name
        derived = agreement.score_annotations(table, settings, protocol.excluded_labels)
        pairs = [(report.metrics, derived)]
    else:
        analysis = scoring.METHOD.name
        scores = scoring.score_table(
            report.kind, table, protocol.detectors, settings, protocol.excluded_labels
        )
        if len(scores) != len(report.conditions):
            raise EvidenceError(f"{path} has other conditions than its predictions.", REBUILD)
        parts = HeldOutScores.__struct_fields__
        stated = [
            {part: getattr(own, part) for part in parts if getattr(own, part) is not None}
            for own in report.conditions
        ]
        pairs = list(zip(stated, scores, strict=True))
    with discrepancies.judged():
        for index, (claimed, found) in enumerate(pairs):
            deciding = partial(_deciding, report, analysis, index)
            discrepancies.compare(claimed, found, "its predictions give", deciding)


def _deciding(report: Report, analysis: str, condition: int, mismatch: Mismatch) -> set[str]:
    """The methods behind one place among the scores."""
    keys = [key for key in mismatch.keys if isinstance(key, str)]
    score = keys[-1].removesuffix("_ci").removesuffix("_mean").removesuffix("_std")
    if keys[0] == "differences" and len(keys) > 1:
        score = report.conditions[condition].differences[int(mismatch.keys[1])].score
    families = registry.all_of(ScoresMethod)
    owners = [family for family in families if set(family.parts) & set(keys)]
    if keys[0] == "ranking" or score == "can_answer":
        steps = (*families, bootstrap.METHOD, ranking.METHOD, class_folding.METHOD)
        return {analysis, report.settings.scoring.matcher, *(step.name for step in steps)}
    if keys[0] == "annotators":
        owners = list(families)
    owners = owners or [family for family in families if score in family.titles]
    names = {family.name for family in owners}
    if not owners:  # Perhaps of a family that is no longer installed.
        names = report.methods.keys() - registry.installed().keys()
    if any(family.matches_events for family in owners):
        names.add(report.settings.scoring.matcher)
    if keys[-1].endswith("_ci") or "uncertainty" in keys:
        names.add(bootstrap.METHOD.name)
    return names | {analysis}
