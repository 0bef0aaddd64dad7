"""The predictions file: one row per held-out sample, from which every score follows.

Scores are computed from this table and from nothing else, both when a report is built and when it
is checked.
"""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from pyarrow import ArrowException, parquet

from gazeforge.errors import EvidenceError
from gazeforge.evidence.protocol import Protocol
from gazeforge.metrics.segmentation import Timeline
from gazeforge.metrics.uncertainty import Bootstrap
from gazeforge.samples.arrays import Array, changes
from gazeforge.samples.columns import IDS, RATE
from gazeforge.samples.labels import Labels, categorise
from gazeforge.tables.writing import write_parquet

PREDICTION, PROBABILITY, ANNOTATION = "prediction:", "probability:", "label:"
MAX_STORED_VALUES = 2_000_000_000


def prefixed_columns(table: pd.DataFrame, prefix: str) -> dict[str, pd.Series]:
    return {name.removeprefix(prefix): table[name] for name in table if name.startswith(prefix)}


def encode_table(table: pd.DataFrame) -> bytes:
    write_parquet(table, buffer := io.BytesIO())
    return buffer.getvalue()


def decode_table(source: Path | bytes) -> pd.DataFrame:
    try:
        with parquet.ParquetFile(
            io.BytesIO(source) if isinstance(source, bytes) else source
        ) as file:
            if file.metadata.num_rows * file.metadata.num_columns > MAX_STORED_VALUES:
                raise OSError(f"it is past the limit of {MAX_STORED_VALUES:,} values")
            table = file.read().to_pandas(ignore_metadata=True)
    except (ArrowException, OSError) as error:
        raise EvidenceError(f"A predictions file cannot be read: {error}.") from None
    text = table.select_dtypes(exclude=["number", "bool"])
    return table.assign(**{name: categorise(table[name].array) for name in text})


@dataclass(frozen=True)
class Layout:
    """How a table's rows fall into trials, and its trials into participants."""

    timeline: Timeline
    trials: pd.DataFrame  # The first row of each.

    @classmethod
    def of(cls, table: pd.DataFrame, protocol: Protocol) -> Self:
        starts = np.logical_or(*(changes(table[name].array.codes) for name in IDS))
        trials = table.iloc[np.flatnonzero(starts)]
        timeline = Timeline.of(
            np.cumsum(starts, dtype=np.int32) - 1,
            table["timestamp_ms"].to_numpy(),
            trials[RATE].to_numpy(),
            protocol.max_gap_factor,
        )
        return cls(timeline, trials)

    def groups(self, column: str) -> tuple[Array, list[str]]:
        """Each trial's group number under a text column (-1 for none), and the groups' names."""
        values: Labels = categorise(self.trials[column].array)
        return values.codes.astype(int), values.categories.tolist()

    def bootstrap(self, protocol: Protocol) -> Bootstrap:
        participant, _ = self.groups("participant_id")
        return Bootstrap(participant, protocol.bootstrap_resamples, protocol.seed)
