"""The settings that several joints share: a spring, then limits too, then a motor, and then a place of rest."""

from __future__ import annotations

from reprlib import repr as brief
from typing import Any

from physics.engine.api.joints.joint import Joint
from physics.engine.core.native import XY, cclass, cfunc, guarded
from physics.engine.core.settings import Motor, Spring
from physics.engine.core.tuning import HUGE
from physics.engine.state.axis import AxisConstraint
from physics.values.checks import number, optional, require_length
from physics.values.vec2 import Limits


@cclass
@guarded
class SprungJoint(Joint):
    @property
    def spring(self) -> Spring | None:
        """The spring that pulls it back to rest, or None."""
        spring: Spring | None = self._record.spring
        return spring

    @spring.setter
    def spring(self, spring: Spring | None) -> None:
        optional(spring, "spring", Spring)
        self._editable()
        if spring != self._record.spring:
            self._record.spring = spring
            self._retune()


@cclass
@guarded
class LimitedJoint(SprungJoint):
    @property
    def limits(self) -> tuple[float | None, float | None] | None:
        """The lowest and highest that its angle (in radians) or its travel or length (in units) may be, or None.

        An end that is None is open.
        """
        limits: tuple[float | None, float | None] | None = self._record.limits
        return limits

    @limits.setter
    def limits(self, limits: Limits | None) -> None:
        checked: Any = None
        if limits is not None:
            require_length(limits, "limits", 2)
            checked = tuple([None if limits[i] is None else number(limits[i], "each of limits") for i in range(2)])
            if None not in checked and checked[0] > checked[1]:
                raise ValueError(f"limits must be (low, high), not {brief(limits)}")
            self._check_limits(checked)
        self._editable()
        if checked != self._record.limits:
            self._record.limits = checked
            self._retune()

    @cfunc
    def _check_limits(self, limits: Any) -> None:
        """Refuse limits that make no sense for this kind of joint."""

    @cfunc
    def _place_and_speed(self) -> XY:
        """Give what its limits act on, and how fast that is changing."""
        raise NotImplementedError


@cclass
@guarded
class DrivenJoint(LimitedJoint):
    @property
    def motor(self) -> Motor | None:
        """The motor that drives it, or None."""
        joint = self._record
        if joint.motor is not None and not has_numbers_of(joint.motor_axis, joint.motor):
            joint.motor = Motor(self.motor_speed, self.max_motor_force)
        motor: Motor | None = joint.motor
        return motor

    @motor.setter
    def motor(self, motor: Motor | None) -> None:
        optional(motor, "motor", Motor)
        joint = self._editable()
        is_same: bool = (motor is None) == (joint.motor is None) and has_numbers_of(joint.motor_axis, motor)
        joint.motor = motor
        if not is_same:
            joint.motor_axis.motor_speed, joint.motor_axis.motor_force = motor_numbers(motor)
            self._retune()


@cfunc
def motor_numbers(motor: Any) -> XY:
    """Give a motor's speed and force as an axis keeps them."""
    if motor is None:
        return 0.0, 0.0
    return motor.speed, (HUGE if motor.max_force is None else motor.max_force)


@cfunc
def has_numbers_of(axis: AxisConstraint, motor: Any) -> bool:
    speed, force = motor_numbers(motor)
    return axis.motor_speed == speed and axis.motor_force == force


@cclass
@guarded
class ServoJoint(DrivenJoint):
    @property
    def rest(self) -> float:
        """The angle or translation that its spring pulls to. Changing it makes a servo."""
        return self._record.rest

    @rest.setter
    def rest(self, rest: float) -> None:
        checked = number(rest, "rest")
        if checked != self._editable().rest:
            self._record.rest = checked
            self._retune()
