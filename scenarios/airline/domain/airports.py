"""Where an airport is, and what its clocks read."""

import csv
import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache, lru_cache
from importlib.resources import files

from msgspec import Struct

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MINUTE = timedelta(minutes=1)


class Airport(Struct, frozen=True):
    iata: str  # Empty for an airfield that has none.
    icao: str
    country: str  # ISO 3166-1 alpha-2.
    latitude: float
    longitude: float
    zone: str  # The name in the IANA time zone database.


@cache
def find_airport(code: str) -> Airport | None:
    """The airport with this IATA or ICAO code, in capitals, if there is one."""
    header, lines = _directory(is_icao=len(code) == 4)
    if (line := lines.get(code.encode(errors="replace"))) is None:
        return None
    row = next(csv.DictReader([header, line.decode()]))
    return Airport(row["iata"], row["icao"], row["country"], float(row["lat"]), float(row["lon"]), row["tz"])


@cache
def find_zone(code: str) -> tzinfo | None:
    from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

    airport = find_airport(code)
    try:
        return ZoneInfo(airport.zone) if airport else None
    except ZoneInfoNotFoundError:  # The directory can be newer than the zone database.
        return None


@lru_cache(1 << 16)
def zone_offset(zone: tzinfo, minute: int) -> int:
    """The minutes east of UTC of a zone's clocks, at so many minutes since the epoch."""
    return ((EPOCH + minute * MINUTE).astimezone(zone).utcoffset() or timedelta()) // MINUTE


@cache
def kilometres_between(first: Airport, second: Airport) -> float:
    """By the great circle."""
    from haversine import haversine  # type: ignore[import-untyped]

    return float(haversine((first.latitude, first.longitude), (second.latitude, second.longitude)))


@cache
def _directory(*, is_icao: bool) -> tuple[str, Mapping[bytes, bytes]]:
    """The header and the unparsed lines by code. `airportsdata.load` parses them all, which takes ten times as long."""
    table = (files("airportsdata") / "airports.csv").read_bytes()
    header = table[: table.index(b"\n")].decode().strip()
    before = header.split(",").index('"icao"' if is_icao else '"iata"')
    lines = re.findall(rb'\n((?:"[^"]*",){%d}"([^"]+)".*)' % before, table)
    return header, {code: line for line, code in lines}
