"""What the folders that a study's files lie in say about who was recorded."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gazeforge.files.paths import file_stem
from gazeforge.files.text import as_text
from gazeforge.readers.names import names_a_person, names_an_occasion

_COUNTS_TRIALS = re.compile(r"(?i)(trial|block|run|t|rec|recording|session)?[\W_]*\d+")


class Place(NamedTuple):
    """Where a file lies among those of its study.

    Attributes:
        paths: What `--participant-pattern` is tried on after the file's name: its path from the
            folder that holds them all, and then with that folder too.
        participant: Who was recorded, if the file does not say. None if the path leaves it open.
        prefix: What keeps the ids of its trials apart from those in other folders.
        is_named_by_folder: Whether a folder, and not the file, is named after the participant.
    """

    paths: tuple[str, ...]
    participant: str | None
    prefix: str = ""
    is_named_by_folder: bool = False


def places_of(files: Sequence[Path]) -> list[Place]:
    """Read the layout of a study.

    Args:
        files: Its recordings.

    Returns:
        The place of each.
    """
    paths = [Path(os.path.normpath(file.absolute())) for file in files]
    same_drive = len({path.anchor for path in paths}) == 1
    top = Path(os.path.commonpath([path.parent for path in paths]) if same_drive else "")
    stems, in_folder = Counter(map(file_stem, paths)), Counter(path.parent for path in paths)
    places = []
    for path in paths:
        stem = file_stem(path)
        folders = list(map(as_text, path.parent.parts[len(top.parts) :]))
        relative = "/".join([*folders, as_text(path.name)])
        people = [name for name in folders if names_a_person(name)]
        if not folders and names_a_person(top.name) and _COUNTS_TRIALS.fullmatch(stem):
            people = folders = [as_text(top.name)]
        who: str | None = stem.removesuffix("_all_gaze")
        if people:
            agrees = people[-1].casefold() in stem.casefold() or not names_a_person(stem)
            who = people[-1] if agrees else None
        elif not all(map(names_an_occasion, folders)):
            # In anna/1.csv and anna/2.csv, only the lab knows whether anna is a person or a group.
            is_alone = stems[stem] == 1 and in_folder[path.parent] == 1
            who = who if is_alone or names_a_person(stem) else None
        needs_prefix = stems[stem] > 1 or (people and people[-1].casefold() not in stem.casefold())
        prefix = "".join(f"{name}_" for name in folders) if needs_prefix else ""
        places.append(Place((relative, f"{top.name}/{relative}"), who, prefix, bool(people)))
    return places
