"""I-VT: a sample is a saccade if gaze moved faster than a threshold on the way to it.

Unknown speed counts as fixation. A sample without gaze gets the track-loss label.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gazeforge.errors import InputError, listing
from gazeforge.samples.arrays import Array, moving_mean, ratio
from gazeforge.samples.geometry import GEOMETRY_COLUMNS
from gazeforge.samples.labels import FIXATION, SACCADE, among
from gazeforge.samples.trial import Trial, describe


@dataclass(frozen=True)
class IVT:
    threshold: float  # Per second, in degrees if `angular` and otherwise in pixels.
    angular: bool
    smoothing_ms: float
    track_loss_label: str

    def label(self, trials: Sequence[Trial]) -> Iterator[Array]:
        names = np.array([FIXATION, SACCADE, self.track_loss_label], dtype=object)
        for trial in trials:
            yield names[np.where(trial.lost, 2, self._speed(trial) > self.threshold)]

    def fixation_steps_over_threshold(self, trials: Sequence[Trial]) -> float:
        """The share of steps inside human fixations that are too fast: noise, seen as saccades."""
        too_fast = steps = 0
        for trial in trials:
            fixating = among(trial.labels, [FIXATION])
            speeds = self._speed(trial)[1:][fixating[1:] & fixating[:-1]]
            too_fast += int((speeds > self.threshold).sum())
            steps += int(np.isfinite(speeds).sum())
        return float(ratio(too_fast, steps))

    def _speed(self, trial: Trial) -> Array:
        if not self.angular:
            trial = replace(trial, geometry=None)
        elif trial.geometry is None:
            raise InputError(
                f"{describe(trial.key)} has no geometry, which a threshold in degrees needs. Give "
                f"every trial {listing(GEOMETRY_COLUMNS)}, or use --ivt-threshold-px-s."
            )
        return _smoothed(trial, smoothing_radius(trial, self.smoothing_ms)).speed()


def smoothing_radius(trial: Trial, width_ms: float) -> int:
    """Samples to either side, for the widest odd window that fits in `width_ms`."""
    return min(max(int((width_ms * trial.rate_hz / 1000 - 0.95) / 2), 0), len(trial) - 1)


def _smoothed(trial: Trial, radius: int) -> Trial:
    """Average over the valid samples nearby. Lost samples stay lost."""
    if not radius:
        return trial
    valid = np.where(trial.lost, 0, moving_mean(~trial.lost, radius))
    x, y = (ratio(moving_mean(np.nan_to_num(v), radius), valid) for v in (trial.x_px, trial.y_px))
    return replace(trial, x_px=x, y_px=y)
