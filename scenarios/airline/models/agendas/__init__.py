"""What goes on each desk's agenda, from the public ledger and its own facts alone. What matters most comes first."""

from collections.abc import Callable

from scenarios.airline.ledger import names
from scenarios.airline.models.agenda import Agenda
from scenarios.airline.models.agendas.journeys import list_harmed_parties, list_waiting_parties
from scenarios.airline.models.agendas.reviews import list_crews, list_gates
from scenarios.airline.models.agendas.rooms import list_room_needs

AGENDAS: dict[str, Callable[[Agenda], None]] = {
    names.REBOOKING: list_waiting_parties,
    names.ADVOCATE: list_harmed_parties,
    names.CREW: list_crews,
    names.GROUND: list_gates,
    names.HOTEL: list_room_needs,
}
