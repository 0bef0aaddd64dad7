"""Writing a table in the format that its name asks for."""

import gzip
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv
from pyarrow import parquet

from gazeforge.errors import InputError, listing
from gazeforge.files.text import spreadsheet_text

ENDINGS = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet")


def require_writable(path: Path) -> None:
    """Refuse a name that asks for no known format.

    Args:
        path: The file that is to be written.
    """
    if not path.name.lower().endswith(ENDINGS):
        raise InputError(f"Cannot write {path}: the name must end in one of {listing(ENDINGS)}.")


def write_parquet(frame: pd.DataFrame, target: object) -> None:
    """Write Parquet without pandas's own metadata, which would name its version.

    Args:
        frame: The table.
        target: A path or a binary file.
    """
    table = pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()
    parquet.write_table(table, target, compression="zstd", compression_level=1)


def write_table(frame: pd.DataFrame, path: Path) -> None:
    """Write a table. Equal tables give equal bytes, and no cell of text can run as a formula.

    Args:
        frame: The table.
        path: The file, whose ending gives the format.
    """
    name = path.name.lower()
    if name.endswith(".parquet"):
        write_parquet(frame, path)
        return
    guarded = {
        column: frame[column].astype("category").map(spreadsheet_text, na_action="ignore")
        for column in frame.select_dtypes(exclude=["number", "bool"])
    }
    for column in frame.select_dtypes(["bool", "boolean"]):  # The one spelling for R and pandas.
        guarded[column] = frame[column].map({True: "TRUE", False: "FALSE"})
    table = pa.Table.from_pandas(frame.assign(**guarded), preserve_index=False)
    is_tsv = name.endswith((".tsv", ".tsv.gz"))
    options = arrow_csv.WriteOptions(delimiter="\t" if is_tsv else ",")
    with gzip.GzipFile(path, "wb", 3, mtime=0) if name.endswith(".gz") else path.open("wb") as file:
        arrow_csv.write_csv(table, file, options)
