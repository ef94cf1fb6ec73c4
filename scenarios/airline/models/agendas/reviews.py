"""The crews and gates to which Crew-Legality and Gate/Ground may object."""

from collections.abc import Iterator

from scenarios.airline import names
from scenarios.airline.case import Flight
from scenarios.airline.models.docket import Docket


def list_crews(docket: Docket) -> None:
    rules, sheet = docket.world.rules, docket.sheet
    for flight in _extras_to_review(docket):
        for crew in (crew for crew in docket.world.crews.values() if crew.airport == flight.origin):
            label = docket.add_review(flight, "C", names.crew(crew.id), rules.crew_breach(crew, flight) or "crew-duty")
            sheet.add(
                "CREWS",
                flight=sheet.flight(flight),
                crew=label,
                may_leave_from=sheet.time(rules.crew_may_leave_from(crew)),
                must_land_by=sheet.time(rules.duty_ends(crew)),
            )


def list_gates(docket: Docket) -> None:
    rules, sheet = docket.world.rules, docket.sheet
    for flight in _extras_to_review(docket):
        for gate in (gate for gate in docket.world.gates.values() if gate.airport == flight.origin):
            label = docket.add_review(flight, "G", names.gate(gate.id), "gate")
            sheet.add(
                "GATES",
                flight=sheet.flight(flight),
                gate=label,
                may_leave_from=sheet.time(rules.gate_may_leave_from(gate)),
                must_leave_by=sheet.time(gate.free_until),
            )


def _extras_to_review(docket: Docket) -> Iterator[Flight]:
    """Nothing that these desks know changes between rounds, so they speak in the first."""
    future = (flight for flight in docket.world.extras.values() if flight.departs >= docket.world.terms.now)
    return docket.while_room(future if docket.view.round == 1 else (), docket.reviews)
