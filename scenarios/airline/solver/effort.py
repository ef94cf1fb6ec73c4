"""How much work each component's search gets, and in what order."""

import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from scenarios.airline.domain.measures import INCONVENIENCE, MOVED
from scenarios.airline.solver.highs import OutOfTimeError, SolverClock
from scenarios.airline.solver.search import Search

MOST_THREADS = 8
WORTH_THREADS = 2_000  # Columns. With fewer, threads cost more than they save.


@dataclass(frozen=True)
class Effort:
    """Nodes are those of one branch-and-bound search. With 0, only the plan's neighbourhood is searched."""

    protected_nodes: int
    head_count_nodes: int | None  # For the other head counts. With None, they stay as the first plan has them.
    # Shares of the total inconvenience to prove, in turn, each with the nodes that it is worth.
    targets: tuple[tuple[float, int], ...]
    small: int  # A problem with at most this many columns is solved exactly.
    dives: int = 3  # For each relaxation, before any branching.


THOROUGH = Effort(100_000, 100_000, ((0.001, 0), (0.003, 100_000)), small=2_000)
QUICK = Effort(200, None, (), small=300, dives=1)
EXACT = Effort(100_000, 100_000, ((0.0, 5_000), (0.003, 100_000)), small=0)


def pursue(searches: Sequence[Search], effort: Effort, clock: SolverClock) -> None:
    """A plan for every component first, then the head counts' proofs, then the inconvenience."""
    if sum(map(_width, searches)) <= effort.small:
        effort = EXACT
    _run(Search.explore, searches, clock)
    unsettled = [search for search in searches if _open_head_count(search) is not None]
    _run(partial(_settle_head_counts, effort), unsettled, clock, is_shared=True)
    for share, nodes in effort.targets:
        untried = list(searches)
        while worst := _choose_worst(searches, untried, share):
            _run(partial(_reduce_inconvenience, share, nodes, effort.dives), worst, clock, is_shared=True)
            untried = [search for search in untried if search not in worst]


def _open_head_count(search: Search) -> int | None:
    return None if search.excess else search.open_measure


def _settle_head_counts(effort: Effort, search: Search, clock: SolverClock) -> None:
    while (measure := _open_head_count(search)) is not None:
        is_protected = measure < len(search.score) + MOVED
        if (nodes := effort.protected_nodes if is_protected else effort.head_count_nodes) is None:
            return
        search.settle(measure, nodes, effort.dives, clock)


def _slack(search: Search, share: float) -> int:
    return math.floor(share * (search.score[INCONVENIENCE] - search.excess))


def _choose_worst(searches: Sequence[Search], untried: Sequence[Search], share: float) -> list[Search]:
    """The fewest searches that, each brought within `share`, would bring the total within it."""
    over = {search: search.excess - _slack(search, share) for search in searches}
    left, chosen = sum(over.values()), []
    for search in sorted(untried, key=lambda search: -over[search]):
        if left > 0 and over[search] > 0:
            chosen.append(search)
            left -= over[search]
    return chosen


def _reduce_inconvenience(share: float, nodes: int, dives: int, search: Search, clock: SolverClock) -> None:
    search.improve(len(search.score) - 1, _slack(search, share), nodes, dives, clock)


def _width(search: Search) -> int:
    return len(search.program.upper)


def _run(
    step: Callable[[Search, SolverClock], None], searches: Sequence[Search], clock: SolverClock, is_shared: bool = False
) -> None:
    """Searches share nothing, so neither their order nor the number of threads changes a result."""
    is_large = sum(map(_width, searches)) > WORTH_THREADS
    threads = min(os.cpu_count() or 1, MOST_THREADS, len(searches)) if is_large else 1
    # Without a limit, the largest go first so that the threads end together. With one, as many as possible finish.
    queue = sorted(searches, key=_width, reverse=clock.ends == math.inf)

    def take_turn(place: int) -> None:
        with suppress(OutOfTimeError):
            clock.left()
            step(queue[place], clock.share(2 * threads / (len(queue) - place)) if is_shared else clock)

    if threads > 1:
        with ThreadPoolExecutor(threads, "solver") as pool:
            list(pool.map(take_turn, range(len(queue))))
    else:
        for place in range(len(queue)):
            take_turn(place)
