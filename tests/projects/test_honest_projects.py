"""What a lab may do to its project without anything being wrong."""

import json

import pytest
from helpers import replace_text, run, set_params, share

import gazeforge
from gazeforge.projects.lab import run_dvc

OWN_STAGES = """\
vars:
  - mine: {folder: tables}
stages:
  summary:
    foreach: ${scores}
    do:
      cmd: mkdir -p ${mine.folder} && cp evidence/metrics.json ${mine.folder}/${item}.json
      deps: [evidence/metrics.json]
      params: [plot.dpi]
      metrics:
        - ${mine.folder}/${item}.json: {cache: false}
  extra:
    cmd:
      - mkdir -p results
      - gazeforge native-event-agreement data/samples.parquet spec.json --output results/a.json
    deps: [data/samples.parquet]
    metrics: [results/a.json]
    outs: [results/a.predictions.parquet]
"""


def assert_verifies(root):
    verdict = gazeforge.verify(root, strict=True, recompute=True)
    assert verdict, repr(verdict)


@pytest.mark.parametrize("attributes", ["* -text", "* text=auto eol=lf"], ids=["now", "earlier"])
def test_a_spec_with_windows_line_ends(root, tmp_path, attributes):
    assert (root / ".gitattributes").read_text() == "* -text\n"
    (root / ".gitattributes").write_text(attributes)
    (root / "spec.json").write_bytes((root / "spec.json").read_bytes().replace(b"\n", b"\r\n"))
    run("dvc", "repro", cwd=root)
    clone = share(root, tmp_path / "clone", tmp_path / "remote")
    run("dvc", "pull", cwd=clone)
    assert_verifies(clone)


def test_own_keys_and_stages(root):
    with (root / "params.yaml").open("a") as params:
        params.write("plot: {dpi: 300}\nscores: [kappa, f1]\nrecorded: March 2026\n")
    replace_text(root / "dvc.yaml", "stages:\n", OWN_STAGES)
    set_params(root, n_estimators=4)
    run("dvc", "repro", cwd=root)
    assert (root / "tables/f1.json").exists()
    assert_verifies(root)
    gazeforge.init_project(root)
    assert "foreach: ${scores}" in (root / "dvc.yaml").read_text()
    assert json.loads(run("dvc", "status", "--json", cwd=root).stdout) == {}


def test_our_stages_with_templates_and_metrics_outputs(cli, root):
    text = (root / "dvc.yaml").read_text().replace("spec.json", "${spec}")
    metrics = "      - evidence/metrics.json:\n          cache: false\n"
    text = text.replace(metrics, "").replace("\nmetrics:\n  - evidence/metrics.json", "")
    text = text.replace("\nplots:", f"\n    metrics:\n{metrics}plots:")
    (root / "dvc.yaml").write_text("vars:\n  - spec: spec.json\n" + text)
    assert json.loads(run("dvc", "status", "--json", cwd=root).stdout) == {}
    assert_verifies(root)
    replace_text(root / "dvc.yaml", "stage primary", "stage  primary")
    assert "cmd is" in cli("verify", root).out


def test_a_misspelled_setting_is_not_taken_for_an_own_key(root):
    with (root / "params.yaml").open("a") as params:
        params.write("n_split: 2\n")
    with pytest.raises(gazeforge.GazeForgeError, match="Did you mean n_splits"):
        run_dvc(root, "repro", "--force", "primary")


def test_own_lines_in_dvcignore(root, tmp_path):
    with (root / ".dvcignore").open("a") as rules:
        rules.write("# Ours\n*.txt\n!keep.txt\n/exports/scratch/\n")
    for name in ("notes.txt", "scratch/try.csv", "labels/notes.txt", "predictions/keep.txt"):
        (root / "exports" / name).parent.mkdir(exist_ok=True)
        (root / "exports" / name).write_text("Not a table")
    run("dvc", "repro", cwd=root)
    assert_verifies(root)
    (root / "exports/predictions/keep.txt").write_text("Changed")
    assert not gazeforge.verify(root)


def test_a_cloud_versioned_remote(root, tmp_path, s3):
    import boto3

    versioning = {"Bucket": "lab", "VersioningConfiguration": {"Status": "Enabled"}}
    boto3.client("s3", endpoint_url=s3).put_bucket_versioning(**versioning)
    clone = share(root, tmp_path / "clone", "s3://lab/study", endpointurl=s3, version_aware="true")
    assert "files:" in (root / "exports.dvc").read_text()
    assert "version_id" in (root / "dvc.lock").read_text()
    assert_verifies(root)
    run("dvc", "repro", "--force", "--single-item", "import", cwd=root)
    run("dvc", "push", cwd=root)
    assert_verifies(root)
    run("dvc", "pull", cwd=clone)
    assert_verifies(clone)
