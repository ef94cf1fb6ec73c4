"""A desk's server on a free port of loopback, and a client of its API."""

import json
import subprocess
import threading
from contextlib import contextmanager
from urllib.parse import parse_qs, urlsplit

from benchmarks.desk import client_of
from tarmac.runs.desk.live_run import LiveRun
from tarmac.web.desk.app import create_server

TOKEN = "a-token-for-the-tests"


class Desk:
    def __init__(self, link, process=None):
        self.link, self.process, self.url = link, process, link.partition("?")[0]
        (self.token,) = parse_qs(urlsplit(link).query)["token"]
        self.http = client_of(link)

    def get(self, path, status_code=200, **query):
        return _checked(self.http.get(path, params=query), status_code)

    def post(self, path, status_code=200, key=None, **body):
        headers = {"Idempotency-Key": key} if key else {}
        return _checked(self.http.post(path, json={"by": "Ana"} | body, headers=headers), status_code)

    @contextmanager
    def events(self, headers=None, **query):
        """Each as its name and its data."""

        def parsed(lines):
            for line in lines:
                if line.startswith("event: "):
                    name = line.removeprefix("event: ")
                elif line.startswith("data: "):
                    yield name, json.loads(line.removeprefix("data: "))

        with self.http.stream("GET", "events", params=query, headers=headers) as response:
            assert response.status_code == 200
            yield parsed(response.iter_lines())


def _checked(response, status_code):
    assert response.status_code == status_code, response.text
    return response.json() if response.headers["Content-Type"] == "application/json" else response.text


@contextmanager
def serving(home, run_id):
    """In this process."""
    with LiveRun(run_id, home) as run:
        server = create_server(run, TOKEN, "127.0.0.1", 0)
        (thread := threading.Thread(target=server.run, args=(run.end_streams,))).start()
        desk = Desk(f"{server.urls[0]}?token={TOKEN}")
        try:
            yield desk
        finally:
            desk.http.close()
            server.stop()
            thread.join()


@contextmanager
def started(tarmac, run_id, *options):
    """As a user starts it. `tarmac` is an Installation."""
    with tarmac.start("desk", run_id, "--port", "0", *options, stdout=subprocess.PIPE) as process:
        try:
            desk = Desk(process.stdout.readline().split()[-1], process)
            with desk.http:
                yield desk
        finally:
            process.terminate()
