"""What a recording's rate and noise allow a detector to tell."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gazeforge.analyses.models import Model
from gazeforge.detectors.interface import Task
from gazeforge.errors import InputError
from gazeforge.metrics.quality import measure_noise
from gazeforge.samples.labels import among
from gazeforge.samples.noise import add_noise
from gazeforge.samples.trial import Trial, describe
from gazeforge.schema import registry
from gazeforge.schema.entries import Entry, declared_parameters
from gazeforge.schema.labels import FIXATION, PURSUIT, UNDEFINED

# A PSO lasts about 20 ms and spans about half a degree. It takes two samples, and half that noise.
SLOWEST_FOR_PSOS_HZ, NOISIEST_FOR_PSOS_DEG = 95, 0.25
_SPEED = "threshold_deg_s"
# How many times a person's usual noise each threshold must withstand. Real noise comes in bursts,
# and a filter on speed removes less of it than of the white noise that it is tried on.
_MARGINS = {_SPEED: 1.6, "dispersion_deg": 1}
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


def require_thresholds_above_noise(model: Model, trials: Sequence[Trial], max_noise: float) -> None:
    """Refuse default thresholds with which an eye at rest, at anyone's noise, would seem to move.

    Args:
        model: A detector that does not learn. What the user chose for it is theirs to judge.
        trials: What it is to label.
        max_noise: A trial with more is not labelled, and so does not count.
    """
    given = {name: model.parameters[name] for name in model.parameters if name in model.fixed}
    declared = (
        declared_parameters(registry.installed()[str(model.method)]) if model.is_built_in else {}
    )
    open_names = [n for n in _MARGINS if n in declared and declared[n].default and n not in given]
    if not open_names:
        return
    levels = pd.Series([measure_noise([trial]) or 0 for trial in trials])
    levels = levels.where(levels <= max_noise, 0)
    usual = levels.groupby([trial.participant_id for trial in trials]).transform("median")
    raised: dict[str, float] = {}
    for name in open_names:
        to_withstand = np.maximum(levels, _MARGINS[name] * usual)
        worst = int(to_withstand.argmax())
        still = _eye_at_rest(trials[worst], to_withstand[worst])
        if enough := _clearing_value(model.with_parameters(raised), name, still):
            raised[name], cause = enough, worst
    if raised:
        raise InputError(
            f"the default threshold of {model.method} lies inside the noise of "
            f"{describe(trials[cause].key)} ({levels[cause]:.2g} "
            f"{'degrees' if trials[cause].geometry else 'pixels'} from sample to sample): an eye "
            f'at rest would seem to move. Use "{Entry(str(model.method), given | raised)}", which '
            "clears that noise, or tune it on your own labels."
        )


def _clearing_value(model: Model, threshold: str, still: Trial) -> float | None:
    """What a threshold must be raised to, if it must. One on speed has no say about pursuit."""
    at_rest = [FIXATION, PURSUIT] if threshold == _SPEED else [FIXATION]

    def share_at_rest(value: float) -> float:
        ready = model.with_parameters({threshold: value}).ready(Task(UNDEFINED, seed=0))
        return float(among(ready.label([still]).labels, at_rest).mean())

    if share_at_rest(model.parameters[threshold]) >= _LEAST_STILL:
        return None
    higher = (float(f"{model.parameters[threshold] * 1.25**step:.2g}") for step in range(1, 30))
    return next((value for value in higher if share_at_rest(value) >= _WELL_STILL), None)


def _eye_at_rest(like: Trial, noise: float) -> Trial:
    rate_hz = like.rate_hz
    time_ms = np.arange(round(_STILL_S * rate_hz)) * 1000 / rate_hz
    centre = np.divide(like.geometry[:2], 2) if like.geometry else np.zeros(2)
    x, y = np.outer(centre, np.ones(len(time_ms)))
    return add_noise(Trial("", "", time_ms, x, y, rate_hz, like.geometry), noise, seed=0)
