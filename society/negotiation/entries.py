"""The bodies of a negotiation's log entries."""

from msgspec import Raw, Struct, field, json

from society.ledger.claims import Allocation, Contest, Referral, Refusal, Score
from society.ledger.credibility import Settlement
from society.model.settings import Consultation
from society.negotiation.deadlock import Deadlock
from society.values import Value


class Charter(Struct, frozen=True, forbid_unknown_fields=True):
    """The terms on which desks negotiate."""

    desks: tuple[str, ...]  # In seating order.
    balance: int = 100
    stake_cap: int = 10
    round_cap: int = 8  # For the first plan, and afresh after each amendment or rejection.
    mediates: bool = True
    sweeps: bool = True


class Facts(Value, frozen=True):
    """The `facts` of a negotiation's opening entry."""

    charter: Charter
    world: Raw

    @staticmethod
    def of(charter: Charter, world: object) -> "Facts":
        """`world` is any JSON value or dataclass that holds no floats."""
        return Facts(charter, Raw(json.encode(world)))


class Commitments(Value, frozen=True):
    round: int
    digests: dict[str, str]


class Reveal(Value, frozen=True):
    desk: str
    bid: Raw
    nonce: str
    is_void: bool = False


class Reveals(Value, frozen=True):
    round: int
    reveals: tuple[Reveal, ...]
    consulted: tuple[Consultation, ...] = ()


class Applied(Value, frozen=True):
    round: int
    allocation: Allocation
    refused: tuple[Refusal, ...]
    contests: tuple[Contest, ...]  # All that are now open.
    settled: tuple[Settlement, ...]
    balances: dict[str, int]


class Deadlocks(Value, frozen=True):
    round: int
    deadlocks: tuple[Deadlock, ...]


class Paper(Value, frozen=True):
    """What one desk says should be done in a dispute."""

    desk: str
    position: Allocation
    argument: str
    remark: str = ""  # A model's own words. Nothing checks them.


class Dispute(Value, frozen=True):
    contests: tuple[str, ...]
    papers: tuple[Paper, ...]


class Papers(Value, frozen=True):
    round: int
    disputes: tuple[Dispute, ...]
    consulted: tuple[Consultation, ...] = ()


class Rejection(Value, frozen=True):
    desk: str | None  # None for the plan as it stood before a sweep.
    citation: str


class Ruling(Value, frozen=True):
    round: int
    dispute: int | None  # Its place among the round's papers. None for a sweep.
    allocation: Allocation
    rejected: tuple[Rejection, ...]
    referrals: tuple[Referral, ...]
    reason: str
    score: Score
    settled: tuple[Settlement, ...]
    # The mediator's word for how far from optimal each measure can be. No verifier checks it.
    gaps: tuple[int | None, ...] = ()
    remark: str = ""  # A model's own words. Nothing checks them.


class Verdict(Value, frozen=True):
    """A person's answer to a draft ruling's referrals."""

    round: int
    draft: str
    is_approved: bool
    by: str
    reason: str
    referrals: tuple[Referral, ...]


class Amendment(Value, frozen=True):
    """The body of an `update` or an `override`."""

    round: int
    by: str
    reason: str
    change: Raw  # To the world, in the scenario's own shape.
    allocation: Allocation
    pins: tuple[str, ...] = ()  # A pin lifts every earlier bar on its subject.
    bars: dict[str, tuple[str, ...]] = field(default_factory=dict)  # Resources that each subject may never have.


class Upgrade(Value, frozen=True):
    """Moves a run that an earlier release opened to the rules of a later format."""

    format: int
    amendment: Amendment


class Checkpoint(Value, frozen=True):
    round: int
    state: str
    score: Score
    balances: dict[str, int]


class Closing(Checkpoint, frozen=True):
    by: str = ""
    reason: str = ""
