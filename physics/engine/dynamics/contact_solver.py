"""ContactSolver: shares the contacts out into batches by colour, and makes the soft step's passes over them."""

from __future__ import annotations

from physics.engine.collision.time_of_impact import NO_HIT
from physics.engine.dynamics.constraint_graph import OVERFLOW, ConstraintGraph
from physics.engine.dynamics.contact_batch import ContactBatch
from physics.engine.dynamics.lanes import gather, scatter
from physics.engine.dynamics.softness import softness
from physics.engine.dynamics.solver_bodies import SolverBodies
from physics.engine.native import (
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
from physics.engine.state.contact import ContactPair
from physics.engine.state.prefetch import bodies_of_pair
from physics.engine.tuning import (
    AHEAD,
    CACHED_BATCHES,
    COLOURS,
    CONTACT_DAMPING,
    CONTACT_STIFFNESS,
    LANES,
    MOST_SINK,
    MOST_SINK_SHARE,
    TAU,
    TERRAIN_STIFFNESS,
    TOUCH,
)
from physics.limits import SMALLEST

DIRECT = 2 * COLOURS + 1  # a last colour, which the passes leave out: its contacts are solved in blocks

MEASURE = 0
SOLVE = 1
RELAX = 2


@cclass
class ContactSolver:
    bodies: SolverBodies
    meter: float
    graph: ConstraintGraph
    batches: list[ContactBatch]  # this step's, in the order of solving
    pool: list[ContactBatch]  # in the order of opening, kept from step to step
    used: int
    assigned: int  # lanes
    room: IntArray  # by colour: the free lanes of its latest batch
    filling: IntArray  # by colour: its latest batch, or -1

    def __init__(self, bodies: SolverBodies, meter: float) -> None:
        self.bodies, self.meter, self.graph, self.batches, self.pool = bodies, meter, ConstraintGraph(), [], []
        self.room = more_ints(self.room, DIRECT + 1)
        self.filling = more_ints(self.filling, DIRECT + 1)

    @hot
    def prepare(self, pairs: list[ContactPair]) -> list[ContactPair]:
        """Give each solid pair a lane. Returns those that have restitution."""
        self.graph.clear(self.bodies.count)
        self.used = self.assigned = 0
        for colour in range(DIRECT + 1):
            self.filling[colour], self.room[colour] = -1, 0
        bouncy: list[ContactPair] = []
        for pair in prefetching(pairs, bodies_of_pair):
            if pair.is_solid():
                self.assign_lane(pair)
                if pair.restitution > 0.0:
                    bouncy.append(pair)

        del self.batches[:]
        for colour in range(DIRECT + 1):
            if self.filling[colour] >= 0:
                for i in range(self.filling[colour] + 1):
                    if self.pool[i].colour == colour and colour != DIRECT:
                        self.batches.append(self.pool[i])
                if self.pool[self.filling[colour]].count < LANES:
                    self.close_batch(self.pool[self.filling[colour]])
        return bouncy

    @hot
    def assign_lane(self, pair: ContactPair) -> None:
        colour: int = DIRECT
        if pair.is_direct:
            pair.was_direct, pair.is_direct = True, False
        else:
            colour = self.graph.take_colour(pair.body_a, pair.body_b)
            if pair.was_direct:
                shed_overload(pair, self.bodies.base_rate, self.meter)
                pair.was_direct = False
        if self.room[colour] == 0:
            self.open_batch(colour)
        pair.batch, pair.lane = self.filling[colour], LANES - self.room[colour]
        self.room[colour] -= 1
        pair.moment = NO_HIT
        batch = self.pool[pair.batch]
        batch.assign_lane(pair.lane, pair, self.bodies.h)
        batch.count = pair.lane + 1
        self.assigned += 1
        prefetch_part(self.pool, self.assigned // LANES + AHEAD // 2, self.assigned % LANES, LANES)
        if batch.count == LANES:
            self.close_batch(batch)

    @hot
    def open_batch(self, colour: int) -> None:
        if self.used == len(self.pool):
            self.pool.append(ContactBatch())
        self.filling[colour], self.pool[self.used].colour, self.pool[self.used].count = self.used, colour, 0
        self.used, self.room[colour] = self.used + 1, LANES

    @kernel
    def close_batch(self, batch: ContactBatch) -> None:
        bodies, colour = self.bodies, batch.colour
        batch.width = 1 if colour == OVERFLOW else batch.count
        stiffness = TERRAIN_STIFFNESS if colour > OVERFLOW else CONTACT_STIFFNESS
        batch.push_rate, batch.push_scale = softness(stiffness * bodies.base_rate, CONTACT_DAMPING, bodies.h)
        prepare_batch(batch, bodies.velocities, bodies.warm_start)

    @hot
    def solve(self, kind: int, tracking: bool) -> None:
        """With `tracking`, what the pass does is noted for the next substep's warm start."""
        if len(self.batches) > 0:
            if tracking:
                self.bodies.track_warm_start(-1.0)
            self.run(kind)
            if tracking:
                self.bodies.track_warm_start(1.0)

    @kernel
    def run(self, kind: int) -> None:
        run_pass(kind, self.batches, self.bodies.velocities, self.bodies.moves, self.bodies.rate, self.meter)


@kernel
def most_sink(pair: ContactPair, meter: float) -> float:
    return min(MOST_SINK * meter, MOST_SINK_SHARE * min(pair.body_a.inner_radius, pair.body_b.inner_radius))


@kernel
def load_share(pair: ContactPair, base_rate: float, meter: float) -> float:
    """The pair's load, as a share of what a soft contact bears: that which sinks it by MOST_SINK."""
    omega = TAU * (TERRAIN_STIFFNESS if pair.terrain else CONTACT_STIFFNESS) * base_rate
    a, b = pair.body_a, pair.body_b
    sink = (pair.normal_force[0] + pair.normal_force[1]) * (a.inverse_mass + b.inverse_mass)
    if sink == 0.0:
        return 0.0
    return sink / max(most_sink(pair, meter) * omega * omega, SMALLEST)


@kernel
def shed_overload(pair: ContactPair, base_rate: float, meter: float) -> None:
    """A contact that was solved directly may carry a blow, or a squeeze, that a soft one would turn into a kick."""
    share = 1.0 / max(load_share(pair, base_rate, meter), 1.0)
    for i in range(2):
        pair.normal_force[i], pair.tangent_force[i] = share * pair.normal_force[i], share * pair.tangent_force[i]


@vectorized
def prepare_batch(batch: ContactBatch, velocities: Floats, warm_start: Floats) -> None:
    """Work out the effective masses, and add what the last step's impulses would do to `warm_start`."""
    a: Side = new_side()
    b: Side = new_side()
    gather(a, velocities, batch.slots_a, 0, batch.count)
    gather(b, velocities, batch.slots_b, 0, batch.count)
    batch.prepare(a, b, 0, batch.count)
    first: int = 0
    while first < batch.count and batch.colour != DIRECT:
        end = first + batch.width
        gather(a, warm_start, batch.slots_a, first, end)
        gather(b, warm_start, batch.slots_b, first, end)
        batch.warm_start(a, b, first, end)
        scatter(a, warm_start, batch.slots_a, first, end)
        scatter(b, warm_start, batch.slots_b, first, end)
        first = end


@vectorized
def run_pass(
    kind: int, batches: list[ContactBatch], velocities: Floats, moves: Floats, rate: float, meter: float
) -> None:
    """One pass over all contacts: gather their bodies' numbers, work on the lanes, and put the velocities back."""
    a: Side = new_side()
    b: Side = new_side()
    for i in range(len(batches)):
        batch = batches[i]
        upcoming = i + 1 if len(batches) > CACHED_BATCHES and batch.width > 1 else 0
        first: int = 0
        while first < batch.count:
            end = first + batch.width
            if kind != SOLVE:
                gather(a, moves, batch.slots_a, first, end)
                gather(b, moves, batch.slots_b, first, end)
                batch.measure_gaps(a, b, first, end)
            prefetch_part(batches, upcoming, 0, 4)
            gather(a, velocities, batch.slots_a, first, end)
            prefetch_part(batches, upcoming, 1, 4)
            gather(b, velocities, batch.slots_b, first, end)
            prefetch_part(batches, upcoming, 2, 4)
            if kind == SOLVE:
                batch.solve(a, b, first, end, rate, meter)
            elif kind == RELAX:
                batch.relax(a, b, first, end, rate, TOUCH * meter)
            scatter(a, velocities, batch.slots_a, first, end)
            scatter(b, velocities, batch.slots_b, first, end)
            first = end
        if kind == RELAX:
            batch.accumulate()
