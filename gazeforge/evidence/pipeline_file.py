"""Editing `dvc.yaml`, while a lab's own stages and comments stay as they are."""

import io
from collections.abc import Iterable
from copy import deepcopy
from pathlib import Path, PurePosixPath
from typing import Any

from ruamel.yaml import YAML

from gazeforge.evidence.dvc_project import IMPORT, SEAL, Command, tidy_path
from gazeforge.files.documents import JsonObject, read_yaml
from gazeforge.schema.suites import SUITE_MEMBERS


class PipelineFile:
    """A `dvc.yaml` in memory.

    Args:
        path: The file. If it does not exist, the pipeline starts empty.
    """

    def __init__(self, path: Path) -> None:
        self._yaml = YAML()
        self._yaml.width = 200
        self._yaml.preserve_quotes = True
        self._yaml.indent(sequence=4, offset=2)
        self.document: Any = {}
        if path.exists():
            read_yaml(path)  # Refuses a file that is damaged, or past the limits.
            self.document = self._yaml.load(path.read_bytes())

    def our_stages(self) -> dict[str, tuple[Command, JsonObject]]:
        """The command and the entry of each stage that runs GazeForge, by its name."""
        found = {}
        for name, entry in (self.document.get("stages") or {}).items():
            entry = entry.get("do", entry)
            command = Command.parse(entry.get("cmd"))
            if command:
                found[name] = command, entry
        return found

    def fit_to(self, fresh: JsonObject, table: str, *, is_ready: bool) -> None:
        """Give a lab's pipeline the stages that its suite needs.

        Args:
            fresh: The pipeline that a new project would get.
            table: The path of the table that is analysed.
            is_ready: Whether that is the lab's own from now on, so that nothing is imported.
        """
        if not self.document:
            self.document = deepcopy(fresh)
        stages = self.document["stages"]
        for name, (command, entry) in self.our_stages().items():
            is_outdated = name not in fresh["stages"] or (is_ready and command.path != table)
            if (name in SUITE_MEMBERS and is_outdated) or (command.job == IMPORT and is_ready):
                del stages[name]
            elif command.job == IMPORT and entry.get("outs") == list(
                fresh["stages"][IMPORT]["outs"][0]
            ):
                entry["outs"] = fresh["stages"][IMPORT]["outs"]
        for name, entry in fresh["stages"].items():
            if name in SUITE_MEMBERS:
                stages.setdefault(name, entry)
        if SEAL not in stages:
            stages[SEAL] = fresh["stages"][SEAL]
        for side in ("deps", "outs"):
            _fit_list(stages[SEAL].setdefault(side, []), fresh["stages"][SEAL][side])

    def keep_params(self, known: Iterable[str]) -> None:
        """Drop the params that an older `params.yaml` lacks, since DVC would stop at them.

        Args:
            known: The keys that it has.
        """
        known = set(known)
        for _, entry in self.our_stages().values():
            for key in list(entry.get("params", [])):
                if isinstance(key, str) and key.partition(".")[0] not in known:
                    entry["params"].remove(key)

    def track(self, command: Command, deps: Iterable[str], params: Iterable[str]) -> list[str]:
        """Make a stage depend on more.

        Args:
            command: What the stage runs.
            deps: Files that it reads.
            params: Keys of `params.yaml` that it reads.

        Returns:
            Those that it did not depend on yet.
        """
        added = []
        for own, entry in self.our_stages().values():
            if own.job != command.job or not (own == command or "${" in str(entry["cmd"])):
                continue
            for side, wanted in ("deps", deps), ("params", params):
                listed = [tidy_path(str(item)) for item in entry.get(side, [])]
                new = [item for item in wanted if item not in listed]
                if new:  # A new list, since stages may share theirs through an anchor.
                    entry[side] = [*entry.get(side, []), *new]
                added += new
        return added

    def text(self) -> bytes:
        """The file's bytes."""
        text = io.StringIO()
        self._yaml.dump(self.document, text)
        return text.getvalue().encode()


def _fit_list(listed: list[Any], wanted: list[Any]) -> None:
    """Add the paths that a stage lacks, and drop members' reports that it no longer has."""

    def path_of(item: Any) -> str:
        return tidy_path(str(next(iter(item), "") if isinstance(item, dict) else item))

    paths, folder = list(map(path_of, wanted)), PurePosixPath(path_of(wanted[0])).parent
    outdated = {f"{folder}/{member.file}" for member in SUITE_MEMBERS.values()} - set(paths)
    for item in [item for item in listed if path_of(item) in outdated]:
        listed.remove(item)
    present = set(map(path_of, listed))
    listed.extend(item for item in wanted if path_of(item) not in present)
