"""The Pulley joint."""

from __future__ import annotations

from typing import Any

from physics.engine.api.body import Body
from physics.engine.api.joints.joint import Joint
from physics.engine.core.native import XY, cclass, cfunc, guarded, vec2
from physics.engine.core.tuning import PULLEY_STOP
from physics.engine.core.vec import clamp, minus, norm
from physics.engine.state.joint import JointState
from physics.engine.state.joint_kinds import PulleyState
from physics.values.checks import in_range, not_negative, vector
from physics.values.limits import LARGEST
from physics.values.vec2 import Point, Vec2


@cclass
@guarded
class Pulley(Joint):
    """A rope from `anchor_a` on a, over the fixed world points `over_a` and `over_b`, to `anchor_b` on b.

    It keeps a's end + `ratio` × b's end within its `length`. It pulls, and can go slack.
    """

    def __init__(
        self,
        a: Body,
        b: Body | None,
        anchor_a: Point,
        anchor_b: Point,
        over_a: Point,
        over_b: Point,
        *,
        ratio: float = 1.0,
        length: float | None = None,
        collide: bool = False,
        break_force: float | None = None,
        break_torque: float | None = None,
        data: Any = None,
    ) -> None:
        self._join(a, b, collide, break_force, break_torque, data)
        self._anchor_each(anchor_a, anchor_b, "anchor_a")
        first = vector(over_a, "over_a")
        second = vector(over_b, "over_b")
        pulley = self._pulley()
        pulley.base_over, pulley.held_over = (second if b is None else first), (first if b is None else second)
        pulley.base_share = pulley.held_share = 1.0
        pulley.length = self._end(self.anchor_a, first) + self._end(self.anchor_b, second)
        self.ratio = ratio
        if length is not None:
            self.length = length

    @property
    def over_a(self) -> Vec2:
        """The world point that a hangs from."""
        return vec2(self._pulley().held_over if self._record.to_world else self._pulley().base_over)

    @property
    def over_b(self) -> Vec2:
        """The world point that b hangs from."""
        return vec2(self._pulley().base_over if self._record.to_world else self._pulley().held_over)

    @property
    def ratio(self) -> float:
        """How far a rises when b sinks by one unit. The rope pulls b that many times as hard as a.

        A new ratio counts from where the bodies are, and so changes the length.
        """
        return self._pulley().base_share if self._record.to_world else self._pulley().held_share

    @ratio.setter
    def ratio(self, ratio: float) -> None:
        checked = in_range(ratio, "ratio", 1e-6, 1e6)
        pulley = self._pulley()
        self._editable()
        end = self._end(self.anchor_b, pulley.base_over if pulley.to_world else pulley.held_over)
        pulley.length = clamp(pulley.length + (checked - self.ratio) * end, 0.0, LARGEST)
        pulley.base_share, pulley.held_share = (checked, 1.0) if pulley.to_world else (1.0, checked)
        for axis in pulley.axes:
            axis.is_tracked = False  # no rope is being hauled in
        self._retune()

    @property
    def length(self) -> float:
        """Of the rope, in units. It starts just taut."""
        return self._pulley().length

    @length.setter
    def length(self, length: float) -> None:
        checked = not_negative(length, "length")
        self._editable()
        self._pulley().length = checked
        self._retune()

    @cfunc
    def _end(self, anchor: Any, over: XY) -> float:
        return norm(minus((anchor.x, anchor.y), over))

    @cfunc
    def _new_record(self) -> JointState:
        pulley = PulleyState()
        pulley.stop = PULLEY_STOP * self._world._simulation.state.meter
        return pulley

    @cfunc
    def _pulley(self) -> PulleyState:
        pulley: PulleyState = self._record  # type: ignore[assignment]
        return pulley
