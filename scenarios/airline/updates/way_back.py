"""Whether a party's booked seats are still there for it, once its flights work again."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from scenarios.airline.domain.case import CABINS, Flight, Journey, Seat
from scenarios.airline.ledger import names
from society.ledger.claims import Claim


class Returning(NamedTuple):
    seats: Journey  # As booked.
    passengers: int
    claim: Claim | None  # What it gives up by going back.


def held_back(
    flights: Mapping[str, Flight], released: Counter[Seat], claims: Iterable[Claim], returning: Mapping[str, Returning]
) -> list[str]:
    """Those of `returning` whose seats are promised to others, or sold. The first in it has the best right."""
    short = Counter({seat: -count for seat, count in released.items()})
    for claim in claims:
        short.update(_seats(claim))
    going, staying = dict(returning), []

    def lacks(seat: Seat) -> bool:
        return short[seat] > flights[seat[0]].free[CABINS.index(seat[1])]

    # One that stays keeps its planned seats, which may be those that another would go back to.
    while any(lacks(seat) for each in going.values() for seat in each.seats):
        for name, each in reversed(list(going.items())):
            if any(map(lacks, each.seats)):
                staying.append(name)
                del going[name]
                short.subtract(dict.fromkeys(each.seats, each.passengers))
                short.update(_seats(each.claim) if each.claim else {})
    return staying


def _seats(claim: Claim) -> dict[Seat, int]:
    return {names.seat_named(resource): units for resource, units in claim.wants.items()}
