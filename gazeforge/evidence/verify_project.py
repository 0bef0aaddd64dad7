"""Verifying that a project's evidence, `dvc.lock` and `params.yaml` tell one story.

After the checks of `verify_reports`:

1. Each stage's lock entry has the command, paths and params that the project declares now.
2. Whatever a stage read has the hash that its maker (a stage, or `dvc add`) recorded.
3. Each file and folder has its recorded hash. Changed code is stale; absent data is unchecked.
4. Each report has the settings of `params.yaml`, and the source and predictions that are locked.
5. The recordings are the pinned files, or the exports that the report names.
"""

from functools import cache
from pathlib import Path

from gazeforge.errors import EvidenceError, listing
from gazeforge.evidence import lund_pin
from gazeforge.evidence.checks import PASSED, StaleError, UnavailableError, Verdict
from gazeforge.evidence.documents import Document, differences, read_json, read_yaml
from gazeforge.evidence.dvc_project import REPRO, Project, Stage, is_project, measure
from gazeforge.evidence.fingerprints import file_digest, fingerprint
from gazeforge.evidence.paths import files_under, inside
from gazeforge.evidence.protocol import Protocol
from gazeforge.evidence.reports import predictions_name
from gazeforge.evidence.roles import LEADERBOARD, LUND, ROLES, settings_of
from gazeforge.evidence.verify_reports import PULL, REPAIR, check_any, discover


def check_path(verdict: Verdict, path: Path) -> None:
    """Verify a project, a suite, a report, or a folder that holds several."""
    if is_project(path):
        with verdict.that(path / "dvc.lock", "the pipeline's files are readable"):
            audit = Audit(Project.read(path))
        if verdict.checks[-1].status == PASSED:
            audit.check(verdict, audit.project.stages)
            for found in audit.all_evidence():
                if found not in audit.evidence.values():
                    with verdict.that(found, "matches its fingerprints (no stage here builds it)"):
                        check_any(own := Verdict(), found)
                        own.raise_failures()
        return
    for found in dict.fromkeys(_enclosing_project(found, path) for found in discover(path)):
        (check_path if is_project(found) else check_any)(verdict, found)
    if not verdict.checks:
        with verdict.that(path, ""):
            raise EvidenceError(f"{path} holds no project, suite or report. Name one that does.")


def _enclosing_project(found: Path, top: Path) -> Path:
    return next((p for p in found.parents if p.is_relative_to(top) and is_project(p)), found)


def evidence_of(project: Project, stage: Stage) -> Path | None:
    """The suite folder or single report that an analysis or seal stage writes to."""
    if stage.name not in (*ROLES, "seal") or not stage.outs:
        return None
    first = inside(project.root, next(iter(stage.outs)))
    return first if stage.name == LEADERBOARD.name else first.parent


def recordings_of(project: Project) -> dict[Path, Path]:
    """Each report's recordings. An analysis stage lists those first, and its report first."""
    return {
        inside(project.root, next(iter(stage.outs))): inside(project.root, stage.deps[0])
        for stage in project.stages
        if stage.name in ROLES and stage.outs and stage.deps
    }


class Audit:
    """The checks of one project, which hash each of its paths once."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.lock = project.root / "dvc.lock"
        self.makers = {path: stage for stage in project.stages for path in stage.outs}
        self.evidence = {stage.name: evidence_of(project, stage) for stage in project.stages}
        self.measure = cache(lambda name: measure(self.path(name)))
        self.recordings = recordings_of(project)

    def path(self, name: str) -> Path:
        return inside(self.project.root, name)

    def all_evidence(self) -> list[Path]:
        """What lies in the top folders that stages write to, so not in code or recordings."""
        root = self.project.root
        staged = filter(None, self.evidence.values())
        places = sorted({root.joinpath(*path.relative_to(root).parts[:1]) for path in staged})
        return [found for place in places if place.exists() for found in discover(place)]

    def check(self, verdict: Verdict, stages: list[Stage]) -> None:
        for path in dict.fromkeys(filter(None, (self.evidence[stage.name] for stage in stages))):
            check_any(verdict, path)
        verdict.recordings |= self.recordings
        sources: dict[str, Document] = {}
        for stage in stages:
            subject = f"{self.lock}, stage {stage.name}"
            with verdict.that(subject, "matches dvc.yaml, params.yaml and its files"):
                self._require_declared(stage)
                self._require_files(stage, subject)
            if stage.name in ROLES:
                with verdict.that(subject, "its report has the locked params, source and outputs"):
                    path = self.path(next(iter(stage.outs)))
                    if path not in verdict.reports:
                        raise EvidenceError(f"{subject}: {path} is not verified evidence. {REPRO}")
                    self._require_report(stage, path, verdict.reports[path])
                    sources[stage.deps[0]] = verdict.reports[path]["protocol"]["source"]
            elif stage.name == "fetch":
                sources[next(iter(stage.outs), "")] = {"family": LUND}
        for name, source in sources.items():
            with verdict.that(self.project.root / name, "holds the recordings that were analysed"):
                self._require_recordings(name, source)

    def _require_declared(self, stage: Stage) -> None:
        if not stage.locked:
            raise EvidenceError(
                f"{self.lock} has no stage {stage.name}: it never finished. {REPRO}"
            )
        declared = {"cmd": stage.cmd, "deps": sorted(stage.deps), "outs": sorted(stage.outs)}
        locked = {side: sorted(stage.records(side)) for side in ("deps", "outs")}
        for place, now, then in differences(declared, {**locked, "cmd": stage.locked["cmd"]}):
            raise EvidenceError(f"{place} is {now!r} in dvc.yaml, {then!r} in dvc.lock. {REPRO}")
        params = {name: self.project.params.get(name) for name in stage.params}
        for place, now, then in differences(params, stage.locked_params):
            raise EvidenceError(f"{place} is {now!r} in params.yaml, {then!r} in dvc.lock. {REPRO}")

    def _require_files(self, stage: Stage, subject: str) -> None:
        stale, absent = [], []
        for name, record in {**stage.records("deps"), **stage.records("outs")}.items():
            if record.get("hash") != "md5":
                raise EvidenceError(f"{name} has an older kind of hash, from DVC 2. {REPRO}")
            origin = self._origin(name)
            if origin and origin["md5"] != record["md5"]:
                raise EvidenceError(
                    f"{name} was {record['md5'][:12]} for this stage, but was last recorded as "
                    f"{origin['md5'][:12]}. dvc.lock was edited, or a run did not finish. {REPRO}"
                )
            is_cached = self.makers[name].outs[name] if name in self.makers else bool(origin)
            if not self.path(name).exists():
                if not is_cached:
                    raise EvidenceError(f"{name} is missing. {REPRO}")
                absent.append(name)
            elif any(record.get(key) != value for key, value in self.measure(name).items()):
                if not name.startswith("gazeforge/"):
                    raise EvidenceError(
                        f"{name} does not have the hash and size in dvc.lock; one of them was "
                        f"changed. Run `dvc repro` if you meant it. {REPAIR if is_cached else ''}"
                    )
                stale.append(name)
        if stale:
            raise StaleError(
                f"{subject} ran other code: {listing(stale)} changed. Run `dvc repro`."
            )
        if absent:
            raise UnavailableError(f"{subject} is consistent, but lacks {listing(absent)}. {PULL}")

    def _origin(self, name: str) -> Document | None:
        """What the stage or `dvc add` that made a path recorded for it."""
        if name in self.makers:
            return self.makers[name].records("outs").get(name)
        pointer = self.path(f"{name}.dvc")
        return read_yaml(pointer)["outs"][0] if pointer.exists() else None

    def _require_report(self, stage: Stage, path: Path, report: Document) -> None:
        role, stated = ROLES[stage.name], report["protocol"]
        source = stated["source"]
        settings = {name: value for name, value in self.project.params.items() if name != "import"}
        protocol = role.protocol(Protocol.build(settings))
        expected = protocol.settings(settings_of(role.kind, source["family"]))
        for place, now, then in differences(expected, {name: stated[name] for name in expected}):
            if now is not None or not place.endswith("annotator"):  # The corpus names those.
                raise EvidenceError(
                    f"{place} is {now!r} in params.yaml, {then!r} in {path}. {REPRO}"
                )

        predictions = report["predictions"]
        known = {
            predictions_name(next(iter(stage.outs))): (
                predictions["md5"],
                predictions["size_bytes"],
            ),
            stage.deps[0]: _locked_form(source),
        }
        records = {**stage.records("deps"), **stage.records("outs")}
        for name, (md5, size) in known.items():
            if (records[name]["md5"], records[name]["size"]) != (md5, size):
                raise EvidenceError(f"dvc.lock holds another {name} than {path} names. {REPRO}")
        if source["family"] != LUND:
            spec = self.path(stage.deps[1])
            if fingerprint(read_json(spec)) != source["specification_fingerprint_sha256"]:
                raise EvidenceError(f"{spec} is not the specification in {path}. {REPRO}")

    def _require_recordings(self, name: str, source: Document) -> None:
        if not (path := self.path(name)).exists():
            raise UnavailableError(f"{path} is not here. {PULL}")
        if source["family"] == LUND:
            lund_pin.verify_checkout(path)
            return
        if file_digest(path) != source["source_file_sha256"]:
            raise EvidenceError(f"{path} is not the table that the reports name. {REPAIR}")
        if name in self.makers:
            if not (exports := self.path(self.makers[name].deps[0])).exists():
                raise UnavailableError(f"{exports} is not here. {PULL}")
            files = (inside(exports, file) for file in files_under(exports))
            present = {file_digest(file) for file in files if file.is_file()}
            if lost := [sha[:12] for sha in source["exports_sha256"] if sha not in present]:
                raise EvidenceError(
                    f"{exports} no longer holds the files with SHA-256 {listing(lost)}, which "
                    f"{path} was imported from. {REPAIR}"
                )


def _locked_form(source: Document) -> tuple[str, int]:
    """The hash and size that `dvc.lock` must hold for a report's recordings."""
    if source["family"] == LUND:
        return lund_pin.Selection.of(source["annotators"], source["families"]).dvc_record()
    return source["source_file_md5"], source["source_file_size_bytes"]
