"""Bringing each pair's points up to date at the start of a step, and each sensor's at its end."""

from __future__ import annotations

from typing import TYPE_CHECKING

from physics.engine.collision.lite_boxes import find_lite_patch
from physics.engine.collision.narrow import find_patch
from physics.engine.collision.patch import Patch
from physics.engine.collision.sweep import place_at, relative_move, sweep, swing_of, travel_of
from physics.engine.contacts.filters import find_new_pairs
from physics.engine.contacts.impacts import drop_blocked_impacts, foresee_impact
from physics.engine.contacts.one_way import gate
from physics.engine.contacts.pair import Pair, in_order
from physics.engine.contacts.seams import smooth_seams
from physics.engine.contacts.sleep import wake
from physics.engine.native import hot, kernel
from physics.engine.tuning import DYNAMIC, MISS, SPECULATIVE, TOUCH
from physics.engine.vec import dot, minus, overlaps

if TYPE_CHECKING:
    from physics.engine.world import World


@hot
def update_pairs(world: World, dt: float) -> None:
    pairs = world._pairs
    stamp = world._new_serial()
    update_each(world, pairs.active, stamp)
    while len(pairs.fresh) > 0:  # a touch wakes an island, whose pairs then need the same
        fresh = pairs.take_fresh()
        update_each(world, fresh, stamp)
        pairs.admit(fresh)

    if len(pairs.gated) > 0:
        for pair in in_order(pairs.gated):
            gate(pair, world._meter, dt)
        pairs.gated.clear()
    for piece in pairs.crowded:
        smooth_seams(piece, world._meter)
    pairs.crowded.clear()
    if len(pairs.impacts) > 0:
        drop_blocked_impacts(pairs.impacts)
        pairs.impacts.clear()


@hot
def update_each(world: World, pairs: list[Pair], stamp: int) -> None:
    """Update the pairs, and weed out of the list those that are closed, asleep or far apart."""
    patch = world._pairs.patch
    kept: int = 0
    for i in range(len(pairs)):
        pair = pairs[i]
        if pair.closed or (pair.body_a._row == 0 and pair.body_b._row == 0):
            pair.listed = False
            continue
        if not overlaps(pair.a.reach, pair.b.reach):
            pair.count = 0
            pair.undecide()
            if not pair.touching and not overlaps(pair.a.fat, pair.b.fat):
                world._pairs.close(pair)
                continue
        elif not pair.sensor:
            find_points(world, pair, patch)
            if pair.count == 0:
                pair.undecide()
            elif pair.terrain or pair.one_way or pair.body_a._row == 0 or pair.body_b._row == 0:
                follow_up(world, pair, stamp)
        if kept != i:
            pairs[kept] = pair
        kept += 1
    if kept < len(pairs):
        del pairs[kept:]


@hot
def find_points(world: World, pair: Pair, patch: Patch) -> None:
    a, b, meter = pair.a, pair.b, world._meter
    pair.when = 0.0
    if world._lite:
        if a.is_box and b.is_box:
            find_lite_patch(patch, a, b)
        else:
            find_patch(patch, a, b, 0.0, TOUCH * meter)
    else:
        relative = relative_move(a, b)
        slow = abs(relative[0]) + abs(relative[1]) + swing_of(a, b) <= SPECULATIVE * meter
        find_patch(patch, a, b, SPECULATIVE * meter + (0.0 if slow else travel_of(a, b)), TOUCH * meter)
        if not slow and foresee_impact(pair, patch, meter):
            world._pairs.impacts.append(pair)
    pair.adopt(patch)


@hot
def follow_up(world: World, pair: Pair, stamp: int) -> None:
    if pair.body_a._kind == DYNAMIC:
        wake(pair.body_a)
    if pair.body_b._kind == DYNAMIC:
        wake(pair.body_b)
    if pair.one_way:
        world._pairs.gated.append(pair)
    if pair.terrain and not world._lite:
        # The stamp marks a piece that has met terrain once in this step, and its negative twice.
        mover = pair.a if pair.body_a._kind == DYNAMIC else pair.b
        if mover.seen == stamp:
            world._pairs.crowded.append(mover)
        mover.seen = -stamp if abs(mover.seen) == stamp else stamp


@hot
def update_sensors(world: World) -> None:
    """Once the moves are known: a sensor touches what overlaps it at their end, or crossed it on the way."""
    pairs = world._pairs
    find_new_pairs(world)
    if len(pairs.fresh) > 0:
        pairs.admit(pairs.take_fresh())
    for pair in pairs.active:
        if pair.sensor and (pair.body_a._row != 0 or pair.body_b._row != 0):
            pair.count = 0
            if overlaps(pair.a.reach, pair.b.reach):
                sense(pair, pairs.patch, world._meter)


@kernel
def sense(pair: Pair, patch: Patch, meter: float) -> None:
    a, b = pair.a, pair.b
    place_at(a, 1.0)
    place_at(b, 1.0)
    find_patch(patch, a, b, 0.0, 0.0)
    place_at(a, 0.0)
    place_at(b, 0.0)
    if patch.count == 0 and not pair.touching and travel_of(a, b) > TOUCH * meter:
        find_patch(patch, a, b, travel_of(a, b), TOUCH * meter)
        # The target is a little inside, so that what has only just left does not count as crossing.
        if sweep(patch, a, b, -2.0 * TOUCH * meter, meter) == MISS or patch.separation > 0.0:
            return
    pair.adopt(patch)
    pair.normal_impulse[0] = pair.normal_impulse[1] = pair.tangent_impulse[0] = pair.tangent_impulse[1] = 0.0
    pair.speed = max(0.0, dot(minus(pair.body_a._velocity, pair.body_b._velocity), pair.normal))
    pair.least_gap = pair.last_gap = 0.0
