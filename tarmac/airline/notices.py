"""What to tell each party whose journey or room has changed, in words for the passenger."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from scenarios.airline.domain.case import Flight
from scenarios.airline.domain.clock import evening_of
from scenarios.airline.domain.wording import count, flights_of, listed, schedule_of
from scenarios.airline.results.entitlements.owed import Owed
from scenarios.airline.results.entitlements.rebooked import UNKNOWN
from scenarios.airline.results.journal import Move, Turn
from scenarios.airline.results.seating import Placement, Way

CABIN_NAMES = {"F": "first class", "J": "business class", "W": "premium economy", "Y": "economy"}
ENDINGS = {
    "refunded": "As you asked, the rest of this trip is cancelled, and will be refunded.",
    "handled": "Your travel is being arranged separately. Any new flights or rooms that we gave you no longer stand.",
}
Ends = tuple[str, str, str, str, str]  # The fields of a notice from `origin` to `arrival`.


class Notice(NamedTuple):
    """Each field is one that a template may name."""

    kind: str  # rebooked, unseated, room, refunded or handled
    news: str
    journey: str = ""
    rooms: str = ""
    owed: str = ""
    passengers: str = ""
    origin: str = ""
    destination: str = ""
    flights: str = ""
    departure: str = ""
    arrival: str = ""
    hotel: str = ""


class Notices:
    def __init__(self, turn: Turn, owed: Owed) -> None:
        self._seating, self._flights = turn.seating, turn.seating.world.flights
        self._owed = owed if owed.seating is turn.seating else Owed(turn.seating)
        self._journeys: dict[Way, tuple[str, Ends]] = {}

    def of(self, move: Move) -> Notice | None:
        if (placement := move.placement) is None:
            what = move.ending.what if move.ending else ""
            return Notice(what, ENDINGS[what]) if what in ENDINGS else None
        way, trip = placement.way, placement.party.trip
        # A delay alone is not the plan's news: the party is on the flights that it was on.
        is_moved = move.changes_journey and (move.before is not None or not way.is_on_own_flights)
        if not (is_moved or move.changes_rooms):
            return None
        journey, ends = self._journeys.get(way) or self._journeys.setdefault(way, self._journey(placement))
        rooms = placement.rooms[-len(move.after.beds) :] if move.after and move.after.beds else ()
        stays = [
            f"{count(each.rooms, 'room')} at {each.hotel} on the night of {evening_of(each.night)}" for each in rooms
        ]
        return Notice(
            ("rebooked" if way.is_seated else "unseated") if is_moved else "room",
            self._news(move) if is_moved else "Your hotel booking has changed." if move.before else self._news(move),
            journey,
            f"We have booked you {listed(stays)}." if stays else self._without_rooms(move),
            _owed(self._owed.columns, self._owed.of(placement).cells),
            str(trip.passengers),
            *ends,
            rooms[0].hotel if rooms else "",
        )

    def _without_rooms(self, move: Move) -> str:
        return "The hotel room that we gave you no longer stands." if move.before and move.before.beds else ""

    def _news(self, move: Move) -> str:
        assert move.after
        party, old = move.after.party, move.before and move.before.travel.journey
        if move.split_from:
            return "Your party has been divided, and this is your part's booking."
        if move.before and old is None:
            return "We have found you a journey."
        for flight in (self._flights[name] for name, _ in old or move.had):
            if trouble := _trouble(flight):
                return trouble
        if move.before or move.recorded or party.cause == "requested":
            return "Your journey has changed."
        if party.cause == "oversold":
            return f"Flight {party.oversold_flight} is oversold."
        return "A delay breaks your connection." if party.cause == "misconnected" else "Your flight is delayed."

    def _journey(self, placement: Placement) -> tuple[str, Ends]:
        seating, trip, (journey, route) = self._seating, placement.party.trip, placement.way.itinerary
        if route is None:
            text = f"We have no seat for you yet from {trip.start} to {trip.destination}. Please talk to our staff."
            return text, (trip.start, trip.destination, "", "", "")
        text = f"Your journey, in local times: {'; then '.join(self._stages(placement))}."
        times = seating.time_at(trip.start, route.starts), seating.time_at(trip.destination, route.arrives)
        return text, (trip.start, trip.destination, flights_of(journey or ()), *times)

    def _stages(self, placement: Placement) -> Iterator[str]:
        way, from_to = placement.way, self._seating.from_to
        route, start = way.itinerary.route, placement.party.trip.start
        assert route
        if route.ground_before:
            yield f"by ground, {from_to(start, route.starts, route.legs[0].origin, route.legs[0].departs)}"
        for leg, cabin in zip(route.legs, way.itinerary.cabins, strict=True):
            yield f"flight {leg.id} in {CABIN_NAMES[cabin]}, {schedule_of([leg])}"
        if route.ground_after:
            origin, destination = way.transfers[-1]
            yield f"by ground, {from_to(origin, route.arrives - route.ground_after, destination, route.arrives)}"


def _trouble(flight: Flight) -> str:
    if flight.status == "cancelled":
        return f"Flight {flight.id} is cancelled."
    return f"Flight {flight.id} was diverted to {flight.diverted_to}." if flight.diverted_to else ""


@lru_cache(1 << 10)
def _owed(columns: tuple[str, ...], cells: tuple[object, ...]) -> str:
    """It promises only what is sure, and never says that nothing is owed: another law may apply."""
    owed = dict(zip(columns, cells, strict=True))
    percent, euros, downgrade = (
        value if isinstance(value := owed.get(column), int) else 0
        for column in ("denied_boarding_percent", "compensation_eur", "downgrade_percent")
    )
    half = f", which may be reduced to EUR {euros // 2}" * (owed.get("may_halve") == "yes")
    cap = owed.get("denied_boarding_cap_usd")
    said = [
        owed["refund"] == "yes" and "If you choose not to travel, you can have a refund.",
        percent and f"Each passenger is owed {percent}% of the one-way fare, up to USD {cap:,}.",
        owed.get("care") == "meals" and "You are entitled to meals and two calls.",
        owed.get("care") == "meals and hotel" and "You are entitled to meals, two calls, and a hotel with transport.",
        euros and f"Each passenger is owed EUR {euros}{half}.",
        downgrade and f"For a flight in a lower cabin, you are owed {downgrade}% of its fare.",
        owed.get("transfer_paid") == "yes" and "We pay for the ground transfer.",
        any(value == UNKNOWN for column, value in owed.items() if column not in ("distance_km", "may_halve"))
        and "You may have further rights, such as to compensation: please ask our staff.",
    ]
    return " ".join(each for each in said if isinstance(each, str))
