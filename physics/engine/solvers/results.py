"""What SoftSolver leaves in a pair: where the next step starts from, and what this one reports."""

from __future__ import annotations

from typing import TYPE_CHECKING

from physics.engine.collision.sweep import travel_of
from physics.engine.contacts.pair import Pair
from physics.engine.native import kernel, prefetch, prefetch_floats, sqrt
from physics.engine.tuning import (
    AHEAD,
    HIT_SPEED,
    LANES,
    PAIR_BYTES,
    SINK,
    SLOP,
    TOUCH,
)

if TYPE_CHECKING:
    pass


@kernel
def prefetch_results(pairs: list[Pair], i: int) -> None:
    prefetch(pairs, i + AHEAD, PAIR_BYTES)
    if i + AHEAD // 2 < len(pairs):
        soon = pairs[i + AHEAD // 2]
        if soon.is_solid() and soon.lane == 0:
            # The batch's three arrays of impulses, and its nine from the gaps on.
            prefetch_floats(soon.batch.impulse1, 3 * 8 * LANES)
            prefetch_floats(soon.batch.gap1, 9 * 8 * LANES)


@kernel
def keep_soft_results(pair: Pair, rate: float, meter: float) -> None:
    batch, k = pair.batch, pair.lane
    first, second = batch.total1[k], batch.total2[k]
    pair.normal_impulse[0], pair.normal_impulse[1] = first, second
    pair.normal_force[0], pair.normal_force[1] = batch.impulse1[k] * rate, batch.impulse2[k] * rate
    # The one friction constraint is shared out as the points bore the load.
    share = second / (first + second) if second > 0.0 and first >= 0.0 else 0.0
    friction_total, friction_force = batch.friction_total[k], batch.friction_impulse[k] * rate
    pair.tangent_impulse[0], pair.tangent_impulse[1] = friction_total * (1.0 - share), friction_total * share
    pair.tangent_force[0], pair.tangent_force[1] = friction_force * (1.0 - share), friction_force * share

    start_gap = min(batch.start_gap1[k], batch.start_gap2[k])
    pair.end_gap[0], pair.end_gap[1] = batch.gap1[k], batch.gap2[k]
    end_gap = pair.least_end_gap()
    pair.meets = first + second > 0.0 or min(start_gap, end_gap) <= (SLOP if pair.touching else TOUCH) * meter
    first_counts = first > 0.0 or batch.start_gap1[k] <= SLOP * meter
    second_counts = second > 0.0 or batch.start_gap2[k] <= SLOP * meter
    pair.speed = max(batch.approach1[k] if first_counts else 0.0, batch.approach2[k] if second_counts else 0.0, 0.0)
    if pair.speed > 0.5 * HIT_SPEED * meter and start_gap > 0.0:
        # It went on falling until it landed.
        gain = -batch.along_normal(k, pair.body_a._acceleration, pair.body_b._acceleration)[0]
        pair.speed = sqrt(max(pair.speed * pair.speed + 2.0 * gain * start_gap, 0.0))
    pair.hit = pair.speed > HIT_SPEED * meter and first + second > 0.0

    # Where the solver has lost against a fast pair, a sweep must step in.
    if end_gap < min(start_gap, 0.0) - TOUCH * meter:
        allowed = SINK * min(pair.body_a._core, pair.body_b._core)
        if end_gap < -allowed and travel_of(pair.a, pair.b) > allowed:
            pair.body_a._suspect = pair.body_a._row != 0
            pair.body_b._suspect = pair.body_b._row != 0
