"""The Batch API: many runs' questions in one file, at a lower price."""

import hashlib
import threading
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Final

import msgspec

from society.model.faults import SPOILT, Paused, classify
from society.model.question import Reply
from society.model.wire import read_completion
from society.runtime.model_calls.answers import Asked
from society.runtime.model_calls.asker import Asker

if TYPE_CHECKING:
    from openai.types import Batch

    from society.model.client import Client

MOST_TRIES = 4
MOST_LINES = 10_000  # The service takes 50,000 lines and 500 MB, and a line of ours is under 50 kB.
ENDED = ("completed", "failed", "expired", "cancelled")
URL: Final = "/v1/chat/completions"

_one_at_a_time = threading.Lock()  # An attempt that timed out may still be at work in its thread.


def advance(asker: Asker, waiting: Mapping[str, Sequence[str]]) -> bool:
    """Does whatever is next for these runs' questions, and says whether batching has done all that it can.

    It is safe to repeat after a crash at any point: a batch's name is stored before it is submitted, and is
    looked up on the server before it is submitted again. What it leaves unanswered (embeddings, lines that failed
    every try, runs at their cost limit) is for a live call, which gives the answer or the cause.
    """
    with _one_at_a_time:
        _name_batches(asker, _unanswered(asker, waiting))
        batches = defaultdict(list)
        for asked in _unanswered(asker, waiting):
            if asked.batch:
                batches[asked.batch].append(asked)
        is_done = [_attend(asker, name, lines) for name, lines in batches.items()]
        return all(is_done)


def _unanswered(asker: Asker, waiting: Mapping[str, Sequence[str]]) -> list[Asked]:
    return [asked for run, ids in sorted(waiting.items()) for asked in asker.answers.unanswered(run, ids)]


def _line_id(asked: Asked) -> str:
    return f"{asked.run}:{asked.question.id}"


def _name_batches(asker: Asker, unanswered: Sequence[Asked]) -> None:
    files = defaultdict(list)  # A file holds one model in one thinking mode.
    for asked in unanswered:
        if not asked.batch and asked.question.role != "embedding" and asked.batches_failed < MOST_TRIES:
            files[asked.question.request["model"], asked.question.thinks].append(asked)
    for lines in (
        file[start : start + MOST_LINES] for file in files.values() for start in range(0, len(file), MOST_LINES)
    ):
        content = [asker.store_id, *((_line_id(asked), asked.batches_failed) for asked in lines)]
        name = "tarmac-" + hashlib.sha256(msgspec.json.encode(content)).hexdigest()[:40]
        for asked in lines:
            with suppress(Paused):
                asker.reserve(replace(asked, batch=name), asker.spending(asked.run))


def _attend(asker: Asker, name: str, lines: Sequence[Asked]) -> bool:
    client = asker.client_for(lines[0])
    with client.sorting_faults():
        # The server's filter matches parts of names, so each is compared too.
        listed = client.api.batches.list(extra_query={"ds_name": name}, limit=100)
        batch = next((each for each in listed if (each.metadata or {}).get("ds_name") == name), None)
        if batch is None:
            _submit(client, name, lines)
            return False
        if batch.status not in ENDED:
            return False
        replies = _results(client, batch)
    for asked in lines:
        if reply := replies.get(_line_id(asked)):
            asker.store(asked, client.scrubbed(reply), asker.spending(asked.run), 0)
    missing = [asked for asked in lines if _line_id(asked) not in replies]
    for asked in missing:
        asker.answers.release(asked)
    return not missing


def _submit(client: "Client", name: str, lines: Sequence[Asked]) -> None:
    requests = [
        {"custom_id": _line_id(each), "method": "POST", "url": URL, "body": each.question.request} for each in lines
    ]
    file = client.api.files.create(
        file=(f"{name}.jsonl", msgspec.json.Encoder().encode_lines(requests)), purpose="batch"
    )
    client.api.batches.create(input_file_id=file.id, endpoint=URL, completion_window="24h", metadata={"ds_name": name})


def _results(client: "Client", batch: "Batch") -> dict[str, Reply]:
    replies = {}
    for file_id in filter(None, (batch.output_file_id, batch.error_file_id)):
        for line in client.api.files.content(file_id).content.splitlines():
            with suppress(ValueError, KeyError, TypeError, AttributeError):  # Such a line is simply sent again.
                result = msgspec.json.decode(line)
                if reply := _reply(result):
                    replies[result["custom_id"]] = reply
    return replies


def _reply(result: dict[str, Any]) -> Reply | None:
    response = result.get("response") or {}
    if response.get("status_code") == 200:
        return read_completion([response["body"]])
    fault = classify(response.get("status_code") or 0, result.get("error") or response.get("body"))
    return SPOILT.get(fault.kind)
