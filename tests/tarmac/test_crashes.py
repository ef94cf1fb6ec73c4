"""A crash before and after every transaction. The hooks are SQLAlchemy's, so the product holds no trace of them."""

import shutil
from contextlib import contextmanager
from itertools import count, product

import pytest
from sqlalchemy import Engine, event, exc

from activities import heartbeat
from society.runtime.claim_ledger import ClaimLedger
from society.runtime.runner import Runner
from society.runtime.store import Store
from society.scenario.verifier import verify_log
from tests.services import new_database
from tests.support import HUB_SMALL, KEYS, Installation, Negotiated, hub_small
from tests.workers.harness import OnTemporal, here, undisturbed_log
from workers.history import check_history


class Crash(BaseException):
    """Like a kill, it is not for the product to catch."""


@contextmanager
def at_commit(hook):
    engines = set()

    def note(connection):
        engines.add(connection.engine)

    listeners = {"commit": hook, "engine_connect": note}
    for name, listener in listeners.items():
        event.listen(Engine, name, listener)
    try:
        yield
    finally:
        for name, listener in listeners.items():
            event.remove(Engine, name, listener)
        for engine in engines:
            engine.dispose()


def die(connection, is_after, error):
    database = connection.connection.dbapi_connection
    database.commit() if is_after else database.rollback()
    raise error


def crashes(tarmac, command, transaction, is_after):
    """Runs the command up to the crash, then again. False if it has fewer transactions than that."""
    numbers = count()
    with at_commit(lambda connection: next(numbers) == transaction and die(connection, is_after, Crash())):
        try:
            assert here(tarmac, *command) == 0
        except Crash:
            assert here(tarmac, *command) == 0
            return True
    return False


@pytest.mark.slow
@pytest.mark.parametrize("is_after", [False, True], ids=["before", "after"])
@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_a_crash_at_any_transaction_of_a_run_leaves_the_same_log(database, is_after, tmp_path, request):
    expected = undisturbed_log(tmp_path)
    procedure = verify_log(expected.splitlines(), KEYS.public).procedure
    for transaction in count():
        home = tmp_path / str(transaction)
        url = f"sqlite:///{home}/tarmac.db"
        if database == "postgres":
            url = new_database(request.getfixturevalue("postgres_cluster"))
        tarmac = Installation(home, TARMAC_DB_URL=url).with_fixed_key()
        if not crashes(tarmac, ["run", HUB_SMALL, "--engine", "inline", "--out", home / "out"], transaction, is_after):
            break
        assert (home / "out" / "log.jsonl").read_bytes() == expected, transaction
        store = Store(url)
        assert ClaimLedger(store.engine, procedure.opening.run).held() == procedure.holdings.held
        steps = store.run(procedure.opening.run).steps
        store.engine.dispose()
    assert transaction > steps  # Making the tables and the run are transactions too.


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["update", "override", "close"])
def test_a_crash_while_a_request_enters_a_run_leaves_the_same_log(kind, tmp_path):
    news = shutil.copytree(HUB_SMALL, tmp_path / "news")
    flights = (news / "flights.csv").read_text()
    (news / "flights.csv").write_text(flights.replace("09:40-08:00,scheduled", "09:40-08:00,cancelled"))
    arguments = {"update": [news], "override": ["KKK000", "TM34", "--reason", "A funeral"], "close": []}[kind]
    before = Installation(tmp_path / "before").with_fixed_key()
    opening = ["run", HUB_SMALL, "--keep-open", "--run-id", "day", "--engine", "inline", "--out", tmp_path / "out"]
    assert here(before, *opening) == 0
    with Store(f"sqlite:///{before.home}/tarmac.db").engine.connect() as connection:
        connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def log_after(transaction, is_after):
        tarmac = Installation(tmp_path / f"{transaction}-{is_after}").with_fixed_key()
        shutil.copy(before.home / "tarmac.db", tarmac.home)
        command = [kind, "day", *arguments, "--by", "desk", "--out", tarmac.home / "out"]
        crashes(tarmac, command, transaction, is_after)
        return (tarmac.home / "out" / "log.jsonl").read_bytes()

    undisturbed = log_after(None, False)
    assert undisturbed != (tmp_path / "out" / "log.jsonl").read_bytes()
    points = product(range(6), (False, True))  # The rest are steps like those of any run.
    assert [point for point in points if log_after(*point) != undisturbed] == []


class Forgetful(Runner):
    """Every attempt falls to a worker that has just started."""

    def take(self, step):
        return Runner(self.store, self.keys).take(step)


def test_on_temporal_every_step_may_fail_before_and_after_it_commits(temporal_address, tmp_path, monkeypatch):
    monkeypatch.setattr(heartbeat, "back_off", lambda attempt, first: 0.001)
    run, sides = OnTemporal(temporal_address, tmp_path), (side for _ in count() for side in (False, True))
    taker = Forgetful(Store(run.store.engine.url), KEYS)
    lost = exc.OperationalError("COMMIT", None, Exception("the connection was lost"))
    event.listen(taker.store.engine, "commit", lambda connection: die(connection, next(sides), lost))

    history = run.drive(taker=taker)

    assert run.log == Negotiated(hub_small()).log
    check_history(run.verified(), history)
    assert history[0].count(b'"attempt":3') == run.store.run(run.id).steps
