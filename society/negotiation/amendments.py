"""What a person's word does to the holdings: an amendment, or the rejection of a ruling."""

from collections.abc import Collection
from contextlib import suppress

from society.errors import Breach
from society.ledger.claims import Allocation, Referral
from society.ledger.holdings import Holdings
from society.negotiation.entries import Amendment


def amend(holdings: Holdings, amendment: Amendment) -> Holdings:
    """The holdings in the amended world, with every claim that it bears on checked afresh."""
    allocation = amendment.allocation
    revoked = set(allocation.revoke)
    held = {c.subject: c for c in holdings.in_order(holdings.held.values()) if c.subject not in revoked}
    held |= {claim.subject: claim for claim in allocation.grant}
    world = holdings.world.amended(amendment.change, held)
    if (changed := world.changed_since(holdings.world, held)) is None:
        amended = Holdings(world)
    else:
        changed = dict.fromkeys([*changed, *allocation.subjects, *amendment.pins, *amendment.bars])
        amended = holdings.moved_to(world, held, changed)
    barred = {subject: barred for subject, barred in holdings.barred.items() if subject not in amendment.pins}
    amended.barred = barred | {s: frozenset((*barred.get(s, ()), *more)) for s, more in amendment.bars.items()}
    if changed is None:
        amended.apply(Allocation(grant=tuple(held.values())))
    else:
        amended.check(subject for subject in changed if subject in held)
        freed = [resource for s in changed if s in holdings.held for resource in holdings.held[s].wants]
        amended.in_play = world.sharing(holdings.world, changed, freed, amended.held)
    # A pin was on the claim that a subject had, and not on the fallback that it is left with.
    fallen_back = {claim.subject for claim in allocation.grant if amended.is_fallback(claim)}
    amended.pinned = (holdings.pinned - fallen_back).union(amendment.pins).intersection(held)
    return amended


def reject(holdings: Holdings, referral: Referral) -> Collection[str]:
    """Changes the holdings so that no later ruling can do what was rejected. Returns the subjects that lose claims."""
    subject = referral.favoured
    if subject is None or subject in holdings.pinned:
        # With nobody to keep off, the promise that the ruling would have broken is made firm.
        if (claim := holdings.held.get(referral.passed_over)) and holdings.world.is_promised(claim):
            holdings.pinned |= {referral.passed_over}
        return ()
    barred = holdings.barred.get(subject, frozenset()).union(referral.resources)
    holdings.barred = {**holdings.barred, subject: barred}
    if subject in holdings.held and not barred.isdisjoint(holdings.held[subject].wants):
        with suppress(Breach):  # It has a fallback, whose resources a person has given to another.
            return holdings.apply(Allocation(revoke=(subject,)))
    return ()
