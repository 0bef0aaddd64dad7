"""The parts of `dvc.yaml`, `dvc.lock` and `.dvc` files that GazeForge reads, and DVC's hashes."""

from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct, field

from gazeforge.errors import EvidenceError
from gazeforge.files.hashes import dvc_folder_hash, file_digest
from gazeforge.files.paths import Exclusion, files_under, inside
from gazeforge.work.progress import working

Part = TypeVar("Part")
POINTER_ENDING = ".dvc"


class ListedFile(Struct, frozen=True):
    """A file of a tracked folder."""

    relpath: str
    md5: str
    size: int | None = None


class Tracked(Struct, frozen=True):
    """A file or folder as DVC recorded it. A cloud-versioned remote lists a folder's `files`."""

    path: str
    hash: str | None = None
    md5: str | None = None
    size: int | None = None
    files: list[ListedFile] | None = None

    @property
    def digest(self) -> str:
        """Its MD5, or a folder's hash."""
        if self.files is not None:
            return dvc_folder_hash({file.relpath: file.md5 for file in self.files})
        return self.md5 or ""


class Pointer(Struct, frozen=True):
    """The file that `dvc add` leaves."""

    outs: list[Tracked]


class LockedStage(Struct, frozen=True):
    """What `dvc.lock` recorded for a stage. All templates in it are resolved."""

    cmd: str | list[str]
    deps: list[Tracked] = field(default_factory=list)
    params: dict[str, dict[str, Any]] = field(default_factory=dict)
    outs: list[Tracked] = field(default_factory=list)


class OutputOptions(Struct, frozen=True):
    """How DVC treats an output. Git holds those that DVC does not cache."""

    cache: bool | str = True


Outputs = list[str | dict[str, OutputOptions | None]]


class DeclaredStage(Struct, frozen=True):
    """What `dvc.yaml` declares for a stage. Any text in it may be a template."""

    cmd: str | list[str]
    deps: list[str] = field(default_factory=list)
    outs: Outputs = field(default_factory=list)
    metrics: Outputs = field(default_factory=list)
    plots: Outputs = field(default_factory=list)

    @property
    def outputs(self) -> dict[str, bool]:
        """Each output of any sort, and whether DVC caches it."""
        cached = {}
        for entry in (*self.outs, *self.metrics, *self.plots):
            for path, options in ({entry: None} if isinstance(entry, str) else entry).items():
                cached[path] = options is None or options.cache is not False
        return cached


def parse(document: object, kind: type[Part], file: Path) -> Part:
    """Give part of a DVC file its type.

    Args:
        document: The part.
        kind: Its type.
        file: The file, for the message.

    Returns:
        The typed part.
    """
    try:
        return msgspec.convert(document, kind)
    except msgspec.ValidationError as error:
        raise EvidenceError(
            f"{file} is not laid out as DVC expects: {error}.", "Mend it; `dvc status` says more."
        ) from None


def tracked_in(folder: Path) -> list[Path]:
    """List the files of a folder that DVC tracks one by one.

    Args:
        folder: Any folder.

    Returns:
        Each file that has a `.dvc` file there, whether or not it has been pulled.
    """
    return [pointer.with_suffix("") for pointer in sorted(folder.glob(f"?*{POINTER_ENDING}"))]


def folder_md5s(folder: Path, is_excluded: Exclusion) -> dict[str, str]:
    """Hash a folder's files afresh. DVC's own state trusts time stamps, so it is not used.

    Args:
        folder: A tracked folder.
        is_excluded: Tells what DVC passes over.

    Returns:
        Each file's MD5, by its POSIX path inside the folder.
    """
    paths = {name: inside(folder, name) for name in files_under(folder, is_excluded)}
    files = {name: path for name, path in paths.items() if path.is_file()}
    with working("Hashing", [sum(path.stat().st_size for path in files.values()) / 500e6]):
        return {name: file_digest(path, "md5") for name, path in files.items()}
