"""Hashes of documents, files and folders.

A fingerprint is the SHA-256 of a document's RFC 8785 bytes, taken without the key that holds it.
"""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import rfc8785

from gazeforge.errors import EvidenceError
from gazeforge.evidence.documents import Document


def fingerprint(document: Any) -> str:
    try:
        return digest(rfc8785.dumps(document))
    except rfc8785.CanonicalizationError as error:
        raise EvidenceError(f"Only plain JSON values can be fingerprinted: {error}.") from None


def stamped(document: Mapping[str, Any], key: str) -> Document:
    """The document with its own fingerprint under `key`."""
    body = {name: value for name, value in document.items() if name != key}
    return {**body, key: fingerprint(body)}


def require_stamp(document: Mapping[str, Any], key: str, name: object, remedy: str) -> None:
    found = stamped(document, key)[key]
    if document.get(key) != found:
        raise EvidenceError(
            f"{name} was edited: it states the fingerprint {str(document.get(key))[:12]}, "
            f"but its content gives {found[:12]}. {remedy}"
        )


def digest(content: bytes, algorithm: str = "sha256") -> str:
    return hashlib.new(algorithm, content, usedforsecurity=False).hexdigest()


def text_digest(content: bytes) -> str:
    """A SHA-256 that survives a checkout with Windows line ends."""
    return digest(content.replace(b"\r\n", b"\n"))


def file_digest(path: Path, algorithm: str = "sha256") -> str:
    with path.open("rb") as file:
        hasher = hashlib.new(algorithm, usedforsecurity=False)
        return hashlib.file_digest(file, lambda: hasher).hexdigest()


def git_blob_sha(content: bytes) -> str:
    return digest(b"blob %d\0" % len(content) + content, "sha1")


def dvc_folder_hash(md5_by_path: Mapping[str, str]) -> str:
    """The hash that DVC 3 gives a folder, from the MD5 of each file under its POSIX path."""
    entries = [{"md5": md5, "relpath": path} for path, md5 in sorted(md5_by_path.items())]
    return digest(json.dumps(entries, sort_keys=True).encode(), "md5") + ".dir"
