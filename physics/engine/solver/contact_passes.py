"""ContactPasses: shares the contacts out into batches by colour, and makes the soft step's passes over them."""

from __future__ import annotations

from physics.engine.collision.time_of_impact import NO_HIT
from physics.engine.constraints.bodies import SolverBodies
from physics.engine.constraints.colouring import OVERFLOW, ConstraintGraph
from physics.engine.constraints.contact_batch import ContactBatch, load_and_limit
from physics.engine.constraints.lanes import gather, scatter
from physics.engine.constraints.softness import softness
from physics.engine.core.native import (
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
from physics.engine.core.tuning import AHEAD, COLOURS, CONTACT_STIFFNESS, LANES, TERRAIN_STIFFNESS, TOUCH, VECTOR
from physics.engine.core.vec import pack_two
from physics.engine.state.body import DYNAMIC, KINEMATIC, terrain_velocity
from physics.engine.state.contact import ContactPair, bodies_of_pair

CONTACT_DAMPING = 8.0  # damping ratio; high, so that overlap is undone without a bounce
CACHED_BATCHES = 16  # about as many as stay in the processor's cache from one pass to the next
DIRECT = 2 * COLOURS + 1  # a last colour, which the passes leave out: its contacts are solved in blocks

# The kinds of pass.
MEASURE_PASS = 0  # find the gaps
SOLVE_PASS = 1  # solve, with a bias that pushes overlap out
RELAX_PASS = 2  # find the gaps, and solve with no such bias


@cclass
class ContactPasses:
    bodies: SolverBodies
    meter: float
    graph: ConstraintGraph
    batches: list[ContactBatch]  # this step's, in the order of solving
    pool: list[ContactBatch]  # in the order of opening, kept from step to step
    bouncy: list[ContactPair]  # this step's pairs that have restitution
    bouncy_lanes: IntArray  # the batch and lane of each bouncy pair, packed
    driven: list[ContactPair]  # this step's soft pairs with a kinematic body or a moving surface
    used: int  # batches of the pool, in this step
    assigned: int  # lanes, in this step
    filling: IntArray  # by colour: its latest batch, or -1

    def __init__(self, bodies: SolverBodies, meter: float) -> None:
        self.bodies = bodies
        self.meter = meter
        self.graph = ConstraintGraph()
        self.batches = []
        self.pool = []
        self.bouncy = []
        self.driven = []
        self.filling = more_ints(self.filling, DIRECT + 1)

    @hot
    def prepare(self, pairs: list[ContactPair]) -> None:
        """Give each solid pair a lane."""
        self.graph.clear(self.bodies.count)
        self.used = self.assigned = 0
        for colour in range(DIRECT + 1):
            self.filling[colour] = -1
        del self.bouncy[:]
        del self.driven[:]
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
        warm_start_contacts(self.batches, self.bodies.warm_start)

    @hot
    def assign_lane(self, pair: ContactPair) -> None:
        colour: int = DIRECT
        if pair.is_direct:
            pair.was_direct = True
            pair.is_direct = False
            pair.drop_lifts()
        else:
            colour = self.graph.take_colour(pair.body_a, pair.body_b)
            if pair.was_direct:
                limit_warm_start(pair, self.bodies.base_rate, self.meter)
                pair.was_direct = False
        if self.filling[colour] < 0 or self.pool[self.filling[colour]].count == LANES:
            self.open_batch(colour)
        batch = self.pool[self.filling[colour]]
        pair.batch = self.filling[colour]
        pair.lane = batch.count
        pair.moment = NO_HIT
        batch.assign_lane(pair.lane, pair, self.bodies)
        is_driven = pair.belt or (pair.terrain and (pair.body_a.kind == KINEMATIC or pair.body_b.kind == KINEMATIC))
        if is_driven and colour != DIRECT:
            self.driven.append(pair)
        batch.count = pair.lane + 1
        batch.has_seconds = batch.has_seconds | (pair.count == 2)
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
        batch.colour = colour
        batch.count = 0
        batch.has_seconds = False
        self.filling[colour] = self.used
        self.used = self.used + 1

    @kernel
    def close_batch(self, batch: ContactBatch) -> None:
        bodies = self.bodies
        colour = batch.colour
        batch.vectors = (batch.count + VECTOR - 1) // VECTOR
        for k in range(batch.count, VECTOR * batch.vectors):
            batch.blank_lane(k)
        stiffness = TERRAIN_STIFFNESS if colour > OVERFLOW else CONTACT_STIFFNESS
        batch.push_rate, batch.push_scale = softness(stiffness * bodies.base_rate, CONTACT_DAMPING, bodies.h)
        prepare_batch(batch, bodies.velocities)

    @hot
    def run_pass(self, kind: int, feeds_warm_start: bool) -> None:
        """Make one pass over the contacts. What it does may be noted for the next substep's warm start."""
        bodies = self.bodies
        if feeds_warm_start:
            bodies.track_warm_start(-1.0)
        run_contact_pass(kind, self.batches, bodies.velocities, bodies.moves, bodies.rate, self.meter)
        if feeds_warm_start:
            bodies.track_warm_start(1.0)

    @hot
    def take_off_terrain_work(self, energies: Floats, is_solving: bool) -> None:
        """Subtract from each slot's energy the work that moving terrain has done on it in this step.

        While a substep is being solved, its impulses are not in the totals yet.
        """
        pending = 1.0 if is_solving else 0.0
        for pair in self.driven:
            batch = self.pool[pair.batch]
            k = pair.lane
            a, b = terrain_velocity(pair.body_a), terrain_velocity(pair.body_b)
            opening = batch.along_normal(k, a, b)
            work = -(batch.total1[k] + pending * batch.impulse1[k]) * opening[0]
            work -= (batch.total2[k] + pending * batch.impulse2[k]) * opening[1]
            work -= (batch.friction_total[k] + pending * batch.friction_impulse[k]) * batch.slip(k, a, b)
            energies[pair.body_a.slot if pair.body_a.kind == DYNAMIC else pair.body_b.slot] -= max(work, 0.0)

    @hot
    def take_off_spring_work(self, energies: Floats, dt: float) -> None:
        """Subtract from each slot's energy what soft contacts have given back in this step, by becoming less sunk."""
        for batch in self.batches:
            for k in range(batch.count):
                work = batch.total1[k] * max(min(batch.gap1[k], 0.0) - batch.start_gap1[k], 0.0)
                work += batch.total2[k] * max(min(batch.gap2[k], 0.0) - batch.start_gap2[k], 0.0)
                energies[batch.slots_a[k] if batch.inverse_mass_a[k] > 0.0 else batch.slots_b[k]] -= work / dt

    @hot
    def scale_impulses(self, shares: Floats, whole_step: bool) -> None:
        """Scale each soft contact's impulses by the lesser share of its two slots."""
        for batch in self.batches:
            for k in range(batch.count):
                share = min(shares[batch.slots_a[k]], shares[batch.slots_b[k]])
                batch.impulse1[k] *= share
                batch.impulse2[k] *= share
                batch.friction_impulse[k] *= share
                if whole_step:
                    batch.total1[k] *= share
                    batch.total2[k] *= share
                    batch.friction_total[k] *= share


@kernel
def limit_warm_start(pair: ContactPair, base_rate: float, meter: float) -> None:
    """Scale a formerly direct contact's forces down to what a soft one bears. An impact's would be a kick.

    The test what_is_pushed_does_not_outrun_its_pusher needs it.
    """
    load, bearable = load_and_limit(pair, base_rate, meter)
    pair.scale_forces(bearable / max(load, bearable))


@vectorized
def prepare_batch(batch: ContactBatch, velocities: Floats) -> None:
    a: Side = new_side()
    b: Side = new_side()
    lanes = VECTOR * batch.vectors
    gather(a, velocities, batch.slots_a, 0, lanes)
    gather(b, velocities, batch.slots_b, 0, lanes)
    batch.prepare(a, b, 0, lanes)


@vectorized
def warm_start_contacts(batches: list[ContactBatch], changes: Floats) -> None:
    a: Side = new_side()
    b: Side = new_side()
    for batch in batches:
        width = 1 if batch.colour == OVERFLOW else VECTOR * batch.vectors
        first: int = 0
        while first < batch.count:
            end = first + width
            gather(a, changes, batch.slots_a, first, end)
            gather(b, changes, batch.slots_b, first, end)
            batch.warm_start(a, b, first, end)
            scatter(a, changes, batch.slots_a, first, end)
            scatter(b, changes, batch.slots_b, first, end)
            first = end


@vectorized
def run_contact_pass(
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
                run_lanes(
                    kind,
                    batch,
                    k,
                    k + 1,
                    has_seconds=True,
                    a=a,
                    b=b,
                    velocities=velocities,
                    moves=moves,
                    rate=rate,
                    meter=meter,
                )
        elif batch.has_seconds:
            run_lanes(
                kind,
                batch,
                0,
                VECTOR * batch.vectors,
                has_seconds=True,
                a=a,
                b=b,
                velocities=velocities,
                moves=moves,
                rate=rate,
                meter=meter,
            )
        else:
            run_lanes(
                kind,
                batch,
                0,
                VECTOR * batch.vectors,
                has_seconds=False,
                a=a,
                b=b,
                velocities=velocities,
                moves=moves,
                rate=rate,
                meter=meter,
            )
        if kind == RELAX_PASS:
            batch.accumulate()


@kernel
def run_lanes(
    kind: int,
    batch: ContactBatch,
    first: int,
    end: int,
    has_seconds: bool,
    a: Floats,
    b: Floats,
    velocities: Floats,
    moves: Floats,
    rate: float,
    meter: float,
) -> None:
    if kind != SOLVE_PASS:
        gather(a, moves, batch.slots_a, first, end)
        gather(b, moves, batch.slots_b, first, end)
        batch.measure_gaps(a, b, first, end, has_seconds)
    if kind != MEASURE_PASS:
        gather(a, velocities, batch.slots_a, first, end)
        gather(b, velocities, batch.slots_b, first, end)
        if kind == SOLVE_PASS:
            batch.solve(a, b, first, end, rate, meter, has_seconds)
        else:
            batch.relax(a, b, first, end, rate, TOUCH * meter, has_seconds)
        batch.solve_friction(a, b, first, end)
        scatter(a, velocities, batch.slots_a, first, end)
        scatter(b, velocities, batch.slots_b, first, end)
