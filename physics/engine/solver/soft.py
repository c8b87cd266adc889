"""SoftPipeline, the step of SoftSolver: speculative contacts, and small substeps with one pass each (Catto 2024)."""

from __future__ import annotations

from physics.engine.collision.aabb import overlaps
from physics.engine.collision.manifold import ContactManifold
from physics.engine.collision.narrow_phase import find_manifold
from physics.engine.collision.time_of_impact import relative_travel
from physics.engine.constraints.contact_rows import store_contacts
from physics.engine.constraints.softness import softness
from physics.engine.contacts.events import has_changed
from physics.engine.contacts.ghosts import is_graze, remove_ghost, stays_on_face
from physics.engine.contacts.one_way import filter_one_way
from physics.engine.contacts.recycling import recycle, travel_bound
from physics.engine.core.native import cclass, hot, kernel, prefetching
from physics.engine.core.tuning import SINK, SPECULATIVE, TOUCH
from physics.engine.core.vec import clamp, scaled3
from physics.engine.islands.drives import predict_drive
from physics.engine.islands.mechanisms import Mechanism
from physics.engine.islands.partition import Partition
from physics.engine.islands.sleep import Islands
from physics.engine.solver.contact_passes import RELAX_PASS, SOLVE_PASS, ContactPasses
from physics.engine.solver.continuous import Continuous
from physics.engine.solver.curves import Curves
from physics.engine.solver.energy_guard import EnergyGuard
from physics.engine.solver.forces import make_up_for_lag
from physics.engine.solver.impacts import Impacts
from physics.engine.solver.overlap import Depenetration
from physics.engine.solver.pipeline import Pipeline, within_limits
from physics.engine.solver.sinking import update_lifts
from physics.engine.state.body import DYNAMIC, BodyState, outline_of_body, proxy_of_body
from physics.engine.state.contact import ContactPair, in_order
from physics.engine.state.joint import JointState
from physics.engine.state.world import WorldState

RECYCLE = 0.005  # m; a pair of polygons keeps its points until it has moved this far
RECYCLE_SHARE = 0.05  # the share of the smaller inner radius that stands in for RECYCLE on thin shapes
SLOW_SHARE = 0.16  # of the smaller inner radius; a pair that moves less turns its normal by under 10° on the way
BOUNCY_SLOW_SHARE = 0.01  # the share for a bouncy pair, whose normal then turns by about half a degree
STANDARD_RATE = 60.0  # steps a second, for which the substeps are counted
MAX_STANDARD_STEPS = 4.0  # a step takes more substeps up to this length; a longer one gets softer instead
JOINT_STIFFNESS = 0.3  # Hz for each substep in a second; stiffer joints make a chain with a heavy end jitter
JOINT_DAMPING = 2.0  # damping ratio
MAX_TURN = 0.785  # rad in a substep, for all but round bodies: contacts are linear in the turn
SPARE_SUBSTEP = 0.05  # of a substep; a step that is longer by no more than this is not worth another


@cclass
class SoftPipeline(Pipeline):
    substeps: int  # in this step
    contact_passes: ContactPasses
    partition: Partition
    curves: Curves
    impacts: Impacts
    depenetration: Depenetration
    continuous: Continuous
    guard: EnergyGuard
    unsure: list[ContactPair]  # solid pairs that may yet lose their points, or whose bodies have yet to wake

    def __init__(self, world: WorldState, islands: Islands) -> None:
        self.set_up(world, islands)
        self.contact_passes = ContactPasses(self.bodies, self.world.meter)
        self.partition = Partition(world, self.bodies, self.mechanisms)
        self.impacts = Impacts(world, self.contact_passes, self.paths)
        self.continuous = Continuous(self.contacts, self.bodies.work)
        self.depenetration = Depenetration(self.bodies)
        self.unsure = []
        self.curves = Curves(self.bodies)
        self.guard = EnergyGuard(self.partition, self.contact_passes, self.joints, self.resistance)

    @hot
    def predict(self, dt: float, force_share: float) -> None:
        self.dt = dt
        self.force_share = force_share
        self.islands.wake_joined()
        # Stiffness is that of a standard step, so that what rests does not feel a change of step. A longer step takes
        # more substeps to bear it.
        asked: int = self.world.solver.substeps
        needed = asked * clamp(dt * STANDARD_RATE, 1.0, MAX_STANDARD_STEPS)
        self.substeps = int(needed + (1.0 - SPARE_SUBSTEP))
        self.bodies.begin(dt, self.substeps, asked * STANDARD_RATE, MAX_TURN, self.world.meter)
        # Under n substeps a steady acceleration a adds a dt² (n + 1) / 2n to a move.
        self.load_bodies(dt * (self.substeps + 1) / (2.0 * self.substeps), dt)
        if len(self.islands.drives.started) > 0:
            self.predict_drives(self.islands.drives.started)

    @hot
    def predict_drives(self, joints: list[JointState]) -> None:
        """Add what these joints' motors will do to the predicted moves, once for each of their mechanisms."""
        self.update_mechanisms()
        for joint in joints:
            if joint.mechanism is not None and joint.is_direct:
                mechanism: Mechanism = joint.mechanism
                mechanism.is_starting = True
        for mechanism in self.mechanisms.awake:
            if mechanism.is_starting:
                predict_drive(mechanism.block, self.bodies)
                for body in mechanism.members:
                    if not within_limits(body.move):
                        body.move = (0.0, 0.0, 0.0)  # the solver will report it
                    self.contacts.sweep_aabbs(body)
        del joints[:]

    @hot
    def collide(self) -> None:
        self.partition.begin()
        del self.unsure[:]
        self.continuous.begin()
        self.curves.begin()
        self.update_contacts()
        filter_one_way(self.one_way_pairs, self.world.meter, 0.0)
        self.continuous.drop_blocked_pairs(self.bodies.count)
        for pair in prefetching(self.unsure):
            if pair.is_solid():
                self.note_load(pair)

    @hot
    def solve(self) -> None:
        bodies = self.bodies
        contacts = self.contact_passes
        joints = self.joints
        self.update_mechanisms()
        self.partition.find_blocks()
        self.paths.begin(bodies.count, is_wanted=self.contacts.has_sensors)
        self.depenetration.find_ignored_overlaps()
        self.curves.find_curves()
        contacts.prepare(self.contacts.active)
        joints.prepare(softness(JOINT_STIFFNESS * bodies.base_rate, JOINT_DAMPING, bodies.h))
        self.resistance.prepare(self.contacts)
        for block in self.partition.blocks:
            block.prepare(bodies, contacts.pool)

        for substep in range(self.substeps):
            self.impacts.solve(contacts.bouncy, substep)
            if len(self.resistance.rolling) > 0:
                self.update_rolling_loads(is_first_substep=substep == 0)
            self.substep(self.substeps - 1 - substep)
        for block in self.partition.blocks:
            block.project()
        self.guard.check_step()
        if self.world.has_forces:
            make_up_for_lag(self.islands.awake, self.bodies, self.world.time, self.force_share)
        if self.depenetration.has_pushes:
            self.depenetration.solve(self.contacts.active, contacts.pool)
            for block in self.partition.blocks:
                block.follow_pushes()

        self.check_limits()
        joints.finish()
        for block in self.partition.blocks:
            block.finish(contacts.pool)
        self.partition.end()
        self.store_results()
        if self.contacts.has_sensors:
            self.note_sudden_stops()

    @hot
    def note_sudden_stops(self) -> None:
        """Bend the path of each fast body that has met something and not bounced."""
        for pair in in_order(self.continuous.fast_pairs):  # as they were found depends on history
            if pair.is_solid() and pair.restitution == 0.0 and pair.impulse() > 0.0:
                self.paths.add_bend(pair.body_a, pair.toi, scaled3(pair.body_a.move, pair.toi))
                self.paths.add_bend(pair.body_b, pair.toi, scaled3(pair.body_b.move, pair.toi))

    @hot
    def update_rolling_loads(self, is_first_substep: bool) -> None:
        for block in self.partition.blocks:
            store_contacts(block, self.contact_passes.pool, is_impact=False)
        self.resistance.update_loads(self.contact_passes.pool, is_first_substep)

    @hot
    def substep(self, substeps_left: int) -> None:
        """Take one small step. It is Box2D 3's, with the blocks added."""
        # Integrate velocities, and start from the last substep's impulses, which are nearly right already.
        self.bodies.integrate_velocities()
        self.resistance.warm_start()
        self.joints.warm_start()

        # Solve, with a bias that pushes errors of position out. The rigid blocks come last.
        self.resistance.solve()
        self.joints.solve()
        self.contact_passes.run_pass(SOLVE_PASS, feeds_warm_start=substeps_left > 0)
        for block in self.partition.blocks:
            block.solve(substeps_left)
        self.curves.solve(self.contact_passes.pool)

        # Keep of that only what adds no energy, and move.
        self.joints.let_yield()
        self.joints.credit_work()
        self.guard.check_substep()
        for block in self.partition.blocks:
            block.follow_move()
        self.bodies.integrate_positions()

        # Relax: solve again without the bias, so that undoing an error leaves no speed behind.
        self.resistance.solve()
        self.joints.relax()
        self.contact_passes.run_pass(RELAX_PASS, feeds_warm_start=substeps_left > 0)

    @hot
    def store_results(self) -> None:
        del self.changed_pairs[:]
        pool = self.contact_passes.pool
        bodies = self.bodies
        threshold = self.world.hit_threshold
        for pair in prefetching(self.contacts.active):
            if pair.is_solid():
                batch = pool[pair.batch]
                lane = pair.lane
                batch.store_results(lane, pair, bodies, threshold)
                if self.continuous.has_penetrated(pair, min(batch.start_gap1[lane], batch.start_gap2[lane])):
                    self.continuous.sweep_later(pair.body_a)
                    self.continuous.sweep_later(pair.body_b)
            if has_changed(pair) or pair.compound:  # a shape's proxies are reported together
                self.changed_pairs.append(pair)

    @hot
    def move(self) -> None:
        self.bodies.find_rotations()
        for body in prefetching(self.islands.awake, proxy_of_body, outline_of_body):
            strayed = self.move_body(body)
            if body.is_pushed or body.pushed_for > 0.0:
                body.pushed_for = body.pushed_for + self.dt if body.is_pushed else 0.0
                body.is_pushed = False
                body.stop_recycling()  # the solver's gaps are for the move as it was
            if strayed > SINK * body.inner_radius:
                self.continuous.note_stray(body, strayed)
        self.continuous.solve()

    @hot
    def find_points(self, pair: ContactPair) -> None:
        if not pair.sensor and not (pair.count > 0 and recycle(pair, self.world.meter)):
            sink = self.depenetration.sink_of(pair)
            if not overlaps(pair.a.swept_aabb, pair.b.swept_aabb):
                pair.count = 0
            else:
                self.find_speculative_points(pair, self.manifold, self.world.meter)
            self.depenetration.note(pair, sink)
        if pair.is_solid():
            if pair.one_way or pair.toi > 0.0 or is_asleep(pair.body_a) or is_asleep(pair.body_b):
                self.unsure.append(pair)
            else:
                self.note_load(pair)
        self.note_points(pair)

    @kernel
    def note_load(self, pair: ContactPair) -> None:
        self.partition.note(pair)
        update_lifts(pair, self.bodies)

    @kernel
    def is_fast(self, pair: ContactPair) -> bool:
        """Whether it needs a time of impact. A bounce needs its exact normal, so its threshold is lower."""
        a = pair.a
        b = pair.b
        share = BOUNCY_SLOW_SHARE if pair.restitution > 0.0 else SLOW_SHARE
        slow = min(SPECULATIVE * self.world.meter, share * pair.least_inner_radius())
        return travel_bound(pair.body_a.move, pair.body_b.move, a.rotation_radius, b.rotation_radius) > slow

    @hot
    def find_speculative_points(self, pair: ContactPair, manifold: ContactManifold, meter: float) -> None:
        """Find the points of a pair that may touch in this step. The solver lets it close that far and no further."""
        a, b = pair.a, pair.b
        pair.toi = pair.recycle_budget = 0.0
        is_fast = self.is_fast(pair)
        travel = relative_travel(a, b) if is_fast else 0.0
        margin = SPECULATIVE * meter + travel
        is_known: bool = pair.terrain and pair.count > 0 and stays_on_face(pair, manifold, margin, meter)
        if not is_known:
            find_manifold(manifold, a, b, margin, TOUCH * meter)
        if is_fast:
            self.continuous.predict_meeting(pair, manifold, travel)
        elif manifold.count == 2 and (pair.restitution == 0.0 or a.radius + b.radius == 0.0):  # one point may rock
            pair.recycle_budget = min(RECYCLE * meter, RECYCLE_SHARE * pair.least_inner_radius())
        if manifold.count > 0 and has_parts(pair) and (pair.toi > 0.0 or not is_known):
            remove_ghost(pair, manifold, self.contacts)
        if manifold.count > 0 and not is_graze(pair, manifold.normal, self.dt, meter):
            pair.adopt(manifold)
            if pair.terrain:
                self.curves.note(pair)
        else:
            pair.count = 0


@kernel
def has_parts(pair: ContactPair) -> bool:
    """Whether either side may be a part of a larger solid."""
    return pair.terrain or pair.body_a.only_proxy is None or pair.body_b.only_proxy is None


@kernel
def is_asleep(body: BodyState) -> bool:
    return not body.awake and body.kind == DYNAMIC
