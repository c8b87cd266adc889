"""Distance: one row, along the line between two anchors."""

from __future__ import annotations

from typing import Any

from physics.checks import not_negative, vector
from physics.engine.body import Body
from physics.engine.joints.options import LimitedJoint
from physics.engine.joints.row import Row
from physics.engine.native import cclass, cfunc
from physics.engine.solvers.motion import Motion
from physics.engine.tape import Tape
from physics.engine.vec import cross, local_point, minus, norm, unit
from physics.settings import Spring
from physics.values import Point


@cclass
class Distance(LimitedJoint):
    """Keeps two world points, one on each body, `length` apart: a rod.

    With `limits` alone it is a rope, free between them. With a `spring` it gives, within any limits.
    """

    _stretching: Row

    def __init__(
        self,
        a: Body,
        b: Body | None,
        anchor_a: Point,
        anchor_b: Point,
        *,
        length: float | None = None,
        limits: Point | None = None,
        spring: Spring | None = None,
        collide: bool = False,
        break_force: float | None = None,
    ) -> None:
        self._join(a, b, collide, break_force)
        on_a, on_b = vector(anchor_a, "anchor_a"), vector(anchor_b, "anchor_b")
        self._base_anchor = local_point(self._base._pose, on_b if b is None else on_a)
        self._held_anchor = local_point(self._held._pose, on_a if b is None else on_b)
        self._stretching = self._link.new_row()
        self.length, self.limits, self.spring = (norm(minus(on_b, on_a)) if length is None else length), limits, spring

    @property
    def length(self) -> float:
        """Of the rod, or of the spring at rest, in units. It starts as the distance between the anchors."""
        return self._stretching.rest

    @length.setter
    def length(self, length: float) -> None:
        checked = not_negative(length, "length")
        self._require_editable()
        self._stretching.rest = checked
        self._retune()

    @cfunc
    def _check_limits(self, limits: Any) -> None:
        if limits[0] < 0.0:
            raise ValueError(f"limits on a length cannot be negative, but are {limits}")

    @cfunc
    def _tune(self) -> None:
        self._stretching.tune(self._spring is None and self._limits is None, self._spring, None, self._limits)

    @cfunc
    def _aim(self, motion: Motion) -> None:
        link = self._link
        way = unit(link.gap)
        self._stretching.point(link, way, cross(link.arm_a, way), cross(link.arm_b, way), norm(link.gap))

    @cfunc
    def _exchange(self, tape: Tape) -> None:
        LimitedJoint._exchange(self, tape)
        self._stretching.rest = tape.real(self._stretching.rest)
