"""Row: one way in which two bodies can move against each other, and what holds, drives or limits it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from physics.engine.native import XY, cclass, cfunc, final, hot, kernel
from physics.engine.solvers.motion import Motion, spring_softness
from physics.engine.tape import Tape
from physics.engine.tuning import HUGE
from physics.engine.vec import along, clamp, cross, dot, inverse, opposite

if TYPE_CHECKING:
    from physics.engine.joints.link import Link


@final
@cclass
class Row:
    """Its speed is way · (b's velocity - a's) + lever_b × b's spin - lever_a × a's spin."""

    way: XY
    lever_a: float
    lever_b: float
    value: float  # the distance or angle now
    mass: float

    rest: float  # the value that a lock or a spring holds
    locked: bool
    hertz: float  # of the spring, or 0
    damping_ratio: float
    motor_speed: float
    motor_force: float  # 0 for no motor
    limited: bool
    low: float
    high: float

    # Impulses in a substep; forces between steps.
    holding: float
    driving: float
    at_low: float
    at_high: float

    @cfunc
    def tune(self, locked: bool, spring: Any, motor: Any, limits: Any) -> None:
        self.locked, self.limited = locked, limits is not None
        self.hertz, self.damping_ratio = (0.0, 0.0) if spring is None else (spring.hertz, spring.damping_ratio)
        self.motor_speed = 0.0 if motor is None else motor.speed
        self.motor_force = 0.0 if motor is None else HUGE if motor.max_force is None else motor.max_force
        self.low, self.high = (0.0, 0.0) if limits is None else limits
        if not locked and spring is None:
            self.holding = 0.0
        if self.motor_force == 0.0:
            self.driving = 0.0
        if limits is None:
            self.at_low = self.at_high = 0.0

    @kernel
    def is_idle(self) -> bool:
        return not self.locked and self.hertz == 0.0 and self.motor_force == 0.0 and not self.limited

    @kernel
    def response(self, link: Link, other: Row) -> float:
        """The speed along this row for a unit of impulse along the other."""
        turning = link.inertia_a * self.lever_a * other.lever_a + link.inertia_b * self.lever_b * other.lever_b
        return (link.mass_a + link.mass_b) * dot(self.way, other.way) + turning

    @kernel
    def point(self, link: Link, way: XY, lever_a: float, lever_b: float, value: float) -> None:
        self.way, self.lever_a, self.lever_b, self.value = way, lever_a, lever_b, value
        self.mass = inverse(self.response(link, self))

    @kernel
    def turn(self, link: Link) -> None:
        """Be b's angle against a's."""
        self.point(link, (0.0, 0.0), 1.0, 1.0, link.angle)

    @kernel
    def turn_about_pin(self, link: Link) -> None:
        """Be the turn about the pin, pushing on it as needed. Then the two do not disturb each other."""
        if not link.pin_is_rigid:
            self.turn(link)
            return
        arm_a, arm_b = link.arm_a, link.arm_b
        x = -link.inertia_a * arm_a[1] - link.inertia_b * arm_b[1]
        push = link.pins.impulse_for(link.lane, (x, link.inertia_a * arm_a[0] + link.inertia_b * arm_b[0]))
        self.point(link, opposite(push), 1.0 - cross(arm_a, push), 1.0 - cross(arm_b, push), link.angle)

    @kernel
    def slide(self, link: Link, way: XY) -> None:
        """Be the travel of b's anchor along a direction that turns with a."""
        lever_a = cross(link.arm_a, way) + cross(link.gap, way)
        self.point(link, way, lever_a, cross(link.arm_b, way), dot(link.gap, way))

    @kernel
    def bypass(self, link: Link, lock: Row) -> None:
        """Take in the push that a locked row would answer with. Then the two do not disturb each other."""
        share = self.response(link, lock) * lock.mass
        lever_a, lever_b = self.lever_a - share * lock.lever_a, self.lever_b - share * lock.lever_b
        self.point(link, along(self.way, lock.way, -share), lever_a, lever_b, self.value)

    @kernel
    def impulse(self) -> float:
        return self.holding + self.driving + self.at_low - self.at_high

    @kernel
    def rescale(self, factor: float) -> None:
        self.holding, self.driving = self.holding * factor, self.driving * factor
        self.at_low, self.at_high = self.at_low * factor, self.at_high * factor

    @kernel
    def speed(self, link: Link, motion: Motion) -> float:
        a, b = motion.velocity(link.row_a), motion.velocity(link.row_b)
        return dot(self.way, (b[0] - a[0], b[1] - a[1])) + self.lever_b * b[2] - self.lever_a * a[2]

    @kernel
    def push(self, link: Link, motion: Motion, impulse: float) -> None:
        motion.nudge(link.row_a, self.way, -impulse * link.mass_a, -impulse * link.inertia_a * self.lever_a)
        motion.nudge(link.row_b, self.way, impulse * link.mass_b, impulse * link.inertia_b * self.lever_b)

    @kernel
    def solve(self, link: Link, motion: Motion, pushing: bool) -> None:
        """With `pushing`, errors of position are undone and springs act."""
        rate, scale = (motion.joint_rate if pushing else 0.0), (motion.joint_scale if pushing else 1.0)
        if self.locked or (self.hertz > 0.0 and pushing):
            soft: XY = (rate, scale) if self.locked else spring_softness(self.hertz, self.damping_ratio, motion.h)
            old = self.holding
            self.holding = soft[1] * (old - self.mass * (self.speed(link, motion) + soft[0] * (self.value - self.rest)))
            self.push(link, motion, self.holding - old)
        if self.motor_force > 0.0:
            old, limit = self.driving, self.motor_force * motion.h
            wanted = self.motor_speed
            if self.limited:
                # It stops at a limit of its own accord, or a strong one would force its way through.
                down, up = self.value - self.low, self.high - self.value
                wanted = clamp(
                    wanted, -down * (motion.rate if down > 0.0 else rate), up * (motion.rate if up > 0.0 else rate)
                )
            self.driving = clamp(old - self.mass * (self.speed(link, motion) - wanted), -limit, limit)
            self.push(link, motion, self.driving - old)
        if self.limited:
            self.at_low = self.stop(link, motion, 1.0, self.value - self.low, self.at_low, (rate, scale))
            self.at_high = self.stop(link, motion, -1.0, self.high - self.value, self.at_high, (rate, scale))

    @kernel
    def stop(self, link: Link, motion: Motion, sign: float, room: float, old: float, soft: XY) -> float:
        """One end of the limits. What room is left may be just used up in this substep."""
        bias, scale = room * (motion.rate if room > 0.0 else soft[0]), (1.0 if room > 0.0 else soft[1])
        impulse = max(scale * (old - self.mass * (sign * self.speed(link, motion) + bias)), 0.0)
        self.push(link, motion, sign * (impulse - old))
        return impulse

    @hot
    def exchange(self, tape: Tape) -> None:
        tape.make_room(4)
        self.holding, self.driving = tape.xy((self.holding, self.driving))
        self.at_low, self.at_high = tape.xy((self.at_low, self.at_high))
