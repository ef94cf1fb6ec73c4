"""The wording of notices, which a user may replace. A template only has fields filled in, and runs nothing."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from operator import itemgetter
from pathlib import Path

from society.errors import BadInput
from tarmac.airline.notices import Notice

DEFAULT = "Booking {booking}: {news} {journey} {rooms} {owed}"
OF_THE_PARTY = ("booking", "trip")
LONGEST = 10_000  # Characters. Every row of notices.csv repeats it.
_FIELD = re.compile(r"\{\{|\}\}|\{([^{}\n]*)\}|[{}]")


class NoticeTemplate:
    def __init__(self, text: str | None = None) -> None:
        self.text = text or DEFAULT
        named = dict.fromkeys(match[1].strip() for match in _FIELD.finditer(self.text) if match[1] is not None)
        self.own_fields = [name for name in named if name not in (*Notice._fields, *OF_THE_PARTY)]
        self._lines = [self._compile(line) for line in self.text.split("\n")]
        # Gives all of a notice that its row shows.
        self.shown = itemgetter(0, *{field for _, fields in self._lines for field in fields if field > 0})

    def _compile(self, line: str) -> tuple[str, list[int]]:
        """A pattern that takes a notice and gives the pattern for its parties, and the notice's fields in it."""
        fields, late = [], (*OF_THE_PARTY, *self.own_fields)

        def replaced(match: re.Match[str]) -> str:
            if match[1] is None:
                return match[0][0] * 4
            if (name := match[1].strip()) in late:
                fields.append(-1)
                return f"{{{{{late.index(name)}}}}}"
            fields.append(Notice._fields.index(name))
            return f"{{{fields[-1]}}}"

        return _FIELD.sub(replaced, line), fields

    def pattern(self, notice: Notice) -> str:
        """The message, to be formatted with a party's reference, its trip and its `own_fields`."""
        whole = "".join(notice)
        values = (
            [each.replace("{", "{{").replace("}", "}}") for each in notice] if "{" in whole or "}" in whole else notice
        )
        lines = (
            line.format(*values)
            for line, fields in self._lines
            if not fields or any(field < 0 or notice[field] for field in fields)
        )
        return "\n".join([" ".join(line.split()) for line in lines])


def read_template(path: Path, columns: Sequence[str]) -> str:
    """`columns` are the user's own, which it may name."""
    try:
        text = path.read_text("utf-8-sig").strip()
    except OSError as error:
        raise BadInput(f"Cannot read the notice template {path}: {error.strerror}. Give a text file.") from None
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise BadInput(f"The notice template {path} is not UTF-8 text. Save it as that.")
    if not 0 < len(text) <= LONGEST:
        raise BadInput(f"The notice template {path} must have 1 to {LONGEST:,} characters, such as: {DEFAULT}")
    known = [*OF_THE_PARTY, *Notice._fields, *(column.strip() for column in columns)]
    for match in _FIELD.finditer(text):
        where = f"{path} line {text.count(chr(10), 0, match.start()) + 1}"
        if len(match[0]) == 1:
            raise BadInput(f"{where}: a {match[0]} stands alone. Write a field as {{booking}}, and a brace twice.")
        if match[1] is not None and (name := match[1].strip()) not in known:
            guess = "".join(f"Did you mean {{{each}}}? " for each in get_close_matches(name, known, 1))
            raise BadInput(
                f"{where}: {match[0]} is neither a field nor one of your columns of the case's bookings. "
                f"{guess}There are: {', '.join(known)}."
            )
    return text
