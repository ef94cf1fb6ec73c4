"""Files that release 0.1.0 misread or refused. Each gives the right plan, or a refusal that leads to it."""

import pytest

from tests.rendered import Rendered


def plan(folder):
    rows = Rendered(folder.case()).cells("plan.csv", "booking", "flights", "delay_minutes")
    return {booking: (flights, delay) for booking, flights, delay in rows}


def describe(folder, text):
    folder.write("case.toml", f"{folder.text('case.toml')}\n{text}")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("bts-2400", {"BTS001": ("ZZ12", "855")}),
        ("overnight-plus-one", {"PLS001": ("ZZ3", "660")}),
        ("row-per-segment", {"SEG001": ("ZZ12 ZZ22", "240")}),
        ("separate-date-column", {"BTS001": ("ZZ12", "240")}),
    ],
)
def test_an_ordinary_form_needs_no_description(sample, name, expected):
    assert plan(sample(name)) == expected


def test_a_count_of_passengers_under_another_title(sample):
    folder = sample("pax-cnt-ignored")
    assert '[bookings] columns = { passengers = "PAX_CNT" }' in folder.only_fault()
    describe(folder, '[bookings]\nown = ["PAX_CNT"]')
    assert folder.case().bookings[0].passengers == 1
    folder.replace("case.toml", 'own = ["PAX_CNT"]', 'columns = { passengers = "PAX_CNT" }')
    assert plan(folder)["MPH001"][0] == "ZZ14"


def test_the_advice_names_the_unsold_seats_of_each_cabin(sample):
    folder = sample("wrong-rename-advice")
    advice = {fault.column: fault.cause.split()[-1] for fault in folder.error().faults}
    assert advice == {"BC_AvailableInventory": "free_J", "EC_AvailableInventory": "free_Y"}
    for title, column in advice.items():
        folder.replace("flights.csv", title, column)
    assert (folder.flight("I2").free, plan(folder)) == ((0, 8, 0, 3), {"ADV001": ("", "")})


def test_twin_rows_are_one_aircraft_or_two(sample):
    folder = sample("codeshare-seats-twice")
    assert [fault.line for fault in folder.error().faults if "like a codeshare" in fault.cause] == [3, 5]
    describe(folder, '[flights]\ntwins = "codeshares"')
    assert [flight.id for flight in folder.case().flights] == ["ZZ10", "ZZ12"]
    assert sorted(flights for flights, _ in plan(folder).values()) == ["", "", "ZZ12"]
    folder.replace("case.toml", "codeshares", "separate")
    assert len(folder.case().flights) == 4


def test_a_number_that_flies_on_two_days(sample):
    folder = sample("same-number-two-days")
    assert "'ZZ10' is the number of 2 flights: ZZ10-02MAR or ZZ10-03MAR" in folder.only_fault()
    folder.add_column("bookings.csv", "date", "02MAR")
    assert plan(folder) == {"BTS001": ("ZZ10-03MAR", "1440")}


@pytest.mark.parametrize("locator", ["2.34E+58", "1e+21", "1-Mar-23"])
def test_a_locator_that_a_spreadsheet_has_changed(sample, locator):
    folder = sample("excel-locator")
    folder.replace("bookings.csv", "2.34E+58", locator)
    assert f"line 2, column booking: '{locator}' is an id that a spreadsheet has turned" in folder.only_fault()
    folder.replace("bookings.csv", locator, "234E56")
    assert folder.case().bookings[0].id == "234E56"


def test_a_foreign_header_gets_its_columns_listed(sample):
    bookings, flights = sample("foreign-header").error().faults
    assert bookings.cause == "the header has RECLOC, DEP_KEY, PAX_CNT, and lacks booking, flights"
    assert flights.cause.endswith("EC_AvailableInventory, and lacks flight, origin, destination, departure, arrival")
