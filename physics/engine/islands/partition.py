"""Partition: what SoftSolver solves directly, and what it leaves to iteration.

Each mechanism is a block, unless it is a large net. Contacts are soft, and get one pass at a time. That fails where a
contact is overloaded, and where an impact must pass through several. So the island of such a contact becomes one block,
contacts and all, if it has at most MOST_DIRECT_PAIRS of them and they close at most MOST_LOOPS loops. With no loop,
as in a tower, it may have twice as many.
"""

from __future__ import annotations

from physics.engine.constraints.block import Block
from physics.engine.constraints.bodies import SolverBodies
from physics.engine.constraints.colouring import dynamic_slot
from physics.engine.core.native import IntArray, cclass, hot, more_ints
from physics.engine.core.tuning import (
    HEAVY_MECHANISM,
    IMPACT_SPEED,
    MOST_DIRECT_PAIRS,
    MOST_LOOPS,
    SAME_FACE,
    TRANSMITTING_COSINE,
)
from physics.engine.core.union_find import find_root, unite
from physics.engine.core.vec import dot, first_of, norm, opposite, pack_two, second_of
from physics.engine.islands.mechanisms import Mechanism, mechanism_of
from physics.engine.state.body import DYNAMIC, BodyState, in_one_mechanism
from physics.engine.state.contact import ContactPair, in_order

# What a contact asks of the solver.
LIGHT = 0
IMPACT = 1
OVERLOADED = 2
CRUSHED = 3


@cclass
class Partition:
    bodies: SolverBodies
    blocks: list[Block]  # this step's
    islands: list[Block]  # those with contacts come first; the rest are spare
    island_count: int

    # This step's contacts as integers, so that finding the islands reads no objects.
    links: IntArray  # two slots, packed, with 0 for terrain
    count: int
    hard_pairs: list[ContactPair]  # those that iteration may fail

    # By slot.
    parents: IntArray
    sizes: IntArray  # for the root of an island, its count of contacts,
    loops: IntArray  # and of the loops that they close, less 1: its links between dynamic bodies, less its bodies
    sliders: IntArray  # and of its loose bodies that slide on terrain, whose friction is as hard as two more

    def __init__(self, bodies: SolverBodies) -> None:
        self.bodies, self.blocks, self.islands, self.hard_pairs = bodies, [], [], []

    @hot
    def begin(self) -> None:
        self.count = 0
        del self.hard_pairs[:]
        self.end()  # in case the last step was abandoned

    @hot
    def note(self, pair: ContactPair, load_class: int) -> None:
        """Record a solid pair and its class of load."""
        self.links = more_ints(self.links, self.count + 1)
        self.links[self.count] = pack_two(dynamic_slot(pair.body_a), dynamic_slot(pair.body_b))
        self.count, pair.load_class = self.count + 1, load_class
        if load_class != LIGHT:
            self.hard_pairs.append(pair)

    @hot
    def find_blocks(self, slots: int, mechanisms: list[Mechanism]) -> None:
        """It marks the pairs that are to be solved directly."""
        del self.blocks[:]
        if len(self.hard_pairs) > 0:
            self.measure_islands(slots, mechanisms)
        for pair in self.hard_pairs:
            root = find_root(self.parents, max(dynamic_slot(pair.body_a), dynamic_slot(pair.body_b)))
            loops = self.loops[root] + 2 * max(self.sliders[root] - 1, 0)
            if self.sizes[root] <= (2 if loops < 0 else 1) * MOST_DIRECT_PAIRS and loops < MOST_LOOPS:
                if needs_direct_solver(pair) and not must_yield(pair):
                    self.sizes[root] = 2 * MOST_DIRECT_PAIRS + 1  # so that it is taken only once
                    self.add_island(pair)
        for mechanism in mechanisms:
            if len(mechanism.block.joints) > 0 and not mechanism.is_in_island:
                self.blocks.append(mechanism.block)
            mechanism.is_in_island = mechanism.is_starting = False

    @hot
    def measure_islands(self, slots: int, mechanisms: list[Mechanism]) -> None:
        parents = self.parents = more_ints(self.parents, slots)
        sizes = self.sizes = more_ints(self.sizes, slots)
        loops = self.loops = more_ints(self.loops, slots)
        sliders = self.sliders = more_ints(self.sliders, slots)
        for slot in range(slots):
            parents[slot], sizes[slot], loops[slot], sliders[slot] = slot, 0, -1, 0
        for i in range(self.count):
            a, b = first_of(self.links[i]), second_of(self.links[i])
            sizes[max(a, b)] += 1
            if min(a, b) != 0:
                loops[a] += 1
                unite(parents, a, b)
            else:
                x, y, _ = self.bodies.velocity(a + b)
                sliders[a + b] = norm((x, y)) > IMPACT_SPEED * self.bodies.meter
        for mechanism in mechanisms:
            loops[mechanism.members[0].slot] += len(mechanism.members) - 1
            mechanism.survey(IMPACT_SPEED * self.bodies.meter)
            if mechanism.is_settling:  # the states of these rows hardly change
                loops[mechanism.members[0].slot] -= self_contacts(mechanism)
            for body in mechanism.members:
                sliders[body.slot] = 0
                unite(parents, mechanism.members[0].slot, body.slot)
        for slot in range(1, slots):
            root = parents[slot] = parents[parents[slot]]  # a parent comes before its children
            if root != slot:
                sizes[root], loops[root] = sizes[root] + sizes[slot], loops[root] + loops[slot]
                sliders[root] += sliders[slot]

    @hot
    def add_island(self, hard_pairs: ContactPair) -> None:
        if self.island_count == len(self.islands):
            self.islands.append(Block())
        block = self.islands[self.island_count]
        self.island_count += 1
        block.add_member(hard_pairs.body_a)
        block.add_member(hard_pairs.body_b)
        for body in block.members:  # which grows as we go
            for joint in body.joints:
                block.add_member(joint.other_than(body))
            for proxy in body.proxies:
                for pair in proxy.pairs:
                    if pair.is_solid() and not pair.is_direct and not must_yield(pair):
                        pair.is_direct = True
                        block.pairs.append(pair)
                        block.add_member(pair.other_than(body))

        # List the members again, in an order that does not depend on history.
        del block.members[:]
        for pair in in_order(block.pairs):
            add_with_mechanism(block, pair.body_a)
            add_with_mechanism(block, pair.body_b)
        if block.set_up():
            self.blocks.append(block)
            return
        for pair in block.pairs:
            pair.is_direct = False
        for body in block.members:
            if len(body.joints) > 0:
                mechanism_of(body).is_in_island = False

    @hot
    def end(self) -> None:
        """Let go of the islands' bodies. Their blocks keep their orderings, which the next step will mostly need."""
        for i in range(self.island_count):
            self.islands[i].clear()
        self.island_count = 0


@hot
def add_with_mechanism(block: Block, body: BodyState) -> None:
    if body.kind == DYNAMIC and len(body.joints) > 0 and not block.has_member(body):
        mechanism = mechanism_of(body)
        mechanism.is_in_island = True
        for joint in mechanism.block.joints:
            block.joints.append(joint)
        for member in mechanism.members:
            block.add_member(member)
    block.add_member(body)


@hot
def needs_direct_solver(pair: ContactPair) -> bool:
    """Iteration is enough for a jointed body among others of like mass, unless it is crushed or coming to rest."""
    a, b = pair.body_a, pair.body_b
    if len(a.joints) * a.inverse_mass + len(b.joints) * b.inverse_mass > 0.0:
        return (
            pair.load_class == CRUSHED
            or (pair.load_class == OVERLOADED and is_settling(a) and is_settling(b))
            or max(heaviest_with(a), heaviest_with(b)) * max(a.inverse_mass, b.inverse_mass) > HEAVY_MECHANISM
        )
    return pair.load_class >= OVERLOADED or transmits(pair, a) or transmits(pair, b)


@hot
def must_yield(pair: ContactPair) -> bool:
    """Moving parts of one mechanism meet softly: near a joint, a rigid contact takes a vast force, which does work."""
    return in_one_mechanism(pair.body_a, pair.body_b) and not mechanism_of(pair.body_a).is_settling


@hot
def self_contacts(mechanism: Mechanism) -> int:
    count: int = 0
    for body in mechanism.members:
        for proxy in body.proxies:
            for pair in proxy.pairs:
                count += pair.is_solid() and pair.body_a is body and in_one_mechanism(body, pair.body_b)
    return count


@hot
def is_settling(body: BodyState) -> bool:
    """A soft contact could keep a mechanism trembling that would otherwise come to rest."""
    return body.kind != DYNAMIC or len(body.joints) == 0 or mechanism_of(body).is_settling


@hot
def heaviest_with(body: BodyState) -> float:
    """The greatest mass in its mechanism."""
    return mechanism_of(body).heaviest if body.kind == DYNAMIC and len(body.joints) > 0 else body.mass


@hot
def transmits(struck: ContactPair, body: BodyState) -> bool:
    """Whether the impact drives the body into something else, or it lands flat on several pieces of terrain.

    Otherwise one pass solves it.
    """
    if body.kind != DYNAMIC:
        return False
    way = struck.normal if body is struck.body_b else opposite(struck.normal)
    may_rock = struck.terrain and body.rotation_radius * body.inverse_inertia > 0.0
    for proxy in body.proxies:
        for pair in proxy.pairs:
            if pair.is_solid() and pair is not struck:
                ahead = dot(way, pair.normal) * (1.0 if body is pair.body_a else -1.0)
                if ahead > TRANSMITTING_COSINE or (
                    may_rock and pair.terrain and pair.load_class != LIGHT and -ahead > SAME_FACE
                ):
                    return True
    return False
