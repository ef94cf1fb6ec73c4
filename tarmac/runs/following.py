"""A run as it happens, read from the store. It takes no step and replays nothing, so any number may follow one run."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import msgspec
from msgspec import Raw, Struct

from scenarios.airline.domain.wording import count
from scenarios.airline.ledger.facts import Recorded
from society.log.chain import Entry
from society.negotiation.entries import Rejection
from society.receipts import Step
from society.runtime.model_calls.bill import bill
from society.runtime.store import Run, Store
from society.scenario.procedure import NO_PAYLOAD
from tarmac.airline.roster import Roster
from tarmac.runs.references import kept_references
from tarmac.runs.results import ModelUse, RunEvent
from workers.outages import OutageRetry

POLL_SECONDS = 0.2
ENTRIES_AT_A_TIME = 200


class _Body(Struct):
    """The little that an event tells of an entry, of whatever kind and scenario."""

    round: int | None = None
    by: str = ""
    reason: str = ""
    draft: str = ""
    is_approved: bool = False
    rejected: tuple[Rejection, ...] = ()
    referrals: tuple[Any, ...] = ()
    change: Raw = NO_PAYLOAD


class _Told(Struct):
    news: tuple[str, ...] = ()
    recorded: tuple[Recorded, ...] = ()


def _news_in(change: Raw) -> list[str]:
    """Empty where a scenario's changes have another shape than the airline's."""
    try:
        told = msgspec.json.decode(change, type=_Told)
    except msgspec.DecodeError:
        return []
    return [*told.news, *(f"{each.party} {each.words}" for each in told.recorded)]


@dataclass
class Follower:
    store: Store
    run_id: str
    say: Callable[[str], None]

    def events(self, since: int, *, wait: bool) -> Iterator[RunEvent]:
        retry, told = OutageRetry(self.say).retry, None
        self._steps: dict[int, tuple[Step, str]] = {}  # By the last entry that each wrote.
        self._steps_read, self._next = 0, max(0, since)
        while True:
            run, events = retry(self._news)
            yield from events
            if self._next < run.head.length:
                continue
            # Each command forgets why the run stopped, and then may find the same reason again.
            if (halt := _halt(run)) and halt != told:
                yield (told := halt)
            if run.next_step is None or not wait:
                return
            time.sleep(POLL_SECONDS)

    def _news(self) -> tuple[Run, list[RunEvent]]:
        run = self.store.run(self.run_id)
        if self._next >= run.head.length:
            return run, []
        for self._steps_read, receipt, line in self.store.progress_by_step(run.id, self._steps_read):  # noqa: B020
            self._steps[receipt.length - 1] = receipt.step, line
        entries = self.store.entries(run.id, self._next, min(self._next + ENTRIES_AT_A_TIME, run.head.length))
        spent, roster = bill(self.store, run.id) if self._has_model else None, self._roster(entries)
        events = [self._event(entry, spent) for entry in entries if entry.sig or entry.seq in self._steps]
        self._next += len(entries)
        return run, [replace(each, text=roster.with_references(each.text)) for each in events]

    @cached_property
    def _has_model(self) -> bool:
        return self.store.opening(self.run_id).settings.models is not None

    def _roster(self, entries: list[Entry]) -> Roster:
        names_a_party = any(entry.kind in ("ruling", "verdict", "update", "override", "closing") for entry in entries)
        return Roster(kept_references(self.store, self.run_id) if names_a_party else {})

    def _event(self, entry: Entry, spent: dict[str, Any] | None) -> RunEvent:
        body, (step, line) = entry.read(_Body), self._steps.get(entry.seq, (None, ""))
        event = RunEvent(entry.kind, line, entry.seq, body.round, entry.hash, entry.sig, body.by)
        why = f": {body.reason}" if body.reason else ""
        match entry.kind:
            case "opening":
                return replace(event, text=f"run {self.run_id} opened")
            case "ruling":
                cited = tuple(dict.fromkeys(each.citation for each in body.rejected))
                cites = f", citing {', '.join(cited)}" if cited else ""
                raises = f", with {count(len(body.referrals), 'exception')}" if body.referrals else ""
                return replace(event, text=f"ruling{cites}{raises}{why}", citations=cited)
            case "verdict":
                verdict = "approved" if body.is_approved else "rejected"
                return replace(event, text=f"ruling {body.draft} {verdict} by {body.by}{why}")
            case "update" | "override":
                news = "; ".join(_news_in(body.change))
                return replace(event, text=f"{entry.kind} by {body.by}{why}" + f" ({news})" * bool(news))
            case "upgrade":
                return replace(event, text="moved to this release's rules")
            case "closing":
                by = f" by {body.by}" if body.by else ""
                return replace(event, text=f"closed{by}{why}", model=ModelUse(**spent["total"]) if spent else None)
        if step is None or step.name == "append_sweep":
            return replace(event, kind="sweep")
        use = ModelUse(**spent["by_round"].get(str(step.round), {})) if spent else None
        return replace(event, kind="round", round=step.round, model=use)


def _halt(run: Run) -> RunEvent | None:
    if run.stop is None or run.next_step is None:
        return None
    kind = run.stop.kind
    rulings = f" of ruling {', '.join(run.stop.drafts)}" if run.stop.drafts else ""
    text = f"waiting for {run.stop.reason}{rulings}" if kind == "waiting" else f"{kind}: {run.stop.reason}"
    return RunEvent(kind, text, run.head.length - 1, run.next_step.round)
