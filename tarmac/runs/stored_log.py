"""A run's log, read to be handed out. What was checked for earlier outputs is only compared with its digest."""

import hashlib

import msgspec

from society.log.chain import Lines
from society.runtime.store import Run, Store
from society.scenario.records import Records

RECORD = "log/checked"


def stored_log(store: Store, run: Run, records: Records) -> Lines:
    """Raises Damaged, as `Store.entries` does."""
    lines, kept = store.lines(run.id, 0, run.head.length), records.get([RECORD]).get(RECORD)
    checked, known = msgspec.json.decode(kept, type=tuple[int, str]) if kept else (0, "")
    digest = hashlib.sha256(b"".join(lines[:checked]))
    is_unchanged = digest.hexdigest() == known and len(lines) == run.head.length
    store.entries(run.id, checked if is_unchanged else 0, run.head.length)
    if run.next_step and not (is_unchanged and checked == len(lines)):
        digest.update(b"".join(lines[checked:]))
        records.changed[RECORD] = msgspec.json.encode((len(lines), digest.hexdigest()))
    return Lines(lines)
