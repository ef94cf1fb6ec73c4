"""Seeded days of snapshots, overrides and verdicts, in any order, against an oracle."""

from collections import Counter
from random import Random

import pytest
from msgspec.structs import replace

from scenarios.airline.domain.case import CABINS
from scenarios.airline.domain.parties import booking_of
from scenarios.airline.ledger import names
from tests.scenarios.airline.brute_force import AIRPORTS, is_better, legal_routes, random_case
from tests.scenarios.airline.cases import Steered, changed, random_case_with_hotels, seen_over
from tests.scenarios.airline.oracle import Oracle

SEEDS = (*range(14), 27, 34, 41, 95, 310, 343)


class Day:
    def __init__(self, seed):
        self.random, self.snapshot = Random(f"day {seed}"), random_case_with_hotels(seed)
        self.run = Steered(self.snapshot, keep_open=True, require_approval=seed % 2 == 0)
        self.oracle, self.seen = Oracle(), Counter()
        self.decided, self.kept_off = set(), set()
        self.settle()
        for _ in range(6):
            self.random.choice((self.update, self.update, self.update, self.override))()
        assert self.run.send("close") is None
        assert self.run.verified().is_closed

    def settle(self):
        while drafts := self.run.drafts:
            verdicts = {draft: self.random.choice(("approve", "reject")) for draft in drafts}
            for draft, verdict in verdicts.items():
                self.seen[verdict] += 1
                assert self.run.send(verdict, draft) is None
            for draft, verdict in verdicts.items():
                for referral in (each for each in drafts[draft] if each.favoured):
                    name = self.run.name(referral.favoured)
                    if "reject" not in verdicts.values():
                        self.decided.add(name)
                    elif verdict == "reject" and name not in self.decided:
                        self.kept_off.add((name, names.seat_named(referral.resources[0])[0]))
        self.oracle.check(self.run, self.snapshot)
        travels, parties = self.run.travels, self.run.state.holdings.world.parties
        for name, flight in self.kept_off:
            is_ours = name in travels and parties[self.run.party(name)].status == "open"
            assert (
                not is_ours or flight not in dict(travels[name].journey or ()) or parties[self.run.party(name)].trip.own
            )

    def update(self):
        before, old, extras = self.run.travels, self.snapshot, self.run.extras
        news = (
            self.later,
            self.cancel,
            self.delay,
            self.resell,
            self.book,
            self.vanish,
            self.ticket,
            self.restaff,
            self.divert,
        )
        for tell in self.random.choices(news, (4, 2, 2, 2, 4, 1, 2, 1, 1), k=self.random.randint(1, 3)):
            self.snapshot = tell(self.snapshot) or self.snapshot
        length = len(self.run.log)
        assert "earlier" in self.run.update(replace(self.snapshot, terms=replace(old.terms, now=old.terms.now - 1)))
        assert len(self.run.log) == length
        assert self.run.update(self.snapshot, f"at {length}", may_remove=True) is None
        # A person's decision lasts as long as the journey works, and this oracle is sure of that only when it is.
        working = {name for name in before if self.still_works(name, before[name], old, extras)}
        decided = self.decided = self.decided & working
        self.decided = decided | {self.run.name(party) for party in self.run.state.holdings.pinned if ":" not in party}
        decided = set(decided)
        self.settle()
        self.check_promises(before, working, decided)
        self.check_flown(before, old)
        log, plan = self.run.log, (self.run.travels, self.run.rooms, self.run.extras)
        assert self.run.update(self.snapshot, f"at {length}") is None
        assert self.run.log == log
        if self.random.random() < 0.3 and not self.has_mended_booking():
            assert self.run.update(self.snapshot) is None
            assert (self.run.travels, self.run.rooms, self.run.extras) == plan

    def has_mended_booking(self):
        """A party whose old flights work again goes back to them, one update after it loses its planned ones."""
        holdings = self.run.state.holdings
        return any(
            not self.is_broken(self.run.name(party)) for party in holdings.world.trips if party not in holdings.held
        )

    def override(self):
        world, before = self.run.state.holdings.world, self.run.travels
        if not world.trips:
            return
        party = self.random.choice(list(world.trips))
        routes = [
            *(route.legs for route in legal_routes(world.timetable, world.trips[party])),
            (self.random.choice(self.snapshot.flights),),
        ]
        name, flights = self.run.name(party), [leg.id for leg in self.random.choice(routes)]
        log = self.run.log
        if self.run.override(name if "." in name else f"{name}.1", " ".join(flights)):
            self.seen["refused override"] += 1
            assert self.run.log == log
            return
        self.seen["override"] += 1
        decided = self.decided - {name}
        self.decided.add(name)
        self.kept_off = {pair for pair in self.kept_off if pair[0] != name}
        self.settle()
        after = self.run.travels
        assert [leg for leg, _ in after[name].journey] == flights
        assert all(after[other] == before[other] for other in decided if other in before)
        assert all(after[other].flown == before[other].flown for other in before)

    def still_works(self, name, travel, old, extras):
        """Whether nothing that the journey depends on is different in the new snapshot."""

        def inputs(snapshot):
            booking = next((each for each in snapshot.bookings if each.id == booking_of(name)), None)
            used = {*dict(travel.whole), *(booking.flights if booking else ())}
            on_board = [each for each in snapshot.bookings if used.intersection(each.flights) - {"X1", "X2"}]
            staff = (snapshot.crews, [f for f in snapshot.flights if f.id in extras]) if used & extras.keys() else ()
            return booking, [each for each in snapshot.flights if each.id in used], on_board, staff

        # Seats that another party's old booking gave up are taken back when that booking works again.
        shares_seats = any(
            set(each.flights) & dict(travel.journey or ()).keys() and each.id != name for each in self.snapshot.bookings
        )
        # A trip stands only while the one before it does, and a late party may always be offered better.
        party = self.run.state.holdings.world.parties.get(self.run.party(name))
        if party is None or "." in name or party.cause == "late":
            return False
        return travel.journey and inputs(old) == inputs(self.snapshot) and not shares_seats

    def check_promises(self, before, working, decided):
        state, after = self.run.state, self.run.travels
        episode, world = state.record.episodes[-1], state.holdings.world
        for name in (name for name in working if after[name].whole != before[name].whole):
            assert name not in decided
            party = self.run.party(name)
            old, new = (world.itinerary(party, each.get(party)).route for each in (world.promised, state.holdings.held))
            if old and new and is_better(new, old, world.parties[party].trip):
                self.seen["bettered"] += 1
                continue
            self.seen["moved"] += 1
            if not any(not verdict.is_approved for verdict in episode.verdicts):
                assert party not in episode.amendment.allocation.revoke
                rulings = [ruling.allocation for entry, ruling in state.record.rulings if entry.seq > episode.seq]
                assert any(party in each.subjects or "extra:" in "".join(each.subjects) for each in rulings)
                # Someone protected is served who was not on the journeys that were promised.
                assert any(
                    state.holdings.cost(other)[:5]
                    < world.cost(other, world.promised.get(other) or world.fallbacks.get(other))[:5]
                    for other in world.trips
                )

    def check_flown(self, before, old):
        flights, now, after = self.oracle.flights, self.snapshot.terms.now, self.run.travels
        had_left = {flight.id for flight in old.flights if flight.departs < old.terms.now}
        for name in before.keys() & after.keys():
            whole = before[name].whole
            kept = [leg for leg in whole if leg[0] in had_left]
            assert list(after[name].whole[: len(kept)]) == kept
            self.seen["flown"] += bool(kept)
            is_rebooked = self.oracle.bookings[booking_of(name)] not in old.bookings
            has_left = [leg for leg in after[name].whole if flights[leg[0]].departs < now]
            assert is_rebooked or has_left == list(whole[: len(has_left)]) or not self.is_broken(name)

    def is_broken(self, name):
        legs = self.oracle.legs(self.run.state.holdings.world.parties[self.run.party(name)].booked)
        return any(leg.status in ("cancelled", "diverted") for leg in legs)

    def to_leave(self, snapshot):
        now = self.run.state.holdings.world.terms.now
        return [each for each in snapshot.flights if each.departs >= now and each.takes_passengers]

    def later(self, snapshot):
        return replace(
            snapshot, terms=replace(snapshot.terms, now=snapshot.terms.now + self.random.choice((20, 50, 110)))
        )

    def cancel(self, snapshot):
        if flights := self.to_leave(snapshot):
            return changed(snapshot, **{self.random.choice(flights).id: {"status": "cancelled"}})
        return None

    def delay(self, snapshot):
        if flights := self.to_leave(snapshot):
            flight = self.random.choice(flights)
            return changed(snapshot, **{flight.id: {"delay": flight.delay + self.random.choice((15, 60, 200))}})
        return None

    def divert(self, snapshot):
        now = self.run.state.holdings.world.terms.now
        if aloft := [
            each for each in snapshot.flights if each.status == "scheduled" and each.departs < now < each.arrives
        ]:
            flight = self.random.choice(aloft)
            elsewhere = self.random.choice([airport for airport in AIRPORTS if airport != flight.destination])
            return changed(snapshot, **{flight.id: {"status": "diverted", "diverted_to": elsewhere}})
        return None

    def resell(self, snapshot):
        flight = self.random.choice(snapshot.flights)
        return changed(
            snapshot, **{flight.id: {"free": (*flight.free[:3], flight.free[3] + self.random.randint(-3, 3))}}
        )

    def book(self, snapshot):
        self.seen["booked"] += 1
        model = random_case(self.random.randrange(10**6)).bookings[0]
        needs = self.random.choice(({}, {"is_medical": True}, {"is_medical": True, "passengers": 1}))
        return changed(snapshot, replace(model, id=f"NEW{self.seen['booked']}", **needs))

    def vanish(self, snapshot):
        return changed(snapshot, without=[self.random.choice(snapshot.bookings).id])

    def restaff(self, snapshot):
        extras = [each.id for each in self.to_leave(snapshot) if each.status == "extra"]
        if extras and self.random.random() < 0.5:
            return changed(snapshot, **{self.random.choice(extras): {"status": "scheduled"}})
        return changed(snapshot, without=[self.random.choice(("C0", "C1"))])

    def ticket(self, snapshot):
        """The airline's system books a party on its planned journey."""
        world, travels, bookings = self.run.state.holdings.world, self.run.travels, {b.id: b for b in snapshot.bookings}
        planned = [
            (party, name)
            for party in world.trips
            if travels[name := self.run.name(party)].journey
            and bookings.get(booking_of(name)) == self.oracle.bookings[booking_of(name)]
        ]
        if not planned:
            return None
        self.seen["ticketed"] += 1
        party, name = self.random.choice(planned)
        booking, booked, whole = bookings[booking_of(name)], world.parties[party].booked, travels[name].whole
        old, start = list(zip(booking.flights, booking.cabins, strict=True)), booking.flights.index(booked[0])
        kept = [seat for seat in old[start : start + world.parties[party].kept] if seat not in whole]
        new = [*old[:start], *kept, *whole, *old[start + len(booked) :]]
        for sign, seats in ((1, old), (-1, new)):
            for name, cabin in seats:
                free = list(next(each.free for each in snapshot.flights if each.id == name))
                free[CABINS.index(cabin)] += sign * booking.passengers
                snapshot = changed(snapshot, **{name: {"free": tuple(free)}})
        legs, cabins = zip(*new, strict=True)
        return changed(snapshot, **{booking.id: {"flights": legs, "cabins": cabins}})


@pytest.mark.slow
def test_every_promise_of_an_open_run_holds_on_random_days():
    seen = seen_over(Day, SEEDS)
    assert seen.keys() >= {
        "approve",
        "reject",
        "override",
        "refused override",
        "moved",
        "bettered",
        "flown",
        "ticketed",
    }
