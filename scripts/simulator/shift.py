"""A desk's shift, drawn from a seed: a tiny case, and what a person sends to its run."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.writer import write_case
from scenarios.airline.domain.case import Booking, Case, Hotel
from scenarios.airline.rulebooks.rulebook import built_in
from tarmac.runs.service import RunService, Sent
from tests.scenarios.airline.cases import booking, case, changed, flight

RUN = "day"
SENT: Sent = {"by": "desk", "reason": "The storm"}
NEEDS: tuple[dict[str, bool], ...] = ({}, {}, {"is_medical": True}, {"is_assisted": True})
MOST_VERDICTS = 10  # In a row.


@dataclass(frozen=True)
class Command:
    name: str
    give: Callable[[RunService], object]


def disputed_case(*others: Booking, later_seats: int = 1) -> Case:
    """Two protected parties want one seat, under a rulebook by which that ruling needs a person."""
    flights = flight("F1", "14:00", 1), flight("F2", "16:00", later_seats), flight("F3", "18:00", later_seats)
    rivals = booking("HEART1", is_medical=True, deadline="16:00"), booking("CHAIR1", is_assisted=True, deadline="16:00")
    made: Case = case(*flights, *rivals, *others, Hotel("INN", "AAA", 1, 90_00), rulebook=built_in("eu261"))
    return made


class Shift:
    def __init__(self, seed: int, cases: Path, out: Path, service: Callable[[], RunService]) -> None:
        self._chance, self._cases, self._out, self._service = Random(seed), cases, out, service
        self._numbers, self._minutes = count(1), 0
        others = [self._booking() for _ in range(self._chance.randint(1, 2))]
        self._case = disputed_case(*others, later_seats=self._chance.randint(1, 2))

    def commands(self) -> Iterator[Command]:
        """Each is drawn once the one before it has been given."""
        chance, first, is_strict = self._chance, self._saved(self._case), self._chance.random() < 0.7
        yield Command(
            "run", lambda s: s.start(first, self._out, run_id=RUN, keep_open=True, require_approval=is_strict)
        )
        for _ in range(chance.randint(2, 4)):
            if chance.random() < 0.8:  # Otherwise the next request queues behind any ruling that waits.
                yield from self._verdicts()
            if chance.random() < 0.2 and self._out.exists():
                (self._out / "plan.csv").write_text("The desk has made notes here.")
            yield chance.choice((self._update, self._override, self._flight_news, self._booking_news))()
        while self._service().status(RUN).state != "closed":
            yield from self._verdicts()
            yield Command("close", lambda s: s.close(RUN, **SENT))
        if chance.random() < 0.5:
            other = self._saved(changed(self._case, self._booking()))
            yield Command("run", lambda s: s.start(other, self._out))

    def _verdicts(self) -> Iterator[Command]:
        for number in count():
            if not (rulings := self._service().status(RUN).rulings):
                return
            yield self._verdict(
                self._chance.choice(list(rulings)), number >= MOST_VERDICTS or self._chance.random() < 0.6
            )

    def _verdict(self, ruling: str, approve: bool) -> Command:
        return Command("approve" if approve else "reject", lambda s: s.decide(RUN, ruling, approve=approve, **SENT))

    def _update(self) -> Command:
        chance, force = self._chance, self._chance.random() < 0.2
        news = chance.choice(({"status": "cancelled"}, {"delay": 90}, {"free": (0, 0, 0, chance.randint(0, 3))}))
        added = [self._booking()] * (chance.random() < 0.4)
        snapshot = changed(self._case, *added, now=self._later(), **{self._flight(): news})
        if chance.random() < 0.15 and not force:
            snapshot = changed(snapshot, now="11:00")  # To be refused.
        else:
            self._case = snapshot
        folder = self._saved(snapshot)
        return Command("update --force" if force else "update", lambda s: s.update(RUN, folder, force=force, **SENT))

    def _override(self) -> Command:
        whom, onto = self._chance.choice(self._case.bookings).id, self._flight()
        return Command("override", lambda s: s.override(RUN, whom, onto, **SENT))

    def _flight_news(self) -> Command:
        words: tuple[dict[str, Any], ...] = ({"cancel": True}, {"reinstate": True}, {"delay": 200}, {"free": {"Y": 3}})
        which, word, now = self._flight(), self._chance.choice(words), self._chance.choice(("", self._later()))
        return Command("flight", lambda s: s.flight(RUN, which, now=now, **word, **SENT))

    def _booking_news(self) -> Command:
        words: list[dict[str, Any]] = [{name: True} for name in ("accept", "decline", "decline", "refund", "handled")]
        words += [{"ready": "15:00"}, {"needs": "MEDA"}, {"split": (1, 1)}]
        whose, word = self._chance.choice(self._case.bookings).id, self._chance.choice(words)
        return Command("booking", lambda s: s.booking(RUN, whose, **word, **SENT))

    def _booking(self) -> Booking:
        party: Booking = booking(
            f"PNR{next(self._numbers):03}", self._chance.randint(1, 2), **self._chance.choice(NEEDS)
        )
        return party

    def _flight(self) -> str:
        return f"F{self._chance.randint(1, 3)}"

    def _later(self) -> str:
        self._minutes += self._chance.choice((5, 10, 60))
        return f"{12 + self._minutes // 60}:{self._minutes % 60:02}"

    def _saved(self, snapshot: Case) -> Path:
        """With a column of the user's own, which only the outputs carry."""
        write_case(snapshot, folder := self._cases / str(next(self._numbers)))
        header, *rows = (folder / "bookings.csv").read_text().splitlines()
        (folder / "bookings.csv").write_text(
            "\n".join([f"{header},note", *(f"{row},as of {folder.name}" for row in rows)])
        )
        return folder
