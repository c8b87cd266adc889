"""The settings that several joints share: a spring, then limits too, then a motor too."""

from __future__ import annotations

from reprlib import repr as brief
from typing import Any

from physics.checks import vector
from physics.engine.joints.joint import Joint
from physics.engine.native import cclass, cfunc
from physics.engine.tape import Tape
from physics.settings import Motor, Spring
from physics.values import Point


@cclass
class SprungJoint(Joint):
    _spring: Any

    @property
    def spring(self) -> Spring | None:
        """The spring that pulls it back to rest, or None."""
        spring: Spring | None = self._spring
        return spring

    @spring.setter
    def spring(self, spring: Spring | None) -> None:
        if spring is not None and not isinstance(spring, Spring):
            raise TypeError(f"spring must be a Spring or None, not {brief(spring)}")
        self._require_editable()
        if spring != self._spring:
            self._spring = spring
            self._retune()

    @cfunc
    def _exchange(self, tape: Tape) -> None:
        Joint._exchange(self, tape)
        self._spring = tape.thing(self._spring)


@cclass
class LimitedJoint(SprungJoint):
    _limits: Any

    @property
    def limits(self) -> tuple[float, float] | None:
        """The lowest and highest that its angle (in radians) or its travel or length (in units) may be, or None."""
        limits: tuple[float, float] | None = self._limits
        return limits

    @limits.setter
    def limits(self, limits: Point | None) -> None:
        checked: Any = None
        if limits is not None:
            checked = vector(limits, "limits")
            if checked[0] > checked[1]:
                raise ValueError(f"limits must be (low, high), not {brief(limits)}")
            self._check_limits(checked)
        self._require_editable()
        if checked != self._limits:
            self._limits = checked
            self._retune()

    @cfunc
    def _check_limits(self, limits: Any) -> None:
        """Refuse limits that make no sense for this kind of joint."""

    @cfunc
    def _exchange(self, tape: Tape) -> None:
        SprungJoint._exchange(self, tape)
        self._limits = tape.thing(self._limits)


@cclass
class DrivenJoint(LimitedJoint):
    _motor: Any

    @property
    def motor(self) -> Motor | None:
        """The motor that drives it, or None."""
        motor: Motor | None = self._motor
        return motor

    @motor.setter
    def motor(self, motor: Motor | None) -> None:
        if motor is not None and not isinstance(motor, Motor):
            raise TypeError(f"motor must be a Motor or None, not {brief(motor)}")
        self._require_editable()
        if motor != self._motor:
            self._motor = motor
            self._retune()

    @cfunc
    def _exchange(self, tape: Tape) -> None:
        LimitedJoint._exchange(self, tape)
        self._motor = tape.thing(self._motor)
