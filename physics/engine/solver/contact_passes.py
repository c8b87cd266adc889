"""ContactPasses: shares the contacts out into batches by colour, and makes the soft step's passes over them."""

from __future__ import annotations

from physics.engine.collision.time_of_impact import NO_HIT
from physics.engine.constraints.bodies import SolverBodies
from physics.engine.constraints.colouring import OVERFLOW, ConstraintGraph
from physics.engine.constraints.contact_batch import ContactBatch, most_sink
from physics.engine.constraints.lanes import gather, scatter
from physics.engine.constraints.softness import softness
from physics.engine.core.native import (
    XY,
    Floats,
    IntArray,
    Side,
    cclass,
    hot,
    kernel,
    more_ints,
    new_side,
    prefetch_part,
    prefetching,
    vectorized,
)
from physics.engine.core.tuning import (
    AHEAD,
    CACHED_BATCHES,
    COLOURS,
    CONTACT_DAMPING,
    CONTACT_STIFFNESS,
    LANES,
    TAU,
    TERRAIN_STIFFNESS,
    TOUCH,
    VECTOR,
)
from physics.engine.core.vec import pack_two
from physics.engine.state.contact import ContactPair, bodies_of_pair
from physics.values.limits import SMALLEST

DIRECT = 2 * COLOURS + 1  # a last colour, which the passes leave out: its contacts are solved in blocks

MEASURE = 0
SOLVE = 1
RELAX = 2


@cclass
class ContactPasses:
    bodies: SolverBodies
    meter: float
    graph: ConstraintGraph
    batches: list[ContactBatch]  # this step's, in the order of solving
    pool: list[ContactBatch]  # in the order of opening, kept from step to step
    bouncy: list[ContactPair]  # this step's pairs that have restitution,
    bouncy_lanes: IntArray  # and the batch and lane of each, packed
    used: int
    assigned: int  # lanes
    filling: IntArray  # by colour: its latest batch, or -1

    def __init__(self, bodies: SolverBodies, meter: float) -> None:
        self.bodies, self.meter, self.graph, self.batches, self.pool = bodies, meter, ConstraintGraph(), [], []
        self.bouncy = []
        self.filling = more_ints(self.filling, DIRECT + 1)

    @hot
    def prepare(self, pairs: list[ContactPair]) -> None:
        """Give each solid pair a lane."""
        self.graph.clear(self.bodies.count)
        self.used = self.assigned = 0
        for colour in range(DIRECT + 1):
            self.filling[colour] = -1
        del self.bouncy[:]
        self.bouncy_lanes = more_ints(self.bouncy_lanes, len(pairs))
        for pair in prefetching(pairs, bodies_of_pair):
            if pair.is_solid():
                self.assign_lane(pair)
                if pair.restitution > 0.0:
                    self.bouncy_lanes[len(self.bouncy)] = pack_two(pair.batch, pair.lane)
                    self.bouncy.append(pair)

        del self.batches[:]
        for colour in range(DIRECT + 1):
            if self.filling[colour] >= 0:
                for i in range(self.filling[colour] + 1):
                    if self.pool[i].colour == colour and colour != DIRECT:
                        self.batches.append(self.pool[i])
                if self.pool[self.filling[colour]].count < LANES:
                    self.close_batch(self.pool[self.filling[colour]])

    @hot
    def assign_lane(self, pair: ContactPair) -> None:
        colour: int = DIRECT
        if pair.is_direct:
            pair.was_direct, pair.is_direct = True, False
        else:
            colour = self.graph.take_colour(pair.body_a, pair.body_b)
            if pair.was_direct:
                limit_warm_start(pair, self.bodies.base_rate, self.meter)
                pair.was_direct = False
        if self.filling[colour] < 0 or self.pool[self.filling[colour]].count == LANES:
            self.open_batch(colour)
        batch = self.pool[self.filling[colour]]
        pair.batch, pair.lane, pair.moment = self.filling[colour], batch.count, NO_HIT
        batch.assign_lane(pair.lane, pair, self.bodies)
        if colour != DIRECT:  # in the order of the pairs: that in which batches fill up depends on far bodies
            batch.warm_start(pair.lane, self.bodies.warm_start)
        batch.count, batch.has_seconds = pair.lane + 1, batch.has_seconds | (pair.count == 2)
        self.assigned += 1
        if len(self.pool) > CACHED_BATCHES:
            prefetch_part(self.pool, self.assigned // LANES + AHEAD // 2, self.assigned % LANES, LANES)
        if batch.count == LANES:
            self.close_batch(batch)

    @hot
    def open_batch(self, colour: int) -> None:
        if self.used == len(self.pool):
            self.pool.append(ContactBatch())
        batch = self.pool[self.used]
        batch.colour, batch.count, batch.has_seconds = colour, 0, False
        self.filling[colour], self.used = self.used, self.used + 1

    @kernel
    def close_batch(self, batch: ContactBatch) -> None:
        bodies, colour = self.bodies, batch.colour
        batch.vectors = (batch.count + VECTOR - 1) // VECTOR
        for k in range(batch.count, VECTOR * batch.vectors):
            batch.blank_lane(k)
        stiffness = TERRAIN_STIFFNESS if colour > OVERFLOW else CONTACT_STIFFNESS
        batch.push_rate, batch.push_scale = softness(stiffness * bodies.base_rate, CONTACT_DAMPING, bodies.h)
        prepare_batch(batch, bodies.velocities)

    @hot
    def solve(self, kind: int, tracking: bool) -> None:
        """With `tracking`, what the pass does is noted for the next substep's warm start."""
        if tracking:
            self.bodies.track_warm_start(-1.0)
        self.run(kind)
        if tracking:
            self.bodies.track_warm_start(1.0)

    @kernel
    def run(self, kind: int) -> None:
        run_pass(kind, self.batches, self.bodies.velocities, self.bodies.moves, self.bodies.rate, self.meter)


@kernel
def load_and_limit(pair: ContactPair, base_rate: float, meter: float) -> XY:
    """The pair's load, and what a soft contact bears: that which sinks it by MOST_SINK. Both are accelerations."""
    omega = TAU * (TERRAIN_STIFFNESS if pair.terrain else CONTACT_STIFFNESS) * base_rate
    a, b = pair.body_a, pair.body_b
    load = (pair.normal_force[0] + pair.normal_force[1]) * (a.inverse_mass + b.inverse_mass)
    return load, max(most_sink(pair, meter) * omega * omega, SMALLEST)


@kernel
def limit_warm_start(pair: ContactPair, base_rate: float, meter: float) -> None:
    """A contact that was solved directly may carry an impact, or a squeeze, that a soft one would turn into a kick."""
    load, bearable = load_and_limit(pair, base_rate, meter)
    share = bearable / max(load, bearable)
    for i in range(2):
        pair.normal_force[i], pair.tangent_force[i] = share * pair.normal_force[i], share * pair.tangent_force[i]


@vectorized
def prepare_batch(batch: ContactBatch, velocities: Floats) -> None:
    a: Side = new_side()
    b: Side = new_side()
    lanes = VECTOR * batch.vectors
    gather(a, velocities, batch.slots_a, 0, lanes)
    gather(b, velocities, batch.slots_b, 0, lanes)
    batch.prepare(a, b, 0, lanes)


@vectorized
def run_pass(
    kind: int, batches: list[ContactBatch], velocities: Floats, moves: Floats, rate: float, meter: float
) -> None:
    """One pass over all contacts: gather their bodies' numbers, work on the lanes, and put the velocities back."""
    a: Side = new_side()
    b: Side = new_side()
    for i in range(len(batches)):
        batch = batches[i]
        if len(batches) > CACHED_BATCHES:
            prefetch_part(batches, i + 1, 0, 2)
        if batch.colour == OVERFLOW:
            for k in range(batch.count):
                run_lanes(kind, batch, k, k + 1, True, a, b, velocities, moves, rate, meter)
        elif batch.has_seconds:
            run_lanes(kind, batch, 0, VECTOR * batch.vectors, True, a, b, velocities, moves, rate, meter)
        else:
            run_lanes(kind, batch, 0, VECTOR * batch.vectors, False, a, b, velocities, moves, rate, meter)
        if kind == RELAX:
            batch.accumulate()


@kernel
def run_lanes(
    kind: int,
    batch: ContactBatch,
    first: int,
    end: int,
    both: bool,
    a: Floats,
    b: Floats,
    velocities: Floats,
    moves: Floats,
    rate: float,
    meter: float,
) -> None:
    if kind != SOLVE:
        gather(a, moves, batch.slots_a, first, end)
        gather(b, moves, batch.slots_b, first, end)
        batch.measure_gaps(a, b, first, end, both)
    if kind != MEASURE:
        gather(a, velocities, batch.slots_a, first, end)
        gather(b, velocities, batch.slots_b, first, end)
        if kind == SOLVE:
            batch.solve(a, b, first, end, rate, meter, both)
        else:
            batch.relax(a, b, first, end, rate, TOUCH * meter, both)
        batch.solve_friction(a, b, first, end)
        scatter(a, velocities, batch.slots_a, first, end)
        scatter(b, velocities, batch.slots_b, first, end)
