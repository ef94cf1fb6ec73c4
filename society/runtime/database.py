"""The tables, and opening a SQLite or Postgres database that holds them."""

import errno
import re
import secrets
from contextlib import nullcontext, suppress
from pathlib import Path
from weakref import WeakSet

import sqlalchemy as sa
from sqlalchemy import URL, Column, Connection, Double, Engine, Integer, LargeBinary, Table, Text, exc
from sqlalchemy.sql.dml import Insert

from society.errors import BadInput, NewerFormat

# The statements that bring a database from each version of the schema to the next. A released one never changes.
MIGRATIONS = {
    1: ("ALTER TABLE society_runs ADD COLUMN format INTEGER NOT NULL DEFAULT 1",),
}
SCHEMA_VERSION = max(MIGRATIONS) + 1
LOCK_WAIT_SECONDS = 30
CONNECT_SECONDS = 5
_SCHEMA_LOCK = 0x50C1E7  # Any number will do, so long as every process takes the same one.

FLUSH_WAIT_MS = 200
_in_files: WeakSet[Engine] = WeakSet()

schema = sa.MetaData()

meta = Table(
    "society_meta",
    schema,
    Column("version", Integer, nullable=False),
    Column("store", Text, nullable=False),  # Keeps stores that share a Temporal server apart.
)
resources = Table(
    "society_resources",
    schema,
    Column("ledger", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("capacity", sa.BigInteger, nullable=False),
    Column("used", sa.BigInteger, nullable=False),
    sa.CheckConstraint("used >= 0 AND used <= capacity"),
)
claims = Table(
    "society_claims",
    schema,
    Column("ledger", Text, primary_key=True),
    Column("subject", Text, primary_key=True),
    Column("claim", LargeBinary, nullable=False),
)
runs = Table(
    "society_runs",
    schema,
    Column("id", Text, primary_key=True),
    Column("scenario", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("opening", Text, nullable=False),  # The first entry's hash.
    Column("first_step", Text, nullable=False),
    Column("length", Integer, nullable=False),
    Column("head", Text, nullable=False),
    Column("steps", Integer, nullable=False),
    Column("next_step", Text),
    Column("stop", Text),  # Why the run is not moving, if it waits or has failed.
    Column("options", Text, nullable=False),
    Column("started", Double, nullable=False),
    Column("updated", Double, nullable=False),
    Column("handover", LargeBinary, nullable=False),
    Column("format", Integer, nullable=False, server_default=sa.text("1")),
)
entries = Table(
    "society_entries",
    schema,
    Column("run", Text, primary_key=True),
    Column("seq", Integer, primary_key=True),
    Column("line", LargeBinary, nullable=False),
)
steps = Table(
    "society_steps",
    schema,
    Column("run", Text, primary_key=True),
    Column("round", Integer, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("number", Integer, nullable=False),
    Column("receipt", Text, nullable=False),
    Column("progress", Text),
    Column("seconds", Double, nullable=False),
    sa.UniqueConstraint("run", "number"),
)
inbox = Table(
    "society_inbox",
    schema,
    Column("number", Integer, primary_key=True, autoincrement=True),
    Column("run", Text, nullable=False),
    Column("id", Text, nullable=False),
    Column("state", Text, nullable=False),  # waiting, taken or refused
    Column("refusal", Text),
    Column("request", LargeBinary, nullable=False),
    sa.UniqueConstraint("run", "id"),
)
questions = Table(
    "society_questions",
    schema,
    Column("run", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("cost", Double, nullable=False, default=0),  # Until there is a reply, what is set aside for it.
    Column("unconfirmed", Double, nullable=False, default=0),  # The most that attempts with no known usage cost.
    Column("batch", Text),
    Column("batches_failed", Integer, nullable=False, default=0),
    Column("charge", LargeBinary),
    Column("reply", LargeBinary),
    Column("question", LargeBinary, nullable=False),
)
embeddings = Table(
    "society_embeddings",
    schema,
    Column("content", Text, primary_key=True),  # A digest of the model and the sa.text.
    Column("vector", LargeBinary, nullable=False),
)
attachments = Table(
    "society_attachments",
    schema,
    Column("run", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("content", LargeBinary, nullable=False),
)


def connect(url: str | URL) -> tuple[Engine, str]:
    """The engine and the store's id. A database without our tables gets them, and an older one is migrated."""
    engine = _engine(url)
    with engine.connect() as connection:
        is_current = _version(connection) == SCHEMA_VERSION
    if not is_current:
        _migrate(engine)
    with engine.connect() as connection:
        return engine, connection.execute(sa.select(meta.c.store)).scalar_one()


def _version(connection: Connection) -> int | None:
    """None for a database without our tables."""
    if not sa.inspect(connection).has_table(meta.name):
        return None
    versions: list[int] = list(connection.scalars(sa.select(meta.c.version)))
    if len(versions) != 1 or versions[0] < 1:
        raise BadInput("The database has no schema version that any release wrote. Restore it, or use another.")
    if versions[0] > SCHEMA_VERSION:
        raise NewerFormat(
            f"The database has schema version {versions[0]}, and this release knows up to {SCHEMA_VERSION}. "
            "Use the newer release that wrote it, or another database."
        )
    return versions[0]


def flush(engine: Engine) -> None:
    """Moves SQLite's write-ahead log into the database's file. What it cannot move now stays safe in the log."""
    if engine in _in_files:
        with suppress(exc.SQLAlchemyError), engine.connect() as connection:
            connection.exec_driver_sql(f"PRAGMA busy_timeout={FLUSH_WAIT_MS}")
            try:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
            finally:
                connection.exec_driver_sql(f"PRAGMA busy_timeout={1000 * LOCK_WAIT_SECONDS}")
        engine.dispose()  # The last connection to close removes the log's files.


def flush_all() -> None:
    """For a process that is about to end without closing its connections."""
    for engine in list(_in_files):
        flush(engine)


def insert_new(connection: Connection, table: Table) -> Insert:
    """An INSERT that leaves a row with the same key as it is."""
    if connection.dialect.name == "sqlite":
        from sqlalchemy.dialects import sqlite

        return sqlite.insert(table).on_conflict_do_nothing()
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table).on_conflict_do_nothing()


def is_passing(error: BaseException) -> bool:
    """Whether the database is away, busy or out of space, so that trying again may help."""
    if isinstance(error, exc.DBAPIError):
        # Both databases report these as operational errors too, and Postgres gives a refused login no code.
        is_unusable = getattr(error.orig, "sqlite_errorname", None) in ("SQLITE_ERROR", "SQLITE_READONLY")
        if is_unusable or re.search(r'authentication failed|no password|no pg_hba|" does not exist', str(error.orig)):
            return False
    is_disk_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
    return is_disk_full or isinstance(error, exc.OperationalError | exc.InterfaceError | exc.TimeoutError)


def describe(error: BaseException) -> str:
    """The cause in one line, without the statement that met it."""
    is_database = isinstance(error, exc.DBAPIError)
    cause = str(error.orig if isinstance(error, exc.DBAPIError) else error).partition("\n")[0]
    return f"the database says: {cause}" if is_database else cause or type(error).__name__


def is_damage(error: BaseException) -> bool:
    cause = getattr(error, "orig", None)
    code = getattr(cause, "sqlite_errorname", None) or getattr(cause, "sqlstate", None) or ""
    return code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "XX001", "XX002"))


def damaged(cause: str) -> str:
    return (
        f"The database is damaged ({cause}), and runs in it may be lost. Go back to a backup: tarmac restore FILE. "
        "Outputs that were written are not affected."
    )


def complaint(error: BaseException) -> str:
    """What to tell a person whose command a database's error has stopped."""
    if is_damage(error):
        return damaged(describe(error))
    if is_passing(error):
        return f"Cannot go on, because {describe(error)}. Nothing is lost: try again once that is put right."
    return f"Cannot go on, because {describe(error)}. Check the database, and TARMAC_DB_URL or TARMAC_HOME."


def _engine(url: str | URL) -> Engine:
    try:
        address = sa.make_url(url)
    except (exc.ArgumentError, ValueError):
        raise BadInput("The database URL is not one. Write postgresql://USER:PASSWORD@HOST/NAME.") from None
    # Parameters are hidden because error messages travel, and rows hold sealed bids.
    if address.get_backend_name() in ("postgres", "postgresql"):
        return sa.create_engine(
            address.set(drivername="postgresql+psycopg"),
            hide_parameters=True,
            pool_pre_ping=True,
            max_overflow=35,
            connect_args={
                "connect_timeout": CONNECT_SECONDS,
                # So that neither side waits long for a machine that has vanished, with its locks held.
                "tcp_user_timeout": 1000 * LOCK_WAIT_SECONDS,
                "keepalives_idle": LOCK_WAIT_SECONDS,
                "client_encoding": "utf8",  # Otherwise a SQL_ASCII database gives bytes for text.
            },
        )
    if address.get_backend_name() != "sqlite":
        raise BadInput(f"The database must be SQLite or Postgres, not {address.get_backend_name()}.")
    # A database in memory lives in one connection, so threads must take turns at it.
    pooling = {"max_overflow": 35} if _file_of(address.database) else {"pool_size": 1, "max_overflow": 0}
    arguments = {"timeout": LOCK_WAIT_SECONDS, "check_same_thread": False}
    engine = sa.create_engine(address, hide_parameters=True, connect_args=arguments, poolclass=sa.QueuePool, **pooling)
    sa.event.listen(engine, "connect", lambda connection, _: connection.execute("PRAGMA synchronous=FULL"))
    if (file := _file_of(address.database)) and not address.query.get("uri"):
        _in_files.add(engine)
        with suppress(OSError):  # It holds what users would keep private. If it cannot be made, SQLite says so.
            Path(file).touch(mode=0o600, exist_ok=False)
    return engine


def _file_of(database: str | None) -> str | None:
    return None if database in (None, "", ":memory:") else database


def _migrate(engine: Engine) -> None:
    """In one transaction, and once however many processes race to do it."""
    from filelock import FileLock

    is_sqlite = engine.dialect.name == "sqlite"
    file = _file_of(engine.url.database) if is_sqlite else None
    # SQLite changes its journal mode without waiting for other writers, so they wait here.
    with FileLock(f"{file}.lock") if file else nullcontext(), engine.begin() as connection:
        if is_sqlite:
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.execute(sa.text("SELECT pg_advisory_xact_lock(:lock)"), {"lock": _SCHEMA_LOCK})
        if (version := _version(connection)) is None:
            encoding = "UTF8" if is_sqlite else connection.scalar(sa.text("SHOW server_encoding"))
            if encoding not in ("UTF8", "SQL_ASCII"):
                raise BadInput(f"The database's encoding, {encoding}, cannot hold all text. Create one with UTF8.")
            schema.create_all(connection)
            connection.execute(meta.insert().values(version=SCHEMA_VERSION, store=secrets.token_hex(6)))
            return
        for older in range(version, SCHEMA_VERSION):
            for statement in MIGRATIONS[older]:
                connection.exec_driver_sql(statement)
        connection.execute(meta.update().values(version=SCHEMA_VERSION))
