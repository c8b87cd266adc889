"""One-way shapes. A pair is decided when it first touches, and the decision holds until it parts."""

from __future__ import annotations

from typing import TYPE_CHECKING

from physics.engine.collision.patch import Patch
from physics.engine.contacts.pair import Pair
from physics.engine.native import XY, kernel
from physics.engine.tuning import HOLDING, ONE_WAY_SLOPE, PASSING, SLOP, SPECULATIVE, TOUCH, UNDECIDED
from physics.engine.vec import dot, minus, opposite, turned_out, unit

if TYPE_CHECKING:
    from physics.engine.piece import Piece


@kernel
def gate(pair: Pair, meter: float, dt: float) -> None:
    """Take away the points of a pair that is passing through."""
    apart = pair.when > 0.0 or pair.separation > (SLOP if pair.side == HOLDING else TOUCH) * meter
    side = UNDECIDED if apart else pair.side
    if side == UNDECIDED:
        pair.side = UNDECIDED
        side = HOLDING if holds(pair.a, pair.b, pair, meter, dt) else PASSING
    pair.side = UNDECIDED if apart else side
    if side == PASSING:
        pair.count = 0


@kernel
def holds(a: Piece, b: Piece, patch: Patch, meter: float, dt: float) -> bool:
    return stops(a, b, patch.normal, patch.separation, meter, dt) and stops(
        b, a, opposite(patch.normal), patch.separation, meter, dt
    )


@kernel
def catches(a: Piece, b: Piece, normal: XY) -> bool:
    """For a swept body: whether an impact from clear outside, with this normal, is on the solid side."""
    return is_landing(a, b, normal) and is_landing(b, a, opposite(normal))


@kernel
def is_landing(platform: Piece, rider: Piece, normal: XY) -> bool:
    if not platform.shape._one_way:
        return True
    return dot(normal, solid_side(platform)) > ONE_WAY_SLOPE and not is_half_through(rider, platform)


@kernel
def solid_side(platform: Piece) -> XY:
    return turned_out(platform.body._pose, unit(platform.shape._solid_side))


@kernel
def is_half_through(rider: Piece, platform: Piece) -> bool:
    """A body whose other pieces are passing through must not hang by its head."""
    if len(rider.body._pieces) > 1:
        for pair in platform.pairs:
            if pair.side == PASSING and (pair.body_a is rider.body or pair.body_b is rider.body):
                return True
    return False


@kernel
def stops(platform: Piece, rider: Piece, normal: XY, separation: float, meter: float, dt: float) -> bool:
    if not platform.shape._one_way:
        return True
    if is_half_through(rider, platform):
        return False
    up = solid_side(platform)
    # LiteSolver finds a contact only after a step's fall into it.
    sinking = dt * dot(minus(platform.body._velocity, rider.body._velocity), up) if rider.body._world._lite else 0.0
    allowed = SPECULATIVE * meter + max(sinking, 0.0)
    if dot(normal, up) > ONE_WAY_SLOPE and separation > -allowed:
        return True
    # Walking on from the next platform, the first touch is sideways, but from above.
    return rider.lowest(up) - rider.radius > platform.highest(up) + platform.radius - allowed and dot(normal, up) > -0.5
