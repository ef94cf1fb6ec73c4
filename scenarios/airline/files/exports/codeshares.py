"""A codeshare is another number for a flight, and shares its seats and its status."""

from collections import defaultdict
from collections.abc import Sequence

from scenarios.airline.files.directory import Directory, Leg, designator, flight_number
from scenarios.airline.files.faults import quote
from scenarios.airline.files.spelling import visible
from scenarios.airline.files.table import Table
from scenarios.airline.files.twins import twin_rows

_SAME_DEPARTURE = 6 * 60  # A partner's timetable can lag behind a retiming.


def drop_codeshares(table: Table, legs: Sequence[Leg]) -> tuple[list[int], dict[str, list[int]]]:
    """Gives the rows that stay in the table, and for each codeshare number, the new places of those that fly it."""
    operators = _by_column(table, legs)
    for twins in twin_rows(legs) if table.layout.source.twins == "codeshares" else ():
        if undeclared := [row for row in twins if row not in operators]:
            lowest = min(undeclared, key=lambda row: (designator(legs[row].number) or ("", "99999"))[1].zfill(5))
            operators |= {row: lowest for row in undeclared if row != lowest}
    sold_as = defaultdict(list)
    for row, operator in list(operators.items()):
        if operator in operators:
            cause = f"{quote(legs[operator].number)} is a codeshare too"
            table.fault(row, "operated_as", cause, "Name the flight that operates them both.")
            del operators[row]
    rows = [row for row in range(len(legs)) if row not in operators]
    places = {row: place for place, row in enumerate(rows)}
    for row, operator in operators.items():
        if operator in places:
            sold_as[flight_number(legs[row].number)].append(places[operator])
    shared = (f"{legs[row].number} is {legs[operator].number}" for row, operator in operators.items())
    table.assume("a codeshare has the seats and status of the flight that operates it", dict.fromkeys(shared))
    table.keep(rows)
    return rows, {number: sorted(set(flown)) for number, flown in sold_as.items()}


def _by_column(table: Table, legs: Sequence[Leg]) -> dict[int, int]:
    """The operating row of each row that names one."""
    directory = Directory({f"#{row}": leg for row, leg in enumerate(legs)})
    operators = {}
    for row, (cell, leg) in enumerate(zip(table.cells("operated_as"), legs, strict=True)):
        if not (name := visible(cell)) or flight_number(name) == flight_number(leg.number) or not leg.departure:
            continue
        rows = [int(found[1:]) for found in directory.named(name)]
        near = [
            (gap, other)
            for other in rows
            if legs[other][:2] == leg[:2]
            and (gap := abs((legs[other].departure or leg.departure).minute - leg.departure.minute)) <= _SAME_DEPARTURE
        ]
        if others := [each for each in near if each[1] != row]:
            operators[row] = min(others)[1]
        elif not near and "operated_as" not in table.invented:
            cause = f"the file has no flight {quote(name)} from {leg.origin} to {leg.destination} at that time"
            table.fault(row, "operated_as", cause, "Add the operating flight, or empty this cell.")
    return operators
