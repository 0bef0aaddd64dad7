"""`gazeforge annotate plan`: which excerpts each annotator codes."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
from msgspec import Meta, Struct, structs

from gazeforge.annotation.choosing import Coverage, Dealer, Slot, free_slots
from gazeforge.annotation.classes import defined_classes
from gazeforge.annotation.drafts import with_drafts
from gazeforge.annotation.folders import folder_to_code_in
from gazeforge.annotation.journal import keep_plan
from gazeforge.annotation.labels_file import require_free_name
from gazeforge.annotation.outlook import outlook, require_analysable, split_of
from gazeforge.annotation.recordings import read_recordings
from gazeforge.corpora.majority import MAJORITY
from gazeforge.display import Displayed
from gazeforge.errors import InputError, ProtectedError, listing
from gazeforge.files.documents import JsonObject, json_bytes, read_yaml
from gazeforge.files.paths import AnyPath
from gazeforge.files.writing import reserve
from gazeforge.readers.coded_excerpts import samples_hash
from gazeforge.samples.trial import Trial
from gazeforge.schema.labels import CONSENSUS
from gazeforge.schema.plans import PLAN, PLAN_FINGERPRINT, AnnotatorName, Excerpt, Plan, read_plan
from gazeforge.schema.records import from_json
from gazeforge.schema.stored import FORMAT_VERSION, stamped
from gazeforge.schema.typed_input import parse_fields

TABLE = "data/samples.parquet"
_Names = Annotated[
    tuple[AnnotatorName, ...],
    Meta(max_length=100, extra={"expected": "names of letters, digits, spaces, dots and dashes"}),
]


class Wishes(Struct, frozen=True):
    """What is asked of a plan or an extension. `plan_annotation` explains each."""

    minutes: Annotated[float, Meta(gt=0, le=600)]
    annotators: _Names = ()
    classes: tuple[str, ...] = ()
    excerpt_s: Annotated[float, Meta(ge=1, le=600)] | None = None
    shared: Annotated[float, Meta(ge=0, le=1)] | None = None
    seed: Annotated[int, Meta(ge=0, le=2**31)] | None = None


@dataclass(frozen=True, repr=False)
class Planned(Displayed):
    """The result of `plan_annotation`.

    Attributes:
        plan: What `plan.json` holds.
        outlook: What each annotator's share, and the shared part, will allow.
        notes: Where the budget falls short.
    """

    plan: JsonObject
    outlook: pd.DataFrame
    notes: list[str]

    def frames(self) -> dict[str, pd.DataFrame]:
        """The outlook."""
        return {" ".join(["What the budget allows.", *self.notes]): self.outlook}


def plan_annotation(
    table: AnyPath | None = None,
    *,
    minutes: float,
    annotators: Sequence[str] | str = (),
    folder: AnyPath = ".",
    classes: Sequence[str] | str = (),
    definitions: Mapping[str, str] | AnyPath | None = None,
    excerpt_s: float | None = None,
    shared: float | None = None,
    seed: int | None = None,
    start_from: str | None = None,
    train_on: AnyPath | None = None,
    extend: bool = False,
) -> Planned:
    """Choose excerpts to code by hand, and share them out.

    Args:
        table: The samples. By default a project's, or those of the plan that is extended.
        minutes: How much gaze each annotator codes. Coding it takes many times as long.
        annotators: Their names. In an extension, by default everyone so far. A newcomer also gets
            the excerpts that were shared before.
        folder: The project. The plan goes to its `annotation/`, and labels to its `labels/`.
        classes: By default those that are defined, or else fixation, saccade and blink.
        definitions: The text for each class, or a YAML file of that. Common classes have one.
        excerpt_s: The length of an excerpt; by default 10 s.
        shared: The share of the minutes that everyone codes, for agreement; by default 0.3.
        seed: For all random choices; by default 0.
        start_from: A detector, as `--models` takes it, whose labels annotators are to correct.
        train_on: What that learns from, if it learns.
        extend: Whether to add these minutes to the plan that is there.

    Returns:
        The plan as `.plan`, and what it will allow as `.outlook`.

    Example:
        >>> planned = gazeforge.plan_annotation("samples.csv", minutes=0.2, annotators="ann,ben")
        >>> planned.outlook["part"].tolist()
        ['ann', 'ben', 'Shared']
    """
    given = {"annotators": annotators, "classes": classes, "excerpt_s": excerpt_s, "seed": seed}
    wishes = parse_fields({"minutes": minutes, "shared": shared, **given}, Wishes)
    folder = folder_to_code_in(folder)
    path = folder / PLAN
    if path.exists() and not extend:
        raise ProtectedError(f"{path} exists, and labels may rest on it. Add to it with --extend.")
    if definitions is not None and not isinstance(definitions, Mapping):
        definitions = read_yaml(Path(definitions))
    earlier = read_plan(folder) if extend else None
    if earlier and (wishes.classes or definitions or seed is not None or start_from):
        raise InputError("A plan's classes, seed and detector are fixed. Leave them out.")
    _require_free(wishes.annotators, earlier, folder)
    usual = folder / TABLE if (folder / TABLE).exists() else TABLE
    samples = Path(os.path.normpath(table or (folder / earlier.table if earlier else usual)))
    trials, data_origin = read_recordings(samples)
    if earlier is None:
        plan = empty_plan(trials, defined_classes(wishes.classes, definitions or {}), wishes)
        place = Path(os.path.relpath(samples, folder)).as_posix()
        plan = structs.replace(plan, table=place, data_origin=data_origin, started_from=start_from)
    plan, split = extended(earlier or plan, trials, wishes), split_of(folder)
    require_analysable(plan, split)
    document = stamped(with_drafts(plan, trials, train_on), PLAN_FINGERPRINT)
    with reserve(path.parent, [path.name], overwrite=extend) as publish:
        publish({path.name: json_bytes(document)})
    plan = from_json(document, Plan)
    keep_plan(folder, plan)
    return Planned(document, *outlook(plan, wishes.minutes, split))


def _require_free(names: Sequence[str], earlier: Plan | None, folder: Path) -> None:
    known = list(earlier.orders) if earlier else []
    everyone = [*known, *(name for name in names if name not in known), MAJORITY, CONSENSUS]
    if not (names or known) or len({name.casefold() for name in everyone}) < len(everyone):
        raise InputError(
            "Give --annotators, with names that differ in more than case, and neither "
            f"{MAJORITY!r} nor {CONSENSUS!r}; found {listing(names)}."
        )
    for name in names:
        require_free_name(folder, name)


def empty_plan(trials: Sequence[Trial], classes: dict[str, str], wishes: Wishes) -> Plan:
    """Start a plan.

    Args:
        trials: The recordings.
        classes: Each class with its definition.
        wishes: They may give the seed.

    Returns:
        A plan without excerpts.
    """
    return Plan(
        format_version=FORMAT_VERSION,
        table="",
        data_origin=None,
        rate_hz=round(float(np.median([trial.rate_hz for trial in trials])), 2),
        seed=wishes.seed or 0,
        excerpt_s=10.0,
        shared=0.3,
        classes=classes,
        started_from=None,
        excerpts=[],
        orders={},
        earlier_fingerprints_sha256=[],
        plan_fingerprint_sha256="",
    )


def extended(plan: Plan, trials: Sequence[Trial], wishes: Wishes) -> Plan:
    """Add a round of excerpts: first those that everyone codes, then each one's own in turn.

    Args:
        plan: So far.
        trials: The recordings.
        wishes: What is to be added.

    Returns:
        The new plan, still without its fingerprint.
    """
    names = list(wishes.annotators or plan.orders)
    excerpt_s = wishes.excerpt_s or plan.excerpt_s
    share = plan.shared if wishes.shared is None else wishes.shared
    earlier = plan.fingerprints if plan.excerpts else []
    random = np.random.default_rng([plan.seed, len(earlier)])
    everyone, common, own = Coverage(), Coverage(), {name: Coverage() for name in names}
    newcomers, handed_on = [n for n in names if n not in plan.orders], _shared_so_far(plan, share)
    for excerpt in plan.excerpts:
        coders = [*plan.annotators_of(excerpt), *(newcomers if excerpt.id in handed_on else ())]
        theirs = [own[name] for name in coders if name in own]
        for coverage in [everyone, *theirs, *([common] if len(coders) > 1 else [])]:
            coverage.add(excerpt, excerpt.seconds)
    dealer = Dealer(free_slots(trials, plan.excerpts, excerpt_s, random), everyone)
    excerpts, seconds = list(plan.excerpts), dict.fromkeys(names, 0.0)
    added = {name: list(handed_on) if name in newcomers else [] for name in names}
    while True:
        name = min(names, key=seconds.__getitem__)
        is_shared = len(names) > 1 and seconds[name] < 0.99 * share * wishes.minutes * 60
        is_spent = seconds[name] >= 0.99 * wishes.minutes * 60
        slot = None if is_spent else dealer.deal(common if is_shared else own[name])
        if slot is None:
            break
        excerpts.append(_excerpt(slot, len(excerpts) + 1, len(earlier)))
        if is_shared:
            common.add(slot.trial, slot.seconds)
        for coder in names if is_shared else [name]:
            own[coder].add(slot.trial, slot.seconds)
            seconds[coder] += slot.seconds
            added[coder].append(len(excerpts))
    if not any(added.values()):
        raise InputError("No stretch with gaze is left to code. Import more recordings.")
    orders = dict(plan.orders)
    for name in names:
        orders[name] = [*orders.get(name, []), *random.permutation(added[name]).tolist()]
    return structs.replace(
        plan,
        excerpt_s=excerpt_s,
        shared=share,
        excerpts=excerpts,
        orders=orders,
        earlier_fingerprints_sha256=earlier,
    )


def _shared_so_far(plan: Plan, share: float) -> list[int]:
    """The ids of the shared excerpts. Where nothing was shared, the first that were drawn."""
    shared = [excerpt for excerpt in plan.excerpts if len(plan.annotators_of(excerpt)) > 1]
    return [e.id for e in shared or plan.excerpts[: math.ceil(share * len(plan.excerpts))]]


def _excerpt(slot: Slot, number: int, round_number: int) -> Excerpt:
    samples = slot.trial.excerpt(slot.rows)
    return Excerpt(
        id=number,
        round=round_number,
        participant_id=samples.participant_id,
        trial_id=samples.trial_id,
        stimulus_type=samples.stimulus_type,
        start_ms=float(samples.timestamp_ms[0]),
        end_ms=float(samples.timestamp_ms[-1]),
        seconds=slot.seconds,
        samples_sha256=samples_hash(samples),
    )
