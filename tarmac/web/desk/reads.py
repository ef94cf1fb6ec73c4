"""The routes that change nothing."""

from typing import Any

from flask import Response
from flask_openapi import APIBlueprint

from scenarios.airline.updates.stored_case import StoredCase
from tarmac.runs.desk.lookups import dossier_of, flight_row
from tarmac.runs.desk.staleness import version_of
from tarmac.web.desk import gives, takes
from tarmac.web.desk.answers import VERSION, as_file, as_json, live_run, of_type, page_of
from tarmac.web.desk.gives import Refusal

routes = APIBlueprint("reads", __name__, url_prefix="/api")


@routes.get("/summary", responses={200: gives.Summary})
def summary() -> Response:
    """The run's figures: summary.json."""
    return _output("summary.json", "application/json")


@routes.get("/report", responses={200: of_type("text/html")})
def report() -> Response:
    """report.html, which is also what the live page draws from."""
    return _output("report.html", "text/html")


@routes.get("/log", responses={200: of_type("application/jsonl")})
def log() -> Response:
    """The signed log: log.jsonl."""
    return _output("log.jsonl", "application/jsonl")


@routes.get("/parties", responses={200: gives.Parties})
def parties(query: takes.PartiesQuery) -> Response:
    """The trips of the plan. `q` and `flight` also find bookings that are not in it."""
    edition = live_run().edition()
    found = edition.parties(query.q, query.model_dump(by_alias=True))
    page = {"total": len(found), "parties": list(map(edition.party_record, page_of(found, query)))}
    return as_json(gives.Parties.model_validate({"version": edition.version, **page}))


@routes.get("/parties/<path:booking>", responses={200: gives.Party, 404: Refusal})
def party(path: takes.BookingPath) -> Response:
    """Any booking of the case, with each trip's outcome, entitlements, history and latest notice."""
    live = live_run()
    with live.plan() as (run, plan):
        stored = StoredCase(live.home.store.records(run.id))
        dossier = dossier_of(path.booking, plan, stored, live.user_data(run, plan), live.home.keys)
    return as_json(gives.Party(version=version_of(run), **vars(dossier)))


@routes.get("/parties/<path:booking>/options", responses={200: gives.RankedOptions, 422: Refusal})
def options(path: takes.BookingPath, query: takes.OptionsQuery) -> Response:
    """The journeys to which an override could move a party, the best first, each with whom it would move."""
    live = live_run()
    with live.plan() as (run, _):
        ranked = live.service.options(run.id, path.booking, trip=query.trip, most=query.most)
    return as_json(gives.RankedOptions(version=version_of(run), **vars(ranked)))


@routes.get("/roster", responses={200: gives.WholeRoster})
def roster() -> Response:
    """Every booking of the case, displaced or not, for a search of your own."""
    content, tag = live_run().edition().directory.as_json
    return as_file(content, "application/json", tag)


@routes.get("/flights", responses={200: gives.Flights})
def flights(query: takes.FlightsQuery) -> Response:
    """The flights of the case, in the order in which they leave."""
    names, airports = ({each.casefold() for each in values} for values in (query.flight, query.airport))
    with live_run().plan() as (run, plan):
        found = [
            flight
            for flight in sorted(plan.world.flights.values(), key=lambda flight: (flight.departs, flight.id))
            if not names or flight.id.casefold() in names
            if not airports or airports & {flight.origin.casefold(), flight.destination.casefold()}
            if not query.status or flight.status in query.status
        ]
        rows = [flight_row(flight, plan) for flight in page_of(found, query)]
    return as_json(gives.Flights(version=version_of(run), total=len(found), flights=rows))


@routes.get("/hotels", responses={200: gives.Hotels})
def hotels() -> Response:
    """The hotels of the case."""
    with live_run().plan() as (run, plan):
        listed = plan.world.hotels.values()
        rows = [gives.HotelRow(hotel=h.id, airport=h.airport, rooms=h.rooms, rate=h.rate / 100) for h in listed]
    return as_json(gives.Hotels(version=version_of(run), hotels=rows))


@routes.get("/rulings", responses={200: gives.Rulings})
def rulings() -> Response:
    """The rulings that wait for a verdict, each with both sides."""
    live = live_run()
    if (state := live.look()).status != "waiting for approval":
        return as_json(gives.Rulings(version=state.version, waiting=[], decided=[]))
    edition = live.edition()
    waiting, decided = edition.result.waiting, live.decided()
    ids = [each.id for each in waiting if each.id in decided]
    return as_json(gives.Rulings(version=edition.version, waiting=waiting, decided=ids))


@routes.get("/segments", responses={200: gives.Segments})
def segments(query: takes.SinceQuery) -> Response:
    """The segments to drop and to add in a reservation system, in order: segments.csv."""
    return as_json(gives.Segments.model_validate(_since("segments", query)))


@routes.get("/notices", responses={200: gives.Notices})
def notices(query: takes.SinceQuery) -> Response:
    """A message for each party whose journey or room has changed: notices.csv."""
    return as_json(gives.Notices.model_validate(_since("notices", query)))


@routes.get("/changes", responses={200: gives.ChangeRows})
def changes(query: takes.SinceQuery) -> Response:
    """Whose journey or room has changed, and why: changes.csv."""
    return as_json(gives.ChangeRows.model_validate(_since("changes", query)))


def _output(name: str, mimetype: str) -> Response:
    edition = live_run().edition()
    response = as_file(edition.result.files[name], mimetype, edition.version)
    response.headers[VERSION] = edition.version
    return response


def _since(name: str, query: takes.SinceQuery) -> dict[str, Any]:
    edition = live_run().edition()
    table = edition.since(f"{name}.csv", query.since)
    return {"version": edition.version, "amendment": edition.settled, name: list(map(table.record, table.rows))}
