"""A table's rows, trial by trial, with refusals that name the participant, trial and rows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np
import pandas as pd

from gazeforge.errors import InputError, listing
from gazeforge.samples.arrays import Array, changes, runs
from gazeforge.samples.columns import IDS, RATE
from gazeforge.samples.labels import Labels, among, as_labels, categorise
from gazeforge.samples.rates import measure_rate_hz, require_milliseconds, require_near
from gazeforge.samples.trial import Trial

SHUFFLED_SHARE = 0.05  # Of the steps, in which time falls.


@dataclass(frozen=True)
class Groups:
    """A table's rows, trial by trial. Iterating gives each trial's span of `order`.

    Attributes:
        frame: The table. Messages name rows by its index.
        columns: Those that identify a trial.
        order: Row positions, with trials sorted by their ids. Columns are returned in this order.
        first: Where each trial starts in `order`.
        stop: Where the next one starts.
    """

    frame: pd.DataFrame
    columns: tuple[str, ...]
    order: Array
    first: Array
    stop: Array

    def __iter__(self) -> Iterator[slice]:
        return map(slice, self.first, self.stop)

    @cached_property
    def rows(self) -> Array | slice:
        """`order`, or a slice that copies nothing if the table is in order already."""
        return self.order if (self.order[1:] < self.order[:-1]).any() else slice(None)

    def numbers(self, column: str) -> Array:
        """Read a numeric column.

        Args:
            column: Its name.

        Returns:
            Floats, NaN where a cell is empty.
        """
        try:
            return self.frame[column].to_numpy(dtype=float, na_value=np.nan)[self.rows]
        except (TypeError, ValueError) as error:
            raise InputError(f"The column {column} must hold numbers: {error}.") from None

    def labels(self, column: str, label_map: Mapping[str, str] | None = None) -> Labels:
        """Read a column of labels, and refuse a missing one.

        Args:
            column: Its name.
            label_map: From the table's codes to labels.

        Returns:
            The cleaned labels.
        """
        require_columns(self.frame, [column])
        labels = as_labels(self.frame[column].array, label_map)[self.rows]
        self.refuse(
            (labels.codes < 0) | among(labels, ("na", "n/a", "#n/a", "nan", "null")),
            f"{column} is missing",
            "Label every sample, or write 'uncoded' where nobody looked at it.",
        )
        return labels

    def spread(self, per_trial: Array) -> Array:
        """Repeat values for each row.

        Args:
            per_trial: One value for each trial.

        Returns:
            One value for each row.
        """
        return np.repeat(per_trial, self.stop - self.first)

    def ids(self) -> pd.DataFrame:
        """The identifying columns, with one row for each trial."""
        return self.frame[list(self.columns)].iloc[self.order[self.first]].reset_index(drop=True)

    def spans(self) -> dict[tuple[str, ...], slice]:
        """Each trial's span of `order`, by its ids."""
        return dict(zip(self.ids().itertuples(index=False, name=None), self, strict=True))

    def key_of(self, trial: Trial) -> tuple[str, ...]:
        """Find a trial in `spans`, whether or not the table names participants.

        Args:
            trial: A trial from elsewhere.

        Returns:
            Its key there.
        """
        return trial.key[-len(self.columns) :]

    def refuse(self, bad: Array, problem: str, remedy: str) -> None:
        """If any row is bad, name the first such trial and its bad rows.

        Args:
            bad: True for each bad row.
            problem: What is wrong with them.
            remedy: What to do.
        """
        if not bad.any():
            return
        trial = int(np.searchsorted(self.first, bad.argmax(), side="right")) - 1
        span = slice(self.first[trial], self.stop[trial])
        rows = self.order[span][bad[span]]
        place = _name_rows(self.frame, rows, self.columns)
        raise InputError(f"{place}: {problem}. {remedy}")

    def timestamps(self, column: str = "timestamp_ms") -> Array:
        """Read the clock, and refuse one that does not run forward inside each trial.

        Args:
            column: Its name.

        Returns:
            Each row's time.
        """
        clock = self.numbers(column)
        self.refuse(~np.isfinite(clock), f"{column} is missing", "Give every sample its time.")
        stands, falls = np.zeros((2, len(clock)), dtype=bool)
        stands[1:], falls[1:] = clock[1:] == clock[:-1], clock[1:] < clock[:-1]
        stands[self.first] = falls[self.first] = False
        self.refuse(
            stands | np.roll(stands, -1),
            f"duplicate {column}, which must be strictly increasing",
            "Remove repeated rows, or give each recording its own trial_id.",
        )
        self.refuse(
            falls | np.roll(falls, -1),
            f"{column} must be strictly increasing, but falls",
            "If the times are right, sort the rows by them.",
        )
        return clock

    def rates_hz(self, clock: Array, declared_hz: float | None = None) -> Array:
        """Find each trial's rate.

        Args:
            clock: Each row's time in milliseconds.
            declared_hz: A rate that the user gave.

        Returns:
            The declared rate, else that of the table's rate column, else the measured one.
        """
        sample = [clock[span][:1000] for span in islice(self, 20)]  # Enough to show a wrong unit.
        overall = measure_rate_hz(sample)
        require_milliseconds(overall, "timestamp_ms")
        if declared_hz is not None:
            require_near(declared_hz, sample)
            rates = np.full(len(self.first), float(declared_hz))
        elif RATE in self.frame:
            rates = self.numbers(RATE)[self.first]
        else:
            rates = np.array([measure_rate_hz([clock[span]]) or overall or 0 for span in self])
        if not np.all(np.isfinite(rates) & (rates > 0)):
            raise InputError(f"The rate is unknown or not positive. Give {RATE}, such as 60.")
        return rates


def _name_rows(frame: pd.DataFrame, rows: Array, columns: Sequence[str]) -> str:
    ids = [(column.removesuffix("_id"), frame[column].iloc[rows[0]]) for column in columns]
    known = [f"{name} {str(value)!r}, " for name, value in ids if not pd.isna(value)]
    more = f" and {len(rows) - 5} more" if len(rows) > 5 else ""
    noun = "rows" if len(rows) > 1 else "row"
    return f"{''.join(known)}{noun} {listing(frame.index[rows[:5]])}{more}"


def require_columns(frame: pd.DataFrame, columns: Iterable[str]) -> None:
    """Refuse a table that lacks some columns.

    Args:
        frame: The table.
        columns: Their names.
    """
    if not isinstance(frame, pd.DataFrame) or not frame.columns.is_unique:
        raise InputError("Expected a pandas data frame in which each column has its own name.")
    missing = [column for column in columns if column not in frame]
    if missing:
        raise InputError(
            f"The table lacks the columns {listing(missing)}; it has {listing(frame.columns, 20)}. "
            "Add or rename them."
        )


def group_rows(
    frame: pd.DataFrame, columns: Sequence[str] = IDS, sort_by: str | None = None
) -> Groups:
    """Group a table's rows by ids, which are compared as text.

    Args:
        frame: The table.
        columns: Those that identify a trial.
        sort_by: A column to sort each trial by. Otherwise rows keep their order.

    Returns:
        The groups.
    """
    columns = [columns] if isinstance(columns, str) else columns
    require_columns(frame, [*columns, sort_by] if sort_by else columns)
    codes = []
    for column in columns:
        codes.append(categorise(frame[column].array).codes)
        blank = np.flatnonzero(codes[-1] < 0)
        if blank.size:
            place = _name_rows(frame, blank, columns)
            raise InputError(f"{place}: {column} is missing. Fill it in on every row.")
    codes = codes or [np.zeros(len(frame), dtype=np.int8)]
    order, starts = _sorted_rows(codes)
    groups = Groups(frame, tuple(columns), order, *runs(starts))
    if sort_by:
        times = groups.numbers(sort_by)
        if np.any((times[1:] < times[:-1]) & ~starts[1:]):
            return replace(groups, order=order[np.lexsort((times, np.cumsum(starts)))])
    return groups


def _sorted_rows(codes: Sequence[Array]) -> tuple[Array, Array]:
    """The stable order of rows by their ids, and where in it each trial starts.

    A trial's rows nearly always stand together, so it is these runs that are sorted.
    """
    first, stop = runs(np.logical_or.reduce([changes(own) for own in codes]))
    by_ids = np.lexsort([own[first] for own in reversed(codes)])
    first, lengths = first[by_ids], (stop - first)[by_ids]
    places = np.cumsum(lengths) - lengths
    order = np.arange(len(codes[0]), dtype=np.int32)
    order += np.repeat((first - places).astype(np.int32), lengths)
    starts = np.zeros(len(order), dtype=bool)
    starts[places] = np.logical_or.reduce([changes(own[first]) for own in codes])
    return order, starts


def group_samples(frame: pd.DataFrame, columns: Sequence[str] = IDS) -> Groups:
    """Group a sample table whose rows may have been shuffled, or sorted by something else.

    Args:
        frame: The table.
        columns: Those that identify a trial.

    Returns:
        The groups, sorted by time. If only a few rows are out of order, the fault may as well be
        the clock's, so they are left for `timestamps` to refuse.
    """
    require_columns(frame, ["timestamp_ms"])
    groups = group_rows(frame, columns)
    clock = groups.numbers("timestamp_ms")
    falls = clock[1:] < clock[:-1]
    falls[groups.first[1:] - 1] = False
    if falls.sum() > SHUFFLED_SHARE * len(falls):
        return group_rows(frame, columns, sort_by="timestamp_ms")
    return groups


def group_by_trial(frame: pd.DataFrame, trials: Sequence[Trial], sort_by: str) -> Groups:
    """Group a table that refers to known trials.

    Args:
        frame: The table. It needs no `participant_id` unless trial ids repeat.
        trials: The known trials.
        sort_by: A column to sort each trial by.

    Returns:
        The groups.
    """
    if "participant_id" in frame:
        return group_rows(frame, IDS, sort_by)
    if len({trial.trial_id for trial in trials}) < len(trials):
        raise InputError("several participants share a trial_id, so it needs participant_id too.")
    return group_rows(frame, ["trial_id"], sort_by)
