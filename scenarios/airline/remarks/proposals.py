"""From what remarks suggest to what a person is asked to confirm."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

from scenarios.airline.domain.parties import Trip, booking_of
from scenarios.airline.domain.wording import count, listed
from scenarios.airline.files.needs import parse_needs
from scenarios.airline.files.remarks import Remark
from scenarios.airline.ledger.world import AirlineWorld
from scenarios.airline.remarks.keywords import keywords_in
from scenarios.airline.results.exceptions import Concern
from scenarios.airline.results.plan import Plan
from scenarios.airline.results.seating import Placement
from scenarios.airline.rulebooks.rulebook import Category, Rulebook

KEYWORDS, MODEL = "keywords", "model"


class Reading(NamedTuple):
    """What a model made of a remark."""

    codes: tuple[str, ...]
    probability: float | None = None  # That it tells of a need, if the server gives odds.


Readings = Mapping[Remark, Reading]  # It lacks those that the model has not read.


class Proposal(NamedTuple):
    booking: str
    need: Category
    code: str
    words: str
    column: str
    read_by: str
    probability: float | None


def proposals_in(
    remarks: Iterable[Remark], readings: Readings, rulebook: Rulebook, has: Callable[[str, Category], bool]
) -> Iterator[Proposal]:
    """One for each class that a remark suggests, unless its booking `has` it. Keywords stand in for a lacking model."""
    keywords = cache(keywords_in)

    @cache
    def class_of(code: str) -> Category | None:
        needs = parse_needs(code, rulebook)  # A carrier may rank a code otherwise.
        return (
            "medical"
            if needs.is_medical
            else "minor"
            if needs.is_minor
            else "assistance"
            if needs.is_assisted
            else None
        )

    for remark in remarks:
        reading, seen = readings.get(remark), set[Category]()
        for code in reading.codes if reading else keywords(remark.words):
            if (need := class_of(code)) and need not in seen and not has(remark.booking, need):
                seen.add(need)
                how = (MODEL, reading.probability) if reading else (KEYWORDS, None)
                yield Proposal(remark.booking, need, code, remark.words, remark.column, *how)


def still_to_travel(world: AirlineWorld) -> dict[str, list[str]]:
    """The parties of each booking, by its pseudonym. No other booking's remarks could change the plan."""
    parties: dict[str, list[str]] = {}
    for name, party in world.parties.items():
        if party.status != "flown":
            parties.setdefault(booking_of(name), []).append(name)
    return parties


@dataclass
class OpenProposals:
    """Those of a run that no person has answered."""

    plan: Plan
    references: Mapping[str, str]  # By pseudonym.
    remarks: Sequence[Remark]
    readings: Readings
    mark: Callable[[Remark], str]

    @cached_property
    def by_party(self) -> dict[str, list[Proposal]]:
        world = self.plan.world
        parties = {self.references.get(booking): names for booking, names in still_to_travel(world).items()}
        marks = {mark for update in self.plan.updates for each in update.recorded for mark in each.remarks}

        def has(booking: str, need: Category) -> bool:
            return _has(world.parties[parties[booking][0]].trip, need)

        def is_answered(booking: str, proposal: Proposal) -> bool:
            """What was said of a booking before it was split holds for its parts."""
            whole = booking.rpartition("/")[0]
            is_own = self.mark(Remark(booking, proposal.column, proposal.words)) in marks
            return is_own or bool(whole and is_answered(whole, proposal))

        found: dict[str, list[Proposal]] = {}
        for proposal in proposals_in(self.remarks, self.readings, world.rulebook, has):
            for party in () if marks and is_answered(proposal.booking, proposal) else parties[proposal.booking]:
                found.setdefault(party, []).append(proposal)
        return found

    @cached_property
    def in_words(self) -> dict[str, tuple[str, str]]:
        """The reason and the source of each party's exception."""
        return {party: (_reason(proposals), _source(proposals)) for party, proposals in self.by_party.items()}

    def concerns(self, placements: Iterable[Placement]) -> Iterator[Concern]:
        for placement in placements if self.by_party else ():
            trip = placement.party.trip
            for party in filter(self.by_party.__contains__, placement.parties):
                need = min((each.need for each in self.by_party[party]), key=self.plan.world.rulebook.rank)
                where = trip.start, trip.passengers
                yield Concern([party], placement, "remark", *where, *self.in_words[party], proposed=need)

    def figures(self) -> dict[str, Any]:
        """For the summary, which others may read, so it names nobody."""
        classes = {(booking_of(party), each.need) for party, proposals in self.by_party.items() for each in proposals}
        unseated = [each for each in self.plan.placements_of(self.by_party) if not each.way.is_seated]
        return {
            "read": len(self.remarks),
            "read_by_model": sum(map(self.readings.__contains__, self.remarks)),
            "open": len(set(map(booking_of, self.by_party))),
            "open_by_class": dict(sorted(Counter(need for _, need in classes).items())),
            "unseated": sum(each.passengers for each in unseated),
        }


def remarks_in_words(figures: Mapping[str, Any]) -> str:
    by_model, read = figures["read_by_model"], figures["read"]
    by = "keywords" if not by_model else "the model" if by_model == read else f"the model ({by_model:,}) and keywords"
    if not figures["open"]:
        return f"{read:,} read by {by}, and no need is open"
    return (
        f"{read:,} read by {by}. {count(figures['open'], 'booking')} may have a need that the plan does not count, "
        f"with {count(figures['unseated'], 'passenger')} unseated"
    )


def _has(trip: Trip, need: Category) -> bool:
    return trip.category == need or {"minor": trip.is_minor, "assistance": trip.is_assisted}.get(need, False)


def _reason(proposals: Sequence[Proposal]) -> str:
    """The command comes before the words, so that a program which looks for it cannot be led to one in a remark."""
    needs = listed(list(dict.fromkeys(each.need for each in proposals)))
    codes = ",".join(dict.fromkeys(each.code for each in proposals))
    words = " and ".join(dict.fromkeys(f'"{each.words}"' for each in proposals))
    return f"May have a need ({needs}) that the plan does not count until tarmac booking --needs {codes}: {words}"


def _source(proposals: Sequence[Proposal]) -> str:
    readers = {KEYWORDS: "keywords", MODEL: "a model"}
    return "; ".join(dict.fromkeys(f"Column {each.column}, read by {readers[each.read_by]}" for each in proposals))
