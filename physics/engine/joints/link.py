"""Link: a joint as the solvers see it. It has a pin that holds two points together, or rows, or both."""

from __future__ import annotations

from typing import TYPE_CHECKING

from physics.engine.joints.pins import Pins
from physics.engine.joints.row import Row
from physics.engine.native import XY, XYA, Side, cclass, final, hot, kernel, new_side
from physics.engine.solvers.lanes import gather, scatter
from physics.engine.solvers.motion import Motion, spring_softness
from physics.engine.tape import Tape
from physics.engine.tuning import HUGE
from physics.engine.vec import along, cross, minus, opposite, turned_out

if TYPE_CHECKING:
    from physics.engine.joints.joint import Joint


@final
@cclass
class Link:
    """Here a is the joint's base and b the body that it holds. Masses and inertias are inverse."""

    joint: Joint
    pins: Pins  # where it sits
    lane: int
    pinned: bool
    pin_is_rigid: bool
    pin_force: XY  # where the solver starts from
    reaction: XYA  # on b, at its anchor: the sum of impulses in a step, and then the mean force and torque

    # A pin that gives: by a stiffness and damping, or by a spring's frequency and damping ratio.
    most_force: float
    stiffness: float
    damping: float
    hertz: float
    damping_ratio: float

    rows: list[Row]  # those that have something to do
    all_rows: list[Row]

    # For the rows, from its lane.
    row_a: int
    row_b: int
    mass_a: float
    mass_b: float
    inertia_a: float
    inertia_b: float
    arm_a: XY
    arm_b: XY
    gap: XY
    angle: float  # of b against a, from as built

    @hot
    def new_row(self) -> Row:
        self.all_rows.append(Row())
        return self.all_rows[len(self.all_rows) - 1]

    @hot
    def retuned(self) -> None:
        had_rows = len(self.rows) > 0
        self.rows = [row for row in self.all_rows if not row.is_idle()]
        self.pin_is_rigid = self.stiffness == 0.0 and self.hertz == 0.0
        if had_rows != (len(self.rows) > 0):
            self.joint._held._world._links.listed = False

    @hot
    def is_driven(self) -> bool:
        for row in self.rows:
            if row.motor_force > 0.0 and row.motor_speed != 0.0:
                return True
        return False

    @hot
    def forget(self) -> None:
        self.pin_force, self.reaction = (0.0, 0.0), (0.0, 0.0, 0.0)
        for row in self.all_rows:
            row.holding = row.driving = row.at_low = row.at_high = 0.0

    @kernel
    def take_seat(self, motion: Motion) -> None:
        joint, pins, k, h = self.joint, self.pins, self.lane, motion.h
        a, b = joint._base, joint._held
        pins.rows_a[k], pins.mass_a[k], pins.inertia_a[k] = a._row, a._inverse_mass, a._inverse_inertia
        pins.rows_b[k], pins.mass_b[k], pins.inertia_b[k] = b._row, b._inverse_mass, b._inverse_inertia
        pins.start_ax[k], pins.start_ay[k] = turned_out(a._pose, minus(joint._base_anchor, a._local_center))
        pins.start_bx[k], pins.start_by[k] = turned_out(b._pose, minus(joint._held_anchor, b._local_center))
        pins.offset_x[k], pins.offset_y[k] = minus(b._center, a._center)
        pins.impulse_x[k], pins.impulse_y[k] = h * self.pin_force[0], h * self.pin_force[1]
        pins.pinned[k], pins.rigid[k] = (1.0 if self.pinned else 0.0), (1.0 if self.pin_is_rigid else 0.0)
        pins.rate[k], pins.scale[k], pins.give[k], pins.most[k] = motion.joint_rate, motion.joint_scale, 0.0, HUGE
        self.reaction = (0.0, 0.0, 0.0)
        if self.stiffness > 0.0:
            # Implicit Euler on the spring and damper, as in Box2D-Lite.
            resistance = self.damping + h * self.stiffness
            pins.rate[k] = self.stiffness / resistance if motion.joint_rate > 0.0 else 0.0
            pins.scale[k], pins.give[k] = 1.0, motion.rate / resistance
        elif self.hertz > 0.0:
            pins.rate[k], pins.scale[k] = spring_softness(self.hertz, self.damping_ratio, h)
            if self.most_force != HUGE:
                pins.most[k], pins.capped = h * self.most_force, True

    @kernel
    def leave_seat(self, motion: Motion, per_second: float) -> None:
        pins, k = self.pins, self.lane
        self.pin_force = (pins.impulse_x[k] * motion.rate, pins.impulse_y[k] * motion.rate)
        x, y, torque = self.reaction
        self.reaction = ((x + pins.total_x[k]) * per_second, (y + pins.total_y[k]) * per_second, torque * per_second)

    @hot
    def aim_rows(self, motion: Motion) -> None:
        pins, k, joint = self.pins, self.lane, self.joint
        self.row_a, self.mass_a, self.inertia_a = pins.rows_a[k], pins.mass_a[k], pins.inertia_a[k]
        self.row_b, self.mass_b, self.inertia_b = pins.rows_b[k], pins.mass_b[k], pins.inertia_b[k]
        self.arm_a, self.arm_b = (pins.arm_ax[k], pins.arm_ay[k]), (pins.arm_bx[k], pins.arm_by[k])
        self.gap = (pins.gap_x[k], pins.gap_y[k])
        turned = motion.move(self.row_b)[2] - motion.move(self.row_a)[2]
        self.angle = joint._held._angle - joint._base._angle - joint._built_angle + turned
        joint._aim(motion)

    @kernel
    def tally_rows(self) -> None:
        force: XY = (self.reaction[0], self.reaction[1])
        torque = self.reaction[2]
        for row in self.rows:
            force = along(force, row.way, row.impulse())
            torque += (row.lever_b - cross(self.arm_b, row.way)) * row.impulse()
        self.reaction = (force[0], force[1], torque)

    @kernel
    def absorb(self, motion: Motion) -> None:
        """Take up a blow to either body at once. Only a rigid pin and locked rows can."""
        pins, k = self.pins, self.lane
        for row in self.rows:
            if row.locked:
                row.push(self, motion, -row.mass * row.speed(self, motion))
        if self.pin_is_rigid:
            a: Side = new_side()
            b: Side = new_side()
            gather(a, motion.state, pins.rows_a, 0, k, k + 1)
            gather(b, motion.state, pins.rows_b, 0, k, k + 1)
            impulse = opposite(pins.impulse_for(k, pins.parting(k, a, b)))
            pins.push(k, a, b, impulse)
            pins.total_x[k], pins.total_y[k] = pins.total_x[k] + impulse[0], pins.total_y[k] + impulse[1]
            scatter(a, motion.state, pins.rows_a, k, k + 1)
            scatter(b, motion.state, pins.rows_b, k, k + 1)

    @hot
    def exchange(self, tape: Tape) -> None:
        tape.make_room(5)
        self.pin_force, self.reaction = tape.xy(self.pin_force), tape.xya(self.reaction)
        for row in self.all_rows:
            row.exchange(tape)
