"""Nearby: the pairs of pieces whose fat boxes overlap, as plain numbers.

In a busy pile most such pairs never touch, so they are kept cheap: going through them reads no objects.
"""

from __future__ import annotations

from physics.engine.native import (
    Bounds,
    Floats,
    Ints,
    Store,
    cclass,
    final,
    floats_in,
    hot,
    ints_in,
    kernel,
    new_store,
    resize,
)
from physics.engine.tuning import HUGE
from physics.engine.vec import overlaps


@final
@cclass
class Nearby:
    """A key names a piece. An entry lapses when either of its pieces looks for neighbours again, or goes."""

    reaches: Floats  # four for each key
    earlier: Floats  # five for each key: its reach at the last sift, if the fifth says that it has changed since
    sifts: int
    status: Ints  # for each key: twice the round in which it last changed, plus 1 while it is awake
    entries: Ints  # three each: two keys, and twice the round that found them, plus 1 while their reaches overlap
    count: int
    met: Ints  # the entries whose reaches have just come to overlap
    round: int
    key_room: int
    entry_room: int
    stores: list[Store]

    def __init__(self) -> None:
        self.stores = [new_store(0), new_store(0), new_store(0), new_store(0), new_store(0)]

    @hot
    def make_room_for_key(self, key: int) -> None:
        if key >= self.key_room:
            self.key_room = 2 * key + 8
            resize(self.stores[0], 4 * self.key_room)
            resize(self.stores[1], self.key_room)
            resize(self.stores[4], 5 * self.key_room)
            self.earlier = floats_in(self.stores[4])
            self.reaches, self.status = floats_in(self.stores[0]), ints_in(self.stores[1])

    @hot
    def make_room_for_entries(self, more: int) -> None:
        if self.count + more > self.entry_room:
            self.entry_room = self.count + self.count // 2 + more
            resize(self.stores[2], 3 * self.entry_room)
            resize(self.stores[3], self.entry_room)
            self.entries, self.met = ints_in(self.stores[2]), ints_in(self.stores[3])

    @kernel
    def set_earlier(self, key: int, reach: Bounds) -> None:
        self.earlier[5 * key], self.earlier[5 * key + 1], self.earlier[5 * key + 2], self.earlier[5 * key + 3] = reach
        self.earlier[5 * key + 4] = float(self.sifts)

    @kernel
    def earlier_reach(self, key: int) -> Bounds:
        if self.earlier[5 * key + 4] != float(self.sifts):
            return self.reach(key)
        return self.earlier[5 * key], self.earlier[5 * key + 1], self.earlier[5 * key + 2], self.earlier[5 * key + 3]

    @kernel
    def forget_meetings(self, key: int) -> None:
        """Have all that the key overlaps count as newly met."""
        self.set_earlier(key, (HUGE, HUGE, -HUGE, -HUGE))

    @kernel
    def set_reach(self, key: int, reach: Bounds) -> None:
        if self.earlier[5 * key + 4] != float(self.sifts):
            self.set_earlier(key, self.reach(key))
        self.reaches[4 * key], self.reaches[4 * key + 1], self.reaches[4 * key + 2], self.reaches[4 * key + 3] = reach

    @kernel
    def reach(self, key: int) -> Bounds:
        return self.reaches[4 * key], self.reaches[4 * key + 1], self.reaches[4 * key + 2], self.reaches[4 * key + 3]

    @kernel
    def lapse(self, key: int) -> None:
        """Give the key's entries up. They are newer than this only if a later search finds them again."""
        self.round += 1
        self.status[key] = 2 * self.round + (self.status[key] & 1)

    @kernel
    def set_awake(self, key: int, awake: bool) -> None:
        self.status[key] = self.status[key] & -2 | (1 if awake else 0)

    @kernel
    def add(self, key: int, other: int) -> None:
        at = 3 * self.count
        known: int = overlaps(self.earlier_reach(key), self.earlier_reach(other))
        self.entries[at], self.entries[at + 1], self.entries[at + 2] = key, other, 2 * self.round + known
        self.count += 1

    @kernel
    def sift(self) -> int:
        """Drop the entries that have lapsed or are asleep. Fill `met`, and return its length.

        Each entry is written and then counted or not: a branch here would often be guessed wrong.
        """
        entries, status, met = self.entries, self.status, self.met
        kept: int = 0
        newly: int = 0
        for i in range(self.count):
            a, b, stamp = entries[3 * i], entries[3 * i + 1], entries[3 * i + 2]
            current: int = (stamp | 1 >= max(status[a], status[b])) & (status[a] | status[b])
            overlapping: int = overlaps(self.reach(a), self.reach(b))
            entries[3 * kept], entries[3 * kept + 1], entries[3 * kept + 2] = a, b, stamp & -2 | overlapping
            met[newly] = kept
            newly += current & overlapping & ~stamp
            kept += current
        self.count = kept
        self.sifts += 1
        return newly
