"""Seeded shifts of every kind of change, against a plain model of what the airline and the desk have said."""

from collections import Counter
from random import Random
from unittest.mock import patch

import msgspec
import pytest
from msgspec.structs import replace

from scenarios.airline.domain.case import CABINS
from scenarios.airline.domain.clock import local_time
from scenarios.airline.domain.parties import booking_of, trip_number
from scenarios.airline.scenario import Airline
from scenarios.airline.solver.allocation import problem_of
from scenarios.airline.updates.news import BookingWord, ChangedRows, FlightWord, News, Order, WholeCase
from scenarios.airline.updates.scope import Scope
from scenarios.airline.updates.stored_case import StoredCase, settings_of
from society.errors import BadInput
from society.ledger.holdings import total
from society.negotiation.amendments import amend
from society.scenario.procedure import Request
from tests.scenarios.airline.brute_force import AIRPORTS, is_better, legal_routes, optimum, random_case, score_of
from tests.scenarios.airline.cases import Steered, changed, random_case_with_hotels, seen_over
from tests.support import KEYS

SEEDS = (2, 4, 8, 10, 12, 14, 21, 24, 60, 69, 77, 143, 222, 226, 248, 328, 564)
CHANGES = 12


class Shift:
    def __init__(self, seed):
        self.random, self.case = Random(f"shift {seed}"), random_case_with_hotels(seed)
        self.run = Steered(self.case, keep_open=True, require_approval=seed % 3 == 0)
        self.exported = self.case.flights  # The airline's system may lag behind the desk.
        self.sizes, self.declined, self.accepted = {}, set(), {}
        self.ended = {}  # By booking: the flights on which its seats are free.
        self.seen = Counter()
        self.decide()
        kinds = (self.flight, self.booking, self.override, self.snapshot, self.rows)
        for kind in self.random.choices(kinds, (4, 6, 1, 2, 1), k=CHANGES):
            kind()
        assert self.run.send("close") is None
        assert self.run.verified().is_closed

    @property
    def world(self):
        return self.run.state.holdings.world

    @property
    def bookings(self):
        def parts(booking):
            sizes = enumerate(self.sizes.get(booking.id, ()), 1)
            halves = (replace(booking, id=f"{booking.id}/{number}", passengers=size) for number, size in sizes)
            return [part for half in halves for part in parts(half)] or [booking]

        return {part.id: part for booking in self.case.bookings for part in parts(booking)}

    def decide(self):
        while drafts := self.run.drafts:
            for draft in drafts:
                assert self.run.send(self.random.choice(("approve", "approve", "reject")), draft) is None

    # What can happen

    def later(self):
        now = self.case.terms.now + self.random.choice((0, 0, 0, 15, 40, 90))
        return replace(self.case, terms=replace(self.case.terms, now=now))

    def flight(self):
        case = self.later()
        in_use = {f for each in case.bookings for f in each.flights} | {*" ".join(self.run.plan.values()).split()}
        now, (flight,) = (
            case.terms.now,
            self.random.choices(case.flights, [1 + 5 * (f.id in in_use) for f in case.flights]),
        )
        seats, delay = self.random.randint(-2, 4), self.random.choice((0, 20, 90, 240))
        elsewhere = self.random.choice([airport for airport in AIRPORTS if airport != flight.destination])
        on_schedule = {"status": "scheduled", "diverted_to": ""}
        choices = [
            ({"delay": delay}, {"delay": delay}),
            ({"free": {"Y": seats}}, {"free": (*flight.free[:3], seats)}),
        ]
        if flight.id[0] != "E" and not flight.takes_passengers:
            choices += [({"reinstate": True}, on_schedule)] * 3
        elif flight.status == "scheduled" and flight.departs < now:
            choices += [({"divert": elsewhere}, {"status": "diverted", "diverted_to": elsewhere})]
        elif flight.takes_passengers:
            choices += [({"cancel": True}, {"status": "cancelled"})]
        word, fields = self.random.choice(choices)
        if flight.status == "diverted" and "delay" in word:
            return
        self.send(FlightWord(flight.id, now=local_time(now, 0), **word), changed(case, **{flight.id: fields}))

    def booking(self):
        case, booking = self.later(), self.random.choice(list(self.bookings.values()))
        now = case.terms.now
        word = self.random.choice(
            (
                *({"accept": True}, {"decline": True}) * 2,
                {"refund": True},
                {"handled": True},
                {"ready": local_time(now + self.random.choice((0, 120, 400)), 0)},
                {"at": self.random.choice(AIRPORTS[:3])},
                {"needs": self.random.choice(("MEDA", "WCHC", "none"))},
                {"split": (1, booking.passengers - 1)},
                {"room": self.random.choice(case.hotels).id},
            )
        )
        trip = self.random.choice((None, 1, 2)) if "decline" in word else None
        if self.send(BookingWord(booking.id, trip, now=local_time(now, 0), **word), case, about=booking.id):
            self.seen.update(word.keys())

    def override(self):
        booking, world = self.random.choice(list(self.bookings)), self.world
        trip = world.trips.get(self.run.party(booking))
        routes = [route.legs for route in legal_routes(world.timetable, trip)] if trip else []
        legs = self.random.choice(routes or [(each,) for each in self.case.flights if each.origin == "AAA"])
        flights = tuple(leg.id for leg in legs)
        if self.send(Order(booking, flights, trip=1), self.case, about=booking):
            self.seen["override"] += 1
            travel = self.run.travels.get(booking)
            assert not travel or tuple(dict(travel.journey))[-len(flights) :] == flights

    def snapshot(self):
        """The airline's system may not have heard yet what the desk has said of flights."""
        case = replace(self.case, terms=replace(self.case.terms, now=self.case.terms.now + 5))
        if self.random.random() < 0.5:
            self.seen["lagging"] += self.exported != case.flights
            assert self.send(WholeCase(replace(case, flights=self.exported)), case)
            return
        assert self.send(WholeCase(case), case)
        case = self.ticketed(replace(case, terms=replace(case.terms, now=case.terms.now + 5)))
        assert self.send(WholeCase(case), case)
        self.exported = case.flights

    def ticketed(self, case):
        world, travels = self.world, self.run.travels
        for booking in self.random.sample(case.bookings, 3):
            party, travel = world.parties.get(self.run.party(booking.id)), travels.get(booking.id)
            if party and party.status == "open" and travel.journey and party.booked[0] == booking.flights[0]:
                self.seen["ticketed"] += 1
                old = list(zip(booking.flights, booking.cabins, strict=True))
                new = [
                    *(s for s in old[: party.kept] if s not in travel.whole),
                    *travel.whole,
                    *old[len(party.booked) :],
                ]
                for name, cabin, seats in [(*s, 1) for s in old] + [(*s, -1) for s in new]:
                    free = list(next(each.free for each in case.flights if each.id == name))
                    free[CABINS.index(cabin)] += seats * booking.passengers
                    case = changed(case, **{name: {"free": tuple(free)}})
                flights, cabins = zip(*new, strict=True)
                case = changed(case, **{booking.id: {"flights": flights, "cabins": cabins}})
        return case

    def rows(self):
        self.seen["booked"] += 1
        new = replace(random_case(self.random.randrange(10**6)).bookings[0], id=f"NEW{self.seen['booked']}")
        case = changed(self.later(), new)
        assert self.send(ChangedRows((settings_of(self.case), settings_of(case)), bookings=((None, new),)), case)

    # What must hold

    def send(self, word, case, about=None):
        """Whether it was taken in."""
        run = self.run
        log, stored, before, old_world, old_case = run.log, self.stored(), run.travels, self.world, self.case
        if refusal := run.tell(word):
            self.seen["refused"] += 1
            assert "malformed" not in refusal
            assert (run.log, self.stored()) == (log, stored), refusal
            return False
        self.decide()
        self.case = case
        if run.log != log:
            self.note(word, about, old_world)
            self.check_promises(before, old_world, old_case, about, is_override=isinstance(word, Order))
        assert {each.id: each for each in self.stored().case.flights} == {each.id: each for each in case.flights}
        self.check_nobody_is_lost(before)
        self.check_no_seat_is_oversold()
        self.check_is_best()
        log = run.log
        assert not (refusal := run.tell(word)), refusal
        assert run.log == log
        return True

    def stored(self):
        return StoredCase(self.run.runner.store.records(self.run.id)).whole()

    def request(self, word):
        kind = "override" if isinstance(word, Order) else "update"
        return Request("trial", kind, "desk", "", msgspec.Raw(msgspec.json.encode(News(word))))

    def note(self, word, about, old_world):
        update = msgspec.json.decode(self.run.state.record.episodes[-1].amendment.change)
        if isinstance(word, Order):
            self.declined -= {(about, flight) for flight in word.flights}
            self.accepted.pop(about, None)
            if self.run.party(about) in self.world.trips:
                self.ended.get(about, {}).pop(1, None)
        for each in update.get("recorded", ()):
            name = self.run.name(each["party"])
            if each["what"] == "declined":
                self.declined |= {(name, flight) for flight in each["words"].split()[1:]}
            elif each["what"] == "accepted":
                self.accepted[name] = self.run.travels[name].whole
            elif each["what"] in ("refunded", "handled"):
                self.ended.setdefault(about, {})[trip_number(name)] = each["what"]
            elif each["what"] == "split":
                self.sizes[about] = word.split
                for part in map(self.run.name, each["into"]):
                    self.declined |= {(part, flight) for whole, flight in self.declined if whole == name}
                    self.ended[booking_of(part)] = dict(self.ended.get(about, {}))

    def check_nobody_is_lost(self, before):
        travels, bookings, now = self.run.travels, self.bookings, self.case.terms.now
        flights = {flight.id: flight for flight in self.case.flights}
        for name in before.keys() - travels.keys():
            assert booking_of(name) in self.sizes or trip_number(name) in self.ended[booking_of(name)], name
        in_plan = {(booking_of(n), f) for n in travels for f in self.world.parties[self.run.party(n)].booked}
        for booking in (each for each in bookings.values() if not self.ended.get(each.id)):
            for place, name in enumerate(booking.flights):
                is_history = any(flights[later].has_left(now) for later in booking.flights[place + 1 :])
                destination = flights[name].destination
                is_history |= any(flights[earlier].diverted_to == destination for earlier in booking.flights[:place])
                assert flights[name].status != "cancelled" or is_history or (booking.id, name) in in_plan, booking.id
        for name, travel in travels.items():
            assert booking_of(name) in bookings and trip_number(name) not in self.ended.get(booking_of(name), ()), name
            to_come = [flight for flight, _ in travel.journey or () if not flights[flight].has_left(now)]
            assert not self.declined & {(name, flight) for flight in to_come}, name
            assert all(flights[flight].takes_passengers for flight in to_come), name
            assert all(flights[flight].has_left(now) for flight, _ in travel.flown), name

    def check_no_seat_is_oversold(self):
        flights, planned, vacant = {flight.id: flight for flight in self.case.flights}, Counter(), Counter()
        travels, parties = self.run.travels, self.world.parties
        for booking in self.bookings.values():
            own = {name: parties[self.run.party(name)] for name in travels if booking_of(name) == booking.id}
            left = {flight for party in own.values() if party.status != "ticketed" for flight in party.booked}
            if self.ended.get(booking.id):
                left |= set(booking.flights) - {flight for party in own.values() for flight in party.booked}
            seats = zip(booking.flights, booking.cabins, strict=True)
            vacant.update({seat: booking.passengers for seat in seats if seat[0] in left})
            for name in (name for name, party in own.items() if party.status == "open"):
                planned.update(dict.fromkeys(travels[name].journey or (), booking.passengers))
        for (name, cabin), seats in planned.items():
            assert seats <= flights[name].free[CABINS.index(cabin)] + vacant[name, cabin], (name, cabin)

    def check_promises(self, before, old_world, old_case, about, is_override):
        """A journey whose flights are as they were gets worse only by a ruling, a verdict or a person."""
        state, after, world = self.run.state, self.run.travels, self.world
        episode = state.record.episodes[-1]
        ruled = {
            s for entry, ruling in state.record.rulings if entry.seq > episode.seq for s in ruling.allocation.subjects
        }
        troubled = {flight.id for flight in self.case.flights if flight not in old_case.flights}
        troubled |= {f for each in self.case.bookings if each not in old_case.bookings for f in each.flights}
        for name, travel in before.items():
            party, now = self.run.party(name), after.get(name)
            if now is None or travel.journey is None or now.whole == travel.whole:
                continue
            was, new = old_world.parties[party], world.parties[party]
            is_accepted = self.accepted.pop(name, None) == travel.whole
            siblings = [each for each in before if booking_of(each) == booking_of(name)]
            depends_on = {*dict(travel.whole), *was.booked[: was.kept], *dict(was.trip.own)}
            depends_on.update(f for each in siblings if each != name for f in dict(before[each].whole))
            depends_on.update(self.bookings[booking_of(name)].flights if len(siblings) > 1 or "." in name else ())
            is_lent = any(depends_on & dict(each.own).keys() for each in world.trips.values() if each != new.trip)
            is_extra = any(flight[0] == "E" for flight in depends_on)
            if booking_of(name) == about or depends_on & troubled or is_lent or is_extra:
                continue
            assert not is_accepted, name
            route = world.itinerary(party, state.holdings.held.get(party)).route
            promise = world.rules.route(was.trip, tuple(world.flights[flight] for flight, _ in travel.journey))
            if new.status != "open":
                self.seen["went back"] += 1
                assert route.arrives < max(promise.arrives, new.trip.due) + 60, name
            elif route and is_better(route, promise, new.trip):
                self.seen["bettered"] += 1
            else:
                self.seen["moved"] += 1
                by_a_person = is_override or any(not verdict.is_approved for verdict in episode.verdicts)
                assert by_a_person or ruled & set(map(self.run.party, siblings)), name

    def check_is_best(self):
        """As good as every way of giving out the same seats, under the same promises."""
        holdings = self.run.state.holdings
        problem, _ = problem_of(self.world, holdings, self.world.trips)
        scores = (score_of(problem, demand, journey) for demand in problem.demands for journey in demand.standing)
        assert total(scores, len(self.world.measures)) == optimum(problem)


class ShiftCheckedWhole(Shift):
    """Also works out each change over the whole case, which must come to the same."""

    def send(self, word, case, about=None):
        holdings, store = self.run.state.holdings, self.run.runner.store
        request = self.request(word)

        def outcome():
            amendment = Airline().admit(request, holdings, 0, store.records(self.run.id), KEYS)
            after = amend(holdings, amendment) if amendment else holdings
            world = after.world
            seats = {name: flight for name, flight in world.flights.items() if not flight.has_left(world.terms.now)}
            return world.parties, seats, {s: claim.wants for s, claim in after.held.items()}, after.pinned

        try:
            scoped = outcome()
        except BadInput:
            return super().send(word, case, about)
        with patch.object(Scope, "_changes_everything", lambda scope: True):
            assert outcome() == scoped
        return super().send(word, case, about)


@pytest.mark.slow
def test_random_shifts_oversell_no_seat_lose_no_booking_keep_promises_and_stay_the_best():
    seen = seen_over(ShiftCheckedWhole, SEEDS)
    words = {"accept", "decline", "refund", "handled", "ready", "at", "needs", "split", "room"}
    assert seen.keys() >= words | {"override", "lagging", "ticketed", "refused", "went back", "bettered", "moved"}
