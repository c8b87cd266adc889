"""The Weld joint."""

from __future__ import annotations

from typing import Any

from physics.engine.api.body import Body
from physics.engine.api.joints.options import SprungJoint
from physics.engine.core.native import cclass, cfunc, guarded
from physics.engine.core.settings import Spring
from physics.engine.state.joint import JointState
from physics.engine.state.joint_kinds import WeldState
from physics.values.vec2 import Point, Vec2


@cclass
@guarded
class Weld(SprungJoint):
    """Fixes two bodies together at the world point `anchor`. With a `spring` it gives, in place and in angle.

    `anchor_b` is as for `Hinge`.
    """

    def __init__(
        self,
        a: Body,
        b: Body | None,
        anchor: Point,
        *,
        anchor_b: Point | None = None,
        spring: Spring | None = None,
        collide: bool = False,
        break_force: float | None = None,
        break_torque: float | None = None,
        data: Any = None,
    ) -> None:
        self._join(a, b, collide, break_force, break_torque, data)
        self._anchor_each(anchor, anchor if anchor_b is None else anchor_b, "anchor")
        self.spring = spring

    @property
    def anchor(self) -> Vec2:
        """Where the weld is, as a world point."""
        return self._anchor_on(self._record.base)

    @cfunc
    def _new_record(self) -> JointState:
        return WeldState()
