"""What a person needs in order to decide. It reads the store, and changes nothing."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import msgspec

from scenarios.airline.domain.parties import booking_of, trip_number
from scenarios.airline.files.reader import CaseFolder
from scenarios.airline.files.spelling import did_you_mean, fold
from scenarios.airline.ledger.facts import pseudonyms
from scenarios.airline.results.plan import Plan, plan_of
from scenarios.airline.scenario import Airline
from scenarios.airline.updates.intake import Intake
from scenarios.airline.updates.news import Order
from scenarios.airline.updates.stored_case import StoredCase
from scenarios.airline.updates.typed import booking_named
from society.errors import BadInput
from society.negotiation.entries import Amendment
from society.negotiation.procedure import Draft
from society.runtime.store import Run
from society.scenario.procedure import Request
from tarmac.airline.answers import Answers
from tarmac.airline.cases import airline_case, roster_for
from tarmac.airline.explanation import Explanation, explain_booking, never_displaced, undisturbed
from tarmac.airline.options import Chooser
from tarmac.airline.overrides import pseudonym_of
from tarmac.airline.roster import Roster
from tarmac.airline.verdicts import rulings_at_stake
from tarmac.outputs.choices import Options, WaitingRuling
from tarmac.runs.references import kept_for_log, kept_references, kept_user_data
from tarmac.runs.remarks import with_proposals
from tarmac.runs.requests import Requests
from tarmac.runs.trust import own_keys, read_log
from workers.home import Home


@dataclass
class Advice:
    home: Home
    run: Run

    def options(self, booking: str, trip: int | None, most: int) -> Options:
        if self.run.next_step is None:
            raise BadInput(f"Run {self.run.id} is closed, so nobody can be moved. See `tarmac explain`.")
        store, keys, requests = (
            self.home.store,
            self.home.keys,
            Requests(self.home, self.run, "-", "-", lambda line: None),
        )
        with self.home.runner.inspect(self.run.id) as (_, procedure):
            plan, roster, stored = plan_of(procedure), self._roster(), StoredCase(store.records(self.run.id))
            if stored.exists:
                named = partial(pseudonyms, opened=plan.world.facts.opened, keys=keys)
                standing = Intake(plan.world, plan.holdings, stored, named).standing(booking, trip)
                reference = booking_named(booking, stored)
            else:
                party = _party_meant(plan, pseudonym_of(booking, roster.references), trip)
                standing, reference = (party, plan.world.parties[party], None), roster.reference_of(party)

            def request(flights: tuple[str, ...]) -> Request:
                return requests.override(Order(reference, flights, trip=trip_number(standing[0])))

            def admit(flights: tuple[str, ...]) -> Amendment | None:
                records = store.records(self.run.id)
                return Airline().admit(request(flights), plan.holdings, plan.state.round, records, keys)

            roster = replace(roster, references={**roster.references, booking_of(standing[0]): reference})
            return Chooser(plan, roster, *standing, admit, lambda flights: self._rehearsed(request(flights))).options(
                most
            )

    def explain(self, booking: str, trip: int | None) -> list[Explanation]:
        roster, stored = self._roster(), StoredCase(self.home.store.records(self.run.id))
        with self.home.runner.inspect(self.run.id) as (_, procedure):
            plan = plan_of(procedure)
            try:
                pseudonym = pseudonym_of(booking, roster.references)
            except BadInput:
                if not stored.exists:
                    raise
                return [never_displaced(booking_named(booking, stored), trip)]
            if stored.exists and stored.heading.remarks and (kept := kept_user_data(self.home.store, self.run.id)):
                roster = with_proposals(self.home, plan, Roster(**vars(kept)))
            told = explain_booking(Answers(plan, roster), pseudonym, trip)
        return told or [never_displaced(roster.reference_of(pseudonym), trip)]

    def waiting(self) -> list[WaitingRuling]:
        if not (self.run.stop and self.run.stop.drafts) or self.run.scenario != Airline.name:
            return []

        def rehearse(ruling: str, is_approved: bool) -> Plan | None:
            kind = "approve" if is_approved else "reject"
            return self._rehearsed(Request("rehearsal", kind, "", "", msgspec.Raw(msgspec.json.encode(ruling))))

        with self.home.runner.inspect(self.run.id) as (run, procedure):
            handover = self.home.store.handover(run.id)
            if self.home.store.run(run.id).steps != self.run.steps:
                return []  # It has been decided meanwhile.
            drafts = msgspec.json.decode(handover, type=list[Draft])
            return list(rulings_at_stake(plan_of(procedure), drafts, self.run.stop.drafts, self._roster(), rehearse))

    def _roster(self) -> Roster:
        return Roster(kept_references(self.home.store, self.run.id))

    def _rehearsed(self, request: Request) -> Plan | None:
        """None while the run has something else to finish first."""
        try:
            return plan_of(self.home.runner.rehearse(self.run.id, request))
        except BadInput:
            return None


def _party_meant(plan: Plan, pseudonym: str, trip: int | None) -> str:
    """By default, the first of the booking's trips that the plan can move."""
    parties = [p for p in plan.world.trips if booking_of(p) == pseudonym and trip in (None, trip_number(p))]
    if not parties:
        raise BadInput("The plan cannot move that trip. Check it against plan.csv.")
    return min(parties, key=trip_number)


def explain_from_log(
    home: Home,
    log: Path,
    key: str | None,
    booking: str,
    case: str | None,
    trip: int | None,
    say: Callable[[str], None],
) -> list[Explanation]:
    """Needs no store. `booking` is a reference, or a pseudonym."""
    verified = read_log(log, key, home, allow_open=True)
    plan = plan_of(verified.procedure)
    if not verified.is_closed:
        say("The log is not closed, so the plan may have changed since.")
    known = set(map(booking_of, plan.ever_named))
    if not case:
        if booking not in known:
            raise BadInput("A log holds no booking references. Add --case with the folder that the run was made from.")
        if told := explain_booking(Answers(plan, Roster()), booking, trip):
            return told
        raise BadInput(f"The log has no trip {trip} of that booking. Check the number against plan.csv.")
    folder, keys = airline_case(case, plan.opening.settings.seed), own_keys(verified, home)
    roster = roster_for(plan, folder, keys, kept_for_log(home, verified) if plan.updates else None)
    pseudonym = booking
    if booking not in known:
        # One that has been dropped is in no later snapshot, and is known by its pseudonym alone.
        typed = pseudonyms([booking, booking.upper()], plan.world.facts.opened, keys)
        booking = next((each for each in typed if typed[each] in known), None) or _as_in_the_case(booking, folder)
        matched = {reference: name for name, reference in roster.references.items()}
        pseudonym = matched.get(booking) or pseudonyms([booking], plan.world.facts.opened, keys)[booking]
        roster = replace(roster, references={**roster.references, pseudonym: booking})
    roster = with_proposals(home, plan, roster)
    told = explain_booking(Answers(plan, roster), pseudonym, trip, folder.case)
    return told or [undisturbed(_as_in_the_case(roster.reference_of(pseudonym), folder), trip, folder.case)]


def _as_in_the_case(typed: str, folder: CaseFolder) -> str:
    references = [booking.id for booking in folder.case.bookings]
    if typed in references:
        return typed
    folded = fold(typed)
    if len(alike := [reference for reference in references if fold(reference) == folded]) == 1:
        return alike[0]
    raise BadInput(f"The case has no booking {typed!r}. {did_you_mean(typed, references)}Check it against plan.csv.")
