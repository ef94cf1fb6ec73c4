"""What the terminal shows of a run."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from tarmac.commands.terminal import show, show_json, show_table

if TYPE_CHECKING:
    from tarmac.runs.results import RunResult


def show_result(result: "RunResult", as_json: bool) -> None:
    from tarmac.outputs.presenter import presenter_of

    summary, run = result.summary, result.run
    if as_json:
        waiting = {"run": run, "status": result.status, "rulings": result.rulings}
        return show_json(waiting if result.rulings else summary | {"out": result.out and str(result.out)})
    if result.rulings:
        return show_waiting(run, result.rulings)
    names = ", ".join(sorted({name.partition("/")[0] for name in result.files}))
    files = f"{result.out}: {names}" if result.out else "none, since this run has no folder yet. Give --out"
    headline = presenter_of(summary["scenario"]).headline(summary)
    show_table([("Run", f"{run} ({result.status})"), *headline, ("Files", files)])
    if "model" in summary:
        _show_model(summary)
    if result.status == "open":
        show(f"The run is open. Send news with `tarmac update {run} CASE`, or end it with `tarmac close`.")
    return None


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


def show_waiting(run: str, pending: Mapping[str, list[str]]) -> None:
    show(f"Run {run} waits for approval. Its outputs are written once every ruling is decided.")
    for draft, exceptions in pending.items():
        show(f"Ruling {draft}:")
        for exception in exceptions:
            show(f"  - {exception}")
    ruling = " RULING" if len(pending) > 1 else f" {next(iter(pending))}"
    show(f"Decide with `tarmac approve {run}{ruling}` or `tarmac reject {run}{ruling} --reason TEXT`.")
