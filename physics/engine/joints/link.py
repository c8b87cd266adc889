"""Link: a joint as the solvers see it. It has a pin that holds two points together, or rows, or both."""

from __future__ import annotations

from typing import TYPE_CHECKING

from physics.engine.joints.row import Row
from physics.engine.native import XY, XYA, cclass, final, hot, kernel
from physics.engine.solvers.motion import Motion, spring_softness
from physics.engine.tape import Tape
from physics.engine.vec import along, cross, inverse, minus, norm, plus, rotate, scaled, turned_out

if TYPE_CHECKING:
    from physics.engine.joints.joint import Joint


@final
@cclass
class Link:
    """Here a is the joint's base and b the body that it holds. Masses and inertias are inverse."""

    row_a: int
    row_b: int
    mass_a: float
    mass_b: float
    inertia_a: float
    inertia_b: float
    arm_a: XY  # from each centre of mass to its anchor
    arm_b: XY
    gap: XY  # from a's anchor to b's
    pin_mass: XYA  # a symmetric matrix: xx, xy, yy
    pin_impulse: XY  # in a substep; a force between steps
    pinned: bool
    pin_is_rigid: bool
    has_rows: bool

    start_arm_a: XY
    start_arm_b: XY
    start_offset: XY  # between the centres
    reaction: XYA  # on b, at its anchor: the sum of impulses in a step, and then the mean force and torque

    # A pin that gives: by a stiffness and damping, or by a spring's frequency and damping ratio.
    pin_rate: float
    pin_scale: float
    pin_give: float  # speed for a unit of impulse
    stiffness: float
    damping: float
    hertz: float
    damping_ratio: float
    most_force: float

    angle: float  # of b against a, from as built
    start_angle: float
    rows: list[Row]  # those that have something to do
    all_rows: list[Row]
    joint: Joint

    @hot
    def new_row(self) -> Row:
        self.all_rows.append(Row())
        return self.all_rows[len(self.all_rows) - 1]

    @hot
    def retuned(self) -> None:
        self.rows = [row for row in self.all_rows if not row.is_idle()]
        self.has_rows = len(self.rows) > 0
        self.pin_is_rigid = self.stiffness == 0.0 and self.hertz == 0.0

    @hot
    def is_driven(self) -> bool:
        for row in self.rows:
            if row.motor_force > 0.0 and row.motor_speed != 0.0:
                return True
        return False

    @hot
    def forget(self) -> None:
        self.pin_impulse, self.reaction = (0.0, 0.0), (0.0, 0.0, 0.0)
        for row in self.all_rows:
            row.holding = row.driving = row.at_low = row.at_high = 0.0

    @hot
    def prepare(self, motion: Motion) -> None:
        joint = self.joint
        a, b = joint._base, joint._held
        self.row_a, self.mass_a, self.inertia_a = a._row, a._inverse_mass, a._inverse_inertia
        self.row_b, self.mass_b, self.inertia_b = b._row, b._inverse_mass, b._inverse_inertia
        self.start_arm_a = turned_out(a._pose, minus(joint._base_anchor, a._local_center))
        self.start_arm_b = turned_out(b._pose, minus(joint._held_anchor, b._local_center))
        self.start_offset, self.reaction = minus(b._center, a._center), (0.0, 0.0, 0.0)
        self.pin_impulse, self.pin_give = scaled(self.pin_impulse, motion.h), 0.0
        if self.stiffness > 0.0:
            # Implicit Euler on the spring and damper, as in Box2D-Lite.
            resistance = self.damping + motion.h * self.stiffness
            self.pin_rate = self.stiffness / resistance if motion.joint_rate > 0.0 else 0.0
            self.pin_scale, self.pin_give = 1.0, motion.rate / resistance
        elif self.hertz > 0.0:
            self.pin_rate, self.pin_scale = spring_softness(self.hertz, self.damping_ratio, motion.h)
        if self.has_rows:
            self.start_angle = b._angle - a._angle - joint._built_angle
            for row in self.rows:
                row.rescale(motion.h)
        self.aim(motion)

    @kernel
    def aim(self, motion: Motion) -> None:
        """Follow the bodies' moves so far in this step."""
        move_a, move_b = motion.move(self.row_a), motion.move(self.row_b)
        a, b = rotate(self.start_arm_a, motion.turn(self.row_a)), rotate(self.start_arm_b, motion.turn(self.row_b))
        self.arm_a, self.arm_b = a, b
        self.gap = plus(plus(self.start_offset, minus(b, a)), (move_b[0] - move_a[0], move_b[1] - move_a[1]))
        if self.pinned:
            straight = self.mass_a + self.mass_b + self.pin_give
            xx = straight + self.inertia_a * a[1] * a[1] + self.inertia_b * b[1] * b[1]
            xy = -self.inertia_a * a[0] * a[1] - self.inertia_b * b[0] * b[1]
            yy = straight + self.inertia_a * a[0] * a[0] + self.inertia_b * b[0] * b[0]
            share = inverse(xx * yy - xy * xy)
            self.pin_mass = (yy * share, -xy * share, xx * share)
        if self.has_rows:
            self.angle = self.start_angle + move_b[2] - move_a[2]
            self.joint._aim(motion)

    @kernel
    def pin_impulse_for(self, velocity: XY) -> XY:
        xx, xy, yy = self.pin_mass
        return xx * velocity[0] + xy * velocity[1], xy * velocity[0] + yy * velocity[1]

    @kernel
    def push_pin(self, motion: Motion, impulse: XY) -> None:
        motion.nudge(self.row_a, impulse, -self.mass_a, -self.inertia_a * cross(self.arm_a, impulse))
        motion.nudge(self.row_b, impulse, self.mass_b, self.inertia_b * cross(self.arm_b, impulse))

    @kernel
    def warm_start(self, motion: Motion) -> None:
        if self.has_rows:
            for row in self.rows:
                row.push(self, motion, row.impulse())
        if self.pinned:
            self.push_pin(motion, self.pin_impulse)

    @kernel
    def solve(self, motion: Motion, pushing: bool) -> None:
        if self.has_rows:
            for row in self.rows:
                row.solve(self, motion, pushing)
        if not self.pinned or not (pushing or self.pin_is_rigid):
            return
        a, b, old = motion.velocity(self.row_a), motion.velocity(self.row_b), self.pin_impulse
        parting: XY = (
            (b[0] - b[2] * self.arm_b[1]) - (a[0] - a[2] * self.arm_a[1]),
            (b[1] + b[2] * self.arm_b[0]) - (a[1] + a[2] * self.arm_a[0]),
        )
        if not pushing:
            impulse = minus(old, self.pin_impulse_for(parting))
        elif self.pin_is_rigid:
            impulse = minus(old, self.pin_impulse_for(along(parting, self.gap, motion.joint_rate)))
            impulse = scaled(impulse, motion.joint_scale)
        else:
            excess = along(along(parting, self.gap, self.pin_rate), old, self.pin_give)
            impulse = scaled(minus(old, self.pin_impulse_for(excess)), self.pin_scale)
            if norm(impulse) > self.most_force * motion.h:
                impulse = scaled(impulse, self.most_force * motion.h / norm(impulse))
        self.pin_impulse = impulse
        self.push_pin(motion, minus(impulse, old))

    @kernel
    def tally(self) -> None:
        force, torque = plus((self.reaction[0], self.reaction[1]), self.pin_impulse), self.reaction[2]
        if self.has_rows:
            for row in self.rows:
                force = along(force, row.way, row.impulse())
                torque += (row.lever_b - cross(self.arm_b, row.way)) * row.impulse()
        self.reaction = (force[0], force[1], torque)

    @kernel
    def finish(self, motion: Motion, dt: float) -> None:
        per_second = 1.0 / dt
        self.reaction = (self.reaction[0] * per_second, self.reaction[1] * per_second, self.reaction[2] * per_second)
        self.pin_impulse = scaled(self.pin_impulse, motion.rate)
        if self.has_rows:
            for row in self.rows:
                row.rescale(motion.rate)

    @hot
    def exchange(self, tape: Tape) -> None:
        tape.make_room(5)
        self.pin_impulse, self.reaction = tape.xy(self.pin_impulse), tape.xya(self.reaction)
        for row in self.all_rows:
            row.exchange(tape)
