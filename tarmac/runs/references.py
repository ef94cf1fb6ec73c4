"""The user's booking references, which the store keeps beside a log that has only pseudonyms."""

import re
from collections.abc import Mapping

import msgspec

from society.log.canonical import digest
from society.runtime.store import Store

ATTACHMENT = "roster/"


def keep_references(store: Store, run_id: str, references: Mapping[str, str]) -> None:
    """So that a later command can name bookings without the case. The user's other columns are never stored."""
    kept = kept_references(store, run_id)
    if new := {name: booking for name, booking in references.items() if name not in kept}:
        store.attach(run_id, ATTACHMENT + digest(list(new)), msgspec.json.encode(new))


def kept_references(store: Store, run_id: str) -> dict[str, str]:
    kept = store.attachments(run_id, ATTACHMENT).values()
    return {name: booking for part in kept for name, booking in msgspec.json.decode(part, type=dict[str, str]).items()}


def with_pseudonyms(text: str, references: Mapping[str, str]) -> str:
    """For the log. A reference that is a bare short number stays: it cannot be told from a count or a time."""
    said = text.lower()
    mentioned = [p for p, ref in references.items() if ref.lower() in said and (len(ref) > 4 or not ref.isdigit())]
    for party in sorted(mentioned, key=lambda party: -len(references[party])):
        text = re.sub(rf"(?<!\w){re.escape(references[party])}(?!\w)", party, text, flags=re.IGNORECASE)
    return text
