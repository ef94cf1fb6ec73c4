"""Two rows for one aircraft would offer its seats twice, and cancel only half of it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations

from scenarios.airline.domain.case import Flight
from scenarios.airline.files.directory import DATED_ID, Leg, designator
from scenarios.airline.files.table import Table

_MOST_COMPARED = 20


def twin_rows(legs: Iterable[Leg]) -> list[list[int]]:
    """The rows that have the same airports and times."""
    rows = defaultdict(list)
    for row, leg in enumerate(legs):
        rows[leg[:4]].append(row)
    return [twins for key, twins in rows.items() if len(twins) > 1 and None not in key]


def check_twins(table: Table, flights: Sequence[Flight], legs: Sequence[Leg]) -> None:
    """Rival airlines do fly at the same minute, so it takes more than the times to refuse a pair."""
    if not flights or table.layout.source.twins or not (groups := twin_rows(legs)):
        return
    numbers = [
        designator(dated["number"] if (dated := DATED_ID.fullmatch(leg.number)) else leg.number) or ("", "")
        for leg in legs
    ]

    def may_be_one(first: int, second: int) -> bool:
        (airline, digits), (other_airline, other_digits) = numbers[first], numbers[second]
        one, other = flights[first], flights[second]
        # F11 and F21 are more likely a list's ids than two airlines' flights.
        is_same_airline = airline and airline.rstrip("0123456789") == other_airline.rstrip("0123456789")
        is_numbered = digits and other_digits and max(len(legs[first].number), len(legs[second].number)) >= 4
        is_alike = (one.seat_cost, one.stops) == (other.seat_cost, other.stops) and "extra" not in (
            one.status,
            other.status,
        )
        return bool(is_numbered and is_alike and not is_same_airline)

    pairs = [pair for rows in groups for pair in combinations(rows[:_MOST_COMPARED], 2) if may_be_one(*pair)]
    flown = Counter(airline for airline, _ in numbers)
    twinned = Counter(numbers[row][0] for row in {row for pair in pairs for row in pair})

    def only_markets(row: int) -> bool:
        airline, digits = numbers[row]
        return bool(airline) and len(digits) >= 4 and 2 * twinned[airline] >= flown[airline]

    for first, second in pairs if "operated_as" not in table.columns or "operated_as" in table.invented else ():
        one, other = flights[first], flights[second]
        if one.free == other.free or only_markets(first) or only_markets(second):
            cause = f"{other.id} has the airports and times of {one.id} on line {table.lines[first]}, like a codeshare"
            suggestion = (
                "Name the operating flight in a column operated_as. Or say in case.toml, under [flights], "
                'twins = "codeshares" (the lowest number operates) or twins = "separate".'
            )
            table.fault(second, "flight", cause, suggestion)
    named = (f"{flights[first].id} and {flights[second].id}" for first, second in pairs)
    table.assume("flights with the same airports and times are separate aircraft, and no codeshare", named)
