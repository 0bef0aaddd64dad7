"""Nothing leaves that should not, and nothing passes as signed that is not."""

import io
import shutil
import zipfile
from importlib import metadata

import pandas as pd
import pytest
from helpers import (
    IVT_ONLY,
    QUICK,
    REPOSITORY,
    SPEC,
    killed_at_rename,
    replace_text,
    run,
    study,
    write_study,
)
from packaging.specifiers import SpecifierSet

import gazeforge
from gazeforge.files.documents import read_yaml


def test_packed_gaze_has_only_what_was_analysed(tmp_path):
    table = (
        study()
        .rename(columns={"x_px": "gx"})
        .assign(born="1990-02-03", source_file="P01_SMITH.csv")
    )
    uncoded = table[:50].assign(participant_id="SMITH", annotator_id=None, event_label="uncoded")
    pd.concat([table, uncoded]).to_csv(path := tmp_path / "SMITH.csv", index=False)
    spec = SPEC | {"column_map": {"gx": "x_px"}, "participant_count": 7}
    result = gazeforge.run_benchmark((path, spec), models="I-VT", annotator="a", **QUICK)
    report = gazeforge.freeze_benchmark_report(result, tmp_path / "report.json")
    archive = gazeforge.pack_evidence(report, tmp_path / "a.zip", gaze=True, data=[path]).path
    with zipfile.ZipFile(archive) as packed:
        [name] = [name for name in packed.namelist() if name.startswith("recordings")]
        text = name + pd.read_parquet(io.BytesIO(packed.read(name))).to_csv()
    assert "gx" in text and "SMITH" not in text and "1990-02" not in text
    assert gazeforge.verify(archive, strict=True, recompute=True)


@pytest.mark.parametrize("command", ["import", "detect", "pack"])
def test_a_killed_run_leaves_no_gaze_for_git(cli, tmp_path, command):
    table, spec = write_study(tmp_path)
    run("git", "init", "-q", work := tmp_path / "work")
    if command == "pack":
        cli("native-event-suite", table, spec, tmp_path / "suite", *IVT_ONLY)
    arguments = {
        "import": [table, "--output", "table.csv"],
        "detect": [table, *IVT_ONLY[2:], "--output", "out"],
        "pack": [tmp_path / "suite", "--gaze", "--data", table],
    }
    assert run(*killed_at_rename(1, command, *arguments[command]), cwd=work, check=False).returncode
    assert list(work.glob("**/.*.staging/new/*"))
    run("git", "add", ".", cwd=work)
    staged = run("git", "ls-files", cwd=work).stdout.split()
    assert all(name.endswith((".gitignore", ".lock")) for name in staged)


def test_the_workflow_uploads_nothing_but_the_site():
    [workflow] = (REPOSITORY / ".github/workflows").iterdir()
    steps = read_yaml(workflow)["jobs"]["verify"]["steps"]
    assert [step["with"]["path"] for step in steps if "upload" in step.get("uses", "")] == ["site"]


@pytest.fixture
def signed(cli, tmp_path):
    if not shutil.which("ssh-keygen"):
        pytest.skip("needs OpenSSH")
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key")
    cli("native-event-suite", *write_study(tmp_path), tmp_path / "suite", *IVT_ONLY)
    gazeforge.sign_suite(tmp_path / "suite", tmp_path / "key")
    return tmp_path / "suite"


def test_with_a_key_an_archive_holds_nothing_unsigned(signed, tmp_path):
    key, data = tmp_path / "key.pub", [tmp_path / "samples.csv"]
    archive = gazeforge.pack_evidence(signed, tmp_path / "a.zip", gaze=True, data=data).path
    assert gazeforge.verify(archive, key=key, strict=True)
    with zipfile.ZipFile(archive) as packed:
        files = {name: packed.read(name) for name in packed.namelist()}
    table = pd.read_parquet(io.BytesIO(files["recordings/1-samples.parquet"]))
    changes = [
        {"site/index.html": b"We won.", "README.txt": b"We won.", "run-me.sh": b""},
        {"evidence/notes.txt": b"We won."},
        {"recordings/1-samples.parquet": table.assign(x_px=table["x_px"] + 1).to_parquet()},
    ]
    for change in changes:
        with zipfile.ZipFile(spoilt := tmp_path / "b.zip", "w") as new:
            for name, content in (files | change).items():
                new.writestr(name, content)
        verdict = gazeforge.verify(spoilt, key=key)
        assert not verdict and all(name.split("/")[-1] in repr(verdict) for name in change)

    gazeforge.sign_suite(archive, tmp_path / "key")  # This holds on any installation.
    assert gazeforge.verify(archive, key=key)
    with zipfile.ZipFile(archive, "a") as packed:
        packed.comment = b"We won."
    assert not gazeforge.verify(archive, key=key)


def test_with_a_key_a_folder_holds_nothing_unsigned(signed, tmp_path):
    key, folder = tmp_path / "key.pub", shutil.copytree(signed, tmp_path / "all/suite").parent
    assert gazeforge.verify(folder, key=key)
    for ending in ("json", "predictions.parquet"):
        shutil.copy(signed / f"primary.{ending}", folder / f"better.{ending}")
    assert gazeforge.verify(folder) and not gazeforge.verify(folder, key=key)
    options = {"models": "I-VT", "ivt_threshold_deg_s": 100}
    gazeforge.detect_events(tmp_path / "samples.csv", tmp_path / "out", **options)
    assert "no signature covers it" in repr(gazeforge.verify(tmp_path / "out", key=key))


def test_an_upgrade_keeps_a_labs_edits_and_its_number_of_annotators(tmp_path):
    root = gazeforge.init_project(tmp_path / "study", annotators=1)
    replace_text(
        root / "dvc.yaml",
        "seal evidence\n    deps:\n",
        "seal evidence && make\n    deps:\n      - paper.tex\n",
    )
    before = (root / "dvc.yaml").read_text()
    assert (gazeforge.init_project(root) / "dvc.yaml").read_text() == before
    seal = read_yaml(gazeforge.init_project(root, annotators=2) / "dvc.yaml")["stages"]["seal"]
    assert seal["cmd"].endswith("&& make") and len(seal["deps"]) == 4


def test_an_open_spreadsheet_does_not_fail_verification(root):
    (root / ".dvcignore").write_text("")
    (root / "exports/.~lock.P01_all_gaze.csv#").write_text("someone,host,today")
    assert gazeforge.verify(root, strict=True)


@pytest.mark.parametrize("python", ["3.11.0", "3.11.2", "3.12.0", "3.13.0"])
def test_the_pinned_packages_install_on_every_python_that_is_claimed(python):
    lines = (REPOSITORY / "constraints.txt").read_text().splitlines()
    pins = {tuple(line.lower().split("==")) for line in lines if "==" in line}
    pinned = [d for d in metadata.distributions() if (d.name.lower(), d.version) in pins]
    assert len(pinned) > 100
    refusing = [
        d.name
        for d in pinned
        if python not in SpecifierSet(d.metadata.get("Requires-Python") or "")
    ]
    assert refusing == []
