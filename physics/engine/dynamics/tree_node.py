"""TreeNode: a body of a hinge tree, with the hinge or weld that hangs it from its parent. Each lane is another tree's.

                 parent_arm        arm
    parent's centre ------> pin <------ centre

Velocities, impulses and inertias are taken at the node's own pin. Angles are the node's against its parent's, whichever
of them the joint holds. The method is Featherstone's for articulated bodies (1983), in impulses.
"""

from __future__ import annotations

from physics.engine.dynamics.lanes import put_xy, put_xya, xy_at, xya_at
from physics.engine.native import (
    XY,
    XYA,
    Floats,
    Wide,
    WideInts,
    WideXY,
    WideXYA,
    align_lanes,
    cclass,
    each_lane,
    kernel,
)
from physics.engine.tuning import DIRECT_TOLERANCE, HUGE, STIFFEST
from physics.engine.vec import (
    along,
    along3,
    clamp,
    cross,
    dot,
    dot3,
    inverse,
    left_of,
    minus,
    norm,
    plus,
    right_of,
    rotate,
    rotation_of,
    scaled,
    triple,
)

# What the turn about the pin is doing, from slowest to fastest. They are floats, as all in a vector must be.
AT_LOW_STOP = -2.0
SLOWER = -1.0  # than its motor, which pushes with all its force
DRIVEN = 0.0
FASTER = 1.0
AT_HIGH_STOP = 2.0


@cclass
class TreeNode:
    """A method that takes `k` works on that lane, and the others on all."""

    # At the start of the step.
    slots: WideInts
    mass: Wide
    inertia: Wide
    inverse_mass: Wide
    inverse_inertia: Wide
    start_arm: WideXY
    start_parent_arm: WideXY
    arm_lengths: WideXY  # of those two
    offset: WideXY  # between the centres

    # At the start of the substep, and as measured for its end.
    given_velocity: WideXYA  # of its centre, with the warm start
    arm: WideXY
    parent_arm: WideXY
    move: WideXYA
    rotation: WideXY
    next_arm: WideXY
    next_parent_arm: WideXY
    gap: WideXY  # from the parent's side of the pin to its own

    # What is asked of the pin in this solve.
    opening: WideXY  # the speed of the gap, along the arms as they are
    goal: WideXY  # the gap at the end of the substep
    error: WideXY  # by which the last solve missed that
    damper: Wide  # as in `Block.stiffen`
    wanted: Wide  # for that, less its inertia

    # The articulated inertia and momentum of it and all below it.
    linear: WideXYA  # xx, xy and yy
    coupling: WideXYA  # x and y with the angle, and the angle with itself
    momentum: WideXYA
    give: Wide  # the speed of the turn for a unit of impulse; 0 while that is held

    velocity: WideXYA  # the solution
    change: WideXYA
    impulse: WideXYA  # on it from the joint, in this substep
    damper_impulse: Wide
    warm_start: WideXYA  # what those impulses add to its centre's velocity
    total: WideXYA  # impulse over the step

    # What acts on the turn.
    start_angle: Wide
    stops: WideXY  # the least and the greatest angle
    rim: Wide  # the length by which an error of angle counts
    motor_speed: Wide
    most: Wide  # the motor's impulse
    rest: Wide
    pull: Wide  # the spring's impulse for a radian from its rest
    spring: WideXY  # impulse = spring[0] - spring[1] × speed
    speeds: WideXYA  # the least, the motor's and the greatest
    state: Wide

    # The same in every lane.
    count: int  # of lanes in use
    parent: int  # its place among the nodes
    is_fixed: bool  # it is terrain: the root, or a second anchor
    is_welded: bool
    has_axis: bool  # anything acts on the turn

    @kernel
    def gather(self, velocities: Floats) -> None:
        for k in each_lane(self.count):
            put_xya(self.given_velocity, k, triple(velocities, self.slots[k]))

    @kernel
    def own_warm_start(self) -> None:
        for k in each_lane(self.count):
            x, y, torque = xya_at(self.impulse, k)
            turn = torque + cross(xy_at(self.arm, k), (x, y)) + self.damper_impulse[k]
            put_xya(
                self.warm_start, k, (x * self.inverse_mass[k], y * self.inverse_mass[k], turn * self.inverse_inertia[k])
            )

    @kernel
    def push_parent(self, parent: TreeNode) -> None:
        for k in each_lane(self.count):
            x, y, torque = xya_at(self.impulse, k)
            turn, inverse_mass = torque + cross(xy_at(self.parent_arm, k), (x, y)), parent.inverse_mass[k]
            add_xya(parent.warm_start, k, (-x * inverse_mass, -y * inverse_mass, -turn * parent.inverse_inertia[k]))

    @kernel
    def aim_pin(self, parent: TreeNode, h: float, bias_rate: float, widest: Floats) -> None:
        for k in each_lane(self.count):
            gap = xy_at(self.gap, k)
            # Anchors move on arcs. Guess how far they bend from the last spins.
            bend = bend_of(xy_at(self.arm, k), xya_at(self.velocity, k)[2], h)
            bend = minus(bend, bend_of(xy_at(self.parent_arm, k), xya_at(parent.velocity, k)[2], h))
            put_xy(self.opening, k, along(bend, gap, -bias_rate))
            put_xy(self.goal, k, scaled(gap, 1.0 - h * bias_rate))
            widest[k] = max(widest[k], abs(gap[0]), abs(gap[1]))

    @kernel
    def angle(self, parent: TreeNode, k: int) -> float:
        return self.start_angle[k] + (xya_at(self.move, k)[2] - xya_at(parent.move, k)[2])

    @kernel
    def aim_turn(self, parent: TreeNode, rate: float, bias_rate: float, widest: Floats) -> None:
        """Set the speeds that the turn may have, as `JointRow.aim` does."""
        for k in each_lane(self.count):
            stops, angle = xy_at(self.stops, k), self.angle(parent, k)
            down, up = stops[0] - angle, stops[1] - angle
            low, high = down * (rate if down < 0.0 else bias_rate), up * (rate if up > 0.0 else bias_rate)
            driven: XYA = (low, clamp(self.motor_speed[k], low, high), high)
            put_xya(self.speeds, k, (-HUGE, down * bias_rate, HUGE) if stops[0] == stops[1] else driven)
            widest[k] = max(widest[k], max(down, -up) * self.rim[k])

    @kernel
    def wind_spring(self, parent: TreeNode) -> None:
        for k in each_lane(self.count):
            self.spring[k] = self.pull[k] * (self.angle(parent, k) - self.rest[k])

    @kernel
    def load(self) -> None:
        """Start from its own inertia and momentum, before those of its children are added."""
        for k in each_lane(self.count):
            x, y, spin = xya_at(self.given_velocity, k)
            mass, lever = self.mass[k], right_of(xy_at(self.arm, k))  # the centre's velocity for a spin about the pin
            put_xya(self.linear, k, (mass, 0.0, mass))
            turning = self.inertia[k] + self.damper[k] + mass * dot(lever, lever)
            put_xya(self.coupling, k, (mass * lever[0], mass * lever[1], turning))
            angular = self.inertia[k] * spin - self.damper_impulse[k] + mass * dot(lever, (x, y))
            put_xya(self.momentum, k, (mass * x, mass * y, angular))

    @kernel
    def load_anchor(self) -> None:
        """As a very heavy body at the pin, which gives a little: or else a chain drawn straight has no solution."""
        for k in each_lane(self.count):
            mass, inertia, spin = self.mass[k], self.inertia[k], xya_at(self.given_velocity, k)[2]
            px, py = scaled(self.given_at_pin(k), mass)
            put_xya(self.linear, k, (mass, 0.0, mass))
            put_xya(self.coupling, k, (0.0, 0.0, inertia))
            put_xya(self.momentum, k, along3((px, py, inertia * spin), xya_at(self.impulse, k), 1.0))

    @kernel
    def given_at_pin(self, k: int) -> XY:
        x, y, spin = xya_at(self.given_velocity, k)
        return along((x, y), left_of(xy_at(self.arm, k)), spin)

    @kernel
    def reach(self, parent: TreeNode, k: int) -> XY:
        """The velocity of its pin for a unit of spin about its parent's."""
        return left_of(minus(xy_at(self.parent_arm, k), xy_at(parent.arm, k)))

    @kernel
    def held_speed(self, k: int) -> float:
        """Of the turn, or 0 if it is free."""
        state = self.state[k]
        low, target, high = xya_at(self.speeds, k)
        return target if state == DRIVEN else low if state == AT_LOW_STOP else high if state == AT_HIGH_STOP else 0.0

    @kernel
    def own_spin(self, k: int, has_axis: bool) -> float:
        """The spin that it would have if its pin and its parent stood still."""
        angular = xya_at(self.momentum, k)[2]
        if not has_axis:
            return self.give[k] * angular
        push = self.spring[k] - self.state[k] * self.most[k] - xya_at(self.impulse, k)[2]
        return self.held_speed(k) + self.give[k] * (push + angular)

    @kernel
    def fold(self, parent: TreeNode, has_axis: bool) -> None:
        """Add to the parent what it feels of this node through the joint."""
        for k in each_lane(self.count):
            bx, by, turning = xya_at(self.coupling, k)
            damping = xy_at(self.spring, k)[1] if has_axis else 0.0
            is_free: bool = not has_axis or abs(self.state[k]) == FASTER
            give = inverse(turning + damping)
            give = self.give[k] = give if is_free else 0.0
            xx, xy, yy = along3(xya_at(self.linear, k), (bx * bx, bx * by, by * by), -give)
            px, py, angular = along3(xya_at(self.momentum, k), (bx, by, turning), -self.own_spin(k, has_axis))
            x, y = xy_at(self.opening, k)
            px, py = px - (xx * x + xy * y), py - (xy * x + yy * y)

            x, y = self.reach(parent, k)
            cx, cy = xx * x + xy * y, xy * x + yy * y
            coupling: XYA = (cx, cy, cx * x + cy * y)
            if has_axis:  # a held turn passes its inertia on, and a damped one a share of it
                share = give * damping if is_free else 1.0
                coupling = along3(coupling, (bx, by, turning + 2.0 * (bx * x + by * y)), share)
                angular -= share * dot((bx, by), xy_at(self.opening, k))
            add_xya(parent.linear, k, (xx, xy, yy))
            add_xya(parent.coupling, k, coupling)
            add_xya(parent.momentum, k, (px, py, angular + (px * x + py * y)))

    @kernel
    def solve_root(self) -> None:
        for k in each_lane(self.count):
            bx, by, turning = xya_at(self.coupling, k)
            px, py, angular = xya_at(self.momentum, k)
            give = inverse(turning)
            xx, xy, yy = along3(xya_at(self.linear, k), (bx * bx, bx * by, by * by), -give)
            px, py = along((px, py), (bx, by), -angular * give)
            share = inverse(xx * yy - xy * xy)
            x, y = (yy * px - xy * py) * share, (xx * py - xy * px) * share
            put_xya(self.velocity, k, (x, y, (angular - (bx * x + by * y)) * give))

    @kernel
    def unfold(self, parent: TreeNode, has_axis: bool) -> None:
        """Find its velocity from its parent's, and the change in the joint's impulse."""
        for k in each_lane(self.count):
            x, y, spin = xya_at(parent.velocity, k)
            x, y = along(plus((x, y), xy_at(self.opening, k)), self.reach(parent, k), spin)
            coupling, linear, momentum = xya_at(self.coupling, k), xya_at(self.linear, k), xya_at(self.momentum, k)
            velocity: XYA = (x, y, (spin + self.own_spin(k, has_axis)) - self.give[k] * dot3(coupling, (x, y, spin)))
            put_xya(self.velocity, k, velocity)
            px = dot3((linear[0], linear[1], coupling[0]), velocity)
            py = dot3((linear[1], linear[2], coupling[1]), velocity)
            angular = dot3(coupling, velocity) - momentum[2] if has_axis else 0.0
            put_xya(self.change, k, (px - momentum[0], py - momentum[1], angular))

    @kernel
    def change_states(self, parent: TreeNode, most_changes: float, changes: Floats) -> None:
        """Take the state that the solution calls for, in each lane that has not had its share of changes."""
        for k in each_lane(self.count):
            state, speed = self.state[k], xya_at(self.velocity, k)[2] - xya_at(parent.velocity, k)[2]
            is_free = if_positive(0.5 - abs(abs(state) - FASTER))
            change = is_free * self.change_of_free(k, speed) + (1.0 - is_free) * self.change_of_held(k)
            self.state[k] = state + if_positive(most_changes - changes[k]) * change
            changes[k] += abs(change)

    @kernel
    def change_of_free(self, k: int, speed: float) -> float:
        """It is driven if it has passed its motor's speed, and otherwise stopped if it has passed a limit's."""
        state = self.state[k]
        low, target, high = xya_at(self.speeds, k)
        is_driven = if_positive(min(self.most[k], state * (target - speed) - DIRECT_TOLERANCE))
        to_low = if_positive(low - speed - DIRECT_TOLERANCE) * (AT_LOW_STOP - state)
        to_high = if_positive(speed - high - DIRECT_TOLERANCE) * (AT_HIGH_STOP - state)
        return is_driven * (DRIVEN - state) + (1.0 - is_driven) * (to_low + to_high)

    @kernel
    def change_of_held(self, k: int) -> float:
        """It comes free, downward or upward, if holding it takes more than the motor has on that side."""
        held, most, slack = self.held_speed(k), self.most[k], DIRECT_TOLERANCE * xya_at(self.coupling, k)[2]
        low, target, high = xya_at(self.speeds, k)
        spring = xy_at(self.spring, k)
        impulse = xya_at(self.impulse, k)[2] + xya_at(self.change, k)[2] - (spring[0] - spring[1] * held)
        below, above = SLOWER + 2.0 * if_positive(held - target), FASTER - 2.0 * if_positive(target - held)
        goes_down = if_positive(min(held - low, impulse + below * most - slack))
        goes_up = if_positive(min(high - held, -impulse - above * most - slack))
        return goes_down * (below - self.state[k]) + goes_up * (above - self.state[k])

    @kernel
    def weigh_damper(self, parent: TreeNode, scales: Floats) -> None:
        """Geometric stiffness, as in `Block.stiffen`. Its children have added their part to `wanted`."""
        passed_on = 1.0 if self.is_welded and not parent.is_fixed else 0.0  # the two turn as one
        for k in each_lane(self.count):
            x, y, _ = along3(xya_at(self.impulse, k), xya_at(self.change, k), 1.0)
            own, theirs = scaled(xy_at(self.arm_lengths, k), scales[k] * norm((x, y)))
            parent.wanted[k] += theirs + passed_on * (self.wanted[k] + own)
            self.wanted[k] = (1.0 - passed_on) * (self.wanted[k] + own)

    @kernel
    def note_shortfall(self, shortfalls: Floats) -> None:
        """It is positive if the last solve had far too little of a damper."""
        limit = 0.0 if self.is_fixed else STIFFEST
        for k in each_lane(self.count):
            self.wanted[k] = clamp(self.wanted[k], 0.0, limit * self.inertia[k])
            shortfalls[k] = max(shortfalls[k], self.wanted[k] - (self.inertia[k] + 2.0 * self.damper[k]))

    @kernel
    def center_velocity(self, k: int) -> XYA:
        x, y, spin = xya_at(self.velocity, k)
        x, y = along((x, y), right_of(xy_at(self.arm, k)), spin)
        return x, y, spin

    @kernel
    def move_on(self, moves: Floats, seconds: float, is_fixed: bool) -> None:
        for k in each_lane(self.count):
            velocity = xya_at(self.given_velocity, k) if is_fixed else self.center_velocity(k)
            move = along3(triple(moves, self.slots[k]), velocity, seconds)
            put_xya(self.move, k, move)
            put_xy(self.rotation, k, rotation_of(move[2]))

    @kernel
    def measure(self, parent: TreeNode) -> None:
        """After `move_on`, and its parent's."""
        for k in each_lane(self.count):
            arm = rotate(xy_at(self.start_arm, k), xy_at(self.rotation, k))
            parent_arm = rotate(xy_at(self.start_parent_arm, k), xy_at(parent.rotation, k))
            x, y, _ = along3(xya_at(self.move, k), xya_at(parent.move, k), -1.0)
            put_xy(self.next_arm, k, arm)
            put_xy(self.next_parent_arm, k, parent_arm)
            put_xy(self.gap, k, plus(plus(xy_at(self.offset, k), minus(arm, parent_arm)), (x, y)))

    @kernel
    def note_error(self, h: float, is_fixed: bool, widest: Floats) -> None:
        """A NaN, which `max` would drop, counts as HUGE."""
        for k in each_lane(self.count):
            error = minus(xy_at(self.gap, k), xy_at(self.goal, k))
            if is_fixed:  # what an anchor gives is no error
                error = along(error, minus(xy_at(self.velocity, k), self.given_at_pin(k)), h)
            put_xy(self.error, k, error)
            size = max(abs(error[0]), abs(error[1]))
            widest[k] = max(widest[k], size if abs(error[0] + error[1]) < HUGE else HUGE)

    @kernel
    def stiffen(self, chosen: Floats) -> None:
        for k in each_lane(self.count):
            wanted, damper = self.wanted[k], self.damper[k]
            self.damper[k] = wanted if chosen[k] > 0.0 else damper

    @kernel
    def correct_opening(self, rates: Floats) -> None:
        for k in each_lane(self.count):
            put_xy(self.opening, k, along(xy_at(self.opening, k), xy_at(self.error, k), -rates[k]))

    @kernel
    def accept(self, chosen: Floats, adds_substep: bool) -> None:
        """Take the change into the impulse, in the chosen lanes."""
        for k in each_lane(self.count):
            change = xya_at(self.change, k)
            change = change if chosen[k] > 0.0 else (0.0, 0.0, 0.0)
            add_xya(self.impulse, k, change)
            add_xya(self.total, k, xya_at(self.impulse, k) if adds_substep else change)
            self.damper_impulse[k] = -self.damper[k] * xya_at(self.velocity, k)[2]

    @kernel
    def take_arms(self) -> None:
        for k in each_lane(self.count):
            put_xy(self.arm, k, xy_at(self.next_arm, k))
            put_xy(self.parent_arm, k, xy_at(self.next_parent_arm, k))


align_lanes(TreeNode)


@kernel
def if_positive(value: float) -> float:
    """1 or 0. Choices are made by multiplying with this, because the compiler gives up on nested ones."""
    return clamp(value * 1e300, 0.0, 1.0)


@kernel
def add_xya(field: Floats, k: int, value: XYA) -> None:
    put_xya(field, k, along3(xya_at(field, k), value, 1.0))


@kernel
def bend_of(arm: XY, spin: float, h: float) -> XY:
    """How much slower than spin × arm the arm's end moves over a substep, to third order."""
    turn = spin * h
    return scaled(along(arm, left_of(arm), turn * (1.0 / 3.0)), 0.5 * spin * turn)
