"""Copying runs from one database to another, of either kind, while both are in use."""

from sqlalchemy import Column, Connection, Engine, Table, select

from society.runtime.database import inbox, insert_new, meta, runs, schema

ROWS_AT_ONCE = 200


def copy_runs(source: Engine, target: Engine) -> None:
    """Reads the source as it is at one moment, and writes in one transaction.

    A run that both have becomes what the source has. The target's other runs stay as they are.
    """
    # The runs' rows go first, as in a step, so that a step in progress either ends before this or turns back.
    tables = [runs, *(table for table in schema.sorted_tables if table not in (runs, meta))]
    with source.connect() as reading, target.begin() as writing:
        _hold_still(reading)
        owned = {table: owner for table in tables if (owner := _owner(table)) is not None}
        names = sorted({name for owner in owned.values() for name in reading.scalars(select(owner).distinct())})
        for table, owner in owned.items():
            for start in range(0, len(names), ROWS_AT_ONCE):
                writing.execute(table.delete().where(owner.in_(names[start : start + ROWS_AT_ONCE])))
        for table in tables:
            query = select(*(column for column in table.c if column is not inbox.c.number))  # The target numbers them.
            rows = reading.execute(query.order_by(*table.primary_key), execution_options={"yield_per": ROWS_AT_ONCE})
            for part in rows.mappings().partitions(ROWS_AT_ONCE):
                writing.execute(insert_new(writing, table), [dict(row) for row in part])


def _hold_still(connection: Connection) -> None:
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN")
    else:
        connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")


def _owner(table: Table) -> Column[str] | None:
    """The column that names a row's run."""
    return runs.c.id if table is runs else table.c.get("run", table.c.get("ledger"))
