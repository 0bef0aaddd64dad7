"""Turning what a user names or passes into detectors."""

import math
import pkgutil
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gazeforge.detectors.classifier import Learning, SampleClassifier
from gazeforge.detectors.context_mlp import ContextMLP
from gazeforge.detectors.interface import Labelling, label_trials
from gazeforge.detectors.ivt import IVT
from gazeforge.detectors.random_forest import RandomForest
from gazeforge.detectors.sequence_ensemble import SequenceEnsemble
from gazeforge.errors import GazeForgeError, InputError, listing
from gazeforge.evidence.protocol import Protocol
from gazeforge.samples.trial import Trial

BUILT_IN, CUSTOM, EXTERNAL, ANNOTATOR = "built-in", "custom", "external", "annotator"
SECOND_ANNOTATOR = "Second annotator"


def make_ivt(protocol: Protocol, track_loss_label: str) -> IVT:
    degrees, pixels = protocol.ivt_threshold_deg_s, protocol.ivt_threshold_px_s
    if (degrees is None) == (pixels is None):
        raise InputError(
            "I-VT needs exactly one threshold, and has no default for a new device. Give "
            "--ivt-threshold-deg-s or --ivt-threshold-px-s (in params.yaml and Python, "
            "ivt_threshold_deg_s or ivt_threshold_px_s)."
        )
    threshold = degrees or pixels or 0.0
    return IVT(threshold, degrees is not None, protocol.ivt_smoothing_ms, track_loss_label)


_BUILDERS: dict[str, Callable[[Protocol, Learning], Any]] = {
    "I-VT": lambda p, learning: make_ivt(p, learning.track_loss_label),
    "RandomForest": lambda p, learning: RandomForest(
        learning, p.n_estimators, p.forest_row_fraction
    ),
    "ContextMLP": lambda p, learning: ContextMLP(learning, p.hidden_layers, p.mlp_epochs),
    "SequenceEnsemble": lambda _, learning: SequenceEnsemble(learning),
}


@dataclass(frozen=True)
class Model:
    """A detector under the name that reports give it."""

    name: str
    role: str
    detector: Any

    @property
    def learns(self) -> bool:
        return hasattr(self.detector, "fit")

    @property
    def training_phases(self) -> Sequence[float]:
        return getattr(self.detector, "training_phases", ())

    @property
    def effort(self) -> float:
        """The rough cost of fitting a row, where the default forest's is 1."""
        return self.detector.effort if self.role == BUILT_IN else math.inf

    def fitted(self, trials: Sequence[Trial]) -> "Model":
        """A fresh copy that has seen these trials and no others."""
        with self._blamed():
            detector = deepcopy(self.detector)
            detector.fit(self._own(trials))
        return Model(self.name, self.role, detector)

    def label(self, trials: Sequence[Trial]) -> Labelling:
        with self._blamed():
            return label_trials(self.detector, self._own(trials), self.name)

    def _own(self, trials: Sequence[Trial]) -> Sequence[Trial]:
        """Someone else's detector may edit its arrays in place; the others must not see that."""
        return deepcopy(trials) if self.role == CUSTOM else trials

    def _blamed(self) -> AbstractContextManager[None]:
        return _blaming(self.name) if self.role == CUSTOM else nullcontext()


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    """A fault in someone else's detector is told in a line, with the place where it happened."""
    try:
        yield
    except GazeForgeError:
        raise
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        raise InputError(
            f"The detector {name} failed with {type(error).__name__}: {error} "
            f"({place.filename}, line {place.lineno})."
        ) from error


def build_models(
    protocol: Protocol, track_loss_label: str, objects: Mapping[str, Any]
) -> list[Model]:
    """The protocol's models. Only a user's flags and params get here, never a frozen file."""
    learning = Learning(
        protocol.context_radius_ms, protocol.max_training_rows, track_loss_label, protocol.seed
    )
    spelled = {name.lower(): name for name in _BUILDERS}
    models = []
    for entry in protocol.models:
        if entry in objects:
            models.append(_custom(entry, objects[entry], learning))
        elif name := spelled.get(entry.lower()):
            models.append(Model(name, BUILT_IN, _BUILDERS[name](protocol, learning)))
        elif ":" in entry:
            made = _from_factory(entry)
            models.append(_custom(getattr(made, "name", entry.split(":")[-1]), made, learning))
        else:
            raise InputError(
                f"There is no model {entry!r}. Choose from {listing(_BUILDERS)}, or name your own "
                "as package.module:factory."
            )
    return models


def require_free_name(name: str) -> None:
    taken = {reserved.lower() for reserved in (*_BUILDERS, SECOND_ANNOTATOR)}
    if not isinstance(name, str) or not name.strip() or ":" in name or name.lower() in taken:
        raise InputError(
            f"{name!r} cannot name a detector of yours. Choose a name that has no colon and is "
            "not built in."
        )


def _from_factory(entry: str) -> Any:
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)  # As `python -m` would, but after the installed packages.
    with _blaming(entry):
        return pkgutil.resolve_name(entry)()


def _custom(name: str, detector: Any, learning: Learning) -> Model:
    require_free_name(name)
    if isinstance(detector, type):
        raise InputError(f"Pass a detector and not its class: write {detector.__name__}().")
    if hasattr(detector, "label"):
        return Model(name, CUSTOM, detector)
    if hasattr(detector, "fit") and hasattr(detector, "predict"):
        return Model(name, CUSTOM, SampleClassifier(learning, detector))
    raise InputError(f"{name} needs a method label(trials), or must be a scikit-learn classifier.")
