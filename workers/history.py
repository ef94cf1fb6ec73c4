"""Reading what a workflow's exported history says of a run. It needs neither a server nor Temporal's SDK."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
from msgspec import Raw, Struct, field

from society.errors import Violation
from society.receipts import RESERVED, Receipt, Step
from society.scenario.verifier import Verified, check_receipts


class _Part(Struct, rename="camel", gc=False):
    """Each names only what is read here, since a long shift's history is tens of megabytes."""


class _Payload(_Part):
    data: bytes = b""


class _Payloads(_Part):
    payloads: Sequence[_Payload] = ()


class _Named(_Part):
    name: str


class _Started(_Part):
    original_execution_run_id: str
    continued_execution_run_id: str | None = None


class _Scheduled(_Part):
    activity_type: _Named
    input: _Payloads


class _Completed(_Part):
    scheduled_event_id: str
    result: _Payloads = field(default_factory=_Payloads)


class _Continued(_Part):
    new_execution_run_id: str


class _Event(_Part):
    event_id: str
    started: _Started | None = field(default=None, name="workflowExecutionStartedEventAttributes")
    scheduled: _Scheduled | None = field(default=None, name="activityTaskScheduledEventAttributes")
    completed: _Completed | None = field(default=None, name="activityTaskCompletedEventAttributes")
    continued: _Continued | None = field(default=None, name="workflowExecutionContinuedAsNewEventAttributes")


class _History(_Part):
    events: list[_Event]


class _Unread(_Part):
    events: list[Raw]


class Links(NamedTuple):
    """A segment's place in its workflow, by the ids of executions."""

    own: str
    continues: str | None
    handed_to: str | None


def links_of(segment: bytes) -> Links:
    events = msgspec.json.decode(segment, type=_Unread).events
    return _links(*(msgspec.json.decode(each, type=_Event) for each in (events[0], events[-1])))


def _links(first: _Event, last: _Event) -> Links:
    if (started := first.started) is None:
        raise ValueError("it does not begin with the start of a workflow")
    handed_to = last.continued.new_execution_run_id if last.continued else None
    return Links(started.original_execution_run_id, started.continued_execution_run_id, handed_to)


def check_history(verified: Verified, segments: Sequence[bytes]) -> None:
    """I7. `segments` are one workflow's executions, in order."""
    try:
        receipts = list(_receipts(segments))
    except (LookupError, ValueError, RecursionError) as error:
        raise Violation(
            "I7", f"the history is not one that Temporal exported ({type(error).__name__}: {error})"
        ) from None
    check_receipts(verified, receipts)


def last_finished(segments: Sequence[bytes]) -> Receipt | None:
    """Of the steps in a history that the server itself gave."""
    for segment in reversed(segments):
        for _, _, receipt in reversed(list(_steps(msgspec.json.decode(segment, type=_History).events))):
            if receipt.next != receipt.step:
                return receipt
    return None


def _receipts(segments: Sequence[bytes]) -> Iterator[Receipt]:
    handed_to = None
    for number, segment in enumerate(segments):
        events = msgspec.json.decode(segment, type=_History).events
        links = _links(events[0], events[-1])
        if (links.own if links.continues else None) != handed_to:
            raise Violation("I7", f"segment {number} of the history does not continue the one before it")
        for event_id, asked, receipt in _steps(events):
            step = msgspec.json.decode(asked.input.payloads[0].data, type=Step)
            if receipt.step != step or step.name != asked.activity_type.name:
                raise Violation("I7", f"event {event_id} of segment {number} answers another step")
            yield receipt
        handed_to = links.handed_to or ""


def _steps(events: Sequence[_Event]) -> Iterator[tuple[str, _Scheduled, Receipt]]:
    """Each that was completed. Attempts that failed or timed out leave nothing, whatever they stored."""
    scheduled = {}
    for event in events:
        if event.scheduled:
            scheduled[event.event_id] = event.scheduled
        elif done := event.completed:
            asked = scheduled.pop(done.scheduled_event_id)
            if asked.activity_type.name not in RESERVED:
                yield event.event_id, asked, msgspec.json.decode(done.result.payloads[0].data, type=Receipt)
