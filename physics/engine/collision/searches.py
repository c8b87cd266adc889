"""Searches: several searches of a tree at once.

One search spends most of its time waiting to learn which node comes next. Several that share a queue keep the processor busy.
"""

from __future__ import annotations

from physics.engine.collision.aabb import load_aabb, overlaps, store_aabb
from physics.engine.collision.tree import Tree
from physics.engine.native import AABB, FloatArray, IntArray, IntLanes, cclass, hot, kernel, more_floats, more_ints
from physics.engine.tuning import LANE_BITS, LANES


@cclass
class Searches:
    """Each is as for `Tree.search`."""

    count: int
    keys: IntLanes
    owners: IntLanes
    layers: IntLanes
    aabbs: FloatArray
    queue: IntArray  # of node × LANES + search
    found: IntArray  # pairs: the key of a search, and a key that it found

    def __init__(self) -> None:
        self.aabbs = more_floats(self.aabbs, 4 * LANES)

    @kernel
    def add(self, key: int, aabb: AABB, owner: int, layers: int) -> None:
        i = self.count
        self.keys[i], self.owners[i], self.layers[i], self.count = key, owner, layers, i + 1
        store_aabb(self.aabbs, i, aabb)

    @hot
    def run(self, tree: Tree) -> int:
        """Returns how many pairs it has found."""
        if tree.root == 0:
            return 0
        self.make_room(self.count)
        end: int = 0
        for i in range(self.count):
            self.queue[end] = tree.root * LANES + i
            end += overlaps(tree.aabb(tree.root), load_aabb(self.aabbs, i))
        done: int = 0
        count: int = 0
        while done < end:
            level = end
            self.make_room(end + 2 * (level - done))
            queue, found = self.queue, self.found
            for at in range(done, level):
                node, i = queue[at] >> LANE_BITS, queue[at] & LANES - 1
                left, right, aabb = tree.left(node), tree.right(node), load_aabb(self.aabbs, i)
                wanted = tree.is_wanted(node, self.owners[i], self.layers[i])
                found[2 * count], found[2 * count + 1] = self.keys[i], tree.key(node)
                count += wanted & (left == 0)
                queue[end] = left * LANES + i
                end += wanted & overlaps(tree.aabb(left), aabb)
                queue[end] = right * LANES + i
                end += wanted & overlaps(tree.aabb(right), aabb)
            done = level
        return count

    @hot
    def make_room(self, count: int) -> None:
        self.queue = more_ints(self.queue, count + 1)
        self.found = more_ints(self.found, 2 * count + 2)
