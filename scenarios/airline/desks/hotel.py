"""Hotel wants overnight parties housed within budget. It alone knows rooms, rates and the budget."""

from scenarios.airline.ledger import names
from scenarios.airline.ledger.housing import house
from scenarios.airline.ledger.world import AirlineWorld
from society.ledger.claims import Bid
from society.negotiation.desk import Desk, View


def uncontested_parties(world: AirlineWorld, view: View) -> list[str]:
    in_play = {party for subject, contest in view.contests.items() for party in (subject, *contest.against)}
    return [party for party in world.parties if party not in in_play]


class HotelDesk(Desk):
    name = names.HOTEL

    def __init__(self, world: AirlineWorld) -> None:
        self._world = world

    def bid(self, view: View) -> Bid:
        # Before the first seats are given out, everyone looks stranded.
        if view.round == 1 or not self._world.hotels:
            return Bid()
        waiting = uncontested_parties(self._world, view)
        return Bid(claims=tuple(house(self._world, self.name, waiting, view.held, view.free)))
