"""IRF: people looking at a jumping point, recorded at 1000 Hz and labelled by one expert.

Each NumPy file is one person. Its "degrees" are pixels from the screen's centre over a constant,
so they are turned back into pixels, and true angles follow from the screen.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gazeforge.corpora.public import Reading, labels_from, read_each
from gazeforge.samples.geometry import Geometry
from gazeforge.samples.loss_codes import mask_loss
from gazeforge.samples.trial import Trial
from gazeforge.schema.methods import Card, CorpusMethod

METHOD_VERSION = 1
METHOD = CorpusMethod(
    name="irf",
    version=METHOD_VERSION,
    rank=7,
    card=Card(
        name="IRF",
        version="65f12ea",
        source="https://github.com/r-zemblys/irf",
        license="MIT",
        tracker_model="EyeLink 1000, 1000 Hz",
        dataset_status="empirical",
        annotation_origin="expert-manual",
        human_annotator_count=1,
        citation=(
            "Zemblys, R., Niehorster, D. C., Komogortsev, O., & Holmqvist, K. (2018). Using "
            "machine learning to detect events in eye-tracking data. Behavior Research Methods, "
            "50(1), 160-181."
        ),
        notes=[
            "One expert labelled every sample by hand.",
            "Participant S3 is left out, as only roughly coded. Five people remain.",
        ],
    ),
    works=(
        (
            "Zemblys, R., Niehorster, D. C., Komogortsev, O., & Holmqvist, K. (2018). Using "
            "machine learning to detect events in eye-tracking data. Behavior Research Methods, "
            "50(1), 160-181. https://doi.org/10.3758/s13428-017-0860-3"
        ),
    ),
    repository="r-zemblys/irf",
    commit="65f12eae6e5a6878b75a869a85ce36f0fc9117ea",
    data_path="etdata/lookAtPoint_EL",
    file_patterns=("lookAtPoint_EL_S?.npy",),
    rate_hz=1000,
    classes=("fixation", "saccade", "pso", "blink"),
    track_loss_label="blink",
    label_map={
        "0": "undefined",
        "1": "fixation",
        "2": "saccade",
        "3": "pso",
        "4": "pursuit",
        "5": "blink",
    },
    limits=(
        "The results describe one laboratory tracker, one expert, and five people who followed a "
        "jumping point. With so few, the intervals are rough.",
        "It has no pursuit and no free viewing.",
    ),
    defaults={"annotator": "expert", "ivt_threshold_deg_s": 45},
)

SCREEN = Geometry(1920, 1080, 533, 301, 565)
PX_PER_STORED_DEG = 37.10992
LEFT_OUT = "S3"
ANNOTATOR = "expert"


def read(paths: Sequence[Path]) -> Reading:
    """Read the corpus.

    Args:
        paths: Its NumPy files.

    Returns:
        A trial for each person.
    """
    kept = [path for path in paths if not path.stem.endswith(LEFT_OUT)]
    return Reading({ANNOTATOR: read_each(METHOD, kept, _trial)})


def _trial(path: Path) -> Trial:
    rows = np.load(path, allow_pickle=False)
    x = rows["x"].astype(float) * PX_PER_STORED_DEG + SCREEN.screen_width_px / 2
    y = rows["y"].astype(float) * PX_PER_STORED_DEG + SCREEN.screen_height_px / 2
    participant = path.stem.rpartition("_")[2]
    return Trial(
        participant,
        participant,
        (rows["t"] * 1000).round(3),
        *mask_loss(np.where(rows["status"], x, np.nan), y),
        rate_hz=METHOD.rate_hz,
        geometry=SCREEN,
        labels=labels_from(METHOD, rows["evt"]),
    )
