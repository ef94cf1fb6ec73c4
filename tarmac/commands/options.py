"""Arguments and options that several commands take."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from tarmac.commands.terminal import say

if TYPE_CHECKING:
    from tarmac.runs.service import RunService

EngineName = Literal["auto", "temporal", "inline"]

RunId = Annotated[str, Argument(metavar="RUN", help="A run's id, as `tarmac runs` lists it.")]
Log = Annotated[Path, Argument(metavar="LOG", help="A log.jsonl, or the folder that holds it.")]
Out = Annotated[Path, Option(metavar="DIR", help="The folder for the outputs.")]
NewOut = Annotated[Path | None, Option("--out", metavar="DIR", help="Write here, and not where the run last wrote.")]
Engine = Annotated[
    EngineName,
    Option(help="auto: the server at TEMPORAL_ADDRESS, else a private one if `temporal` is installed, else inline."),
]
SameEngine = Annotated[EngineName | None, Option("--engine", help="By default, the one that the run last used.")]
NoWorker = Annotated[bool, Option("--no-worker", help="Leave the steps to workers that run elsewhere.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
TrustedKey = Annotated[
    str | None,
    Option("--key", metavar="HEX_OR_FILE", help="The public key to trust. By default, this installation's."),
]
AllowOpen = Annotated[bool, Option("--allow-open", help="Accept a log that ends at a signed checkpoint.")]
Host = Annotated[str, Option(metavar="ADDRESS", help="0.0.0.0 lets other machines in.")]
Port = Annotated[int, Option(metavar="N", min=0, max=65_535, help="0 takes any that is free.")]
TripNumber = Annotated[
    int | None, Option("--trip", metavar="N", min=1, help="Which of the booking's trips, as plan.csv numbers them.")
]
NoticeTemplate = Annotated[Path | None, Option(metavar="FILE", help="Your own wording for notices.csv.")]
By = Annotated[str | None, Option("--by", metavar="NAME", help="Who decides, for the log. By default, your login.")]
Reason = Annotated[str, Option("--reason", metavar="TEXT", help="Why, for the log, which others may read.")]
Now = Annotated[
    str,
    Option(
        "--now", metavar="TIME", help="Move the run's clock, as 14:30 or 2026-01-15T14:30-06:00. By default it stays."
    ),
]
DryRun = Annotated[bool, Option("--dry-run", help="Say whom it would touch, and change nothing.")]


@dataclass(frozen=True)
class Sending:
    """The options of every command that drives a stored run."""

    out: NewOut = None
    engine: SameEngine = None
    no_worker: NoWorker = False
    as_json: Json = False

    def service(self) -> "RunService":
        from tarmac.runs.service import RunService

        return RunService(engine=self.engine, with_worker=not self.no_worker, on_progress=say)


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Spreads each keyword-only parameter of a command, which is a dataclass, into one option for each field."""
    parameters = inspect.signature(command).parameters.values()
    groups = {each.name: each.annotation for each in parameters if each.kind is each.KEYWORD_ONLY}
    spread = [each for each in parameters if each.name not in groups] + [
        inspect.Parameter(field.name, inspect.Parameter.KEYWORD_ONLY, default=field.default, annotation=field.type)
        for group in groups.values()
        for field in fields(group)
    ]

    @wraps(command)
    def gathered(**given: Any) -> None:
        made = {name: group(*(given.pop(field.name) for field in fields(group))) for name, group in groups.items()}
        command(**given, **made)

    gathered.__signature__ = inspect.Signature(spread)  # type: ignore[attr-defined]
    gathered.__annotations__ = {parameter.name: parameter.annotation for parameter in spread}
    return gathered
