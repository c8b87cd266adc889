"""Partition: what SoftSolver solves directly, and what it leaves to iteration.

A mechanism is a group of bodies that rigid joints connect. Each is a block, unless it is a large net.

Contacts are soft, and get one pass at a time. That fails where a contact is overloaded, and where a blow must pass
through several. So the island of such a contact becomes one block, contacts and all, if it is small enough to afford.
"""

from __future__ import annotations

from typing import Any

from physics.engine.dynamics.block import Block
from physics.engine.dynamics.constraint_graph import dynamic_slot
from physics.engine.dynamics.contact_rows import contact_rows
from physics.engine.dynamics.contact_solver import ContactSolver
from physics.engine.dynamics.hinge_tree import HingeTree, form_a_tree
from physics.engine.dynamics.joints.constraint import JointConstraint, constraint_of
from physics.engine.dynamics.row_system import NO_BUDGET
from physics.engine.dynamics.tree_batch import TreeBatch
from physics.engine.dynamics.union_find import unite
from physics.engine.native import FloatArray, IntArray, cclass, cfunc, hot, kernel, more_floats, more_ints
from physics.engine.state.body import DYNAMIC, BodyState
from physics.engine.state.contact import ContactPair, in_order
from physics.engine.state.joint import JointState
from physics.engine.tuning import (
    COST_PER_LOAD,
    COST_PER_RATIO,
    HIT_SPEED,
    HUGE,
    LOOP_COST,
    MOST_COST,
    MOST_DIRECT_PAIRS,
    NET_BUDGET,
    NET_BUDGET_PER_BODY,
    PASSING_ON,
    SAME_FACE,
    STRUCK_COST,
    UNEQUAL_MASSES,
    VECTOR,
)
from physics.engine.vec import dot, first_of, opposite, pack_two, second_of

STRUCK = 0.1  # the strain of a contact that takes a blow; that of an overloaded one is over 1


@cclass
class Partition:
    mechanisms: list[Block]
    batches: list[TreeBatch]  # of the mechanisms that are hinge trees
    others: list[Block]  # the rest of them
    islands: list[Island]

    # This step's contacts, as numbers: most are in piles that are far too large, and are not worth a second visit.
    links: IntArray  # two slots, packed, with 0 for terrain
    count: int
    strained: list[ContactPair]  # those that iteration may fail
    strains: FloatArray

    # By slot, and then for the root of each island.
    parents: IntArray
    sizes: IntArray  # its contacts,
    grounded: IntArray  # and those of them with terrain
    worst: FloatArray  # strain
    nexts: IntArray  # the slot of the island's next member, or 0
    members: list[BodyState]  # scratch

    def __init__(self) -> None:
        self.mechanisms, self.batches, self.others = [], [], []
        self.islands, self.strained, self.members = [], [], []

    @hot
    def find_mechanisms(self, joints: list[JointConstraint], welds_only: bool) -> list[JointConstraint]:
        """Returns the joints that are left to iteration."""
        for joint in joints:
            joint.is_direct = (joint.pin_is_rigid or not joint.pinned) and (joint.locks_angle() or not welds_only)
        self.mechanisms, self.batches, self.others = [], [], []
        filling: dict[Any, TreeBatch] = {}  # by outline
        seen: set[BodyState] = set()
        for joint in joints:
            first = joint.held if joint.held.kind == DYNAMIC else joint.base
            if joint.is_direct and first not in seen:
                members: list[BodyState] = [first]
                seen.add(first)
                for body in members:  # which grows as we go
                    for link in body.joints:
                        other = link.other_than(body)
                        if constraint_of(link).is_direct and other.kind == DYNAMIC and other not in seen:
                            seen.add(other)
                            members.append(other)
                own = direct_joints_of(members)
                tree: HingeTree | None = HingeTree() if not welds_only and form_a_tree(members, own) else None
                block: Block = Block() if tree is None else tree
                if block.set_up(members, own, [], NET_BUDGET + NET_BUDGET_PER_BODY * len(members)):
                    self.mechanisms.append(block)
                    if tree is None:
                        self.others.append(block)
                    else:
                        self.add_tree(tree, filling)
                else:
                    for member in own:
                        member.is_direct = False
        return [joint for joint in joints if not joint.is_direct]

    @cfunc
    def add_tree(self, tree: HingeTree, filling: dict[Any, TreeBatch]) -> None:
        tree.plant()
        batch: TreeBatch | None = filling.get(tree.outline)
        if batch is not None and len(batch.trees) < VECTOR:
            batch.trees.append(tree)
        else:
            filling[tree.outline] = batch = TreeBatch(tree)
            self.batches.append(batch)

    @hot
    def begin(self) -> None:
        self.count = 0
        del self.strained[:]
        del self.islands[:]

    @hot
    def note(self, pair: ContactPair, strain: float) -> None:
        """Tell of a solid pair. Its strain is 0, STRUCK, or its load as a share of what a soft contact bears."""
        a, b = pair.body_a, pair.body_b
        self.links = more_ints(self.links, self.count + 1)
        self.links[self.count] = pack_two(dynamic_slot(a), dynamic_slot(b))
        pair.is_struck = strain > 0.0
        if strain > 0.0:
            self.strains = more_floats(self.strains, len(self.strained) + 1)
            self.strains[len(self.strained)] = strain
            self.strained.append(pair)
        self.count += 1

    @hot
    def find_islands(self, awake: list[BodyState], meter: float) -> None:
        """Mark the pairs of the islands that are to be solved directly."""
        if len(self.strained) == 0:
            for block in self.mechanisms:
                block.is_in_island = False
            return
        slots = len(awake) + 1
        parents = self.parents = more_ints(self.parents, slots)
        sizes = self.sizes = more_ints(self.sizes, slots)
        worst = self.worst = more_floats(self.worst, slots)
        nexts = self.nexts = more_ints(self.nexts, slots)
        grounded = self.grounded = more_ints(self.grounded, slots)
        for slot in range(slots):
            parents[slot], sizes[slot], grounded[slot], worst[slot], nexts[slot] = slot, 0, 0, 0.0, 0
        links = self.links
        for i in range(self.count):
            a, b = first_of(links[i]), second_of(links[i])
            sizes[max(a, b)] += 1
            if min(a, b) == 0:
                grounded[max(a, b)] += 1
            else:
                unite(parents, a, b)
        for block in self.mechanisms:
            for body in block.members:
                unite(parents, block.members[0].slot, body.slot)
        for slot in range(1, slots):
            root = parents[slot] = parents[parents[slot]]  # a parent comes before its children
            if root != slot:
                sizes[root], grounded[root] = sizes[root] + sizes[slot], grounded[root] + grounded[slot]
                nexts[slot], nexts[root] = nexts[root], slot
        for i in range(len(self.strained)):
            pair = self.strained[i]
            root = parents[max(dynamic_slot(pair.body_a), dynamic_slot(pair.body_b))]
            if self.strains[i] > worst[root] and sizes[root] <= MOST_DIRECT_PAIRS:
                if self.strains[i] > STRUCK or passes_on(pair, pair.body_a) or passes_on(pair, pair.body_b):
                    worst[root] = self.strains[i]

        for root in range(1, slots):
            if worst[root] > 0.0:
                del self.members[:]
                slot = root
                while slot != 0:
                    self.members.append(awake[slot - 1])
                    slot = nexts[slot]
                if is_worth_solving(self.members, sizes[root] - grounded[root], grounded[root], worst[root], meter):
                    self.islands.append(island_of(self.members))
                else:
                    worst[root] = 0.0
        for block in self.mechanisms:
            block.is_in_island = worst[parents[block.members[0].slot]] > 0.0

    @hot
    def blocks(self, contacts: ContactSolver) -> list[Block]:
        """This step's: the islands, whose pairs have lanes by now, and the `others` that are in none of them."""
        if len(self.islands) == 0:
            return self.others
        blocks: list[Block] = []
        for island in self.islands:
            rows = [contact_rows(pair, contacts.pool[pair.batch], contacts.bodies) for pair in island.pairs]
            block = Block()
            block.set_up(island.members, direct_joints_of(island.members), rows, NO_BUDGET)
            blocks.append(block)
        return blocks + [block for block in self.others if not block.is_in_island]


@cclass
class Island:
    members: list[BodyState]
    pairs: list[ContactPair]


@hot
def is_worth_solving(members: list[BodyState], between: int, on_terrain: int, strain: float, meter: float) -> bool:
    """The worse iteration would do, the more it is worth. What costs is bounds that depend on each other."""
    cost: int = between + min(on_terrain, 2 * len(members)) + LOOP_COST * max(between + 1 - len(members), 0)
    lightest, heaviest, is_held = HUGE, 0.0, on_terrain > 0
    for body in members:
        lightest, heaviest = min(lightest, body.mass), max(heaviest, body.mass)
        for joint in body.joints:
            is_held = True
            if joint.limits is not None or joint.motor is not None:
                cost += LOOP_COST
    ratio = heaviest / lightest
    if cost > MOST_COST:
        return False
    if (is_held or ratio > UNEQUAL_MASSES) and cost <= max(STRUCK_COST, COST_PER_RATIO * ratio):
        return True
    # In a heap that is being thrown about, forces are blows on their way through, and holding it up gains nothing.
    return strain > STRUCK and cost <= COST_PER_LOAD * strain and is_calm(members, HIT_SPEED * meter)


@hot
def is_calm(members: list[BodyState], speed: float) -> bool:
    for body in members:
        for proxy in body.proxies:
            for pair in proxy.pairs:
                if pair.is_solid() and pair.touching and pair.speed >= speed:
                    return False
    return True


@hot
def island_of(members: list[BodyState]) -> Island:
    """Its order owes nothing to history."""
    by_id, island = {body.id: body for body in members}, Island()
    island.members, island.pairs = [by_id[id] for id in sorted(by_id)], []
    for member in members:
        for proxy in member.proxies:
            for pair in proxy.pairs:
                if pair.is_solid() and (pair.terrain or pair.body_a is member):
                    pair.is_direct = True
                    island.pairs.append(pair)
    in_order(island.pairs)
    return island


@kernel
def passes_on(struck: ContactPair, body: BodyState) -> bool:
    """Whether the blow drives the body into something else, or it lands flat on several pieces of terrain.

    If neither, one pass settles it.
    """
    if body.kind != DYNAMIC:
        return False
    way = struck.normal if body is struck.body_b else opposite(struck.normal)
    may_rock = struck.terrain and body.rotation_radius * body.inverse_inertia > 0.0
    for proxy in body.proxies:
        for pair in proxy.pairs:
            if pair.is_solid() and pair is not struck:
                ahead = dot(way, pair.normal) * (1.0 if body is pair.body_a else -1.0)
                if ahead > PASSING_ON or (may_rock and pair.terrain and pair.is_struck and -ahead > SAME_FACE):
                    return True
    return len(body.joints) > 0


@hot
def direct_joints_of(members: list[BodyState]) -> list[JointConstraint]:
    """Oldest first."""
    found: dict[int, JointState] = {}
    for body in members:
        for joint in body.joints:
            if constraint_of(joint).is_direct:
                found[joint.serial] = joint
    return [constraint_of(found[serial]) for serial in sorted(found)]
