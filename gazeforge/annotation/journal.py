"""A record of every edit, outside the project, where no Git or DVC command reaches.

journals/PROJECT-PLACE/PLAN/project.txt       where the project lies
                            plan-HASH.json    the plan, after each extension
                            NAME.jsonl        a line for each edit, with the events it changed
                                replaced-*        files as they were before they were replaced
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path

import msgspec
from msgspec import Struct, structs
from platformdirs import user_data_path

from gazeforge.errors import OutputError
from gazeforge.files.hashes import digest
from gazeforge.files.writing import reserve
from gazeforge.readers.coded_excerpts import CodedEvent, CodedExcerpt
from gazeforge.schema.plans import PLAN, Plan

ENDING, _PROJECT = ".jsonl", "project.txt"
Excerpts = dict[tuple[str, str], CodedExcerpt]  # By their keys.


class _Entry(Struct):
    """An excerpt with only the events that an edit changed, and the hash of its file afterwards."""

    excerpt: CodedExcerpt
    file_md5: str


@contextmanager
def data_folder() -> Iterator[Path]:
    """A context for writing to the user's data folder, which only they can open."""
    folder = user_data_path("gazeforge", appauthor=False)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        yield folder
    except OSError as error:
        raise OutputError(
            f"Cannot keep the journal of edits in {folder}: {error.strerror or error}. Make that "
            "folder writable, or on Linux name another with XDG_DATA_HOME."
        ) from None


def _journals_of_project(project: Path) -> Path:
    place = project.resolve()
    with data_folder() as folder:
        return folder / "journals" / f"{place.name[:40]}-{digest(os.fsencode(place))[:12]}"


def journal_folder(project: Path, plan: Plan) -> Path:
    """Say where the journals of a project's plan lie.

    Args:
        project: The folder with the plan and the labels.
        plan: The plan. Extending it keeps the place.

    Returns:
        The folder, which need not exist.
    """
    return _journals_of_project(project) / plan.fingerprints[0][:16]


def keep_plan(project: Path, plan: Plan) -> None:
    """Copy a project's plan to its journals, since labels are of no use without it.

    Args:
        project: The folder with the plan.
        plan: What that holds.
    """
    folder = journal_folder(project, plan)
    name = f"plan-{plan.plan_fingerprint_sha256[:16]}.json"
    if not (folder / name).exists():
        files = {_PROJECT: os.fsencode(project.resolve()), name: (project / PLAN).read_bytes()}
        with data_folder(), reserve(folder, files, overwrite=True) as publish:
            publish(files)


def keep_copy(path: Path, folder: Path) -> Path:
    """Copy a file that is about to be replaced, and may hold something that no journal has.

    Args:
        path: The file.
        folder: That of its project's journals.

    Returns:
        The copy.
    """
    content = path.read_bytes()
    name = f"replaced-{digest(content)[:8]}-{path.name}"
    with data_folder(), reserve(folder, [name], overwrite=True) as publish:
        publish({name: content})
    return folder / name


def kept_plans(project: Path) -> list[Path]:
    """List the plans that a project has had.

    Args:
        project: Its folder.

    Returns:
        Their copies, the latest first.
    """
    copies = _journals_of_project(project).glob("*/plan-*.json")
    return sorted(copies, key=lambda path: path.stat().st_mtime_ns, reverse=True)


def other_journal_folders(project: Path, plan: Plan) -> dict[Path, Path]:
    """Find the journals that other copies of a project have on this computer.

    Args:
        project: This copy's folder.
        plan: Its plan.

    Returns:
        Where each copy lay, by the folder of its journals.
    """
    here = journal_folder(project, plan)
    places = sorted(here.parents[1].glob(f"*/{here.name}/{_PROJECT}"))
    return {p.parent: Path(os.fsdecode(p.read_bytes())) for p in places if p.parent != here}


class Journal:
    """One annotator's edits in one project. Lines are only ever added.

    Args:
        path: The file. It is made at the first edit.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.excerpts: Excerpts = {}  # Each after its latest edit.
        self.file_md5s: set[str] = set()
        self._bytes_read = 0

    def refresh(self) -> bool:
        """Read the lines that are new, and tell whether there were any."""
        size = self.path.stat().st_size if self.path.exists() else 0
        if size == self._bytes_read:
            return False
        if size < self._bytes_read:
            self.excerpts, self._bytes_read = {}, 0
            return self.refresh()
        with self.path.open("rb") as file:
            file.seek(self._bytes_read)
            for line in iter(file.readline, b""):
                with suppress(msgspec.DecodeError, UnicodeError):  # A crash cut the line short.
                    self._replay(msgspec.json.decode(line, type=_Entry))
            self._bytes_read = file.tell()
        return True

    def record(self, excerpts: Iterable[CodedExcerpt], file_md5: str) -> None:
        """Add a line for each excerpt that is not as the journal has it.

        Args:
            excerpts: All that the annotator's file holds.
            file_md5: The hash of that file.
        """
        self.refresh()
        lines = []
        for excerpt in excerpts:
            before = self.excerpts.get(excerpt.key)
            if before != excerpt:
                events = _changed(before.events if before else [], excerpt.events)
                entry = _Entry(structs.replace(excerpt, events=events), file_md5)
                lines.append(b"\n" + msgspec.json.encode(entry))
        if lines:
            with data_folder():
                self.path.parent.mkdir(parents=True, exist_ok=True)
                with self.path.open("ab") as file:
                    file.writelines(lines)
                    file.flush()
                    os.fsync(file.fileno())
            self.refresh()

    def _replay(self, entry: _Entry) -> None:
        excerpt, new = entry.excerpt, entry.excerpt.events
        events = self.excerpts[excerpt.key].events if excerpt.key in self.excerpts else []
        if new:
            before = [event for event in events if event.end_ms < new[0].start_ms]
            after = [event for event in events if event.start_ms > new[-1].end_ms]
            events = [*before, *new, *after]
        if events:
            self.excerpts[excerpt.key] = structs.replace(excerpt, events=events)
        self.file_md5s.add(entry.file_md5)


def _changed(old: list[CodedEvent], new: list[CodedEvent]) -> list[CodedEvent]:
    """The new events, without those at either end that stayed as they were."""

    def same(pairs: Iterable[tuple[CodedEvent, CodedEvent]]) -> int:
        return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))

    leading = same(zip(old, new, strict=False))
    trailing = same(zip(reversed(old), reversed(new), strict=False))
    return new[leading : len(new) - trailing]
