"""Which things are tied together, directly or not."""

from collections.abc import Hashable, Iterable


class Links:
    """Union-find."""

    def __init__(self) -> None:
        self._parent: dict[Hashable, Hashable] = {}

    def root(self, item: Hashable) -> Hashable:
        parent = self._parent
        while (above := parent.setdefault(item, item)) != item:
            parent[item] = parent[above]
            item = above
        return item

    def join(self, first: Hashable, others: Iterable[Hashable]) -> None:
        for other in others:
            self._parent[self.root(first)] = self.root(other)
