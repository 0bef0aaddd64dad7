"""Keeping participants' gaze out of Git."""

import os
import re
from collections.abc import Iterable
from pathlib import Path


def work_tree_of(folder: Path) -> Path | None:
    """Find the Git repository that a folder is in.

    Args:
        folder: It need not exist yet.

    Returns:
        The repository's top folder, if there is one.
    """
    place = folder.resolve()
    return next((top for top in (place, *place.parents) if (top / ".git").exists()), None)


def keep_out_of_git(folder: Path, names: Iterable[str]) -> None:
    """Inside a repository, list files in the `.gitignore` beside them, as DVC does.

    Args:
        folder: Where they are about to be written.
        names: Their names.
    """
    if work_tree_of(folder) is None:
        return
    file = folder / ".gitignore"
    content = file.read_bytes() if file.is_file() else b""
    rules = ["/" + re.sub(r"([][*?\\])", r"\\\1", name) for name in names]
    listed = set(content.splitlines())
    new = [rule for rule in map(os.fsencode, rules) if rule not in listed]
    if new:
        lead = b"\n" if content and not content.endswith(b"\n") else b""
        with file.open("ab") as stream:
            stream.write(lead + b"\n".join(new) + b"\n")


def git_holds(folder: Path, content: bytes) -> bool:
    """Tell whether a file with these bytes has been staged, committed or stashed.

    Args:
        folder: One in the repository.
        content: The bytes.

    Returns:
        Also True if the repository cannot be read, since callers delete what Git does not hold.
    """
    from dulwich.errors import NotGitRepository
    from dulwich.objects import Blob
    from dulwich.repo import Repo, UnsupportedExtension

    try:
        with Repo.discover(str(folder)) as repository:
            return Blob.from_string(content).get_id(repository.object_format) in repository
    except (NotGitRepository, UnsupportedExtension, OSError):
        return True
