"""Writing a set of files so that a failure leaves the earlier ones as they were."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from gazeforge.errors import OutputError, ProtectedError, listing

# Bytes, or a function that makes the file or folder at the path that it is given.
Content = bytes | Callable[[Path], object]
Files = Mapping[str, Content] | Iterable[tuple[str, Content]]
Publish = Callable[[Files], None]


@contextmanager
def reserve(
    folder: Path, names: Iterable[str], *, overwrite: bool, inputs: Iterable[Path] = ()
) -> Iterator[Publish]:
    """Claim output files before the work starts.

    A protected file, a folder that cannot be written and a second run are all refused at once.

    Args:
        folder: Where the files go. It is made if need be.
        names: The files. The claim goes by the first, so other runs can share the folder.
        overwrite: Whether existing files may be replaced.
        inputs: Files that the run reads, which are never replaced.

    Yields:
        The function that writes files, all of them or none.
    """
    from filelock import FileLock, Timeout

    targets = [folder / name for name in names]
    sources = {path.resolve() for path in inputs}
    clashes = [path for path in targets if path.resolve() in sources]
    if clashes:
        raise ProtectedError(f"{clashes[0]} is an input of this run. Choose another output.")
    is_new = not folder.exists()
    staging = folder / f".{targets[0].name}.staging"
    lock = FileLock(folder / f".{targets[0].name}.lock", timeout=0)
    with _explained(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise OutputError("another GazeForge run is writing there; wait for it") from None
    try:
        taken = [path for path in targets if path.is_dir() or (path.exists() and not overwrite)]
        if taken:
            raise ProtectedError(
                f"{listing(taken, 2)} already exists. Choose another output, or pass --overwrite "
                "(in Python, overwrite=True) to replace a file."
            )
        yield lambda files: _publish(folder, staging, files)
    finally:
        with suppress(OSError):
            Path(lock.lock_file).unlink()
        lock.release()
        if is_new:
            with suppress(OSError):
                folder.rmdir()


def write_folder(files: Mapping[str, bytes], folder: Path) -> None:
    """Make a new folder, as the content of something that is published whole.

    Args:
        files: Each file's bytes, by its path in the folder.
        folder: Where.
    """
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _publish(folder: Path, staging: Path, files: Files) -> None:
    """Write every file aside, then move them into place in the order given."""
    shutil.rmtree(staging, ignore_errors=True)  # Left behind by a run that was killed.
    try:
        names = []
        with _explained(folder):  # If this run is killed, `git add .` must not take gaze from here.
            staging.mkdir()
            (staging / ".gitignore").write_bytes(b"*\n")
        for name, content in files.items() if isinstance(files, Mapping) else files:
            with _explained(folder):
                _write(staging / "new" / name, content)
            names.append(name)
        with _explained(folder):
            _swap_in(folder, staging, names)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _write(path: Path, content: Content) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if callable(content):
        content(path)
    else:
        path.write_bytes(content)
    if path.is_file():
        with path.open("r+b") as file:
            os.fsync(file.fileno())


def _swap_in(folder: Path, staging: Path, names: list[str]) -> None:
    moves = [(staging / "new" / name, folder / name) for name in names]
    if len(names) > 1:  # One file needs no way back: its single move is atomic.
        old = [name for name in reversed(names) if (folder / name).exists()]
        moves = [(folder / name, staging / "old" / name) for name in old] + moves
    done = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            source.replace(target)
            done.append((source, target))
    except BaseException:
        for source, target in reversed(done):
            target.replace(source)
        raise


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(
            f"Cannot write to {folder}: {error.strerror or error}. Nothing there was replaced. "
            "Mend that or choose another folder, then run again."
        ) from None
