"""What a desk looks up that no output holds: any booking of the case, and any flight."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import msgspec

from scenarios.airline.domain.case import CABINS, Booking, Flight
from scenarios.airline.domain.clock import local_time
from scenarios.airline.domain.parties import booking_of
from scenarios.airline.ledger import names
from scenarios.airline.ledger.facts import pseudonyms
from scenarios.airline.results.plan import Plan
from scenarios.airline.updates.families import family_of
from scenarios.airline.updates.stored_case import StoredCase, padded
from scenarios.airline.updates.typed import booking_named
from society.errors import BadInput
from society.log.keys import Keys
from tarmac.airline import name_search
from tarmac.airline.answers import Answers
from tarmac.airline.dossier import TripFile, needs_of, trip_files
from tarmac.airline.overrides import pseudonym_of
from tarmac.airline.roster import Roster
from tarmac.outputs.presenter import UserData


class NotFound(BadInput):
    pass


@dataclass(frozen=True)
class Dossier:
    booking: str
    passengers: int
    needs: list[str]  # medical, minor and assistance, and any codes that the rulebook weighs.
    columns: dict[str, str]  # The user's own.
    parts: list[str]  # The bookings into which it has been split.
    trips: list[TripFile]


def dossier_of(typed: str, plan: Plan, stored: StoredCase, user_data: UserData, keys: Keys) -> Dossier:
    roster = Roster(**vars(user_data))
    try:
        reference = (
            booking_named(typed, stored)
            if stored.exists
            else roster.reference_of(pseudonym_of(typed, roster.references))
        )
    except BadInput as why:
        raise NotFound(str(why)) from None
    pseudonym = pseudonyms([reference], plan.world.facts.opened, keys)[reference]
    family = stored.families.get([family_of(reference)]).get(family_of(reference))
    rows = {each.id: each for each in family.bookings()} if family else {}
    notes = padded(family.notes_on(reference), roster.columns) if family else ()
    cells = dict(zip(roster.columns, notes if any(notes) else roster.notes_on(reference), strict=False))
    parts = [] if reference in rows else [name for name in rows if name.startswith(f"{reference}/")]
    trips = trip_files(Answers(plan, roster), pseudonym, row := rows.get(reference), cells)
    if row:
        return Dossier(reference, row.passengers, needs_of(row), cells, parts, trips)
    planned = (party.trip for name, party in plan.world.parties.items() if booking_of(name) == pseudonym)
    if trip := None if parts else next(planned, None):  # The run has no stored case.
        return Dossier(reference, trip.passengers, [trip.category] * (trip.category != "general"), cells, [], trips)
    return Dossier(reference, sum(rows[part].passengers for part in parts), [], cells, parts, trips)


class Directory:
    """Every booking of the case, in the order of their references. Without a stored case, those of the plan."""

    def __init__(self, stored: StoredCase, user_data: UserData) -> None:
        self.columns = columns = stored.heading.columns if stored.exists else user_data.columns
        rows: dict[str, tuple[Booking | None, tuple[str, ...]]]
        if stored.exists:
            families = stored.families.all().values()
            rows = {b.id: (b, each.notes_on(b.id) if columns else ()) for each in families for b in each.bookings()}
        else:
            rows = {each: (None, user_data.notes.get(each, ())) for each in user_data.references.values()}
        self.references = sorted(rows)
        self.bookings = [rows[each][0] for each in self.references]
        self.cells = [padded(rows[each][1], columns) for each in self.references]

    @cached_property
    def index(self) -> list[str]:
        return [name_search.indexed((name, *cells)) for name, cells in zip(self.references, self.cells, strict=True)]

    @cached_property
    def as_json(self) -> tuple[bytes, str]:
        """By column, and its digest."""
        table = {
            "bookings": self.references,
            "flights": [" ".join(each.flights) if each else "" for each in self.bookings],
            "passengers": [each.passengers if each else 0 for each in self.bookings],
            "columns": self.columns,
            "cells": [[cells[place] for cells in self.cells] for place in range(len(self.columns))],
        }
        return (content := msgspec.json.encode(table)), hashlib.sha256(content).hexdigest()[:16]

    def find(self, query: str) -> list[int]:
        return name_search.find(query, self.references, self.index)

    def on_flights(self, flights: Collection[str]) -> set[str]:
        wanted = {each.casefold() for each in flights}
        return {each.id for each in self.bookings if each and not wanted.isdisjoint(map(str.casefold, each.flights))}


@dataclass(frozen=True)
class FlightRow:
    flight: str
    origin: str
    destination: str
    departure: str  # With any delay, on the local clock.
    arrival: str
    status: str
    delay_minutes: int
    diverted_to: str
    has_left: bool
    planned: int  # The passengers that the plan has on it, and that are not yet ticketed.
    free: dict[str, int]  # By cabin: the seats that nobody holds. Negative if it is oversold.


def flight_row(flight: Flight, plan: Plan) -> FlightRow:
    world, holdings, name = plan.world, plan.holdings, flight.id
    has_left = flight.has_left(world.terms.now)
    is_open = flight.takes_passengers and not has_left and world.flies((flight,), holdings.held)
    cabins = zip(CABINS, flight.free, strict=True) if is_open else ()
    return FlightRow(
        *(name, flight.origin, flight.destination),
        departure=local_time(flight.departs, flight.origin_offset),
        arrival=local_time(flight.arrives, flight.landing_offset),
        status=flight.status,
        delay_minutes=flight.delay,
        diverted_to=flight.diverted_to,
        has_left=has_left,
        planned=sum(world.parties[party].trip.passengers for party in world.aboard(name, holdings)),
        free={
            cabin: holdings.free(names.seat(name, cabin)) if seats > 0 else seats for cabin, seats in cabins if seats
        },
    )
