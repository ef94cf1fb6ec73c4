"""Refunds, care, compensation and downgrades under Regulation (EC) No 261/2004, in its 2004 text."""

from typing import NamedTuple

from scenarios.airline.domain.airports import find_airport, kilometres_between
from scenarios.airline.domain.case import DAY, Terms
from scenarios.airline.results.entitlements.rebooked import NOT_ASSESSED, UNKNOWN, Entitlements, Rebooked

COLUMNS = ("refund", "care", "compensation_eur", "may_halve", "downgrade_percent", "distance_km", "transfer_paid")
HOUR = 60

FRENCH_OVERSEAS = frozenset({"GF", "GP", "MQ", "RE", "YT"})
MEMBERS = "AT BE BG CY CZ DE DK EE ES FI FR GR HR HU IE IT LT LU LV MT NL PL PT RO SE SI SK"
# Saint Martin and Åland have country codes of their own. The last four apply the Regulation by treaty.
COVERED = frozenset(MEMBERS.split()) | FRENCH_OVERSEAS | {"MF", "AX", "IS", "LI", "NO", "CH"}


class Band(NamedTuple):
    euros: int
    minutes: int  # Of lateness up to which the sum may be halved, and of waiting from which care is owed.
    downgrade_percent: int


SHORT, MEDIUM, LONG = Band(250, 2 * HOUR, 30), Band(400, 3 * HOUR, 50), Band(600, 4 * HOUR, 75)


def band_of(kilometres: float, is_within_eu: bool) -> Band:
    if kilometres <= 1500:
        return SHORT
    return MEDIUM if is_within_eu or kilometres <= 3500 else LONG


def entitlements(party: Rebooked, terms: Terms) -> Entitlements:
    is_covered, why = _scope(party, terms.eu_carrier)
    kilometres, band = _measure(party.booked[0].origin, party.booked[-1].destination)
    distance = UNKNOWN if kilometres is None else round(kilometres)
    if is_covered is None:
        return Entitlements((*[UNKNOWN] * 5, distance, UNKNOWN), f"Unknown whether EU 261 applies: {why} (Art. 3).")
    if not is_covered:
        grounds = f"Not assessed: EU 261 does not apply, as {why} (Art. 3). Another law may."
        return Entitlements((*[NOT_ASSESSED] * 5, distance, NOT_ASSESSED), grounds)
    refund, for_refund = _refund(party)
    care, for_care = _care(party, band)
    euros, may_halve, for_euros = _compensation(party, band, terms.extraordinary_circumstances)
    percent, for_downgrade = _downgrade(party)
    transfer, for_transfer = _transfer(party)
    grounds = " ".join(filter(None, (for_refund, for_care, for_euros, for_downgrade, for_transfer)))
    return Entitlements((refund, care, euros, may_halve, percent, distance, transfer), grounds)


def _is_in_eu(code: str) -> bool | None:
    return airport.country in COVERED if (airport := find_airport(code)) else None


def _scope(party: Rebooked, is_eu_carrier: bool | None) -> tuple[bool | None, str]:
    origin, destination = party.booked[0].origin, party.booked[-1].destination
    leaves, arrives = _is_in_eu(origin), _is_in_eu(destination)
    if leaves or (arrives and is_eu_carrier):
        return True, ""
    if leaves is None or (arrives is None and is_eu_carrier is not False):
        return None, f"the airport {origin if leaves is None else destination} is not known"
    if any(_is_in_eu(flight.origin) is not False for flight in party.booked[1:]):
        return None, "the trip starts outside the EU, and may count by its connection"
    if arrives and is_eu_carrier is None:
        return None, "it flies into the EU, and case.toml does not set eu_carrier"
    return False, "it flies into the EU on a carrier from outside" if arrives else "it starts outside the EU"


def _measure(origin: str, destination: str) -> tuple[float, Band] | tuple[None, None]:
    first, last = find_airport(origin), find_airport(destination)
    # A log of format 1 may hold a return as one trip, and does not say where it turns.
    if not (first and last) or first == last:
        return None, None
    kilometres, countries = kilometres_between(first, last), {first.country, last.country}
    band = band_of(kilometres, countries <= COVERED)
    if band is MEDIUM and countries <= COVERED and len(countries & FRENCH_OVERSEAS) == 1 and kilometres > 3500:
        band = band._replace(downgrade_percent=LONG.downgrade_percent)
    return kilometres, band


def _counts_as_cancelled(party: Rebooked) -> bool:
    return bool(party.cancelled) or party.is_diverted_afar


def _refund(party: Rebooked) -> tuple[str, str]:
    if party.is_off_its_flight:
        return "yes", f"A refund or a rerouting, as it chooses (Art. 4({1 if party.is_volunteer else 3}), 8)."
    if _counts_as_cancelled(party):
        diversion = "" if party.cancelled else ": a diversion to another region counts as a cancellation"
        return "yes", f"A refund or a rerouting, as it chooses{diversion} (Art. 5(1)(a), 8)."
    if party.minutes_held >= 5 * HOUR:
        return "yes", "A refund if it chooses not to travel on: it is held 5 h or more (Art. 6(1), 8)."
    if any(flight.delay >= 5 * HOUR for flight in party.lost):
        return "yes", "A refund if it chooses not to travel on: its flight is delayed 5 h or more (Art. 6(1), 8)."
    if not party.is_seated:
        return UNKNOWN, "A refund once it has been held 5 h (Art. 6(1), 8)."
    return "no", ""


def _care(party: Rebooked, band: Band | None) -> tuple[str, str]:
    if party.is_off_its_flight and party.is_volunteer:
        return "no", ""
    if party.is_overnight:
        return "meals and hotel", "Meals, two calls, and a hotel with transport (Art. 9)."
    if _counts_as_cancelled(party) or party.is_off_its_flight or not party.is_seated:
        return "meals", "Meals and two calls (Art. 9)."
    if party.is_assisted or party.is_minor:
        return "meals", "Meals and two calls, as soon as possible (Art. 9, 11(2))."
    if party.minutes_held >= (band or LONG).minutes:
        return "meals", "Meals and two calls (Art. 6(1), 9)."
    if band is None and party.minutes_held >= SHORT.minutes:
        return UNKNOWN, "Meals depend on the distance, which is not known (Art. 6(1))."
    return "no", ""


def _compensation(party: Rebooked, band: Band | None, is_extraordinary: bool | None) -> tuple[int | str, str, str]:
    if excuse := _excuse(party):
        return 0, "no", f"No compensation: {excuse}."
    if party.is_off_its_flight:
        is_extraordinary = False  # That defence is not open to a carrier that denies boarding.
    if is_extraordinary:
        return 0, "no", "No compensation: extraordinary circumstances (Art. 5(3))."
    if band is None:
        return UNKNOWN, UNKNOWN, "Compensation depends on the distance, which is not known (Art. 7)."
    is_cancelled = _counts_as_cancelled(party)
    # Arriving ahead of time does not make up for being sent off early (Azurair).
    is_brought_forward = is_cancelled and party.minutes_early > HOUR and party.minutes_late < 0
    may_halve = party.is_seated and party.minutes_late <= band.minutes and not is_brought_forward
    owed = f"EUR {band.euros} a passenger" + (f", which the carrier may halve to {band.euros // 2}" * may_halve)
    conditions = []
    if not (is_cancelled or party.is_off_its_flight) and party.minutes_late < 3 * HOUR:
        conditions.append("if it arrives 3 h or more late")
    if is_extraordinary is None:
        conditions.append("unless the circumstances were extraordinary, which case.toml does not say")
    articles = "4(3), 7" if party.is_off_its_flight else "5(1)(c), 7" if is_cancelled else "7, Sturgeon and Folkerts"
    halving = ("yes" if may_halve else "no") if party.is_seated else UNKNOWN
    return UNKNOWN if conditions else band.euros, halving, f"{', '.join([owed, *conditions])} (Art. {articles})."


def _excuse(party: Rebooked) -> str | None:
    if party.is_off_its_flight:
        return (
            "a volunteer gets what was agreed, in place of it and of care (Art. 4(1))" if party.is_volunteer else None
        )
    if not _counts_as_cancelled(party):
        return "it arrives under 3 h late (Sturgeon)" if party.is_seated and party.minutes_late < 3 * HOUR else None
    notice = party.cancelled.scheduled_departure - party.told if party.cancelled else 0
    if notice >= 14 * DAY:
        return "it is told 14 days or more ahead (Art. 5(1)(c))"
    early, late = (2, 4) if notice >= 7 * DAY else (1, 2)
    if party.is_seated and party.minutes_early <= early * HOUR and party.minutes_late < late * HOUR:
        return f"it leaves at most {early} h early and arrives under {late} h late (Art. 5(1)(c))"
    return None


def _transfer(party: Rebooked) -> tuple[str, str]:
    if airport := party.other_destination:
        return "yes", f"The carrier pays for the transfer from {airport} (Art. 8(3))."
    if party.has_transfer:
        return "yes", "The carrier pays for the transfer, as part of the rerouting (Art. 8(1)(b))."
    return "no", ""


def _downgrade(party: Rebooked) -> tuple[int | str, str]:
    shares: list[int | str] = []
    grounds = []
    for leg, is_lower in zip(party.legs, party.downgrades(), strict=True):
        band = None if is_lower is False else _measure(leg.origin, leg.destination)[1]
        shares.append(0 if is_lower is False else band.downgrade_percent if is_lower and band else UNKNOWN)
        if shares[-1]:
            share = f"{band.downgrade_percent}%" if band else "30 to 75%"
            doubt = "" if is_lower else ", if it stands in for a flight booked in a higher one"
            grounds.append(f"{share} of the fare for {leg.id}, for its lower cabin{doubt} (Art. 10(2)).")
    return " ".join(map(str, shares)) if grounds else 0, " ".join(grounds)
