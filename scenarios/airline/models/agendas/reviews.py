"""The crews and gates to which Crew-Legality and Gate/Ground may object."""

from collections.abc import Iterator

from scenarios.airline.domain.case import Flight
from scenarios.airline.ledger import names
from scenarios.airline.models.agenda import Agenda


def list_crews(agenda: Agenda) -> None:
    rules, sheet = agenda.world.rules, agenda.sheet
    for flight in _extras_to_review(agenda):
        for crew in (crew for crew in agenda.world.crews.values() if crew.airport == flight.origin):
            label = agenda.add_review(flight, "C", names.crew(crew.id), rules.crew_breach(crew, flight) or "crew-duty")
            sheet.add(
                "CREWS",
                flight=sheet.flight(flight),
                crew=label,
                may_leave_from=sheet.time(rules.crew_may_leave_from(crew)),
                must_land_by=sheet.time(rules.duty_ends(crew)),
            )


def list_gates(agenda: Agenda) -> None:
    rules, sheet = agenda.world.rules, agenda.sheet
    for flight in _extras_to_review(agenda):
        for gate in (gate for gate in agenda.world.gates.values() if gate.airport == flight.origin):
            label = agenda.add_review(flight, "G", names.gate(gate.id), "gate")
            sheet.add(
                "GATES",
                flight=sheet.flight(flight),
                gate=label,
                may_leave_from=sheet.time(rules.gate_may_leave_from(gate)),
                must_leave_by=sheet.time(gate.free_until),
            )


def _extras_to_review(agenda: Agenda) -> Iterator[Flight]:
    """Nothing that these desks know changes between rounds, so they speak in the first."""
    future = (flight for flight in agenda.world.extras.values() if flight.departs >= agenda.world.terms.now)
    return agenda.while_room(future if agenda.view.round == 1 else (), agenda.reviews)
