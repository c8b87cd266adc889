"""Budget: a bound on the memory of cached surfaces."""

from typing import Any

OVERHEAD = 400  # bytes that an entry takes besides its pixels


class Budget:
    """Shared by any number of dicts. Once it has been asked for `patience` times its size, they all start afresh.

    Until then a full one refuses more, so that a game which needs a little too much still finds most of it.
    """

    def __init__(self, mebibytes: int, patience: int = 1) -> None:
        self.limit = mebibytes * 2**20
        self.patience = patience
        self.asked = 0
        self.caches: dict[int, dict[Any, Any]] = {}

    def spend(self, size: int, cache: dict[Any, Any]) -> bool:
        """Whether an entry of that many bytes may be put in the cache. With a patience of 1 it always may."""
        if self.asked + size > self.patience * self.limit:
            for full in self.caches.values():
                full.clear()
            self.caches = {}
            self.asked = 0
        has_room = self.asked == 0 or self.asked + size <= self.limit
        self.asked += size + OVERHEAD
        if has_room:
            self.caches[id(cache)] = cache
        return has_room
