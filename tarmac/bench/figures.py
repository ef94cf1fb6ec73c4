"""The figures of one airline run, by the names of their columns in runs.csv. Counts are of passengers, except for
contests, stakes, rulings and the like."""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Raw

from scenarios.airline.arms.blind import BLIND_GREEDY, blind_greedy, check
from scenarios.airline.arms.payoffs import payoffs
from scenarios.airline.domain.case import Case
from scenarios.airline.domain.measures import INCONVENIENCE, MOVED, REPORTED
from scenarios.airline.ledger import names
from scenarios.airline.ledger.facts import disruption_of
from scenarios.airline.ledger.housing import house
from scenarios.airline.ledger.world import AirlineWorld
from scenarios.airline.results.exceptions import concerns, kind_of
from scenarios.airline.results.plan import Plan
from scenarios.airline.results.seating import Placement
from society.ledger.claims import Allocation, Claim
from society.log.keys import Keys
from society.log.opening import FORMAT, Opening, Settings
from society.negotiation.entries import Charter
from society.negotiation.state import State

Figures = dict[str, float]

FAILURES = tuple(measure for measure in REPORTED if measure.endswith("_failed"))
HEAD_COUNTS = REPORTED[:INCONVENIENCE]
BEFORE_SWEEP = "before_sweep_"
KEPT = "kept"  # Stands for the decider where a late party stays on its own flights.
DECIDERS = (KEPT, "uncontested", "yielded", "stake", "ruling", "sweep")


def _passengers(placements: Iterable[Placement]) -> int:
    return sum(each.passengers for each in placements)


def outcome(plan: Plan) -> Figures:
    """What the plan does for its passengers, however it was reached."""
    figures, everyone = plan.figures(), plan.placements
    connecting = [each for each in everyone if each.party.trip.category == "connection"]
    special = [each for each in everyone if each.party.trip.category not in ("connection", "general")]
    served = _passengers(each for each in special if not each.has_failed)
    return {
        **{measure: figures[measure] for measure in REPORTED if measure in figures},
        "protected_failed": sum(figures[measure] for measure in FAILURES),
        "moved": plan.holdings.score[MOVED],
        **{name: figures[name] for name in ("overnight", "unhoused", "hotel_cost")},
        "connections_saved": _passengers(each for each in connecting if not each.has_failed),
        **({"special_needs_percent": round(100 * served / _passengers(special), 1)} if special else {}),
        "extras_flown": figures["extras_flown"],
    }


def _breaches(world: AirlineWorld, breaches: Sequence[tuple[Claim, str]]) -> Figures:
    rules = Counter(rule for _, rule in breaches)
    journeys = (world.trips[claim.subject] for claim, _ in breaches if claim.kind == names.JOURNEY)
    return {
        "duty_breaches": rules["crew-duty"],
        # A seat on an extra that may not fly, or a return after an illegal journey out, follows from another's breach.
        "other_breaches": rules.total() - rules["crew-duty"] - rules["extra"] - rules["earlier-trip"],
        "seated_illegally": sum(trip.passengers for trip in journeys),
    }


def blind_figures(case: Case, keys: Keys) -> Figures:
    """Scored on what of its plan may legally be flown, with rooms given out as in any other plan.

    A party with an illegal journey counts as unseated, or as on its own flights if it was only late.
    """
    disruption, pseudonyms = disruption_of(case, keys)
    world = AirlineWorld(disruption)
    claims = blind_greedy(world, (pseudonyms[each.id] for each in case.bookings if each.id in pseudonyms))
    checked, state = check(world, claims), State(Settings(), Charter(()), world)
    state.table.holdings = holdings = checked.holdings
    holdings.apply(Allocation(grant=tuple(house(world, BLIND_GREEDY, world.parties, holdings.held, holdings.free))))
    plan = Plan(state, Opening(FORMAT, "", "", keys.public, state.settings, Raw()))
    return outcome(plan) | _breaches(world, checked.breaches)


def protected_harms(plan: Plan) -> dict[str, int]:
    """For each protected party, how many of these it is: failed, stranded, unseated."""
    return {party: sum(map(bool, plan.holdings.cost(party)[:INCONVENIENCE])) for party in plan.world.protected}


def stakes_of(state: State) -> list[int]:
    return [each.stake for each in state.record.settlements] + [c.claim.stake for c in state.table.contests.values()]


def _checked_outcome(plan: Plan) -> Figures:
    """The ledger allows no breach. Its plans are still put through the check that blind-greedy's gets."""
    kinds = names.EXTRA, names.JOURNEY, names.ROOM
    claims = sorted(plan.holdings.held.values(), key=lambda claim: kinds.index(claim.kind))
    return outcome(plan) | _breaches(plan.world, check(plan.world, claims).breaches)


def run_figures(plan: Plan, before_sweep: Plan | None) -> Figures:
    decided = Counter[str]()
    for each in plan.placements:
        if each.way.is_on_own_flights:
            decided[KEPT] += each.passengers
        elif each.way.is_seated and each.cause:
            decided[each.cause.how] += each.passengers
    earlier = _checked_outcome(before_sweep) | _payoffs(before_sweep) if before_sweep else {}
    return {
        **_checked_outcome(plan),
        "head_counts_proven": int(plan.is_proven),
        "exceptions": sum(len(concern.parties) for concern in concerns(plan, str)),
        **_negotiation(plan),
        **{f"seats_{how}": decided[how] for how in DECIDERS},
        **_payoffs(plan),
        **{BEFORE_SWEEP + name: figure for name, figure in earlier.items()},
    }


def _payoffs(plan: Plan) -> Figures:
    seated = plan.state.table.credibility.balances
    gains = {f"payoff_{desk}": payoff for desk, payoff in payoffs(plan).items() if desk in seated}
    return gains | {f"credibility_{desk}": seated[desk] for desk in seated if f"payoff_{desk}" in gains}


def _negotiation(plan: Plan) -> Figures:
    state, stakes = plan.state, stakes_of(plan.state)
    record, episode = state.record, state.record.episodes[-1]
    causes = Counter(deadlock.cause for body in record.deadlocks for deadlock in body.deadlocks)
    kinds = Counter(kind_of(each, plan.world.rulebook) for _, ruling in record.rulings for each in ruling.referrals)
    return {
        "rounds": state.round,
        "contests": len(stakes),
        "credibility_staked": sum(stakes),
        "stakes_at_cap": stakes.count(state.charter.stake_cap),
        "contests_left_open": episode.open_contests,
        "contests_open_at_round_cap": episode.open_contests * (episode.rounds >= state.charter.round_cap),
        "deadlocks": causes.total(),
        "cycles": causes["cycle"],
        "rulings": sum(ruling.dispute is not None for _, ruling in record.rulings),
        "rule_conflicts": kinds["conflict"],
        "no_rule_applies": kinds["silence"],
    }
