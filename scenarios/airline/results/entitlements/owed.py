"""What each party is owed under the law that the rulebook names."""

from scenarios.airline.results.entitlements import eu261, us
from scenarios.airline.results.entitlements.rebooked import NOT_ASSESSED, Entitlements, rebooked
from scenarios.airline.results.seating import Placement, Seating


class Owed:
    def __init__(self, seating: Seating) -> None:
        self.seating, self._is_eu = seating, seating.world.rulebook.entitlements == "eu261"
        self.columns: tuple[str, ...] = eu261.COLUMNS if self._is_eu else us.COLUMNS
        self._by_facts: dict[object, Entitlements] = {}
        self._by_placement: dict[Placement, Entitlements] = {}

    def of(self, placement: Placement) -> Entitlements:
        if (found := self._by_placement.get(placement)) is not None:
            return found
        (first, seen), party = placement.original, placement.party
        if first.cause == "requested":
            why = "Not assessed: its flights worked when a person took it off them, so its rights turn on who asked."
            return Entitlements((NOT_ASSESSED,) * len(self.columns), why)
        key = (
            *(placement.way, first.cabins or first.trip.cabin, first.kept, seen),
            *(first.oversold_flight or party.oversold_flight, first.is_volunteer or party.is_volunteer),
            *(party.trip.is_assisted, party.trip.is_minor, not placement.rooms),
        )
        if (found := self._by_facts.get(key)) is None:
            change = rebooked(placement, self.seating)
            found = eu261.entitlements(change, self.seating.world.terms) if self._is_eu else us.entitlements(change)
        self._by_facts[key] = self._by_placement[placement] = found
        return found
