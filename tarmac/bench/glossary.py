"""Defining each of the report's terms where it first appears."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from tarmac.bench.document import ReportSection


class Glossary:
    def __init__(self) -> None:
        self._pages = tomllib.loads(Path(__file__).with_name("glossary.toml").read_text("utf-8"))
        self._defined: set[tuple[str, str]] = set()

    def defining(self, sections: Iterable[ReportSection], page: str) -> list[ReportSection]:
        """`page` names the kind of scenario, since one word may mean two things."""
        terms = self._pages["common"] | self._pages.get(page, {})
        return [replace(each, terms=dict(self._new(each.words, terms))) for each in sections]

    def _new(self, text: str, terms: dict[str, str]) -> Iterator[tuple[str, str]]:
        """With those that their own definitions use."""
        for term, meaning in terms.items():
            used = re.search(rf"(?<![\w-]){re.escape(term)}(e?s)?(?![\w-])", text, re.IGNORECASE)
            if used and (term, meaning) not in self._defined:
                self._defined.add((term, meaning))
                yield term, meaning
                yield from self._new(meaning, terms)
