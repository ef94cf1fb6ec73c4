"""Guessing the columns of a timetable and of an inventory."""

from collections import defaultdict
from collections.abc import Sequence

from scenarios.airline.files.cells import yes_or_no
from scenarios.airline.files.guessing.draft import Draft, Guess, as_toml, choices_of
from scenarios.airline.files.guessing.profiles import Column, Export
from scenarios.airline.files.lookalikes import holds_cabins, holds_statuses
from scenarios.airline.files.spelling import fold
from scenarios.airline.files.vocabulary import OTHER_NUMBERS, cabin_in, is_called, seat_count

_LEAVES = r"orig|\b(dep|from|von|de|std|out|src|org|frm)\b|^dep|depart|départ|board|brd|abflug|salida|leav|start|source"
_LANDS = r"dest|\b(arr|to|nach|sta|off|dst|end)\b|^arr|arriv|ankunft|llegada|land|ziel"
_FLIGHT = r"fli?g?h?t|\bfl\b|flug|vuelo|\bvol\b|\bvoo\b|designator|service"
_OPERATOR = r"operat|\b(op|oper|opr)\b|prime|codeshare"
_NOT_SCHEDULED = r"actual|\b(act|atd|ata|etd|eta|est)\b|estim|expect|revis|\bnew\b|wheels|delay|elapsed|taxi"
_NOT_OF_TRAVEL = (
    r"creat|issu|booked|booking|sale|sold|birth|dob|updat|modif|export|extract|expir|snapshot|stamp|purchas"
)
_PARTS_OF_A_DATE = ("^(year|yr)$", "^(month|mon)$", "^day(ofmonth)?$")
_UTC = r"utc|gmt|zulu|\bz\b|(dt|tm)z$"
_MEANINGS = {
    "free": "unsold seats, by its title",
    "capacity": "capacity, by its title",
    "unknown": "its title does not say",
}


def flight_numbers(export: Export) -> list[Column]:
    named = export.where(lambda each: each.says(_FLIGHT) and not each.says("date|time|stat|count|typ|dist|dur|leg|seq"))
    numbers = [each for each in named if each.holds_flights or (each.numbers and max(each.numbers) < 10_000)]
    return numbers or export.where(
        lambda each: each.holds_flights and not each.says("pnr|loc|ref|book|conf|id$|ff|member|key")
    )


def guess_number(draft: Draft, name: str) -> None:
    numbers = flight_numbers(draft.export)
    draft.choose(
        name,
        [each for each in numbers if each.holds_flights and not each.says(_OPERATOR)] or numbers,
        f"!{_OPERATOR}",
        r"!\bid\b",
    )
    _add_airline(draft, name, is_operator=False)


def guess_airports(draft: Draft, *, is_required: bool) -> None:
    airports = draft.export.where(lambda each: each.holds_airports and not each.says("div"))
    origins = [each for each in airports if each.says(_LEAVES) and not each.says(_LANDS)]
    destinations = [each for each in airports if each.says(_LANDS) and each not in origins]
    if len(airports) == 2 and not (origins and destinations):
        first, second = airports[::-1] if origins == airports[1:] or destinations == airports[:1] else airports
        draft.take("origin", first, why="by the order of the columns")
        draft.take("destination", second, why="by the order of the columns")
        return
    for name, candidates in (("origin", origins), ("destination", destinations)):
        draft.choose(name, candidates, r"!city|trip|journey|\bod\b|true", "!icao", is_required=is_required)


def times_of(export: Export) -> list[Column]:
    def is_time(each: Column) -> bool:
        is_clock = each.holds_clocks and (
            not each.numbers or (each.says(f"{_LEAVES}|{_LANDS}|time") and not each.says(r"\bid\b|seq|num|air ?time"))
        )
        return (each.holds_moments or is_clock) and not each.says(f"{_NOT_OF_TRAVEL}|{_NOT_SCHEDULED}|dur|block")

    return export.where(is_time)


def guess_times(draft: Draft) -> None:
    times = times_of(draft.export)
    # A date that is stored as its midnight is no time of departure.
    times = [
        each for each in times if not each.mostly(lambda text: text.endswith((" 00:00", "00:00:00", "12:00:00 AM")), 1)
    ] or times
    ends = {"departure": [each for each in times if each.says(_LEAVES)]}
    ends["arrival"] = [each for each in times if each.says(_LANDS) and each not in ends["departure"]]
    if len(times) == 2 and not all(ends.values()):
        ends = {"departure": times[:1], "arrival": times[1:]}
    for name, candidates in ends.items():
        planned = [each for each in candidates if each.says(r"sched|sked|crs|plan|\bst[ad]\b")] or candidates
        local = [each for each in planned if not each.says(_UTC)] or planned
        draft.choose(name, [each for each in local if each.holds_moments] or local, is_required=True)
    taken = [draft.taken[name] for name in ends if name in draft.taken]
    if taken and all(each.says(_UTC) for each in taken):
        draft.settings["times"] = Guess("utc", "By the titles.")
    elif any(each.says(_UTC) for each in taken):
        draft.columns["arrival"] = Guess(
            "?", "By their titles, one of the two times is in UTC and one is not. Both must be alike."
        )
    if "departure" in draft.taken and not draft.taken["departure"].holds_moments:
        guess_date(draft, is_required=True)
    if "arrival" in draft.taken and not draft.taken["arrival"].holds_moments:
        draft.choose(
            "arrival_date",
            draft.export.where(lambda each: each.holds_dates and each.says(_LANDS) and not each.says(_NOT_SCHEDULED)),
            f"!{_UTC}",
        )


def guess_date(draft: Draft, *, is_required: bool = False) -> None:
    export = draft.export
    dates = export.where(
        lambda each: each.holds_dates and not each.says(f"{_NOT_OF_TRAVEL}|{_NOT_SCHEDULED}|{_LANDS}|deadline|ready")
    )
    parts = [[each for each in export.columns if each.numbers and each.says(part)] for part in _PARTS_OF_A_DATE]
    if not dates and all(parts):
        draft.take("date", *(columns[0] for columns in parts))
        return
    zone = _UTC if "times" in draft.settings else f"!{_UTC}"
    draft.choose("date", dates, f"{_LEAVES}|{_FLIGHT}|travel", zone, "!time|tm", is_required=is_required)
    if "date" in draft.taken and draft.taken["date"].says(_UTC):
        draft.settings["times"] = Guess("utc", "By the title of the date.")


def guess_state(draft: Draft) -> None:
    where = draft.export.where
    draft.choose(
        "status",
        where(lambda each: holds_statuses(each.values)) or where(lambda each: is_called("status", each.title)),
        _FLIGHT,
    )
    flags = where(lambda each: each.mostly(lambda text: yes_or_no(text) in (True, False), 1) or not each.values)
    draft.choose("cancelled", [each for each in flags if is_called("cancelled", each.title)])
    draft.choose("diverted", [each for each in flags if each.says(r"^(is|was)?div(erted|ersion|ert)?(flag|flg|ind)?$")])
    draft.choose(
        "diverted_to",
        where(
            lambda each: (
                each.says("div") and (each.holds_airports or (not each.values and each.says("airport|to|stn|station")))
            )
        ),
        "1",
    )
    delays = where(lambda each: each.says(r"delay|\bdly\b|late\b|retard|versp") and (each.numbers or not each.values))
    others = f"{_LANDS}|carrier|weather|nas|security|aircraft|code|reason|group|15|h(ou)?rs"
    draft.choose("delay_minutes", [each for each in delays if not each.says(others)], _LEAVES, "!new|minutes")
    if "delay_minutes" not in draft.columns:
        draft.choose(
            "estimated_departure", where(lambda each: is_called("estimated_departure", each.title)), f"!{_UTC}"
        )
    draft.choose("stops", where(lambda each: each.numbers and each.says("stops")))
    _guess_seats(draft)


def ask_for_status(drafts: Sequence[Draft]) -> None:
    """With no status, nothing is cancelled. Some column of a few words may well give it."""
    if any({"status", "cancelled"} & draft.columns.keys() for draft in drafts):
        return
    for draft in drafts:
        few = [each for each in draft.export.columns if 1 < len(each.values) < 9 and each not in draft.used]
        words = [each for each in few if each.mostly(lambda text: text.replace(" ", "").isalpha(), 1)]
        if words := [each for each in words if not each.holds_airports and not each.says("day|name|city|typ|carrier")]:
            draft.leave_open("status", f"{choices_of(words)}, or else delete this line")


def guess_operator(draft: Draft) -> None:
    candidates = draft.export.where(
        lambda each: each.says(_OPERATOR) and (each.holds_flights or (each.says(_FLIGHT) and each.numbers))
    )
    draft.choose("operated_as", candidates)
    _add_airline(draft, "operated_as", is_operator=True)


def _add_airline(draft: Draft, name: str, *, is_operator: bool) -> None:
    if (number := draft.taken.get(name)) is None or number.holds_flights:
        return
    airlines = draft.export.where(
        lambda each: (
            each.says(r"carrier|airline|\b(cxr|al|carr)\b|compa")
            and each.mostly(lambda text: text.isalnum() and len(text) in (2, 3) and not text.isdigit(), 1)
        )
    )
    alike = [each for each in airlines if each.says(_OPERATOR) == is_operator]
    if airline := next(iter(alike or ([] if is_operator else airlines)), None):
        draft.take(name, airline, number)


def _guess_seats(draft: Draft) -> None:
    """Never the capacity for the free seats: that would sell each seat twice."""
    counts = draft.export.where(
        lambda each: (
            each.numbers and each not in draft.used and not OTHER_NUMBERS.search(fold(each.title).replace("avail", ""))
        )
    )
    families: dict[str, list[Column]] = defaultdict(list)
    for column in counts:
        if named := cabin_in(column.title):
            families[named[1]].append(column)
    if not families:
        families = {
            each.title: [each]
            for each in counts
            if seat_count(each.title) != "unknown" or each.says("seat|inv|pla[tcz]|sitz|asiento")
        }
        draft.choose(
            "cabin", draft.export.where(lambda each: holds_cabins(each.title, each.values)) if families else [], "cabin"
        )
    kinds = {kind: [name for name in families if seat_count(name) == kind] for kind in (*_MEANINGS, "booked")}
    candidates = [name for kind in _MEANINGS for name in kinds[kind]]

    def evidence(name: str) -> str:
        last = families[name][-1]
        return f"{last.title} is {last.examples}" if "*" in name else last.examples

    if len(kinds["free"]) == len(candidates) == 1:
        draft.columns["free"] = Guess(candidates[0], f"{evidence(candidates[0])} ({_MEANINGS['free']})")
    elif len(kinds["capacity"]) == len(candidates) == len(kinds["booked"]) == 1 and "cabin" not in draft.columns:
        for kind in ("capacity", "booked"):
            for column in families[kinds[kind][0]]:
                draft.take(f"{kind}_{(cabin_in(column.title) or 'Y')[0]}", column)
    elif candidates:
        choices = (f"{as_toml(name)} ({evidence(name)}: {_MEANINGS[seat_count(name)]})" for name in candidates)
        draft.leave_open("free", " or ".join(choices))
        draft.columns["free"] = Guess("?", f"Which counts the unsold seats? {draft.columns['free'].evidence}")
    draft.used += _members(families, candidates)


def _members(families: dict[str, list[Column]], names: Sequence[str]) -> list[Column]:
    return [column for name in names for column in families[name]]
