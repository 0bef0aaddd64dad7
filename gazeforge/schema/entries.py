"""An entry of `models`: a detector and any parameters, as in "I-DT(dispersion_deg=1.5)"."""

import json
import re
from collections.abc import Mapping
from typing import NamedTuple, Self

from gazeforge.errors import InputError, listing
from gazeforge.schema import registry
from gazeforge.schema.methods import DetectorMethod, Method, Setting, Value, Values

ALL = "all"  # Stands for every built-in detector that is installed.
_ENTRY = re.compile(r"([^()]+)\((.*)\)", re.DOTALL)
_PARAMETER = re.compile(r"""(?:"[^"]*"|'[^']*'|\[[^][]*\]|[^,])+""")
_WORD = re.compile(r'"[^"]*"|[A-Za-z]+')


def _as_json(word: re.Match[str]) -> str:
    """Python's True, False and None are taken too. Quoted text stays as it is."""
    return word[0] if word[0].startswith('"') else word[0].lower().replace("none", "null")


class Entry(NamedTuple):
    """A detector as a user names it.

    Attributes:
        base: A built-in detector, a factory, or the name of an object.
        given: The parameters in its brackets.
    """

    base: str
    given: Values

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read an entry.

        Args:
            text: As it was typed. Values are JSON, or else plain text.

        Returns:
            The entry.
        """
        found = _ENTRY.fullmatch(text.strip())
        if not found:
            return cls(text.strip(), {})
        given = {}
        for item in filter(str.strip, _PARAMETER.findall(found[2])):
            name, equals, value = (part.strip() for part in item.partition("="))
            if not (equals and name.isidentifier()) or name in given:
                raise InputError(f"In {text!r}, give each parameter once, as name=value.")
            try:
                given[name] = json.loads(_WORD.sub(_as_json, value))
            except (ValueError, RecursionError):
                given[name] = value.strip("'\"")
        return cls(found[1].strip(), given)

    @property
    def method(self) -> DetectorMethod | None:
        """The built-in detector that it names, if it does."""
        return registry.find(DetectorMethod, self.base)

    def __str__(self) -> str:
        return f"{self.base}({describe(self.given)})" if self.given else self.base


def describe(parameters: Mapping[str, Value]) -> str:
    """Write parameters as an entry takes them.

    Args:
        parameters: Their values, by name.

    Returns:
        Text such as "dispersion_deg=1.5, min_fixation_ms=100".
    """

    def written(value: Value) -> str:
        if isinstance(value, float):
            return f"{value:.10g}"
        return value if isinstance(value, str) else json.dumps(value)

    return ", ".join(f"{name}={written(value)}" for name, value in parameters.items())


def declared_parameters(method: Method) -> dict[str, Setting]:
    """List what a detector takes.

    Args:
        method: The detector.

    Returns:
        Its own parameters and those of the methods that it uses, by the names that it knows.
    """
    found: dict[str, Setting] = {}
    for used in registry.with_used([method.name]):
        found |= {s.parameter or s.name: s for s in (*used.parameters, *used.settings)}
    return found


def overridden(method: Method, parameters: Values, given: Values) -> dict[str, Value]:
    """Replace some parameters.

    Args:
        method: The detector.
        parameters: All of its parameters.
        given: Other values for some, still unchecked.

    Returns:
        All of them. A threshold in one unit takes the place of that in the other.
    """
    declared = declared_parameters(method)
    unknown = [name for name in given if name not in declared]
    if unknown:
        raise InputError(
            f"{method.name} has no parameter {unknown[0]!r}. It takes {listing(declared, 20)}."
        )
    in_one_unit = [name for name, s in declared.items() if s.tried_with_geometry is not None]
    cleared = dict.fromkeys(in_one_unit) if given.keys() & in_one_unit else {}
    return {**parameters, **cleared, **{k: declared[k].parse(v) for k, v in given.items()}}
