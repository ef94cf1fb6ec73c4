"""airports.csv and ground.csv."""

import msgspec
import pytest


def test_a_transfer_serves_both_ways_unless_the_reverse_has_a_row(desk_day):
    desk_day.write("ground.csv", "from,to,minutes\nLGA,EWR,120\nMKE,ORD,100\nEWR,LGA,90\n")
    network = desk_day.case().network
    assert network.ground == {"EWR": {"LGA": 90}, "LGA": {"EWR": 120}, "MKE": {"ORD": 100}, "ORD": {"MKE": 100}}
    assert network.min_connections == {"ORD": 50}


def test_the_order_of_rows_changes_no_byte(desk_day):
    desk_day.write("airports.csv", "airport,min_connection_minutes\nORD,50\nATL,0\n")
    desk_day.write("ground.csv", "from,to,minutes\nLGA,JFK,60\nLGA,EWR,90\nMKE,ORD,100\n")
    before = msgspec.json.encode(desk_day.case().network)
    for file in ("airports.csv", "ground.csv", "flights.csv"):
        header, *rows = desk_day.rows(file)
        desk_day.write_rows(file, [header, *reversed(rows)])
    assert msgspec.json.encode(desk_day.case().network) == before


def test_airports_that_no_flight_serves_may_have_rows(folder):
    folder.write("airports.csv", "airport,min_connection_minutes\nORF,30\n")
    folder.write("ground.csv", "No.,from,to,minutes\n1,CDG,ORY,105\n")
    network = folder.case().network
    assert (network.min_connections, network.ground) == ({"ORF": 30}, {"CDG": {"ORY": 105}, "ORY": {"CDG": 105}})


@pytest.mark.parametrize(
    ("file", "row", "message"),
    [
        ("airports.csv", "ord,60", "line 3, column airport: ORD is already on line 2"),
        ("ground.csv", "ewr,LGA,80", "line 4, column to: the transfer from EWR to LGA is already on line 2"),
    ],
)
def test_a_repeated_row(desk_day, file, row, message):
    desk_day.write(file, desk_day.text(file) + row)
    assert desk_day.only_fault().startswith(f"{file} {message}")


def test_a_total_is_no_airport(desk_day):
    desk_day.write("airports.csv", desk_day.text("airports.csv") + "Total,50\n")
    assert desk_day.case().network.min_connections == {"ORD": 50}


@pytest.mark.parametrize(("file", "name"), [("airports.csv", "airport.csv"), ("ground.csv", "ground transfers.csv")])
def test_a_table_under_a_wrong_name(desk_day, file, name):
    (desk_day.path / file).rename(desk_day.path / name)
    assert desk_day.only_fault().startswith(f"{name}: the name is close to {file}, which is missing")


def test_other_files_with_such_names_are_the_users(folder, clean):
    for name in ("background.txt", "ground staff.csv", "airport map.pdf", "airport_lounges.xlsx"):
        folder.write(name, "airport,from,shift\nORD,06:00,early\n")
    assert folder.case() == clean
