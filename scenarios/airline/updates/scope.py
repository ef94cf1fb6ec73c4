"""Which bookings and parties a change can touch. The rest of the case is not read, and the rest of the plan stands."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from scenarios.airline.domain.case import Booking, Case, Flight, Seat
from scenarios.airline.domain.parties import Party, booking_of
from scenarios.airline.ledger import names
from scenarios.airline.ledger.facts import with_seats
from scenarios.airline.ledger.world import AirlineWorld
from scenarios.airline.updates.families import NOTHING_SAID, Family, Said, family_of
from scenarios.airline.updates.revision import changed_flights
from scenarios.airline.updates.stored_case import StoredCase, flights_of
from society.ledger.holdings import Holdings

Pseudonyms = Callable[[Iterable[str]], dict[str, str]]


class Excerpt(NamedTuple):
    """The case, with only the bookings in scope. They are under pseudonyms, in the order of their references."""

    case: Case  # Its free seats include those that other bookings have given up.
    said: Mapping[str, Said]
    followed: Collection[str]  # Those bookings, and those that they have replaced or that have left the case.
    references: Mapping[str, str]


class Scope:
    def __init__(
        self,
        world: AirlineWorld,
        holdings: Holdings,
        stored: StoredCase,
        pseudonyms: Pseudonyms,
        flights: Iterable[str] = (),
        families: Iterable[str] = (),
        *,
        is_whole: bool = False,
    ) -> None:
        """Of what has changed in `stored`, and of these flights and families."""
        self._world, self._holdings, self._stored, self._pseudonyms = world, holdings, stored, pseudonyms
        self._trips: dict[str, list[str]] = defaultdict(list)  # By booking, other than its first.
        for party in [party for party in world.parties if "." in party]:
            self._trips[booking_of(party)].append(party)
        if is_whole or self._changes_everything():
            self._families, self._listed = set(stored.families.all()), stored.flights.all()
            self.flights = set(world.flights) | self._listed.keys()
            self._followed, self._given_up = set(map(booking_of, world.parties)), Counter[Seat]()
            self.parties = dict(world.parties)
        else:
            self._spread({*flights, *changed_flights(stored), *self._always()}, {*families, *stored.families.before})
            self._listed = stored.flights.get(self.flights)
            self._gather()

    def _changes_everything(self) -> bool:
        old, new = self._stored.heading_before, self._stored.heading
        if old is None or old.columns != new.columns or new.settings.terms.now < old.settings.terms.now:
            return True
        # Crews and gates serve extras, and hotels those who have rooms, and both are always in scope.
        was, terms = old.settings, replace(new.settings.terms, now=old.settings.terms.now)
        return (was.terms, was.rulebook, was.network) != (terms, new.settings.rulebook, new.settings.network)

    def _always(self) -> Iterator[str]:
        """The extras, and the flights that have left, or for which a transfer has, since the run's `now`."""
        world, now = self._world, self._stored.heading.settings.terms.now
        yield from world.extras
        if now > world.terms.now:
            reach = max((n for links in world.facts.network.ground.values() for n in links.values()), default=0)
            yield from (each.id for each in world.flights.values() if world.terms.now <= each.departs < now + reach)

    def _spread(self, flights: set[str], families: set[str]) -> None:
        """Everyone on these flights. Whether one booking stays on an oversold flight decides for others on it."""
        world, stored = self._world, self._stored
        self.flights, self._families = set[str](), set[str]()
        has_time_passed, held = stored.heading.settings.terms.now > world.terms.now, self._holdings.held
        # The start of a journey that is all by ground is fixed when it is first followed.
        parties = [
            p for p in self._holdings.holders(names.BY_GROUND) if has_time_passed or not world.is_promised(held[p])
        ]
        while flights or families or parties:
            self.flights |= flights
            parties += self._travellers(flights)
            families |= {family for listed in stored.flights.get(flights).values() for family in listed.families}
            families |= {family_of(each.reference) for each in stored.roster.get(map(booking_of, parties)).values()}
            families -= self._families
            self._families |= families
            booked = stored.flights.get(self._booked_by(families) - self.flights)
            flights = {name for name, listed in booked.items() if min(listed.flight.free) < 0}
            families, parties = set(), []

    def _travellers(self, flights: Collection[str]) -> Iterator[str]:
        """The parties that are planned on the flights, or that the plan took on them."""
        world = self._world
        yield from (party for flight in flights for party in world.aboard(flight, self._holdings))
        if left := {
            name for name in flights if name in world.flights and world.flights[name].has_left(world.terms.now)
        }:
            for cohort in (each for each in world.facts.cohorts if each.party.flown or each.party.status == "flown"):
                if not left.isdisjoint(dict(cohort.party.flown + (cohort.party.fixed or ()))):
                    yield from cohort.members

    def _booked_by(self, families: Collection[str]) -> set[str]:
        before, today = self._stored.families.before, self._stored.families.get(families)
        return {
            flight for name in families for each in (before.get(name), today.get(name)) for flight in flights_of(each)
        }

    def _gather(self) -> None:
        """The parties of the bookings in scope, and those who may have to give way to them."""
        world, holdings, before = self._world, self._holdings, self._stored.families.before
        today = self._stored.families.get(self._families)
        old = [family for name in self._families if (family := before[name] if name in before else today.get(name))]
        bookings, said, _ = self._under_pseudonyms(old)
        self._followed = {booking.id for booking in bookings}
        followed = [party for booking in self._followed for party in self._parties_of(booking)]
        self._given_up = given_up(bookings, {party: world.parties[party] for party in followed}, said)

        planned = (world.journey(party, holdings.held[party]) for party in followed if party in holdings.held)
        flights = self._booked_by(self._families) | {flight for journey in planned for flight, _ in journey or ()}
        rooms = (resource for resource in world.capacity if resource.startswith("rooms:")) if world.hotels else ()
        joining = followed + [names.room_of(holdings.held[each])[0] for r in rooms for each in holdings.holders(r)]
        gathered, seen = set[str](), set[str]()
        while joining or flights:
            joining += (party for flight in flights for party in world.aboard(flight, holdings))
            seen |= flights
            new = {p: world.parties[p] for each in joining if each not in gathered for p in self._parties_of(each)}
            gathered.update(new)
            # A late party that loses its journey takes its own seats back.
            joining, flights = [], {flight for party in new.values() for flight, _ in party.trip.own} - seen
        self.parties = {name: party for name, party in world.parties.items() if name in gathered}

    def _parties_of(self, party: str) -> list[str]:
        booking = booking_of(party)
        return [booking] * (booking in self._world.parties) + self._trips.get(booking, [])

    def _under_pseudonyms(self, families: Collection[Family]) -> tuple[list[Booking], dict[str, Said], dict[str, str]]:
        bookings = sorted((each for family in families for each in family.bookings()), key=lambda each: each.id)
        pseudonyms = self._pseudonyms(each.id for each in bookings)
        said = {
            pseudonyms[name]: each for family in families for name, each in family.said.items() if name in pseudonyms
        }
        renamed = [replace(each, id=pseudonyms[each.id]) for each in bookings]
        return renamed, said, {pseudonym: reference for reference, pseudonym in pseudonyms.items()}

    def excerpt(self) -> Excerpt:
        """As the stored case now stands."""
        bookings, said, references = self._under_pseudonyms(self._stored.families.get(self._families).values())
        self._followed |= references.keys()
        case = replace(self._stored.heading.settings, flights=tuple(self._flights()), bookings=tuple(bookings))
        return Excerpt(case, said, self._followed, references)

    def _flights(self) -> Iterator[Flight]:
        world, now = self._world, self._stored.heading.settings.terms.now
        for flight in with_seats(world.flights.values(), {seat: -count for seat, count in self._given_up.items()}):
            if flight.id not in self.flights:
                yield flight
            elif flight.id in self._listed:
                yield self._listed[flight.id].flight
            else:  # It is no longer listed. So it has left, or else it will not fly.
                yield world.flights[flight.id] if flight.departs < now else replace(flight, status="cancelled")
        new = (listed.flight for name, listed in self._listed.items() if name not in world.flights)
        yield from sorted(new, key=lambda flight: (flight.departs, flight.id))

    def unlisted(self) -> list[str]:
        return sorted(self.flights - self._listed.keys())


def given_up(bookings: Iterable[Booking], parties: Mapping[str, Party], said: Mapping[str, Said]) -> Counter[Seat]:
    """The booked seats that are free for others: those of parties that travel otherwise, or not at all."""
    left: dict[str, set[str]] = defaultdict(set)
    for name, party in parties.items():
        if not party.is_as_booked:
            left[booking_of(name)].update(party.booked[party.kept :])
    seats: Counter[Seat] = Counter()
    for booking in bookings:
        ended = (flight for each in said.get(booking.id, NOTHING_SAID).ended for flight in each.given_up)
        if flights := left[booking.id].union(ended):
            for seat in zip(booking.flights, booking.cabins, strict=True):
                seats[seat] += booking.passengers * (seat[0] in flights)
    return seats
