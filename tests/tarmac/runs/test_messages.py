"""What a command says of a fault is true."""

import asyncio
import json
from types import SimpleNamespace

import pytest
from sqlalchemy import NullPool, create_engine, make_url
from temporalio.api.enums.v1 import WorkflowTaskFailedCause
from temporalio.api.history.v1 import HistoryEvent
from temporalio.api.workflowservice.v1 import DescribeWorkflowExecutionResponse

from society.log.chain import Head
from tests.support import KEYS
from tests.tarmac.runs.desk import Desk
from workers.workflow_status import trouble


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path)
    desk.open()
    return desk


@pytest.mark.parametrize("forgery", ["signature", "content"])
def test_only_a_sound_open_log_is_advised_to_allow_open(forgery, desk, capsys):
    assert desk("verify", desk.out) == 1
    assert "--allow-open" in (said := capsys.readouterr().err)
    assert "Do not rely" not in said
    *lines, last = desk.log.splitlines(keepends=True)
    entry = json.loads(last)
    false = Head(entry["seq"], entry["prev"]).link("checkpoint", entry["body"] | {"round": 99}, KEYS).line()
    forged = json.dumps(entry | {"sig": "0" * 128}).encode() if forgery == "signature" else false
    (desk.out / "log.jsonl").write_bytes(b"".join(lines) + forged)
    assert desk("verify", desk.out) == 1
    assert "--allow-open" not in (said := capsys.readouterr().err)
    assert "Do not rely" in said


def test_a_sound_log_without_a_history_is_not_called_unreliable(desk, capsys):
    assert desk("verify", desk.out, "--history", "--allow-open") == 1
    assert "The log is sound, but I7 could not be checked" in (said := capsys.readouterr().err)
    assert "Do not rely" not in said


@pytest.mark.parametrize("cause", [None, "WORKFLOW_WORKER_UNHANDLED_FAILURE", "NON_DETERMINISTIC_ERROR"])
def test_only_a_replay_that_differs_is_blamed_on_the_workers_release(cause):
    async def describe(**_):
        return SimpleNamespace(raw_description=DescribeWorkflowExecutionResponse(pending_workflow_task={"attempt": 5}))

    async def events(**_):
        if cause is None:
            yield HistoryEvent(workflow_task_timed_out_event_attributes={})
        else:
            number = WorkflowTaskFailedCause.Value(f"WORKFLOW_TASK_FAILED_CAUSE_{cause}")
            yield HistoryEvent(workflow_task_failed_event_attributes={"cause": number})

    said = asyncio.run(trouble(SimpleNamespace(describe=describe, fetch_history_events=events)))
    assert ("cannot replay" if cause == "NON_DETERMINISTIC_ERROR" else "busy machine") in said


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN1"])
def test_a_postgres_database_holds_any_text_or_is_refused(encoding, postgres_cluster, tmp_path, capsys):
    url = make_url(postgres_cluster)
    engine = create_engine(url.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT", poolclass=NullPool)
    with engine.connect() as connection:
        connection.exec_driver_sql(
            f"CREATE DATABASE \"{encoding}\" ENCODING '{encoding}' LOCALE 'C' TEMPLATE template0"
        )
    desk = Desk(tmp_path / "東京", TARMAC_DB_URL=url.set(database=encoding).render_as_string(hide_password=False))
    if encoding == "LATIN1":
        assert desk.open() == 2
        assert "Create one with UTF8" in capsys.readouterr().err
    else:
        assert desk.open() == desk("close", "day") == desk("verify", desk.out) == 0
