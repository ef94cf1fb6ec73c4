"""From a verified log to the content of each file. `run` and `replay` both come through here."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import entry_points
from itertools import takewhile
from typing import Any

import msgspec

from society.ledger.claims import Referral
from society.log.chain import as_file
from society.scenario.procedure import Procedure
from society.scenario.records import Records
from society.scenario.verifier import Verified
from tarmac.outputs.choices import WaitingRuling


@dataclass(frozen=True)
class UserData:
    """What the user knows of a run's subjects, and its log does not."""

    references: Mapping[str, str] = field(default_factory=dict)  # By pseudonym.
    columns: tuple[str, ...] = ()
    notes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # The cells of those columns, by reference.
    path: str | None = None  # The folder in which they can be read again.
    remarks: tuple[str, ...] = ()  # Those of the columns that may tell of a need.
    proposals: Any = None  # What the scenario makes of those. They decide nothing, and are no part of the log.
    notice_template: str | None = None
    waiting: Sequence[WaitingRuling] = ()  # They name bookings, so they are no part of the summary.
    # What earlier outputs of this run, made with these references, have worked out. It only saves time.
    worked_out: Records = field(default_factory=Records)


@dataclass(frozen=True)
class Outputs:
    summary: dict[str, Any]
    files: dict[str, bytes]  # By path within the folder.


class Presenter:
    """How a scenario is shown. A package offers one in the `tarmac.presenters` entry points, by the scenario's name."""

    def outputs(self, verified: Verified, summary: dict[str, Any], user_data: UserData) -> Outputs:
        """The scenario's own files, and the summary with any figures that it adds."""
        return Outputs(summary, {})

    def headline(self, summary: Mapping[str, Any]) -> list[tuple[str, str]]:
        """Labels and figures for the terminal. By default the scenario's own, which come first in its summary."""
        own = takewhile(lambda item: item[0] != "run", summary.items())
        return [(key.replace("_", " ").capitalize(), str(value)) for key, value in own if isinstance(value, int | str)]

    def describe(self, referral: Referral, procedure: Procedure, user_data: UserData) -> str:
        """Why a ruling waits for a person."""
        return str(referral)


@cache
def presenter_of(scenario: str) -> Presenter:
    return next((point.load()() for point in entry_points(group="tarmac.presenters", name=scenario)), Presenter())


def render(verified: Verified, user_data: UserData, measured: Mapping[str, Any] | None = None) -> Outputs:
    """`measured` is what no log holds: timings and the bill."""
    opening = verified.procedure.opening
    summary = verified.procedure.summary() | {
        "run": opening.run,
        "scenario": opening.scenario,
        "status": "closed" if verified.is_closed else "open",
        **{name: msgspec.to_builtins(value) for name, value in msgspec.structs.asdict(opening.settings).items()},
        "key": opening.key,
        "entries": len(verified.entries),
        "head": verified.entries[-1].hash,
        **(measured or {}),
    }
    own = presenter_of(opening.scenario).outputs(verified, summary, user_data)
    log, figures = as_file(verified.entries), json.dumps(own.summary, indent=2) + "\n"
    return Outputs(own.summary, own.files | {"summary.json": figures.encode(), "log.jsonl": log})
