"""GazeCom: people watching 18 natural videos, with fixations, saccades and pursuit labelled.

Each ARFF file is one person and one video. Its time stamps jitter while the steps in gaze do not
follow them, so a sample's time is its index times 4 ms. Gaze is lost where the confidence is 0 or
both coordinates are.
"""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from pyarrow import csv

from gazeforge.corpora.public import Reading, labels_from, read_each
from gazeforge.samples.geometry import Geometry
from gazeforge.samples.loss_codes import mask_loss
from gazeforge.samples.trial import Trial
from gazeforge.schema.methods import Card, CorpusMethod
from gazeforge.schema.pins import pinned_files

METHOD_VERSION = 1
METHOD = CorpusMethod(
    name="gazecom",
    version=METHOD_VERSION,
    rank=6,
    card=Card(
        name="GazeCom",
        version="e41e14d",
        source="https://michaeldorr.de/smoothpursuit, from the copy in github.com/elmadjian/OEMC",
        license="not established: download it for your own use, and do not pass it on",
        tracker_model="EyeLink II, 250 Hz",
        dataset_status="empirical",
        annotation_origin="algorithm-then-corrected",
        human_annotator_count=3,
        citation=(
            "Dorr, M., Martinetz, T., Gegenfurtner, K. R., & Barth, E. (2010). Variability of eye "
            "movements when viewing dynamic natural scenes. Journal of Vision, 10(10), 28. Labels: "
            "Startsev, M., Agtzidis, I., & Dorr, M. (2019). Characterizing and automatically "
            "detecting smooth pursuit in a large-scale ground-truth data set of dynamic natural "
            "scenes. Journal of Vision, 19(14), 10."
        ),
        notes=[
            "Algorithms labelled it first, two novices corrected that, and an expert settled the "
            "final labels, which are the reference.",
            "The novices' own labels are left out: they share a starting point, so neither is an "
            "independent second annotator.",
            "Participant SSK is left out, as the only one recorded at 500 Hz. 53 people remain.",
        ],
    ),
    works=(
        (
            "Dorr, M., Martinetz, T., Gegenfurtner, K. R., & Barth, E. (2010). Variability of eye "
            "movements when viewing dynamic natural scenes. Journal of Vision, 10(10), 28. "
            "https://doi.org/10.1167/10.10.28"
        ),
        (
            "Startsev, M., Agtzidis, I., & Dorr, M. (2019). Characterizing and automatically "
            "detecting smooth pursuit in a large-scale ground-truth data set of dynamic natural "
            "scenes. Journal of Vision, 19(14), 10. https://doi.org/10.1167/19.14.10"
        ),
    ),
    repository="elmadjian/OEMC",
    commit="e41e14d03eb2ef0ccb992bf2c171d111622c2428",
    data_path="final_outputs/ibdt_outputs/gazecom_ibdt",
    file_patterns=("*.arff",),
    rate_hz=250,
    classes=("fixation", "saccade", "pursuit", "noise"),
    track_loss_label="noise",
    label_map={"0": "unlabelled", "1": "fixation", "2": "saccade", "3": "pursuit", "4": "noise"},
    limits=(
        "The results describe one laboratory tracker, and adults who watched natural videos.",
        "It has no class for post-saccadic oscillations, and no independent second annotator, so "
        "it cannot show how well two people would agree.",
    ),
    defaults={"annotator": "final", "ivt_threshold_deg_s": 45},
)

SCREEN = Geometry(1280, 720, 400, 225, 450)
LEFT_OUT = "SSK"
ANNOTATOR = "final"
_COLUMNS = ["time", "x", "y", "confidence", "first_novice", "second_novice", "final"]


def read(paths: Sequence[Path]) -> Reading:
    """Read the corpus.

    Args:
        paths: Its ARFF files.

    Returns:
        The trials, with the final labels.
    """
    names = {Path(file.path).name for file in pinned_files(METHOD.name)}

    def trial(path: Path) -> Trial:
        if path.name not in names:  # Any lab's recordings may be in this format.
            raise ValueError("no recording of the corpus has this name")
        return _trial(path)

    kept = [path for path in paths if not path.name.startswith(f"{LEFT_OUT}_")]
    return Reading({ANNOTATOR: read_each(METHOD, kept, trial)})


def _trial(path: Path) -> Trial:
    rows = path.read_bytes().partition(b"@DATA")[2].rstrip(b"% \r\n")  # Empty comments follow.
    table = csv.read_csv(io.BytesIO(rows), csv.ReadOptions(column_names=_COLUMNS))
    x, y, confidence = (np.asarray(table[name], dtype=float) for name in ("x", "y", "confidence"))
    participant, _, video = path.stem.partition("_")
    return Trial(
        participant,
        path.stem,
        np.arange(len(table)) * 1000 / METHOD.rate_hz,
        *mask_loss(np.where(confidence == 0, np.nan, x), y, [0]),
        rate_hz=METHOD.rate_hz,
        geometry=SCREEN,
        stimulus_type=video,
        labels=labels_from(METHOD, np.asarray(table["final"])),
    )
