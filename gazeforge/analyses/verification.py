"""`verify`, as the command line and Python both run it."""

from collections.abc import Iterable
from contextlib import suppress
from os import PathLike
from pathlib import Path

from gazeforge.errors import GazeForgeError
from gazeforge.evidence.checks import Verdict
from gazeforge.evidence.dvc_project import Project, is_project
from gazeforge.evidence.verify_project import check_path, recordings_of


def verify(
    path: str | PathLike[str] = ".",
    *,
    strict: bool = False,
    recompute: bool = False,
    data: Iterable[str | PathLike[str]] = (),
) -> Verdict:
    """Check a project, a suite folder or one report. The verdict is true if it verifies.

    `recompute` also derives every score again. `data` names the recordings for that, where no
    project does. Under `strict`, stale and unchecked parts fail too.
    """
    check_path(verdict := Verdict(strict), Path(path))
    if recompute:
        from gazeforge.analyses.recompute import recompute as check_numbers  # Loads pandas.

        find_recordings(verdict)
        check_numbers(verdict, list(map(Path, data)))
    return verdict


def find_recordings(verdict: Verdict) -> None:
    """A suite or report that is named from inside its project uses that project's recordings."""
    if is_project(here := Path()):
        with suppress(GazeForgeError):
            known = {k.resolve(): v for k, v in recordings_of(Project.read(here)).items()}
            verdict.recordings |= {
                p: known[p.resolve()] for p in verdict.reports if p.resolve() in known
            }
