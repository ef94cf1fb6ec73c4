"""How many calls one plan may take. They go to what matters most, and policies decide the rest."""

from collections.abc import Iterable, Sequence

from scenarios.airline.ledger import names
from scenarios.airline.ledger.world import AirlineWorld
from society.ledger.claims import Contest, Score
from society.ledger.holdings import total
from society.model.settings import Consultation

FEWEST_CALLS, MOST_CALLS = 23, 150
RULEBOOK_CALLS = 3  # To embed a built-in rulebook. A longer one takes more, but only once.
PARTIES_IN_A_SMALL_CASE, PARTIES_PER_CALL = 200, 60
MOST_DISPUTES_IN_A_ROUND = 8
TURN = 2  # An answer, and a second try.
RULING = TURN + 1  # And the search of the rulebook.


class Allowance:
    """Each step sets aside the worst case before it asks, so what it asks never depends on what it was answered."""

    def __init__(self, world: AirlineWorld, so_far: Iterable[Consultation]) -> None:
        limit = min(MOST_CALLS, FEWEST_CALLS + max(0, len(world.parties) - PARTIES_IN_A_SMALL_CASE) // PARTIES_PER_CALL)
        self._world = world
        self._left = (
            limit - RULEBOOK_CALLS - sum(turn.answers + (turn.speaker == names.DUTY_MANAGER) for turn in so_far)
        )

    def take_turn(self) -> bool:
        if self._left < TURN:
            return False
        self._left -= TURN
        return True

    def disputes_to_hear(self, disputes: Sequence[Sequence[Contest]]) -> list[Sequence[Contest]]:
        """Those with the most at stake, by the rulebook's own order of measures."""
        desks = {
            desk for contests in disputes for contest in contests for desk in (contest.claim.desk, *contest.rivals)
        }
        world = self._world
        count = (self._left - TURN * len(desks - {names.DUTY_MANAGER})) // RULING

        def at_stake(contests: Sequence[Contest]) -> Score:
            subjects = (contest.claim.subject for contest in contests)
            if_lost = (world.cost(subject, world.fallbacks.get(subject)) for subject in subjects)
            return total(if_lost, len(world.measures))

        return sorted(disputes, key=at_stake, reverse=True)[: max(0, min(count, MOST_DISPUTES_IN_A_ROUND))]
