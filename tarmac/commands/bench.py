"""Comparing the arms."""

from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from society.errors import BadInput
from tarmac.commands.models import Brain, ModelOptions
from tarmac.commands.options import Engine, Json, NoWorker, Out, Sending, with_option_groups
from tarmac.commands.terminal import say, show, show_json, show_table

if TYPE_CHECKING:
    from tarmac.bench.runner import Bench

FAILURES_SHOWN = 5


@with_option_groups
def bench(
    out: Out,
    scenario: Annotated[
        list[str] | None,
        Option(
            "--scenario",
            "--case",
            metavar="CASE",
            help="storm-dfw (the default), hub-bank, crew-evening, the-machine, or a case folder. Repeat for more.",
        ),
    ] = None,
    arm: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Repeat for more. Default: blind-greedy, greedy, solver, no-mediator, society and strategic, "
            "or the scenario's own.",
        ),
    ] = None,
    seeds: Annotated[
        str, Option(metavar="N|LIST", help="A count, from seed 0, or seeds such as 1,4,10-19. A folder is run once.")
    ] = "10",
    deviations: Annotated[
        bool, Option("--deviations", help="Add an arm for each desk, in which it alone is strategic.")
    ] = False,
    brain: Brain = "policy",
    batch: Annotated[bool, Option("--batch", help="Ask the model through the Batch API: cheaper, and slow.")] = False,
    engine: Engine = "auto",
    concurrency: Annotated[int, Option(metavar="N", min=1, max=200, help="Runs at once, on Temporal.")] = 8,
    detach: Annotated[bool, Option("--detach", help="Submit the runs to the workers, and return.")] = False,
    no_worker: NoWorker = False,
    as_json: Json = False,
    *,
    model: ModelOptions,
) -> None:
    """Run each arm on the same seeds, verify every log, and write runs.csv and a report.

    The same command goes on after a kill, and tries failed runs again. With --brain qwen, each arm that has desks is
    run both by policies and by the model.

    Example: tarmac bench --out bench
    """
    from tarmac.bench.design import lay_out, read_seeds
    from tarmac.outputs.folder import check_writable
    from tarmac.runs.checks import checked_engine
    from tarmac.runs.dispatch import past_refusing
    from workers.engine import running

    if batch and brain == "policy":
        raise BadInput("--batch is for a model's calls. Add --brain qwen, or leave it out.")
    check_writable(out)
    arms = [name.strip() for names in arm or () for name in names.split(",")]
    trials = lay_out(scenario or ["storm-dfw"], arms, read_seeds(seeds), model.models(brain), deviations=deviations)
    if detach and not any(trial.is_logged for trial in trials):
        raise BadInput("blind-greedy gives workers nothing to do. Leave out --detach.")
    service = Sending().service()
    chosen = checked_engine(engine, service.home)
    if chosen.name == "inline" and (batch or detach or no_worker):
        option = "--batch" if batch else "--detach" if detach else "--no-worker"
        raise BadInput(f"{option} needs Temporal, and the engine is {chosen.description}. Use --engine temporal.")
    say(f"{len(trials):,} runs. Engine: {chosen.description}.")
    try:
        with running(chosen):
            from tarmac.bench.runner import Bench

            opened = Bench(service, chosen, trials, out, model.spending(), concurrency, batch, say)
            with past_refusing(service.home):
                if detach:
                    return _show_submitted(opened.submit(), len(trials), as_json)
                opened.drive(with_worker=not no_worker)
        with past_refusing(service.home):
            return _publish(opened, as_json)
    except KeyboardInterrupt:
        say("Interrupted, and nothing is lost. To go on, run the same command.")
        raise


def _show_submitted(workflow: str, runs: int, as_json: bool) -> None:
    if as_json:
        return show_json({"status": "submitted", "workflow": workflow, "runs": runs})
    return show(
        f"Submitted as workflow {workflow}. It moves while a `tarmac worker` runs.\n"
        "For the results, run the same command without --detach."
    )


def _publish(opened: "Bench", as_json: bool) -> None:
    from society.log.canonical import digest
    from tarmac.bench.report import comparisons, headline, report_files, tally
    from tarmac.bench.results import runs_csv
    from tarmac.outputs.folder import write_folder

    results = opened.results()
    trials = [opened.runs[trial.folder].id if trial.is_logged else trial.folder for trial in opened.trials]
    files = {"runs.csv": runs_csv(results)} | report_files(results)
    write_folder(opened.out, files, say, source=f"bench {digest(trials)[:12]}")
    failed = [f"{each.trial.folder.removeprefix('runs/')}: {each.error}" for each in results if each.error]
    if as_json:
        status = "failed" if failed else "done"
        show_json({"status": status, "runs": len(results), "failed": failed, "out": str(opened.out)})
    else:
        for comparison in comparisons(results):
            show_table(headline(comparison))
            show("")
        show(f"{tally(results)} Files: {opened.out}: runs.csv, report.md, report.html, runs/")
    for failure in failed[:FAILURES_SHOWN]:
        say(f"Failed: {failure}")
    if failed:
        say("runs.csv gives each cause. Once they are put right, the same command tries those runs again.")
        raise Exit(1)
