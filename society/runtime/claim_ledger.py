"""Claims in a database, which itself refuses to give out more of a resource than there is."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import msgspec
from sqlalchemy import Connection, Engine, exc, select

from society.errors import BadInput
from society.ledger.claims import Claim
from society.runtime.database import claims, connect, resources


class ClaimLedger:
    """Typed, revocable, all-or-nothing claims that any number of threads and processes may race for."""

    def __init__(self, database: str | Engine = "sqlite://", name: str = "ledger") -> None:
        """`database` is a SQLAlchemy URL. It may hold many ledgers, each under its own name."""
        self._engine = connect(database)[0] if isinstance(database, str) else database
        self.name = name

    def provide(self, capacity: Mapping[str, int]) -> None:
        """Adds resources, or changes how many units of them there are."""
        try:
            with self._engine.begin() as connection:
                self.record(connection, capacity=capacity)
        except exc.IntegrityError:
            raise BadInput("A resource cannot have fewer units than are held. Revoke those claims first.") from None

    def claim(self, claim: Claim) -> bool:
        """Grants all that the claim wants, or nothing if any of it is short or its subject already holds a claim."""
        if not claim.wants or not all(type(units) is int and units > 0 for units in claim.wants.values()):
            raise BadInput(f"The claim for {claim.subject} must want a whole number, from 1, of each of its resources.")
        known = select(resources.c.name).where(resources.c.ledger == self.name, resources.c.name.in_(claim.wants))
        try:
            with self._engine.begin() as connection:
                if unknown := claim.wants.keys() - set(connection.scalars(known)):
                    raise BadInput(f"The ledger has no resource named {min(unknown)!r}. Call provide() first.")
                self.record(connection, granted=[claim])
        except exc.IntegrityError:
            return False
        return True

    def revoke(self, subject: str) -> Claim | None:
        """Takes back the subject's claim, and returns it."""
        deletion = claims.delete().where(claims.c.ledger == self.name, claims.c.subject == subject)
        with self._engine.begin() as connection:
            if (row := connection.scalar(deletion.returning(claims.c.claim))) is None:
                return None
            claim = msgspec.json.decode(row, type=Claim)
            self._use(connection, {resource: -units for resource, units in claim.wants.items()}, {})
            return claim

    def held(self) -> dict[str, Claim]:
        with self._engine.connect() as connection:
            rows = connection.execute(select(claims.c.subject, claims.c.claim).where(claims.c.ledger == self.name))
            return {subject: msgspec.json.decode(row, type=Claim) for subject, row in rows}

    def free(self) -> dict[str, int]:
        query = select(resources.c.name, resources.c.capacity - resources.c.used)
        with self._engine.connect() as connection:
            return {name: units for name, units in connection.execute(query.where(resources.c.ledger == self.name))}  # noqa: C416

    def record(
        self,
        connection: Connection,
        revoked: Sequence[Claim] = (),
        granted: Sequence[Claim] = (),
        capacity: Mapping[str, int] | None = None,
    ) -> None:
        """Makes many changes inside the caller's transaction. Raises IntegrityError if they overdraw a resource."""
        in_bulk = partial(_in_bulk, connection)
        in_bulk(
            "DELETE FROM society_claims WHERE ledger = ? AND subject = ?", [(self.name, c.subject) for c in revoked]
        )
        rows = [(self.name, claim.subject, msgspec.json.encode(claim)) for claim in granted]
        in_bulk("INSERT INTO society_claims (ledger, subject, claim) VALUES (?, ?, ?)", rows)
        change: dict[str, int] = defaultdict(int)
        for sign, group in ((-1, revoked), (1, granted)):
            for claim in group:
                for resource, units in claim.wants.items():
                    change[resource] += sign * units
        self._use(connection, change, capacity or {})

    def _use(self, connection: Connection, change: Mapping[str, int], capacity: Mapping[str, int]) -> None:
        # Everyone locks claims first and then resources in order of name, so no two can wait for each other.
        add = "INSERT INTO society_resources (ledger, name, capacity, used) VALUES (?, ?, ?, 0) ON CONFLICT DO NOTHING"
        _in_bulk(connection, add, [(self.name, name, capacity[name]) for name in sorted(capacity)])
        use = "UPDATE society_resources SET used = used + ?, capacity = coalesce(?, capacity)"
        use += " WHERE ledger = ? AND name = ?"
        names = sorted({*change, *capacity})
        _in_bulk(connection, use, [(change.get(name, 0), capacity.get(name), self.name, name) for name in names])


def _in_bulk(connection: Connection, statement: str, rows: list[tuple[Any, ...]]) -> None:
    """Straight to the driver: SQLAlchemy takes longer to bind a row than the database does to write it."""
    if rows:
        connection.exec_driver_sql(statement.replace("?", "?" if connection.dialect.name == "sqlite" else "%s"), rows)
