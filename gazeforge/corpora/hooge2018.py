"""Hooge2018: noisy recordings of infants and adults, in which twelve people marked the fixations.

`ETdata` has a file of gaze for each trial, and `coderSettings` a table of fixations for each coder.
An interval includes both its ends. All other samples of a trial that a coder lists are "other".
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from gazeforge.corpora.public import Reading, labels_from, read_each
from gazeforge.files.tables.columns import named
from gazeforge.files.tables.reading import read_table
from gazeforge.samples.geometry import Geometry
from gazeforge.samples.loss_codes import mask_loss
from gazeforge.samples.trial import Trial
from gazeforge.schema.methods import Card, CorpusMethod

METHOD_VERSION = 1
METHOD = CorpusMethod(
    name="hooge2018",
    version=METHOD_VERSION,
    rank=8,
    card=Card(
        name="Hooge2018",
        version="0932ec4",
        source="https://github.com/dcnieho/humanFixationClassification",
        license="CC BY-NC-SA 4.0",
        tracker_model="Tobii TX300, 300 Hz",
        dataset_status="empirical",
        annotation_origin="human-manual",
        human_annotator_count=12,
        citation=(
            "Hooge, I. T. C., Niehorster, D. C., Nyström, M., Andersson, R., & Hessels, R. S. "
            "(2018). Is human classification by experienced untrained observers a gold standard in "
            "fixation detection? Behavior Research Methods, 50(5), 1864-1881. Infant recordings: "
            "Hessels, R. S., Hooge, I. T. C., & Kemner, C. (2016). An in-depth look at saccadic "
            "search in infancy. Journal of Vision, 16(8), 10."
        ),
        notes=[
            "Twelve experienced researchers marked fixations by hand, each alone and without "
            "shared rules.",
            "A trial that a coder does not list is left out for that coder. Listed trials without "
            "a file of gaze are left out for all.",
        ],
    ),
    works=(
        (
            "Hooge, I. T. C., Niehorster, D. C., Nyström, M., Andersson, R., & Hessels, R. S. "
            "(2018). Is human classification by experienced untrained observers a gold standard "
            "in fixation detection? Behavior Research Methods, 50(5), 1864-1881. "
            "https://doi.org/10.3758/s13428-017-0955-x"
        ),
        (
            "Hessels, R. S., Hooge, I. T. C., & Kemner, C. (2016). An in-depth look at saccadic "
            "search in infancy. Journal of Vision, 16(8), 10. https://doi.org/10.1167/16.8.10"
        ),
    ),
    repository="dcnieho/humanFixationClassification",
    commit="0932ec477f28878b93ef202d560c0df4be1b6a91",
    data_path="data",
    file_patterns=("ETdata/*_*.txt", "coderSettings/??.txt"),
    rate_hz=300,
    classes=("fixation", "other"),
    track_loss_label="other",
    label_map={"0": "other", "1": "fixation"},
    caveat="people may recur across folds",
    limits=(
        "The files name no people, so each trial counts as a participant. One person may be in "
        "several folds, which flatters learned models and narrows the intervals.",
        "Only fixations are coded. It cannot show how well saccades, pursuit or blinks are found.",
    ),
    defaults={"annotator": "RA", "classes": ("fixation",), "ivt_threshold_deg_s": 45},
)

SCREEN = Geometry(1920, 1080, 50.9, 28.6, 65)
ROUNDING_MS = 0.01  # The intervals have two decimals, and the time stamps three.


def read(paths: Sequence[Path]) -> Reading:
    """Read the corpus.

    Args:
        paths: Its files of gaze and of fixations.

    Returns:
        Each coder's trials.
    """
    tables = [path for path in paths if path.parent.name.lower() == "codersettings"]
    trials = read_each(METHOD, [path for path in paths if path not in tables], _trial)
    coded = read_each(METHOD, tables, partial(_coded_trials, trials))
    return Reading({table.stem: own for table, own in zip(tables, coded, strict=True)})


def _trial(path: Path) -> Trial:
    columns = {name: named(name, numeric=True) for name in ("time", "x", "y")}
    time_ms, x, y = read_table(path, columns).frame[list(columns)].to_numpy().T
    return Trial(
        path.stem,
        path.stem,
        time_ms,
        *mask_loss(x, y),
        rate_hz=METHOD.rate_hz,
        geometry=SCREEN,
        stimulus_type=path.stem.partition("_")[0],  # Adults and infants had different tasks.
    )


def _coded_trials(trials: Sequence[Trial], path: Path) -> list[Trial]:
    columns = {
        name: named(name, numeric=name != "Trial") for name in ("Trial", "FixStart", "FixEnd")
    }
    table = read_table(path, columns).frame
    trial_ids, start_ms, end_ms = (table[name].to_numpy() for name in columns)
    coded = []
    for trial in trials:
        own, time_ms = trial_ids == trial.trial_id, trial.timestamp_ms[:, None]
        if own.any():
            inside = (time_ms >= start_ms[own] - ROUNDING_MS) & (
                time_ms <= end_ms[own] + ROUNDING_MS
            )
            coded.append(replace(trial, labels=labels_from(METHOD, inside.any(axis=1))))
    return coded
