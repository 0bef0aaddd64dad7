"""Getting some files of a Git repository, many in one request and nothing else of it.

The files are asked for by their blob SHAs, as a partial clone asks for those that it lacks. The
remote must not be made a promisor, as there: Git then starts another fetch for each object that it
misses, and with a plain web server those never end.
"""

import io
import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from tempfile import TemporaryDirectory
from typing import Any

from gazeforge.errors import FetchError
from gazeforge.schema.pins import PinnedFile

BATCH_BYTES = 64 * 2**20  # Git cannot resume a transfer, so this is the most that a cut can cost.
STALLED_S = 30
SLOWEST_BYTES_PER_S = 30_000
_SETTINGS = (
    *("-c", "protocol.version=2", "-c", "fetch.negotiationAlgorithm=noop"),
    *("-c", "http.lowSpeedLimit=1", "-c", f"http.lowSpeedTime={STALLED_S}"),
    *("-c", "maintenance.auto=false", "-c", "gc.auto=0"),
)
# These would point Git at the repository of a hook or a pipeline that runs us.
_OF_ANOTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY")


def batches(files: Sequence[PinnedFile]) -> Iterator[list[PinnedFile]]:
    """Group files into requests.

    Args:
        files: Those that are wanted.

    Yields:
        The files of each request.
    """
    batch: list[PinnedFile] = []
    for file in files:
        if batch and sum(own.size_bytes for own in batch) + file.size_bytes > BATCH_BYTES:
            yield batch
            batch = []
        batch.append(file)
    if batch:
        yield batch


def fetch_blobs(url: str, files: Sequence[PinnedFile]) -> list[bytes]:
    """Download files in one request.

    Args:
        url: The repository.
        files: Those that are wanted.

    Returns:
        Their contents, in that order.
    """
    names = "".join(f"{file.git_blob_sha}\n" for file in files).encode()
    limit_s = time_limit_s(sum(file.size_bytes for file in files))
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        _git(folder, "init", "--bare", "--template=", "--object-format=sha1")
        options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--stdin")
        _git(folder, "fetch", *options, "--", url, given=names, limit_s=limit_s)
        stream = io.BytesIO(_git(folder, "cat-file", "--batch", given=names))
    contents = []
    for file in files:  # Each stands between a line about it and a line break.
        stream.readline()
        contents.append(stream.read(file.size_bytes))
        stream.readline()
    return contents


def time_limit_s(size_bytes: int) -> float:
    """Say how long a transfer may take. Without a limit, a server that drips would hold it forever.

    Args:
        size_bytes: How much it is.

    Returns:
        The seconds.
    """
    return STALLED_S + size_bytes / SLOWEST_BYTES_PER_S


def _git(folder: str, *arguments: str, given: bytes = b"", limit_s: float | None = None) -> bytes:
    environment = {k: v for k, v in os.environ.items() if k not in _OF_ANOTHER_REPOSITORY}
    command = ["git", "--git-dir", folder, *_SETTINGS, *arguments]
    pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    try:
        git = subprocess.Popen(command, env={**environment, "GIT_TERMINAL_PROMPT": "0"}, **pipes)
    except FileNotFoundError:
        raise FetchError("it needs Git 2.29 or later, and there is none on the PATH") from None
    with git:
        try:
            printed, complaints = git.communicate(given, limit_s)
        except subprocess.TimeoutExpired:
            _kill_with_helpers(git.pid)
            raise FetchError(f"it was not done after {limit_s:.0f} s") from None
    if git.returncode:
        told = complaints.decode(errors="replace").strip().splitlines() or ["Git failed"]
        raise FetchError(told[0].removeprefix("fatal: ").rstrip("."))
    return bytes(printed)


def _kill_with_helpers(pid: int) -> None:
    import psutil

    for process in [*psutil.Process(pid).children(recursive=True), psutil.Process(pid)]:
        with suppress(psutil.Error):
            process.kill()
