"""The airline's mediator. It does no arithmetic of its own: the solver finds what it rules on."""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

from scenarios.airline.domain.measures import MOVED
from scenarios.airline.ledger import names
from scenarios.airline.ledger.housing import rehouse
from scenarios.airline.ledger.world import AirlineWorld
from scenarios.airline.solver.allocation import optimise, problem_of
from society.ledger.claims import Allocation, Contest, Score
from society.ledger.holdings import Holdings
from society.negotiation.desk import granting
from society.negotiation.entries import Dispute
from society.negotiation.mediator import Mediator, Option, Sweep
from society.negotiation.reasons import difference
from society.scenario.procedure import Context

# How many parties outside the disputes one round's rulings may reconsider. The sweep reconsiders everyone.
BYSTANDERS_PER_ROUND = 200
MANY_PARTIES = 1_000  # With more there are hundreds of disputes, and none is worth solving exactly.
SOLVED_PER_ROUND = 10  # Of those. The rest are settled among the desks' positions, since the sweep solves them all.
# What is kept back from a time limit, to sign the plan and write the outputs.
SECONDS_TO_FINISH, SECONDS_PER_PARTY = 1.0, 6e-5
_HEAD_STARTS: WeakKeyDictionary[AirlineWorld, Any] = WeakKeyDictionary()  # The solver that is at work on each.


class DutyManager(Mediator):
    def __init__(self, world: AirlineWorld, context: Context | None = None) -> None:
        self._world, self._deadline = world, context.deadline if context else None
        self._should_stop = context.should_stop if context else lambda: False
        self._say = context.say if context else lambda line: None
        self._is_large = len(world.trips) > MANY_PARTIES
        self._bystanders_left, self._disputes = BYSTANDERS_PER_ROUND, 0

    def propose(self, contests: Sequence[Contest], holdings: Holdings) -> Iterable[Allocation]:
        self._disputes += 1
        if (self._is_large and self._disputes > SOLVED_PER_ROUND) or self._seconds_left() == 0 or self._should_stop():
            return [granting(contests)]
        parties, seconds = self._concerned(contests, holdings), self._seconds_left(0.1)
        found = optimise(self._world, holdings, parties, thorough=False, seconds=seconds, is_one_of_many=self._is_large)
        return [found.allocation]

    def choose(self, dispute: Dispute, options: Sequence[Option], holdings: Holdings) -> tuple[Option, str]:
        return options[0], self._describe(options[0], holdings)

    def improve(self, holdings: Holdings) -> Sweep:
        world = self._world
        journeys = self._best_journeys(holdings)
        world.scoring.forget_routes()
        if not world.hotels:
            return journeys
        after = holdings.copy()
        after.apply(journeys.allocation)
        rehouse(world, names.DUTY_MANAGER, after)
        return Sweep(Allocation.between(holdings.held, after.held), journeys.gaps)

    def _best_journeys(self, holdings: Holdings) -> Sweep:
        """Where some protected party must fail, the case alone says which, so that no desk's tactics can."""
        world = self._world
        afresh = self._is_first_plan(holdings) and (self._is_large or any(holdings.score[:MOVED]))
        effort = {"seconds": self._seconds_left(), "should_stop": self._should_stop, "on_progress": self._tell}
        solver = _HEAD_STARTS.pop(world, None)
        parties = holdings.subjects_in_play()
        return optimise(world, holdings, parties, afresh=afresh, solver=solver if afresh else None, **effort)

    def prepare(self, holdings: Holdings) -> None:
        """A large first plan owes nothing to the rounds, so another core can search for it while they go on."""
        if self._is_large and self._is_first_plan(holdings) and self._world not in _HEAD_STARTS:
            from scenarios.airline.solver.solve import Solver

            solver = Solver(problem_of(self._world, holdings, self._world.trips)[0], afresh=True)
            solver.start_searching()
            _HEAD_STARTS[self._world] = solver

    def _is_first_plan(self, holdings: Holdings) -> bool:
        is_amended = self._world.last_update or holdings.pinned or holdings.barred
        return not is_amended and self._deadline is None

    def _tell(self, score: Score, gaps: Sequence[int | None]) -> None:
        figures = zip(self._world.measures, score, gaps, strict=False)
        news = (f"{name} {value:,}, at most {gap:,} above the optimum" for name, value, gap in figures if gap)
        self._say(f"sweep, so far: {next(news, 'searching').replace('_', ' ')}")

    def _seconds_left(self, share: float = 1) -> float | None:
        if self._deadline is None:
            return None
        left, to_finish = self._deadline - time.time(), SECONDS_TO_FINISH + SECONDS_PER_PARTY * len(self._world.parties)
        if share < 1:  # A dispute gets time only while the sweep has plenty.
            return share * left if left > 3 * to_finish else 0
        return max(0.0, left - to_finish, left / 4)

    def _concerned(self, contests: Sequence[Contest], holdings: Holdings) -> dict[str, None]:
        """The parties in a dispute and, as far as the bound allows, all who hold what could serve them."""
        world = self._world
        subjects = [subject for contest in contests for subject in (contest.claim.subject, *contest.against)]
        parties = dict.fromkeys(subject for subject in subjects if subject in world.trips)
        extras = (world.extras[names.bare(subject)] for subject in subjects if subject.startswith("extra:"))
        for airport in dict.fromkeys(flight.origin for flight in extras):
            parties |= dict.fromkeys(self._on_extras(airport, holdings))
        queue, seen = list(parties), set[tuple[str, str]]()
        for party in queue:
            trip = world.trips[party]
            if trip.category == "general" or self._bystanders_left <= 0:
                continue
            least_harm = world.scoring.by_harm(trip, world.timetable.routes(trip))[:1]
            for leg in (leg for _, routes in least_harm for route in routes for leg in route.legs):
                # An airport's extras share crews and gates, so they are reconsidered together.
                is_extra = leg.status == "extra"
                if (place := (leg.origin, "" if is_extra else leg.id)) not in seen and self._bystanders_left > 0:
                    seen.add(place)
                    near = self._on_extras(leg.origin, holdings) if is_extra else world.aboard(leg.id, holdings)
                    movable = (other for other in near if other not in holdings.held or not holdings.is_firm(other))
                    bystanders = dict.fromkeys(other for other in movable if other not in parties)
                    self._bystanders_left -= len(bystanders)
                    parties |= bystanders
                    queue += bystanders
        tied = (trips.get(party, ()) for party in parties for trips in (world.earlier_trips, world.later_trips))
        return parties | dict.fromkeys(other for others in tied for other in others)

    def _on_extras(self, airport: str, holdings: Holdings) -> list[str]:
        """Those aboard an airport's extras, and the protected parties that could use one."""
        world = self._world
        extras = (flight.id for flight in world.extras.values() if flight.origin == airport)
        return [*(party for flight in extras for party in world.aboard(flight, holdings)), *self._hopeful[airport]]

    @cached_property
    def _hopeful(self) -> dict[str, dict[str, None]]:
        """By airport, the protected parties that have a route on one of its extras."""
        world, hopeful = self._world, defaultdict[str, dict[str, None]](dict)
        for party in world.protected:
            for leg in (leg for route in world.timetable.routes(world.trips[party]) for leg in route.legs):
                if leg.status == "extra":
                    hopeful[leg.origin][party] = None
        return hopeful

    def _describe(self, option: Option, holdings: Holdings) -> str:
        if not option.weighed.effect:
            return "No allocation that was weighed is better than the ledger as it stands."
        return f"The best allocation weighed. {difference(self._world.measures, holdings.score, option.weighed.score)}"
