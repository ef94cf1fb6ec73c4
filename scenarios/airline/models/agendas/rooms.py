"""The parties for which Hotel may claim rooms, night by night."""

from scenarios.airline.desks.hotel import uncontested_parties
from scenarios.airline.domain.case import Hotel
from scenarios.airline.ledger import names
from scenarios.airline.ledger.housing import RoomNeed, room_needs
from scenarios.airline.models.agenda import MOST_OPTIONS, Agenda, AgendaRow, alike


def list_room_needs(agenda: Agenda) -> None:
    world, view, sheet = agenda.world, agenda.view, agenda.sheet
    if view.round == 1:
        return

    def has_room(need: RoomNeed, hotel: Hotel) -> bool:
        wants = world.room_claim(agenda.desk, need.party, need.night, hotel).wants
        return all(view.free(resource) >= units for resource, units in wants.items())

    def rooms_each(need: RoomNeed) -> int:
        return world.rules.rooms_needed(world.parties[need.party].trip)

    needs = [
        need._replace(hotels=hotels[:MOST_OPTIONS])
        for need in room_needs(world, uncontested_parties(world, view), view.held)
        if (hotels := [hotel for hotel in need.hotels if has_room(need, hotel)])
    ]
    cohorts = alike(needs, lambda need: (need.night, world.precedence(need.party), rooms_each(need), *need.hotels))
    offered: set[tuple[Hotel, str]] = set()
    for cohort in agenda.while_room(cohorts, agenda.cohorts):
        night, _, hotels = cohort[0]
        options = {sheet.label("H", hotel.id): hotel for hotel in hotels}
        agenda.add_cohort(
            AgendaRow([need.party for need in cohort], options, night),
            night=sheet.label("N", night),
            rooms_each=rooms_each(cohort[0]),
        )
        for label, hotel in options.items():
            if (hotel, night) not in offered:
                offered.add((hotel, night))
                free = view.free(names.rooms(hotel.id, night))
                sheet.add("HOTELS", id=label, night=sheet.label("N", night), rooms_free=free, rate=hotel.rate / 100)
    if offered and world.terms.hotel_budget is not None:
        sheet.add("BUDGET", left=view.free(names.BUDGET) / 100)
