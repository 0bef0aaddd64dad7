"""Any table with a time and a gaze position for each sample."""

from pathlib import Path

import pandas as pd

from gazeforge.errors import InputError
from gazeforge.files.tables.columns import mapped
from gazeforge.files.tables.reading import read_table
from gazeforge.readers.gaze_files import NOTES
from gazeforge.samples.columns import GAZE, sample_columns
from gazeforge.samples.loss_codes import LossTally
from gazeforge.samples.rates import MS_PER_UNIT
from gazeforge.schema.import_options import ImportOptions
from gazeforge.schema.methods import ReaderMethod

METHOD_VERSION = 1
METHOD = ReaderMethod(
    name="table",
    version=METHOD_VERSION,
    rank=1000,
    signature=r"timestamp[ _]ms\b.*\bx[ _]px\b",
    refuses={
        r"\A\W*device_time\b.*\bleft_gaze_x\b": (
            "from PsychoPy's ioHub, and does not say its unit or origin. For pixels, give "
            "--columns device_time=timestamp_ms,left_gaze_x=x_px,left_gaze_y=y_px "
            "--time-unit s --gaze-origin centre-up --screen-px."
        )
    },
)


def read(path: Path, options: ImportOptions) -> pd.DataFrame:
    """Read a table.

    Args:
        path: The file.
        options: They name its columns, its time unit and its codes for lost gaze.

    Returns:
        The columns of a sample table that it has.
    """
    if options.eye in ("left", "right"):
        raise InputError(f"{path} is a plain table with one gaze. Choose its eye with --columns.")
    frame = read_table(path, mapped(sample_columns(GAZE), options.columns)).frame
    frame["timestamp_ms"] *= MS_PER_UNIT[options.time_unit or "ms"]
    loss = LossTally(options.missing_values)
    frame["x_px"], frame["y_px"] = loss.mask(frame["x_px"].to_numpy(), frame["y_px"].to_numpy())
    frame.attrs[NOTES] = loss.notes()
    return frame
