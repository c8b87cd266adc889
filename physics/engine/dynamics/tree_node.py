"""TreeNode: a body of a hinge tree, with the hinge or weld that hangs it from its parent.

                 parent_arm        arm
    parent's centre ------> pin <------ centre

Velocities, impulses and inertias are taken at the node's own pin. Angles are the node's against its parent's, whichever of
them the joint holds. The method is Featherstone's for articulated bodies (1983), in impulses.
"""

from __future__ import annotations

from physics.engine.dynamics.joints.axis import AxisConstraint
from physics.engine.dynamics.joints.constraint import JointConstraint
from physics.engine.dynamics.solver_bodies import SolverBodies
from physics.engine.native import XY, XYA, cclass, kernel
from physics.engine.state.body import BodyState
from physics.engine.tuning import DIRECT_TOLERANCE
from physics.engine.vec import (
    along,
    along3,
    cross,
    dot,
    dot3,
    inverse,
    left_of,
    minus,
    plus,
    right_of,
    rotate,
    rotation_of,
    scaled,
    scaled3,
)

# What the turn about the pin is doing, from slowest to fastest.
AT_LOW_STOP = -2
SLOWER = -1  # than its motor, which pushes with all its force
DRIVEN = 0
FASTER = 1
AT_HIGH_STOP = 2


@cclass
class TreeNode:
    parent: TreeNode
    slot: int
    is_fixed: bool  # it is terrain: the root, or a second anchor
    is_welded: bool
    has_axis: bool  # anything acts on the turn
    mass: float
    inertia: float
    inverse_mass: float
    inverse_inertia: float

    # At the start of the step.
    start_arm: XY
    start_parent_arm: XY
    offset: XY  # between the centres
    start_angle: float
    arm_length: float
    parent_arm_length: float

    # At the start of the substep, and as measured for its end.
    arm: XY
    parent_arm: XY
    move: XYA
    rotation: XY
    next_arm: XY
    next_parent_arm: XY
    gap: XY  # from the parent's side of the pin to its own

    # What is asked of the joint in this solve.
    opening: XY  # the speed of the gap, along the arms as they are
    goal: XY  # the gap at the end of the substep
    low: float  # speeds of the turn
    high: float
    target: float
    most: float  # the motor's impulse
    spring: XY  # impulse = spring[0] - spring[1] × speed
    state: int
    damper: float  # as in `Block.stiffen`
    wanted: float  # for that, less its inertia

    # The articulated inertia and momentum of it and all below it.
    linear: XYA  # xx, xy and yy
    coupling: XYA  # x and y with the angle, and the angle with itself
    momentum: XYA
    give: float  # the speed of the turn for a unit of impulse; 0 while that is held
    held_speed: float
    push: float  # the impulse on the turn while it is not held, beyond `impulse`

    velocity: XYA  # the solution
    change: XYA
    impulse: XYA  # on it from the joint, in this substep
    damper_impulse: float
    total: XYA  # over the step

    body: BodyState
    joint: JointConstraint
    axis: AxisConstraint
    sign: float  # 1 if the joint holds this body, -1 if it holds the parent
    stops: XY  # the least and the greatest angle

    @kernel
    def load(self, bodies: SolverBodies) -> None:
        """Start from its own inertia and momentum, before those of its children are added."""
        x, y, spin = bodies.velocity(self.slot)
        mass, inertia = self.mass, self.inertia + self.damper
        if self.is_fixed:
            # As a very heavy body at the pin, which gives a little: or else a chain drawn straight has no solution.
            px, py = scaled(along((x, y), left_of(self.arm), spin), mass)
            self.linear, self.coupling = (mass, 0.0, mass), (0.0, 0.0, inertia)
            self.momentum = along3((px, py, inertia * spin), self.impulse, 1.0)
        else:
            lever = right_of(self.arm)  # the centre's velocity for a unit of spin about the pin
            self.linear = (mass, 0.0, mass)
            self.coupling = (mass * lever[0], mass * lever[1], inertia + mass * dot(lever, lever))
            self.momentum = (mass * x, mass * y, self.inertia * spin - self.damper_impulse + mass * dot(lever, (x, y)))

    @kernel
    def fold(self) -> None:
        """Add to the parent what it feels of this node through the joint."""
        parent, state = self.parent, self.state
        xx, xy, yy = self.linear
        bx, by, turning = self.coupling
        px, py, angular = self.momentum
        if state & 1:
            give = 1.0 / (turning + self.spring[1])
            self.give, self.held_speed, self.push = give, 0.0, self.spring[0] - state * self.most - self.impulse[2]
            xx, xy, yy = along3((xx, xy, yy), (bx * bx, bx * by, by * by), -give)
            px, py, angular = along3((px, py, angular), (bx, by, turning), -give * (self.push + angular))
            if self.spring[1] > 0.0:
                self.fold_turn(scaled3((bx, by, turning), give * self.spring[1]))
        else:
            speed = self.target if state == DRIVEN else self.low if state == AT_LOW_STOP else self.high
            self.give, self.held_speed = 0.0, speed
            px, py, angular = px - bx * speed, py - by * speed, angular - turning * speed
            self.fold_turn((bx, by, turning))
        x, y = self.opening
        px, py = px - (xx * x + xy * y), py - (xy * x + yy * y)
        x, y = self.reach()
        cx, cy = xx * x + xy * y, xy * x + yy * y
        parent.linear = along3(parent.linear, (xx, xy, yy), 1.0)
        parent.coupling = along3(parent.coupling, (cx, cy, cx * x + cy * y), 1.0)
        parent.momentum = along3(parent.momentum, (px, py, angular + (px * x + py * y)), 1.0)

    @kernel
    def fold_turn(self, coupling: XYA) -> None:
        """The part that a joint which turns freely does not pass on."""
        parent = self.parent
        bx, by, turning = coupling
        parent.coupling = along3(parent.coupling, (bx, by, turning + 2.0 * dot((bx, by), self.reach())), 1.0)
        x, y, angular = parent.momentum
        parent.momentum = (x, y, angular - dot((bx, by), self.opening))

    @kernel
    def reach(self) -> XY:
        """The velocity of its pin for a unit of spin about its parent's."""
        return left_of(minus(self.parent_arm, self.parent.arm))

    @kernel
    def solve_root(self, bodies: SolverBodies) -> None:
        if self.is_fixed:
            self.velocity = bodies.velocity(self.slot)
            return
        bx, by, turning = self.coupling
        give, angular = inverse(turning), self.momentum[2]
        xx, xy, yy = along3(self.linear, (bx * bx, bx * by, by * by), -give)
        px, py = along((self.momentum[0], self.momentum[1]), (bx, by), -angular * give)
        share = inverse(xx * yy - xy * xy)
        x, y = (yy * px - xy * py) * share, (xx * py - xy * px) * share
        self.velocity = (x, y, (angular - (bx * x + by * y)) * give)

    @kernel
    def unfold(self) -> None:
        """Find its velocity from its parent's, and the change in the joint's impulse."""
        parent, linear, momentum = self.parent, self.linear, self.momentum
        arm, opening, coupling, give = self.reach(), self.opening, self.coupling, self.give
        # Its spin is linear in its parent's velocity. Finding the factors first keeps the wait for the parent short.
        per_x, per_y = -give * coupling[0], -give * coupling[1]
        per_spin = 1.0 - give * coupling[2] + dot((per_x, per_y), arm)
        alone = self.held_speed + give * (self.push + momentum[2]) + dot((per_x, per_y), opening)
        x, y, spin = parent.velocity
        own_spin = (alone + per_spin * spin) + (per_x * x + per_y * y)
        self.velocity = (x + opening[0] + arm[0] * spin, y + opening[1] + arm[1] * spin, own_spin)
        self.change = (
            dot3((linear[0], linear[1], self.coupling[0]), self.velocity) - momentum[0],
            dot3((linear[1], linear[2], self.coupling[1]), self.velocity) - momentum[1],
            dot3(self.coupling, self.velocity) - momentum[2],
        )

    @kernel
    def next_state(self) -> int:
        """The state that the solution calls for."""
        state, speed = self.state, self.velocity[2] - self.parent.velocity[2]
        if state & 1:
            if self.most > 0.0 and state * (self.target - speed) > DIRECT_TOLERANCE:
                return DRIVEN
            if speed < self.low - DIRECT_TOLERANCE:
                return AT_LOW_STOP
            return AT_HIGH_STOP if speed > self.high + DIRECT_TOLERANCE else state
        held, slack = self.held_speed, DIRECT_TOLERANCE * self.coupling[2]
        impulse = self.impulse[2] + self.change[2] - (self.spring[0] - self.spring[1] * held)
        if held > self.low and impulse > (self.most if held <= self.target else -self.most) + slack:
            return SLOWER if held <= self.target else FASTER
        if held < self.high and impulse < (-self.most if held >= self.target else self.most) - slack:
            return FASTER if held >= self.target else SLOWER
        return state

    @kernel
    def center_velocity(self) -> XYA:
        x, y, spin = self.velocity
        return x + spin * self.arm[1], y - spin * self.arm[0], spin

    @kernel
    def slip(self, bodies: SolverBodies) -> XY:
        """For a second anchor: how fast it gives."""
        x, y, spin = bodies.velocity(self.slot)
        return minus((self.velocity[0], self.velocity[1]), along((x, y), left_of(self.arm), spin))

    @kernel
    def measure(self, move: XYA) -> None:
        """After that move, and its parent's."""
        parent = self.parent
        self.move, self.rotation = move, rotation_by(move[2])
        self.next_arm = rotate(self.start_arm, self.rotation)
        self.next_parent_arm = rotate(self.start_parent_arm, parent.rotation)
        offset = plus(self.offset, minus(self.next_arm, self.next_parent_arm))
        self.gap = plus(offset, (move[0] - parent.move[0], move[1] - parent.move[1]))

    @kernel
    def apply(self, bodies: SolverBodies, sign: float) -> None:
        """Give the two bodies the joint's impulse, or take it back."""
        parent = self.parent
        x, y, torque = scaled3(self.impulse, sign)
        own = torque + cross(self.arm, (x, y)) + sign * self.damper_impulse
        bodies.nudge(self.slot, (x, y), self.inverse_mass, self.inverse_inertia * own)
        theirs = torque + cross(self.parent_arm, (x, y))
        bodies.nudge(parent.slot, (x, y), -parent.inverse_mass, -parent.inverse_inertia * theirs)


@kernel
def rotation_by(turn: float) -> XY:
    """Cosine and sine. The turn of one step is mostly small, and then these few terms are right to 10⁻¹⁰."""
    if abs(turn) > 0.3:
        return rotation_of(turn)
    q = turn * turn
    cos = (1.0 - 0.5 * q) + q * q * ((1.0 / 24.0 - q * (1.0 / 720.0)) + q * q * (1.0 / 40320.0))
    return cos, turn * ((1.0 - q * (1.0 / 6.0)) + q * q * (1.0 / 120.0 - q * (1.0 / 5040.0)))
