"""Weld: a pin, and a locked turn about it."""

from __future__ import annotations

from physics.engine.body import Body
from physics.engine.joints.options import SprungJoint
from physics.engine.joints.row import Row
from physics.engine.native import cclass, cfunc
from physics.engine.solvers.motion import Motion
from physics.settings import Spring
from physics.values import Point, Vec2


@cclass
class Weld(SprungJoint):
    """Fixes two bodies together at the world point `anchor`. With a `spring` it gives, in place and in angle."""

    _turning: Row

    def __init__(
        self,
        a: Body,
        b: Body | None,
        anchor: Point,
        *,
        spring: Spring | None = None,
        collide: bool = False,
        break_force: float | None = None,
    ) -> None:
        self._join(a, b, collide, break_force)
        self._anchor_at(anchor)
        self._link.pinned, self._turning = True, self._link.new_row()
        self.spring = spring
        self._retune()

    @property
    def anchor(self) -> Vec2:
        """Where the weld is, as a world point."""
        return self._anchor_on(self._base)

    @cfunc
    def _tune(self) -> None:
        self._turning.tune(self._spring is None, self._spring, None, None)
        self._link.hertz, self._link.damping_ratio = self._turning.hertz, self._turning.damping_ratio

    @cfunc
    def _aim(self, motion: Motion) -> None:
        self._turning.turn_about_pin(self._link)
