"""What every route shares: the run that it serves, and how an answer is sent."""

import gzip
import json
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, TypeVar

from flask import Response, current_app, request
from pydantic import BaseModel

from tarmac.runs.desk.actions import Once
from tarmac.runs.desk.live_run import LiveRun
from tarmac.web.desk import takes

T = TypeVar("T")

LIVE_RUN = "tarmac.live_run"
VERSION = "Tarmac-Version"


def live_run() -> LiveRun:
    run: LiveRun = current_app.extensions[LIVE_RUN]
    return run


def once_for(header: takes.Keyed, body: takes.Signed) -> Once | None:
    content = json.dumps([request.path, body.model_dump(exclude_defaults=True)], sort_keys=True)
    return Once.of(header.key, content) if header.key and not getattr(body, "dry_run", False) else None


def page_of(found: Sequence[T], query: takes.Paged) -> Sequence[T]:
    return found[query.offset : query.offset + query.limit]


def as_json(answer: BaseModel, status: int = 200) -> Response:
    headers = {VERSION: version} if (version := getattr(answer, "version", None)) else {}
    return Response(answer.model_dump_json(by_alias=True), status, headers, mimetype="application/json")


def as_file(content: bytes, mimetype: str, tag: str) -> Response:
    """One that is large, and that many ask for."""
    response = Response(mimetype=mimetype, headers={"Vary": "Accept-Encoding"})
    response.set_etag(tag)
    if request.if_none_match.contains_weak(tag):
        response.status_code = 304
    elif request.accept_encodings["gzip"]:
        response.data, response.content_encoding = _compressed(content), "gzip"
    else:
        response.data = content
    return response


@lru_cache(3)
def _compressed(content: bytes) -> bytes:
    return gzip.compress(content, compresslevel=1)


def of_type(mimetype: str) -> dict[str, Any]:
    """For openapi.json, an answer that is no JSON."""
    return {"content": {mimetype: {"schema": {"type": "string"}}}}
