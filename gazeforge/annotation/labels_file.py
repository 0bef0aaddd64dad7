"""One annotator's file, and the copies that keep it from being lost.

A checkout or a pull can put an earlier version in the file's place. So each excerpt is taken from
whichever supersedes the others: the file, the version that its `.dvc` file names, or the
journal.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from msgspec import structs

from gazeforge.annotation.journal import (
    ENDING,
    Excerpts,
    Journal,
    journal_folder,
    keep_copy,
    keep_plan,
)
from gazeforge.annotation.versions import supersedes, with_notes
from gazeforge.errors import InputError, OutputError, ProtectedError, listing, located
from gazeforge.evidence.dvc_project import is_project
from gazeforge.evidence.tracking import TrackedFile
from gazeforge.files.git import work_tree_of
from gazeforge.files.hashes import digest
from gazeforge.files.paths import file_stem, files_in
from gazeforge.files.text import csv_bytes
from gazeforge.files.writing import Publish, reserve
from gazeforge.readers.authorship import RESTORE, require_author
from gazeforge.readers.coded_excerpts import (
    COLUMNS,
    CodedExcerpt,
    CodedTable,
    is_coded_excerpts,
    read_excerpts,
    time_stamp,
)
from gazeforge.schema.labels import UNCODED
from gazeforge.schema.plans import EXPORTS, LABELS, Plan

# With a bare star, DVC would take the folder itself as ignored.
_IGNORE_RULES = [b"?*", b"!*.dvc", b"!.gitignore"]


def labels_path(folder: Path, annotator: str) -> Path:
    """Say where an annotator's labels go.

    Args:
        folder: The one with the plan.
        annotator: Their name.

    Returns:
        The path.
    """
    return folder / LABELS / f"{annotator}.csv"


def keep_labels_out_of_git(folder: Path) -> None:
    """Let Git have only the `.dvc` files of a folder of labels, and this rule.

    Args:
        folder: It. One rule covers every annotator, so their clones never conflict over it.
    """
    rules = _bytes_of(folder / ".gitignore").splitlines()
    if work_tree_of(folder) and not set(_IGNORE_RULES) <= set(rules):
        with reserve(folder, [".gitignore"], overwrite=True) as publish:
            publish({".gitignore": b"\n".join([*rules, *_IGNORE_RULES, b""])})


def require_free_name(folder: Path, annotator: str) -> None:
    """Refuse a name that labels from elsewhere already have.

    Args:
        folder: The one with the plan.
        annotator: The name.
    """
    path = labels_path(folder, annotator)
    places = path.parent, folder / EXPORTS / LABELS
    for other in files_in(place for place in places if place.is_dir()):
        is_namesake = file_stem(other).casefold() == annotator.casefold()
        if is_namesake and not (other == path and is_coded_excerpts(other)):
            raise ProtectedError(f"{other} holds other labels under this name. Move it away.")


class LabelsFile:
    """The excerpts that one annotator has saved. `safeguarded` adds the journal and DVC.

    Args:
        path: The file. It is made at the first edit.
        plan: The plan.
        annotator: Whose it is.
    """

    def __init__(self, path: Path, plan: Plan, annotator: str) -> None:
        self.path, self.plan, self.annotator = path, plan, annotator
        self.journal: Journal | None = None
        self.tracked: TrackedFile | None = None
        self._planned = {(str(e.id), e.samples_sha256) for e in plan.excerpts}
        self._seen: tuple[bytes, bytes] | None = None  # The file and its `.dvc` file, as last read.
        self._in_file: Excerpts = {}
        self._is_as_written = True  # Or else it comes from a spreadsheet, or another computer.
        self._latest: Excerpts = {}
        self._added_columns: list[str] = []
        self._rendered: dict[tuple[str, str], tuple[CodedExcerpt, list[str], bytes]] = {}

    @classmethod
    def safeguarded(cls, folder: Path, plan: Plan, annotator: str) -> Self:
        """Open a file for coding.

        Args:
            folder: The one with the plan.
            plan: The plan.
            annotator: Whose file it is.

        Returns:
            The file with its journal, and in a project tracked by DVC.
        """
        keep_plan(folder, plan)
        file = cls(labels_path(folder, annotator), plan, annotator)
        file.journal = Journal(journal_folder(folder, plan) / f"{annotator}{ENDING}")
        file.tracked = TrackedFile(folder, file.path) if is_project(folder) else None
        return file

    def excerpts(self) -> Excerpts:
        """The latest labels of each excerpt. It is the same object until they change."""
        seen = _bytes_of(self.path), _bytes_of(self.tracked.pointer) if self.tracked else b""
        if (self.journal and self.journal.refresh()) or seen != self._seen:
            self._seen = None
            table = self.read(self.path) if seen[0] else CodedTable([], [])
            self._in_file = {excerpt.key: excerpt for excerpt in table.excerpts}
            self._added_columns = table.added_columns
            written = self.journal.file_md5s if self.journal else ()
            self._is_as_written = not seen[0] or digest(seen[0], "md5") in written
            journalled = self.journal.excerpts.values() if self.journal else ()
            self._latest = self._newest([*table.excerpts, *self._in_dvc(seen[0]), *journalled])
            self._seen = seen
        return self._latest

    def read(self, path: Path) -> CodedTable:
        """Read a version of the file, and refuse one that is not this annotator's or this plan's.

        Args:
            path: Where it lies.

        Returns:
            What it holds.
        """
        table = read_excerpts(path)
        with located(path):
            require_author(table.excerpts, self.annotator, self.plan)
            foreign = [e.excerpt for e in table.excerpts if e.key not in self._planned]
            if foreign:
                raise InputError(
                    f"it has an excerpt {foreign[0]} that is not this plan's. If the plan was "
                    f"extended, start again; if an extension was lost, run {RESTORE}. Otherwise "
                    "move the file away."
                )
            labels = {event.event_label for e in table.excerpts for event in e.events}
            unknown = labels - {*self.plan.classes, UNCODED}
            if unknown:
                raise InputError(f"the plan has no class {listing(unknown)}. Correct that.")
        return table

    def _in_dvc(self, content: bytes) -> list[CodedExcerpt]:
        md5 = self.tracked.recorded_md5() if self.tracked else ""
        if self.tracked and md5 not in ("", digest(content, "md5")):
            with suppress(InputError):  # It is not pulled yet, or it was a wrong file.
                return self.read(self.tracked.cached(md5)).excerpts
        return []

    def _newest(self, excerpts: Iterable[CodedExcerpt]) -> Excerpts:
        """The first wins a tie, so that what a lab changed in the file by hand stays."""
        newest: Excerpts = {}
        for excerpt in excerpts:
            rival = newest.get(excerpt.key)
            if excerpt.key in self._planned and (not rival or supersedes(excerpt, rival)):
                newest[excerpt.key] = excerpt
        for key, outdated in self._in_file.items():  # Notes may be written on an earlier version.
            if newest[key] is not outdated and not self._is_as_written:
                newest[key] = with_notes(newest[key], outdated.events)
        return newest

    @contextmanager
    def claimed(self) -> Iterator[Publish]:
        """A context in which no other server can write the file."""
        with reserve(self.path.parent, [self.path.name], overwrite=True) as publish:
            yield publish

    def awaits_pull(self) -> bool:
        """Whether the `.dvc` file names a version that this computer has never had."""
        md5 = self.tracked.recorded_md5() if self.tracked else ""
        if not (md5 and self.tracked and self.journal) or md5 in self.journal.file_md5s:
            return False
        return md5 != digest(_bytes_of(self.path), "md5") and not self.tracked.cached(md5).exists()

    def require_pulled(self) -> None:
        """Refuse to code on: the next `dvc push` would drop what was coded elsewhere."""
        if self.tracked and self.awaits_pull():
            raise OutputError(
                f"{self.tracked.pointer} names labels that are not on this computer. Run "
                f'`dvc pull "{self.path}"`, after `dvc push` where they were coded. To go on '
                "without them, delete that .dvc file."
            )

    def save(self, excerpt: CodedExcerpt, publish: Publish) -> None:
        """Replace an excerpt's labels.

        Args:
            excerpt: Its new rows.
            publish: What `claimed` gave.
        """
        latest = {**self.excerpts(), excerpt.key: excerpt}
        self.require_pulled()
        self._write(latest, publish, journalled=True)

    def catch_up(self, others: Sequence[CodedExcerpt] = (), *, journalled: bool = True) -> int:
        """Bring the file and its copies up to the latest labels.

        Args:
            others: Further candidates for the latest.
            journalled: Whether the journal is to take in what only the file has.

        Returns:
            The number of excerpts that the file lacked, or had from an earlier edit.
        """
        if not (self.excerpts() or others):
            return 0
        with self.claimed() as publish:
            latest = self._newest([*self.excerpts().values(), *others])
            behind = sum(self._in_file.get(key) != excerpt for key, excerpt in latest.items())
            if latest:
                self._write(latest, publish, journalled=journalled)
        return behind

    def _write(self, latest: Excerpts, publish: Publish, *, journalled: bool) -> None:
        if self.journal:
            keep_labels_out_of_git(self.path.parent)
        content, pointer = self._seen or (b"", b"")
        self._seen = None  # If any step fails, all is read again.
        if journalled:
            latest = {key: self._dated(excerpt) for key, excerpt in latest.items()}
        if latest != self._in_file:
            if self.journal and not self._is_as_written:
                keep_copy(self.path, self.journal.path.parent)
            content, self._is_as_written = self._render(latest), True
            publish({self.path.name: content})
        if self.journal and journalled:
            self.journal.record(latest.values(), digest(content, "md5"))
        if self.tracked and self.awaits_pull():
            self.tracked.keep(content)  # So `dvc pull` will replace the file without --force.
        elif self.tracked and (recorded := self.tracked.record(content)) != pointer:
            pointer = recorded
            publish({self.tracked.pointer.name: pointer})
        self._in_file, self._latest, self._seen = latest, latest, (content, pointer)

    def _dated(self, excerpt: CodedExcerpt) -> CodedExcerpt:
        """A change by hand gets a time, or the version before it could come back in its place."""
        known = self.journal.excerpts.get(excerpt.key) if self.journal else None
        if known and known.saved_at and known.saved_at == excerpt.saved_at and known != excerpt:
            return structs.replace(excerpt, saved_at=time_stamp())
        return excerpt

    def _render(self, excerpts: Excerpts) -> bytes:
        noted = (name for e in excerpts.values() for event in e.events for name in event.notes)
        added = list(dict.fromkeys([*self._added_columns, *noted]))
        parts = [csv_bytes([[*COLUMNS, *added]])]
        for key, excerpt in sorted(excerpts.items(), key=lambda item: int(item[0][0])):
            if self._rendered.get(key, ())[:2] != (excerpt, added):
                self._rendered[key] = excerpt, added, csv_bytes(excerpt.table_rows(added))
            parts.append(self._rendered[key][2])
        return b"".join(parts)


def _bytes_of(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""
