"""Bringing each pair's points up to date at the start of a step, and each sensor's at its end."""

from __future__ import annotations

from typing import TYPE_CHECKING

from physics.engine.collision.lite_boxes import find_lite_patch
from physics.engine.collision.narrow import find_patch
from physics.engine.collision.patch import Patch
from physics.engine.collision.sweep import look_at, sweep, travel_of
from physics.engine.contacts.filters import find_new_pairs
from physics.engine.contacts.impacts import drop_blocked_impacts, foresee_impact
from physics.engine.contacts.one_way import gate
from physics.engine.contacts.pair import Pair, in_order
from physics.engine.contacts.seams import smooth_seams
from physics.engine.contacts.sleep import wake
from physics.engine.native import XYA, hot, kernel, prefetch, prefetch_object
from physics.engine.tuning import AHEAD, DYNAMIC, HUGE, MISS, RECYCLE, RECYCLE_SHARE, SPECULATIVE, TOUCH
from physics.engine.vec import dot, minus, overlaps

if TYPE_CHECKING:
    from physics.engine.world import World


@hot
def update_pairs(world: World, dt: float) -> None:
    pairs = world._pairs
    stamp = world._new_serial()
    update_listed(world, stamp)
    pairs.weed()
    # A touch wakes an island, whose pairs then need the same.
    while len(pairs.sleepers) > 0:
        done = len(pairs.listed)
        while len(pairs.sleepers) > 0:
            wake(pairs.sleepers.pop())
        find_new_pairs(world)
        for pair in pairs.listed[done:]:
            update_pair(world, pair, stamp)
    pairs.admit_fresh()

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
def update_listed(world: World, stamp: int) -> None:
    """Update the pairs, and take off the list those that are closed, asleep or far apart."""
    pairs = world._pairs
    listed = pairs.listed
    i: int = 0
    while i < len(listed):
        prefetch_pairs(listed, i)
        pair = listed[i]
        if not pair.closed and (pair.body_a._row != 0 or pair.body_b._row != 0):
            update_pair(world, pair, stamp)
            if pair.live or overlaps(pair.a.reach, pair.b.reach):
                i += 1
                continue
            pairs.close(pair)
        pairs.retire(pair)
        last = listed.pop()
        if i < len(listed):
            listed[i] = last
            prefetch(listed, max(len(listed) - AHEAD, 0), 256)


@kernel
def prefetch_pairs(pairs: list[Pair], i: int) -> None:
    prefetch(pairs, i + AHEAD, 320)
    if i + AHEAD // 2 < len(pairs):
        soon = pairs[i + AHEAD // 2]
        prefetch_object(soon.body_a, 128)
        prefetch_object(soon.body_b, 128)
        if soon.life <= 0.0:
            prefetch_object(soon.a, 128)
            prefetch_object(soon.b, 128)


@hot
def update_pair(world: World, pair: Pair, stamp: int) -> None:
    if pair.sensor:
        pair.undecide()
        if not pair.is_blank():
            world._pairs.enliven(pair)
        return
    if pair.count == 0 or world._lite or not recycle(pair, world._meter):
        if overlaps(pair.a.reach, pair.b.reach):
            find_points(world, pair, world._pairs.patch)
        else:
            pair.count = 0
    if pair.count > 0:
        pair.landing = False
        world._pairs.enliven(pair)
        if pair.terrain or pair.one_way or pair.body_a._row == 0 or pair.body_b._row == 0:
            follow_up(world, pair, stamp)
    elif pair.touching:
        pair.undecide()
        world._pairs.enliven(pair)  # to report its end
    else:
        pair.undecide()
        if pair.live:
            pair.live, world._pairs.wilted = False, True


@kernel
def recycle(pair: Pair, meter: float) -> bool:
    """Contact recycling, from Box2D 3: a pair that has barely moved keeps its points, with the solver's last gaps."""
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


@hot
def find_points(world: World, pair: Pair, patch: Patch) -> None:
    a, b, meter = pair.a, pair.b, world._meter
    pair.when = pair.life = 0.0
    if world._lite:
        if a.is_box and b.is_box:
            find_lite_patch(patch, a, b)
        else:
            find_patch(patch, a, b, 0.0, TOUCH * meter)
    elif travel_bound(pair.body_a._move, pair.body_b._move, a.swing, b.swing) <= SPECULATIVE * meter:
        find_patch(patch, a, b, SPECULATIVE * meter, TOUCH * meter)
        if a.radius + b.radius == 0.0:  # the point of a round shape moves as it rolls
            pair.life = min(RECYCLE * meter, RECYCLE_SHARE * min(a.core or HUGE, b.core or HUGE))
    else:
        find_patch(patch, a, b, SPECULATIVE * meter + travel_of(a, b), TOUCH * meter)
        if foresee_impact(pair, patch, meter):
            world._pairs.impacts.append(pair)
    if patch.count > 0:
        pair.adopt(patch)
    else:
        pair.count = 0


@hot
def follow_up(world: World, pair: Pair, stamp: int) -> None:
    other = pair.body_a if pair.body_a._row == 0 else pair.body_b
    if other._row == 0 and other._kind == DYNAMIC:
        world._pairs.sleepers.append(other)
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
            elif pair.live and not pair.touching:
                pair.live, pairs.wilted = False, True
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
