"""`tarmac check`: how a sound case was read, so that a person can see that it is what they meant."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from scenarios.airline.domain.displacement import displace
from scenarios.airline.domain.wording import CAUSES, count, listed, trip_name, trips_of_bookings
from scenarios.airline.files.reader import CaseFolder
from scenarios.airline.ledger.facts import with_seats
from scenarios.airline.results.exceptions import oversold_cabins

BOOKINGS_LISTED = 12


def survey(folder: CaseFolder) -> dict[str, Any]:
    case, (parties, released) = folder.case, displace(folder.case)
    statuses = Counter(flight.status for flight in case.flights)
    classes: dict[str, dict[str, Any]] = {
        category: {"passengers": 0, "bookings": []} for category in (*case.rulebook.class_order, "general")
    }
    causes: dict[str, dict[str, Any]] = {c: {"passengers": 0, "trips": []} for c in CAUSES if c != "requested"}
    airports: Counter[str] = Counter()
    for (booking, number), party in sorted(parties.items()):
        trip, of_class, of_cause = party.trip, classes[party.trip.category], causes[party.cause]
        of_class["passengers"] += trip.passengers
        of_class["bookings"] += [booking] * (booking not in of_class["bookings"][-1:])
        of_cause["passengers"] += trip.passengers
        of_cause["trips"].append({"booking": booking, "trip": number})
        airports[trip.start] += trip.passengers
    oversold = oversold_cabins(with_seats(case.flights, released), case.terms.now)
    ground = case.network.ground
    return {
        "case": case.terms.name,
        "rules": case.rulebook.name,
        "flights": len(case.flights),
        "cancelled": statuses["cancelled"],
        "delayed": sum(flight.delay > 0 and flight.status != "cancelled" for flight in case.flights),
        "diverted": statuses["diverted"],
        "extras": statuses["extra"],
        "bookings": len(case.bookings),
        "crews": len(case.crews),
        "gates": len(case.gates),
        "hotels": len(case.hotels),
        "ground": [{"from": a, "to": b, "minutes": ground[a][b]} for a in sorted(ground) for b in sorted(ground[a])],
        "own_columns": folder.columns,
        "displaced": airports.total(),
        "displaced_bookings": len({booking for booking, _ in parties}),
        "displaced_trips": len(parties),
        "waiting_at": dict(airports.most_common()),
        "classes": classes,
        "causes": causes,
        "still_oversold": [{"flight": flight.id, "cabin": cabin, "seats": seats} for flight, cabin, seats in oversold],
        "assumed": folder.assumed,
    }


def in_rows(found: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield "Case", f"{found['case']}, under the rulebook {found['rules']}"
    troubles = "{cancelled:,} cancelled, {delayed:,} delayed, {diverted:,} diverted, {extras:,} extra"
    yield "Flights", f"{found['flights']:,}: {troubles.format_map(found)}"
    yield "Bookings", f"{found['bookings']:,}"
    yield "Resources", ", ".join(count(found[f"{kind}s"], kind) for kind in ("crew", "gate", "hotel"))
    if found["ground"]:
        yield "Ground links", listed(["{from} to {to} ({minutes} min)".format_map(link) for link in found["ground"]])
    if found["own_columns"]:
        yield "Your columns", f"{', '.join(found['own_columns'])} (they decide nothing, and come back in the plan)"
    if found["displaced"]:
        yield from _displaced(found)
    else:
        yield "Displaced", "nobody: no trip is broken, gives way on an oversold flight, or has a long delay"
    if cabins := found["still_oversold"]:
        short = listed(["{flight} in {cabin} by {seats:,}".format_map(cabin) for cabin in cabins])
        yield "Still oversold", f"{short}. No booking in the case is left to give way"
    for place, assumption in enumerate(found["assumed"]):
        yield "" if place else "Assumed", assumption


def _displaced(found: dict[str, Any]) -> Iterator[tuple[str, str]]:
    whose = trips_of_bookings(found["displaced_trips"], found["displaced_bookings"])
    yield "Displaced", f"{count(found['displaced'], 'passenger')} in {whose}"
    yield "By class", ""
    for category, members in found["classes"].items():
        yield f"  {category}", _group(members["passengers"], members["bookings"])
    yield "By cause", ""
    for cause, members in found["causes"].items():
        names = [trip_name(each["booking"], each["trip"]) for each in members["trips"]]
        yield f"  {cause}", _group(members["passengers"], names)
    yield "Waiting at", listed([f"{airport} ({passengers:,})" for airport, passengers in found["waiting_at"].items()])


def _group(passengers: int, names: list[str]) -> str:
    return f"{passengers:,}: {listed(names, BOOKINGS_LISTED)}" if names else "0"
