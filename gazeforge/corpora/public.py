"""A folder with the files of a public corpus."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import numpy as np

from gazeforge.corpora.corpus import Corpus
from gazeforge.errors import InputError, listing
from gazeforge.files.documents import JsonObject, require_file
from gazeforge.files.hashes import file_digest, fingerprint
from gazeforge.files.paths import inside
from gazeforge.files.tables.reading import seconds_to_read
from gazeforge.samples.arrays import Array
from gazeforge.samples.labels import Labels, from_codes
from gazeforge.samples.trial import Trial
from gazeforge.schema import pins, registry
from gazeforge.schema.methods import CorpusMethod
from gazeforge.schema.reports import Intake
from gazeforge.schema.settings import Settings
from gazeforge.schema.sources import FolderSource, PinnedSource
from gazeforge.work.progress import working

Content = TypeVar("Content")
MAX_FILE_BYTES = 256 * 2**20


@dataclass(frozen=True)
class Reading:
    """What a corpus's `read` returns.

    Attributes:
        trials: Each annotator's labelled trials.
        findings: What a report should say about the files, as plain JSON values.
    """

    trials: dict[str, list[Trial]]
    findings: JsonObject = field(default_factory=dict)


@dataclass(frozen=True)
class Checkout:
    """A corpus's files on disk.

    Attributes:
        corpus: Which corpus.
        files: Each file, by its POSIX path inside the folder.
        pinned: The source, if the files were checked against the pin.
    """

    corpus: CorpusMethod
    files: dict[str, Path]
    pinned: PinnedSource | None = None


def open_checkout(root: Path, corpus: CorpusMethod | None = None) -> Checkout:
    """Find a corpus's files, and check them against the pin if they were fetched.

    Args:
        root: A fetched folder, a copy of one, or a whole clone of the upstream repository.
        corpus: The corpus that it must be. Otherwise the folder tells.

    Returns:
        The files.
    """
    candidates = [corpus] if corpus else registry.all_of(CorpusMethod)
    names = corpus.name if corpus else "NAME"
    if (root / pins.UNFINISHED).exists():
        raise InputError(
            f"The fetch into {root} did not finish. Run `gazeforge fetch {names} {root}` again."
        )
    if (root / pins.MANIFEST).exists():
        selection = pins.verify_checkout(root)
        if corpus and selection.corpus.name != corpus.name:
            raise InputError(f"{root} holds {selection.corpus.name}; expected {corpus.name}.")
        wanted = pins.recordings_under(root, selection.corpus.file_patterns)
        return Checkout(
            selection.corpus, {name: root / name for name in wanted}, selection.source()
        )
    found = list(filter(None, (_unpinned(root, candidate) for candidate in candidates)))
    if len(found) > 1:
        raise InputError(
            f"{root} holds several corpora: {listing(own.corpus.name for own in found)}. Name the "
            "folder of one."
        )
    if not found:
        patterns = listing(candidate.file_patterns[0] for candidate in candidates)
        raise InputError(
            f"Found no {patterns} file under {root}. Get the recordings with "
            f"`gazeforge fetch {names} {root}`."
        )
    return found[0]


def _unpinned(root: Path, corpus: CorpusMethod) -> Checkout | None:
    if corpus.data_path and (root / corpus.data_path).is_dir():  # A clone of its repository.
        root /= corpus.data_path
    if not pins.recordings_under(root, corpus.file_patterns[:1]):
        return None
    if (root / pins.MANIFEST).exists() or (root / pins.UNFINISHED).exists():
        return open_checkout(root, corpus)
    names = pins.recordings_under(root, corpus.file_patterns)
    return Checkout(corpus, {name: inside(root, name) for name in names})


def read_each(
    corpus: CorpusMethod, paths: Sequence[Path], read: Callable[[Path], Content]
) -> list[Content]:
    """Read some files of a corpus, and name the one that is damaged.

    Args:
        corpus: The corpus.
        paths: The files. There must be some.
        read: Reads one.

    Returns:
        Their contents.
    """
    remedy = f"Get the corpus with `gazeforge fetch {corpus.name} DIR`."
    if not paths:
        raise InputError(f"The folder lacks files that {corpus.card.name} needs. {remedy}")
    contents = []
    with working("Reading", list(map(seconds_to_read, paths))) as progress:
        for path in paths:
            require_file(path, MAX_FILE_BYTES)
            try:
                contents.append(read(path))
            except (ValueError, LookupError, OSError, EOFError) as error:
                raise InputError(
                    f"{path} is no file of {corpus.card.name}: {error}. {remedy}"
                ) from None
            progress.advance()
    return contents


def labels_from(corpus: CorpusMethod, codes: Array) -> Labels:
    """Name a corpus's event codes.

    Args:
        corpus: Its `label_map` numbers the labels from 0.
        codes: The code of each sample.

    Returns:
        The labels.
    """
    if not (len(codes) and np.isin(codes, range(len(corpus.label_map))).all()):
        raise ValueError(f"expected samples with event codes 0 to {len(corpus.label_map) - 1}")
    return from_codes(codes.astype(np.int8), corpus.label_map.values())


def load_public_corpus(checkout: Checkout, settings: Settings) -> Corpus:
    """Read a public corpus.

    Args:
        checkout: Its files.
        settings: They hold the corpus's own settings.

    Returns:
        The corpus.
    """
    method = checkout.corpus
    read = registry.module_of(method).read
    reading: Reading = read(list(checkout.files.values()), **settings.parameters_of(method))
    by_annotator = {}
    for annotator, trials in sorted(reading.trials.items()):
        by_annotator[annotator] = {t.key: t for t in sorted(trials, key=lambda trial: trial.key)}
    return Corpus(
        by_annotator=by_annotator,
        excluded_labels=method.excluded_labels,
        track_loss_label=method.track_loss_label,
        classes=method.classes,
        label_map=method.label_map,
        source=checkout.pinned or _unpinned_source(checkout, list(by_annotator)),
        intake=Intake(others=reading.findings),
        methods=registry.versions_of([method.name]),
    )


def _unpinned_source(checkout: Checkout, annotators: list[str]) -> FolderSource:
    """Files count by their names where those differ, so that subfolders may be arranged anew."""
    named = {path.name: path for path in checkout.files.values()}
    files = named if len(named) == len(checkout.files) else checkout.files
    hashes = {name: file_digest(path) for name, path in files.items()}
    return FolderSource(
        family=checkout.corpus.name,
        annotators=annotators,
        file_count=len(files),
        files_fingerprint_sha256=fingerprint(hashes),
    )
