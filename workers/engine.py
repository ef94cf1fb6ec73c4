"""Choosing what takes a run's steps. This module loads no Temporal code, so a server can start while that loads."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from workers.home import Home

if TYPE_CHECKING:
    from workers.private_server import PrivateServer

EngineName = Literal["auto", "temporal", "inline"]
# Any of these means that the user has a server of their own, and Temporal's standard settings say where.
OWN_SERVER_SETTINGS = ("TEMPORAL_ADDRESS", "TEMPORAL_PROFILE", "TEMPORAL_CONFIG_FILE")
SERVER_FOLDER = "temporal"


@dataclass(frozen=True)
class Engine:
    name: str  # temporal or inline
    description: str
    private_server: "PrivateServer | None" = None
    home: Home | None = None  # In which the private server keeps its files.


def choose_engine(choice: EngineName, home: Home) -> Engine:
    """Nothing is started or created."""
    if choice == "inline":
        return Engine("inline", "inline")
    if not any(map(os.environ.get, OWN_SERVER_SETTINGS)):
        if program := shutil.which("temporal"):
            from workers.private_server import PrivateServer

            server = PrivateServer(home.path / SERVER_FOLDER, program)
            return Engine("temporal", "Temporal, on a private server", server, home)
        if choice == "auto":
            return Engine("inline", "inline, since TEMPORAL_ADDRESS is not set and there is no `temporal` program")
    return Engine("temporal", f"Temporal, at {os.environ.get('TEMPORAL_ADDRESS') or 'its configured address'}")


@contextmanager
def running(engine: Engine) -> Iterator[Engine]:
    """It may be nested."""
    if engine.home:
        engine.home.folder(SERVER_FOLDER)
    with engine.private_server or nullcontext():
        yield engine
