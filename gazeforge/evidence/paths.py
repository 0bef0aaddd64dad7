"""Following paths that a stored document names, without leaving its folder."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from gazeforge.errors import EvidenceError

# What the shipped .dvcignore files leave out of a folder's hash.
IGNORED = ("__pycache__", ".DS_Store", "Thumbs.db")
_DVC_CACHE_OBJECT = re.compile(r"/files/md5/[0-9a-f]{2}/[0-9a-f]{30}$")


def inside(folder: Path, relative: str) -> Path:
    """Join the two, refusing a path or link that leads anywhere but the folder or DVC's cache."""
    parsed = PureWindowsPath(relative)  # Splits at both kinds of slash, and knows drive letters.
    path = folder / relative
    if not (parsed.anchor or ".." in parsed.parts):
        target = Path(os.path.realpath(path))
        if target.is_relative_to(folder.resolve()) or _DVC_CACHE_OBJECT.search(target.as_posix()):
            return path
    raise EvidenceError(
        f"The path {relative!r} leaves the folder {folder}, so it is not read. "
        "Restore the evidence from Git, or build it again."
    )


def files_under(folder: Path) -> Iterator[str]:
    """The relative POSIX path of every file in a folder, in a fixed order."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(set(folders).difference(IGNORED))
        for name in sorted(set(files).difference(IGNORED)):
            yield Path(parent, name).relative_to(folder).as_posix()
