"""Making a lab's project: Git, DVC, a pipeline, its parameters and the spec template."""

import re
import shutil
from functools import partial
from pathlib import Path

from gazeforge.annotation.folders import folder_to_code_in
from gazeforge.errors import ProtectedError, listing
from gazeforge.evidence.pipeline_file import PipelineFile
from gazeforge.files.documents import json_bytes, read_json, read_yaml, require_file
from gazeforge.files.git import keep_out_of_git
from gazeforge.files.paths import LITTER, AnyPath, file_stem
from gazeforge.files.repositories import require_git, run_dvc, start_repositories
from gazeforge.files.tables.limits import MAX_FILE_BYTES
from gazeforge.files.writing import Content, reserve
from gazeforge.projects.pipeline import DATA, FIT_CACHE, SPEC, TABLE, lab_pipeline, params_text
from gazeforge.schema.methods import Values
from gazeforge.schema.params import PARAMS
from gazeforge.schema.plans import EXPORTS, LABELS
from gazeforge.schema.specs import TEMPLATE

_PLAIN_NAME = re.compile(r"[\w.-]+", re.ASCII)  # Safe in a stage's command.
# Added to these files if they exist, since a lab may have its own lines in them.
_RULES = {
    ".gitignore": [
        f"/{EXPORTS}",
        f"/{DATA}/?*",  # With a bare star, DVC takes the folder itself as ignored.
        f"!/{DATA}/*.dvc",
        f"/{FIT_CACHE}/",
        "/site/",
        *("*.parquet", "*.samples.csv", "*.events.csv"),
        *("*.trials.csv", "/practice/"),
    ],
    ".gitattributes": ["* -text"],  # DVC hashes raw bytes, so Git must not convert line ends.
    ".dvcignore": list(LITTER),
}


def init_project(
    folder: AnyPath,
    *,
    annotators: int | None = None,
    table: AnyPath | None = None,
    settings: Values | None = None,
    import_options: Values | None = None,
    spec: Values | None = None,
) -> Path:
    """Make a project. Run again on one, it brings its stages, rules and layout up to date.

    Args:
        folder: The project's folder. It is made if need be.
        annotators: How many people labelled the corpus. By default 2, or in a project as before.
        table: A ready table of labelled samples, to analyse in place of imported exports. It is
            copied to `data/`. One that lies at `data/samples.parquet` already is found by itself.
        settings: Values for `params.yaml`, in place of the defaults.
        import_options: Values for its `import` section.
        spec: Values for `spec.json`, in place of the template's.

    Returns:
        The folder.

    Example:
        >>> project = gazeforge.init_project("study", settings={"annotator": "expert-a"})
        >>> 'annotator: "expert-a"' in (project / "params.yaml").read_text()
        True
    """
    root = Path(folder)
    require_git()
    pipeline = PipelineFile(root / "dvc.yaml")
    analysed = [command.path for command, _ in pipeline.our_stages().values() if command.spec]
    files: dict[str, Content] = {}
    if annotators is None:
        annotators = 1 if len(analysed) == 1 else 2
    if not analysed:
        taken = [name for name in ("dvc.yaml", SPEC, PARAMS) if (root / name).exists()]
        if taken:
            raise ProtectedError(
                f"{root} already has its own {listing(taken)}. Use another folder."
            )
        template = {**read_json(TEMPLATE), "human_annotator_count": annotators}
        files[SPEC] = json_bytes({**template, **(spec or {})})
        files[PARAMS] = params_text(settings or {}, import_options or {}).encode()
        table = table or (root / TABLE if (root / TABLE).exists() else None)
    ready = _place_for(Path(table), root, files) if table else None
    if ready and (root / "dvc.lock").exists():
        raise ProtectedError(f"{root} has been built from other data. Use another folder.")
    samples = ready or next(iter(analysed), TABLE)
    pipeline.fit_to(lab_pipeline(annotators, samples), samples, is_ready=bool(ready))
    if analysed:
        pipeline.keep_params(read_yaml(root / PARAMS))
    files = {"dvc.yaml": pipeline.text(), **files}
    with reserve(root, files, overwrite=bool(analysed)) as publish:
        publish(files | _rule_files(root))
    start_repositories(root)
    if ready:
        run_dvc(root, "add", "--quiet", ready)
    if table and ready in files:  # The original may lie in the repository too.
        keep_out_of_git(Path(table).parent, [Path(table).name])
    if not (root / f"{EXPORTS}.dvc").exists():
        (root / EXPORTS / LABELS).mkdir(parents=True, exist_ok=True)
        run_dvc(root, "add", "--quiet", EXPORTS)
    return folder_to_code_in(root)


def _place_for(table: Path, root: Path, files: dict[str, Content]) -> str:
    """A ready table's path in the project. One from elsewhere is added to the files to write."""
    require_file(table, MAX_FILE_BYTES)
    if table.resolve().parent == (root / DATA).resolve() and _PLAIN_NAME.fullmatch(table.name):
        return f"{DATA}/{table.name}"
    name = f"{DATA}/samples{table.name.removeprefix(file_stem(table)).lower()}"
    if (root / name).exists():
        raise ProtectedError(f"{root / name} already exists. Give that as the table, or move it.")
    files[name] = partial(shutil.copyfile, table)
    return name


def _rule_files(root: Path) -> dict[str, bytes]:
    files = {}
    for name, rules in _RULES.items():
        lines = (root / name).read_bytes().splitlines() if (root / name).is_file() else []
        lines = [
            line for line in lines if line != f"/{DATA}/".encode()
        ]  # It would hide .dvc files.
        lines += [rule.encode() for rule in rules if rule.encode() not in lines]
        files[name] = b"\n".join([*lines, b""])
    return files
