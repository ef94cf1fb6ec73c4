"""The stream of what happens to the run, as server-sent events."""

import threading
from collections.abc import Callable, Iterator
from time import monotonic

import msgspec
from flask import Response, abort, request
from flask_openapi import APIBlueprint

from tarmac.runs.desk.live_run import LiveRun, State
from tarmac.web.desk.answers import live_run, of_type
from tarmac.web.desk.takes import EventsQuery

MOST_STREAMS = 100  # Each holds a thread, so the server has as many again for all else.
HEARTBEAT_SECONDS = 10
GONE_SECONDS = 1  # How soon a stream notices that its reader has left.

routes = APIBlueprint("events", __name__, url_prefix="/api")
_streams = threading.BoundedSemaphore(MOST_STREAMS)


@routes.get("/events", responses={200: of_type("text/event-stream")})
def events(query: EventsQuery) -> Response:
    """Follow the run, whoever changes it.

    `state` comes first, and whenever it changes. `entry` is each round, ruling and amendment as it is signed.
    """
    run, last = live_run(), request.headers.get("Last-Event-ID", "")
    since = int(last) + 1 if last.isdecimal() and len(last) < 12 else query.since
    start = run.look().entries if since is None else since
    if not _streams.acquire(blocking=False):
        abort(503, f"{MOST_STREAMS} streams are open already. Close one, and try again.")
    is_gone = request.environ.get("waitress.client_disconnected", lambda: False)
    stream = _stream(run, start if query.entries else None, is_gone)
    response = Response(stream, mimetype="text/event-stream", headers={"X-Accel-Buffering": "no"})
    response.call_on_close(_streams.release)
    return response


def _stream(run: LiveRun, start: int | None, is_gone: Callable[[], bool]) -> Iterator[bytes]:
    state: State | None = None
    told, beat = b"", monotonic()
    while not is_gone() and (state := run.next_state(state, GONE_SECONDS)):
        if start is not None and start != state.entries:
            for event in run.events(start, state):
                yield b"event: entry\nid: %d\ndata: %s\n\n" % (event.seq, msgspec.json.encode(event))
            start = state.entries
        if (data := msgspec.json.encode({k: v for k, v in vars(state).items() if k != "entries"})) != told:
            yield b"event: state\ndata: %s\n\n" % (told := data)
        elif monotonic() > beat + HEARTBEAT_SECONDS:
            beat = monotonic()
            yield b": \n\n"
