"""The fixed text that comes first in a prompt. What most calls share comes first, for the server's cache."""

import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def _pages() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "handbook.toml").read_text("utf-8"))


def handbook(desk: str, tasks: Iterable[str], columns: Iterable[str]) -> str:
    pages = _pages()
    meanings = "; ".join(f"{column}: {pages['columns'][column]}" for column in columns)
    told = " ".join(pages["tasks"][task] for task in tasks)
    return f"{pages['common']}\n{pages['desks'][desk]}\nColumns. {meanings}.\n{told}"
