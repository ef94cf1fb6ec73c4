"""The files that only grow: changes.csv, segments.csv and notices.csv. Each amendment's rows are worked out once."""

import msgspec
from msgspec import Struct

from scenarios.airline.results.journal import Turn, turns
from society.log.canonical import digest
from tarmac.airline.answers import Answers
from tarmac.airline.changes import CHANGE_COLUMNS, SEGMENT_COLUMNS, change_rows, segment_rows
from tarmac.airline.notice_template import NoticeTemplate
from tarmac.airline.notices import Notice, Notices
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
    roster, notices, places, told = answers.roster, Notices(turn, answers.entitlements), dict[Notice, int](), []
    for move in turn.moves:
        if notice := notices.of(move):
            place = places.setdefault(notice, len(places))
            told += [(*trip, place) for trip in roster.trips_of(move.parties).values()]
    return Bulletin(
        edition,
        LINE_END.join(map(encode_cells, change_rows(turn, roster))),
        LINE_END.join(segment_rows(turn, roster)),
        [(notice.kind, template.pattern(notice)) for notice in places],
        sorted(told),
    )


def _notice_rows(bulletins: list[Bulletin], template: NoticeTemplate, roster: Roster, own: OwnColumns) -> list[str]:
    places = {column.strip(): place for place, column in enumerate(roster.columns)}
    wanted, rows = [places.get(name) for name in template.own_fields], []
    for number, bulletin in enumerate(bulletins):
        shared: dict[tuple[int, int], list[str]] = {}  # The text of a row, cut wherever its reference goes.

        def row(booking: str, trip: int, place: int, number: int = number, bulletin: Bulletin = bulletin) -> str:
            (kind, pattern), notes = bulletin.notices[place], roster.notes_on(booking) if wanted else ()
            message = pattern.format(booking, trip, *["" if each is None else notes[each] for each in wanted])
            return f"{number},{encode_text(booking)},{trip},{kind},{encode_text(message)}"

        for booking, trip, place in bulletin.told:
            if wanted or not booking.isalnum():  # Otherwise nothing of the party's own needs quoting.
                text = row(booking, trip, place)
            else:
                parts = shared.get((place, trip)) or shared.setdefault(
                    (place, trip), row("\0", trip, place).split("\0")
                )
                text = booking.join(parts)
            rows.append(text + own.end[booking] if roster.columns else text)
    return rows
