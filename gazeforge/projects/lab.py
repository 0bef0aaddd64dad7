"""Making a lab's project: Git, DVC, a pipeline, its parameters and the spec template."""

import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from gazeforge.corpora.exports.help import IMPORT_OPTIONS
from gazeforge.errors import GazeForgeError, ProtectedError, listing
from gazeforge.evidence.documents import json_bytes, read_json
from gazeforge.evidence.paths import IGNORED
from gazeforge.evidence.protocol import Protocol
from gazeforge.evidence.roles import NATIVE, suite_settings
from gazeforge.evidence.software import PACKAGE
from gazeforge.evidence.writing import reserve
from gazeforge.projects import pipeline
from gazeforge.projects.pipeline import EXPORTS, FIT_CACHE, SPEC

TEMPLATE = PACKAGE / "corpora/native/template.json"
_DVC_CONFIG = "[core]\n    analytics = false\n    check_update = false\n"
# Added to these files if they exist, since a lab may have its own lines in them.
_RULES = {
    ".gitignore": [f"/{EXPORTS}", "/data/", f"/{FIT_CACHE}/", "/site/", "*.predictions.parquet"],
    ".gitattributes": ["* text=auto eol=lf"],
    ".dvcignore": list(IGNORED),
}


def init_project(
    folder: str | PathLike[str],
    *,
    annotators: int = 2,
    settings: Mapping[str, Any] | None = None,
    import_options: Mapping[str, Any] | None = None,
    spec: Mapping[str, Any] | None = None,
) -> Path:
    """Make a project. Run again on one, it only fits `dvc.yaml` to the number of annotators."""
    root = Path(folder)
    if not shutil.which("git"):
        raise GazeForgeError("A project needs Git, which is not on the PATH. Install it first.")
    files = {"dvc.yaml": _pipeline_file(annotators)}
    is_ours = (root / "dvc.yaml").is_file() and (root / "dvc.yaml").read_bytes() in (
        _pipeline_file(1),
        _pipeline_file(2),
    )
    if not is_ours:
        template = {**read_json(TEMPLATE), "human_annotator_count": annotators}
        files[SPEC] = json_bytes({**template, **(spec or {})})
        files["params.yaml"] = _params_file(settings or {}, import_options or {})
        if taken := [name for name in files if (root / name).exists()]:
            raise ProtectedError(
                f"{root} already has its own {listing(taken)}. Use another folder."
            )
    with reserve(root, files, overwrite=is_ours) as publish:
        publish(files | _rule_files(root))
    if not (root / ".git").exists():
        _run(["git", "init", "--quiet"], root)
    if not (root / ".dvc").exists():
        run_dvc(root, "init", "--quiet")
        (root / ".dvc/config").write_text(_DVC_CONFIG, newline="\n")
    if not (root / f"{EXPORTS}.dvc").exists():
        (root / EXPORTS / "labels").mkdir(parents=True, exist_ok=True)
        run_dvc(root, "add", "--quiet", EXPORTS)
    return root


def _pipeline_file(annotators: int) -> bytes:
    return pipeline.yaml_text(pipeline.lab_pipeline(annotators)).encode()


def _params_file(settings: Mapping[str, Any], options: Mapping[str, Any]) -> bytes:
    chosen = {"format": "table", **options}
    section = {name: (chosen.get(name), text) for name, text in IMPORT_OPTIONS.items()}
    return (
        f"# How to read the gaze files in {EXPORTS}/ and interval tables in {EXPORTS}/labels/.\n"
        f"import:\n{pipeline.commented(section, '  ')}\n"
        f"{pipeline.params_text(Protocol.build(settings), suite_settings(NATIVE))}"
    ).encode()


def _rule_files(root: Path) -> dict[str, bytes]:
    files = {}
    for name, rules in _RULES.items():
        lines = (root / name).read_bytes().splitlines() if (root / name).is_file() else []
        files[name] = b"\n".join(
            [*lines, *(r.encode() for r in rules if r.encode() not in lines), b""]
        )
    return files


def run_dvc(root: Path, *arguments: str) -> None:
    """Run the DVC that is installed beside this package, whether or not it is on the PATH."""
    _run([sys.executable, "-P", "-m", "dvc", *arguments], root)


def _run(command: list[str], root: Path) -> None:
    scripts = (sysconfig.get_path("scripts"), str(Path(sys.argv[0]).absolute().parent))
    path = os.pathsep.join([*scripts, os.environ.get("PATH", "")])
    environment = {**os.environ, "PATH": path, "DVC_NO_ANALYTICS": "1"}
    done = subprocess.run(
        command, cwd=root, env=environment, capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        shown = " ".join(command[3:] if "dvc" in command else command)
        raise GazeForgeError(f"`{shown}` failed in {root}:\n{done.stderr.strip()[-2000:]}")
