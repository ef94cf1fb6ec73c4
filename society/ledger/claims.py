"""What desks and the mediator say: claims, bids, contests and allocations."""

from collections.abc import Mapping

from society.values import Value

Score = tuple[int, ...]  # One figure for each of a world's measures. Lower is better, and the first counts most.


class Claim(Value, frozen=True):
    """An all-or-nothing request for units of resources. A subject holds one claim at most."""

    desk: str
    kind: str
    subject: str
    wants: dict[str, int]
    stake: int = 0  # Credibility put at risk if the claim must be contested. With none, it takes only what is free.

    def asks_the_same(self, other: "Claim | None") -> bool:
        return other is not None and self.wants == other.wants and self.kind == other.kind


class Objection(Value, frozen=True):
    """Public notice that these resources would break a rule if the subject claimed them. It binds nobody."""

    subject: str
    resources: tuple[str, ...]
    rule: str


class Bid(Value, frozen=True):
    """All that one desk does in one round."""

    claims: tuple[Claim, ...] = ()
    releases: tuple[str, ...] = ()  # Subjects whose claims the desk gives up.
    yields: tuple[str, ...] = ()  # Contests, named by their subject, that the desk concedes on either side.
    objections: tuple[Objection, ...] = ()

    def count_moves(self) -> int:
        return len(self.claims) + len(self.releases) + len(self.yields) + len(self.objections)


class Contest(Value, frozen=True):
    """A staked claim that waits for what others hold."""

    claim: Claim
    resources: tuple[str, ...] = ()  # Those that are short.
    against: tuple[str, ...] = ()  # Subjects whose claims are in the way. It may be among them itself.
    rivals: tuple[str, ...] = ()  # The other desks that hold those claims.


class Refusal(Value, frozen=True):
    desk: str
    subject: str
    rule: str


class Allocation(Value, frozen=True):
    """Changes to the ledger that are made together or not at all. A grant replaces what its subject held."""

    revoke: tuple[str, ...] = ()
    grant: tuple[Claim, ...] = ()

    @staticmethod
    def between(before: Mapping[str, Claim], after: Mapping[str, Claim]) -> "Allocation":
        return Allocation(
            revoke=tuple([subject for subject in before if subject not in after]),
            grant=tuple([claim for subject, claim in after.items() if before.get(subject) is not claim]),
        )

    @property
    def subjects(self) -> list[str]:
        return [*self.revoke, *(claim.subject for claim in self.grant)]


class Referral(Value, frozen=True):
    """An exception for a person: rules conflict, or none applies, and the rulebook's stated order decided."""

    rule: str
    passed_over: str
    favoured: str | None = None
    resources: tuple[str, ...] = ()  # What the favoured subject must do without if the person says no.

    @property
    def matter(self) -> tuple[str, str, str | None, tuple[str, ...]]:
        """What a person is asked about once. The same subjects over other resources are another matter."""
        return self.rule, self.passed_over, self.favoured, self.resources
