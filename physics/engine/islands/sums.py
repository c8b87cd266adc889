"""IslandSums: adding up a number over each island, with the same bits whatever the order of its bodies.

The order of the slots comes from history, and a sum of floats would depend on it. A sum of integers does not.
"""

from __future__ import annotations

from physics.engine.core.native import FloatArray, Floats, IntArray, Ints, cclass, hot, more_floats, more_ints
from physics.engine.core.union_find import find_root
from physics.engine.core.vec import inverse

PRECISION = 2.0**40  # parts of an island's largest term; 64 bits then have room for millions of terms


@cclass
class IslandSums:
    largest: FloatArray  # by island: the size of its largest term
    totals: IntArray  # by island: its sum, in parts of its largest term

    @hot
    def add_up(self, terms: Floats, parents: Ints, count: int) -> None:
        """Replace the term at the root of each island by the island's sum. The terms, one a slot, must be finite."""
        largest = self.largest = more_floats(self.largest, count)
        totals = self.totals = more_ints(self.totals, count)
        for slot in range(count):
            largest[slot] = 0.0
            totals[slot] = 0
        for slot in range(count):
            root = find_root(parents, slot)
            largest[root] = max(largest[root], abs(terms[slot]))
        for slot in range(count):
            root = find_root(parents, slot)
            totals[root] += int(terms[slot] * inverse(largest[root]) * PRECISION)
        for slot in range(count):
            if parents[slot] == slot:
                terms[slot] = float(totals[slot]) * largest[slot] * (1.0 / PRECISION)
