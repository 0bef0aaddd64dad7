"""The samples behind a plan."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gazeforge.errors import InputError, located
from gazeforge.files.tables.reading import read_table
from gazeforge.readers.coded_excerpts import rows_of
from gazeforge.samples.arrays import Array
from gazeforge.samples.columns import DATA_ORIGIN, GAZE, IDS, LABEL, VENDOR_EVENT, sample_columns
from gazeforge.samples.frames import distinct_samples, split_trials
from gazeforge.samples.groups import group_rows
from gazeforge.samples.marks import marks_of
from gazeforge.samples.trial import Trial, describe
from gazeforge.schema.plans import Excerpt
from gazeforge.schema.specs import SYNTHETIC

CONTEXT_MS = 2000  # Shown to either side of an excerpt.


def read_recordings(path: Path) -> tuple[list[Trial], str | None]:
    """Read a sample table, and none of the labels that it may have.

    Args:
        path: The table.

    Returns:
        Its trials, and "synthetic" if they are simulated.
    """
    if not path.is_file():
        raise InputError(
            f"{path} is not here. In a project, get it with `dvc pull` or `dvc repro import`; "
            "or name the table."
        )
    columns = sample_columns((*IDS, *GAZE))
    frame = read_table(path, {k: v for k, v in columns.items() if k not in (LABEL, VENDOR_EVENT)})
    with located(path):
        trials = split_trials(group_rows(distinct_samples(frame.frame)))
    return trials, SYNTHETIC if SYNTHETIC in marks_of(frame.frame, DATA_ORIGIN) else None


@dataclass(frozen=True)
class Shown:
    """An excerpt with its context.

    Attributes:
        excerpt: As planned.
        samples: Those of the excerpt and the context.
        rows: Where the excerpt lies in them.
    """

    excerpt: Excerpt
    samples: Trial
    rows: slice

    @property
    def timestamp_ms(self) -> Array:
        """The times of the excerpt's own samples."""
        return self.samples.timestamp_ms[self.rows]


def cut_out(excerpts: Iterable[Excerpt], trials: Sequence[Trial]) -> list[Shown]:
    """Find excerpts in the recordings.

    Args:
        excerpts: Some of a plan's.
        trials: The recordings. Nothing of them is kept but copies of what is shown.

    Returns:
        Each with its context.
    """
    by_key, shown = {trial.key: trial for trial in trials}, []
    for excerpt in excerpts:
        key = excerpt.participant_id, excerpt.trial_id
        if key not in by_key:
            raise InputError(f"it lacks {describe(key)} of the plan. Name the plan's own table.")
        trial = by_key[key].unlabelled()
        rows = rows_of(trial, excerpt.start_ms, excerpt.end_ms, excerpt.samples_sha256)
        reach_ms = [excerpt.start_ms - CONTEXT_MS, excerpt.end_ms + CONTEXT_MS]
        first, stop = np.searchsorted(trial.timestamp_ms, reach_ms).tolist()
        samples = deepcopy(trial.excerpt(slice(first, stop)))
        shown.append(Shown(excerpt, samples, slice(rows.start - first, rows.stop - first)))
    return shown
