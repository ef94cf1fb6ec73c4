"""Finding the contests that will not end by themselves."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from society.ledger.claims import Claim, Contest
from society.values import Value


class Deadlock(Value, frozen=True):
    cause: Literal["cycle", "stalemate"]
    contests: tuple[str, ...]  # By subject. In a cycle, each waits for the next and the last for the first.
    over: str | None = None  # The resource, or the subject, of a stalemate.


class DeadlockDetector:
    """Shown each round's open contests in turn, it reports wait-for cycles and what is contested for two rounds."""

    def __init__(self) -> None:
        self._contested: frozenset[str] = frozenset()

    def find(self, contests: Iterable[Contest]) -> tuple[Deadlock, ...]:
        """This round's deadlocks, without moving on to the next round."""
        contests = list(contests)
        stalemates = [
            Deadlock("stalemate", tuple(subjects), over)
            for over, subjects in _by_object(contests).items()
            if over in self._contested
        ]
        return (*_cycles(contests), *stalemates)

    def observe(self, contests: Iterable[Contest]) -> tuple[Deadlock, ...]:
        """This round's deadlocks. The next call is the next round."""
        contests = list(contests)
        deadlocks = self.find(contests)
        self._contested = frozenset(_by_object(contests))
        return deadlocks


def disputes(
    deadlocks: Sequence[Deadlock], contests: Mapping[str, Contest], held: Mapping[str, Claim]
) -> list[tuple[str, ...]]:
    """The deadlocked contests, in sets that share no subject and no resource. Each set gets one ruling."""
    deadlocked = {subject for deadlock in deadlocks for subject in deadlock.contests}
    ties: dict[str, list[str]] = {}
    tied: dict[str, list[str]] = defaultdict(list)
    for subject, contest in contests.items():
        if subject in deadlocked:
            ties[subject] = [
                subject,
                *contest.against,
                *contest.claim.wants,
                *(held[subject].wants if subject in held else ()),
            ]
            for tie in ties[subject]:
                tied[tie].append(subject)
    found, seen = [], set()
    for first in ties:
        if first not in seen:
            seen.add(first)
            members = [first]
            for member in members:
                for other in [other for tie in ties[member] for other in tied.pop(tie, ())]:
                    if other not in seen:
                        seen.add(other)
                        members.append(other)
            found.append(tuple(members))
    return found


def _by_object(contests: Iterable[Contest]) -> dict[str, list[str]]:
    subjects = defaultdict(list)
    for contest in contests:
        for over in contest.resources or (contest.claim.subject,):
            subjects[over].append(contest.claim.subject)
    return subjects


def _cycles(contests: Sequence[Contest]) -> list[Deadlock]:
    """A shortest cycle through each subject that is on one and is not yet accounted for."""
    waits_for = {contest.claim.subject: contest.against for contest in contests}
    cycles, covered = [], set[str]()
    for start in waits_for:
        if start not in covered and (cycle := _way_back(start, waits_for)):
            covered.update(cycle)
            cycles.append(Deadlock("cycle", cycle))
    return cycles


def _way_back(start: str, waits_for: Mapping[str, Sequence[str]]) -> tuple[str, ...]:
    paths: list[tuple[str, ...]] = [(start,)]
    seen = {start}
    for path in paths:
        for blocker in waits_for[path[-1]]:
            if blocker == start and len(path) > 1:
                return path
            if blocker in waits_for and blocker not in seen:
                seen.add(blocker)
                paths.append((*path, blocker))
    return ()
