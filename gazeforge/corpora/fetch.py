"""Fetching a public corpus's pinned files, from GitHub or from a lab's mirror.

A file is moved into place only after its size and Git blob SHA match the pin, so it does not matter
who served it. The source manifest is written last. GitHub is asked through Git, since it limits
anonymous downloads of single files.
"""

import os
import re
import ssl
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from functools import cache
from http.client import HTTPException
from pathlib import Path
from threading import Thread
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import urlopen

import certifi

from gazeforge.corpora import git_source
from gazeforge.errors import FetchError, InputError, ProtectedError, listing
from gazeforge.files.documents import JsonObject, json_bytes
from gazeforge.files.paths import AnyPath
from gazeforge.files.writing import reserve
from gazeforge.schema import pins
from gazeforge.schema.methods import CorpusMethod
from gazeforge.schema.pins import PinnedFile, Selection
from gazeforge.schema.records import to_json
from gazeforge.work.progress import working

UPSTREAM = "https://github.com/{repository}.git"
MIRROR_VARIABLE = "GAZEFORGE_MIRROR"
FILE_S = 0.05  # A first guess at how long a file takes.
TIMEOUT_S = 30
WAITS_S = (0.25, 1.0, 3.0)
MAX_RETRY_AFTER_S = 30
_TRANSIENT = {408, 429, 500, 502, 503, 504}


def fetch_selection(
    selection: Selection,
    folder: Path,
    *,
    mirror: AnyPath | None = None,
    overwrite: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> JsonObject:
    """Make a verified checkout, reusing the files that are already right.

    Args:
        selection: The wanted files.
        folder: Where they go.
        mirror: A folder or URL that holds the corpus's files, in place of GitHub. One that ends in
            `.git` is a copy of its repository.
        overwrite: Whether a file that is not the pinned one may be replaced.
        progress: Called with the files done and their total.

    Returns:
        The source as a report names it, with the `license` and `citation`, and the numbers of files
        `fetched` and `reused`.
    """
    corpus = selection.corpus
    origin = os.fspath(mirror) if mirror else _default_origin(corpus)
    extra = selection.strangers(folder)
    if extra:
        raise InputError(
            f"{folder} holds recordings outside this selection: {listing(extra, 3)}. "
            "Select them too, or choose another folder."
        )
    with reserve(folder, [pins.MANIFEST], overwrite=True) as publish:
        wanted = [file for file in selection.files if _is_wanted(file, folder, overwrite)]
        with working("Fetching", [FILE_S] * len(wanted), shown=not progress) as fetched:
            for file, content in _obtain(wanted, origin, corpus):
                (folder / pins.UNFINISHED).touch()
                publish({file.path: content})
                fetched.advance()
                if progress:
                    progress(len(fetched.done), len(wanted))
        publish({pins.MANIFEST: json_bytes(selection.manifest())})
        (folder / pins.UNFINISHED).unlink(missing_ok=True)
    reused = len(selection.files) - len(wanted)
    terms = {"license": corpus.card.license, "citation": corpus.card.citation}
    return {**to_json(selection.source()), **terms, "fetched": len(wanted), "reused": reused}


def mirror_under(root: AnyPath, corpus: CorpusMethod) -> str:
    """Find a corpus in a mirror of several.

    Args:
        root: A folder or URL with a subfolder for each corpus.
        corpus: The one that is wanted.

    Returns:
        Its own mirror.
    """
    return f"{os.fspath(root).rstrip('/')}/{corpus.name}"


def _default_origin(corpus: CorpusMethod) -> str:
    own, root = os.getenv(f"GAZEFORGE_{corpus.name.upper()}_MIRROR"), os.getenv(MIRROR_VARIABLE)
    if own or root:
        return own or mirror_under(str(root), corpus)
    return UPSTREAM.format(repository=corpus.repository)


def _is_wanted(file: PinnedFile, folder: Path, overwrite: bool) -> bool:
    path = folder / file.path
    cause = file.mismatch_at(path)
    if cause and path.exists() and not overwrite:
        raise ProtectedError(
            f"{path} is not the pinned file: {cause}. Pass --overwrite to replace it."
        )
    return cause is not None


def _obtain(
    files: Sequence[PinnedFile], origin: str, corpus: CorpusMethod
) -> Iterator[tuple[PinnedFile, bytes]]:
    try:
        if origin.endswith(".git"):
            if files and origin.lower().startswith(("http://", "https://")):
                _require_git_server(origin)
            for batch in git_source.batches(files):
                yield from zip(batch, _from_git(batch, origin), strict=True)
        elif origin.lower().startswith(("http://", "https://")):
            for file in files:
                yield file, _download(file, quote(f"{origin.rstrip('/')}/{file.path}", ":/%[]"))
        else:
            for file in files:
                yield file, _copy(file, Path(origin).expanduser(), corpus)
    except FetchError as error:
        raise FetchError(
            f"{error} Run again to resume, or name a sound copy of the files with --mirror or "
            f"{MIRROR_VARIABLE}."
        ) from None


def _require_git_server(url: str) -> None:
    """From a plain web server, Git would ask for each object, and for every pack that is listed."""
    try:
        greeting = _get(f"{url}/info/refs?service=git-upload-pack", 64)
    except (OSError, HTTPException, ValueError):
        return  # Git may have the credentials or the proxy, and otherwise says what is wrong.
    if not re.match(rb"[0-9a-f]{4}(# service=|version )", greeting):
        raise FetchError(f"Could not fetch from {url}: it is a plain web server, and not Git's.")


def _from_git(files: Sequence[PinnedFile], url: str) -> list[bytes]:
    for wait_s in (*WAITS_S, None):
        try:
            contents = git_source.fetch_blobs(url, files)
            causes = map(PinnedFile.mismatch, files, contents)
            cause = next(filter(None, causes), None)
            if cause is None:
                return contents
        except FetchError as error:
            cause = str(error)
        if wait_s is not None:
            time.sleep(wait_s)
    raise FetchError(f"Could not fetch from {url}: {cause}.")


@cache
def _trusted() -> ssl.SSLContext:
    """The system's root certificates and certifi's: python.org's build for macOS has none."""
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    return context


def _copy(file: PinnedFile, folder: Path, corpus: CorpusMethod) -> bytes:
    if (folder / corpus.data_path).is_dir():  # A whole clone of the upstream repository.
        folder /= corpus.data_path
    cause = file.mismatch_at(folder / file.path)
    if cause:
        raise FetchError(f"{folder / file.path} is not the pinned file: {cause}.")
    return (folder / file.path).read_bytes()


def _get(url: str, most_bytes: int) -> bytes:
    """A socket's timeout only limits each pause, so the request gets a thread to be left in."""
    answer: Future[bytes] = Future()

    def request() -> None:
        try:
            with urlopen(url, timeout=TIMEOUT_S, context=_trusted()) as response:
                answer.set_result(response.read(most_bytes))
        except Exception as error:
            answer.set_exception(error)

    Thread(target=request, daemon=True).start()
    limit_s = git_source.time_limit_s(most_bytes)
    if not wait([answer], limit_s).done:
        raise TimeoutError(f"it was not done after {limit_s:.0f} s")
    return answer.result()


def _download(file: PinnedFile, url: str) -> bytes:
    for wait_s in (*WAITS_S, None):
        asked_s = 0
        try:
            content = _get(url, file.size_bytes + 1)
            cause = file.mismatch(content)
            if cause is None:
                return content
        except HTTPError as error:
            cause = f"HTTP {error.code} {error.reason}"
            if error.code not in _TRANSIENT:
                break
            retry_after = error.headers.get("Retry-After", "")
            if retry_after.isdecimal():
                asked_s = min(int(retry_after), MAX_RETRY_AFTER_S)
        except (OSError, HTTPException, ValueError) as error:
            cause = str(error)
        if wait_s is not None:
            time.sleep(max(wait_s, asked_s))
    raise FetchError(f"Could not download {url}: {cause}.")
