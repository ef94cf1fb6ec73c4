"""How long to wait before trying again, on either engine."""


def back_off(attempt: int, first: float = 0.25, longest: float = 30) -> float:
    """The seconds to wait after this attempt, counted from 1."""
    return min(longest, first * 2.0 ** min(attempt - 1, 20))
