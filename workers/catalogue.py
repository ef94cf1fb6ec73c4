"""Everything that a worker can run."""

from collections.abc import Callable
from typing import Any

from temporalio.client import Client

from activities.ablation import AblationActivities
from activities.history import HistoryKeeper
from activities.model import ModelCalls
from activities.steps import StepActivity
from society.runtime.runner import Runner
from workflows.ablation import AblationWorkflow, BatcherWorkflow
from workflows.negotiation import NegotiationWorkflow

WORKFLOWS: list[type] = [NegotiationWorkflow, AblationWorkflow, BatcherWorkflow]


def activities_of(client: Client, runner: Runner) -> list[Callable[..., Any]]:
    keeper, ablation = HistoryKeeper(client, runner.store), AblationActivities(client, runner)
    return [
        StepActivity(runner).take,
        ModelCalls(runner).ask_model,
        keeper.keep_history,
        ablation.list_runs,
        ablation.settle_run,
        ablation.advance_batch,
    ]
