"""Cases written by hand in a line or two, and a run that a test steers by booking reference."""

import csv
from collections import Counter
from itertools import count
from random import Random

import msgspec
from msgspec.structs import replace

from scenarios.airline.domain.case import DAY, Booking, Case, Crew, Flight, Gate, Hotel, Network, Terms
from scenarios.airline.domain.clock import local_time
from scenarios.airline.domain.parties import booking_of, party_name, trip_number
from scenarios.airline.ledger import names
from scenarios.airline.ledger.facts import pseudonyms
from scenarios.airline.rulebooks.rulebook import built_in
from scenarios.airline.scenario import Airline
from scenarios.airline.updates.news import BookingWord, FlightWord, News, Order, WholeCase
from society.scenario.procedure import Request
from society.scenario.verifier import verify_log
from tarmac.airline.roster import Roster
from tarmac.outputs.presenter import render
from tarmac.runs.references import kept_references
from tests.scenarios.airline.brute_force import random_case
from tests.society.transcript import Scripted
from tests.support import KEYS, Negotiated


def at(time):
    """Hours past 23 are on the next day. Every clock here is UTC."""
    hours, minutes = time.split(":")
    return 20_000 * DAY + 60 * int(hours) + int(minutes)


def flight(name, departs, seats=0, route="AAA-DDD", status="scheduled", delay=0, **more):
    """An hour long. `departs` is as scheduled."""
    leaves = at(departs) + delay
    return Flight(name, *route.split("-"), leaves, leaves + 60, 0, 0, (0, 0, 0, seats), status, delay, **more)


def booking(name, passengers=1, flights="X", deadline=None, **needs):
    legs = tuple(flights.split())
    return Booking(name, legs, ("Y",) * len(legs), passengers, deadline=deadline and at(deadline), **needs)


def crew(name, report="12:00"):
    return Crew(name, "AAA", at(report), 0)


def gate(name, free_from="12:00"):
    return Gate(name, "AAA", at(free_from), at("23:59"))


def case(*parts, rulebook=None, ground=(), **terms):
    """It is 12:00, and flight X from AAA to DDD at 13:00 is cancelled. `ground` links take an hour."""
    parts = (flight("X", "13:00", status="cancelled"), *parts)
    tables = (tuple(part for part in parts if isinstance(part, kind)) for kind in (Flight, Booking, Crew, Gate, Hotel))
    links = {}
    for first, second in (pair[::way] for pair in (link.split("-") for link in ground) for way in (1, -1)):
        links.setdefault(first, {})[second] = 60
    return Case(Terms("by-hand", at("12:00"), **terms), rulebook or built_in("us"), *tables, Network(ground=links))


def changed(case, *added, now=None, without=(), **changes):
    """A later snapshot. `changes` gives new fields by id, and a flight's `delay` moves its times."""

    def edit(part):
        fields = changes.get(part.id, {})
        if "delay" in fields:
            slip = fields["delay"] - part.delay
            fields = fields | {"departs": part.departs + slip, "arrives": part.arrives + slip}
        return replace(part, **fields)

    kinds = {"flights": Flight, "bookings": Booking, "crews": Crew, "gates": Gate, "hotels": Hotel}
    tables = {
        table: tuple(
            edit(part) for part in (*getattr(case, table), *added) if isinstance(part, kind) and part.id not in without
        )
        for table, kind in kinds.items()
    }
    return replace(case, terms=replace(case.terms, now=at(now)) if now else case.terms, **tables)


def random_case_with_hotels(seed):
    random, base = Random(f"hotels {seed}"), random_case(seed)
    hotels = tuple(
        Hotel(
            f"H{number}", random.choice(("AAA", "AAA", "BBB")), random.randint(0, 3), random.choice((0, 90_00, 150_00))
        )
        for number in range(random.randint(1, 3))
    )
    terms = replace(base.terms, hotel_budget=random.choice((None, 0, 200_00, 400_00)))
    return replace(base, terms=terms, hotels=hotels)


def seen_over(play, seeds):
    """What happened in all these random plays. A failure names its seed."""
    seen = Counter()
    for seed in seeds:
        try:
            seen += play(seed).seen
        except AssertionError as failure:
            failure.add_note(f"{play.__name__}({seed})")
            raise
    return seen


class Steered(Negotiated):
    def __init__(self, case, **settings):
        super().__init__(case, **settings)
        self._opened, self._numbers = case.terms.now, count()
        self.references = {party: reference for reference, party in self.pseudonyms.items()}

    def party(self, reference):
        """`REF.2` is the second trip of the booking REF."""
        reference, number = booking_of(reference), trip_number(reference)
        pseudonym = pseudonyms([reference], self._opened, self.runner.keys)[reference]
        self.references[pseudonym] = reference
        return party_name(pseudonym, number)

    def name(self, party):
        return party and party_name(self.references[booking_of(party)], trip_number(party))

    def send(self, kind, payload=None, request_id=None):
        """Why the request was refused, if it was."""
        request_id = request_id or str(next(self._numbers))
        self.runner.store.submit(
            self.id, Request(request_id, kind, "desk", "", msgspec.Raw(msgspec.json.encode(payload)))
        )
        self.runner.finish(self.id)
        return self.runner.store.fate(self.id, request_id)[1]

    def tell(self, word, request_id=None, force=False):
        refusal = self.send("override" if isinstance(word, Order) else "update", News(word, force), request_id)
        self.references |= kept_references(self.runner.store, self.id)
        return refusal

    def update(self, snapshot, request_id=None, force=False, may_remove=False):
        for each in snapshot.bookings:
            self.party(each.id)
        return self.tell(WholeCase(snapshot, may_remove=may_remove), request_id, force)

    def flight(self, name, now=None, force=False, **word):
        return self.tell(FlightWord(name, now=local_time(at(now), 0) if now else "", **word), force=force)

    def booking(self, reference, now=None, ready=None, **word):
        times = {name: local_time(at(time), 0) for name, time in {"now": now, "ready": ready}.items() if time}
        return self.tell(BookingWord(reference, **times, **word))

    def override(self, reference, flights):
        trip = trip_number(reference) if "." in reference else None
        return self.tell(Order(booking_of(reference), tuple(flights.split()), trip=trip))

    @property
    def drafts(self):
        stop = self.runner.store.run(self.id).stop
        return stop.drafts if stop else {}

    def in_words(self, referrals):
        return [(each.rule, self.name(each.passed_over), self.name(each.favoured)) for each in referrals]

    @property
    def asks(self):
        return self.in_words(referral for referrals in self.drafts.values() for referral in referrals)

    def decide(self, kind):
        """Gives one verdict on all the rulings that wait."""
        assert self.drafts
        for draft in list(self.drafts):
            assert self.send(kind, draft) is None

    @property
    def travels(self):
        holdings = self.state.holdings
        world = holdings.world
        return {self.name(party): world.outcome(party, holdings.held.get(party)) for party in world.parties}

    @property
    def plan(self):
        return {
            name: " ".join([*(leg for leg, _ in travel.whole), *["ground"] * (travel.journey == ())])
            for name, travel in self.travels.items()
        }

    @property
    def causes(self):
        return {self.name(name): party.cause for name, party in self.state.holdings.world.parties.items()}

    def _claims(self, kind):
        return [(names.bare(each.subject), each) for each in self.state.holdings.held.values() if each.kind == kind]

    @property
    def rooms(self):
        """The hotel of each party that has rooms on a night to come, the first if it has several."""
        return {party: hotel for party, _, hotel in reversed(self.rooms_by_night)}

    @property
    def rooms_by_night(self):
        held = (names.room_of(claim) for _, claim in self._claims(names.ROOM))
        return sorted((self.name(party), night, hotel) for party, night, hotel in held)

    @property
    def extras(self):
        return {name: (names.wanted(c, "crew"), names.wanted(c, "gate")) for name, c in self._claims(names.EXTRA)}

    def verified(self):
        return verify_log(self.log, KEYS.public, allow_open=True)

    @property
    def reasons(self):
        """What changes.csv says of the latest amendment."""
        lines = render(self.verified(), Roster(self.references)).files["changes.csv"].decode().splitlines()
        latest = str(len(self.state.record.episodes) - 1)
        rows = (row for row in csv.DictReader(lines) if row["amendment"] == latest)
        return {party_name(row["booking"], int(row["trip"])): row["reason"] for row in rows}


class Seating(Airline):
    """Other desks in place of some of the five. Each is made from the world and its name."""

    def __init__(self, others):
        self.others = others

    def desks(self, world, context):
        desks = super().desks(world, context)
        return [self.others[desk.name](world, desk.name) if desk.name in self.others else desk for desk in desks]


def before_the_sweep(case, silent=None):
    run = Steered(case, scenario=Seating({silent: lambda world, name: Scripted(name)}), finish=False)
    while (step := run.runner.store.run(run.id).next_step).name != "sweep":
        run.runner.take(step)
    return run
