"""Guessing the columns of bookings and of passengers."""

import re

from scenarios.airline.files.guessing.draft import Draft, Guess, choices_of
from scenarios.airline.files.guessing.profiles import Column, Export
from scenarios.airline.files.lookalikes import holds_cabins, holds_party_sizes
from scenarios.airline.files.needs import holds_needs
from scenarios.airline.files.spelling import fold
from scenarios.airline.files.vocabulary import (
    LAP_INFANTS,
    SEATED_TYPES,
    SEGMENT_CODES,
    SEGMENT_WORDS,
    is_called,
    segment_code,
)

_LOCATOR = r"rec\w* ?loc|locator|localiz|\b(pnr|rloc|ref|conf|bkg|resv?)\b|^pnr|booking|reserv|confirm|buchung|dossier"
_NOT_A_LOCATOR = r"date|time|dtz?\b|class|cabin|stat|type|channel|source|count|size|office|agent|seq"
_NAME = r"name|nom\b|nombre|^(pax|passenger|traveller|traveler|guest)( ?(id|no|num|number|ref))?$|customer ?id"
_CONTACT = r"name|nom\b|nombre|phone|\b(ph|tel)\b|mobile|mail|contact|lang"


def locators(export: Export) -> list[Column]:
    def is_locator(text: str) -> bool:
        return re.fullmatch(r"(?=.*[A-Z])[A-Z0-9]{6}", text) is not None

    named = export.where(
        lambda each: (
            (each.says(_LOCATOR) and not each.says(_NOT_A_LOCATOR) and not each.holds_flights)
            or each.says("^(pnr|recloc|booking)$")
        )
    )
    coded = export.where(
        lambda each: (
            each.mostly(is_locator, 1)
            and not each.holds_flights
            and not each.says(f"{_NAME}|tail|reg|stat|tier|fl|key")
        )
    )
    return [each for each in named if each in coded] or named or coded


def guess_party(draft: Draft) -> None:
    where = draft.export.where
    draft.choose(
        "segment",
        where(
            lambda each: (
                each.numbers
                and each.says(r"seg|leg|coupon|cpn|\bseq")
                and not each.says("total|count|cnt|pax|pass|id$")
            )
        ),
        "seg",
    )
    draft.choose("segment_status", where(_holds_segment_statuses), "action|seg")
    draft.choose(
        "cabin",
        where(lambda each: (is_called("cabin", each.title) and each.values) or holds_cabins(each.title, each.values)),
        "cabin|cbn|compart|cmp",
        "!fare|rbd|book",
    )
    counts = where(lambda each: each.numbers and each not in draft.used and min(each.numbers) >= 0)
    adults, children = (
        [each for each in counts if each.says(pattern)] for pattern in (r"adult|\bad[tl]s?\b", r"child|\b(chd|cnn)s?\b")
    )
    totals = [each for each in counts if is_called("passengers", each.title) and each not in adults]
    if _repeats_segments(draft):
        names = [each for each in where(lambda each: each.says(_NAME) and not each.says("special|ssr")) if each.values]
        if names:
            draft.take("traveller", *names, why="a row for each traveller")
            draft.columns["traveller"] = draft.columns["traveller"]._replace(evidence="Each traveller has a row.")
            totals = [each for each in totals if each not in names and not each.says(r"\b(no|num|number)$")]
    if adults and children and not totals:
        draft.take("passengers", adults[0], children[0], why="added up")
    elif totals or adults:
        draft.choose("passengers", totals or adults)
    elif "traveller" not in draft.columns and (
        maybe := [each for each in counts if holds_party_sizes(each.title, each.cells) and each not in draft.used]
    ):
        draft.leave_open(
            "passengers",
            f"{choices_of(maybe)}, or else delete this line",
        )
    guess_traveller(draft, has_types="traveller" in draft.columns)


def guess_traveller(draft: Draft, *, has_types: bool) -> None:
    where = draft.export.where
    types = where(
        lambda each: (
            each.mostly(lambda text: fold(text) in LAP_INFANTS | SEATED_TYPES, 0.6)
            and not each.says("country|nation|ssr")
            and set(each.values) != {"IN"}
        )
    )
    draft.choose("type", types if has_types else [])
    needs = where(
        lambda each: (
            each not in draft.used
            and (
                holds_needs(each.values)
                or (
                    (each.says(r"ssr|needs") and each.mostly(lambda text: len(text) < 40))
                    or (each.says("ssr") and not each.values)
                )
            )
            and not each.says("text|remark|desc")
        )
    )
    if needs:
        draft.take("needs", *needs)
    tiers = where(lambda each: is_called("tier", each.title)) or where(
        lambda each: (
            each.mostly(lambda text: re.search("silver|gold|platin", text.casefold()), 0.5) and not each.says(_CONTACT)
        )
    )
    draft.choose("tier", tiers)


def guess_repeated_travellers(draft: Draft) -> None:
    """A table of requests has a traveller once for each."""
    names = draft.export.where(lambda each: each.values and each.says(_NAME) and not each.says("special|ssr"))
    if names and {"booking", "needs"} <= draft.taken.keys():
        people = list(zip(*(each.cells for each in (draft.taken["booking"], *names)), strict=True))
        if len(set(people)) < len(set(zip(people, draft.taken["needs"].cells, strict=True))):
            draft.columns["traveller"] = Guess([each.title for each in names], "Some travellers have several rows.")


def guess_contacts(draft: Draft) -> None:
    if contacts := draft.export.where(
        lambda each: each.says(_CONTACT) and not each.says("special") and each not in draft.used
    ):
        draft.settings["own"] = Guess([each.title for each in contacts], "These come back beside the plan.")
        draft.used += contacts


def _holds_segment_statuses(column: Column) -> bool:
    known = SEGMENT_CODES | SEGMENT_WORDS
    if is_called("segment_status", column.title) and not is_called("tier", column.title):
        return column.mostly(lambda text: segment_code(text) in known, 0.3) or column.says("action|seg")
    return (
        column.mostly(lambda text: segment_code(text) in SEGMENT_CODES)
        and "hk" in map(segment_code, column.values)
        and not column.says("country|nation")
    )


def _repeats_segments(draft: Draft) -> bool:
    keys = [
        draft.taken[name].cells
        for name in ("booking", "flights", "date", "origin", "segment_status")
        if name in draft.taken
    ]
    rows = list(zip(*keys, strict=True))
    is_counted = draft.export.where(lambda each: each.numbers and is_called("passengers", each.title))
    is_typed = draft.export.where(lambda each: each.says("(pax|passenger) ?type|ptc"))
    return "flights" in draft.taken and (len(set(rows)) < len(rows) or bool(is_typed and not is_counted))
