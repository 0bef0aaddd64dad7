"""Reading all of a study's gaze files, several at once, and refusing one that is there twice."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import pandas as pd

from gazeforge.errors import InputError, located
from gazeforge.files.tables.reading import seconds_to_read
from gazeforge.readers.exports import CALIBRATION
from gazeforge.readers.gaze_files import read_gaze_file
from gazeforge.readers.names import discreet_trial_id, refuse_one_person_twice
from gazeforge.readers.places import places_of
from gazeforge.readers.recognition import recognise
from gazeforge.samples.arrays import Array
from gazeforge.samples.columns import ANNOTATOR, EXPORT_CLOCK
from gazeforge.samples.frames import distinct_samples, split_trials
from gazeforge.samples.groups import group_rows
from gazeforge.samples.trial import Trial, TrialKey, describe
from gazeforge.schema.import_options import ImportOptions
from gazeforge.work.pool import Job, run_jobs
from gazeforge.work.resources import Resources


@dataclass
class StudyGaze:
    """All the gaze files together.

    Attributes:
        frames: Each file's sample table.
        trials: Their trials, named after their files.
        rows: Where each trial lies in the stacked frames.
        ids: Each trial's id in the imported table.
        notes: What the user should know about how they were read.
        readers: The names of their formats.
    """

    frames: list[pd.DataFrame] = field(default_factory=list)
    trials: list[Trial] = field(default_factory=list)
    rows: dict[TrialKey, Array] = field(default_factory=dict)
    ids: dict[TrialKey, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    readers: set[str] = field(default_factory=set)


def read_gaze(paths: Sequence[Path], options: ImportOptions, resources: Resources) -> StudyGaze:
    """Read a study.

    Args:
        paths: Its exports or plain tables.
        options: What the user declared about them.
        resources: How many are read at once.

    Returns:
        Their gaze.
    """
    gaze, offset, guessed_people = StudyGaze(), 0, []
    origin: dict[tuple[object, ...], Path] = {}
    recordings, gaze.notes = recognise(paths, options)
    places = places_of([path for path, _ in recordings])
    jobs = [
        Job(
            partial(read_gaze_file, path, reader, options, place),
            seconds_to_read(path),
        )
        for (path, reader), place in zip(recordings, places, strict=True)
    ]
    for (path, reader), place, file in zip(
        recordings, places, run_jobs("Reading", jobs, resources, [__name__]), strict=True
    ):
        gaze.readers.add(reader.name)
        rows = file.frame
        with located(path):
            groups = group_rows(distinct_samples(rows))
            trials = split_trials(groups)
        _require_new(path, file.frame, trials, origin)
        if len(recordings) > 1 and trials[0].stimulus_type == CALIBRATION and EXPORT_CLOCK in rows:
            raise InputError(f"{path} holds nothing but a calibration. Leave it out.")
        is_named_apart = options.participant_pattern or (
            place.is_named_by_folder and not reader.nested
        )
        hides_name = is_named_apart and not file.names_its_trials
        for trial, span in zip(trials, groups, strict=True):
            gaze.rows[trial.key] = offset + groups.order[span]
            gaze.ids[trial.key] = discreet_trial_id(trial) if hides_name else trial.trial_id
        offset += len(rows)
        gaze.frames.append(file.frame)
        gaze.trials += trials
        gaze.notes += file.notes
        guessed_people += file.guessed_people
    refuse_one_person_twice(list(dict.fromkeys(guessed_people)))
    return gaze


def _require_new(
    path: Path, frame: pd.DataFrame, trials: Sequence[Trial], origin: dict[tuple[object, ...], Path]
) -> None:
    """A file given twice, under any name, could sit on both sides of a fold."""
    coders = tuple(frame[ANNOTATOR].unique()) if ANNOTATOR in frame else ()
    claims = {(frame["source_sha256"].iloc[0],): "the same bytes"}
    claims |= {(*trial.key, *coders): describe(trial.key) for trial in trials}
    for claim, what in claims.items():
        if claim in origin:
            raise InputError(f"{origin[claim]} and {path} both hold {what}. Remove or rename one.")
        origin[claim] = path
