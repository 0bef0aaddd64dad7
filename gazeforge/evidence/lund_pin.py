"""The pinned Lund2013 source: its inventory, and the manifest that a fetched folder carries.

A manifest's bytes follow from the inventory and the selection alone, so it cannot vouch for
itself, and a clone without the recordings still knows what their folder must hash to.
"""

import csv
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

from gazeforge.errors import EvidenceError, InputError, listing
from gazeforge.evidence.documents import Document, json_bytes, read_json, well_formed
from gazeforge.evidence.fingerprints import digest, dvc_folder_hash, git_blob_sha, stamped
from gazeforge.evidence.paths import files_under, inside

REPOSITORY = "richardandersson/EyeMovementDetectorEvaluation"
COMMIT = "3e12416ab3fd6254c81811cf03f8e5d67c5d7129"
DATA_PATH = "annotated_data/data used in the article"
ANNOTATORS = ("MN", "RA")
FAMILIES = ("dots", "img", "video")
MANIFEST = "_gazeforge_source_manifest.json"
UNFINISHED = (
    "_gazeforge_fetch_unfinished"  # Keeps half a fetch from passing as a folder of one's own.
)
REFETCH = "Run `gazeforge lund2013-fetch --overwrite` on the folder."


class PinnedFile(NamedTuple):
    path: str
    size_bytes: int
    git_blob_sha: str
    md5: str

    def mismatch(self, content: bytes) -> str | None:
        """How some bytes differ from this file, or None if they are the file."""
        if len(content) != self.size_bytes:
            return f"expected a size of {self.size_bytes} bytes, found {len(content)}"
        if (found := git_blob_sha(content)) != self.git_blob_sha:
            return f"expected Git blob SHA {self.git_blob_sha[:12]}, found {found[:12]}"
        return None

    def mismatch_at(self, path: Path) -> str | None:
        if not path.is_file():
            return "it is missing"
        with path.open("rb") as file:
            return self.mismatch(file.read(2 * self.size_bytes))


@cache
def inventory() -> tuple[PinnedFile, ...]:
    lines = Path(__file__).with_name("lund2013_inventory.csv").read_text("ascii").splitlines()
    return tuple(PinnedFile(p, int(size), sha, md5) for p, size, sha, md5 in csv.reader(lines[1:]))


def mat_files(folder: Path) -> list[str]:
    """The MAT files under a folder, without hidden ones, such as the shadows that macOS adds."""
    paths = files_under(folder)
    return [path for path in paths if path.lower().endswith(".mat") and "/." not in f"/{path}"]


@dataclass(frozen=True)
class Selection:
    """The annotators and stimulus families of a checkout."""

    annotators: tuple[str, ...] = ANNOTATORS
    families: tuple[str, ...] = FAMILIES

    @classmethod
    def of(cls, annotators: Iterable[str], families: Iterable[str]) -> Self:
        return cls(_choose(annotators, ANNOTATORS), _choose(families, FAMILIES))

    @property
    def files(self) -> list[PinnedFile]:
        endings = tuple(f"_{annotator}.mat" for annotator in self.annotators)
        return [
            file
            for file in inventory()
            if file.path.startswith(self.families) and file.path.endswith(endings)
        ]

    @cache  # noqa: B019 (there are only 21 selections)
    def manifest(self) -> Document:
        body = {
            "format_version": 1,
            "repository": REPOSITORY,
            "commit": COMMIT,
            "data_path": DATA_PATH,
            "annotators": list(self.annotators),
            "families": list(self.families),
            "files": [file._asdict() for file in self.files],
        }
        return stamped(body, "manifest_fingerprint_sha256")

    def summary(self) -> Document:
        """What a report says about a source that matched this selection."""
        manifest = dict(self.manifest())
        del manifest["format_version"]
        count = len(manifest.pop("files"))
        return {"family": "lund2013", "verified_checkout": True, **manifest, "file_count": count}

    def dvc_record(self) -> tuple[str, int]:
        """DVC's hash of the fetched folder, and its size."""
        manifest = json_bytes(self.manifest())
        md5s = {MANIFEST: digest(manifest, "md5"), **{file.path: file.md5 for file in self.files}}
        return dvc_folder_hash(md5s), len(manifest) + sum(file.size_bytes for file in self.files)

    def strangers(self, folder: Path) -> list[str]:
        """MAT files in the folder that are not part of this selection."""
        return sorted(set(mat_files(folder)) - {file.path for file in self.files})


def _choose(wanted: Iterable[str], known: tuple[str, ...]) -> tuple[str, ...]:
    names = {name.strip().lower() for name in wanted}
    chosen = tuple(name for name in known if name.lower() in names)
    if not chosen or len(chosen) < len(names):
        raise InputError(f"Choose from {listing(known)}; found {listing(sorted(names))}.")
    return chosen


def verify_checkout(folder: Path) -> Selection:
    """Check a fetched folder against the inventory in both directions."""
    path = inside(folder, MANIFEST)
    manifest = read_json(path)
    with well_formed(path):
        selection = Selection.of(manifest["annotators"], manifest["families"])
    if manifest != selection.manifest():
        raise EvidenceError(f"{path} was edited: it does not describe the pinned files. {REFETCH}")
    for file in selection.files:
        if cause := file.mismatch_at(inside(folder, file.path)):
            raise EvidenceError(f"{folder / file.path} is not the pinned file: {cause}. {REFETCH}")
    if extra := selection.strangers(folder):
        raise EvidenceError(
            f"{folder} holds extra MAT files that its manifest does not list: {listing(extra)}. "
            "Move them out of the folder."
        )
    return selection
