"""The desk's WSGI application, and who may use it."""

import hashlib
import hmac
from importlib.metadata import version

import flask_openapi as openapi
from flask import Flask, Response, abort, request
from pydantic import ValidationError
from sqlalchemy.exc import SQLAlchemyError
from werkzeug.exceptions import HTTPException

from society.errors import BadInput, RunFailed
from tarmac.runs.desk.live_run import LiveRun, in_words
from tarmac.runs.desk.lookups import NotFound
from tarmac.runs.desk.staleness import Conflict, Stale
from tarmac.web.desk import actions, events, queue, reads
from tarmac.web.desk.answers import LIVE_RUN, as_json
from tarmac.web.desk.gives import Refusal, StaleRefusal
from tarmac.web.desk_page import desk_page
from tarmac.web.server import Server

MOST_BYTES = 30_000_000
MOST_FAULTS = 5
COOKIE_DAYS = 7
HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Content-Security-Policy": "frame-ancestors 'none'",
}
ADVICE = {
    404: "There is no such address. /api/openapi.json lists them.",
    405: "That address takes another method. See /api/openapi.json.",
    413: f"The limit is {MOST_BYTES // 1_000_000} MB. Send more with `tarmac update`.",
    500: "The server has a fault. Its terminal has the details. Look at the plan before you send this again.",
}


def create_server(run: LiveRun, token: str, host: str, port: int) -> Server:
    """Each connection can have a thread, so neither streams nor actions that wait their turn keep anyone else out."""
    most = 2 * events.MOST_STREAMS
    return Server(create_app(run, token), host, port, most, threads=most, channel_request_lookahead=1)


def create_app(run: LiveRun, token: str) -> Flask:
    app = openapi.OpenAPI(
        __name__,
        info=openapi.Info(title="Tarmac desk", version=version("tarmac-irops")),
        servers=[openapi.Server(url="..")],  # From openapi.json, so that it holds under a proxy's prefix.
        security_schemes={"token": {"type": "http", "scheme": "bearer"}},
        openapi_extensions={"security": [{"token": []}]},
        responses={400: Refusal, 401: Refusal, 503: Refusal},
        validation_error_status=400,
        validation_error_model=Refusal,
        validation_error_callback=_malformed,
        operation_id_callback=lambda name, **_: name,
        doc_ui=False,
        static_folder=None,
    )
    app.config["MAX_CONTENT_LENGTH"] = MOST_BYTES
    app.url_map.merge_slashes = False
    app.extensions[LIVE_RUN] = run
    for routes in (reads.routes, queue.routes, actions.routes, events.routes):
        app.register_api(routes)
    app.add_url_rule("/api/openapi.json", "openapi", lambda: app.api_doc)
    _serve_page_and_guard(app, desk_page(run.id), token)
    _word_errors(app, run)
    return app


def _serve_page_and_guard(app: Flask, page: bytes, token: str) -> None:
    """Only a bearer token opens the API, and no browser adds one by itself, so no other site can read or act.

    A browser sends a cookie to every port of a host. So ours only lets the page be reloaded, which holds no data.
    """
    mark = hmac.new(token.encode(), b"page", hashlib.sha256).hexdigest()
    cookie, secret = f"tarmac-desk-{mark[:8]}", mark[8:]

    @app.before_request
    def guard() -> None:
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        is_known = scheme.lower() == "bearer" and _is_same(given.strip(), token)
        if request.endpoint == "page":
            is_known |= _is_same(request.args.get("token"), token) or _is_same(request.cookies.get(cookie), secret)
            if not is_known:
                abort(Response("Open the link that `tarmac desk` printed.\n", 401, mimetype="text/plain"))
        elif not is_known:
            abort(401, "Send the desk's token in the header `Authorization: Bearer TOKEN`.")
        elif _is_from_another_site():
            abort(403, "Another site's page may not use the desk.")

    @app.route("/", endpoint="page")
    def live_page() -> Response:
        response = Response(page, mimetype="text/html")
        response.set_cookie(cookie, secret, COOKIE_DAYS * 86_400, httponly=True, samesite="Lax")
        return response

    @app.after_request
    def guarded(response: Response) -> Response:
        response.headers.update(HEADERS | ({"WWW-Authenticate": "Bearer"} if response.status_code == 401 else {}))
        return response


def _is_same(given: str | None, secret: str) -> bool:
    """A token has no space, but a `+` in a link is read as one."""
    return hmac.compare_digest((given or "").replace(" ", "+").encode(errors="replace"), secret.encode())


def _is_from_another_site() -> bool:
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    return request.origin is not None and request.origin.partition("://")[2] != request.host


def _malformed(error: ValidationError) -> Response:
    def told(place: tuple[int | str, ...], fault: str) -> str:
        if not place:
            return "The body must be a JSON object, sent as application/json."
        return f"{'.'.join(map(str, place))}: {fault}."

    faults = " ".join(told(each["loc"], each["msg"]) for each in error.errors()[:MOST_FAULTS])
    return as_json(Refusal(error=f"{faults} See /api/openapi.json.".encode(errors="replace").decode()), 400)


def _word_errors(app: Flask, run: LiveRun) -> None:
    @app.errorhandler(Conflict)
    def conflict(error: Conflict) -> Response:
        since = {"amendments": error.amendments, "changes": error.changes} if isinstance(error, Stale) else {}
        return as_json(StaleRefusal.model_validate({"error": str(error), "version": run.state.version, **since}), 409)

    @app.errorhandler(BadInput)
    def refused(error: BadInput) -> Response:
        return as_json(Refusal(error=str(error)), 404 if isinstance(error, NotFound) else 422)

    @app.errorhandler(RunFailed)
    @app.errorhandler(SQLAlchemyError)
    @app.errorhandler(OSError)
    def failed(error: Exception) -> Response:
        return as_json(Refusal(error=in_words(error)), 503)

    @app.errorhandler(HTTPException)
    def not_served(error: HTTPException) -> Response:
        status = error.code or 500
        return as_json(Refusal(error=ADVICE.get(status, error.description or "")), status)
