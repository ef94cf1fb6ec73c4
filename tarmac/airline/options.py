"""The journeys to which a person could move a party, each with whom that would move."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from scenarios.airline.domain.case import CABINS, Journey
from scenarios.airline.domain.parties import Party
from scenarios.airline.domain.timetable import Timetable
from scenarios.airline.ledger import names
from scenarios.airline.ledger.facts import Cohort, with_seats
from scenarios.airline.ledger.seats import Spare
from scenarios.airline.ledger.world import AirlineWorld
from scenarios.airline.results.plan import Plan
from scenarios.airline.results.seating import Seating
from society.errors import BadInput, Breach
from society.ledger.claims import Score
from society.negotiation.entries import Amendment
from tarmac.airline.offers import REHEARSED_UP_TO, differing, offer_to, traveller
from tarmac.airline.roster import Roster
from tarmac.outputs.choices import Choice, Moved, Offer, Options

Flights = tuple[str, ...]

FREE_LISTED = 2  # At least so many with free seats are listed, however far down they rank.


class Chooser:
    def __init__(
        self,
        plan: Plan,
        roster: Roster,
        name: str,
        party: Party,
        booked: Journey | None,
        admit: Callable[[Flights], Amendment | None],
        rehearse: Callable[[Flights], Plan | None],
    ) -> None:
        """`booked` are the seats of a party that is on its booking, and `party` is then as it would be off them.

        `admit` gives what an override logs, and `rehearse` the plan that it leads to, if it can.
        """
        self._plan, self._roster, self._name, self._party, self._booked = plan, roster, name, party, booked
        self._admit, self._rehearse = admit, rehearse
        self._is_rehearsed = len(plan.world.parties) <= REHEARSED_UP_TO
        self._current = self._alone(booked) if booked else offer_to(name, plan)

    def options(self, most: int) -> Options:
        candidates = sorted(self._candidates(), key=lambda each: each[0])
        chosen: list[Choice] = []
        tried = free = 0
        for _, flights, has_room in candidates:
            if len(chosen) < most or (has_room and free < FREE_LISTED):
                tried += 1
                if choice := self._choice(flights, len(chosen) + 1):
                    chosen.append(choice)
                    free += has_room
        who = *self._roster.trip_of(self._name), self._party.trip.passengers, self._party.trip.category
        return Options(*who, self._current, chosen, len(candidates) - tried, self._is_rehearsed)

    def _candidates(self) -> Iterator[tuple[Score, Flights, bool]]:
        """Each with what it would cost the party in the cabins that an override takes, and whether those are free."""
        world, holdings, name = self._plan.world, self._plan.holdings, self._name
        trip, costs = world.rules.from_now(self._party.trip, world.flights), world.rulebook.costs
        released = dict.fromkeys(self._booked or (), trip.passengers)
        timetable = Timetable(with_seats(world.flights.values(), released), world.rules)

        def takeable(seat: str, stays: Callable[[str], bool]) -> int:
            flight, cabin = names.seat_named(seat)
            kept = (
                holdings.held[other].wants[seat] for other in holdings.holders(seat) if other != name and stays(other)
            )
            return timetable.flights[flight].free[CABINS.index(cabin)] - sum(kept)

        free = Spare(lambda seat: takeable(seat, bool), costs)
        at_most = Spare(lambda seat: takeable(seat, holdings.is_firm), costs)
        journeys = {tuple(dict(own)): own for own in (trip.own, self._booked) if own}
        for route in timetable.routes(trip, world.barred_flights(name, holdings.barred)):
            seats = [free.fit(trip, (leg,)) or at_most.fit(trip, (leg,)) for leg in route.legs]
            if all(seats):
                journeys.setdefault(tuple(leg.id for leg in route.legs), tuple(each[0] for each in seats if each))
        for flights, journey in journeys.items():
            has_room = all(free.on(flight)[cabin] >= trip.passengers for flight, cabin in journey)
            yield world.scoring.score(trip, journey, timetable.route(trip, journey)), flights, has_room

    def _choice(self, flights: Flights, rank: int) -> Choice | None:
        """None if an override would be refused."""
        plan, name, now = self._plan, self._name, self._current
        try:
            amendment = self._admit(flights)
        except (BadInput, Breach):
            return None
        if amendment is None:  # It has that journey, and keeps it.
            return Choice(**vars(now), rank=rank, is_current=True, moves=[]) if now else None
        after: Seating | None = self._rehearse(flights) if self._is_rehearsed else None
        if after:
            offer, changed = offer_to(name, after), differing(plan, after)
        else:
            self._is_rehearsed, held = False, {**plan.held, **{c.subject: c for c in amendment.allocation.grant}}
            for subject in amendment.allocation.revoke:
                del held[subject]
            after = Seating(plan.world, held, plan.originals)
            offer = self._alone(plan.world.journey(name, held[name]) or ())
            changed = differing(plan, after, amendment.allocation.subjects)
        assert offer
        others = sorted((other for other in changed if other != name), key=self._roster.trip_of)
        is_current = now is not None and (now.flights, now.cabins) == (offer.flights, offer.cabins)
        return Choice(**vars(offer), rank=rank, is_current=is_current, moves=[self._moved(p, after) for p in others])

    def _alone(self, journey: Journey) -> Offer | None:
        """The party on a journey, in a world of its own, since the plan's may not have it."""
        world, party, name = self._plan.world, self._party, self._name
        ids = dict.fromkeys([*party.booked, *party.trip.onward, *dict(party.flown + party.trip.own + journey)])
        flights, cohorts = tuple(world.flights[each] for each in ids), (Cohort(party, (name,)),)
        alone = AirlineWorld(replace(world.facts, flights=flights, cohorts=cohorts, hotels=(), used_rooms=()))
        return offer_to(name, Seating(alone, {name: names.journey_claim("", name, journey, party.trip.passengers)}, {}))

    def _moved(self, party: str, after: Seating) -> Moved:
        plan = self._plan
        trip = plan.world.parties[party].trip
        was, now = (plan.world.scoring.score(trip, *each.placement(party).way.itinerary) for each in (plan, after))
        return Moved(*traveller(party, plan, self._roster), offer_to(party, plan), offer_to(party, after), now > was)
