"""Laying out a round's wait-for graph: those who wait on the left, those who only hold on the right."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from society.ledger.claims import Contest
from society.negotiation.deadlock import Deadlock

MOST_WAITING, MOST_HOLDING = 6, 6
ROW, BOX_WIDTH, BOX_HEIGHT = 58, 150, 50
LEFT, RIGHT = 36, 240


def wait_for_graph(
    contests: Sequence[Contest], deadlocks: Sequence[Deadlock], label: Callable[[str], tuple[str, str, str]]
) -> dict[str, object]:
    """A large round shows a part, which begins with its cycles."""
    cycles = [deadlock.contests for deadlock in deadlocks if deadlock.cause == "cycle"]
    in_cycle = {edge for cycle in cycles for edge in pairwise((*cycle, cycle[0]))}
    waits_for = {contest.claim.subject: contest.against for contest in contests}
    waiting = list(dict.fromkeys([*(subject for cycle in cycles for subject in cycle), *waits_for]))[:MOST_WAITING]
    blockers = [[other for other in waits_for[subject] if other not in waiting] for subject in waiting]
    # Each waiting party's first blocker before anyone's second, so that no arrow is missing where it can be helped.
    fair = dict.fromkeys(others[turn] for turn in range(MOST_HOLDING) for others in blockers if turn < len(others))
    shown = list(fair)[:MOST_HOLDING]
    holding = list(dict.fromkeys(other for others in blockers for other in others if other in shown))
    places = {subject: (LEFT, ROW * row + 4) for row, subject in enumerate(waiting)}
    places |= {subject: (RIGHT, ROW * row + 4) for row, subject in enumerate(holding)}
    edges = [(subject, other) for subject in waiting for other in waits_for[subject] if other in places]
    return {
        "width": RIGHT + BOX_WIDTH + 2,
        "height": ROW * max(len(waiting), len(holding)),
        "box": (BOX_WIDTH, BOX_HEIGHT),
        "nodes": [(*place, *label(subject), subject in waiting) for subject, place in places.items()],
        "edges": [
            (_curve(places[subject], places[other]), (subject, other) in in_cycle, label(subject)[0], label(other)[0])
            for subject, other in edges
            if subject != other
        ],
        "shown": len(waiting),
        "is_whole": len(waiting) == len(waits_for) and len(holding) == len(set().union(*blockers)),
    }


def _curve(start: tuple[int, int], end: tuple[int, int]) -> str:
    top, bottom = start[1] + BOX_HEIGHT // 2, end[1] + BOX_HEIGHT // 2
    side = LEFT + BOX_WIDTH
    if end[0] == RIGHT:
        return f"M{side} {top}C{side + 28} {top} {RIGHT - 28} {bottom} {RIGHT} {bottom}"
    # Down one side and up the other, so that a cycle reads as a loop.
    reach = min(46, 24 + abs(bottom - top) // 8)
    x, bulge, shift = (LEFT, LEFT - reach, 7) if bottom < top else (side, side + reach, -7)
    return f"M{x} {top - shift}C{bulge} {top - shift} {bulge} {bottom + shift} {x} {bottom + shift}"
