"""LitePipeline, the step of LiteSolver: Box2D-Lite's sequential impulses, one point at a time.

`LitePipeline.solve` is the original's World::Step, and LitePoint its Arbiter. The boxes' separating axes and clipping
are in collision/lite_boxes.py, the joints in joint_passes.py, and the loading and moving of bodies in pipeline.py.
"""

from __future__ import annotations

from physics.engine.collision.aabb import overlaps
from physics.engine.collision.lite_boxes import find_lite_manifold
from physics.engine.collision.narrow_phase import find_manifold
from physics.engine.constraints.block import Block
from physics.engine.constraints.bodies import SolverBodies
from physics.engine.contacts.events import is_hit
from physics.engine.contacts.one_way import filter_one_way
from physics.engine.core.native import XY, cclass, cfunc, hot, kernel
from physics.engine.core.tuning import HUGE, TOUCH
from physics.engine.core.vec import clamp, cross, dot, inverse, minus, right_of
from physics.engine.islands.mechanisms import Mechanism
from physics.engine.islands.sleep import Islands
from physics.engine.solver.pipeline import Pipeline
from physics.engine.state.contact import HIT, TOUCHING, ContactPair
from physics.engine.state.world import WorldState, slowest_bounce

LITE_BIAS = 0.2  # share of the error that a step corrects
LATE_LOAD = 3.0  # times its load: a contact is found a step late here, and pushed out with real speed
LITE_SLOP = 0.01  # m of overlap left alone


@cclass
class LitePipeline(Pipeline):
    def __init__(self, world: WorldState, islands: Islands) -> None:
        self.set_up(world, islands)
        self.is_lite = True

    @cfunc
    def predict(self, dt: float, force_share: float) -> None:
        self.dt = dt
        self.force_share = force_share
        self.islands.wake_joined()
        self.bodies.begin(dt, 1, HUGE, HUGE, self.world.meter)
        self.load_bodies(dt, 0.0)  # it does not look ahead

    @cfunc
    def collide(self) -> None:
        self.update_contacts()
        filter_one_way(self.one_way_pairs, self.world.meter, self.dt)  # contacts are found one step after they begin

    @cfunc
    def solve(self) -> None:
        settings = self.world.solver
        bodies = self.bodies
        joints = self.joints
        dt = self.dt
        accumulate: bool = settings.accumulate_impulses
        iterations: int = settings.iterations
        bias_rate = LITE_BIAS / dt if settings.position_correction else 0.0
        points: list[LitePoint] = []
        for pair in self.contacts.active:
            if pair.is_solid():
                for i in range(pair.count):
                    points.append(new_lite_point(pair, i, bodies, self.world, bias_rate))

        self.update_mechanisms()
        if not settings.warm_starting:
            self.forget_joints()
        welds = Welds()
        welds.prepare(self.mechanisms.awake, bodies)

        # Integrate forces, and start from the last step's impulses.
        bodies.integrate_velocities()
        if settings.warm_starting and accumulate:
            for point in points:
                point.warm_start(bodies)
        joints.prepare((bias_rate, 1.0))
        joints.warm_start()
        self.resistance.prepare(self.contacts)
        self.resistance.warm_start()

        # Solve each constraint in turn, again and again.
        for _ in range(iterations):
            self.resistance.solve()
            for point in points:
                point.solve(bodies, accumulate)
            joints.solve()
            welds.iterate()

        # Integrate positions, and keep the impulses.
        welds.solve_positions()
        bodies.integrate_positions()
        welds.solve_velocities()
        self.check_limits()
        joints.accumulate()
        joints.finish()
        welds.finish()
        for point in points:
            point.store_results(bodies, accumulate, self.world.hit_threshold)
        self.changed_pairs = self.contacts.active

    @cfunc
    def move(self) -> None:
        self.bodies.find_rotations()
        for body in self.islands.awake:
            self.move_body(body)
            body.pushed_for = 0.0

    @cfunc
    def find_points(self, pair: ContactPair) -> None:
        if not pair.sensor:
            self.find_overlap(pair)
        self.note_points(pair)

    @hot
    def find_overlap(self, pair: ContactPair) -> None:
        a = pair.a
        b = pair.b
        manifold = self.manifold
        pair.toi = 0.0
        pair.recycle_budget = 0.0
        pair.ignored_overlap = 0.0
        pair.drop_lifts()
        pair.was_direct = False
        if not overlaps(a.swept_aabb, b.swept_aabb):
            manifold.count = 0
        elif a.is_box and b.is_box:
            find_lite_manifold(manifold, a, b)
        else:
            find_manifold(manifold, a, b, 0.0, TOUCH * self.world.meter)
        if manifold.count > 0:
            pair.adopt(manifold)
        else:
            pair.count = 0


@cclass
class LitePoint:
    """One point of a contact, solved by sequential impulses."""

    pair: ContactPair
    index: int
    arm_a: XY
    arm_b: XY
    normal_mass: float
    tangent_mass: float
    approach: float
    bias: float  # the speed at which it should part
    surface_speed: float
    normal_impulse: float
    tangent_impulse: float

    @kernel
    def effective_mass(self, direction: XY) -> float:
        a, b = self.pair.body_a, self.pair.body_b
        lever_a, lever_b = cross(self.arm_a, direction), cross(self.arm_b, direction)
        turning = a.inverse_inertia * lever_a * lever_a + b.inverse_inertia * lever_b * lever_b
        return inverse(a.inverse_mass + b.inverse_mass + turning)

    @kernel
    def speed_along(self, bodies: SolverBodies, direction: XY) -> float:
        a, b = bodies.velocity(self.pair.body_a.slot), bodies.velocity(self.pair.body_b.slot)
        straight = dot((b[0] - a[0], b[1] - a[1]), direction)
        return straight + b[2] * cross(self.arm_b, direction) - a[2] * cross(self.arm_a, direction)

    @kernel
    def apply(self, bodies: SolverBodies, direction: XY, impulse: float) -> None:
        a, b = self.pair.body_a, self.pair.body_b
        lever_a, lever_b = cross(self.arm_a, direction), cross(self.arm_b, direction)
        bodies.nudge(a.slot, direction, -impulse * a.inverse_mass, -impulse * a.inverse_inertia * lever_a)
        bodies.nudge(b.slot, direction, impulse * b.inverse_mass, impulse * b.inverse_inertia * lever_b)

    @kernel
    def warm_start(self, bodies: SolverBodies) -> None:
        self.normal_impulse = bodies.h * self.pair.normal_force[self.index]
        self.tangent_impulse = bodies.h * self.pair.tangent_force[self.index]
        self.apply(bodies, self.pair.normal, self.normal_impulse)
        self.apply(bodies, right_of(self.pair.normal), self.tangent_impulse)

    @kernel
    def solve(self, bodies: SolverBodies, accumulate: bool) -> None:
        normal = self.pair.normal
        tangent = right_of(self.pair.normal)
        # Accumulation clamps the running total, so that a later pass can take back what an earlier one overdid.
        old = self.normal_impulse if accumulate else 0.0
        pressure = max(old + self.normal_mass * (self.bias - self.speed_along(bodies, normal)), 0.0)
        self.apply(bodies, normal, pressure - old)
        self.normal_impulse = pressure if accumulate else self.normal_impulse + pressure

        old = self.tangent_impulse if accumulate else 0.0
        limit = self.pair.friction * pressure
        slip = self.speed_along(bodies, tangent) + self.surface_speed
        friction = clamp(old - self.tangent_mass * slip, -limit, limit)
        self.apply(bodies, tangent, friction - old)
        self.tangent_impulse = friction if accumulate else self.tangent_impulse + friction

    @kernel
    def store_results(self, bodies: SolverBodies, accumulate: bool, hit_threshold: float) -> None:
        pair = self.pair
        i = self.index
        if i == 0:
            pair.speed = 0.0
            pair.end_gap[1] = HUGE
            pair.normal_impulse[1] = 0.0
            pair.moment = 0.0
        pair.normal_impulse[i] = self.normal_impulse
        pair.tangent_impulse[i] = self.tangent_impulse
        pair.normal_force[i] = self.normal_impulse * bodies.rate if accumulate else 0.0
        pair.tangent_force[i] = self.tangent_impulse * bodies.rate if accumulate else 0.0
        pair.speed = max(pair.speed, self.approach)
        pair.outcome = HIT if is_hit(pair.speed, hit_threshold, bodies.meter) and pair.impulse() > 0.0 else TOUCHING
        pair.end_gap[i] = pair.gap[i] + bodies.h * self.speed_along(bodies, pair.normal)


@hot
def new_lite_point(pair: ContactPair, i: int, bodies: SolverBodies, world: WorldState, bias_rate: float) -> LitePoint:
    point: LitePoint = LitePoint.__new__(LitePoint)
    normal = pair.normal
    tangent = right_of(pair.normal)
    point.pair = pair
    point.index = i
    point.arm_a, point.arm_b = minus(pair.point(i), pair.body_a.center), minus(pair.point(i), pair.body_b.center)
    point.normal_mass = point.effective_mass(normal)
    point.tangent_mass = point.effective_mass(tangent)
    point.surface_speed = dot(pair.surface_velocity(), tangent) if pair.belt else 0.0
    point.approach = -point.speed_along(bodies, normal)
    point.bias = bias_rate * max(0.0, -pair.gap[i] - LITE_SLOP * world.meter)
    of_a, of_b = pair.body_a.acceleration, pair.body_b.acceleration
    pressing = dot((of_a[0] - of_b[0], of_a[1] - of_b[1]), normal)
    borne = (pair.normal_force[0] + pair.normal_force[1]) * (pair.body_a.inverse_mass + pair.body_b.inverse_mass)
    if point.approach > slowest_bounce(LATE_LOAD * max(pressing, borne), pair.restitution, world):
        point.bias = max(point.bias, pair.restitution * point.approach)
    return point


@cclass
class Welds:
    """Box2D-Lite has no welds. Iteration cannot hold a row of them, so they go to the direct solver."""

    blocks: list[Block]

    @hot
    def prepare(self, mechanisms: list[Mechanism], bodies: SolverBodies) -> None:
        self.blocks = [mechanism.block for mechanism in mechanisms if len(mechanism.block.joints) > 0]
        for block in self.blocks:
            block.prepare(bodies, [])

    @hot
    def iterate(self) -> None:
        for block in self.blocks:
            block.iterate()

    @hot
    def solve_positions(self) -> None:
        for block in self.blocks:
            block.solve(0)
            block.follow_move()

    @hot
    def solve_velocities(self) -> None:
        for block in self.blocks:
            block.project()

    @hot
    def finish(self) -> None:
        for block in self.blocks:
            block.finish([])
