"""The hash-chained log: its envelope, and how entries are linked and read."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar, overload

import msgspec
import orjson
from msgspec import Raw, Struct

from society.errors import Violation
from society.log.canonical import canonical
from society.log.keys import Keys

NO_HASH = "0" * 64
SIGNED_KINDS = frozenset({"opening", "ruling", "verdict", "checkpoint", "update", "override", "upgrade", "closing"})

T = TypeVar("T")


class Entry(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    seq: int
    kind: str
    body: Raw  # In canonical form.
    prev: str
    hash: str
    sig: str | None = None

    def line(self) -> bytes:
        return msgspec.json.encode(self) + b"\n"

    def read(self, shape: type[T]) -> T:
        try:
            return msgspec.json.decode(self.body, type=shape)
        except msgspec.DecodeError as error:
            raise Violation("I5", f"its body is not that of a {self.kind} entry ({error})", self.seq) from None


class Lines(Sequence[Entry]):
    """Entries that are trusted, each parsed only when it is asked for."""

    def __init__(self, lines: Sequence[bytes]) -> None:
        self.lines = lines

    def __len__(self) -> int:
        return len(self.lines)

    @overload
    def __getitem__(self, index: int) -> Entry: ...
    @overload
    def __getitem__(self, index: slice) -> "Lines": ...
    def __getitem__(self, index: int | slice) -> "Entry | Lines":
        return Lines(self.lines[index]) if isinstance(index, slice) else _decode_entry(self.lines[index])


_decode_entry = msgspec.json.Decoder(Entry).decode


def as_file(entries: Sequence[Entry]) -> bytes:
    return b"".join(entries.lines if isinstance(entries, Lines) else [entry.line() for entry in entries])


def hash_entry(seq: int, kind: str, body: Raw, prev: str) -> str:
    envelope = {"body": orjson.Fragment(bytes(body)), "kind": kind, "prev": prev, "seq": seq}
    return hashlib.sha256(orjson.dumps(envelope)).hexdigest()


@dataclass(frozen=True)
class Head:
    """The end of a chain."""

    length: int = 0
    hash: str = NO_HASH

    @staticmethod
    def at(entry: Entry) -> "Head":
        return Head(entry.seq + 1, entry.hash)

    def link(self, kind: str, body: object, keys: Keys) -> Entry:
        """The entry that would come next, signed if its kind is."""
        form = Raw(canonical(body))
        entry_hash = hash_entry(self.length, kind, form, self.hash)
        signature = keys.sign(entry_hash) if kind in SIGNED_KINDS else None
        return Entry(self.length, kind, form, self.hash, entry_hash, signature)


def parse_lines(lines: Iterable[bytes]) -> Iterator[Entry]:
    """Entries from a file that nobody vouches for. Any JSON spelling of an entry will do, if it has one meaning."""
    for seq, line in enumerate(line for line in lines if not line.isspace()):
        try:
            as_written = msgspec.json.decode(line, type=Entry)
            entry = msgspec.structs.replace(as_written, body=Raw(canonical(as_written.body)))
            if entry.line() != line:
                json.loads(line, object_pairs_hook=_refuse_repeated_keys)
        except (ValueError, RecursionError) as error:
            raise Violation(
                "I5", f"it is not a well-formed entry ({error})", seq, "altered" if seq else "not a log"
            ) from None
        yield entry


def _refuse_repeated_keys(pairs: list[tuple[str, Any]]) -> None:
    if len(dict(pairs)) < len(pairs):
        raise ValueError("an object repeats a key")
