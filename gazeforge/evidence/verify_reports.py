"""Verifying one frozen report, with nothing but its own files.

In order of trust:

1. Its content gives its fingerprint, and has the shape of its kind.
2. Its source is the pinned one, or carries the specification that it names.
3. Its dataset card, its limits and its detectors' parameters follow from its source and protocol.
4. Its predictions file has the SHA-256 that it states.
5. The methods that it used are still at those versions. Otherwise it is stale.
"""

from pathlib import Path

from gazeforge.errors import EvidenceError, InputError
from gazeforge.evidence import checks
from gazeforge.evidence.checks import StaleError, UnavailableError, Verdict
from gazeforge.files.documents import mismatches
from gazeforge.files.hashes import file_digest, fingerprint
from gazeforge.files.paths import inside
from gazeforge.schema import limits, registry
from gazeforge.schema.cards import card_of
from gazeforge.schema.entries import Entry, overridden
from gazeforge.schema.methods import CorpusMethod
from gazeforge.schema.pins import Selection
from gazeforge.schema.records import to_json
from gazeforge.schema.reports import BUILT_IN, MethodVersions, Report, predictions_name
from gazeforge.schema.sources import PinnedSource, Source, TableSource, datasets_of
from gazeforge.schema.stored import REBUILD, read_report

RUN_AGAIN = (
    "Run it again (in a project, with `dvc repro --force`), or install the GazeForge that made it."
)
RECOMPUTE_OR_RUN_AGAIN = (
    "`gazeforge verify --recompute` tells whether that matters here. If it does, run it again (in "
    "a project, with `dvc repro --force`)."
)


def check_report(verdict: Verdict, path: Path, link: Path | None = None) -> None:
    """Add a report's checks.

    Args:
        verdict: Where they go. It also gets the report, if that holds together.
        path: The report's file.
        link: Its suite's folder, if it has one.
    """
    claim = "matches its fingerprint, and its card and limits follow from its source"
    with verdict.that(link or path, path, claim, [path]):
        report = read_report(inside(path.parent, path.name))
        try:
            _require_consistent(path, report)
        except InputError as error:
            raise EvidenceError(f"{path}: {error}", REBUILD) from None
        verdict.reports[path] = report
    if path not in verdict.reports:
        return
    beside = path.with_name(predictions_name(path.name))
    if beside.exists() or not verdict.is_archived(path):
        with verdict.that(checks.PREDICTIONS, beside, "has its report's SHA-256", [path]):
            require_predictions(path, report)
    check_methods(verdict, path, report.methods)


def check_methods(verdict: Verdict, path: Path, declared: MethodVersions) -> None:
    """Add a check for each method that has moved, or one that says that none has.

    Args:
        verdict: Where they go.
        path: The file that used the methods.
        declared: The versions that it used.
    """
    moved = registry.moved_methods(declared)
    for name, reason in moved.items() or [("", "")]:
        with verdict.that(checks.METHODS, path, "used the installed methods", [path]):
            if reason:
                may_not_matter = path in verdict.reports and registry.shown_by_replay(
                    name, declared[name]
                )
                raise StaleError(reason, RECOMPUTE_OR_RUN_AGAIN if may_not_matter else RUN_AGAIN)


def require_predictions(report_path: Path, report: Report) -> Path:
    """Find a report's predictions, and refuse a changed file.

    Args:
        report_path: The report's file.
        report: The report.

    Returns:
        The predictions' file.
    """
    path = inside(report_path.parent, predictions_name(report_path.name))
    if not path.is_file():
        raise UnavailableError(f"{path} is not here.", checks.PULL)
    stated, found = report.predictions.sha256, file_digest(path)
    if found != stated:
        raise EvidenceError(
            f"{path} has changed: its report states the SHA-256 {stated[:12]}, found {found[:12]}.",
            checks.RESTORE,
        )
    return path


def require_source(source: Source, name: object) -> None:
    """Refuse a claim to the pinned files, or to a specification, that is not borne out.

    Args:
        source: What a report or manifest states.
        name: What the message calls that file.
    """
    for dataset in datasets_of(source):
        corpus = registry.find(CorpusMethod, dataset.family)
        if isinstance(dataset, PinnedSource) and corpus:
            pinned = Selection.of(corpus, dataset.annotators, dataset.families).source()
            problem = f"{name} does not name the pinned {corpus.card.name} source"
            _require_same(problem, to_json(dataset), to_json(pinned))
        if isinstance(dataset, TableSource) and (
            fingerprint(dataset.specification) != dataset.specification_fingerprint_sha256
        ):
            raise EvidenceError(f"{name}: the specification in it was edited.", REBUILD)


def _require_consistent(path: Path, report: Report) -> None:
    """What a method of another version wrote cannot be derived again, and is left to be stale."""
    source, moved = report.protocol.source, registry.moved_methods(report.methods)
    public = [d.family for d in datasets_of(source) if not isinstance(d, TableSource)]
    if not moved.keys() & public:
        require_source(source, path)
        problem = f"{path} has a dataset card that is not its specification's"
        _require_same(problem, to_json(report.benchmark), to_json(card_of(source)))
        if not moved.keys() & {limits.METHOD.name, limits.HAND_CODING}:
            stated, expected = (
                report.protocol.limits,
                limits.limits_of(report.kind, report.protocol),
            )
            problem = f"{path} states other limits than its specification and protocol give"
            _require_same(problem, {"limits": stated}, {"limits": expected})
    for detector in report.protocol.detectors:
        entry = Entry.parse(detector.name) if detector.role == BUILT_IN else None
        if entry and (method := entry.method) and method.name not in moved:
            given = to_json(report.settings.parameters_of(method, entry.given))
            for tuning in report.conditions[0].tuning or () if report.conditions else ():
                if tuning.model == detector.name:
                    given = to_json(overridden(method, given, tuning.recommended))
            expected_parameters = {name: given.get(name) for name in detector.parameters}
            problem = f"{path} gives {detector.name} other parameters than its settings do"
            _require_same(problem, detector.parameters, expected_parameters)


def _require_same(problem: str, stated: object, expected: object) -> None:
    wrong = mismatches(stated, expected)
    if wrong:
        first = wrong[0]
        raise EvidenceError(
            f"{problem}: {first.place} is {str(first.left)[:80]!r}, and should be "
            f"{str(first.right)[:80]!r}.",
            REBUILD,
        )
