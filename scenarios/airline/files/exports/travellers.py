"""A row for each traveller. A party has all their needs and their highest tier, and a lap infant takes no seat."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from scenarios.airline.files.bookings import parse_tier
from scenarios.airline.files.faults import BadCell, quote
from scenarios.airline.files.lookalikes import check_traveller_columns, unclaimed
from scenarios.airline.files.needs import parse_needs, split_codes
from scenarios.airline.files.spelling import fold, visible
from scenarios.airline.files.table import Table
from scenarios.airline.files.vocabulary import LAP_INFANTS, SEATED_TYPES, filled, readable, whole_numbers
from scenarios.airline.rulebooks.rulebook import Rulebook

_MINORS = ("unn", "umnr", "um")


def join_passengers(
    table: Table, passengers: Table, rulebook: Rulebook | None, listed: Iterable[str], known: Iterable[str] = ()
) -> None:
    """Write what the table of passengers says into the bookings, which have one row each.

    `listed` are all the bookings of the file, also those that hold no seat. Those that are `known` keep their size.
    """
    before = len(table.faults)
    is_infant = _lap_infants(passengers)
    check_traveller_columns(passengers)
    passengers.read("needs", lambda text: parse_needs(text, rulebook))
    passengers.read("tier", parse_tier)
    groups: dict[str, list[int]] = defaultdict(list)
    for row, name in enumerate(passengers.names()):
        groups[(name or "").casefold()].append(row)
    names = [(name or "").casefold() for name in table.names()]
    if strays := groups.keys() - {"", *names}:
        strays -= {" ".join(visible(name).split()).casefold() for name in listed}
    if strays and len(strays) == len(groups) and names:
        passengers.fault(
            None, "booking", f"no value in this column is a booking of {table.file}", "Map the column that is."
        )
    passengers.assume(
        "travellers of a booking that is not in the bookings file are left out",
        (passengers.cells("booking")[groups[name][0]] for name in sorted(strays)),
    )
    if len(table.faults) > before:
        return
    parties = [groups.get(name, []) for name in names]
    unlisted = (name for name, rows in zip(table.cells("booking"), parties, strict=True) if not rows)
    passengers.assume("a booking with no row here has no needs or tier from here", unlisted)

    def gathered(cells: Sequence[str], own: Sequence[str], combine: Callable[[list[str]], str]) -> list[str]:
        keys = [(cell, *map(cells.__getitem__, rows)) for cell, rows in zip(own, parties, strict=True)]
        return list(map({key: combine(filled(key)) for key in set(keys)}.__getitem__, keys))

    for column, combine in (("needs", all_needs), ("tier", highest_tier)):
        if column in passengers.columns:
            table.columns[column] = gathered(passengers.cells(column), table.cells(column), combine)
    for title, cells in passengers.others:
        if passengers.layout.source.is_remark(title) and title in (own := dict(table.others)):
            table.others[table.others.index((title, own[title]))] = title, gathered(cells, own[title], "; ".join)
        elif passengers.layout.source.is_own(title) and title not in dict(table.others):
            table.others.append((title, gathered(cells, [""] * len(names), "; ".join)))
    _set_sizes(table, passengers, parties, is_infant, {name.casefold() for name in known})


def count_travellers(table: Table, bookings: Iterable[Sequence[int]]) -> None:
    """Where the bookings table itself has a row for each traveller and segment."""
    is_infant, travellers, flights = _lap_infants(table), table.cells("traveller"), table.cells("flights")
    parties: list[Sequence[int]] = [()] * len(table.lines)
    for rows in bookings:
        aboard: dict[str, set[str]] = defaultdict(set)
        for row in rows:
            parties[row] = rows
            aboard[flights[row]].add(fold(travellers[row]))
        odd = next((row for row in rows if aboard[flights[row]] != aboard[flights[rows[0]]]), None)
        if odd is not None:
            cause = f"this flight has other travellers than the booking's flight on line {table.lines[rows[0]]}"
            table.fault(odd, "traveller", cause, "Split the booking, since a party travels whole.")
    cabins, firsts = table.cells("cabin"), dict[tuple[int, str], int]()
    for row, rows in enumerate(parties):
        first = row if is_infant[row] else firsts.setdefault((rows[0], flights[row]), row)
        if fold(cabins[row]) != fold(cabins[first]):
            table.fault(row, "cabin", f"the party has another cabin on line {table.lines[first]}", "Split the booking.")
    table.columns["cabin"] = [cabins[firsts.get((rows[0], flights[row]), row)] for row, rows in enumerate(parties)]
    _set_sizes(table, table, parties, is_infant, set())


def highest_tier(texts: Sequence[str]) -> str:
    """Or one that cannot be read, which is then refused."""
    if len(texts) < 2:
        return "".join(texts)
    return next((text for text in texts if not readable([text], parse_tier)), None) or max(texts, key=parse_tier)


def all_needs(texts: Sequence[str]) -> str:
    return " ".join([code for text in texts for code in split_codes(text)])


def _lap_infants(table: Table) -> list[bool]:
    """By the type of each traveller, which also adds to its needs. INFT among needs marks the adult, who has a seat."""
    for title, cells in unclaimed(table) if "type" not in table.columns else ():
        types = set(map(fold, filled(cells)[:100]))
        if types - {"in"} and types <= LAP_INFANTS | SEATED_TYPES and types - set(_MINORS):
            table.columns["type"], table.titles["type"] = cells, visible(title)
            table.assume(f"{visible(title)} is the type of each traveller")
    types_read = table.read("type", parse_type, "")
    needs = table.cells("needs")
    if not set(types_read).isdisjoint(_MINORS):
        table.columns["needs"] = [
            all_needs([cell, "UMNR"]) if kind in _MINORS else cell for cell, kind in zip(needs, types_read, strict=True)
        ]
    coded = {cell for cell in set(needs) if "INF" in split_codes(cell)}
    return [kind in LAP_INFANTS or cell in coded for kind, cell in zip(types_read, needs, strict=True)]


def parse_type(text: str) -> str:
    if fold(text) in LAP_INFANTS | SEATED_TYPES or re.fullmatch(r"c\d\d", fold(text)):
        return fold(text)
    suggestion = f'Map it in case.toml to "ADT", "CHD", "UNN" or "INF": [values] type = {{ "{text[:20]}" = "..." }}.'
    raise BadCell(f"{quote(text)} does not say whether the traveller takes a seat", suggestion)


def _set_sizes(
    table: Table, travellers: Table, parties: Sequence[Sequence[int]], is_infant: Sequence[bool], known: set[str]
) -> None:
    """A count that the bookings give includes lap infants if it equals the number of travellers listed."""
    if "traveller" in travellers.columns:
        who = _identities(travellers, is_infant, by_flight=travellers is table)
        parties = [list({who[row]: row for row in rows}.values()) for rows in parties]
    sizes, ids = list(table.cells("passengers")), table.cells("booking")
    counts: Mapping[str, list[int]] = {cell: whole_numbers([cell]) for cell in set(sizes)}
    laps, alone, fewer = list[str](), list[str](), list[str]()
    for place, rows in enumerate(parties):
        listed, infants, stated = len(rows), sum(map(is_infant.__getitem__, rows)), counts[sizes[place]]
        if not infants and stated == [listed]:
            continue
        if visible(sizes[place]) and stated != [listed]:
            fewer += [ids[place]] * bool(stated and stated[0] < listed - infants)
        elif not stated and ids[place].casefold() in known:
            continue
        elif listed:
            sizes[place] = str(max(1, listed - infants))
            (laps if listed > infants else alone).extend([ids[place]] * bool(infants))
        elif "passengers" not in table.misnamed:
            cause = f"no column gives the size of the party, and {travellers.file} lists nobody for it"
            table.fault(place, "booking", cause, "List its travellers, or map passengers under [bookings].")
    if "passengers" not in table.columns:
        travellers.assume("each party has as many passengers as travellers are listed for it")
    table.columns["passengers"] = sizes
    travellers.assume("a lap infant takes no seat", dict.fromkeys(laps))
    travellers.assume("a booking of infants alone keeps one seat", dict.fromkeys(alone))
    travellers.assume("the booking's own count holds, though more rows are listed for it", dict.fromkeys(fewer))


def _identities(table: Table, is_infant: Sequence[bool], *, by_flight: bool) -> list[object]:
    """Namesakes on one flight are two people. In a table of passengers they are one, with a row for each need."""
    seen: dict[tuple[str, ...], int] = defaultdict(int)
    identities: list[object] = []
    for row, key in enumerate(zip(*map(table.cells, ("booking", "flights", "needs", "traveller")), strict=True)):
        seen[key] += by_flight
        identities.append((fold(key[-1]) or (None if by_flight else row), is_infant[row], seen[key]))
    return identities
