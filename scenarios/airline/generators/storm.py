"""storm-dfw: an evening flight from Dallas to Denver is cancelled, with 180 passengers for 139 legal seats."""

import random
from datetime import date
from functools import partial

from scenarios.airline.domain.case import Booking, Case, Flight, Gate, Hotel, Terms
from scenarios.airline.generators.parts import Day, booking_on, party_sizes, scatter, with_references
from scenarios.airline.rulebooks.rulebook import built_in

DALLAS = Day("DFW", date(2026, 6, 18))
PASSENGERS, SEATS, CONNECTIONS = 180, 139, 12
ROUTE, NONSTOP_MINUTES, MINUTES_FOR_A_STOP = "DFW-DEN", 125, 100

# Id, departure, stops, and the fewest free seats that a seed may give it.
ALTERNATIVES = (
    ("TM1410", "18:50", 0, 3),
    ("TM1420", "20:05", 0, 8),
    ("TM1430", "20:30", 1, 8),
    ("TM1440", "22:20", 0, 10),
    ("TM1450", "23:35", 0, 10),
    ("TM1460", "30:10", 0, 10),
)


def storm_dfw(seed: int) -> Case:
    rng, at = random.Random(f"storm-dfw {seed}"), DALLAS.at
    seats = scatter(rng, SEATS, [least for *_, least in ALTERNATIVES])
    cancelled = DALLAS.flight("TM1400", ROUTE, "17:30", NONSTOP_MINUTES, status="cancelled")
    ferry = DALLAS.flight("TM9001", ROUTE, "21:45", NONSTOP_MINUTES, 60, status="extra")
    alternatives = (
        DALLAS.flight(name, ROUTE, leaves, NONSTOP_MINUTES + stops * MINUTES_FOR_A_STOP, free, stops=stops)
        for (name, leaves, stops, _), free in zip(ALTERNATIVES, seats, strict=True)
    )
    # Each has flown three segments since the morning, so Table B ends its duty before the ferry would land.
    crews = tuple(DALLAS.crew(f"C{number}", at("07:30") + 5 * rng.randrange(36), 3) for number in (1, 2, 3))
    return Case(
        terms=Terms("storm-dfw", at("17:15"), max_delay=14 * 60, hotel_budget=6_000_00),
        rulebook=built_in("us"),
        flights=(cancelled, ferry, *alternatives),
        bookings=with_references(rng, _bookings(rng, cancelled)),
        crews=crews,
        gates=tuple(Gate(name, "DFW", at("20:30"), at("23:59")) for name in ("C14", "C16")),
        hotels=(Hotel("Airport North", "DFW", 25, 129_00), Hotel("Terminal Tower", "DFW", 30, 189_00)),
    )


def _bookings(rng: random.Random, cancelled: Flight) -> list[Booking]:
    booking = partial(booking_on, rng, [cancelled])
    protected = [
        booking(is_medical=True, deadline=DALLAS.at("21:00") + rng.randrange(0, 60, 5)),
        booking(is_minor=True),
        booking(rng.choice((1, 2)), is_assisted=True),
        *(
            booking(size, deadline=DALLAS.at("22:10") + rng.randrange(0, 150, 5))
            for size in party_sizes(rng, CONNECTIONS, (1, 1, 2))
        ),
    ]
    others = party_sizes(rng, PASSENGERS - sum(each.passengers for each in protected))
    return protected + [booking(size, max_delay=rng.choice((None, None, None, 5 * 60, 8 * 60))) for size in others]
