"""EyeLink's ASC files. Each recording block is a trial, or several if it has several TRIALIDs.

Of the messages, only the screen's size, plain trial ids and the names of pictures are kept.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from gazeforge.errors import InputError, located
from gazeforge.files.paths import file_stem
from gazeforge.files.tables.reading import readable
from gazeforge.readers.asc_lines import Piece, pieces
from gazeforge.readers.exports import since_start
from gazeforge.readers.eyes import LEFT, RIGHT, one_gaze
from gazeforge.readers.gaze_files import NOTES
from gazeforge.readers.trial_marks import PICTURE, Mark, split_at, trial_names
from gazeforge.readers.vendor_events import Event, from_intervals, with_loss
from gazeforge.samples.arrays import Array, runs
from gazeforge.samples.columns import EXPORT_CLOCK, EYE, VENDOR_EVENT
from gazeforge.samples.labels import categorise, join_labels
from gazeforge.samples.loss_codes import LossTally
from gazeforge.schema.import_options import ImportOptions
from gazeforge.schema.methods import ReaderMethod

METHOD_VERSION = 2
METHOD = ReaderMethod(
    name="eyelink",
    version=METHOD_VERSION,
    changes={
        2: "It reads pictures' names that have spaces or a position, and times the first sample of "
        "a block at 2000 Hz rightly."
    },
    shown_by_replay=(2,),
    signature=r"^\W*\*\* (CONVERTED FROM|TYPE: EDF)|^START\s+\d+.*\s(SAMPLES|EVENTS)",
    refuses={
        r"\ASR_RESEARCH": (
            "an EyeLink EDF file. Convert it with SR Research's edf2asc, keeping samples and "
            "events, and import the ASC file."
        ),
        r"\bCURRENT_(FIX|SAC)_": (
            "a fixation or saccade report from Data Viewer, which has no raw gaze. Convert the EDF "
            "file with edf2asc, keeping the samples, and import the ASC file."
        ),
    },
)

_EVENTS = {"EFIX": "fixation", "ESACC": "saccade", "EBLINK": "blink"}
_NUMBER = r"\s+(-?\d+\.?\d*)"
_SCREEN = re.compile(rf"(GAZE|DISPLAY)_COORDS\s*=?{_NUMBER * 4}")
_TRIAL = re.compile(r"TRIALID\b\s*(?:([\w.-]{1,32})$)?")  # Longer text may say anything.
# What stands before a picture's path, which may have spaces and be followed by its position.
_STIMULUS = re.compile(r"!V (IMGLOAD \S+|VFRAME( -?\d+){1,3}|TRIAL_VAR \S+) ")


@dataclass
class _Contents:
    """What a file's lines have said so far."""

    path: Path
    eyes: tuple[str, ...] | None = None  # Those of the block that is open.
    rows: int = 0
    samples: list[tuple[tuple[str, ...], Array]] = field(default_factory=list)
    blocks: list[int] = field(default_factory=list)
    trials: list[Mark] = field(default_factory=list)
    pictures: list[tuple[int, str]] = field(default_factory=list)
    screens: dict[str, list[float]] = field(default_factory=dict)
    events: dict[str, list[Event]] = field(default_factory=dict)

    def add(self, piece: Piece) -> None:
        done = 0
        for before, words in [*piece.others, (len(piece.samples), ["END OF PIECE"])]:
            if words[0] in ("START", "SAMPLES", "END", "END OF PIECE"):
                if self.eyes and before > done:
                    numbers = piece.numbers(self.path, slice(done, before), len(self.eyes))
                    self.samples.append((self.eyes, numbers))
                    self.rows += before - done
                done = before
            self._note(words, self.rows + (before - done if self.eyes else 0))

    def _note(self, words: list[str], row: int) -> None:
        kind = words[0]
        if kind == "SAMPLES" and "GAZE" not in words:
            raise InputError(
                f"{self.path} has {' '.join(words[1:2])} samples, which are not in the screen's "
                "pixels. Convert the EDF file again with gaze samples (edf2asc -sg)."
            )
        if kind in ("START", "SAMPLES"):
            self.eyes = tuple(eye for eye in (LEFT, RIGHT) if eye.upper() in words)
            self.blocks += [row] if kind == "START" else []
        elif kind == "END":
            self.eyes = None
        elif kind in _EVENTS and (times := re.match(rf"\S+ [LR]{_NUMBER * 2}", " ".join(words))):
            event = _EVENTS[kind], float(times[1]), float(times[2])
            self.events.setdefault(LEFT if words[1] == "L" else RIGHT, []).append(event)
        elif kind == "MSG":
            self._note_message(re.sub(r"^-?\d+ ", "", " ".join(words[2:])), row)

    def _note_message(self, text: str, row: int) -> None:
        if screen := _SCREEN.match(text):
            self.screens[screen[1]] = list(map(float, screen.groups()[1:]))
        elif trial := _TRIAL.match(text):
            self.trials.append((row, trial[1] or ""))
        elif (lead := _STIMULUS.match(text)) and (name := re.search(PICTURE, text[lead.end() :])):
            # Between blocks, variables describe the last trial and pictures the next.
            looks_back = "TRIAL_VAR" in text or self._has_samples_in_block(row)
            self.pictures.append(
                (row - (looks_back and not self._is_announced(row)), name[0].strip('"'))
            )

    def _has_samples_in_block(self, row: int) -> bool:
        return self.eyes is not None and row > max(self.blocks, default=0)

    def _is_announced(self, row: int) -> bool:
        """Whether a trial has been named, and has had no sample yet."""
        return bool(self.trials) and self.trials[-1][0] == row


def read(path: Path, options: ImportOptions) -> pd.DataFrame:
    """Read a file.

    Args:
        path: The file, which may be gzipped.
        options: What the user declared about it.

    Returns:
        Its samples, as a sample table.
    """
    found = _Contents(path)
    with readable(path):
        for piece in pieces(path):
            found.add(piece)
    if not found.rows:
        raise InputError(
            f"{path} has events at most, and no samples. Convert the EDF file again without "
            "edf2asc's -e or -ns, so that the samples are kept."
        )
    loss = LossTally(options.missing_values)
    time_ms, eyes = _gathered(found, loss)
    blocks = np.zeros(found.rows, dtype=bool)
    blocks[[0, *(row for row in found.blocks if row < found.rows)]] = True
    starts, marks = split_at([] if options.whole_recordings else found.trials, blocks)
    first, stop = runs(starts)
    with located(path):
        (x, y), used = one_gaze(eyes, starts, options.eye)
    names = trial_names(file_stem(path), [marks.get(row) or None for row in first.tolist()])
    columns = {"trial_id": categorise(names).repeat(stop - first), EYE: used}
    columns |= {"timestamp_ms": since_start(time_ms, starts), "x_px": x, "y_px": y}
    frame = pd.DataFrame({**columns, EXPORT_CLOCK: time_ms}, copy=False)
    if screen := found.screens.get("GAZE") or found.screens.get("DISPLAY"):
        for axis, side, low, high in zip(
            "xy", ("width", "height"), screen, screen[2:], strict=False
        ):
            frame[f"{axis}_px"] -= low
            frame[f"screen_{side}_px"] = high - low + (high - low) % 2  # 0 to 1023, or to 1024.
    if found.pictures:
        trial_of = np.searchsorted(first, [row for row, _ in found.pictures], side="right") - 1
        shown = dict(reversed([*zip(trial_of.tolist(), found.pictures, strict=True)]))
        stimuli = [shown[trial][1] if trial in shown else None for trial in range(len(first))]
        frame["stimulus_type"] = categorise(stimuli).repeat(stop - first)
    if options.vendor_events and found.events:
        frame[VENDOR_EVENT] = with_loss(_vendor_events(found, frame, starts), np.isnan(x))
    frame.attrs[NOTES] = loss.notes()
    return frame


def _gathered(found: _Contents, loss: LossTally) -> tuple[Array, dict[str, Array]]:
    time_ms = np.concatenate([numbers[0] for _, numbers in found.samples])
    is_repeat = np.append(False, time_ms[1:] == time_ms[:-1])
    if is_repeat.mean() > 0.25:  # At 2000 Hz, each whole millisecond is written twice.
        # A block may begin on the second of such a pair.
        begins_late = np.zeros(len(time_ms), dtype=bool)
        begins_late[[row for row in found.blocks if row + 2 < len(time_ms)]] = True
        begins_late[:-2] &= ~is_repeat[1:-1] & is_repeat[2:]
        time_ms[is_repeat | begins_late] += 0.5
    eyes: dict[str, Array] = {}
    row = found.rows
    while found.samples:  # From the end, so that each piece's memory is given up in turn.
        names, numbers = found.samples.pop()
        rows = slice(row - numbers.shape[1], row)
        for index, eye in enumerate(names):
            if eye not in eyes:
                eyes[eye] = np.full((2, found.rows), np.nan)
            x, y = numbers[1 + 2 * index : 3 + 2 * index]
            eyes[eye][:, rows] = loss.mask(x, y)
        row = rows.start
    return time_ms, eyes


def _vendor_events(found: _Contents, frame: pd.DataFrame, starts: Array) -> pd.Categorical:
    """Each trial has those of its own eye, or of the left where both are averaged."""
    time_ms = frame[EXPORT_CLOCK].to_numpy()
    whole_ms = time_ms
    if all(start % 1 == 0 for own in found.events.values() for _, start, _ in own):
        whole_ms = np.floor(time_ms)
    by_eye = {eye: from_intervals(whole_ms, own) for eye, own in sorted(found.events.items())}
    labels = []
    for rows in map(slice, *runs(starts)):
        own = by_eye.get(frame[EYE].iloc[rows.start], next(iter(by_eye.values())))
        labels.append(own[rows])
    return join_labels(labels)
