"""The names and sidecars of a BIDS dataset."""

from pathlib import Path

import msgspec
from msgspec import Struct

from gazeforge.errors import InputError
from gazeforge.files.documents import JsonObject, read_json

MOST_LEVELS = 4  # From the dataset's root: subject, session and data type.


class Unit(Struct, rename="pascal"):
    """What a sidecar says about a column."""

    units: str | None = None


class Presentation(Struct, rename="pascal"):
    """The screen. Lengths are in metres, and the distance may be the eye's place in space."""

    screen_resolution: tuple[float, float] | str | None = None
    screen_size: tuple[float, float] | str | None = None
    screen_distance: float | tuple[float, float, float] | str | None = None
    screen_origin: tuple[str, str] = ("top", "left")


class Sidecar(Struct, rename="pascal"):
    """All that is read of the sidecars of one file."""

    columns: list[str] = []
    physio_type: str | None = None
    recorded_eye: str = "cyclopean"
    sample_coordinate_system: str = "gaze-on-screen"
    sampling_frequency: float | None = None
    start_time: float = 0
    onset_source: str | None = None
    foreign_index_column: str | None = None  # Its name in drafts of the standard.
    stimulus_presentation: Presentation = msgspec.field(default_factory=Presentation)
    timestamp: Unit = msgspec.field(default_factory=Unit, name="timestamp")
    x_coordinate: Unit = msgspec.field(default_factory=Unit, name="x_coordinate")


def entities(path: Path) -> set[str]:
    """Take a file's name apart.

    Args:
        path: A file of the dataset.

    Returns:
        Its parts such as "sub-01", without the suffix.
    """
    return set(path.name.split("_")[:-1])


def recording_name(path: Path) -> str:
    """Name what the files of both eyes have in common.

    Args:
        path: One of them.

    Returns:
        Such as "sub-01_task-view".
    """
    parts = path.name.split("_")[:-1]
    return "_".join(part for part in parts if not part.startswith("recording-"))


def applicable(path: Path, ending: str) -> list[Path]:
    """Follow the inheritance principle.

    Args:
        path: A file of the dataset.
        ending: That of the files that are looked for, such as "physio.json".

    Returns:
        Those that apply to it, the most specific last.
    """
    folders = []
    for folder in path.absolute().parents[:MOST_LEVELS]:
        folders.append(folder)
        if (folder / "dataset_description.json").exists():
            break
    else:
        folders = folders[:1]
    found = []
    for folder in reversed(folders):
        named = [own for own in folder.glob(f"*{ending}") if own.name.split("_")[-1] == ending]
        fitting = [own for own in named if entities(own) <= entities(path)]
        found += sorted(fitting, key=lambda own: len(entities(own)))
    return found


def sidecar(path: Path, suffix: str) -> Sidecar:
    """Merge the sidecars that apply to a file.

    Args:
        path: The file.
        suffix: Theirs, such as "physio" or "events".

    Returns:
        What they say.
    """
    merged: JsonObject = {}
    for file in applicable(path, f"{suffix}.json"):
        merged |= read_json(file)
    try:
        return msgspec.convert(merged, Sidecar)
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: in its {suffix}.json, {error}. Correct that.") from None
