"""Starting and resuming runs, and working on them."""

from contextlib import suppress
from typing import Annotated

from typer import Argument, Option

from tarmac.commands.models import Brain, MaxCost, MinUsable, ModelOptions
from tarmac.commands.options import Engine, Json, NoticeTemplate, NoWorker, Out, RunId, Sending, with_option_groups
from tarmac.commands.summary import show_result
from tarmac.commands.terminal import say

LARGEST_SEED = 2**53 - 1
TimeLimit = Annotated[
    float | None, Option(metavar="SECONDS", min=0, help="Settle for the best legal plan so far, with its proven gap.")
]


@with_option_groups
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
    time_limit: TimeLimit = None,
    notice_template: NoticeTemplate = None,
    no_worker: NoWorker = False,
    as_json: Json = False,
    *,
    model: ModelOptions,
) -> None:
    """Make the best legal rebooking plan, with a signed log. The same command resumes its run.

    Example: tarmac run storm-dfw --out out
    """
    service = Sending(out, engine, no_worker).service()
    result = service.start(
        case,
        out,
        run_id=run_id,
        keep_open=keep_open,
        require_approval=require_approval,
        time_limit=time_limit,
        arm=arm,
        seed=seed,
        models=model.models(brain),
        spending=model.spending(),
        notice_template=notice_template,
    )
    show_result(result, as_json)


@with_option_groups
def resume(
    run_id: RunId,
    time_limit: TimeLimit = None,
    max_cost: MaxCost = None,
    min_usable: MinUsable = None,
    notice_template: NoticeTemplate = None,
    *,
    how: Sending,
) -> None:
    """Go on with a run from the step it was in, and write its outputs.

    Example: tarmac resume 3f9c2a7be014
    """
    spending = ModelOptions(max_cost, min_usable).spending()
    result = how.service().resume(
        run_id, how.out, time_limit=time_limit, spending=spending, notice_template=notice_template
    )
    show_result(result, how.as_json)


def worker() -> None:
    """Take steps of any run that has this database and this key, until stopped.

    It uses the server at TEMPORAL_ADDRESS, or else this installation's private one.

    Example: TEMPORAL_ADDRESS=localhost:7233 tarmac worker
    """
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
        run_until_done(serve(engine, home, say))
