"""One-way shapes. A pair is decided when it first touches, and the decision holds until it parts."""

from __future__ import annotations

from physics.engine.collision.manifold import ContactManifold
from physics.engine.core.native import XY, hot, kernel, swap
from physics.engine.core.tuning import SLOP, SPECULATIVE, TOUCH
from physics.engine.core.vec import dot, minus, opposite, unit, world_vector
from physics.engine.state.body import DYNAMIC
from physics.engine.state.contact import HOLDING, PASSING, UNDECIDED, ContactPair
from physics.engine.state.shape import Proxy

ONE_WAY_SLOPE = 0.3  # cosine of 73°; a one-way shape holds what lands within this of its solid side


@hot
def filter_one_way(pairs: list[ContactPair], meter: float, late: float) -> None:
    """Take away the points of the pairs that are passing through. A contact may be found up to `late` seconds late."""
    for pair in pairs:
        apart = pair.toi > 0.0 or pair.separation > (SLOP if pair.side == HOLDING else TOUCH) * meter
        side = UNDECIDED if apart or (pair.side == PASSING and has_come_up(pair, meter)) else pair.side
        if side == UNDECIDED:
            side = HOLDING if holds(pair.a, pair.b, pair, meter, late) else PASSING
        pair.side = UNDECIDED if apart else side
        if side >= PASSING:
            pair.count = 0
    # Gather those that hang at the front of the list first, so that none is judged by what another has just become.
    hanging: int = 0
    for i in range(len(pairs)):
        a = pairs[i].a
        b = pairs[i].b
        normal = pairs[i].normal
        if pairs[i].count > 0 and (
            is_half_through(a, b, normal, meter) or is_half_through(b, a, opposite(normal), meter)
        ):
            swap(pairs, i, hanging)
            hanging += 1
    for i in range(hanging):
        pairs[i].count = 0
        pairs[i].side = UNDECIDED if pairs[i].side == UNDECIDED else PASSING


@kernel
def has_come_up(pair: ContactPair, meter: float) -> bool:
    """Whether one is on the other's solid side, as at the top of a ramp, though the two have never been apart."""
    a, b = pair.a, pair.b
    return (a.shape.is_one_way() and is_above(b, a, SLOP * meter)) or (
        b.shape.is_one_way() and is_above(a, b, SLOP * meter)
    )


@kernel
def holds(a: Proxy, b: Proxy, manifold: ContactManifold, meter: float, late: float) -> bool:
    return stops(a, b, manifold.normal, manifold.separation, meter, late) and stops(
        b, a, opposite(manifold.normal), manifold.separation, meter, late
    )


@hot
def catches(a: Proxy, b: Proxy, normal: XY, meter: float) -> bool:
    """Whether a swept body's impact from clear outside, with this normal, is on the solid side."""
    return is_landing(a, b, normal, meter) and is_landing(b, a, opposite(normal), meter)


@hot
def is_landing(platform: Proxy, rider: Proxy, normal: XY, meter: float) -> bool:
    if not platform.shape.is_one_way():
        return True
    return dot(normal, solid_side(platform)) > ONE_WAY_SLOPE and not is_half_through(platform, rider, normal, meter)


@kernel
def solid_side(platform: Proxy) -> XY:
    return world_vector(platform.body.pose, unit(platform.shape.one_way))


@hot
def is_half_through(platform: Proxy, rider: Proxy, normal: XY, meter: float) -> bool:
    """Whether another part of the rider is passing through the platform. It must not hang by this one."""
    if platform.shape.is_one_way() and len(rider.body.proxies) > 1 and rider.body.kind == DYNAMIC:
        level = platform.support_max(normal) + platform.radius - SPECULATIVE * meter
        for part in rider.body.proxies:
            for pair in part.pairs:
                if pair.side >= PASSING and part is not rider and part.support_min(normal) - part.radius < level:
                    return True
    return False


@kernel
def stops(platform: Proxy, rider: Proxy, normal: XY, separation: float, meter: float, late: float) -> bool:
    if not platform.shape.is_one_way():
        return True
    up = solid_side(platform)
    sinking = late * dot(minus(platform.body.velocity, rider.body.velocity), up)
    allowed = SPECULATIVE * meter + max(sinking, 0.0)
    if dot(normal, up) > ONE_WAY_SLOPE and separation > -allowed:
        return True
    # Walking on from the next platform, the first touch is sideways, but from above.
    return is_above(rider, platform, allowed) and dot(normal, up) > -0.5


@kernel
def is_above(rider: Proxy, platform: Proxy, allowed: float) -> bool:
    """On the solid side of a one-way shape, or sunk into it by no more than is allowed."""
    up = solid_side(platform)
    return rider.support_min(up) - rider.radius > platform.support_max(up) + platform.radius - allowed
