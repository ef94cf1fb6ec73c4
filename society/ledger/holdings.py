"""Who holds what, in memory. Every change passes the hard rules, so no state of it is illegal."""

import copy
import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from operator import add, sub

from society.errors import Breach
from society.ledger.claims import Allocation, Claim, Score
from society.ledger.world import CAPACITY, DECIDED, World
from society.log.canonical import canonical_of_plain, digest

# For each subject that a change touched: the claim that it held before, and that claim's place in the order.
Undo = dict[str, tuple[Claim | None, int]]


class Holdings:
    def __init__(self, world: World) -> None:
        self.world = world
        self.held: dict[str, Claim] = {}
        self.pinned: frozenset[str] = frozenset()  # Subjects whose claim a person has fixed.
        self.barred: Mapping[str, frozenset[str]] = {}  # Resources that a person has denied to a subject.
        self.in_play: frozenset[str] | None = None  # The subjects that the last amendment bears on. None for all.
        self._free = dict(world.capacity)
        self._holders: dict[str, dict[str, int]] = defaultdict(dict)  # Resource, subject, place in the order.
        self._places: dict[str, int] = {}
        self._granted = 0
        self._claims_digest: str | None = None
        costs = [world.cost(subject, None) for subject in world.subjects]
        if set(map(len, costs)) - {len(world.measures)}:
            raise ValueError(f"The world's `cost` must give one number for each of its measures, {world.measures}")
        self._score = total(costs, len(world.measures))
        self._unscored: dict[str, Claim | None] = {}  # What `_score` still counts for subjects changed since.
        for claim in world.fallbacks.values():
            self._grant(claim)

    def copy(self) -> "Holdings":
        twin = copy.copy(self)
        twin.held, twin._free, twin._places = self.held.copy(), self._free.copy(), self._places.copy()
        twin._holders = defaultdict(dict, {resource: places.copy() for resource, places in self._holders.items()})
        twin._unscored = dict(self._unscored)
        return twin

    def moved_to(self, world: World, held: Mapping[str, Claim], changed: Collection[str]) -> "Holdings":
        """These claims in an amended world. Only those of `changed` subjects are checked again, or may differ."""
        moved, width, old = self.copy(), len(world.measures), self.world
        before = total((self.cost(s) for s in changed if s in old.subjects or s in self.held), width)
        for subject in changed:
            moved._remove(subject)
        for resource in {*old.capacity, *world.capacity}:
            moved._free[resource] = (
                moved.free(resource) + world.capacity.get(resource, 0) - old.capacity.get(resource, 0)
            )
        moved.world, moved.pinned, moved.in_play = world, frozenset(), None
        # As in new holdings, fallbacks that are not claimed come first in the order, and then the claims as given.
        first = min(self._places.values(), default=0) - len(world.fallbacks)
        for place, (subject, claim) in enumerate(world.fallbacks.items(), first):
            if subject not in held:
                moved._put(claim, place)
        for subject, claim in held.items():
            if subject in changed:
                moved._put(claim, self._places[subject]) if subject in self.held else moved._grant(claim)
        after = total((moved.cost(s) for s in changed if s in world.subjects or s in moved.held), width)
        moved._score, moved._unscored = tuple(map(add, self.score, map(sub, after, before))), {}
        return moved

    def check(self, subjects: Iterable[str]) -> None:
        """Raises Breach if one of their claims breaks a rule, or any resource is overdrawn."""
        for subject in subjects:
            if (claim := self.held.get(subject)) and (rule := self.breach(claim)):
                raise Breach(rule, subject)
        for resource, units in self._free.items():
            if units < 0:
                raise Breach(CAPACITY, self.holders(resource)[-1])

    def free(self, resource: str) -> int:
        return self._free.get(resource, 0)

    def holders(self, resource: str) -> list[str]:
        """The subjects that hold some of the resource, in the order in which they got it."""
        places = self._holders.get(resource, {})
        return sorted(places, key=places.__getitem__)

    def in_order(self, claims: Iterable[Claim]) -> tuple[Claim, ...]:
        """Held claims, in the order in which they were granted. That of `held` means nothing: a trial shuffles it."""
        return tuple(sorted(claims, key=lambda claim: self._places[claim.subject]))

    @property
    def stamp(self) -> tuple[World, int, int]:
        """Differs once any claim has changed, here or in a copy."""
        return self.world, self._granted, len(self.held)

    def subjects_in_play(self) -> Collection[str]:
        in_play = self.in_play
        return self.world.subjects if in_play is None else [each for each in self.world.subjects if each in in_play]

    def is_fallback(self, claim: Claim) -> bool:
        return claim.asks_the_same(self.world.fallbacks.get(claim.subject))

    def is_firm(self, subject: str) -> bool:
        """Whether nothing can make the subject give up what it holds for another's sake."""
        return subject in self.pinned or self.is_fallback(self.held[subject])

    def cost(self, subject: str) -> Score:
        return self.world.cost(subject, self.held.get(subject))

    @property
    def score(self) -> Score:
        if self._unscored:
            width, unscored, self._unscored = len(self._score), self._unscored, {}
            changed = [subject for subject, claim in unscored.items() if self.held.get(subject) is not claim]
            before = total((self.world.cost(subject, unscored[subject]) for subject in changed), width)
            after = total(map(self.cost, changed), width)
            self._score = tuple(map(add, self._score, map(sub, after, before)))
        return self._score

    def digest(self) -> str:
        if self._claims_digest is None:
            claims = {subject: (claim.desk, claim.kind, claim.wants) for subject, claim in self.held.items()}
            self._claims_digest = hashlib.sha256(canonical_of_plain(claims)).hexdigest()
        barred = {subject: sorted(resources) for subject, resources in self.barred.items()}
        return digest({"held": self._claims_digest, "pinned": sorted(self.pinned), "barred": barred})

    def breach(self, claim: Claim) -> str | None:
        """The hard rule that the claim would break even if nobody else held anything that it wants."""
        if claim.subject in self.pinned:
            return DECIDED
        is_barred = claim.subject in self.barred and not self.barred[claim.subject].isdisjoint(claim.wants)
        if is_barred and not self.is_fallback(claim):
            return DECIDED
        if rule := self.world.breach(claim, self):
            return rule
        for resource, units in claim.wants.items():
            if not 0 < units <= self.world.capacity.get(resource, 0):
                return CAPACITY
        return None if claim.wants else CAPACITY

    def shortfall(self, claim: Claim) -> dict[str, int]:
        """The units that are missing, counting those that the subject would give back."""
        own = held.wants if (held := self.held.get(claim.subject)) else {}
        return {
            resource: missing
            for resource, units in claim.wants.items()
            if (missing := units - self._free.get(resource, 0) - own.get(resource, 0)) > 0
        }

    def apply(self, allocation: Allocation) -> Undo:
        """Makes all of the changes, or raises Breach and makes none."""
        undo: Undo = {}
        try:
            for subject in allocation.subjects:
                self._take_back(subject, undo)
            for claim in allocation.grant:
                if claim.subject in self.held:
                    raise Breach(CAPACITY, claim.subject)
                self._grant(claim)
            for claim in allocation.grant:
                if rule := self.breach(claim):
                    raise Breach(rule, claim.subject)
            self._follow_through(undo, allocation)
            for claim in allocation.grant:
                for resource in claim.wants:
                    if self._free[resource] < 0:
                        raise Breach(CAPACITY, claim.subject)
        except Breach:
            self.restore(undo)
            raise
        return undo

    def offer(self, claim: Claim) -> str | None:
        """Grants the claim, or gives the rule that refuses it."""
        try:
            self.apply(Allocation(grant=(claim,)))
        except Breach as breach:
            return breach.rule
        return None

    @contextmanager
    def trial(self, allocation: Allocation) -> Iterator[dict[str, Claim | None]]:
        """Applies an allocation for the length of a `with` block, which is given what really changed."""
        undo = self.apply(allocation)
        try:
            yield self.effect(undo)
        finally:
            self.restore(undo)

    def effect(self, undo: Undo) -> dict[str, Claim | None]:
        """What each touched subject now holds, if that differs from before in more than its desk."""
        now = {subject: self.held.get(subject) for subject in undo}
        return {
            subject: claim
            for subject, claim in now.items()
            if not (claim.asks_the_same(undo[subject][0]) if claim else undo[subject][0] is None)
        }

    def _follow_through(self, undo: Undo, allocation: Allocation) -> None:
        """Lapses the claims that the changes have made illegal, and returns subjects to their fallbacks."""
        changed = list(undo)
        while changed:
            subject = changed.pop()
            if subject not in self.held and subject in self.world.fallbacks:
                changed += self._fall_back(subject, undo, allocation)
            for dependent in self.world.dependents(subject, self):
                if (claim := self.held.get(dependent)) and self.world.breach(claim, self):
                    self._take_back(dependent, undo)
                    changed.append(dependent)

    def _fall_back(self, subject: str, undo: Undo, allocation: Allocation) -> list[str]:
        """Returns those who had to make room: the latest to get what the fallback holds."""
        self._grant(fallback := self.world.fallbacks[subject])
        evicted = []
        for resource in fallback.wants:
            for holder in self.holders(resource)[::-1] if self._free[resource] < 0 else ():
                if self._free[resource] < 0 and not self.is_firm(holder) and self.held[holder] not in allocation.grant:
                    self._take_back(holder, undo)
                    evicted.append(holder)
            if self._free[resource] < 0:
                raise Breach(CAPACITY, subject)
        return evicted

    def _take_back(self, subject: str, undo: Undo) -> None:
        if subject in self.pinned:
            raise Breach(DECIDED, subject)
        undo.setdefault(subject, (self.held.get(subject), self._places.get(subject, 0)))
        self._remove(subject)

    def restore(self, undo: Undo) -> None:
        for subject, (claim, place) in undo.items():
            self._remove(subject)
            if claim:
                self._put(claim, place)

    def _grant(self, claim: Claim) -> None:
        self._granted += 1
        self._put(claim, self._granted)

    def _put(self, claim: Claim, place: int) -> None:
        self._claims_digest = None
        self._unscored.setdefault(claim.subject, None)
        self.held[claim.subject] = claim
        self._places[claim.subject] = place
        for resource, units in claim.wants.items():
            self._free[resource] = self._free.get(resource, 0) - units
            self._holders[resource][claim.subject] = place

    def _remove(self, subject: str) -> None:
        if claim := self.held.pop(subject, None):
            self._claims_digest = None
            self._unscored.setdefault(subject, claim)
            for resource, units in claim.wants.items():
                self._free[resource] += units
                del self._holders[resource][subject]


def total(scores: Iterable[Score], width: int) -> Score:
    return tuple(map(sum, zip((0,) * width, *scores, strict=True)))
