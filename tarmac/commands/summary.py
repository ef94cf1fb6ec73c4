"""What the terminal shows of a run."""

import shlex
from collections.abc import Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from tarmac.commands.terminal import show, show_json, show_table
from tarmac.outputs.choices import Options, Traveller, offer_in_words

if TYPE_CHECKING:
    from tarmac.airline.effects import Changes, PartyChange
    from tarmac.runs.results import RunResult, RunStatus

MOST_SHOWN = 20  # Of each kind of change.


def show_result(result: "RunResult", as_json: bool) -> None:
    from tarmac.outputs.presenter import presenter_of

    summary, run = result.summary, result.run
    if result.changes and as_json:
        summary = summary | {"run": run, "status": result.status, "changes": asdict(result.changes)}
    elif result.changes:
        show_changes(result.changes, is_dry_run=result.status == "dry run")
        if result.status == "dry run":
            return None
    if as_json:
        if result.rulings:
            summary = summary | {"rulings": result.rulings, "waiting": [asdict(each) for each in result.waiting]}
        return show_json(summary | {"out": result.out and str(result.out)})
    if result.rulings:
        return show_waiting(result)
    names = ", ".join(sorted({name.partition("/")[0] for name in result.files}))
    files = f"{result.out}: {names}" if result.out else "none, since this run has no folder yet. Give --out"
    headline = presenter_of(summary["scenario"]).headline(summary)
    show_table([("Run", f"{run} ({result.status})"), *headline, ("Files", files)])
    if "model" in summary:
        _show_model(summary)
    if result.status == "open":
        show(f"The run is open. Send news with `tarmac update {run} CASE`, `flight` or `booking`. `close` ends it.")
    return None


def show_changes(changes: "Changes", *, is_dry_run: bool) -> None:
    if changes.amendment is None:
        return show(f"The run has this already, so it is not applied again: {changes}.\n")
    for line in changes.news:
        show(f"{line}.")
    heading = "Dry run, so nothing has changed. It would give" if is_dry_run else f"Amendment {changes.amendment}"
    show(f"{heading}: {changes}.")
    kinds = {"dropped": changes.dropped, "moved": changes.moved, "added": changes.added, "rooms": changes.rehoused}
    for kind, parties in kinds.items():
        show_table(_change_row(kind, each) for each in parties[:MOST_SHOWN])
        if len(parties) > MOST_SHOWN:
            show(f"  and {len(parties) - MOST_SHOWN:,} more {kind}, which --json lists")
    return show("A ruling in it would wait for approval.\n" if changes.needs_approval else "")


def _change_row(kind: str, change: "PartyChange") -> tuple[str, ...]:
    old, new = change.old_flights or "unseated", change.new_flights or "unseated"
    if kind == "rooms":
        old, new = change.old_rooms or "no room", change.new_rooms or "no room"
    elif old == new != "unseated":
        old, new = f"{old} ({change.old_cabins})", f"{new} ({change.new_cabins})"
    why = f"{change.reason} [{change.outlook}]" if kind == "moved" else change.reason
    name = change.booking if change.trip == 1 else f"{change.booking} (trip {change.trip})"
    return f"  {kind}", name, {"added": new, "dropped": old}.get(kind, f"{old} -> {new}"), why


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


def show_waiting(found: "RunResult | RunStatus") -> None:
    run, pending, stakes = found.run, found.rulings, {each.id: each for each in found.waiting}
    show(f"Run {run} waits for approval. Its outputs say so, and are provisional until every ruling is decided.")
    for draft, exceptions in pending.items():
        show(f"\nRuling {draft}:")
        for exception in exceptions:
            show(f"  - {exception}")
        if ruling := stakes.get(draft):
            for side in ruling.sides:
                show(f"  {_who(side)}, {side.role}")
                show(f"      if approved: {offer_in_words(side.if_approved)}")
                show(f"      if rejected: {offer_in_words(side.if_rejected)}")
            show(f"  Approve: {ruling.if_approved}\n  Reject:  {ruling.if_rejected}")
            if not ruling.is_rehearsed:
                show("  These journeys are what the verdict itself leaves. The desks then plan on from there.")
    name = " RULING" if len(pending) > 1 else f" {next(iter(pending))}"
    show(f"\nDecide with `tarmac approve {run}{name}` or `tarmac reject {run}{name} --reason TEXT`.")


def show_options(run: str, found: Options) -> None:
    show(f"{_who(found)} has {offer_in_words(found.current)}.\n")
    for each in found.options:
        show(f"{each.rank:>2}. {each.text}{' (what it has)' * each.is_current}")
        for other in each.moves:
            then = offer_in_words(other.after) if other.after or found.is_rehearsed else "whatever is then free"
            was = other.before.flights if other.before else "no seat"
            show(f"      {'Moves' if other.is_worse_off else 'Helps'} {_who(other)} from {was} to {then}")
        if not each.moves and not each.is_current:
            show("      Moves nobody")
    if found.unlisted:
        show(f"    And {found.unlisted:,} more, which --most shows.")
    if found.options:
        which = f"{shlex.quote(found.booking)} FLIGHT... --trip {found.trip}"
        show(f"\nTo take one: tarmac override {run} {which} --reason TEXT")
        if not found.is_rehearsed:
            show("Only those who would lose their seats are shown. With --dry-run it tells all that follows.")
    else:
        show("No journey that the rules allow has seats that could be freed. `tarmac explain` says why.")


def _who(party: Traveller) -> str:
    return f"{party.booking} ({f'trip {party.trip}, ' * (party.trip > 1)}{party.passengers} {party.category})"
