"""The Drag joint."""

from __future__ import annotations

from typing import Any

from physics.engine.api.body import Body, checked_body
from physics.engine.api.joints.joint import Joint, checked_force
from physics.engine.core.native import cclass, cfunc, guarded, vec2
from physics.engine.core.tuning import HUGE
from physics.engine.state.joint import JointState
from physics.engine.state.joint_kinds import DragState
from physics.values.checks import vector
from physics.values.vec2 import Point, Vec2


@cclass
@guarded
class Drag(Joint):
    """Pulls the world point `anchor` of a body toward `target`, as a mouse does."""

    def __init__(
        self,
        body: Body,
        anchor: Point,
        *,
        max_force: float | None = None,
        collide: bool = False,
        break_force: float | None = None,
        break_torque: float | None = None,
        data: Any = None,
    ) -> None:
        self._join(checked_body(body, "body"), None, collide, break_force, break_torque, data)
        self._anchor_at(anchor)
        self.max_force = max_force

    @property
    def body(self) -> Body:
        """The body that is pulled."""
        return self.a

    @property
    def anchor(self) -> Vec2:
        """Where the body is held, as a world point."""
        return self._anchor_on(self._record.held)

    @property
    def target(self) -> Vec2:
        """The world point that it pulls toward. It starts at the anchor."""
        return vec2(self._record.base_anchor)

    @target.setter
    def target(self, target: Point) -> None:
        checked = vector(target, "target")
        self._editable()
        if checked != self._record.base_anchor:
            self._record.base_anchor = checked
            self._record.forget_pin_spring()
            self._retune()

    @property
    def max_force(self) -> float | None:
        """The hardest that it pulls, in kg·units/s². None is no limit."""
        return None if self._record.max_force == HUGE else self._record.max_force

    @max_force.setter
    def max_force(self, max_force: float | None) -> None:
        self._editable().max_force = checked_force(max_force, "max_force")
        self._retune()

    @cfunc
    def _new_record(self) -> JointState:
        return DragState()
