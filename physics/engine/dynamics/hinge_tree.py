"""HingeTree: a quick way through Block's substep, for a mechanism of hinges and welds with no loop but through terrain.

Ropes, bridges and ragdolls are such trees. One pass from the leaves to the root and one back solve them, with no matrix.
It takes only the usual case: when a joint is open or a substep does not settle, the Block takes over for the rest of the step.
"""

from __future__ import annotations

from physics.engine.dynamics.block import Block
from physics.engine.dynamics.direct import reach_of
from physics.engine.dynamics.joints.constraint import JointConstraint, constraint_of
from physics.engine.dynamics.row_system import mass_of_all
from physics.engine.dynamics.solver_bodies import SolverBodies
from physics.engine.dynamics.tree_node import AT_HIGH_STOP, AT_LOW_STOP, DRIVEN, FASTER, SLOWER, TreeNode, rotation_by
from physics.engine.native import XY, cclass, hot, kernel
from physics.engine.state.body import DYNAMIC, BodyState
from physics.engine.tuning import (
    BARE_RADIUS,
    DRIFT_SHARE,
    HUGE,
    JOINT_CORRECTIONS,
    JOINT_TOLERANCE,
    MOST_PIVOTS,
    MOST_TREE_PIVOTS,
    PUSH_SPEED,
    RIGID,
    STIFFEST,
)
from physics.engine.vec import (
    along,
    along3,
    clamp,
    is_zero,
    left_of,
    minus,
    norm,
    plus,
    scaled,
    scaled3,
    world_vector,
)


@cclass
class HingeTree(Block):
    root: TreeNode
    nodes: list[TreeNode]  # the others, each after its parent
    is_quick: bool  # the Block has not taken over

    @hot
    def plant(self) -> None:
        """After `set_up`, for joints that `form_a_tree`."""
        first = self.members[0]
        waiting: list[JointConstraint] = [joint for joint in self.joints if joint.is_grounded()][:1]
        if len(waiting) > 0:
            first = waiting[0].base if waiting[0].base.kind != DYNAMIC else waiting[0].held
        self.root, self.nodes = new_node(first), []
        grown: list[TreeNode] = [self.root]
        for node in grown:  # which grows as we go
            if not node.is_fixed:
                waiting = [constraint_of(link) for link in node.body.joints if link is not node.joint]
            for joint in waiting:
                if joint.is_direct:
                    child = new_node(joint.other_than(node.body))
                    child.parent, child.joint, child.axis = node, joint, joint.axes[0]
                    child.sign = 1.0 if joint.held is child.body else -1.0
                    self.nodes.append(child)
                    grown.append(child)
            waiting = []

    @hot
    def prepare(self, bodies: SolverBodies, meter: float) -> None:
        self.bodies, self.meter = bodies, meter
        self.is_quick = self.read_body(self.root)
        for node in self.nodes:
            self.is_quick &= self.read_body(node)
            self.read_joint(node)
        if self.is_quick:
            self.weigh_dampers(1.0)
        else:
            Block.prepare(self, bodies, meter)

    @kernel
    def read_body(self, node: TreeNode) -> bool:
        """False if it cannot turn, which the articulated inertia has no number for."""
        body = node.body
        node.slot, node.inverse_mass, node.inverse_inertia = body.slot, body.inverse_mass, body.inverse_inertia
        node.mass, node.inertia, node.velocity = body.mass, body.inertia, (0.0, 0.0, body.angular_velocity)
        node.move, node.rotation = (0.0, 0.0, 0.0), (1.0, 0.0)
        node.total, node.change, node.damper, node.damper_impulse = (0.0, 0.0, 0.0), (0.0, 0.0, 0.0), 0.0, 0.0
        if not node.is_fixed:
            self.bodies.limit_spin(body)
        elif node is not self.root:
            # It stands for the give of all the joints, as Block has it.
            reach, node.mass = reach_of(self.members), RIGID * mass_of_all(self.members) / len(self.nodes)
            node.inertia = node.mass * reach * reach
        return not (body.fixed_rotation and not node.is_fixed)

    @hot
    def read_joint(self, node: TreeNode) -> None:
        joint, axis, sign, h = node.joint, node.axis, node.sign, self.bodies.h
        body, parent = node.body, node.parent.body
        own, theirs = (
            (joint.held_anchor if sign > 0.0 else joint.base_anchor),
            (joint.base_anchor if sign > 0.0 else joint.held_anchor),
        )
        node.start_arm = node.arm = node.next_arm = world_vector(body.pose, minus(own, body.local_center))
        node.start_parent_arm = world_vector(parent.pose, minus(theirs, parent.local_center))
        node.parent_arm = node.next_parent_arm = node.start_parent_arm
        node.arm_length, node.parent_arm_length = norm(node.arm), norm(node.parent_arm)
        node.offset = minus(body.center, parent.center)
        node.gap = plus(node.offset, minus(node.arm, node.parent_arm))

        node.has_axis, node.is_welded, node.state = len(joint.rows) > 0, axis.locked, FASTER
        node.most, node.spring, torque = 0.0, (0.0, 0.0), 0.0
        if node.has_axis:
            node.start_angle = sign * (joint.held.angle - joint.base.angle - joint.reference_angle)
            low, high = (axis.rest if axis.locked else axis.low), (axis.rest if axis.locked else axis.high)
            node.stops = (low if sign > 0.0 else -high, high if sign > 0.0 else -low)
            node.most = HUGE if low == high else h * axis.motor_force
            driving, stopping = sign * axis.driving_force, sign * axis.limit_force
            torque = sign * axis.holding_force + driving + stopping
            if stopping != 0.0 and low != high and abs(node.stops[0] if stopping > 0.0 else node.stops[1]) < HUGE:
                node.state = AT_LOW_STOP if stopping > 0.0 else AT_HIGH_STOP
            elif node.most > 0.0:
                node.state = DRIVEN if abs(h * driving) < 0.999 * node.most else SLOWER if driving > 0.0 else FASTER
            if axis.sprung:
                joint.measure(self.bodies, 0.0)
                joint.decouple()
        node.impulse = (sign * h * joint.pin_force[0], sign * h * joint.pin_force[1], h * torque)

    @hot
    def warm_start(self) -> None:
        if not self.is_quick:
            Block.warm_start(self)
            return
        if self.bodies.is_displaced:
            self.catch_up()
        self.apply(1.0)

    @kernel
    def apply(self, sign: float) -> None:
        self.bodies.nudge(self.root.slot, (0.0, 0.0), 0.0, sign * self.root.inverse_inertia * self.root.damper_impulse)
        for node in self.nodes:
            node.apply(self.bodies, sign)

    @kernel
    def catch_up(self) -> None:
        """The last substep has measured where the bodies are, unless an impact has moved them since."""
        bodies = self.bodies
        moved: bool = not is_zero(along3(bodies.move(self.root.slot), self.root.move, -1.0))
        for node in self.nodes:
            moved |= not is_zero(along3(bodies.move(node.slot), node.move, -1.0))
        if moved:
            self.root.move = bodies.move(self.root.slot)
            self.root.rotation = rotation_by(self.root.move[2])
            for node in self.nodes:
                node.measure(bodies.move(node.slot))
                node.arm, node.parent_arm = node.next_arm, node.next_parent_arm

    @hot
    def solve(self) -> None:
        if self.is_quick and not self.solve_quickly():
            self.apply(-1.0)
            self.store()
            self.is_quick = False
            Block.prepare(self, self.bodies, self.meter)
            Block.warm_start(self)
        if not self.is_quick:
            Block.solve(self)

    @hot
    def solve_quickly(self) -> bool:
        """If it fails, it has changed no velocity or impulse."""
        bodies, h = self.bodies, self.bodies.h
        drift = DRIFT_SHARE * PUSH_SPEED * self.meter / bodies.base_rate  # the widest gap that is the solver's own
        self.root.damper = max(self.root.wanted, 0.0)
        for node in self.nodes:
            if max(abs(node.gap[0]), abs(node.gap[1])) >= drift or (
                node.has_axis and not self.aim(node, bodies.base_rate)
            ):
                return False
            node.goal, node.damper = scaled(node.gap, 1.0 - h * bodies.base_rate), max(node.wanted, 0.0)
            # Anchors move on arcs. Guess how far they bend from the last spins.
            bend = minus(bend_of(node.arm, node.velocity[2], h), bend_of(node.parent_arm, node.parent.velocity[2], h))
            node.opening = along(bend, node.gap, -bodies.base_rate)

        error, caution = HUGE, 1.0
        for _ in range(JOINT_CORRECTIONS):
            if not self.pivot():
                return False
            if self.weigh_dampers(caution):
                self.root.damper, error = max(self.root.wanted, 0.0), HUGE
                for node in self.nodes:
                    node.damper = max(node.wanted, 0.0)
                continue
            last, error = error, self.correct_opening()
            if error < JOINT_TOLERANCE * self.meter:
                self.accept()
                return True
            if error > 0.5 * last:
                caution *= 4.0
        return False

    @kernel
    def aim(self, node: TreeNode, bias_rate: float) -> bool:
        """Set the speeds that the turn may have, as `JointRow.aim` does. False if it is too far past a stop."""
        bodies, axis = self.bodies, node.axis
        angle = node.start_angle + (node.move[2] - node.parent.move[2])
        down, up = node.stops[0] - angle, node.stops[1] - angle
        if node.stops[0] == node.stops[1]:
            node.low, node.high, node.target = -HUGE, HUGE, down * bias_rate
        else:
            node.low, node.high = (
                down * (bodies.rate if down < 0.0 else bias_rate),
                up * (bodies.rate if up > 0.0 else bias_rate),
            )
            node.target = clamp(node.sign * axis.motor_speed, node.low, node.high)
        if axis.sprung and bias_rate > 0.0:
            node.spring = axis.spring_impulse(bodies, angle - node.sign * axis.rest, True)
        rim = max(node.body.extent, node.parent.body.extent, BARE_RADIUS * self.meter)
        return max(down, -up) * bias_rate * rim < DRIFT_SHARE * PUSH_SPEED * self.meter

    @hot
    def pivot(self) -> bool:
        """Solve, and change the states that prove wrong. If that goes on too long, change one at a time (Murty's rule)."""
        bodies, nodes = self.bodies, self.nodes
        for round in range(MOST_TREE_PIVOTS):
            self.root.load(bodies)
            for node in nodes:
                node.load(bodies)
            for i in range(len(nodes) - 1, -1, -1):
                nodes[i].fold()
            self.root.solve_root(bodies)
            settled: bool = True
            for node in nodes:
                node.unfold()
                if node.has_axis and (settled or round < MOST_PIVOTS):
                    state = node.next_state()
                    settled &= state == node.state
                    node.state = state
            if settled:
                return True
        return False

    @kernel
    def weigh_dampers(self, caution: float) -> bool:
        """Geometric stiffness, as in `Block.stiffen`. True if the last solve had far too little."""
        root, nodes, scale = self.root, self.nodes, caution * self.bodies.h
        root.wanted = -root.inertia
        for node in nodes:
            node.wanted = -node.inertia
        short: bool = False
        for i in range(len(nodes) - 1, -1, -1):
            node, parent = nodes[i], nodes[i].parent
            load = scale * norm((node.impulse[0] + node.change[0], node.impulse[1] + node.change[1]))
            wanted = 0.0 if node.is_fixed else node.wanted + load * node.arm_length
            parent.wanted += load * node.parent_arm_length
            if node.is_welded and not parent.is_fixed:  # the two turn as one
                parent.wanted, wanted = parent.wanted + wanted, 0.0
            node.wanted = min(wanted, STIFFEST * node.inertia)
            short |= node.wanted > node.inertia + 2.0 * node.damper
        root.wanted = 0.0 if root.is_fixed else min(root.wanted, STIFFEST * root.inertia)
        return short or root.wanted > root.inertia + 2.0 * root.damper

    @kernel
    def correct_opening(self) -> float:
        """Measure the end of the substep, and allow for what is left of each gap. Returns the widest, or NaN."""
        bodies, root, widest, total = self.bodies, self.root, 0.0, 0.0
        root.move = along3(bodies.move(root.slot), root.velocity, bodies.h)
        root.rotation = rotation_by(root.move[2])
        for node in self.nodes:
            velocity = node.center_velocity()
            if node.is_fixed:
                velocity = bodies.velocity(node.slot)
            node.measure(along3(bodies.move(node.slot), velocity, bodies.h))
            error = minus(node.gap, node.goal)
            if node.is_fixed:  # what the anchor gives is no error
                error = along(error, node.slip(bodies), bodies.h)
            node.opening = along(node.opening, error, -bodies.rate)
            widest, total = max(widest, abs(error[0]), abs(error[1])), total + (error[0] + error[1])
        return widest + 0.0 * total

    @kernel
    def accept(self) -> None:
        bodies, root = self.bodies, self.root
        if not root.is_fixed:
            bodies.set_velocity(root.slot, root.velocity)
            root.damper_impulse = -root.damper * root.velocity[2]
        for node in self.nodes:
            if not node.is_fixed:
                bodies.set_velocity(node.slot, node.center_velocity())
            node.impulse, node.change = along3(node.impulse, node.change, 1.0), (0.0, 0.0, 0.0)
            node.total, node.damper_impulse = along3(node.total, node.impulse, 1.0), -node.damper * node.velocity[2]
            node.arm, node.parent_arm = node.next_arm, node.next_parent_arm

    @hot
    def relax(self, is_last: bool) -> None:
        """Taking out the speed along the joints changes no later position, so it waits for the end of the step."""
        if not self.is_quick:
            Block.relax(self, is_last)
        elif is_last:
            for node in self.nodes:
                node.opening, node.total = (0.0, 0.0), along3(node.total, node.impulse, -1.0)
                if node.has_axis:
                    self.aim(node, 0.0)
            if not self.pivot():
                for node in self.nodes:
                    node.total = along3(node.total, node.impulse, 1.0)
                return
            self.accept()

    @hot
    def store(self) -> None:
        """Leave the warm start in the joints."""
        bodies = self.bodies
        for node in self.nodes:
            joint, axis, sign = node.joint, node.axis, node.sign
            joint.store_pin(bodies, (sign * node.impulse[0], sign * node.impulse[1]))
            if node.has_axis:
                spring = node.spring[0] - node.spring[1] * (node.velocity[2] - node.parent.velocity[2])
                rest = node.impulse[2] - spring
                motor = (
                    clamp(rest, -node.most, node.most)
                    if node.held_speed == node.target
                    else (node.most if node.held_speed < node.target else -node.most)
                )
                motor = -node.state * node.most if node.state & 1 else motor
                if node.is_welded:
                    spring, motor, rest = rest, 0.0, 0.0
                elif node.stops[0] == node.stops[1]:
                    motor = 0.0
                axis.holding_force = bodies.next_force(axis.holding_force, sign * spring)
                axis.driving_force = bodies.next_force(axis.driving_force, sign * motor)
                axis.limit_force = 0.0 if node.state & 1 else sign * (rest - motor) * bodies.base_rate

    @hot
    def finish(self, dt: float) -> None:
        if self.is_quick:
            self.store()
        else:
            Block.finish(self, dt)
        for node in self.nodes:
            reaction = scaled3(node.total, node.sign / dt)
            if not self.is_quick:
                reaction = along3(reaction, node.joint.reaction, 1.0)
            node.joint.reaction = reaction


@kernel
def bend_of(arm: XY, spin: float, h: float) -> XY:
    """How much slower than spin × arm the arm's end moves over a substep, to third order."""
    turn = spin * h
    return scaled(along(arm, left_of(arm), turn * (1.0 / 3.0)), 0.5 * spin * turn)


@hot
def new_node(body: BodyState) -> TreeNode:
    node: TreeNode = TreeNode.__new__(TreeNode)
    node.body, node.is_fixed = body, body.kind != DYNAMIC
    return node


@hot
def form_a_tree(members: list[BodyState], joints: list[JointConstraint]) -> bool:
    """With a second anchor there must be no motor, which could fight it."""
    anchors: int = 0
    has_motor: bool = False
    for joint in joints:
        if not joint.pin_is_rigid:
            return False
        anchors += joint.is_grounded()
        has_motor |= joint.motor is not None
    return len(joints) - anchors == len(members) - 1 and not (anchors > 1 and has_motor)
