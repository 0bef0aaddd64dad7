"""Keeping a small file that changes often in DVC, ready for `dvc push` at any moment.

`dvc add` takes a second and fails while another DVC command runs, so it cannot follow each click.
This writes the two things that it would, in DVC's documented formats: a copy in the cache, and the
`.dvc` file that points to it.
"""

import io
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from copy import deepcopy
from pathlib import Path

from ruamel.yaml import YAML

from gazeforge.errors import InputError
from gazeforge.evidence.dvc_files import POINTER_ENDING
from gazeforge.files.documents import JsonObject, read_yaml
from gazeforge.files.git import git_holds
from gazeforge.files.hashes import digest
from gazeforge.files.repositories import run_dvc
from gazeforge.files.writing import reserve

VERSIONS_KEPT = 20  # A `dvc push` that is under way may still be reading an earlier one.


class TrackedFile:
    """One file of a DVC project.

    Args:
        root: The project's folder.
        path: The file.
    """

    def __init__(self, root: Path, path: Path) -> None:
        self.path, self.pointer = path, path.with_name(path.name + POINTER_ENDING)
        self._cache = ThreadPoolExecutor(1).submit(run_dvc, root, "cache", "dir")  # It is slow.
        self._versions: deque[tuple[str, bytes]] = deque()
        self._last: tuple[bytes, JsonObject] | None = None  # As written. Parsing YAML is slow.

    def recorded_md5(self) -> str:
        """The hash of the version that the `.dvc` file points to, or nothing without one."""
        return str(self._entry(self._document()).get("md5", ""))

    def cached(self, md5: str) -> Path:
        """Say where DVC's cache keeps a version.

        Args:
            md5: Its hash.

        Returns:
            The path, which need not exist.
        """
        return Path(self._cache.result().strip(), "files", "md5", md5[:2], md5[2:])

    def keep(self, content: bytes) -> str:
        """Put a version into the cache.

        Args:
            content: Its bytes.

        Returns:
            Its hash.
        """
        md5 = digest(content, "md5")
        copy = self.cached(md5)
        if not copy.exists():
            with reserve(copy.parent, [copy.name], overwrite=True) as publish:
                publish({copy.name: content})
        return md5

    def record(self, content: bytes) -> bytes:
        """Make a version the one that `dvc push` takes.

        Args:
            content: Its bytes.

        Returns:
            What the `.dvc` file must now hold. A lab's own keys in it stay.
        """
        is_new = not self.cached(digest(content, "md5")).exists()
        md5, document = self.keep(content), self._document()
        entry = self._entry(document)
        entry |= {"md5": md5, "size": len(content), "hash": "md5", "path": self.path.name}
        entry.pop("cloud", None)  # A remote's id for the earlier version.
        text = io.BytesIO()
        YAML().dump(document, text)
        self._last = text.getvalue(), document
        if is_new:
            self._versions.append((md5, text.getvalue()))
            self._prune()
        return text.getvalue()

    def _prune(self) -> None:
        """A copy for each click would fill the disk. Those that Git can ask for again stay."""
        while len(self._versions) > VERSIONS_KEPT:
            md5, pointer = self._versions.popleft()
            if not git_holds(self.path.parent, pointer):
                with suppress(OSError):
                    self.cached(md5).unlink()

    def _document(self) -> JsonObject:
        if not self.pointer.exists():
            return {"outs": [{}]}
        if self._last and self._last[0] == self.pointer.read_bytes():
            return deepcopy(self._last[1])
        try:
            return read_yaml(self.pointer)
        except InputError:
            raise self._damaged() from None

    def _entry(self, document: JsonObject) -> JsonObject:
        match document.get("outs"):
            case [dict() as entry]:
                return entry
        raise self._damaged()

    def _damaged(self) -> InputError:
        return InputError(
            f"{self.pointer} is not as DVC writes it. After a merge conflict, take the other "
            f'side with `git checkout --theirs "{self.pointer}"` and run `dvc pull`. Then '
            "`gazeforge annotate restore` adds what was coded here."
        )
