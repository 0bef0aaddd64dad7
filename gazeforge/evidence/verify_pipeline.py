"""Verifying that `dvc.lock` describes the project as it is now.

1. Each stage's entry has the command, paths and params that the project declares.
2. Whatever a stage read has the hash that its maker, a stage or `dvc add`, recorded.
3. Each file and folder has its recorded hash. Absent data is not checked.
"""

import re
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from glob import escape
from pathlib import Path, PurePosixPath

import orjson

from gazeforge.errors import EvidenceError, listing
from gazeforge.evidence import checks
from gazeforge.evidence.checks import UnavailableError
from gazeforge.evidence.dvc_files import (
    ListedFile,
    LockedStage,
    Tracked,
    folder_md5s,
    parse,
    tracked_in,
)
from gazeforge.evidence.dvc_project import Project, Stage, tidy_path
from gazeforge.files.documents import MAX_JSON_BYTES, mismatches
from gazeforge.files.hashes import digest, dvc_folder_hash, file_digest, has_text_digest
from gazeforge.files.paths import is_litter
from gazeforge.schema.params import PARAMS
from gazeforge.schema.plans import LABELS

_TEMPLATE = re.compile(r"\$\{[^}]*\}")
_IF_MEANT = "If you meant that, run `dvc repro`."


class LockAudit:
    """The checks of one project's lock, which hash each of its paths once.

    Args:
        project: The project.
    """

    def __init__(self, project: Project) -> None:
        self.project = project
        self.lock = project.root / "dvc.lock"
        self._folders: dict[str, dict[str, str]] = {}
        self._files: dict[str, str] = {}
        self._in_git = set()
        for stage in project.stages:
            uncached = [path for path, is_cached in stage.declared.outputs.items() if not is_cached]
            self._in_git |= {path for path in stage.tracked if _fits_any(path, uncached)}

    def require_current(self, stage: Stage, vouched: Collection[str]) -> None:
        """Refuse a stage whose lock entry is out of date.

        Args:
            stage: One of ours.
            vouched: Inputs whose hashes its report holds. Those are checked against the report.
        """
        if stage.locked is None:
            problem = f"{self.lock} has no stage {stage.name}: it never finished."
            raise EvidenceError(problem, checks.REPRO)
        self._require_declared(stage, stage.locked, vouched)
        self._require_params(stage.locked)
        absent = []
        for name, record in stage.tracked.items():
            # Our own source text makes nothing stale, even where a pipeline lists it.
            if name in vouched or name.startswith("gazeforge/"):
                continue
            if name == LABELS and not record.digest:  # A push to a cloud-versioned remote drops it.
                continue
            self._require_as_made(record)
            unpulled = [f for f in tracked_in(self.project.path(name)) if not f.exists()]
            if unpulled:
                absent.append(f"{name}/{unpulled[0].name}")
            elif self.project.path(name).exists():
                self._require_unchanged(record)
            elif self._is_cached(name):
                absent.append(name)
            else:
                raise EvidenceError(f"{self.project.path(name)} is missing.", checks.REPRO)
        if absent:
            raise UnavailableError(f"{self.project.path(absent[0])} is not here.", checks.PULL)

    def _require_declared(
        self, stage: Stage, locked: LockedStage, vouched: Collection[str]
    ) -> None:
        if not _fits_any(str(locked.cmd), [str(stage.declared.cmd)]):
            raise EvidenceError(
                f"cmd is {stage.declared.cmd!r} in dvc.yaml, {locked.cmd!r} in {self.lock}.",
                checks.REPRO,
            )
        sides = {
            "deps": (stage.declared.deps, locked.deps),
            "outs": (list(stage.declared.outputs), locked.outs),
        }
        for side, (declared, records) in sides.items():
            declared = [path for path in map(tidy_path, declared) if path not in vouched]
            paths = [record.path for record in records if record.path not in vouched]
            if len(paths) != len(declared) or not all(_fits_any(path, declared) for path in paths):
                raise EvidenceError(
                    f"The {side} of {stage.name} are {listing(declared)} in dvc.yaml, but "
                    f"{listing(paths)} in {self.lock}.",
                    checks.REPRO,
                )

    def _require_params(self, locked: LockedStage) -> None:
        then = locked.params.get(PARAMS, {})
        now = {key: _look_up(self.project.params.document, key) for key in then}
        changed = mismatches(now, then)
        if changed:
            first = changed[0]
            raise EvidenceError(
                f"{first.place} is {first.left!r} in {PARAMS}, {first.right!r} in {self.lock}.",
                checks.REPRO,
            )

    def _require_as_made(self, record: Tracked) -> None:
        if record.hash != "md5":
            problem = f"{record.path} has an older kind of hash in {self.lock}, from DVC 2."
            raise EvidenceError(problem, checks.FORCE_REPRO)
        origin = self.project.origin(record.path)
        if origin and origin.digest != record.digest:
            raise EvidenceError(
                f"{record.path} was {record.digest[:12]} for this stage, but was last recorded as "
                f"{origin.digest[:12]}. {self.lock} was edited, or a run did not finish.",
                checks.REPRO,
            )

    def _is_cached(self, name: str) -> bool:
        """Whether `dvc pull` would bring a path, by itself or as part of a folder."""
        places = [name, *map(str, PurePosixPath(name).parents[:-1])]
        return name not in self._in_git and any(map(self.project.origin, places))

    def _require_unchanged(self, record: Tracked) -> None:
        name, path = record.path, self.project.path(record.path)
        if path.is_dir():
            if name not in self._folders:
                self._folders[name] = folder_md5s(path, self.project.is_excluded)
            # An older .dvcignore does not list all that a system may leave behind.
            files = self._folders[name]
            tidy = {file: md5 for file, md5 in files.items() if not is_litter(Path(file))}
            if record.digest not in (dvc_folder_hash(files), dvc_folder_hash(tidy)):
                raise self._changed_folder(record, path)
            return
        if name not in self._files:
            self._files[name] = file_digest(path, "md5") if path.is_file() else ""
        if self._files[name] == record.digest:
            return
        problem = f"{path} does not have the hash in {self.lock}; one of them was changed."
        if self._is_cached(name):
            raise EvidenceError(problem, checks.RESTORE)
        if not (path.is_file() and has_text_digest(path, record.digest, "md5")):
            raise EvidenceError(problem, _IF_MEANT)

    def _changed_folder(self, record: Tracked, path: Path) -> EvidenceError:
        now, then = self._folders[record.path], self._recorded_files(record)
        if then is None:
            told = f"its files ({listing(now, 3)}) do not give the hash"
        else:
            kinds = {
                "added": [name for name in now if name not in then],
                "changed": [name for name in now if name in then and now[name] != then[name]],
                "missing": [name for name in then if name not in now],
            }
            told = "; ".join(f"{kind}: {listing(names)}" for kind, names in kinds.items() if names)
        return EvidenceError(
            f"{path} is not as {self.lock} recorded it ({told}).",
            f"{_IF_MEANT} Otherwise move the added and changed files out of the folder, then run "
            "`dvc checkout`.",
        )

    def _recorded_files(self, record: Tracked) -> dict[str, str] | None:
        """A folder's files as they were, from the lock itself or from DVC's cache."""
        files = record.files
        if files is None:
            name = f".dvc/cache/files/md5/{record.digest[:2]}/{record.digest[2:]}"
            listed = self.project.root / name
            is_sound = re.fullmatch(r"[0-9a-f]{32}\.dir", record.digest) and listed.is_file()
            if not is_sound or listed.stat().st_size > MAX_JSON_BYTES:
                return None
            content = listed.read_bytes()
            if digest(content, "md5") != record.digest.removesuffix(".dir"):
                return None
            files = parse(orjson.loads(content), list[ListedFile], listed)
        return {file.relpath: file.md5 for file in files}


def _fits_any(text: str, declared: Iterable[str]) -> bool:
    """Whether the lock's text is what `dvc.yaml` says, where a `${template}` may be anything."""
    for pattern in declared:
        if text == pattern or (
            "${" in pattern and fnmatchcase(text, "*".join(map(escape, _TEMPLATE.split(pattern))))
        ):
            return True
    return False


def _look_up(document: object, dotted_key: str) -> object:
    for key in dotted_key.split("."):
        document = document.get(key) if isinstance(document, dict) else None
    return document
