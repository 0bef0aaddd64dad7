"""What files' and sheets' names may, and may not, say about participants and trials."""

import re
from collections.abc import Collection

import numpy as np

from gazeforge.errors import InputError, listing
from gazeforge.files.hashes import digest
from gazeforge.samples.trial import Trial

_REPEAT = r"(block|run|ses|session|trial|part|day|visit|task|rec|recording|take|sheet)[\W_]*\d+"
# Parts of a name that say when or in which study, and never who.
_OCCASION = re.compile(
    rf"(?<![a-z])({_REPEAT}|(study|exp|experiment|gp)[\W_]?\d(?!\d)|\d{{4}}-\d\d-\d\d|"
    r"(pre|post|baseline|practice|retest|copy)(?![a-z]))|\(\d+\)"
)
_PERSON = re.compile(
    r"(?<![a-z])(p|pp|s|sub|subj|subject|participant|person|user|vp|id)[\W_]*0*(\d+)"
)
_BATCH = re.compile(r"(wave|batch|cohort|group|site|lab|condition|raw|data|exports?)(?![a-z])")
_LEADING_ID = re.compile(r"([a-z]+\d+|\d+)[a-z]?(?![a-z\d])")
# Up to two plain numbers count something. Three could be a date of birth.
_COUNTER = rf"([\W_]|all_gaze|samples|s\d+|{_REPEAT})*+"
_HARMLESS = re.compile(rf"{_COUNTER}(\d{{1,3}}(?!\d){_COUNTER}){{0,2}}", re.IGNORECASE)


def person_in(name: str) -> str:
    """Find the participant's id that a name begins with.

    Args:
        name: A file's or a folder's.

    Returns:
        Such as P01 for P01_day2, or nothing.
    """
    found = _PERSON.match(name.lower())
    return name[: found.end()] if found else ""


def names_an_occasion(name: str) -> bool:
    """Tell a folder that gathers recordings by when they were made.

    Args:
        name: Its name.

    Returns:
        Whether it does, as wave2, pre and 2026-03-02 do.
    """
    return bool(_OCCASION.fullmatch(name.lower()) or re.fullmatch(r"wave[\W_]*\d+", name.lower()))


def names_a_group(name: str) -> bool:
    """Tell a folder that gathers several people.

    Args:
        name: Its name.

    Returns:
        Whether it does, as batch2 and site_A do, and any occasion.
    """
    return names_an_occasion(name) or bool(_BATCH.match(name.lower()))


def participant_in(pattern: str, *names: str) -> str:
    """Apply `--participant-pattern`.

    Args:
        pattern: A regular expression.
        *names: Where to look, in order: a sheet's name, if there are several, the file's, and
            its path.

    Returns:
        Its first group if it has one, else all that it matches.
    """
    for name in filter(None, names):
        if found := re.search(pattern, name):
            return (found[1] if found.groups() else found[0]) or ""
    raise InputError(f"--participant-pattern {pattern!r} does not match {names[-2]}.")


def require_people(file: str, sheets: Collection[str]) -> None:
    """Refuse to guess whether a workbook's sheets are people or one person's tasks.

    Args:
        file: The workbook's name.
        sheets: The names of its sheets, none of which has a participant_id.
    """
    if not all(_PERSON.search(name.lower()) for name in sheets):
        raise InputError(
            f"The sheets of {file} ({listing(sheets, 3)}) may be several people, or one. Add a "
            "column participant_id, or give --participant-pattern: '.+' takes each sheet's name, "
            "and one that matches no sheet is looked for in the file's name."
        )


def refuse_one_person_twice(names: Collection[str]) -> None:
    """Refuse to count names as different people if they look like one person's recordings.

    Args:
        names: Of the files and sheets that stand in for a participant id.
    """
    plain = {name: _OCCASION.sub("", name.lower()).strip(" _-") for name in names}
    halves = [re.split(r"[\W_]+", text, maxsplit=1) for text in plain.values()]
    beginnings, endings = {half[0] for half in halves}, [half[-1] for half in halves]
    # In anna_read, anna_search and ben_read, the endings are tasks; in adult_1, people.
    ends_in_tasks = len(set(endings)) < len(endings) or (
        len(beginnings) > 1 and not any(re.search(r"\d", ending) for ending in endings)
    )
    seen: dict[str, str] = {}
    for (name, text), half in zip(plain.items(), halves, strict=True):
        if found := _PERSON.search(text):
            person = found[1] + found[2]
        elif found := _LEADING_ID.match(text):
            person = found[1]
        else:
            person = half[0] if ends_in_tasks else text
        if seen.setdefault(person, name) != name:
            raise InputError(
                f"{seen[person]!r} and {name!r} may be one person, who would then be trained and "
                "tested on at once. Say which part of a name is the participant, as in "
                r"--participant-pattern '^(P\d+)', or '^[^.]+' if every file is another person."
            )


def discreet_trial_id(trial: Trial) -> str:
    """Keep the rest of a file's name, which may be a person's, out of reports.

    Args:
        trial: Its id comes from its file's name, and its participant from a part of that.

    Returns:
        The id itself if the rest only counts blocks or runs. Otherwise the participant and a hash
        of the gaze, which stays the same when files are renamed or added.
    """
    rest = re.sub(
        rf"(?i)(p|s|sub)?[\W_]?{re.escape(trial.participant_id)}", "", trial.trial_id, count=1
    )
    if _HARMLESS.fullmatch(rest):
        return trial.trial_id
    gaze = np.nan_to_num([trial.timestamp_ms, trial.x_px, trial.y_px]).round().astype("<i8")
    return f"{trial.participant_id}_{digest(gaze.tobytes())[:8]}"
