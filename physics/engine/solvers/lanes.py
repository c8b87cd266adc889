"""The bridge between the bodies' rows and the lanes of a batch.

A side holds three numbers of one body of each lane: all the x, then all the y, then all the angles. Sides are local
variables, which tells the compiler that writing to them changes nothing else.
"""

from __future__ import annotations

from physics.engine.native import XYA, Floats, IntLanes, kernel
from physics.engine.tuning import LANES


@kernel
def lane_of(side: Floats, k: int) -> XYA:
    return side[k], side[LANES + k], side[2 * LANES + k]


@kernel
def set_lane(side: Floats, k: int, value: XYA) -> None:
    side[k], side[LANES + k], side[2 * LANES + k] = value


@kernel
def gather(side: Floats, state: Floats, rows: IntLanes, column: int, first: int, end: int) -> None:
    """Column 0 is the velocities, and 3 the moves."""
    for k in range(first, end):
        at = rows[k] + column
        set_lane(side, k, (state[at], state[at + 1], state[at + 2]))


@kernel
def scatter(side: Floats, state: Floats, rows: IntLanes, first: int, end: int) -> None:
    for k in range(first, end):
        row = rows[k]
        state[row], state[row + 1], state[row + 2] = lane_of(side, k)
