"""Fetching the pinned Lund2013 files, from GitHub or from a lab's mirror.

A file is moved into place only after its size and Git blob SHA match the shipped inventory, so it
does not matter who served it. The source manifest is written last.
"""

import os
import time
from collections.abc import Callable, Iterable
from http.client import HTTPException
from os import PathLike
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import urlopen

from gazeforge.errors import FetchError, InputError, ProtectedError, listing
from gazeforge.evidence import lund_pin
from gazeforge.evidence.documents import Document, json_bytes
from gazeforge.evidence.lund_pin import PinnedFile, Selection
from gazeforge.evidence.writing import reserve

MIRROR_VARIABLE = "GAZEFORGE_LUND2013_MIRROR"
UPSTREAM = (
    f"https://raw.githubusercontent.com/{lund_pin.REPOSITORY}/{lund_pin.COMMIT}/"
    f"{lund_pin.DATA_PATH}"
)
TIMEOUT_S = 30
WAITS_S = (0.25, 1.0, 3.0)
MAX_RETRY_AFTER_S = 30
_TRANSIENT = {408, 429, 500, 502, 503, 504}
_USE_A_MIRROR = (
    f"Run again to resume, or name a sound copy of the files with --mirror DIR_OR_URL or "
    f"{MIRROR_VARIABLE}."
)


def fetch_lund2013(
    destination: str | PathLike[str],
    *,
    annotators: Iterable[str] = lund_pin.ANNOTATORS,
    families: Iterable[str] = lund_pin.FAMILIES,
    mirror: str | PathLike[str] | None = None,
    overwrite: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Document:
    """Make a verified checkout, reusing the files that are already right, and summarise it."""
    folder, selection = Path(destination), Selection.of(annotators, families)
    origin = os.fspath(mirror or os.environ.get(MIRROR_VARIABLE) or UPSTREAM)
    if extra := selection.strangers(folder):
        raise InputError(
            f"{folder} holds MAT files outside this selection: {listing(extra, 3)}. "
            "Select them too, or choose another folder."
        )
    with reserve(folder, [lund_pin.MANIFEST], overwrite=True) as publish:
        wanted = [file for file in selection.files if _is_wanted(file, folder, overwrite)]
        for done, file in enumerate(wanted, start=1):
            content = _obtain(file, origin)
            (folder / lund_pin.UNFINISHED).touch()
            publish({file.path: content})
            if progress:
                progress(done, len(wanted))
        publish({lund_pin.MANIFEST: json_bytes(selection.manifest())})
        (folder / lund_pin.UNFINISHED).unlink(missing_ok=True)
    reused = len(selection.files) - len(wanted)
    return {**selection.summary(), "fetched": len(wanted), "reused": reused}


def _is_wanted(file: PinnedFile, folder: Path, overwrite: bool) -> bool:
    path = folder / file.path
    cause = file.mismatch_at(path)
    if cause and path.exists() and not overwrite:
        raise ProtectedError(
            f"{path} is not the pinned file: {cause}. Pass --overwrite to replace it."
        )
    return cause is not None


def _obtain(file: PinnedFile, origin: str) -> bytes:
    if origin.lower().startswith(("http://", "https://")):
        return _download(file, quote(f"{origin.rstrip('/')}/{file.path}", safe=":/%[]"))
    folder = Path(origin).expanduser()
    if (folder / lund_pin.DATA_PATH).is_dir():  # A whole clone of the upstream repository.
        folder /= lund_pin.DATA_PATH
    if cause := file.mismatch_at(folder / file.path):
        raise FetchError(f"{folder / file.path} is not the pinned file: {cause}. {_USE_A_MIRROR}")
    return (folder / file.path).read_bytes()


def _download(file: PinnedFile, url: str) -> bytes:
    for wait_s in (*WAITS_S, None):
        asked_s = 0
        try:
            with urlopen(url, timeout=TIMEOUT_S) as response:
                content: bytes = response.read(file.size_bytes + 1)
            if (cause := file.mismatch(content)) is None:
                return content
        except HTTPError as error:
            cause = f"HTTP {error.code} {error.reason}"
            if error.code not in _TRANSIENT:
                break
            if (retry_after := error.headers.get("Retry-After", "")).isdecimal():
                asked_s = min(int(retry_after), MAX_RETRY_AFTER_S)
        except (OSError, HTTPException, ValueError) as error:
            cause = str(error)
        if wait_s is not None:
            time.sleep(max(wait_s, asked_s))
    raise FetchError(f"Could not download {url}: {cause}. {_USE_A_MIRROR}")
