"""Reading and writing JSON and YAML documents, within stated limits."""

import codecs
import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson

from gazeforge.errors import EvidenceError, GazeForgeError, InputError

Document = dict[str, Any]

MAX_JSON_BYTES = 64 * 2**20
MAX_YAML_BYTES = 2**20
MAX_NESTING = 32
MAX_VALUES = 5_000_000
DECIMALS = 6
FORMULA = re.compile(r"'*[=+\-@\t\r](?![\d.]*$)")  # A signed number is no formula.


def require_file(path: Path, max_bytes: int) -> None:
    """Refuse anything but a regular file of acceptable size."""
    if not path.is_file():
        raise InputError(f"{path} is {'not a file' if path.exists() else 'missing'}.")
    if (size := path.stat().st_size) > max_bytes:
        raise InputError(
            f"{path} holds {size:,} bytes; the limit for such a file is {max_bytes:,}. "
            "Check that it is the right file, or split it."
        )


def read_json(path: Path) -> Document:
    require_file(path, MAX_JSON_BYTES)
    try:
        document = orjson.loads(path.read_bytes().removeprefix(codecs.BOM_UTF8))
    except orjson.JSONDecodeError as error:
        raise InputError(f"{path} is not valid UTF-8 JSON: {error}.") from None
    return _bounded(document, path)


def read_yaml(path: Path) -> Document:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    require_file(path, MAX_YAML_BYTES)
    reader = YAML(typ="safe")
    reader.max_depth = MAX_NESTING
    try:
        document = reader.load(path.read_bytes())
    except (YAMLError, ValueError, TypeError, AssertionError, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    return _bounded(document, path)


def _bounded(document: object, path: Path) -> Document:
    """Walk level by level, so that YAML aliases cannot blow up whatever reads on."""
    if not isinstance(document, dict):
        raise InputError(f"{path} must hold keys and values; found {type(document).__name__}.")
    level: list[Any] = [document]
    values = 0
    for _ in range(MAX_NESTING):
        values += sum(map(len, level))
        if values > MAX_VALUES:
            raise InputError(f"{path} holds more than the limit of {MAX_VALUES:,} values.")
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
        if not level:
            return document
    raise InputError(f"{path} is nested deeper than the limit of {MAX_NESTING} levels.")


def json_bytes(document: object) -> bytes:
    return orjson.dumps(document, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def plain(value: Any) -> Any:
    """Turn a result into JSON values: floats rounded, undefined ones null, arrays as lists."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, float):
        return round(value, DECIMALS) + 0.0 if math.isfinite(value) else None  # + 0.0 mends -0.0
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value


def differences(
    left: Any, right: Any, tolerance: float = 0.0, where: str = ""
) -> Iterator[tuple[str, Any, Any]]:
    """Yield the place and both values wherever two JSON values disagree."""
    if isinstance(left, dict) and isinstance(right, dict):
        for key in {**left, **right}:
            place = f"{where}.{key}".lstrip(".")
            yield from differences(left.get(key), right.get(key), tolerance, place)
    elif isinstance(left, list) and isinstance(right, list) and len(left) == len(right):
        for index, (a, b) in enumerate(zip(left, right, strict=True)):
            yield from differences(a, b, tolerance, f"{where}[{index}]")
    elif isinstance(left, int | float) and isinstance(right, int | float):
        if abs(left - right) > tolerance:
            yield where, left, right
    elif left != right:
        yield where, left, right


@contextmanager
def well_formed(name: object) -> Iterator[None]:
    """Report a stored document that lacks the expected shape as such, not as a crash."""
    try:
        yield
    except GazeForgeError:
        raise
    except (LookupError, TypeError, AttributeError, ValueError, ArithmeticError) as error:
        raise EvidenceError(
            f"{name} is not laid out as GazeForge writes it ({type(error).__name__}: {error}). "
            "Restore it from Git, or build it again."
        ) from error


def spreadsheet_text(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value


def csv_bytes(rows: Iterable[Iterable[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(spreadsheet_text, row) for row in rows)
    return text.getvalue().encode()
