"""Lund2013: 17 people viewing images, moving dots and videos, labelled by two experts.

`ETdata.pos` holds a clock in microseconds (column 1), gaze (4 and 5) and the expert's code (6).
The rate is `sampFreq`, unless the clock exists and disagrees by over 5%. Timestamps are the
sample's index over that rate. Rows at the end that are all zeros, but for a code, are padding and
are dropped.
"""

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.io import loadmat

from gazeforge.corpora.public import Reading
from gazeforge.errors import InputError, listing
from gazeforge.files.documents import JsonObject, require_file
from gazeforge.samples.arrays import Array
from gazeforge.samples.geometry import Geometry
from gazeforge.samples.labels import from_codes
from gazeforge.samples.loss_codes import mask_loss
from gazeforge.samples.rates import measure_rate_hz, same_rate
from gazeforge.samples.trial import Trial
from gazeforge.schema.methods import Card, CorpusMethod, Setting

METHOD_VERSION = 1
METHOD = CorpusMethod(
    name="lund2013",
    version=METHOD_VERSION,
    rank=5,
    card=Card(
        name="Lund2013",
        version="3e12416",
        source="https://github.com/richardandersson/EyeMovementDetectorEvaluation",
        license="GPL-3.0",
        dataset_status="empirical",
        annotation_origin="expert-manual",
        citation=(
            "Andersson et al. (2017). One algorithm to rule them all? An evaluation and discussion "
            "of ten eye movement event-detection algorithms."
        ),
        notes=[
            "A participant is the two digits of a file's prefix, so TH20 and TL20 are one person.",
            "Upstream keeps a 75-sample correction of MN's labels for UH29_img_Europe outside the "
            "pinned folder. It is not applied.",
        ],
    ),
    works=(
        (
            "Andersson, R., Larsson, L., Holmqvist, K., Stridh, M., & Nyström, M. (2017). One "
            "algorithm to rule them all? An evaluation and discussion of ten eye movement "
            "event-detection algorithms. Behavior Research Methods, 49(2), 616-637. "
            "https://doi.org/10.3758/s13428-016-0738-9"
        ),
    ),
    repository="richardandersson/EyeMovementDetectorEvaluation",
    commit="3e12416ab3fd6254c81811cf03f8e5d67c5d7129",
    data_path="annotated_data/data used in the article",
    file_patterns=("*_labelled_*.mat",),
    rate_hz=500,
    classes=("fixation", "saccade", "pso", "pursuit", "blink"),
    track_loss_label="blink",
    label_map={
        "0": "unlabelled",
        "1": "fixation",
        "2": "saccade",
        "3": "pso",
        "4": "pursuit",
        "5": "blink",
        "6": "undefined",
    },
    limits=(
        "The results describe one high-rate laboratory tracker, two annotators, and people who "
        "viewed images, moving dots and videos.",
        "They establish no validity for a GP3 or any other device. That takes expert-labelled "
        "recordings made on the device.",
    ),
    defaults={"annotator": "RA", "target_sampling_rate_hz": 60, "ivt_threshold_deg_s": 45},
    settings=(
        Setting(
            name="trust_declared_rate",
            kind=bool,
            default=False,
            help="Believe a Lund2013 file's sampFreq even where its clock disagrees.",
        ),
    ),
)

EVENT_CODES = tuple(METHOD.label_map.values())
MAX_MAT_BYTES = 256 * 2**20
FILE_NAME = re.compile(r"(?P<trial>.+?)_labelled_(?P<annotator>[^_.]+)\.mat", re.IGNORECASE)
_REMEDY = "Fetch it again with `gazeforge lund2013-fetch --overwrite`."


@dataclass(frozen=True)
class MatFile:
    """One annotator's copy of one recording, and what reading it found."""

    name: str
    annotator: str
    trial: Trial
    declared_rate_hz: float
    clock_rate_hz: float | None
    padding_rows: int


def read(paths: Sequence[Path], trust_declared_rate: bool) -> Reading:
    """Read the corpus.

    Args:
        paths: Its MAT files.
        trust_declared_rate: Whether to believe `sampFreq` even where the clock disagrees.

    Returns:
        Each annotator's trials, and the files' quirks.
    """
    files = read_all(paths, trust_declared_rate)
    trials: dict[str, list[Trial]] = {}
    for file in files:
        trials.setdefault(file.annotator, []).append(file.trial)
    return Reading(trials, findings(files))


def read_all(paths: Sequence[Path], trust_declared_rate: bool) -> list[MatFile]:
    """Read several files, and refuse two of one name.

    Args:
        paths: The MAT files. Those that are not named as labelled recordings are passed over.
        trust_declared_rate: Whether to believe `sampFreq` even where the clock disagrees.

    Returns:
        Their contents, by annotator and trial.
    """
    by_name: dict[str, Path] = {}
    for path in paths:
        if FILE_NAME.fullmatch(path.name) and by_name.setdefault(path.name, path) != path:
            raise InputError(f"{path} and {by_name[path.name]} are one recording. Remove one.")
    if not by_name:
        raise InputError(f"None of {listing(paths, 3)} is named TRIAL_labelled_ANNOTATOR.mat.")
    files = [read_mat(path, trust_declared_rate=trust_declared_rate) for path in by_name.values()]
    return sorted(files, key=lambda file: (file.annotator, file.trial.key))


def findings(files: Sequence[MatFile]) -> JsonObject:
    """List the quirks of some files.

    Args:
        files: Their contents.

    Returns:
        The trials whose clock contradicts `sampFreq`, and the padding rows that were dropped.
    """
    disputed = {}
    for file in files:
        if file.clock_rate_hz and not same_rate(file.clock_rate_hz, file.declared_rate_hz):
            disputed[file.trial.trial_id] = {
                "declared_rate_hz": file.declared_rate_hz,
                "clock_rate_hz": round(file.clock_rate_hz, 1),
                "used_rate_hz": file.trial.rate_hz,
            }
    padding = {file.name: file.padding_rows for file in files if file.padding_rows}
    return {"clock_disagreements": disputed, "padding_rows_dropped": padding}


def sentences(found: JsonObject, trust_declared_rate: bool) -> list[str]:
    """Describe the reading in a methods paragraph.

    Args:
        found: The findings that a report holds.
        trust_declared_rate: The report's setting.

    Returns:
        A sentence on the disputed clocks, if there were any.
    """
    disputed = found.get("clock_disagreements")
    if not (disputed and isinstance(disputed, dict)):
        return []
    believed = "declared rate" if trust_declared_rate else "clock"
    return [
        f"In {len(disputed)} recordings the clock and the declared rate disagree, and we used "
        f"the {believed}."
    ]


def read_mat(
    path: Path, *, trust_declared_rate: bool = False, zero_is_missing: bool = True
) -> MatFile:
    """Read one file.

    Args:
        path: The MAT file.
        trust_declared_rate: Whether to believe `sampFreq` even where the clock disagrees.
        zero_is_missing: Whether gaze at exactly (0, 0) is lost.

    Returns:
        Its contents.
    """
    pos, declared_hz, geometry = _read_etdata(path)
    length = len(np.trim_zeros((pos[:, :5] != 0).any(axis=1), "b"))
    if not length:
        raise InputError(f"{path}: ETdata.pos holds no samples. {_REMEDY}")
    clock_us, _, _, x, y, codes = pos[:length, :6].T
    unknown = np.setdiff1d(codes, range(len(EVENT_CODES)))
    if unknown.size:
        raise InputError(
            f"{path}: expected event codes 0 to 6, found {listing(unknown)}. {_REMEDY}"
        )
    clock_hz = measure_rate_hz([clock_us[clock_us > 0] / 1000])
    rate_hz = declared_hz
    if clock_hz and not trust_declared_rate and not same_rate(clock_hz, declared_hz):
        rate_hz = float(f"{clock_hz:.3g}")  # The nominal rate, without the clock's drift.
    named = FILE_NAME.fullmatch(path.name)
    trial_id = named["trial"] if named else path.stem
    trial = Trial(
        _participant(trial_id),
        trial_id,
        np.arange(length) * 1000 / rate_hz,
        *mask_loss(x, y, [0] if zero_is_missing else []),
        rate_hz=rate_hz,
        geometry=geometry,
        stimulus_type=_stimulus_type(trial_id),
        stimulus_id=trial_id.partition("_")[2].lower() or None,
        labels=from_codes(codes.astype(np.int8), EVENT_CODES),
    )
    annotator = named["annotator"].upper() if named else "unknown"
    return MatFile(path.name, annotator, trial, declared_hz, clock_hz, len(pos) - length)


def _read_etdata(path: Path) -> tuple[Array, float, Geometry | None]:
    require_file(path, MAX_MAT_BYTES)
    try:
        with warnings.catch_warnings(action="error"):
            content = loadmat(path, variable_names=["ETdata"], simplify_cells=True)
    except NotImplementedError:
        raise InputError(f"{path} is a v7.3 MAT file. In MATLAB, save it with '-v7'.") from None
    except Exception as error:  # SciPy raises a dozen kinds of error on damaged files.
        raise InputError(
            f"{path} is empty, truncated or no MAT file ({error}). {_REMEDY}"
        ) from None
    if "ETdata" not in content:
        raise InputError(f"{path} has no variable ETdata, so it is no Lund2013 file. {_REMEDY}")
    try:
        return _unpack(content["ETdata"])
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"{path}: ETdata must hold pos with six columns, a positive sampFreq, and sound "
            f"screenRes, screenDim and viewDist if any ({error}). {_REMEDY}"
        ) from None


def _unpack(data: JsonObject) -> tuple[Array, float, Geometry | None]:
    pos, rate_hz = np.atleast_2d(np.asarray(data["pos"], dtype=float)), float(data["sampFreq"])
    geometry = None
    if all(name in data for name in ("screenRes", "screenDim", "viewDist")):
        geometry = Geometry(*map(float, [*data["screenRes"], *data["screenDim"], data["viewDist"]]))
    if pos.ndim != 2 or pos.shape[1] < 6:
        raise ValueError(f"pos has the shape {pos.shape}")
    if not all(0 < value < np.inf for value in (rate_hz, *(geometry or ()))):
        raise ValueError("found a value that is not positive")
    return pos, rate_hz, geometry


def _participant(trial_id: str) -> str:
    """The two digits of the prefix, as in the authors' own script: TH20 and TL20 are one person."""
    prefix = trial_id.split("_")[0]
    return prefix[2:] if re.fullmatch(r"[A-Za-z]{2}\d\d", prefix) else prefix


def _stimulus_type(trial_id: str) -> str | None:
    marks = {"_img": "image", "_video": "video", "_trial": "moving_dot"}
    return next((kind for mark, kind in marks.items() if mark in trial_id.lower()), None)
