"""Finding a crew and a gate for an extra, for a desk that knows neither duty clocks nor gate windows."""

from collections import defaultdict
from collections.abc import Iterable

from scenarios.airline.domain.case import Flight
from scenarios.airline.domain.rules import Route
from scenarios.airline.ledger import names
from scenarios.airline.ledger.world import AirlineWorld
from society.ledger.claims import Claim
from society.negotiation.desk import View


class ExtrasPlan:
    """The extras that one desk means to claim in one bid. It goes by the objections that other desks have made."""

    def __init__(self, world: AirlineWorld, view: View, desk: str) -> None:
        self._world, self._view, self._desk = world, view, desk
        self.claims: dict[str, Claim] = {}
        self._objected: dict[str, set[str]] = defaultdict(set)
        for objection in view.objections:
            self._objected[objection.subject].update(objection.resources)
        self._standing = world.staffed(view.held)

    def flying(self, routes: list[Route]) -> list[Route]:
        return [route for route in routes if self.flies(route.legs)] if self._world.extras else routes

    def flies(self, flights: Iterable[Flight]) -> bool:
        return not self._world.extras or all(
            flight.status != "extra" or flight.id in self._standing or flight.id in self.claims for flight in flights
        )

    def staff(self, flights: Iterable[Flight], stake: int = 0) -> bool:
        """Plans for all of the flights to fly, or changes nothing. With a stake it will contest a crew in use."""
        if not self._world.extras:
            return True
        before = dict(self.claims)
        for flight in flights:
            if not self.flies((flight,)):
                if (claim := self._claim(flight, stake)) is None:
                    self.claims = before
                    return False
                self.claims[flight.id] = claim
        return True

    def _claim(self, flight: Flight, stake: int) -> Claim | None:
        subject, view = names.extra(flight.id), self._view
        # Objections to the first round's bids are not public until the second. After a refusal there is no guessing.
        if view.round == 1 or subject in view.refused or subject in view.lost or subject in view.contests:
            return None
        planned = {names.wanted(claim, "crew") for claim in self.claims.values()}
        crews = [
            crew.id
            for crew in self._world.crews.values()
            if crew.airport == flight.origin
            and crew.id not in planned
            and not self._objects(flight, names.crew(crew.id))
        ]
        busy_gates = {
            names.wanted(claim, "gate")
            for other, claim in (self._standing | self.claims).items()
            if self._world.rules.turns_overlap(flight, self._world.extras[other])
        }
        gates = [
            gate.id
            for gate in self._world.gates.values()
            if gate.airport == flight.origin
            and gate.id not in busy_gates
            and not self._objects(flight, names.gate(gate.id))
        ]
        idle = [crew for crew in crews if view.free(names.crew(crew))]
        if not gates or not (idle or (crews and stake)):
            return None
        crew = min(idle or crews, key=lambda crew: self._uses(names.crew(crew)))
        gate = min(gates, key=lambda gate: self._uses(names.gate(gate)))
        return names.extra_claim(self._desk, flight.id, crew, gate, stake)

    def _objects(self, flight: Flight, resource: str) -> bool:
        return resource in self._objected[names.extra(flight.id)]

    def _uses(self, resource: str) -> int:
        """For how many extras a crew or a gate would do. The least useful is spent first."""
        return sum(not self._objects(flight, resource) for flight in self._world.extras.values())
