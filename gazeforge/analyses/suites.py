"""Running a suite's members. The one-command suite and a pipeline's stages both come here."""

from collections.abc import Callable, Sequence
from pathlib import Path

from gazeforge.analyses.agreement import agreement_report
from gazeforge.analyses.comparison.request import Request
from gazeforge.analyses.comparison.study import Study, run_studies
from gazeforge.corpora.corpus import Corpus
from gazeforge.errors import InputError
from gazeforge.evidence import suite
from gazeforge.evidence.reports import Report, predictions_name, report_files
from gazeforge.evidence.roles import Role, members
from gazeforge.evidence.writing import reserve


def run_roles(roles: Sequence[Role], corpus: Corpus, request: Request) -> dict[str, Report]:
    fitted = [role for role in roles if role.kind != "agreement"]
    protocol = corpus.with_annotators(request.protocol) if fitted else request.protocol
    studies = [Study.plan(role.kind, corpus, role.protocol(protocol)) for role in fitted]
    reports = {
        role.name: agreement_report(corpus, role.protocol(protocol))
        for role in roles
        if role not in fitted
    }
    reports |= zip([role.name for role in fitted], run_studies(studies, request), strict=True)
    return {role.name: reports[role.name] for role in roles}


def run_suite(
    family: str,
    load: Callable[[], Corpus],
    folder: Path,
    request: Request,
    *,
    overwrite: bool,
    inputs: Sequence[Path] = (),
) -> dict[str, Report]:
    """Compute every member, and only then write them, with the manifest last."""
    if request.predictions:
        raise InputError("A suite takes no external predictions; use a benchmark command.")
    files = [role.file for role in members(family, 2)]
    names = [*suite.seal_names(family), *files, *map(predictions_name, files)]
    with reserve(folder, names, overwrite=overwrite, inputs=inputs) as publish:
        if (other := suite.find_manifest(folder)) and other.name != names[0]:
            raise InputError(f"{folder} holds another kind of suite. Choose another folder.")
        corpus = load()
        roles = suite.roles_for(corpus.source)
        reports = run_roles(roles, corpus, request)
        contents: dict[str, bytes] = {}
        for role in roles:
            contents |= report_files(role.file, reports[role.name])
        contents |= suite.seal(reports)
        publish(contents)
        for name in set(names) - set(contents):  # Members of a suite that had more annotators.
            (folder / name).unlink(missing_ok=True)
    return reports
