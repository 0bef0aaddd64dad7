"""Tables that are well formed, and would still give a wrong or misleading result."""

from collections.abc import Collection, Sequence
from difflib import get_close_matches

import numpy as np
import pandas as pd

from gazeforge.corpora.native.spec import NativeSpec
from gazeforge.errors import InputError
from gazeforge.samples.columns import DATA_ORIGIN, LABEL_ORIGIN, MODEL_LABELLED, RESAMPLED
from gazeforge.samples.labels import clean_label
from gazeforge.samples.trial import Trial, describe

NO_COINCIDENCE = 200  # Two trials that share this many different positions are one recording.


def marks_of(frame: pd.DataFrame, column: str) -> set[str]:
    return set(map(clean_label, frame[column].dropna().unique())) if column in frame else set()


def refuse_model_labels(frame: pd.DataFrame) -> None:
    if MODEL_LABELLED in marks_of(frame, LABEL_ORIGIN):
        raise InputError(
            "it is model-labelled, so it cannot be a human reference. To score its labels, pass "
            "it with --predictions."
        )


def refuse_marked(frame: pd.DataFrame, spec: NativeSpec) -> None:
    refuse_model_labels(frame)
    if marks_of(frame, RESAMPLED):
        raise InputError(
            f"it was resampled (it has the column {RESAMPLED}), so it is not native evidence. Use "
            "the recordings at their own rate."
        )
    if "synthetic" in marks_of(frame, DATA_ORIGIN) and spec.dataset_status != "synthetic":
        raise InputError('its data are simulated, so dataset_status must be "synthetic".')


def refuse_typos(excluded: Collection[str], labels: Collection[str]) -> None:
    kept = [label for label in labels if label not in excluded]
    for label in excluded:
        if label not in labels and (close := get_close_matches(label, kept, 1, cutoff=0.8)):
            raise InputError(
                f"analysis_excluded_labels has {label!r}, which no sample carries, while "
                f"{close[0]!r} would be scored. Correct the spelling, or remove {label!r}."
            )


def refuse_confused_people(trials: Sequence[Trial]) -> None:
    """One person under two ids would be trained on and tested on at once."""
    spellings: dict[str, str] = {}
    recordings: dict[bytes, Trial] = {}
    for trial in trials:
        name = trial.participant_id
        if (other := spellings.setdefault(name.casefold(), name)) != name:
            raise InputError(
                f"the participants {other!r} and {name!r} differ only in case. Give one person one "
                "id, and two people clearly different ones."
            )
        twin = recordings.setdefault(trial.gaze_key(), trial)
        if twin.participant_id != name and len(np.unique(trial.x_px)) > NO_COINCIDENCE:
            raise InputError(
                f"{describe(twin.key)} and {describe(trial.key)} are one recording. Remove one."
            )


def refuse_fractions(trials: Sequence[Trial]) -> None:
    beyond = sum(int((np.abs(trial.x_px) > 2).sum()) for trial in trials)
    if trials[0].geometry and beyond < 0.01 * sum(int((~trial.lost).sum()) for trial in trials):
        raise InputError(
            "x_px stays within 2 pixels of the screen's edge, so it is probably a fraction of the "
            "screen. Multiply x_px and y_px by the screen's size."
        )
