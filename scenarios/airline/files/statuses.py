"""The `status` and `diverted_to` columns of flights.csv, in the words of timetables and flight trackers."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from scenarios.airline.domain.case import Status
from scenarios.airline.files.cells import airport_code, is_yes, one_of
from scenarios.airline.files.faults import quote
from scenarios.airline.files.spelling import fold, visible
from scenarios.airline.files.table import Table


class Stated(NamedTuple):
    status: Status
    has_left: bool = False  # The word says so. Only the times decide it, so they must agree.
    is_late: bool = False


_WORDS = {
    Stated("scheduled"): (
        "scheduled sched sch skd planned ontime early estimated expected retimed "
        "normal open ok active operating confirmed checkin gateopen boarding finalcall gateclosed"
    ),
    Stated("scheduled", is_late=True): "delayed delay dly dlyd dla late",
    Stated("scheduled", has_left=True): "departed dep airborne enroute inair inflight landed arrived arr flown",
    Stated("cancelled"): "cancelled canceled cancel canc canx cnl cnld cncl cncld cnx cx cxl cxld cxx",
    Stated("extra"): "extra extrasection",
    Stated("diverted"): "diverted divert diversion div dvt",
}
parse_status = one_of(
    {word: stated for stated, words in _WORDS.items() for word in words.split()},
    "scheduled, cancelled, extra or diverted, or map it in case.toml under [values] status",
)


_HOW_TO_DIVERT = (
    "Set its status to diverted, and give the airport in diverted_to. "
    "Or map diverted and diverted_to in case.toml, under [flights] columns."
)


def read_statuses(table: Table) -> list[Stated | None]:
    return table.read("status", parse_status, Stated("scheduled"))


def read_diversions(table: Table, statuses: Sequence[Stated | None]) -> list[str | None]:
    """Where each flight was diverted to, which is empty for most."""
    airports = table.read("diverted_to", airport_code, "")
    flags = [
        (title, cells)
        for title, cells in table.others
        if re.fullmatch("(is|was)?(diver(ted|sion|t)|div)(flag|flg|ind|indicator|yn)?", fold(title))
        and not table.layout.source.is_own(title)
    ]
    is_misnamed = "diverted_to" in table.misnamed
    for row, (stated, airport) in enumerate(zip(statuses, airports, strict=True)):
        if stated is None or airport is None or is_misnamed:
            continue
        if stated.status == "diverted":
            if not airport:
                table.fault(row, "diverted_to", "the flight is diverted, but to no airport", "Give the airport.")
        elif airport:
            cause = f"the flight ends at {airport}, but its status is {stated.status}"
            table.fault(row, "diverted_to", cause, "Set the status to diverted, or empty this cell.")
        elif title := next((title for title, cells in flags if is_yes(cells[row])), None):
            cause = f"{quote(title)} marks the flight as diverted, but a column of your own decides nothing"
            table.fault(row, visible(title), cause, _HOW_TO_DIVERT)
    return airports
