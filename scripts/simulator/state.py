"""All that an installation holds, copied so that it can be compared and put back."""

import json
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from sqlalchemy import Engine, select

from society.runtime.database import attachments, inbox, meta, runs, schema
from society.runtime.stored_state import LABEL, STATE
from tarmac.outputs.folder import LAST
from tarmac.outputs.manifest import MANIFEST
from tarmac.runs.dispatch import LAST_CHANGE

TABLES = [table for table in schema.sorted_tables if table is not meta]
UNSETTLED = {"started", "updated", "seconds"}  # Clock times.


@dataclass(frozen=True)
class State:
    tables: dict[str, list[dict[str, Any]]]
    files: dict[str, tuple[bytes, int]]  # Content and mode, by path.

    @classmethod
    def of(cls, engine: Engine, folder: Path) -> Self:
        with engine.connect() as connection:
            tables = {
                table.name: [
                    {name: value for name, value in row.items() if (table, name) != (inbox, "number")}
                    for row in connection.execute(select(table).order_by(*table.primary_key)).mappings()
                ]
                for table in TABLES
            }
        paths = (path for path in folder.rglob("*") if path.is_file())
        return cls(tables, {str(p.relative_to(folder)): (p.read_bytes(), p.stat().st_mode & 0o777) for p in paths})

    def put_back(self, engine: Engine, folder: Path) -> None:
        with engine.begin() as connection:
            for table in TABLES:
                connection.execute(table.delete())
                if rows := self.tables[table.name]:
                    connection.execute(table.insert(), rows)
        shutil.rmtree(folder)
        folder.mkdir()
        for name, (content, mode) in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
            (folder / name).chmod(mode)

    def outcome(self) -> dict[str, object]:
        """By table or path. It leaves out clock times, and the trace of a request that was sent again to no effect."""
        tables = {
            name: [{key: value for key, value in row.items() if key not in UNSETTLED} for row in rows]
            for name, rows in self.tables.items()
        }
        tables[inbox.name] = [row for row in tables[inbox.name] if row["state"] == "waiting"]
        # A cache, whose bytes follow the history of a process. The logs that are written from it must still agree.
        tables[attachments.name] = [row for row in tables[attachments.name] if row["name"] not in (STATE, LABEL)]
        for row in tables[runs.name]:
            row["options"] = json.loads(row["options"]) | {LAST_CHANGE: None}
        return tables | {name: (_timeless(name, content), mode) for name, (content, mode) in self.files.items()}


def _timeless(name: str, content: bytes) -> object:
    with suppress(ValueError):  # One that is torn differs as it is.
        if name.endswith((LAST, MANIFEST)):
            return json.loads(content) | {"seconds" if name.endswith(LAST) else LAST: None}
    return content
