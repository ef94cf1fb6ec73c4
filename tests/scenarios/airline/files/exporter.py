"""Random cases, and the many ways in which an airline's systems might export one."""

import csv
from collections import Counter
from datetime import UTC, datetime, timedelta
from random import Random

import tomli_w

from scenarios.airline.domain.airports import find_zone, zone_offset
from scenarios.airline.domain.case import CABINS, Booking, Case, Flight, Network, Terms
from scenarios.airline.files.clocks import Clocks
from scenarios.airline.rulebooks.rulebook import built_in

AIRPORTS = ("JFK", "ORD", "LAX", "LHR", "DEL", "SYD", "HNL")
CABIN_WORDS = dict(zip(CABINS, ("FirstClass", "BusinessClass", "PremiumEconomyClass", "EconomyClass"), strict=True))
PREFIXES = dict(zip(CABINS, ("FC", "BC", "PC", "EC"), strict=True))
TIERS = ("", "Silver", "Gold", "Platinum")
DATES = ("%Y-%m-%d", "%d%b%y", "%d/%m/%Y", "%m/%d/%Y", "%Y%m%d")


def local(minute, airport):
    return datetime.fromtimestamp(60 * minute, find_zone(airport))


def leaves(flight):
    return local(flight.scheduled_departure, flight.origin)


def lands(flight):
    return local(flight.scheduled_arrival, flight.destination)


def number(flight):
    return flight.id.partition("-")[0]


def random_case(seed):
    """Numbers that fly on several days, some with two legs, and bookings that connect, stay aboard and return."""
    draw = Random(seed)
    now = int(datetime(2026, draw.choice([1, 6, 12]), draw.randint(1, 28), 9, tzinfo=UTC).timestamp()) // 60
    airports, legs = draw.sample(AIRPORTS, 4), []
    for digits in draw.sample(range(1, 999), 9):
        route, start = draw.sample(airports, draw.choice([2, 2, 3])), now + draw.randrange(0, 1440, 5)
        lengths = [draw.randrange(50, 340, 5) for _ in route[1:]]
        for day in range(draw.choice([1, 2, 3])):
            departs = start + 1440 * day
            for place, length in enumerate(lengths):
                legs.append((f"ZZ{digits}", *route[place : place + 2], departs, departs + length))
                departs += length + 60
    numbers = Counter(name for name, *_ in legs)
    daily = Counter((name, local(departs, origin).date()) for name, origin, _, departs, _ in legs)
    flights = []
    for name, origin, destination, departs, arrives in legs:
        day, delay = local(departs, origin).date(), draw.choice([0, 0, 0, 200])
        label = f"{name}-{day:%d%b}".upper() + f"-{origin}" * (daily[name, day] > 1) if numbers[name] > 1 else name
        times = (departs + delay, arrives + delay)
        offsets = map(zone_offset, map(find_zone, (origin, destination)), times)
        free, status = tuple(draw.randrange(6) for _ in CABINS), draw.choice(["scheduled", "scheduled", "cancelled"])
        flights.append(Flight(label, origin, destination, *times, *offsets, free, status, delay))
    bookings = []
    for place in range(12):
        trip = [draw.choice(flights)]
        while draw.random() < 0.6:
            last = trip[-1]
            onward = [
                f for f in flights if f.origin == last.destination and f.scheduled_departure > last.scheduled_arrival
            ]
            trip += onward[:1] and [min(onward, key=lambda flight: (number(flight) != number(last), flight.departs))]
            if not onward:
                break
        cabins = (
            tuple(draw.choice("YYYWJF") for _ in trip) if draw.random() < 0.3 else (draw.choice("YYJ"),) * len(trip)
        )
        needs = (draw.random() < 0.15 for _ in range(3))
        ids = tuple(flight.id for flight in trip)
        bookings.append(Booking(f"QX{place:02}AB", ids, cabins, draw.randint(1, 4), *needs, tier=draw.randrange(4)))
    network = Network(clock_changes=Clocks(flights, may_override=False).changes(now))
    return Case(Terms("case", now), built_in("us"), tuple(flights), tuple(bookings), network=network)


def write_rows(path, rows, delimiter=","):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)


def ssim_leg(
    flight, first, last, leg, leaves, lands, *, days="1234567", rate=" ", variation="00", service="J", itinerary=1
):
    """`leaves` and `lands` are an airport, a time and an offset, such as `JFK 0800 -0500`."""
    (origin, departure, west), (destination, arrival, east) = leaves.split(), lands.split()
    text = f"3 {flight[:2]} {flight[2:]:>4}{itinerary:02}{leg:02}{service}{first}{last}{days}{rate}"
    text += f"{origin}{departure}{departure}{west}  {destination}{arrival}{arrival}{east}  320"
    return text.ljust(192) + variation


def ssim_file(records, mode="L"):
    lines = ["1AIRLINE STANDARD SCHEDULE DATA SET", f"2{mode}ZZ      W25 01JAN2631DEC2601DEC25", *records, "5 ZZ"]
    lines = [f"{line:<194}{serial:06}" for serial, line in enumerate(lines, 1)]
    return "\n".join([lines[0], *["0" * 200] * 4, *lines[1:]]) + "\n"


class Exporter:
    """Writes a case in a shape that its seed chooses, with the description that reads it back."""

    def __init__(self, case, seed, **fixed):
        self.case, self.draw = case, Random(seed)
        self.flights = {flight.id: flight for flight in case.flights}
        choices = {
            "timetable": ("moments", "clocks", "utc", "ssim"),
            "dates": DATES,
            "clock": ("{:%H%M}", "{:%H:%M}", "{0.hour}{0:%M}", "{:%I:%M %p}"),
            "seats": ("columns", "pattern", "difference", "by cabin"),
            "travellers": ("counted", "with infants", "listed", "in the bookings"),
            "padding": (0, 4),
            "has_codeshares": (False, True),
            "is_numbered": (False, True),
        }
        self.shape = {key: self.draw.choice(values) for key, values in choices.items()} | fixed

    def write(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        description = self._timetable(folder) | self._bookings(folder)
        order = {"%d/%m/%Y": "day first", "%m/%d/%Y": "month first"}.get(self.shape["dates"])
        for table in description.values() if order else ():
            table["dates"] = order
        values = {"tier": {name: rank for rank, name in enumerate(TIERS) if name}, "status": {"X": "cancelled"}}
        settings = {"name": "case", "now": local(self.case.terms.now, "JFK"), **description, "values": values}
        (folder / "case.toml").write_text(tomli_w.dumps(settings))
        return folder

    def _date(self, time):
        return f"{time:{self.shape['dates']}}".upper()

    def _digits(self, flight):
        return number(flight)[2:].zfill(self.shape["padding"])

    def _state(self, flight):
        """The rows that give a flight's status and seats, and their columns."""
        row = {
            "STATE": "X" if flight.status == "cancelled" else "Delayed" if flight.delay else "",
            "LATE": flight.delay,
        }
        columns, free = {"status": "STATE", "delay_minutes": "LATE"}, dict(zip(CABINS, flight.free, strict=True))
        if self.shape["seats"] == "by cabin":
            return [row | {"CBN": cabin, "AVL": free[cabin]} for cabin in CABINS], columns | {
                "cabin": "CBN",
                "free": "AVL",
            }
        for cabin, prefix in PREFIXES.items():
            row |= {f"{prefix}_Capacity": 90, f"{prefix}_Booked": 90 - free[cabin]}
            if self.shape["seats"] == "difference":
                columns |= {f"capacity_{cabin}": f"{prefix}_Capacity", f"booked_{cabin}": f"{prefix}_Booked"}
            else:
                row[title := f"{prefix}_Available"] = free[cabin]
                columns |= {"free": "*_Available"} if self.shape["seats"] == "pattern" else {f"free_{cabin}": title}
        return [row], columns

    def _timetable(self, folder):
        kind, rows = self.shape["timetable"], []
        for flight in self.case.flights:
            times = [time.astimezone(UTC) if kind == "utc" else time for time in (leaves(flight), lands(flight))]
            row = {"FLT": f"ZZ{self._digits(flight)}", "DAY": self._date(times[0]), "ORG": flight.origin}
            if kind != "ssim":
                texts = [self.shape["clock"].format(time) for time in times]
                if kind == "moments":
                    texts = [f"{self._date(time)} {time:%H:%M}" for time in times]
                elif (days := (times[1].date() - times[0].date()).days) and self.draw.random() < 0.5:
                    texts[1] += f"{days:+}"
                row |= {"DST": flight.destination, "STD": texts[0], "STA": texts[1], "OPER": ""}
            states, columns = self._state(flight)
            rows += [row | state for state in states]
            if self.shape["has_codeshares"] and kind != "ssim":
                rows += [
                    row | state | {"FLT": f"YY7{number(flight)[2:]:0>3}", "OPER": number(flight), "STATE": ""}
                    for state in states
                ]
        half = len(rows) // 8 * 4
        write_rows(folder / "INV-20260101.csv", rows[:half], ";")
        write_rows(folder / "INV-20260102.csv", rows[half:])
        table = {"file": "INV-*.csv", "columns": columns | {"flight": "FLT", "date": "DAY", "origin": "ORG"}}
        if kind == "ssim":
            (folder / "season.dat").write_text(self._ssim())
            return {"flights": {"file": "season.dat"}, "seats": table}
        table["columns"] |= {"destination": "DST", "departure": "STD", "arrival": "STA", "operated_as": "OPER"}
        return {"flights": table | ({"times": "utc"} if kind == "utc" else {})}

    def _ssim(self):
        mode, records = self.draw.choice("LU"), []
        for name in dict.fromkeys(map(number, self.case.flights)):
            flights = [flight for flight in self.case.flights if number(flight) == name]
            routes = list(dict.fromkeys(flight.origin for flight in flights))
            for leg, flight in enumerate(flights[: len(routes)], 1):
                ends = (leaves(flight), lands(flight))
                shown = [time.astimezone(UTC) if mode == "U" else time for time in ends]
                if leg == 1:
                    start, is_standard = shown[0].date(), self.draw.random() < 0.7
                first = shown[0].date() if is_standard else start
                last = first + timedelta(len(flights) // len(routes) - 1)
                weekdays = {(first + timedelta(day)).isoweekday() for day in range((last - first).days + 1)}
                days = "".join(str(day) if day in weekdays else " " for day in range(1, 8))
                period = [f"{day:%d%b%y}".upper() for day in (first, last + timedelta(2))]
                texts = [
                    f"{airport} {time:%H%M} {end:%z}"
                    for airport, time, end in zip((flight.origin, flight.destination), shown, ends, strict=True)
                ]
                variation = "".join("A" if (gap := (time.date() - start).days) < 0 else str(gap) for time in shown)
                records.append(ssim_leg(name, *period, leg, *texts, days=days, variation=variation))
                if self.shape["has_codeshares"]:
                    shared = ssim_leg(f"YY7{name[2:]:0>3}", *period, leg, *texts, days=days, variation=variation)
                    records.append(
                        f"{shared}\n{'4' + shared[1:14]:<28}AB050{flight.origin}{flight.destination}ZZ {name[2:]:>4}"
                    )
        lines = sorted(records, key=lambda record: record[2:13])
        return ssim_file([line for record in lines for line in record.split("\n")], mode)

    def _segments(self, booking):
        runs = []
        for name, cabin in zip(booking.flights, booking.cabins, strict=True):
            flight, last = self.flights[name], runs[-1] if runs else None
            is_aboard = last and (number(last[1]), last[2]) == (number(flight), cabin)
            if is_aboard and flight.scheduled_departure - last[1].scheduled_arrival == 60:
                last[1] = flight
            else:
                runs.append([flight, flight, cabin])
        other = self.draw.choice(self.case.flights)
        unheld = [(other, other, "J", self.draw.choice(["XX", "HX", "UN", "HL"]))] * (self.draw.random() < 0.4)
        for place, (first, last, cabin, status) in enumerate(
            [*unheld, *((*run, self.draw.choice(["HK", "TK"])) for run in runs)], 1
        ):
            is_shared = self.shape["has_codeshares"] and self.draw.random() < 0.3
            yield {
                "RECLOC": booking.id,
                "SEG_SEQ": place,
                "ACTION_CD": status,
                "COS_CD": CABIN_WORDS[cabin],
                "CARRIER_CD": "YY" if is_shared else "ZZ",
                "FLT_NUM": f"7{number(first)[2:]:0>3}" if is_shared else self._digits(first),
                "DEP_DT": self._date(leaves(first)),
                "ORIG_CD": first.origin,
                "DEST_CD": last.destination,
            }

    def _travellers(self, booking):
        codes = [
            code
            for code, has in zip(
                ("MEDA", "UMNR", "WCHR"), (booking.is_medical, booking.is_minor, booking.is_assisted), strict=True
            )
            if has
        ]
        rows = [
            {"NAME": f"Passenger {place}", "PTC": "ADT", "SSR": "", "LEVEL": TIERS[self.draw.randint(0, booking.tier)]}
            for place in range(booking.passengers)
        ]
        self.draw.choice(rows)["LEVEL"] = TIERS[booking.tier]
        for code in (*codes, "VGML"):
            self.draw.choice(rows)["SSR"] += f" {code}"
        return rows + [{"NAME": "Infant", "PTC": "INF", "SSR": "", "LEVEL": ""}] * (self.draw.random() < 0.3)

    def _bookings(self, folder):
        kind, segments, people = self.shape["travellers"], [], []
        for booking in self.case.bookings:
            travellers, rows = self._travellers(booking), list(self._segments(booking))
            self.draw.shuffle(rows)
            people += [{"RECLOC": booking.id} | row for row in travellers]
            count = {"counted": {"PAX_CNT": booking.passengers}, "with infants": {"PAX_CNT": len(travellers)}}.get(
                kind, {}
            )
            segments += [
                row | count | each for row in rows for each in (travellers if kind == "in the bookings" else [{}])
            ]
        columns = {"booking": "RECLOC", "flights": ["CARRIER_CD", "FLT_NUM"], "date": "DEP_DT", "cabin": "COS_CD"}
        columns |= {"origin": "ORIG_CD", "destination": "DEST_CD", "segment_status": "ACTION_CD"}
        columns |= ({"passengers": "PAX_CNT"} if count else {}) | (
            {"segment": "SEG_SEQ"} if self.shape["is_numbered"] else {}
        )
        write_rows(
            folder / "PNRB.csv",
            [{k: v for k, v in row.items() if k != "SEG_SEQ" or "segment" in columns} for row in segments],
        )
        personal = {"needs": "SSR", "tier": "LEVEL", "type": "PTC"}
        if kind == "in the bookings":
            return {"bookings": {"file": "PNRB.csv", "columns": columns | personal | {"traveller": "NAME"}}}
        write_rows(folder / "PNRP.csv", people)
        passengers = {"file": "PNRP.csv", "columns": {"booking": "RECLOC", **personal}}
        return {"bookings": {"file": "PNRB.csv", "columns": columns}, "passengers": passengers}


def in_any_order(case):
    """What a plan depends on."""
    flights, bookings = ({each.id: each for each in items} for items in (case.flights, case.bookings))
    return case.terms, flights, bookings, case.network
