"""All that an agent needs to know of one booking, whether or not anything has disturbed it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from scenarios.airline.domain.booked_trips import divide
from scenarios.airline.domain.case import Booking
from scenarios.airline.domain.parties import trip_number
from scenarios.airline.domain.wording import flights_of, schedule_of, trouble_with
from scenarios.airline.ledger.names import BY_GROUND
from scenarios.airline.results.exceptions import Concern
from scenarios.airline.results.journal import turns
from tarmac.airline.answers import WAITING, Answers, Line
from tarmac.airline.explanation import OUT_OF_THE_PLAN
from tarmac.airline.history import Happening, histories
from tarmac.airline.notice_template import NoticeTemplate
from tarmac.airline.notices import Notices

UNDISTURBED = "not displaced"


@dataclass(frozen=True)
class SentNotice:
    amendment: int
    kind: str
    message: str


@dataclass(frozen=True)
class TripFile:
    trip: int
    status: str  # As in plan.csv, or refunded, handled, split, dropped or not displaced.
    booked: str = ""
    flights: str = ""  # Its journey now, as `override` takes it. Empty if it has none.
    outcome: list[Line] = field(default_factory=list)
    note: str = ""
    entitlements: dict[str, str | int | None] = field(default_factory=dict)  # The law's columns of plan.csv.
    exceptions: list[str] = field(default_factory=list)  # Their ids, the most urgent first.
    history: list[Happening] = field(default_factory=list)
    notice: SentNotice | None = None  # Its latest.


def exception_id(kind: str, airport: str, night: str, trip: object, booking: str, reason: str) -> str:
    """It outlasts amendments. An oversold cabin has no booking, and its reason begins by naming it."""
    return f"{kind}|{airport}|{night}|{trip}|{booking or reason.partition(', ')[0]}"


def needs_of(booking: Booking) -> list[str]:
    needs = {"medical": booking.is_medical, "minor": booking.is_minor, "assistance": booking.is_assisted}
    return [*(need for need, has in needs.items() if has), *booking.codes]


def trip_files(answers: Answers, pseudonym: str, row: Booking | None, cells: Mapping[str, str]) -> list[TripFile]:
    """`row` is the booking as the case has it, and `cells` are the user's own."""
    told, undisturbed = histories(answers.plan, answers.roster, pseudonym), dict(_as_booked(answers, row))
    files, notices = dict(undisturbed), dict(_notices(answers, list(told), cells))
    for party, history in told.items():
        number, status = trip_number(party), history[-1].status if history else WAITING
        if party in answers.plan.world.parties:
            file = _planned(answers, party)
        elif status == UNDISTURBED and number in undisturbed:
            file = undisturbed[number]
        else:
            booked = undisturbed[number].booked if number in undisturbed else ""
            file = TripFile(number, status, booked, note=OUT_OF_THE_PLAN.get(status, ""))
        files[number] = replace(file, history=history, notice=notices.get(party))
    return [files[number] for number in sorted(files)]


def _as_booked(answers: Answers, row: Booking | None) -> Iterator[tuple[int, TripFile]]:
    world = answers.plan.world
    legs = [world.flights[flight] for flight in row.flights] if row else []
    for number, span in enumerate(divide(legs, row.trip_starts, world.rules) if row else (), 1):
        flights = " ".join(legs[place].id for place in span)
        lines = [
            ("Booked on", f"{leg.id} in {row.cabins[place]}{trouble_with(leg)}, {schedule_of([leg])}")
            for place, leg in enumerate(legs)
            if row and place in span
        ]
        yield number, TripFile(number, UNDISTURBED, flights, flights, lines, OUT_OF_THE_PLAN[UNDISTURBED])


def _planned(answers: Answers, party: str) -> TripFile:
    placement, (booking, number) = answers.plan.placement(party), answers.roster.trip_of(party)
    journey, owed = placement.way.itinerary.journey, answers.entitlements

    def id_of(each: Concern) -> str:
        return exception_id(each.kind, each.airport, each.night.date if each.night else "", number, booking, "")

    cells = (cell if isinstance(cell, int | None) else str(cell) for cell in owed.of(placement).cells)
    return TripFile(
        number,
        answers.status(placement),
        " ".join(placement.original.party.booked),
        "" if journey is None else flights_of(journey) or BY_GROUND,
        answers.outcome(placement),
        entitlements=dict(zip(owed.columns, cells, strict=True)),
        exceptions=list(dict.fromkeys(map(id_of, answers.concerns_of(party)))),
    )


def _notices(answers: Answers, parties: list[str], cells: Mapping[str, str]) -> Iterator[tuple[str, SentNotice]]:
    template, stripped = NoticeTemplate(answers.roster.notice_template), {k.strip(): v for k, v in cells.items()}
    own = [stripped.get(name, "") for name in template.own_fields]
    for turn in turns(answers.plan, only=parties):
        for move in turn.moves:
            if notice := Notices(turn, answers.entitlements).of(move):
                party = next(each for each in parties if each in move.parties)
                message = template.pattern(notice).format(*answers.roster.trip_of(party), *own)
                yield party, SentNotice(turn.number, notice.kind, message)
