"""The canonical sample table, and the way from it to trials and back."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from gazeforge.errors import InputError, listing
from gazeforge.samples.arrays import Array, changes, runs
from gazeforge.samples.geometry import GEOMETRY_COLUMNS, Geometry
from gazeforge.samples.labels import Labels, as_labels, categorise, join_labels
from gazeforge.samples.rates import measure_rate_hz, require_milliseconds
from gazeforge.samples.trial import Trial

IDS = ("participant_id", "trial_id")
GAZE = ("timestamp_ms", "x_px", "y_px")
LABEL, ANNOTATOR, RATE = "event_label", "annotator_id", "sampling_rate_hz"
# Columns by which a table says that it is no native, human-labelled recording.
RESAMPLED, LABEL_ORIGIN, DATA_ORIGIN = "resampled_from_hz", "label_origin", "data_origin"
MODEL_LABELLED = "model-labelled"
OFF_ANY_SCREEN_PX = 1e6


@dataclass(frozen=True)
class Groups:
    """A table's rows, trial by trial. Rows are named by the table's index in messages."""

    frame: pd.DataFrame
    columns: tuple[str, ...]
    order: Array  # Row positions, with trials sorted by their ids.
    first: Array  # Where each trial starts in `order`.
    stop: Array

    def __iter__(self) -> Iterator[slice]:
        return map(slice, self.first, self.stop)

    def numbers(self, column: str) -> Array:
        try:
            return self.frame[column].to_numpy(dtype=float, na_value=np.nan)[self.order]
        except (TypeError, ValueError) as error:
            raise InputError(f"The column {column} must hold numbers: {error}.") from None

    def labels(self, column: str, label_map: Mapping[str, str] | None = None) -> Labels:
        labels = as_labels(self.frame[column].array[self.order], label_map)
        self.refuse(
            labels.codes < 0, f"{column} is missing", "Label every sample, if only as 'undefined'."
        )
        return labels

    def spread(self, per_trial: Array) -> Array:
        return np.repeat(per_trial, self.stop - self.first)

    def ids(self) -> pd.DataFrame:
        return self.frame[list(self.columns)].iloc[self.order[self.first]].reset_index(drop=True)

    def refuse(self, bad: Array, problem: str, remedy: str) -> None:
        """If any row is bad, name the first such trial and its bad rows."""
        if not bad.any():
            return
        trial = int(np.searchsorted(self.first, bad.argmax(), side="right")) - 1
        span = slice(self.first[trial], self.stop[trial])
        rows = self.order[span][bad[span]]
        place = _name_rows(self.frame, rows, self.columns)
        raise InputError(f"{place}: {problem}. {remedy}")

    def timestamps(self, column: str = "timestamp_ms") -> Array:
        """The clock of all trials, checked to run forward inside each."""
        clock = self.numbers(column)
        self.refuse(~np.isfinite(clock), f"{column} is missing", "Give every sample its time.")
        steps = np.append(1.0, np.diff(clock))[: len(clock)]
        steps[self.first] = 1
        self.refuse(
            (steps == 0) | np.roll(steps == 0, -1),
            f"duplicate {column}, which must be strictly increasing",
            "Remove repeated rows, or give each recording its own trial_id.",
        )
        self.refuse(
            steps < 0, f"{column} must be strictly increasing, but falls", "Sort the rows by time."
        )
        return clock

    def rates_hz(self, clock: Array, declared_hz: float | None = None) -> Array:
        """Each trial's rate: as declared, else from the table's rate column, else measured."""
        sample = (clock[span][:1000] for span, _ in zip(self, range(20), strict=False))
        overall = measure_rate_hz(sample)
        require_milliseconds(overall, "timestamp_ms")
        if declared_hz is not None:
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
    return f"{''.join(known)}row{'s' * (len(rows) > 1)} {listing(frame.index[rows[:5]])}{more}"


def require_columns(frame: pd.DataFrame, columns: Iterable[str]) -> None:
    if missing := [column for column in columns if column not in frame]:
        raise InputError(
            f"The table lacks the columns {listing(missing)}; it has {listing(frame.columns, 20)}. "
            "Add or rename them."
        )


def group_rows(
    frame: pd.DataFrame, columns: Sequence[str] = IDS, sort_by: str | None = None
) -> Groups:
    """Group by ids, compared as text. Rows keep their order unless `sort_by` names a column."""
    require_columns(frame, [*columns, *filter(None, [sort_by])])
    key = np.zeros(len(frame), dtype=np.int64)
    for column in columns:
        ids = categorise(frame[column].array)
        if (blank := np.flatnonzero(ids.codes < 0)).size:
            place = _name_rows(frame, blank, columns)
            raise InputError(f"{place}: {column} is missing. Fill it in on every row.")
        key = key * len(ids.categories) + ids.codes
    order = np.argsort(key, kind="stable")
    starts = changes(key[order])
    groups = Groups(frame, tuple(columns), order, *runs(starts))
    if sort_by and np.any((np.diff(times := groups.numbers(sort_by)) < 0) & ~starts[1:]):
        return replace(groups, order=order[np.lexsort((times, key[order]))])
    return groups


def mask_loss(x: Array, y: Array, sentinels: Collection[float] = ()) -> tuple[Array, Array]:
    """Blank both coordinates wherever either is missing, absurd or a declared code for loss.

    The codes 0, 1 and -1 are real positions too, so they count only in both coordinates at once.
    """
    lost = ~((np.abs(x) < OFF_ANY_SCREEN_PX) & (np.abs(y) < OFF_ANY_SCREEN_PX))
    for code in sentinels:
        lost |= (x == code) & (y == code) if abs(code) <= 1 else (x == code) | (y == code)
    return np.where(lost, np.nan, x), np.where(lost, np.nan, y)


def split_trials(
    groups: Groups,
    labels: Labels = None,
    *,
    rate_hz: float | None = None,
    sentinels: Collection[float] = (),
) -> list[Trial]:
    """Check a grouped sample table and cut it into trials."""
    frame = groups.frame
    require_columns(frame, GAZE)
    if frame.empty:
        raise InputError("The table holds no samples.")
    clock = groups.timestamps()
    x, y = mask_loss(groups.numbers("x_px"), groups.numbers("y_px"), sentinels)
    rates, geometries = groups.rates_hz(clock, rate_hz), _geometries(groups)
    heads = frame.iloc[groups.order[groups.first]]
    participants, trial_ids, stimuli = (
        categorise(heads[name].array).tolist() if name in frame else [None] * len(heads)
        for name in (*groups.columns[:2], "stimulus_type")
    )
    scored = groups.numbers("scored") == 1 if "scored" in frame else None
    return [
        Trial(
            participants[index],
            trial_ids[index],
            clock[span],
            x[span],
            y[span],
            float(rates[index]),
            geometries[index],
            stimuli[index] if isinstance(stimuli[index], str) else None,
            None if labels is None else labels[span],
            None if scored is None else scored[span],
        )
        for index, span in enumerate(groups)
    ]


def _geometries(groups: Groups) -> Sequence[Geometry | None]:
    if not all(column in groups.frame for column in GEOMETRY_COLUMNS):
        return [None] * len(groups.first)
    per_trial = []
    for column in GEOMETRY_COLUMNS:
        values = groups.numbers(column)
        usual = groups.spread(values[groups.first])
        groups.refuse(
            ((values != usual) & ~(np.isnan(values) & np.isnan(usual)))
            | (values <= 0)
            | np.isinf(values),
            f"{column} is not one positive value throughout the trial",
            "Geometry must be invariant inside a trial.",
        )
        per_trial.append(values[groups.first].tolist())
    return [None if np.isnan(row).any() else Geometry(*row) for row in zip(*per_trial, strict=True)]


def per_row(trials: Sequence[Trial], values: Sequence[object]) -> pd.Categorical:
    """One piece of text per trial, repeated for each of its rows."""
    return categorise(list(values)).repeat([len(trial) for trial in trials])


def timeline_columns(trials: Sequence[Trial]) -> dict[str, object]:
    """The columns that say which sample each row is."""
    columns: dict[str, object] = {
        name: per_row(trials, [getattr(trial, name) for trial in trials])
        for name in (*IDS, "stimulus_type")
    }
    columns["timestamp_ms"] = np.concatenate([trial.timestamp_ms for trial in trials])
    columns[RATE] = np.repeat([trial.rate_hz for trial in trials], [len(t) for t in trials])
    return columns


def to_frame(trials: Sequence[Trial]) -> pd.DataFrame:
    """The canonical table of some trials."""
    columns = timeline_columns(trials)
    if not any(trial.stimulus_type for trial in trials):
        del columns["stimulus_type"]
    for name in ("x_px", "y_px", "scored"):
        if getattr(trials[0], name) is not None:
            columns[name] = np.concatenate([getattr(trial, name) for trial in trials])
    if trials[0].labels is not None:
        columns[LABEL] = join_labels([trial.labels for trial in trials]).remove_unused_categories()
    if all(trial.geometry for trial in trials):
        geometry = np.repeat(np.array([t.geometry for t in trials]), list(map(len, trials)), axis=0)
        columns.update(zip(GEOMETRY_COLUMNS, geometry.T, strict=True))
    return pd.DataFrame(columns, copy=False)


def with_plain_text(frame: pd.DataFrame) -> pd.DataFrame:
    """Categoricals as ordinary text columns, which users can edit and compare freely."""
    return frame.astype(dict.fromkeys(frame.select_dtypes("category"), "str"))
