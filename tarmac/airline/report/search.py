"""The data behind the report's search. The page builds only the cards that are asked for."""

from bisect import bisect_left
from collections import defaultdict

import msgspec

from scenarios.airline.results.exceptions import ACTIONS, Concern
from scenarios.airline.results.plan import Placement
from tarmac.airline.answers import Answers, Line


def search_index(answers: Answers) -> str:
    """JSON that is safe inside a script element. Each phrase stands once, and cards refer to it by its place."""
    phrases: dict[Line, int] = {}
    concerns: dict[Placement, list[Concern]] = defaultdict(list)
    own: dict[tuple[str, int], list[int]] = defaultdict(list)  # What holds for one trip and not for its equals.
    for concern in answers.concerns:
        if concern.placement is None:
            continue
        if len(concern.parties) == len(concern.placement.parties):
            concerns[concern.placement].append(concern)
        else:
            own[answers.roster.trip_of(concern.parties[0])].append(phrases.setdefault(_line(concern), len(phrases)))
    places = {placement: place for place, placement in enumerate(answers.plan.placements)}
    cards = [
        [phrases.setdefault(line, len(phrases)) for line in _card(answers, placement, concerns.get(placement, []))]
        for placement in places
    ]
    roster, trips = answers.roster, answers.trips
    index = {
        "bookings": [booking for booking, _, _ in trips],
        "trips": [number for _, number, _ in trips],
        "cardOf": [places[placement] for _, _, placement in trips],
        "cards": cards,
        "own": [(bisect_left(trips, trip, key=lambda each: each[:2]), lines) for trip, lines in own.items()],
        "phrases": list(phrases),
        "columns": roster.columns,
        "notes": [roster.notes_on(booking) for booking, _, _ in trips] if roster.columns else [],
    }
    return msgspec.json.encode(index).decode().replace("<", "\\u003c")


def _card(answers: Answers, placement: Placement, concerns: list[Concern]) -> list[Line]:
    return [("Status", placement.status), *answers.outcome(placement), *map(_line, concerns)]


def _line(concern: Concern) -> Line:
    return "To do", f"{concern.kind.capitalize()}: {concern.reason} {ACTIONS[concern.kind]}"
