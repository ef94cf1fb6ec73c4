"""Verifying a log with nothing but a public key. The key comes from the caller, never from the log."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec

from society.errors import NewerFormat, Violation
from society.log.chain import NO_HASH, SIGNED_KINDS, Entry, hash_entry, parse_lines
from society.log.keys import is_signed_by
from society.log.opening import FORMAT, Opening
from society.receipts import Receipt, Step
from society.scenario.procedure import Procedure, Scenario, installed_scenario


@dataclass(frozen=True)
class Verified:
    entries: Sequence[Entry]
    procedure: Procedure  # The state that the log replays to.

    @property
    def is_closed(self) -> bool:
        return self.entries[-1].kind == "closing"


def verify_log(
    log: str | os.PathLike[str] | Iterable[bytes],
    public_key: str,
    *,
    allow_open: bool = False,
    allow_foul_play: bool = False,
    scenarios: Callable[[str], Scenario] = installed_scenario,
) -> Verified:
    """Checks a log, given as a path or as lines. Raises Violation, which names the entry and the invariant."""
    if isinstance(log, str | os.PathLike):
        with Path(log).open("rb") as file:
            return verify_log(
                file, public_key, allow_open=allow_open, allow_foul_play=allow_foul_play, scenarios=scenarios
            )

    # 1. The chain is whole, and 2. a signature by the trusted key covers it. Nothing unsigned is ever interpreted.
    entries = authenticated(parse_lines(log), public_key)

    # 3. Replayed under its scenario's rules, every entry keeps every invariant.
    with _blaming(entries[0]):
        procedure = _begin(entries[0], scenarios)
    for entry in entries[1:]:
        with _blaming(entry):
            procedure.absorb(entry)

    # 4. What it truly records was fair play.
    if not allow_foul_play:
        procedure.audit()

    # 5. It is over. This comes last, so that only a log which is otherwise sound is called open.
    if entries[-1].kind == "checkpoint" and not allow_open:
        reason = "the log ends at a checkpoint: it was cut short, or its run is still open"
        raise Violation("I5", reason, entries[-1].seq, "open")
    return Verified(entries, procedure)


def authenticated(parsed: Iterable[Entry], public_key: str) -> list[Entry]:
    """The entries, if they form a chain whose end the trusted key has signed."""
    entries = list(_chained(parsed, public_key))
    if not entries:
        raise Violation("I5", "it is empty", 0, "not a log")
    if entries[-1].kind not in ("checkpoint", "closing"):
        raise Violation("I5", "the log ends here, without a signed closing entry", entries[-1].seq, "cut short")
    return entries


@contextmanager
def _blaming(entry: Entry) -> Iterator[None]:
    try:
        yield
    except Violation as violation:
        raise Violation(violation.invariant, violation.reason, entry.seq) from None
    except (LookupError, ValueError, TypeError, ArithmeticError, msgspec.DecodeError) as error:
        # A signer can write well-typed nonsense, such as a reference to something that the log does not have.
        reason = f"its content makes no sense in this run ({type(error).__name__}: {error})"
        raise Violation("I5", reason, entry.seq) from None


def _chained(entries: Iterable[Entry], public_key: str) -> Iterable[Entry]:
    prev = NO_HASH
    for seq, entry in enumerate(entries):
        if entry.seq != seq:
            raise Violation("I5", f"it is numbered {entry.seq}: an entry was dropped, moved or added", seq, "altered")
        if entry.prev != prev:
            raise Violation("I5", "it does not follow from the entry before it", seq, "altered")
        if entry.hash != hash_entry(entry.seq, entry.kind, entry.body, entry.prev):
            raise Violation("I5", "its hash is not that of its content", seq, "altered")
        if entry.kind in SIGNED_KINDS and not is_signed_by(public_key, entry.hash, entry.sig or ""):
            raise Violation(
                "I3",
                f"this {entry.kind!r} entry is not signed by the trusted key",
                seq,
                "forged" if seq else "other key",
            )
        if entry.kind not in SIGNED_KINDS and entry.sig is not None:
            raise Violation("I5", f"a {entry.kind!r} entry takes no signature", seq, "altered")
        if entry.kind in ("opening", "upgrade"):
            _check_format(entry)  # Before a later entry of an unknown kind can pass for a forgery.
        prev = entry.hash
        yield entry


class _Versioned(msgspec.Struct):
    format: int


def _check_format(entry: Entry) -> None:
    if (version := entry.read(_Versioned).format) > FORMAT:
        raise NewerFormat(f"The log has format {version}, and this release reads up to {FORMAT}. Use a newer release.")
    if version < 1:
        raise Violation("I5", f"there is no format {version}", entry.seq)


def _begin(entry: Entry, scenarios: Callable[[str], Scenario]) -> Procedure:
    if entry.kind != "opening":
        raise Violation("I5", "the log does not begin with an opening entry", 0)
    opening = entry.read(Opening)
    return scenarios(opening.scenario).procedure(opening)


def check_receipts(verified: Verified, receipts: Iterable[Receipt]) -> None:
    """I7: the steps that an engine says it took, in order, and the entries of the log account for each other."""
    entries, procedure = verified.entries, verified.procedure
    due: Step | None = procedure.first_step()
    length = 1
    for receipt in receipts:
        step, at = receipt.step, min(length, len(entries) - 1)
        named = f"step {step.name} of round {step.round}"
        if step != due:
            raise Violation("I7", f"the history has {named} of run {step.run}, which is not the step that is due", at)
        if receipt.length > len(entries):
            raise Violation("I7", f"the history has {named}, whose entries the log lacks", at)
        if receipt.length < length or entries[receipt.length - 1].hash != receipt.head:
            raise Violation("I7", f"the history and the log disagree on the chain's head after {named}", at)
        kinds = [entry.kind for entry in entries[length : receipt.length]]
        is_unfinished = receipt.next == step
        if kinds if is_unfinished else not procedure.may_write(step.name, kinds):
            raise Violation("I7", f"{named} cannot have written {kinds or 'nothing'}", at)
        due, length = receipt.next, receipt.length
    if length < len(entries):
        raise Violation("I7", "no step in the history wrote it", length)
    if (due is None) != verified.is_closed:
        raise Violation("I7", "the history and the log disagree on whether the run is over", length - 1)
