from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest
from pydantic import BaseModel

from society.errors import BadInput, RunFailed
from society.model.endpoint import Endpoint
from society.model.faults import Outage, Paused, classify, seconds_to_wait
from society.model.prompt import Prompt, read_answer, read_calls, request_for
from society.model.question import ToolCall
from society.model.settings import Consultation, Models, Spending
from society.runtime.model_calls.asker import Asker
from society.runtime.model_calls.bill import bill
from tarmac.commands.models import ModelOptions
from tests.standin import KEY, Fails, Hangs, Says, StandIn, Trickles, rendered, says_json, tokens


class Count(BaseModel):
    """Give a number."""

    number: int


def sent(asking):
    return sum(tokens(rendered(body)) for body in asking.server.chats)


def speak(gateway, text="Speak.", **limits):
    return gateway.consult("desk", Prompt("", text), lambda reply: reply.text, **limits)


def test_a_thinking_call_is_streamed_and_put_back_together(asking):
    asking.server.upsets.append(Says("A long answer, in many pieces.", [("count", {"number": 12345})]))
    reply = asking.ask(role="mediator")
    assert asking.server.chats[0]["stream"] is True
    assert reply.text == "A long answer, in many pieces."
    assert reply.calls == (ToolCall("count", '{"number": 12345}'),)
    assert (reply.fault, reply.usage.thinking) == (None, 50)


@pytest.mark.parametrize(
    ("role", "says"),
    [
        ("desk", Says("Half", finish="length")),
        ("desk", Says("Half", finish=None)),
        ("desk", Says("Half", headers={"x-dashscope-partialresponse": "true"})),
        ("mediator", Says("Half", finish="length")),
        ("mediator", Says("Half", finish=None)),
    ],
)
def test_a_reply_that_was_cut_off_is_paid_for_but_not_used(asking, role, says):
    asking.server.upsets.append(says)
    assert "cut off" in asking.ask(role=role).fault
    charged = bill(asking.store, asking.run)
    # A stream that broke off never said what it used.
    assert (charged["unconfirmed_cost"] if (role, says.finish) == ("mediator", None) else charged["total"]["cost"]) > 0


@pytest.mark.parametrize(
    ("failure", "is_rate_limit"),
    [
        (Fails(429, "limit_requests"), True),
        (Fails(429, "Throttling.RateQuota"), True),
        (Fails(429, "insufficient_quota", "Allocated quota exceeded, please increase your quota limit."), True),
        (Fails(500), False),
        (Fails(503, "ModelUnavailable"), False),
        (Hangs(30), False),
    ],
)
def test_what_may_pass_is_an_outage_and_the_client_does_not_retry(asking, failure, is_rate_limit):
    asking.spend(timeout_seconds=0.3 if isinstance(failure, Hangs) else 60)
    asking.server.upsets.append(failure)
    with pytest.raises(Outage) as outage:
        asking.ask()
    assert (outage.value.is_rate_limit, asking.server.attempts) == (is_rate_limit, 1)


@pytest.mark.parametrize("with_retries", [False, True])
@pytest.mark.parametrize(
    ("failure", "advice"),
    [
        (Fails(400, "Arrearage"), "bill"),
        (Fails(403, "AllocationQuota.FreeTierOnly"), "bill"),
        (Fails(429, "PrepaidBillOverdue"), "bill"),
        (Fails(429, "PostpaidBillOverdue"), "bill"),
        (Fails(429, "CommodityNotPurchased"), "bill"),
        (Fails(429, "insufficient_quota", "Free allocated quota exceeded."), "bill"),
        (Fails(401, "invalid_api_key"), "region"),
        (Fails(404, "model_not_found"), "names"),
        (Fails(501, "not_supported_error"), "--embedding-model none"),
        (Fails(400, "", "registry.ollama.ai/library/gemma3:1b does not support tools"), "--desk-json schema"),
        (Fails(500, "", "tools param requires --jinja flag"), "--desk-json schema"),
        (Fails(400, "", '"auto" tool choice requires --enable-auto-tool-choice and'), "--desk-json schema"),
    ],
)
def test_what_will_not_pass_stops_at_once(asking, failure, advice, with_retries):
    asking.server.upsets.append(failure)
    with pytest.raises(RunFailed, match=advice) as stop:
        asking.ask(with_retries=with_retries)
    assert not isinstance(stop.value, Outage)
    assert asking.server.attempts == 1


def test_the_inline_engine_waits_out_a_rate_limit(asking):
    asking.server.upsets += [Fails(429, "limit_requests", headers={"Retry-After": "0.01"})] * 3
    assert asking.ask(with_retries=True).text == "Fine."


def test_calls_that_time_out_count_toward_the_cost_limit(asking):
    asking.spend(timeout_seconds=0.2, max_cost=0.05, desk_price=(0, 10))  # Two cents a call, at worst.
    asking.server.script = lambda body: Hangs(30)
    question = asking.pose()
    for _ in range(2):
        with pytest.raises(Outage):
            asking.asker.answer(asking.run, question)
    with pytest.raises(Paused):
        asking.asker.answer(asking.run, question)
    assert bill(asking.store, asking.run)["unconfirmed_cost"] == pytest.approx(2 * 2048 * 10 / 1e6)


def test_a_stream_of_nothing_but_keep_alives_times_out(asking):
    asking.spend(timeout_seconds=0.5)
    asking.server.upsets.append(Trickles())
    with pytest.raises(Outage, match="did not answer in time"):
        asking.ask(role="mediator")


def test_patience_is_in_seconds_and_longer_for_a_rate_limit():
    assert [Outage("").delay(attempt, 0, 120) for attempt in (1, 2, 3, 9, 999)] == [1, 2, 4, 30, 30]
    assert Outage("").delay(1, 300, 120) == 1
    assert Outage("", is_rate_limit=True, retry_after=130).delay(2, 130, 120) == 130
    with pytest.raises(RunFailed, match="Gave up"):
        Outage("").delay(2, 130, 120)


def test_retry_after_is_read_as_seconds_or_a_date():
    soon = format_datetime(datetime.now(UTC) + timedelta(seconds=100), usegmt=True)
    assert 60 < seconds_to_wait(soon) <= 100
    assert [seconds_to_wait(text) for text in ("7", "1e9", "nan", "soon", "a, b", None)] == [7, 3600, *[None] * 4]


def test_the_key_is_in_no_error_and_no_stored_answer(asking):
    asking.server.upsets.append(Says(f"Your key is {KEY}", [("count", {"key": KEY})]))
    assert KEY not in repr(asking.ask())
    asking.server.key = "sk-another"
    with pytest.raises(RunFailed, match=r"provided: \[key\]") as failure:
        asking.ask("Again.")
    assert failure.value.__cause__ is None


def test_a_redirect_is_not_followed(asking):
    with StandIn(lambda body: Says("Elsewhere.")) as other:
        asking.server.upsets.append(Fails(307, headers={"Location": f"{other.url}/chat/completions"}))
        with pytest.raises(RunFailed):
            asking.ask()
        assert other.attempts == 0


def test_a_run_is_not_moved_between_the_service_and_another_server(asking):
    with pytest.raises(RunFailed, match="began on Alibaba's service"):
        asking.ask(models=Models(is_hosted=True))
    assert asking.server.attempts == 0


@pytest.mark.parametrize("url", ["127.0.0.1:8080", "ftp://127.0.0.1", "http://127.0.0.1:port", "http://"])
def test_a_base_url_that_is_none_is_refused(monkeypatch, url):
    monkeypatch.setenv("DASHSCOPE_BASE_URL", url)
    with pytest.raises(BadInput, match="DASHSCOPE_BASE_URL"):
        Endpoint.from_environment()


def test_an_unusable_answer_gets_one_retry_with_the_reason(asking):
    def count(gateway):
        prompt = Prompt("Be brief.", "Count, in JSON.", answer=Count)
        return gateway.consult("desk", prompt, lambda reply: read_answer(reply, Count).number)

    asking.server.upsets += [says_json({"number": "many"}), Says('<think>{hm}</think>```json\n{"number": 3}\n```')]
    assert asking.settle(count) == (3, [Consultation("desk", "retried", 2, 1, sent(asking))])
    assert "number Input should be a valid integer" in asking.server.chats[1]["messages"][1]["content"]
    assert asking.settle(count)[0] == 3
    assert len(asking.server.chats) == 2


@pytest.mark.parametrize("says", [Says("No."), Says(calls=[("search", {})]), Says(calls=[("count", '{"number": ')])])
def test_after_two_unusable_answers_the_turn_falls_back(asking, says):
    tools = {"count": Count}
    asking.server.script = lambda body: says
    result = asking.settle(
        lambda o: o.consult("desk", Prompt("", "Count.", tools=tools), lambda r: read_calls(r, tools))
    )
    assert result == (None, [Consultation("desk", "fallback", 2, tokens=sent(asking))])


@pytest.mark.parametrize(
    "failure",
    [
        Fails(400, "data_inspection_failed"),
        Fails(400, "InvalidParameter", "Range of input length should be [1, 129024]"),
        Fails(400, "", "request (9390 tokens) exceeds the available context size (8192 tokens), try increasing it"),
        Fails(500, "exceed_context_size_error", ""),
        Fails(500, "", "Context size has been exceeded."),
        Fails(400, "", "This model's maximum context length is 4096 tokens. However, you requested 5000 tokens."),
        Fails(400, "", "the input length exceeds the context length"),
    ],
)
def test_a_prompt_that_is_blocked_or_too_long_is_never_sent_again(asking, failure):
    asking.server.upsets.append(failure)
    assert asking.settle(speak) == asking.settle(speak) == (None, [Consultation("desk", "fallback", 1)])
    assert asking.server.attempts == 1


@pytest.mark.parametrize(
    "failure",
    [
        Fails(400, "invalid_parameter_error", "Model output became abnormal while generating a JSON response."),
        Fails(500, "", "Failed to parse tool call arguments as JSON: [json.exception.parse_error.101]"),
        Fails(500, "", "Failed to parse input at pos 12: the context length"),
        Fails(500, "", "The model produced output that does not match the expected peg-native format"),
        Fails(500, "", "error parsing tool call: raw='{', err=unexpected end of JSON input"),
    ],
)
def test_output_that_the_server_could_not_parse_is_an_unusable_answer(asking, failure):
    asking.server.upsets.append(failure)
    answer, (turn,) = asking.settle(speak)
    assert (answer, turn.result) == ("Fine.", "retried")
    assert "could not parse" in asking.server.chats[0]["messages"][1]["content"]
    asking.server.script = lambda body: failure
    for _ in range(2):
        assert asking.settle(lambda gateway: speak(gateway, "Again."))[0] is None
    assert asking.server.attempts == 4


def test_an_error_that_is_only_a_string_is_read():
    assert classify(500, {"error": "error parsing tool call: invalid character"}).kind == "garbled"


def test_a_prompt_that_might_pass_the_context_or_the_tokens_left_is_not_sent(asking):
    unasked = None, [Consultation("desk", "fallback", 0)]
    assert asking.settle(lambda gateway: speak(gateway, "旅" * 2000)) == unasked
    assert asking.settle(lambda gateway: speak(gateway, most_tokens=100)) == unasked
    assert asking.server.attempts == 0
    with pytest.raises(RunFailed, match="--context"):
        asking.gateway().require_usable(unasked[1])


def test_each_path_of_a_server_is_another_model(monkeypatch):
    def models(path):
        monkeypatch.setenv("DASHSCOPE_BASE_URL", f"http://127.0.0.1:9{path}")
        return ModelOptions().models("qwen")

    assert models("/small/v1") == models("/small/v1/") != models("/large/v1")


def test_the_context_leaves_room_for_thinking(monkeypatch):
    monkeypatch.setenv("DASHSCOPE_BASE_URL", "http://127.0.0.1:9/v1")
    assert [ModelOptions(thinking_budget=n).models("qwen").context for n in (0, None, 8048)] == [8192, 8192, 14192]
    with pytest.raises(BadInput, match="--thinking-budget of 0 at most"):
        ModelOptions(context=4096).models("qwen")


def test_retrieval_finds_the_nearest_text_and_embeds_each_text_once(asking):
    texts = [f"filler {'about nothing ' * n}" for n in range(22)] + ["crews land within their duty period"]
    assert asking.settle(lambda gateway: gateway.nearest("duty period of crews", texts, 1))[0] == [22]
    assert [len(body["input"]) for body in asking.server.embeddings] == [10, 10, 4]
    asking.another("later").settle(lambda gateway: gateway.nearest("filler", texts, 1))
    assert asking.server.embeddings[3]["input"] == ["filler"]
    assert asking.gateway(Models(is_hosted=False, embedding=None)).nearest("crews", texts, 1) == list(range(23))


def test_a_local_server_gets_its_own_switch_for_thinking_and_may_have_a_schema():
    models = Models(is_hosted=False, dialect="template", mediator_json="schema")
    request = request_for(Prompt("", "JSON", "mediator", answer=Count), models, seed=0)
    assert request["chat_template_kwargs"] == {"enable_thinking": True}
    assert request["response_format"]["json_schema"]["schema"]["required"] == ["number"]
    assert "enable_thinking" not in request


def test_cost_follows_the_prices():
    assert Spending().cost("desk", 1_000_000, 500_000, 100_000) == pytest.approx(0.20 + 0.04 + 0.16)
    assert Spending().cost("mediator", 1_000_000, 500_000, 1_000_000, is_batch=True) == pytest.approx(5.0)


def test_calls_side_by_side_keep_to_the_concurrency_and_the_cost_limit(asking):
    asking.spend(concurrency=2, max_cost=0.05, desk_price=(0, 20))
    asking.server.script = lambda body: Says("word " * 500)  # A cent each, and four cents at worst.
    questions = [asking.pose(f"Question {number}.") for number in range(12)]

    def is_answered(question):
        try:
            Asker(asking.store, lambda: Endpoint(asking.server.url, KEY)).answer(asking.run, question)
        except Paused:
            return False
        return True

    with ThreadPoolExecutor(12) as pool:
        answered = sum(pool.map(is_answered, questions))
    assert 1 <= answered == len(asking.server.chats) < 12
    assert bill(asking.store, asking.run)["total"]["cost"] <= 0.05
    assert asking.server.most_at_once <= 2
