"""Reading, writing and comparing JSON and YAML documents, within stated limits."""

import codecs
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

import orjson

from gazeforge.errors import InputError

# A document as a file holds it: before `schema` has given it a type, or on its way to a user.
JsonObject = dict[str, Any]

MAX_JSON_BYTES = 64 * 2**20
MAX_YAML_BYTES = 2**20
MAX_NESTING = 32
MAX_VALUES = 5_000_000


def require_file(path: Path, max_bytes: int) -> None:
    """Refuse anything but a regular file of acceptable size.

    Args:
        path: The file.
        max_bytes: The limit for its kind.
    """
    if not path.is_file():
        raise InputError(f"{path} is {'not a file' if path.exists() else 'missing'}.")
    size = path.stat().st_size
    if size > max_bytes:
        raise InputError(
            f"{path} holds {size:,} bytes; the limit for such a file is {max_bytes:,}. "
            "Check that it is the right file, or split it."
        )


def read_json(path: Path) -> JsonObject:
    """Read a JSON object.

    Args:
        path: A UTF-8 file, with or without a BOM.

    Returns:
        Its keys and values.
    """
    require_file(path, MAX_JSON_BYTES)
    try:
        document = orjson.loads(path.read_bytes().removeprefix(codecs.BOM_UTF8))
    except orjson.JSONDecodeError as error:
        raise InputError(f"{path} is not valid UTF-8 JSON: {error}.") from None
    return _bounded(document, path)


def read_yaml(path: Path) -> JsonObject:
    """Read a YAML mapping as DVC does, without running anything that it names.

    Args:
        path: The file.

    Returns:
        Its keys and values.
    """
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    require_file(path, MAX_YAML_BYTES)
    reader = YAML(typ="safe", pure=True)  # The C parser crashes on deep nesting.
    reader.max_depth = MAX_NESTING
    try:
        document = reader.load(path.read_bytes())
    except (YAMLError, ValueError, TypeError, AssertionError, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    return _bounded(document, path)


def _bounded(document: object, path: Path) -> JsonObject:
    """Walk level by level, so that YAML aliases cannot blow up whatever reads on."""
    if not isinstance(document, dict):
        raise InputError(f"{path} must hold keys and values; found {type(document).__name__}.")
    level: list[Any] = [document]
    values = 0
    for _ in range(MAX_NESTING):
        values += sum(map(len, level))
        if values > MAX_VALUES:
            raise InputError(f"{path} holds more than the limit of {MAX_VALUES:,} values.")
        deeper = []
        for parent in level:
            children = parent.values() if isinstance(parent, dict) else parent
            deeper += [child for child in children if isinstance(child, (dict, list))]
        if not deeper:
            return document
        level = deeper
    raise InputError(f"{path} is nested deeper than the limit of {MAX_NESTING} levels.")


def json_bytes(document: object) -> bytes:
    """Write a document.

    Args:
        document: Plain JSON values.

    Returns:
        Indented UTF-8, the same bytes for the same values.
    """
    return orjson.dumps(document, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


class Mismatch(NamedTuple):
    """A place where two documents disagree, as the keys and positions that lead to it."""

    keys: tuple[str | int, ...]
    left: Any
    right: Any

    @property
    def place(self) -> str:
        """The keys as one name, such as `pooled[1].accuracy`."""
        parts = (f"[{key}]" if isinstance(key, int) else f".{key}" for key in self.keys)
        return "".join(parts).removeprefix(".")


def mismatches(
    left: object,
    right: object,
    *,
    tolerance: float = 0.0,
    keys_of: Literal["either", "left", "both"] = "either",
) -> list[Mismatch]:
    """Compare two JSON values.

    Args:
        left: One value.
        right: The other.
        tolerance: How far two numbers may lie apart.
        keys_of: Which sides must have a key for it to be compared. A missing one counts as null.

    Returns:
        Every place where they disagree, in document order.
    """

    def compare(a: object, b: object, keys: tuple[str | int, ...]) -> Iterator[Mismatch]:
        if a == b:
            return
        if isinstance(a, dict) and isinstance(b, dict):
            for key in {**a, **b} if keys_of == "either" else a:
                if keys_of != "both" or key in b:
                    yield from compare(a.get(key), b.get(key), (*keys, key))
        elif isinstance(a, list) and isinstance(b, list) and len(a) == len(b):
            for index, pair in enumerate(zip(a, b, strict=True)):
                yield from compare(*pair, (*keys, index))
        elif isinstance(a, int | float) and isinstance(b, int | float):
            if abs(a - b) > tolerance:
                yield Mismatch(keys, a, b)
        else:
            yield Mismatch(keys, a, b)

    return list(compare(left, right, ()))
