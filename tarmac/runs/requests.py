"""Turning what a person asks of a run into a request. It reads the store, and changes nothing."""

import getpass
import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec

from scenarios.airline.files.reader import read_case
from scenarios.airline.ledger.facts import pseudonyms
from scenarios.airline.scenario import Airline
from scenarios.airline.updates.families import family_of
from scenarios.airline.updates.news import BookingWord, ChangedRows, News, Order, WholeCase, Word
from scenarios.airline.updates.override import Override
from scenarios.airline.updates.stored_case import NO_CASE, StoredCase
from society.errors import BadInput
from society.negotiation.procedure import Negotiation
from society.runtime.store import Run
from society.scenario.procedure import Request
from tarmac.airline.cases import changed_rows, opened_at, snapshot_named, whole_case
from tarmac.airline.overrides import pseudonym_of
from tarmac.airline.personal_words import without_personal_words
from tarmac.runs.references import kept_references, possible_references, with_pseudonyms
from workers.home import Home


@dataclass
class Requests:
    """Where a method gives None, the run has been told so already."""

    home: Home
    run: Run
    by: str | None
    reason: str
    say: Callable[[str], None]
    _about: str = ""  # The booking that the command names.

    def update(self, case: str, *, is_partial: bool, may_remove: bool, is_forced: bool) -> Request:
        self._require_open()
        if is_partial:
            if (base := self._stored.whole() if self._stored.exists else self._base) is None:
                raise BadInput(NO_CASE)
            return self.news(changed_rows(Path(case), base, may_remove=may_remove), is_forced=is_forced)
        seed = self.home.store.opening(self.run.id).settings.seed if not Path(case).exists() else 0
        folder = snapshot_named(case, seed, self._stored)
        return self.news(whole_case(folder, may_remove=may_remove), is_forced=is_forced)

    def override(self, order: Order) -> Request:
        self._require_open()
        self._about = order.booking
        if not self.reason.strip():
            raise BadInput("Say why, with --reason. It goes in the log.")
        if self._stored.exists or order.now:
            return self.news(order)
        # With no stored case, the plan alone is enough to move one of its own parties.
        references = kept_references(self.home.store, self.run.id)
        if self._base and order.booking.casefold() not in {each.casefold() for each in references.values()}:
            return self.news(order)
        party = pseudonym_of(order.booking, references)
        return self._request("override", Override(party, order.flights, order.cabins, order.trip))

    def news(self, word: Word, *, is_forced: bool = False) -> Request:
        self._require_open()
        self._about = word.booking if isinstance(word, BookingWord | Order) else ""
        if is_forced:
            self.reason = f"forced: {self.reason}" if self.reason else "forced"
        rows = [new for _, new in word.bookings] if isinstance(word, ChangedRows) else []
        mentions = self._mentions(each.id for each in (word.case.bookings if isinstance(word, WholeCase) else rows))
        base = None if self._stored.exists or isinstance(word, WholeCase) else self._base
        news = News(word, is_forced, tuple(sorted(mentions.values())), base)
        return self._request("override" if isinstance(word, Order) else "update", news, mentions)

    def verdict(self, kind: str, ruling: str | None) -> Request | None:
        with self.home.runner.inspect(self.run.id) as (_, procedure):
            verdicts = procedure.state.record.verdicts if isinstance(procedure, Negotiation) else []
        if any((verdict.draft, verdict.is_approved) == (ruling, kind == "approve") for verdict in verdicts):
            self.say(f"Ruling {ruling} already has that verdict.")
        elif self.home.store.is_at_rest(self.run):
            return self._request(kind, self._waiting_ruling(ruling))
        elif ruling:
            return self._request(kind, ruling)
        else:  # Nobody has yet said what the run waits for, and a verdict must never fall on an unseen ruling.
            self.say("The run was cut off. It goes on with any verdict sent before, and this command adds none.")
        return None

    def close(self) -> Request | None:
        return self._request("close", None) if self.run.next_step else None

    @cached_property
    def _stored(self) -> StoredCase:
        return StoredCase(self.home.store.records(self.run.id))

    @cached_property
    def _base(self) -> WholeCase | None:
        """What stands in for the stored case of a run that has none: the folder that it last took in."""
        with suppress(BadInput):
            return whole_case(read_case(Path(folder))) if (folder := self.run.options.get("case")) else None
        return None

    def _require_open(self) -> None:
        if self.run.next_step is None:
            raise BadInput(f"Run {self.run.id} is closed. To steer a run, start it with --keep-open.")
        if self.run.scenario != Airline.name:
            raise BadInput("Only an airline's run takes updates and overrides.")

    def _waiting_ruling(self, ruling: str | None) -> str:
        waiting, hint = list(self.run.stop.drafts) if self.run.stop else [], f"See `tarmac status {self.run.id}`."
        if not waiting:
            raise BadInput(f"No ruling of run {self.run.id} waits for a verdict. {hint}")
        if ruling not in waiting and (ruling or len(waiting) > 1):
            raise BadInput(f"Name one of the rulings that wait: {', '.join(waiting)}. {hint}")
        return ruling or waiting[0]

    def _mentions(self, sent: Iterable[str] = ()) -> dict[str, str]:
        """The bookings that the reason may name, displaced or not, by pseudonym. `sent` are those that come with it."""
        if not self.reason or self.run.scenario != Airline.name:
            return {}
        stored, said = self._stored, self.reason.lower()
        if stored.exists:
            opened, known = stored.heading.opened, stored.named(possible_references(self.reason))
        else:
            opened = opened_at(self.home.store.opening(self.run.id))
            known = list(kept_references(self.home.store, self.run.id).values())
            known += (each.id for each in self._base.case.bookings) if self._base else ()
        spelled = {each.lower() for each in known}  # The run keeps the spelling that it has.
        known += (each for each in sent if each.lower() not in spelled)
        named = pseudonyms((each for each in known if each.lower() in said), opened, self.home.keys)
        reason = with_pseudonyms(self.reason, references := {name: each for each, name in named.items()}, self._about)
        return {name: each for name, each in references.items() if name in reason}

    def _own_cells(self, typed: Iterable[str]) -> Iterator[tuple[str, str]]:
        stored = self._stored
        for reference in stored.named(map(str.strip, typed)) if self.reason and stored.exists else ():
            for family in stored.families.get([family_of(reference)]).values():
                yield from zip(stored.heading.columns, family.notes_on(reference), strict=False)

    def _request(self, kind: str, payload: object, mentions: dict[str, str] | None = None) -> Request:
        """Sent twice in a row it is one request. Later it is another, which changes nothing if it says nothing new."""
        content = msgspec.Raw(msgspec.json.encode(payload))
        mentions = self._mentions() if mentions is None else mentions
        reason = with_pseudonyms(self.reason, mentions, self._about)
        reason = without_personal_words(reason, self._own_cells([self._about, *mentions.values()]))
        who, why = (text.encode(errors="replace").decode() for text in (self.by or getpass.getuser(), reason))
        place = "" if kind == "close" else self.run.head.hash
        if kind in ("update", "override"):
            last = next(reversed(self.home.store.inbox(self.run.id)), None)
            if last and last == Request(last.id, kind, who, why, content):
                return last
            place += f" {last and last.id} {who!r} {why!r}"
        return Request(
            hashlib.sha256(f"{kind} {place} ".encode() + bytes(content)).hexdigest(), kind, who, why, content
        )
