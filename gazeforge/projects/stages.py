"""What a pipeline's stages do. Their settings come from `params.yaml` and nowhere else."""

from pathlib import Path
from typing import Any

from gazeforge.analyses.comparison.request import Request
from gazeforge.analyses.native import load_dataset
from gazeforge.analyses.suites import run_roles
from gazeforge.corpora.exports.importer import Imported, import_recordings
from gazeforge.errors import InputError, listing
from gazeforge.evidence.documents import Document, read_yaml
from gazeforge.evidence.protocol import SETTINGS
from gazeforge.evidence.reports import Report, report_files, reserve_report
from gazeforge.evidence.roles import NATIVE, ROLES
from gazeforge.evidence.suite import roles_for

PARAMS = Path("params.yaml")


def import_stage(exports: Path, output: Path) -> Imported:
    """Import a folder of gaze files, with the interval tables in its `labels` folder."""
    options = read_yaml(PARAMS).get("import") or {}
    if not isinstance(options, dict) or {"labels", "files", "output", "overwrite"} & {*options}:
        raise InputError(
            f"{PARAMS}: `import` must hold import options, and no paths. Gaze files go in "
            f"{exports}, and interval tables in {exports / 'labels'}."
        )
    labels = [exports / "labels"] if (exports / "labels").is_dir() else []
    named = {str(key): value for key, value in options.items()}
    return import_recordings(exports, output, labels=labels, overwrite=True, **named)


def analysis_stage(
    name: str, data: Path, spec: Path | None, folder: Path, **resources: Any
) -> Report:
    if name not in ROLES:
        raise InputError(
            f"There is no stage {name!r}. Choose from {listing([*ROLES, 'import', 'seal'])}."
        )
    role = ROLES[name]
    settings = {str(key): value for key, value in read_yaml(PARAMS).items() if key != "import"}
    try:
        request = Request.of({**settings, **resources}, SETTINGS)
    except InputError as error:
        raise InputError(f"{PARAMS}: {error}") from None
    with reserve_report(folder / role.file, overwrite=True) as publish:
        corpus = load_dataset((data, spec) if spec else data, request.protocol.trust_declared_rate)
        if corpus.family == NATIVE:
            _require_fitting_pipeline(corpus.source)
        report = run_roles([role], corpus, request)[name]
        publish(report_files(role.file, report))
    return report


def _require_fitting_pipeline(source: Document) -> None:
    """`dvc.yaml` is fixed text, so it must have been made for this many annotators."""
    if not Path("dvc.yaml").is_file():
        return
    staged = ROLES.keys() & read_yaml(Path("dvc.yaml")).get("stages", {}).keys()
    if staged != {role.name for role in roles_for(source)}:
        count = len(source["annotators"])
        raise InputError(
            f"The table has {count} annotator{'s' * (count > 1)}, which needs other stages than "
            f"dvc.yaml has. Run `gazeforge init . --annotators {count}` to rewrite that file."
        )
