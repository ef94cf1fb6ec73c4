"""An open run that a test steers through the run service, and the airline's own system beside it."""

from collections import defaultdict
from itertools import count

from msgspec.structs import replace

from benchmarks.writer import write_case
from scenarios.airline.domain.case import CABINS
from tarmac import RunService


class Shift:
    def __init__(self, folder, case, **settings):
        self.folder, self._numbers = folder, count()
        self.service = RunService(folder / "home", engine="inline")
        self.first = case if hasattr(case, "exists") else self.saved(case)
        self.result = self.service.start(self.first, run_id="day", keep_open=True, **settings)

    def saved(self, case):
        write_case(case, path := self.folder / f"case-{next(self._numbers)}")
        return path

    def __call__(self, method, *arguments, **named):
        self.result = getattr(self.service, method)("day", *arguments, by="desk", **named)
        return self.result

    def update(self, case):
        return self("update", self.saved(case))

    def rows(self, table, since=0):
        return [row for row in self.result.rows(table) if int(row.get("amendment", since)) >= since]

    def cells(self, table, *columns, since=0):
        return [tuple(row[column] for column in columns) for row in self.rows(table, since)]

    @property
    def plan(self):
        return {(row["booking"], int(row["trip"])): row for row in self.rows("plan.csv")}


def with_segments(case, rows):
    """The case as a reservation system has it once it has applied rows of segments.csv. It reads nothing else."""
    bookings, flights = {each.id: each for each in case.bookings}, {each.id: each for each in case.flights}
    edits = defaultdict(list)
    for row in rows:
        edits[int(row["amendment"]), row["booking"], row["trip"]].append(row)
    for (_, reference, _), edit in edits.items():
        if edit[0]["action"] == "divide":
            whole, size = bookings[edit[0]["divided_from"]], int(edit[0]["passengers"])
            bookings[reference] = replace(whole, id=reference, passengers=size)
            bookings[whole.id] = replace(whole, passengers=whole.passengers - size)
            continue
        booking = bookings[reference]
        seats = list(zip(booking.flights, booking.cabins, strict=True))
        drops = [(row["flight"], row["cabin"]) for row in edit if row["action"] == "drop"]
        assert set(drops) <= set(seats), (edit, seats)
        assert {row["passengers"] for row in edit} == {str(booking.passengers)}
        for row in edit:
            flight, change = flights[row["flight"]], booking.passengers * (1 if row["action"] == "drop" else -1)
            free = (n + change * (cabin == row["cabin"]) for n, cabin in zip(flight.free, CABINS, strict=True))
            flights[flight.id] = replace(flight, free=tuple(free))
        trips = [list(seats[a:b]) for a, b in zip((0, *booking.trip_starts), (*booking.trip_starts, None), strict=True)]
        trip = trips[int(edit[0]["trip"]) - 1] if booking.trip_starts else trips[0]
        place = trip.index(drops[0]) if drops else None
        trip[:] = [seat for seat in trip if seat not in drops]
        for row in (row for row in edit if row["action"] == "add"):
            after = next((n + 1 for n, seat in enumerate(trip) if seat[0] == row["follows"]), place or 0)
            trip.insert(after, (row["flight"], row["cabin"]))
        trips = [each for each in trips if each]
        starts = tuple(sum(map(len, trips[:n])) for n in range(1, len(trips)))
        seats = [seat for each in trips for seat in each]
        bookings[reference] = replace(
            booking, flights=tuple(f for f, _ in seats), cabins=tuple(c for _, c in seats), trip_starts=starts
        )
    left = tuple(each for each in bookings.values() if each.flights and each.passengers)
    return replace(case, bookings=left, flights=tuple(flights.values()))
