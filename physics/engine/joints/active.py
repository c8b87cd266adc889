"""Which joints a step solves, and which of them break."""

from __future__ import annotations

from typing import TYPE_CHECKING

from physics.engine.contacts.events import Events
from physics.engine.contacts.sleep import wake
from physics.engine.joints.joint import Joint
from physics.engine.native import hot
from physics.engine.roster import detach_joint
from physics.engine.tuning import DYNAMIC, HUGE

if TYPE_CHECKING:
    from physics.engine.world import World


@hot
def list_joints(world: World) -> None:
    """List, oldest first, the joints that have an awake dynamic body. The list stands until something changes."""
    if world._joints_listed:
        return
    found: dict[int, Joint] = {}
    for body in world._awake:  # which grows as we go
        for joint in body._joints:
            other = joint._other(body)
            if other._kind == DYNAMIC:
                wake(other)
            if body._kind == DYNAMIC:
                found[joint._serial] = joint
    world._links = []
    for serial in sorted(found):
        joint = found[serial]
        world._links.append(joint._link)
    world._joints_listed = True


@hot
def break_joints(world: World, events: Events) -> None:
    for link in world._links:
        joint = link.joint
        if joint._break_force != HUGE and joint._load() > joint._break_force:
            detach_joint(joint)
            if events._broken is None:
                events._broken = []
            events._broken.append(joint)
