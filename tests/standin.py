"""A stand-in for Alibaba's model service, on loopback. It enforces that service's documented rules, and answers
from a script. It is not a model, and nothing that it says is a model's result."""

import hashlib
import json
import os
import random
import re
import threading
from collections import deque
from dataclasses import dataclass, field

from flask import Flask, Response, jsonify, request
from werkzeug.serving import WSGIRequestHandler, make_server

KEY = "sk-stand-in-0123456789abcdef"
LEAST_CACHED = 1024
DIMENSIONS = 64
BY_SCHEMA = {"desk_json": "schema", "mediator_json": "schema", "mediator": "qwen3.7-plus", "thinking_budget": 0}


@dataclass
class Says:
    text: str = ""
    calls: list = field(default_factory=list)  # Pairs of a name and arguments: a dict, or raw text.
    finish: str | None = "auto"
    headers: dict = field(default_factory=dict)
    odds: dict | None = None  # First tokens and their log-probabilities, given if they are asked for.


@dataclass
class Fails:
    status: int
    code: str = "internal_error"
    message: str = "It went wrong."
    headers: dict = field(default_factory=dict)

    @property
    def body(self):
        return {"error": {"code": self.code, "message": self.message, "type": self.code}}


@dataclass
class Hangs:
    seconds: float


class Trickles:
    pass


def says_json(value):
    return Says(json.dumps(value))


def any_that_fits(schema, rng):
    """What a server that enforces the schema could say, were its model to choose at random."""
    if "anyOf" in schema:
        return any_that_fits(rng.choice(schema["anyOf"]), rng)
    if "enum" in schema:
        return rng.choice(schema["enum"])
    if schema["type"] == "object":
        return {name: any_that_fits(each, rng) for name, each in schema["properties"].items()}
    if schema["type"] == "array":
        parts = schema.get("prefixItems") or [schema["items"]] * rng.randint(
            schema.get("minItems", 0), schema["maxItems"]
        )
        return [any_that_fits(each, rng) for each in parts]
    if schema["type"] == "integer":
        return rng.randint(schema["minimum"], schema["maximum"])
    return "".join(rng.choices("abc é旅.", k=schema["maxLength"]))


def at_random(seed):
    """A script for a server with no tool calling."""

    def script(body):
        assert "tools" not in body
        schema = body["response_format"]["json_schema"]["schema"]
        return says_json(any_that_fits(schema, random.Random(f"{seed} {rendered(body)}")))

    return script


def context_taken(body):
    """Each byte outside ASCII counts as a token, as it may in an English tokenizer."""
    prompt = rendered(body)
    foreign = len(prompt.encode()) - len(prompt.encode("ascii", "ignore"))
    return tokens(prompt) + foreign + body["max_tokens"] + body.get("thinking_budget", 0)


def rendered(body):
    """The prompt in the order of Qwen's chat template: the system text, the tools, then the rest."""
    system, *rest = (message["content"] for message in body["messages"])
    return system + json.dumps(body.get("tools", "")) + "".join(rest)


def tokens(text):
    return len(re.findall(r"[A-Za-z]{1,8}|\d|[^\w\s]{1,2}|\n+", text))


def broken_rule(body):
    thinks = body.get("enable_thinking")
    text = " ".join(message["content"] for message in body["messages"] if message["role"] in ("system", "user"))
    mode = body.get("response_format", {}).get("type")
    rules = {
        "enable_thinking must be sent": thinks is None,
        "tool_choice may not be required": body.get("tool_choice") == "required",
        "a tool may not be forced while thinking": thinks and isinstance(body.get("tool_choice"), dict),
        "a tool may not be named search": any(tool["function"]["name"] == "search" for tool in body.get("tools", ())),
        "JSON mode is not supported while thinking": thinks and mode,
        "messages must contain the word json": mode == "json_object" and "json" not in text.lower(),
        "this model has no structured output": mode and body["model"] == "qwen3.7-max",
        "Range of top_logprobs should be [0, 5]": body.get("top_logprobs", 0) > 5,
        "max_tokens must be sent": "max_tokens" not in body,
        "thinking_budget must be sent": thinks and "thinking_budget" not in body,
    }
    return next((rule for rule, is_broken in rules.items() if is_broken), None)


class _Quiet(WSGIRequestHandler):
    def log(self, *arguments):
        pass


class StandIn:
    """`script(body)` gives a Says, a Fails, a Hangs or a Trickles for each chat request. `upsets` are used up first."""

    def __init__(self, script):
        self.script = script
        self.upsets = deque()
        self.key = KEY
        self.least_cached = LEAST_CACHED
        self.chats, self.embeddings, self.refusals = [], [], []  # Chats are those that were answered.
        self.attempts = 0
        self.files, self.batches = {}, []
        self.spoil_line = lambda line: None  # Gives "error" or "expired" for a batch's line that is to fail.
        self.on_request = self.on_batch_created = lambda: None
        self.most_at_once = self._at_once = 0
        self._prompts = []
        self._lock = threading.Lock()
        self._closing = threading.Event()
        app = Flask(__name__)
        app.before_request(self._check_key)
        app.post("/v1/chat/completions")(self._chat)
        app.post("/v1/embeddings")(self._embed)
        app.post("/v1/files")(self._upload)
        app.get("/v1/files/<name>/content")(self._download)
        app.post("/v1/batches")(self._create_batch)
        app.get("/v1/batches")(self._list_batches)
        self._server = make_server("127.0.0.1", 0, app, threaded=True, request_handler=_Quiet)
        self.url = f"http://127.0.0.1:{self._server.port}/v1"
        self.environment = {"DASHSCOPE_BASE_URL": self.url, "DASHSCOPE_API_KEY": KEY}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()
        assert not self.refusals, f"requests broke the service's rules: {self.refusals}"

    def _check_key(self):
        self.attempts += 1
        self.on_request()
        given = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if given != self.key:
            return _failure(Fails(401, "invalid_api_key", f"Incorrect API key provided: {given}"))
        return None

    def _refuse(self, rule):
        self.refusals.append(rule)
        return _failure(Fails(400, "invalid_parameter_error", rule))

    def _chat(self):
        body = request.get_json()
        if rule := broken_rule(body):
            return self._refuse(rule)
        if body["enable_thinking"] and not body.get("stream_options", {}).get("include_usage"):
            return self._refuse("a thinking call must be streamed, with its usage")
        with self._lock:
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
            upset = self.upsets.popleft() if self.upsets else None
        try:
            action = upset or self.script(body)
            if isinstance(action, Hangs):
                self._closing.wait(action.seconds)
                action = Fails(504)
        finally:
            with self._lock:
                self._at_once -= 1
        if isinstance(action, Fails):
            return _failure(action)
        if isinstance(action, Trickles):
            keep_alives = (": keep-alive\n\n" for _ in iter(lambda: self._closing.wait(0.05), True))
            return Response(keep_alives, mimetype="text/event-stream")
        completion = self._complete(body, action)
        if body.get("stream"):
            return Response(_chunks(completion), mimetype="text/event-stream", headers=action.headers)
        return jsonify(completion), 200, action.headers

    def _complete(self, body, says):
        prompt = rendered(body)
        with self._lock:
            earlier = (seen for model, seen in self._prompts[-20:] if model == body["model"])
            cached = max((tokens(os.path.commonprefix([prompt, seen])) for seen in earlier), default=0)  # noqa: RUF071
            self._prompts.append((body["model"], prompt))
            self.chats.append(body)
        calls = [
            {"id": f"call_{n}", "type": "function", "function": {"name": name, "arguments": _text(arguments)}}
            for n, (name, arguments) in enumerate(says.calls)
        ]
        thinking = 50 * body["enable_thinking"]
        usage = {
            "prompt_tokens": tokens(prompt),
            "completion_tokens": tokens(says.text + json.dumps(says.calls)) + thinking,
            **({"prompt_tokens_details": {"cached_tokens": cached}} if cached >= self.least_cached else {}),
            **({"completion_tokens_details": {"reasoning_tokens": thinking}} if thinking else {}),
        }
        finish = ("tool_calls" if calls else "stop") if says.finish == "auto" else says.finish
        message = {"role": "assistant", "content": says.text, "tool_calls": calls or None}
        choices = [{"index": 0, "message": message, "finish_reason": finish}]
        if says.odds and body.get("logprobs"):
            top = [{"token": token, "logprob": logprob} for token, logprob in says.odds.items()]
            choices[0]["logprobs"] = {"content": [top[0] | {"top_logprobs": top}]}
        return {"id": "chat", "object": "chat.completion", "model": "stand-in", "choices": choices, "usage": usage}

    def _embed(self):
        body = request.get_json()
        if len(body["input"]) > 10 or body.get("encoding_format") != "float":
            return self._refuse("embeddings take 10 inputs at most, and give floats only")
        self.embeddings.append(body)
        data = [{"index": n, "object": "embedding", "embedding": _bag_of_words(t)} for n, t in enumerate(body["input"])]
        usage = {"total_tokens": sum(map(tokens, body["input"]))}
        return jsonify({"object": "list", "model": "stand-in", "data": data[::-1], "usage": usage})

    def _upload(self):
        name = f"file-{len(self.files)}"
        self.files[name] = request.files["file"].read()
        return jsonify({"id": name, "object": "file", "purpose": request.form["purpose"]})

    def _download(self, name):
        return Response(self.files[name])

    def _create_batch(self):
        body = request.get_json()
        lines = [json.loads(line) for line in self.files[body["input_file_id"]].splitlines()]
        rules = [broken_rule(line["body"]) for line in lines]
        rules += ["one model and one mode"] * (
            len({(n["body"]["model"], n["body"]["enable_thinking"]) for n in lines}) > 1
        )
        rules += ["custom ids must differ"] * (len({line["custom_id"] for line in lines}) < len(lines))
        rules += ["the name is too long"] * (len(body["metadata"]["ds_name"]) > 100)
        if rule := next(filter(None, rules), None):
            return self._refuse(rule)
        batch = {"id": f"batch-{len(self.batches)}", "object": "batch", "status": "validating", "lines": lines, **body}
        self.batches.append(batch)
        self.on_batch_created()
        return jsonify(_public(batch))

    def _list_batches(self):
        found = [batch for batch in self.batches if request.args.get("ds_name", "") in batch["metadata"]["ds_name"]]
        for batch in found:
            if batch["status"] == "in_progress":
                self._finish(batch)
            elif batch["status"] == "validating":
                batch["status"] = "in_progress"
        return jsonify({"object": "list", "data": list(map(_public, found)), "has_more": False})

    def _finish(self, batch):
        results = {"output": [], "error": []}
        batch["status"] = "completed"
        for line in batch["lines"][::-1]:
            fate = self.spoil_line(line)
            action = Fails(500) if fate else self.script(line["body"])
            if fate == "expired":
                batch["status"] = "expired"
            elif isinstance(action, Says):
                response = {"status_code": 200, "body": self._complete(line["body"], action)}
                results["output"].append({"custom_id": line["custom_id"], "response": response, "error": None})
            else:
                response = {"status_code": action.status, "body": action.body}
                results["error"].append({"custom_id": line["custom_id"], "response": response, **action.body})
        for kind, lines in results.items():
            if lines:
                batch[f"{kind}_file_id"] = f"{batch['id']}-{kind}"
                self.files[batch[f"{kind}_file_id"]] = "\n".join(map(json.dumps, lines)).encode()


def _public(batch):
    return {key: value for key, value in batch.items() if key != "lines"}


def _failure(fails):
    return jsonify(fails.body), fails.status, fails.headers


def _text(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def _chunks(completion):
    choice = completion["choices"][0]
    text = choice["message"]["content"]
    deltas = [{"role": "assistant", "reasoning_content": "Let me think."}]
    deltas += [{"content": text[start : start + 7]} for start in range(0, len(text), 7)]
    for index, call in enumerate(choice["message"]["tool_calls"] or ()):
        name, arguments = call["function"]["name"], call["function"]["arguments"]
        deltas.append(
            {"tool_calls": [{"index": index, "id": call["id"], "function": {"name": name, "arguments": arguments[:5]}}]}
        )
        deltas.append({"tool_calls": [{"index": index, "function": {"arguments": arguments[5:]}}]})
    parts = [{"choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas]
    if choice["finish_reason"]:
        parts.append({"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]})
        parts.append({"choices": [], "usage": completion["usage"]})
    for part in parts:
        yield f"data: {json.dumps({'id': 'chat', 'object': 'chat.completion.chunk', 'model': 'stand-in', **part})}\n\n"
    if choice["finish_reason"]:
        yield "data: [DONE]\n\n"


def _bag_of_words(text):
    vector = [0.0] * DIMENSIONS
    for word in re.findall(r"[a-z]{4,}", text.lower()):
        vector[hashlib.sha256(word.encode()).digest()[0] % DIMENSIONS] += 1
    return vector
