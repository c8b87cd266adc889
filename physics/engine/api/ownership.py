"""Who owns whom. Ownership runs one way, and no record refers to a handle or to anything of the user's.

    world --> `Simulation.handles` --> handle --> `data`
                                       handle --> Owner --> record

A handle also keeps its world alive, so a dropped world is the collector's to free. Removal takes a handle out of
`handles`, and reference counting frees it once the program, events and snapshots have let go. So whatever may outlive
a removal must hold the handle, and not just the record.

The compiled records of bodies and shapes are hidden from the collector. Their Owner empties them as the handle goes.
"""

from __future__ import annotations

from typing import Any

from physics.engine.api.body import Body
from physics.engine.api.shape import Shape
from physics.engine.core.native import cfunc
from physics.engine.simulation import Simulation
from physics.engine.state.body import BodyState
from physics.engine.state.joint import JointState
from physics.engine.state.shape import ShapeState


@cfunc
def disown_removed(simulation: Simulation) -> None:
    """Let go of what has been removed. That can run finalizers, so it is the last thing that a public call does."""
    if len(simulation.removed) == 0:
        return
    handles = simulation.handles
    going = [handles.pop(record, None) for record in simulation.removed if not is_alive(record)]
    del simulation.removed[:]
    for handle in going:  # which grows as we go
        if isinstance(handle, Body):
            body: Body = handle
            for proxy in body._record.proxies:
                if proxy.index == 0 and proxy.shape in handles:
                    going.append(handles.pop(proxy.shape))
        elif isinstance(handle, Shape):
            shape: Shape = handle
            shape._leave_with_body()


@cfunc
def is_alive(record: Any) -> bool:
    if isinstance(record, BodyState):
        body: BodyState = record
        return body.alive
    if isinstance(record, ShapeState):
        shape: ShapeState = record
        return shape.alive
    joint: JointState = record
    return joint.alive
