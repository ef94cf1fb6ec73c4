"""An installation's secret: it signs, and it mints values that are unguessable yet the same on a rerun."""

import hmac
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Self

from nacl.exceptions import CryptoError
from nacl.signing import SigningKey, VerifyKey

from society.errors import BadInput

SIGNING_CONTEXT = b"tarmac-log-v1:"


class Keys:
    def __init__(self, seed: bytes | None = None) -> None:
        """From a 32-byte seed, or fresh."""
        seed = secrets.token_bytes(32) if seed is None else seed
        self._signer = SigningKey(seed)
        self._mint = hmac.new(hmac.digest(seed, b"mint", "sha256"), digestmod="sha256")
        self.public = bytes(self._signer.verify_key).hex()

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        try:
            return cls(bytes.fromhex(Path(path).read_text("ascii")))
        except OSError as error:
            raise BadInput(f"Cannot read the signing key {path}: {error.strerror}.") from None
        except ValueError:
            raise BadInput(f"{path} is not a signing key: it should hold 64 hex digits. Restore it.") from None

    @classmethod
    def load_or_create(cls, path: str | os.PathLike[str]) -> Self:
        path = Path(path)
        if not path.exists():
            # A link never replaces a file, so racing processes agree on one key and none sees half of it.
            with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
                draft.write(secrets.token_hex(32) + "\n")
                draft.flush()
                os.fsync(draft.fileno())
                os.link(draft.name, path)
        return cls.load(path)

    def sign(self, entry_hash: str) -> str:
        return self._signer.sign(SIGNING_CONTEXT + entry_hash.encode()).signature.hex()

    def mint(self, *purpose: object) -> str:
        """64 hex digits that only this secret gives for this purpose."""
        mint = self._mint.copy()  # Setting up the key is most of the work, and a case has a pseudonym for each party.
        mint.update("\0".join(map(str, purpose)).encode())
        return mint.hexdigest()


def is_signed_by(public_key: str, entry_hash: str, signature: str) -> bool:
    try:
        VerifyKey(bytes.fromhex(public_key)).verify(SIGNING_CONTEXT + entry_hash.encode(), bytes.fromhex(signature))
    except (CryptoError, ValueError):
        return False
    return True
