"""The contract between a scenario and the plumbing that all scenarios share: log, store, engines and verifier."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from types import MappingProxyType
from typing import Any

from msgspec import Raw

from society.errors import BadInput, UnknownScenario
from society.ledger.claims import Referral
from society.ledger.holdings import Holdings
from society.log.chain import Entry, Head
from society.log.keys import Keys
from society.log.opening import Opening, Settings
from society.model.gateway import ModelGateway
from society.model.settings import Consultation
from society.receipts import Step
from society.scenario.records import Records
from society.values import Value

ENTRY_POINTS = "tarmac.scenarios"
NO_PAYLOAD = Raw(b"null")
UNREADABLE = "unreadable request"  # The kind of one whose stored form is damaged.


class Request(Value, frozen=True):
    """Something from outside, which waits in the store until a step takes it in."""

    id: str
    kind: str  # update, override, approve, reject or close
    by: str
    reason: str = ""
    payload: Raw = NO_PAYLOAD


class Waiting(Exception):
    """The step needs a person, and has written nothing. It will be taken again."""

    def __init__(self, reason: str, drafts: Mapping[str, tuple[Referral, ...]] | None = None) -> None:
        self.reason = reason
        self.drafts = drafts or {}  # The referrals of each draft ruling that needs a verdict.


@dataclass
class Context:
    """All that a step may read and write, beside its own procedure."""

    step: Step
    settings: Settings
    keys: Keys
    head: Head
    handover: bytes  # What the step before left for this one. It is never logged, and never leaves the store.
    inbox: Callable[[], Sequence[Request]]
    absorb: Callable[[Entry], None]
    deadline: float | None = None  # When a time limit runs out, in seconds since the epoch.
    should_stop: Callable[[], bool] = lambda: False  # Whether a long search should settle for what it has.
    say: Callable[[str], None] = lambda line: None  # Tells a person who watches how a long step is getting on.
    gateway: ModelGateway | None = None  # For a run whose brain is a model.
    written: list[Entry] = field(default_factory=list)
    answered: dict[str, str | None] = field(default_factory=dict)  # For each request dealt with: why it was refused.
    records: Records = field(default_factory=Records)

    @property
    def consulted(self) -> tuple[Consultation, ...]:
        """The turns that this step has put to a model, for it to log."""
        return tuple(self.gateway.consulted) if self.gateway else ()

    def write(self, kind: str, body: object) -> None:
        self.append(self.head.link(kind, body, self.keys))

    def append(self, entry: Entry) -> None:
        # The verifier's own code sees each entry first, so a faulty step cannot store an invalid log.
        self.absorb(entry)
        self.written.append(entry)
        self.head = Head.at(entry)


@dataclass(frozen=True)
class Outcome:
    next: Step | None
    handover: bytes = b""
    progress: str | None = None  # A line for a person who watches.


class Procedure(ABC):
    """One run's state machine. Its state is a function of its log alone."""

    opening: Opening
    # What is checked: a title for each name that a Violation can carry.
    invariants: Mapping[str, str] = MappingProxyType({"I3": "signatures", "I5": "a whole chain with a signed end"})

    @property
    def holdings(self) -> Holdings | None:
        """What the store's ledger must mirror, in a scenario that has claims."""
        return None

    @abstractmethod
    def first_step(self) -> Step: ...

    @abstractmethod
    def take(self, context: Context) -> Outcome:
        """Works out `context.step`. It changes the state only by writing entries to the context."""

    @abstractmethod
    def absorb(self, entry: Entry) -> None:
        """Moves on by one entry after the opening, or raises Violation."""

    def check(self, request: Request, records: Records, keys: Keys) -> None:  # noqa: B027
        """Raises BadInput if the request would be refused as things stand. It changes nothing."""

    def as_stored(self) -> bytes | None:
        """A pickle of this state, if it is worth keeping to save replaying the log."""
        return None

    def copy(self) -> "Procedure | None":
        """One that can go on by itself, if that is quicker to make than the log is to replay."""
        return None

    def audit(self) -> None:  # noqa: B027
        """Raises Violation, with its entry, if the log is a true record of foul play.

        Only a verifier calls this, once every entry is absorbed. So such a run still ends, and leaves its evidence.
        """

    @abstractmethod
    def may_write(self, step_name: str, kinds: Sequence[str]) -> bool:
        """Whether such a step can have written entries of these kinds, and no others."""

    @abstractmethod
    def summary(self) -> dict[str, Any]:
        """The run's figures so far."""


class Scenario(ABC):
    """A kind of run. A package offers one through the `tarmac.scenarios` entry point group, under its `name`."""

    name: str
    arms: Sequence[str] = ("society",)  # What `tarmac bench` compares. The others are set against the first.
    model_arms: Sequence[str] = ("society",)  # Those of them that a model can play.
    invariants = Procedure.invariants  # Those of its procedures, for a log that is too broken to make one.

    @abstractmethod
    def facts(self, settings: Settings, keys: Keys) -> object:
        """The `facts` of the opening entry, for a run that is started by the scenario's name."""

    @abstractmethod
    def procedure(self, opening: Opening) -> Procedure: ...


@cache
def installed_scenario(name: str) -> Scenario:
    from importlib.metadata import entry_points

    for point in entry_points(group=ENTRY_POINTS, name=name):
        try:
            scenario: Scenario = point.load()()
        except (ImportError, AttributeError) as error:
            raise BadInput(f"The entry point `{name} = {point.value}` cannot be loaded: {error}.") from None
        return scenario
    raise UnknownScenario(f"No scenario named {name!r} is installed. Its package must list it in `{ENTRY_POINTS}`.")
