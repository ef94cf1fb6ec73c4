"""Restating what log format 1 holds in the present types, with the rules that it left unsaid written out as data."""

from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec import Raw

from scenarios.airline.rulebooks.rulebook import built_in, merge, packaged

Json = dict[str, Any]


def restate(content: Raw, flights: Mapping[str, Any]) -> Raw:
    """The facts of an opening or the change of an amendment. `flights` are those that the run had before it."""
    unsaid, facts = packaged("format-1"), msgspec.json.decode(content)
    if facts.get("terms"):
        facts["terms"] |= unsaid["terms"]
    if "rulebook" in facts:
        facts["rulebook"] = merge(unsaid["rulebook"], facts["rulebook"])
        facts["network"] = {}
        # No ruling of that format cites these, but its outputs may.
        for name in ("late-trip", "earlier-trip", "skipped-stay"):
            facts["rulebook"]["passages"].setdefault(name, built_in("us").passages[name])
    changed = {flight["id"]: flight for flight in facts.get("flights", ())}
    for cohort in facts.get("cohorts", ()):
        party = cohort["party"]
        _restate_party(party, [changed.get(name) or msgspec.to_builtins(flights[name]) for name in party["booked"]])
    return Raw(msgspec.json.encode(facts))


def _restate_party(party: Json, booked: list[Json]) -> None:
    trip = party["trip"]
    # A booking was one trip, which could leave an airport twice. So the place alone does not say how far it had got.
    party["kept"] = 0
    for place, flight in enumerate(booked[:-1], 1):
        if flight.get("status") == "cancelled" or flight["arrives"] > trip["ready"]:
            break
        if booked[place]["origin"] == trip["start"]:
            party["kept"] = place
    party["cause"] = "cancelled" if any(flight.get("status") == "cancelled" for flight in booked) else "misconnected"
    trip["waits_from"], trip["offset"] = trip["ready"], booked[party["kept"]]["origin_offset"]
