"""Speculative contacts for fast pairs.

A pair that closes fast gets the points of the moment when it will touch, found by a sweep. The solver then lets it
close that far and no further. A pair that will pass by gets none, so it is not deflected.
"""

from __future__ import annotations

from physics.engine.collision.patch import Patch
from physics.engine.collision.sweep import relative_move, sweep, travel_of
from physics.engine.contacts.pair import Pair
from physics.engine.native import XY, hot, kernel
from physics.engine.tuning import BLOCKING_MASS, MISS, SINK, SPECULATIVE, TOUCH
from physics.engine.vec import along, dot, left_of, minus, norm


@kernel
def foresee_impact(pair: Pair, patch: Patch, meter: float) -> bool:
    """Move the patch on to the impact, if there is one. True if it is one, or is touching and closing fast."""
    if patch.separation > TOUCH * meter:
        harmless = patch.count > 0 and patch.separation <= SPECULATIVE * meter and stays_open(pair, patch)
        if not harmless:
            when = sweep(patch, pair.a, pair.b, 0.0, meter)
            if when == MISS:
                patch.count = 0
            else:
                pair.when = when
    if patch.count > 0:
        doubt_fast_turns(pair, patch)
    return patch.count > 0 and (pair.when > 0.0 or stops_short(pair, patch.normal))


@kernel
def doubt_fast_turns(pair: Pair, patch: Patch) -> None:
    """A contact takes its points to go straight on and its normal to stay. If that is far off, have the pair swept."""
    a, b = pair.body_a, pair.body_b
    turn = max(abs(a._move[2]) if pair.a.count > 1 else 0.0, abs(b._move[2]) if pair.b.count > 1 else 0.0)
    if 0.5 * turn * travel_of(pair.a, pair.b) - min(patch.separation, 0.0) > SINK * min(a._core, b._core):
        a._suspect, b._suspect = a._row != 0, b._row != 0


@kernel
def stops_short(pair: Pair, normal: XY) -> bool:
    """Whether the impact leaves a good part of a move unmade."""
    closing = -dot(relative_move(pair.a, pair.b), normal)
    return closing * (1.0 - pair.when) > min(pair.body_a._core, pair.body_b._core)


@kernel
def stays_open(pair: Pair, patch: Patch) -> bool:
    """Whether the foreseen moves leave a gap at each point, which then only guards against a change of plan."""
    a, b = pair.body_a, pair.body_b
    for i in range(patch.count):
        move_a = along((a._move[0], a._move[1]), left_of(minus(patch.point(i), a._center)), a._move[2])
        move_b = along((b._move[0], b._move[1]), left_of(minus(patch.point(i), b._center)), b._move[2])
        if patch.gap[i] + dot(minus(move_b, move_a), patch.normal) < 0.0:
            return False
    return True


@hot
def drop_blocked_impacts(impacts: list[Pair]) -> None:
    """A bullet must not shove what stands behind the wall that stops it."""
    for pair in impacts:
        pair.body_a._stop = pair.body_b._stop = MISS
    for pair in impacts:
        a, b = pair.body_a, pair.body_b
        if pair.count > 0 and stops_short(pair, pair.normal):
            if BLOCKING_MASS * b._inverse_mass < a._inverse_mass:
                a._stop = min(a._stop, pair.when)
            if BLOCKING_MASS * a._inverse_mass < b._inverse_mass:
                b._stop = min(b._stop, pair.when)
    for pair in impacts:
        if not pair.terrain:
            move_a: XY = (pair.body_a._move[0], pair.body_a._move[1])
            move_b: XY = (pair.body_b._move[0], pair.body_b._move[1])
            faster = pair.body_a if norm(move_a) > norm(move_b) else pair.body_b
            if (pair.when - faster._stop) * max(norm(move_a), norm(move_b)) > faster._core:
                pair.count = 0
                faster._suspect = True
