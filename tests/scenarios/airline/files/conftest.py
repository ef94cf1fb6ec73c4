import csv
import shutil
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest

from scenarios.airline.files.faults import CaseError
from scenarios.airline.files.reader import read_case

EXAMPLES = Path(__file__).parents[4] / "examples"
HUB_SMALL = EXAMPLES / "hub-small"
FIXTURES = Path(__file__).parent / "fixtures"


class Folder:
    """A copy of a case to edit."""

    def __init__(self, path, source=HUB_SMALL):
        self.path = shutil.copytree(source, path)
        names = ("flights", "bookings", "crews", "gates", "hotels", "airports", "ground")
        self.tables = [f"{name}.csv" for name in names if (source / f"{name}.csv").exists()]

    def text(self, file):
        return (self.path / file).read_text("utf-8")

    def write(self, file, text, encoding="utf-8"):
        (self.path / file).write_bytes(text.encode(encoding))

    def replace(self, file, old, new):
        assert old in self.text(file)
        self.write(file, self.text(file).replace(old, new))

    def rows(self, file):
        with (self.path / file).open(encoding="utf-8", newline="") as stream:
            return list(csv.reader(stream))

    def write_rows(self, file, rows, **dialect):
        with (self.path / file).open("w", encoding="utf-8", newline="") as stream:
            csv.writer(stream, **dialect).writerows(rows)

    def set(self, file, line, column, value):
        rows = self.rows(file)
        rows[line - 1][rows[0].index(column)] = value
        self.write_rows(file, rows)

    def add_column(self, file, title, value):
        header, *rows = self.rows(file)
        self.write_rows(file, [[*header, title], *([*row, value] for row in rows)])

    def respell_times(self, spell):
        for file in self.tables:
            self.write_rows(file, [[_if_time(cell, spell) for cell in row] for row in self.rows(file)])

    def to_workbook(self, file, sheets=("Sheet1",)):
        """Save a table as a spreadsheet does: with real numbers and dates, which have no offset."""
        workbook = openpyxl.Workbook()
        workbook.active.append(["Read me first"])
        for name in sheets:
            sheet = workbook.create_sheet(name)
            sheet.append([])
            for row in self.rows(file):
                sheet.append([int(c) if c.isdigit() else _if_time(c, lambda t: t.replace(tzinfo=None)) for c in row])
        workbook.save((self.path / file).with_suffix(".xlsx"))
        (self.path / file).unlink()

    def read(self):
        return read_case(self.path)

    def case(self):
        return self.read().case

    def flight(self, name):
        return next(flight for flight in self.case().flights if flight.id == name)

    def error(self):
        with pytest.raises(CaseError) as raised:
            self.read()
        return raised.value

    def only_fault(self):
        """The message, which must be for one fault: one mistake has no follow-on faults."""
        error = self.error()
        assert len(error.faults) == 1, str(error)
        return str(error)


def _if_time(cell, convert):
    return convert(datetime.fromisoformat(cell)) if cell.startswith("2026-") else cell


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "case")


@pytest.fixture
def desk_day(tmp_path):
    return Folder(tmp_path / "desk-day", EXAMPLES / "desk-day")


@pytest.fixture
def sample(tmp_path):
    return lambda name: Folder(tmp_path / name, FIXTURES / name)


@pytest.fixture(scope="session")
def minute():
    return lambda time: int(datetime.fromisoformat(time).timestamp()) // 60


@pytest.fixture(scope="session")
def clean():
    return read_case(HUB_SMALL).case
