"""Times as a person at the airport reads them."""

from datetime import date, datetime, timedelta, timezone
from functools import lru_cache


@lru_cache(1 << 16)
def local_time(minute: int, offset: int) -> str:
    """ISO 8601, with the offset."""
    return datetime.fromtimestamp(60 * minute, timezone(timedelta(minutes=offset))).isoformat(timespec="minutes")


@lru_cache(1 << 10)
def iso_date(day: int) -> str:
    """`day` counts from the epoch."""
    return (date(1970, 1, 1) + timedelta(days=day)).isoformat()


def duration(minutes: int) -> str:
    hours, rest = divmod(minutes, 60)
    return " ".join(filter(None, [f"{hours} h" if hours else "", f"{rest} min" if rest or not hours else ""]))


@lru_cache(1 << 16)
def wall_time(minute: int, offset: int) -> str:
    """As it is said aloud, such as `15 Jan 17:00`."""
    moment = datetime.fromtimestamp(60 * minute, timezone(timedelta(minutes=offset)))
    return f"{moment.day} {moment:%b %H:%M}"


@lru_cache(1 << 10)
def evening_of(night: str) -> str:
    """A night's ISO date as it is said aloud, such as `15 Jan`."""
    day = date.fromisoformat(night)
    return f"{day.day} {day:%b}"
