"""A DVC project as its files describe it. DVC itself is never run, nor any stage's command."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from gazeforge.errors import EvidenceError
from gazeforge.evidence.documents import Document, read_yaml, well_formed
from gazeforge.evidence.fingerprints import dvc_folder_hash, file_digest
from gazeforge.evidence.paths import files_under, inside

REPRO = "Run `dvc repro`, or restore the files from Git."
_OUR_COMMAND = re.compile(r"\bgazeforge (stage|lund2013-fetch) ")


@dataclass(frozen=True)
class Stage:
    """What `dvc.yaml` declares for a stage, beside what `dvc.lock` recorded (if anything)."""

    name: str
    cmd: str
    deps: list[str]
    params: list[str]
    outs: dict[str, bool]  # Whether DVC caches each one; Git holds the others.
    locked: Document

    def records(self, side: str) -> dict[str, Document]:
        return {record["path"]: record for record in self.locked.get(side, [])}

    @property
    def locked_params(self) -> Document:
        return self.locked.get("params", {}).get("params.yaml", {})


@dataclass(frozen=True)
class Project:
    root: Path
    stages: list[Stage]
    params: Document

    @classmethod
    def read(cls, root: Path) -> Self:
        """The stages that run GazeForge. A lab's own are not ours to judge."""
        if not (root / "dvc.lock").exists():
            raise EvidenceError(f"{root / 'dvc.lock'} is missing: nothing is built yet. {REPRO}")
        pipeline, lock, params = (
            read_yaml(inside(root, name)) for name in ("dvc.yaml", "dvc.lock", "params.yaml")
        )
        with well_formed(root / "dvc.yaml"):
            stages = [
                Stage(
                    name,
                    stage["cmd"],
                    list(map(str, stage.get("deps", []))),
                    list(stage.get("params", [])),
                    dict(map(_output, stage["outs"])),
                    lock["stages"].get(name, {}),
                )
                for name, stage in pipeline["stages"].items()
                if _OUR_COMMAND.search(str(stage.get("cmd")))
            ]
        if not stages:
            raise EvidenceError(
                f"{root / 'dvc.yaml'} has no GazeForge stage. Name a suite instead."
            )
        return cls(root, stages, params)


def _output(entry: str | Document) -> tuple[str, bool]:
    if isinstance(entry, str):
        return entry, True
    [(path, options)] = entry.items()
    return str(path), options.get("cache", True)


def is_project(path: Path) -> bool:
    return (path / "dvc.yaml").is_file()


def measure(path: Path) -> Document:
    """The `md5` and `size` that DVC would record, from the bytes and never from a time stamp."""
    if path.is_file():
        return {"md5": file_digest(path, "md5"), "size": path.stat().st_size}
    files = {name: file for name in files_under(path) if (file := inside(path, name)).is_file()}
    return {
        "md5": dvc_folder_hash({name: file_digest(file, "md5") for name, file in files.items()}),
        "size": sum(file.stat().st_size for file in files.values()),
        "nfiles": len(files),
    }
