"""A negotiation over plain resources, in a few lines and with no server."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Raw

from society.errors import BadInput
from society.ledger.claims import Bid, Claim, Refusal, Score
from society.ledger.world import World
from society.log.chain import Entry
from society.log.keys import Keys
from society.log.opening import Settings
from society.negotiation.deadlock import Deadlock
from society.negotiation.desk import Desk, View
from society.negotiation.entries import Charter, Facts, Ruling
from society.negotiation.mediator import Mediator
from society.negotiation.procedure import Negotiation, NegotiationScenario
from society.scenario.procedure import Context, Procedure, Scenario
from society.values import Value

LARGEST = 2**31 - 1


@dataclass(frozen=True)
class Want:
    """All of these units for one subject, or none. With a stake, it contests whatever stands in its way."""

    subject: str
    units: Mapping[str, int]
    stake: int = 0


Policy = Callable[[View], Iterable[Want] | Bid | None]
P = TypeVar("P", bound=Policy)


class _FunctionDesk(Desk):
    def __init__(self, name: str, policy: Policy) -> None:
        self.name = name
        self._policy = policy

    def bid(self, view: View) -> Bid:
        answer = self._policy(view) or ()
        if isinstance(answer, Bid):
            return answer
        wants = list(answer) if isinstance(answer, Iterable) else [None]
        claims = [self._claim(want, view) for want in wants]
        return Bid(tuple(claim for claim in claims if claim.subject not in view.contests))

    def _claim(self, want: object, view: View) -> Claim:
        if not isinstance(want, Want):
            raise BadInput(f"The desk {self.name!r} must return a list of Want, a Bid, or None.")
        # Staking again on a lost cause would only burn credibility until the round cap.
        return Claim(self.name, "want", want.subject, dict(want.units), 0 if want.subject in view.lost else want.stake)


@dataclass(frozen=True)
class SignedRuling:
    """A ruling, and the log entry that holds it."""

    ruling: Ruling
    entry: Entry

    def __str__(self) -> str:
        allocation = self.ruling.allocation
        parts = [f"{claim.subject} gets {', '.join(claim.wants)}" for claim in allocation.grant]
        parts += [f"{subject} gives way" for subject in allocation.revoke]
        against = [f"against {each.desk or 'the plan before'}: {each.citation}" for each in self.ruling.rejected]
        return f"{'; '.join([*(parts or ['nothing changes']), *against])}; signed {(self.entry.sig or '')[:16]}..."


@dataclass(frozen=True)
class Result:
    """How a negotiation ended. `verify_log(result.log, result.public_key)` checks all of it."""

    held: Mapping[str, Claim]  # By subject.
    deadlocks: Sequence[Deadlock]
    rulings: Sequence[SignedRuling]  # Those on deadlocks, then the closing sweep if it changed anything.
    refused: Sequence[Refusal]
    credibility: Mapping[str, int]  # By desk.
    log: Sequence[bytes]  # The lines of log.jsonl.
    public_key: str
    summary: Mapping[str, Any]  # As in summary.json.

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the log, for `tarmac verify` or `verify_log`."""
        Path(path).write_bytes(b"".join(self.log))


class Society:
    """Desks that negotiate over resources. Where they deadlock, the subjects with the higher priority prevail.

    `capacity` gives the units of each resource, and `priorities` the weight of each subject, 0 by default.
    Without `keys`, a fresh key signs the log.
    """

    def __init__(
        self,
        capacity: Mapping[str, int],
        desks: Iterable[Desk] = (),
        *,
        priorities: Mapping[str, int] | None = None,
        mediator: Mediator | None = None,
        keys: Keys | None = None,
        round_cap: int = 8,
    ) -> None:
        self._stock = Stock(_counts(capacity, "capacity"), _counts(priorities or {}, "priority"))
        if type(round_cap) is not int or round_cap < 1:
            raise BadInput(f"round_cap must be a whole number from 1, not {round_cap!r}.")
        self._round_cap = round_cap
        self.desks = list(desks)
        if not all(isinstance(desk, Desk) for desk in self.desks):
            raise BadInput("`desks` takes instances of Desk. Seat a function with the society's desk() method.")
        self.mediator = mediator or Mediator()
        self.keys = keys or Keys()

    def desk(self, policy: P, name: str | None = None) -> P:
        """Seats a function as a desk, by default under the function's name. Each round it is called with a View."""
        if not (name := name or getattr(policy, "__name__", None)):
            raise BadInput("This function has no name of its own. Give the desk one with name=.")
        self.desks.append(_FunctionDesk(name, policy))
        return policy

    def facts(self) -> Facts:
        """What the log's first entry records."""
        names = tuple(desk.name for desk in self.desks)
        if not names or len(set(names)) < len(names):
            raise BadInput(f"A society needs at least one desk, and each needs a name of its own. It has {[*names]}.")
        return Facts.of(Charter(names, round_cap=self._round_cap), self._stock)

    def run(self, database: str = "sqlite://") -> Result:
        """Negotiates to the end. With a database on disk and the same keys, a second call resumes the first."""
        return run_scenario(_Seated(self), keys=self.keys, database=database)


def run_scenario(scenario: Scenario, *, seed: int = 0, keys: Keys | None = None, database: str = "sqlite://") -> Result:
    """Takes a scenario's steps in this process, to the end. With the same database and keys, it resumes."""
    from society.runtime.runner import Runner
    from society.runtime.store import Store

    keys, settings = keys or Keys(), Settings(seed=seed)
    facts, store = scenario.facts(settings, keys), Store(database)
    try:
        runner = Runner(store, keys, lambda name: scenario)
        run_id = runner.open(scenario, settings, facts).id
        runner.finish(run_id)
        with runner.inspect(run_id) as (run, procedure):
            return _result(procedure, store.lines(run_id, 0, run.head.length))
    finally:
        store.engine.dispose()


def _counts(figures: Mapping[str, int], what: str) -> dict[str, int]:
    for name, figure in figures.items():
        if not isinstance(name, str) or type(figure) is not int or not 0 <= figure <= LARGEST:
            raise BadInput(
                f"Each {what} is a name with a whole number from 0 to {LARGEST:,}, not {name!r}: {figure!r}."
            )
    return dict(figures)


def _result(procedure: Procedure, log: Sequence[bytes]) -> Result:
    if not isinstance(procedure, Negotiation):
        return Result({}, (), (), (), {}, log, procedure.opening.key, procedure.summary())
    state, record = procedure.state, procedure.state.record
    return Result(
        held=dict(state.holdings.held),
        deadlocks=[deadlock for found in record.deadlocks for deadlock in found.deadlocks],
        rulings=[
            SignedRuling(ruling, entry)
            for entry, ruling in record.rulings
            if ruling.dispute is not None or ruling.allocation.subjects
        ],
        refused=list(dict.fromkeys(refusal for applied in record.applied for refusal in applied.refused)),
        credibility=dict(state.table.credibility.balances),
        log=log,
        public_key=procedure.opening.key,
        summary=procedure.summary(),
    )


class Stock(Value, frozen=True):
    capacity: dict[str, int]
    priorities: dict[str, int]


class PlainWorld(World):
    """No hard rule but capacity. The better allocation leaves less priority unserved, then serves more subjects."""

    measures = ("priority_unserved", "unserved")

    def __init__(self, stock: Stock) -> None:
        self.capacity = stock.capacity
        self.subjects = self._priorities = stock.priorities

    def cost(self, subject: str, claim: Claim | None) -> Score:
        if subject in self._priorities:
            return (0, 0) if claim else (self._priorities[subject], 1)
        return (0, -1) if claim else (0, 0)


class PlainScenario(NegotiationScenario):
    """A Society that `tarmac run` can run: give a subclass a `name` and a `society`, and an entry point.

    As it stands, it verifies the log of any `Society.run`.
    """

    name = "plain"
    model_arms = ()

    def society(self, seed: int) -> Society:
        """It is called afresh in each step, in any process, so a seed must always give the same."""
        raise BadInput("A plain negotiation has no desks of its own. Run it from Python, with society.Society.")

    def facts(self, settings: Settings, keys: Keys) -> Facts:
        if settings.arm not in self.arms or settings.models:
            raise BadInput(f"The scenario {self.name!r} has only its own desks. Leave out --arm and --brain.")
        return self.society(settings.seed).facts()

    def world(self, facts: Raw) -> World:
        return PlainWorld(msgspec.json.decode(facts, type=Stock))

    def desks(self, world: World, context: Context) -> Sequence[Desk]:
        return self.society(context.settings.seed).desks

    def mediator(self, world: World, context: Context) -> Mediator:
        return self.society(context.settings.seed).mediator


class _Seated(PlainScenario):
    def __init__(self, society: Society) -> None:
        self._society = society

    def society(self, seed: int) -> Society:
        return self._society
