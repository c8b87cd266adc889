"""WorldState: a world's settings and its clock."""

from __future__ import annotations

from typing import Any

from physics.engine.core.native import XY, Cached, Saved, cclass
from physics.engine.core.record import Record


@cclass
class WorldState(Record):
    meter: float  # units of length in a metre
    gravity: Saved[XY]
    solver: Saved[Any]  # a SoftSolver or a LiteSolver
    dt: Saved[float]
    allow_sleep: Saved[bool]
    bounce_threshold: Saved[float]
    hit_threshold: Saved[float]

    time: Saved[float]
    unstepped_time: Saved[float]  # s that `advance` has been given and no step has used
    lag: Cached[float]  # how far drawing is behind the last step, as a share of it
    next_id: Saved[int]
    last_joint_id: Saved[int]
    has_forces: Saved[bool]  # it only saves work, so it may be true without cause
