"""Mechanisms: the groups of awake dynamic bodies that joints connect.

One is kept until a joint or a body of its own changes, or it falls asleep. So an edit costs in proportion to its own
mechanism. No two share a dynamic body, so their order does not matter.
"""

from __future__ import annotations

from physics.engine.constraints.block import Block
from physics.engine.core.native import cclass, hot
from physics.engine.core.tuning import HUGE
from physics.engine.core.vec import dot
from physics.engine.state.body import DYNAMIC, BodyState, id_of, is_in_mechanism
from physics.engine.state.joint import JointState
from physics.engine.state.joint_kinds import DragState


@cclass
class Mechanism:
    index: int  # among the awake ones
    members: list[BodyState]  # in an order that does not depend on history
    joints: list[JointState]  # oldest first
    block: Block  # with the joints that are solved directly
    is_grounded: bool  # whether any of those is fixed to something that cannot be pushed
    heaviest: float  # the mass of a member, or HUGE if it may break, or be harder to stop than its masses say
    is_settling: bool  # whether it is slow, and has no motor
    has_drag: bool
    is_driven: bool  # whether a motor or a moving range drives it
    is_starting: bool  # whether a motor or a range takes a new speed in this step
    is_in_island: bool  # whether a larger block has taken it in for this step

    def __init__(self) -> None:
        self.members = []
        self.joints = []
        self.block = Block()

    @hot
    def gather(self, first: BodyState) -> None:
        """Find all that is joined to the body."""
        self.block.add_member(first)
        for body in self.block.members:  # which grows as we go
            for joint in body.joints:
                if joint.mechanism is not self:
                    joint.mechanism = self
                    self.joints.append(joint)
                    self.block.add_member(joint.other_than(body))
        self.joints.sort(key=id_of)
        self.block.clear()
        self.has_drag = False
        for each in self.joints:
            self.has_drag |= isinstance(each, DragState)
            self.block.add_member(each.base)
            self.block.add_member(each.held)
        self.members.extend(self.block.members)

    @hot
    def survey(self, slow: float) -> None:
        """Find `heaviest`, `is_settling` and `is_driven` for this step."""
        self.heaviest = HUGE if self.is_starting else 0.0
        self.is_settling = True
        self.is_driven = False
        for joint in self.joints:
            axis = joint.motor_axis
            self.is_driven |= axis is not None and (axis.motor_speed != 0.0 or axis.is_range_moving())
            self.is_settling &= joint.motor is None
            if joint.is_breakable() or (self.is_grounded and (joint.motor is not None or joint.locks_angle())):
                self.heaviest = HUGE
        for body in self.members:
            self.heaviest = max(self.heaviest, body.mass)
            self.is_settling &= dot(body.velocity, body.velocity) < slow * slow

    @hot
    def weigh(self) -> None:
        """Tell each joint the mass of the whole mechanism, which is what a Drag has to move."""
        mass = 0.0
        for body in self.members:
            mass += body.mass
        for joint in self.joints:
            joint.mechanism_mass = mass

    @hot
    def has_iterated_joints(self) -> bool:
        return len(self.block.joints) < len(self.joints)


@cclass
class Mechanisms:
    awake: list[Mechanism]
    spare: list[Mechanism]
    dirty: list[BodyState]  # whose joints are to be looked at before the next step
    has_changed: bool  # whether the joints that are left to iteration have

    def __init__(self) -> None:
        self.awake = []
        self.spare = []
        self.dirty = []

    @hot
    def note_body(self, body: BodyState) -> None:
        """Dissolve the mechanisms of a body that has woken, fallen asleep or changed its kind."""
        for joint in body.joints:
            self.note_joint(joint)

    @hot
    def note_joint(self, joint: JointState) -> None:
        """Dissolve the mechanisms of a joint that has come, gone, or changed in how it is solved."""
        self.mark_dirty(joint.base)
        self.mark_dirty(joint.held)
        if joint.mechanism is not None:
            self.dissolve(joint.mechanism)

    @hot
    def mark_dirty(self, body: BodyState) -> None:
        if body.kind == DYNAMIC and not body.is_dirty:
            body.is_dirty = True
            self.dirty.append(body)
            for joint in body.joints:
                if joint.mechanism is not None:
                    self.dissolve(joint.mechanism)

    @hot
    def dissolve(self, mechanism: Mechanism) -> None:
        self.spare.append(mechanism)
        last: Mechanism = self.awake.pop()
        if last is not mechanism:
            self.awake[mechanism.index] = last
            last.index = mechanism.index
        self.has_changed |= mechanism.has_iterated_joints()
        for joint in mechanism.joints:
            joint.mechanism = None
        for body in mechanism.members:
            self.mark_dirty(body)
        del mechanism.members[:]
        del mechanism.joints[:]
        mechanism.block.clear()

    @hot
    def rebuild(self) -> int:
        """Make mechanisms of the dirty bodies, and return the index in `awake` of the first new one.

        Every body that is joined to an awake one must be awake too.
        """
        first = len(self.awake)
        for body in self.dirty:
            body.is_dirty = False
            if body.awake and is_in_mechanism(body) and body.joints[0].mechanism is None:
                mechanism: Mechanism = self.spare.pop() if len(self.spare) > 0 else Mechanism()
                mechanism.index = len(self.awake)
                mechanism.is_in_island = False
                mechanism.is_starting = False
                self.awake.append(mechanism)
                mechanism.gather(body)
        del self.dirty[:]
        return first


@hot
def mechanism_of(body: BodyState) -> Mechanism:
    """Give the mechanism of an awake dynamic body that has joints."""
    mechanism: Mechanism = body.joints[0].mechanism
    return mechanism
