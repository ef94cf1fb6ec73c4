"""What a person is shown in order to decide: the journeys open to a party, and what is at stake in a ruling."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Offer:
    """A journey, as it would be for one party. Where there is none, a party is unseated."""

    flights: str  # As `override` takes them: with spaces between, or `ground`.
    cabins: str
    departure: str
    arrival: str
    delay_minutes: int
    nights: int
    misses_deadline: bool
    text: str


@dataclass(frozen=True)
class Traveller:
    booking: str
    trip: int
    passengers: int
    category: str  # Its class.


@dataclass(frozen=True)
class Moved(Traveller):
    before: Offer | None
    after: Offer | None
    is_worse_off: bool


@dataclass(frozen=True)
class Choice(Offer):
    rank: int
    is_current: bool
    moves: list[Moved]  # Everyone else whose journey changes if a person overrides to this.


@dataclass(frozen=True)
class Options(Traveller):
    current: Offer | None
    options: list[Choice]  # The best for this party first.
    unlisted: int
    # Whether each was played through to the end. If not, `moves` has those who lose their seats, not yet replanned.
    is_rehearsed: bool


@dataclass(frozen=True)
class Side(Traveller):
    role: str  # favoured, passed over or affected
    if_approved: Offer | None
    if_rejected: Offer | None


@dataclass(frozen=True)
class WaitingRuling:
    id: str
    exceptions: list[str]
    sources: list[str]
    sides: list[Side]
    if_approved: str
    if_rejected: str
    # Whether each verdict was played through to the end. If not, a side has what the verdict itself leaves it.
    is_rehearsed: bool


def offer_in_words(offer: Offer | None) -> str:
    return offer.text if offer else "no seat"
