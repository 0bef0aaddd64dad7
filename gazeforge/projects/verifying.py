"""`verify`, as the command line and Python both run it."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from gazeforge.evidence.archives import opened
from gazeforge.evidence.checks import Verdict
from gazeforge.evidence.verification import check_chain
from gazeforge.files.paths import AnyPath
from gazeforge.files.scratch import renamer


def verify(
    path: AnyPath = ".",
    *,
    strict: bool = False,
    recompute: bool = False,
    data: Iterable[AnyPath] = (),
    key: AnyPath | None = None,
) -> Verdict:
    """Check the chain from recordings to scores. Nothing that the evidence names is run.

    Args:
        path: A project, a suite, a report, a folder of those, an archive, or `detect`'s folder.
        strict: Whether stale and unchecked parts fail too.
        recompute: Whether to derive every score again, and to replay all that needs no fit.
        data: The recordings for that, where no project names them.
        key: A public SSH key, which must have signed for all that is there.

    Returns:
        The verdict, which is true if the evidence verifies. `.checks` has every check, and
        `.having("failed")` those of one status.

    Example:
        >>> verdict = gazeforge.verify("suite", strict=True, recompute=True, data=["samples.csv"])
        >>> bool(verdict), verdict.having("failed", "stale", "not checked")
        (True, [])
    """
    with opened(Path(path)) as (root, packed):
        recompute = recompute or bool(
            key and packed
        )  # Only a replay vouches for all their columns.
        verdict = check_chain(root, strict, recompute, [*map(Path, data), *packed])
        if key:
            _check_key(verdict, Path(path), root, packed, Path(key))
    if root != Path(path):
        shown = renamer(root.parent, path)
        verdict.checks = [
            replace(c, link=shown(c.link), subject=shown(c.subject), finding=shown(c.finding))
            for c in verdict.checks
        ]
    return verdict


def _check_key(verdict: Verdict, path: Path, root: Path, packed: list[Path], key: Path) -> None:
    """An archive is signed whole, or else must hold only what follows from its signed suites."""
    from gazeforge.evidence import signatures

    if root != path and signatures.signature_of_archive(path).exists():
        signatures.check_archive_signature(verdict, path, key)
        return
    signatures.check_signatures(verdict, root, key)
    if root != path and verdict.ok:
        from gazeforge.projects.packing import require_as_packed

        with verdict.that(signatures.LINK, path, "holds only what follows from its suites"):
            require_as_packed(path, root, packed)
