"""Following a run as it happens."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Option

from tarmac.commands.options import RunId, Sending
from tarmac.commands.terminal import show

if TYPE_CHECKING:
    from tarmac.runs.results import RunEvent

SIGNATURE_SHOWN = 16


def watch(
    run_id: RunId,
    since: Annotated[int, Option(metavar="ENTRY", min=0, help="Begin at this entry of the log.")] = 0,
    no_wait: Annotated[bool, Option("--no-wait", help="End with what has happened so far.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print each event as a line of JSON.")] = False,
) -> None:
    """Show each round and ruling as it is signed, until the run closes. It takes no step itself.

    Example: tarmac watch 3f9c2a7be014
    """
    for event in Sending().service().follow(run_id, since=since, wait=not no_wait):
        show(json.dumps(asdict(event)) if as_json else _in_words(event))


def _in_words(event: "RunEvent") -> str:
    signature = f"sig {event.signature[:SIGNATURE_SHOWN]}" if event.signature else ""
    line = f"{event.seq if event.hash else '':>5}  {signature:<{SIGNATURE_SHOWN + 4}}  {' '.join(event.text.split())}"
    if use := event.model:
        tokens = f"{use.input_tokens:,} tokens in ({use.cached_tokens:,} from cache), {use.output_tokens:,} out"
        return f"{line} [{use.calls:,} model calls, {tokens}]"
    return line
