"""What a plan will allow, said before anyone spends hours on it."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

import pandas as pd

from gazeforge.errors import InputError
from gazeforge.evidence.dvc_project import is_project
from gazeforge.metrics.bootstrap import MIN_PARTICIPANTS
from gazeforge.schema.params import PARAMS, ProjectParams
from gazeforge.schema.plans import Excerpt, Plan
from gazeforge.schema.settings import PARTICIPANTS, Settings, Split

EVENTS_PER_S = 6  # About three fixations and three saccades, in reading and in viewing scenes.
SHARED = "Shared"


def split_of(folder: Path) -> Split:
    """Find out how detectors will be compared.

    Args:
        folder: The one that gets the plan.

    Returns:
        The split of its `params.yaml`, or the default one.
    """
    given = ProjectParams.read(folder / PARAMS).settings if is_project(folder) else {}
    return Settings.build({k: given[k] for k in ("n_splits", "hold_out") if k in given}).split


def require_analysable(plan: Plan, split: Split) -> None:
    """Refuse a plan whose labels no setting could turn into a comparison, or into agreement.

    Args:
        plan: The plan.
        split: How detectors will be compared.
    """
    for name in plan.orders:
        count = _held_out(plan.excerpts_of(name), split)
        if count < 2:
            raise InputError(
                f"{name}'s excerpts would come from {count} of the {split.hold_out}, and holding "
                "some out takes at least 2. Give more --minutes or a shorter --excerpt-s, or "
                f"import the recordings of more {split.hold_out}."
            )
    for (left, ours), (right, theirs) in combinations(plan.orders.items(), 2):
        if set(ours).isdisjoint(theirs):
            raise InputError(
                f"{left} and {right} would code no excerpt in common, so their agreement could "
                "not be measured. Name both in --annotators, with --shared above 0."
            )


def _held_out(excerpts: Sequence[Excerpt], split: Split) -> int:
    by_person = split.hold_out == PARTICIPANTS
    return len({e.participant_id if by_person else e.stimulus_type for e in excerpts} - {None})


def outlook(plan: Plan, minutes: float, split: Split) -> tuple[pd.DataFrame, list[str]]:
    """Sum a plan up.

    Args:
        plan: The plan.
        minutes: The budget of its latest round.
        split: How detectors will be compared.

    Returns:
        A row for each annotator and for the shared part, and a sentence for each shortfall.
    """
    parts = {name: plan.excerpts_of(name) for name in plan.orders}
    rows = [_row(name, excerpts, split) for name, excerpts in parts.items()]
    if len(parts) > 1:
        shared = [e for e in plan.excerpts if len(plan.annotators_of(e)) > 1]
        rows.append(_row(SHARED, shared, split))
    table, folds, notes = pd.DataFrame(rows), split.n_splits, []
    latest = len(plan.earlier_fingerprints_sha256)
    most_s = max(sum(e.seconds for e in own if e.round == latest) for own in parts.values())
    if most_s < 0.95 * minutes * 60:
        notes.append(f"The recordings have only {most_s / 60:.1f} of these minutes for each.")
    fewest = min(_held_out(excerpts, split) for excerpts in parts.values())
    if fewest < folds:
        notes.append(
            f"{fewest} {split.hold_out} allow only {fewest} folds: set n_splits to that, or reach "
            "more of them with more minutes or shorter excerpts."
        )
    if not table["intervals"].all():
        notes.append(
            f"Intervals need {MIN_PARTICIPANTS} participants in a part. More minutes, a larger "
            "shared part or shorter excerpts reach more of those that were recorded."
        )
    return table, notes


def _row(name: str, excerpts: Sequence[Excerpt], split: Split) -> dict[str, object]:
    seconds = sum(excerpt.seconds for excerpt in excerpts)
    people = len({excerpt.participant_id for excerpt in excerpts})
    return {
        "part": name,
        "excerpts": len(excerpts),
        "minutes": round(seconds / 60, 1),
        "participants": people,
        "stimuli": len({excerpt.stimulus_type for excerpt in excerpts} - {None}),
        "people_per_fold": round(people / split.n_splits, 1),
        "expected_events": int(round(seconds * EVENTS_PER_S, -1)),
        "intervals": people >= MIN_PARTICIPANTS,
    }
