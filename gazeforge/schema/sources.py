"""Which bytes a corpus was read from. A source's `family` names the method that read it."""

from typing import Annotated

from msgspec import Meta

from gazeforge.files.documents import JsonObject
from gazeforge.schema.records import Record

LAB_FAMILY = "native"  # A lab's own table, verified at the rate at which it was recorded.
COMBINED_FAMILY = "cross-dataset"
Annotators = Annotated[list[str], Meta(min_length=1)]


class PinnedSource(Record, frozen=True, kw_only=True, tag_field="type", tag="pinned"):
    """A public corpus, fetched and checked against its pin."""

    family: str
    verified_checkout: bool = True
    repository: str
    commit: str
    data_path: str
    annotators: list[str]
    families: list[str]
    manifest_fingerprint_sha256: str
    file_count: int


class FolderSource(Record, frozen=True, kw_only=True, tag_field="type", tag="folder"):
    """Files that are laid out as a public corpus is, but are not known to be the pinned ones."""

    family: str
    verified_checkout: bool = False
    annotators: Annotators
    file_count: int
    files_fingerprint_sha256: str


class Coding(Record, frozen=True):
    """How the labels that came from `annotate` were made.

    Attributes:
        plan_fingerprints_sha256: Of their plan, as it was when each excerpt was added.
        origin: "manual", or "algorithm-then-corrected".
        started_from: The detectors whose labels were corrected, and which are therefore favoured.
        coded_seconds: By annotator.
        singly_coded_seconds: Those of the consensus that only one annotator coded.
        unsettled_seconds: Those that several coded, and the consensus lacks.
    """

    plan_fingerprints_sha256: list[str]
    origin: str
    started_from: list[str]
    coded_seconds: dict[str, float]
    singly_coded_seconds: float | None = None
    unsettled_seconds: float | None = None


class TableSource(Record, frozen=True, kw_only=True, tag_field="type", tag="table"):
    """A lab's labelled table, with its specification.

    Attributes:
        source_table_fingerprint_sha256: Of the samples and labels, whatever the file's format.
        stream_fingerprints_sha256: The same for each annotator.
        source_file_sha256: Of the file, or None for a data frame.
        exports_sha256: Of the files that the table was imported from.
        specification: As the lab wrote it.
        verification_spec_fingerprint_sha256: Of the specification with its defaults filled in.
    """

    family: str = LAB_FAMILY
    annotators: Annotators
    source_table_fingerprint_sha256: str
    stream_fingerprints_sha256: dict[str, str]
    source_file_sha256: str | None
    source_file_md5: str | None = None
    source_file_size_bytes: int | None = None
    exports_sha256: list[str]
    specification: JsonObject
    specification_fingerprint_sha256: str
    verification_spec_fingerprint_sha256: str
    coding: Coding | None = None


DatasetSource = PinnedSource | FolderSource | TableSource


class CombinedSource(Record, frozen=True, kw_only=True, tag_field="type", tag="datasets"):
    """Several datasets, each held out in turn."""

    family: str = COMBINED_FAMILY
    datasets: Annotated[list[DatasetSource], Meta(min_length=2)]


Source = DatasetSource | CombinedSource


def datasets_of(source: Source) -> list[DatasetSource]:
    """Take a source apart.

    Args:
        source: Of one dataset, or of several.

    Returns:
        The source of each dataset.
    """
    return source.datasets if isinstance(source, CombinedSource) else [source]


def content_fingerprint(source: DatasetSource) -> str:
    """Identify a dataset by what it holds.

    Args:
        source: Its source.

    Returns:
        A fingerprint that saving a table again does not change.
    """
    if isinstance(source, PinnedSource):
        return source.manifest_fingerprint_sha256
    if isinstance(source, FolderSource):
        return source.files_fingerprint_sha256
    return source.source_table_fingerprint_sha256
