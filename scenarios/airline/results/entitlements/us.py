"""Refunds under 14 CFR Part 260, and compensation for denied boarding under 14 CFR 250.5."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from scenarios.airline.domain.airports import find_airport
from scenarios.airline.domain.case import Flight
from scenarios.airline.domain.clock import duration
from scenarios.airline.results.entitlements.rebooked import NOT_ASSESSED, UNKNOWN, Entitlements, Rebooked

COLUMNS = ("refund", "denied_boarding_percent", "denied_boarding_cap_usd")
REFUNDS, OVERSALES = "(14 CFR Part 260)", "(14 CFR 250.5)"
UNITED_STATES = frozenset({"US", "PR", "VI", "GU", "AS", "MP", "UM"})
HOUR = 60


class Limits(NamedTuple):
    """In minutes."""

    significant: int  # A change of time from which a refund is owed.
    higher_rate: int  # The lateness from which denied boarding is paid at the higher rate.


class Rate(NamedTuple):
    percent: int  # Of the one-way fare.
    cap: int  # In dollars, as set from January 2025.


DOMESTIC, INTERNATIONAL = Limits(3 * HOUR, 2 * HOUR), Limits(6 * HOUR, 4 * HOUR)
NOTHING, LOWER, HIGHER = Rate(0, 0), Rate(200, 1075), Rate(400, 2150)


def entitlements(party: Rebooked) -> Entitlements:
    at_home = {_is_at_home(code) for flight in party.booked for code in (flight.origin, flight.destination)}
    if at_home == {False}:
        why = f"Not assessed: no airport of the trip is in the United States {REFUNDS}. Another law may apply."
        return Entitlements((NOT_ASSESSED,) * len(COLUMNS), why)
    # Where an airport is not known, only what holds under both sets of limits is sure.
    limits = [INTERNATIONAL] if False in at_home else [DOMESTIC, INTERNATIONAL] if None in at_home else [DOMESTIC]
    refund, for_refund = _refund(party, limits)
    rate, for_rate = _denied_boarding(party, limits)
    abroad = "The law of the country where it starts is not assessed." * (_is_at_home(party.booked[0].origin) is False)
    return Entitlements((refund, *rate), " ".join(filter(None, (for_refund, for_rate, abroad))))


def _is_at_home(code: str) -> bool | None:
    return airport.country in UNITED_STATES if (airport := find_airport(code)) else None


def _refund(party: Rebooked, limits: Sequence[Limits]) -> tuple[str, str]:
    changes = list(_changes(party, limits))
    for why, is_significant in changes:
        if is_significant:
            return "yes", f"A refund if it chooses not to travel: {why} {REFUNDS}."
    for why, is_significant in changes:
        if is_significant is None:
            return UNKNOWN, f"Refund unknown: {why} {REFUNDS}."
    return "no", f"No refund: the change is not significant {REFUNDS}."


def _changes(party: Rebooked, limits: Sequence[Limits]) -> Iterator[tuple[str, bool | None]]:
    """Each change that can earn a refund, and whether this party has it. None if the case does not tell."""
    if party.cancelled:
        yield "its flight is cancelled", True
    elif not party.is_seated:
        yield "it has no onward flight", True
    else:
        yield _shift("it arrives", party.minutes_late, "late", limits)
        # It may turn down the sooner journey, and the delayed flight with it.
        yield _shift("its booked flight arrives", party.booked[-1].delay if party.lost else 0, "late", limits)
        yield _shift("it leaves", 0 if party.kept else party.minutes_early, "early", limits)
        yield "it goes by ground in place of its flight", not party.flights
        yield f"it flies from another airport, {party.other_origin}", bool(party.other_origin)
        yield f"it lands at another airport, {party.other_destination}", bool(party.other_destination)
        yield "it has more connections", len(party.flights) > len(party.booked)
        for is_lower in party.downgrades():
            yield "it is in a lower cabin" + ("" if is_lower else " than on some of its booked flights"), is_lower
        is_elsewhere = party.is_assisted and not _connections(party.flights) <= _booked_connections(party.booked)
        yield "a passenger with a disability connects at another airport", is_elsewhere


def _connections(flights: Sequence[Flight]) -> set[str]:
    return {airport for first, second in pairwise(flights) for airport in (first.lands_at, second.origin)}


def _booked_connections(flights: Sequence[Flight]) -> set[str]:
    return {airport for first, second in pairwise(flights) for airport in (first.destination, second.origin)}


def _shift(subject: str, minutes: int, way: str, limits: Sequence[Limits]) -> tuple[str, bool | None]:
    answers = {minutes >= each.significant for each in limits}
    doubt = ", which counts only on a domestic trip, and an airport is not known" * (len(answers) > 1)
    return f"{subject} {duration(minutes)} {way}{doubt}", None if doubt else answers.pop()


def _denied_boarding(party: Rebooked, limits: Sequence[Limits]) -> tuple[tuple[object, object], str]:
    if not party.is_off_its_flight:
        return NOTHING, ""
    if party.is_volunteer:
        return NOTHING, f"A volunteer gets what was agreed, and no denied boarding compensation {OVERSALES}."
    assert party.oversold
    boards_at_home = _is_at_home(party.oversold.origin)
    if boards_at_home is False:
        return (NOT_ASSESSED, NOT_ASSESSED), f"Denied boarding abroad is not assessed {OVERSALES}."
    rates = {_rate(party, each) for each in limits}
    if rates == {NOTHING}:
        return NOTHING, f"No denied boarding compensation: it arrives no more than 1 h late {OVERSALES}."
    owed = ", or ".join(f"{rate.percent}% of the one-way fare, up to USD {rate.cap:,}" for rate in sorted(rates))
    said = f"For denied boarding, each passenger gets {owed}"
    if len(rates) > 1:
        return (UNKNOWN, UNKNOWN), f"{said} on a domestic trip. An airport is not known {OVERSALES}."
    if boards_at_home is None:
        return (UNKNOWN, UNKNOWN), f"{said}, if the oversold flight leaves from the United States {OVERSALES}."
    return rates.pop(), f"{said} {OVERSALES}."


def _rate(party: Rebooked, limits: Limits) -> Rate:
    if not party.is_seated or party.minutes_late >= limits.higher_rate:
        return HIGHER
    return LOWER if party.minutes_late > HOUR else NOTHING
