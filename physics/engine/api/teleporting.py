"""Moving joined bodies as one piece."""

from __future__ import annotations

from typing import Any

from physics.engine.core.native import XY, cfunc
from physics.engine.core.vec import local_point, origin_of, pose_at, world_point
from physics.engine.simulation import Simulation
from physics.engine.state.body import DYNAMIC, BodyState
from physics.values.checks import number, vector


@cfunc
def teleport_joined(simulation: Simulation, first: BodyState, origin: XY, angle: float) -> None:
    """Put the first body at that pose, and each dynamic body that is joined to it where it then belongs."""
    bodies: list[BodyState] = [first]
    seen = {first}
    for body in bodies:  # which grows as we go
        for joint in body.all_joints():
            other = joint.other_than(body)
            if other.kind == DYNAMIC and other not in seen:
                seen.add(other)
                bodies.append(other)
    poses: list[Any] = [(origin, angle)]
    for body in bodies[1:]:
        place = world_point(pose_at(origin, angle), local_point(first.pose, origin_of(body.pose)))
        turned = body.angle + (angle - first.angle)
        poses.append((vector(place, "the position of a joined body"), number(turned, "the angle of a joined body")))
    for i in range(len(bodies)):
        body = bodies[i]
        simulation.teleport(body, (poses[i][0][0], poses[i][0][1]), poses[i][1])
        simulation.set_motion(body, (0.0, 0.0), 0.0)
        simulation.islands.disturb(body)
        body.drop_forces()  # and the jump of a kinematic one, which is no motion
        body.joint_acceleration = (0.0, 0.0, 0.0)
        for joint in body.joints:
            joint.forget_forces()
