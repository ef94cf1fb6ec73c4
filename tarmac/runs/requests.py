"""Turning what a person asks of a run into a request. It reads the store, and changes nothing."""

import getpass
import hashlib
from collections.abc import Callable
from dataclasses import dataclass

import msgspec

from scenarios.airline.results.plan import plan_of
from scenarios.airline.updates.override import is_in_force
from scenarios.airline.updates.reconcile import is_news
from society.errors import BadInput
from society.negotiation.procedure import Negotiation
from society.runtime.store import Run
from society.scenario.procedure import Request
from tarmac.airline.cases import snapshot_of
from tarmac.airline.overrides import override_of, pseudonym_of
from tarmac.outputs.presenter import UserData
from tarmac.runs.references import kept_references, with_pseudonyms
from workers.home import Home


@dataclass
class Requests:
    """Where a method gives None, the run has been told so already."""

    home: Home
    run: Run
    by: str | None
    reason: str
    say: Callable[[str], None]

    def update(self, case: str, force: bool) -> tuple[Request, UserData | None]:
        self._require_open()
        snapshot, roster = snapshot_of(case, self.home.store.opening(self.run.id), self.home.keys, is_forced=force)
        self.reason = self.reason or "forced" * force
        request = self._request("update", snapshot, is_once=not force)
        if not self._is_taken(request):
            return request, roster
        with self.home.runner.inspect(self.run.id) as (self.run, procedure):
            plan = plan_of(procedure)
            if is_news(plan.world, plan.holdings, snapshot):  # It is sent again to undo another of the same `now`.
                return self._request("update", snapshot), roster
        self.say("This snapshot has been taken in before, and is not applied again.")
        return request, None if snapshot.terms.now < plan.world.terms.now else roster  # Keep the newer one's columns.

    def override(self, booking: str, flights: str, cabins: str, trip: int | None) -> Request:
        self._require_open()
        order = override_of(pseudonym_of(booking, kept_references(self.home.store, self.run.id)), flights, cabins, trip)
        if not self.reason.strip():
            raise BadInput("Say why, with --reason. It goes in the log.")
        if self._is_taken(request := self._request("override", order, is_once=True)):
            with self.home.runner.inspect(self.run.id) as (self.run, procedure):
                plan = plan_of(procedure)
                return request if is_in_force(plan.world, plan.holdings, order) else self._request("override", order)
        return request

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
        return self._request("close", None, is_once=True) if self.run.next_step else None

    def _require_open(self) -> None:
        if self.run.next_step is None:
            raise BadInput(f"Run {self.run.id} is closed. To steer a run, start it with --keep-open.")

    def _waiting_ruling(self, ruling: str | None) -> str:
        waiting, hint = list(self.run.stop.drafts) if self.run.stop else [], f"See `tarmac status {self.run.id}`."
        if not waiting:
            raise BadInput(f"No ruling of run {self.run.id} waits for a verdict. {hint}")
        if ruling not in waiting and (ruling or len(waiting) > 1):
            raise BadInput(f"Name one of the rulings that wait: {', '.join(waiting)}. {hint}")
        return ruling or waiting[0]

    def _is_taken(self, request: Request) -> bool:
        return self.home.store.fate(self.run.id, request.id)[0] == "taken"

    def _request(self, kind: str, payload: object, *, is_once: bool = False) -> Request:
        """With `is_once`, the same content is the same request whenever it is sent."""
        content = msgspec.json.encode(payload)
        identity = hashlib.sha256(f"{kind} {'' if is_once else self.run.head.hash} ".encode() + content).hexdigest()
        reason = self.reason and with_pseudonyms(self.reason, kept_references(self.home.store, self.run.id))
        who, why = (text.encode(errors="replace").decode() for text in (self.by or getpass.getuser(), reason))
        return Request(identity, kind, who, why, msgspec.Raw(content))
