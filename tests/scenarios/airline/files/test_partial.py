"""A partial folder changes what it states, and nothing else."""

import pytest
from msgspec.structs import replace

from scenarios.airline.files.faults import CaseError
from scenarios.airline.files.partial import read_partial


@pytest.fixture
def change(tmp_path_factory):
    def read(base, **files):
        path = tmp_path_factory.mktemp("partial")
        for name, text in files.items():
            (path / ("case.toml" if name == "case" else f"{name}.csv")).write_text(text)
        return read_partial(path, base)

    return read


def differences(before, after):
    old = {item.id: item for item in before}
    return {item.id: item for item in after if item is not old.get(item.id)}


def test_only_the_stated_cells_change(folder, change):
    base = folder.read()
    flights = {flight.id: flight for flight in base.case.flights}
    case = change(base, flights="flight,status,delay_minutes,free_Y\ntm10,,90,\nTM20,CNL,,3\nTM30,,,\n").case
    late = flights["TM10"]
    assert differences(base.case.flights, case.flights) == {
        "TM10": replace(late, delay=90, departs=late.departs + 30, arrives=late.arrives + 30),
        "TM20": replace(flights["TM20"], status="cancelled", free=(*flights["TM20"].free[:3], 3)),
    }
    assert replace(case, flights=base.case.flights) == base.case
    assert case.bookings is base.case.bookings


def test_an_empty_cell_keeps_a_value_and_a_dash_clears_it(folder, change):
    folder.add_column("bookings.csv", "phone", "555")
    base = folder.read()
    rows = "booking,flights,needs,deadline,phone,mail\nAAA111,,,-,,a@example.com\nBBB222,,-,,-,\nNEW,TM30,WCHR,,777,\n"
    after = change(base, bookings=rows)
    first, second = base.case.bookings[:2]
    changed = differences(base.case.bookings, after.case.bookings)
    assert (changed.pop("NEW").is_assisted, first.is_medical, second.is_minor) == (True, True, True)
    assert changed == {"AAA111": replace(first, deadline=None), "BBB222": replace(second, is_minor=False)}
    assert after.columns == ("phone", "mail")
    notes = [after.notes[name] for name in ("AAA111", "BBB222", "CCC333", "NEW")]
    assert notes == [("555", "a@example.com"), ("", ""), ("555", ""), ("777", "")]


@pytest.mark.parametrize("example", ["folder", "desk_day"])
def test_ids_alone_or_whole_rows_change_nothing(example, change, request):
    folder = request.getfixturevalue(example)
    base = folder.read()
    tables = [file for file in folder.tables if file not in ("airports.csv", "ground.csv")]
    ids = {file[:-4]: "\n".join(row[0] for row in folder.rows(file)) for file in tables}
    assert change(base, **ids) == base == read_partial(folder.path, base)


def test_settings_and_resources(desk_day, change):
    base = desk_day.read()
    hotel, ground = base.case.hotels[0], "from,to,minutes\nLGA,EWR,33\n"
    case = change(
        base, case="now = 2026-03-02T15:00:00-06:00", hotels=f"hotel,rooms\n{hotel.id},77", ground=ground
    ).case
    assert case.terms == replace(base.case.terms, now=29_541_420)
    assert case.hotels == (replace(hotel, rooms=77),)
    assert (case.network.ground["LGA"]["EWR"], case.network.ground["EWR"]["LGA"]) == (33, 33)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"flights": "flight,status\nTM999,cancelled"}, "line 2, column flight: the run has no flight 'TM999'"),
        ({"flights": "flight,staus\nTM10,cancelled"}, "'staus' is not a known column, but looks like status"),
        ({"bookings": "booking,needs\nAAA111,UNMR"}, "bookings.csv line 2, column needs: 'UNMR'"),
        ({"bookings": "booking,flights\nAAA111,XX1"}, "no flight 'XX1'"),
        ({}, "holds no table of a case, and no case.toml"),
    ],
)
def test_faults(folder, change, files, message):
    with pytest.raises(CaseError, match=message) as raised:
        change(folder.read(), **files)
    assert len(raised.value.faults) == 1
