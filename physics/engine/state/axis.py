"""AxisConstraint: one way for two bodies to move against each other, and what holds, drives or limits it."""

from __future__ import annotations

from typing import Any

from physics.engine.core.native import XY, Cached, Saved, cclass, cfunc, kernel
from physics.engine.core.record import Record
from physics.engine.core.tuning import HUGE, TAU
from physics.engine.core.vec import dot, inverse, mul_add
from physics.engine.state.body import BodyState


@cclass
class AxisConstraint(Record):
    """One scalar constraint of a joint. Its Jacobian is a direction and a lever on each body."""

    direction: XY
    direction_a: XY  # the same, but for a rope that goes round a corner
    lever_a: float
    lever_b: float
    value: float  # the distance or angle
    spring_mass: float  # the effective mass, with the joint's locked axes holding

    is_angle: bool
    rest: float  # the value that a lock or a spring holds
    locked: bool
    sprung: bool
    omega: float  # rad/s, for a spring that goes by its frequency, or 0
    damping_ratio: float
    stiffness: float  # for one that does not, in kg/s² along a length and kg·m²/s² on an angle
    damping: float
    motor_speed: Saved[float]
    motor_force: Saved[float]  # 0 for no motor
    low: float  # -HUGE if that end is open
    high: float

    # For drives.py. The ends are those of its range, which for a lock are one.
    rates: XY  # at which the ends move in this call
    changes: Cached[XY]  # at which their settings have changed
    last_ends: Cached[XY]
    last_motor: Cached[XY]  # its speed and force
    is_tracked: Cached[bool]  # whether `last_ends` is known

    # The warm start.
    holding_force: Cached[float]
    driving_force: Cached[float]
    limit_force: Cached[float]
    last_speed: Cached[float]  # at which its spring stretched in the last substep
    last_value: Cached[float]  # to which a stiff spring's own impulses had brought it
    has_last_value: Cached[bool]

    @cfunc
    def tune(self, locked: bool, spring: Any, limits: Any) -> None:
        self.locked = locked
        self.sprung = spring is not None
        self.omega = self.damping_ratio = self.stiffness = self.damping = 0.0
        if spring is not None and spring.hertz is not None:
            self.omega = TAU * spring.hertz
            self.damping_ratio = spring.damping_ratio
        elif spring is not None:
            self.stiffness = spring.stiffness
            self.damping = spring.damping
        self.low = -HUGE if limits is None or limits[0] is None else limits[0]
        self.high = HUGE if limits is None or limits[1] is None else limits[1]
        if not locked and spring is None:
            self.holding_force = 0.0
        if spring is None:
            self.forget_spring()
        if self.motor_force == 0.0:
            self.driving_force = 0.0
        if self.low == -HUGE and self.high == HUGE:
            self.limit_force = 0.0

    @kernel
    def forget_spring(self) -> None:
        self.last_speed = self.last_value = 0.0
        self.has_last_value = False

    @kernel
    def has_rows(self) -> bool:
        return self.locked or self.sprung or self.motor_force > 0.0 or self.low > -HUGE or self.high < HUGE

    @kernel
    def is_range_moving(self) -> bool:
        return self.rates[0] != 0.0 or self.rates[1] != 0.0

    @kernel
    def set_jacobian(self, direction: XY, lever_a: float, lever_b: float, value: float) -> None:
        self.direction = direction
        self.lever_a = lever_a
        self.lever_b = lever_b
        self.value = value
        self.direction_a = direction

    @kernel
    def inverse_effective_mass(self, a: BodyState, b: BodyState, other: AxisConstraint) -> float:
        """The speed along this axis for a unit of impulse along the other."""
        turning = a.inverse_inertia * self.lever_a * other.lever_a + b.inverse_inertia * self.lever_b * other.lever_b
        of_a = a.inverse_mass * dot(self.direction_a, other.direction_a)
        return of_a + b.inverse_mass * dot(self.direction, other.direction) + turning

    @kernel
    def orthogonalize(self, a: BodyState, b: BodyState, lock: AxisConstraint) -> None:
        """Subtract this axis's projection on a locked one, from its Jacobian and its value (Gram-Schmidt).

        Then the two do not disturb each other when they are solved in turn.
        """
        share = self.inverse_effective_mass(a, b, lock) * inverse(lock.inverse_effective_mass(a, b, lock))
        lever_a, lever_b = self.lever_a - share * lock.lever_a, self.lever_b - share * lock.lever_b
        value = self.value - share * (lock.value - lock.rest)
        self.set_jacobian(mul_add(self.direction, lock.direction, -share), lever_a, lever_b, value)
