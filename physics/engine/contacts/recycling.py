"""Contact recycling, from Box2D 3: a pair that has barely moved keeps its points, with the solver's last gaps."""

from __future__ import annotations

from typing import TYPE_CHECKING

from physics.engine.contacts.pair import Pair
from physics.engine.native import XYA, kernel
from physics.engine.tuning import DYNAMIC, SPECULATIVE

if TYPE_CHECKING:
    pass


@kernel
def recycle(pair: Pair, meter: float) -> bool:
    """False if its points must be made afresh."""
    a, b = pair.body_a, pair.body_b
    pair.life -= travel_bound(a._moved, b._moved, a._swing, b._swing)
    if pair.life <= 0.0 or travel_bound(a._move, b._move, a._swing, b._swing) > SPECULATIVE * meter:
        return False
    moved = a._moved if a._kind == DYNAMIC else b._moved
    for i in range(pair.count):
        pair.x[i], pair.y[i], pair.gap[i] = pair.x[i] + moved[0], pair.y[i] + moved[1], pair.end_gap[i]
    pair.separation, pair.when = pair.least_end_gap(), 0.0
    return pair.separation <= SPECULATIVE * meter


@kernel
def travel_bound(a: XYA, b: XYA, swing_a: float, swing_b: float) -> float:
    return abs(b[0] - a[0]) + abs(b[1] - a[1]) + abs(a[2]) * swing_a + abs(b[2]) * swing_b
