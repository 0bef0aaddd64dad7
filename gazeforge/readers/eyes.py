"""From two eyes to one gaze.

The eyes never point at quite the same place, so a plain mean jumps by half their distance whenever
one of them is lost, and a detector takes that for a saccade. Here the eye that is left keeps its
offset from the mean, which runs evenly from where both were last seen to where they are seen again.
"""

from collections.abc import Mapping

import numpy as np

from gazeforge.errors import InputError, listing
from gazeforge.samples.arrays import Array, runs
from gazeforge.samples.labels import Labels, from_codes
from gazeforge.samples.marks import EYES

LEFT, RIGHT, AVERAGE, COMBINED = EYES
ARTEFACT_DISTANCES = 6  # Times the median distance from the usual offset. Noise hardly reaches 4.


def one_gaze(eyes: Mapping[str, Array], starts: Array, wanted: str | None) -> tuple[Array, Labels]:
    """Choose an eye, or average both.

    Args:
        eyes: The gaze of the left eye, the right, or both as the vendor `COMBINED` them. Each is an
            x and a y, which are NaN where it is lost.
        starts: True for each trial's first sample.
        wanted: Left, right or average. By default, the average of those that were recorded.

    Returns:
        The gaze, and for each sample the eye that its trial has.
    """
    recorded = {eye: gaze for eye, gaze in eyes.items() if not np.isnan(gaze[0]).all()} or eyes
    if wanted in (LEFT, RIGHT):
        if wanted not in recorded:
            raise InputError(
                f"it has no gaze of the {wanted} eye alone, only {listing(recorded)}. Choose "
                "another --eye, or leave that out."
            )
        recorded = {wanted: recorded[wanted]}
    gaze = np.empty((2, len(starts)))
    used = np.empty(len(starts), dtype=np.int8)
    for rows in map(slice, *runs(starts)):
        own = {eye: values[:, rows] for eye, values in recorded.items()}
        seen = [eye for eye in own if not np.isnan(own[eye][0]).all()] or [next(iter(own))]
        if LEFT in seen and RIGHT in seen:
            gaze[:, rows] = _averaged(own[LEFT], own[RIGHT], own.get(COMBINED))
            used[rows] = EYES.index(AVERAGE)
        else:
            eye = COMBINED if COMBINED in seen else seen[0]
            gaze[:, rows], used[rows] = own[eye], EYES.index(eye)
    return gaze, from_codes(used, EYES).remove_unused_categories()


def _averaged(left: Array, right: Array, combined: Array | None) -> Array:
    mean = (left + right) / 2
    both = np.flatnonzero(~np.isnan(mean[0]))
    if combined is not None:
        mean[:, both] = np.where(np.isnan(combined[:, both]), mean[:, both], combined[:, both])
    for eye in (left, right):
        alone = np.flatnonzero(np.isnan(mean[0]) & ~np.isnan(eye[0]))
        if len(alone) and len(both):
            offsets = _without_artefacts(mean[:, both] - eye[:, both])
            mean[:, alone] = eye[:, alone] + [np.interp(alone, both, axis) for axis in offsets]
        else:
            mean[:, alone] = eye[:, alone]
    return mean if combined is None else np.where(np.isnan(mean), combined, mean)


def _without_artefacts(offsets: Array) -> Array:
    """A closing lid throws an eye far off just before it is lost. The usual offset stands in."""
    usual = np.median(offsets, axis=1, keepdims=True)
    distance = np.hypot(*(offsets - usual))
    return np.where(distance > ARTEFACT_DISTANCES * np.median(distance), usual, offsets)


def without_jumps(gaze: Array, is_one_eye: Array) -> Array:
    """Mend a gaze that a vendor has taken from one eye in places, without saying where each looked.

    Args:
        gaze: Some coordinates, as rows. They are NaN where gaze is lost.
        is_one_eye: True for those places.

    Returns:
        The gaze, with each such stretch shifted so that it joins the samples beside it.
    """
    seen = np.flatnonzero(~np.isnan(gaze[0]))
    alone = is_one_eye[seen]
    is_switch = (alone[1:] != alone[:-1]) & (np.diff(seen) == 1)
    edges = np.where(alone[1:], seen[1:], seen[:-1])[is_switch]
    beside = np.where(alone[1:], seen[:-1], seen[1:])[is_switch]
    if not len(edges):
        return gaze
    mended = gaze.copy()
    for axis, values in enumerate(gaze):
        mended[axis, seen[alone]] += np.interp(seen[alone], edges, values[beside] - values[edges])
    return mended
