"""The Gear joint."""

from __future__ import annotations

from typing import Any

from physics.engine.api.body import Body
from physics.engine.api.joints.joint import Joint
from physics.engine.core.native import cclass, cfunc, guarded
from physics.engine.state.joint import JointState
from physics.engine.state.joint_kinds import GearState
from physics.values.checks import number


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
            gear.ratio = checked
            gear.reference_angle = gear.held.angle - checked * gear.base.angle
            self._retune()

    @cfunc
    def _new_record(self) -> JointState:
        return GearState()

    @cfunc
    def _gear(self) -> GearState:
        gear: GearState = self._record  # type: ignore[assignment]
        return gear
