"""Slider: a rail on which the body cannot turn."""

from __future__ import annotations

from physics.engine.body import Body
from physics.engine.joints.rail import RailJoint
from physics.engine.native import cclass, cfunc
from physics.engine.solvers.motion import Motion
from physics.settings import Motor, Spring
from physics.values import Point


@cclass
class Slider(RailJoint):
    """Lets a body slide along `axis` through `anchor`, without turning. `limits`, `motor` and `spring` act on that."""

    def __init__(
        self,
        a: Body,
        b: Body | None,
        anchor: Point,
        axis: Point,
        *,
        limits: Point | None = None,
        motor: Motor | None = None,
        spring: Spring | None = None,
        collide: bool = False,
        break_force: float | None = None,
    ) -> None:
        self._join(a, b, collide, break_force)
        self._lay(anchor, axis)
        self.limits, self.motor, self.spring = limits, motor, spring

    @cfunc
    def _tune(self) -> None:
        self._sliding.tune(False, self._spring, self._motor, self._limits)
        self._turning.tune(True, None, None, None)

    @cfunc
    def _aim(self, motion: Motion) -> None:
        self._aim_at_rail(motion)
        self._straying.bypass(self._link, self._turning)
        self._sliding.bypass(self._link, self._turning)
        self._sliding.bypass(self._link, self._straying)
