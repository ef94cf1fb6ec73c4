"""Turning a model's function calls into a bid. A call that makes no sense on its agenda spoils the whole answer."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from scenarios.airline.desks.advocate import contestable_seats
from scenarios.airline.desks.extras import ExtrasPlan
from scenarios.airline.domain.case import Hotel
from scenarios.airline.domain.rules import Route
from scenarios.airline.ledger import names
from scenarios.airline.ledger.seats import Spare
from scenarios.airline.models.agenda import Agenda
from scenarios.airline.models.answers import Answer, ClaimCall, ContestCall, ObjectCall, ReleaseCall, YieldCall
from society.ledger.claims import Bid, Claim, Objection
from society.model.question import Unusable

T = TypeVar("T")


def listed(label: str, choices: Mapping[str, T], what: str) -> T:
    if (found := choices.get(label.replace(" ", "").upper())) is None:
        raise Unusable(f"{label[:30]!r} is not {what}. Choose from: {' '.join(choices) or 'nothing'}.")
    return found


def bid_from(calls: Sequence[tuple[str, Answer]], agenda: Agenda) -> Bid:
    reading = _Reading(agenda)
    for _, call in calls:
        if isinstance(call, ClaimCall):
            reading.claim(call)
        elif isinstance(call, ReleaseCall):
            reading.release(call)
        elif isinstance(call, ObjectCall):
            reading.object(call)
        elif isinstance(call, YieldCall):
            reading.yields += [contest.claim.subject for contest in listed(call.contest, agenda.contests, "a contest")]
    claims = (*reading.extras.claims.values(), *reading.claims)
    if (staked := sum(claim.stake for claim in claims)) > agenda.view.balance:
        raise Unusable(f"Its stakes come to {staked}, and your balance is {agenda.view.balance}.")
    return Bid(claims, tuple(reading.releases), tuple(dict.fromkeys(reading.yields)), tuple(reading.objections))


class _Reading:
    def __init__(self, agenda: Agenda) -> None:
        self.agenda, self.world, self.view = agenda, agenda.world, agenda.view
        self.extras = ExtrasPlan(self.world, self.view, agenda.desk)
        self.claims: list[Claim] = []
        self.releases: list[str] = []
        self.yields: list[str] = []
        self.objections: list[Objection] = []
        self._unnamed = {label: list(cohort.parties) for label, cohort in agenda.cohorts.items()}
        self._free = Spare(self.view.free, self.world.rulebook.costs)
        seats = contestable_seats(self.world, self.view)
        self._contestable = Spare(lambda seat: seats.get(seat, 0), self.world.rulebook.costs)

    def claim(self, call: ClaimCall) -> None:
        cohort = listed(call.cohort, self.agenda.cohorts, "a cohort")
        option = listed(call.option, cohort.options, "an option for it")
        stake = call.stake if isinstance(call, ContestCall) else 0
        if stake > self.view.stake_cap:
            raise Unusable(f"A stake may be {self.view.stake_cap} at most.")
        for party in self._next(call.cohort, call.parties):
            if isinstance(option, Hotel):
                assert cohort.night is not None
                self.claims.append(self.world.room_claim(self.agenda.desk, party, cohort.night, option, stake))
            elif not self.extras.staff(option.legs, stake):
                raise Unusable(f"No crew and gate are left for the extra flight in {call.option}.")
            else:
                self.claims.append(self._journey(party, option, stake))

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
        return names.journey_claim(self.agenda.desk, party, journey, trip.passengers, stake)

    def release(self, call: ReleaseCall) -> None:
        cohort = listed(call.cohort, self.agenda.cohorts, "a cohort")
        for subject in map(cohort.subject, self._next(call.cohort, call.parties)):
            if subject not in self.view.held or self.view.held[subject].desk != self.agenda.desk:
                raise Unusable(f"You hold nothing for {call.cohort}.")
            self.releases.append(subject)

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
