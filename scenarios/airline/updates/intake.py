"""From what was sent to an open run to the amendment that its log takes, and the stored case that goes with it."""

from collections.abc import Iterable

import msgspec
from msgspec import Raw
from msgspec.structs import replace

from scenarios.airline.domain.case import CABINS, Journey
from scenarios.airline.domain.clock import wall_time
from scenarios.airline.domain.parties import Party, booking_of, party_name, trip_number
from scenarios.airline.domain.wording import count, listed, trip_name
from scenarios.airline.files.remarks import remarks_in
from scenarios.airline.ledger import names
from scenarios.airline.ledger.facts import Recorded, Update, cohorts_of
from scenarios.airline.ledger.world import AirlineWorld
from scenarios.airline.updates import revision, typed
from scenarios.airline.updates.booking_words import OneBooking
from scenarios.airline.updates.families import NOTHING_SAID, Said, family_of, part_of
from scenarios.airline.updates.flight_edits import edited
from scenarios.airline.updates.news import BookingWord, ChangedRows, FlightWord, News, Order, WholeCase
from scenarios.airline.updates.override import Override, is_in_force, override
from scenarios.airline.updates.part import Part
from scenarios.airline.updates.reconcile import reconcile
from scenarios.airline.updates.scope import Pseudonyms, Scope
from scenarios.airline.updates.still_standing import changes_between
from scenarios.airline.updates.stored_case import NO_CASE, Known, StoredCase, digest_of
from society.errors import BadInput
from society.ledger.holdings import Holdings
from society.log.canonical import digest
from society.negotiation.entries import Amendment
from society.scenario.procedure import Request


class Intake:
    """It works on one piece of news, and raises BadInput to refuse it."""

    def __init__(self, world: AirlineWorld, holdings: Holdings, stored: StoredCase, pseudonyms: Pseudonyms) -> None:
        self._world, self._holdings, self._stored, self._pseudonyms = world, holdings, stored, pseudonyms
        self._told: list[str] = []
        self._recorded: list[Recorded] = []
        self._pins: list[str] = []  # Those that are made afresh.
        self._named: list[str] = []  # The bookings that it is about.
        self._is_forced = False
        self._is_news = False  # Even if neither the case nor the plan changes.

    def amendment(self, news: News, request: Request, round_number: int) -> Amendment | None:
        """None if the run knows it all already."""
        word, stored = news.word, self._stored
        self._is_forced = news.is_forced
        if not stored.exists and not isinstance(word, WholeCase):
            self._adopt(news.base)
        if isinstance(word, WholeCase):
            if not self._take_snapshot(word):
                return None
            self._follow()
            self._check_none_is_missing(may_remove=word.may_remove or news.is_forced)
        elif isinstance(word, ChangedRows):
            revision.take_rows(stored, word)
            self._follow()
            self._check_none_is_missing(may_remove=word.may_remove or news.is_forced)
        elif isinstance(word, FlightWord):
            self._take_flight(word)
        elif isinstance(word, BookingWord):
            self._take_booking(word, digest([word, request.by, request.reason]))
        else:
            self._take_order(word)
        if not (self._is_news or self._recorded or stored.has_changed):
            return None
        amendment = self._as_logged(request, round_number)
        self._keep([*news.named, *self._named])
        return amendment

    def standing(self, booking: str, trip: int | None) -> tuple[str, Party, Journey | None]:
        """Of any booking in the case, as `OneBooking.standing` gives it. It saves nothing."""
        return self._one_booking(typed.booking_named(booking, self._stored), "").standing(trip)

    def _adopt(self, base: WholeCase | None) -> None:
        """For a run that an earlier release opened: the folder that it last took in, if that is what the run knows."""
        if base is None or base.case.terms.now != self._world.terms.now:
            raise BadInput(NO_CASE)
        revision.take_snapshot(self._stored, base, self._world)
        self._follow()
        world, part = self._world, self._part
        # Newer rules may displace more parties, whose seats then come free.
        freed = {f for name, party in part.parties.items() if party != world.parties.get(name) for f in party.booked}
        for flight in part.world.flights.values():
            old = world.flights.get(flight.id)
            is_excused = old and (flight.id in freed or flight.has_left(world.terms.now))
            if (replace(flight, free=old.free) if old and is_excused else flight) != old:
                raise BadInput(NO_CASE)
        if world.parties.keys() - part.parties.keys():
            raise BadInput(NO_CASE)

    def _take_snapshot(self, sent: WholeCase) -> bool:
        stored, now, identity = self._stored, sent.case.terms.now, digest_of(sent)
        seen = stored.taken_as(identity)
        if seen == "update" and now < self._world.terms.now and not self._is_forced:
            return False
        self._told = revision.take_snapshot(stored, sent, self._world)
        if now == self._world.terms.now and not self._is_forced:
            revision.refuse_if_stale(stored, self._world, was_seen=bool(seen))
        self._is_news = seen != "update"
        stored.note_taken(identity, "update")
        return True

    def _take_flight(self, word: FlightWord) -> None:
        name = typed.flight_named(word.flight, self._world)
        if (listed_now := self._stored.flights.get([name]).get(name)) is None:
            raise BadInput(f"The last snapshot did not list {name}. Send its row with `tarmac update --partial`.")
        now = self._set_clock(word.now, listed_now.flight.origin)
        self._stored.flights.put({name: edited(listed_now, word, self._world, now)})
        self._follow()

    def _take_booking(self, word: BookingWord, command: str) -> None:
        reference = typed.booking_named(word.booking, self._stored)
        if word.split and self._said_of(reference).parts == word.split:
            return self._follow()
        one = self._one_booking(reference, word.now)
        one.take(word, command, self._pseudonyms, self._marks(reference) if word.needs else ())
        self._recorded = one.recorded
        self._pins = [each.party for each in one.recorded if each.what == "accepted"]
        if one.recorded:
            self._settle(one)
        return None

    def _marks(self, reference: str) -> tuple[str, ...]:
        family, heading = self._stored.families.get([family_of(reference)])[family_of(reference)], self._stored.heading
        remarks = remarks_in([reference], family.notes_on, heading.columns, heading.remarks)
        return tuple(sorted({each.mark(self._pseudonyms) for each in remarks}))

    def _take_order(self, order: Order) -> None:
        order = replace(order, flights=tuple(typed.flight_named(flight, self._world) for flight in order.flights))
        one = self._one_booking(typed.booking_named(order.booking, self._stored), order.now, order.flights)
        booking, part = booking_of(next(iter(one.trips))), self._part
        wanted = Override(booking, order.flights, order.cabins, order.trip)
        if one.is_booked_as(order) or is_in_force(part.world, part.holdings(), wanted):
            return
        party = one.release_for(order)
        part.pinned.add(party)  # So that it keeps what it has until it has the new journey.
        self._settle(one, staying=[party])
        holdings = part.holdings()
        update, allocation, _ = override(part.world, holdings, replace(wanted, trip=trip_number(party)))
        holdings.pinned -= {party}
        holdings.apply(allocation)
        part.held = {claim.subject: claim for claim in holdings.in_order(holdings.held.values())}
        part.lost |= update.lost
        part.lost.pop(party, None)
        self._pins, self._is_news = [party], True

    def _one_booking(self, reference: str, now: str, flights: Iterable[str] = ()) -> OneBooking:
        family = self._stored.families.get([family_of(reference)])[family_of(reference)]
        if (row := next((each for each in family.bookings() if each.id == reference), None)) is None:
            parts = [each.id for each in family.bookings() if each.id.startswith(f"{reference}/")]
            fate = f"was split. Name one of {listed(parts)}" if parts else "is no longer in the case"
            raise BadInput(f"{reference} {fate}.")
        booking, world = self._pseudonyms([reference])[reference], self._world
        parties = (world.parties.get(party_name(booking, number)) for number in range(1, len(row.flights) + 1))
        starts = [party.trip.start for party in parties if party and party.status != "flown"]
        starts += [
            leg.origin for leg in map(world.flights.get, row.flights) if leg and not leg.has_left(world.terms.now)
        ]
        self._set_clock(
            now, starts[0] if starts else self._stored.flights.get(row.flights)[row.flights[-1]].flight.origin
        )
        self._follow(flights, [family_of(reference)])
        trips = {party_name(booking, trip.number): trip for trip in self._progress.trips_of(self._excerpt, booking)}
        return OneBooking(self._part, self._progress, reference, trips, self._said_of(reference))

    def _settle(self, one: OneBooking, staying: Iterable[str] = ()) -> None:
        """Follows the parties again, after what was said of one booking."""
        self._named.append(reference := one.reference)
        if (family := self._stored.families.get([family_of(reference)])[family_of(reference)]) and one.said.parts:
            parts = [part_of(reference, number) for number, _ in enumerate(one.said.parts, 1)]
            if taken := [row.id for row in family.rows if row.id in parts]:
                raise BadInput(f"The case has a booking {taken[0]} already, so {reference} cannot be split.")
            for part in parts:
                self._say(part, replace(one.said, parts=(), last_decline=""))
        self._say(reference, one.said)
        self._part.refresh()
        self._reconcile(staying)

    def _set_clock(self, text: str, airport: str) -> int:
        heading = self._stored.heading
        if text:
            terms = replace(heading.settings.terms, now=typed.moment("--now", text, self._world, airport))
            self._stored.heading = replace(heading, settings=replace(heading.settings, terms=terms))
        now = self._stored.heading.settings.terms.now
        if now < self._world.terms.now and not self._is_forced:
            clock = wall_time(self._world.terms.now, typed.offset_at(self._world, airport, self._world.terms.now))
            raise BadInput(f"--now is earlier than the run's clock, which is {clock} at {airport}. Leave it out.")
        return now

    def _follow(self, flights: Iterable[str] = (), families: Iterable[str] = ()) -> None:
        """Brings all that the changes to the stored case touch up to date."""
        world, holdings, now = self._world, self._holdings, self._stored.heading.settings.terms.now
        if now < world.terms.now and not self._is_forced:
            raise BadInput(
                "The snapshot's `now` is earlier than the run's. Send a newer one, or correct the run with --force."
            )
        self._scope = Scope(world, holdings, self._stored, self._pseudonyms, flights, families)
        for name in self._scope.unlisted():
            if world.flights[name].departs >= now and world.aboard(name, holdings):
                raise BadInput(
                    f"The plan has passengers on {name}, which the snapshot does not list. "
                    "Add it, with the status `cancelled` if it will not fly."
                )
        self._part = Part.of(world, holdings, self._scope.parties)
        self._held_before = dict(self._part.held)
        self._reconcile()
        for booking in {booking_of(party) for party in self._part.lost} & self._progress.said.keys():
            reference = self._excerpt.references[booking]  # It has a new journey to decline.
            self._say(reference, replace(self._said_of(reference), last_decline=""))

    def _reconcile(self, staying: Iterable[str] = ()) -> None:
        self._excerpt = self._scope.excerpt()
        self._progress = reconcile(self._part, self._excerpt, is_forced=self._is_forced, staying=set(staying))
        for booking, said in self._progress.said.items():
            self._say(self._excerpt.references[booking], said)

    def _said_of(self, reference: str) -> Said:
        return self._stored.families.get([family_of(reference)])[family_of(reference)].said.get(reference, NOTHING_SAID)

    def _say(self, reference: str, said: Said) -> None:
        (name, family), *_ = self._stored.families.get([family_of(reference)]).items()
        self._stored.families.put({name: family.with_said(reference, said)})

    def _check_none_is_missing(self, *, may_remove: bool) -> None:
        """A file that was cut off would otherwise drop passengers, and give their seats away."""
        world, flights, now = self._world, self._part.world.flights, self._part.world.terms.now
        missing = []
        for name in self._scope.parties.keys() - self._part.parties.keys() - self._progress.ended.keys():
            legs = world.itinerary(name, self._holdings.held.get(name)).legs
            if world.parties[name].status != "flown" and not (legs and flights[legs[-1].id].has_left(now)):
                missing.append(name)
        if missing and not may_remove:
            roster = self._stored.roster.get(map(booking_of, missing))
            references = {booking: known.reference for booking, known in roster.items()}
            trips = sorted(trip_name(references.get(booking_of(n), booking_of(n)), trip_number(n)) for n in missing)
            raise BadInput(
                f"The snapshot lacks {count(len(missing), 'displaced trip')} with travel still to come: "
                f"{listed(trips, 20)}. It may be cut off. Send it whole, or add --allow-removals if that is meant."
            )

    def _as_logged(self, request: Request, round_number: int) -> Amendment:
        world, part, facts = self._world, self._part, self._part.world.facts
        tables = {name: getattr(facts, name) for name in ("terms", "rulebook", "network", "crews", "gates", "hotels")}
        places = {booking: place for place, booking in enumerate(self._excerpt.references)}
        changed = [name for name, party in part.parties.items() if party != world.parties.get(name)]
        changed.sort(key=lambda name: (places.get(booking_of(name), -1), trip_number(name)))
        update = Update(
            **{name: table for name, table in tables.items() if table != getattr(world.facts, name) or name == "terms"},
            flights=tuple(flight for flight in facts.flights if flight != world.flights.get(flight.id)),
            cohorts=cohorts_of({name: part.parties[name] for name in changed}),
            gone=tuple(sorted(self._scope.parties.keys() - part.parties.keys())),
            used_rooms=part.used_rooms,
            lost=part.lost,
            recorded=tuple(self._recorded),
            news=(*revision.told(self._stored), *self._told),
        )
        pins = tuple(dict.fromkeys([*self._pins, *sorted(part.pinned & part.held.keys() - self._holdings.pinned)]))
        change, allocation = Raw(msgspec.json.encode(update)), changes_between(self._held_before, part.held)
        bars = self._bars(pins, is_override=request.kind == "override")
        return Amendment(round_number, request.by, request.reason, change, allocation, pins, bars)

    def _bars(self, pins: tuple[str, ...], *, is_override: bool) -> dict[str, tuple[str, ...]]:
        """Those of declined flights, and those that a pin or a split would lift. Only an override lifts a verdict's."""
        barred = self._holdings.barred
        wanted = {party: set(barred.get(party, ())) for party in pins if not (is_override and party in self._pins)}
        wanted |= {party: set(barred.get(each.party, ())) for each in self._recorded for party in each.into}
        for booking, said in self._progress.said.items():
            for number, flights in said.declined.items():
                seats = {
                    names.seat(flight, cabin) if flight else names.BY_GROUND for flight in flights for cabin in CABINS
                }
                wanted.setdefault(party_name(booking, number), set()).update(seats)
        new = {
            party: seats if party in pins else seats.difference(barred.get(party, ()))
            for party, seats in wanted.items()
        }
        return {party: tuple(sorted(seats)) for party, seats in new.items() if seats}

    def _keep(self, named: Iterable[str]) -> None:
        stored, references = self._stored, self._excerpt.references
        in_log = {
            booking_of(name)
            for name in (*self._part.parties, *(p for each in self._recorded for p in (each.party, *each.into)))
        }
        known = {
            booking: references[booking] for booking in in_log | self._progress.said.keys() if booking in references
        }
        known |= {booking: references[booking] for booking in stored.roster.get(references)}
        known |= {pseudonym: reference for reference, pseudonym in self._pseudonyms(named).items()}
        families = stored.families.get(map(family_of, known.values()))
        notes = {each: family.notes_on(each) for each in known.values() if (family := families.get(family_of(each)))}
        stored.roster.put(
            {booking: Known(each, notes[each]) for booking, each in sorted(known.items()) if each in notes}
        )
        stored.heading = replace(stored.heading, untouched="")
        stored.save()
