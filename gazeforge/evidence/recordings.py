"""Finding the recordings that a report names."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from gazeforge.corpora.corpus import Corpus
from gazeforge.corpora.lab import load_lab_corpus
from gazeforge.corpora.public import load_public_corpus, open_checkout
from gazeforge.errors import EvidenceError, GazeForgeError
from gazeforge.evidence import checks
from gazeforge.evidence.checks import UnavailableError
from gazeforge.evidence.dvc_project import Project, is_project
from gazeforge.schema import registry
from gazeforge.schema.methods import CorpusMethod
from gazeforge.schema.reports import Report
from gazeforge.schema.settings import Settings
from gazeforge.schema.sources import DatasetSource, TableSource, content_fingerprint, datasets_of


class Recordings:
    """Looks among some paths, and reads each of them once.

    Args:
        given: What the user named.
        projects: The projects whose recordings may be used. Without any, that of the current
            folder is.
    """

    def __init__(self, given: Sequence[Path], projects: Sequence[Project]) -> None:
        self.given = list(given)
        self.staged: dict[Path, Path] = {}
        with suppress(GazeForgeError):
            if not projects and is_project(Path()):
                projects = [Project.read(Path())]
            for project in projects:
                self.staged |= {r.resolve(): used for r, used in project.recordings().items()}
        self.used: dict[Path, list[DatasetSource]] = {}  # Where recordings were found, and whose.
        self._loaded: dict[object, Corpus] = {}

    def corpora(self, path: Path, report: Report) -> list[Corpus]:
        """Read what a report analysed.

        Args:
            path: The report's file.
            report: The report.

        Returns:
            The corpus of each of its datasets.
        """
        own, corpora = self.staged.get(path.resolve()), []
        for source in datasets_of(report.protocol.source):
            # A folder may have a subfolder for each public corpus, as a mirror does.
            named = [p / source.family if (p / source.family).is_dir() else p for p in self.given]
            if own:
                named.append(own if source is report.protocol.source else own / source.family)
            corpora.append(self._find(path, source, report.settings, named))
        return corpora

    def _find(
        self, report: Path, source: DatasetSource, settings: Settings, named: list[Path]
    ) -> Corpus:
        """Recordings that were named for a report must be right. Others are only tried."""

        def may_hold_it(path: Path) -> bool:
            return path.is_file() if isinstance(source, TableSource) else path.is_dir()

        named = list(filter(may_hold_it, named))
        refusal = ""
        for path in dict.fromkeys([*named, *filter(may_hold_it, self.staged.values())]):
            try:
                corpus = self._load(path, source, settings)
            except GazeForgeError as error:
                refusal = refusal or f" {error}"
                continue
            if content_fingerprint(datasets_of(corpus.source)[0]) == content_fingerprint(source):
                self.used.setdefault(path.resolve(), []).append(source)
                return corpus
        if named:
            raise EvidenceError(
                f"{named[0]} does not hold the recordings that {report} names.{refusal}"
            )
        raise UnavailableError(
            f"The recordings of {report} are not here.", f"{checks.PULL} Or name them with --data."
        )

    def _load(self, path: Path, source: DatasetSource, settings: Settings) -> Corpus:
        key: object
        if isinstance(source, TableSource):
            key = (path, source.specification_fingerprint_sha256)
            if key not in self._loaded:
                self._loaded[key] = load_lab_corpus(path, source.specification, required=())
            return self._loaded[key]
        method = registry.require(CorpusMethod, source.family, "corpus")
        key = (path, method.name, *settings.parameters_of(method).items())
        if key not in self._loaded:
            self._loaded[key] = load_public_corpus(open_checkout(path, method), settings)
        return self._loaded[key]
