"""What a scenario keeps with a run, outside the log, to make sense of later requests."""

from collections.abc import Callable, Collection, Iterable, Mapping


class Records:
    """Named pieces of data. What a step puts here is stored with that step, or not at all."""

    def __init__(self, read: Callable[[Collection[str]], Mapping[str, bytes]] = lambda names: {}) -> None:
        self._read = read
        self.changed: dict[str, bytes] = {}

    def get(self, names: Iterable[str]) -> dict[str, bytes]:
        """Those of them that exist."""
        wanted = list(names)
        stored = self._read([name for name in wanted if name not in self.changed])
        return {**stored, **{name: self.changed[name] for name in wanted if name in self.changed}}

    def draft(self) -> "Records":
        """A view whose changes count only once they are copied to `changed`."""
        return Records(self.get)
