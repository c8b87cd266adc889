"""Candidates: the pairs of keys whose fat AABBs overlap.

In a busy pile most of them never touch, so they are plain numbers: going through them reads no objects.
"""

from __future__ import annotations

from physics.engine.collision.aabb import EMPTY_AABB, load_aabb, overlaps, store_aabb
from physics.engine.core.native import AABB, FloatArray, IntArray, Ints, cclass, hot, kernel, more_floats, more_ints
from physics.engine.core.vec import first_of, pack_two, second_of


@cclass
class Candidates:
    """The pairs of keys that may meet. One expires when either of its keys looks for neighbours again, or goes."""

    # By key.
    aabbs: FloatArray  # swept
    earlier_aabbs: FloatArray  # as of the last pass of `filter_pairs`, for a key that has changed since
    changed_at: IntArray  # the pass before which it last changed
    status: IntArray  # twice the round in which its candidates last expired, plus 1 while it is awake

    # Two numbers each: the keys, packed; and twice the round that found them, plus 1 while their AABBs overlap.
    entries: IntArray
    count: int
    met: IntArray  # the entries whose AABBs have just come to overlap
    round: int  # counts the expiries
    passes: int  # counts the calls of `filter_pairs`

    @hot
    def make_room_for_keys(self, count: int) -> None:
        self.aabbs = more_floats(self.aabbs, 4 * count)
        self.earlier_aabbs = more_floats(self.earlier_aabbs, 4 * count)
        self.changed_at = more_ints(self.changed_at, count)
        self.status = more_ints(self.status, count)

    @kernel
    def earlier_aabb(self, key: int) -> AABB:
        return load_aabb(self.earlier_aabbs if self.changed_at[key] == self.passes else self.aabbs, key)

    @kernel
    def forget_meetings(self, key: int) -> None:
        """Have all that the key overlaps count as newly met."""
        store_aabb(self.earlier_aabbs, key, EMPTY_AABB)
        self.changed_at[key] = self.passes

    @kernel
    def set_aabb(self, key: int, aabb: AABB) -> None:
        store_aabb(self.earlier_aabbs, key, self.earlier_aabb(key))
        store_aabb(self.aabbs, key, aabb)
        self.changed_at[key] = self.passes

    @kernel
    def expire(self, key: int) -> None:
        self.round += 1
        self.status[key] = 2 * self.round + (self.status[key] & 1)

    @kernel
    def set_awake(self, key: int, awake: bool) -> None:
        self.status[key] = self.status[key] & -2 | (1 if awake else 0)

    @hot
    def add_all(self, count: int, keys: Ints) -> None:
        """Add pairs of a key that has just searched and a neighbour that it found. If both have, the later counts."""
        self.entries = more_ints(self.entries, 2 * (self.count + count))
        self.met = more_ints(self.met, self.count + count)
        for i in range(count):
            key = keys[2 * i]
            other = keys[2 * i + 1]
            at = 2 * self.count
            known: int = overlaps(self.earlier_aabb(key), self.earlier_aabb(other))
            self.entries[at], self.entries[at + 1] = pack_two(key, other), self.status[key] & -2 | known
            self.count += self.status[key] | 1 > self.status[other] | 1  # with no branch, as in `filter_pairs`

    @kernel
    def met_key(self, meeting: int, side: int) -> int:
        both = self.entries[2 * self.met[meeting]]
        return first_of(both) if side == 0 else second_of(both)

    @kernel
    def filter_pairs(self) -> int:
        """Drop the entries that have expired or are asleep. Fill `met`, and return its length.

        The loop has no branch: each entry is written, and the count advances only if it is kept.
        """
        entries = self.entries
        status = self.status
        met = self.met
        kept: int = 0
        newly: int = 0
        for i in range(self.count):
            both = entries[2 * i]
            stamp = entries[2 * i + 1]
            a, b = first_of(both), second_of(both)
            current: int = (stamp | 1 >= max(status[a], status[b])) & (status[a] | status[b])
            overlapping: int = overlaps(load_aabb(self.aabbs, a), load_aabb(self.aabbs, b))
            entries[2 * kept], entries[2 * kept + 1] = both, stamp & -2 | overlapping
            met[newly] = kept
            newly += current & overlapping & ~stamp
            kept += current
        self.count = kept
        self.passes += 1
        return newly
