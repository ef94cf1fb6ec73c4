from .errors import BadInput as BadInput, RunFailed as RunFailed, SocietyError as SocietyError, Violation as Violation
from .ledger.claims import (
    Allocation as Allocation,
    Bid as Bid,
    Claim as Claim,
    Contest as Contest,
    Objection as Objection,
    Refusal as Refusal,
    Score as Score,
)
from .ledger.holdings import Holdings as Holdings
from .ledger.world import HoldingsView as HoldingsView, World as World
from .library import (
    PlainScenario as PlainScenario,
    Result as Result,
    SignedRuling as SignedRuling,
    Society as Society,
    Want as Want,
    run_scenario as run_scenario,
)
from .log.chain import Entry as Entry
from .log.keys import Keys as Keys
from .log.opening import Opening as Opening, Settings as Settings
from .negotiation.commitment import Commitment as Commitment
from .negotiation.deadlock import Deadlock as Deadlock, DeadlockDetector as DeadlockDetector
from .negotiation.desk import Desk as Desk, View as View
from .negotiation.entries import Charter as Charter, Facts as Facts, Paper as Paper, Ruling as Ruling
from .negotiation.mediator import Mediator as Mediator, Sweep as Sweep
from .negotiation.procedure import NegotiationScenario as NegotiationScenario
from .receipts import Step as Step
from .runtime.claim_ledger import ClaimLedger as ClaimLedger
from .scenario.procedure import Context as Context, Outcome as Outcome, Procedure as Procedure, Scenario as Scenario
from .scenario.verifier import Verified as Verified, verify_log as verify_log
from .tracing import Fact as Fact, Trace as Trace, Tracer as Tracer
