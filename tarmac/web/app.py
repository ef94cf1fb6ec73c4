"""The WSGI application."""

from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import Any

from flask import Flask, Response, abort, jsonify, request, send_file
from werkzeug.datastructures import FileStorage
from werkzeug.exceptions import HTTPException

from society.errors import BadInput
from tarmac.outputs.page import render_page
from tarmac.web.verdict import verdict_on

SAMPLE_LOG = Path(__file__).parent / "sample" / "log.jsonl"
SAMPLE_KEY = SAMPLE_LOG.with_name("signer.pub")
MEGABYTE = 1_000_000
LONGEST_NAME = 255
# A key is shown whole only once a log has proved it public: a private key, pasted by mistake, looks the same.
KEY_SHOWN = 8

Answer = tuple[Response, int]


def create_app(log: Path | None, key: str, most_bytes: int, *, allow_open: bool = False) -> Flask:
    """`log` is what `GET /verify` checks. `key` is the one public key that the service trusts."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = most_bytes
    too_large = f"The limit is {most_bytes / MEGABYTE:g} MB. Check a larger log with `tarmac verify`."

    def is_open_allowed() -> bool:
        return allow_open or request.args.get("allow_open") in ("1", "true")

    @lru_cache(2)
    def verdict_on_file(path: Path, version: object, allow_open: bool) -> dict[str, Any]:
        with path.open("rb") as file:
            return verdict_on(file, key, allow_open=allow_open)

    def check_own() -> dict[str, Any]:
        if log is None:
            abort(404, "This server has no log of its own. POST one to /verify.")
        try:
            stat = log.stat()
            version = stat.st_ino, stat.st_size, stat.st_ctime_ns
            return verdict_on_file(log, version, is_open_allowed())
        except OSError:
            abort(503, "The server's own log cannot be read. Tell whoever runs the server.")

    def check_upload() -> dict[str, Any]:
        if request.mimetype == "multipart/form-data":
            file = next(iter(request.files.values()), FileStorage())
        else:
            file = FileStorage(BytesIO(request.get_data()))
        if not file.stream.read(1):
            abort(400, "No log came with the request. Send a log.jsonl, as the body or as a form's file.")
        file.stream.seek(0)
        named = {"file": file.filename[:LONGEST_NAME]} if file.filename else {}
        return verdict_on(file.stream, key, allow_open=is_open_allowed()) | named

    def answer(result: dict[str, Any], status: int = 200) -> Answer:
        if request.path != "/":
            return jsonify(result), status
        page = render_page(
            Path(__file__).parent / "page.html",
            result=result,
            file=result.get("file") or (log.name if log and request.method != "POST" else ""),
            key_begins=key[:KEY_SHOWN],
            is_sample=log == SAMPLE_LOG,
            is_upload=request.method == "POST",
            megabytes=f"{most_bytes / MEGABYTE:g}",
        )
        return Response(page, mimetype="text/html"), status

    @app.route("/verify", methods=["GET", "POST"])
    def verify() -> Answer:
        return answer(check_upload() if request.method == "POST" else check_own())

    @app.route("/", methods=["GET", "POST"])
    def page() -> Answer:
        return verify() if log or request.method == "POST" else answer({})

    @app.get("/sample.jsonl")
    def sample() -> Response:
        """Only ever the sample: a real log is checked here, and never handed out."""
        return send_file(SAMPLE_LOG, mimetype="application/jsonl", as_attachment=True)

    @app.errorhandler(BadInput)
    def unreadable(error: BadInput) -> Answer:
        return answer({"ok": False, "error": str(error)}, 422)

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> Answer:
        reason = (
            too_large if error.code == 413 else error.description if request.url_rule else "Use GET or POST /verify."
        )
        return answer({"ok": False, "error": reason}, error.code or 500)

    @app.after_request
    def guarded(response: Response) -> Response:
        response.headers.update({"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"})
        return response

    return app
