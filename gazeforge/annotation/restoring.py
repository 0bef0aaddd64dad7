"""`gazeforge annotate restore`: bringing the plan and the labels back from the journal."""

from collections.abc import Iterator
from pathlib import Path

from gazeforge.annotation.folders import folder_to_code_in
from gazeforge.annotation.journal import (
    ENDING,
    Journal,
    journal_folder,
    keep_copy,
    kept_plans,
    other_journal_folders,
)
from gazeforge.annotation.labels_file import LabelsFile
from gazeforge.errors import EvidenceError, InputError, counted, listing
from gazeforge.files.writing import reserve
from gazeforge.readers.coded_excerpts import CodedExcerpt
from gazeforge.schema.labels import CONSENSUS
from gazeforge.schema.plans import PLAN, Plan, read_plan, read_plan_file


def restore(place: Path, annotator: str | None = None) -> Iterator[str]:
    """Bring back whatever is later in the journal than in a project. It needs no recordings.

    Args:
        place: The project, or another folder that held the plan and the labels.
        annotator: Whose labels; by default everyone's that were coded in this copy of the project.

    Yields:
        A sentence for each thing that was done or found.
    """
    folder = folder_to_code_in(place)
    yield from _restore_plan(folder)
    plan = read_plan(folder)
    names = [*plan.orders, CONSENSUS]
    if annotator not in (None, *names):
        raise InputError(f"The plan has no annotator {annotator!r}. Choose from {listing(names)}.")
    here = journal_folder(folder, plan)
    # A copy of the project that is still there looks after its own labels, unless they are wanted.
    wants_all = annotator or not any(here.glob(f"*{ENDING}"))
    others = other_journal_folders(folder, plan)
    sources = [here, *(kept for kept, copy in others.items() if wants_all or not copy.exists())]
    found = {name: _journalled(sources, name) for name in ([annotator] if annotator else names)}
    for kept in sources[1:]:
        if any((kept / f"{name}{ENDING}").exists() for name in found):
            yield f"Edits that were made in {others[kept]} count too."
    if not any(found.values()):
        yield (
            f"This computer has no journal of edits under this plan; it would be in {here}. Labels "
            "that were coded elsewhere come with `dvc pull`."
        )
    for name, excerpts in found.items():
        if excerpts:
            yield from _restore_labels(folder, plan, name, excerpts)


def _restore_plan(folder: Path) -> Iterator[str]:
    """The plan comes back if it is missing or damaged, or has lost an extension."""
    copies = {path: read_plan_file(path) for path in kept_plans(folder)}
    if copies and (folder / PLAN).exists():
        try:
            now = read_plan(folder).plan_fingerprint_sha256
        except (EvidenceError, InputError) as refusal:
            yield _set_aside(folder / PLAN, next(iter(copies)).parent, refusal)
        else:
            copies = {p: c for p, c in copies.items() if now in c.earlier_fingerprints_sha256}
    if copies:
        # A plan that was tried and discarded gives way to one under which someone has coded.
        copy = max(copies, key=lambda path: any(path.parent.glob(f"*{ENDING}")))
        with reserve((folder / PLAN).parent, [Path(PLAN).name], overwrite=True) as publish:
            publish({Path(PLAN).name: copy.read_bytes()})
        yield f"{folder / PLAN}: brought back."


def _journalled(folders: list[Path], name: str) -> list[CodedExcerpt]:
    excerpts: list[CodedExcerpt] = []
    for journal in (Journal(folder / f"{name}{ENDING}") for folder in folders):
        journal.refresh()
        excerpts += journal.excerpts.values()
    return excerpts


def _restore_labels(
    folder: Path, plan: Plan, name: str, journalled: list[CodedExcerpt]
) -> Iterator[str]:
    file = LabelsFile.safeguarded(folder, plan, name)
    if file.path.is_file():
        try:
            file.read(file.path)
        except InputError as refusal:
            yield _set_aside(file.path, journal_folder(folder, plan), refusal)
    # Only the samples can tell whether a file is sound, so it does not enter the journal here.
    count = file.catch_up(journalled, journalled=False)
    told = f"{counted(count, 'excerpt')} brought back" if count else "it has every saved edit"
    yield f"{file.path}: {told}."
    if file.awaits_pull():
        yield f'Other labels of {name} are in DVC. Run `dvc pull "{file.path}"`, then this again.'


def _set_aside(path: Path, folder: Path, refusal: Exception) -> str:
    kept = keep_copy(path, folder)
    path.unlink()
    return f"{path} cannot stand, and was moved to {kept}. It was refused thus: {refusal}"
