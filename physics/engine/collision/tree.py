"""A tree of bounding boxes, kept in shape by rotations as leaves come and go, as in Box2D 3.

Its shape depends on its history, so nothing may depend on the order in which it finds things.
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
from physics.engine.vec import encloses, girth, joined, overlaps


@final
@cclass
class Tree:
    """Nodes are numbers, and 0 is none. A leaf has no children; every other node has two."""

    root: int
    spare: int  # the first free node; each names the next as its parent
    size: int  # nodes that there is room for
    boxes: Floats  # four a node
    links: Ints  # parent, left, right, and for a leaf its key
    stack: Ints  # room for any search
    found: Ints  # the keys that the last search found
    stores: list[Store]

    def __init__(self) -> None:
        self.size = 1
        self.stores = [new_store(4), new_store(4), new_store(1), new_store(1)]

    @kernel
    def box(self, node: int) -> Bounds:
        return self.boxes[4 * node], self.boxes[4 * node + 1], self.boxes[4 * node + 2], self.boxes[4 * node + 3]

    @kernel
    def set_box(self, node: int, box: Bounds) -> None:
        self.boxes[4 * node], self.boxes[4 * node + 1] = box[0], box[1]
        self.boxes[4 * node + 2], self.boxes[4 * node + 3] = box[2], box[3]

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
        self.links[4 * node], self.spare = self.spare, node

    @hot
    def new_node(self) -> int:
        if self.spare == 0:
            size = self.size
            for i in range(4):
                resize(self.stores[i], 2 * size * (4 if i < 2 else 1))
            self.boxes, self.links = floats_in(self.stores[0]), ints_in(self.stores[1])
            self.stack, self.found = ints_in(self.stores[2]), ints_in(self.stores[3])
            self.set_box(0, (HUGE, HUGE, -HUGE, -HUGE))
            self.size = 2 * size
            for i in range(size):
                self.release(2 * size - 1 - i)
        node = self.spare
        self.spare = self.parent(node)
        self.links[4 * node], self.links[4 * node + 1], self.links[4 * node + 2] = 0, 0, 0
        return node

    @hot
    def insert(self, key: int, box: Bounds) -> int:
        leaf = self.new_node()
        self.links[4 * leaf + 3] = key
        self.set_box(leaf, box)
        self.graft(leaf, self.root)
        return leaf

    @hot
    def remove(self, leaf: int) -> None:
        self.prune(leaf)
        self.release(leaf)

    @hot
    def move(self, leaf: int, box: Bounds) -> None:
        """Most moves are short, so the leaf looks for its new place under the nearest node that holds it."""
        node = self.prune(leaf)
        while node != self.root and not encloses(self.box(node), box):
            node = self.parent(node)
        self.set_box(leaf, box)
        self.graft(leaf, node)

    @hot
    def graft(self, leaf: int, top: int) -> None:
        if top == 0:
            self.replace_child(0, 0, leaf)
            return
        sibling = self.best_sibling(self.box(leaf), top)
        fork = self.new_node()
        self.replace_child(self.parent(sibling), sibling, fork)
        self.links[4 * fork + 1], self.links[4 * fork + 2] = sibling, leaf
        self.links[4 * sibling], self.links[4 * leaf] = fork, fork
        self.set_box(fork, joined(self.box(sibling), self.box(leaf)))
        self.improve(fork)
        self.repair(self.parent(fork))

    @kernel
    def prune(self, leaf: int) -> int:
        """Take the leaf out, and return the node that was its sibling."""
        fork = self.parent(leaf)
        if fork == 0:
            self.root = 0
            return 0
        sibling = self.left(fork) + self.right(fork) - leaf
        self.replace_child(self.parent(fork), fork, sibling)
        self.release(fork)
        self.repair(self.parent(sibling))
        return sibling

    @kernel
    def best_sibling(self, box: Bounds, top: int) -> int:
        """Go down while that adds less girth to the tree than a new fork here would."""
        node = top
        while self.left(node) != 0:
            left, right = self.least_cost(self.left(node), box), self.least_cost(self.right(node), box)
            if girth(self.box(node)) < min(left, right):
                break
            node = self.left(node) if left < right else self.right(node)
        return node

    @kernel
    def least_cost(self, node: int, box: Bounds) -> float:
        together = girth(joined(self.box(node), box))
        if self.left(node) == 0:
            return together
        # A little of the node's own size counts too, so that of two that hold the box the smaller wins.
        return together - 0.95 * girth(self.box(node)) + 0.95 * girth(box)

    @kernel
    def repair(self, start: int) -> None:
        """Fit the nodes from `start` upward to their children, until one needs no change."""
        node = start
        while node != 0:
            old, box = self.box(node), joined(self.box(self.left(node)), self.box(self.right(node)))
            self.set_box(node, box)
            self.improve(node)
            if encloses(old, box) and encloses(box, old):
                return
            node = self.parent(node)

    @kernel
    def improve(self, node: int) -> None:
        """Swap a child with one of its sibling's children, if that shrinks the sibling."""
        best_gain = 0.0
        uncle: int = 0
        nephew: int = 0
        for side in range(2):
            child, sibling = self.links[4 * node + 1 + side], self.links[4 * node + 2 - side]
            if self.left(sibling) != 0:
                for kept in range(2):
                    shrunk = joined(self.box(child), self.box(self.links[4 * sibling + 1 + kept]))
                    gain = girth(self.box(sibling)) - girth(shrunk)
                    if gain > best_gain:
                        best_gain, uncle, nephew = gain, child, self.links[4 * sibling + 2 - kept]
        if uncle != 0:
            sibling = self.parent(nephew)
            self.replace_child(node, uncle, nephew)
            self.replace_child(sibling, nephew, uncle)
            self.set_box(sibling, joined(self.box(self.left(sibling)), self.box(self.right(sibling))))

    @kernel
    def search(self, box: Bounds) -> int:
        """Put the keys of the leaves that overlap the box in `found`, and return how many."""
        if self.root == 0 or not overlaps(self.box(self.root), box):
            return 0
        queue, found = self.stack, self.found
        count: int = 0
        done: int = 0
        end: int = 1
        queue[0] = self.root
        # Breadth first, so that the processor can fetch several nodes at once. Each is written and then counted or
        # not, because a branch would often be guessed wrong. A leaf's children are node 0, which overlaps nothing.
        while done < end:
            node = queue[done]
            left, right = self.left(node), self.right(node)
            found[count] = self.key(node)
            count += left == 0
            queue[end] = left
            end += overlaps(self.box(left), box)
            queue[end] = right
            end += overlaps(self.box(right), box)
            done += 1
        return count
