"""Which files of a folder hold each table: by their names, or by the description's patterns."""

import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from scenarios.airline.domain.case import Flight, Terms
from scenarios.airline.files.columns import named_table
from scenarios.airline.files.description import LAYOUTS, source_of
from scenarios.airline.files.faults import BadCell, Fault, quote
from scenarios.airline.files.folder import TABLE_SUFFIXES, find_file, resembles
from scenarios.airline.files.layout import Layout
from scenarios.airline.files.sheets import read_rows
from scenarios.airline.files.table import Findings, Table

_BESIDE = {"seats": "flights", "passengers": "bookings"}
_SSIM_START = re.compile(rb"\s*(\xef\xbb\xbf)?(1AIRLINE STANDARD|2[UL][A-Z0-9]{2}[A-Z ][ \d]{5}[^,;\t]{18})")


def open_tables(
    paths: Sequence[Path],
    description: Mapping[str, Any],
    findings: Findings,
    terms: Terms | None,
    known: Sequence[Flight],
    *,
    is_partial: bool,
) -> dict[str, Table]:
    layouts = {name: replace(layout, source=source_of(description, name)) for name, layout in LAYOUTS.items()}
    matched = {name: _matching(paths, layout.source.file) for name, layout in layouts.items()}
    unclaimed = [path for path in paths if not any(path in found for found in matched.values())]
    tables: dict[str, Table] = {}
    read: set[Path] = set()
    # The timetable comes last, since the other tables say which days of a season matter.
    for name, layout in sorted(layouts.items(), key=lambda item: item[0] == "flights"):
        layout = layout.for_changes() if is_partial else layout
        if not (files := matched[name]):
            # A clean snapshot may follow the exports that a run began with.
            is_excused = is_partial or bool(
                layouts[_BESIDE.get(name, name)].source.file and name in _BESIDE and not matched[_BESIDE[name]]
            )
            layout = replace(layout, source=replace(layout.source, may_be_clean=bool(layout.source.file)))
            files = _by_name(unclaimed, layout, findings.faults, is_excused=is_excused)
        read.update(files)
        for path in files:
            try:
                if name == "flights" and is_ssim(path):
                    from scenarios.airline.files.exports.timetable import open_ssim

                    table = open_ssim(path, layout, findings, terms, tables, known)
                else:
                    table = named_table(path.name, *read_rows(path, layout), layout, findings)
            except BadCell as problem:
                findings.faults.append(problem.at(path.name))
                continue
            if tables.setdefault(name, table) is not table:
                _append(tables[name], table)
    if unread := [path.name for path in paths if path.suffix.casefold() in TABLE_SUFFIXES and path not in read]:
        findings.assumed.append(f"These files are not read: {', '.join(unread)}")
    return {name: tables[name] for name in layouts if name in tables}


def is_ssim(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return path.suffix.casefold() == ".ssim" or _SSIM_START.match(file.read(400)) is not None
    except OSError:
        return False  # Reading it as a table says why.


def _matching(paths: Sequence[Path], patterns: Sequence[str]) -> list[Path]:
    return [
        path
        for path in paths
        if any(path.name == each or fnmatchcase(path.name.casefold(), each.casefold()) for each in patterns)
        and path.suffix.casefold() != ".toml"
    ]


def _by_name(paths: Sequence[Path], layout: Layout, faults: list[Fault], *, is_excused: bool) -> list[Path]:
    candidates, patterns = [path for path in paths if _may_hold(path, layout)], layout.source.file
    suffixes = (*TABLE_SUFFIXES, ".ssim") if layout.name == "flights" else TABLE_SUFFIXES
    is_required = (layout.is_required or bool(layout.source.columns)) and not (patterns or is_excused)
    if path := find_file(candidates, layout.name, suffixes, faults, is_required=is_required):
        return [path]
    if patterns and not is_excused:
        cause = f"no file in the folder matches {' or '.join(map(quote, patterns))}"
        faults.append(Fault("case.toml", None, f"{layout.name}.file", cause, "Add the file, or correct the pattern."))
    return []


def _append(table: Table, more: Table) -> None:
    if odd := sorted(table.columns.keys() ^ more.columns.keys()):
        cause = f"of this file and {table.file}, only one has this column"
        more.fault(None, odd[0], cause, "Give all the files of a table the same columns, or narrow the pattern.")
    table.extend(more)


def _may_hold(path: Path, layout: Layout) -> bool:
    """Whether a file could be this table, under its own name or a wrong one."""
    stem, is_table = path.stem.strip().casefold(), path.suffix.casefold() in TABLE_SUFFIXES
    if layout.name in _BESIDE:
        # `passengers.csv` is the user's own, unless it says something that a case can use.
        # Remarks count as a column that it knows.
        known = replace(layout, source=replace(layout.source, columns={"traveller": layout.source.remarks}))
        return stem == layout.name and is_table and (bool(layout.source.columns) or _named_in(path, known) > 1)
    if stem in ("case", *LAYOUTS):
        return stem == layout.name
    # `ground staff.csv` is the user's own, and `ground (1).csv` is not. The header tells which.
    return not layout.has_common_name or (
        is_table and resembles(path, layout.name, TABLE_SUFFIXES) and _named_in(path, layout) == len(layout.required)
    )


def _named_in(path: Path, layout: Layout) -> int:
    try:
        return layout.find_header(read_rows(path, layout)[0])[0]
    except BadCell:
        return 0
