"""Gear: one row, between two angles."""

from __future__ import annotations

from physics.checks import number
from physics.engine.body import Body
from physics.engine.joints.joint import Joint
from physics.engine.joints.row import Row
from physics.engine.native import cclass, cfunc
from physics.engine.solvers.motion import Motion
from physics.engine.tape import Tape


@cclass
class Gear(Joint):
    """Makes b turn `ratio` times as far as a. Wheels whose teeth mesh have a negative ratio: -radius a / radius b."""

    _meshing: Row
    _ratio: float

    def __init__(
        self, a: Body, b: Body | None, ratio: float, *, collide: bool = False, break_force: float | None = None
    ) -> None:
        self._join(a, b, collide, break_force)
        self._meshing = self._link.new_row()
        self._meshing.tune(True, None, None, None)
        self.ratio = ratio
        self._retune()

    @property
    def ratio(self) -> float:
        """Radians of b for each radian of a. A new ratio counts from where the bodies are."""
        return self._ratio

    @ratio.setter
    def ratio(self, ratio: float) -> None:
        checked = number(ratio, "ratio")
        self._require_editable()
        if checked != self._ratio or not self._alive:
            self._ratio, self._built_angle = checked, self._held._angle - checked * self._base._angle
            self._retune()

    @cfunc
    def _aim(self, motion: Motion) -> None:
        link = self._link
        angle_a, angle_b = (
            self._base._angle + motion.move(link.row_a)[2],
            self._held._angle + motion.move(link.row_b)[2],
        )
        self._meshing.point(link, (0.0, 0.0), self._ratio, 1.0, angle_b - self._ratio * angle_a - self._built_angle)

    @cfunc
    def _load(self) -> float:
        return abs(self._link.reaction[2])

    @cfunc
    def _exchange(self, tape: Tape) -> None:
        Joint._exchange(self, tape)
        self._ratio = tape.real(self._ratio)
