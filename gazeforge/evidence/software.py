"""Which code and libraries a report's numbers come from."""

import platform
from functools import cache
from pathlib import Path

from gazeforge.evidence.documents import Document
from gazeforge.evidence.fingerprints import digest, text_digest
from gazeforge.evidence.roles import LUND, NATIVE
from gazeforge.version import __version__

PACKAGE = Path(__file__).parents[1]
LIBRARIES = ("numpy", "pandas", "pyarrow", "scikit-learn", "scipy")

_SHARED = (
    "evidence/roles.py",
    "samples",
    "metrics",
    "corpora/corpus.py",
    "analyses/reporting.py",
    "analyses/predictions.py",
)
_READERS = {
    LUND: ("corpora/lund2013/mat.py", "corpora/lund2013/folder.py"),
    NATIVE: ("tables", "corpora/native"),
}


def code_of(kind: str, family: str) -> tuple[str, ...]:
    """The files and folders of the package that compute this kind of report."""
    readers = _READERS.get(family, (*_READERS[LUND], *_READERS[NATIVE]))
    own = ["analyses/agreement.py"] if kind == "agreement" else ["detectors", "analyses/comparison"]
    return (*_SHARED, *readers, *own)


@cache
def code_digest(parts: tuple[str, ...]) -> str:
    sources = [
        (path.relative_to(PACKAGE).as_posix(), text_digest(path.read_bytes()))
        for part in parts
        for path in (
            [PACKAGE / part] if part.endswith(".py") else (PACKAGE / part).glob("[!.]*.py")
        )
    ]
    return digest(repr(sorted(sources)).encode())


@cache
def library_versions() -> dict[str, str]:
    from importlib.metadata import version

    return {"python": platform.python_version(), **{name: version(name) for name in LIBRARIES}}


def describe_software(kind: str, family: str) -> Document:
    code = code_digest(code_of(kind, family))
    return {"gazeforge": __version__, "code_sha256": code, **library_versions()}
