"""Agents with opposed goals share scarce resources: sealed claims, cited rulings, and a log that anyone can verify.

`Society` runs a whole negotiation, and `verify_log` checks its log. `ClaimLedger`, `Commitment`, `DeadlockDetector`
and `Tracer` each work alone. None needs a server.
"""

from importlib import import_module
from typing import TYPE_CHECKING

# Loaded on first use, so that a workflow can import the value types without any database code.
_EXPORTS = {
    "claims": "Allocation Bid Claim Contest Refusal",
    "commitment": "Commitment",
    "deadlock": "Deadlock DeadlockDetector",
    "desk": "Desk View",
    "entries": "Paper Ruling",
    "errors": "BadInput RunFailed SocietyError Violation",
    "holdings": "Holdings",
    "keys": "Keys",
    "ledger": "ClaimLedger",
    "library": "PlainScenario Result SignedRuling Society Want",
    "mediator": "Mediator Sweep",
    "negotiation": "NegotiationScenario",
    "procedure": "Procedure Scenario",
    "tracing": "Fact Trace Tracer",
    "verify": "Verified verify_log",
    "world": "World",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}

if TYPE_CHECKING:
    from society.ledger.claims import Allocation as Allocation
    from society.ledger.claims import Bid as Bid
    from society.ledger.claims import Claim as Claim
    from society.ledger.claims import Contest as Contest
    from society.ledger.claims import Refusal as Refusal
    from society.negotiation.commitment import Commitment as Commitment
    from society.negotiation.deadlock import Deadlock as Deadlock
    from society.negotiation.deadlock import DeadlockDetector as DeadlockDetector
    from society.negotiation.desk import Desk as Desk
    from society.negotiation.desk import View as View
    from society.negotiation.entries import Paper as Paper
    from society.negotiation.entries import Ruling as Ruling
    from society.errors import BadInput as BadInput
    from society.errors import RunFailed as RunFailed
    from society.errors import SocietyError as SocietyError
    from society.errors import Violation as Violation
    from society.ledger.holdings import Holdings as Holdings
    from society.log.keys import Keys as Keys
    from society.runtime.claim_ledger import ClaimLedger as ClaimLedger
    from society.library import PlainScenario as PlainScenario
    from society.library import Result as Result
    from society.library import SignedRuling as SignedRuling
    from society.library import Society as Society
    from society.library import Want as Want
    from society.negotiation.mediator import Mediator as Mediator
    from society.negotiation.mediator import Sweep as Sweep
    from society.negotiation.procedure import NegotiationScenario as NegotiationScenario
    from society.scenario.procedure import Procedure as Procedure
    from society.scenario.procedure import Scenario as Scenario
    from society.tracing import Fact as Fact
    from society.tracing import Trace as Trace
    from society.tracing import Tracer as Tracer
    from society.scenario.verifier import Verified as Verified
    from society.scenario.verifier import verify_log as verify_log
    from society.ledger.world import World as World
else:
    # Hidden from type checkers, which would otherwise accept any name.
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'society' has no attribute {name!r}")
        return getattr(import_module(f"society.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
