"""LitePoint: one point of a contact, solved by sequential impulses. It is Box2D-Lite's Arbiter."""

from __future__ import annotations

from physics.engine.batches.solver_bodies import SolverBodies
from physics.engine.contacts.events import is_hit
from physics.engine.core.native import XY, cclass, hot, kernel
from physics.engine.core.tuning import HUGE, LITE_SLOP
from physics.engine.core.vec import clamp, cross, dot, inverse, minus, right_of
from physics.engine.state.contact import HIT, TOUCHING, ContactPair
from physics.engine.state.settings import WorldState


@cclass
class LitePoint:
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
        normal, tangent = self.pair.normal, right_of(self.pair.normal)
        # Accumulation clamps the running total, so that a later pass can take back what an earlier one overdid.
        old = self.normal_impulse if accumulate else 0.0
        pressure = max(old + self.normal_mass * (self.bias - self.speed_along(bodies, normal)), 0.0)
        self.apply(bodies, normal, pressure - old)
        self.normal_impulse = pressure if accumulate else self.normal_impulse + pressure

        old, limit = (self.tangent_impulse if accumulate else 0.0), self.pair.friction * pressure
        slip = self.speed_along(bodies, tangent) + self.surface_speed
        friction = clamp(old - self.tangent_mass * slip, -limit, limit)
        self.apply(bodies, tangent, friction - old)
        self.tangent_impulse = friction if accumulate else self.tangent_impulse + friction

    @kernel
    def store_results(self, bodies: SolverBodies, accumulate: bool, hit_threshold: float) -> None:
        pair, i = self.pair, self.index
        if i == 0:
            pair.speed, pair.end_gap[1], pair.normal_impulse[1], pair.moment = 0.0, HUGE, 0.0, 0.0
        pair.normal_impulse[i], pair.tangent_impulse[i] = self.normal_impulse, self.tangent_impulse
        pair.normal_force[i] = self.normal_impulse * bodies.rate if accumulate else 0.0
        pair.tangent_force[i] = self.tangent_impulse * bodies.rate if accumulate else 0.0
        pair.speed = max(pair.speed, self.approach)
        pair.outcome = HIT if is_hit(pair.speed, hit_threshold, bodies.meter) and pair.impulse() > 0.0 else TOUCHING
        pair.end_gap[i] = pair.gap[i] + bodies.h * self.speed_along(bodies, pair.normal)


@hot
def new_lite_point(pair: ContactPair, i: int, bodies: SolverBodies, world: WorldState, bias_rate: float) -> LitePoint:
    point: LitePoint = LitePoint.__new__(LitePoint)
    normal, tangent = pair.normal, right_of(pair.normal)
    point.pair, point.index = pair, i
    point.arm_a, point.arm_b = minus(pair.point(i), pair.body_a.center), minus(pair.point(i), pair.body_b.center)
    point.normal_mass, point.tangent_mass = point.effective_mass(normal), point.effective_mass(tangent)
    point.surface_speed = dot(pair.surface_velocity(), tangent) if pair.belt else 0.0
    point.approach = -point.speed_along(bodies, normal)
    point.bias = bias_rate * max(0.0, -pair.gap[i] - LITE_SLOP * world.meter)
    if point.approach > world.bounce_threshold:
        point.bias = max(point.bias, pair.restitution * point.approach)
    return point
