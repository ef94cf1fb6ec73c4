"""The hard rules, checked on a run's plan from the snapshots. It shares only Table B with the product.

It takes the run's word for which of a booking's flights make a trip, and how far the party has got.
"""

from collections import Counter
from itertools import combinations, pairwise

from scenarios.airline.domain.case import CABINS
from scenarios.airline.domain.parties import booking_of, trip_number


class Oracle:
    def __init__(self):
        self.first_due = {}  # For each displaced trip.
        self.spent = {}  # The crew of each extra that has left.

    def check(self, run, snapshot):
        self.now, self.terms, self.network = snapshot.terms.now, snapshot.terms, snapshot.network
        self.flights = {flight.id: flight for flight in snapshot.flights}
        self.bookings = {booking.id: booking for booking in snapshot.bookings}
        travels, self.world = run.travels, run.state.holdings.world
        cancelled = {each.id for each in snapshot.bookings if self.legs(each.flights)[-1].status == "cancelled"}
        assert cancelled <= set(map(booking_of, travels)) <= self.bookings.keys()
        self.first_due = {name: due for name, due in self.first_due.items() if name in travels}
        taken, released = Counter(), Counter()
        for name, travel in travels.items():
            booking, party = self.bookings[booking_of(name)], self.world.parties[run.party(name)]
            booked, last = dict(zip(booking.flights, booking.cabins, strict=True)), self.flights[party.booked[-1]]
            assert party.trip.due == self.first_due.setdefault(name, last.arrives - last.delay), name
            if party.status == "ticketed":
                assert all(booked[flight] == cabin for flight, cabin in travel.journey), name
                to_fly = self.legs(party.booked[party.kept :])  # It may be ticketed on from a diversion.
                assert all(leg.status == "scheduled" or leg.id in run.extras for leg in to_fly), name
                continue
            released.update({(flight, booked[flight]): booking.passengers for flight in party.booked})
            if party.status == "open":
                taken.update(dict.fromkeys(travel.journey or (), booking.passengers))
                assert travel.journey is not None or not party.trip.own, name
                if travel.journey not in (None, party.trip.own or None):
                    self.check_journey(run, name, party, travel, travels)
        for (name, cabin), seats in taken.items():
            assert seats <= self.flights[name].free[CABINS.index(cabin)] + released[name, cabin], (name, cabin)
        self.check_extras(run.extras, snapshot)
        self.check_rooms(run.rooms_by_night, travels, snapshot)

    def legs(self, names):
        return [self.flights[name] for name in names]

    def ride(self, origin, destination):
        return 0 if origin == destination else self.network.ground[origin][destination]

    def check_journey(self, run, name, party, travel, travels):
        booking, trip = self.bookings[booking_of(name)], party.trip
        earlier = (f"{booking.id}.{number}".removesuffix(".1") for number in range(1, trip_number(name)))
        assert all(travels[each].journey is not None for each in earlier if each in travels), name
        if not (legs := self.legs(flight for flight, _ in travel.journey)):
            assert self.ride(trip.start, trip.destination) and not booking.is_minor
            return
        before, after = self.ride(trip.start, legs[0].origin), self.ride(legs[-1].destination, trip.destination)
        came_on = self.legs(flight for flight, _ in travel.flown) or self.legs(party.booked[: party.kept])
        assert all(leg.departs < self.now for leg in came_on)
        assert party.came_by_ground or trip.start == (
            came_on[-1].lands_at if came_on else self.flights[party.booked[0]].origin
        )
        for a, b in pairwise(came_on[-1:] * (not before and booking.ready is None and not party.came_by_ground) + legs):
            connection = self.network.min_connections.get(b.origin, self.terms.min_connection)
            assert a.lands_at == b.origin
            assert b.departs - a.arrives >= connection + 15 * booking.is_assisted or (a.id, b.id) in pairwise(
                party.booked
            )
        airports = [trip.start] * bool(before) + [legs[0].origin, *(leg.destination for leg in legs)]
        assert len(set(airports)) == len(airports) and not (after and trip.destination in airports)
        assert sum(leg.id not in party.booked for leg in legs) <= self.terms.max_legs
        is_promised = run.party(name) in self.world.promised or legs[0].id in party.booked
        assert legs[0].departs - before >= self.now + (0 if is_promised else self.terms.boarding)
        assert legs[-1].arrives + after <= trip.due + (booking.max_delay or self.terms.max_delay)
        assert all(leg.status == "scheduled" or (leg.status == "extra" and leg.id in run.extras) for leg in legs)
        if trip.own:
            own_arrival = self.flights[trip.own[-1][0]].arrives
            assert legs[-1].arrives + after <= max(
                own_arrival - 60, (trip.deadline or 0) * ((trip.deadline or 0) < own_arrival)
            )
        if booking.is_minor:
            assert len(legs) == 1 and not (legs[0].stops or before or after)
            assert 5 * 60 <= legs[0].departs % 1440 <= 22 * 60
        if booking.is_assisted and not travel.flown:
            had = sum(1 + leg.stops for leg in self.legs(party.booked))
            assert sum(1 + leg.stops for leg in legs) + bool(before) + bool(after) <= max(2, had)

    def check_extras(self, extras, snapshot):
        crews, gates = {each.id: each for each in snapshot.crews}, {each.id: each for each in snapshot.gates}
        for name, (crew, gate) in extras.items():
            flight = self.flights[name]
            if flight.departs < self.now:
                self.spent[name] = crew
            else:
                assert crews[crew].report + 45 <= flight.departs and flight.arrives <= self.world.rules.duty_ends(
                    crews[crew]
                )
                assert gates[gate].free_from <= flight.departs - 40 and flight.departs <= gates[gate].free_until
                assert crew not in self.spent.values()
        for a, b in combinations(extras, 2):
            assert extras[a][0] != extras[b][0]
            assert extras[a][1] != extras[b][1] or abs(self.flights[a].departs - self.flights[b].departs) >= 40

    def check_rooms(self, rooms, travels, snapshot):
        hotels, used = {each.id: each for each in snapshot.hotels}, Counter()
        for name, night, hotel in rooms:
            assert not self.bookings[booking_of(name)].is_minor
            used[hotel, night] += -(-self.bookings[booking_of(name)].passengers // 2)
            legs = self.legs(leg for leg, _ in travels[name].journey or ())
            origins = {leg.origin for leg in legs if leg.departs >= self.now}
            assert not legs or hotels[hotel].airport in {*origins, *self.network.ground.get(legs[0].origin, ())}
        assert all(count <= hotels[hotel].rooms for (hotel, _), count in used.items())
        if self.terms.hotel_budget is not None:
            spent = sum(each.cost for each in self.world.facts.used_rooms)
            assert (
                spent + sum(count * hotels[hotel].rate for (hotel, _), count in used.items()) <= self.terms.hotel_budget
            )
