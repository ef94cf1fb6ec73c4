"""Checking that all the files of a case call each airport by one code."""

from collections.abc import Iterator, Mapping, Set
from contextlib import suppress

from scenarios.airline.domain.airports import find_airport
from scenarios.airline.files.cells import airport_code
from scenarios.airline.files.faults import BadCell
from scenarios.airline.files.spelling import near_miss
from scenarios.airline.files.table import Table

_COLUMNS = ("origin", "destination", "diverted_to", "airport", "from", "to")


def check_airports(tables: Mapping[str, Table], known: Set[str] = frozenset()) -> None:
    """A second code for an airport, or a misspelt one, would leave a row unused in silence.

    `known` are the airports of flights that are in the case but not in its tables.
    """
    uses = [
        (table, *use)
        for name, table in tables.items()
        if name not in ("bookings", "seats", "passengers")
        for use in _first_uses(table)
    ]
    served = {*known, *(code for table, *_, code in uses if table.layout.name == "flights")}
    codes = {*known, *(code for *_, code in uses)}
    has_iata_codes = any(len(code) == 3 for code in codes)
    for table, row, column, code in uses:
        if len(code) == 4 and has_iata_codes and (airport := find_airport(code)) and airport.iata in codes:
            cause = f"{code} is the airport that the case also calls {airport.iata}"
            table.fault(row, column, cause, "Use one of the two codes everywhere.")
        elif code not in served and (meant := _misspelling_of(code, served)):
            cause = f"{code} is not a known airport, and no flight serves it"
            table.fault(row, column, cause, f"Did you mean {meant}? Correct it, or delete the row.")


def _misspelling_of(code: str, served: set[str]) -> str | None:
    meant = near_miss(code, sorted(served)) if len(code) >= 3 and code.isalpha() else None
    return meant if meant and not find_airport(code) else None


def _first_uses(table: Table) -> Iterator[tuple[int, str, str]]:
    for column in filter(table.columns.__contains__, _COLUMNS):
        first_rows = {cell: row for row, cell in reversed(list(enumerate(table.columns[column])))}
        for cell, row in first_rows.items():
            with suppress(BadCell):  # Reported when the column is read.
                yield row, column, airport_code(cell)
