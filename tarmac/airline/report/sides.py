"""Everyone whom a ruling concerns: what each had, what it asked for, and what it has afterwards."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from operator import itemgetter

import msgspec

from scenarios.airline.domain.clock import evening_of
from scenarios.airline.domain.parties import booking_of, trip_number
from scenarios.airline.ledger import names
from scenarios.airline.results.plan import Plan
from society.ledger.claims import Allocation, Claim
from society.negotiation.entries import Ruling, Verdict
from tarmac.airline.roster import Roster
from tarmac.airline.sheet import EDITION

RECORD = "sides"
OUTCOMES = ("lost", "turned down", "moved", "won", "gained", "kept")  # Those who lost come first.
LOST, TURNED_DOWN, MOVED, WON, GAINED, KEPT = range(len(OUTCOMES))
NOTHING, OWN_FLIGHTS = "nothing", "its own flights"


def resources_of(claim: Claim) -> str:
    if claim.kind == names.ROOM:
        return names.room_of(claim)[2]
    if names.BY_GROUND in claim.wants:
        return "a ground transfer"
    if claim.kind == names.JOURNEY:
        return " + ".join("{} in {}".format(*names.seat_named(resource)) for resource in claim.wants)
    return " + ".join(names.bare(resource) for resource in claim.wants)


def sides_of_rulings(plan: Plan, roster: Roster, untold: Container[int]) -> dict[str, object]:
    """The first plan's are most of them and never change, so an open run keeps those as they are written."""
    record, kept = plan.state.record, roster.worked_out
    amended = record.episodes[1].seq if record.episodes[1:] else None
    first = [entry for entry, _ in record.rulings if amended is None or entry.seq < amended]
    edition = f"{EDITION} {first[-1].hash if first else ''} ".encode()
    written = kept.get([RECORD]).get(RECORD, b"")
    if not written.startswith(edition):
        written = edition + msgspec.json.encode(_sides(plan, roster, {entry.seq for entry in first}))
        if plan.state.phase != "closed":
            kept.changed[RECORD] = written
    later = {entry.seq for entry, _ in record.rulings[len(first) :] if entry.seq not in untold}
    return {"outcomes": OUTCOMES, "parts": [msgspec.Raw(written[len(edition) :]), _sides(plan, roster, later)]}


def _sides(plan: Plan, roster: Roster, wanted: set[int]) -> dict[str, object]:
    """By log entry, rows of an outcome, three places among `holdings`, a remark, and the references that share them."""
    holdings, places = {"": 0, NOTHING: 1, OWN_FLIGHTS: 2}, dict[tuple[str, ...], int]()

    def place_of(claim: Claim) -> int:
        if (place := places.get(wants := tuple(claim.wants))) is None:
            place = places[wants] = holdings.setdefault(resources_of(claim), len(holdings))
        return place

    rulings: dict[int, list[tuple[object, ...]]] = {seq: [] for seq in sorted(wanted)}
    concerned = {subject for seq in wanted for subject in _concerned(plan, plan.rulings[seq])[1]}
    for seq, ruling, held, late in before_each_ruling(plan, concerned) if concerned else ():
        if seq in wanted:
            rulings[seq] = _rows(plan, roster, ruling, held, late, place_of)
    return {"holdings": list(holdings), "rulings": rulings}


def _concerned(plan: Plan, ruling: Ruling) -> tuple[dict[str, Claim], list[str]]:
    """The claims that were in dispute, and every subject: theirs, those in their way, and those that it changes."""
    contests = plan.contests_in(ruling)
    subjects = [subject for each in contests for subject in (each.claim.subject, *each.against)]
    return {each.claim.subject: each.claim for each in contests}, subjects + ruling.allocation.subjects


def _rows(
    plan: Plan,
    roster: Roster,
    ruling: Ruling,
    held: dict[str, Claim],
    late: set[str],
    place_of: Callable[[Claim], int],
) -> list[tuple[object, ...]]:
    contests, subjects = _concerned(plan, ruling)
    after: dict[str, Claim | None] = {subject: held.get(subject) for subject in subjects}
    after |= dict.fromkeys(ruling.allocation.revoke)
    after |= {claim.subject: claim for claim in ruling.allocation.grant}
    alike, known = defaultdict(list), roster.references.get
    for subject, claim in after.items():
        without = 2 if subject in late else 1
        had, has = place_of(held[subject]) if subject in held else without, place_of(claim) if claim else without
        asked = place_of(contests[subject]) if subject in contests else 0
        if had == has:
            outcome = WON if asked == has else TURNED_DOWN if asked else KEPT
        else:
            outcome = LOST if has == without else WON if asked == has else GAINED if had == without else MOVED
        booking, remark = (reference, "") if (reference := known(subject)) else _whose(subject, roster)
        alike[outcome, had, has, asked, remark].append(booking)
    return sorted([(*key, bookings) for key, bookings in alike.items()], key=itemgetter(0))


def _whose(subject: str, roster: Roster) -> tuple[str, str]:
    """What to search for, and which of its claims this is."""
    kind, _, name = subject.partition(":")
    if kind == names.EXTRA:
        return name, "extra flight"
    party, _, night = (name or subject).partition("@")
    trip = [f"trip {trip_number(party)}"] if party != booking_of(party) else []
    room = [f"room on {evening_of(night)}" if night else "room"] if kind == names.ROOM else []
    return roster.reference_of(party), ", ".join(trip + room)


def before_each_ruling(plan: Plan, subjects: set[str]) -> Iterator[tuple[int, Ruling, dict[str, Claim], set[str]]]:
    """The claims of these subjects as they stood, and the late parties, which fall back on their own flights.

    The record keeps only the present ledger, so this goes through its allocations again.
    """
    record, held, late = plan.state.record, dict[str, Claim](), set(plan.first_world.fallbacks)
    entries = {id(episode.amendment): episode.seq for episode in record.episodes}
    upgraded = max(record.measures)
    steps: list[tuple[tuple[int, int], Allocation | Verdict | Ruling | int]] = [
        *(((each.round, -2), each.allocation) for each in record.applied),
        *(((each.round, -1), each) for each in record.verdicts if not each.is_approved),
        *(((ruling.round, entry.seq), ruling) for entry, ruling in record.rulings),
        *(((each.round, entries.get(id(each), upgraded)), n) for n, each in enumerate(record.amendments)),
    ]
    for (_, seq), step in sorted(steps, key=itemgetter(0)):
        if isinstance(step, Verdict):
            barred = ((each.favoured or "", set(each.resources)) for each in step.referrals)
            step = Allocation(tuple(s for s, those in barred if s in held and not those.isdisjoint(held[s].wants)))
        elif isinstance(step, Ruling):
            yield seq, step, held, late
            step = step.allocation
        elif isinstance(step, int):
            for cohort in plan.updates[step].cohorts:
                (late.update if cohort.party.trip.own else late.difference_update)(cohort.members)
            step = record.amendments[step].allocation
        for subject in step.revoke:
            held.pop(subject, None)
        held.update({claim.subject: claim for claim in step.grant if claim.subject in subjects})
