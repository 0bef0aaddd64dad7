"""Writing a table in the format that its name asks for."""

import gzip
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv
from pyarrow import parquet

from gazeforge.errors import InputError, listing
from gazeforge.evidence.documents import spreadsheet_text

ENDINGS = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet")


def require_writable(path: Path) -> None:
    if not path.name.lower().endswith(ENDINGS):
        raise InputError(f"Cannot write {path}: the name must end in one of {listing(ENDINGS)}.")


def write_parquet(frame: pd.DataFrame, target: object) -> None:
    table = pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()
    parquet.write_table(table, target, compression="zstd", compression_level=1)


def write_table(frame: pd.DataFrame, path: Path) -> None:
    """Equal tables give equal bytes. In text formats, no cell can run as a formula."""
    name = path.name.lower()
    if name.endswith(".parquet"):
        write_parquet(frame, path)
        return
    guarded = {
        column: frame[column].astype("category").map(spreadsheet_text, na_action="ignore")
        for column in frame.select_dtypes(exclude=["number", "bool"])
    }
    table = pa.Table.from_pandas(frame.assign(**guarded), preserve_index=False)
    options = arrow_csv.WriteOptions(delimiter="\t" if ".tsv" in name[-7:] else ",")
    with gzip.GzipFile(path, "wb", 3, mtime=0) if name.endswith(".gz") else path.open("wb") as file:
        arrow_csv.write_csv(table, file, options)
