"""Sensors are tested at the end of a step, along the moves that were really made."""

from __future__ import annotations

from typing import TYPE_CHECKING

from physics.engine.collision.narrow import find_patch
from physics.engine.collision.patch import Patch
from physics.engine.collision.sweep import look_at, sweep, travel_of
from physics.engine.contacts.filters import find_new_pairs
from physics.engine.contacts.pair import Pair
from physics.engine.native import hot, kernel
from physics.engine.tuning import MISS, TOUCH
from physics.engine.vec import dot, minus, overlaps

if TYPE_CHECKING:
    from physics.engine.world import World


@hot
def update_sensors(world: World) -> None:
    """After the moves: a sensor touches what overlaps it now, or crossed it on the way."""
    pairs = world._pairs
    find_new_pairs(world)
    for pair in pairs.listed:
        if pair.sensor and (pair.body_a._row != 0 or pair.body_b._row != 0):
            pair.count = 0
            if overlaps(pair.a.reach, pair.b.reach):
                sense(pair, pairs.patch, world._meter)
            if pair.count > 0:
                pairs.enliven(pair)
            elif not pair.touching:
                pairs.wilt(pair)
    pairs.weed()
    pairs.admit_fresh()


@kernel
def sense(pair: Pair, patch: Patch, meter: float) -> None:
    a, b = pair.a, pair.b
    find_patch(patch, a, b, 0.0, 0.0)
    if patch.count == 0 and not pair.touching and travel_of(a, b) > TOUCH * meter:
        look_at(patch, a, b, 0.0, meter)
        # The target is a little inside, so that what has only just left does not count as crossing.
        if sweep(patch, a, b, -2.0 * TOUCH * meter, meter) == MISS or patch.separation > 0.0:
            return
    pair.adopt(patch)
    pair.normal_impulse[0] = pair.normal_impulse[1] = pair.tangent_impulse[0] = pair.tangent_impulse[1] = 0.0
    pair.speed = max(0.0, dot(minus(pair.body_a._velocity, pair.body_b._velocity), pair.normal))
    pair.meets, pair.hit, pair.life = True, False, 0.0
