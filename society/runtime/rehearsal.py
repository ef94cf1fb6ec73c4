"""Taking in a request in memory alone, to see what it would do."""

from collections.abc import Sequence

import msgspec

from society.errors import BadInput
from society.log.chain import Head
from society.log.keys import Keys
from society.receipts import Step
from society.scenario.procedure import Context, Procedure, Request, Waiting
from society.scenario.records import Records


def rehearse(
    procedure: Procedure, step: Step, head: Head, request: Request, records: Records, keys: Keys, deadline: float | None
) -> None:
    """Moves a procedure that is at rest on until it rests again. It asks no model, and approves what needs approval."""
    inbox: Sequence[Request] = [request]
    settings, handover = procedure.opening.settings, b""
    while True:
        context = Context(step, settings, keys, head, handover, list(inbox).copy, procedure.absorb, deadline)
        context.records = records
        try:
            outcome = procedure.take(context)
        except Waiting as waiting:
            if refusal := context.answered.get(request.id):
                raise BadInput(refusal) from None
            if not waiting.drafts:
                return
            inbox = [
                Request(each, "approve", "", "", msgspec.Raw(msgspec.json.encode(each))) for each in waiting.drafts
            ]
            continue
        if outcome.next is None:
            return
        step, head, handover, inbox = outcome.next, context.head, outcome.handover, []
