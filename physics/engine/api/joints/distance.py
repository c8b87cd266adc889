"""The Distance joint."""

from __future__ import annotations

from typing import Any

from physics.engine.api.body import Body
from physics.engine.api.joints.options import DrivenJoint
from physics.engine.core.native import XY, cclass, cfunc, guarded
from physics.engine.core.settings import Motor, Spring
from physics.engine.core.tuning import PULLEY_STOP
from physics.engine.core.vec import dot, inverse, minus, norm, world_point
from physics.engine.state.joint import JointState
from physics.engine.state.joint_kinds import DistanceState
from physics.values.checks import not_negative, vector
from physics.values.vec2 import Limits, Point


@cclass
@guarded
class Distance(DrivenJoint):
    """Keeps two world points, one on each body, `length` apart: a rod.

    With `limits` alone it is a rope, free between them. With a `spring` it gives, within any limits. With a `motor`
    it is a ram or a winch: the length is free within the limits, and the motor drives it.
    """

    def __init__(
        self,
        a: Body,
        b: Body | None,
        anchor_a: Point,
        anchor_b: Point,
        *,
        length: float | None = None,
        limits: Limits | None = None,
        motor: Motor | None = None,
        spring: Spring | None = None,
        collide: bool = False,
        break_force: float | None = None,
        break_torque: float | None = None,
        data: Any = None,
    ) -> None:
        self._join(a, b, collide, break_force, break_torque, data)
        on_a, on_b = vector(anchor_a, "anchor_a"), vector(anchor_b, "anchor_b")
        self._anchor_each(on_a, on_b, "anchor_a")
        self.length = norm(minus(on_b, on_a)) if length is None else length
        self.limits = limits
        self.spring = spring
        self.motor = motor

    @property
    def length(self) -> float:
        """Of the rod, or of the spring at rest, in units. It starts as the distance between the anchors."""
        return self._rod().length

    @length.setter
    def length(self, length: float) -> None:
        checked = not_negative(length, "length")
        self._editable()
        self._rod().length = checked
        self._retune()

    @cfunc
    def _check_limits(self, limits: Any) -> None:
        if min(limits[0] or 0.0, limits[1] or 0.0) < 0.0:
            raise ValueError(f"limits on a length cannot be negative, but are {limits}")

    @cfunc
    def _place_and_speed(self) -> XY:
        base, held = self._record.base, self._record.held
        on_base = world_point(base.pose, self._record.base_anchor)
        on_held = world_point(held.pose, self._record.held_anchor)
        gap = minus(on_held, on_base)
        return norm(gap), dot(minus(held.velocity_at(on_held), base.velocity_at(on_base)), gap) * inverse(norm(gap))

    @cfunc
    def _new_record(self) -> JointState:
        rod = DistanceState()
        rod.stop = PULLEY_STOP * self._world._simulation.state.meter
        return rod

    @cfunc
    def _rod(self) -> DistanceState:
        rod: DistanceState = self._record  # type: ignore[assignment]
        return rod
