"""The rows under a header, read within limits and with none lost on the way."""

import io
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from gazeforge.errors import InputError
from gazeforge.files.tables.limits import require_size
from gazeforge.files.tables.text_files import BLOCK_BYTES, TextFile


def gather(name: object, batches: Iterable[Any], schema: Any, size: int = 0) -> Any:
    """Collect a table, stopping as soon as it is past the limits.

    Args:
        name: What a message calls it.
        batches: Arrow record batches.
        schema: Their schema.
        size: The bytes of any other columns that were read before.

    Returns:
        The Arrow table.
    """
    kept, rows = [], 0
    for batch in batches:
        kept.append(batch)
        rows += len(batch)
        size += batch.nbytes
        require_size(name, rows, size)
    return pa.Table.from_batches(kept, schema)


@dataclass(frozen=True)
class Body:
    """What follows the header of a text table."""

    text: TextFile
    offset: int
    first_row: int
    separator: str
    width: int

    def read(self, types: Mapping[str, Any], skip: str | None) -> tuple[Any, Any]:
        """Parse the rows.

        Args:
            types: The Arrow type of each wanted column, by its position as text.
            skip: A regular expression for short lines that are no rows.

        Returns:
            The Arrow table, and each row's number in the file.
        """
        lines = self.text.count_lines(self.offset)
        if not lines:
            return pa.schema(types).empty_table(), np.arange(0)
        table, skipped = self._parse(types, skip, quote='"')
        if len(table) + len(skipped) < lines:
            # Either a cell has several lines, or a stray quote in a note has swallowed rows. If
            # every line is a whole row when quotes are ignored, it was a stray one.
            try:
                table, skipped = self._parse(types, skip, quote=False)
            except InputError:
                self._require_unswallowed(len(table) + len(skipped))
        numbers = np.arange(len(table) + len(skipped)) + self.first_row
        return table, np.delete(numbers, np.array(skipped, dtype=int) - 1)

    def _require_unswallowed(self, parsed: int) -> None:
        mark = self.separator.encode()
        with io.BufferedReader(self.text.open(self.offset)) as lines:
            counts = ((line.count(mark), line.count(b'"')) for line in lines)
            marks: Any = np.fromiter(counts, np.dtype((np.int32, 2)))
        if (whole := marks[:, 0] >= self.width - 1).sum() > parsed:
            row = (whole & (marks[:, 1] % 2 == 1)).argmax() + self.first_row
            raise InputError(
                f"{self.text.name}, row {row}: a quotation mark is never closed, and would swallow "
                "the rows after it. Remove it."
            )

    def _parse(
        self, types: Mapping[str, Any], skip: str | None, quote: Any
    ) -> tuple[Any, list[int]]:
        skipped: list[int] = []
        ragged: list[Any] = []

        def on_ragged(row: Any) -> str:
            if not row.text.strip(self.separator + ' "') or (skip and re.search(skip, row.text)):
                skipped.append(row.number)
                return "skip"
            ragged.append(row)
            return "error"

        names = list(map(str, range(self.width)))
        try:
            reader = arrow_csv.open_csv(
                self.text.open(self.offset),
                arrow_csv.ReadOptions(
                    use_threads=False, block_size=BLOCK_BYTES, column_names=names
                ),
                arrow_csv.ParseOptions(
                    delimiter=self.separator,
                    quote_char=quote,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=on_ragged,
                ),
                arrow_csv.ConvertOptions(column_types=types, include_columns=list(types)),
            )
            return gather(self.text.name, reader, reader.schema), skipped
        except pa.ArrowInvalid:
            if not ragged:
                raise
        raise InputError(
            f"{self.text.name}, row {ragged[0].number + self.first_row - 1}: expected {self.width} "
            f"cells like the header, found {ragged[0].actual_columns}. The file may be cut off, or "
            "have a note or an unquoted separator there. Mend or remove that row."
        )
