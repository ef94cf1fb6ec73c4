"""Guessing what a carrier's words and dates mean."""

import re
from collections.abc import Callable, Iterable, Mapping

from scenarios.airline.files.bookings import parse_tier
from scenarios.airline.files.dates import Spelling
from scenarios.airline.files.exports.days import day_of, order_of_flights, parse_day
from scenarios.airline.files.exports.flight_times import date_in
from scenarios.airline.files.exports.travellers import parse_type
from scenarios.airline.files.guessing.draft import Draft, Guess
from scenarios.airline.files.itineraries import parse_cabins
from scenarios.airline.files.layout import OPEN
from scenarios.airline.files.spelling import fold
from scenarios.airline.files.statuses import parse_status
from scenarios.airline.files.vocabulary import SEGMENT_CODES, SEGMENT_WORDS, cabin_in, readable, segment_code

_MOST_VALUES = 60
_TIERS = (
    "none|base|basic|blue|member|standard|general|regular|classic|bronze|nil|na|null",
    "silver|slv",
    "gold|gld",
    "platinum|plat|plt",
    "diamond|presidential.*|executive.*",
)
_SPREAD_DAYS = 20


def guess_values(drafts: Mapping[str, Draft]) -> dict[str, dict[str, Guess]]:
    def values(column: str) -> list[str]:
        cells = (value for draft in drafts.values() if column in draft.taken for value in draft.taken[column].values)
        return list(dict.fromkeys(cells))[:_MOST_VALUES]

    def unreadable(column: str, parse: Callable[[str], object]) -> list[str]:
        return [value for value in values(column) if not readable([value], parse)]

    cabins = unreadable("cabin", lambda text: parse_cabins(text, ()))
    # Among fare classes, these letters too may be any cabin's.
    fares = (
        [value for value in values("cabin") if value.upper() in ("W", "F")]
        if any(len(each) == 1 for each in cabins)
        else []
    )
    guesses = {
        "cabin": {value: _cabin(value) for value in (*cabins, *fares)},
        "tier": {value: _tier(value) for value in unreadable("tier", parse_tier)},
        "status": dict.fromkeys(
            unreadable("status", parse_status), Guess(OPEN, '"scheduled", "cancelled", "extra" or "diverted".')
        ),
        "segment_status": {value: _holding(value) for value in values("segment_status")},
        "type": dict.fromkeys(
            unreadable("type", parse_type), Guess(OPEN, '"ADT", "CHD", "UNN" if alone, or "INF" on a lap.')
        ),
    }
    return {column: found for column, found in guesses.items() if found}


def dates_in(draft: Draft) -> dict[str, Spelling]:
    columns = [draft.taken[name] for name in ("date", "departure", "arrival") if name in draft.taken]
    texts = sorted({date_in(value) for column in columns for value in column.values[:2000]})
    return {text: spelling for text in texts for spelling in readable([text], lambda each: parse_day(each, None))}


def guess_date_order(draft: Draft, timetable: Draft) -> None:
    """Also where these files prove it, since the next snapshot's may not."""
    dates = dates_in(draft)
    if not any(each.order or len(each.readings) > 1 for each in dates.values()):
        return
    spreads = {order: _spread(dates.values(), place) for place, order in enumerate(("month first", "day first"))}
    theirs = timetable.settings.get("dates", Guess("")).value
    flown = {day_of(each.readings[-(theirs == "day first")]) for each in dates_in(timetable).values()}
    if len(proved := {each.order for each in dates.values() if each.order}) == 1:
        guess = Guess(proved.pop(), "Some dates can be read no other way.")
    elif draft is not timetable and theirs != OPEN and (order := order_of_flights(dates.values(), flown)):
        guess = Guess(order, "Only so are they days of the flights.")
    elif not proved and min(spreads.values()) < _SPREAD_DAYS < max(spreads.values()):
        evidence = f"They then lie within {min(spreads.values()) + 1} days, and otherwise {max(spreads.values()) + 1}."
        guess = Guess(min(spreads, key=spreads.__getitem__), evidence)
    else:
        guess = Guess(OPEN, f'Is {min(dates)} "day first" or "month first"?')
    draft.settings["dates"] = guess


def _spread(spellings: Iterable[Spelling], place: int) -> int:
    days = [each.readings[place % len(each.readings)].toordinal() for each in spellings]
    return max(days) - min(days)


def _cabin(value: str) -> Guess:
    if len(value) > 1 and (named := cabin_in(value)):
        return Guess(named[0], "By its name.")
    return Guess(OPEN, '"F", "J", "W" or "Y". Carriers put fare classes in different cabins.')


def _tier(value: str) -> Guess:
    rank = next((rank for rank, names in enumerate(_TIERS) if re.fullmatch(names, fold(value))), None)
    return Guess(OPEN, "Its rank, from 0 for none.") if rank is None else Guess(rank, "By the usual order.")


def _holding(value: str) -> Guess:
    if holding := (SEGMENT_CODES | SEGMENT_WORDS).get(segment_code(value)):
        is_unable = segment_code(value) in ("un", "wk")
        return Guess(holding, 'Make it "confirmed" if it marks those who wait to be rebooked.' if is_unable else "")
    return Guess(OPEN, '"confirmed", "waitlisted" or "dead".')
