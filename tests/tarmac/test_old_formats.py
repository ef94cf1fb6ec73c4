"""What earlier releases wrote still opens.

`python -m scripts.record_format` makes each format's log and database. The dumps in format-1/runs are of databases that
release 0.1.0 wrote on SQLite and on Postgres, and plans.json has the plans as that release gave them.
"""

import gzip
import json
import shutil
import sqlite3
from contextlib import closing

import psycopg
import pytest
from msgspec.structs import replace
from sqlalchemy import inspect

from benchmarks.writer import write_case
from society import BadInput, Society, Want, verify_log
from society.log.chain import Head
from society.log.opening import FORMAT
from society.runtime.claim_ledger import ClaimLedger
from society.runtime.database import SCHEMA_VERSION, meta
from society.runtime.runner import Runner
from society.runtime.store import Store
from tests.support import HUB_SMALL, KEYS, ROOT, Installation, hub_small, rows
from tests.workers.harness import here

FIXTURES = ROOT / "tests" / "fixtures"
PLANS = json.loads((FIXTURES / "format-1" / "runs" / "plans.json").read_text())
ENTITLEMENTS = ("refund", "entitlements")  # Today's reading of the law, and no part of the plan.


@pytest.fixture(params=range(1, FORMAT + 1))
def old(request):
    return FIXTURES / f"format-{request.param}"


@pytest.fixture
def tarmac(old, tmp_path):
    shutil.copy(old / "tarmac.db", tmp_path)
    return Installation(tmp_path, TARMAC_SIGNING_KEY_FILE=str(old / "key.hex"))


def test_an_old_log_verifies_with_its_history(old, tarmac):
    assert here(tarmac, "verify", old / "log.jsonl", "--history") == 0


def test_an_old_closed_run_gives_the_same_log_and_plan(old, tarmac, tmp_path):
    assert here(tarmac, "resume", "day", "--engine", "inline", "--out", tmp_path / "out") == 0
    assert (tmp_path / "out" / "log.jsonl").read_bytes() == (old / "log.jsonl").read_bytes()
    for then, now in zip(rows(old / "plan.csv"), rows(tmp_path / "out" / "plan.csv"), strict=True):
        assert {column: cell for column, cell in then.items() if column not in ENTITLEMENTS}.items() <= now.items()


def test_an_old_log_takes_its_references_back_from_the_case(old, tarmac, tmp_path, capsys):
    references, start = [row["booking"] for row in rows(old / "plan.csv")], hub_small()
    # An update brought in a booking that the first case did not have.
    added = set(references) - {each.id for each in start.bookings}
    latest = replace(start, bookings=(*start.bookings, *(replace(start.bookings[0], id=name) for name in added)))
    write_case(latest, tmp_path / "case")
    assert here(tarmac, "replay", old, "--case", tmp_path / "case", "--out", tmp_path / "out") == 0
    assert [row["booking"] for row in rows(tmp_path / "out" / "plan.csv")] == references
    assert here(tarmac, "explain", old, "MMM222", "--case", tmp_path / "case") == 0
    assert "MMM222: planned" in capsys.readouterr().out


def test_an_old_unfinished_run_goes_on_to_its_end(tarmac, tmp_path):
    (unfinished,) = [run for run in Store(f"sqlite:///{tmp_path}/tarmac.db").runs() if run.next_step]
    assert here(tarmac, "resume", unfinished.id, "--engine", "inline", "--out", tmp_path / "out") == 0
    assert here(tarmac, "verify", tmp_path / "out") == 0


class Upgraded:
    """An installation whose database was written by release 0.1.0."""

    def __init__(self, url, folder):
        kind = "sqlite" if url.startswith("sqlite") else "postgres"
        dump = gzip.decompress((FIXTURES / "format-1" / "runs" / f"{kind}.sql.gz").read_bytes()).decode()
        if kind == "sqlite":
            with closing(sqlite3.connect(url.removeprefix("sqlite:///"))) as database:
                database.executescript(dump)
        else:
            with psycopg.connect(url) as database:
                database.execute(dump)
        self.url, self.folder, self.out = url, folder, folder / "out"
        self._tarmac = Installation(folder / "home", TARMAC_DB_URL=url).with_fixed_key()

    def __call__(self, *arguments, status=0, engine="inline"):
        assert here(self._tarmac, *arguments, "--engine", engine, "--out", self.out) == status

    def on_temporal(self, address):
        self._tarmac.environment["TEMPORAL_ADDRESS"] = address

    def verify(self, *options):
        assert here(self._tarmac, "verify", self.out, *options) == 0

    def written(self, case):
        write_case(case, self.folder / "snapshot")
        return self.folder / "snapshot"

    @property
    def plan(self):
        return {row["booking"]: [row["flights"], row["cabins"], row["hotel"]] for row in rows(self.out / "plan.csv")}

    @property
    def summary(self):
        return json.loads((self.out / "summary.json").read_text())

    @property
    def kinds(self):
        return [json.loads(line)["kind"] for line in (self.out / "log.jsonl").read_text().splitlines()]


@pytest.fixture
def upgraded(database_url, tmp_path):
    return Upgraded(database_url, tmp_path)


def without_tm22():
    case = hub_small()
    return replace(case, flights=tuple(replace(f, status="cancelled") if f.id == "TM22" else f for f in case.flights))


def assert_promises_stand(before, after, lost=""):
    for booking, (flights, cabins, hotel) in before.items():
        if flights and flights != lost:
            assert after[booking][:2] == [flights, cabins]
            assert after[booking][2] == hotel or not hotel


def test_a_migrated_database_has_the_schema_of_a_new_one(upgraded, tmp_path):
    def columns(store):
        tables = inspect(store.engine)
        return {
            name: [(c["name"], c["nullable"]) for c in tables.get_columns(name)] for name in tables.get_table_names()
        }

    migrated = Store(upgraded.url)
    assert columns(migrated) == columns(Store(f"sqlite:///{tmp_path}/new.db"))
    with migrated.engine.connect() as connection:
        assert connection.scalars(meta.select()).all() == [SCHEMA_VERSION]
    assert {run.format for run in migrated.runs()} == {1}


@pytest.mark.slow
def test_closed_runs_of_every_scenario_verify_and_give_the_same_plan(upgraded):
    closed = [run for run in Store(upgraded.url).runs() if run.next_step is None]
    assert {run.scenario for run in closed} == {"airline", "the-machine", "plain"}
    for run in closed:
        upgraded("resume", run.id)
        upgraded.verify()
        assert upgraded.summary["head"] == run.head.hash
        assert run.scenario != "airline" or upgraded.plan == PLANS[run.id]


@pytest.mark.slow
def test_an_open_run_stays_as_it_is_until_it_takes_news_and_then_keeps_its_promises(upgraded):
    upgraded("resume", "at-rest")
    assert upgraded.plan == PLANS["at-rest"]
    upgraded("override", "at-rest", "BBB222", "TM34", "--reason", "Too late for a child", status=2)
    upgraded("resume", "at-rest")
    assert "upgrade" not in upgraded.kinds
    upgraded("update", "at-rest", upgraded.written(without_tm22()))
    assert upgraded.kinds[upgraded.kinds.index("upgrade") + 1] == "update"
    assert_promises_stand(PLANS["at-rest"], upgraded.plan, lost="TM22")
    assert "vulnerable_stranded" in upgraded.summary
    assert "<h3>Upgrade</h3>" in (upgraded.out / "report.html").read_text()
    runner = Runner(Store(upgraded.url), KEYS)
    with runner.inspect("at-rest") as (_, procedure):
        assert ClaimLedger(runner.store.engine, "at-rest").held() == procedure.holdings.held
    upgraded("close", "at-rest")
    upgraded.verify()


@pytest.mark.parametrize("run", ["queued", "mid-round"])
def test_a_run_that_stopped_on_its_way_through_an_update_goes_on_with_its_promises(upgraded, run, temporal_address):
    upgraded.on_temporal(temporal_address)
    upgraded("resume", run, engine="temporal")
    assert upgraded.kinds.count("upgrade") == 1
    assert_promises_stand(PLANS[run], upgraded.plan, lost="TM22")
    assert not any("TM22" in flights for flights, *_ in upgraded.plan.values())
    upgraded("close", run, engine="temporal")
    upgraded.verify("--history")


def test_a_first_plan_that_stopped_in_mid_round_ends_as_a_new_run_would(upgraded):
    upgraded("run", HUB_SMALL)
    afresh = upgraded.summary
    upgraded("resume", "first-plan")
    upgraded.verify()
    assert all(upgraded.summary[measure] == afresh[measure] for measure in afresh["gaps"])


def test_rooms_that_were_slept_in_before_the_upgrade_stay_spent(upgraded):
    upgraded("resume", "next-morning")
    before, case = upgraded.summary["hotel_cost"], hub_small()
    later = replace(case, terms=replace(case.terms, now=case.terms.now + 14 * 60))
    upgraded("update", "next-morning", upgraded.written(later))
    assert_promises_stand(PLANS["next-morning"], upgraded.plan)
    assert 0 < before <= upgraded.summary["hotel_cost"] <= 600


def test_a_ruling_that_waited_for_approval_can_still_be_approved(upgraded):
    upgraded("approve", "approval")
    assert {row["class"]: row["flights"] for row in rows(upgraded.out / "plan.csv")} == {
        "medical": "F1",
        "assistance": "",
    }
    upgraded.verify()


def test_a_return_that_was_planned_as_one_journey_is_found_afresh(upgraded):
    assert PLANS["return"] == {"RTA001": ["", "", ""]}
    upgraded("update", "return", FIXTURES / "misread" / "round-trip-outbound-cancelled")
    (row,) = rows(upgraded.out / "plan.csv")
    assert (row["flights"], row["booked_flights"], row["delay_minutes"]) == ("ZZ103", "ZZ101", "240")


def test_the_machine_and_the_library_go_on_where_they_were(upgraded):
    upgraded("resume", "machine-midway")
    upgraded.verify()
    lab = Society({"gpu": 8}, priorities={"release": 5, "experiment": 1}, keys=KEYS)
    lab.desk(lambda view: [Want("unheard", {"gpu": 1})], name="research")
    lab.desk(lambda view: None, name="product")
    assert list(lab.run(upgraded.url).held) == ["release"]


def test_a_run_id_of_an_earlier_release_is_not_started_again(upgraded, capsys):
    upgraded("run", HUB_SMALL, "--keep-open", "--run-id", "at-rest", status=2)
    assert "Resume it" in capsys.readouterr().err


def test_a_newer_format_is_refused_as_newer_and_not_as_forged():
    opening = Head().link("opening", {"format": FORMAT + 1, "novelty": True}, KEYS)
    unknown = replace(Head.at(opening).link("ruling", {}, KEYS), kind="treaty")
    with pytest.raises(BadInput, match="newer release"):
        verify_log([opening.line(), unknown.line()], KEYS.public)
