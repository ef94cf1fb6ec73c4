"""crew-evening: four flights from Frankfurt are cancelled, and their four extras share two or three crews and two
gates. Tomorrow's flight back from Madrid is cancelled too, and one to Rome is oversold. EU 261 applies."""

import random
from datetime import date
from functools import partial

from scenarios.airline.domain.case import Booking, Case, Flight, Gate, Hotel, Terms
from scenarios.airline.generators.parts import Day, booking_on, party_sizes, scatter, with_references
from scenarios.airline.rulebooks.rulebook import built_in

FRANKFURT = Day("FRA", date(2026, 9, 11))
PASSENGERS = 150  # On the four cancelled flights.
# For each city: minutes in the air, and when its cancelled flight, its last scheduled one and its extra leave.
CITIES = {
    "MAD": (160, "17:40", "19:30", "21:00"),
    "ARN": (130, "17:50", "19:45", "21:15"),
    "FCO": (110, "18:00", "20:10", "21:45"),
    "WAW": (100, "18:10", "20:20", "22:15"),
}
SHARE_WITH_A_RETURN = 0.25  # Of Madrid's parties with no needs.


def crew_evening(seed: int) -> Case:
    rng, at = random.Random(f"crew-evening {seed}"), FRANKFURT.at
    back = partial(FRANKFURT.flight, route="MAD-FRA", minutes=CITIES["MAD"][0])
    lost_return = back("TM505", leaves="41:00", status="cancelled")
    flights, bookings = [], []
    loads = scatter(rng, PASSENGERS, [25] * len(CITIES))
    for number, (city, load) in enumerate(zip(CITIES, loads, strict=True)):
        minutes, cancelled, last, extra = CITIES[city]
        there = partial(FRANKFURT.flight, route=f"FRA-{city}", minutes=minutes)
        flights += [
            lost := there(f"TM5{number}0", leaves=cancelled, status="cancelled"),
            tonight := there(f"TM5{number}1", leaves=last, economy=rng.randint(1, 3)),
            there(f"TM9{number}0", leaves=extra, economy=rng.randrange(25, 50, 5), status="extra"),
            there(f"TM5{number}2", leaves="31:00", economy=rng.randint(0, 14)),
        ]
        bookings += _bookings(rng, lost, tonight, load, lost_return if city == lost_return.origin else None)
    # On their third segment, so Table B gives each 13 hours: their duty ends between 23:00 and 00:55.
    crews = tuple(
        FRANKFURT.crew(f"C{number}", at("10:00") + rng.randrange(0, 120, 5), 2)
        for number in range(1, rng.choice((2, 2, 3)) + 1)
    )
    gates = (
        Gate("A20", "FRA", at("20:00") + rng.randrange(0, 30, 5), at("22:30")),
        Gate("A24", "FRA", at("20:20") + rng.randrange(0, 50, 5), at("21:45") + rng.randrange(0, 50, 5)),
    )
    flights += [
        lost_return,
        back("TM507", leaves="43:30", economy=rng.randint(6, 14)),
        oversold := FRANKFURT.flight("TM523", "FRA-FCO", "18:40", CITIES["FCO"][0], -rng.randint(2, 4)),
    ]
    bookings += [booking_on(rng, [oversold], size, is_volunteer=rng.random() < 0.2) for size in party_sizes(rng, 12)]
    return Case(
        terms=Terms("crew-evening", at("17:30"), max_delay=16 * 60, hotel_budget=5_000_00),
        rulebook=built_in("eu261"),
        flights=tuple(flights),
        bookings=with_references(rng, bookings),
        crews=crews,
        gates=gates,
        hotels=(Hotel("Am Flughafen", "FRA", 20, 119_00), Hotel("Mainufer", "FRA", 25, 159_00)),
    )


def _bookings(rng: random.Random, lost: Flight, tonight: Flight, passengers: int, back: Flight | None) -> list[Booking]:
    booking = partial(booking_on, rng, [lost])

    def some(most: int) -> range:
        return range(rng.randint(0, most))

    def tonight_only() -> int:
        """A deadline that the last scheduled flight meets, and that the extra may."""
        return tonight.arrives + rng.randrange(0, 180, 5)

    def one_way_or_return(size: int) -> Booking:
        if back and rng.random() < SHARE_WITH_A_RETURN:
            return booking_on(rng, [lost, back], size, max_delay=8 * 60)  # For one night away, tomorrow is too late.
        return booking(size)

    protected = [
        *(booking(is_medical=True, deadline=tonight_only()) for _ in some(2)),
        *(booking(is_minor=True, max_delay=8 * 60) for _ in some(2)),
        *(booking(rng.choice((1, 1, 2)), is_assisted=True, max_delay=rng.choice((None, 8 * 60))) for _ in some(2)),
        *(booking(rng.choice((1, 2)), deadline=tonight_only()) for _ in some(2)),
    ]
    others = party_sizes(rng, passengers - sum(each.passengers for each in protected))
    return protected + [one_way_or_return(size) for size in others]
