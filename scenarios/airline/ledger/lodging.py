"""Hotel rooms as resources of the ledger: what there is on each night, and what a party's claim for rooms must want."""

from collections import defaultdict
from collections.abc import Iterable

from scenarios.airline.domain.case import DAY, Hotel
from scenarios.airline.domain.clock import iso_date
from scenarios.airline.domain.parties import Trip
from scenarios.airline.domain.rules import Night, Rules
from scenarios.airline.ledger import names
from scenarios.airline.ledger.facts import Disruption
from society.ledger.claims import Claim

ANY_NIGHT = ""  # Under a rulebook that gives each party one night's rooms, however long it waits.


class Lodging:
    def __init__(self, facts: Disruption, rules: Rules) -> None:
        self.hotels = {hotel.id: hotel for hotel in facts.hotels}
        self.spent = sum(used.cost for used in facts.used_rooms)
        self._rules, self._terms = rules, facts.terms
        self._is_by_night = facts.rulebook.nights.rooms_by_night
        self._last_departure = max((flight.departs for flight in facts.flights), default=0)
        self._at: dict[str, list[Hotel]] = defaultdict(list)
        for hotel in sorted(facts.hotels, key=lambda hotel: (hotel.rate, hotel.id)):
            self._at[hotel.airport].append(hotel)
        self._possible: dict[Trip, tuple[str, ...]] = {}

    def capacity(self, trips: Iterable[Trip]) -> dict[str, int]:
        nights = sorted({night for trip in trips for night in self.possible_nights(trip)}) if self.hotels else []
        capacity = {names.rooms(hotel.id, night): hotel.rooms for night in nights for hotel in self.hotels.values()}
        if self._terms.hotel_budget is not None:
            capacity[names.BUDGET] = max(0, self._terms.hotel_budget - self.spent)
        return capacity

    def possible_nights(self, trip: Trip) -> tuple[str, ...]:
        """Every night on which the party could have rooms, on any journey or none."""
        if not (self._is_by_night and self.hotels):
            return (ANY_NIGHT,) if self.hotels else ()
        if (nights := self._possible.get(trip)) is None:
            since = max(trip.waits_from, self._terms.now)
            # A late or a ticketed party may fly after its delay limit, so only the timetable bounds its wait.
            days = range(since // DAY - 2, max(since + DAY, self._last_departure) // DAY + 2)
            nights = self._possible[trip] = tuple(map(iso_date, days))
        return nights

    def stays(self, nights: Iterable[Night]) -> dict[str, tuple[str, ...]]:
        """The nights for which a party that spends these may have rooms, each with the airports where it may."""
        if self._is_by_night:
            return {night.date: (night.airport,) for night in nights if night.at >= self._terms.now}
        airports = tuple(dict.fromkeys(night.airport for night in nights))
        return {ANY_NIGHT: airports} if airports else {}

    def hotels_at(self, airports: Iterable[str]) -> list[Hotel]:
        """Cheapest first."""
        nearby = [hotel for airport in airports for hotel in self._at.get(airport, ())]
        return sorted(nearby, key=lambda hotel: (hotel.rate, hotel.id))

    def claim(self, desk: str, party: str, trip: Trip, night: str, hotel: Hotel, stake: int = 0) -> Claim:
        count = self._rules.rooms_needed(trip)
        spend = {names.BUDGET: count * hotel.rate} if hotel.rate and self._terms.hotel_budget is not None else {}
        wants = {names.rooms(hotel.id, night): count} | spend
        return Claim(desk, names.ROOM, names.room_for(party, night), wants, stake)
