"""The one reader behind sample tables, interval tables, predictions and tracker exports.

The caller names the columns that it wants. The header is the first line that has them, under any
usual separator, which also settles titles and preambles. Headers match whatever their case and
spacing. A workbook is read as one table of all its visible sheets that have such a header.
"""

import codecs
import csv
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import pandas as pd
import pyarrow as pa

from gazeforge.errors import InputError, listing
from gazeforge.files.documents import require_file
from gazeforge.files.tables import limits, workbooks
from gazeforge.files.tables.cells import TEXT, headings_among, typed_frame
from gazeforge.files.tables.columns import Column, header_key, named
from gazeforge.files.tables.rows import Body, gather
from gazeforge.files.tables.text_files import TextFile
from gazeforge.work.progress import working

SHEET = "sheet"  # The column that says where each row of a workbook was, if it has several sheets.
_PARQUET = (".parquet", ".pq")
_BYTES_PER_S = {".parquet": 60e6, ".gz": 30e6, ".xlsx": 5e6}  # Plain text is quicker.
_SEPARATORS = ",\t;|"

Columns = Mapping[str, Column]


@dataclass(frozen=True)
class Sheet:
    """What was read.

    Attributes:
        frame: The wanted columns, under the caller's names. The index is each row's line.
        headers: What the file calls each.
        preamble: The lines above the header, with a tab between their cells.
    """

    frame: pd.DataFrame
    headers: dict[str, str]
    preamble: str = ""


class _Header(NamedTuple):
    """The line that has the most of the wanted columns."""

    cells: list[str]
    found: dict[str, int]
    separator: str = ","
    above: Sequence[str] = ()
    end_byte: int = 0


def read_table(
    path: Path, columns: Columns, skip: str | None = None, *, others: bool = False
) -> Sheet:
    """Read some columns of a table.

    Args:
        path: CSV or TSV (also gzipped), Parquet or an Excel workbook.
        columns: The wanted columns, by the names that the result gives them.
        skip: A regular expression for short lines that are no rows, such as messages.
        others: Whether to read a text table's other columns too, as text under their headers.

    Returns:
        The columns that the file has. Empty rows are dropped.
    """
    suffix = path.suffix.lower()
    with readable(path), working("Reading", [seconds_to_read(path)]):
        if suffix in _PARQUET:
            sheet = _read_parquet(path, columns)
        elif suffix in workbooks.ENDINGS:
            sheet = _read_workbook(path, columns, skip)
        else:
            text = TextFile(str(path), path).as_utf8()
            header = _find_header(text, columns)
            if others:
                header, columns = _with_other_columns(header, columns)
            sheet = _read_text(text, header, columns, skip)
    if sheet.frame.empty:
        raise InputError(f"{path} has a header but no rows.")
    return sheet


def seconds_to_read(path: Path) -> float:
    """Guess how long reading a table takes.

    Args:
        path: Its file, which need not exist.

    Returns:
        The seconds.
    """
    size = path.stat().st_size if path.is_file() else 0
    return 0.01 + size / _BYTES_PER_S.get(path.suffix.lower(), 150e6)


def read_headerless(
    path: Path,
    header: Sequence[str],
    columns: Columns,
    separator: str,
    *,
    above: int = 0,
    skip: str | None = None,
) -> pd.DataFrame:
    """Read some columns of a text table whose header is given elsewhere.

    Args:
        path: The file.
        header: The names of all its columns.
        columns: Those that are wanted, by the caller's names.
        separator: What stands between its cells.
        above: The number of lines before its first row.
        skip: As in `read_table`.

    Returns:
        The wanted columns.
    """
    with readable(path):
        text = TextFile(str(path), path).as_utf8()
        with text.open() as stream:
            head = stream.read(limits.MAX_BYTES_BEFORE_ROWS)
        start = sum(map(len, head.splitlines(keepends=True)[:above]))
        if not head[start:].strip():
            raise InputError(f"{path} has no rows. Get the file with its data, or leave it out.")
        start = start or len(head) - len(head.removeprefix(codecs.BOM_UTF8))
        found = _Header(list(header), _locate(path, header, columns), separator, [], start)
        return _read_text(text, found, columns, skip, first_line=above + 1).frame


def read_head(path: Path) -> str:
    """Look at a file's first lines.

    Args:
        path: Any file. Of a workbook, it is the first lines of each sheet.

    Returns:
        Text that is right wherever it is plain ASCII, and nothing for Parquet.
    """
    with readable(path), TextFile(str(path), path).open() as stream:
        head = b"" if path.suffix.lower() in _PARQUET else stream.read(limits.MAX_BYTES_BEFORE_ROWS)
        if path.suffix.lower() in workbooks.ENDINGS and head.startswith((b"PK", b"\xd0\xcf")):
            head = b"\n".join(text[:10_000] for _, text in workbooks.visible_sheets(path))
    return head.replace(b"\0", b"").decode("latin-1")


@contextmanager
def readable(path: Path) -> Iterator[None]:
    """A context in which a missing or damaged file becomes a plain message.

    Args:
        path: The file that is read in it.
    """
    require_file(path, limits.MAX_FILE_BYTES)
    try:
        yield
    except (pa.ArrowException, OSError, EOFError, UnicodeError, zlib.error, csv.Error) as error:
        raise InputError(
            f"{path} cannot be read: {error}. Expected a whole, undamaged table: text in one "
            "encoding (.csv, .tsv, also .gz), .parquet, .xlsx or .xls. Save it again as one."
        ) from None


def _locate(name: object, header: Sequence[str], columns: Columns) -> dict[str, int]:
    keys = [header_key(cell) for cell in header]
    found = {}
    for wanted, column in columns.items():
        hits = [index for index, key in enumerate(keys) if re.fullmatch(column.pattern, key)]
        if len(hits) > 1:
            raise InputError(f"{name} has {len(hits)} columns for {column.title}. Keep one.")
        if hits:
            found[wanted] = hits[0]
    return found


def _lacking(found: Iterable[str], columns: Columns) -> list[str]:
    served = {columns[name].group for name in found}
    absent = [column for name, column in columns.items() if name not in found]
    titles = (c.title for c in absent if c.required or (c.group and c.group not in served))
    return list(dict.fromkeys(titles))


def _refuse_header(name: object, header: _Header, columns: Columns) -> NoReturn:
    if "\0" in "".join(header.cells):
        raise InputError(f"{name} is no text, or UTF-16 without a BOM. Save it as 'CSV UTF-8'.")
    raise InputError(
        f"{name} lacks the columns {listing(_lacking(header.found, columns))}. Its header has: "
        f"{listing(filter(None, header.cells), 12)}. Export it with those columns, or map its own "
        "to them. A tracker's export needs `gazeforge import`."
    )


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _find_header(text: TextFile, columns: Columns) -> _Header:
    with text.open() as stream:
        head = stream.read(limits.MAX_BYTES_BEFORE_ROWS).splitlines(keepends=True)
    closest, end_byte = _Header([], {}), 0
    above: list[str] = []
    for written in head[: limits.MAX_LINES_BEFORE_HEADER + 1]:
        line, end_byte = written.decode("utf-8-sig", errors="replace"), end_byte + len(written)
        for separator in _SEPARATORS:
            cells = _cells(line, separator)
            header = _Header(cells, _locate(text.name, cells, columns), separator, above, end_byte)
            if not _lacking(header.found, columns):
                return header
            if (len(header.found), len(cells)) > (len(closest.found), len(closest.cells)):
                closest = header
        above.append(line)
    return closest


def _with_other_columns(header: _Header, columns: Columns) -> tuple[_Header, Columns]:
    """A column without a header of its own is named after its place."""
    found, wanted = dict(header.found), dict(columns)
    for index, cell in enumerate(header.cells):
        if index not in header.found.values():
            name = cell.strip()
            name = name if name and name not in wanted else f"{name} column {index + 1}".strip()
            found[name], wanted[name] = index, named(name, required=False)
    return header._replace(found=found), wanted


def _read_text(
    text: TextFile, header: _Header, columns: Columns, skip: str | None, first_line: int = 0
) -> Sheet:
    if _lacking(header.found, columns):
        _refuse_header(text.name, header, columns)
    positions = {name: str(index) for name, index in header.found.items()}
    headers = {name: header.cells[index] for name, index in header.found.items()}
    numeric = {positions[name]: headers[name] for name in positions if columns[name].numeric}
    first_line = first_line or len(header.above) + 2
    body = Body(text, header.end_byte, first_line, header.separator, len(header.cells))
    types = {
        position: pa.string() if position in numeric else TEXT for position in positions.values()
    }
    table, rows = body.read(types, skip)
    is_heading = headings_among(table, numeric)
    if is_heading.any():
        table, rows = table.filter(~is_heading), rows[~is_heading]
    cells = {name: table[position] for name, position in positions.items()}
    del table
    handed_over = ((name, cells.pop(name)) for name in positions)
    preamble = ["\t".join(_cells(line, header.separator)).rstrip() for line in header.above]
    return Sheet(
        typed_frame(text.name, handed_over, rows, columns, headers), headers, "\n".join(preamble)
    )


def _read_workbook(path: Path, columns: Columns, skip: str | None) -> Sheet:
    """A sheet holds something else, such as notes, if it is like the table in no way."""
    sheets, others, shapes = {}, {}, {}
    for name, content in workbooks.visible_sheets(path):
        text = TextFile(f"{path}, sheet {name!r}", content)
        header = _find_header(text, columns)
        shapes[name] = len(header.cells), content.count(b"\n")
        if _lacking(header.found, columns) and not any(columns[k].numeric for k in header.found):
            others[name] = header
        elif len((sheet := _read_text(text, header, columns, skip)).frame):
            sheets[name] = sheet
    if not sheets:
        closest = max(others.values(), key=lambda h: len(h.found), default=_Header([], {}))
        _refuse_header(f"{path} (in its visible sheets: {listing(others)})", closest, columns)
    for name, header in others.items():
        width, height = shapes[name]
        if any(width == shapes[own][0] and height > shapes[own][1] / 2 for own in sheets):
            _refuse_header(f"{path}, sheet {name!r} (hide it if it is no data)", header, columns)
    first = next(iter(sheets.values()))
    if len(sheets) == 1:
        return first
    for name, sheet in sheets.items():
        states_other_facts = skip and sheet.preamble != first.preamble  # As an export's does.
        if states_other_facts or sheet.headers.keys() != first.headers.keys():
            raise InputError(
                f"{path}: the sheet {name!r} has other columns or another preamble than "
                f"{next(iter(sheets))!r}. Save each as its own file, or hide one."
            )
    frame = pd.concat([sheet.frame.assign(**{SHEET: name}) for name, sheet in sheets.items()])
    text_columns = [name for name in frame if name == SHEET or not columns[name].numeric]
    return replace(first, frame=frame.astype(dict.fromkeys(text_columns, "category")))


def _read_parquet(path: Path, columns: Columns) -> Sheet:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(path) as file:
        names = file.schema_arrow.names
        header = _Header(names, _locate(path, names, columns))
        if _lacking(header.found, columns):
            _refuse_header(path, header, columns)
        limits.require_size(path, file.metadata.num_rows, 0)
        headers = {name: names[index] for name, index in header.found.items()}
        rows = pd.RangeIndex(1, file.metadata.num_rows + 1)
        cells = _parquet_columns(path, file, headers)
        return Sheet(typed_frame(path, cells, rows, columns, headers), headers)


def _parquet_columns(
    path: Path, file: Any, headers: Mapping[str, str]
) -> Iterator[tuple[str, Any]]:
    """One column at a time, so that the whole table is never held twice."""
    size = 0
    for name, source in headers.items():
        schema = pa.schema([file.schema_arrow.field(source)])
        column = gather(path, file.iter_batches(2**20, columns=[source]), schema, size)[source]
        size += column.nbytes
        yield name, column
        del column
