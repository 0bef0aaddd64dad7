"""Finding the files of gaze among what a user named, and telling each one's format."""

import mimetypes
import re
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from gazeforge.errors import InputError, listing
from gazeforge.files.paths import Exclusion, Paths, files_in, files_under, is_litter
from gazeforge.files.tables.reading import read_head
from gazeforge.schema import registry
from gazeforge.schema.import_options import PLAIN_TABLE, ImportOptions
from gazeforge.schema.methods import ReaderMethod
from gazeforge.schema.plans import LABELS

_NOT_RECORDINGS = ("derivatives", "sourcedata")  # BIDS keeps other forms of the same ones in these.
_BESIDE_THE_GAZE = (LABELS, "predictions")
_NO_GAZE = ("image/", "video/", "audio/", "application/pdf", "application/json", "text/x-python")
_TEXT_ENDINGS = (".asc", ".csv", ".tsv", ".txt")


class Recording(NamedTuple):
    """A file of gaze, and what reads it."""

    path: Path
    reader: ReaderMethod


def _is_main_file(path: Path, reader: ReaderMethod) -> bool:
    return any(map(path.match, reader.nested))


def gaze_files_in(paths: Paths, is_excluded: Exclusion = is_litter) -> list[Path]:
    """Expand what a user named.

    Args:
        paths: Files and folders.
        is_excluded: Tells what to pass over in a folder.

    Returns:
        The files, each folder's own, and those in its subfolders and linked folders that may be
        recordings.
    """

    def is_skipped(path: Path) -> bool:
        return is_excluded(path) or path.name.startswith((".", "~")) or path.name in _NOT_RECORDINGS

    found = []
    for path in map(Path, [paths] if isinstance(paths, str | PathLike) else paths):
        if not path.is_dir():
            found.append(path)
            continue
        found += [file for file in files_in(path) if not is_excluded(file)]
        below = files_under(path, is_skipped, follow_links=True)
        found += _recordings_below(path, [Path(name) for name in below if "/" in name])
    return found


def _recordings_below(folder: Path, names: list[Path]) -> list[Path]:
    """A format that comes as a folder has many other files there. They count only by signature."""
    readers = registry.all_of(ReaderMethod)
    main = {name for name in names if any(_is_main_file(name, reader) for reader in readers)}
    occupied = {name.parts[0] for name in main}
    is_dataset = (folder / "dataset_description.json").exists()
    found, kinds = [], mimetypes.MimeTypes()
    for name in names:
        kind = kinds.guess_type(name.name)[0] or ""
        if kind.startswith(_NO_GAZE) or name.parts[0] in _BESIDE_THE_GAZE:
            continue
        if name in main or not (is_dataset or name.parts[0] in occupied):
            found.append(folder / name)
        elif not is_dataset and name.suffix.lower() in _TEXT_ENDINGS:
            head = read_head(folder / name)
            if any(_has_signature(head, reader) for reader in readers if not reader.nested):
                found.append(folder / name)
    return found


def _has_signature(head: str, reader: ReaderMethod) -> bool:
    return bool(reader.signature and re.search(reader.signature, head, re.I | re.MULTILINE))


def _reader_of(path: Path, options: ImportOptions) -> ReaderMethod:
    table = registry.require(ReaderMethod, PLAIN_TABLE, "format")
    named = registry.require(ReaderMethod, options.format, "format") if options.format else None
    if options.describes_a_table and not named:
        return table
    head, readers = read_head(path), registry.all_of(ReaderMethod)
    for reader in () if options.columns else readers:
        for signature, advice in reader.refuses.items():
            if re.search(signature, head, re.IGNORECASE):
                raise InputError(f"{path} is {advice}")
    if named:
        readers = [named, *(own for own in readers if own.name in named.also_reads)]
    for reader in readers if named else (table, *readers):
        if _has_signature(head, reader):
            return reader
    unsigned = (own for own in readers if not own.signature and _is_main_file(path, own))
    return named or next(unsigned, table)


def recognise(paths: Sequence[Path], options: ImportOptions) -> tuple[list[Recording], list[str]]:
    """Tell each file's format, and refuse one that is known to hold no gaze.

    Args:
        paths: The files.
        options: They may name the format.

    Returns:
        The recordings, and a note on any files that only accompany them.
    """
    converted = {path.with_suffix("") for path in paths if path.suffix.lower() != ".edf"}
    paths = [p for p in paths if p.suffix.lower() != ".edf" or p.with_suffix("") not in converted]
    found = [Recording(path, _reader_of(path, options)) for path in paths]
    readers = {own.reader.name: own.reader for own in found}.values()
    beside = [
        path
        for path in paths
        for reader in readers
        if any(map(path.match, reader.companions)) and not _is_main_file(path, reader)
    ]
    beside = beside if len(set(beside)) < len(paths) else []
    found = [own for own in found if own.path not in beside]
    for reader in readers:
        module = registry.module_of(reader)
        if hasattr(module, "one_for_each_recording"):
            kept = module.one_for_each_recording([p for p, own in found if own is reader])
            found = [own for own in found if own.reader is not reader or own.path in kept]
    names = dict.fromkeys(path.name for path in beside)
    return found, [f"No raw gaze, so not read: {listing(names)}."] if beside else []
