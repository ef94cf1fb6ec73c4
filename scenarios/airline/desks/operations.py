"""Crew-Legality alone knows duty clocks, and Gate/Ground gate windows. Each objects to what would not do."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterable

from scenarios.airline.domain.case import Flight
from scenarios.airline.ledger import names
from scenarios.airline.ledger.world import AirlineWorld
from society.ledger.claims import Bid, Objection
from society.negotiation.desk import Desk, View


class Objector(Desk):
    def __init__(self, world: AirlineWorld) -> None:
        self._world = world

    @abstractmethod
    def breaches(self, flight: Flight) -> Iterable[tuple[str, str | None]]:
        """Each of this desk's resources at the flight's origin, with the rule that it would break."""

    def bid(self, view: View) -> Bid:
        objections = []
        for flight in self._world.extras.values():
            by_rule = defaultdict(list)
            for resource, rule in self.breaches(flight):
                if rule:
                    by_rule[rule].append(resource)
            objections += [Objection(names.extra(flight.id), tuple(unfit), rule) for rule, unfit in by_rule.items()]
        made = set(view.objections)
        return Bid(objections=tuple(objection for objection in objections if objection not in made))


class CrewLegality(Objector):
    name = names.CREW

    def breaches(self, flight: Flight) -> Iterable[tuple[str, str | None]]:
        crews = (crew for crew in self._world.crews.values() if crew.airport == flight.origin)
        return ((names.crew(crew.id), self._world.rules.crew_breach(crew, flight)) for crew in crews)


class GateGround(Objector):
    name = names.GROUND

    def breaches(self, flight: Flight) -> Iterable[tuple[str, str | None]]:
        gates = (gate for gate in self._world.gates.values() if gate.airport == flight.origin)
        return ((names.gate(gate.id), self._world.rules.gate_breach(gate, flight)) for gate in gates)
