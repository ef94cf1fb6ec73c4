"""The routes that change something."""

import csv
import json
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from flask import Response
from flask_openapi import APIBlueprint

from society.errors import BadInput
from tarmac.runs.results import RunResult
from tarmac.runs.service import RunService
from tarmac.web.desk import takes
from tarmac.web.desk.answers import as_json, live_run, once_for
from tarmac.web.desk.gives import Done, Refusal, StaleRefusal
from tarmac.web.desk.takes import Keyed

routes = APIBlueprint("actions", __name__, url_prefix="/api")
ANSWERS: dict[Any, Any] = {200: Done, 202: Done, 409: StaleRefusal, 422: Refusal}


@routes.post("/actions/flight", responses=ANSWERS)
def flight(header: Keyed, body: takes.FlightAction) -> Response:
    """Cancel, reinstate, delay or divert a flight, or set its free seats."""
    return _act(header, body, lambda service, run: service.flight(run, **_arguments(body)))


@routes.post("/actions/booking", responses=ANSWERS)
def booking(header: Keyed, body: takes.BookingAction) -> Response:
    """Record what a passenger or an agent says of a booking."""
    return _act(header, body, lambda service, run: service.booking(run, **_arguments(body)))


@routes.post("/actions/override", responses=ANSWERS)
def override(header: Keyed, body: takes.OverrideAction) -> Response:
    """Put a party on a journey, and plan the rest around it. It needs a reason, unless it is a dry run."""
    arguments = _arguments(body)
    arguments["reason"] = body.reason or "dry run" * body.dry_run
    return _act(header, body, lambda service, run: service.override(run, **arguments))


@routes.post("/actions/approve", responses=ANSWERS)
def approve(header: Keyed, body: takes.VerdictAction) -> Response:
    """Approve a ruling that waits."""
    return _act(header, body, lambda service, run: service.decide(run, approve=True, **_arguments(body)))


@routes.post("/actions/reject", responses=ANSWERS)
def reject(header: Keyed, body: takes.VerdictAction) -> Response:
    """Reject a ruling that waits."""
    return _act(header, body, lambda service, run: service.decide(run, approve=False, **_arguments(body)))


@routes.post("/actions/close", responses=ANSWERS)
def close(header: Keyed, body: takes.Action) -> Response:
    """End the run, and sign the end of its log."""
    return _act(header, body, lambda service, run: service.close(run, **_arguments(body)))


@routes.post("/actions/update", responses=ANSWERS)
def update(header: Keyed, body: takes.UpdateAction) -> Response:
    """Send changed rows and columns. All that is left out stays as it is."""
    arguments = body.model_dump(exclude={"version", "rows", "files", "now"})
    with tempfile.TemporaryDirectory() as scratch:
        _write_partial(Path(scratch), body)
        try:
            return _act(header, body, lambda service, run: service.update(run, scratch, partial=True, **arguments))
        except BadInput as refusal:
            refusal.args = (str(refusal).replace(f"{scratch}/", "").replace(scratch, "the update"),)
            raise


def _arguments(body: takes.Action) -> dict[str, Any]:
    return body.model_dump(exclude={"version"})


def _act(header: Keyed, body: takes.Action, action: Callable[[RunService, str], RunResult]) -> Response:
    answer = live_run().act(action, body.version, once_for(header, body))
    return as_json(Done(**vars(answer)), 202 if answer.is_queued else 200)


def _write_partial(folder: Path, body: takes.UpdateAction) -> None:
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
