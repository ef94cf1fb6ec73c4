"""Turning a model's answer into a bid. A move that makes no sense on its agenda spoils the whole answer."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TypeVar

from scenarios.airline.desks.advocate import contestable_seats, own_seats
from scenarios.airline.desks.extras import ExtrasPlan
from scenarios.airline.domain.case import Hotel
from scenarios.airline.domain.rules import Route
from scenarios.airline.ledger import names
from scenarios.airline.ledger.seats import Spare
from scenarios.airline.models.agenda import Agenda, AgendaRow
from scenarios.airline.models.answers import TOOLS, Answer, ClaimCall, ContestCall, ObjectCall, ReleaseCall, YieldCall
from society.ledger.claims import Bid, Claim, Objection
from society.model.question import Unusable

T = TypeVar("T")


def listed(label: str, choices: Mapping[str, T], what: str) -> T:
    if (found := choices.get(label.replace(" ", "").upper())) is None:
        raise Unusable(f"{label[:30]!r} is not {what}. Choose from: {' '.join(choices) or 'nothing'}.")
    return found


def bid_from(calls: Sequence[tuple[str, Answer]], agenda: Agenda) -> Bid:
    builder = BidBuilder(agenda)
    for _, call in calls:
        if isinstance(call, ClaimCall):
            builder.claim(call)
        elif isinstance(call, ReleaseCall):
            builder.release(call)
        elif isinstance(call, ObjectCall):
            builder.object(call)
        elif isinstance(call, YieldCall):
            builder.concede(call)
    return builder.bid()


def tools_for(agenda: Agenda) -> dict[str, type[Answer]]:
    """Only those that the desk has a use for, since each is paid for in the prompt."""
    held = agenda.view.held
    subjects = (row.subject(party) for row in agenda.cohorts.values() for party in row.parties)
    is_of_use = {
        "claim": agenda.may_claim,
        "contest": agenda.may_stake,
        "release": any(subject in held and held[subject].desk == agenda.desk for subject in subjects),
        "object": agenda.reviews,
        "yield": agenda.contests,
    }
    return {name: tool for name, tool in TOOLS.items() if is_of_use.get(name, True)}


class BidBuilder:
    def __init__(self, agenda: Agenda) -> None:
        self.agenda, self.world, self.view = agenda, agenda.world, agenda.view
        self.extras = ExtrasPlan(self.world, self.view, agenda.desk)
        self.claims: list[Claim] = []
        self.releases: list[str] = []
        self.yields: list[str] = []
        self.objections: list[Objection] = []
        self._unnamed = {label: list(cohort.parties) for label, cohort in agenda.cohorts.items()}
        self._staked_on_parties = 0
        self._rooms = Counter[str]()
        self._free = Spare(self.view.free, self.world.rulebook.costs)
        seats = contestable_seats(self.world, self.view)
        self._contestable = Spare(lambda seat: seats.get(seat, 0), self.world.rulebook.costs)

    def bid(self) -> Bid:
        if self._staked() > self.view.balance:
            raise Unusable(f"Its stakes come to {self._staked()}, and your balance is {self.view.balance}.")
        claims = (*self.extras.claims.values(), *self.claims)
        return Bid(claims, tuple(self.releases), tuple(dict.fromkeys(self.yields)), tuple(self.objections))

    def _staked(self) -> int:
        return self._staked_on_parties + sum(claim.stake for claim in self.extras.claims.values())

    def claim(self, call: ClaimCall) -> None:
        cohort = listed(call.cohort, self.agenda.cohorts, "a cohort")
        option = listed(call.option, cohort.options, "an option for it")
        stake = call.stake if isinstance(call, ContestCall) else 0
        if stake > self.view.stake_cap:
            raise Unusable(f"A stake may be {self.view.stake_cap} at most.")
        for party in self._next(call.cohort, call.parties):
            if not self._ask(cohort, party, option, stake):
                raise Unusable(f"No crew and gate are left for the extra flight in {call.option}.")

    def fill(self, label: str, choices: Sequence[str], stake: int) -> None:
        """Puts each of a cohort's parties on the first choice that has room. The stake is paid while it can be."""
        cohort = listed(label, self.agenda.cohorts, "a cohort")
        options = [listed(choice, cohort.options, f"an option for {label}") for choice in choices]
        for party in self._next(label, len(cohort.parties)):
            for option in options:
                extras = 0 if isinstance(option, Hotel) else sum(leg.status == "extra" for leg in option.legs)
                paid = stake if self._staked() + stake * (1 + extras) <= self.view.balance else 0
                if self._has_room(cohort, party, option, paid) and self._ask(cohort, party, option, paid):
                    break

    def _has_room(self, cohort: AgendaRow, party: str, option: Route | Hotel, stake: int) -> bool:
        if isinstance(option, Hotel):
            wants = self._room(cohort, party, option, 0).wants
            return all(self._rooms[each] + units <= self.view.free(each) for each, units in wants.items())
        pools = (self._free, self._contestable) if stake and self.agenda.desk == names.ADVOCATE else (self._free,)
        trip, own = self.world.trips[party], own_seats(self.world, party, self.view)
        return any(pool.fit(trip, option.legs, own) is not None for pool in pools)

    def _ask(self, cohort: AgendaRow, party: str, option: Route | Hotel, stake: int) -> bool:
        """False if it takes an extra flight for which no crew and gate are left."""
        if isinstance(option, Hotel):
            self.claims.append(self._room(cohort, party, option, stake))
            self._rooms.update(self.claims[-1].wants)
        elif self.extras.staff(option.legs, stake):
            self.claims.append(self._journey(party, option, stake))
        else:
            return False
        self._staked_on_parties += stake
        return True

    def _room(self, cohort: AgendaRow, party: str, hotel: Hotel, stake: int) -> Claim:
        assert cohort.night is not None
        return self.world.room_claim(self.agenda.desk, party, cohort.night, hotel, stake)

    def _journey(self, party: str, route: Route, stake: int) -> Claim:
        """Asking for seats that are gone is allowed. The ledger refuses that, or opens a contest."""
        trip = self.world.trips[party]
        self._free.give_back(self.world.journey(party, self.view.held.get(party)), trip.passengers)
        legs = (
            self._free.fit(trip, (leg,)) or self._contestable.fit(trip, (leg,)) or ((leg.id, trip.cabin),)
            for leg in route.legs
        )
        journey = tuple(seat for (seat,) in legs)
        self._free.take(journey, trip.passengers)
        self._contestable.take(journey, trip.passengers)
        return names.journey_claim(self.agenda.desk, party, journey, trip.passengers, stake)

    def release(self, call: ReleaseCall) -> None:
        cohort = listed(call.cohort, self.agenda.cohorts, "a cohort")
        for subject in map(cohort.subject, self._next(call.cohort, call.parties)):
            if subject not in self.view.held or self.view.held[subject].desk != self.agenda.desk:
                raise Unusable(f"You hold nothing for {call.cohort}.")
            self.releases.append(subject)

    def concede(self, call: YieldCall) -> None:
        self.yields += [contest.claim.subject for contest in listed(call.contest, self.agenda.contests, "a contest")]

    def object(self, call: ObjectCall) -> None:
        flight, resources = listed(call.flight, self.agenda.reviews, "an extra flight that you review")
        for label in call.resources:
            resource, rule = listed(label, resources, "a crew or a gate of yours for it")
            self.objections.append(Objection(names.extra(flight.id), (resource,), rule))

    def _next(self, cohort: str, count: int) -> list[str]:
        unnamed = listed(cohort, self._unnamed, "a cohort")
        if count > len(unnamed):
            raise Unusable(f"It names more parties of {cohort} than there are.")
        taken, unnamed[:] = unnamed[:count], unnamed[count:]
        return taken
