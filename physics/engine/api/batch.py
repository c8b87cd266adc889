"""Batch: the loops behind physics.batch. Each checks all that it is given, and then does what a call on one would."""

from __future__ import annotations

from typing import Any

from physics.engine.api.arrays import checked_array, checked_table, new_array, state_array
from physics.engine.api.body import Body
from physics.engine.api.joints.joint import Joint
from physics.engine.api.joints.options import LimitedJoint
from physics.engine.api.queries import checked_layers
from physics.engine.core.native import Buffer, cclass, cfunc, final, guarded
from physics.engine.core.vec import origin_of, world_point
from physics.values.checks import one_or_many
from physics.values.limits import HEAVIEST, LARGEST


@final
@cclass
@guarded
class Batch:
    """It has no state. It is a class so that no finalizer runs inside one of its calls."""

    def state(self, bodies: Any) -> Any:
        return state_array(listed_bodies(bodies))

    def joint_state(self, joints: Any) -> Any:
        members: list[Joint] = one_or_many(joints, "joints", Joint, "a joint")
        array = new_array(2 * len(members))
        numbers: Buffer = array
        for i in range(len(members)):
            if not isinstance(members[i], LimitedJoint):
                raise TypeError(f"joints must have limits, as a Hinge, Slider, Wheel or Distance has: {members[i]!r}")
            joint: LimitedJoint = members[i]  # type: ignore[assignment]
            joint._world._idle()
            numbers[2 * i], numbers[2 * i + 1] = joint._place_and_speed()
        return array.reshape(-1, 2)

    def set_motors(self, joints: Any, speeds: Any, max_forces: Any) -> None:
        members: list[Joint] = one_or_many(joints, "joints", Joint, "a joint")
        wanted: Buffer = checked_table(speeds, "speeds", (len(members),), -LARGEST, LARGEST)
        forces: Buffer = wanted
        if max_forces is not None:
            forces = checked_table(max_forces, "max_forces", (len(members),), 0.0, HEAVIEST)
        for joint in members:
            joint._motor("motor_speed")
            joint._editable()
        for i in range(len(members)):
            members[i]._set_motor_speed(wanted[i])
            if max_forces is not None:
                members[i]._set_motor_force(forces[i])

    def apply_forces(self, bodies: Any, loads: Any) -> None:
        members = listed_bodies(bodies)
        numbers: Buffer = checked_table(loads, "loads", (len(members), 3), -HEAVIEST, HEAVIEST)
        for body in members:
            body._editable()
        before = [body._record.force for body in members]
        try:
            for i in range(len(members)):
                members[i]._add_force((numbers[3 * i], numbers[3 * i + 1]), numbers[3 * i + 2], "loads", loads)
        except ValueError:  # a sum is beyond the limit
            for i in range(len(members)):
                members[i]._record.force = before[i]
            raise

    def touching(self, bodies: Any, layers: Any) -> Any:
        members = listed_bodies(bodies)
        names = checked_layers(layers)
        array = new_array(len(members))
        numbers: Buffer = array
        for i in range(len(members)):
            queries = members[i]._world._queries
            queries.set_filter(names, None)
            numbers[i] = 1.0 if queries.is_touched(members[i]._record) else 0.0
        return array.astype(bool)

    def scan(self, bodies: Any, ends: Any, layers: Any) -> Any:
        members = listed_bodies(bodies)
        names = checked_layers(layers)
        given = checked_array(ends, "ends")
        count: int = len(given) if given.ndim > 0 else 0
        points: Buffer = checked_table(given, "ends", (count, 2), -LARGEST, LARGEST)
        array = new_array(len(members) * count)
        fractions: Buffer = array
        for i in range(len(members)):
            body = members[i]._record
            queries = members[i]._world._queries
            queries.set_filter(names, None)
            queries.unseen = body
            for k in range(count):
                end = world_point(body.pose, (points[2 * k], points[2 * k + 1]))
                fractions[i * count + k] = queries.first_fraction(origin_of(body.pose), end, is_new_start=k == 0)
            queries.forget()
        return array.reshape(len(members), count)


@cfunc
def listed_bodies(bodies: Any) -> list[Body]:
    members: list[Body] = one_or_many(bodies, "bodies", Body, "a body")
    for body in members:
        body._world._idle()
    return members
