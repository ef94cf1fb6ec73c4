"""The days of an SSIM season that a case needs, as its flights table."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from scenarios.airline.domain.case import DAY, Flight, Terms
from scenarios.airline.files import limits
from scenarios.airline.files.columns import named_table
from scenarios.airline.files.directory import DATED_ID, day_label
from scenarios.airline.files.exports.days import day_of, parse_day
from scenarios.airline.files.exports.ssim import HEADER, Wanted, expand
from scenarios.airline.files.faults import BadCell
from scenarios.airline.files.folder import read_text
from scenarios.airline.files.layout import Layout, Source
from scenarios.airline.files.table import Findings, Table
from scenarios.airline.files.vocabulary import filled

_MOST_DAYS = 14


def open_ssim(
    path: Path,
    layout: Layout,
    findings: Findings,
    terms: Terms | None,
    tables: Mapping[str, Table],
    known: Sequence[Flight],
) -> Table:
    text, before = read_text(path, limits.TABLE_BYTES), len(findings.faults)
    wanted = _wanted(terms, tables, known) if terms else Wanted((), (), ())
    rows, lines, repeating = expand(text, path.name, wanted, findings.faults)
    if "seats" not in tables and not layout.is_partial and not findings.faults:
        suggestion = "Put a table of flight, date, status and free seats beside it: seats.csv, or [seats] in case.toml."
        raise BadCell("an SSIM timetable gives no free seats and no status", suggestion)
    layout = replace(layout, source=Source(twins=layout.source.twins, values=layout.source.values))
    table = named_table(path.name, [list(HEADER), *rows], [1, *lines], layout, findings)
    table.repeating, table.invented = repeating, {"operated_as"}
    if len(findings.faults) > before or not terms:
        table.misshapen.append([""])  # So that no booking is blamed for a flight that could not be read.
    else:
        span = f"{day_label(min(wanted.days))} to {day_label(max(wanted.days))}"
        table.assume(f"the flights that matter are those of {span}, and those that another table names")
    return table


def _wanted(terms: Terms, tables: Mapping[str, Table], known: Sequence[Flight]) -> Wanted:
    today = terms.now // DAY
    days = range(today - 1, today + 2 + min(terms.max_delay // DAY, _MOST_DAYS))
    others = [tables[name] for name in ("bookings", "seats") if name in tables]
    names = {cell for table in others for column in ("flight", "flights") for cell in table.columns.get(column, ())}
    words = {word for cell in (*names, *(flight.id for flight in known)) for word in cell.upper().split()}
    dates = {dated["day"] for word in words if (dated := DATED_ID.fullmatch(word))}
    dates.update(*(filled(table.cells("date")) for table in others))
    other_days = {flight.scheduled_departure // DAY for flight in known}
    for date in dates:
        try:
            other_days.update(map(day_of, parse_day(date, terms.now).readings))
        except BadCell:
            continue  # Refused where it stands.
    # An airline's code can end in a digit, so each ending of a run of digits may be the number.
    runs = {run for word in words for run in re.findall(r"\d+[A-Z]?", word)}
    numbers = {run[start:].lstrip("0") for run in runs for start in (0, 1)}
    # A date may be local or in UTC, and a through flight goes on past midnight.
    return Wanted(days, {day + shift for day in other_days for shift in (-1, 0, 1)}, numbers)
