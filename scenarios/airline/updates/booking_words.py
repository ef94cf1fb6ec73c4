"""What a passenger or an agent says of one booking, and what that does to its parties."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from scenarios.airline.domain.booked_trips import BookedTrip
from scenarios.airline.domain.case import Journey
from scenarios.airline.domain.clock import evening_of, wall_time
from scenarios.airline.domain.parties import Party, booking_of, party_name, trip_number
from scenarios.airline.domain.wording import listed
from scenarios.airline.files.needs import parse_needs
from scenarios.airline.ledger import names
from scenarios.airline.ledger.facts import Recorded
from scenarios.airline.updates import typed
from scenarios.airline.updates.families import NEEDS, Ended, Said, part_of
from scenarios.airline.updates.news import BookingWord, Order
from scenarios.airline.updates.part import Part
from scenarios.airline.updates.party_progress import PartyProgress
from scenarios.airline.updates.rooms import give_room
from scenarios.airline.updates.scope import Pseudonyms
from society.errors import BadInput


@dataclass
class OneBooking:
    """Each method edits `part` and `said`, and adds nothing to `recorded` if the run knows it already."""

    part: Part
    progress: PartyProgress
    reference: str
    trips: dict[str, BookedTrip]  # By party.
    said: Said
    recorded: list[Recorded] = field(default_factory=list)

    def take(self, word: BookingWord, command: str, pseudonyms: Pseudonyms, remarks: tuple[str, ...] = ()) -> None:
        """`command` is a digest of the word, with who gave it and why. `remarks` are the marks of the booking's."""
        alone = sum(map(bool, (word.accept, word.refund, word.handled, word.split, word.room)))
        if alone + bool(word.decline or word.ready or word.at or word.needs) != 1:
            raise BadInput(
                "Give one of --accept, --refund, --handled, --split and --room, "
                "or any of --decline, --ready, --at and --needs."
            )
        if word.journey is not None and not (word.accept or word.decline):
            raise BadInput("--journey goes with --accept or --decline.")
        if word.refund or word.handled:
            self._end(word.trip, is_refund=word.refund)
        elif word.split:
            self._split(word.split, pseudonyms)
        elif word.accept:
            self._accept(word.trip, word.journey)
        elif word.room:
            self._room(word.trip, word.room)
        if word.needs:
            self._needs(word.needs, remarks)
        is_repeat = word.decline and word.journey is None and self.said.last_decline == command
        if word.decline and not is_repeat:
            self._decline(word.trip, word.journey)
        if word.at:
            self._at(self._meant(word.trip)[0], typed.airport_named("--at", word.at, self.part.world))
        if word.ready:
            self._ready(self._ahead(self._meant(word.trip))[0], word.ready)
        if self.recorded:
            self.said = replace(self.said, last_decline=command if word.decline else "")

    # Which trip is meant

    def _numbered(self, number: int | None) -> list[str]:
        parties = [name for name in self.trips if number in (None, trip_number(name))]
        if not parties:
            numbers = listed([str(trip_number(name)) for name in self.trips])
            raise BadInput(f"{self.reference} has no trip {number} that is still to come. Give --trip {numbers}.")
        return parties

    def _meant(self, number: int | None) -> list[str]:
        """The displaced trips that have yet to be flown, if there are any. Never one that has been ended."""
        parties = self._numbered(number)
        if not (going_on := [name for name in parties if name not in self.progress.ended]):
            what = self.progress.ended[parties[0]].what
            raise BadInput(f"{self.reference} is {what}. To bring it back, put it on flights with `tarmac override`.")
        return self._displaced(going_on) or going_on

    def _displaced(self, parties: list[str]) -> list[str]:
        return [name for name in parties if name in self.part.parties and not self._has_flown(name)]

    def _has_flown(self, name: str) -> bool:
        party, booked = self.part.parties.get(name), self.trips[name]
        return party.status == "flown" if party else booked.flown == len(booked.legs)

    def _ahead(self, parties: list[str]) -> list[str]:
        if ahead := [name for name in parties if not self._has_flown(name)]:
            return ahead
        raise BadInput(
            f"{self.reference} has already flown, by the run's clock. If not, say where it is with `booking --at`."
        )

    def _only(self, parties: list[str]) -> str:
        if len(parties) > 1:
            numbers = listed([str(trip_number(name)) for name in parties])
            raise BadInput(f"That could be meant for trips {numbers} of {self.reference}. Say which, with --trip.")
        return parties[0]

    def _is_planned(self, name: str) -> bool:
        """Whether the plan, and not its booking, says how it travels."""
        return name in self.part.parties and self.part.parties[name].status == "open"

    def _flights(self, name: str) -> tuple[str, ...] | None:
        """Those that it has yet to take. None if it is unseated."""
        if not self._is_planned(name):
            return self.trips[name].flights[self.trips[name].flown :]
        journey = self.part.world.journey(name, self.part.held.get(name))
        return None if journey is None else tuple(dict(journey))

    def _seated(self, number: int | None, journey: tuple[str, ...] | None) -> list[str]:
        offered = {name: self._flights(name) for name in self._ahead(self._meant(number))}
        if not (seated := {name: flights for name, flights in offered.items() if flights is not None}):
            raise BadInput(f"{self.reference} has no journey. `tarmac options` shows those that it could have.")
        if journey is not None and journey not in seated.values():
            has = listed([_in_words(flights) for flights in seated.values()])
            raise BadInput(f"{self.reference} is now on {has}, and not on {_in_words(journey)}. Ask it again.")
        return [name for name, flights in seated.items() if journey in (None, flights)]

    def _stands(self, name: str) -> Party:
        """The party as it is, or as it would be off its booked flights."""
        if self._is_planned(name):
            return self.part.parties[name]
        booked = self.trips[name]
        return self.progress.taken_off(booked, min(booked.flown, len(booked.legs) - 1))

    # What can be said

    def _accept(self, number: int | None, journey: tuple[str, ...] | None) -> None:
        for name in filter(self._is_planned, self._seated(number, journey)):
            flights = self._flights(name) or ()
            if name not in self.part.pinned or not set(flights) <= set(self.said.accepted.get(trip_number(name), "-")):
                self.part.pinned.add(name)
                self.said = replace(self.said, accepted=self.said.accepted | {trip_number(name): flights})
                self.recorded.append(Recorded(name, "accepted", f"accepted {_in_words(flights)}"))

    def _decline(self, number: int | None, journey: tuple[str, ...] | None) -> None:
        if journey is not None and any(set(journey or [""]) <= set(each) for each in self.said.declined.values()):
            return
        name = self._only(self._seated(number, journey))
        flights, before = self._flights(name) or (), self.said.declined.get(trip_number(name), ())
        self.said = replace(self.said, declined=self.said.declined | {trip_number(name): before + (flights or ("",))})
        self.recorded.append(Recorded(name, "declined", f"declined {_in_words(flights)}"))
        if not self._is_planned(name) or self.part.held[name].asks_the_same(self.part.world.fallbacks.get(name)):
            party = self._stands(name)
            self.part.parties[name] = replace(party, trip=replace(party.trip, own=()))
        self.part.lose(name, "")
        self.part.lost[name] = f"it declined {_in_words(flights)}"

    def _end(self, number: int | None, *, is_refund: bool) -> None:
        parties = self._numbered(number)
        ended = self.progress.ended
        if not is_refund:  # Whoever handles a booking elsewhere sees to its displaced trips.
            parties = [name for name in parties if name in ended or self._displaced([name])] or parties
        what, words = ("refunded", "was refunded") if is_refund else ("handled elsewhere", "was handled elsewhere")
        # A party that is unseated has gone nowhere, whatever its booked flights have done.
        ahead = [name for name in parties if name in ended] + [
            n for n in parties if n not in ended and not self._has_flown(n)
        ]
        for name in (name for name in ahead or self._ahead(parties) if name not in ended or ended[name].what != what):
            booked, party = self.trips[name], self.part.parties.get(name)
            unflown = booked.flights[party.kept if party else booked.flown :]
            given_up = unflown if is_refund or self._is_planned(name) else ended[name].given_up if name in ended else ()
            planned = (self._flights(name) or ()) * is_refund
            others = tuple(each for each in self.said.ended if each != ended.get(name))
            self.said = replace(
                self.said, ended=(*others, Ended(what, booked.number, booked.flights, given_up, planned))
            )
            seats = booked.seats[booked.flown :] if is_refund and not self._is_planned(name) else ()
            sizes = (booked.booking.passengers,) if seats else ()
            self.recorded.append(Recorded(name, "refunded" if is_refund else "handled", words, (), sizes, seats))
            self.part.lost[name] = f"it {words}"

    def _needs(self, codes: str, remarks: tuple[str, ...]) -> None:
        with typed.reading("--needs"):
            needs = parse_needs(codes, self.part.world.rulebook)
        name = self._meant(None)[0]
        booking, is_none = self.trips[name].booking, codes.strip().casefold() == "none"
        protects = any(getattr(needs, need) for need in NEEDS)
        if not (protects or needs.codes or is_none):
            raise BadInput(f"--needs: {codes!r} gives no priority. Give a code such as MEDA, UMNR or WCHR, or `none`.")
        changed = booking if is_none else needs
        # A code that only weighs, such as one for staff, is no answer to a remark.
        answered = tuple(each for each in remarks if (protects or is_none) and each not in self.said.remarks)
        said = replace(
            self.said,
            needs=self.said.needs | {need: not is_none for need in NEEDS if getattr(changed, need)},
            codes=self.said.codes | dict.fromkeys(changed.codes, not is_none),
            remarks=self.said.remarks + answered,
        )
        if said != self.said:
            self.said = said
            words = "has no special needs" if is_none else "has a new need"
            self.recorded.append(Recorded(name, "needs", words, remarks=answered))

    def _ready(self, name: str, text: str) -> None:
        world, trip = self.part.world, self._stands(name).trip
        ready = max(typed.moment("--ready", text, world, trip.start), world.terms.now)
        if self.said.ready.get(trip_number(name)) == (trip.start, ready):
            return
        self.said = replace(self.said, ready=self.said.ready | {trip_number(name): (trip.start, ready)})
        when = wall_time(ready, typed.offset_at(world, trip.start, ready))
        self.recorded.append(Recorded(name, "ready", f"is ready at {trip.start} from {when}"))
        legs = [world.flights[flight] for flight in self._flights(name) or ()]
        if legs and world.rules.route(trip, tuple(legs)).starts < ready:
            self.part.lost[name] = f"it is not ready until {when}"

    def _at(self, name: str, airport: str) -> None:
        world, booked, party = self.part.world, self.trips[name], self.part.parties.get(name)
        if party is None or party.is_as_booked:
            if booked.flown < len(booked.legs) and booked.legs[booked.flown].origin == airport:
                return
            missed = (place for place, leg in enumerate(booked.legs[: booked.flown]) if leg.origin == airport)
            party = self.progress.taken_off(booked, next(missed, min(booked.flown, len(booked.legs) - 1)))
        elif party.status == "open" and party.trip.start == airport:
            return
        if airport == party.trip.destination:
            raise BadInput(f"{self.reference} is bound for {airport}. If it has got there by itself, send --handled.")
        now, trip, flown = world.terms.now, party.trip, party.flown + (party.fixed or ())
        origins = [world.flights[flight].origin for flight, _ in flown]
        flown = flown[: origins.index(airport)] if airport in origins else party.flown
        if taken := (*party.booked[: party.kept], *dict(flown)):
            self.said = replace(self.said, seen_after=self.said.seen_after | {taken[-1]: airport})
        times = {} if trip.start == airport or not (party.flown or party.kept) else {"ready": now, "waits_from": now}
        trip = replace(trip, start=airport, offset=typed.offset_at(world, airport, now), own=(), onward=(), **times)
        trip = replace(trip, ready=max(trip.ready, now), waits_from=max(trip.waits_from, now))
        self.part.parties[name] = replace(party, trip=trip, flown=flown, status="open", fixed=None, is_placed=True)
        claim = self.part.held.get(name)
        if claim and (claim.asks_the_same(world.fallbacks.get(name)) or names.BY_GROUND in claim.wants):
            self.part.lose(name, "")
        self.part.lost[name] = f"it is at {airport}"
        self.recorded.append(Recorded(name, "at", f"is at {airport}"))

    def _split(self, sizes: tuple[int, ...], pseudonyms: Pseudonyms) -> None:
        part, booking = self.part, next(iter(self.trips.values())).booking
        self._ahead(self._meant(None))
        if len(sizes) < 2 or min(sizes) < 1 or sum(sizes) != booking.passengers:
            raise BadInput(
                f"--split: give two or more sizes that add up to the {booking.passengers} of {self.reference}."
            )
        parts = list(pseudonyms(part_of(self.reference, number) for number, _ in enumerate(sizes, 1)).values())
        self.said, words = (
            replace(self.said, parts=sizes),
            f"was split into {listed([str(size) for size in sizes], 99)}",
        )
        for name in [name for name in part.parties if booking_of(name) == booking.id] or self._meant(None)[:1]:
            into = tuple(party_name(each, trip_number(name)) for each in parts)
            self.recorded.append(Recorded(name, "split", words, into, sizes))
            if name in part.parties:
                part.lost[name] = f"it {words}"
                self._divide(name, dict(zip(into, sizes, strict=True)))

    def _divide(self, name: str, sizes: dict[str, int]) -> None:
        """Each part keeps the journey, and the rooms if there are enough."""
        part = self.part
        rooms = [part.held.pop(room.subject) for room in part.world.rooms_of(name, part.held)]
        whole, claim = part.parties.pop(name), part.held.pop(name, None)
        for each, size in sizes.items():
            part.parties[each] = replace(whole, trip=replace(whole.trip, passengers=size))
            if claim:
                part.held[each] = replace(claim, subject=each, wants=dict.fromkeys(claim.wants, size))
            for room in rooms:
                subject = names.room_for(each, names.room_of(room)[1])
                part.held[subject] = replace(room, subject=subject)
            part.pinned.update([each] * (name in part.pinned))

    def _room(self, number: int | None, hotel: str) -> None:
        parties = self._displaced(self._meant(number))
        if given := give_room(self.part, parties, hotel, self.reference):
            name, night, hotel = given
            self.recorded.append(Recorded(name, "room", f"has a room at {hotel} on the night of {evening_of(night)}"))

    def release_for(self, order: Order) -> str:
        """The party that an override is for, which is taken off its booked flights if it is on them."""
        world, parties = self.part.world, self._ahead(self._numbered(order.trip))
        if order.flights:
            origin = world.flights[order.flights[0]].origin
            parties = [n for n in parties if world.rules.is_linked(self._stands(n).trip.start, origin)] or parties
        name = self._only(self._displaced(parties) or parties)
        number, ended = trip_number(name), self.progress.ended.get(name)
        declined = tuple(
            flight for flight in self.said.declined.get(number, ()) if flight not in (order.flights or [""])
        )
        self.said = replace(
            self.said,
            ended=tuple(each for each in self.said.ended if each != ended),
            declined={n: flights for n, flights in (self.said.declined | {number: declined}).items() if flights},
        )
        self.part.parties[name] = self._stands(name)
        return name

    def standing(self, number: int | None) -> tuple[str, Party, Journey | None]:
        """The trip that is meant, as an override would find it, and its booked seats if it is on them."""
        parties = self._ahead(self._numbered(number))
        name = (self._displaced(parties) or parties)[0]
        is_on_them = not self._is_planned(name) and name not in self.progress.ended
        booked = self.trips[name].seats[self.trips[name].flown :] if is_on_them else None
        return name, self._stands(name), booked

    def is_booked_as(self, order: Order) -> bool:
        """Whether one of its trips is on the very flights that an override names, by its own booking."""
        parties, going_on = self.part.parties, (n for n in self._numbered(order.trip) if n not in self.progress.ended)
        booked = (name for name in going_on if name not in parties or parties[name].is_as_booked)
        unflown = (dict(self.trips[name].seats[self.trips[name].flown :]) for name in booked)
        return any(
            tuple(each) == order.flights != () and order.cabins in ((), tuple(each.values())) for each in unflown
        )


def _in_words(flights: tuple[str, ...]) -> str:
    return " ".join(flights) or "the journey by ground"
