"""The files that only grow: changes.csv, segments.csv and notices.csv. Each amendment's rows are worked out once."""

from collections.abc import Iterator
from operator import add

import msgspec
from msgspec import Struct

from scenarios.airline.results.journal import Turn, turns
from society.log.canonical import digest
from tarmac.airline.answers import Answers
from tarmac.airline.changes import CHANGE_COLUMNS, SEGMENT_COLUMNS, change_rows, segment_rows
from tarmac.airline.notice_template import NoticeTemplate
from tarmac.airline.notices import Notices
from tarmac.airline.roster import OwnColumns, Roster
from tarmac.airline.sheet import EDITION
from tarmac.outputs.spreadsheet import LINE_END, encode_cells, encode_text, join_rows

NOTICE_COLUMNS = ("amendment", "booking", "trip", "kind", "message")


class Bulletin(Struct, array_like=True, gc=False):
    """One amendment's rows. The user's own columns are added later, since a snapshot may correct them."""

    edition: str
    changes: str  # Rows, encoded and joined.
    segments: str
    notices: list[tuple[str, str]]  # A kind and a message's pattern.
    told: list[tuple[str, int, int]]  # A reference, a trip, and the place of its notice.


def bulletin_files(answers: Answers) -> dict[str, bytes]:
    plan, roster, own = answers.plan, answers.roster, answers.own
    template = NoticeTemplate(roster.notice_template)
    bulletins = _bulletins(answers, template)
    files = {
        "segments.csv": join_rows(SEGMENT_COLUMNS, [each.segments for each in bulletins if each.segments]),
        "notices.csv": join_rows(own.header(NOTICE_COLUMNS), _notice_rows(bulletins, template, roster, own)),
    }
    if plan.opening.settings.keep_open or len(plan.state.record.episodes) > 1:
        files["changes.csv"] = join_rows(CHANGE_COLUMNS, [each.changes for each in bulletins if each.changes])
    return files


def _bulletins(answers: Answers, template: NoticeTemplate) -> list[Bulletin]:
    plan, roster = answers.plan, answers.roster
    edition, decode = digest([EDITION, template.text]), msgspec.msgpack.Decoder(Bulletin).decode
    names = [f"bulletin/{number}" for number in range(len(plan.state.record.episodes))]
    kept, found = roster.worked_out.get(names), []
    for name in names:
        try:
            if (bulletin := decode(kept[name])).edition != edition:
                break
        except (KeyError, msgspec.DecodeError):
            break
        found.append(bulletin)
    for turn in turns(plan, len(found)):
        found.append(_bulletin(turn, answers, template, edition))
        if plan.state.phase != "closed":
            roster.worked_out.changed[names[turn.number]] = msgspec.msgpack.encode(found[-1])
    return found


def _bulletin(turn: Turn, answers: Answers, template: NoticeTemplate, edition: str) -> Bulletin:
    roster, order = answers.roster, answers.in_order([move.parties for move in turn.moves])
    patterns: list[tuple[str, str]] = []
    known: dict[object, int] = {}
    places: list[int | None] = []
    for notice in map(Notices(turn, answers.entitlements).of, turn.moves):
        if notice and (shown := template.shown(notice)) not in known:
            known[shown] = len(patterns)
            patterns.append((notice.kind, template.pattern(notice)))
        places.append(known[shown] if notice else None)
    return Bulletin(
        edition,
        LINE_END.join(map(encode_cells, change_rows(turn, roster))),
        LINE_END.join(segment_rows(turn, roster, order)),
        patterns,
        [(booking, trip, place) for booking, trip, move in order if (place := places[move]) is not None],
    )


def _notice_rows(bulletins: list[Bulletin], template: NoticeTemplate, roster: Roster, own: OwnColumns) -> Iterator[str]:
    places = {column.strip(): place for place, column in enumerate(roster.columns)}
    wanted = [places.get(name) for name in template.own_fields]

    def row(number: int, notice: tuple[str, str], booking: str, trip: int) -> str:
        notes = roster.notes_on(booking) if wanted else ()
        message = notice[1].format(booking, trip, *["" if each is None else notes[each] for each in wanted])
        return f"{number},{encode_text(booking)},{trip},{notice[0]},{encode_text(message)}"

    for number, bulletin in enumerate(bulletins):
        # A plain reference needs no quoting, so most rows are a shared text with that put in.
        cut = [] if wanted else [row(number, notice, "\0", 1).split("\0") for notice in bulletin.notices]
        texts = (
            booking.join(cut[place])
            if cut and trip == 1 and booking.isalnum()
            else row(number, bulletin.notices[place], booking, trip)
            for booking, trip, place in bulletin.told
        )
        ends = (own.end[booking] for booking, _, _ in bulletin.told)
        yield from map(add, texts, ends) if roster.columns else texts
