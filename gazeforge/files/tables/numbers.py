"""Numbers from text cells, with a decimal point or a decimal comma.

A file has one decimal mark, and its own cells must show which: `0,5` or `12,25` can only be
decimal commas, but `1,234` might be a thousand. Where no cell decides, the file is refused.
"""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Cells = Any  # A column of Arrow strings.
Refuse = Callable[[str, int, str], NoReturn]  # Given the column, the row and the problem.

_MISSING = ["", "na", "n/a", "#n/a", "nan", "null", "none", ".", "-"]


def parse_numbers(columns: Mapping[str, Cells], refuse: Refuse) -> dict[str, Any]:
    """Read the numbers of one file.

    Args:
        columns: The cells of each numeric column, as text.
        refuse: Raises the error for a cell that cannot be read.

    Returns:
        Each column as float64, with NaN where a cell says that it is missing.
    """
    try:
        with ThreadPoolExecutor(2) as pool:
            clean = pool.map(lambda cells: floats(_blanked(cells, ["", "NA"])), columns.values())
            return dict(zip(columns, clean, strict=True))
    except pa.ArrowInvalid:
        tidied = {name: _tidy(cells) for name, cells in columns.items()}
    decimal = _decimal_mark(tidied, refuse)
    numbers = {}
    for name, cells in tidied.items():
        sound = _has(cells, rf"{_number(decimal)}|^[+-]?inf(inity)?$")
        lacks_digits = _has(cells, r"^[+-]?[.,]?(e|$)")
        row = _first(pc.or_(pc.invert(sound), lacks_digits))
        if row is not None:
            refuse(name, row, "is not a number. Mend the cell, or leave it empty if it is missing")
        ungrouped = pc.replace_substring(cells, "." if decimal == "," else ",", "")
        plain = pc.replace_substring(ungrouped, decimal, ".")
        numbers[name] = floats(plain)
    return numbers


def floats(cells: Any) -> Any:
    """Convert a column.

    Args:
        cells: An Arrow column of numbers, or of plain text for them.

    Returns:
        A float64 array that can be written to, with NaN for each null.
    """
    pieces = [pc.cast(chunk, pa.float64(), safe=False) for chunk in cells.chunks]
    return np.concatenate([np.empty(0), *(own.to_numpy(zero_copy_only=False) for own in pieces)])


def _blanked(cells: Cells, missing: list[str]) -> Cells:
    return pc.if_else(pc.is_in(cells, pa.array(missing)), None, cells)


def _tidy(cells: Cells) -> Cells:
    cells = pc.replace_substring(pc.utf8_lower(pc.utf8_trim_whitespace(cells)), "−", "-")
    cells = pc.replace_substring_regex(cells, r"[ '\x{a0}\x{202f}\x{2019}](\d{3})", r"\1")
    return _blanked(cells, _MISSING)


def _decimal_mark(columns: Mapping[str, Cells], refuse: Refuse) -> str:
    point, comma = _find(columns, _proves(".")), _find(columns, _proves(","))
    if point and comma:
        problem = f"implies decimal commas, but {columns[point[0]][point[1]]} decimal points"
        refuse(*comma, f"{problem}. Save the file with one decimal mark")
    if point or comma:
        return "." if point else ","
    unclear = _find(columns, lambda cells: _has(cells, r"^[+-]?\d+,\d+$"))
    if unclear:
        problem = "could have a decimal comma or a thousands separator, and no other cell tells"
        refuse(*unclear, f"{problem}. Save the file with decimal points and no grouping")
    return "."


def _proves(decimal: str) -> Callable[[Cells], Any]:
    """Marks the numbers that can be read with this decimal mark, and not with the other."""
    other = "," if decimal == "." else "."
    return lambda cells: pc.and_not(_has(cells, _number(decimal)), _has(cells, _number(other)))


def _number(decimal: str) -> str:
    group = "," if decimal == "." else "."
    return rf"^[+-]?(\d*|[1-9]\d{{0,2}}([{group}]\d{{3}})+)([{decimal}]\d*)?(e[+-]?\d+)?$"


def _has(cells: Cells, pattern: str) -> Any:
    return pc.match_substring_regex(cells, pattern)


def _find(columns: Mapping[str, Cells], test: Callable[[Cells], Any]) -> tuple[str, int] | None:
    """The column and row of the first cell that passes a test."""
    for name, cells in columns.items():
        row = _first(test(cells))
        if row is not None:
            return name, row
    return None


def _first(marked: Any) -> int | None:
    row: int = pc.index(marked, True).as_py()
    return None if row < 0 else row
