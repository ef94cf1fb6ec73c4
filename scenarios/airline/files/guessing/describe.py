"""Which export is which table, and how their rows join."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path

from scenarios.airline.files.description import LAYOUTS
from scenarios.airline.files.faults import BadCell, CaseError, Fault
from scenarios.airline.files.finding import is_ssim
from scenarios.airline.files.guessing import bookings, flights
from scenarios.airline.files.guessing.draft import Draft, Guess, write_description
from scenarios.airline.files.guessing.profiles import Column, Export, profile
from scenarios.airline.files.guessing.values import dates_in, guess_date_order, guess_values
from scenarios.airline.files.layout import OPEN
from scenarios.airline.files.spelling import fold

_RESOURCES = ("crews", "gates", "hotels", "airports", "ground")


def describe(paths: Sequence[Path], neighbours: Sequence[str], today: datetime, now: str = "") -> str:
    """The text of case.toml for these files, in a folder that also holds `neighbours`."""
    exports = _exports(paths)
    drafts = _drafts(exports)
    if missing := [name for name in ("flights", "bookings") if name not in drafts]:
        found = "; ".join(
            f"{each.paths[0].name} has {', '.join(column.title for column in each.columns[:12])}" for each in exports
        )
        wanted = "a timetable, with airports and times, and bookings, with a locator and a flight"
        raise CaseError(
            [
                Fault(
                    paths[0].name,
                    None,
                    None,
                    f"no file looks like the {' or the '.join(missing)} ({found})",
                    f"Give {wanted}.",
                )
            ]
        )
    _join_flights(drafts)
    for name, draft in drafts.items():
        if name == "bookings":
            bookings.guess_party(draft)
        elif name in ("flights", "seats"):
            flights.guess_state(draft)
        guess_date_order(draft, drafts["flights"])
    flights.ask_for_status([drafts[name] for name in ("flights", "seats") if name in drafts])
    if passengers := drafts.get("passengers"):
        key = drafts["bookings"].taken.get("booking")
        joins = passengers.export.where(lambda each: key and each.shares(key) > 0.5)
        passengers.choose("booking", joins or bookings.locators(passengers.export), is_required=True)
        bookings.guess_traveller(passengers, has_types=True)
        bookings.guess_repeated_travellers(passengers)
        bookings.guess_contacts(passengers)
    unused = [export for export in exports if all(export is not draft.export for draft in drafts.values())]
    names = [*neighbours, *(path.name for path in paths)]
    return write_description(
        Guess(now, "The moment of planning.") if now else _now(drafts, today),
        drafts,
        guess_values(drafts),
        unused,
        names,
    )


def _exports(paths: Sequence[Path]) -> list[Export]:
    exports: dict[tuple[str, ...], Export] = {}
    faults = []
    for path in paths:
        try:
            for export in [Export([path])] if is_ssim(path) else profile(path):
                first = exports.setdefault((export.sheet, *(column.title for column in export.columns)), export)
                if first is not export:
                    first.paths.append(path)
                    first.columns = [
                        Column(one.title, [*one.cells, *other.cells])
                        for one, other in zip(first.columns, export.columns, strict=True)
                    ]
        except BadCell as problem:
            faults.append(problem.at(str(path)))
    if faults:
        raise CaseError(faults)
    return list(exports.values())


def _drafts(exports: Sequence[Export]) -> dict[str, Draft]:
    resources = {name: draft for export in exports for name in _RESOURCES if (draft := _resource(name, export))}
    left = [export for export in exports if all(export is not draft.export for draft in resources.values())]
    of_people = [export for export in left if bookings.locators(export)]
    of_flights = [export for export in left if export not in of_people]
    roles: dict[str, Export] = {}
    if timetables := [
        each for each in of_flights if not each.columns or (_airports(each) >= 2 and flights.times_of(each))
    ]:
        roles["flights"] = max(
            timetables,
            key=lambda each: (not each.columns, len(flights.times_of(each)) > 1, _has_seats(each), len(each.columns)),
        )
        beside = [each for each in of_flights if each is not roles["flights"] and _adds_to(each, roles["flights"])]
        roles |= {"seats": max(beside, key=_has_seats)} if beside else {}
    timetable = roles.get("flights", Export([]))
    if booked := [each for each in of_people if flights.flight_numbers(each) or _key(each, timetable)]:
        roles["bookings"] = max(
            booked,
            key=lambda each: (
                _airports(each),
                len(each.where(lambda column: column.holds_dates)),
                len(each.columns[0].cells),
            ),
        )
        ids = bookings.locators(roles["bookings"])[0]
        rest = [each for each in left if each not in roles.values()]
        if listed := [
            each for each in rest if each in of_people or each.where(lambda column: column.shares(ids) > 0.5)
        ]:
            roles["passengers"] = max(listed, key=_says_of_travellers)
    return {
        name: Draft(roles[name]) for name in ("flights", "seats", "bookings", "passengers") if name in roles
    } | resources


def _resource(name: str, export: Export) -> Draft | None:
    if name.removesuffix("s") not in fold(export.sheet or export.paths[0].stem) or not export.columns:
        return None
    draft, layout = Draft(export), LAYOUTS[name]
    for column in layout.columns:
        word = column.split("_")[-1].removesuffix("s")
        exact = [each for each in export.columns if fold(each.title) == fold(column)]
        alike = [each for each in export.columns if (each.holds_airports if column == "airport" else each.says(word))]
        draft.choose(column, exact or alike, "!rate|price|cost", is_required=column in layout.required)
    return draft if 2 * len(draft.taken) >= len(layout.required) and not flights.flight_numbers(export) else None


def _join_flights(drafts: dict[str, Draft]) -> None:
    """By number and date where all the tables have them, since people know flights so. Otherwise by a key."""
    timetable = drafts["flights"]
    others = {name: drafts[table] for name, table in (("flights", "bookings"), ("flight", "seats")) if table in drafts}
    others["flights"].choose("booking", bookings.locators(others["flights"].export), "pnr|loc", is_required=True)
    if timetable.export.columns:
        flights.guess_number(timetable, "flight")
        flights.guess_airports(timetable, is_required=True)
        flights.guess_times(timetable)
        flights.guess_operator(timetable)
    for name, draft in others.items():
        flights.guess_number(draft, name)
        flights.guess_date(draft)
        flights.guess_airports(draft, is_required=False)
    keys = {name: _key(draft.export, timetable.export) for name, draft in others.items()}
    identity = [timetable.taken[name].cells for name in ("flight", "date", "departure") if name in timetable.taken]
    is_numbered = "flight" in timetable.taken and len(set(zip(*identity, strict=True))) == len(identity[0])
    is_single = is_numbered and len(timetable.taken["flight"].values) == len(identity[0])
    by_number = is_numbered and all(
        name in draft.taken and (is_single or "date" in draft.taken) for name, draft in others.items()
    )
    if (
        not by_number
        and len({pair[1] if pair else None for pair in keys.values()} - {None}) == 1
        and all(keys.values())
    ):
        for name, pair in keys.items():
            assert pair
            timetable.take("flight", pair[1])
            others[name].take(name, pair[0], why=f"these are in {pair[1].title}")
            for column in ("date", "origin", "destination"):
                others[name].columns.pop(column, None)
    for name, draft in (("flight", timetable), *others.items()):
        if draft.export.columns:
            draft.columns.setdefault(name, Guess(OPEN, "No column looks like a flight's number or id."))


def _key(export: Export, timetable: Export) -> tuple[Column, Column] | None:
    """A column of the one that holds ids of the other's rows."""
    ids = timetable.where(
        lambda each: (
            len(each.values) == len(each.cells)
            and not (each.holds_dates or each.holds_airports or (each.holds_clocks and not each.says("id|key|fl")))
        )
    )
    pairs = [(column, key) for key in ids for column in export.columns if column.shares(key) > 0.6]
    pairs = [pair for pair in pairs if not pair[0].numbers or all(each.says("id|key|fl") for each in pair)]
    return max(pairs, key=lambda pair: pair[0].shares(pair[1]), default=None)


def _airports(export: Export) -> int:
    return len(export.where(lambda each: each.holds_airports))


def _state(export: Export) -> Draft:
    draft = Draft(export)
    flights.guess_number(draft, "flight")
    flights.guess_state(draft)
    return draft


def _has_seats(export: Export) -> bool:
    return any(name.startswith(("free", "booked")) for name in _state(export).columns)


def _adds_to(export: Export, timetable: Export) -> bool:
    """Whether it gives a state that the timetable lacks, for flights that can be told apart."""
    is_joined = flights.flight_numbers(export) or _key(export, timetable)
    is_by_period = export.where(lambda each: each.holds_dates and each.says(r"\b(end|until|till)\b|discont"))
    return bool(
        is_joined and not is_by_period and _state(export).columns.keys() - _state(timetable).columns.keys() - {"flight"}
    )


def _says_of_travellers(export: Export) -> int:
    draft = Draft(export)
    bookings.guess_traveller(draft, has_types=True)
    return len(draft.columns) + 2 * ("needs" in draft.columns)


def _now(drafts: dict[str, Draft], today: datetime) -> Guess:
    """This very moment, if the exports are of today."""
    spellings = [each for draft in drafts.values() for each in dates_in(draft).values()]
    days = sorted(each.readings[0].date() for each in spellings if len(each.readings) == 1)
    if today.date() in days and days[0] >= (today - timedelta(days=3)).date():
        return Guess(today.isoformat(timespec="seconds"), "The moment of planning. This is when the file was written.")
    example = f"{days[0] if days else today.date()}T06:00:00{today.isoformat()[-6:]}"
    return Guess(OPEN, f"The moment of planning, with its UTC offset and no quotes, like {example}")
