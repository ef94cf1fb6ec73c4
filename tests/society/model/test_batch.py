import pytest

from society.model.faults import Outage
from society.runtime.model_calls.batch import MOST_TRIES, advance
from society.runtime.model_calls.bill import bill
from tests.standin import Fails, Says


def finish(asking, waiting):
    assert any(advance(asking.asker, waiting) for _ in range(30))


def test_many_runs_share_a_batch_for_each_model_at_half_the_price(asking):
    runs = [asking, asking.another("second"), asking.another("third")]
    asking.server.script = lambda body: Says(body["messages"][1]["content"])
    waiting = {each.run: [each.pose(f"I am {each.run}."), each.pose("Rule.", role="mediator")] for each in runs}
    finish(asking, waiting)
    assert [len(batch["lines"]) for batch in asking.server.batches] == [3, 3]
    assert [asking.asker.answers.reply(run, ids[0]).text for run, ids in waiting.items()] == [
        f"I am {run}." for run in waiting
    ]
    live = asking.another("live")
    live.ask("I am run.")
    live.ask("Rule.", role="mediator")
    batched, full = (bill(asking.store, run)["total"]["cost"] for run in ("run", "live"))
    assert batched == pytest.approx(full / 2, abs=1e-6)


@pytest.mark.parametrize("fate", ["error", "expired"])
def test_only_the_lines_that_failed_are_sent_again(asking, fate):
    waiting = {asking.run: [asking.pose(f"Question {number}.") for number in range(4)]}
    unlucky = f"{asking.run}:{waiting[asking.run][2]}"
    asking.server.spoil_line = lambda line: line["custom_id"] == unlucky and len(asking.server.batches) == 1 and fate
    finish(asking, waiting)
    assert [line["custom_id"] for line in asking.server.batches[1]["lines"]] == [unlucky]
    assert len(asking.server.batches) == 2
    assert not asking.asker.answers.unanswered(asking.run, waiting[asking.run])


def test_a_line_that_always_fails_is_left_for_a_live_call(asking):
    waiting = {asking.run: [asking.pose()]}
    asking.server.spoil_line = lambda line: "error"
    finish(asking, waiting)
    assert len(asking.server.batches) == MOST_TRIES
    asking.asker.answer(asking.run, waiting[asking.run][0])
    assert bill(asking.store, asking.run)["batched_calls"] == 0
    assert bill(asking.store, asking.run)["total"]["calls"] == 1


def test_a_line_that_moderation_blocked_is_not_sent_again(asking):
    asking.server.script = lambda body: Fails(400, "DataInspectionFailed")
    question = asking.pose()
    finish(asking, {asking.run: [question]})
    assert len(asking.server.batches) == 1
    assert asking.asker.answers.reply(asking.run, question).is_blocked


def test_a_batch_whose_creation_was_never_confirmed_is_not_submitted_twice(asking):
    def lose_the_reply():
        raise ConnectionError

    waiting = {asking.run: [asking.pose()]}
    asking.server.on_batch_created = lose_the_reply
    with pytest.raises(Outage):
        advance(asking.asker, waiting)
    finish(asking, waiting)
    assert len(asking.server.batches) == len(asking.server.chats) == 1


def test_a_run_at_its_cost_limit_stays_out_of_the_batch(asking):
    poor = asking.another("poor")
    poor.spend(max_cost=0)
    finish(asking, {asking.run: [asking.pose()], poor.run: [poor.pose()]})
    assert [line["custom_id"].partition(":")[0] for line in asking.server.batches[0]["lines"]] == [asking.run]
    assert len(asking.server.batches) == 1
