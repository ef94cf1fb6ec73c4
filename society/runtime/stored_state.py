"""An open run's state, kept now and then so that a command need not replay the whole log.

It is only a cache. It is sealed with the installation's secret and the code that wrote it, so nothing else is ever
unpickled, and another release or a tampered database simply replays the log.
"""

import hashlib
import hmac
import pickle
import sys
from functools import cache
from pathlib import Path

import msgspec

from society.log.chain import Head
from society.log.keys import Keys
from society.runtime.store import Run, Store
from society.scenario.procedure import Procedure, Scenario

STATE, LABEL = "state/pickle", "state/label"
STALE_ENTRIES = 24  # Two or three amendments, which take as long to replay as the state does to store.
MANY_SUBJECTS = 1_000  # With more, even the first plan is slow to replay.


class _Label(msgspec.Struct):
    head: Head
    seal: str


def keep_state(store: Store, keys: Keys, scenario: Scenario, run: Run, procedure: Procedure, loaded_at: int) -> bool:
    """`loaded_at` is the length of the log at the state that is stored already."""
    tail, subjects = run.head.length - loaded_at, len(procedure.holdings.world.subjects) if procedure.holdings else 0
    is_stale = tail >= STALE_ENTRIES or (not loaded_at and subjects > MANY_SUBJECTS)
    if not is_stale or (state := procedure.as_stored()) is None:
        return False
    label = _Label(run.head, _seal(keys, scenario, run.head, state))
    store.put_records(run, {STATE: state, LABEL: msgspec.json.encode(label)})
    return True


def stored_state(store: Store, keys: Keys, scenario: Scenario, run: Run) -> tuple[Procedure, Head] | None:
    kept = store.records(run.id).get([STATE, LABEL])
    try:
        label = msgspec.json.decode(kept.get(LABEL, b""), type=_Label)
    except msgspec.DecodeError:
        return None
    is_on_its_way = label.head == run.head or store.has_passed(run, label.head)
    is_ours = hmac.compare_digest(label.seal.encode(), _seal(keys, scenario, label.head, kept.get(STATE, b"")).encode())
    return (pickle.loads(kept[STATE]), label.head) if is_ours and is_on_its_way else None


def _seal(keys: Keys, scenario: Scenario, head: Head, state: bytes) -> str:
    code = _code_digest(type(scenario).__module__.partition(".")[0])
    return keys.mint("state", code, head.hash, hashlib.sha256(state).hexdigest())


@cache
def _code_digest(package: str) -> str:
    folders = (Path(folder) for name in ("society", package) for folder in getattr(sys.modules[name], "__path__", ()))
    sources = (path.read_bytes() for folder in folders for path in sorted(folder.rglob("*.py")))
    return hashlib.sha256(b"".join([sys.version.encode(), *sources])).hexdigest()
