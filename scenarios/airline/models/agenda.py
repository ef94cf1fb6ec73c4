"""What one desk has to decide in a round, under the labels that its sheet gives. What does not fit on the sheet is
left to the desk's policy."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from typing import TypeVar

from scenarios.airline.desks.advocate import harm
from scenarios.airline.domain.case import Flight, Hotel
from scenarios.airline.domain.rules import Route
from scenarios.airline.ledger import names
from scenarios.airline.ledger.world import AirlineWorld
from scenarios.airline.models.sheet import Sheet
from society.ledger.claims import Contest
from society.negotiation.desk import View

MOST_ROWS = 40  # Of cohorts, and of contests. An answer to more would not fit in a reply.
MOST_OPTIONS = 6

T = TypeVar("T")


@dataclass(frozen=True)
class AgendaRow:
    parties: Sequence[str]
    options: Mapping[str, Route | Hotel]
    night: str | None = None  # For which the parties need rooms, if it is rooms that they need.

    def subject(self, party: str) -> str:
        return party if self.night is None else names.room_for(party, self.night)


def alike(things: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups = defaultdict(list)
    for thing in things:
        groups[key(thing)].append(thing)
    return list(groups.values())


class Agenda:
    def __init__(self, world: AirlineWorld, view: View, desk: str, most_bytes: int) -> None:
        self.world, self.view, self.desk = world, view, desk
        self.sheet = Sheet(world, view.free, most_bytes)
        self.cohorts: dict[str, AgendaRow] = {}
        self.contests: dict[str, list[Contest]] = {}
        self.reviews: dict[str, tuple[Flight, dict[str, tuple[str, str]]]] = {}  # Each crew or gate, with its rule.
        self.is_complete = True

    @property
    def may_claim(self) -> bool:
        return any(row.options for row in self.cohorts.values())

    @property
    def may_stake(self) -> bool:
        """Nobody else claims rooms, so Hotel has nothing to contest."""
        return self.may_claim and self.desk != names.HOTEL and self.view.balance > 0

    @property
    def subjects(self) -> set[str]:
        """Those that the model answers for."""
        return {
            *(cohort.subject(party) for cohort in self.cohorts.values() for party in cohort.parties),
            *(contest.claim.subject for row in self.contests.values() for contest in row),
            *(names.extra(flight.id) for flight, _ in self.reviews.values()),
        }

    def while_room(self, rows: Iterable[T], listed: Sized) -> Iterator[T]:
        for row in rows:
            if len(listed) >= MOST_ROWS or self.sheet.is_full:
                self.is_complete = False
                return
            yield row

    def add_cohort(self, cohort: AgendaRow, **cells: object) -> None:
        label = f"K{len(self.cohorts) + 1}"
        self.cohorts[label] = cohort
        self.sheet.add("COHORTS", id=label, parties=len(cohort.parties), **cells, options=" ".join(cohort.options))

    def add_review(self, flight: Flight, letter: str, resource: str, rule: str) -> str:
        """Gives the label of the crew or the gate."""
        label = self.sheet.label(letter, resource)
        self.reviews.setdefault(self.sheet.flight(flight), (flight, {}))[1][label] = resource, rule
        return label

    def add_own_contests(self) -> None:
        self.add_contests(c for c in self.view.contests.values() if self.desk in (c.claim.desk, *c.rivals))

    def add_contests(self, contests: Iterable[Contest], **more_cells: object) -> None:
        world, held = self.world, self.view.held

        def likeness(contest: Contest) -> Hashable:
            claim = contest.claim
            in_the_way = tuple(
                tuple(held[s].wants.items()) for s in contest.against if s != claim.subject and s in held
            )
            trip = world.trips.get(claim.subject)
            return (
                claim.desk,
                tuple(claim.wants.items()),
                trip and (trip.start, trip.destination),
                claim.stake,
                in_the_way,
                tuple(self._own_stake(contest).items()),
            )

        rows = sorted(alike(contests, likeness), key=lambda row: -row[0].claim.stake)
        for row in self.while_room(rows, self.contests):
            claim, label = row[0].claim, f"T{len(self.contests) + 1}"
            trip = world.trips.get(claim.subject)
            displaced = [world.trips[s].passengers for s in row[0].against if s != claim.subject and s in world.trips]
            self.contests[label] = row
            self.sheet.add(
                "CONTESTS",
                id=label,
                **more_cells,
                by=claim.desk,
                count=len(row),
                wants=self.sheet.journey(trip, world.itinerary(claim.subject, claim).route) if trip else claim.kind,
                size=trip and trip.passengers,
                stake=claim.stake,
                would_displace=sum(displaced),
                **self._own_stake(row[0]),
            )

    def _own_stake(self, contest: Contest) -> dict[str, object]:
        """What only the Advocate can know of a contest."""
        if self.desk != names.ADVOCATE:
            return {}
        party = contest.claim.subject
        if (trip := self.world.trips.get(party)) is None:
            return {"class": None, "harmed_now": None}
        return {"class": trip.category, "harmed_now": "yes" if any(harm(self.world, party, self.view)) else "no"}
