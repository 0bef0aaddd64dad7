"""Whose labels a table of `gazeforge annotate` holds. A copy must never count as another person."""

from collections.abc import Sequence

from gazeforge.errors import InputError, listing
from gazeforge.readers.coded_excerpts import CodedExcerpt
from gazeforge.schema.labels import CONSENSUS
from gazeforge.schema.plans import Plan

RESTORE = "`gazeforge annotate restore`"


def stated_author(excerpts: Sequence[CodedExcerpt]) -> str:
    """Read whose labels a table says that it holds.

    Args:
        excerpts: The table's.

    Returns:
        Their name, or nothing if all rows are from release 0.2, which did not say.
    """
    names = {CONSENSUS if e.label_origin == CONSENSUS else e.annotator_id for e in excerpts} - {""}
    if len(names) > 1:
        raise InputError(
            f"it mixes the labels of {listing(sorted(names))}. Give each their own file."
        )
    return names.pop() if names else ""


def require_author(excerpts: Sequence[CodedExcerpt], name: str, plan: Plan | None) -> None:
    """Refuse a table that holds someone else's labels than its name says.

    Args:
        excerpts: The table's.
        name: Whose it is taken to be.
        plan: The plan that lies with it, if any. It tells where the rows do not.
    """
    remedy = (
        f"Move a spare copy out of the folder. If it has replaced {name}'s own file, {RESTORE} "
        "brings that back."
    )
    author = stated_author(excerpts)
    if author and author != name:
        raise InputError(f"it holds the labels of {author!r}, not of {name!r}. {remedy}")
    if plan and not author and any(e.plan_sha256 in plan.fingerprints for e in excerpts):
        planned = set(map(str, plan.orders.get(name, ())))
        foreign = [excerpt.excerpt for excerpt in excerpts if excerpt.excerpt not in planned]
        if foreign:
            raise InputError(
                f"it has labels for excerpt {listing(foreign, 3)}, which the plan does not give "
                f"to {name!r}. {remedy}"
            )
