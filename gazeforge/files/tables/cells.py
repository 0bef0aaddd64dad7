"""From a table's cells to typed columns. Text stays text, so `01` is not `1` and `NA` is a name."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NoReturn
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gazeforge.errors import InputError
from gazeforge.files.tables.columns import Column
from gazeforge.files.tables.numbers import floats, parse_numbers
from gazeforge.files.text import FORMULA

TEXT = pa.dictionary(pa.int32(), pa.string())
_UNIT = re.compile(r"\W*(in )?((m|u|µ|μ|milli|micro)?s(ec\w*)?|px|pix\w*|deg\w*|°|mm|cm)\W*")


def headings_among(table: Any, headers: Mapping[str, str]) -> Any:
    """Find a row of units under the header, and the header itself again where files were joined.

    Args:
        table: An Arrow table of text.
        headers: The header of each of its numeric columns.

    Returns:
        True for each such row.
    """
    is_heading = np.zeros(len(table), dtype=bool)
    if not (headers and len(table)):
        return is_heading
    name, header = list(headers.items())[-1]  # The first may come with a BOM.
    is_heading |= pc.equal(table[name], header).to_numpy()
    for row in [0, *np.flatnonzero(is_heading[:-1]) + 1]:
        cells = [table[name][row].as_py().strip().lower() for name in headers]
        has_numbers = re.search(r"\d", "".join(cells))
        is_heading[row] |= not has_numbers and any(map(_UNIT.fullmatch, cells))
    return is_heading


def typed_frame(
    name: object,
    cells: Iterable[tuple[str, Any]],
    rows: Any,
    columns: Mapping[str, Column],
    headers: Mapping[str, str],
) -> pd.DataFrame:
    """Convert columns.

    Args:
        name: What messages call the table.
        cells: Its Arrow columns with their names. Each is let go once converted, or memory would
            double.
        rows: Each row's number in the file.
        columns: What is wanted of each.
        headers: What the file calls each.

    Returns:
        The rows that are not empty.
    """

    def refuse(column: str, row: int, problem: str) -> NoReturn:
        found = written[column][row].as_py()[:80]
        raise InputError(f"{name}, row {rows[row]}, column {headers[column]}: {found!r} {problem}.")

    typed: dict[str, Any] = {}
    written: dict[str, Any] = {}
    for key, values in cells:
        if not columns[key].numeric:
            typed[key] = _text(values)
        elif pa.types.is_integer(values.type) or pa.types.is_floating(values.type):
            typed[key] = floats(values)
        else:
            written[key] = pc.cast(values, pa.string())
        del values
    typed |= parse_numbers(written, refuse)
    written.clear()
    pa.default_memory_pool().release_unused()
    frame, empty = pd.DataFrame(typed, index=rows, copy=False), np.ones(len(rows), dtype=bool)
    for values in typed.values():
        if empty.any():
            empty &= pd.isna(values)
    return frame[~empty] if empty.any() else frame


def _text(values: Any) -> pd.Categorical:
    """Trimmed text, without the apostrophe that keeps a spreadsheet from running it."""
    if not (pa.types.is_dictionary(values.type) and values.type.value_type == pa.string()):
        values = pc.cast(values, pa.string()).dictionary_encode()
    values = values.cast(TEXT)
    encoded = values.unify_dictionaries().combine_chunks()
    names = [normalize("NFC", name).strip() for name in encoded.dictionary.to_pylist()]
    names = [name.removeprefix("'") if FORMULA.match(name) else name for name in names]
    codes, distinct = pd.factorize(np.array([*(name or None for name in names), None], object))
    codes = pd.Categorical.from_codes(codes, distinct).codes  # In the smallest type that fits.
    return pd.Categorical.from_codes(codes[encoded.indices.fill_null(-1).to_numpy()], distinct)
