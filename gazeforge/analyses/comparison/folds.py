"""Participant-held-out folds.

They are assigned once per corpus, from how many samples each person has and never from labels, so
every rate, purity and annotator uses the same split.
"""

from collections import Counter

import numpy as np

from gazeforge.corpora.corpus import Corpus
from gazeforge.errors import InputError


def assign_folds(corpus: Corpus, n_splits: int) -> dict[str, int]:
    """Each participant's fold, by scikit-learn's `GroupKFold`."""
    from sklearn.model_selection import GroupKFold

    lengths = {key: len(trial) for s in corpus.streams.values() for key, trial in s.items()}
    rows: Counter[str] = Counter()
    for (participant, _), length in sorted(lengths.items()):
        rows[participant] += length
    if n_splits > len(rows):
        raise InputError(
            f"{n_splits} folds need as many participants, but the corpus has {len(rows)}. "
            "Lower --n-splits (2 is the least), or add participants."
        )
    people = list(rows)
    groups = np.repeat(np.arange(len(people)), list(rows.values()))
    splits = GroupKFold(n_splits).split(groups, groups=groups)
    return {people[i]: fold for fold, (_, out) in enumerate(splits) for i in np.unique(groups[out])}
