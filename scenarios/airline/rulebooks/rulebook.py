"""A rulebook: the order of classes, the costs, the adjustable hard rules, and the passages that rulings cite."""

import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Annotated, Any, Final, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

Protected = Literal["medical", "minor", "assistance", "connection"]
Category = Literal[Protected, "general"]
BUILT_IN = ("us", "eu261")

VULNERABLE: tuple[Category, ...] = ("medical", "minor", "assistance")
STRANDED = "vulnerable_stranded"
FORBIDDEN: Final = "forbidden"
MOST_ADDED = 20  # To a weight, by a cabin or by all of a party's codes.
CITED_RULES = (
    *("capacity", "whole-party", "route", "timing", "minor", "assistance", "extra", "crew-report", "crew-duty"),
    *("gate", "rooms", "decided", "tie-break", "late-trip", "earlier-trip", "skipped-stay"),
)

Cost = Annotated[int, Meta(ge=0, le=10_000)]
Factor = Annotated[int, Meta(ge=0, le=10)]
Weight = Annotated[int, Meta(ge=1, le=20)]
Addition = Annotated[int, Meta(ge=-MOST_ADDED, le=MOST_ADDED)]
Code = Annotated[str, Meta(pattern=r"^[A-Z][A-Z0-9]{1,15}$")]
Minutes = Annotated[int, Meta(ge=0, le=24 * 60)]
ClockTime = Annotated[str, Meta(pattern=r"^([01]\d|2[0-3]):[0-5]\d$")]


@cache
def minute_of_day(time: str) -> int:
    return 60 * int(time[:2]) + int(time[3:])


class Section(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Costs(Section, frozen=True):
    """Inconvenience for each passenger, in minutes, on top of the minutes late."""

    per_leg: Cost
    per_downgrade: Cost | Literal["forbidden"]
    per_upgrade: Cost | Literal["forbidden"]
    per_ground_transfer: Cost
    per_night: Cost
    per_minute_early: Factor
    per_minute_unseated: Factor


class Weights(Section, frozen=True):
    """What a passenger's inconvenience is multiplied by."""

    vulnerable: Weight
    by_tier: Annotated[tuple[Weight, ...], Meta(min_length=1)]  # From tier 0. Higher tiers have the last.
    # Both are added to either of the above.
    by_cabin: dict[Literal["F", "J", "W", "Y"], Addition] = {}
    by_code: dict[Code, Addition] = {}


class Codes(Section, frozen=True):
    """A carrier's own codes for each class. One that is listed here loses the class that IATA's list gives it."""

    medical: tuple[Code, ...] = ()
    minor: tuple[Code, ...] = ()
    assistance: tuple[Code, ...] = ()
    general: tuple[Code, ...] = ()


class Trips(Section, frozen=True):
    airport_change_minutes: Minutes  # Between two booked flights, where ground.csv has no row.
    beside_km: Annotated[int, Meta(ge=0, le=1000)]
    worth_moving_minutes: Annotated[int, Meta(ge=1, le=24 * 60)]  # What a late trip must gain by a new journey.
    promises_improve: bool  # Whether a planned journey, too, is exchanged for one that is worth moving to.
    skipped_stay_minutes: Minutes  # A person is told when a new journey skips a longer booked stay.


class Nights(Section, frozen=True):
    at: ClockTime
    least_wait_minutes: Minutes
    passengers_per_room: Annotated[int, Meta(ge=1, le=10)]
    rooms_by_night: bool  # If false, a party gets one night's rooms, however long it waits.
    counts_stranded: bool  # Whether `vulnerable_stranded` is a measure.


class Minors(Section, frozen=True):
    nonstop_only: bool
    earliest_departure: ClockTime
    latest_departure: ClockTime

    def may_leave_at(self, minute: int) -> bool:
        return minute_of_day(self.earliest_departure) <= minute <= minute_of_day(self.latest_departure)


class Assistance(Section, frozen=True):
    extra_connection_minutes: Annotated[int, Meta(ge=0, le=600)]
    no_added_stops: bool
    stops_always_allowed: Annotated[int, Meta(ge=0, le=8)]


class DutyBand(Section, frozen=True):
    """The flight duty period of a crew that reports from this time until the next band's."""

    reports_from: ClockTime
    minutes: Annotated[tuple[Minutes, ...], Meta(min_length=1)]  # For 1 segment, 2, and so on. More have the last.


class Extras(Section, frozen=True):
    briefing_minutes: Minutes
    gate_turn_minutes: Annotated[int, Meta(ge=1, le=24 * 60)]
    not_acclimated_minutes: Minutes  # Taken off the duty period.
    duty_periods: Annotated[tuple[DutyBand, ...], Meta(min_length=1)]


class Passage(Section, frozen=True):
    authority: Literal["law", "policy"]
    source: str
    text: str


class Contention(Section, frozen=True):
    """Two classes between which no rule settles a seat, so a person must look when `favoured` gets it."""

    favoured: Protected
    over: Protected
    kind: Literal["conflict", "silence"]
    passage: str


class Rulebook(Section, frozen=True):
    name: str
    entitlements: Literal["us", "eu261"]
    class_order: tuple[Protected, ...]
    costs: Costs
    weights: Weights
    trips: Trips
    nights: Nights
    minors: Minors
    assistance: Assistance
    extras: Extras
    contentions: tuple[Contention, ...]
    passages: dict[str, Passage]
    codes: Codes = Codes()

    @property
    def measures(self) -> tuple[str, ...]:
        """What plans compare on, in order. `moved` counts passengers taken off a journey already promised."""
        protective = [f"{category}_failed" for category in self.class_order]
        if self.nights.counts_stranded:
            protective.insert(1 + max(map(self.rank, VULNERABLE)), STRANDED)
        return (*protective, "moved", "unseated", "inconvenience")

    @property
    def cited_passages(self) -> set[str]:
        """Those that a ruling or an exception may cite."""
        cabins = ["cabin"] if FORBIDDEN in (self.costs.per_downgrade, self.costs.per_upgrade) else []
        return {*CITED_RULES, *cabins, *self.measures, *(contention.passage for contention in self.contentions)}

    def decides_as(self, other: "Rulebook") -> bool:
        """Whether the two differ in nothing but the words of their passages."""
        return self.passages.keys() == other.passages.keys() and replace(other, passages=self.passages) == self

    def weight(self, category: Category, tier: int, cabin: str, codes: Iterable[str] = ()) -> int:
        weights, by_tier = self.weights, self.weights.by_tier
        weight = weights.vulnerable if category in VULNERABLE else by_tier[min(max(tier, 0), len(by_tier) - 1)]
        if weights.by_cabin or weights.by_code:
            weight += min(MOST_ADDED, sum([weights.by_code.get(code, 0) for code in codes]))
            weight += sum([added for booked, added in weights.by_cabin.items() if booked == cabin])
        return max(1, weight)

    def rank(self, category: Category) -> int:
        return len(self.class_order) if category == "general" else self.class_order.index(category)


def compose(table: dict[str, Any]) -> Rulebook:
    """The rulebook that a TOML table describes, on top of the built-in one that it `extends`, or else of `us`."""
    return msgspec.convert(merge(msgspec.to_builtins(built_in(table.get("extends", "us"))), table), Rulebook)


def merge(base: dict[str, Any], table: dict[str, Any]) -> dict[str, Any]:
    """Sections merge key by key, and anything else is replaced."""
    merged = dict(base)
    for key, value in table.items():
        if key != "extends":
            is_section = isinstance(value, dict) and isinstance(merged.get(key), dict)
            merged[key] = merged[key] | value if is_section else value
    return merged


def packaged(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / f"{name}.toml").read_text("utf-8"))


@cache
def built_in(name: str) -> Rulebook:
    table = packaged(name)
    return compose(table) if "extends" in table else msgspec.convert(table, Rulebook)
