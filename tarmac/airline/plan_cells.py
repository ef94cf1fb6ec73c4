"""The columns of plan.csv. Programs read them, so a new one goes after the others of ours."""

from functools import cache

from scenarios.airline.domain.wording import cabins_of, flights_of
from scenarios.airline.results.entitlements.rebooked import Entitlements
from scenarios.airline.results.seating import Placement, Way
from tarmac.airline.answers import Answers
from tarmac.outputs.spreadsheet import encode_cell, encode_cells, encode_text

PLAN_COLUMNS = (
    *("booking", "flights", "cabins", "hotel", "status", "passengers", "class", "origin", "destination"),
    *("departure", "arrival", "delay_minutes", "overnight_at", "booked_flights"),
    *("decided_by", "log_entry", "citation"),
)
TRIP_COLUMNS = ("trip", "cause", "ground", "keeps_flights", "early_minutes")
LAW_COLUMNS_FIRST = {"us": 1, "eu261": 6}  # So many of a law's columns stand before `entitlements`, and the rest last.


class PlanCells:
    def __init__(self, answers: Answers) -> None:
        self._answers, law = answers, answers.entitlements.columns
        self._first = first = LAW_COLUMNS_FIRST[answers.plan.world.rulebook.entitlements]
        self.header = (*PLAN_COLUMNS, *law[:first], "entitlements", *TRIP_COLUMNS, *law[first:])
        self._ways: dict[Way, tuple[str, str, str]] = {}
        self._owed = cache(self._owed_cells)

    def around_trip(self, each: Placement) -> tuple[str, str]:
        """All that follows `booking`, encoded, on either side of `trip`."""
        answers, trip, cause = self._answers, each.party.trip, each.cause
        journey, schedule, rest = self._ways.get(each.way) or self._ways.setdefault(each.way, self._way_cells(each))
        before, after = self._owed(answers.entitlements.of(each))
        hotel = encode_text(each.rooms[0].hotel) if each.rooms else ""
        party = f"{answers.status(each)},{trip.passengers},{trip.category}"
        decided = f"{cause.how},{cause.seq},{encode_cell(answers.decision(cause)[0])}" if cause else ",,"
        return f",{journey},{hotel},{party},{schedule},{decided},{before},", f",{each.party.cause},{rest},{after}"

    def _owed_cells(self, owed: Entitlements) -> tuple[str, str]:
        return encode_cells((*owed.cells[: self._first], owed.grounds)), encode_cells(owed.cells[self._first :])

    def _way_cells(self, placement: Placement) -> tuple[str, str, str]:
        way, trip = placement.way, placement.party.trip
        journey, route = way.itinerary
        nights, booked = dict.fromkeys([night.airport for night in way.nights]), placement.original.party.booked
        times = self._answers.plan.times(trip, route)
        schedule = trip.start, trip.destination, *times, way.delay, " ".join(nights), " ".join(booked)
        rest = " ".join(map("-".join, way.transfers)), "yes" if way.is_on_own_flights else "no", way.minutes_early
        seats = flights_of(journey or ()), cabins_of(journey or ())
        return encode_cells(seats), encode_cells(schedule), encode_cells(rest)
