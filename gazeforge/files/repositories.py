"""Running Git and DVC for a project."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from gazeforge.errors import GazeForgeError
from gazeforge.files.git import work_tree_of

_DVC_CONFIG = "[core]\n    analytics = false\n    check_update = false\n"


def require_git() -> None:
    """Refuse to start without Git."""
    if not shutil.which("git"):
        raise GazeForgeError("A project needs Git, which is not on the PATH. Install it first.")


def start_repositories(root: Path) -> None:
    """Put a folder under Git and DVC, with DVC's analytics off.

    Args:
        root: The project's folder. It joins a Git repository that it lies in, unless that ignores
            it.
    """
    top = work_tree_of(root)
    is_subfolder = top is not None and top != root.resolve()
    if top is None or (is_subfolder and _is_ignored(root)):
        _run(["git", "init", "--quiet"], root)
        is_subfolder = False
    if (root / ".dvc").exists():
        run_dvc(root, "config", "core.analytics", "false")
    else:
        run_dvc(root, "init", "--quiet", *(["--subdir"] if is_subfolder else []))
        (root / ".dvc/config").write_text(_DVC_CONFIG, newline="\n")


def run_dvc(root: Path, *arguments: str) -> str:
    """Run the DVC that is installed beside this package, whether or not it is on the PATH.

    Args:
        root: The project's folder.
        *arguments: DVC's command and options.

    Returns:
        What it printed.
    """
    return _run([sys.executable, "-P", "-m", "dvc", *arguments], root)


def _is_ignored(root: Path) -> bool:
    return not subprocess.run(["git", "check-ignore", "--quiet", "dvc.yaml"], cwd=root).returncode


def _run(command: list[str], root: Path) -> str:
    scripts = (sysconfig.get_path("scripts"), str(Path(sys.argv[0]).absolute().parent))
    path = os.pathsep.join([*scripts, os.environ.get("PATH", "")])
    environment = {**os.environ, "PATH": path, "DVC_NO_ANALYTICS": "1"}
    done = subprocess.run(
        command, cwd=root, env=environment, capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        shown = " ".join(command[3:] if "dvc" in command else command)
        raise GazeForgeError(f"`{shown}` failed in {root}:\n{done.stderr.strip()[-2000:]}")
    return done.stdout
