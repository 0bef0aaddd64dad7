"""A folder of Lund2013 files, as a table or as a corpus."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from gazeforge.corpora.corpus import Corpus, Stream
from gazeforge.corpora.lund2013.mat import EVENT_CODES, FILE_NAME, MatFile, read_mat
from gazeforge.display import Displayed
from gazeforge.errors import InputError, listing
from gazeforge.evidence import lund_pin
from gazeforge.evidence.documents import Document
from gazeforge.evidence.fingerprints import file_digest, fingerprint
from gazeforge.evidence.paths import inside
from gazeforge.evidence.roles import LUND
from gazeforge.samples.columns import ANNOTATOR, GAZE, IDS, LABEL, RATE
from gazeforge.samples.frames import per_row, to_frame, with_plain_text
from gazeforge.samples.labels import EXCLUDED
from gazeforge.samples.rates import same_rate

CARD = {
    "name": "Lund2013",
    "version": lund_pin.COMMIT[:7],
    "source": f"https://github.com/{lund_pin.REPOSITORY}",
    "license": "GPL-3.0",
    "dataset_status": "empirical",
    "annotation_origin": "expert-manual",
    "citation": (
        "Andersson et al. (2017). One algorithm to rule them all? An evaluation and discussion "
        "of ten eye movement event-detection algorithms."
    ),
    "notes": [
        "A participant is the two digits of a file's prefix, so TH20 and TL20 are one person.",
        "Upstream keeps a 75-sample correction of MN's labels for UH29_img_Europe outside the "
        "pinned folder. It is not applied.",
    ],
}
LIMITS = (
    "The results describe one high-rate laboratory tracker, two annotators, and people who viewed "
    "images, moving dots and videos.",
    "They establish no validity for a GP3 or any other device. That takes expert-labelled "
    "recordings made on the device.",
)
_UNPINNED = "The folder had no source manifest, so its files are not known to be the pinned ones."


@dataclass(frozen=True, repr=False)
class Gaze(Displayed):
    """A canonical table. `sampling_rate_hz` is its commonest rate; `data` has each trial's."""

    data: pd.DataFrame
    sampling_rate_hz: float
    metadata: Document

    def _frames(self) -> dict[str, Any]:
        shown = [*IDS, *GAZE, LABEL]
        title = f"{len(self.data):,} samples at {self.sampling_rate_hz:g} Hz"
        return {title: self.data[shown].head()}


def load_lund2013_mat(
    path: str | PathLike[str], *, trust_declared_rate: bool = False, zero_is_missing: bool = True
) -> Gaze:
    """Read one labelled recording. Gaze at exactly (0, 0) is lost, unless told otherwise."""
    file = read_mat(
        Path(path), trust_declared_rate=trust_declared_rate, zero_is_missing=zero_is_missing
    )
    return _gaze([file])


def load_lund2013_directory(
    root: str | PathLike[str], annotator: str = "RA", *, trust_declared_rate: bool = False
) -> Gaze:
    """Read all of one annotator's recordings into one table."""
    files, _ = _read_folder(Path(root), trust_declared_rate)
    if not (chosen := [file for file in files if file.annotator == annotator.upper()]):
        found = listing(sorted({file.annotator for file in files}))
        raise InputError(f"{root} has no files labelled by {annotator!r}. Choose from {found}.")
    return _gaze(chosen)


def load_lund_corpus(root: Path, *, trust_declared_rate: bool = False) -> Corpus:
    files, source = _read_folder(root, trust_declared_rate)
    streams: dict[str, Stream] = {}
    for file in files:
        streams.setdefault(file.annotator, {})[file.trial.key] = file.trial
    return Corpus(
        streams,
        EXCLUDED,
        track_loss_label="blink",
        card={**CARD, "human_annotator_count": len(streams)},
        source=source,
        intake=_findings(files),
        limits=LIMITS if source["verified_checkout"] else (*LIMITS, _UNPINNED),
        label_map={str(code): name for code, name in enumerate(EVENT_CODES)},
    )


def _read_folder(root: Path, trust_declared_rate: bool) -> tuple[list[MatFile], Document]:
    if (root / lund_pin.DATA_PATH).is_dir():  # A whole clone of the upstream repository.
        root /= lund_pin.DATA_PATH
    if (root / lund_pin.UNFINISHED).exists():
        raise InputError(
            f"The fetch into {root} did not finish. Run `gazeforge lund2013-fetch` again."
        )
    pinned = lund_pin.verify_checkout(root) if (root / lund_pin.MANIFEST).exists() else None
    paths: dict[str, Path] = {}
    for path in (inside(root, name) for name in lund_pin.mat_files(root)):
        if FILE_NAME.fullmatch(path.name) and paths.setdefault(path.name, path) != path:
            raise InputError(f"{path} and {paths[path.name]} are one recording. Remove one.")
    if not paths:
        raise InputError(
            f"Found no *_labelled_*.mat file under {root}. Get the recordings with "
            f"`gazeforge lund2013-fetch {root}`."
        )
    files = [read_mat(path, trust_declared_rate=trust_declared_rate) for path in paths.values()]
    files.sort(key=lambda file: (file.annotator, file.trial.key))
    if pinned:
        return files, pinned.summary()
    return files, {
        "family": LUND,
        "verified_checkout": False,
        "annotators": sorted({file.annotator for file in files}),
        "file_count": len(files),
        "files_fingerprint_sha256": fingerprint({n: file_digest(p) for n, p in paths.items()}),
    }


def _findings(files: Sequence[MatFile]) -> Document:
    disputed = {
        file.trial.trial_id: {
            "declared_rate_hz": file.declared_rate_hz,
            "clock_rate_hz": round(file.clock_rate_hz, 1),
            "used_rate_hz": file.trial.rate_hz,
        }
        for file in files
        if file.clock_rate_hz and not same_rate(file.clock_rate_hz, file.declared_rate_hz)
    }
    padding = {file.name: file.padding_rows for file in files if file.padding_rows}
    return {"clock_disagreements": disputed, "padding_rows_dropped": padding}


def _gaze(files: Sequence[MatFile]) -> Gaze:
    trials = [file.trial for file in files]
    data = to_frame(trials)
    data[ANNOTATOR] = per_row(trials, [file.annotator for file in files])
    data["source_file"] = per_row(trials, [file.name for file in files])
    rate_hz = float(data[RATE].mode().iloc[0])
    return Gaze(with_plain_text(data), rate_hz, _findings(files))
