"""Putting a snapshot, or changed rows, into the stored case."""

from collections import Counter
from collections.abc import Iterator
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import asdict, replace

from scenarios.airline.domain.case import Flight
from scenarios.airline.domain.wording import count, listed
from scenarios.airline.ledger.world import AirlineWorld
from scenarios.airline.updates.families import Family, family_of
from scenarios.airline.updates.flight_edits import in_words, outlasting
from scenarios.airline.updates.news import ChangedRows, WholeCase
from scenarios.airline.updates.stored_case import Listed, StoredCase, flights_of, padded
from society.errors import BadInput

Row = TypeVar("Row", bound=Struct)

MOST_FLIGHTS_TOLD = 12
_WAY_OUT = "Give it a later `now`, or add --force if it is right."


def take_snapshot(stored: StoredCase, sent: WholeCase, world: AirlineWorld) -> list[str]:
    """Gives in words what stays as a person said, though the snapshot has it otherwise."""
    had_case, columns = stored.exists, stored.heading.columns if stored.exists else ()
    sent = _spelled_as_known(sent, stored) if had_case else sent
    # A case is named after its folder, and a copy in another folder is the same snapshot.
    terms = replace(sent.case.terms, name=world.terms.name)
    stored.replace_with(replace(sent, case=replace(sent.case, terms=terms)), world.facts.opened)
    if columns != sent.columns:
        roster = stored.roster.all()
        cells = {name: dict(zip(columns, known.notes, strict=False)) for name, known in roster.items()}
        stored.roster.put(
            {n: replace(k, notes=tuple(cells[n].get(title, "") for title in sent.columns)) for n, k in roster.items()}
        )
    if not had_case:
        return []
    families = stored.families.get(stored.families.before)
    resold = {
        seat[0] for name, old in stored.families.before.items() for seat in _sold(old) ^ _sold(families.get(name))
    }
    said = {name: old for name, old in stored.flights.before.items() if old and old.exported}
    kept = {
        name: outlasting(said[name], new, world, has_same_bookings=name not in resold)
        for name, new in stored.flights.get(said).items()
    }
    stored.flights.put(kept)
    return [
        f"{name} is still {listed(in_words(each.exported, each.flight))}, as the desk recorded"
        for name, each in sorted(kept.items())
        if each.exported
    ]


def _spelled_as_known(sent: WholeCase, stored: StoredCase) -> WholeCase:
    """A reference that differs from one of the run's only in the case of its letters is that one, if no other is."""
    known, bookings = stored.families.all(), sent.case.bookings
    strangers = {each.id: family for each in bookings if (family := family_of(each.id)) not in known}
    alike = stored.families.alike(strangers.values())
    spellings = Counter(name.casefold() for name in alike)
    only = {name.casefold(): name for name in alike if spellings[name.casefold()] == 1}
    meant = {
        reference: only[family.casefold()] + reference.removeprefix(family)
        for reference, family in strangers.items()
        if family.casefold() in only
    }
    if not meant:
        return sent
    claimants = Counter(meant.get(each.id, each.id) for each in bookings)
    meant = {reference: name for reference, name in meant.items() if claimants[name] == 1}
    bookings = tuple(replace(each, id=meant[each.id]) if each.id in meant else each for each in bookings)
    notes = {meant.get(reference, reference): cells for reference, cells in sent.notes.items()}
    return replace(sent, case=replace(sent.case, bookings=bookings), notes=notes)


def _sold(family: Family | None) -> set[tuple[str, str, int]]:
    rows = family.rows if family else ()
    return {(*seat, row.passengers) for row in rows for seat in zip(row.flights, row.cabins, strict=True)}


def refuse_if_stale(stored: StoredCase, world: AirlineWorld, *, was_seen: bool) -> None:
    """For a snapshot with the run's own `now`, which says nothing of whether it is the older or the newer."""
    if was_seen and stored.has_changed and not _only_adds_bookings(stored):
        raise BadInput(f"The run has had this snapshot, and other news since, which it would undo. {_WAY_OUT}")
    flights = stored.flights.get(stored.flights.before)
    if revived := [
        f"{name} ({old.status})"
        for name, new in sorted(flights.items())
        if (old := world.flights.get(name)) and not old.takes_passengers and new.flight.takes_passengers
    ]:
        raise BadInput(
            f"The snapshot has the same `now` as the run, yet takes back the news of {listed(revived)}, "
            f"so it may be an older one. {_WAY_OUT}"
        )


def _only_adds_bookings(stored: StoredCase) -> bool:
    before = stored.heading_before
    is_settled = before is not None and before.settings == stored.heading.settings and not changed_flights(stored)
    return is_settled and not any(map(flights_of, stored.families.before.values()))


def take_rows(stored: StoredCase, sent: ChangedRows) -> None:
    heading, (was, wanted) = stored.heading, sent.settings
    terms = replace(_patched(heading.settings.terms, was.terms, wanted.terms), name=heading.settings.terms.name)
    settings = replace(_patched(heading.settings, was, wanted), terms=terms)
    columns = tuple(title for cells in sent.notes.values() for title in cells if title not in heading.columns)
    columns = heading.columns + tuple(dict.fromkeys(columns))
    stored.heading = replace(
        heading, settings=settings, columns=columns, description=sent.description or heading.description
    )

    flights = stored.flights.get(new.id for _, new in sent.flights)
    for old, new in sent.flights:
        each = flights.get(new.id) or Listed(new)
        flight, exported = _patched(each.flight, old, new), each.exported and _patched(each.exported, old, new)
        flights[new.id] = replace(each, flight=flight, exported=None if exported == flight else exported)
    stored.flights.put(flights)

    families = stored.families.get(map(family_of, [*(new.id for _, new in sent.bookings), *sent.notes, *sent.gone]))
    for reference in sent.gone:
        if family := families.get(name := family_of(reference)):
            families[name] = replace(family, rows=tuple(row for row in family.rows if row.id != reference))
    for before, booking in sent.bookings:
        family = families.get(name := family_of(booking.id)) or Family()
        rows = {row.id: row for row in family.rows}
        rows[booking.id] = _patched(rows.get(booking.id, booking), before, booking)
        families[name] = replace(family, rows=tuple(rows[reference] for reference in sorted(rows)))
    for reference, cells in sent.notes.items():
        family = families.get(name := family_of(reference)) or Family()
        old_cells = zip(columns, padded(family.notes_on(reference), columns), strict=True)
        notes = tuple(cells.get(title, cell) for title, cell in old_cells)
        families[name] = replace(family, notes=family.notes | {reference: notes})
    booked = {flight for family in families.values() for flight in flights_of(family)}
    if unlisted := booked - stored.flights.get(booked).keys():  # A snapshot that was queued before it dropped them.
        raise BadInput(f"The case no longer lists {listed(sorted(unlisted))}. Add their rows to flights.csv.")
    stored.put_families(families)
    stored.add_names(sent.names)


def _patched(current: Row, old: Row | None, new: Row) -> Row:
    if old is None:
        return new
    return replace(current, **{name: value for name, value in asdict(new).items() if value != getattr(old, name)})


def changed_flights(stored: StoredCase) -> dict[str, tuple[Flight | None, Flight | None]]:
    """Each as it was and as it is."""
    today = stored.flights.get(stored.flights.before)
    pairs = ((name, old, today.get(name)) for name, old in sorted(stored.flights.before.items()))
    flights = {name: (old.flight if old else None, new.flight if new else None) for name, old, new in pairs}
    return {name: (old, new) for name, (old, new) in flights.items() if old != new}


def told(stored: StoredCase) -> Iterator[str]:
    """What has changed in the case, for a person. It names no booking."""
    if stored.heading_before is None:
        return
    pairs = [(old, new) for old, new in changed_flights(stored).values() if new]
    pairs.sort(key=lambda pair: pair[0] is None or (pair[0].status, pair[0].delay) == (pair[1].status, pair[1].delay))
    for old, new in pairs[:MOST_FLIGHTS_TOLD]:
        yield f"{new.id} is {listed(in_words(old, new) if old else ['new']) or 'changed'}"
    if pairs[MOST_FLIGHTS_TOLD:]:
        yield f"{count(len(pairs) - MOST_FLIGHTS_TOLD, 'other flight')} changed"
    today = stored.families.get(stored.families.before)
    if gone := sum(
        bool(old and old.rows) and not flights_of(today.get(n)) for n, old in stored.families.before.items()
    ):
        yield f"{count(gone, 'booking')} left the case"
