"""Writing a case as a clean folder, for benchmarks and tests."""

import csv
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path

import msgspec
import tomli_w

from scenarios.airline.domain.airports import EPOCH, find_zone, zone_offset
from scenarios.airline.domain.case import Booking, Case, Crew, Flight
from scenarios.airline.files.bookings import BOOKINGS
from scenarios.airline.files.clocks import readings
from scenarios.airline.files.flight_columns import FLIGHTS
from scenarios.airline.files.itineraries import TRIP_MARK, marked_parts
from scenarios.airline.files.layout import Layout
from scenarios.airline.files.needs import ASSISTANCE, MEDICAL, MINOR
from scenarios.airline.files.network import AIRPORTS, GROUND
from scenarios.airline.files.resources import CREWS, GATES, HOTELS
from scenarios.airline.rulebooks.rulebook import BUILT_IN, built_in

RULEBOOK_FILE = "rulebook.toml"


def write_case(case: Case, folder: Path) -> None:
    """Write the files that read back as `case`, in place of any case that was written to `folder` before.

    What reading works out is not written: changes of clocks, and the offsets at `diverted_to` and `clock_airport`.
    """
    folder.mkdir(parents=True, exist_ok=True)
    # Deadlines and gates keep no offset, so they are written on the clock that the flights give their airport.
    offsets = {flight.destination: flight.destination_offset for flight in case.flights}
    offsets |= {flight.origin: flight.origin_offset for flight in case.flights}
    flights = {flight.id: flight for flight in case.flights}

    def local(minute: int, airport: str) -> str:
        return _time(minute, offsets.get(airport, 0))

    _write_settings(case, folder)
    _write_table(folder, FLIGHTS, [_flight_row(flight) for flight in case.flights])
    _write_table(folder, BOOKINGS, [_booking_row(booking, flights) for booking in case.bookings])
    _write_table(folder, CREWS, [_crew_row(crew, offsets) for crew in case.crews])
    gates = [
        (gate.id, gate.airport, local(gate.free_from, gate.airport), local(gate.free_until, gate.airport))
        for gate in case.gates
    ]
    _write_table(folder, GATES, gates)
    hotels = [(hotel.id, hotel.airport, hotel.rooms, _money(hotel.rate)) for hotel in case.hotels]
    _write_table(folder, HOTELS, hotels)
    _write_table(folder, AIRPORTS, list(case.network.min_connections.items()))
    _write_table(folder, GROUND, _ground_rows(case.network.ground))


def _write_settings(case: Case, folder: Path) -> None:
    terms = case.terms
    rules = next((name for name in BUILT_IN if built_in(name) == case.rulebook), RULEBOOK_FILE)
    if rules == RULEBOOK_FILE:
        (folder / rules).write_bytes(tomli_w.dumps(msgspec.to_builtins(case.rulebook)).encode())
    settings = {
        "name": terms.name,
        "now": _datetime(terms.now, case.flights[0].origin_offset if case.flights else 0),
        "rules": rules,
        "min_connection_minutes": terms.min_connection,
        "max_connection_hours": _hours(terms.max_connection),
        "max_delay_hours": _hours(terms.max_delay),
        "max_legs": terms.max_legs,
        "boarding_minutes": terms.boarding,
        "max_early_hours": _hours(terms.max_early),
        "notice_hours": _hours(terms.notice),
        "long_delay_minutes": terms.long_delay,
        "stopover_hours": _hours(terms.stopover),
        "hotel_budget": None if terms.hotel_budget is None else _money(terms.hotel_budget),
        "extraordinary_circumstances": terms.extraordinary_circumstances,
        "eu_carrier": terms.eu_carrier,
        "utc_is_local": True if _has_clocks_of_its_own(case) else None,
    }
    stated = {key: value for key, value in settings.items() if value is not None}
    (folder / "case.toml").write_bytes(tomli_w.dumps(stated).encode())


def _has_clocks_of_its_own(case: Case) -> bool:
    """Whether an offset is not its zone's, or is UTC at an unknown airport, where reading would doubt it."""
    reports = [(crew.airport, crew.report, crew.offset) for crew in case.crews if not crew.clock_airport]
    return any(
        offset != zone_offset(zone, minute) if (zone := find_zone(airport)) else offset == 0
        for airport, minute, offset in (*readings(case.flights), *reports)
    )


def _write_table(folder: Path, layout: Layout, rows: Sequence[Sequence[object]]) -> None:
    path = folder / f"{layout.name}.csv"
    if not rows and not layout.is_required:
        path.unlink(missing_ok=True)
        return
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([layout.columns, *rows])


def _flight_row(flight: Flight) -> Sequence[object]:
    departure = _time(flight.scheduled_departure, flight.origin_offset)
    arrival = _time(flight.scheduled_arrival, flight.destination_offset)
    route = (flight.origin, flight.destination, departure, arrival)
    state = (flight.status, flight.diverted_to, flight.delay)
    return (flight.id, *route, *state, flight.stops, flight.seat_cost or "", *flight.free)


def _booking_row(booking: Booking, flights: Mapping[str, Flight]) -> Sequence[object]:
    needs = {MEDICAL[0]: booking.is_medical, MINOR[0]: booking.is_minor, ASSISTANCE[0]: booking.is_assisted}
    return (
        booking.id,
        f" {TRIP_MARK} ".join(map(" ".join, marked_parts(booking.flights, booking.trip_starts))),
        booking.passengers,
        " ".join(booking.cabins) if len(set(booking.cabins)) > 1 else booking.cabins[0],
        " ".join([*(code for code, applies in needs.items() if applies), *booking.codes]),
        "" if booking.deadline is None else _time(booking.deadline, flights[booking.flights[-1]].destination_offset),
        "" if booking.max_delay is None else _hours(booking.max_delay),
        booking.tier or "",
        "true" if booking.is_volunteer else "",
        "" if booking.ready is None else _time(booking.ready, flights[booking.flights[0]].origin_offset),
    )


def _crew_row(crew: Crew, offsets: Mapping[str, int]) -> Sequence[object]:
    report = _time(crew.report, offsets.get(crew.airport, crew.offset) if crew.clock_airport else crew.offset)
    return crew.id, crew.airport, report, crew.segments, crew.clock_airport, "" if crew.is_acclimated else "false"


def _ground_rows(ground: Mapping[str, Mapping[str, int]]) -> Sequence[Sequence[object]]:
    """One row serves both ways where they take as long."""
    return [
        (start, end, minutes)
        for start, ends in ground.items()
        for end, minutes in ends.items()
        if start < end or ground.get(end, {}).get(start) != minutes
    ]


def _datetime(minute: int, offset: int) -> datetime:
    return (EPOCH + timedelta(minutes=minute)).astimezone(timezone(timedelta(minutes=offset)))


def _time(minute: int, offset: int) -> str:
    return _datetime(minute, offset).isoformat(timespec="minutes")


def _hours(minutes: int) -> int | Decimal:
    # Rounded up in the fourth place, because reading rounds down to a whole minute.
    return minutes // 60 if minutes % 60 == 0 else Decimal(-(-minutes * 10_000 // 60)) / 10_000


def _money(hundredths: int) -> int | Decimal:
    return hundredths // 100 if hundredths % 100 == 0 else Decimal(hundredths).scaleb(-2)
