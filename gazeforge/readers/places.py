"""What the folders that a study's files lie in say about who was recorded."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gazeforge.files.paths import file_stem
from gazeforge.files.text import as_text
from gazeforge.readers.names import names_a_group, names_an_occasion, person_in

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
        if not folders and person_in(top.name) and _COUNTS_TRIALS.fullmatch(stem):
            folders = [as_text(top.name)]
        person = next(filter(None, map(person_in, reversed(folders))), "")
        is_in_name = bool(person) and person.casefold() in stem.casefold()
        if person:  # S1 may be a session.
            is_open = person_in(stem) or re.match(r"(?i)s\W?\d", person)
            is_sure = is_in_name or not is_open or bool(_COUNTS_TRIALS.fullmatch(stem))
        elif stems[stem] > 1:
            is_sure = all(map(names_an_occasion, folders))
        else:  # In anna/1.csv and anna/2.csv, only the lab knows if anna is a person or a group.
            is_alone = in_folder[path.parent] == 1
            is_sure = is_alone or bool(person_in(stem)) or all(map(names_a_group, folders))
        who = (person or stem.removesuffix("_all_gaze")) if is_sure else None
        needs_prefix = stems[stem] > 1 or (person and not is_in_name)
        prefix = "".join(f"{name}_" for name in folders) if needs_prefix else ""
        places.append(Place((relative, f"{top.name}/{relative}"), who, prefix, bool(person)))
    return places
