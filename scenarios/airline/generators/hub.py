"""hub-bank: storms make an afternoon bank reach Chicago late, and its passengers miss their onward flights. One
flight is diverted to Milwaukee, and one to the coast is hours late."""

import random
from collections.abc import Iterator
from datetime import date
from typing import Any

from scenarios.airline.domain.case import Booking, Case, Flight, Hotel, Network, Terms
from scenarios.airline.generators.parts import Day, booking_on, party_sizes, scatter, with_references
from scenarios.airline.rulebooks.rulebook import built_in

CHICAGO = Day("ORD", date(2026, 7, 9))
MISCONNECTED, DIVERTED, DELAYED = 120, 12, 10  # Passengers.
FAMILIES = (1, 2, 2, 3, 3, 4, 4)
SHARE_WITH_A_RETURN = 0.4
# Times are on Chicago's clock. The departure of each flight in the bank, and its minutes in the air:
INBOUND = {"BOS": ("12:05", 160), "LGA": ("12:30", 145), "PIT": ("13:35", 90)}
# For each coast city: the departure that is missed, and the later nonstops.
ONWARD = {"SEA": ("16:00", ("18:40", "21:10", "31:00")), "SFO": ("16:10", ("19:00", "21:30", "31:30"))}
NONSTOP_MINUTES = 270
# For each second hub: the one flight there, which both cities' passengers share, and the flights on from it.
DETOURS = {"DEN": (("18:20", 155), ("21:50", 160)), "MSP": (("19:10", 90), ("21:40", 220))}
GROUND = {"MKE": {"ORD": 110}, "ORD": {"MKE": 110}, "OAK": {"SFO": 50}, "SFO": {"OAK": 50}}
# Three days later, by way of Chicago.
LEAVES_THE_COAST, LEAVES_FOR_HOME = "82:00", "87:30"


def hub_bank(seed: int) -> Case:
    rng = random.Random(f"hub-bank {seed}")
    inbound = [
        CHICAGO.flight(f"TM2{number}0", f"{origin}-ORD", leaves, minutes, delay=rng.randrange(70, 135, 5))
        for number, (origin, (leaves, minutes)) in enumerate(INBOUND.items())
    ]
    missed = [_to_coast(f"TM3{number}0", city, leaves) for number, (city, (leaves, _)) in enumerate(ONWARD.items())]
    diverted = CHICAGO.flight("TM230", "DCA-ORD", "12:50", 120, diverted_to="MKE", delay=rng.randrange(20, 60, 5))
    delayed = _to_coast("TM314", "SFO", "17:20", delay=rng.randrange(240, 330, 10))
    homeward = _homeward()
    # On a quiet evening there are seats to spare and nobody has a deadline. On a busy one, neither holds.
    is_quiet = seed % 2 == 1
    seats = round(MISCONNECTED * (rng.uniform(1.4, 2.0) if is_quiet else rng.uniform(0.8, 1.1)))
    alternatives = list(_alternatives(rng, seats))
    bookings = [
        *_misconnected(rng, inbound, missed, homeward, hurried=0 if is_quiet else rng.randint(4, 7)),
        *(booking_on(rng, [diverted], size) for size in party_sizes(rng, DIVERTED // 2)),
        *(booking_on(rng, [diverted, rng.choice(missed)], size) for size in party_sizes(rng, DIVERTED // 2)),
        *(booking_on(rng, [delayed], size) for size in party_sizes(rng, DELAYED)),
    ]
    return Case(
        terms=Terms("hub-bank", CHICAGO.at("15:50"), max_delay=18 * 60, hotel_budget=4_000_00),
        rulebook=built_in("us"),
        flights=(*inbound, diverted, *missed, delayed, *alternatives, *homeward.values()),
        bookings=with_references(rng, bookings),
        hotels=(Hotel("Lakeside", "ORD", 14, 149_00), Hotel("Runway Inn", "ORD", 12, 109_00)),
        network=Network(ground=GROUND),
    )


def _two_cabins(seats: int) -> tuple[int, ...]:
    return 0, seats // 8, 0, seats - seats // 8


def _to_coast(name: str, city: str, leaves: str, seats: int = 0, **more: Any) -> Flight:
    return CHICAGO.flight(name, f"ORD-{city}", leaves, NONSTOP_MINUTES, free=_two_cabins(seats), **more)


def _homeward() -> dict[str, Flight]:
    """The flights of the returns, on which nothing is wrong, by their end that is not Chicago."""
    from_coast = {
        city: CHICAGO.flight(f"TM3{number}9", f"{city}-ORD", LEAVES_THE_COAST, NONSTOP_MINUTES)
        for number, city in enumerate(ONWARD)
    }
    return from_coast | {
        home: CHICAGO.flight(f"TM2{number}9", f"ORD-{home}", LEAVES_FOR_HOME, minutes)
        for number, (home, (_, minutes)) in enumerate(INBOUND.items())
    }


def _alternatives(rng: random.Random, seats: int) -> Iterator[Flight]:
    """`seats` are all those out of Chicago."""
    shares = iter(scatter(rng, seats, [5] * 10))
    for number, (city, (_, later)) in enumerate(ONWARD.items()):
        for index, leaves in enumerate(later, 1):
            yield _to_coast(f"TM3{number}{index}", city, leaves, next(shares))
    for number, (hub, (there, onward)) in enumerate(DETOURS.items()):
        shared = next(shares)
        yield CHICAGO.flight(f"TM4{number}0", f"ORD-{hub}", *there, free=_two_cabins(shared))
        for index, city in enumerate(ONWARD, 1):
            room = rng.randint(shared // 2, shared)
            yield CHICAGO.flight(f"TM4{number}{index}", f"{hub}-{city}", *onward, free=_two_cabins(room))
    yield _to_coast("TM320", "OAK", "19:40", next(shares))
    yield _to_coast("XX730", "SEA", "20:00", next(shares), seat_cost=rng.randrange(200, 450, 50))  # A partner's.


def _misconnected(
    rng: random.Random, inbound: list[Flight], missed: list[Flight], homeward: dict[str, Flight], hurried: int
) -> list[Booking]:
    def booking(passengers: int, **needs: Any) -> Booking:
        flights = [rng.choice(inbound), rng.choice(missed)]
        if rng.random() < SHARE_WITH_A_RETURN:
            flights += [homeward[flights[1].destination], homeward[flights[0].origin]]
        return booking_on(rng, flights, passengers, rng.choice("JYYYYYYYYY"), **needs)

    protected = [
        *(booking(1, is_minor=True) for _ in range(rng.randint(0, 1))),
        *(booking(rng.choice((1, 2)), is_assisted=True) for _ in range(rng.randint(1, 2))),
        *(booking(4, deadline=CHICAGO.at("23:30") + rng.randrange(0, 180, 5)) for _ in range(hurried)),
    ]
    others = party_sizes(rng, MISCONNECTED - sum(each.passengers for each in protected), FAMILIES)
    return protected + [booking(size) for size in others]
