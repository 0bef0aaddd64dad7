import os
import shutil
import sys
import sysconfig
from pathlib import Path
from types import SimpleNamespace

import pytest
from helpers import QUICK, REPOSITORY, Release, commit, run, write_study
from hypothesis import settings
from playwright.sync_api import sync_playwright

import gazeforge
from gazeforge.cli import main

FIRST_RELEASE, SECOND_RELEASE = "92a74c7", "bef26c7"
QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
QUIET += ["--disable-component-update", "--disable-sync"]

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _environment(tmp_path_factory):
    """Real Git and DVC, found without activating the environment, and kept off the network."""
    scratch = tmp_path_factory.mktemp("state")
    for name in ("GAZEFORGE_MIRROR", "GAZEFORGE_LUND2013_MIRROR"):
        os.environ.pop(name, None)
    os.environ.update(
        PATH=sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
        DVC_NO_ANALYTICS="1",
        XDG_CACHE_HOME=str(scratch / "cache"),
        XDG_DATA_HOME=str(scratch / "data"),
        DVC_SITE_CACHE_DIR=str(scratch),
        **{f"GIT_{who}_NAME": "Test" for who in ("AUTHOR", "COMMITTER")},
        **{f"GIT_{who}_EMAIL": "test@example.org" for who in ("AUTHOR", "COMMITTER")},
    )


@pytest.fixture(scope="session")
def real_data():
    if not (folder := os.environ.get("GAZEFORGE_TEST_DATA")):
        pytest.skip("needs real recordings: set GAZEFORGE_TEST_DATA")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def mirror(real_data, tmp_path_factory):
    """A folder with every public corpus."""
    folder = tmp_path_factory.mktemp("mirror")
    for name in ("lund2013", "irf", "hooge2018", "ibdt"):
        (folder / name).symlink_to(real_data / name)
    run("tar", "xf", real_data / "gazecom.tar.xz", cwd=folder)
    return folder


@pytest.fixture(scope="session")
def lund(real_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lund")
    gazeforge.fetch_lund2013(folder, mirror=real_data / "lund2013")
    return folder


@pytest.fixture
def cli(capfd, monkeypatch):
    """Run the command line in this process. A traceback fails the test."""

    def call(*arguments):
        capfd.readouterr()
        monkeypatch.setattr(sys, "argv", ["gazeforge", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        out, err = capfd.readouterr()
        code = stopped.value.code
        if isinstance(code, str):
            code, err = 1, err + code
        return SimpleNamespace(code=int(code or 0), out=out, err=err)

    return call


@pytest.fixture(scope="session")
def _frozen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("frozen")
    gazeforge.run_native_event_suite(*write_study(folder), folder / "suite", annotator="a", **QUICK)
    return folder


@pytest.fixture
def suite(_frozen, tmp_path):
    """A frozen synthetic suite to spoil, with `samples.csv` and `spec.json` beside it."""
    return shutil.copytree(_frozen, tmp_path / "work") / "suite"


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """Run from an environment that is not activated, into a path with a space and an accent."""
    root, scripts = tmp_path_factory.mktemp("lab") / "démo 1", sysconfig.get_path("scripts")
    path = os.pathsep.join(p for p in os.environ["PATH"].split(os.pathsep) if p != scripts)
    done = run(shutil.which("gazeforge"), "demo", root, PATH=path)
    commit(root)
    return SimpleNamespace(root=root, printed=done.stdout)


@pytest.fixture
def root(demo, tmp_path):
    """A copy of the demo project to change."""
    return shutil.copytree(demo.root, tmp_path / "copy")


def released(revision, folder):
    """The package and the manual as they were released."""
    archive = ["git", "archive", "--output", folder / "release.tar", revision]
    if run(*archive, cwd=REPOSITORY, check=False).returncode:
        pytest.skip("needs the Git history")
    run("tar", "xf", "release.tar", cwd=folder)
    return Release(folder, folder / "gazeforge")


@pytest.fixture(scope="session")
def first_release(tmp_path_factory):
    return released(FIRST_RELEASE, tmp_path_factory.mktemp("first"))


@pytest.fixture(scope="session")
def second_release(tmp_path_factory):
    return released(SECOND_RELEASE, tmp_path_factory.mktemp("second"))


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="module")
def browser(playwright):
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on the PATH")
    return playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def s3(monkeypatch):
    import boto3
    from moto.server import ThreadedMotoServer

    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "testing")
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    url = "http://{}:{}".format(*server.get_host_and_port())
    boto3.client("s3", endpoint_url=url).create_bucket(Bucket="lab")
    yield url
    server.stop()
