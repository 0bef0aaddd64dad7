"""Joining the tables of `gazeforge annotate` to the samples, the consensus among them."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec import structs

from gazeforge.errors import InputError, counted, listing, located
from gazeforge.files.hashes import file_digest
from gazeforge.files.paths import file_stem
from gazeforge.readers.authorship import require_author, stated_author
from gazeforge.readers.coded_excerpts import MARKS, CodedExcerpt, read_excerpts, rows_of
from gazeforge.readers.consensus import Opinions
from gazeforge.readers.intervals import Annotation
from gazeforge.samples.arrays import Array
from gazeforge.samples.labels import categorise
from gazeforge.samples.trial import Trial, TrialKey, describe
from gazeforge.schema.labels import CONSENSUS, PRACTICE, UNCODED
from gazeforge.schema.plans import PLAN, read_plan


class _Placed(NamedTuple):
    """A finished excerpt, where it lies in the recordings, and a label for each of its samples."""

    excerpt: CodedExcerpt
    trial: Trial
    rows: slice
    labels: Array


def join_hand_coding(
    tables: Mapping[str, Path], trials: Sequence[Trial], ids: Mapping[TrialKey, str]
) -> tuple[dict[str, Annotation], list[str]]:
    """Label samples by the finished excerpts of some tables.

    Args:
        tables: Each annotator's, and perhaps their consensus.
        trials: The imported trials, named after their files.
        ids: Each one's id in the imported table.

    Returns:
        Each table's labels, with all other samples of its trials uncoded; and what to tell the
        user about them.
    """
    by_key = {(trial.participant_id, ids[trial.key]): trial for trial in trials}
    excerpts = {name: read_excerpts(path).excerpts for name, path in tables.items()}
    names = _names_by_author(tables, excerpts)
    placed, found = {}, {}
    notes: list[str] = []
    for author, name in names.items():
        with located(tables[name]):
            placed[author] = [_place(e, by_key) for e in excerpts[name] if e.is_finished]
    for author, name in names.items():
        if author == CONSENSUS and len(names) > 1:
            coders = {coder: own for coder, own in placed.items() if coder != CONSENSUS}
            with located(tables[name]):
                labelled, left_out = _consensus(excerpts[name], coders, notes)
            reason = "its disagreements are not settled"
        else:
            labelled, left_out = placed[author], len(excerpts[name]) - len(placed[author])
            reason = "only partly coded"
        found[name] = _annotation(labelled, trials)
        found[name].unfinished_excerpts = left_out
        if left_out:
            notes.append(f"{name}: {counted(left_out, 'excerpt')} left out, as {reason}.")
    return found, notes


def _names_by_author(
    tables: Mapping[str, Path], excerpts: Mapping[str, Sequence[CodedExcerpt]]
) -> dict[str, str]:
    """What each annotator is to be called. A caller may choose another name than the file's."""
    names: dict[str, str] = {}
    seen: dict[str, Path] = {}
    for name, path in tables.items():
        folder = path.absolute().parent.parent
        with located(path):
            if any(excerpt.label_origin == PRACTICE for excerpt in excerpts[name]):
                raise InputError("it holds labels that were made for practice. Move it away.")
            author = stated_author(excerpts[name]) or file_stem(path)
            if name == file_stem(path) or CONSENSUS in (name, author):
                plan = read_plan(folder) if (folder / PLAN).exists() else None
                require_author(excerpts[name], name, plan)
        twin = tables[names[author]] if author in names else seen.get(file_digest(path))
        if twin:
            raise InputError(
                f"{twin} and {path} hold the same annotator's labels. Move the copy away."
            )
        names[author], seen[file_digest(path)] = name, path
    return names


def _place(excerpt: CodedExcerpt, trials: Mapping[TrialKey, Trial]) -> _Placed:
    key = excerpt.participant_id, excerpt.trial_id
    if key not in trials:
        raise InputError(
            f"it has labels for {describe(key)}, but the exports give only "
            f"{listing(map('/'.join, trials), 3)}. Import them as they were for the plan."
        )
    start_ms, end_ms = excerpt.events[0].start_ms, excerpt.events[-1].end_ms
    rows = rows_of(trials[key], start_ms, end_ms, excerpt.samples_sha256)
    return _Placed(excerpt, trials[key], rows, excerpt.labels_on(trials[key].timestamp_ms[rows]))


def _consensus(
    reviewed: Iterable[CodedExcerpt], coders: Mapping[str, list[_Placed]], notes: list[str]
) -> tuple[list[_Placed], int]:
    """The excerpts that have a consensus, and the number that still wait for one."""
    stored = {excerpt.key: excerpt for excerpt in reviewed}
    finished: dict[tuple[str, str], dict[str, _Placed]] = {key: {} for key in stored}
    for name, excerpts in coders.items():
        for placed in excerpts:
            finished.setdefault(placed.excerpt.key, {})[name] = placed
    settled, outdated, single = [], [], 0
    for key, by_coder in finished.items():
        decided, is_final = stored.get(key), False
        if len(by_coder) > 1 or decided is None:
            first = next(iter(by_coder.values()))
            theirs = {name: placed.excerpt for name, placed in by_coder.items()}
            opinions = Opinions(theirs, first.trial.timestamp_ms[first.rows])
            labels, is_final = opinions.consensus(decided)
        if is_final:
            marked = structs.replace(decided or first.excerpt, label_origin=CONSENSUS)
            settled.append(first._replace(excerpt=marked, labels=labels))
            single += len(by_coder) == 1
        elif decided and decided.is_finished:
            outdated.append(f"{decided.excerpt} (finished by {listing(by_coder)})")
    if outdated:
        raise InputError(
            f"the annotators' labels for excerpt {listing(outdated)} are not those that it "
            "settled: someone's are new, changed, unfinished again or missing. Once all have "
            "finished it, settle it with `gazeforge annotate review --as NAME`."
        )
    if single:
        notes.append(
            f"{CONSENSUS}: it takes in {counted(single, 'excerpt')} that one person coded."
        )
    return settled, len(finished) - len(settled)


def _annotation(excerpts: Iterable[_Placed], trials: Sequence[Trial]) -> Annotation:
    found, labels = Annotation(), {}
    for excerpt, trial, rows, coded in excerpts:
        if trial.key not in labels:
            labels[trial.key] = np.full(len(trial), UNCODED, dtype=object)
        labels[trial.key][rows] = coded
        found.intervals += len(excerpt.events)
        found.coded_seconds += len(coded) / trial.rate_hz
        for mark in MARKS:
            if getattr(excerpt, mark):
                found.marks.setdefault(mark, set()).add(getattr(excerpt, mark))
    found.labels = {t.key: categorise(labels[t.key]) for t in trials if t.key in labels}
    return found
