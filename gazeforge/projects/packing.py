"""`gazeforge pack`: evidence as one zip for a repository such as OSF or Zenodo."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from gazeforge.corpora.lab import analysed_part
from gazeforge.errors import EvidenceError, InputError, counted, listing
from gazeforge.evidence import checks
from gazeforge.evidence.archives import EVIDENCE, RECORDINGS, differing_files, write_archive
from gazeforge.evidence.checks import Verdict
from gazeforge.evidence.discovery import member_files
from gazeforge.evidence.recordings import Recordings
from gazeforge.evidence.signatures import signature_name
from gazeforge.evidence.views import view_names
from gazeforge.files.git import keep_out_of_git
from gazeforge.files.hashes import file_digest
from gazeforge.files.paths import AnyPath, files_under, inside
from gazeforge.files.scratch import scratch_folder
from gazeforge.files.writing import reserve, write_folder
from gazeforge.rendering.catalogue import survey
from gazeforge.rendering.site import INDEX, PAGES, site_files
from gazeforge.schema import pins
from gazeforge.schema.reports import predictions_name
from gazeforge.schema.sources import PinnedSource, TableSource
from gazeforge.schema.suites import manifest_name
from gazeforge.work.resources import Resources

_Files = Mapping[str, bytes | Path]
_README = """\
Event-detection evidence, made with GazeForge.

{}

Read site/index.html. To check this archive, and to build that site again from what was checked:

    gazeforge verify ARCHIVE.zip --recompute
    gazeforge report ARCHIVE.zip --output site
"""


@dataclass(frozen=True)
class Archive:
    """The result of `pack_evidence`.

    Attributes:
        path: The zip.
        contents: What it holds, in sentences. Its `README.txt` has them too.
        sha256: Its hash.
    """

    path: Path
    contents: list[str]
    sha256: str


def pack_evidence(
    path: AnyPath,
    output: AnyPath,
    *,
    gaze: bool = False,
    data: Iterable[AnyPath] = (),
    overwrite: bool = False,
) -> Archive:
    """Write verified reports, their predictions and their site as one reproducible zip.

    Args:
        path: A project, a suite, a report, or a folder of them.
        output: The zip.
        gaze: Whether to add the recordings: of a table, the rows and columns that were analysed.
        data: The recordings for that, where no project names them.
        overwrite: Whether `output` may be replaced.

    Returns:
        The archive's `.path`, `.contents` and `.sha256`.

    Example:
        >>> archive = gazeforge.pack_evidence("suite/agreement.json", "agreement.zip")
        >>> bool(gazeforge.verify(archive.path, recompute=True))
        True
    """
    root, target = Path(path), Path(output)
    if target.suffix.lower() != ".zip":
        raise InputError(f"The archive's name must end in .zip; found {target}.")
    with reserve(target.parent, [target.name], overwrite=overwrite) as publish:
        verdict, _ = survey(root)
        verdict.raise_failures()
        recordings = dict(_recordings(verdict, list(map(Path, data)))) if gaze else {}
        with scratch_folder(target) as folder:
            write_folder(
                {name: file.read_bytes() for name, file in _evidence(root, verdict)}, folder
            )
            files, contents = _archive_files(folder / EVIDENCE, recordings)
            keep_out_of_git(target.parent, [target.name])
            publish({target.name: partial(write_archive, files)})
    return Archive(target, contents, file_digest(target))


def _archive_files(evidence: Path, recordings: _Files) -> tuple[_Files, list[str]]:
    """The site and the README follow from the packed evidence alone, so a reader can check them."""
    verdict, findings = survey(evidence)
    files = {f"{EVIDENCE}/{name}": evidence / name for name in files_under(evidence)}
    contents = list(_contents(verdict, list(files), len(recordings)))
    index, pages = site_files(evidence, verdict, findings, Resources())
    shown = {f"site/{PAGES}/{name}": content for name, content in pages.items()}
    shown |= {f"site/{INDEX}": index, "README.txt": _README.format("\n".join(contents)).encode()}
    return {**files, **shown, **recordings}, contents


def require_as_packed(path: Path, evidence: Path, packed: list[Path]) -> None:
    """Refuse an archive that holds anything but what `pack` makes of its evidence.

    Args:
        path: The archive.
        evidence: Where that has been unpacked.
        packed: Its recordings.
    """
    verdict, _ = survey(evidence)
    recordings = dict(_recordings(verdict, packed)) if packed else {}
    differing = differing_files(_archive_files(evidence, recordings)[0], path)
    if differing:
        raise EvidenceError(
            f"In {path}, no signature covers {listing(differing, 3)}: they were changed or added, "
            "or packed by another installation.",
            f"Ask its authors for {path.name}.sig, from `gazeforge sign {path.name}`. Or unzip it, "
            f"verify its folder {EVIDENCE}, and rely on that alone.",
        )


def _evidence(root: Path, verdict: Verdict) -> Iterator[tuple[str, Path]]:
    top = root if root.is_dir() else root.parent
    for path in verdict.reports:
        name = path.relative_to(top).as_posix()
        if path == root and name in member_files(top):  # Alone, it would look like half a suite.
            name = "report.json"
        yield f"{EVIDENCE}/{name}", path
        predictions = inside(path.parent, predictions_name(path.name))
        if predictions.is_file():
            yield f"{EVIDENCE}/{predictions_name(name)}", predictions
        elif not verdict.is_archived(path):
            raise EvidenceError(f"{predictions} is not here, so it cannot be packed.", checks.PULL)
    for folder, manifest in verdict.manifests.items():
        family = manifest.source.family
        for name in manifest_name(family), signature_name(family), *view_names(family):
            if inside(folder, name).is_file():
                yield f"{EVIDENCE}/{(folder / name).relative_to(top).as_posix()}", folder / name


def _recordings(verdict: Verdict, data: list[Path]) -> Iterator[tuple[str, bytes | Path]]:
    recordings = Recordings(data, verdict.projects)
    for path, report in verdict.reports.items():
        if not verdict.is_archived(path):
            recordings.corpora(path, report)
    for number, (found, sources) in enumerate(recordings.used.items(), start=1):
        specs = [source.specification for source in sources if isinstance(source, TableSource)]
        if specs:
            yield f"{RECORDINGS}/{number}-samples.parquet", analysed_part(found, specs)
            continue
        family = sources[0].family
        wanted = {pins.MANIFEST, *(file.path for file in pins.pinned_files(family))}
        is_pinned = all(isinstance(source, PinnedSource) for source in sources)
        for name in files_under(found, lambda own: own.name.startswith(".")):
            if name in wanted or not is_pinned:
                yield f"{RECORDINGS}/{family}/{name}", inside(found, name)


def _contents(verdict: Verdict, names: list[str], recordings: int) -> Iterator[str]:
    def count(ending: str, noun: str) -> str:
        return counted(sum(name.endswith(ending) for name in names), noun)

    cards = {report.benchmark.name: report.benchmark for report in verdict.reports.values()}
    yield (
        f"It holds {counted(len(verdict.reports), 'report')} on {listing(cards)}, with "
        f"{count('.parquet', 'predictions file')}, {count('.sig', 'signature')} and a site."
    )
    yield "Predictions have each sample's time, human labels, participant id and trial id."
    yield f"It holds GAZE, in {counted(recordings, 'file')}." if recordings else "It holds no gaze."
    for name, card in cards.items():
        yield f"{name} ({card.dataset_status}) is under these terms: {card.license}"
