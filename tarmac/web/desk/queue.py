"""The routes of the queue: the exceptions, and the agents' work on them."""

from flask import Response
from flask_openapi import APIBlueprint

from society.errors import BadInput
from tarmac.runs.desk.edition import is_remark
from tarmac.runs.desk.lookups import NotFound
from tarmac.runs.desk.work import WorkItem
from tarmac.web.desk import gives, takes
from tarmac.web.desk.answers import VERSION, as_json, live_run, of_type, once_for, page_of
from tarmac.web.desk.gives import Refusal, StaleRefusal
from tarmac.web.desk.takes import Keyed

routes = APIBlueprint("queue", __name__, url_prefix="/api")


@routes.get("/exceptions", responses={200: gives.Exceptions})
def exceptions(query: takes.QueueQuery) -> Response:
    """The queue, most urgent first."""
    edition, (_, work) = live_run().edition(), live_run().work.items()
    queue, table, ids = edition.queue(query.model_dump(by_alias=True), work), edition.exceptions, edition.ids
    rows = [
        table.record(table.rows[place]) | {"id": ids[place], "work": work.get(ids[place]) or WorkItem(ids[place])}
        for place in page_of(queue.places, query)
    ]
    page = {"total": len(queue.places), "counts": queue.counts, "exceptions": rows}
    return as_json(gives.Exceptions.model_validate({"version": edition.version, **page}))


@routes.get("/exceptions.csv", responses={200: of_type("text/csv")})
def exceptions_csv(query: takes.QueueFilter) -> Response:
    """All that pass the same filters, as in exceptions.csv, and then the state of the work on each."""
    edition, (_, work) = live_run().edition(), live_run().work.items()
    content = edition.queue_csv(edition.queue(query.model_dump(by_alias=True), work), work)
    headers = {VERSION: edition.version, "Content-Disposition": "attachment; filename=exceptions.csv"}
    return Response(content, mimetype="text/csv", headers=headers)


@routes.get("/work", responses={200: gives.WorkSoFar})
def work() -> Response:
    """The exceptions that anybody has taken, noted or finished."""
    count, items = live_run().work.items()
    return as_json(gives.WorkSoFar(work=count, items=list(items.values())))


@routes.post("/work", responses={200: gives.Worked, 404: Refusal, 409: StaleRefusal, 422: Refusal})
def work_on(header: Keyed, body: takes.WorkAction) -> Response:
    """Take an exception, release it, add a note, mark it done or reopen it."""
    run = live_run()
    if body.action == "note" and not body.text:
        raise BadInput("The note is empty. Give its `text`.")
    if body.id not in run.work.items()[1] and not run.has_exception(body.id):
        raise NotFound("The plan has no such exception. It may have been settled meanwhile.")
    remarks = run.edition().remarks_of(body.id) if body.action == "done" and is_remark(body.id) else ()
    item = run.work.act(
        body.id, body.action, body.by, body.text, once_for(header, body), force=body.force, remarks=remarks
    )
    run.look()
    return as_json(gives.Worked(item))
