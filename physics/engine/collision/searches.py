"""Searches: several searches of a tree at once.

One search spends most of its time waiting to learn which node comes next. Several that share a queue keep the
processor busy. Without that, a step of a gas takes 9% longer.
"""

from __future__ import annotations

from physics.engine.collision.aabb import load_aabb, overlaps, store_aabb
from physics.engine.collision.tree import Tree
from physics.engine.core.native import AABB, FloatArray, IntArray, IntLanes, cclass, hot, more_floats, more_ints
from physics.engine.core.tuning import LANE_BITS, LANES


@cclass
class Searches:
    """A queue of searches of one tree, each with the arguments of `Tree.search`."""

    tree: Tree
    count: int  # that are waiting
    keys: IntLanes
    owners: IntLanes
    layers: IntLanes
    aabbs: FloatArray
    queue: IntArray  # of node × LANES + search
    leaves: IntArray  # the same for the leaves that have been reached
    found: IntArray  # pairs: the key of a search, and a key that it found

    def __init__(self) -> None:
        self.aabbs = more_floats(self.aabbs, 4 * LANES)

    @hot
    def begin(self, tree: Tree) -> None:
        self.tree = tree
        self.count = 0

    @hot
    def add(self, key: int, aabb: AABB, owner: int, layers: int) -> bool:
        """Queue a search. Returns True if there is no room for another until these are run."""
        i = self.count
        tree = self.tree
        if tree.root != 0:
            self.keys[i] = key
            self.owners[i] = owner
            self.layers[i] = layers
            store_aabb(self.aabbs, i, aabb)
            self.count += overlaps(tree.aabb(tree.root), aabb)
        return self.count == LANES

    @hot
    def run(self) -> int:
        """Run the queued searches, breadth first, and return how many pairs they have put in `found`."""
        tree = self.tree
        end: int = self.count
        count: int = 0
        self.queue = more_ints(self.queue, LANES)
        self.leaves = more_ints(self.leaves, LANES)
        for i in range(end):
            self.queue[i] = self.leaves[i] = tree.root * LANES + i
        done: int = 0
        leaf_count: int = 0
        if end > 0 and tree.left(tree.root) == 0:
            done = leaf_count = end
        while done < end:
            level = end
            queue = self.queue = more_ints(self.queue, end + 2 * (level - done) + 1)
            leaves = self.leaves = more_ints(self.leaves, leaf_count + 2 * (level - done) + 1)
            for at in range(done, level):
                node = queue[at] >> LANE_BITS
                i = queue[at] & LANES - 1
                wanted = tree.is_wanted(node, self.owners[i], self.layers[i])
                aabb = load_aabb(self.aabbs, i)
                for side in range(2):
                    child = tree.left(node) if side == 0 else tree.right(node)
                    is_met: int = wanted & overlaps(tree.aabb(child), aabb)
                    is_leaf: int = tree.left(child) == 0
                    queue[end] = leaves[leaf_count] = child * LANES + i
                    end = end + (is_met & ~is_leaf)
                    leaf_count = leaf_count + (is_met & is_leaf)
            done = level
        found = self.found = more_ints(self.found, 2 * (leaf_count + 1))
        for at in range(leaf_count):
            node = self.leaves[at] >> LANE_BITS
            i = self.leaves[at] & LANES - 1
            found[2 * count], found[2 * count + 1] = self.keys[i], tree.key(node)
            count += tree.is_wanted(node, self.owners[i], self.layers[i])
        self.count = 0
        return count
