"""HingeTree: a mechanism of hinges and welds with no loop but through terrain, such as a rope, a bridge or a ragdoll.

It is a Block that can also ride in a lane of a TreeBatch. This file takes its numbers into that lane and out again.
"""

from __future__ import annotations

from typing import Any

from physics.engine.dynamics.block import Block
from physics.engine.dynamics.direct import reach_of
from physics.engine.dynamics.joints.axis import AxisConstraint
from physics.engine.dynamics.joints.constraint import JointConstraint, constraint_of
from physics.engine.dynamics.lanes import put_xy, put_xya, xy_at, xya_at
from physics.engine.dynamics.row_system import mass_of_all
from physics.engine.dynamics.tree_node import AT_HIGH_STOP, AT_LOW_STOP, DRIVEN, FASTER, SLOWER, TreeNode
from physics.engine.native import cclass, cfunc, hot, kernel, prefetch
from physics.engine.state.body import DYNAMIC, BodyState
from physics.engine.tuning import BARE_RADIUS, HEAD_BYTES, HUGE, RECORD_BYTES, RIGID
from physics.engine.vec import clamp, minus, scaled3, world_vector


@cclass
class HingeTree(Block):
    hung: list[BodyState]  # the root, and then each body after its parent
    links: list[JointConstraint]  # link i hangs body i + 1
    axes: list[AxisConstraint]  # the turn of each
    outline: Any  # for each of them: its parent's place and its three flags, as TreeNode has them

    @cfunc
    def plant(self) -> None:
        """After `set_up`, for joints that `form_a_tree`."""
        root = self.members[0]
        waiting: list[JointConstraint] = [joint for joint in self.joints if joint.is_grounded()][:1]
        if len(waiting) > 0:
            root = waiting[0].base if waiting[0].base.kind != DYNAMIC else waiting[0].held
        self.hung, self.links = [root], []
        outline = [(0, root.kind != DYNAMIC, False, False)]
        place: int = 0
        for body in self.hung:  # which grows as we go
            if body.kind == DYNAMIC:
                waiting = [
                    constraint_of(link) for link in body.joints if place == 0 or link is not self.links[place - 1]
                ]
            for joint in waiting:
                if joint.is_direct:
                    child = joint.other_than(body)
                    self.hung.append(child)
                    self.links.append(joint)
                    outline.append((place, child.kind != DYNAMIC, joint.axes[0].locked, len(joint.rows) > 0))
            waiting, place = [], place + 1
        self.outline, self.axes = tuple(outline), [link.axes[0] for link in self.links]

    @hot
    def can_turn(self) -> bool:
        """The articulated inertia has no number for a body that cannot."""
        for body in self.members:
            if body.fixed_rotation:
                return False
        return True

    @hot
    def read(self, nodes: list[TreeNode], k: int) -> None:
        for link in self.links:
            prefetch(link, RECORD_BYTES)
        for i in range(len(self.axes)):
            if nodes[i + 1].has_axis:
                prefetch(self.axes[i], HEAD_BYTES)
        for member in self.hung:
            prefetch(member, RECORD_BYTES)
        self.read_body(nodes[0], k, self.hung[0])
        for i in range(1, len(nodes)):
            node, body, joint = nodes[i], self.hung[i], self.links[i - 1]
            self.read_body(node, k, body)
            if node.is_fixed:  # its mass stands for the give of all the joints, as Block has it
                reach, node.mass[k] = reach_of(self.members), RIGID * mass_of_all(self.members) / len(self.links)
                node.inertia[k] = node.mass[k] * reach * reach
            sign = 1.0 if joint.held is body else -1.0
            self.read_pin(node, k, joint, body, self.hung[node.parent])
            torque = self.read_turn(node, k, joint, self.axes[i - 1], sign) if node.has_axis else 0.0
            put_xya(node.impulse, k, scaled3((joint.pin_force[0], joint.pin_force[1], torque), sign * self.bodies.h))

    @kernel
    def read_body(self, node: TreeNode, k: int, body: BodyState) -> None:
        node.slots[k], node.mass[k], node.inertia[k] = body.slot, body.mass, body.inertia
        node.inverse_mass[k], node.inverse_inertia[k] = body.inverse_mass, body.inverse_inertia
        put_xya(node.velocity, k, (0.0, 0.0, body.angular_velocity))
        if not node.is_fixed:
            self.bodies.limit_spin(body)

    @kernel
    def read_pin(self, node: TreeNode, k: int, joint: JointConstraint, body: BodyState, parent: BodyState) -> None:
        own = joint.held_anchor if joint.held is body else joint.base_anchor
        theirs = joint.base_anchor if joint.held is body else joint.held_anchor
        put_xy(node.start_arm, k, world_vector(body.pose, minus(own, body.local_center)))
        put_xy(node.start_parent_arm, k, world_vector(parent.pose, minus(theirs, parent.local_center)))
        put_xy(node.offset, k, minus(body.center, parent.center))

    @hot
    def read_turn(self, node: TreeNode, k: int, joint: JointConstraint, axis: AxisConstraint, sign: float) -> float:
        """Returns the torque on the held body, for the warm start."""
        bodies = self.bodies
        node.start_angle[k] = sign * (joint.held.angle - joint.base.angle - joint.reference_angle)
        low, high = (axis.rest if axis.locked else axis.low), (axis.rest if axis.locked else axis.high)
        put_xy(node.stops, k, (low, high) if sign > 0.0 else (-high, -low))
        node.rim[k] = max(joint.base.extent, joint.held.extent, BARE_RADIUS * bodies.meter)
        node.motor_speed[k], node.rest[k] = sign * axis.motor_speed, sign * axis.rest
        most = node.most[k] = HUGE if low == high else bodies.h * axis.motor_force

        node.state[k] = FASTER
        if axis.limit_force != 0.0 and low != high and abs(low if axis.limit_force > 0.0 else high) < HUGE:
            node.state[k] = AT_LOW_STOP if sign * axis.limit_force > 0.0 else AT_HIGH_STOP
        elif most > 0.0:
            driving = sign * bodies.h * axis.driving_force
            node.state[k] = DRIVEN if abs(driving) < 0.999 * most else SLOWER if driving > 0.0 else FASTER
        pull, damping = 0.0, 0.0
        if axis.sprung:
            joint.measure(bodies, 0.0)
            joint.decouple()
            pull, damping = axis.spring_impulse(bodies, 1.0, True)
        node.pull[k] = pull
        put_xy(node.spring, k, (0.0, damping))
        return axis.holding_force + axis.driving_force + axis.limit_force

    @hot
    def store(self, nodes: list[TreeNode], k: int) -> None:
        """Leave the warm start in the joints."""
        for i in range(1, len(nodes)):
            node, joint = nodes[i], self.links[i - 1]
            sign = 1.0 if joint.held is self.hung[i] else -1.0
            x, y, _ = scaled3(xya_at(node.impulse, k), sign)
            joint.store_pin(self.bodies, (x, y))
            if node.has_axis:
                self.store_turn(node, nodes[node.parent], k, self.axes[i - 1], sign)

    @kernel
    def store_turn(self, node: TreeNode, parent: TreeNode, k: int, axis: AxisConstraint, sign: float) -> None:
        """Share the one impulse out among the spring, the motor and the limit."""
        bodies, most, is_free = self.bodies, node.most[k], abs(node.state[k]) == FASTER
        preload, damping = xy_at(node.spring, k)
        spring = preload - damping * (xya_at(node.velocity, k)[2] - xya_at(parent.velocity, k)[2])
        rest, lag = xya_at(node.impulse, k)[2] - spring, xya_at(node.speeds, k)[1] - node.held_speed(k)
        motor = (
            -node.state[k] * most
            if is_free
            else clamp(rest, -most, most)
            if lag == 0.0
            else most
            if lag > 0.0
            else -most
        )
        if node.is_welded:
            spring, motor, rest = rest, 0.0, 0.0
        elif axis.low == axis.high:
            motor = 0.0
        axis.holding_force = bodies.next_force(axis.holding_force, sign * spring)
        axis.driving_force = bodies.next_force(axis.driving_force, sign * motor)
        axis.limit_force = 0.0 if is_free else sign * (rest - motor) * bodies.base_rate

    @hot
    def report(self, nodes: list[TreeNode], k: int, scale: float) -> None:
        """Set each joint's reaction to its impulse so far, times the scale."""
        for i in range(1, len(nodes)):
            joint = self.links[i - 1]
            joint.reaction = scaled3(xya_at(nodes[i].total, k), scale if joint.held is self.hung[i] else -scale)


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
