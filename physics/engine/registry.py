"""Registry: what is in a world at one time. Checkpoints share one until an edit outdates it."""

from __future__ import annotations

from typing import Any

from physics.engine.contacts.filters import Filter
from physics.engine.core.native import cclass, cfunc, hot
from physics.engine.core.record import Tape
from physics.engine.state.body import BodyState
from physics.engine.state.joint import JointState
from physics.engine.state.shape import Proxy, ShapeState


@cclass
class Members:
    """Records, and the handles that keep them whole after a removal."""

    bodies: list[BodyState]
    shapes: list[ShapeState]  # body after body
    joints: list[JointState]
    handles: list[Any]  # of the bodies, then the shapes, then the joints

    def __init__(self, bodies: Any, shapes: Any, joints: Any, handles: Any) -> None:
        self.bodies = bodies
        self.shapes = shapes
        self.joints = joints
        self.handles = [handles[record] for record in self.records()]

    @cfunc
    def records(self) -> list[Any]:
        return [*self.bodies, *self.shapes, *self.joints]

    @hot
    def transfer(self, tape: Tape) -> None:
        for body in self.bodies:
            body.transfer(tape)
        for shape in self.shapes:
            shape.transfer(tape)
        for joint in self.joints:
            joint.transfer(tape)


@cclass
class Registry:
    """What is static changes only by an edit. So its state is kept here once, and the rest's in each checkpoint."""

    members: Members
    geometries: list[Any]  # of each shape
    proxies: list[list[Proxy]]
    ends: list[list[BodyState]]  # of each joint
    filter: Filter
    moving: Members
    scenery: Members
    scenery_tape: Tape
    scenery_data: list[Any]


@cfunc
def new_registry(members: Members, static_ids: Any, filter: Filter) -> Registry:
    """List the members as they are. The scenery's state is yet to be filled in."""
    registry = Registry()
    handles = dict(zip(members.records(), members.handles, strict=True))
    registry.members = members
    registry.geometries = [shape.geometry for shape in members.shapes]
    registry.proxies = [shape.proxies for shape in members.shapes]
    registry.ends = [joint.bodies() for joint in members.joints]
    registry.filter = filter
    registry.moving = Members(
        [body for body in members.bodies if body.id not in static_ids],
        [shape for shape in members.shapes if shape.body.id not in static_ids],
        members.joints,
        handles,
    )
    registry.scenery = Members(
        [body for body in members.bodies if body.id in static_ids],
        [shape for shape in members.shapes if shape.body.id in static_ids],
        [],
        handles,
    )
    return registry


@cfunc
def shapes_of(bodies: list[BodyState]) -> list[ShapeState]:
    shapes: list[ShapeState] = []
    for body in bodies:
        shapes.extend(body.shapes())
    return shapes
