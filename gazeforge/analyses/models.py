"""The detectors of a run, from what a user names or passes."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import version
from itertools import compress
from typing import Any, Self

from gazeforge.analyses.own_detectors import blaming
from gazeforge.detectors import classifier
from gazeforge.detectors.interface import Labelling, Task, join, label_trials
from gazeforge.errors import InputError
from gazeforge.samples.arrays import Array
from gazeforge.samples.labels import count_labels, with_categories
from gazeforge.samples.trial import Trial
from gazeforge.samples.uneven import evened
from gazeforge.schema import registry
from gazeforge.schema.entries import declared_parameters, overridden
from gazeforge.schema.labels import UNDEFINED
from gazeforge.schema.methods import DetectorMethod, Value, Values
from gazeforge.schema.metrics import Tuning, Window
from gazeforge.schema.records import to_json
from gazeforge.schema.reports import BUILT_IN, DetectorRecord

# How many samples a user's detector is taken to get through, until some of its work is done.
OWN_FITTED_PER_S, OWN_LABELLED_PER_S = 10_000, 100_000


@dataclass(frozen=True)
class Model:
    """A detector under the name that reports give it.

    Attributes:
        record: What a report says about it.
        method: The name of the method that it runs, if it is ours or builds on one of ours.
        parameters: That method's settings.
        own: A user's detector or scikit-learn classifier.
        fixed: The parameters that its entry gives, which are not tuned.
        tuning: What each fold chose, once it has been tuned.
    """

    record: DetectorRecord
    method: str | None
    parameters: Values
    own: Any = None
    fixed: frozenset[str] = frozenset()
    tuning: Tuning | None = None

    @property
    def name(self) -> str:
        """What reports and messages call it."""
        return self.record.name

    @property
    def is_built_in(self) -> bool:
        """Whether it is one of ours."""
        return self.record.role == BUILT_IN

    @cached_property
    def prototype(self) -> Any:
        """An unfitted detector, to be asked about itself."""
        model = self.with_parameters(self.tuning.recommended) if self.tuning else self
        return model._build(Task(UNDEFINED, seed=0))

    @property
    def learns(self) -> bool:
        """Whether it must be fitted."""
        is_rule_based = self.is_built_in and self.record.classes  # It may still lack a threshold.
        return not is_rule_based and hasattr(self.prototype, "fit")

    def training_copies(self, rows: int) -> int:
        """Say on how many shifted grids it trains at a derived rate.

        Args:
            rows: The samples of one grid.

        Returns:
            Their number, or 0 if it trains on the plain trials.
        """
        wanted = getattr(self.prototype, "training_copies", None) if self.is_built_in else None
        return wanted(rows) if wanted else 0

    @property
    def identity(self) -> object:
        """What tells it from other models. Only our own are known by their parameters."""
        if not self.is_built_in:
            return self.name, self.parameters, id(self.own)
        package = self._declared.package
        return self.name, self.parameters, package and version(package)

    @property
    def libraries(self) -> list[str]:
        """The slow imports that it needs, which a worker does before it takes any work."""
        return ["sklearn.ensemble", "sklearn.neural_network"] if self.learns else []

    @property
    def _declared(self) -> DetectorMethod:
        return registry.require(DetectorMethod, str(self.method), "model")

    def seconds_to_fit(self, rows: int) -> float:
        """Guess how long a fit takes on one core.

        Args:
            rows: The samples of its training trials.

        Returns:
            The seconds, which are 0 for a rule.
        """
        if not self.learns:
            return 0
        if self.is_built_in:
            return self.prototype.seconds_to_fit(rows)
        return min(rows, self.parameters.get("max_training_rows", rows)) / OWN_FITTED_PER_S

    def seconds_to_label(self, rows: int) -> float:
        """Guess how long labelling takes on one core.

        Args:
            rows: The samples to label.

        Returns:
            The seconds.
        """
        return rows / (self._declared.samples_per_s if self.is_built_in else OWN_LABELLED_PER_S)

    def search_space(self, has_geometry: bool) -> dict[str, Sequence[Value]]:
        """Say what there is to tune.

        Args:
            has_geometry: Whether the recordings have it.

        Returns:
            The values to try for each parameter that is not fixed.
        """
        if not self.is_built_in:
            space = dict(getattr(self.own, "search_space", {}))
            return {
                name: to_json(list(tried))
                for name, tried in space.items()
                if name not in self.fixed
            }
        declared = declared_parameters(registry.installed()[str(self.method)])
        has_fixed_unit = any(declared[name].tried_with_geometry is not None for name in self.fixed)
        units = (None,) if has_fixed_unit else (None, has_geometry)
        return {
            name: list(map(setting.parse, setting.tried))
            for name, setting in declared.items()
            if setting.tried and setting.tried_with_geometry in units and name not in self.fixed
        }

    def with_parameters(self, values: Values) -> Self:
        """Make a variant.

        Args:
            values: Some parameters. On a user's detector, they are set as attributes of a copy.

        Returns:
            The untuned model with those.
        """
        if self.is_built_in:
            method = registry.installed()[str(self.method)]
            return replace(
                self, parameters=overridden(method, self.parameters, values), tuning=None
            )
        own = deepcopy(self.own)
        with self.blamed():
            for name, value in values.items():
                setattr(own, name, value)
        return replace(self, own=own, tuning=None)

    def in_fold(self, fold: int) -> Self:
        """Apply a fold's choice.

        Args:
            fold: Its number.

        Returns:
            The model that labels the fold's held-out people.
        """
        return self.with_parameters(self.tuning.by_fold[str(fold)]) if self.tuning else self

    def label_across(self, task: Task, trials: Sequence[Trial], folds: Array) -> Labelling:
        """Label each fold of some trials after fitting on the others.

        Args:
            task: What every detector is told.
            trials: Labelled trials.
            folds: Each one's fold.

        Returns:
            The labels, in the trials' order.
        """
        if len(set(folds.tolist())) < 2:
            raise InputError(f"Tuning {self.name}, which learns, needs three or more folds.")
        fitted = {
            fold: self.ready(task, list(compress(trials, folds != fold)))
            for fold in set(folds.tolist())
        }
        return join([fitted[f].label([t]) for t, f in zip(trials, folds.tolist(), strict=True)])

    def windows(self, trials: Sequence[Trial]) -> dict[str, Window]:
        """Report the effective size of the detector's windows.

        Args:
            trials: What it labels.

        Returns:
            Each window, by name. A user's own detector has none.
        """
        if self.method and hasattr(self.prototype, "windows"):
            return self.prototype.windows(trials)
        return {}

    def require_usable(self, trials: Sequence[Trial]) -> None:
        """Refuse settings that would have no effect.

        Args:
            trials: What it is to label.
        """
        if self.is_built_in and hasattr(self.prototype, "require_usable"):
            self.prototype.require_usable(trials)

    def ready(self, task: Task, training: Sequence[Trial] = ()) -> "ReadyModel":
        """Make a fresh detector that has seen some trials and no others.

        Args:
            task: What every detector is told.
            training: Labelled trials, if it learns.

        Returns:
            The detector, ready to label.
        """
        with self.blamed():
            detector = self._build(task)
            if self.learns:
                detector = deepcopy(detector)
                with _interruptible():
                    detector.fit(self.protected(_with_own_classes(list(map(evened, training)))))
        return ReadyModel(self, detector)

    def on_excerpts(self, training: Sequence[Trial]) -> tuple[Self, Sequence[Trial]]:
        """Cut training trials down to what a fit will use, before they are sent to a worker.

        Args:
            training: Labelled trials on even clocks.

        Returns:
            A model and trials that give the same fit.
        """
        if not (self.learns and isinstance(self.prototype, classifier.SampleClassifier)):
            return self, training
        used = classifier.excerpts(training, self.parameters["max_training_rows"])
        unlimited = {**self.parameters, "max_training_rows": sum(map(len, used))}
        return replace(self, parameters=unlimited), used

    def protected(self, trials: Sequence[Trial]) -> Sequence[Trial]:
        """Keep a user's detector from editing arrays that the others see.

        Args:
            trials: What it is to be given.

        Returns:
            The trials, or copies of them.
        """
        return trials if self.is_built_in else deepcopy(trials)

    def blamed(self) -> AbstractContextManager[None]:
        """A context in which a fault in a user's detector becomes a plain message."""
        return nullcontext() if self.is_built_in else blaming(self.name)

    def _build(self, task: Task) -> Any:
        if self.method is None:
            return self.own
        if self.is_built_in:
            module = registry.module_of(registry.installed()[self.method])
            return module.build(task, **self.parameters)
        return classifier.OwnClassifier(task, estimator=self.own, **self.parameters)


@dataclass(frozen=True)
class ReadyModel:
    """A model with its detector, fitted if it learns."""

    model: Model
    detector: Any

    def label(self, trials: Sequence[Trial]) -> Labelling:
        """Label some trials.

        Args:
            trials: Any labels that they have stay hidden.

        Returns:
            The answers, end to end.
        """
        with self.model.blamed():
            return label_trials(self.detector, self.model.protected(trials), self.model.name)


@contextmanager
def _interruptible() -> Iterator[None]:
    """scikit-learn's perceptron answers Ctrl-C with a warning, and passes for trained."""
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Training interrupted by user")
        try:
            yield
        except UserWarning as warning:
            if isinstance(warning.__context__, KeyboardInterrupt):
                raise KeyboardInterrupt from None
            raise


def _with_own_classes(trials: Sequence[Trial]) -> list[Trial]:
    """A table's list of labels may name classes that only held-out people have."""
    names = sorted(set().union(*(count_labels(trial.labels) for trial in trials)))
    return [replace(trial, labels=with_categories(trial.labels, names)) for trial in trials]
