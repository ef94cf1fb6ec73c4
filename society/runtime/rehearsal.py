"""Taking a run's steps in memory alone, to see what a request would do."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec

from society.scenario.procedure import Context, Procedure, Request, Waiting


def rehearse(procedure: Procedure, context: Context, queue: Sequence[Request], *, to_rest: bool) -> str | None:
    """Why the last of the queue would be refused, if it would. It moves `procedure` on, and asks no model.

    It stops once that request is answered, or a ruling waits for a person. With `to_rest`, it approves and goes on.
    """
    waiting, last = list(queue), queue[-1]
    while True:
        context = replace(context, inbox=waiting.copy, written=[], answered={})
        try:
            outcome, drafts = procedure.take(context), []
        except Waiting as wait:
            outcome, drafts = None, list(wait.drafts)
        waiting = [request for request in waiting if request.id not in context.answered]
        if context.answered.get(last.id) or (last not in waiting and not to_rest):
            return context.answered[last.id]
        if outcome and outcome.next:
            context = replace(context, step=outcome.next, handover=outcome.handover)
        elif outcome:
            return f"Run {context.step.run} closes before it could take this in." if last in waiting else None
        elif drafts and to_rest:
            waiting += [Request(each, "approve", "", "", msgspec.Raw(msgspec.json.encode(each))) for each in drafts]
        else:
            return None
