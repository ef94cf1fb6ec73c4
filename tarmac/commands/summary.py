"""What the terminal shows of a run."""

from collections.abc import Mapping
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scenarios.airline.results.exceptions import describe
from scenarios.airline.rulebooks.rulebook import STRANDED
from scenarios.airline.domain.wording import by_cause, count, trips_of_bookings
from tarmac.outputs.presenter import airline_plan
from tarmac.airline.roster import Roster
from tarmac.commands.terminal import show, show_table
from workers.home import Home

if TYPE_CHECKING:
    from society.runtime.store import Run


def show_summary(summary: Mapping[str, Any], out: Path) -> None:
    rows = _airline_rows(summary) if summary["scenario"] == "airline" else _plain_rows(summary)
    files = sorted(path.name for path in out.iterdir() if path.name in FILES)
    show_table([("Run", f"{summary['run']} ({summary['status']})"), *rows, ("Files", f"{out}: {', '.join(files)}")])
    if "model" in summary:
        _show_model(summary)
    if summary["status"] == "open":
        show(f"The run is open. Send news with `tarmac update {summary['run']} CASE`, or end it with `tarmac close`.")


FILES = (
    "plan.csv",
    "rooms.csv",
    "extras.csv",
    "exceptions.csv",
    "changes.csv",
    "summary.json",
    "log.jsonl",
    "report.html",
    "history",
)


def _airline_rows(summary: Mapping[str, Any]) -> list[tuple[str, str]]:
    def figure(measure: str) -> str:
        gap = summary["gaps"][measure]
        doubt = "not proven optimal" if gap is None else f"at most {gap:,} above the optimum"
        return f"{summary[measure]:,}" + (f" ({doubt})" if gap != 0 else "")

    head_counts = [measure for measure in summary["gaps"] if measure != "inconvenience"]
    is_proven = all(summary["proven_optimal"][measure] for measure in head_counts)
    whose = trips_of_bookings(summary["trips"], summary["bookings"])
    return [
        ("Displaced", f"{count(summary['displaced'], 'passenger')} in {whose}"),
        *([("By cause", by_cause(summary["displaced_by"]))] if summary["displaced"] else []),
        ("Seated", f"{summary['seated']:,}"),
        ("Unseated", figure("unseated")),
        *((f"Failed: {category}", figure(f"{category}_failed")) for category in summary["class_order"]),
        *([("Vulnerable stranded", figure(STRANDED))] if STRANDED in summary else []),
        ("Head counts", "proven optimal" if is_proven else "not all proven optimal"),
        ("Overnight", f"{summary['overnight']:,}, of whom {summary['unhoused']:,} lack a room"),
        ("Rulings", f"{summary['rulings']:,} in {summary['rounds']:,} rounds, and {summary['sweeps']:,} by sweep"),
        ("Exceptions", f"{summary['exceptions']:,}"),
    ]


def _show_model(summary: Mapping[str, Any]) -> None:
    model, server = summary["model"], "Alibaba's service" if summary["models"]["is_hosted"] else "a server of your own"
    if served_by := summary.get("bill", {}).get("served_by"):
        server += f" that calls it {' and '.join(served_by)}"
    show(
        f"\nThe model, on {server}, had {model['turns']} turns: {model['retried']} needed a second answer, "
        f"and {model['fallbacks']} had no usable one."
    )
    if "share_of_moves" in model:
        shares = f"{model['share_of_moves']:.0%} of the desks' moves and {model['share_of_rulings']:.0%} of the rulings"
        show(f"It decided {shares}. Policies and the solver decided the rest.")
    if bill := summary.get("bill"):
        rounds = {f"round {number}": line for number, line in bill["by_round"].items() if "rounds" in summary}
        lines = {**bill["by_desk"], **rounds, "total": bill["total"]}
        header = ("Bill (estimated)", "calls", "input", "cached", "output", "thinking", "seconds", "USD")
        show_table([header, *((name, *map(_figure, line.values())) for name, line in lines.items())])
        if bill["unconfirmed_cost"]:
            show(
                f"Calls that were lost, or reported no usage, may have cost up to ${bill['unconfirmed_cost']:.4f} more."
            )


def _figure(value: float) -> str:
    return f"{value:,}" if isinstance(value, int) else f"{value:.4f}"


def _plain_rows(summary: Mapping[str, Any]) -> list[tuple[str, str]]:
    """A scenario's own figures come first in its summary."""
    own = takewhile(lambda item: item[0] != "run", summary.items())
    return [(name.replace("_", " ").capitalize(), str(value)) for name, value in own if isinstance(value, int | str)]


def pending_rulings(home: Home, run: "Run", roster: Roster) -> dict[str, list[str]]:
    """Each ruling that waits for a verdict, with its exceptions in words."""
    if not (run.stop and run.stop.drafts):
        return {}
    with home.runner.inspect(run.id) as (_, procedure):
        plan = airline_plan(procedure)
    return {
        draft: [describe(each, plan.world.rulebook, roster.name_of) if plan else str(each) for each in referrals]
        for draft, referrals in run.stop.drafts.items()
    }


def show_pending(run: "Run", pending: Mapping[str, list[str]]) -> None:
    show(f"Run {run.id} waits for approval. Its outputs are written once every ruling is decided.")
    for draft, exceptions in pending.items():
        show(f"Ruling {draft}:")
        for exception in exceptions:
            show(f"  - {exception}")
    ruling = " RULING" if len(pending) > 1 else f" {next(iter(pending))}"
    show(f"Decide with `tarmac approve {run.id}{ruling}` or `tarmac reject {run.id}{ruling} --reason TEXT`.")
