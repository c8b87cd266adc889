"""AxisConstraint: one way for two bodies to move against each other, and the rows that hold, drive or limit it."""

from __future__ import annotations

from typing import Any

from physics.engine.dynamics.row import Row
from physics.engine.dynamics.softness import spring_terms
from physics.engine.dynamics.solver_bodies import SolverBodies
from physics.engine.native import XY, Cached, cclass, cfunc, kernel, sqrt
from physics.engine.record import Record
from physics.engine.state.body import BodyState
from physics.engine.tuning import HUGE, STIFFEST, TAU
from physics.engine.vec import along, clamp, cross, dot, inverse

# What a row does for its axis.
LOCK = 0
SPRING = 1
MOTOR = 2
LOW_LIMIT = 3
HIGH_LIMIT = 4


@cclass
class AxisConstraint(Record):
    """Its Jacobian is a direction and a lever on each body, as in `Row.point`."""

    direction: XY
    direction_a: XY  # the same, but for a rope that goes round a corner
    lever_a: float
    lever_b: float
    value: float  # the distance or angle
    spring_mass: float  # the effective mass, with the joint's locked axes holding

    rest: float  # the value that a lock or a spring holds
    locked: bool
    sprung: bool
    omega: float  # rad/s, for a spring that goes by its frequency, or 0
    damping_ratio: float
    stiffness: float  # for one that does not, in kg/s² along a length and kg·m²/s² on an angle
    damping: float
    motor_speed: float
    motor_force: float  # 0 for no motor
    low: float  # -HUGE if that end is open
    high: float

    # The warm start.
    holding_force: Cached[float]
    driving_force: Cached[float]
    limit_force: Cached[float]

    @cfunc
    def tune(self, locked: bool, spring: Any, motor: Any, limits: Any) -> None:
        self.locked, self.sprung = locked, spring is not None
        self.omega = self.damping_ratio = self.stiffness = self.damping = 0.0
        if spring is not None and spring.hertz is not None:
            self.omega, self.damping_ratio = TAU * spring.hertz, spring.damping_ratio
        elif spring is not None:
            self.stiffness, self.damping = spring.stiffness, spring.damping
        self.motor_speed = 0.0 if motor is None else motor.speed
        self.motor_force = 0.0 if motor is None else HUGE if motor.max_force is None else motor.max_force
        self.low = -HUGE if limits is None or limits[0] is None else limits[0]
        self.high = HUGE if limits is None or limits[1] is None else limits[1]
        if not locked and spring is None:
            self.holding_force = 0.0
        if self.motor_force == 0.0:
            self.driving_force = 0.0
        if self.low == -HUGE and self.high == HUGE:
            self.limit_force = 0.0

    @kernel
    def roles(self) -> int:
        """A bit for each row that it needs."""
        holding: int = 1 << LOCK if self.locked else 1 << SPRING if self.sprung else 0
        limits: int = (1 << LOW_LIMIT if self.low > -HUGE else 0) | (1 << HIGH_LIMIT if self.high < HUGE else 0)
        return holding | limits | (1 << MOTOR if self.motor_force > 0.0 else 0)

    @kernel
    def point(self, direction: XY, lever_a: float, lever_b: float, value: float) -> None:
        self.direction, self.lever_a, self.lever_b, self.value = direction, lever_a, lever_b, value
        self.direction_a = direction

    @kernel
    def response(self, a: BodyState, b: BodyState, other: AxisConstraint) -> float:
        """The speed along this axis for a unit of impulse along the other."""
        turning = a.inverse_inertia * self.lever_a * other.lever_a + b.inverse_inertia * self.lever_b * other.lever_b
        of_a = a.inverse_mass * dot(self.direction_a, other.direction_a)
        return of_a + b.inverse_mass * dot(self.direction, other.direction) + turning

    @kernel
    def spring_impulse(self, bodies: SolverBodies, stretch: float, turns: bool) -> XY:
        """The spring's impulse in a substep is the first of these, less the second times the speed."""
        omega, drag = self.omega, 2.0 * self.damping_ratio * self.omega
        if omega == 0.0:
            per_mass = inverse(self.spring_mass) * (bodies.meter * bodies.meter if turns else 1.0)
            omega, drag = sqrt(self.stiffness * per_mass), self.damping * per_mass
        pull, damping = spring_terms(omega, drag, bodies.h)
        mass = self.spring_mass * (STIFFEST / damping if damping > STIFFEST else 1.0)
        return -mass * pull * stretch, mass * damping

    @kernel
    def bypass(self, a: BodyState, b: BodyState, lock: AxisConstraint) -> None:
        """Take in the push that a locked axis would answer with, and its error (Gram-Schmidt).

        Then the two do not disturb each other when they are solved in turn.
        """
        share = self.response(a, b, lock) * inverse(lock.response(a, b, lock))
        lever_a, lever_b = self.lever_a - share * lock.lever_a, self.lever_b - share * lock.lever_b
        value = self.value - share * (lock.value - lock.rest)
        self.point(along(self.direction, lock.direction, -share), lever_a, lever_b, value)


@cclass
class JointRow(Row):
    axis: AxisConstraint
    role: int
    value: float  # its axis's, when it was last pointed
    torque_share: float  # the torque on b about its anchor, for a unit of impulse
    curvature: float  # the speed at which the value fell short of J v in the last substep

    @kernel
    def follow_axis(self, bodies: SolverBodies, arm_b: XY) -> None:
        axis = self.axis
        self.point_each(bodies, axis.direction_a, axis.direction, axis.lever_a, axis.lever_b)
        self.value, self.torque_share = axis.value, axis.lever_b - cross(arm_b, axis.direction)

    @kernel
    def load(self, h: float) -> None:
        """Set its bounds, and take its impulse from the warm start."""
        axis, role = self.axis, self.role
        self.high = h * axis.motor_force if role == MOTOR else 0.0 if role == HIGH_LIMIT else HUGE
        self.low = -self.high if role <= MOTOR else 0.0 if role == LOW_LIMIT else -HUGE
        force = axis.holding_force if role < MOTOR else axis.driving_force if role == MOTOR else axis.limit_force
        self.impulse, self.curvature = clamp(h * force, self.low, self.high), 0.0
        self.guess_bound()

    @kernel
    def store(self, bodies: SolverBodies) -> None:
        """A low limit comes before its high one."""
        axis = self.axis
        if self.role < MOTOR:
            axis.holding_force = bodies.next_force(axis.holding_force, self.impulse)
        elif self.role == MOTOR:
            axis.driving_force = bodies.next_force(axis.driving_force, self.impulse)
        elif self.impulse != 0.0 or self.role == LOW_LIMIT or axis.low == -HUGE:
            axis.limit_force = self.impulse * min(bodies.rate, bodies.base_rate)

    @kernel
    def is_rigid(self) -> bool:
        return self.role == LOCK or self.role > MOTOR

    @kernel
    def error(self, value: float) -> float:
        """How far that value is from what the row holds. For a limit it may be on the side that is allowed."""
        axis = self.axis
        return value - (axis.low if self.role == LOW_LIMIT else axis.high if self.role == HIGH_LIMIT else axis.rest)

    @kernel
    def has_room(self) -> bool:
        error = self.error(self.value)
        return (self.role == LOW_LIMIT and error > 0.0) or (self.role == HIGH_LIMIT and error < 0.0)

    @kernel
    def aim(self, bodies: SolverBodies, bias_rate: float, top_speed: float) -> None:
        """Set the target. An error is undone at `bias_rate`, and the room before a limit may be just used up."""
        axis = self.axis
        if self.role == MOTOR:
            # It stops at a limit of its own accord, or a strong one would force its way through.
            down, up = axis.low - self.value, axis.high - self.value
            least = down * bodies.rate if down < 0.0 else min(down * bias_rate, top_speed)
            most = up * bodies.rate if up > 0.0 else max(up * bias_rate, -top_speed)
            self.target = clamp(axis.motor_speed, least, most)
        elif self.has_room():
            self.target = -self.error(self.value) * bodies.rate
        elif self.role != SPRING:
            self.target = clamp(-self.error(self.value) * bias_rate, -top_speed, top_speed)

    @kernel
    def wind_spring(self, bodies: SolverBodies) -> None:
        self.preload, self.weight = self.axis.spring_impulse(bodies, self.error(self.value), self.turns)
        self.target = 0.0
