"""Partition: what SoftSolver solves directly, and what it leaves to iteration. The whole rule is here.

Joints are solved directly, a block for each mechanism. Contacts are soft, and get one pass at a time. Where that would
fail, the contact's whole island becomes one block. The tests that need each condition are in tests/laws/.

    condition                                outcome                    test
    ---------------------------------------  -------------------------  -----------------------------------------------
    a joint                                  direct                     joints_do_not_give
      in a net too dense to factor           iterated                   a_net_costs_no_factoring

    a contact's load would sink it too far   hard: OVERLOADED           a_tower_of_any_size_stands
      it was direct, and has half that load  hard: OVERLOADED           a_shelf_feels_no_more_than_a_load_that_is_let_go
    it closes fast, and will not bounce      hard: IMPACT               inelastic_things_do_not_bounce
      on a jointed body, from lower speeds   hard                       a_shelf_feels_no_more_than_a_load_that_is_let_go
    a hard contact                           its island is direct
      an impact that nothing hands on        soft (`transmits`)         what_is_pushed_does_not_outrun_its_pusher
      on a mechanism among like masses       soft                       none: levels take 14% longer without it
      on a mechanism that can break          direct                     bricks_at_rest_snap_no_strong_joint
      between parts that a motor drives      direct                     motors_do_not_drive_fingers_through_each_other
    an island of many contacts or loops      soft                       a_level_keeps_within_the_bounds
      with no loop, twice the contacts       direct                     a_tall_tower_bears_a_heavy_top
      with several bodies that slide         soft                       what_is_pushed_does_not_outrun_its_pusher
      or that lie on a belt                  soft                       a_queue_on_a_belt_keeps_still
      a settling mechanism's own do not      direct (`self_contacts`)   a_limp_creature_sleeps
"""

from __future__ import annotations

from physics.engine.constraints.block import Block
from physics.engine.constraints.bodies import SolverBodies
from physics.engine.constraints.colouring import dynamic_slot
from physics.engine.constraints.contact_batch import load_and_limit, max_sink
from physics.engine.contacts.recycling import travel_bound
from physics.engine.core.native import (
    Array,
    IntArray,
    Ints,
    Small,
    cclass,
    hot,
    kernel,
    more_ints,
    more_structs,
    struct,
)
from physics.engine.core.tuning import IMPACT_SPEED, MAX_DIRECT_PAIRS, SAME_FACE, SLEEP_SPEED, SPECULATIVE, TOUCH
from physics.engine.core.union_find import unite
from physics.engine.core.vec import dot, first_of, opposite, pack_two, second_of
from physics.engine.islands.mechanisms import Mechanism, Mechanisms, mechanism_of
from physics.engine.state.body import DYNAMIC, BodyState, in_one_mechanism, is_in_mechanism
from physics.engine.state.contact import ContactPair, in_order
from physics.engine.state.world import WorldState, slowest_bounce

CRUSHING = 8.0  # times the load that a contact bears, at which it has sunk by a tenth of the radius
HEAVY_MECHANISM = 10.0  # a ratio of masses; up to here the passes of one step stop both bodies
TRANSMITTING_COSINE = 0.3  # a contact that is more nearly square to an impact takes under a tenth of it
MAX_LOOPS = 4  # in an island; each makes rows that repeat others, whose states take many rounds to settle

# What a contact asks of the solver.
LIGHT = 0
IMPACT = 1
OVERLOADED = 2
CRUSHED = 3

HYSTERESIS = 2.0  # a contact stays direct until its load is this many times under the limit, or it would flicker
JOINTED_GAP_SHARE = 0.5  # of a gap; a motor can outrun the prediction, so closing this much of it counts as an impact


@struct
class IslandSize:
    contacts: Small
    links: Small  # contacts and joints between two dynamic bodies
    bodies: Small
    sliding_bodies: Small  # with no joint, and sliding on terrain or lying on a belt
    is_taken: bool  # it has a block already


@cclass
class Partition:
    world: WorldState
    bodies: SolverBodies
    mechanisms: Mechanisms
    blocks: list[Block]  # this step's
    islands: list[Block]  # the first `island_count` are in use, and the rest are spare
    island_count: int
    hard_pairs: list[ContactPair]  # those that iteration may fail
    hard_slots: IntArray  # of a body of each, so that a pair in a large pile need not be read again
    belt_pairs: list[ContactPair]
    # This step's contacts as integers, so that finding the islands reads no objects.
    edges: IntArray  # two slots, packed, with 0 for terrain
    edge_count: int
    # By slot.
    has_islands: bool  # whether they have been found in this step
    sizes: Array[IslandSize]  # the root of an island has the whole island's
    parents: IntArray  # the root of its island

    def __init__(self, world: WorldState, bodies: SolverBodies, mechanisms: Mechanisms) -> None:
        self.world = world
        self.mechanisms = mechanisms
        self.bodies = bodies
        self.blocks = []
        self.islands = []
        self.hard_pairs = []
        self.belt_pairs = []

    @hot
    def begin(self) -> None:
        self.edge_count = 0
        self.has_islands = False
        del self.hard_pairs[:]
        del self.belt_pairs[:]

    @hot
    def note(self, pair: ContactPair) -> None:
        """Record a solid pair, and classify its load."""
        self.edges = more_ints(self.edges, self.edge_count + 1)
        self.edges[self.edge_count] = pack_two(dynamic_slot(pair.body_a), dynamic_slot(pair.body_b))
        self.edge_count += 1
        if pair.belt and pair.terrain:
            self.belt_pairs.append(pair)
        pair.load_class = self.classify_load(pair)
        if pair.load_class != LIGHT:
            self.hard_slots = more_ints(self.hard_slots, len(self.hard_pairs) + 1)
            self.hard_slots[len(self.hard_pairs)] = max(dynamic_slot(pair.body_a), dynamic_slot(pair.body_b))
            self.hard_pairs.append(pair)

    @kernel
    def classify_load(self, pair: ContactPair) -> int:
        meter = self.bodies.meter
        dt = self.bodies.dt
        if pair.ignored_overlap > 0.0 and pair.separation + pair.ignored_overlap > SPECULATIVE * meter:
            return LIGHT  # they pass through each other

        load, bearable = load_and_limit(pair, self.bodies.base_rate, meter)
        if pair.was_direct:
            mean_load = pair.impulse() / dt * (pair.body_a.inverse_mass + pair.body_b.inverse_mass)
            load = HYSTERESIS * max(load, mean_load)
        if load > bearable:
            if pair.speed > IMPACT_SPEED * meter:  # the force is that of an impact, not a steady load
                return IMPACT
            return CRUSHED if load > CRUSHING * bearable else OVERLOADED

        if not pair.has_jointed_body():
            depth = impact_depth(pair, IMPACT_SPEED * meter * dt, 1.0)
        elif not pair.touching and pair.separation < TOUCH * meter:
            return IMPACT  # by a load that has just been put down
        elif -pair.separation - pair.ignored_overlap > max_sink(pair, meter):
            return OVERLOADED  # its joints have put more mass behind it than the passes know of
        else:
            # A motor can sustain even a small rebound.
            depth = impact_depth(pair, SLEEP_SPEED * meter * dt, JOINTED_GAP_SHARE)
        return IMPACT if depth > 0.0 and not self.will_bounce(pair, depth / dt) else LIGHT

    @kernel
    def will_bounce(self, pair: ContactPair, speed: float) -> bool:
        """Whether impacts.py is sure to take the pair: it closes twice as fast as its bodies' weights need."""
        if pair.restitution == 0.0:
            return False
        a, b = pair.body_a.acceleration, pair.body_b.acceleration
        load = max(abs(a[0]) + abs(a[1]), abs(b[0]) + abs(b[1]))
        return speed > 2.0 * slowest_bounce(load, pair.restitution, self.world)

    @hot
    def find_blocks(self) -> None:
        """List this step's blocks, and mark the pairs in them as `is_direct`."""
        del self.blocks[:]
        if len(self.hard_pairs) > 0:
            self.measure_islands()
        for i in range(len(self.hard_pairs)):
            size = self.sizes[self.parents[self.hard_slots[i]]]
            if not size.is_taken and fits_direct_solver(size) and needs_direct_solver(self.hard_pairs[i]):
                size.is_taken = True
                self.add_island(self.hard_pairs[i])
        for mechanism in self.mechanisms.awake:
            if len(mechanism.block.joints) > 0 and not mechanism.is_in_island:
                self.blocks.append(mechanism.block)
            mechanism.is_in_island = False
            mechanism.is_starting = False

    @hot
    def find_islands(self) -> Ints:
        """Give the root of each slot's island. They are found only in a step that needs them."""
        if self.has_islands:
            return self.parents
        self.has_islands = True
        slots = self.bodies.count
        parents = self.parents = more_ints(self.parents, slots)
        for slot in range(slots):
            parents[slot] = slot
        for mechanism in self.mechanisms.awake:
            root = slots
            for body in mechanism.members:
                root = min(root, body.slot)
            for body in mechanism.members:
                parents[body.slot] = root
        for i in range(self.edge_count):
            a, b = first_of(self.edges[i]), second_of(self.edges[i])
            if min(a, b) != 0:
                unite(parents, a, b)
        for slot in range(slots):
            parents[slot] = parents[parents[slot]]  # a parent comes before its children
        return parents

    @hot
    def measure_islands(self) -> None:
        """Add up the size of each island at its root."""
        slots = self.bodies.count
        parents = self.find_islands()
        sizes = self.sizes = more_structs(self.sizes, slots, IslandSize)
        slow = IMPACT_SPEED * self.bodies.meter
        for slot in range(slots):
            size = sizes[slot]
            size.contacts = size.links = size.sliding_bodies = 0
            size.bodies = 1
            size.is_taken = False
        for i in range(self.edge_count):
            a, b = first_of(self.edges[i]), second_of(self.edges[i])
            slot = max(a, b)
            sizes[slot].contacts += 1
            if min(a, b) != 0:
                sizes[slot].links += 1
            else:
                x, y, _ = self.bodies.velocity(slot)
                sizes[slot].sliding_bodies = 1 if x * x + y * y > slow * slow else 0
        for pair in self.belt_pairs:
            sizes[max(dynamic_slot(pair.body_a), dynamic_slot(pair.body_b))].sliding_bodies = 1
        for mechanism in self.mechanisms.awake:
            size = sizes[mechanism.members[0].slot]
            size.links += len(mechanism.members) - 1
            mechanism.survey(slow)
            if mechanism.is_settling:  # the states of these rows hardly change
                size.links -= self_contacts(mechanism)
            for body in mechanism.members:
                sizes[body.slot].sliding_bodies = 0
        for slot in range(1, slots):
            root = parents[slot]
            if root != slot:
                sizes[root].contacts += sizes[slot].contacts
                sizes[root].links += sizes[slot].links
                sizes[root].bodies += 1
                sizes[root].sliding_bodies += sizes[slot].sliding_bodies

    @hot
    def add_island(self, hard_pair: ContactPair) -> None:
        """Make a block of all that the pair's bodies touch or are joined to."""
        if self.island_count == len(self.islands):
            self.islands.append(Block())
        block = self.islands[self.island_count]
        self.island_count += 1
        block.add_member(hard_pair.body_a)
        block.add_member(hard_pair.body_b)
        for body in block.members:  # which grows as we go
            for joint in body.joints:
                block.add_member(joint.other_than(body))
            for proxy in body.proxies:
                for pair in proxy.pairs:
                    if pair.is_solid() and not pair.is_direct:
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

        # It is too dense a net after all.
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
def choose_direct_joints(mechanism: Mechanism, welds_only: bool) -> None:
    """Put a new mechanism's joints in its block, but for those that are left to iteration."""
    block = mechanism.block
    for joint in mechanism.joints:
        joint.is_direct = joint.holds_angle() or not welds_only
        if joint.is_direct:
            block.joints.append(joint)
    if len(block.joints) > 0 and not block.set_up():
        for joint in block.joints:
            joint.is_direct = False
        del block.joints[:]
    mechanism.is_grounded = False
    for joint in block.joints:
        mechanism.is_grounded |= joint.is_grounded()


@kernel
def fits_direct_solver(size: IslandSize) -> bool:
    """Whether an island's contacts are likely to settle within the fixed number of rounds."""
    if size.sliding_bodies > 1:
        return False  # the friction of each changes the loads of the other
    loops = size.links - size.bodies + 1
    if loops <= 0:
        return size.contacts <= 2 * MAX_DIRECT_PAIRS
    return size.contacts <= MAX_DIRECT_PAIRS and loops <= MAX_LOOPS


@kernel
def impact_depth(pair: ContactPair, least: float, share: float) -> float:
    """How far the predicted moves would close a point, if past the least and that share of its gap. Otherwise 0."""
    a, b = pair.body_a, pair.body_b
    if travel_bound(a.move, b.move, a.rotation_radius, b.rotation_radius) > least:
        for i in range(pair.count):
            closing = pair.closing_at(pair.point(i), pair.normal)
            if closing > max(least, share * pair.gap[i]):
                return closing
    return 0.0


@hot
def add_with_mechanism(block: Block, body: BodyState) -> None:
    if is_in_mechanism(body) and not block.has_member(body):
        mechanism = mechanism_of(body)
        mechanism.is_in_island = True
        for joint in mechanism.block.joints:
            block.joints.append(joint)
        for member in mechanism.members:
            block.add_member(member)
    block.add_member(body)


@hot
def needs_direct_solver(pair: ContactPair) -> bool:
    """Whether iteration would fail this hard pair."""
    a, b = pair.body_a, pair.body_b
    if not is_in_mechanism(a) and not is_in_mechanism(b):
        return pair.load_class >= OVERLOADED or transmits(pair, a) or transmits(pair, b)
    if in_one_mechanism(a, b) and mechanism_of(a).is_driven:
        return True  # what stands behind the two is the motor, and not their masses
    # Iteration is enough for a jointed body among others of like mass, unless it is crushed or coming to rest.
    if pair.load_class == CRUSHED or (pair.load_class == OVERLOADED and is_settling(a) and is_settling(b)):
        return True
    return max(heaviest_with(a), heaviest_with(b)) * max(a.inverse_mass, b.inverse_mass) > HEAVY_MECHANISM


@hot
def self_contacts(mechanism: Mechanism) -> int:
    """Count the contacts between the mechanism's own parts."""
    count: int = 0
    for body in mechanism.members:
        for proxy in body.proxies:
            for pair in proxy.pairs:
                if pair.is_solid() and pair.body_a is body and in_one_mechanism(body, pair.body_b):
                    count += 1
    return count


@hot
def is_settling(body: BodyState) -> bool:
    """Whether any mechanism that it is in is coming to rest. A soft contact could keep that trembling."""
    return not is_in_mechanism(body) or mechanism_of(body).is_settling


@hot
def heaviest_with(body: BodyState) -> float:
    """The greatest mass in its mechanism."""
    return mechanism_of(body).heaviest if is_in_mechanism(body) else body.mass


@hot
def transmits(struck: ContactPair, body: BodyState) -> bool:
    """Whether the impact drives the body into something else, or it lands flat on several pieces of terrain.

    Otherwise one pass solves it.
    """
    if body.kind != DYNAMIC:
        return False
    driven_along = struck.normal if body is struck.body_b else opposite(struck.normal)
    can_rock = struck.terrain and body.rotation_radius > 0.0 and body.inverse_inertia > 0.0
    for proxy in body.proxies:
        for pair in proxy.pairs:
            if pair.is_solid() and pair is not struck:
                cosine = dot(driven_along, pair.normal) * (1.0 if body is pair.body_a else -1.0)
                if cosine > TRANSMITTING_COSINE:
                    return True
                if can_rock and pair.terrain and pair.load_class != LIGHT and -cosine > SAME_FACE:
                    return True
    return False
