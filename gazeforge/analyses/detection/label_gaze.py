"""`label_gaze`: a data frame in; samples, events and trials out."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from gazeforge.analyses.detection.run import DetectionRun, TrainOn, training_sets
from gazeforge.display import Displayed
from gazeforge.files.documents import JsonObject
from gazeforge.files.hashes import digest
from gazeforge.files.paths import AnyPath
from gazeforge.readers.other_packages import as_sample_table
from gazeforge.samples.columns import GAZE, IDS, RATE, sample_columns
from gazeforge.samples.frames import with_plain_text
from gazeforge.samples.groups import require_columns
from gazeforge.schema.import_options import ImportOptions
from gazeforge.schema.methods import Value


@dataclass(frozen=True, repr=False)
class LabelledGaze(Displayed):
    """The result of `label_gaze`: the tables that `detect` would write, and its record.

    Attributes:
        samples: Each sample with its label and probabilities.
        events: Each event with its times, place and size.
        trials: Each trial's quality and counts.
        provenance: The model, its training data and its settings.
    """

    samples: pd.DataFrame
    events: pd.DataFrame
    trials: pd.DataFrame
    provenance: JsonObject

    def frames(self) -> dict[str, pd.DataFrame]:
        """Each trial's quality and counts."""
        shown = self.trials.filter(regex="_id$|^too_noisy$|^loss$|^noise_|_count$")
        return {f"Model-labelled by {self.provenance['model']['name']}": shown}


def label_gaze(
    data: pd.DataFrame,
    *,
    like: AnyPath | None = None,
    train_on: TrainOn = None,
    spec: AnyPath | None = None,
    match_noise: bool = True,
    cache: bool = True,
    eye: str | None = None,
    **options: Value,
) -> LabelledGaze:
    """Label recordings as `detect_events` does, without any file.

    Args:
        data: A sample table, `gaze.samples` of pymovements or `raw.to_data_frame()` of MNE. Without
            `participant_id` or `trial_id`, it is one recording.
        like: A comparison's report. Its winner labels the table, with its recommended setting.
        train_on: As in `detect_events`. A pair may hold a data frame and its specification.
        spec: A training table's specification, if it needs a label map or exclusions.
        match_noise: Whether to degrade the training data, so that noisier trackers are handled.
        cache: Whether to keep the fitted model for later calls, in the user's cache folder or in
            `cache_dir`.
        eye: For those two packages: left, right or, by default, average.
        **options: Settings, resources, and `screen_px`, `screen_cm` and `distance_cm` for a
            table without geometry.

    Returns:
        The data frames `.samples`, `.events` and `.trials`, sorted by participant, trial and time,
        and the record `.provenance`.

    Example:
        >>> found = gazeforge.label_gaze(samples, train_on="lund2013", min_fixation_ms=60)
        >>> fixations = found.events.query("event_label == 'fixation' and not touches_edge")
        >>> bool(fixations["duration_ms"].min() >= 60), len(found.trials)
        (True, 6)
    """
    data = as_sample_table(data, ImportOptions.of({"eye": eye}).eye)
    require_columns(data, GAZE)
    frame = data[[name for name in (*sample_columns(()), RATE) if name in data]]
    frame = frame.assign(**{name: "1" for name in IDS if name not in frame})
    run = DetectionRun(
        like, training_sets(train_on, spec), options, match_noise=match_noise, cache=cache
    )
    rows = pd.util.hash_pandas_object(frame, index=False).to_numpy()
    [tables] = run.label([run.prepare(frame, Path("data"), digest(rows.tobytes()))])
    samples, events, trials = map(with_plain_text, tables)
    return LabelledGaze(samples, events, trials, run.provenance())
