"""flights.csv."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from scenarios.airline.domain.case import CABINS, Flight, Terms
from scenarios.airline.files import limits
from scenarios.airline.files.cells import airport_code, whole_money, whole_number
from scenarios.airline.files.clocks import Clocks
from scenarios.airline.files.faults import quote
from scenarios.airline.files.layout import Layout
from scenarios.airline.files.statuses import Stated, read_diversions, read_statuses
from scenarios.airline.files.table import Table
from scenarios.airline.files.times import Clock, Moment, local_offsets, minutes, read_times

_SEATS = "free|seats|avail|unsold|open"
FLIGHTS = Layout(
    "flights",
    required=("flight", "origin", "destination", "departure", "arrival"),
    optional={
        "status": "status|^state$|^(is)?cancell?ed$",
        "diverted_to": "^diver(t|ted|sion)(to)?(airport|station)?$",
        "delay_minutes": "^(dep|departure)?delay(ed)?(in)?(m|mins?|minutes?|h|hrs|hours)?$|^minutes(late|delay)",
        "stops": "stops|^stopovers?$",
        "seat_cost": "^costperseat|^seatcost(in)?(usd|eur|gbp)$",
        "free_F": f"^({_SEATS}).*first|^first.*({_SEATS})|^f({_SEATS})|^seatsf$",
        "free_J": f"^({_SEATS}).*business|^business.*({_SEATS})|^j({_SEATS})|^seatsj$",
        "free_W": f"^({_SEATS}).*premium|^premium.*({_SEATS})|^w({_SEATS})|^seatsw$",
        "free_Y": f"^y?({_SEATS})|^(economy|coach)",
    },
    most_rows=limits.FLIGHTS,
    is_required=True,
    rare={"diverted_to": "^(?!yes|true|none|null)[a-z]{3,4}$", "seat_cost": r"\d"},
)


class Leg(NamedTuple):
    """What bookings are checked against. A part that is at fault in flights.csv is None."""

    origin: str | None = None
    destination: str | None = None
    departure: Moment | None = None


class Schedule(NamedTuple):
    flights: tuple[Flight, ...] = ()
    legs: dict[str, Leg] | None = None  # By id. None when some id could not be read, so that none is missed.
    clocks: Clocks | None = None  # None, with no flights, once the case has a fault.


def read_flights(table: Table, clock: Clock, terms: Terms | None, known: Sequence[Flight] = ()) -> Schedule:
    ids = table.ids()
    origins, destinations = table.read("origin", airport_code), table.read("destination", airport_code)
    departures = read_times(table, "departure", origins, clock)
    arrivals = read_times(table, "arrival", destinations, clock)
    statuses = read_statuses(table)
    diversions = read_diversions(table, statuses)
    delays = table.read("delay_minutes", whole_number(-limits.EARLY_MINUTES, limits.DELAY_MINUTES), 0)
    stops = table.read("stops", whole_number(0, limits.STOPS), 0)
    costs = table.read("seat_cost", whole_money(limits.SEAT_COST), 0)
    free = [table.read(f"free_{cabin}", whole_number(-limits.SEATS, limits.SEATS), 0) for cabin in CABINS]

    legs = list(map(Leg, origins, destinations, departures))
    for row, (name, leg, arrival) in enumerate(zip(ids, legs, arrivals, strict=True)):
        _check_flight(table, row, name, leg, arrival)
    # A delay can carry a flight past a change of clocks, and the rules go by the clock when it really flies.
    departs, arrives = (list(map(_delayed, moments, delays)) for moments in (departures, arrivals))
    if terms:
        _check_departed(table, statuses, departs, terms)
    offsets = (
        local_offsets(table, "departure", departs, origins, clock),
        local_offsets(table, "arrival", arrives, destinations, clock),
    )
    times = (minutes(departs), minutes(arrives), *offsets)
    states = [stated.status if stated else None for stated in statuses]
    seats = zip(*free, strict=True)
    flights = table.build(Flight, ids, origins, destinations, *times, seats, states, delays, stops, costs, diversions)
    clocks = Clocks((*known, *flights), may_override=clock.utc_is_local)
    flights = tuple(
        replace(flight, diverted_offset=clocks.diverted_offset(flight)) if flight.diverted_to else flight
        for flight in flights
    )
    return Schedule(flights, _by_id(table, ids, legs), None if table.faults else clocks)


def _delayed(moment: Moment | None, delay: int | None) -> Moment | None:
    if moment is None or delay is None:
        return None
    return Moment(moment.minute + delay, moment.offset) if delay else moment


def _check_departed(
    table: Table, statuses: Sequence[Stated | None], departs: Sequence[Moment | None], terms: Terms
) -> None:
    """Nobody may be booked on a flight that is gone."""
    for row, (stated, moment) in enumerate(zip(statuses, departs, strict=True)):
        if stated and stated.has_left and moment and moment.minute >= terms.now + terms.boarding:
            cause = f"{quote(table.cells('status')[row])} says that the flight has left, but it departs after now"
            suggestion = "Correct its times, or now in case.toml. An early departure is a negative delay_minutes."
            table.fault(row, "status", cause, suggestion)


def _check_flight(table: Table, row: int, name: str | None, leg: Leg, arrival: Moment | None) -> None:
    if name and " " in name:
        cause = f"the id {quote(name)} holds a space, and spaces separate the flights of a booking"
        table.fault(row, "flight", cause, f"Write it as {quote(name.replace(' ', ''))}.")
    if leg.origin and leg.origin == leg.destination:
        table.fault(row, "destination", f"the flight starts and ends at {leg.origin}", "Correct one of the two.")
    elif leg.departure and arrival:
        suggestion = "Check both dates and offsets. Each time is local to its own airport."
        if arrival.minute <= leg.departure.minute:
            table.fault(row, "arrival", "the arrival is not after the departure", suggestion)
        elif arrival.minute - leg.departure.minute > 60 * limits.FLIGHT_HOURS:
            table.fault(row, "arrival", f"the flight takes more than {limits.FLIGHT_HOURS} hours", suggestion)


def _by_id(table: Table, ids: Sequence[str | None], legs: Sequence[Leg]) -> dict[str, Leg] | None:
    if None in ids or "flight" not in table.columns or any(len(row) == 1 for row in table.misshapen):
        return None
    # Bookings are not blamed for naming a flight whose own row is at fault.
    by_id = {cell.strip(): Leg() for row in table.misshapen for cell in row}
    for name, leg in zip(ids, legs, strict=True):
        key = (name or "").replace(" ", "")
        by_id[key] = Leg() if key in by_id else leg
    return by_id
