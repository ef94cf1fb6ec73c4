"""A change that would strand a run in flight fails here. `python -m scripts.record_histories` makes the files."""

import asyncio
import json
from pathlib import Path

import pytest
from temporalio import workflow
from temporalio.client import WorkflowHistory
from temporalio.worker import Replayer

from tests.support import Negotiated, hub_small
from tests.workers.harness import OnTemporal
from workers.history import check_history
from workers.worker import SANDBOX, WORKFLOWS

FOLDER = Path(__file__).parent / "histories"
STRANDED = sorted(FOLDER.glob("*/stranded.json"))
RECORDED = sorted({*FOLDER.glob("*/*.json")} - {*STRANDED})


def replay(path):
    events = json.loads(path.read_text())
    name = events["events"][0]["workflowExecutionStartedEventAttributes"]["workflowId"]
    replayer = Replayer(workflows=WORKFLOWS, workflow_runner=SANDBOX, build_id="replay")
    asyncio.run(replayer.replay_workflow(WorkflowHistory.from_json(name, events)))


@pytest.mark.parametrize("path", RECORDED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_recorded_history_replays(path):
    replay(path)


def test_a_history_that_the_workflow_would_not_write_fails():
    with pytest.raises(workflow.NondeterminismError, match="open_bids"):
        replay(STRANDED[-1])


def test_every_workflow_and_every_way_through_a_negotiation_is_recorded():
    assert len({path.stem.rpartition("-")[0] for path in RECORDED}) == len(WORKFLOWS)
    everything = "".join(path.read_text() for path in RECORDED)
    for mark in ("CONTINUED_AS_NEW", "TIMER_CANCELED", '"keep_history"', '"ask_model"', '"answered"', '"nudge"'):
        assert mark in everything


def test_a_run_whose_workflow_is_replayed_at_every_task_writes_the_same_log(temporal_address, tmp_path):
    run = OnTemporal(temporal_address, tmp_path)
    history = run.drive(events_per_segment=70, max_cached_workflows=0)
    assert run.log == Negotiated(hub_small()).log
    check_history(run.verified(), history)
