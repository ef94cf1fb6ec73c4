"""A ruling that waits for approval: who is on each side, and what each gets under either verdict."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from scenarios.airline.domain.wording import listed
from scenarios.airline.ledger import names
from scenarios.airline.results.exceptions import describe
from scenarios.airline.results.plan import Plan
from scenarios.airline.results.seating import Seating
from society.ledger.claims import Referral
from society.negotiation.amendments import reject
from society.negotiation.procedure import Draft
from tarmac.airline.offers import REHEARSED_UP_TO, differing, offer_to, traveller
from tarmac.airline.roster import Roster
from tarmac.outputs.choices import Side, WaitingRuling

REHEARSED_AT_MOST = 5  # Rulings. Each takes two rehearsals.


def rulings_at_stake(
    plan: Plan,
    drafts: Sequence[Draft],
    waiting: Mapping[str, Sequence[Referral]],
    roster: Roster,
    rehearse: Callable[[str, bool], Plan | None],
) -> Iterator[WaitingRuling]:
    """`drafts` are all that were made together. `rehearse` gives the plan that a verdict leads to, if it can."""
    world, approved, rejected = plan.world, plan.holdings.copy(), plan.holdings.copy()
    for draft in drafts:
        approved.apply(draft.ruling.allocation)
    is_small = len(world.parties) <= REHEARSED_UP_TO and len(waiting) <= REHEARSED_AT_MOST
    for name, referrals in waiting.items():
        for referral in referrals:
            reject(rejected, referral)
        yes: Seating | None = rehearse(name, True) if is_small else None
        no: Seating | None = rehearse(name, False) if is_small else None
        is_rehearsed = bool(yes and no)
        if not (yes and no):
            yes, no = (Seating(world, each.held, plan.originals) for each in (approved, rejected))
        roles = {each.favoured: "favoured" for each in referrals if each.favoured}
        roles |= {each.passed_over: "passed over" for each in referrals if each.passed_over not in roles}
        others = sorted(differing(yes, no), key=roster.trip_of) if is_rehearsed else ()
        roles |= {party: "affected" for party in others if party not in roles and party in world.parties}
        yield WaitingRuling(
            name,
            [describe(each, world.rulebook, roster.name_of) for each in referrals],
            list(dict.fromkeys(world.rulebook.passages[each.rule].source for each in referrals)),
            [Side(*traveller(p, plan, roster), role, offer_to(p, yes), offer_to(p, no)) for p, role in roles.items()],
            _if_approved(referrals, roster),
            _if_rejected(referrals, plan, roster),
            is_rehearsed,
        )


def _if_approved(referrals: Sequence[Referral], roster: Roster) -> str:
    favoured = list(dict.fromkeys(roster.name_of(each.favoured) for each in referrals if each.favoured))
    firm = f" No later ruling moves {listed(favoured)} off a journey that works." if favoured else ""
    return f"The ruling is signed.{firm}"


def _if_rejected(referrals: Sequence[Referral], plan: Plan, roster: Roster) -> str:
    effects: dict[str, None] = {}
    for each in referrals:
        if each.favoured and each.favoured not in plan.holdings.pinned:
            effects[f"{roster.name_of(each.favoured)} is kept off {names.seat_named(each.resources[0])[0]}"] = None
        elif (claim := plan.held.get(each.passed_over)) and plan.world.is_promised(claim):
            effects[f"{roster.name_of(each.passed_over)} keeps its journey for good"] = None
    effect = listed(list(effects)) or "The objection is logged, and frees no flight"
    return f"{effect}. No ruling of this round is signed, and the desks negotiate again."
