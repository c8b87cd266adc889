"""Slider and Wheel, in which an anchor runs on a line that is fixed to the base."""

from __future__ import annotations

from typing import Any

from physics.engine.api.body import Body
from physics.engine.api.joints.options import ServoJoint
from physics.engine.core.native import XY, cclass, cfunc, guarded, vec2
from physics.engine.core.settings import Motor, Spring
from physics.engine.core.vec import dot, local_vector, minus, unit, world_point, world_vector
from physics.engine.state.joint import JointState
from physics.engine.state.joint_kinds import SliderState, WheelState
from physics.values.checks import direction
from physics.values.vec2 import Limits, Point, Vec2


@cclass
@guarded
class RailJoint(ServoJoint):
    @property
    def anchor(self) -> Vec2:
        """Where its travel is 0, as a world point."""
        return self._anchor_on(self._record.base)

    @property
    def axis(self) -> Vec2:
        """The direction of travel in the world, of length 1."""
        return vec2(world_vector(self._record.base.pose, self._record.axis))

    @property
    def translation(self) -> float:
        """How far it has travelled along its axis since it was built, in units."""
        return self._place_and_speed()[0]

    @property
    def speed(self) -> float:
        """How fast its translation is changing, in units/s."""
        self._world._simulation.weigh()
        return self._place_and_speed()[1]

    @cfunc
    def _place_and_speed(self) -> XY:
        base, held = self._record.base, self._record.held
        axis = world_vector(base.pose, self._record.axis)
        point = world_point(held.pose, self._record.held_anchor)
        gap = minus(point, world_point(base.pose, self._record.base_anchor))
        return dot(gap, axis), dot(minus(held.velocity_at(point), base.velocity_at(point)), axis)

    @cfunc
    def _lay(self, anchor: Any, axis: Any) -> None:
        self._anchor_at(anchor)
        self._record.axis = local_vector(self._record.base.pose, unit(direction(axis, "axis")))


@cclass
@guarded
class Slider(RailJoint):
    """Lets a body slide along `axis` through `anchor`, without turning. `limits`, `motor` and `spring` act on that."""

    def __init__(
        self,
        a: Body,
        b: Body | None,
        anchor: Point,
        axis: Point,
        *,
        limits: Limits | None = None,
        motor: Motor | None = None,
        spring: Spring | None = None,
        rest: float = 0.0,
        collide: bool = False,
        break_force: float | None = None,
        break_torque: float | None = None,
        data: Any = None,
    ) -> None:
        self._join(a, b, collide, break_force, break_torque, data)
        self._lay(anchor, axis)
        self.limits = limits
        self.motor = motor
        self.spring = spring
        self.rest = rest

    @cfunc
    def _new_record(self) -> JointState:
        return SliderState()


@cclass
@guarded
class Wheel(RailJoint):
    """Hangs the wheel b from a at `anchor`, sprung along `axis`. The `motor` turns it; the rest act on its travel."""

    def __init__(
        self,
        a: Body,
        b: Body | None,
        anchor: Point,
        axis: Point,
        *,
        limits: Limits | None = None,
        motor: Motor | None = None,
        spring: Spring | None = Spring(4, 0.7),  # noqa: B008
        rest: float = 0.0,
        collide: bool = False,
        break_force: float | None = None,
        break_torque: float | None = None,
        data: Any = None,
    ) -> None:
        self._join(a, b, collide, break_force, break_torque, data)
        self._lay(anchor, axis)
        self.limits = limits
        self.motor = motor
        self.spring = spring
        self.rest = rest

    @cfunc
    def _new_record(self) -> JointState:
        return WheelState()
