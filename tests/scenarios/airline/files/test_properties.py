"""Seeded random cases and random damage. A failure names the seed that repeats it."""

import random

import pytest
from msgspec.structs import replace

from benchmarks.writer import write_case
from scenarios.airline.domain.case import CABINS, Booking, Case, Crew, Flight, Gate, Hotel, Network, Terms
from scenarios.airline.files.clocks import Clocks
from scenarios.airline.files.faults import CaseError
from scenarios.airline.files.reader import read_case
from scenarios.airline.rulebooks.rulebook import built_in

AIRPORTS = ["ORD", "LHR", "DEL", "X1", "HUB"]
NAMES = ["A", "Total", "b 2", 'Inn, "The"', "Hôtel;Süd", "鹃睫", "=1+1", "007"]
DEBRIS = [
    *(b"", b",", b";", b'"', b"\n", b"\r", b"\0", b"\xff\xfe", b"\x81", b" ", b"-", b".", b"[", b"=", b"Z", b"/", b":"),
    *(b"9" * 30, b"1e999", b"nan", b"inf", b"24:00", b"9999", b"0001", b"PM", b"{}", "²٣\u2028".encode()),
]


def random_case(seed):
    draw = random.Random(seed)

    def maybe(value):
        return draw.choice([None, value])

    def offset():
        return draw.choice([0, -360, 330, 765])

    def names():
        return draw.sample(NAMES, draw.randrange(len(NAMES)))

    now = draw.randrange(40_000_000)
    route = draw.sample(AIRPORTS, 4)
    flights = []
    for leg in range(3):
        delay, free = draw.randrange(-20, 500), tuple(draw.randrange(-5, 2000) for _ in CABINS)
        departs, status = now + 300 * leg + delay, draw.choice(["scheduled", "cancelled", "extra"])
        times = (departs, departs + draw.randrange(1, 900), offset(), offset())
        stops_and_cost = (draw.randrange(3), draw.choice([0, 1400]))
        flights.append(Flight(f"f{leg}/A", *route[leg : leg + 2], *times, free, status, delay, *stops_and_cost))
    if draw.random() < 0.5:
        landing = {"diverted_to": "X2", "diverted_offset": flights[0].destination_offset}
        flights[0] = replace(flights[0], status="diverted", **landing)
    bookings = []
    for name in names():
        legs = tuple(flight.id for flight in flights[draw.randrange(3) :])
        party = (draw.randrange(1, 999), *(draw.random() < 0.3 for _ in range(3)))
        wishes = (maybe(now + draw.randrange(999)), maybe(draw.randrange(5000)), draw.randrange(4))
        wishes += (draw.random() < 0.3, maybe(now + draw.randrange(999)))
        marks = tuple(place for place in range(1, len(legs)) if draw.random() < 0.5)
        bookings.append(Booking(name, legs, tuple(draw.choices(CABINS, k=len(legs))), *party, *wishes, marks))
    rules = (draw.randrange(90), draw.randrange(5000), draw.randrange(1, 4), maybe(draw.randrange(10**7)))
    durations = [draw.randrange(1, 1440) for _ in range(6)]
    own_rulebook = replace(built_in("eu261"), costs=replace(built_in("us").costs, per_night=draw.randrange(99)))
    crews = [Crew(name, draw.choice(route), now - 99, offset(), draw.randrange(9)) for name in names()]
    crews.append(Crew("far", "ORD", now - 99, 540, 0, "NRT", is_acclimated=False))
    linked = sorted(draw.sample(AIRPORTS, draw.choice([0, 2, 3])))
    network = Network(
        {airport: draw.randrange(99) for airport in linked},
        {start: {end: draw.choice([60, 90]) for end in linked if end != start} for start in linked},
        Clocks(flights, may_override=True).changes(now),
    )
    return Case(
        Terms(draw.choice(NAMES), now, *rules, maybe(True), maybe(False), *durations),
        draw.choice([built_in("us"), built_in("eu261"), own_rulebook]),
        tuple(flights),
        tuple(bookings),
        tuple(crews),
        tuple(Gate(name, draw.choice(route), now, now + draw.randrange(99)) for name in names()),
        tuple(Hotel(name, draw.choice(route), draw.randrange(9), draw.randrange(10**6)) for name in names()),
        network,
    )


def test_a_written_case_reads_back_equal_even_over_another(tmp_path):
    for seed in range(100):
        case = random_case(seed)
        write_case(case, tmp_path)
        assert read_case(tmp_path).case == case, f"seed {seed}"


def test_a_case_on_its_airports_real_clocks_is_written_without_setting_them_aside(desk_day, tmp_path):
    case = desk_day.case()
    write_case(case, tmp_path / "copy")
    assert read_case(tmp_path / "copy").case == case
    assert "utc_is_local" not in (tmp_path / "copy" / "case.toml").read_text()
    assert (tmp_path / "copy" / "ground.csv").read_text() == desk_day.text("ground.csv")


def damage(data, draw):
    for _ in range(draw.randint(1, 3)):
        start = draw.randrange(len(data) + 1)
        data = data[:start] + draw.choice(DEBRIS) + data[start + draw.choice([0, 0, 1, 1, 4, 40, 4000]) :]
    return data


@pytest.mark.parametrize("form", ["clean", "spelled out", "workbook", "trips"])
def test_damaged_files_give_a_case_or_a_case_error(folder, clean, desk_day, form):
    write_case(replace(clean, rulebook=replace(clean.rulebook, name="ours")), folder.path)
    if form == "trips":
        folder = desk_day
        folder.add_column("bookings.csv", "ready", "2026-03-02T15:00-06:00")
        folder.replace("bookings.csv", "TM100 TM111,,", "TM100 / TM111,,2026-03-03 12:00")
    if form == "spelled out":
        folder.respell_times(lambda time: f"{time:%d/%m/%y %H:%M}" if time.hour < 12 else f"{time:%Y-%m-%d %H:%M}")
    if form == "workbook":
        folder.to_workbook("bookings.csv")
    paths = sorted(folder.path.glob("*.xlsx" if form == "workbook" else "*"))
    refused = 0
    for seed in range(150):
        draw = random.Random(seed)
        path = draw.choice(paths)
        original = path.read_bytes()
        path.write_bytes(damage(original, draw))
        try:
            folder.read()
        except CaseError as error:
            refused += 1
            assert len(str(error).splitlines()) == len(error.faults) > 0, f"seed {seed}"
            assert all(fault.cause and fault.suggestion for fault in error.faults), f"seed {seed}"
        except Exception as error:
            pytest.fail(f"seed {seed}: {error!r}")
        path.write_bytes(original)
    assert refused > 75
