"""Hinge: a pin, and a row for the turn about it."""

from __future__ import annotations

from physics.checks import in_range
from physics.engine.body import Body
from physics.engine.joints.options import DrivenJoint
from physics.engine.joints.row import Row
from physics.engine.native import cclass, cfunc
from physics.engine.solvers.motion import Motion
from physics.engine.tape import Tape
from physics.engine.tuning import HEAVIEST, SMALLEST
from physics.settings import Motor, Spring
from physics.values import Point, Vec2


@cclass
class Hinge(DrivenJoint):
    """Pins two bodies together at the world point `anchor`. `limits`, `motor` and `spring` act on its angle."""

    _turning: Row

    def __init__(
        self,
        a: Body,
        b: Body | None,
        anchor: Point,
        *,
        limits: Point | None = None,
        motor: Motor | None = None,
        spring: Spring | None = None,
        stiffness: float | None = None,
        damping: float = 0.0,
        collide: bool = False,
        break_force: float | None = None,
    ) -> None:
        self._join(a, b, collide, break_force)
        self._anchor_at(anchor)
        self._link.pinned, self._turning = True, self._link.new_row()
        self.limits, self.motor, self.spring, self.stiffness, self.damping = limits, motor, spring, stiffness, damping

    @property
    def anchor(self) -> Vec2:
        """Where the pin is, as a world point."""
        return self._anchor_on(self._base)

    @property
    def angle(self) -> float:
        """How far it has turned since it was built, in radians."""
        return self._held._angle - self._base._angle - self._built_angle

    @property
    def stiffness(self) -> float | None:
        """Of the pin itself, in N/m. None is rigid."""
        return self._link.stiffness or None

    @stiffness.setter
    def stiffness(self, stiffness: float | None) -> None:
        checked = 0.0 if stiffness is None else in_range(stiffness, "stiffness", SMALLEST, HEAVIEST)
        self._require_editable()
        self._link.stiffness = checked
        self._retune()

    @property
    def damping(self) -> float:
        """Of a pin that has a `stiffness`, in N·s/m."""
        return self._link.damping

    @damping.setter
    def damping(self, damping: float) -> None:
        checked = in_range(damping, "damping", 0.0, HEAVIEST)
        self._require_editable()
        self._link.damping = checked
        self._retune()

    @cfunc
    def _tune(self) -> None:
        self._turning.tune(False, self._spring, self._motor, self._limits)

    @cfunc
    def _aim(self, motion: Motion) -> None:
        self._turning.turn_about_pin(self._link)

    @cfunc
    def _exchange(self, tape: Tape) -> None:
        DrivenJoint._exchange(self, tape)
        self._link.stiffness, self._link.damping = tape.xy((self._link.stiffness, self._link.damping))
