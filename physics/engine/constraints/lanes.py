"""The bridge between the bodies' slots and the lanes of a batch.

A side holds three numbers of one body of each lane: all the x, then all the y, then all the angles. Sides are local
variables, which tells the compiler that writing to them changes nothing else.
"""

from __future__ import annotations

from physics.engine.core.native import XYA, Floats, IntLanes, kernel
from physics.engine.core.tuning import LANES
from physics.engine.core.vec import set_triple, triple


@kernel
def lane_of(side: Floats, k: int) -> XYA:
    return side[k], side[LANES + k], side[2 * LANES + k]


@kernel
def set_lane(side: Floats, k: int, value: XYA) -> None:
    side[k], side[LANES + k], side[2 * LANES + k] = value


@kernel
def gather(side: Floats, numbers: Floats, slots: IntLanes, first: int, end: int) -> None:
    for k in range(first, end):
        set_lane(side, k, triple(numbers, slots[k]))


@kernel
def scatter(side: Floats, numbers: Floats, slots: IntLanes, first: int, end: int) -> None:
    for k in range(first, end):
        set_triple(numbers, slots[k], lane_of(side, k))
