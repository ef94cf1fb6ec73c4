"""The benchmark's rows for `tarmac desk`: a real server on an open run, and agents who use its API."""

import json
import statistics
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import httpx2 as httpx
import psutil

from benchmarks.desk_screen import screen_seconds
from benchmarks.stopwatch import PROGRAMS, Stopwatch, Timing

AGENTS, SAMPLE = 20, 5
Report = Callable[[str, Timing, str, float, str], object]


class Crowd(NamedTuple):
    actions: int
    lost: int
    twice: int
    refused: int  # As stale, since another agent's refund gave the party a better journey. Each was sent again.


def client_of(link: str) -> httpx.Client:
    url, _, token = link.partition("?token=")
    headers, limits = {"Authorization": f"Bearer {token}"}, httpx.Limits(max_connections=None)
    return httpx.Client(base_url=f"{url}api/", headers=headers, timeout=300, limits=limits, trust_env=False)


def crowd(api: httpx.Client, bookings: Sequence[str]) -> Crowd:
    """One agent for each booking, with a stream open. It accepts, refunds, and sends each request three times."""
    refusals = []

    def send(key: str, body: dict[str, Any]) -> httpx.Response:
        return api.post("actions/booking", json=body, headers={"Idempotency-Key": key})

    def agent(booking: str) -> None:
        sent = []
        with api.stream("GET", "events?entries=false"), ThreadPoolExecutor(2) as impatient:
            for word in ("accept", "refund"):
                while True:
                    seen = api.get(f"parties/{booking}").json()["version"]
                    body = {"booking": booking, word: True, "by": f"agent {bookings.index(booking)}", "version": seen}
                    key = f"{booking} {word} {seen}"
                    answer, again = impatient.map(send, [key] * 2, [body] * 2)
                    if answer.status_code != 409:
                        break
                    refusals.append(answer)
                assert answer.raise_for_status().json() == again.json()
                sent.append((key, body, answer.json()))
            for key, body, first in sent:
                assert send(key, body).json() == first

    with ThreadPoolExecutor(len(bookings)) as agents:
        list(agents.map(agent, bookings))
    entries = (json.loads(line) for line in api.get("log").content.splitlines() if b'"by":"agent ' in line)
    logged = Counter(entry["body"]["by"] for entry in entries)
    due = Counter({f"agent {number}": 2 for number in range(len(bookings))})
    return Crowd(due.total(), (due - logged).total(), (logged - due).total(), len(refusals))


@contextmanager
def _serving(watch: Stopwatch, folder: Path) -> Iterator[tuple[str, psutil.Process]]:
    command = [str(PROGRAMS / "tarmac"), "desk", "open", "--port", "0"]
    with subprocess.Popen(command, env=watch.environment(folder), stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().split()[-1], psutil.Process(server.pid)
        finally:
            server.terminate()
    watch.once(folder, "tarmac", "verify", folder / "out", "--allow-open", "--history")


def desk_rows(watch: Stopwatch, report: Report) -> None:
    case = watch.options.large[-1]
    run, folder = watch.run(case, "--keep-open", "--run-id", "open")
    with _serving(watch, folder) as (link, server), client_of(link) as api:

        def timed(work: Callable[[], object]) -> Timing:
            began = time.perf_counter()
            work()
            return Timing(time.perf_counter() - began, server.memory_info().rss / 1024**2)

        def at_leisure(work: Callable[[], httpx.Response]) -> Timing:
            api.get("summary")
            while server.cpu_percent(interval=3) > 10:  # The files of the last change are being written.
                pass
            return timed(lambda: work().raise_for_status())

        seated = api.get("parties", params={"status": "planned", "limit": 10_000}).json()["parties"]
        names = (each["booking"] for each in seated)
        busiest = sorted(api.get("flights?limit=10000").json()["flights"], key=lambda each: -each["planned"])
        flights = (each["flight"] for each in busiest)

        def cancel(**more: object) -> httpx.Response:
            body = {"flight": (flight := next(flights)), "cancel": True, "by": "ops", **more}
            return api.post("actions/flight", json=body, headers={"Idempotency-Key": flight})

        def row(work: str, ask: Callable[[], httpx.Response], against: str, seconds: float, target: str) -> None:
            report(
                f"`desk` {case.name}: {work}", watch.median(lambda: at_leisure(ask), SAMPLE), against, seconds, target
            )

        in_a_browser = screen_seconds(link, [next(names) for _ in range(SAMPLE)])
        for work, seconds in zip(("the first screen", "a search"), in_a_browser, strict=True):
            timing = Timing(seconds, server.memory_info().rss / 1024**2)
            report(f"`desk` {case.name}: {work} in a browser", timing, "the limit", 1, "1")
        row("cancel a flight through the API", cancel, "its open run", run.seconds, "0.05")
        row("preview that", lambda: cancel(dry_run=True), "its open run", run.seconds, "")
        # Each comes after a change, and so reads the new outputs afresh.
        for work, path in (
            ("the API's queue", lambda: "exceptions"),
            ("its search", lambda: f"parties?q={next(names)}"),
        ):
            timings = [(cancel(), at_leisure(lambda path=path: api.get(path())))[1] for _ in range(3)]
            report(
                f"`desk` {case.name}: {work}",
                Timing(*map(statistics.median, zip(*timings, strict=True))),
                "the limit",
                1,
                "1",
            )

        seated = api.get("parties", params={"status": "planned", "limit": 10_000}).json()["parties"]
        bookings, counts = [each["booking"] for each in seated[:: len(seated) // AGENTS][:AGENTS]], list[Crowd]()
        timing = timed(lambda: counts.append(crowd(api, bookings)))
        work = f"{AGENTS} agents at once, " + "{} actions: {} lost, {} applied twice, {} stale".format(*counts[0])
        report(f"`desk` {case.name}: {work}", timing, "its open run", run.seconds, "none lost or twice")
