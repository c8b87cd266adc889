"""Drag: a springy pin between a body and a point that moves."""

from __future__ import annotations

from physics.checks import vector
from physics.engine.body import Body
from physics.engine.joints.joint import Joint, checked_body, checked_force
from physics.engine.native import cclass, cfunc, vec2
from physics.engine.tape import Tape
from physics.engine.tuning import DRAG_DAMPING, DRAG_HERTZ, HUGE
from physics.values import Point, Vec2


@cclass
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
    ) -> None:
        self._join(checked_body(body, "body"), None, collide, break_force)
        self._anchor_at(anchor)
        self._link.pinned, self._link.hertz, self._link.damping_ratio = True, DRAG_HERTZ, DRAG_DAMPING
        self.max_force = max_force

    @property
    def body(self) -> Body:
        """The body that is pulled."""
        return self._held

    @property
    def anchor(self) -> Vec2:
        """Where the body is held, as a world point."""
        return self._anchor_on(self._held)

    @property
    def target(self) -> Vec2:
        """The world point that it pulls toward. It starts at the anchor."""
        return vec2(self._base_anchor)

    @target.setter
    def target(self, target: Point) -> None:
        checked = vector(target, "target")
        self._require_editable()
        if checked != self._base_anchor:
            self._base_anchor = checked
            self._retune()

    @property
    def max_force(self) -> float | None:
        """The hardest that it pulls, in kg·units/s². None is no limit."""
        return None if self._link.most_force == HUGE else self._link.most_force

    @max_force.setter
    def max_force(self, max_force: float | None) -> None:
        checked = checked_force(max_force, "max_force")
        self._require_editable()
        self._link.most_force = checked
        self._retune()

    @cfunc
    def _exchange(self, tape: Tape) -> None:
        Joint._exchange(self, tape)
        self._link.most_force = tape.real(self._link.most_force)
