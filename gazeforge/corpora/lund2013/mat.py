"""Reading one Lund2013 MAT file.

`ETdata.pos` holds a clock in microseconds (column 1), gaze (4 and 5) and the expert's code (6).
The rate is `sampFreq`, unless the clock exists and disagrees by over 5%. Timestamps are the
sample's index over that rate. Rows at the end that are all zeros, but for a code, are padding and
are dropped.
"""

import re
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat

from gazeforge.errors import InputError, listing
from gazeforge.evidence.documents import require_file
from gazeforge.samples.arrays import Array
from gazeforge.samples.frames import mask_loss
from gazeforge.samples.geometry import Geometry
from gazeforge.samples.labels import from_codes
from gazeforge.samples.rates import measure_rate_hz, same_rate
from gazeforge.samples.trial import Trial

EVENT_CODES = ("unlabelled", "fixation", "saccade", "pso", "pursuit", "blink", "undefined")
MAX_MAT_BYTES = 256 * 2**20
FILE_NAME = re.compile(r"(?P<trial>.+?)_labelled_(?P<annotator>[^_.]+)\.mat", re.IGNORECASE)
_REMEDY = "Fetch it again with `gazeforge lund2013-fetch --overwrite`."


@dataclass(frozen=True)
class MatFile:
    name: str
    annotator: str
    trial: Trial
    declared_rate_hz: float
    clock_rate_hz: float | None
    padding_rows: int


def read_mat(
    path: Path, *, trust_declared_rate: bool = False, zero_is_missing: bool = True
) -> MatFile:
    pos, declared_hz, geometry = _read_etdata(path)
    length = len(np.trim_zeros((pos[:, :5] != 0).any(axis=1), "b"))
    if not length:
        raise InputError(f"{path}: ETdata.pos holds no samples. {_REMEDY}")
    clock_us, _, _, x, y, codes = pos[:length, :6].T
    if (unknown := np.setdiff1d(codes, range(len(EVENT_CODES)))).size:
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


def _unpack(data: dict[str, Any]) -> tuple[Array, float, Geometry | None]:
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
