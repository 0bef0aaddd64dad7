"""From the sample table to trials, and back."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from gazeforge.errors import InputError
from gazeforge.samples.arrays import Array
from gazeforge.samples.columns import (
    ANGLES,
    ANNOTATOR,
    CLOCK_KIND,
    GAZE,
    IDS,
    LABEL,
    RATE,
    UNEVEN,
    VENDOR_EVENT,
)
from gazeforge.samples.geometry import GEOMETRY_COLUMNS, Geometry, angles_of, ideal_camera
from gazeforge.samples.groups import Groups, require_columns
from gazeforge.samples.labels import Labels, as_labels, categorise, from_codes, join_labels
from gazeforge.samples.loss_codes import mask_loss
from gazeforge.samples.trial import Trial, TrialKey, describe
from gazeforge.samples.uneven import are_uneven, mean_rate_hz
from gazeforge.schema.labels import UNCODED

MOST_STRETCH = 1.5  # 1280x1024 pixels on a 16:9 screen are stretched by 1.42.


def split_trials(
    groups: Groups,
    labels: Labels = None,
    *,
    rate_hz: float | None = None,
    sentinels: Collection[float] = (),
) -> list[Trial]:
    """Check a sample table and cut it into trials.

    Args:
        groups: Its rows, by participant and trial.
        labels: A label for each row, in the order of the groups.
        rate_hz: The rate, if it is not to be measured.
        sentinels: Coordinates that mean lost gaze.

    Returns:
        The trials, sorted by their ids.
    """
    frame = groups.frame
    require_columns(frame, GAZE)
    if frame.empty:
        raise InputError("The table holds no samples.")
    clock = groups.timestamps()
    x, y = mask_loss(groups.numbers("x_px"), groups.numbers("y_px"), sentinels)
    rates, geometries = groups.rates_hz(clock, rate_hz), _geometries(groups)
    heads = frame.iloc[groups.order[groups.first]]
    participants, trial_ids = (categorise(heads[name].array).tolist() for name in groups.columns)
    stimuli = [np.nan] * len(heads)
    if "stimulus_type" in frame:
        stimuli = categorise(heads["stimulus_type"].array).tolist()
    scored = groups.numbers("scored") == 1 if "scored" in frame else None
    vendor = as_labels(frame[VENDOR_EVENT].array)[groups.rows] if VENDOR_EVENT in frame else None
    trials = [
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
            None if vendor is None else vendor[span],
        )
        for index, span in enumerate(groups)
    ]
    trials = [_uneven(t) if flag else t for t, flag in zip(trials, are_uneven(heads), strict=True)]
    if geometries[0] is None and all(name in frame for name in ANGLES):
        angles_deg = np.array([groups.numbers(name) for name in ANGLES])
        trials = [
            _by_angles(t, angles_deg[:, span]) for t, span in zip(trials, groups, strict=True)
        ]
    return trials


def _uneven(trial: Trial) -> Trial:
    return replace(trial, rate_hz=mean_rate_hz(trial.timestamp_ms) or trial.rate_hz, is_uneven=True)


def _by_angles(trial: Trial, angles_deg: Array) -> Trial:
    if np.isnan(angles_deg).all() and not trial.lost.all():
        raise InputError(
            f"{describe(trial.key)} has no {ANGLES[0]}, though the table has that column. Give "
            "angles for every trial, or for none."
        )
    image_px = np.array([trial.x_px, trial.y_px])
    camera, (x, y) = ideal_camera(image_px, angles_deg)
    return replace(trial, x_px=x, y_px=y, geometry=camera, image_px=image_px)


def _geometries(groups: Groups) -> Sequence[Geometry | None]:
    if not all(column in groups.frame for column in GEOMETRY_COLUMNS):
        return [None] * len(groups.first)
    per_trial = []
    for column in GEOMETRY_COLUMNS:
        values = groups.numbers(column)
        least, most = (how.reduceat(values, groups.first) for how in (np.minimum, np.maximum))
        if not ((least == most) & (least > 0) & (most < np.inf)).all():
            usual = groups.spread(values[groups.first])
            differs = (values != usual) & ~(np.isnan(values) & np.isnan(usual))
            groups.refuse(
                differs | (values <= 0) | np.isinf(values),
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
    geometries = list(map(Geometry, *per_trial))
    width_per_distance = np.array(
        [screen.screen_width_physical / screen.view_distance_physical for screen in geometries]
    )
    groups.refuse(
        groups.spread((width_per_distance < 0.1) | (width_per_distance > 5)),
        "the screen would be under 6 or over 136 degrees wide",
        "Give the screen's size and the viewing distance in the same unit.",
    )
    width_px, height_px, width, height, _ = np.array(per_trial)
    stretch = (width / width_px) / (height / height_px)
    groups.refuse(
        groups.spread(np.maximum(stretch, 1 / stretch) > MOST_STRETCH),
        "the screen has one shape in pixels and quite another in size",
        "Give both as width by height.",
    )
    return geometries


def per_row(trials: Sequence[Trial], values: Sequence[object]) -> pd.Categorical:
    """Make a text column.

    Args:
        trials: The trials of a table.
        values: One piece of text for each trial.

    Returns:
        That text for each row.
    """
    return categorise(list(values)).repeat([len(trial) for trial in trials])


def constant(text: str, rows: int) -> pd.Categorical:
    """Make a text column with one value.

    Args:
        text: The value.
        rows: The column's length.

    Returns:
        The column, which takes a byte for each row.
    """
    return from_codes(np.zeros(rows, dtype=np.int8), [text])


def labels_on(trials: Sequence[Trial], labelled: Mapping[TrialKey, Trial]) -> Labels:
    """Line an annotator's labels up with a table.

    Args:
        trials: The trials of the table.
        labelled: The annotator's own copies of those that they coded.

    Returns:
        A label for each row, missing where they did not code.
    """
    pieces = [labelled[t.key].labels if t.key in labelled else _blank(len(t)) for t in trials]
    labels = join_labels(pieces)
    return labels.remove_categories(UNCODED) if UNCODED in labels.categories else labels


def timeline_columns(trials: Sequence[Trial]) -> dict[str, object]:
    """Start a table.

    Args:
        trials: Its trials.

    Returns:
        The columns that say which sample each row is.
    """
    columns: dict[str, object] = {
        name: per_row(trials, [getattr(trial, name) for trial in trials])
        for name in (*IDS, "stimulus_type")
    }
    columns["timestamp_ms"] = np.concatenate([trial.timestamp_ms for trial in trials])
    columns[RATE] = np.repeat([float(t.rate_hz) for t in trials], [len(t) for t in trials])
    if any(trial.is_uneven for trial in trials):
        columns[CLOCK_KIND] = per_row(trials, [UNEVEN if t.is_uneven else None for t in trials])
    return columns


def to_frame(trials: Sequence[Trial]) -> pd.DataFrame:
    """Put trials end to end.

    Args:
        trials: One or more.

    Returns:
        Their sample table.
    """
    columns = timeline_columns(trials)
    if not any(trial.stimulus_type for trial in trials):
        del columns["stimulus_type"]
    for name in ("x_px", "y_px", "scored"):
        if getattr(trials[0], name) is not None:
            columns[name] = np.concatenate([getattr(trial, name) for trial in trials])
    if trials[0].labels is not None:
        columns[LABEL] = join_labels([trial.labels for trial in trials])
    if all(trial.image_px is not None for trial in trials):
        columns["x_px"], columns["y_px"] = np.hstack([trial.recorded_px for trial in trials])
        tangents = np.tan(np.radians(np.hstack([trial.position() for trial in trials])))
        columns.update(zip(ANGLES, np.round(angles_of(*tangents), 6), strict=True))
    elif all(trial.geometry for trial in trials):
        geometry = np.repeat(np.array([t.geometry for t in trials]), list(map(len, trials)), axis=0)
        columns.update(zip(GEOMETRY_COLUMNS, geometry.T, strict=True))
    return pd.DataFrame(columns, copy=False)


def with_plain_text(frame: pd.DataFrame) -> pd.DataFrame:
    """Prepare a table for users, who expect to edit and compare its text freely.

    Args:
        frame: A table with categorical columns.

    Returns:
        The table with ordinary text columns.
    """
    return frame.astype(dict.fromkeys(frame.select_dtypes("category"), "str"))


def stack(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Put tables end to end.

    Args:
        tables: One or more. A column that one lacks counts as missing there.

    Returns:
        One table, whose categorical columns are still categorical.
    """
    if len(tables) == 1:
        return tables[0]
    joined = {}
    for table in tables:
        for name in table.select_dtypes("category"):
            if name not in joined:
                pieces = [t[name].array if name in t else _blank(len(t)) for t in tables]
                joined[name] = join_labels(pieces)
    rest = [table.drop(columns=list(joined), errors="ignore") for table in tables]
    return pd.concat(rest, ignore_index=True).assign(**joined)


def distinct_samples(frame: pd.DataFrame) -> pd.DataFrame:
    """Undo the repetition of gaze for each annotator.

    Args:
        frame: A sample table.

    Returns:
        The rows of each trial's first annotator.
    """
    if ANNOTATOR not in frame:
        return frame
    first = frame.groupby(list(IDS), observed=True, dropna=False)[ANNOTATOR].transform("first")
    return frame[(frame[ANNOTATOR] == first) | first.isna()]


def _blank(rows: int) -> Labels:
    return from_codes(np.full(rows, -1), [])
