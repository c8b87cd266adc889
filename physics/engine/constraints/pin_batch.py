"""Pins solved many at a time by iteration, in lanes as contacts are.

They could share the direct solver's Pin, but a large net would then take 1.7 times as long.
"""

from __future__ import annotations

from physics.engine.constraints.bodies import SolverBodies
from physics.engine.constraints.lanes import gather, lane_of, scatter, set_lane
from physics.engine.constraints.rows import at_arm
from physics.engine.core.native import (
    XY,
    XYA,
    Floats,
    IntLanes,
    Lanes,
    Side,
    align_lanes,
    cclass,
    kernel,
    new_side,
    sqrt,
    vectorized,
)
from physics.engine.core.tuning import HUGE, TINY
from physics.engine.core.vec import add_to_triple, cross, mul_elementwise, rotate, rotation_of
from physics.engine.state.joint import JointState
from physics.engine.state.joint_kinds import DragState

PREPARE_PINS = 0
WARM_START_PINS = 1
SOLVE_PINS = 2
RELAX_PINS = 3
MEASURE_PINS = 4


@cclass
class PinBatch:
    """A pin in each lane. There a is the joint's base and b the body that it holds."""

    slots_a: IntLanes
    slots_b: IntLanes
    inverse_mass_a: Lanes
    inverse_mass_b: Lanes
    inverse_inertia_a: Lanes
    inverse_inertia_b: Lanes
    arm_ax: Lanes  # the arm from each centre of mass to its anchor
    arm_ay: Lanes
    arm_bx: Lanes
    arm_by: Lanes
    impulse_x: Lanes  # in this substep
    impulse_y: Lanes
    effective_mass_xx: Lanes  # the impulse for a unit of velocity: a symmetric matrix
    effective_mass_xy: Lanes
    effective_mass_yy: Lanes
    gap_x: Lanes  # from a's anchor to b's
    gap_y: Lanes
    pull: Lanes  # 1/s: the speed that a unit of gap is answered with
    scale: Lanes  # of the full impulse; under 1 is soft
    compliance: Lanes  # velocity for a unit of impulse
    rigid: Lanes  # 1 or 0
    reach: Lanes  # 1 if the force acts on a at b's anchor too, which keeps angular momentum across a gap; or 0
    total_x: Lanes  # impulse over the step
    total_y: Lanes
    start_ax: Lanes
    start_ay: Lanes
    start_bx: Lanes
    start_by: Lanes
    offset_x: Lanes  # between the centres at the start
    offset_y: Lanes
    max_impulse: Lanes

    count: int
    width: int  # lanes to take at once: all of them, or 1 if they share bodies
    capped: bool  # some lane has a `max_impulse`

    @kernel
    def assign_lane(self, k: int, joint: JointState, bodies: SolverBodies, bias: XY, is_lite: bool) -> None:
        """Load the joint's pin into lane k. `bias` is as from `softness`."""
        a, b = joint.base, joint.held
        h = bodies.h
        joint.begin_step()
        self.slots_a[k] = a.slot
        self.inverse_mass_a[k] = a.inverse_mass
        self.inverse_inertia_a[k] = a.inverse_inertia
        self.slots_b[k] = b.slot
        self.inverse_mass_b[k] = b.inverse_mass
        self.inverse_inertia_b[k] = b.inverse_inertia
        self.start_ax[k], self.start_ay[k] = joint.start_arm_a
        self.start_bx[k], self.start_by[k] = joint.start_arm_b
        self.offset_x[k], self.offset_y[k] = joint.offset
        self.impulse_x[k], self.impulse_y[k] = h * joint.pin_force[0], h * joint.pin_force[1]
        self.rigid[k] = 1.0 if joint.pin_is_rigid else 0.0
        self.pull[k] = bias[0] * bias[1]
        self.scale[k] = bias[1]
        self.compliance[k] = 0.0
        self.max_impulse[k] = HUGE
        self.reach[k] = 0.0 if is_lite or joint.pin_is_rigid else 1.0
        if joint.pin_is_springy:
            # Implicit Euler on the spring and damper, as in Box2D-Lite.
            stiffness, damping = joint.pin_spring()
            resistance = damping + h * stiffness
            self.pull[k] = stiffness / resistance if bias[0] > 0.0 or isinstance(joint, DragState) else 0.0
            self.scale[k] = 1.0
            self.compliance[k] = bodies.rate / resistance

            if joint.max_force != HUGE:
                self.max_impulse[k] = h * joint.max_force
                self.capped = True

    @kernel
    def release(self, k: int, velocities: Floats) -> None:
        """Take back lane k's impulse, and let it do nothing from now on."""
        impulse: XY = (self.impulse_x[k], self.impulse_y[k])
        on_a = at_arm(impulse, (self.arm_ax[k], self.arm_ay[k]))
        on_b = at_arm(impulse, (self.arm_bx[k], self.arm_by[k]))
        of_a: XYA = (self.inverse_mass_a[k], self.inverse_mass_a[k], self.inverse_inertia_a[k])
        of_b: XYA = (self.inverse_mass_b[k], self.inverse_mass_b[k], self.inverse_inertia_b[k])
        add_to_triple(velocities, self.slots_a[k], mul_elementwise(on_a, of_a), 1.0)
        add_to_triple(velocities, self.slots_b[k], mul_elementwise(on_b, of_b), -1.0)
        self.impulse_x[k] = self.impulse_y[k] = self.pull[k] = self.scale[k] = self.rigid[k] = 0.0

    @kernel
    def set_arms(self, k: int, arm_a: XY, arm_b: XY, moved: XY) -> None:
        xa, ya = arm_a
        xb, yb = arm_b
        self.gap_x[k], self.gap_y[k] = self.offset_x[k] + (xb - xa) + moved[0], self.offset_y[k] + (yb - ya) + moved[1]
        xa = xa + self.reach[k] * self.gap_x[k]
        ya = ya + self.reach[k] * self.gap_y[k]
        self.arm_ax[k] = xa
        self.arm_ay[k] = ya
        self.arm_bx[k] = xb
        self.arm_by[k] = yb
        straight = self.inverse_mass_a[k] + self.inverse_mass_b[k] + self.compliance[k]
        inverse_inertia_a = self.inverse_inertia_a[k]
        inverse_inertia_b = self.inverse_inertia_b[k]
        xx = straight + inverse_inertia_a * ya * ya + inverse_inertia_b * yb * yb
        xy = -inverse_inertia_a * xa * ya - inverse_inertia_b * xb * yb
        yy = straight + inverse_inertia_a * xa * xa + inverse_inertia_b * xb * xb
        # The determinant is at least straight², whatever rounding makes of it.
        share = 1.0 / max(xx * yy - xy * xy, straight * straight)
        self.effective_mass_xx[k] = yy * share
        self.effective_mass_xy[k] = -xy * share
        self.effective_mass_yy[k] = xx * share

    @kernel
    def prepare(self, first: int, end: int) -> None:
        for k in range(first, end):
            self.set_arms(k, (self.start_ax[k], self.start_ay[k]), (self.start_bx[k], self.start_by[k]), (0.0, 0.0))
            self.total_x[k] = self.total_y[k] = 0.0

    @kernel
    def update_arms(self, a: Floats, b: Floats, first: int, end: int) -> None:
        """Follow the bodies' moves so far in this step."""
        for k in range(first, end):
            move_a, move_b = lane_of(a, k), lane_of(b, k)
            arm_a = rotate((self.start_ax[k], self.start_ay[k]), rotation_of(move_a[2]))
            arm_b = rotate((self.start_bx[k], self.start_by[k]), rotation_of(move_b[2]))
            self.set_arms(k, arm_a, arm_b, (move_b[0] - move_a[0], move_b[1] - move_a[1]))

    @kernel
    def impulse_for(self, k: int, velocity: XY) -> XY:
        x, y = velocity
        xx = self.effective_mass_xx[k]
        xy = self.effective_mass_xy[k]
        yy = self.effective_mass_yy[k]
        return xx * x + xy * y, xy * x + yy * y

    @kernel
    def relative_velocity(self, k: int, a: Floats, b: Floats) -> XY:
        va = lane_of(a, k)
        vb = lane_of(b, k)
        return (
            (vb[0] - vb[2] * self.arm_by[k]) - (va[0] - va[2] * self.arm_ay[k]),
            (vb[1] + vb[2] * self.arm_bx[k]) - (va[1] + va[2] * self.arm_ax[k]),
        )

    @kernel
    def push(self, k: int, a: Floats, b: Floats, impulse: XY) -> None:
        x, y = impulse
        va = lane_of(a, k)
        vb = lane_of(b, k)
        inverse_mass_a = self.inverse_mass_a[k]
        turn_a = self.inverse_inertia_a[k] * cross((self.arm_ax[k], self.arm_ay[k]), impulse)
        inverse_mass_b = self.inverse_mass_b[k]
        turn_b = self.inverse_inertia_b[k] * cross((self.arm_bx[k], self.arm_by[k]), impulse)
        set_lane(a, k, (va[0] - inverse_mass_a * x, va[1] - inverse_mass_a * y, va[2] - turn_a))
        set_lane(b, k, (vb[0] + inverse_mass_b * x, vb[1] + inverse_mass_b * y, vb[2] + turn_b))

    @kernel
    def warm_start(self, a: Floats, b: Floats, first: int, end: int) -> None:
        for k in range(first, end):
            self.push(k, a, b, (self.impulse_x[k], self.impulse_y[k]))

    @kernel
    def solve(self, a: Floats, b: Floats, first: int, end: int, capped: bool) -> None:
        for k in range(first, end):
            old_x = self.impulse_x[k]
            old_y = self.impulse_y[k]
            relative_velocity = self.relative_velocity(k, a, b)
            scale = self.scale[k]
            compliance = self.compliance[k]
            pull = self.pull[k]
            excess_x = scale * (relative_velocity[0] + compliance * old_x) + pull * self.gap_x[k]
            excess = self.impulse_for(
                k, (excess_x, scale * (relative_velocity[1] + compliance * old_y) + pull * self.gap_y[k])
            )
            x, y = scale * old_x - excess[0], scale * old_y - excess[1]
            if capped:
                share = min(self.max_impulse[k] / max(sqrt(x * x + y * y), TINY), 1.0)
                x, y = x * share, y * share
            self.impulse_x[k], self.impulse_y[k] = x, y
            self.push(k, a, b, (x - old_x, y - old_y))

    @kernel
    def relax(self, a: Floats, b: Floats, first: int, end: int) -> None:
        """Take back the speed that closing the gap gave. A pin that is meant to give is left alone."""
        for k in range(first, end):
            excess = self.impulse_for(k, self.relative_velocity(k, a, b))
            change: XY = (-self.rigid[k] * excess[0], -self.rigid[k] * excess[1])
            self.impulse_x[k] += change[0]
            self.impulse_y[k] += change[1]
            self.total_x[k] += self.impulse_x[k]
            self.total_y[k] += self.impulse_y[k]
            self.push(k, a, b, change)


align_lanes(PinBatch)


@vectorized
def run_pin_pass(kind: int, batches: list[PinBatch], velocities: Floats, moves: Floats) -> None:
    a: Side = new_side()
    b: Side = new_side()
    for pins in batches:
        if kind == PREPARE_PINS:
            pins.prepare(0, pins.count)
        elif kind == MEASURE_PINS:
            gather(a, moves, pins.slots_a, 0, pins.count)
            gather(b, moves, pins.slots_b, 0, pins.count)
            pins.update_arms(a, b, 0, pins.count)
        else:
            first: int = 0
            while first < pins.count:
                end = first + pins.width
                gather(a, velocities, pins.slots_a, first, end)
                gather(b, velocities, pins.slots_b, first, end)
                if kind == WARM_START_PINS:
                    pins.warm_start(a, b, first, end)
                elif kind == SOLVE_PINS and pins.capped:
                    pins.solve(a, b, first, end, capped=True)
                elif kind == SOLVE_PINS:
                    pins.solve(a, b, first, end, capped=False)
                elif kind == RELAX_PINS:
                    pins.relax(a, b, first, end)
                scatter(a, velocities, pins.slots_a, first, end)
                scatter(b, velocities, pins.slots_b, first, end)
                first = end
