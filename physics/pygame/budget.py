"""Budget: a bound on the memory of cached surfaces."""

from typing import Any

OVERHEAD = 400  # bytes that an entry takes besides its pixels


class Budget:
    """Shared by any number of dicts. When it is used up, they all start afresh."""

    def __init__(self, mebibytes: int) -> None:
        self.limit, self.spent = mebibytes * 2**20, 0
        self.caches: dict[int, dict[Any, Any]] = {}

    def spend(self, size: int, cache: dict[Any, Any]) -> None:
        """Before an entry of that many bytes is put in the cache."""
        if self.spent + size > self.limit:
            for full in self.caches.values():
                full.clear()
            self.caches, self.spent = {}, 0
        self.caches[id(cache)] = cache
        self.spent += size + OVERHEAD
