"""An airline run's CSV files. Programs read them, so a new column goes after the others of ours."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain

from scenarios.airline.domain.clock import local_time
from scenarios.airline.results.exceptions import ACTIONS, oversold
from scenarios.airline.results.plan import Plan
from tarmac.airline.answers import WAITING, Answers
from tarmac.airline.plan_cells import PlanCells
from tarmac.airline.sheet import Matter, Sheet, matter_of
from tarmac.outputs.spreadsheet import encode_cells, encode_text, join_rows, to_csv

ROOM_COLUMNS = ("booking", "trip", "night", "hotel", "rooms", "airport", "cost", "status")
EXTRA_COLUMNS = ("flight", "crew", "gate", "clock_airport", "acclimated", "report", "duty_ends", "status")
EXCEPTION_COLUMNS = (
    *("booking", "class", "passengers", "airport", "exception", "reason", "action", "source"),
    *("trip", "night", "split"),
)
NO_ROW = -1  # For an exception that is about no booking.


class Tables:
    """The two that have rows for most trips. Each goes through the sheet once, in order."""

    def __init__(self, sheet: Sheet, answers: Answers) -> None:
        self._sheet, self._answers = sheet, answers
        self._starts = [booking if booking.isalnum() else encode_text(booking) for booking, _, _ in sheet.rows]
        has_own = answers.roster.columns
        self._ends = [answers.own.end[row[0]] for row in sheet.rows] if has_own else [""] * len(sheet.rows)
        self._oversold = [matter_of(concern, answers) for concern in oversold(answers.plan)]

    def plan_csv(self) -> bytes:
        entries = self._sheet.entries
        rows = (
            f"{start}{entry.before}{trip}{entry.after}{end}"
            for start, (_, trip, place), end in zip(self._starts, self._sheet.rows, self._ends, strict=True)
            if (entry := entries[place])
        )
        return join_rows(self._answers.own.header(PlanCells(self._answers).header), rows)

    @cached_property
    def exceptions(self) -> list[tuple[int, int]]:
        """The place of each one's row in the sheet, and of its matter. Most urgent first, and then by reference."""
        sheet, matters = self._sheet, self.matters
        ranks: dict[tuple[int, ...], list[tuple[int, int]]] = {key: [] for key in sorted({m.urgency for m in matters})}
        add = [ranks[matter.urgency].append for matter in matters]
        for place in range(len(sheet.matters), len(matters)):
            add[place]((NO_ROW, place))
        of_entry = [entry.matters if entry else () for entry in sheet.entries]
        for row, (_, _, entry) in enumerate(sheet.rows):
            for place in of_entry[entry]:
                add[place]((row, place))
        return list(chain.from_iterable(ranks.values()))

    @cached_property
    def matters(self) -> list[Matter]:
        return self._sheet.matters + self._oversold

    def trip_in(self, row: int) -> tuple[str, int]:
        return ("", 1) if row == NO_ROW else self._sheet.rows[row][:2]

    def exceptions_csv(self) -> bytes:
        before, after = [], []
        for each in self.matters:
            what = encode_cells((each.airport, each.kind, each.reason, ACTIONS[each.kind], each.source))
            before.append(f",{each.category},{each.passengers},{what},")
            after.append(f",{each.night},{encode_text(str(each.split or ''))}")
        starts, ends = [*self._starts, ""], [*self._ends, self._answers.own.end[""]]
        trips = [*(str(trip) for _, trip, _ in self._sheet.rows), ""]
        rows = (f"{starts[row]}{before[n]}{trips[row]}{after[n]}{ends[row]}" for row, n in self.exceptions)
        return join_rows(self._answers.own.header(EXCEPTION_COLUMNS), rows)


def rooms_csv(answers: Answers) -> bytes:
    plan, roster = answers.plan, answers.roster
    airports = {hotel.id: hotel.airport for hotel in plan.world.hotels.values()}
    given = sorted(
        (rooms.night, rooms.hotel, *roster.trip_of(party), rooms.rooms, rooms.cost)
        for party, stays in plan.rooms.items()
        for rooms in stays
    )
    own, status = answers.own, _status(plan)
    rows = [
        own.row(booking, encode_cells((number, night, hotel, rooms, airports.get(hotel), f"{cost / 100:.2f}", status)))
        for night, hotel, booking, number, rooms, cost in given
    ]
    return join_rows(own.header(ROOM_COLUMNS), rows)


def _status(plan: Plan) -> str:
    return "planned" if plan.is_settled else WAITING


def extras_csv(plan: Plan) -> bytes:
    return to_csv(EXTRA_COLUMNS, _extra_rows(plan))


def _extra_rows(plan: Plan) -> Iterator[tuple[str, ...]]:
    for staffing in plan.extras:
        crew = plan.world.crews[staffing.crew]
        clock = crew.clock_airport or crew.airport
        times = (crew.report, plan.world.rules.duty_ends(crew))
        yield (
            *(staffing.flight, crew.id, staffing.gate, clock, "yes" if crew.is_acclimated else "no"),
            *(local_time(time, crew.offset) for time in times),
            _status(plan),
        )
