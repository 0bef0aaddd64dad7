"""Keeping fitted models, so that labelling more recordings needs no new fit.

They are entries of the fit cache, written by skops. Unlike a pickle, such an entry cannot name code
to run: it is refused if it holds any type but scikit-learn's estimators and those listed here.
"""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec import structs

from gazeforge.analyses import fit_cache
from gazeforge.analyses.models import Model, ReadyModel
from gazeforge.schema.provenance import FitRecord

MOST_KEPT = 20  # In the default folder. Those that were last used longest ago make room.
_TRUSTED = [
    "gazeforge.detectors.committee.Committee",
    "gazeforge.detectors.context_mlp.ContextMLP",
    "gazeforge.detectors.decoding.Decoder",
    "gazeforge.detectors.interface.Task",
    "gazeforge.detectors.random_forest.RandomForest",
    "gazeforge.detectors.sequence_ensemble.SequenceEnsemble",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.tree._tree.Tree",
]


@dataclass(frozen=True)
class Fitted:
    """A model for one rate.

    Attributes:
        model: It is ready to label.
        record: How it was trained.
        max_noise: The most that it was shown, in the unit of `Trial.position`.
    """

    model: ReadyModel
    record: FitRecord
    max_noise: float


def default_folder() -> Path:
    """The user's own, where the system keeps caches."""
    from platformdirs import user_cache_path

    return user_cache_path("gazeforge", appauthor=False) / "models"


def load(folder: Path, key: str, model: Model) -> Fitted | None:
    """Look a model up.

    Args:
        folder: The cache.
        key: The entry's key.
        model: What was fitted.

    Returns:
        The fitted model, or None if there is no sound entry.
    """
    entry = fit_cache.load(folder, key)
    if entry is None:
        return None
    import skops.io

    with suppress(Exception):  # Whatever is wrong with an entry, the answer is to fit again.
        detector, record, max_noise = skops.io.loads(entry["model"].tobytes(), trusted=_TRUSTED)
        with suppress(OSError):
            (folder / f"{key}.npz").touch()
        return Fitted(ReadyModel(model, detector), FitRecord(**record), max_noise)
    return None


def store(folder: Path, key: str, fitted: Fitted) -> None:
    """Keep a model if the disk allows it.

    Args:
        folder: The cache.
        key: The entry's key.
        fitted: One of the built-in models.
    """
    import skops.io

    content = skops.io.dumps(
        (fitted.model.detector, structs.asdict(fitted.record), fitted.max_noise)
    )
    with suppress(OSError):
        if folder == default_folder():
            folder.mkdir(0o700, parents=True, exist_ok=True)  # Models come from people's gaze.
            latest_first = sorted(folder.glob("*.npz"), key=lambda path: -path.stat().st_mtime)
            for path in latest_first[MOST_KEPT - 1 :]:
                path.unlink()
        fit_cache.store(folder, key, {"model": np.frombuffer(content, np.uint8)})
