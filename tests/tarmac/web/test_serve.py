import json
import socket
import subprocess
import tracemalloc
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from io import BytesIO

import pytest
from playwright.sync_api import expect

from scenarios.machine.scenario import INVARIANTS as MACHINE_INVARIANTS
from society.log.keys import Keys
from tarmac.web import verdict as verdicts
from tarmac.web.app import SAMPLE_KEY, SAMPLE_LOG, create_app
from tests.browser import browser, page  # noqa: F401
from tests.scenarios.machine.attempts import call, logged, scripted
from tests.support import KEYS, SEED, Installation, Negotiated, hub_small

SAMPLE = SAMPLE_LOG.read_bytes()
TAMPERED = SAMPLE.replace(b'"round":2', b'"round":3', 1)


@contextmanager
def serving(tarmac, *options):
    with tarmac.start("serve", "--port", "0", *options, stderr=subprocess.PIPE) as server:
        try:
            yield server.stderr.readline().removeprefix("Serving on http://").rstrip("/\n")
        finally:
            server.terminate()
    assert server.returncode == 0


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    tarmac = Installation(tmp_path_factory.mktemp("serve") / "home")
    with serving(tarmac, "--max-mb", "1") as address:
        yield address
    assert not tarmac.home.exists()


@pytest.fixture(scope="module")
def own_log():
    return b"".join(Negotiated(hub_small()).log)


def ask(address, method, body=None, path="/verify", content_type="application/x-www-form-urlencoded", timeout=60):
    """By default with the type that curl gives a body."""
    connection = HTTPConnection(address, timeout=timeout)
    connection.request(method, path, body, {"Content-Type": content_type})
    with connection.getresponse() as response:
        answer = response.status, json.load(response)
    connection.close()
    return answer


def test_a_stranger_can_verify_the_sample(address):
    status, verdict = ask(address, "GET")
    assert address.startswith("127.0.0.1:")
    assert (status, verdict["ok"]) == (200, True), "If the log's format has changed, run scripts/remake_sample.py"
    assert verdict["key"] == SAMPLE_KEY.read_text().strip()
    assert {name: each["result"] for name, each in verdict["invariants"].items()} == {
        f"I{n}": "holds" for n in range(1, 7)
    }
    assert ask(address, "POST", SAMPLE) == (status, verdict)


def test_a_refused_log_of_the_machine_is_shown_its_own_invariants():
    cheating, altered = logged(scripted({(0, 0): [call("read_document")]})), logged()[:3]
    for log, broken in [(cheating, "A3"), (altered, "I5")]:
        shown = verdicts.verdict_on(BytesIO(b"".join(log)), KEYS.public, allow_open=False)["invariants"]
        assert {name: each["title"] for name, each in shown.items()} == MACHINE_INVARIANTS
        assert [name for name, each in shown.items() if each["result"] == "broken"] == [broken]


def test_a_bad_log_is_named_by_entry_and_invariant(address, own_log):
    assert TAMPERED != SAMPLE
    for log, invariant in [(TAMPERED, "I5"), (own_log, "I3"), (b"\xff\x00", "I5"), (b"[" * 9000, "I5")]:
        status, verdict = ask(address, "POST", log)
        assert (status, verdict["ok"], verdict["invariant"]) == (200, False, invariant)
        results = [each["result"] for each in verdict["invariants"].values()]
        assert (results.count("broken"), results.count("holds")) == (1, 0)


def test_a_log_cut_at_a_checkpoint_passes_only_when_asked_for(address):
    lines = SAMPLE.splitlines(keepends=True)
    cut = b"".join(lines[:-1])
    verdict = ask(address, "POST", cut)[1]
    assert (verdict["ok"], verdict["cause"], verdict["status"]) == (False, "open", "open")
    assert {each["result"] for each in verdict["invariants"].values()} == {"holds", "open"}
    assert ask(address, "POST", cut, "/verify?allow_open=1")[1]["status"] == "open"


@pytest.mark.parametrize(
    ("request_", "status", "advice"),
    [
        (("POST", b""), 400, "Send a log.jsonl"),
        (("POST", b"x", "/verify", "multipart/form-data"), 400, "Send a log.jsonl"),
        (("POST", b"x" * 1_000_001), 413, "tarmac verify"),
        (("POST", b"x" * 40_000_000), 413, "tarmac verify"),
        (("POST", (b"x" * 100_000 for _ in range(400))), 413, "tarmac verify"),
        (("GET", None, "/log.jsonl"), 404, "/verify"),
        (("DELETE",), 405, "/verify"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_request_is_told_what_to_do(address, request_, status, advice):
    answered, verdict = ask(address, *request_)
    assert (answered, verdict["ok"]) == (status, False)
    assert advice in verdict["error"]


def test_a_person_uploads_a_good_and_a_tampered_log(address, page, tmp_path):  # noqa: F811
    page.goto(f"http://{address}/")
    expect(page.locator("#result h2")).to_have_text("The sample log")
    with page.expect_download() as download:
        page.get_by_text("download the sample").click()
    (tmp_path / "tampered.jsonl").write_bytes(TAMPERED)
    for log, verdict, holding in [
        (download.value.path(), "Verified.", 6),
        (tmp_path / "tampered.jsonl", "Not verified.", 0),
    ]:
        page.get_by_label("Your log").set_input_files(log)
        with page.expect_navigation():
            page.get_by_role("button", name="Verify").click()
        expect(page.locator("#result h2")).to_have_text("The log that you sent")
        expect(page.get_by_role("status").locator("b")).to_have_text(verdict)
        expect(page.locator(".badge.good")).to_have_count(holding)
        expect(page.get_by_role("status")).to_contain_text(log.name)


def test_a_person_who_uploads_far_too_much_is_told_the_limit(address, browser, tmp_path):  # noqa: F811
    page = browser.new_page()  # noqa: F811
    page.goto(f"http://{address}/")
    (tmp_path / "large.jsonl").write_bytes(b"x" * 20_000_000)
    page.get_by_label("Your log").set_input_files(tmp_path / "large.jsonl")
    with page.expect_navigation():
        page.get_by_role("button", name="Verify").click()
    expect(page.get_by_role("status")).to_contain_text("The limit is 1 MB")


def test_it_checks_a_log_of_ones_own_and_never_reads_the_private_key(tmp_path, own_log):
    tarmac, log = Installation(tmp_path / "home"), tmp_path / "log.jsonl"
    tarmac.home.mkdir()
    (tarmac.home / "signing.key").write_text("Loading this would fail.")
    log.write_bytes(own_log)
    with serving(tarmac, "--log", str(log), "--key", KEYS.public) as address:
        assert ask(address, "GET")[1]["ok"]
        log.write_bytes(own_log[:-200])
        assert not ask(address, "GET")[1]["ok"]
        log.unlink()
        assert ask(address, "GET")[0] == 503


def test_no_answer_quotes_a_log_or_a_key_that_may_be_private(own_log):
    quoting = own_log.replace(b'{"seq":1,', b'{"Zoe Muller":1,"seq":1,')
    for key in (KEYS.public, SEED.hex()):
        client = create_app(None, key, 10**6).test_client()
        for path in ("/", "/verify"):
            answer = client.post(path, data=quoting).text
            assert "broken" in answer
            assert "Muller" not in answer
            assert key not in answer
    assert create_app(None, Keys().public, 10**6).test_client().get("/verify").status_code == 404


def test_each_kind_of_refusal_has_its_own_words(address, own_log):
    lines = SAMPLE.splitlines(keepends=True)
    forged = json.loads(lines[-2]) | {"sig": "0" * 128}
    logs = {
        "not a log": b"booking,flights\n",
        "other key": own_log,
        "altered": TAMPERED,
        "cut short": b"".join(lines[:2]),
        "forged": b"".join(lines[:-2]) + json.dumps(forged).encode(),
        "open": b"".join(lines[:-1]),
    }
    answers = [ask(address, "POST", log)[1] for log in logs.values()]
    assert [answer["cause"] for answer in answers] == list(logs)
    assert len({answer["reason"] for answer in answers}) == len(logs)


def test_the_verdict_names_the_file_as_text():
    client, name = create_app(SAMPLE_LOG, SAMPLE_KEY.read_text().strip(), 10**6).test_client(), "<i>monday.jsonl"
    assert "<bdi>log.jsonl</bdi>" in client.get("/").text
    assert client.post("/verify", data={"log": (BytesIO(SAMPLE), name)}).json["file"] == name
    shown = client.post("/", data={"log": (BytesIO(TAMPERED), name)}).text
    assert "&lt;i&gt;monday.jsonl" in shown
    assert name not in shown


@pytest.mark.parametrize("where", ["alone", "in place of a body", "as a second body"])
def test_a_long_line_that_nobody_signed_is_never_parsed(where):
    junk, lines = b"[" + b"[]," * 1_000_000 + b"[]]", SAMPLE.splitlines(keepends=True)
    head, _, rest = lines[1].partition(b'"body":')
    lines[1] = {
        "alone": junk + b"\n",
        "in place of a body": head + b'"body":' + junk + rest[rest.rindex(b',"prev"') :],
        "as a second body": head + b'"body":' + junk + b',"body":' + rest,
    }[where]
    log = BytesIO(b"".join(lines))
    tracemalloc.start()
    verdict = verdicts.verdict_on(log, SAMPLE_KEY.read_text().strip(), allow_open=False)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (verdict["cause"], verdict["entry"]) == ("altered", 1)
    assert peak < 8 * len(junk)


def test_long_lines_of_the_signers_pass_even_with_other_white_space(monkeypatch):
    monkeypatch.setattr(verdicts, "LONG_LINE", 0)
    spaced = "\r\n".join(
        json.dumps(json.loads(line), ensure_ascii=False, sort_keys=True) for line in SAMPLE.splitlines()
    )
    for log in (SAMPLE, spaced.encode()):
        assert verdicts.verdict_on(BytesIO(log), SAMPLE_KEY.read_text().strip(), allow_open=False)["ok"]


@pytest.mark.slow
def test_stalled_uploads_keep_nobody_out(address):
    host, port = address.split(":")
    with ExitStack() as stalled:
        for _ in range(220):
            upload = stalled.enter_context(socket.create_connection((host, int(port))))
            upload.sendall(b"POST /verify HTTP/1.1\r\nHost: here\r\nContent-Length: 1000\r\n\r\n{")
        assert ask(address, "POST", SAMPLE, timeout=20)[1]["ok"]  # Before any of them has timed out.
