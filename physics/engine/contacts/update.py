"""Bringing each pair's points up to date at the start of a step."""

from __future__ import annotations

from typing import TYPE_CHECKING

from physics.engine.collision.lite_boxes import find_lite_patch
from physics.engine.collision.narrow import find_patch
from physics.engine.collision.patch import Patch
from physics.engine.collision.sweep import travel_of
from physics.engine.contacts.filters import find_new_pairs
from physics.engine.contacts.impacts import drop_blocked_impacts, foresee_impact
from physics.engine.contacts.one_way import gate
from physics.engine.contacts.pair import Pair, in_order
from physics.engine.contacts.recycling import recycle, travel_bound
from physics.engine.contacts.seams import smooth_seams
from physics.engine.contacts.sleep import wake
from physics.engine.native import hot, kernel, prefetch, prefetch_floats, prefetch_object
from physics.engine.tuning import (
    AHEAD,
    DYNAMIC,
    HEAD_BYTES,
    HUGE,
    PAIR_BYTES,
    RECYCLE,
    RECYCLE_SHARE,
    SPECULATIVE,
    TOUCH,
)
from physics.engine.vec import overlaps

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
            prefetch(listed, max(len(listed) - AHEAD, 0), PAIR_BYTES)


@kernel
def prefetch_pairs(pairs: list[Pair], i: int) -> None:
    prefetch(pairs, i + AHEAD, PAIR_BYTES)
    if i + AHEAD // 2 < len(pairs):
        soon = pairs[i + AHEAD // 2]
        prefetch_object(soon.body_a, HEAD_BYTES)
        prefetch_object(soon.body_b, HEAD_BYTES)
        if soon.life <= 0.0:
            prefetch_object(soon.a, HEAD_BYTES)
            prefetch_object(soon.b, HEAD_BYTES)
        soon = pairs[i + AHEAD // 4]
        if soon.life <= 0.0:
            prefetch_floats(soon.a.numbers, 32)
            prefetch_floats(soon.b.numbers, 32)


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
        world._pairs.wilt(pair)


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
