"""Where the plan and the labels lie, and moving them there from where release 0.2 put them.

That release kept both inside `exports/`. DVC tracks this folder as one object, so it pushed the
labels only after a `dvc repro`, and deleted them at a checkout.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path

from msgspec import structs

from gazeforge.annotation.labels_file import LabelsFile, keep_labels_out_of_git
from gazeforge.annotation.versions import supersedes
from gazeforge.errors import InputError, ProtectedError
from gazeforge.evidence.dvc_project import IMPORT, is_project
from gazeforge.evidence.pipeline_file import PipelineFile
from gazeforge.files.documents import json_bytes
from gazeforge.files.paths import AnyPath, files_in
from gazeforge.files.repositories import run_dvc
from gazeforge.files.writing import reserve
from gazeforge.readers.coded_excerpts import is_coded_excerpts, read_excerpts
from gazeforge.schema.labels import CONSENSUS
from gazeforge.schema.plans import EXPORTS, LABELS, PLAN, PLAN_FINGERPRINT, read_plan
from gazeforge.schema.stored import stamped


def _top(folder: AnyPath) -> Path:
    """A folder of exports stands for the one around it, unless it has a plan outside a project."""
    path = Path(folder)
    if path.resolve().name != EXPORTS:
        return path
    parent = Path(os.path.normpath(path / ".."))
    return parent if is_project(parent) or (parent / PLAN).exists() else path


def folder_to_read(folder: AnyPath) -> Path:
    """Find the plan and the labels, and change nothing.

    Args:
        folder: What the user named.

    Returns:
        The folder that holds them.
    """
    top = _top(folder)
    is_earlier_layout = not (top / PLAN).exists() and (top / EXPORTS / PLAN).exists()
    return top / EXPORTS if is_earlier_layout else top


def folder_to_code_in(folder: AnyPath) -> Path:
    """Find the plan and the labels, and make a project ready to keep them safe.

    Args:
        folder: What the user named.

    Returns:
        The folder that holds them.
    """
    root = _top(folder)
    if not is_project(root):
        return folder_to_read(root)
    _add_labels_folder(root)
    _move_out_of_exports(root)
    return root


def _add_labels_folder(root: Path) -> None:
    (root / LABELS).mkdir(exist_ok=True)
    keep_labels_out_of_git(root / LABELS)  # That also gives every clone the folder.
    pipeline = PipelineFile(root / "dvc.yaml")
    imports = [command for command, _ in pipeline.our_stages().values() if command.job == IMPORT]
    if imports and pipeline.track(imports[0], [LABELS], []):
        with reserve(root, ["dvc.yaml"], overwrite=True) as publish:
            publish({"dvc.yaml": pipeline.text()})


def _move_out_of_exports(root: Path) -> None:
    """Nothing is removed before all is written, so a run that was cut short can be repeated."""
    exports = root / EXPORTS
    tables = files_in(exports / LABELS) if (exports / LABELS).is_dir() else []
    old = {f"{LABELS}/{path.name}": path for path in filter(is_coded_excerpts, tables)}
    if (exports / PLAN).exists():
        old[PLAN] = exports / PLAN
    if not old:
        return
    files = {}
    for name, path in old.items():
        if not (root / name).exists():
            files[name] = _moved_plan(root) if name == PLAN else path.read_bytes()
        elif not _is_superseded(path, root / name):
            raise ProtectedError(
                f"{path} and {root / name} both exist, and differ. Keep the right one as "
                f"{root / name}, and move the other out of the project."
            )
    with reserve(root, [PLAN], overwrite=True) as publish:
        publish(files)
    if (root / PLAN).exists():
        plan = read_plan(root)
        for name in (*plan.orders, CONSENSUS):
            with suppress(InputError):  # A damaged file is refused when someone opens it.
                if f"{LABELS}/{name}.csv" in files:
                    LabelsFile.safeguarded(root, plan, name).catch_up()
    for path in old.values():
        path.unlink()
    with suppress(OSError):
        (exports / PLAN).parent.rmdir()
    if (root / f"{EXPORTS}.dvc").exists():
        run_dvc(root, "add", "--quiet", EXPORTS)
    print(
        f"Moved from {EXPORTS}/ to the project's own folder: {', '.join(old)}. Commit that with "
        "`git add .`, and run `dvc push`. Then `dvc repro` brings the evidence up to date.",
        file=sys.stderr,
    )


def _moved_plan(root: Path) -> bytes:
    """The path of the samples changes. As after an extension, earlier fingerprints stay valid."""
    plan = read_plan(root / EXPORTS)
    table = Path(os.path.normpath(Path(EXPORTS, plan.table))).as_posix()
    moved = structs.replace(plan, table=table, earlier_fingerprints_sha256=plan.fingerprints)
    return json_bytes(stamped(moved, PLAN_FINGERPRINT))


def _is_superseded(old: Path, new: Path) -> bool:
    """Whether a file was moved before, and a checkout has brought it back."""
    if new.match(PLAN):
        earlier = read_plan(old.parents[1]).plan_fingerprint_sha256
        return earlier in read_plan(new.parents[1]).fingerprints
    later = {excerpt.key: excerpt for excerpt in read_excerpts(new).excerpts}
    return all(
        e.key in later and (later[e.key] == e or supersedes(later[e.key], e))
        for e in read_excerpts(old).excerpts
    )
