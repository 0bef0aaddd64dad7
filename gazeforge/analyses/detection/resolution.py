"""What a recording's rate and noise allow a detector to tell."""

from collections.abc import Sequence

import numpy as np

from gazeforge.analyses.models import Model
from gazeforge.detectors.interface import Task
from gazeforge.errors import InputError
from gazeforge.metrics.quality import measure_noise
from gazeforge.samples.labels import among
from gazeforge.samples.noise import add_noise
from gazeforge.samples.trial import Trial
from gazeforge.schema.entries import Entry
from gazeforge.schema.labels import FIXATION, UNDEFINED

# A PSO lasts about 20 ms and spans about half a degree. It takes two samples, and half that noise.
SLOWEST_FOR_PSOS_HZ, NOISIEST_FOR_PSOS_DEG = 95, 0.25
# How many times the noise each threshold must withstand. Real noise comes in bursts, and a filter
# on speed removes less of it than of the white noise that it is tried on.
_MARGINS = {"threshold_deg_s": 2, "dispersion_deg": 1}
_STILL_S = 10
_LEAST_STILL, _WELL_STILL = 0.9, 0.99  # Shares of a resting eye that are called fixation.


def resolves_psos(trials: Sequence[Trial]) -> bool:
    """Tell whether post-saccadic oscillations can be seen.

    Args:
        trials: Those of one table. Without geometry, only their rate counts.

    Returns:
        Whether they are fast and quiet enough.
    """
    if np.median([trial.rate_hz for trial in trials]) < SLOWEST_FOR_PSOS_HZ:
        return False
    return not trials[0].geometry or (measure_noise(trials) or 0) <= NOISIEST_FOR_PSOS_DEG


def require_thresholds_above_noise(model: Model, trials: Sequence[Trial]) -> None:
    """Refuse default thresholds with which an eye at rest, at this noise, would seem to move.

    Args:
        model: A detector that does not learn. What the user chose for it is theirs to judge.
        trials: What it is to label.
    """
    given = {name: model.parameters[name] for name in model.parameters if name in model.fixed}
    open_names = [name for name in _MARGINS if name in model.parameters and name not in given]
    if not (model.is_built_in and open_names and model.method != "I-VT"):  # That has no default.
        return
    noise = measure_noise(trials)
    if not noise:
        return
    rate_hz = float(np.median([trial.rate_hz for trial in trials]))
    still = _eye_at_rest(trials[0], rate_hz, _MARGINS[open_names[0]] * noise)
    if _share_of_fixation(model, still) >= _LEAST_STILL:
        return
    for factor in 1.25 ** np.arange(1, 40):
        raised = {name: float(f"{factor * model.parameters[name]:.2g}") for name in open_names}
        if _share_of_fixation(model.with_parameters(raised), still) >= _WELL_STILL:
            break
    entry = Entry(str(model.method), given | raised)
    raise InputError(
        f"the default threshold of {model.method} lies inside the noise ({noise:.2g} "
        f"{'degrees' if still.geometry else 'pixels'} from sample to sample): an eye at rest "
        f'would seem to move. Use "{entry}", which clears the noise, or tune it on your own labels.'
    )


def _eye_at_rest(like: Trial, rate_hz: float, noise: float) -> Trial:
    time_ms = np.arange(round(_STILL_S * rate_hz)) * 1000 / rate_hz
    centre = np.divide(like.geometry[:2], 2) if like.geometry else np.zeros(2)
    x, y = np.outer(centre, np.ones(len(time_ms)))
    return add_noise(Trial("", "", time_ms, x, y, rate_hz, like.geometry), noise, seed=0)


def _share_of_fixation(model: Model, still: Trial) -> float:
    return float(
        among(model.ready(Task(UNDEFINED, seed=0)).label([still]).labels, [FIXATION]).mean()
    )
