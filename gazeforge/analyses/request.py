"""What a caller asked for, sorted into settings, detectors of their own, and resources."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from gazeforge.errors import InputError, listing
from gazeforge.schema import registry
from gazeforge.schema.methods import MatcherMethod, Values
from gazeforge.schema.settings import Settings
from gazeforge.work.resources import Resources


@dataclass(frozen=True)
class Request:
    """The keywords of one call.

    Attributes:
        settings: What decides the numbers.
        resources: Where the work runs.
        detectors: The objects among `models`, by the names that they have in the settings.
        predictions: Files of labels that were made elsewhere, by their names.
    """

    settings: Settings
    resources: Resources = field(default_factory=Resources)
    detectors: Mapping[str, object] = field(default_factory=dict)
    predictions: Mapping[str, Path] = field(default_factory=dict)

    @classmethod
    def of(cls, options: Values, allowed: Collection[str], *defaults: Values) -> Self:
        """Sort keywords.

        Args:
            options: What the caller gave.
            allowed: The settings that the analysis uses. Any other is refused.
            *defaults: Settings that hold unless the caller gave them.

        Returns:
            The request.
        """
        given = dict(options)
        resources = {f.name: given.pop(f.name) for f in fields(Resources) if f.name in given}
        predictions = _named_files(given.pop("predictions", None) or {})
        detectors: dict[str, object] = {}
        if "models" in given and not isinstance(given["models"], str):
            given["models"], detectors = _name_models(given["models"])
        settings = Settings.build(*defaults, given)
        idle = [name for name in given if name not in allowed]
        if idle:
            raise InputError(f"This analysis does not use {listing(idle)}. Leave that out.")
        matcher = registry.require(MatcherMethod, settings.scoring.matcher, "matcher")
        settings = settings.changed(matcher=matcher.name)
        return cls(settings, Resources(**resources), detectors, predictions)


def _named_files(given: Any) -> dict[str, Path]:
    try:
        return {name: Path(path) for name, path in given.items()}
    except (AttributeError, TypeError):
        raise InputError("predictions must map each name to the path of a file.") from None


def _name_models(models: object) -> tuple[list[str], dict[str, object]]:
    """A list mixes names and objects; a mapping, in the list or in its place, names objects."""
    names, objects = [], {}
    for entry in models if isinstance(models, list | tuple) else [models]:
        if isinstance(entry, str):
            names.append(entry)
            continue
        if not isinstance(entry, Mapping):
            entry = {getattr(entry, "name", type(entry).__name__): entry}
        for name, detector in entry.items():
            names.append(name)
            if not isinstance(detector, str):
                objects[name] = detector
    return names, objects
