"""Starting and resuming runs, and working on them."""

import time
from contextlib import suppress
from typing import Annotated

from typer import Argument, Option

from tarmac.commands.models import Brain, MaxCost, MinUsable, ModelOptions, with_model_options
from tarmac.commands.options import Engine, Json, NewOut, NoWorker, Out, RunId, SameEngine

LARGEST_SEED = 2**53 - 1


@with_model_options
def run(
    case: Annotated[str, Argument(metavar="CASE", help="A case folder, or a built-in scenario such as storm-dfw.")],
    out: Out,
    engine: Engine = "auto",
    brain: Brain = "policy",
    arm: Annotated[
        str, Option(metavar="NAME", help="How the plan is reached. `tarmac bench` compares them.")
    ] = "society",
    seed: Annotated[int, Option(metavar="N", min=0, max=LARGEST_SEED, help="Varies a built-in scenario.")] = 0,
    run_id: Annotated[str | None, Option(metavar="ID", help="By default, a digest of the case and settings.")] = None,
    keep_open: Annotated[bool, Option("--keep-open", help="Stay open for updates and overrides.")] = False,
    require_approval: Annotated[
        bool, Option("--require-approval", help="A ruling that raises an exception waits for a person.")
    ] = False,
    time_limit: Annotated[
        float | None,
        Option(
            metavar="SECONDS", min=0, max=86_400, help="Settle for the best legal plan so far, with its proven gap."
        ),
    ] = None,
    no_worker: NoWorker = False,
    as_json: Json = False,
    *,
    model: ModelOptions,
) -> None:
    """Make the best legal rebooking plan, with a signed log. The same command resumes its run.

    Example: tarmac run storm-dfw --out out
    """
    began = time.time()
    from society.log.opening import Settings
    from tarmac.outputs.folder import check_writable
    from tarmac.airline.cases import find_source
    from workers.engine import choose_engine, running
    from workers.home import Home

    limit = None if time_limit is None else round(1000 * time_limit)
    settings = Settings(arm, brain, seed, keep_open, require_approval, limit, model.models(brain))
    check_writable(out)
    source, home = find_source(case, seed), Home()
    with running(choose_engine(engine, home)) as chosen:  # A private server starts while the rest loads.
        from tarmac.runs.service import Conductor

        conductor = Conductor(home, out, not no_worker, as_json, began)
        facts, roster = source.facts(settings, home.keys)
        scenario = source.scenario
        del source  # Most of a case is bookings that nothing has disturbed.
        opened = conductor.open(scenario, settings, facts, run_id, roster)
        conductor.conduct(chosen, opened, roster=roster, options=model.run_options(opened.options))


def resume(
    run_id: RunId,
    out: NewOut = None,
    max_cost: MaxCost = None,
    min_usable: MinUsable = None,
    engine: SameEngine = None,
    no_worker: NoWorker = False,
    as_json: Json = False,
) -> None:
    """Go on with a run from the step it was in, and write its outputs.

    Example: tarmac resume 3f9c2a7be014
    """
    from tarmac.runs.service import Conductor
    from workers.home import Home

    conductor = Conductor(Home(), out, not no_worker, as_json)
    found = conductor.find(run_id)
    conductor.go_on(found, engine, options=ModelOptions(max_cost, min_usable).run_options(found.options))


def worker() -> None:
    """Take steps of any run that has this database and this key, until stopped.

    It uses the server at TEMPORAL_ADDRESS, or else this installation's private one.

    Example: TEMPORAL_ADDRESS=localhost:7233 tarmac worker
    """
    from tarmac.commands.terminal import say
    from workers.engine import choose_engine, running
    from workers.home import Home
    from workers.outages import OutageRetry
    from workers.worker import run_until_done, serve

    home = Home()
    runner = OutageRetry(say).retry(lambda: home.runner)
    if strangers := [run.id for run in runner.store.runs() if run.next_step and run.key != runner.keys.public]:
        say(f"{len(strangers)} open run(s), such as {strangers[0]}, have another key. This worker leaves them alone.")
    with running(choose_engine("temporal", home)) as engine, suppress(KeyboardInterrupt):
        say(f"Engine: {engine.description}.")
        run_until_done(serve(engine, runner, say))
