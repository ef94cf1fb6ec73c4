"""What the tests of durability share."""

import asyncio
import os
import time
from pathlib import Path

import msgspec
import pytest

from scenarios.airline.updates.news import News, WholeCase
from society.scenario.procedure import Request
from society.scenario.verifier import verify_log
from tarmac.cli import exit_status
from tests.support import HUB_SMALL, KEYS, Installation, Negotiated, hub_small
from workers.connection import connect_to
from workers.durable_run import DurableRun
from workers.outages import OutageRetry
from workers.worker import make_worker
from workflows.negotiation import Start


def eventually(find, seconds=120):
    give_up = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < give_up, "It never happened."
        time.sleep(0.05)
    return found


def here(installation, *arguments):
    """The command's exit status. It runs in this process, which is quick and lets a test inject faults."""
    with pytest.MonkeyPatch.context() as patch:
        for name in os.environ.keys() - installation.environment.keys():
            patch.delenv(name)
        for name, value in installation.environment.items():
            patch.setenv(name, value)
        return exit_status([str(argument) for argument in arguments])


def undisturbed_log(folder):
    """The log of hub-small under the fixed key."""
    tarmac = Installation(folder / "undisturbed").with_fixed_key()
    assert here(tarmac, "run", HUB_SMALL, "--engine", "inline", "--out", tarmac.home / "out") == 0
    return (tarmac.home / "out" / "log.jsonl").read_bytes()


class OnTemporal(Negotiated):
    """A stored run of hub-small, whose steps a real workflow takes."""

    def __init__(self, address, folder, *, case=None, **settings):
        super().__init__(case or hub_small(), url=f"sqlite:///{Path(folder) / 'tarmac.db'}", finish=False, **settings)
        self.address, self.store = address, self.runner.store

    def drive(self, *, events_per_segment=2000, taker=None, **worker_options):
        """The history, once the run rests."""

        async def come_to_rest():
            client, run = await connect_to(self.address), self.store.run(self.id)
            async with make_worker(client, taker or self.runner, **worker_options):
                durable = DurableRun(client, self.store, run)
                await durable.start(Start(run.first_step, events_per_segment))
                return (await durable.drive(OutageRetry(print, 60), lambda: None))[1]

        return asyncio.run(come_to_rest())

    def send(self, kind, payload=None):
        content = msgspec.json.encode(payload)
        request = Request(KEYS.mint(kind, content), kind, "desk", payload=msgspec.Raw(content))
        self.store.submit(self.id, request)
        return request.id

    def delay(self, flight_id, minutes):
        """Sends a snapshot in which one flight is late."""
        case = hub_small()

        def late(flight):
            times = {"departs": flight.departs + minutes, "arrives": flight.arrives + minutes, "delay": minutes}
            return msgspec.structs.replace(flight, **times)

        flights = tuple(late(flight) if flight.id == flight_id else flight for flight in case.flights)
        return self.send("update", News(WholeCase(msgspec.structs.replace(case, flights=flights))))

    def verified(self):
        return verify_log(self.log, self.runner.keys.public, allow_open=True)
