"""I-BDT: six people at a native 30 Hz, with fixations, saccades and pursuit labelled by one expert.

Each person has a folder for each of four tasks, with a journal of the pupil's position in the eye
camera, and `reviewed.csv` with the expert's code for each of its rows.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gazeforge.corpora.public import Reading, labels_from, read_each
from gazeforge.files.tables.columns import named
from gazeforge.files.tables.reading import read_table
from gazeforge.samples.loss_codes import mask_loss
from gazeforge.samples.rates import measure_rate_hz
from gazeforge.samples.trial import Trial
from gazeforge.schema.methods import Card, CorpusMethod

METHOD_VERSION = 1
METHOD = CorpusMethod(
    name="ibdt",
    version=METHOD_VERSION,
    rank=9,
    card=Card(
        name="I-BDT",
        version="f72174b",
        source="University of Tübingen, from the copy in github.com/BerndtSam/I-VDT-HMM",
        license="non-commercial use only; copyright 2016 University of Tübingen",
        tracker_model="30 Hz eye camera; pupil position in camera pixels",
        dataset_status="empirical",
        annotation_origin="expert-manual",
        human_annotator_count=1,
        citation=(
            "Santini, T., Fuhl, W., Kübler, T., & Kasneci, E. (2016). Bayesian identification of "
            "fixations, saccades, and smooth pursuits. ACM Symposium on Eye Tracking Research & "
            "Applications (ETRA)."
        ),
        notes=[
            "One expert labelled every frame by hand.",
            "Frames labelled noise are left out of the scores.",
        ],
    ),
    works=(
        (
            "Santini, T., Fuhl, W., Kübler, T., & Kasneci, E. (2016). Bayesian identification of "
            "fixations, saccades, and smooth pursuits. Proceedings of ETRA 2016, 163-170. "
            "https://doi.org/10.1145/2857491.2857512"
        ),
    ),
    repository="BerndtSam/I-VDT-HMM",
    commit="f72174b2f12ef993bb99142b082cd3bf4ef642bf",
    data_path="I-BDT/ternary_classification/etra2016-ibdt-dataset",
    file_patterns=("journal-*.txt", "reviewed.csv"),
    rate_hz=30,
    classes=("fixation", "saccade", "pursuit"),
    excluded_labels=("noise",),
    track_loss_label="noise",
    label_map={"0": "fixation", "1": "saccade", "2": "pursuit", "3": "noise"},
    limits=(
        "Positions are eye-camera pixels without geometry, so nothing on it is in degrees.",
        "The results describe one head-mounted camera, one expert, and six people who followed "
        "targets. They are no evidence about a GP3 or any other screen-based tracker.",
    ),
    defaults={"annotator": "expert", "ivt_threshold_deg_s": None, "ivt_threshold_px_s": 200},
)

ANNOTATOR = "expert"
LABELS_FILE = "reviewed.csv"


def read(paths: Sequence[Path]) -> Reading:
    """Read the corpus.

    Args:
        paths: Its journals and files of labels.

    Returns:
        A trial for each person and task.
    """
    journals = [path for path in paths if path.name != LABELS_FILE]
    return Reading({ANNOTATOR: read_each(METHOD, journals, _trial)})


def _trial(journal: Path) -> Trial:
    columns = {n: named(n, numeric=True) for n in ("timestamp", "eye_valid", "eye_x", "eye_y")}
    time_ms, valid, x, y = read_table(journal, columns).frame[list(columns)].to_numpy().T
    _, codes, labelled_ms = np.loadtxt(journal.with_name(LABELS_FILE), delimiter=",", ndmin=2).T
    if not np.array_equal(time_ms, labelled_ms):
        raise ValueError(f"{LABELS_FILE} has other time stamps")
    person, task = journal.absolute().parts[-3:-1]
    return Trial(
        f"S{person}",
        f"S{person}_R{task}",
        time_ms - time_ms[0],
        *mask_loss(np.where(valid == 1, x, np.nan), y),
        rate_hz=measure_rate_hz([time_ms]) or METHOD.rate_hz,
        stimulus_type=f"task {task}",
        labels=labels_from(METHOD, codes),
    )
