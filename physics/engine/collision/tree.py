"""A dynamic AABB tree, kept in shape by rotations as leaves are added, as in Box2D 3.

Its shape depends on its history, so nothing may depend on the order in which it finds things.
"""

from __future__ import annotations

from physics.engine.collision.aabb import EMPTY_AABB, encloses, half_perimeter, load_aabb, overlaps, store_aabb, union
from physics.engine.core.native import AABB, FloatArray, IntArray, Ints, cclass, hot, kernel, more_floats, more_ints

NO_OWNER = -1
ALL_LAYERS = -1

FORK_BIAS = 1e-6  # a fork must be cheaper than going down by this share, so that rounding never decides
TIE = 1e-9  # two costs that differ by under this share are equal
GROWTH_SHARE = 0.95  # the weight in a node's cost of how much it grows; the rest is its size


@cclass
class Tree:
    """Nodes are numbers, and 0 is none. A leaf has no children; every other node has two."""

    root: int
    spare: int  # the first free node; each names the next as its parent
    size: int  # nodes that there have been, with node 0
    aabbs: FloatArray  # four a node
    links: IntArray  # parent, left, right, and for a leaf its key
    owners: IntArray  # of all the leaves under a node, or NO_OWNER if they differ
    layers: IntArray  # a bit for each layer among them
    random_state: int  # settles ties
    stack: IntArray  # room for any search

    @kernel
    def aabb(self, node: int) -> AABB:
        return load_aabb(self.aabbs, node)

    @kernel
    def parent(self, node: int) -> int:
        return self.links[4 * node]

    @kernel
    def left(self, node: int) -> int:
        return self.links[4 * node + 1]

    @kernel
    def right(self, node: int) -> int:
        return self.links[4 * node + 2]

    @kernel
    def key(self, leaf: int) -> int:
        return self.links[4 * leaf + 3]

    @kernel
    def replace_child(self, parent: int, old: int, child: int) -> None:
        self.links[4 * child] = parent
        if parent == 0:
            self.root = child
        else:
            self.links[4 * parent + (1 if self.left(parent) == old else 2)] = child

    @kernel
    def release(self, node: int) -> None:
        self.links[4 * node] = self.spare
        self.spare = node

    @hot
    def new_node(self) -> int:
        node = self.spare
        if node != 0:
            self.spare = self.parent(node)
        else:
            node = max(self.size, 1)
            size = self.size = node + 1
            self.aabbs = more_floats(self.aabbs, 4 * size)
            self.links = more_ints(self.links, 4 * size)
            self.owners = more_ints(self.owners, size)
            self.layers = more_ints(self.layers, size)
            self.stack = more_ints(self.stack, size + 1)
            self.owners[0] = NO_OWNER
            self.layers[0] = 0
            store_aabb(self.aabbs, 0, EMPTY_AABB)
        self.links[4 * node] = 0
        self.links[4 * node + 1] = 0
        self.links[4 * node + 2] = 0
        return node

    @hot
    def insert(self, key: int, aabb: AABB, owner: int, layer_bit: int) -> int:
        leaf = self.new_node()
        self.owners[leaf] = owner
        self.layers[leaf] = layer_bit
        self.links[4 * leaf + 3] = key
        store_aabb(self.aabbs, leaf, aabb)
        self.insert_leaf(leaf, self.root)
        return leaf

    @hot
    def remove(self, leaf: int) -> None:
        self.remove_leaf(leaf)
        self.release(leaf)

    @hot
    def move(self, leaf: int, aabb: AABB) -> None:
        """Give a leaf a new AABB. Most moves are short, so its place is sought under the nearest node that holds it."""
        node = self.remove_leaf(leaf)
        while node != self.root and not encloses(self.aabb(node), aabb):
            node = self.parent(node)
        store_aabb(self.aabbs, leaf, aabb)
        self.insert_leaf(leaf, node)

    @hot
    def insert_leaf(self, leaf: int, top: int) -> None:
        if top == 0:
            self.replace_child(0, 0, leaf)
            return
        sibling = self.best_sibling(self.aabb(leaf), top)
        branch = self.new_node()
        self.replace_child(self.parent(sibling), sibling, branch)
        self.links[4 * branch + 1], self.links[4 * branch + 2] = sibling, leaf
        self.links[4 * sibling] = branch
        self.links[4 * leaf] = branch
        self.fit(branch)
        self.rotate_nodes(branch)
        self.refit_ancestors(self.parent(branch), rotating=True)

    @kernel
    def remove_leaf(self, leaf: int) -> int:
        """Take the leaf out, and return the node that was its sibling."""
        branch = self.parent(leaf)
        if branch == 0:
            self.root = 0
            return 0
        sibling = self.left(branch) + self.right(branch) - leaf
        self.replace_child(self.parent(branch), branch, sibling)
        self.release(branch)
        self.refit_ancestors(self.parent(sibling), rotating=False)
        return sibling

    @kernel
    def best_sibling(self, aabb: AABB, top: int) -> int:
        """Go down while that adds less perimeter to the tree than a new fork here would."""
        node = top
        while self.left(node) != 0:
            left, right = self.least_cost(self.left(node), aabb), self.least_cost(self.right(node), aabb)
            if (1.0 + FORK_BIAS) * half_perimeter(self.aabb(node)) < min(left, right):
                break
            if abs(left - right) <= TIE * left:
                # Break ties at random (Lehmer's generator). Otherwise equal AABBs would make the tree a list.
                self.random_state = max(self.random_state, 1) * 48271 % 2147483647
                left, right = float(self.random_state & 1024), 512.0
            node = self.left(node) if left < right else self.right(node)
        return node

    @kernel
    def least_cost(self, node: int, aabb: AABB) -> float:
        together = half_perimeter(union(self.aabb(node), aabb))
        if self.left(node) == 0:
            return together
        # A little of the node's own size counts too, so that of two that hold the AABB the smaller wins.
        return together - GROWTH_SHARE * half_perimeter(self.aabb(node)) + GROWTH_SHARE * half_perimeter(aabb)

    @kernel
    def fit(self, node: int) -> None:
        left, right = self.left(node), self.right(node)
        store_aabb(self.aabbs, node, union(self.aabb(left), self.aabb(right)))
        self.owners[node] = self.owners[left] if self.owners[left] == self.owners[right] else NO_OWNER
        self.layers[node] = self.layers[left] | self.layers[right]

    @kernel
    def refit_ancestors(self, start: int, rotating: bool) -> None:
        """Fit the nodes from `start` upward to their children, until one needs no change."""
        node = start
        while node != 0:
            old = self.aabb(node)
            owner = self.owners[node]
            layers = self.layers[node]
            self.fit(node)
            if rotating:
                self.rotate_nodes(node)
            aabb = self.aabb(node)
            if (
                encloses(old, aabb)
                and encloses(aabb, old)
                and owner == self.owners[node]
                and layers == self.layers[node]
            ):
                return
            node = self.parent(node)

    @kernel
    def rotate_nodes(self, node: int) -> None:
        """Swap a child with one of its sibling's children, if that shrinks the sibling."""
        best_saving = 0.0
        uncle: int = 0
        nephew: int = 0
        for side in range(2):
            child = self.links[4 * node + 1 + side]
            sibling = self.links[4 * node + 2 - side]
            if self.left(sibling) != 0:
                for kept in range(2):
                    shrunk = union(self.aabb(child), self.aabb(self.links[4 * sibling + 1 + kept]))
                    saving = half_perimeter(self.aabb(sibling)) - half_perimeter(shrunk)
                    if saving > best_saving:
                        best_saving = saving
                        uncle = child
                        nephew = self.links[4 * sibling + 2 - kept]
        if uncle != 0:
            sibling = self.parent(nephew)
            self.replace_child(node, uncle, nephew)
            self.replace_child(sibling, nephew, uncle)
            self.fit(sibling)

    @kernel
    def is_wanted(self, node: int, owner: int, layers: int) -> int:
        return (self.layers[node] & layers != 0) & ((self.owners[node] != owner) | (owner == NO_OWNER))

    @kernel
    def search(self, aabb: AABB, owner: int, layers: int, found: Ints, count: int) -> int:
        """Add to the `count` keys in `found` those that overlap the AABB, are in those layers and are not that owner's.

        Returns the new count. `found` needs room for one more.
        """
        if self.root == 0 or not overlaps(self.aabb(self.root), aabb):
            return count
        queue = self.stack
        done: int = 0
        end: int = 1
        queue[0] = self.root
        # Breadth first, so that the processor can fetch several nodes at once. There is no branch: each node is
        # written, and the count advances if it is wanted. A leaf's children are node 0, which overlaps nothing.
        while done < end:
            node = queue[done]
            left, right = self.left(node), self.right(node)
            found[count] = self.key(node)
            wanted = self.is_wanted(node, owner, layers)
            count += wanted & (left == 0)
            queue[end] = left
            end += wanted & overlaps(self.aabb(left), aabb)
            queue[end] = right
            end += wanted & overlaps(self.aabb(right), aabb)
            done += 1
        return count
