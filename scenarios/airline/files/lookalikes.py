"""A missing column has a default, which is wrong if the file has that column under a title that we do not know."""

import re
from collections.abc import Iterator, Sequence

from scenarios.airline.domain.case import CABINS
from scenarios.airline.files import vocabulary
from scenarios.airline.files.cells import is_yes, yes_or_no
from scenarios.airline.files.columns import refuse_lookalike
from scenarios.airline.files.faults import quote
from scenarios.airline.files.itineraries import parse_cabins
from scenarios.airline.files.needs import PROTECTED, holds_needs, split_codes
from scenarios.airline.files.spelling import fold, visible
from scenarios.airline.files.statuses import Stated, parse_status
from scenarios.airline.files.table import Table
from scenarios.airline.files.vocabulary import (
    SEGMENT_CODES,
    SEGMENT_WORDS,
    cabin_in,
    filled,
    is_called,
    readable,
    seat_count,
    segment_code,
    whole_numbers,
)

_SAMPLE = 500  # Distinct values. A column with more holds no statuses and no cabins.


def check_flight_columns(table: Table, *, has_seats_beside: bool) -> None:
    for title, cells in unclaimed(table):
        if marked := _marked_as_cancelled(title, cells):
            statuses = table.cells("status")
            if readable([statuses[row] for row in marked], parse_status).count(Stated("cancelled")) < len(marked):
                cause = f"{quote(title)} is not a known column, but marks flights as cancelled"
                is_flag = is_called("cancelled", title) and is_yes(cells[marked[0]])
                refuse_lookalike(table, title, "cancelled" if is_flag else "status", cause)
        elif _lacks(table, "status", "cancelled") and (
            holds_statuses(cells) or (is_called("status", title) and len(set(cells)) > 1)
        ):
            refuse_lookalike(table, title, "status")
        elif _lacks(table, "diverted_to") and is_called("diverted_to", title) and filled(cells):
            refuse_lookalike(table, title, "diverted_to")
        elif (
            is_called("estimated_departure", title)
            and _lacks(table, "delay_minutes", "estimated_departure")
            and any(
                cell.strip() not in ("", own.strip()) for cell, own in zip(cells, table.cells("departure"), strict=True)
            )
        ):
            refuse_lookalike(table, title, "estimated_departure")
    if not has_seats_beside and "free" not in table.misnamed:
        _check_seats(table)


def check_booking_columns(table: Table, *, is_counted: bool) -> None:
    """`is_counted` if a table of passengers gives the size of each party."""
    find_segment_status(table)
    if "segment" in table.guessed and not whole_numbers(table.cells("segment")):  # Such as a market's.
        del table.columns["segment"], table.titles["segment"]
    for title, cells in unclaimed(table):
        if not is_counted and _lacks(table, "passengers", "traveller") and holds_party_sizes(title, cells):
            refuse_lookalike(table, title, "passengers")
        elif _lacks(table, "cabin") and holds_cabins(title, cells):
            refuse_lookalike(table, title, "cabin")
    check_traveller_columns(table)


def find_segment_status(table: Table) -> None:
    """A column of nothing but IATA's codes, under such a title, can mean nothing else."""
    for title, cells in unclaimed(table) if "segment_status" not in {*table.columns, *table.misnamed} else ():
        mapped = {fold(key): fold(value) for key, value in table.layout.source.values.get("segment_status", {}).items()}
        codes = [segment_code(value) for value in filled(cells)[:100]]
        known = [SEGMENT_CODES[code] for code in codes if code in SEGMENT_CODES]
        words = [SEGMENT_WORDS[code] for code in codes if code in SEGMENT_WORDS]
        is_named = is_called("segment_status", title)
        if is_named and codes and all(code in SEGMENT_CODES or code in mapped for code in codes):
            table.columns["segment_status"] = (
                [mapped.get(segment_code(cell), cell) for cell in cells] if mapped else cells
            )
            table.titles["segment_status"] = visible(title)
            table.others.remove((title, cells))
            table.assume(f"{visible(title)} is the status of each segment")
            break
        is_coded = 2 * len(known) > len(codes) and (is_named or "confirmed" in known) and set(known) != {"confirmed"}
        if is_coded or (is_named and ("waitlisted" in words or {"confirmed", "dead"} <= set(words))):
            refuse_lookalike(table, title, "segment_status")


def check_traveller_columns(table: Table) -> None:
    for title, cells in unclaimed(table):
        may_be_needs = "needs" in table.layout.source.columns or "needs" not in table.columns
        if may_be_needs and "needs" not in table.misnamed and holds_needs(cells):
            refuse_lookalike(table, title, "needs", f"{quote(title)} holds SSR codes, which count only as needs")
        elif _lacks(table, "needs") and _tells_of_needs(title, cells):
            refuse_lookalike(table, title, "needs")
        elif _lacks(table, "tier") and is_called("tier", title) and filled(cells):
            refuse_lookalike(table, title, "tier")


def unclaimed(table: Table) -> Iterator[tuple[str, Sequence[str]]]:
    """The columns that are neither read nor listed as the user's own."""
    read = set(table.titles.values())
    return (
        (title, cells)
        for title, cells in list(table.others)
        if not table.layout.source.is_own(title) and title.strip() not in read
    )


def holds_statuses(cells: Sequence[str]) -> bool:
    """Whether it tells of a cancellation or a diversion, in words that we may not be able to read."""
    values = filled(cells)[:_SAMPLE]
    known = readable(values, parse_status)
    is_plain = any(each in (Stated("cancelled"), Stated("diverted")) for each in known)
    return is_plain or any(len(value) > 3 and vocabulary.DISRUPTED.search(fold(value)) for value in values)


def holds_party_sizes(title: str, cells: Sequence[str]) -> bool:
    if not (numbers := whole_numbers(cells)) or max(numbers) < 2:
        return False
    if is_called("passengers", title) or re.search(
        "(pax|psgr|passenger|guest|party).*(count|cnt|size|qty)", fold(title)
    ):
        return True
    is_row_number = len(cells) > 3 and numbers == list(range(1, len(cells) + 1))
    small = sum(len(cell.strip().partition(".")[0]) == 1 for cell in cells)
    is_other = is_row_number or vocabulary.OTHER_NUMBERS.search(fold(title))
    return min(numbers) >= 1 and 2 * small >= len(cells) and all(map(str.strip, cells)) and not is_other


def holds_cabins(title: str, cells: Sequence[str]) -> bool:
    values = filled(cells)[:_SAMPLE]
    known = readable(values, lambda text: parse_cabins(text, (1,)))
    if len(known) == len(values) and set(known) <= {("Y",)}:
        return False
    if is_called("cabin", title):
        return True
    letters = {value.upper() for value in values}
    if re.search("seat|gate|term|name|initial|sex|gender|title|zone|group|code|type|stat", fold(title)) and len(
        known
    ) < len(values):
        return False
    if all(len(letter) == 1 and letter.isalpha() for letter in letters):
        # Y and N are a flag, and F and M a sex. Among other letters, C, J, W or Y makes them classes.
        is_other = letters in ({"F", "M"}, {"T", "F"}) or letters <= {"Y", "N"} or letters == {"M"}
        return (
            not is_other
            and not letters.isdisjoint("FCJWY")
            and not re.search("seat|gate|term|initial|sex|gender", fold(title))
        )
    return 2 * len(known) > len(values)


def _marked_as_cancelled(title: str, cells: Sequence[str]) -> list[int]:
    """By a flag, or by a code for the reason."""
    if is_called("operates", title):
        return [row for row, cell in enumerate(cells) if _is_no(cell)]
    return (
        [row for row, cell in enumerate(cells) if split_codes(cell) and not _is_no(cell)]
        if is_called("cancelled", title)
        else []
    )


def _is_no(cell: str) -> bool:
    return readable([cell], yes_or_no) == [False]


def _tells_of_needs(title: str, cells: Sequence[str]) -> bool:
    """Remarks are for a person to read, and may quote anything."""
    if is_called("needs", title):
        return any(split_codes(value) and not _is_no(value) for value in filled(cells))
    is_remark = re.search("remark|note|comment|name|text|show", fold(title))
    return not is_remark and re.search(rf"\b({'|'.join(PROTECTED)})\b", "\n".join(set(cells))) is not None


def _lacks(table: Table, *columns: str) -> bool:
    return not any(column in table.columns or column in table.misnamed for column in columns)


def _check_seats(table: Table) -> None:
    """A title that names the cabin and says `available` is meant. A total, or a capacity, would oversell the flight."""
    counts = [(title, numbers) for title, cells in unclaimed(table) if (numbers := whole_numbers(cells))]
    # Where a cabin's free seats are known, its other columns show what their like count in any cabin.
    named_in = filter(None, (cabin_in(title) for title, _ in counts))
    explained = {family for cabin, family in named_in if f"free_{cabin}" in table.columns}
    has_none = _lacks(table, *(f"free_{cabin}" for cabin in CABINS))
    by_cabin = [
        (title, numbers, named[0])
        for title, numbers in counts
        if (named := cabin_in(title)) and (named[1] not in explained or seat_count(title) == "free")
    ]
    plain = [(title, numbers, cabin) for title, numbers, cabin in by_cabin if seat_count(title) == "free"]
    caution = "Make sure that it counts the unsold seats of that one cabin, and not its capacity. "
    for cabin in (cabin for cabin in CABINS if _lacks(table, f"free_{cabin}")):
        suspects = [(title, numbers) for title, numbers, named in plain if named == cabin]
        advice = ""
        if not suspects:
            advice = caution
            suspects = [
                (title, numbers) for title, numbers, named in by_cabin if named == cabin and _may_be_free(title)
            ]
        if not suspects and cabin == "Y":
            suspects = [(title, numbers) for title, numbers in counts if not cabin_in(title) and _may_be_all(title)]
        for title, numbers in suspects:
            if any(numbers) or has_none:
                refuse_lookalike(table, title, f"free_{cabin}", caution=advice)
    for title, cells in unclaimed(table) if has_none else ():
        if (
            seat_count(title) == "free"
            and filled(cells)
            and not whole_numbers(cells)
            and re.search(r"\d", "".join(cells))
        ):
            refuse_lookalike(table, title, "free_Y", caution="Each cabin needs a column of whole numbers. ")
    if has_none and not table.layout.is_partial and _lacks(table, *(f"free_{cabin}" for cabin in CABINS)):
        for title, numbers in counts:
            if max(numbers) in range(2, 1000) and not vocabulary.OTHER_NUMBERS.search(fold(title)):
                cause = f"no column gives the free seats, and {quote(title)} may have to do with them"
                suggestion = (
                    'Map the unsold seats in case.toml: [flights] columns = { free_Y = "..." }, or else capacity_Y and '
                    f'booked_Y. If it is your own, list it: [{table.layout.name}] own = ["{title.strip()}"].'
                )
                table.fault(None, title.strip(), cause, suggestion)


def _may_be_free(title: str) -> bool:
    return seat_count(title) == "unknown" and not vocabulary.OTHER_NUMBERS.search(fold(title))


def _may_be_all(title: str) -> bool:
    return seat_count(title) == "free" or (seat_count(title) == "unknown" and "seats" in fold(title))
