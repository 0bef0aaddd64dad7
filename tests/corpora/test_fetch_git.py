"""Fetching through Git and over TLS, from loopback servers."""

import json
import os
import shutil
import ssl
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer

import certifi
import psutil
import pytest
from helpers import REPOSITORY, commit, contents, run

import gazeforge
from gazeforge.corpora import fetch, git_source
from gazeforge.files.documents import read_yaml
from gazeforge.schema import pins


@contextmanager
def serving(handler, tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as httpd:
        httpd.requests, httpd.allowed = 0, 10**6
        if tls:
            httpd.socket = tls.wrap_socket(httpd.socket, server_side=True)
        httpd.url = f"{'https' if tls else 'http'}://127.0.0.1:{httpd.server_port}"
        threading.Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
        yield httpd
        httpd.shutdown()


class Files(SimpleHTTPRequestHandler):
    """Serves a folder, and refuses all requests past the server's allowance."""

    def do_GET(self):
        self.server.requests += 1
        if self.server.requests > self.server.allowed:
            self.send_error(403)
        else:
            super().do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def upstream(real_data, tmp_path, monkeypatch):
    """A repository with Hooge's files and a large one besides, behind Git's own HTTP backend."""
    root = tmp_path / "upstream/dcnieho/humanFixationClassification.git"
    shutil.copytree(real_data / "hooge2018", root / "data", copy_function=shutil.copyfile)
    (root / "video.bin").write_bytes(os.urandom(20_000_000))
    run("git", "init", "-q", cwd=root)
    for setting in ("uploadpack.allowFilter", "uploadpack.allowAnySHA1InWant"):
        run("git", "config", setting, "true", cwd=root)
    commit(root)

    class Backend(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if b"want " in body or self.headers.get("Content-Encoding"):
                self.server.requests += 1
                if self.server.requests > self.server.allowed:
                    self.send_error(429)
                    return
            path, _, query = self.path.partition("?")
            environment = {
                **os.environ,
                "GIT_PROJECT_ROOT": str(tmp_path / "upstream"),
                "GIT_HTTP_EXPORT_ALL": "1",
                "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
                "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
                "CONTENT_TYPE": self.headers.get("Content-Type", ""),
                **{"PATH_INFO": path, "QUERY_STRING": query, "REQUEST_METHOD": self.command},
            }
            command = ["git", "http-backend"]
            answer = subprocess.run(command, input=body, env=environment, capture_output=True)
            self.server.sent += len(answer.stdout)
            self.wfile.write(b"HTTP/1.0 200 OK\r\n" + answer.stdout)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with serving(Backend) as httpd:
        httpd.sent = 0
        monkeypatch.setattr(fetch, "UPSTREAM", httpd.url + "/{repository}.git")
        monkeypatch.setattr(fetch, "WAITS_S", (0,))
        yield httpd


def test_a_corpus_costs_one_request_and_nothing_else_of_its_repository(upstream, tmp_path):
    assert gazeforge.fetch_corpus("hooge2018", tmp_path / "out")["fetched"] == 82
    assert pins.verify_checkout(tmp_path / "out").corpus.name == "hooge2018"
    assert upstream.requests == 1 and upstream.sent < 5_000_000


def test_a_fetch_that_is_cut_off_keeps_its_batches(upstream, tmp_path, monkeypatch):
    monkeypatch.setattr(git_source, "BATCH_BYTES", 1_000_000)
    upstream.allowed = 2
    with pytest.raises(gazeforge.GazeForgeError, match=r"429.*Run again to resume"):
        gazeforge.fetch_corpus("hooge2018", tmp_path / "out")
    upstream.allowed = 100
    summary = gazeforge.fetch_corpus("hooge2018", tmp_path / "out")
    assert summary["reused"] > 10 and summary["reused"] + summary["fetched"] == 82


def test_dvc_repro_resumes_a_fetch_that_is_cut_off_after_60_files(real_data, lund, tmp_path):
    stages = {"fetch": read_yaml(REPOSITORY / "dvc.yaml")["stages"]["fetch"]}
    (tmp_path / "dvc.yaml").write_text(json.dumps({"stages": stages}))
    shutil.copytree(REPOSITORY / "gazeforge", tmp_path / "gazeforge")
    run("dvc", "init", "--no-scm", cwd=tmp_path)
    with serving(partial(Files, directory=real_data)) as httpd:
        repro = partial(run, "dvc", "repro", "fetch@lund2013", GAZEFORGE_MIRROR=httpd.url)
        httpd.allowed = 60
        assert repro(cwd=tmp_path, check=False).returncode
        httpd.requests = 0
        repro(cwd=tmp_path)
    assert httpd.requests == 8 and contents(tmp_path / "external/lund2013") == contents(lund)


def test_a_plain_web_server_cannot_keep_git_busy(tmp_path, monkeypatch):
    run("git", "init", "-q", source := tmp_path / "source")
    (source / "other.txt").write_text("Not the corpus.")
    commit(source)
    run("git", "clone", "--bare", source, tmp_path / "served/mirror.git")
    run("git", "update-server-info", cwd=tmp_path / "served/mirror.git")
    monkeypatch.setattr(fetch, "WAITS_S", (0,))
    with serving(partial(Files, directory=tmp_path / "served")) as httpd:
        httpd.allowed = 50
        with pytest.raises(gazeforge.GazeForgeError, match="Could not fetch"):
            gazeforge.fetch_lund2013(tmp_path / "out", mirror=f"{httpd.url}/mirror.git")
    assert httpd.requests == 1 and not git_processes()


def git_processes():
    return [child for child in psutil.Process().children(True) if child.name().startswith("git")]


@pytest.mark.parametrize("ending", [".git", ""])
def test_a_server_that_drips_is_given_up(tmp_path, monkeypatch, ending):
    class Dripping(Files):
        def do_GET(self):
            with suppress(OSError):
                self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
                for _ in range(100):
                    self.wfile.write(b"0")
                    time.sleep(0.1)

    monkeypatch.setattr(fetch, "WAITS_S", ())
    monkeypatch.setattr(git_source, "time_limit_s", lambda _: 1)
    with serving(Dripping) as httpd, pytest.raises(gazeforge.GazeForgeError, match="after 1 s"):
        gazeforge.fetch_lund2013(tmp_path / "out", mirror=f"{httpd.url}/mirror{ending}")
    assert not git_processes()


def test_certifis_roots_are_trusted_where_python_has_none(real_data, tmp_path, monkeypatch):
    if not shutil.which("openssl"):
        pytest.skip("needs openssl")
    key, root = tmp_path / "key.pem", tmp_path / "root.pem"
    subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    run("openssl", "req", "-x509", "-nodes", *subject, "-keyout", key, "-out", root)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(root, key)
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "none"))
    monkeypatch.setattr(fetch, "WAITS_S", ())
    monkeypatch.setattr(fetch, "_trusted", fetch._trusted.__wrapped__)
    with serving(partial(Files, directory=real_data), tls) as httpd:
        with pytest.raises(gazeforge.GazeForgeError, match="CERTIFICATE_VERIFY_FAILED"):
            gazeforge.fetch_corpus("irf", tmp_path / "out", mirror=httpd.url)
        monkeypatch.setattr(certifi, "where", lambda: str(root))
        assert gazeforge.fetch_corpus("irf", tmp_path / "out", mirror=httpd.url)["fetched"] > 5
