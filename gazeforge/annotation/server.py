"""The page's server. It listens on loopback, and answers only those who have its link."""

import os
import re
import secrets
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Any

import msgspec
import orjson
from flask import Flask, Response, abort, request, send_from_directory
from waitress import create_server
from werkzeug.exceptions import HTTPException

from gazeforge.annotation.coding import EditError
from gazeforge.annotation.desk import ConflictError, Desk, Redo, Undo
from gazeforge.annotation.edits import Edit
from gazeforge.annotation.journal import data_folder
from gazeforge.errors import GazeForgeError, InputError
from gazeforge.files.hashes import digest

HOST = "127.0.0.1"
PAGE = Path(__file__).with_name("page")
MAX_REQUEST_BYTES = 4096
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}


class EditRequest(msgspec.Struct, forbid_unknown_fields=True):
    """An edit, and what the page showed when it was made.

    Attributes:
        revision: That of the labels.
        excerpt: The excerpt's id. After a restart, another may have its place.
        selected: In a review, the first selected sample and the one after the last.
    """

    revision: str
    edit: Edit | Undo | Redo
    excerpt: int | None = None
    selected: tuple[int, int] | None = None


def _json(document: object, status: int = 200) -> Response:
    body = orjson.dumps(document, option=orjson.OPT_SERIALIZE_NUMPY)
    return Response(body, status, mimetype="application/json")


def make_app(desk: Desk, secret: str) -> Flask:
    """Make the web application.

    Args:
        desk: All that it can reach.
        secret: What every address must start with.

    Returns:
        The application.
    """
    app, one_at_a_time = Flask(__name__, static_folder=None), Lock()
    app.config.update(TRUSTED_HOSTS=[HOST, "localhost"], MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES)
    excerpt = f"/{secret}/excerpts/<int:place>"

    @app.before_request
    def refuse_strangers() -> None:
        if request.origin not in (None, request.host_url.rstrip("/")):
            abort(403, "Requests from other sites are refused.")
        if not secrets.compare_digest(request.path.split("/")[1].encode(), secret.encode()):
            abort(403, "Open the whole link that `gazeforge annotate` printed.")
        if (request.view_args or {}).get("place", 0) >= len(desk.shown):
            abort(404, "There is no such excerpt.")

    @app.after_request
    def guard(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.get(f"/{secret}/")
    @app.get(f"/{secret}/<name>")
    def page(name: str = "index.html") -> Response:
        return send_from_directory(PAGE, name, mimetype=_TYPES.get(Path(name).suffix))

    @app.get(f"/{secret}/overview")
    def overview() -> Response:
        with one_at_a_time:
            return _json(desk.overview())

    @app.get(f"/{secret}/progress")
    def progress() -> Response:
        with one_at_a_time:
            desk.refresh()
            return _json(desk.progress())

    @app.get(f"{excerpt}/samples")
    def samples(place: int) -> Response:
        return Response(desk.samples(place), mimetype="application/octet-stream")

    @app.route(excerpt, methods=["GET", "POST"])
    def labels(place: int) -> Response:
        with one_at_a_time:
            if request.method == "POST":
                asked = msgspec.json.decode(request.get_data(), type=EditRequest)
                if asked.excerpt not in (None, desk.shown[place].excerpt.id):
                    raise ConflictError("The excerpts have changed places. Reload this one.")
                selected = slice(*asked.selected) if asked.selected else None
                desk.apply(place, asked.revision, asked.edit, selected)
            else:
                desk.refresh()
            return _json(desk.state(place))

    @app.errorhandler(HTTPException)
    @app.errorhandler(GazeForgeError)
    @app.errorhandler(msgspec.DecodeError)
    def explain(error: Any) -> Response:
        if isinstance(error, HTTPException):
            return _json({"error": error.description}, error.code or 500)
        if isinstance(error, EditError | ConflictError | msgspec.DecodeError):
            return _json({"error": str(error)}, 409 if isinstance(error, ConflictError) else 400)
        return _json({"error": str(error)}, 503)  # The edit is sound, but could not be written.

    return app


def serve(desk: Desk, port: int, announce: Callable[[str], object]) -> None:
    """Serve a desk until Ctrl-C, under the same link as last time, so that an open page goes on.

    Args:
        desk: What the page works on.
        port: Where to listen, or 0 for the last port, or else any that is free.
        announce: Called with the link, once it works.
    """
    job = os.fsencode(f"{desk.store.file.path.resolve()} {desk.name}")
    with data_folder() as folder:
        remembered = folder / f"link-{digest(job)[:16]}.txt"
        last = re.search(
            r":(\d+)/([\w-]{32})/", remembered.read_text() if remembered.exists() else ""
        )
    server = None
    if last and port in (0, int(last[1])):
        with suppress(InputError):
            server, link = _listen(desk, int(last[1]), last[2])
    if server is None:  # Whatever has the old port may have been sent the old secret.
        server, link = _listen(desk, port, secrets.token_urlsafe(24))
    with data_folder():
        remembered.touch(mode=0o600)
        remembered.write_text(link)
    announce(link)
    server.run()


def _listen(desk: Desk, port: int, secret: str) -> tuple[Any, str]:
    try:
        server: Any = create_server(
            make_app(desk, secret), host=HOST, port=port, threads=8, max_request_body_size=2**20
        )
    except OSError as error:
        raise InputError(f"Cannot listen on port {port}: {error.strerror}. Use another.") from None
    return server, f"http://{HOST}:{server.effective_port}/{secret}/"
