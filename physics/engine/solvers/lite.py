"""LiteSolver: Box2D-Lite's sequential impulses, one point at a time, in the order of the pairs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from physics.engine.contacts.pair import Pair
from physics.engine.native import XY, cclass, final, hot, kernel
from physics.engine.solvers.motion import Motion
from physics.engine.solvers.moves import check_motion
from physics.engine.tuning import HIT_SPEED, HUGE, LITE_BIAS, LITE_SLOP
from physics.engine.vec import clamp, cross, dot, inverse, minus, right_of

if TYPE_CHECKING:
    from physics.engine.world import World


@final
@cclass
class LitePoint:
    pair: Pair
    index: int
    arm_a: XY
    arm_b: XY
    normal_mass: float
    tangent_mass: float
    approach: float
    bias: float  # the speed at which it should part
    skin_speed: float
    normal_impulse: float
    tangent_impulse: float

    @kernel
    def mass_along(self, way: XY) -> float:
        a, b = self.pair.body_a, self.pair.body_b
        lever_a, lever_b = cross(self.arm_a, way), cross(self.arm_b, way)
        turning = a._inverse_inertia * lever_a * lever_a + b._inverse_inertia * lever_b * lever_b
        return inverse(a._inverse_mass + b._inverse_mass + turning)

    @kernel
    def speed_along(self, motion: Motion, way: XY) -> float:
        a, b = motion.velocity(self.pair.body_a._row), motion.velocity(self.pair.body_b._row)
        return dot((b[0] - a[0], b[1] - a[1]), way) + b[2] * cross(self.arm_b, way) - a[2] * cross(self.arm_a, way)

    @kernel
    def push(self, motion: Motion, way: XY, impulse: float) -> None:
        a, b = self.pair.body_a, self.pair.body_b
        motion.nudge(a._row, way, -impulse * a._inverse_mass, -impulse * a._inverse_inertia * cross(self.arm_a, way))
        motion.nudge(b._row, way, impulse * b._inverse_mass, impulse * b._inverse_inertia * cross(self.arm_b, way))

    @kernel
    def solve(self, motion: Motion, accumulate: bool) -> None:
        normal, tangent = self.pair.normal, right_of(self.pair.normal)
        # Accumulation clamps the running total, so that a later pass can take back what an earlier one overdid.
        old = self.normal_impulse if accumulate else 0.0
        pressure = max(old + self.normal_mass * (self.bias - self.speed_along(motion, normal)), 0.0)
        self.push(motion, normal, pressure - old)
        self.normal_impulse = pressure if accumulate else self.normal_impulse + pressure

        old, limit = (self.tangent_impulse if accumulate else 0.0), self.pair.friction * pressure
        grip = clamp(old - self.tangent_mass * (self.speed_along(motion, tangent) + self.skin_speed), -limit, limit)
        self.push(motion, tangent, grip - old)
        self.tangent_impulse = grip if accumulate else self.tangent_impulse + grip


@hot
def lite_point(world: World, pair: Pair, i: int) -> LitePoint:
    motion = world._motion
    point: LitePoint = LitePoint.__new__(LitePoint)
    point.pair, point.index = pair, i
    point.arm_a, point.arm_b = minus(pair.point(i), pair.body_a._center), minus(pair.point(i), pair.body_b._center)
    point.normal_mass, point.tangent_mass = point.mass_along(pair.normal), point.mass_along(right_of(pair.normal))
    point.skin_speed = dot(pair.skin_velocity(), right_of(pair.normal)) if pair.belt else 0.0
    point.approach = -point.speed_along(motion, pair.normal)
    point.bias = motion.joint_rate * max(0.0, -pair.gap[i] - LITE_SLOP * world._meter)
    if point.approach > world._bounce_threshold:
        point.bias = max(point.bias, pair.restitution * point.approach)
    # Any nonzero value says that the body is held.
    pair.body_a._colours = pair.body_b._colours = 1
    return point


@hot
def solve_lite(world: World, dt: float) -> None:
    settings, motion = world._solver, world._motion
    accumulate: bool = settings.accumulate_impulses
    warm: bool = settings.warm_starting
    iterations: int = settings.iterations
    links = world._links
    motion.joint_rate, motion.joint_scale = (LITE_BIAS / dt if settings.position_correction else 0.0), 1.0
    points: list[LitePoint] = []
    for pair in world._pairs.live:
        if pair.is_solid():
            for i in range(pair.count):
                points.append(lite_point(world, pair, i))

    motion.accelerate()
    if accumulate and warm:
        for point in points:
            point.normal_impulse = dt * point.pair.normal_force[point.index]
            point.tangent_impulse = dt * point.pair.tangent_force[point.index]
            point.push(motion, point.pair.normal, point.normal_impulse)
            point.push(motion, right_of(point.pair.normal), point.tangent_impulse)
    if not warm:
        links.forget()
    links.prepare(motion)
    links.warm_start(motion)

    for _ in range(iterations):
        for point in points:
            point.solve(motion, accumulate)
        links.solve(motion)
    motion.integrate()
    check_motion(world)

    links.tally()
    links.finish(motion, dt)
    for point in points:
        keep_lite_results(point, motion, accumulate, world._meter)


@kernel
def keep_lite_results(point: LitePoint, motion: Motion, accumulate: bool, meter: float) -> None:
    pair, i = point.pair, point.index
    if i == 0:
        pair.speed, pair.meets, pair.end_gap[1], pair.normal_impulse[1] = 0.0, True, HUGE, 0.0
    pair.normal_impulse[i], pair.tangent_impulse[i] = point.normal_impulse, point.tangent_impulse
    pair.normal_force[i] = point.normal_impulse * motion.rate if accumulate else 0.0
    pair.tangent_force[i] = point.tangent_impulse * motion.rate if accumulate else 0.0
    pair.speed = max(pair.speed, point.approach)
    pair.hit = pair.speed > HIT_SPEED * meter and pair.impulse() > 0.0
    pair.end_gap[i] = pair.gap[i] + motion.h * point.speed_along(motion, pair.normal)
