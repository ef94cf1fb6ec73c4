"""What a model is shown. Every id becomes a label and every time a number, so no text from a case reaches it."""

import re
from collections.abc import Callable

from scenarios.airline.domain.case import CABINS, Flight
from scenarios.airline.domain.parties import Trip
from scenarios.airline.domain.rules import Route
from scenarios.airline.ledger import names
from scenarios.airline.ledger.world import AirlineWorld
from society.model.settings import Models

LONGEST_REMARK = 500
REMARK_SCHEMA = {"type": "string", "minLength": 1, "maxLength": 160}  # A small model may never stop of itself.
# Of the context, in tokens: for the handbook, the tools, a heading, a complaint, and the row that fills the sheet.
BESIDE_THE_SHEET = 2200
ANSWER_TOKENS = 2048


def sheet_bytes(models: Models) -> int:
    """How long a desk's sheet may grow. A tokenizer makes at most a token of a byte."""
    return models.context - BESIDE_THE_SHEET - min(ANSWER_TOKENS, models.max_tokens, models.context // 4)


class Sheet:
    def __init__(self, world: AirlineWorld, free: Callable[[str], int], most_bytes: int) -> None:
        self._world, self._free, self._most_bytes = world, free, most_bytes
        self._labels: dict[str, dict[object, str]] = {}
        self._tables: dict[str, list[str]] = {}
        self._length = 0
        self.columns: dict[str, None] = {}

    @property
    def is_full(self) -> bool:
        return self._length > self._most_bytes

    def label(self, letter: str, thing: object) -> str:
        labels = self._labels.setdefault(letter, {})
        return labels.setdefault(thing, f"{letter}{len(labels) + 1}")

    def time(self, minute: int | None) -> int | None:
        return None if minute is None else minute - self._world.terms.now

    def add(self, table: str, **cells: object) -> None:
        rows = self._tables.setdefault(table, [f"{table} {'|'.join(cells)}"])
        self.columns |= dict.fromkeys(cells)
        rows.append("|".join("-" if cell in (None, "") else str(cell) for cell in cells.values()))
        self._length += len(rows[-1].encode()) + 1

    def journey(self, trip: Trip, route: Route | None) -> str:
        """The labels of its flights and ground transfers, in order. Empty for no journey."""
        if route is None:
            return ""
        parts = [self.flight(leg) for leg in route.legs]
        if route.ground_before:
            parts.insert(0, self._transfer(trip.start, route.legs[0].origin, route.ground_before))
        if route.ground_after:
            start = route.legs[-1].lands_at if route.legs else trip.start
            parts.append(self._transfer(start, trip.destination, route.ground_after))
        return "+".join(parts)

    def _transfer(self, start: str, end: str, minutes: int) -> str:
        if (start, end) not in self._labels.get("R", ()):
            self.add("TRANSFERS", id=self.label("R", (start, end)), route=self._between(start, end), minutes=minutes)
        return self.label("R", (start, end))

    def _between(self, start: str, end: str) -> str:
        return f"{self.label('A', start)}>{self.label('A', end)}"

    def flight(self, flight: Flight) -> str:
        """Its label. The first mention adds it to the table of flights."""
        if flight.id not in self._labels.get("F", ()):
            free = (f"{cabin}{seats}" for cabin in CABINS[::-1] if (seats := self._free(names.seat(flight.id, cabin))))
            self.add(
                "FLIGHTS",
                id=self.label("F", flight.id),
                route=self._between(flight.origin, flight.destination),
                departs=self.time(flight.departs),
                arrives=self.time(flight.arrives),
                seat_cost=flight.seat_cost,
                free=(" ".join(free) or "0") + " extra" * (flight.status == "extra"),
            )
        return self.label("F", flight.id)

    def text(self, heading: str) -> str:
        return "\n\n".join([heading, *("\n".join(rows) for rows in self._tables.values())])

    def in_plain_words(self, remark: str) -> str:
        """A model's remark, fit for the log: one line of bounded length, with flights under their own ids."""
        flights = {label: str(flight) for flight, label in self._labels.get("F", {}).items()}
        line = " ".join("".join(letter if letter.isprintable() else " " for letter in remark).split())[:LONGEST_REMARK]
        return re.sub(r"\bF\d+\b", lambda match: flights.get(match.group(), match.group()), line) or "…"

    def in_labels(self, remark: str) -> str:
        """The reverse, for showing one model another's remark."""
        flights = sorted((flight for flight in self._world.flights if flight in remark), key=len, reverse=True)
        pattern = "|".join(rf"(?<!\w){re.escape(flight)}(?!\w)" for flight in flights)
        return re.sub(pattern, lambda match: self.label("F", match.group()), remark) if flights else remark
