"""Reading what a workflow's exported history says of a run. It needs neither a server nor Temporal's SDK."""

import base64
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from society.errors import Violation
from society.receipts import RESERVED, Receipt, Step
from society.scenario.verifier import Verified, check_receipts

Event = dict[str, Any]


def _events(segment: bytes) -> list[Event]:
    events: list[Event] = msgspec.json.decode(segment)["events"]
    return events


def _started(events: Sequence[Event]) -> Event:
    attributes: Event = events[0]["workflowExecutionStartedEventAttributes"]
    return attributes


def continues(segment: bytes) -> str | None:
    """The execution that this one took over from, if any."""
    return _started(_events(segment)).get("continuedExecutionRunId")


def check_history(verified: Verified, segments: Sequence[bytes]) -> None:
    """I7. `segments` are one workflow's executions, in order."""
    try:
        receipts = list(_receipts(segments))
    except (KeyError, IndexError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise Violation(
            "I7", f"the history is not one that Temporal exported ({type(error).__name__}: {error})"
        ) from None
    check_receipts(verified, receipts)


def last_finished(segments: Sequence[bytes]) -> Receipt | None:
    """Of the steps in a history that the server itself gave."""
    for segment in reversed(segments):
        events = _events(segment)
        names = {e["eventId"]: e.get("activityTaskScheduledEventAttributes", {}).get("activityType") for e in events}
        for done in filter(None, (event.get("activityTaskCompletedEventAttributes") for event in reversed(events))):
            if names[done["scheduledEventId"]]["name"] not in RESERVED:
                receipt = msgspec.json.decode(_payload(done["result"]), type=Receipt)
                if receipt.next != receipt.step:
                    return receipt
    return None


def _receipts(segments: Sequence[bytes]) -> Iterator[Receipt]:
    """Each completed step. Attempts that failed or timed out leave none, whatever they stored."""
    handed_to = None
    for number, segment in enumerate(segments):
        events = _events(segment)
        started = _started(events)
        if (started["originalExecutionRunId"] if started.get("continuedExecutionRunId") else None) != handed_to:
            raise Violation("I7", f"segment {number} of the history does not continue the one before it")
        scheduled = {}
        for event in events:
            if asked := event.get("activityTaskScheduledEventAttributes"):
                scheduled[event["eventId"]] = asked
            elif done := event.get("activityTaskCompletedEventAttributes"):
                asked = scheduled.pop(done["scheduledEventId"])
                if (name := asked["activityType"]["name"]) not in RESERVED:
                    receipt = msgspec.json.decode(_payload(done["result"]), type=Receipt)
                    if (
                        receipt.step != msgspec.json.decode(_payload(asked["input"]), type=Step)
                        or receipt.step.name != name
                    ):
                        raise Violation("I7", f"event {event['eventId']} of segment {number} answers another step")
                    yield receipt
        handed_to = events[-1].get("workflowExecutionContinuedAsNewEventAttributes", {}).get("newExecutionRunId", "")


def _payload(payloads: Event) -> bytes:
    return base64.b64decode(payloads["payloads"][0]["data"])
