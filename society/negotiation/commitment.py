"""Sealed bids: a desk is bound to its bid before it sees any other."""

import hashlib
from dataclasses import dataclass

from society.log.canonical import canonical


@dataclass(frozen=True)
class Commitment:
    digest: str

    @staticmethod
    def seal(bid: object, nonce: str) -> "Commitment":
        """SHA-256 of the bid's canonical form, then the nonce. Without an unguessable nonce, a bid can be guessed."""
        return Commitment(hashlib.sha256(canonical(bid) + nonce.encode()).hexdigest())

    def matches(self, bid: object, nonce: str) -> bool:
        return self == Commitment.seal(bid, nonce)
