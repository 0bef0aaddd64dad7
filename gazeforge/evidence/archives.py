"""The zip that `pack` writes. Reading one takes no more trust than a stranger's clone."""

import shutil
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from gazeforge.errors import InputError
from gazeforge.files.paths import inside
from gazeforge.files.scratch import scratch_folder
from gazeforge.work.progress import working

EVIDENCE, RECORDINGS = "evidence", "recordings"
MOST_FILES, MOST_BYTES, MOST_EXPANSION = 100_000, 32 * 2**30, 200
PACKED_BYTES_PER_S = 50e6


def write_archive(files: Mapping[str, bytes | Path], path: Path) -> None:
    """Write a zip whose bytes depend on nothing but its files.

    Args:
        files: Each one's bytes, or where it is, by its path in the archive.
        path: The archive.
    """
    size = sum(len(own) if isinstance(own, bytes) else own.stat().st_size for own in files.values())
    with zipfile.ZipFile(path, "w") as archive, working("Packing", [size / PACKED_BYTES_PER_S]):
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name)  # It has a fixed date.
            entry.compress_type, entry.create_system = zipfile.ZIP_DEFLATED, 3
            entry.external_attr = 0o100644 << 16
            if isinstance(content, bytes):
                archive.writestr(entry, content)
                continue
            entry.file_size = content.stat().st_size
            with content.open("rb") as source, archive.open(entry, "w") as target:
                shutil.copyfileobj(source, target)


def differing_files(files: Mapping[str, bytes | Path], path: Path) -> list[str]:
    """Compare an archive with what it should hold.

    Args:
        files: As `write_archive` takes them.
        path: The archive.

    Returns:
        The names of the files that it has otherwise, or besides. One that it lacks misleads nobody.
    """
    differing = []
    with zipfile.ZipFile(path) as archive:
        for entry in (entry for entry in archive.infolist() if not entry.is_dir()):
            content = files.get(entry.filename)
            content = content.read_bytes() if isinstance(content, Path) else content
            try:
                is_same = len(content or b"") == entry.file_size and archive.read(entry) == content
            except (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError):
                is_same = False
            if not is_same:
                differing.append(entry.filename)
    return differing


@contextmanager
def opened(path: Path) -> Iterator[tuple[Path, list[Path]]]:
    """Unpack an archive for a while. Any other path stands for itself.

    Args:
        path: What a user named.

    Yields:
        Where the evidence is, and the recordings that came with it.
    """
    if path.suffix.lower() != ".zip" or path.is_dir():
        yield path, []
        return
    with scratch_folder(path) as folder:
        try:
            with zipfile.ZipFile(path) as archive:
                _unpack(archive, folder, path)
        except (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError) as error:
            raise InputError(f"{path} cannot be unpacked: {error}. Get it again.") from None
        if not (folder / EVIDENCE).is_dir():
            raise InputError(f"{path} has no folder {EVIDENCE}. Make it with `gazeforge pack`.")
        tables = sorted(file for file in folder.glob(f"{RECORDINGS}/*") if file.is_file())
        has_corpora = any(own.is_dir() for own in folder.glob(f"{RECORDINGS}/*"))
        yield folder / EVIDENCE, [*tables, *[folder / RECORDINGS] * has_corpora]


def _unpack(archive: zipfile.ZipFile, folder: Path, path: Path) -> None:
    wanted = (f"{EVIDENCE}/", f"{RECORDINGS}/")
    entries = [own for own in archive.infolist() if own.filename.startswith(wanted)]
    most_bytes = min(MOST_BYTES, MOST_EXPANSION * path.stat().st_size)
    if len(entries) > MOST_FILES or sum(own.file_size for own in entries) > most_bytes:
        raise InputError(
            f"{path} is past the limit of {MOST_FILES:,} files, {MOST_BYTES >> 30} GiB unpacked "
            f"and {MOST_EXPANSION} times its own size. If you trust it, unpack it yourself."
        )
    for entry in entries:
        inside(folder, entry.filename)
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise zipfile.BadZipFile("it is compressed in another way than `pack` does it")
        archive.extract(entry, folder)  # This never makes a link.
