"""The ablation's workflow, replayed from its history at every task."""

import asyncio

from temporalio.client import WorkflowExecutionStatus

from activities.ablation import store_list
from scenarios.airline.scenario import Airline
from society.log.opening import Settings
from society.receipts import Listed
from society.runtime.runner import Runner
from society.runtime.store import Store
from tests.support import KEYS
from workers.connection import connect_to, task_queue, workflow_id
from workers.durable_ablation import kept_history
from workers.durable_run import DurableRun
from workers.worker import make_worker
from workflows.ablation import Ablation, AblationWorkflow


def test_it_pages_through_its_runs_one_at_a_time_and_leaves_alone_one_that_another_began(temporal_address, tmp_path):
    runner, scenario = Runner(Store(f"sqlite:///{tmp_path / 'store.db'}"), KEYS), Airline()
    store, each_seed = runner.store, [Settings("greedy", seed=seed) for seed in range(4)]
    runs = [runner.open(scenario, settings, scenario.facts(settings, KEYS)) for settings in each_seed]
    listed = [Listed(workflow_id(store, run.id), run.first_step) for run in runs]

    async def ablate():
        client = await connect_to(temporal_address)
        await DurableRun(client, store, runs[0]).start()
        ablation = Ablation(store_list(store, listed), concurrency=1, page_size=3)
        async with make_worker(client, runner, max_cached_workflows=0):
            await client.execute_workflow(
                AblationWorkflow.run, ablation, id=f"{store.id}-ablation", task_queue=task_queue(store, KEYS.public)
            )
        return [await client.get_workflow_handle(run.workflow).describe() for run in listed]

    described = asyncio.run(ablate())
    assert {each.status for each in described} == {WorkflowExecutionStatus.COMPLETED}
    assert [each.parent_id for each in described] == [None] + [f"{store.id}-ablation"] * 3
    assert described[1].parent_run_id == described[2].parent_run_id != described[3].parent_run_id
    times = [time for each in described for time in (each.start_time, each.close_time)]
    assert times == sorted(times)
    assert all(len(kept_history(store, run.id)) == 1 for run in runs)
