"""The routes that change something."""

import csv
import json
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from flask import Response, request
from flask_openapi import APIBlueprint

from society.errors import BadInput
from tarmac.runs.desk.actions import Once
from tarmac.runs.desk.lookups import NotFound
from tarmac.runs.results import RunResult
from tarmac.runs.service import RunService
from tarmac.web.desk import schema
from tarmac.web.desk.answers import as_json, live_run
from tarmac.web.desk.schema import Done, Keyed, Refusal, StaleRefusal

routes = APIBlueprint("actions", __name__, url_prefix="/api")
ANSWERS: dict[Any, Any] = {200: Done, 202: Done, 409: StaleRefusal, 422: Refusal}


@routes.post("/actions/flight", responses=ANSWERS)
def flight(header: Keyed, body: schema.FlightAction) -> Response:
    """Cancel, reinstate, delay or divert a flight, or set its free seats."""
    return _act(header, body, lambda service, run: service.flight(run, **_arguments(body)))


@routes.post("/actions/booking", responses=ANSWERS)
def booking(header: Keyed, body: schema.BookingAction) -> Response:
    """Record what a passenger or an agent says of a booking."""
    return _act(header, body, lambda service, run: service.booking(run, **_arguments(body)))


@routes.post("/actions/override", responses=ANSWERS)
def override(header: Keyed, body: schema.OverrideAction) -> Response:
    """Put a party on a journey, and plan the rest around it. It needs a reason, unless it is a dry run."""
    arguments = _arguments(body)
    arguments["reason"] = body.reason or "dry run" * body.dry_run
    return _act(header, body, lambda service, run: service.override(run, **arguments))


@routes.post("/actions/approve", responses=ANSWERS)
def approve(header: Keyed, body: schema.VerdictAction) -> Response:
    """Approve a ruling that waits."""
    return _act(header, body, lambda service, run: service.decide(run, approve=True, **_arguments(body)))


@routes.post("/actions/reject", responses=ANSWERS)
def reject(header: Keyed, body: schema.VerdictAction) -> Response:
    """Reject a ruling that waits."""
    return _act(header, body, lambda service, run: service.decide(run, approve=False, **_arguments(body)))


@routes.post("/actions/close", responses=ANSWERS)
def close(header: Keyed, body: schema.Action) -> Response:
    """End the run, and sign the end of its log."""
    return _act(header, body, lambda service, run: service.close(run, **_arguments(body)))


@routes.post("/actions/update", responses=ANSWERS)
def update(header: Keyed, body: schema.UpdateAction) -> Response:
    """Send changed rows and columns. All that is left out stays as it is."""
    arguments = body.model_dump(exclude={"version", "rows", "files", "now"})
    with tempfile.TemporaryDirectory() as scratch:
        _write_partial(Path(scratch), body)
        try:
            return _act(header, body, lambda service, run: service.update(run, scratch, partial=True, **arguments))
        except BadInput as refusal:
            refusal.args = (str(refusal).replace(f"{scratch}/", "").replace(scratch, "the update"),)
            raise


@routes.post("/work", responses={200: schema.Worked, 404: Refusal, 409: StaleRefusal, 422: Refusal})
def work_on(header: Keyed, body: schema.WorkAction) -> Response:
    """Take an exception, release it, add a note, mark it done or reopen it."""
    run = live_run()
    if body.action == "note" and not body.text:
        raise BadInput("The note is empty. Give its `text`.")
    if body.id not in run.work.items()[1] and not run.has_exception(body.id):
        raise NotFound("The plan has no such exception. It may have been settled meanwhile.")
    item = run.work.act(body.id, body.action, body.by, body.text, _once(header, body), force=body.force)
    run.look()
    return as_json(schema.Worked(**vars(item)))


def _arguments(body: schema.Action) -> dict[str, Any]:
    return body.model_dump(exclude={"version"})


def _once(header: Keyed, body: schema.Signed) -> Once | None:
    content = json.dumps([request.path, body.model_dump(exclude_defaults=True)], sort_keys=True)
    return Once.of(header.key, content) if header.key and not getattr(body, "dry_run", False) else None


def _act(header: Keyed, body: schema.Action, action: Callable[[RunService, str], RunResult]) -> Response:
    answer = live_run().act(action, body.version, _once(header, body))
    return as_json(Done(**vars(answer)), 202 if answer.is_queued else 200)


def _write_partial(folder: Path, body: schema.UpdateAction) -> None:
    """It takes no case.toml, which could name any file of this machine."""
    if not (body.rows or body.files or body.now):
        raise BadInput("The update is empty. Give `rows`, `files` or `now`.")
    if body.now:
        (folder / "case.toml").write_text(f"now = {json.dumps(body.now, ensure_ascii=False)}\n", "utf-8")
    for name, text in body.files.items():
        (folder / name).write_text(text, "utf-8", newline="")
    for table, rows in body.rows.items():
        if (path := folder / f"{table}.csv").exists():
            raise BadInput(f"{table} is in both `rows` and `files`. Send it once.")
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list({column: None for row in rows for column in row}))
            writer.writeheader()
            writer.writerows(rows)
