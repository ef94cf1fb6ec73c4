"""Which key a log is checked against, and reading a log under it."""

import os
import re
from pathlib import Path

from society.errors import BadInput
from society.log.keys import Keys
from society.scenario.verifier import Verified, verify_log
from workers.home import Home

_PUBLIC_KEY = re.compile(r"[0-9a-fA-F]{64}")


def trusted_key(given: str | None, home: Home) -> str:
    """Never makes a key: a new one could verify nothing."""
    if given is None:
        if not home.key_file.exists():
            raise BadInput("This installation has no key yet. Give the signer's public key with --key.")
        return home.keys.public
    return given_key(given, home)


def given_key(given: str, home: Home) -> str:
    text = given.strip()
    if not _PUBLIC_KEY.fullmatch(text):
        # A private key is 64 hex digits too.
        if Path(given).name == "signing.key" or os.path.realpath(given) == os.path.realpath(home.key_file):
            raise BadInput(f"{given} is a private key. Give --key the public one, which `tarmac key` prints.")
        try:
            text = Path(given).read_text("utf-8-sig", errors="replace").strip()
        except OSError:
            text = ""
    if not _PUBLIC_KEY.fullmatch(text):
        raise BadInput("--key takes 64 hex digits, or a file that holds them. The signer gets them from `tarmac key`.")
    return text.lower()


def log_file(path: Path) -> Path:
    log = path / "log.jsonl" if path.is_dir() else path
    if not log.exists():
        raise BadInput(f"There is no log at {log}. Give the log.jsonl in a run's --out folder.")
    return log


def read_log(path: Path, key: str | None, home: Home, *, allow_open: bool) -> Verified:
    return verify_log(log_file(path), trusted_key(key, home), allow_open=allow_open)


def own_keys(verified: Verified, home: Home) -> Keys:
    """The secret behind a log's pseudonyms."""
    if not home.key_file.exists() or home.keys.public != verified.procedure.opening.key:
        raise BadInput("Only the installation that wrote this log can match its parties to bookings. Run it there.")
    return home.keys
