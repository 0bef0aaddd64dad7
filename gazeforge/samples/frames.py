"""From the canonical table to trials, and back."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from gazeforge.errors import InputError
from gazeforge.samples.arrays import Array
from gazeforge.samples.columns import ANNOTATOR, GAZE, IDS, LABEL, RATE
from gazeforge.samples.geometry import GEOMETRY_COLUMNS, Geometry
from gazeforge.samples.groups import Groups, require_columns
from gazeforge.samples.labels import Labels, categorise, from_codes, join_labels
from gazeforge.samples.trial import Trial, TrialKey

OFF_ANY_SCREEN_PX = 1e6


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
        categorise(heads[name].array).tolist() if name in frame else [np.nan] * len(heads)
        for name in (*groups.columns[:2], "stimulus_type")
    )
    scored = groups.numbers("scored") == 1 if "scored" in frame else None
    return [
        Trial(
            str(participants[index]),
            str(trial_ids[index]),
            clock[span],
            x[span],
            y[span],
            float(rates[index]),
            geometries[index],
            None if pd.isna(stimuli[index]) else str(stimuli[index]),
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
    unknown = np.isnan(np.sum(per_trial, axis=0))
    if unknown.all():
        return [None] * len(unknown)
    groups.refuse(
        groups.spread(unknown),
        "geometry is missing, though other trials have it",
        "Pixels cannot be mixed with degrees: give it for every trial, or for none.",
    )
    width_per_distance = np.divide(per_trial[2], per_trial[4])
    groups.refuse(
        groups.spread((width_per_distance < 0.1) | (width_per_distance > 5)),
        "the screen would be under 6 or over 136 degrees wide",
        "Give the screen's size and the viewing distance in the same unit.",
    )
    return list(map(Geometry, *per_trial))


def per_row(trials: Sequence[Trial], values: Sequence[object]) -> pd.Categorical:
    """One piece of text per trial, repeated for each of its rows."""
    return categorise(list(values)).repeat([len(trial) for trial in trials])


def labels_on(trials: Sequence[Trial], labelled: Mapping[TrialKey, Trial]) -> Labels:
    """An annotator's labels for each row of these trials, missing in those they did not code."""
    return join_labels(
        [labelled[t.key].labels if t.key in labelled else _blank(len(t)) for t in trials]
    )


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
        columns[LABEL] = join_labels([trial.labels for trial in trials])
    if all(trial.geometry for trial in trials):
        geometry = np.repeat(np.array([t.geometry for t in trials]), list(map(len, trials)), axis=0)
        columns.update(zip(GEOMETRY_COLUMNS, geometry.T, strict=True))
    return pd.DataFrame(columns, copy=False)


def with_plain_text(frame: pd.DataFrame) -> pd.DataFrame:
    """Categoricals as ordinary text columns, which users can edit and compare freely."""
    return frame.astype(dict.fromkeys(frame.select_dtypes("category"), "str"))


def stack(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Tables end to end, with categorical text kept so. Absent columns count as missing."""
    if len(tables) == 1:
        return tables[0]
    text = list(dict.fromkeys(name for table in tables for name in table.select_dtypes("category")))
    rest = [table.drop(columns=text, errors="ignore") for table in tables]
    joined = {
        name: join_labels([t[name].array if name in t else _blank(len(t)) for t in tables])
        for name in text
    }
    return pd.concat(rest, ignore_index=True).assign(**joined)


def distinct_samples(frame: pd.DataFrame) -> pd.DataFrame:
    """A long table repeats its gaze for each annotator. Keep each trial's first annotator."""
    if ANNOTATOR not in frame:
        return frame
    first = frame.groupby(list(IDS), observed=True, dropna=False)[ANNOTATOR].transform("first")
    return frame[(frame[ANNOTATOR] == first) | first.isna()]


def _blank(rows: int) -> Labels:
    return from_codes(np.full(rows, -1), [])
