"""Checking a log, and rebuilding a run's outputs from it."""

from dataclasses import replace
from typing import Annotated

from typer import Exit, Option

from tarmac.commands.options import AllowOpen, Json, Log, NoticeTemplate, Out, TrustedKey
from tarmac.commands.terminal import say, show, show_json, show_table

I7 = "Temporal's history and the chain agree, step for step"


def verify(
    log: Log,
    key: TrustedKey = None,
    history: Annotated[bool, Option("--history", help="Also check it against the history/ folder beside it.")] = False,
    allow_open: AllowOpen = False,
    as_json: Json = False,
) -> None:
    """Check a log's chain, signatures and every decision in it, with nothing but a public key.

    Example: tarmac verify out/log.jsonl --key signer.pub
    """
    from society.errors import Violation
    from tarmac.outputs.folder import history_beside
    from tarmac.runs.trust import log_file, read_log
    from workers.history import check_history
    from workers.home import Home

    try:
        verified = read_log(log, key, Home(), allow_open=allow_open)
        if history:
            if not (segments := history_beside(log_file(log))):
                raise Violation("I7", "no history/ folder lies beside it", cause="no history")
            check_history(verified, segments)
    except Violation as violation:
        if not as_json:
            raise
        fault = {"entry": violation.seq, "invariant": violation.invariant, "reason": violation.reason}
        show_json({"ok": False, **fault, "cause": violation.cause})
        raise Exit(1) from None
    procedure, status = verified.procedure, "closed" if verified.is_closed else "open"
    invariants = {**procedure.invariants, **({"I7": I7} if history else {})}
    if as_json:
        facts = {"run": procedure.opening.run, "status": status, "entries": len(verified.entries)}
        return show_json({"ok": True, **facts, "invariants": list(invariants)})
    show_table((name, "holds", title) for name, title in invariants.items())
    return show(f"Verified: run {procedure.opening.run}, {len(verified.entries):,} entries, {status}.")


def replay(
    log: Log,
    out: Out,
    case: Annotated[
        str | None, Option("--case", metavar="CASE", help="Puts booking references and your own columns back.")
    ] = None,
    notice_template: NoticeTemplate = None,
    key: TrustedKey = None,
    allow_open: AllowOpen = False,
    as_json: Json = False,
) -> None:
    """Verify a log and rebuild the run's outputs from it, without solving anything.

    Example: tarmac replay out/log.jsonl --out again --case my-case
    """
    from scenarios.airline.results.plan import plan_of
    from tarmac.airline.cases import airline_case, roster_for
    from tarmac.airline.notice_template import read_template
    from tarmac.airline.roster import Roster
    from tarmac.commands.summary import show_result
    from tarmac.outputs.folder import check_writable, write_folder
    from tarmac.outputs.manifest import LOG_ALONE
    from tarmac.outputs.presenter import render
    from tarmac.runs.remarks import with_proposals
    from tarmac.runs.results import RunResult
    from tarmac.runs.trust import own_keys, read_log
    from workers.home import Home

    check_writable(out)
    home = Home()
    verified, roster = read_log(log, key, home, allow_open=allow_open), Roster()
    if case and verified.procedure.opening.scenario == "airline":
        folder = airline_case(case, verified.procedure.opening.settings.seed)
        plan, kept = plan_of(verified.procedure), None
        if plan.updates:  # Only then can a booking have been dropped.
            from tarmac.runs.references import kept_for_log

            kept = kept_for_log(home, verified)
        roster = roster_for(plan, folder, own_keys(verified, home), kept)
        roster = with_proposals(home, plan, roster)
    if notice_template:
        roster = replace(roster, notice_template=read_template(notice_template, roster.columns))
    outputs = render(verified, roster)
    write_folder(out, outputs.files, say, source="replay" if case or notice_template else LOG_ALONE)
    summary = outputs.summary
    show_result(RunResult(summary["run"], summary["status"], summary, outputs.files, out), as_json)


def key() -> None:
    """Print this installation's public key, which others need to verify its logs.

    Example: tarmac key > signer.pub
    """
    from workers.home import Home

    show(Home().keys.public)
