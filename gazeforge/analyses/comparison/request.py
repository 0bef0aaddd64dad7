"""What a caller asked for, sorted into settings, detectors of their own, and resources."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from gazeforge.analyses.comparison.fitting import Resources
from gazeforge.errors import InputError, listing
from gazeforge.evidence.protocol import Protocol


@dataclass(frozen=True)
class Request:
    protocol: Protocol
    resources: Resources = field(default_factory=Resources)
    detectors: Mapping[str, Any] = field(default_factory=dict)
    predictions: Mapping[str, Path] = field(default_factory=dict)

    @classmethod
    def of(
        cls, options: Mapping[str, Any], allowed: Collection[str], *defaults: Mapping[str, Any]
    ) -> Self:
        """Sort keyword arguments. A setting that would have no effect is refused."""
        settings = dict(options)
        given = {f.name: settings.pop(f.name) for f in fields(Resources) if f.name in settings}
        try:
            predictions = {k: Path(v) for k, v in (settings.pop("predictions", None) or {}).items()}
        except (AttributeError, TypeError):
            raise InputError("predictions must map each name to the path of a file.") from None
        detectors: dict[str, Any] = {}
        if not isinstance(models := settings.get("models", ""), str):
            settings["models"], detectors = _name_models(models)
        protocol = Protocol.build(*defaults, settings)
        if idle := [name for name in settings if name not in allowed]:
            raise InputError(f"This analysis does not use {listing(idle)}. Leave that out.")
        return cls(protocol, Resources(**given), detectors, predictions)


def _name_models(models: Any) -> tuple[list[str], dict[str, Any]]:
    """A list mixes names and objects; a mapping, in the list or in its place, names objects."""
    names, objects = [], {}
    for entry in models if isinstance(models, list | tuple) else [models]:
        if isinstance(entry, str):
            names.append(entry)
            continue
        if not isinstance(entry, Mapping):
            entry = {getattr(entry, "name", type(entry).__name__): entry}
        names += entry
        objects.update({name: made for name, made in entry.items() if not isinstance(made, str)})
    return names, objects
