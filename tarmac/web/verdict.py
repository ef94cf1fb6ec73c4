"""A log's verdict, invariant by invariant, in a form that shows nothing of its passengers."""

from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any

import msgspec

from society.errors import BadInput, Cause, Violation
from society.log.chain import Entry, parse_lines
from society.negotiation.procedure import INVARIANTS
from society.scenario.procedure import installed_scenario
from society.scenario.verifier import authenticated, verify_log

# To parse JSON can take thirty times its size. A longer line is parsed only once it is known to be the signer's.
LONG_LINE = 1_000_000
# A violation's own reason can quote the log.
REASONS: dict[Cause, str] = {
    "not a log": "This is not a Tarmac log. Send the log.jsonl from a run's folder.",
    "other key": "It is not signed by the key that this server trusts. Check it with its signer's: tarmac verify --key",
    "altered": "It was changed or damaged after it was written. Get a fresh copy from its signer.",
    "forged": "An entry lacks the signer's signature. Do not rely on it, and get a fresh copy from its signer.",
    "cut short": "It stops before a signed end. Get a whole copy from its signer.",
    "open": "It is sound as far as it goes, but has no closing entry: its run is still open, or this is an early copy.",
    "rule": "Its signer logged something that the rules do not allow. `tarmac verify` gives the details.",
}


def verdict_on(log: IO[bytes], key: str, *, allow_open: bool) -> dict[str, Any]:
    try:
        authenticated(_cautiously_parsed(log), key)
        log.seek(0)
        verified = verify_log(log, key, allow_open=True)
    except Violation as violation:
        # The verifier stops at the first fault, so the rest are not known to hold.
        titles = dict(_invariants_of(log))
        titles.setdefault(violation.invariant, "a rule of its scenario")
        return _refusal(violation.cause, violation.seq, violation.invariant) | {
            "invariants": {
                name: {"title": title, "result": "broken" if name == violation.invariant else "not established"}
                for name, title in titles.items()
            },
        }
    except BadInput:
        raise BadInput("The log has a format or a scenario that this server lacks. Use `tarmac verify`.") from None
    procedure = verified.procedure
    verdict: dict[str, Any] = {
        "ok": True,
        "key": key,
        "run": procedure.opening.run,
        "scenario": procedure.opening.scenario,
        "status": "closed" if verified.is_closed else "open",
        "entries": len(verified.entries),
        "head": verified.entries[-1].hash,
        "invariants": {name: {"title": title, "result": "holds"} for name, title in procedure.invariants.items()},
    }
    if not (verified.is_closed or allow_open):
        verdict |= _refusal("open", verified.entries[-1].seq, "I5")
        verdict["invariants"]["I5"] = {"title": procedure.invariants.get("I5", INVARIANTS["I5"]), "result": "open"}
    return verdict


class _Opening(msgspec.Struct):
    scenario: str


class _FirstEntry(msgspec.Struct):
    body: _Opening


def _invariants_of(log: IO[bytes]) -> Mapping[str, str]:
    """Those of the scenario that a refused log names. The name only chooses among our own titles."""
    log.seek(0)
    try:
        return installed_scenario(msgspec.json.decode(log.readline(), type=_FirstEntry).body.scenario).invariants
    except (BadInput, ValueError, RecursionError):
        return INVARIANTS


def _refusal(cause: Cause, entry: int | None, invariant: str) -> dict[str, Any]:
    return {"ok": False, "cause": cause, "reason": REASONS[cause], "entry": entry, "invariant": invariant}


def _cautiously_parsed(lines: Iterable[bytes]) -> Iterator[Entry]:
    for seq, line in enumerate(line for line in lines if not line.isspace()):
        try:
            yield next(parse_lines([line])) if len(line) <= LONG_LINE else _as_written(line)
        except (Violation, ValueError, RecursionError):
            raise Violation("I5", "it is not a well-formed entry", seq, "altered" if seq else "not a log") from None


def _as_written(line: bytes) -> Entry:
    """Of other spellings of an entry, it allows only for white space and the order of the envelope's keys."""
    bare = msgspec.json.format(line, indent=-1)
    entry = msgspec.json.decode(bare, type=Entry)
    if len(entry.line()) != len(bare) + 1:  # Such as a second body, which the hash would not cover.
        raise ValueError("an envelope with more in it than an entry")
    return entry
