"""Finding files, and following the paths in a stored document without leaving its folder."""

import fnmatch
import os
import re
from collections.abc import Callable, Iterable, Iterator
from os import PathLike
from pathlib import Path, PureWindowsPath

from gazeforge.errors import EvidenceError
from gazeforge.files.text import as_text

AnyPath = str | PathLike[str]
Paths = AnyPath | Iterable[AnyPath]
Exclusion = Callable[[Path], bool]  # Whether a file or folder is to be passed over.

# What Python, macOS, Windows and office programs leave in folders by themselves.
LITTER: tuple[str, ...] = (
    "__pycache__",
    ".DS_Store",
    "._*",
    "Thumbs.db",
    "[Dd]esktop.ini",
    "~$*",
    ".~lock.*#",
)
LITTER += (".*.lock", ".*.staging")  # And a run of ours, if it is killed while it writes.
_LITTER = re.compile("|".join(map(fnmatch.translate, LITTER)))
_DVC_CACHE_OBJECT = re.compile(r"/files/md5/[0-9a-f]{2}/[0-9a-f]{30}$")


def inside(folder: Path, relative: str) -> Path:
    """Join two paths, refusing a path or link that leads anywhere but the folder or DVC's cache.

    Args:
        folder: The folder that must not be left.
        relative: A path that a stored document names.

    Returns:
        The joined path, which need not exist.
    """
    parsed = PureWindowsPath(relative)  # Splits at both kinds of slash, and knows drive letters.
    path = folder / relative
    if not (parsed.anchor or ".." in parsed.parts or "\0" in relative):
        target = Path(os.path.realpath(path))
        if target.is_relative_to(folder.resolve()) or _DVC_CACHE_OBJECT.search(target.as_posix()):
            return path
    raise EvidenceError(
        f"The path {relative!r} leaves the folder {folder}, so it is not read.",
        "Keep the file itself inside the folder.",
    )


def is_litter(path: Path) -> bool:
    """Tell what no user put there.

    Args:
        path: A file or folder.

    Returns:
        Whether an operating system or Python made it.
    """
    return bool(_LITTER.match(path.name))


def files_under(
    folder: Path, is_excluded: Exclusion = is_litter, *, follow_links: bool = False
) -> Iterator[str]:
    """List a folder and its subfolders, in a fixed order.

    Args:
        folder: Where to look.
        is_excluded: Tells which files and subfolders to pass over.
        follow_links: Whether linked folders are listed too, each once.

    Yields:
        Each file's POSIX path inside the folder.
    """
    visited = set()
    for parent, folders, files in os.walk(folder, followlinks=follow_links):
        if os.path.realpath(parent) in visited:
            folders.clear()
            continue
        visited.add(os.path.realpath(parent))
        folders[:] = [name for name in sorted(folders) if not is_excluded(Path(parent, name))]
        for name in sorted(files):
            path = Path(parent, name)
            if not is_excluded(path):
                yield path.relative_to(folder).as_posix()


def files_in(paths: Paths) -> list[Path]:
    """Expand what a user named as input.

    Args:
        paths: Files or folders.

    Returns:
        The files, with each folder replaced by the visible files directly in it.
    """
    if isinstance(paths, str | PathLike):
        paths = [paths]
    found = []
    for path in map(Path, paths):
        if path.is_dir():
            found += sorted(filter(_is_visible_file, path.iterdir()))
        else:
            found.append(path)
    return found


def _is_visible_file(path: Path) -> bool:
    return path.is_file() and not is_litter(path) and not path.name.startswith((".", "~"))


def file_stem(path: Path) -> str:
    """Name something after a file.

    Args:
        path: The file.

    Returns:
        Its name without its ending, and without `.gz`.
    """
    return as_text(Path(path.name.removesuffix(".gz")).stem)
