"""The predictions file: one row per held-out sample, from which every score follows.

Scores are computed from this table and from nothing else, both when a report is built and when it
is checked.
"""

import io
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
import orjson
import pandas as pd
from pyarrow import ArrowException, parquet

from gazeforge.detectors.interface import Labelling
from gazeforge.detectors.timed_events import TimedEvents
from gazeforge.errors import EvidenceError
from gazeforge.files.tables.writing import write_parquet
from gazeforge.metrics.bootstrap import Bootstrap
from gazeforge.metrics.segmentation import Timeline
from gazeforge.samples.arrays import Array, changes, runs
from gazeforge.samples.columns import IDS, RATE
from gazeforge.samples.labels import as_labels, categorise
from gazeforge.samples.uneven import are_uneven, gap_factors
from gazeforge.schema.settings import Settings
from gazeforge.work.progress import working

# Columns are named by one of these, then a model or annotator, and for probabilities a class.
PREDICTION, PROBABILITY, ANNOTATION = "prediction:", "probability:", "label:"
EVENTS = "events:"
_EVENTS_CELL = msgspec.json.Decoder(list[tuple[str, float, float]])
SCORED_PER_S = 4e6  # About so many labels are scored in a second.
MAX_STORED_VALUES = 2_000_000_000


def prefixed_columns(table: pd.DataFrame, prefix: str) -> dict[str, pd.Series]:
    """Select columns.

    Args:
        table: A predictions table.
        prefix: How their names start.

    Returns:
        The columns, by the rest of their names.
    """
    return {name.removeprefix(prefix): table[name] for name in table if name.startswith(prefix)}


def answer_columns(model: str, answer: Labelling) -> dict[str, object]:
    """Put a labelling into a table.

    Args:
        model: Whose it is.
        answer: The labelling.

    Returns:
        Its columns. Events in continuous time stand as JSON in the row where they start.
    """
    columns: dict[str, object] = {PREDICTION + model: answer.labels}
    for label, probability in answer.probabilities.items():
        columns[f"{PROBABILITY}{model}:{label}"] = probability
    if events := answer.events:
        times_ms = events.start_ms.tolist(), events.end_ms.tolist()
        listed = list(zip(events.labels.tolist(), *times_ms, strict=True))
        first, stop = runs(changes(events.row))
        cells = np.full(len(answer.labels), None)
        cells[events.row[first]] = [
            orjson.dumps(listed[start:end]).decode() for start, end in zip(first, stop, strict=True)
        ]
        columns[EVENTS + model] = categorise(cells, str)
    return columns


def stored_answer(rows: pd.DataFrame, model: str) -> Labelling:
    """Take a labelling out of a table, as the inverse of `answer_columns`.

    Args:
        rows: Those of one condition.
        model: Whose labelling.

    Returns:
        The labelling.
    """
    columns = prefixed_columns(rows, f"{PROBABILITY}{model}:")
    probabilities = {label: column.to_numpy() for label, column in columns.items()}
    has_events = EVENTS + model in rows and rows[EVENTS + model].notna().any()
    events = _stored_events(rows[EVENTS + model]) if has_events else None
    return Labelling(rows[PREDICTION + model].array, probabilities, events)


def _stored_events(column: pd.Series) -> TimedEvents:
    rows = np.flatnonzero(column.notna())
    try:
        cells = [_EVENTS_CELL.decode(cell) for cell in column.iloc[rows]]
    except msgspec.DecodeError as error:
        raise EvidenceError(f"A predictions file has a damaged {column.name}: {error}.") from None
    listed = list(chain.from_iterable(cells))
    times_ms = np.array([event[1:] for event in listed]).reshape(-1, 2).T
    labels = as_labels([event[0] for event in listed])
    return TimedEvents(np.repeat(rows, list(map(len, cells))), labels, *times_ms)


def encode_table(table: pd.DataFrame) -> bytes:
    """Store a predictions table.

    Args:
        table: The table.

    Returns:
        The bytes of its file.
    """
    buffer = io.BytesIO()
    with working("Writing", [table.size / 50e6]):
        write_parquet(table, buffer)
    return buffer.getvalue()


def decode_table(source: Path | bytes) -> pd.DataFrame:
    """Read a predictions table.

    Args:
        source: Its file, or the bytes of that.

    Returns:
        The table, with categorical text.
    """
    stream = io.BytesIO(source) if isinstance(source, bytes) else source
    try:
        with parquet.ParquetFile(stream) as file:
            if file.metadata.num_rows * file.metadata.num_columns > MAX_STORED_VALUES:
                raise OSError(f"it is past the limit of {MAX_STORED_VALUES:,} values")
            table = file.read().to_pandas(ignore_metadata=True)
    except (ArrowException, OSError) as error:
        raise EvidenceError(f"A predictions file cannot be read: {error}.") from None
    text = table.select_dtypes(exclude=["number", "bool"])
    return table.assign(**{name: categorise(table[name].array) for name in text})


@dataclass(frozen=True)
class TableLayout:
    """How a predictions table's rows fall into trials, and its trials into participants.

    Attributes:
        timeline: When each row starts and ends.
        trials: The first row of each trial.
        bootstrap: The draws of participants.
    """

    timeline: Timeline
    trials: pd.DataFrame
    bootstrap: Bootstrap

    @classmethod
    def of(cls, table: pd.DataFrame, settings: Settings) -> Self:
        """Lay a table out.

        Args:
            table: The rows of one condition.
            settings: The analysis's.

        Returns:
            The layout.
        """
        starts = np.logical_or(*(changes(table[name].array.codes) for name in IDS))
        trials = table.iloc[np.flatnonzero(starts)]
        timeline = Timeline.of(
            np.cumsum(starts, dtype=np.int32) - 1,
            table["timestamp_ms"].to_numpy(),
            trials[RATE].to_numpy(),
            gap_factors(settings.scoring.max_gap_factor, are_uneven(trials)),
        )
        participant = categorise(trials["participant_id"].array).codes.astype(int)
        draws = Bootstrap(participant, settings.scoring.bootstrap_resamples, settings.split.seed)
        return cls(timeline, trials, draws)

    def stimuli(self) -> tuple[Array, list[str]]:
        """The number of each trial's stimulus type (-1 for none), and the types' names."""
        types = categorise(self.trials["stimulus_type"].array)
        return types.codes.astype(int), types.categories.tolist()
