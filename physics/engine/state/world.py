"""WorldState: a world's settings and its clock."""

from __future__ import annotations

from typing import Any

from physics.engine.core.native import XY, Cached, Saved, cclass, kernel
from physics.engine.core.record import Record
from physics.engine.core.tuning import SLOWEST_BOUNCE

SHORTEST_FLIGHT = 1 / 30  # s; a bounce that its load would undo sooner is not seen, and would keep things from resting
LEAST_RESTITUTION = 1 / 6  # a lower one counts as this, so that a hard landing is always solved as an impact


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
    has_jumps: Cached[bool]  # whether a kinematic body may have been put somewhere else since the last step
    has_forces: Saved[bool]  # it only saves work, so it may be true without cause


@kernel
def slowest_bounce(load: float, restitution: float, world: WorldState) -> float:
    """Give the speed of approach up to which a pair does not bounce, if that acceleration presses it together."""
    undone = max(load, 0.0) * 0.5 * SHORTEST_FLIGHT / max(restitution, LEAST_RESTITUTION)
    return max(undone, world.bounce_threshold, SLOWEST_BOUNCE * world.meter)
