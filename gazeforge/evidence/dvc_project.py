"""A DVC project as its files describe it. DVC itself is never run, nor any stage's command."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Self

from gazeforge.errors import EvidenceError
from gazeforge.evidence.checks import REPRO
from gazeforge.evidence.dvc_files import DeclaredStage, LockedStage, Pointer, Tracked, parse
from gazeforge.evidence.dvc_ignore import dvc_exclusion
from gazeforge.files.documents import MAX_YAML_BYTES, JsonObject, read_yaml
from gazeforge.files.paths import Exclusion, inside
from gazeforge.schema.params import PARAMS, ProjectParams
from gazeforge.schema.plans import LABELS
from gazeforge.schema.suites import LEADERBOARD_STAGE, Member, analysis_stages

FETCH, IMPORT, SEAL = "fetch", "import", "seal"
_OUR_COMMAND = re.compile(r"\bgazeforge +(stage|fetch|\w+-fetch) +([^;&|>]*)")
_SWITCHES = ("--overwrite", "--json")  # Every other option of those commands takes a value.


@dataclass(frozen=True)
class Command:
    """What one of our stages runs. Paths are relative to the project.

    Attributes:
        job: `fetch`, `import`, `seal`, or an analysis such as `primary`.
        path: What it reads, or the folder that it fetches into. `transfer` reads its subfolders.
        spec: The specification, if it analyses a lab's table.
        output: Where it writes.
    """

    job: str
    path: str
    spec: str | None = None
    output: str = "."

    @classmethod
    def parse(cls, cmd: object) -> Self | None:
        """Understand a stage's command.

        Args:
            cmd: As `dvc.yaml` or `dvc.lock` has it.

        Returns:
            The command, or None if the stage is a lab's own.
        """
        found = _OUR_COMMAND.search("; ".join(map(str, cmd)) if isinstance(cmd, list) else str(cmd))
        try:
            words = iter(shlex.split(found[2]) if found else [])
        except ValueError:
            return None
        arguments, options = [], {}
        for word in words:
            name, _, value = word.partition("=")
            if not word.startswith("--"):
                arguments.append(word)
            elif word not in _SWITCHES:
                options[name] = tidy_path(value or next(words, ""))
        if not (found and arguments):
            return None
        job = arguments[0] if found[1] == "stage" else FETCH
        return cls(
            job, tidy_path(arguments[-1]), options.get("--spec"), options.get("--output", ".")
        )

    @property
    def member(self) -> Member | None:
        """The analysis, if it is one."""
        return analysis_stages().get(self.job)

    @property
    def report(self) -> str | None:
        """The report that it writes, if it is an analysis."""
        return tidy_path(f"{self.output}/{self.member.file}") if self.member else None

    @property
    def evidence(self) -> str | None:
        """The suite or single report that it writes to, if any."""
        if self.job == SEAL:
            return self.path
        return self.report if self.member in (None, LEADERBOARD_STAGE) else self.output


def tidy_path(path: str) -> str:
    """Spell a path as `dvc.lock` does.

    Args:
        path: As someone typed it.

    Returns:
        The path without `./` and without a slash at its end.
    """
    return PurePosixPath(path).as_posix()


@dataclass(frozen=True)
class Stage:
    """One of our stages: what `dvc.yaml` declares, and what `dvc.lock` recorded, if anything."""

    name: str
    command: Command
    declared: DeclaredStage
    locked: LockedStage | None

    @property
    def tracked(self) -> dict[str, Tracked]:
        """What it read and wrote when it last ran, by path."""
        records = [*self.locked.deps, *self.locked.outs] if self.locked else []
        return {record.path: record for record in records}


@dataclass(frozen=True)
class Project:
    """A folder with a pipeline.

    Attributes:
        root: The folder.
        stages: Those that run GazeForge. A lab's own are not ours to judge.
        params: Its `params.yaml`.
        outputs: What any stage, ours or not, last wrote, by path.
        is_excluded: Tells what DVC passes over.
    """

    root: Path
    stages: list[Stage]
    params: ProjectParams
    outputs: dict[str, Tracked]
    is_excluded: Exclusion

    @classmethod
    def read(cls, root: Path) -> Self:
        """Read a project.

        Args:
            root: Its folder.

        Returns:
            The project.
        """
        pipeline, lock = inside(root, "dvc.yaml"), inside(root, "dvc.lock")
        if not lock.exists():
            raise EvidenceError(f"{lock} is missing: nothing is built yet.", REPRO)
        declared = parse(read_yaml(pipeline).get("stages"), dict[str, JsonObject], pipeline)
        locked = parse(read_yaml(lock).get("stages") or {}, dict[str, LockedStage], lock)
        stages = []
        outputs: dict[str, Tracked] = {}
        for name, entry in declared.items():
            # Removed stages stay in the lock, and `foreach` and `matrix` make several of one.
            own_name = (name, "@" if {"foreach", "matrix"} & entry.keys() else "")
            runs = {key: run for key, run in locked.items() if key.partition("@")[:2] == own_name}
            entry = parse(entry.get("do", entry), JsonObject, pipeline)
            if entry.get("wdir", ".") != ".":
                continue
            for run in runs.values():
                outputs |= {record.path: record for record in run.outs}
            for key in runs or [name]:
                command = Command.parse(runs[key].cmd if runs else entry.get("cmd"))
                if command:
                    own = parse(entry, DeclaredStage, pipeline)
                    stages.append(Stage(key, command, own, runs.get(key)))
        params = ProjectParams.read(inside(root, PARAMS))
        return cls(root, stages, params, outputs, dvc_exclusion(root))

    def path(self, name: str) -> Path:
        """Follow a path that the project names.

        Args:
            name: Relative to the project.

        Returns:
            The path, if it stays inside the project.
        """
        return inside(self.root, name)

    def origin(self, name: str) -> Tracked | None:
        """Find out what made a path.

        Args:
            name: Relative to the project.

        Returns:
            What the stage or the `dvc add` that made it recorded, if either did.
        """
        if name in self.outputs:
            return self.outputs[name]
        pointer = self.path(f"{name}.dvc")
        if not pointer.is_file():
            return None
        return next(iter(parse(read_yaml(pointer), Pointer, pointer).outs), None)

    def hand_coded(self, stage: Stage) -> Path | None:
        """Find the labels that `annotate` saved.

        Args:
            stage: One that imports.

        Returns:
            Their folder, if the stage depends on it.
        """
        return self.path(LABELS) if LABELS in map(tidy_path, stage.declared.deps) else None

    def recordings(self) -> dict[Path, Path]:
        """The recordings of each report that a stage builds, by the report's path."""
        return {
            self.path(stage.command.report): self.path(stage.command.path)
            for stage in self.stages
            if stage.command.report
        }

    def reports_resting_on(self, stage: Stage) -> list[Path]:
        """Say which evidence a stage stands behind.

        Args:
            stage: One of ours.

        Returns:
            Its own report or suite, or the reports on the recordings that it fetches or imports.
        """
        command = stage.command
        if command.job in (FETCH, IMPORT):
            made = self.path(command.path if command.job == FETCH else command.output)
            return [
                report for report, used in self.recordings().items() if made.is_relative_to(used)
            ]
        return [self.path(command.report or command.path)]


def is_project(path: Path) -> bool:
    """Recognise a project.

    Args:
        path: Any path.

    Returns:
        Whether it is a folder whose `dvc.yaml` has a stage of ours.
    """
    pipeline = path / "dvc.yaml"
    if not pipeline.is_file():
        return False
    with pipeline.open(encoding="utf-8", errors="replace") as file:
        return bool(_OUR_COMMAND.search(" ".join(file.read(MAX_YAML_BYTES).split())))
