"""Who owns whom. A world owns its records, and each record its public handle. Removal turns that round.

    in a world:   world --> record --> handle
    removed:      the program, an event or a snapshot --> handle --> record - - > handle, weakly

So reference counting frees what has been removed, and whatever may outlive a removal must hold the handle. When that
goes, it empties its record, which breaks the cycles between a body, its shapes and their proxies.
"""

from __future__ import annotations

from typing import Any
from weakref import ref

from physics.engine.core.native import cfunc
from physics.engine.simulation import Simulation
from physics.engine.state.body import BodyState
from physics.engine.state.joint import JointState
from physics.engine.state.shape import ShapeState


@cfunc
def disown_removed(simulation: Simulation) -> None:
    """Let go of what has been removed. That can run finalizers, so it is the last thing that a public call does."""
    while len(simulation.removed) > 0:
        member: Any = simulation.removed.pop()
        if isinstance(member, BodyState):
            disown_body(member)
        elif isinstance(member, ShapeState):
            disown_shape(member)
        else:
            disown_joint(member)


@cfunc
def disown_body(body: BodyState) -> None:
    handle = body.handle
    if not body.alive and handle is not None:
        body.weak_handle = ref(handle)
        body.handle = None
        for shape in body.shapes():
            disown_shape(shape)


@cfunc
def disown_shape(shape: ShapeState) -> None:
    if not shape.alive and shape.handle is not None:
        shape.is_loose = not shape.body.has_shape(shape)
        shape.weak_handle = ref(shape.handle)
        shape.handle = None


@cfunc
def disown_joint(joint: JointState) -> None:
    if not joint.alive and joint.handle is not None:
        joint.handle = None
