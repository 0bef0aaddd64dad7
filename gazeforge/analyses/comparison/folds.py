"""Folds that keep participants apart, or stimuli.

They are assigned from how many samples each has and never from what the labels say, so every rate
and purity uses the same split. So does every annotator who has labels in all of its folds. The rule
is that of scikit-learn's `GroupKFold`, written out because its releases break ties in different
ways.
"""

from collections import Counter

from gazeforge.corpora.corpus import LabelledData, LabelledTrials
from gazeforge.errors import InputError, listing
from gazeforge.samples.trial import Trial, describe
from gazeforge.schema.methods import Method
from gazeforge.schema.settings import PARTICIPANTS, Split

METHOD_VERSION = 1
METHOD = Method(name="folds", version=METHOD_VERSION)


def group_of(trial: Trial, split: Split) -> str:
    """Say what a trial is held out with.

    Args:
        trial: Any trial.
        split: It says what the folds keep apart.

    Returns:
        The trial's participant or stimulus.
    """
    if split.hold_out == PARTICIPANTS:
        return trial.participant_id
    stimulus = trial.stimulus_id or trial.stimulus_type
    if stimulus is None:
        raise InputError(
            f"Stimuli cannot be held out, since {describe(trial.key)} names none. In a table, give "
            "every trial its stimulus in the column stimulus_type; or hold out participants."
        )
    return stimulus


def samples_by_group(data: LabelledData, split: Split) -> Counter[str]:
    """Count samples, once however many annotators coded them.

    Args:
        data: The recordings.
        split: It says what the folds keep apart.

    Returns:
        The samples of each participant or stimulus.
    """
    each_once: LabelledTrials = {}
    for trials in data.by_annotator.values():
        each_once |= trials
    samples: Counter[str] = Counter()
    for trial in each_once.values():
        samples[group_of(trial, split)] += len(trial)
    return samples


def assign_folds(data: LabelledData, split: Split, reference: str | None = None) -> dict[str, int]:
    """Put each group, largest first, into the fold with the fewest samples so far.

    Among equally large groups, the last by name goes first. Among equally small folds, the first is
    filled.

    Args:
        data: The recordings.
        split: It says how many folds there are, and what they keep apart.
        reference: Whose labels are scored against. If a fold would have none of them, the groups
            that have some are dealt before the others, into no more folds than they can fill.

    Returns:
        The fold of each participant or stimulus.
    """
    samples = samples_by_group(data, split)
    if split.n_splits > len(samples):
        raise InputError(
            f"{split.n_splits} folds need as many {split.hold_out}, but the corpus has "
            f"{len(samples)}: {listing(sorted(samples), 4)}. Lower --n-splits (2 is the least), "
            f"or add {split.hold_out}."
        )
    order = sorted(samples, key=lambda name: (samples[name], name), reverse=True)
    folds = _dealt(order, samples, split.n_splits)
    if reference is None:
        return folds
    labelled = {group_of(trial, split) for trial in data.trials_of(reference).values()}
    if len({folds[group] for group in labelled}) == split.n_splits:
        return folds
    if len(labelled) < 2:
        raise InputError(
            f"{reference!r} has labelled {len(labelled)} of the {split.hold_out}, and holding some "
            "out takes at least 2. Label more, or choose another reference."
        )
    order.sort(key=lambda group: group not in labelled)
    return _dealt(order, samples, min(split.n_splits, len(labelled)))


def _dealt(order: list[str], samples: Counter[str], n_splits: int) -> dict[str, int]:
    fold_sizes, folds = [0] * n_splits, {}
    for group in order:
        smallest = fold_sizes.index(min(fold_sizes))
        fold_sizes[smallest] += samples[group]
        folds[group] = smallest
    return folds
