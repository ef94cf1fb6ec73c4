"""The columns that case.toml names under `remarks`, and the names that must be masked in them."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from scenarios.airline.files.faults import Fault, quote
from scenarios.airline.files.spelling import did_you_mean, fold, visible
from scenarios.airline.files.table import Table

REMARKS = "remarks"
# Titles, as they fold, of columns that say who a traveller is or how to reach them.
_PERSONAL = re.compile(
    r"name|nom$|nombre|nome$|naam|apellido|cognome|(pax|psgr|first|last|given|full|sur)nm|phone|mobile|mail|contact"
    r"|address|passport|guardian|^(tel|cell|first|last|given|family|pax|passengers?|travell?ers?|guest|customer)$"
    r"|^(pnr|recloc|(record)?locator|ticket(no|number)?)$"
)


def names_in(tables: Mapping[str, Table], remarks: Sequence[str]) -> dict[str, str]:
    """By booking, in lower case: its personal cells, one to a line. The rows must not yet have been joined."""
    names: dict[str, dict[str, None]] = defaultdict(dict)
    for table in filter(None, map(tables.get, ("bookings", "passengers")) if remarks else ()):
        is_remark = table.layout.source.is_remark
        columns = [cells for title, cells in table.others if _PERSONAL.search(fold(title)) and not is_remark(title)]
        for booking, *cells in zip(table.cells("booking"), table.cells("traveller"), *columns, strict=True):
            names[" ".join(visible(booking).split()).casefold()] |= dict.fromkeys(filter(visible, cells))
    return {booking: "\n".join(cells) for booking, cells in names.items() if cells}


def check_remark_columns(remarks: Sequence[str], tables: Mapping[str, Table], faults: list[Fault]) -> None:
    """A column that is missing would pass for one that tells of no need."""
    own = [title for name in ("bookings", "passengers") if name in tables for title, _ in tables[name].others]
    for title in remarks:
        if fold(title) not in map(fold, own):
            cause = f"{quote(title)} is not among your own columns of the bookings or the passengers"
            choices = f"They are {', '.join(map(visible, own))}. " if own else ""
            suggestion = f"{did_you_mean(title, own)}{choices}To read no remarks, write {REMARKS} = []."
            faults.append(Fault("case.toml", None, REMARKS, cause, suggestion))
