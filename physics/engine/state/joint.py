"""JointState: the record of a joint."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from physics.engine.core.native import XY, XYA, Cached, Saved, cclass, cfunc, hot
from physics.engine.core.record import Record

if TYPE_CHECKING:
    from physics.engine.state.body import BodyState


@cclass
class JointState(Record):
    """It holds one body against another, its base. A joint to the world has the world's frame for its base."""

    base: BodyState
    held: BodyState
    to_world: bool
    alive: bool
    id: int  # orders the joints; 0 until it is added
    base_anchor: Saved[XY]  # in each body's frame
    held_anchor: Saved[XY]
    axis: Saved[XY]  # in the base's frame, or zero
    reference_angle: Saved[float]  # of the held body against the base, as built
    collide: Saved[bool]
    break_force: Saved[float]  # or HUGE
    break_torque: Saved[float]
    spring: Saved[Any]  # a Spring or None
    rest: Saved[float]  # the angle or translation that the spring pulls to
    limits: Saved[Any]  # (low, high), either of which may be None; or None
    motor: Saved[Any]  # the last Motor given, or None; its axis has the present numbers
    reaction: Cached[XYA]  # the last step's mean force and torque on the held body, at its anchor
    motor_reaction: Cached[float]  # and its motor's own, along its axis
    data: Any  # as a body's
    mechanism: Any  # the Mechanism that it is in while its bodies are awake, or None
    handle: Any  # the public Joint

    @cfunc
    def bodies(self) -> list[BodyState]:
        return [self.held] if self.to_world else [self.base, self.held]

    @hot
    def other_than(self, body: BodyState) -> BodyState:
        return self.held if body is self.base else self.base
