"""From stored runs to verified results, and to runs.csv."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from scenarios.airline.arms.catalogue import DEVIATIONS
from scenarios.airline.domain.measures import REPORTED
from scenarios.airline.results.plan import Plan, plan_of
from society.errors import Violation
from society.runtime.model_calls.bill import bill
from society.runtime.store import Store
from society.scenario.verifier import Verified, verify_log
from tarmac.bench.design import Trial
from tarmac.bench.figures import BEFORE_SWEEP, Figures, blind_figures, protected_harms, run_figures, stakes_of
from tarmac.outputs.folder import history_files, write_folder
from tarmac.outputs.spreadsheet import to_csv
from workers.history import check_history
from workers.home import Home

GAP = "gap_"
WORSE_OFF = "protected_parties_worse_off"
BILL = {
    "model_calls": "Model calls",
    "batched_calls": "Of those, in batches",
    "input_tokens": "Input tokens",
    "cached_tokens": "Of those, cached",
    "output_tokens": "Output tokens",
    "thinking_tokens": "Of those, thinking",
    "cost": "Cost, US dollars, estimated",
    "model_seconds": "Seconds waiting for the model",
    "seconds": "Seconds in steps",
}
OUR_COLUMNS = {"scenario", "arm", "seed", "brain", "status", "stakes", "served_by", "verified", "log", "error", *BILL}


@dataclass
class TrialResult:
    trial: Trial
    figures: Figures = field(default_factory=dict)  # A run that failed has none: it is never a low score.
    error: str | None = None
    foul: str = ""  # The audit that its log fails. That is a result, so its figures count.
    verified: str = ""  # What was checked.
    stakes: Counter[int] = field(default_factory=Counter)
    harms: Mapping[str, int] = field(default_factory=dict)  # Of each protected party.
    served_by: str = ""


def score_unlogged(trial: Trial, home: Home) -> TrialResult:
    assert trial.source.folder
    return TrialResult(trial, blind_figures(trial.source.folder.case, home.keys))


def collect(
    trial: Trial, run_id: str, history: Sequence[bytes] | None, home: Home, out: Path, say: Callable[[str], None]
) -> TrialResult:
    """Verifies a run's log as a stranger would, keeps it under `out`, and takes the figures from what it replays to.

    `history` is None on an engine that has none.
    """
    run = home.store.run(run_id)
    if run.next_step or history == []:
        return TrialResult(
            trial, error=f"Run {run.id}: {run.stop.reason if run.stop else 'its workflow was ended early.'}"
        )
    lines = home.store.lines(run.id, 0, run.head.length)
    write_folder(out / trial.folder, {"log.jsonl": b"".join(lines), **history_files(history or ())}, say)
    try:
        verified = verify_log(lines, home.keys.public, allow_foul_play=True)
        if history:
            check_history(verified, history)
    except Violation as violation:
        return TrialResult(trial, error=f"Run {run.id} does not verify: {violation}.")
    result = TrialResult(trial, verified="log and history" if history else "log")
    try:
        verified.procedure.audit()
    except Violation as violation:
        result.foul = str(violation)
    summary = verified.procedure.summary()
    if trial.is_airline:
        plan = plan_of(verified.procedure)
        earlier = _before_sweep(plan, lines, home.keys.public)
        result.figures = run_figures(plan, plan_of(earlier.procedure) if earlier else None)
        result.stakes, result.harms = Counter(stakes_of(plan.state)), protected_harms(plan)
    else:
        result.figures = _numbers(summary)
    if trial.settings.models:
        result.figures |= _numbers(summary.get("model", {}), "model_")
    _add_bill(result, home.store, run.id)
    return result


def _before_sweep(plan: Plan, lines: Sequence[bytes], key: str) -> Verified | None:
    if not (plan.state.charter.desks and plan.state.charter.sweeps):
        return None
    sweep, _ = plan.state.record.rulings[-1]
    return verify_log(lines[: sweep.seq], key, allow_open=True)


def _numbers(summary: Mapping[str, Any], prefix: str = "") -> Figures:
    """Those that would take the name of one of our own columns are set apart. True and false become 1 and 0."""
    numbers = {prefix + name: value + 0 for name, value in summary.items() if isinstance(value, int | float)}
    return {f"own_{name}" if name in OUR_COLUMNS else name: value for name, value in numbers.items()}


def _add_bill(result: TrialResult, store: Store, run_id: str) -> None:
    charged = bill(store, run_id)
    total = dict(charged["total"])
    calls = {"model_calls": total.pop("calls"), "batched_calls": charged["batched_calls"]}
    timings = {"model_seconds": total.pop("seconds"), "seconds": round(sum(store.step_seconds(run_id).values()), 3)}
    result.figures |= calls | total | timings
    if calls["model_calls"]:
        result.served_by = f"{', '.join(charged['servers'])}, answering as {', '.join(charged['served_by'])}"


def add_gaps(results: Sequence[TrialResult]) -> None:
    """Each measure less the optimum's, where the `solver` arm has proven the head counts of one."""
    optima = {
        (each.trial.scenario, each.trial.settings.seed): each.figures
        for each in results
        if each.trial.is_airline and each.trial.label == "solver" and each.figures.get("head_counts_proven")
    }
    for each in results:
        if each.figures and (best := optima.get((each.trial.scenario, each.trial.settings.seed))):
            each.figures |= {
                when + GAP + name: each.figures[when + name] - best[name]
                for when in ("", BEFORE_SWEEP)
                for name in (*REPORTED, "protected_failed", "unhoused")
                if when + name in each.figures
            }


def add_losers(results: Sequence[TrialResult]) -> None:
    """Equal head counts can hide that strategy gave one protected party's seat to another."""
    sincere = {
        (each.trial.scenario, each.trial.settings.seed, each.trial.brain): each.harms
        for each in results
        if each.trial.settings.arm == "society" and each.trial.is_airline and each.figures
    }
    for each in results:
        twin = sincere.get((each.trial.scenario, each.trial.settings.seed, each.trial.brain))
        if each.trial.settings.arm in ("strategic", *DEVIATIONS) and each.figures and twin is not None:
            each.figures[WORSE_OFF] = sum(each.harms[party] > harms for party, harms in twin.items())


def runs_csv(results: Sequence[TrialResult]) -> bytes:
    """Nothing in it depends on the signing key, and only the columns named `seconds` on the machine."""
    measures = REPORTED if any(each.trial.is_airline for each in results) else ()
    fullest_first = sorted(results, key=lambda each: -len(each.figures))
    rest = dict.fromkeys(name for each in fullest_first for name in each.figures if name not in measures)
    rows = [
        {
            "scenario": each.trial.scenario,
            "arm": each.trial.settings.arm,
            "seed": each.trial.settings.seed,
            **{name: each.figures.get(name) for name in measures},
            "brain": each.trial.brain,
            "status": "failed" if each.error else "failed an audit" if each.foul else "done",
            **{name: each.figures.get(name) for name in rest},
            "stakes": " ".join(f"{count}x{stake}" for stake, count in sorted(each.stakes.items())),
            "served_by": each.served_by,
            "verified": "" if each.foul else each.verified,
            "log": f"{each.trial.folder}/log.jsonl" if each.verified else "",
            "error": each.error or each.foul,
        }
        for each in results
    ]
    return to_csv(list(rows[0]), (row.values() for row in rows))
