"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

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
TripNumber = Annotated[
    int | None, Option("--trip", metavar="N", min=1, help="Which of the booking's trips, as plan.csv numbers them.")
]
