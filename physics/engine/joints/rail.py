"""RailJoint: what Slider and Wheel share. An anchor runs on a line that is fixed to the base."""

from __future__ import annotations

from typing import Any

from physics.checks import direction
from physics.engine.joints.options import DrivenJoint
from physics.engine.joints.row import Row
from physics.engine.native import cclass, cfunc, hot, vec2
from physics.engine.solvers.motion import Motion
from physics.engine.vec import dot, left_of, minus, rotate, turn_of, turned_in, turned_out, unit, world_point
from physics.values import Vec2


@cclass
class RailJoint(DrivenJoint):
    _sliding: Row
    _turning: Row
    _straying: Row

    @property
    def anchor(self) -> Vec2:
        """Where its travel is 0, as a world point."""
        return self._anchor_on(self._base)

    @property
    def axis(self) -> Vec2:
        """The direction of travel in the world, of length 1."""
        return vec2(turned_out(self._base._pose, self._axis))

    @property
    def translation(self) -> float:
        """How far it has travelled along its axis since it was built, in units."""
        base, held = self._base._pose, self._held._pose
        gap = minus(world_point(held, self._held_anchor), world_point(base, self._base_anchor))
        return dot(gap, turned_out(base, self._axis))

    @cfunc
    def _lay(self, anchor: Any, axis: Any) -> None:
        self._anchor_at(anchor)
        self._axis = turned_in(self._base._pose, unit(direction(axis, "axis")))
        self._sliding, self._turning, self._straying = self._link.new_row(), self._link.new_row(), self._link.new_row()
        self._straying.tune(True, None, None, None)
        self._retune()

    @hot
    def _aim_at_rail(self, motion: Motion) -> None:
        link = self._link
        axis = rotate(turned_out(self._base._pose, self._axis), turn_of(motion.move(link.row_a)[2]))
        self._turning.turn(link)
        self._straying.slide(link, left_of(axis))
        self._sliding.slide(link, axis)
