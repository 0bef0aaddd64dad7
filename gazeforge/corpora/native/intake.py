"""Taking in a labelled table as native evidence.

Columns are renamed as the specification says. Each annotator's rows are then checked on their
own: ids and labels present, no sample twice, and the rate that the timestamps show, overall and
in every trial, within the declared tolerance. Only then is the corpus called native.
"""

from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from gazeforge.corpora.corpus import Corpus, Stream
from gazeforge.corpora.native.refusals import (
    marks_of,
    refuse_confused_people,
    refuse_fractions,
    refuse_marked,
    refuse_model_labels,
    refuse_typos,
)
from gazeforge.corpora.native.spec import NativeSpec, SpecSource, read_spec
from gazeforge.errors import InputError
from gazeforge.evidence.documents import Document, require_file
from gazeforge.evidence.fingerprints import file_digest, fingerprint
from gazeforge.evidence.roles import NATIVE
from gazeforge.samples.columns import (
    ANNOTATOR,
    DATA_ORIGIN,
    GAZE,
    HASHES,
    IDS,
    LABEL,
    canonical_columns,
)
from gazeforge.samples.frames import split_trials
from gazeforge.samples.groups import group_rows, require_columns
from gazeforge.samples.labels import (
    EXCLUDED,
    as_labels,
    categorise,
    label_for_loss,
    vocabulary,
)
from gazeforge.samples.rates import measure_rate_hz, same_rate
from gazeforge.samples.trial import Trial
from gazeforge.tables.reading import MAX_FILE_BYTES, mapped, read_table

Table: TypeAlias = str | PathLike[str] | pd.DataFrame
SOLE_ANNOTATOR = "annotator"
MAX_ANNOTATORS = 100
_NEEDED = (*IDS, *GAZE)  # Labels are asked for later, so that a table's marks are seen first.
_CARD = (
    *("name", "version", "source", "license", "tracker_model", "dataset_status"),
    *("annotation_origin", "human_annotator_count", "citation"),
)
_NOT_ESTABLISHED = (
    "They do not show how a detector does on other trackers, even ones with the same rate.",
    "They do not show that manually labelled and vendor-generated events are equivalent.",
    "They do not show that learned models are better under other definitions of the events.",
    "They say nothing of tasks or populations that the corpus lacks.",
)
SYNTHETIC = "The recordings and labels are synthetic. They support no empirical claim."


def load_native_corpus(
    table: Table, specification: SpecSource, required: Collection[str] | None = None
) -> Corpus:
    """Verify a table. If `required` names some annotators, others are left out where unsound."""
    spec, written = read_spec(specification)
    frame, file_identity = _read(table, spec)
    try:
        refuse_marked(frame, spec)
        streams, unusable = _streams(frame, spec, required)
    except InputError as error:
        raise InputError(f"{table if file_identity else 'The table'}: {error}") from None
    labels = vocabulary(next(iter(stream.values())).labels for stream in streams.values())
    excluded = tuple(as_labels(spec.analysis_excluded_labels, spec.label_map).categories)
    refuse_typos(excluded, labels)
    hashes = {str(sha) for name in HASHES if name in frame for sha in frame[name].dropna().unique()}
    stream_fingerprints = {name: _fingerprint(stream.values()) for name, stream in streams.items()}
    trials = {key: trial for stream in streams.values() for key, trial in stream.items()}
    scope = (
        f"The results hold for this corpus's tracker ({spec.tracker_model}), tasks, reference "
        "labels and study population."
    )
    return Corpus(
        streams,
        excluded,
        as_labels([spec.track_loss_label or label_for_loss(labels)], spec.label_map)[0],
        card={
            **{key: getattr(spec, key) for key in _CARD},
            "notes": [spec.notes] if isinstance(spec.notes, str) else spec.notes,
        },
        source={
            "family": NATIVE,
            "annotators": list(streams),
            "source_table_fingerprint_sha256": fingerprint(stream_fingerprints),
            "stream_fingerprints_sha256": stream_fingerprints,
            "source_file_sha256": None,
            **file_identity,
            "exports_sha256": sorted(hashes),
            "specification": written,
            "specification_fingerprint_sha256": fingerprint(written),
            "verification_spec_fingerprint_sha256": fingerprint(spec.model_dump(mode="json")),
        },
        intake={**_rates(trials.values(), spec), "unusable_annotators": unusable},
        limits=(SYNTHETIC,) if spec.dataset_status == "synthetic" else (scope, *_NOT_ESTABLISHED),
        label_map=spec.label_map,
    )


def load_unspecified_corpus(path: Path) -> Corpus:
    """A human-labelled canonical table with no specification: good to train on, no evidence."""
    frame = read_table(path, canonical_columns(_NEEDED)).frame
    streams = {}
    try:
        refuse_model_labels(frame)
        for name, rows in _by_annotator(frame):
            groups = group_rows(rows, sort_by="timestamp_ms")
            streams[name] = {t.key: t for t in split_trials(groups, groups.labels(LABEL))}
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return Corpus(
        streams,
        EXCLUDED,
        label_for_loss(as_labels(frame[LABEL].array).categories),
        card={"name": path.name, "synthetic": "synthetic" in marks_of(frame, DATA_ORIGIN)},
        source={"source_file_sha256": file_digest(path)},
    )


def _read(table: Table, spec: NativeSpec) -> tuple[pd.DataFrame, Document]:
    columns = mapped(canonical_columns(_NEEDED), spec.column_map)
    if isinstance(table, pd.DataFrame):
        require_columns(table, [c.title for c in columns.values() if c.required])
        present = {name: table[c.title] for name, c in columns.items() if c.title in table}
        return pd.DataFrame(present), {}
    path = Path(table)
    require_file(path, MAX_FILE_BYTES)
    with ThreadPoolExecutor(1) as pool:  # Hash the file while it is being read.
        hashes = {f"source_file_{k}": pool.submit(file_digest, path, k) for k in ("sha256", "md5")}
        frame = read_table(path, columns).frame
    identity = {name: future.result() for name, future in hashes.items()}
    return frame, {**identity, "source_file_size_bytes": path.stat().st_size}


def _by_annotator(frame: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    if ANNOTATOR not in frame:
        yield SOLE_ANNOTATOR, frame
        return
    groups = group_rows(frame, [ANNOTATOR])
    if len(groups.first) > MAX_ANNOTATORS:
        raise InputError(f"it has {len(groups.first)} annotators; the limit is {MAX_ANNOTATORS}.")
    for name, span in zip(categorise(groups.ids()[ANNOTATOR].array), groups, strict=True):
        rows = groups.order[span]
        is_one_block = rows[-1] - rows[0] == len(rows) - 1  # Then a view saves a copy.
        yield name, frame.iloc[slice(rows[0], rows[-1] + 1) if is_one_block else rows]


def _streams(
    frame: pd.DataFrame, spec: NativeSpec, required: Collection[str] | None
) -> tuple[dict[str, Stream], list[str]]:
    require_columns(frame, [LABEL])
    streams, refusals = {}, {}
    for name, rows in _by_annotator(frame):
        try:
            streams[name] = _stream(rows, spec)
        except InputError as error:
            refusals[name] = f"annotator {name!r}, {error}" if ANNOTATOR in frame else error
    for name, refusal in refusals.items():
        if required is None or name in required or not streams:
            raise InputError(refusal)
    if not streams:
        raise InputError("it holds no samples.")
    found = len(streams) + len(refusals)
    if spec.annotation_origin != "simulated" and found > spec.human_annotator_count:
        raise InputError(
            f"it has {found} annotators, but the specification's human_annotator_count is "
            f"{spec.human_annotator_count}. Correct the count."
        )
    return streams, list(refusals)


def _stream(rows: pd.DataFrame, spec: NativeSpec) -> Stream:
    groups = group_rows(rows, sort_by="timestamp_ms")
    labels = groups.labels(LABEL, spec.label_map)
    trials = split_trials(groups, labels, sentinels=spec.missing_gaze_values)
    expected, tolerance = spec.expected_sampling_rate_hz, spec.sampling_rate_tolerance_fraction
    declared = f"the declared native rate is {expected:g} Hz, give or take {tolerance:.1%}"
    remedy = "Correct expected_sampling_rate_hz, or leave out what was recorded at another rate."
    wrong = np.array([not same_rate(trial.rate_hz, expected, tolerance) for trial in trials])
    found = (
        f"{trials[wrong.argmax()].rate_hz:.4g} Hz ({wrong.sum()} of {len(trials)} trials are off)"
    )
    groups.refuse(groups.spread(wrong), f"the timestamps show {found}, but {declared}", remedy)
    overall = measure_rate_hz(trial.timestamp_ms for trial in trials) or 0
    if not same_rate(overall, expected, tolerance):
        raise InputError(f"all timestamps together show {overall:.4g} Hz, but {declared}. {remedy}")
    refuse_confused_people(trials)
    refuse_fractions(trials)
    return {trial.key: trial for trial in trials}


def _fingerprint(trials: Iterable[Trial]) -> str:
    """The same for the same samples, whatever the file's format, row order or spelling."""
    hasher = sha256()
    for trial in trials:
        names = trial.labels.categories.tolist()
        facts = [*trial.key, trial.stimulus_type, trial.geometry, len(trial), names]
        hasher.update(fingerprint(facts).encode())
        numbers = np.array([trial.timestamp_ms, trial.x_px, trial.y_px]).round(6) + 0.0
        hasher.update(np.nan_to_num(numbers, nan=np.inf).astype("<f8").tobytes())
        hasher.update(trial.labels.codes.astype(np.int8).tobytes())
    return hasher.hexdigest()


def _rates(trials: Collection[Trial], spec: NativeSpec) -> Document:
    return {
        "expected_sampling_rate_hz": spec.expected_sampling_rate_hz,
        "observed_sampling_rate_hz": measure_rate_hz(trial.timestamp_ms for trial in trials),
        "observed_group_rates": [
            {
                "participant_id": trial.participant_id,
                "trial_id": trial.trial_id,
                "rate_hz": trial.rate_hz if len(trial) > 1 else None,
                "one_step_rate_hz": measure_rate_hz([trial.timestamp_ms], steps=1),
            }
            for trial in trials
        ],
    }
