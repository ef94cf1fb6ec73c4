"""How much work each component's search gets, and in what order."""

import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from scenarios.airline.domain.measures import INCONVENIENCE, MOVED
from scenarios.airline.solver.meter import OutOfEffortError, SolverClock
from scenarios.airline.solver.search import Search

MOST_THREADS = 8
PROGRESS_SECONDS = 3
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
    work: float = 1  # The share of `allowance` that each search gets.

    def allowance(self, columns: int, parties: int) -> float:
        """In the units of a `Meter`. No search does more, unless it is given time instead."""
        return self.work * (5 + 8 * min(1, columns / 10_000) + min(90, 0.004 * parties))


THOROUGH = Effort(100_000, 100_000, ((0.001, 0), (0.003, 100_000)), small=2_000)
QUICK = Effort(200, None, (), small=300, dives=1, work=0.02)
ROUGH = Effort(0, None, (), small=-1, dives=1, work=0.02)
EXACT = Effort(100_000, 100_000, ((0.0, 5_000), (0.003, 100_000)), small=0)


def pursue(
    searches: Sequence[Search], effort: Effort, clock: SolverClock, on_wait: Callable[[], None] = lambda: None
) -> None:
    """A plan for every component first, then the head counts' proofs, then the inconvenience."""
    if sum(map(_width, searches)) <= effort.small:
        effort = EXACT
    run = partial(_run, clock=clock, on_wait=on_wait)
    run(Search.explore, searches)
    unsettled = [search for search in searches if _open_head_count(search) is not None and effort is not ROUGH]
    run(partial(_settle_head_counts, effort), unsettled, is_shared=True)
    for share, nodes in effort.targets:
        untried = list(searches)
        while worst := _choose_worst(searches, untried, share):
            run(partial(_reduce_inconvenience, share, nodes, effort.dives), worst, is_shared=True)
            untried = [search for search in untried if search not in worst]


def _open_head_count(search: Search) -> int | None:
    return None if search.excess else search.open_measure


def _settle_head_counts(effort: Effort, search: Search) -> None:
    while (measure := _open_head_count(search)) is not None:
        is_protected = measure < len(search.score) + MOVED
        if (nodes := effort.protected_nodes if is_protected else effort.head_count_nodes) is None:
            return
        search.settle(measure, nodes, effort.dives)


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


def _reduce_inconvenience(share: float, nodes: int, dives: int, search: Search) -> None:
    search.improve(len(search.score) - 1, _slack(search, share), nodes, dives)


def _width(search: Search) -> int:
    return len(search.program.upper)


def _run(
    step: Callable[[Search], None],
    searches: Sequence[Search],
    clock: SolverClock,
    on_wait: Callable[[], None],
    is_shared: bool = False,
) -> None:
    """Searches share nothing, so neither their order nor the number of threads changes a result."""
    if not searches:
        return
    is_large = sum(map(_width, searches)) > WORTH_THREADS
    threads = min(os.cpu_count() or 1, MOST_THREADS, len(searches)) if is_large else 1
    # Without a limit, the largest go first so that the threads end together. With one, as many as possible finish.
    queue = sorted(searches, key=_width, reverse=clock.ends == math.inf)

    def take_turn(place: int) -> None:
        search = queue[place]
        search.meter.clock = clock.share(2 * threads / (len(queue) - place)) if is_shared else clock
        with suppress(OutOfEffortError):
            search.meter.spend()
            step(search)

    # Never on the caller's thread. HiGHS keeps a pool of threads for each, and fails if another user has sized it.
    pool = ThreadPoolExecutor(max(1, threads), "solver")
    try:
        turns = [pool.submit(take_turn, place) for place in range(len(queue))]
        while wait(turns, PROGRESS_SECONDS).not_done:
            on_wait()
        for turn in turns:
            turn.result()
    except BaseException:  # Ctrl-C, most likely, which must not wait for the searches.
        for search in queue:
            search.meter.most = 0
        raise
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
