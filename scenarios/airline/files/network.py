"""airports.csv and ground.csv."""

from collections.abc import Mapping

from scenarios.airline.files import limits
from scenarios.airline.files.cells import airport_code, whole_number
from scenarios.airline.files.layout import Layout
from scenarios.airline.files.table import Table

AIRPORTS = Layout(
    "airports", ("airport", "min_connection_minutes"), {}, limits.RESOURCES, has_ids=False, has_common_name=True
)
GROUND = Layout("ground", ("from", "to", "minutes"), {}, limits.RESOURCES, has_ids=False, has_common_name=True)


def read_min_connections(table: Table) -> dict[str, int]:
    airports = table.read("airport", airport_code)
    minutes = table.read("min_connection_minutes", whole_number(0, limits.CONNECTION_MINUTES))
    for row, first_line in table.repeats(airports):
        table.fault(row, "airport", f"{airports[row]} is already on line {first_line}", "Give each airport one row.")
    return dict(sorted(table.build(lambda *row: row, airports, minutes)))


def read_ground(table: Table, before: Mapping[str, Mapping[str, int]] = {}) -> dict[str, dict[str, int]]:
    """Minutes from one airport to another. A row serves both ways unless the reverse has its own.

    The rows change the transfers of `before`, where a way back that took another time had a row of its own.
    """
    starts, ends = table.read("from", airport_code), table.read("to", airport_code)
    minutes = table.read("minutes", whole_number(1, limits.GROUND_MINUTES))
    for row, (start, end) in enumerate(zip(starts, ends, strict=True)):
        if start and start == end:
            suggestion = "Correct one of the two. The time to connect within an airport goes in airports.csv."
            table.fault(row, "to", f"the transfer starts and ends at {start}", suggestion)
    pairs = [(start, end) if start and end and start != end else None for start, end in zip(starts, ends, strict=True)]
    for row, first_line in table.repeats(pairs):
        cause = f"the transfer from {starts[row]} to {ends[row]} is already on line {first_line}"
        table.fault(row, "to", cause, "Give each direction one row at most.")

    stated: dict[tuple[str, str], int] = dict(table.build(lambda *row: row, pairs, minutes))
    old = {(start, end): time for start, times in before.items() for end, time in times.items()}
    back = {
        (end, start): time for (start, end), time in stated.items() if old.get((end, start)) == old.get((start, end))
    }
    ground: dict[str, dict[str, int]] = {}
    for (start, end), time in sorted((old | back | stated).items()):
        ground.setdefault(start, {})[end] = time
    return ground
