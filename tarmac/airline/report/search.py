"""The data behind the report's search. The page builds only the cards that are asked for."""

from bisect import bisect_left
from collections import defaultdict
from functools import cache

import msgspec

from scenarios.airline.results.exceptions import ACTIONS
from scenarios.airline.results.seating import Placement, Way
from tarmac.airline.answers import Answers, Line


class _Phrases(dict[Line, int]):
    def __missing__(self, line: Line) -> int:
        place = self[line] = len(self)
        return place


def search_index(answers: Answers) -> str:
    """JSON that is safe inside a script element. Each phrase stands once, and cards refer to it by its place."""
    phrases, todo = _Phrases(), cache(_to_do)
    place_of, ways = phrases.__getitem__, dict[Way, list[int]]()
    cards: dict[Placement, list[int]] = {}
    for each in answers.plan.placements:
        travel = ways.get(each.way) or ways.setdefault(each.way, list(map(place_of, answers.travel(each))))
        cards[each] = [
            *(phrases["Status", answers.status(each)], *map(place_of, answers.introduction(each))),
            *travel,
            *map(place_of, answers.settlement(each)),
        ]
    own: dict[tuple[str, int], list[int]] = defaultdict(list)  # What holds for one trip and not for its equals.
    for concern in answers.concerns:
        if concern.placement is None:
            continue
        phrase = phrases[todo(concern.kind, concern.reason)]
        if len(concern.parties) == len(concern.placement.parties):
            cards[concern.placement].append(phrase)
        else:
            for party in concern.parties:
                own[answers.keys[party]].append(phrase)
    roster, trips, places = answers.roster, answers.trips, {each: place for place, each in enumerate(cards)}
    index = {
        "bookings": [booking for booking, _, _ in trips],
        "trips": [number for _, number, _ in trips],
        "cardOf": [places[placement] for _, _, placement in trips],
        "cards": list(cards.values()),
        "own": [(bisect_left(trips, trip, key=lambda each: each[:2]), lines) for trip, lines in own.items()],
        "phrases": list(phrases),
        "columns": roster.columns,
        "notes": [roster.notes_on(booking) for booking, _, _ in trips] if roster.columns else [],
    }
    return msgspec.json.encode(index).decode().replace("<", "\\u003c")


def _to_do(kind: str, reason: str) -> Line:
    return "To do", f"{kind.capitalize()}: {reason} {ACTIONS[kind]}"
