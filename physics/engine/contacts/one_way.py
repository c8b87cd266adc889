"""One-way shapes. A pair is decided when it first touches, and the decision holds until it parts."""

from __future__ import annotations

from physics.engine.collision.manifold import ContactManifold
from physics.engine.native import XY, kernel
from physics.engine.state.contact import HOLDING, PASSING, UNDECIDED, ContactPair
from physics.engine.state.shape import Proxy
from physics.engine.tuning import ONE_WAY_SLOPE, SLOP, SPECULATIVE, TOUCH
from physics.engine.vec import dot, minus, opposite, unit, world_vector


@kernel
def filter_one_way(pair: ContactPair, meter: float, late: float) -> None:
    """Take away the points of a pair that is passing through. A contact may be found up to `late` seconds late."""
    apart = pair.toi > 0.0 or pair.separation > (SLOP if pair.side == HOLDING else TOUCH) * meter
    side = UNDECIDED if apart else pair.side
    if side == UNDECIDED:
        pair.side = UNDECIDED
        side = HOLDING if holds(pair.a, pair.b, pair, meter, late) else PASSING
    pair.side = UNDECIDED if apart else side
    if side == PASSING:
        pair.count = 0


@kernel
def holds(a: Proxy, b: Proxy, manifold: ContactManifold, meter: float, late: float) -> bool:
    return stops(a, b, manifold.normal, manifold.separation, meter, late) and stops(
        b, a, opposite(manifold.normal), manifold.separation, meter, late
    )


@kernel
def catches(a: Proxy, b: Proxy, normal: XY) -> bool:
    """For a swept body: whether an impact from clear outside, with this normal, is on the solid side."""
    return is_landing(a, b, normal) and is_landing(b, a, opposite(normal))


@kernel
def is_landing(platform: Proxy, rider: Proxy, normal: XY) -> bool:
    if not platform.shape.is_one_way():
        return True
    return dot(normal, solid_side(platform)) > ONE_WAY_SLOPE and not is_half_through(rider, platform)


@kernel
def solid_side(platform: Proxy) -> XY:
    return world_vector(platform.body.pose, unit(platform.shape.one_way))


@kernel
def is_half_through(rider: Proxy, platform: Proxy) -> bool:
    """A body whose other pieces are passing through must not hang by its head."""
    if len(rider.body.proxies) > 1:
        for pair in platform.pairs:
            if pair.side == PASSING and (pair.body_a is rider.body or pair.body_b is rider.body):
                return True
    return False


@kernel
def stops(platform: Proxy, rider: Proxy, normal: XY, separation: float, meter: float, late: float) -> bool:
    if not platform.shape.is_one_way():
        return True
    if is_half_through(rider, platform):
        return False
    up = solid_side(platform)
    sinking = late * dot(minus(platform.body.velocity, rider.body.velocity), up)
    allowed = SPECULATIVE * meter + max(sinking, 0.0)
    if dot(normal, up) > ONE_WAY_SLOPE and separation > -allowed:
        return True
    # Walking on from the next platform, the first touch is sideways, but from above.
    return (
        rider.support_min(up) - rider.radius > platform.support_max(up) + platform.radius - allowed
        and dot(normal, up) > -0.5
    )
