"""The interval tables that `gazeforge annotate` writes.

They need no declarations. Times are milliseconds on the table's clock, an interval ends at its last
sample, and the rows of an excerpt cover all of it. Each excerpt carries the hash of its samples.
"""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec import Struct, field

from gazeforge.errors import InputError
from gazeforge.files.documents import require_file
from gazeforge.files.hashes import digest
from gazeforge.files.tables.columns import named
from gazeforge.files.tables.limits import MAX_FILE_BYTES
from gazeforge.files.tables.reading import read_table
from gazeforge.samples.arrays import Array
from gazeforge.samples.columns import (
    ANNOTATOR,
    DATA_ORIGIN,
    IDS,
    LABEL,
    LABEL_ORIGIN,
    PLAN,
    STARTED_FROM,
)
from gazeforge.samples.trial import Trial, describe
from gazeforge.schema.labels import clean_label
from gazeforge.schema.methods import Method

METHOD_VERSION = 2
METHOD = Method(
    name="coded-excerpts",
    version=METHOD_VERSION,
    changes={
        2: (
            "A consensus takes in the excerpts on which all agree, and those that one annotator "
            "coded. It is refused where the labels that it settled have changed, and so is a copy "
            "of an annotator's file."
        )
    },
    shown_by_replay=(2,),
)

SAMPLES_HASH = "samples_sha256"
FINISHED, PARTLY_CODED = "finished", "partly coded"
MARKS = (PLAN, LABEL_ORIGIN, STARTED_FROM)  # These go on into the sample table.
_REQUIRED = (
    *IDS,
    "start_ms",
    "end_ms",
    LABEL,
    "excerpt",
    "status",
    SAMPLES_HASH,
    PLAN,
    LABEL_ORIGIN,
)
_TIMES = ("begun_at", "saved_at")
COLUMNS = (*_REQUIRED, STARTED_FROM, "settled_by", DATA_ORIGIN, ANNOTATOR, *_TIMES, "settles")
_OF_AN_EVENT = ("start_ms", "end_ms", LABEL, "settles")
SLACK_MS = 0.001


class CodedEvent(Struct, frozen=True, array_like=True):
    """One row of a table.

    Attributes:
        settles: In a consensus, what the annotators had called these samples.
        notes: What a lab wrote into columns of its own.
    """

    start_ms: float
    end_ms: float
    event_label: str
    settles: str = ""
    notes: dict[str, str] = field(default_factory=dict)

    def rows_in(self, timestamp_ms: Array) -> slice:
        """Find its samples.

        Args:
            timestamp_ms: The times of its excerpt's.

        Returns:
            Their rows.
        """
        return _rows_between(timestamp_ms, self.start_ms, self.end_ms)


class CodedExcerpt(Struct, frozen=True, kw_only=True):
    """One excerpt's rows, and the columns that they have in common.

    Attributes:
        excerpt: Its number in the plan.
        annotator_id: Whose labels these are. Empty in rows from release 0.2.
        begun_at: When they were first edited, as `time_stamp` writes it. Empty in those rows too.
        saved_at: When they were last edited.
    """

    participant_id: str
    trial_id: str
    excerpt: str
    status: str
    samples_sha256: str
    plan_sha256: str
    label_origin: str
    started_from: str = ""
    settled_by: str = ""
    data_origin: str = ""
    annotator_id: str = ""
    begun_at: str = ""
    saved_at: str = ""
    events: list[CodedEvent]

    @property
    def key(self) -> tuple[str, str]:
        """The same in every file that has labels for these samples."""
        return self.excerpt, self.samples_sha256

    @property
    def is_finished(self) -> bool:
        """Whether its annotator has said so."""
        return clean_label(self.status) == FINISHED

    def labels_on(self, timestamp_ms: Array) -> Array:
        """Label its samples.

        Args:
            timestamp_ms: Their times.

        Returns:
            A label for each, as text.
        """
        first = np.searchsorted(timestamp_ms, [e.start_ms - SLACK_MS for e in self.events])
        stop = np.searchsorted(timestamp_ms, [e.end_ms + SLACK_MS for e in self.events])
        labels = [event.event_label for event in self.events]
        is_tiled = np.array_equal([*first, len(timestamp_ms)], [0, *stop])
        if not (is_tiled and (stop > first).all() and all(labels)):
            raise InputError(
                f"the rows of excerpt {self.excerpt} do not give each of its samples one label. "
                "Undo what was changed in them by hand."
            )
        return np.repeat(np.array(labels, dtype=object), stop - first)

    def table_rows(self, added_columns: Sequence[str]) -> Iterator[list[object]]:
        """Lay it out for its file.

        Args:
            added_columns: The lab's own, which follow `COLUMNS`.

        Yields:
            The cells of each event.
        """
        for event in self.events:
            cells = [getattr(event if name in _OF_AN_EVENT else self, name) for name in COLUMNS]
            yield [*cells, *(event.notes.get(name, "") for name in added_columns)]


class CodedTable(NamedTuple):
    """What a file holds: its excerpts, and the headers of the columns that a lab has added."""

    excerpts: list[CodedExcerpt]
    added_columns: list[str]


def time_stamp(moment: datetime | None = None) -> str:
    """Write a time so that later ones sort after it.

    Args:
        moment: By default now. One without a time zone is in UTC.

    Returns:
        The time in UTC and ISO 8601.
    """
    moment = moment or datetime.now(UTC)
    return f"{moment.astimezone(UTC) if moment.tzinfo else moment:%Y-%m-%dT%H:%M:%S.%fZ}"


def samples_hash(excerpt: Trial) -> str:
    """Identify some samples, however a table stores them.

    Args:
        excerpt: A stretch of a trial.

    Returns:
        The SHA-256 of their times and gaze, to a thousandth.
    """
    # The odd offset keeps values with few decimals away from the edges of rounding.
    numbers = np.array([excerpt.timestamp_ms, excerpt.x_px, excerpt.y_px]) * 1000 + 0.4321987
    return digest(np.floor(np.nan_to_num(numbers, nan=-1e15)).astype("<i8").tobytes())


def _rows_between(timestamp_ms: Array, start_ms: float, end_ms: float) -> slice:
    return slice(*np.searchsorted(timestamp_ms, [start_ms - SLACK_MS, end_ms + SLACK_MS]).tolist())


def rows_of(trial: Trial, start_ms: float, end_ms: float, sha256: str) -> slice:
    """Find an excerpt, and refuse samples that have changed since it was planned.

    Args:
        trial: Its trial.
        start_ms: The time of its first sample.
        end_ms: That of its last.
        sha256: The hash that they had.

    Returns:
        Its rows.
    """
    rows = _rows_between(trial.timestamp_ms, start_ms, end_ms)
    if samples_hash(trial.excerpt(rows)) != sha256:
        raise InputError(
            f"{describe(trial.key)}, from {start_ms:g} to {end_ms:g} ms, has other samples than "
            "were coded. Go back to the exports and import options that the plan was made from."
        )
    return rows


def is_coded_excerpts(path: Path) -> bool:
    """Recognise such a table.

    Args:
        path: Any interval table.

    Returns:
        Whether it has the hashes of its samples.
    """
    require_file(path, MAX_FILE_BYTES)
    with path.open("rb") as file:
        head = file.read(4096).replace(b"\0", b"").lower()
    return SAMPLES_HASH.encode() in head


def read_excerpts(path: Path) -> CodedTable:
    """Read such a table.

    Args:
        path: The file.

    Returns:
        All that it holds.
    """
    columns = {
        name: named(name, numeric=name.endswith("_ms"), required=name in _REQUIRED)
        for name in COLUMNS
    }
    frame = read_table(path, columns, others=True).frame.sort_values("start_ms", kind="stable")
    untimed = frame.index[frame[["start_ms", "end_ms"]].isna().any(axis=1)]
    if len(untimed):
        raise InputError(f"{path}, row {untimed[0]}: it lacks a time. Mend or remove that row.")
    added = [name for name in frame if name not in COLUMNS]
    by_excerpt: dict[str, list[dict[str, str]]] = {}
    for row in frame.astype(object).fillna("").to_dict("records"):
        by_excerpt.setdefault(row["excerpt"], []).append(row)
    return CodedTable([_excerpt(rows, added) for rows in by_excerpt.values()], added)


def _excerpt(rows: Sequence[dict[str, str]], added_columns: Iterable[str]) -> CodedExcerpt:
    events = [
        CodedEvent(
            float(row["start_ms"]),
            float(row["end_ms"]),
            clean_label(row[LABEL]),
            row.get("settles", ""),
            {name: row[name] for name in added_columns if row[name]},
        )
        for row in rows
    ]
    common = {name: rows[0].get(name, "") for name in COLUMNS if name not in _OF_AN_EVENT}
    for name in _TIMES:  # A spreadsheet may have written them in its own way.
        try:
            common[name] = time_stamp(datetime.fromisoformat(common[name]))
        except (ValueError, OverflowError):
            common[name] = ""
    return CodedExcerpt(**common, events=events)
