"""Detached signatures on a suite's fingerprint or an archive's hash, by OpenSSH."""

import re
import subprocess
from pathlib import Path

from gazeforge.errors import EvidenceError, InputError, listing
from gazeforge.evidence.archives import opened
from gazeforge.evidence.checks import FAILED, Verdict
from gazeforge.evidence.verification import check_chain
from gazeforge.evidence.verify_suites import load_manifest, validate_suite
from gazeforge.evidence.views import view_names
from gazeforge.files.documents import require_file
from gazeforge.files.hashes import file_digest
from gazeforge.files.paths import AnyPath, files_under, inside, is_litter
from gazeforge.files.scratch import scratch_folder
from gazeforge.files.writing import reserve
from gazeforge.schema.reports import predictions_name
from gazeforge.schema.stored import SUITE_FINGERPRINT
from gazeforge.schema.suites import Manifest, manifest_name

NAMESPACE, LINK = "gazeforge", "All of it is signed with the key"
MOST_BYTES = 2**16
_ASK = "Ask its authors for their key, or to run `gazeforge sign`."


def signature_name(family: str) -> str:
    """Name a suite's signature.

    Args:
        family: That of the suite's source.

    Returns:
        The file's name.
    """
    return f"{manifest_name(family)}.sig"


def _ssh_keygen(message: str, *arguments: object) -> subprocess.CompletedProcess[bytes]:
    command = ["ssh-keygen", *map(str, arguments), "-n", NAMESPACE]
    try:
        return subprocess.run(
            command, input=f"{message}\n".encode(), capture_output=True, check=False
        )
    except FileNotFoundError:
        raise InputError("Signatures need ssh-keygen. Install OpenSSH 8.1 or later.") from None


def signature_of_archive(path: Path) -> Path:
    """Say where an archive's own signature lies.

    Args:
        path: The archive.

    Returns:
        The path beside it.
    """
    return path.with_name(f"{path.name}.sig")


def sign_suite(path: AnyPath, key: AnyPath, *, overwrite: bool = False) -> Path:
    """Sign a sealed suite, or all bytes of an archive, if it verifies.

    Args:
        path: The suite's folder, or the archive.
        key: A private SSH key, or the public half of one that an agent holds.
        overwrite: Whether an earlier signature may be replaced.

    Returns:
        The signature's file, beside the manifest or the archive.

    Example:
        >>> gazeforge.sign_suite("suite", "no-such-key")
        Traceback (most recent call last):
        gazeforge.errors.InputError: ssh-keygen could not sign with no-such-key: ...
    """
    place = Path(path)
    with opened(place) as (root, _):
        if root == place:
            message = validate_suite(place)[SUITE_FINGERPRINT]
            signature = place / signature_name(load_manifest(place).source.family)
        else:
            check_chain(root).raise_failures()
            message, signature = _archive_message(place), signature_of_archive(place)
    with reserve(signature.parent, [signature.name], overwrite=overwrite) as publish:
        done = _ssh_keygen(message, "-Y", "sign", "-f", key)
        if done.returncode:
            cause = done.stderr.decode(errors="replace").strip()
            raise InputError(f"ssh-keygen could not sign with {key}: {cause}")
        publish({signature.name: done.stdout})
    return signature


def _archive_message(path: Path) -> str:
    return f"archive {file_digest(path)}"


def check_archive_signature(verdict: Verdict, path: Path, key: Path) -> None:
    """Add a check of the signature that lies beside an archive.

    Args:
        verdict: Where it goes.
        path: The archive.
        key: A file of public SSH keys, of which any will do.
    """
    signers = _signers(key)
    with verdict.that(LINK, path, f"is signed with {key}"):
        _require_signature(signature_of_archive(path), _archive_message(path), signers, key)


def check_signatures(verdict: Verdict, root: Path, key: Path) -> None:
    """Add checks that each suite was signed with a key, and that nothing lies there unsigned.

    Args:
        verdict: It holds the suites that matched their fingerprints.
        root: What was verified. In a project, only the folders of its suites must be signed for.
        key: A file of public SSH keys, of which any will do.
    """
    signers, covered = _signers(key), set()
    for path in verdict.evidence or [root]:
        with verdict.that(LINK, path, f"is signed with {key}", [path]):
            if path not in verdict.manifests:
                raise EvidenceError(f"{path} is no sealed suite, so no signature covers it.")
            manifest = verdict.manifests[path]
            signature = inside(path, signature_name(manifest.source.family))
            if not signature.is_file():
                raise EvidenceError(f"{path} is not signed.", _ASK)
            _require_signature(signature, manifest.suite_fingerprint_sha256, signers, key)
            covered |= {path / name for name in _suite_files(manifest)}
    if verdict.having(FAILED):
        return
    with verdict.that(LINK, root, "holds no file besides those that are signed for"):
        folders = list(verdict.manifests) if verdict.projects else [root]
        files = [
            folder / name for folder in folders for name in files_under(folder, _is_left_by_tools)
        ]
        unsigned = [path for path in files if path not in covered]
        if unsigned:
            raise EvidenceError(
                f"No signature covers {listing(unsigned, 3)}.",
                "Do not rely on them, and move them away.",
            )


def _suite_files(manifest: Manifest) -> list[str]:
    """The manifest holds the hashes of the reports, and those decide all the others."""
    family, reports = manifest.source.family, [entry.path for entry in manifest.reports]
    sealing = [manifest_name(family), signature_name(family), *view_names(family)]
    return [*sealing, *reports, *map(predictions_name, reports)]


def _is_left_by_tools(path: Path) -> bool:
    return is_litter(path) or path.name in (".git", ".gitignore")


def _signers(key: Path) -> bytes:
    require_file(key, MOST_BYTES)
    keys = re.findall(rb"(?:ssh|ecdsa|sk)-[\w@.-]+ AAAA[\w+/=]+", key.read_bytes())
    if not keys:
        raise InputError(f"{key} holds no public SSH key. Give the signer's .pub file.")
    return b"".join(b"signer %b\n" % public for public in keys)


def _require_signature(signature: Path, message: str, signers: bytes, key: Path) -> None:
    require_file(signature, MOST_BYTES)
    with scratch_folder("") as scratch:
        (allowed := scratch / "signers").write_bytes(signers)
        checking = "-Y", "verify", "-f", allowed, "-I", "signer", "-s", signature.absolute()
        if _ssh_keygen(message, *checking).returncode:
            raise EvidenceError(f"{signature} is not a signature of this evidence by {key}.", _ASK)
