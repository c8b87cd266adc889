"""The broad phase: which AABBs have just come to overlap. It knows each by a number, its key.

Each thing has three AABBs, one inside the next:

    aabb          fits it where it is
    swept AABB    adds its move in this step, and a margin
    fat AABB      adds room to spare, and is what the tree holds; it changes only when the swept AABB leaves it

Fat AABBs depend on history, so they only say where to look: keys meet when their swept AABBs overlap.
"""

from __future__ import annotations

from physics.engine.collision.aabb import encloses, half_perimeter, load_aabb, padded, store_aabb, swept
from physics.engine.collision.candidates import Candidates
from physics.engine.collision.searches import Searches
from physics.engine.collision.tree import Tree
from physics.engine.core.native import AABB, XY, FloatArray, IntArray, Ints, cclass, hot, kernel, more_floats, more_ints
from physics.engine.core.vec import clamp

FAT_MARGIN = 0.1  # m; the broad phase ignores movement within this
FAT_STEPS = 8.0  # the broad phase also looks this many steps ahead
FAT_SIZES = 1.5  # it looks no further ahead than this many times the shape's width plus its height
FAT_SHARE = 1 / 16  # of a small shape's width plus its height, which stands in for FAT_MARGIN
OVERSIZE = 4.0  # a fat AABB that is this many times as large as it need be is fitted again
NO_LAYER = 62  # the number of what no search finds; the others each have a bit of an integer


@cclass
class BroadPhase:
    meter: float
    static_tree: Tree  # its keys never meet each other
    moving_tree: Tree
    candidates: Candidates
    searches: Searches
    found: IntArray  # the keys that the last search found
    spare_keys: list[int]
    key_count: int

    # By key.
    fat_aabbs: FloatArray
    leaves: IntArray  # its leaf in the moving tree, or minus its leaf in the static tree; 0 for a spare key
    layers: IntArray  # its layer's number
    is_moved: IntArray
    moved: IntArray  # a list of the keys that must look for new neighbours
    moved_count: int

    def __init__(self, meter: float) -> None:
        self.meter = meter
        self.spare_keys = []
        self.searches = Searches()
        self.static_tree = Tree()
        self.moving_tree = Tree()
        self.candidates = Candidates()

    @hot
    def add(self, aabb: AABB, swept_aabb: AABB, is_static: bool, awake: bool, owner: int, layer: int) -> int:
        if len(self.spare_keys) == 0:
            count = self.key_count + 1
            self.fat_aabbs = more_floats(self.fat_aabbs, 4 * count)
            self.leaves = more_ints(self.leaves, count)
            self.layers = more_ints(self.layers, count)
            self.is_moved = more_ints(self.is_moved, count)
            self.moved = more_ints(self.moved, count)
            self.found = more_ints(self.found, count + 1)
            self.candidates.make_room_for_keys(count)
            self.spare_keys.append(self.key_count)
            self.is_moved[self.key_count] = 0
            self.key_count = count
        key: int = self.spare_keys.pop()
        self.layers[key] = layer
        fat = swept_aabb if is_static else self.fattened(aabb, swept_aabb, (0.0, 0.0))
        store_aabb(self.fat_aabbs, key, fat)
        self.leaves[key] = (
            -self.static_tree.insert(key, fat, owner, layer_bit(layer))
            if is_static
            else self.moving_tree.insert(key, fat, owner, layer_bit(layer))
        )
        self.renew(key)
        self.candidates.set_aabb(key, swept_aabb)
        self.candidates.set_awake(key, awake)
        self.candidates.expire(key)
        return key

    @hot
    def remove(self, key: int) -> None:
        self.spare_keys.append(key)
        self.candidates.expire(key)
        tree = self.static_tree if self.is_static(key) else self.moving_tree
        tree.remove(self.leaf_of(key))
        self.leaves[key] = 0

    @kernel
    def is_static(self, key: int) -> bool:
        return self.leaves[key] < 0

    @kernel
    def leaf_of(self, key: int) -> int:
        return max(self.leaves[key], -self.leaves[key])

    @kernel
    def search(self, aabb: AABB, owner: int, layers: int, moving: bool, static: bool) -> int:
        """Fill `found` from either tree or both, as `Tree.search` does."""
        count: int = self.moving_tree.search(aabb, owner, layers, self.found, 0) if moving else 0
        return self.static_tree.search(aabb, owner, layers, self.found, count) if static else count

    @hot
    def move(self, key: int, aabb: AABB, swept_aabb: AABB, step: XY) -> None:
        self.candidates.set_aabb(key, swept_aabb)
        fat = load_aabb(self.fat_aabbs, key)
        # Also refit a fat AABB that is far too large, as after a bullet has stopped.
        if half_perimeter(fat) > OVERSIZE * half_perimeter(swept_aabb) or not encloses(fat, swept_aabb):
            fat = self.fattened(aabb, swept_aabb, step)
            store_aabb(self.fat_aabbs, key, fat)
            tree = self.static_tree if self.is_static(key) else self.moving_tree
            tree.move(self.leaf_of(key), fat)
            self.mark_moved(key)

    @kernel
    def set_awake(self, key: int, awake: bool) -> None:
        self.candidates.set_awake(key, awake)
        if awake:
            self.renew(key)  # its candidates with other sleepers were dropped

    @kernel
    def renew(self, key: int) -> None:
        """Have the key meet all its neighbours afresh."""
        self.candidates.forget_meetings(key)
        self.mark_moved(key)

    @kernel
    def mark_moved(self, key: int) -> None:
        if self.is_moved[key] == 0:
            self.is_moved[key] = 1
            self.moved[self.moved_count] = key
            self.moved_count += 1

    @kernel
    def fattened(self, aabb: AABB, swept_aabb: AABB, step: XY) -> AABB:
        size = half_perimeter(aabb)
        furthest = FAT_SIZES * size
        lookahead: XY = (
            clamp(FAT_STEPS * step[0], -furthest, furthest),
            clamp(FAT_STEPS * step[1], -furthest, furthest),
        )
        return padded(swept(swept_aabb, lookahead), min(FAT_MARGIN * self.meter, size * FAT_SHARE))

    @hot
    def find_meetings(self, layers_met: Ints) -> int:
        """How many pairs of keys have met since the last call. `Candidates.met_key` names them.

        Keys of one owner never meet. `layers_met` has, for each layer, a bit for each that it can meet.
        """
        # Only a key whose fat AABB has changed can have new neighbours.
        count: int = 0
        for i in range(self.moved_count):
            key = self.moved[i]
            self.is_moved[key] = 0
            self.moved[count] = key
            if self.leaves[key] != 0:
                self.candidates.expire(key)
                count += 1
        self.moved_count = 0
        self.find_neighbours(count, self.moving_tree, layers_met)
        self.find_neighbours(count, self.static_tree, layers_met)
        return self.candidates.filter_pairs()

    @hot
    def find_neighbours(self, count: int, tree: Tree, layers_met: Ints) -> None:
        """Search that tree for the neighbours of the first `count` moved keys."""
        searches = self.searches
        searches.begin(tree)
        for i in range(count):
            key = self.moved[i]
            own_tree = self.static_tree if self.is_static(key) else self.moving_tree
            if tree is self.moving_tree or own_tree is self.moving_tree:
                owner = own_tree.owners[self.leaf_of(key)]
                if searches.add(key, load_aabb(self.fat_aabbs, key), owner, layers_met[self.layers[key]]):
                    self.add_candidates()
        self.add_candidates()

    @hot
    def add_candidates(self) -> None:
        count = self.searches.run()
        self.candidates.add_all(count, self.searches.found)


@kernel
def layer_bit(layer: int) -> int:
    bit: int = 1 if layer < NO_LAYER else 0
    return bit << layer
