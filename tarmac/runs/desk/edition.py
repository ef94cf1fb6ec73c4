"""The outputs at one version of the plan, read back as lists. So the API says just what the files say."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import starmap
from operator import itemgetter
from typing import Any

from tarmac.airline.dossier import exception_id
from tarmac.outputs.spreadsheet import Rereader, to_csv
from tarmac.runs.desk.lookups import Directory
from tarmac.runs.desk.work import WorkItem
from tarmac.runs.results import RunResult

Row = Sequence[str]
OUTSIDE = "not in the plan"  # Undisturbed, refunded or handled elsewhere.


def is_remark(exception: str) -> bool:
    return exception.startswith("remark|")


class Table:
    """A CSV output. Its last columns are the user's own, if it has any."""

    def __init__(self, rows: Sequence[Row], own: Sequence[str] = ()) -> None:
        self.header, *self.rows = rows
        self._own, self._ours = own, self.header[: len(self.header) - len(own)]
        self.place = {name: place for place, name in enumerate(self._ours)}

    def record(self, row: Row) -> dict[str, Any]:
        own = dict(zip(self._own, row[len(self._ours) :], strict=True))
        return {**dict(zip(self._ours, row, strict=False)), "columns": own}

    def where(self, places: Collection[int], column: str, values: Collection[str]) -> list[int]:
        rows, place, wanted = self.rows, self.place[column], {each.casefold() for each in values}
        return [each for each in places if rows[each][place].casefold() in wanted]


@dataclass(frozen=True)
class Queue:
    """The exceptions that pass some filters, most urgent first."""

    places: Sequence[int]
    counts: dict[str, dict[str, int]]  # For each filter, what each of its values would give with the others.


class Edition:
    def __init__(
        self,
        version: str,
        began: float,
        result: RunResult,
        columns: Sequence[str],
        directory: Callable[[], Directory],
        before: "Edition | None",
    ) -> None:
        self.version, self.began, self.result = version, began, result
        self._columns, self._directory = columns, directory
        self._readers: dict[str, Rereader] = before._readers if before else defaultdict(Rereader)
        # The last amendment that has its rows in the files that only grow.
        self.settled: int = result.summary["amendments"] - bool(result.rulings)

    @cached_property
    def directory(self) -> Directory:
        return self._directory()

    @cached_property
    def plan(self) -> Table:
        return self._table("plan.csv")

    @cached_property
    def exceptions(self) -> Table:
        return self._table("exceptions.csv")

    def _table(self, name: str) -> Table:
        return Table(self._readers[name].rows(self.result.files[name]), self._columns)

    @cached_property
    def ids(self) -> list[str]:
        """Of the exceptions."""
        table = self.exceptions
        cells = itemgetter(
            *map(table.place.__getitem__, ("exception", "airport", "night", "trip", "booking", "reason"))
        )
        return list(starmap(exception_id, map(cells, table.rows)))

    @cached_property
    def trips(self) -> dict[str, list[int]]:
        """Each booking's rows of the plan."""
        found = defaultdict(list)
        for place, row in enumerate(self.plan.rows):
            found[row[0]].append(place)
        return dict(found)

    def warm_up(self) -> None:
        """So that a shift's first search, and its first look at the queue, are quick."""
        _ = self.ids, self.trips, self.directory.index

    def on_flights(self, flights: Collection[str]) -> list[int]:
        """The rows of the plan that are planned on any of these, or were booked on it."""
        plan, wanted = self.plan, {each.casefold() for each in flights}
        new, old = plan.place["flights"], plan.place["booked_flights"]
        named = (f"{row[new]} {row[old]}".casefold().split() for row in plan.rows)
        return [place for place, names in enumerate(named) if not wanted.isdisjoint(names)]

    def parties(self, words: str, filters: Mapping[str, Collection[str]]) -> list[int]:
        """Places among the rows of the plan. For a booking that has none, the complement of its place in the directory.

        `filters` has the values that are wanted of `airport`, `class`, `status` and `flight`.
        """
        flights, statuses = filters.get("flight"), {each.casefold() for each in filters.get("status", ())}
        rows: Sequence[int] = self.on_flights(flights) if flights else range(len(self.plan.rows))
        for name, column in (("airport", "origin"), ("class", "class"), ("status", "status")):
            rows = self.plan.where(rows, column, filters[name]) if filters.get(name) else rows
        takes_others = not (filters.get("airport") or filters.get("class")) and (not statuses or OUTSIDE in statuses)
        if not (words.strip() or (takes_others and (flights or statuses))):
            return list(rows)
        directory, passing, found = self.directory, set(rows), []
        aboard = directory.on_flights(flights) if flights else None
        for place in directory.find(words) if words.strip() else range(len(directory.references)):
            if trips := self.trips.get(booking := directory.references[place]):
                found += [each for each in trips if each in passing]
            elif takes_others and (aboard is None or booking in aboard):
                found.append(~place)
        return found

    def party_record(self, place: int) -> dict[str, Any]:
        if place >= 0:
            return self.plan.record(self.plan.rows[place])
        directory, booking = self.directory, self.directory.bookings[~place]
        return {
            "booking": directory.references[~place],
            "status": OUTSIDE,
            "passengers": booking and booking.passengers,
            "booked_flights": " ".join(booking.flights if booking else ()),
            "columns": dict(zip(directory.columns, directory.cells[~place], strict=False)),
        }

    def queue(self, filters: Mapping[str, Collection[str]], work: Mapping[str, WorkItem]) -> Queue:
        """`filters` has the values that are wanted of `airport`, `kind`, `class`, `state`, `flight` and `booking`."""
        table, ids = self.exceptions, self.ids
        places: Sequence[int] = range(len(ids))
        if filters.get("booking"):
            places = table.where(places, "booking", filters["booking"])
        if filters.get("flight"):
            places = self._exceptions_on(places, filters["flight"])

        def column(name: str) -> list[str]:
            at = table.place[name]
            return [table.rows[place][at] for place in places]

        states = [work[ids[place]].state if ids[place] in work else "open" for place in places]
        facets = {"airport": column("airport"), "kind": column("exception"), "class": column("class"), "state": states}
        wanted = [{each.casefold() for each in filters.get(name, ())} for name in facets]
        kinds = list(zip(*facets.values(), strict=True))
        counts, passing = {name: Counter[str]() for name in facets}, set()
        for values, number in Counter(kinds).items():
            failed = {n for n, v, w in zip(facets, values, wanted, strict=True) if w and v.casefold() not in w}
            for name, value in zip(facets, values, strict=True):
                if failed <= {name}:
                    counts[name][value] += number
            if not failed:
                passing.add(values)
        chosen = [place for place, values in zip(places, kinds, strict=True) if values in passing]
        return Queue(chosen, {name: dict(each.most_common()) for name, each in counts.items()})

    def _exceptions_on(self, places: Sequence[int], flights: Collection[str]) -> list[int]:
        rows, trip = self.plan.rows, self.plan.place["trip"]
        about = {f"{rows[place][trip]}|{rows[place][0]}" for place in self.on_flights(flights)}
        cabins = tuple(f" of {flight}".casefold() for flight in flights)
        whose = (self.ids[place].split("|", 3)[3] for place in places)
        pairs = zip(places, whose, strict=True)
        return [place for place, who in pairs if who in about or (who[0] == "|" and who.casefold().endswith(cabins))]

    def queue_csv(self, queue: Queue, work: Mapping[str, WorkItem]) -> bytes:
        """As exceptions.csv, and then how far the work on each has got."""

        def progress(item: WorkItem | None) -> Row:
            notes = "\n".join(f"{note.by}: {note.text}" for note in item.notes) if item else ""
            return (item.state, item.by, notes) if item else ("open", "", "")

        rows = ((*self.exceptions.rows[place], *progress(work.get(self.ids[place]))) for place in queue.places)
        return to_csv((*self.exceptions.header, "work_state", "work_by", "work_notes"), rows)

    def since(self, name: str, amendment: int | None) -> Table:
        """The rows of a file that only grows, above an amendment. The first plan's many rows are not even parsed."""
        content = self.result.files.get(name, b"amendment\r\n")
        if amendment is not None:
            later = range(amendment + 1, self.settled + 1)
            start = _first_row(content, later) if later else len(content)
            content = content[: content.index(b"\r\n") + 2] + content[start:]
        return Table(Rereader().rows(content), self._columns if name == "notices.csv" else ())

    def remarks_of(self, exception: str) -> set[str]:
        """Empty for an exception of any other kind."""
        return self._remarks.get(exception, set()) if is_remark(exception) else set()

    @cached_property
    def _remarks(self) -> dict[str, set[str]]:
        found, reason = defaultdict(set), self.exceptions.place["reason"]
        for exception, row in zip(self.ids, self.exceptions.rows, strict=True):
            if is_remark(exception):
                found[exception].add(row[reason])
        return found

    def moves(self) -> dict[tuple[str, str], int]:
        """For each trip whose journey has changed, the log entry of its last change."""
        table = self.since("changes.csv", None)
        rows = (row for row in map(table.record, table.rows) if row["old_flights"] != row["new_flights"])
        return {(row["booking"], row["trip"]): int(row["log_entry"]) for row in rows}


def _first_row(content: bytes, amendments: range) -> int:
    """Where the rows of the first of these that has any begin."""
    for number in amendments:
        start = content.find(mark := b"\r\n%d," % number)
        while start >= 0 and content.count(b'"', 0, start) % 2:  # It is within a cell.
            start = content.find(mark, start + 1)
        if start >= 0:
            return start + 2
    return len(content)
