"""Taking in a lab's labelled table as evidence at its recorded rate.

Columns are renamed as the specification says. Each annotator's rows are then checked on their
own: ids and labels present, no sample twice, and the rate that the timestamps show, overall and
in every trial, within the declared tolerance. Only then does a report call the rate verified.
"""

import io
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from msgspec import structs

from gazeforge.corpora import refusals
from gazeforge.corpora.coding_record import coding_record
from gazeforge.corpora.corpus import Corpus, LabelledData, LabelledTrials
from gazeforge.corpora.majority import MAJORITY
from gazeforge.errors import InputError, counted, listing, located
from gazeforge.files.documents import JsonObject, require_file
from gazeforge.files.hashes import file_digest, fingerprint
from gazeforge.files.paths import AnyPath
from gazeforge.files.tables.columns import mapped
from gazeforge.files.tables.limits import MAX_FILE_BYTES
from gazeforge.files.tables.reading import read_table, seconds_to_read
from gazeforge.files.tables.writing import write_parquet
from gazeforge.samples.coded_spans import with_long_blanks_uncoded
from gazeforge.samples.columns import (
    ANNOTATOR,
    DATA_ORIGIN,
    EYE,
    GAZE,
    HASHES,
    IDS,
    IMPORT_METHODS,
    LABEL,
    LABEL_ORIGIN,
    PLAN,
    sample_columns,
)
from gazeforge.samples.frames import split_trials
from gazeforge.samples.groups import group_rows, group_samples, require_columns
from gazeforge.samples.labels import among, as_labels, categorise, vocabulary
from gazeforge.samples.marks import (
    EYES,
    import_versions,
    marks_of,
    refuse_model_labels,
    refuse_vendor_labels,
)
from gazeforge.samples.rates import measure_rate_hz, same_rate
from gazeforge.samples.screens import screens_of
from gazeforge.samples.totals import refuse_totals_row
from gazeforge.samples.trial import Trial
from gazeforge.samples.units import require_pixels
from gazeforge.schema.labels import CONSENSUS, EXCLUDED, SOLE_ANNOTATOR, UNCODED
from gazeforge.schema.methods import Method
from gazeforge.schema.reports import Intake, TrialRate
from gazeforge.schema.sources import TableSource
from gazeforge.schema.specs import (
    SYNTHETIC,
    Specification,
    SpecSource,
    parse_spec,
    read_spec,
)
from gazeforge.work.progress import working

METHOD_VERSION = 2
METHOD = Method(
    name="native",
    version=METHOD_VERSION,
    changes={
        2: (
            "It takes over a second of 'undefined' as uncoded and runs at (0, 0) as lost, and "
            "refuses misspelled labels, near copies of a recording, single rows out of order and "
            "gaze that is not in pixels."
        )
    },
    shown_by_replay=(2,),
)

Table: TypeAlias = AnyPath | pd.DataFrame
MAX_ANNOTATORS = 100
_NEEDED = (*IDS, *GAZE)  # Labels are asked for later, so that a table's marks are seen first.


class _File(NamedTuple):
    """The file that a table came from. A data frame has none."""

    sha256: str | None = None
    md5: str | None = None
    size_bytes: int | None = None


def load_lab_corpus(
    table: Table, specification: SpecSource, required: Collection[str] | None = None
) -> Corpus:
    """Verify a lab's table.

    Args:
        table: A file or a data frame with labelled samples.
        specification: Its `spec.json`, or the keys and values of one.
        required: The annotators whose rows must be sound. Others are left out where theirs are
            not. With None, everyone's must be.

    Returns:
        The corpus.
    """
    reading_s = (
        len(table) / 5e6 if isinstance(table, pd.DataFrame) else seconds_to_read(Path(table))
    )
    with working("Reading", [2 * reading_s]):  # Checking takes as long again.
        return _load(table, specification, required)


def _load(table: Table, specification: SpecSource, required: Collection[str] | None) -> Corpus:
    spec, written = read_spec(specification)
    frame, file = _read(table, spec)
    with located(table if file.sha256 else "The table"):
        refusals.refuse_marked(frame, spec)
        if IMPORT_METHODS not in frame:
            refuse_totals_row(frame)
        if required != ():  # A replay may be given a table without the trials that nobody coded.
            _require_everyone(frame, spec.participant_count)
        by_annotator, unusable = _sound_annotators(frame, spec, required)
        refusals.refuse_confused_people(_each_once(by_annotator).values())
        if IMPORT_METHODS not in frame:  # Otherwise the import has seen to the units.
            require_pixels(frame)

    def mapped_labels(names: Collection[str]) -> tuple[str, ...]:
        return tuple(as_labels(list(names), spec.label_map).categories)

    labels = vocabulary(next(iter(trials.values())).labels for trials in by_annotator.values())
    excluded, classes = mapped_labels(spec.analysis_excluded_labels), mapped_labels(spec.classes)
    refusals.refuse_typos(excluded, labels)
    if classes:
        refusals.refuse_undeclared(labels, classes + excluded)
    else:
        with located(table if file.sha256 else "The table"):
            refusals.refuse_misspelled(labels)
    return Corpus(
        **_apart(by_annotator, frame),
        excluded_labels=excluded,
        track_loss_label=spec.track_loss_label and mapped_labels([spec.track_loss_label])[0],
        classes=classes,
        label_map=spec.label_map,
        source=_source(frame, file, by_annotator, spec, written),
        intake=_intake(by_annotator, spec, unusable, _of_coded_trials(frame)),
        methods={METHOD.name: METHOD.version, **import_versions(frame)},
    )


def load_training_table(path: Path) -> tuple[LabelledData, bool]:
    """Read a human-labelled table that has no specification: good to train on, but no evidence.

    Args:
        path: A sample table.

    Returns:
        The labelled recordings, and whether they are synthetic.
    """
    frame = read_table(path, sample_columns(_NEEDED)).frame
    by_annotator = {}
    with located(path):
        refuse_model_labels(frame)
        for name, rows in _rows_by_annotator(frame):
            groups = group_samples(rows)
            by_annotator[name] = _coded(split_trials(groups, groups.labels(LABEL)), rows)
    data = LabelledData(**_apart(by_annotator, frame), excluded_labels=EXCLUDED)
    return data, SYNTHETIC in marks_of(frame, DATA_ORIGIN)


def analysed_part(table: Path, specifications: Iterable[JsonObject]) -> bytes:
    """Cut a table down to what can be passed on with its reports.

    Its other columns, and the names of the files that it came from, may say who was recorded.

    Args:
        table: A lab's.
        specifications: Those that it was analysed under.

    Returns:
        A Parquet file of the columns that an analysis reads, without the trials that nobody coded.
    """
    columns: dict[str, pd.Series] = {}
    for written in specifications:
        spec = parse_spec(written)
        frame = _of_coded_trials(_read(table, spec)[0])
        headers = {name: header for header, name in spec.column_map.items()}
        columns |= {headers.get(name, name): frame[name] for name in frame}
    kept = pd.DataFrame(dict(sorted(columns.items())))
    for name in kept.select_dtypes("category"):
        kept[name] = kept[name].astype("str")  # A category would keep the values of dropped rows.
    file = io.BytesIO()
    write_parquet(kept, file)
    return file.getvalue()


def _of_coded_trials(frame: pd.DataFrame) -> pd.DataFrame:
    if ANNOTATOR in frame and LABEL in frame and frame[ANNOTATOR].isna().any():
        return frame[frame[ANNOTATOR].notna() | ~among(as_labels(frame[LABEL].array), [UNCODED])]
    return frame


def _apart(streams: dict[str, LabelledTrials], frame: pd.DataFrame) -> dict[str, Any]:
    """The fields of `LabelledData` that tell annotators from their consensus."""
    by_annotator = dict(streams)
    is_settled = CONSENSUS in marks_of(frame, LABEL_ORIGIN) and len(streams) > 1
    consensus = by_annotator.pop(CONSENSUS, None) if is_settled else None
    return {"by_annotator": by_annotator, "consensus": consensus}


def _read(table: Table, spec: Specification) -> tuple[pd.DataFrame, _File]:
    refuse_vendor_labels(spec.column_map)
    columns = mapped(sample_columns(_NEEDED), spec.column_map)
    if isinstance(table, pd.DataFrame):
        require_columns(table, [column.title for column in columns.values() if column.required])
        present = {name: table[c.title] for name, c in columns.items() if c.title in table}
        return pd.DataFrame(present), _File()
    path = Path(table)
    require_file(path, MAX_FILE_BYTES)
    with ThreadPoolExecutor(1) as pool:  # Hash the file while it is being read.
        sha, md5 = pool.submit(file_digest, path), pool.submit(file_digest, path, "md5")
        frame = read_table(path, columns).frame
    return frame, _File(sha.result(), md5.result(), path.stat().st_size)


def _require_everyone(frame: pd.DataFrame, stated: int | None) -> None:
    people = list(categorise(frame["participant_id"].array).categories)
    if stated is not None and stated != len(people):
        raise InputError(
            f"it has {counted(len(people), 'participant')} ({listing(people, 6)}), but the "
            f"specification's participant_count is {stated}. Add the recordings that are missing, "
            "say who is who with the import's --participant-pattern, or correct the count."
        )


def _rows_by_annotator(frame: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    if ANNOTATOR not in frame:
        yield SOLE_ANNOTATOR, frame
        return
    frame = _of_coded_trials(frame)
    groups = group_rows(frame, [ANNOTATOR])
    if len(groups.first) > MAX_ANNOTATORS:
        raise InputError(f"it has {len(groups.first)} annotators; the limit is {MAX_ANNOTATORS}.")
    for name, span in zip(categorise(groups.ids()[ANNOTATOR].array), groups, strict=True):
        rows = groups.order[span]
        is_one_block = rows[-1] - rows[0] == len(rows) - 1  # Then a view saves a copy.
        yield name, frame.iloc[slice(rows[0], rows[-1] + 1) if is_one_block else rows]


def _sound_annotators(
    frame: pd.DataFrame, spec: Specification, required: Collection[str] | None
) -> tuple[dict[str, LabelledTrials], list[str]]:
    """The trials of each annotator whose rows are sound, and the names of the others."""
    require_columns(frame, [LABEL])
    sound, refused = {}, {}
    for name, rows in _rows_by_annotator(frame):
        try:
            sound[name] = _checked_trials(rows, spec)
        except InputError as error:
            refused[name] = f"annotator {name!r}, {error}" if ANNOTATOR in frame else str(error)
    needed = [
        name for name in refused if required is None or {name, MAJORITY} & {*required} or not sound
    ]
    if needed:
        raise InputError(refused[needed[0]])
    if not sound:
        raise InputError("it holds no samples.")
    found = len(_apart(sound, frame)["by_annotator"]) + len(refused)
    if spec.annotation_origin != "simulated" and found > spec.human_annotator_count:
        raise InputError(
            f"it has {found} annotators, but the specification's human_annotator_count is "
            f"{spec.human_annotator_count}. Correct the count."
        )
    return sound, list(refused)


def _checked_trials(rows: pd.DataFrame, spec: Specification) -> LabelledTrials:
    groups = group_samples(rows)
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
    overall = _overall_rate_hz(trials) or 0
    if not same_rate(overall, expected, tolerance):
        raise InputError(f"all timestamps together show {overall:.4g} Hz, but {declared}. {remedy}")
    return _coded(trials, rows)


def _overall_rate_hz(trials: Collection[Trial]) -> float | None:
    if any(trial.is_uneven for trial in trials):
        return sum(map(len, trials)) / sum(len(trial) / trial.rate_hz for trial in trials)
    return measure_rate_hz(trial.timestamp_ms for trial in trials)


def _coded(trials: Iterable[Trial], table: pd.DataFrame) -> LabelledTrials:
    if import_versions(table[:1]).get("interval-tables", 1) == 1:  # Later ones mark the spans.
        trials = map(with_long_blanks_uncoded, trials)
    coded = {trial.key: trial for trial in trials if not among(trial.labels, [UNCODED]).all()}
    if not coded:
        raise InputError(f"every sample is {UNCODED}. Label some, or use `gazeforge detect`.")
    return coded


def _each_once(by_annotator: dict[str, LabelledTrials]) -> LabelledTrials:
    trials: LabelledTrials = {}
    for own in by_annotator.values():
        trials |= own
    return trials


def _source(
    frame: pd.DataFrame,
    file: _File,
    by_annotator: dict[str, LabelledTrials],
    spec: Specification,
    written: JsonObject,
) -> TableSource:
    fingerprints = {name: _fingerprint(trials.values()) for name, trials in by_annotator.items()}
    with_defaults = structs.asdict(spec)
    del with_defaults["participant_count"]  # It only refuses, so it is not part of what was done.
    return TableSource(
        annotators=list(_apart(by_annotator, frame)["by_annotator"]),
        source_table_fingerprint_sha256=fingerprint(fingerprints),
        stream_fingerprints_sha256=fingerprints,
        source_file_sha256=file.sha256,
        source_file_md5=file.md5,
        source_file_size_bytes=file.size_bytes,
        exports_sha256=sorted(set().union(*(marks_of(frame, column) for column in HASHES))),
        specification=written,
        specification_fingerprint_sha256=fingerprint(written),
        verification_spec_fingerprint_sha256=fingerprint(with_defaults),
        coding=coding_record(frame, **_apart(by_annotator, frame)) if PLAN in frame else None,
    )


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


def _intake(
    by_annotator: dict[str, LabelledTrials],
    spec: Specification,
    unusable: list[str],
    frame: pd.DataFrame,
) -> Intake:
    trials = _each_once(by_annotator)
    rates = [
        TrialRate(
            *trial.key,
            rate_hz=trial.rate_hz if len(trial) > 1 else None,
            one_step_rate_hz=measure_rate_hz([trial.timestamp_ms], steps=1),
        )
        for trial in trials.values()
    ]
    return Intake(
        expected_sampling_rate_hz=spec.expected_sampling_rate_hz,
        observed_sampling_rate_hz=_overall_rate_hz(trials.values()),
        observed_group_rates=rates,
        unusable_annotators=unusable,
        eyes=sorted(marks_of(frame, EYE) & {*EYES}) or None,
        screens=screens_of(frame) or None,
        uneven_clock=any(trial.is_uneven for trial in trials.values()) or None,
    )
