"""Reading one file of gaze in any format, and saying who and what it recorded."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from gazeforge.errors import InputError, located
from gazeforge.files.hashes import file_digest
from gazeforge.files.paths import file_stem
from gazeforge.files.tables.reading import SHEET
from gazeforge.readers.head_mounted import HEAD_MOUNTED, with_angles
from gazeforge.readers.names import participant_in, require_people
from gazeforge.readers.places import Place
from gazeforge.readers.screens import PIXELS, in_pixels, with_screen
from gazeforge.samples.columns import ANGLES, CLOCK_KIND, GAZE, IDS, VENDOR_EVENT
from gazeforge.samples.frames import constant
from gazeforge.samples.labels import categorise
from gazeforge.samples.loss_codes import LossTally
from gazeforge.samples.totals import refuse_totals_row
from gazeforge.samples.units import refuse_centred, require_pixel_unit
from gazeforge.schema import registry
from gazeforge.schema.import_options import PLAIN_TABLE, ImportOptions
from gazeforge.schema.methods import ReaderMethod

NOTES = "notes"  # The key of a frame's `attrs` under which a reader says what it did to the data.


class GazeFile(NamedTuple):
    """One file that has been read.

    Attributes:
        frame: A sample table, with the file's name and hash.
        guessed_people: The participant ids that are merely the name of the file or of a sheet.
        names_its_trials: Whether the trial ids are the file's own, and not made from its name.
        notes: What the user should know about how it was read.
    """

    frame: pd.DataFrame
    guessed_people: list[str]
    names_its_trials: bool
    notes: list[str]


def read_gaze_file(
    path: Path, reader: ReaderMethod, options: ImportOptions, place: Place
) -> GazeFile:
    """Read a file. Where it does not say who or what was recorded, its path does.

    Args:
        path: An export or a plain table.
        reader: Its format's.
        options: What the user declared about it.
        place: Where it lies among its study's files.

    Returns:
        Its samples, and how it was read.
    """
    frame = registry.module_of(reader).read(path, options)
    is_head_mounted = frame.attrs.pop(HEAD_MOUNTED, False) or options.camera_fov_deg
    notes = [f"{place.paths[0]}: {note}" for note in frame.attrs.pop(NOTES, [])]
    if frame["x_px"].isna().all():
        raise InputError(f"{path} has no valid sample: gaze is lost on all its rows. Leave it out.")
    if options.vendor_events and VENDOR_EVENT not in frame:
        raise InputError(
            f"{path} has no events of its vendor's that GazeForge reads. Export those too."
        )
    is_table = reader.name == PLAIN_TABLE
    with located(path):
        refuse_totals_row(frame, IDS if is_table else IDS[:1])
    names_its_trials = is_table and "trial_id" in frame
    stem, file_name = file_stem(path), path.name
    if file_name in reader.nested and (folders := _folders_naming(path)):
        named = categorise(frame["trial_id"].array, lambda old: old.replace(stem, folders, 1))
        frame["trial_id"], stem, file_name = named, folders, folders
        place = Place(place.paths, folders)
    sheets = frame.pop(SHEET).array if SHEET in frame else constant("", len(frame))

    def for_each_sheet(names: list[str]) -> pd.Categorical:
        return categorise(names)[sheets.codes]

    guessed = []
    if "trial_id" not in frame:
        frame["trial_id"] = for_each_sheet(
            [f"{stem}_{s}" if s else stem for s in sheets.categories]
        )
    if place.prefix and not (names_its_trials or reader.nested):
        frame["trial_id"] = categorise(frame["trial_id"].array, lambda old: place.prefix + old)
    if options.participant_pattern:
        pattern = options.participant_pattern
        people = [participant_in(pattern, s, file_name, *place.paths) for s in sheets.categories]
        frame["participant_id"] = for_each_sheet(people)
    elif "participant_id" not in frame:
        if place.participant is None:
            raise InputError(
                f"{path} does not say who was recorded: that could be its folder or its name. Give "
                "--participant-pattern '^([^/]+)/' for the first folder, '^[^.]+' for the name, or "
                "'^[^/]+/[^.]+' for both."
            )
        guessed = [place.participant]
        if len(sheets.categories) > 1:
            guessed = sheets.categories.tolist()
            require_people(path.name, guessed)
        frame["participant_id"] = for_each_sheet(guessed)
        guessed = [] if place.is_named_by_folder else guessed

    frame = frame.drop(columns="labels_sha256", errors="ignore")
    if is_head_mounted:
        frame = with_angles(frame, options, path)
        if ANGLES[0] not in frame:
            notes.append(f"{path.name}: gaze is in a scene camera's pixels, so there is no screen.")
    else:
        frame = with_screen(frame, options, path)
        frame = in_pixels(frame, options.gaze_unit or "px", options.gaze_origin, path)
        if set(PIXELS) <= set(frame):
            loss = LossTally(())
            frame["x_px"], frame["y_px"] = loss.mask_held(
                *(frame[n].to_numpy() for n in (*GAZE[1:], *PIXELS))
            )
            notes += [f"{place.paths[0]}: {note}" for note in loss.notes()]
    if CLOCK_KIND in frame:
        notes.append(f"{path.name}: its clock is uneven, and the rate is its mean.")
    if is_table and not options.gaze_unit:
        with located(path):
            require_pixel_unit(frame)
            if not options.gaze_origin:
                refuse_centred(frame)
    source = {"source_file": path.name, "source_sha256": file_digest(path)}
    frame = frame.assign(**{name: constant(text, len(frame)) for name, text in source.items()})
    return GazeFile(frame, guessed, names_its_trials, notes)


def _folders_naming(path: Path) -> str:
    """Where every recording's file has one name, its folders tell them apart.

    `P01/000/exports/001` gives "P01_000_001". A project's own `exports` names nothing.
    """
    names: list[str] = []
    for name in reversed(path.parent.parts):
        if name in (path.anchor, "..") or (name == "exports" and len(names) != 1):
            break
        if name != "exports":
            names.insert(0, name)
            if not name.isdigit():
                break
    return "_".join(names)
