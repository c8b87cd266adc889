"""The Gear joint."""

from __future__ import annotations

from typing import Any

from physics.checks import number
from physics.engine.api.body import Body
from physics.engine.api.joints.joint import Joint
from physics.engine.core.native import cclass, cfunc, guarded
from physics.engine.joints.constraint import JointConstraint
from physics.engine.joints.kinds import GearConstraint


@cclass
@guarded
class Gear(Joint):
    """Makes b turn `ratio` times as far as a. Wheels whose teeth mesh have a negative ratio: -radius a / radius b."""

    def __init__(
        self,
        a: Body,
        b: Body | None,
        ratio: float,
        *,
        collide: bool = False,
        break_force: float | None = None,
        break_torque: float | None = None,
        data: Any = None,
    ) -> None:
        self._join(a, b, collide, break_force, break_torque, data)
        self.ratio = ratio

    @property
    def ratio(self) -> float:
        """Radians of b for each radian of a. A new ratio counts from where the bodies are."""
        return self._gear().ratio

    @ratio.setter
    def ratio(self, ratio: float) -> None:
        checked = number(ratio, "ratio")
        self._editable()
        gear = self._gear()
        if checked != gear.ratio or not gear.alive:
            gear.ratio, gear.reference_angle = checked, gear.held.angle - checked * gear.base.angle
            self._retune()

    @cfunc
    def _new_constraint(self) -> JointConstraint:
        return GearConstraint()

    @cfunc
    def _gear(self) -> GearConstraint:
        gear: GearConstraint = self._constraint  # type: ignore[assignment]
        return gear
