"""Times: other spellings, the airport's clock, and what is truly ambiguous."""

from datetime import UTC, timedelta, timezone

import pytest


@pytest.mark.parametrize(
    "pattern",
    [
        "%Y-%m-%d %H:%M",
        "%Y-%m-%d %H:%M:%S.000 %z",
        "%Y/%m/%d %H:%M",
        "%Y%m%dT%H%M",
        "%d/%m/%Y %H:%M",
        "%d.%m.%Y %H:%M",
        "%m/%d/%y %I:%M %p",
        "%d%b%y %H%M",
        "%d-%b-%Y %H:%M",
        "%a, %B %d, %Y %I:%M%p",
        "%d %b %Y %H:%M UTC%z",
    ],
)
def test_spellings(folder, clean, pattern):
    folder.respell_times(lambda time: time.strftime(pattern))
    assert folder.case() == clean


@pytest.mark.parametrize("suffix", ["Z", "+00:00", " UTC"])
def test_times_in_utc_keep_the_local_clock(folder, clean, suffix):
    folder.respell_times(lambda time: f"{time.astimezone(UTC):%Y-%m-%dT%H:%M}{suffix}")
    assert folder.case() == clean


def test_utc_at_an_unknown_airport_is_a_fault_until_the_case_calls_it_local(folder):
    folder.respell_times(lambda time: time.astimezone(UTC).isoformat())
    folder.replace("crews.csv", "MSP", "X9X")
    assert "line 4, column report: the time is in UTC, and the local clock at X9X" in folder.only_fault()
    folder.replace("case.toml", "max_legs", "utc_is_local = true\nmax_legs")
    assert {crew.offset for crew in folder.case().crews} == {0}


def test_another_offset_gives_the_instant_and_the_airport_keeps_its_clock(folder, clean):
    folder.respell_times(lambda time: time.astimezone(timezone(timedelta(hours=-5))).isoformat())
    assert folder.case() == clean


def test_icao_codes_have_zones_too(folder, clean):
    folder.respell_times(lambda time: f"{time:%Y-%m-%d %H:%M}")
    for file in ("flights.csv", "crews.csv", "gates.csv", "hotels.csv"):
        folder.replace(file, "ORD", "KORD")
    assert [flight.departs for flight in folder.case().flights] == [flight.departs for flight in clean.flights]


def test_24_00_is_the_end_of_the_day(folder, clean):
    folder.set("gates.csv", 2, "free_until", "2026-01-15 24:00")
    assert folder.case().gates[0].free_until == clean.gates[0].free_until + 60


@pytest.mark.parametrize(("proof", "days_later"), [("15/01/2026 19:30", 17), ("01/15/2026 19:30", -13)])
def test_the_rest_of_the_column_settles_day_and_month(folder, clean, proof, days_later):
    folder.set("bookings.csv", 2, "deadline", "01/02/2026 19:00")
    folder.set("bookings.csv", 5, "deadline", proof)
    assert folder.case().bookings[0].deadline == clean.bookings[0].deadline + days_later * 24 * 60


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("03/04/2026 15:00", "is ambiguous: it may be 4 March or 3 April"),
        ("2026-11-01 01:30", "the clocks repeat it when daylight saving ends"),
        ("2026-03-08 02:30", "the clocks skip it when daylight saving starts"),
        ("2026-01-15 15:00 CST", "the zone 'CST' is ambiguous"),
        ("26/01/15 15:00", "reads as 2015-01-26"),
        ("46037.625", "a spreadsheet's day number"),
        ("0226-01-15 15:00", "is in the year 226"),
        ("2026-01-15T15:00+23:00", "an offset that no place uses"),
        *[
            (text, "is not a date with a time of day")
            for text in (
                *("2026-01-15", "2026-01-15-06:00", "15 Jan 2026", "15:00", "Jan 15 15:00"),
                *("2026-02-30 15:00", "2026-13-01 15:00", "2026-01-15 15.45", "2026-01-15 15:00+1", "tomorrow"),
            )
        ],
    ],
)
def test_a_time_that_could_be_misread_is_a_fault(folder, text, cause):
    folder.set("bookings.csv", 2, "deadline", text)
    message = folder.only_fault()
    assert message.startswith("bookings.csv line 2, column deadline: ")
    assert cause in message


def test_no_offset_at_an_unknown_airport(folder):
    folder.replace("crews.csv", "MSP,2026-01-15T16:00-06:00", "X9X,2026-01-15 16:00")
    assert "the time zone of X9X is not known" in folder.only_fault()
