"""Which of a file's columns is which: by its title, or by the description in case.toml."""

import re
from collections.abc import Mapping, Sequence

from scenarios.airline.files import limits
from scenarios.airline.files.faults import quote
from scenarios.airline.files.layout import OPEN, Layout, Row, how_to_map, listed_titles
from scenarios.airline.files.needs import split_codes
from scenarios.airline.files.spelling import did_you_mean, fold, visible
from scenarios.airline.files.table import Findings, Table

_AIRPORTS = ("origin", "destination", "diverted_to", "airport", "clock_airport", "from", "to")


def named_table(file: str, rows: list[Row], lines: Sequence[int], layout: Layout, findings: Findings) -> Table:
    """Raises BadCell if the rows have no header."""
    table = Table(file, rows, lines, layout, findings)
    # A table starts with every column as the user's own.
    layout, header, columns = table.layout, [title for title, _ in table.others], [cells for _, cells in table.others]
    table.others = []
    taken = _take_described(table, header, columns)
    unknown = []
    for place, (title, name, cells) in enumerate(zip(header, layout.names(header), columns, strict=True)):
        if place in taken:
            continue
        if name in table.columns and name not in table.titles:
            table.fault(None, name, "two columns have this name", "Merge them, or rename one.")
        elif name and name not in table.columns and name not in table.misnamed:
            table.columns[name] = cells
        elif visible(title) or any(map(visible, cells)):
            unknown.append((title, cells))
    for title, cells in unknown:
        _place_unknown(table, title, cells)
    for column, cells in table.columns.items():
        if values := _map_for(layout, column):
            table.columns[column] = _mapped(table, column, cells, values)
    for name in layout.required[: 1 if layout.is_partial else None]:
        if name not in table.columns and name not in table.misnamed:
            suggestion = f"The file has {listed_titles(header)}. Add it, or {how_to_map(layout, name, 'ITS_TITLE')}."
            table.fault(None, name, "the column is missing", suggestion)
    return table


def refuse_lookalike(table: Table, title: str, meant: str, cause: str = "", caution: str = "") -> None:
    """A column that may be `meant` must be mapped, or listed as the user's own."""
    table.misnamed.add(meant)
    cause = cause or f"{quote(title)} is not a known column, but looks like {meant}"
    remedy = f"Rename it to {meant}, or {how_to_map(table.layout, meant, title)}"
    if meant in table.layout.mappable:
        remedy = how_to_map(table.layout, meant, title).replace("map", "Map", 1)
    elif meant in table.columns:
        remedy = f"Map it beside {table.titles[meant]}" if meant in table.titles else f"Move its values to {meant}"
    own = f'If it is your own, list it in case.toml: [{table.layout.name}] own = ["{visible(title)}"].'
    table.fault(None, visible(title)[: limits.ID_LENGTH], cause, f"{caution}{remedy}. {own}")


def _take_described(table: Table, header: Row, columns: Sequence[Sequence[str]]) -> set[int]:
    """Gives the places of the columns that the description maps."""
    layout, folded, taken = table.layout, list(map(fold, header)), set()
    for column, titles in layout.source.columns.items():
        if "*" in titles[0] and column == "free":
            continue
        places = [folded.index(fold(title)) for title in titles if title != OPEN and fold(title) in folded]
        taken.update(places)
        if twice := next((header[place] for place in places if folded.count(folded[place]) > 1), None):
            table.fault(None, visible(twice), "two columns have this name", "Merge them, or rename one.")
        if len(places) == len(titles):
            table.titles[column] = " and ".join(titles)
            table.columns[column] = _joined(layout, column, [columns[place] for place in places])
        elif OPEN in titles:
            table.misnamed.add(column)
        # A clean snapshot may follow an export, and a partial one leaves out what it likes.
        elif fold(column) not in folded and (places or not layout.is_partial):
            missing = next(title for title in titles if fold(title) not in folded)
            cause = f"case.toml takes {column} from {quote(missing)}, which the file lacks"
            table.fault(None, column, cause, f"{did_you_mean(missing, header)}The file has {listed_titles(header)}.")
            table.misnamed.add(column)
    return taken


def _joined(layout: Layout, column: str, parts: Sequence[Sequence[str]]) -> Sequence[str]:
    if len(parts) == 1:
        return parts[0]
    tidy = (lambda cell: " ".join(split_codes(cell))) if column == "needs" else visible
    mark, rows = layout.joinable[column], list(zip(*parts, strict=True))
    texts = {row: mark.join(filter(None, map(tidy, row))) for row in set(rows)}
    return list(map(texts.__getitem__, rows))


def _place_unknown(table: Table, title: str, cells: Sequence[str]) -> None:
    layout, typed = table.layout, fold(title)
    if not layout.source.is_own(title):
        named = (column for column, pattern in layout.recognised.items() if re.fullmatch(pattern, typed))
        if column := next(named, None):
            if column not in table.columns and column not in table.misnamed:
                table.columns[column], table.titles[column] = cells, visible(title)
                table.guessed.add(column)
        # An export's columns are full of each other's names, so only one that is missing can be meant.
        elif (meant := layout.probably_meant(title, list(table.columns), cells)) and not (
            layout.source.columns and (meant in table.columns or meant in layout.source.columns)
        ):
            return refuse_lookalike(table, title, meant)
    return table.others.append((title, cells))


def _map_for(layout: Layout, column: str) -> Mapping[str, str]:
    values = layout.source.values
    if column == "segment_status" and column in layout.source.columns:
        return values.get(column) or values.get("status", {})
    return values.get("airport" if column in _AIRPORTS else column, {})


def _mapped(table: Table, column: str, cells: Sequence[str], values: Mapping[str, str]) -> list[str]:
    loose = {key.casefold().strip(): value for key, value in values.items()}

    def find(text: str) -> str:
        return values.get(text, loose.get(text.casefold(), text))

    def convert(cell: str) -> str:
        text = visible(cell)
        if text.casefold() not in loose and column in ("cabin", "needs"):  # These may hold several.
            return re.sub(r"\w+", lambda word: find(word[0]), text)
        return find(text)

    texts = {cell: convert(cell) for cell in set(cells)}
    # An open choice is a fault of case.toml already.
    return [texts[cell] if OPEN not in texts[cell] or OPEN in cell else "" for cell in cells]
