"""Ghost contacts: those with a face or a corner that is inside a larger solid, as collision/surface.py tells.

A ghost gives way to the part's nearest outer face. In a concave bend that face counts beyond its own ends too, where it
runs under the neighbours: so a fast ball knows of the whole curve ahead, and follows it.
"""

from __future__ import annotations

from physics.engine.collision.aabb import overlaps, padded
from physics.engine.collision.clip import clip
from physics.engine.collision.convex import Convex
from physics.engine.collision.manifold import ContactManifold
from physics.engine.collision.narrow_phase import add_tip, on_face
from physics.engine.collision.surface import (
    NO_FACE,
    distance_along,
    face_toward,
    face_width,
    is_buried,
    is_covered,
    rise_at,
)
from physics.engine.collision.time_of_impact import relative_move, relative_travel, turning_travel
from physics.engine.collision.tree import ALL_LAYERS
from physics.engine.contacts.manager import ContactManager
from physics.engine.contacts.one_way import is_above
from physics.engine.core.native import AABB, XY, Face, hot, kernel
from physics.engine.core.tuning import (
    HUGE,
    ROUNDING,
    SAME_FACE,
    SEAM_TOLERANCE,
    SEAM_TOLERANCE_SHARE,
    SINK,
    SPECULATIVE,
    TOUCH,
)
from physics.engine.core.vec import dot, left_of, minus, mul_add, opposite, scaled, unit
from physics.engine.state.body import DYNAMIC
from physics.engine.state.contact import ContactPair
from physics.engine.state.shape import Proxy

DEEPEST_INSIDE = 2.0  # a mover is brought out of a solid from up to this many times its own size
FEW_PAIRS = 32  # going through this many takes about as long as a search of the tree


@kernel
def is_one_piece(one: Proxy, other: Proxy) -> bool:
    """Parts of one body, or of terrain."""
    return not other.shape.sensor and (
        one.body is other.body or (one.body.kind != DYNAMIC and other.body.kind != DYNAMIC)
    )


@kernel
def make_one_solid(one: Proxy, other: Proxy) -> bool:
    """Whether the other can cover a face of the one. A one-way shape cannot cover a solid one."""
    return is_one_piece(one, other) and (one.shape.is_one_way() or not other.shape.is_one_way())


@kernel
def seam_tolerance(mover: Proxy, meter: float) -> float:
    return min(SEAM_TOLERANCE * meter, SEAM_TOLERANCE_SHARE * (mover.inner_radius or HUGE))


@hot
def stays_on_face(pair: ContactPair, manifold: ContactManifold, margin: float, meter: float) -> bool:
    """Fill the manifold for the face of terrain that the pair last met, and return whether that is still the nearest.

    That face is known to be no ghost. Without this short cut, a step on a level of tiles takes 12% longer.
    """
    flipped = pair.body_a.kind == DYNAMIC
    part = pair.b if flipped else pair.a
    mover = pair.a if flipped else pair.b
    normal = opposite(pair.normal) if flipped else pair.normal
    for face in range(part.face_count()):
        if dot(part.normal(face), normal) > SAME_FACE:
            is_over = on_face(manifold, part, face, mover, margin, TOUCH * meter, flipped)
            return is_over and manifold.separation > -seam_tolerance(mover, meter)
    return False


@hot
def remove_ghost(pair: ContactPair, manifold: ContactManifold, contacts: ContactManager) -> None:
    """Replace the pair's new manifold with that of an outer face, or clear it, if it is a ghost."""
    meter = contacts.meter
    for side in range(2):
        part = pair.a if side == 0 else pair.b
        mover = pair.b if side == 0 else pair.a
        if manifold.count == 0 or (part.body.kind == DYNAMIC and len(part.body.proxies) == 1):
            continue
        normal = manifold.normal if side == 0 else opposite(manifold.normal)
        if mover.body.kind != DYNAMIC and face_toward(mover, opposite(normal)) != NO_FACE:
            continue  # against a face of terrain, every corner of a compound body is real
        tolerance = seam_tolerance(mover, meter)
        find_solid_neighbours(part, mover, normal, 2.0 * tolerance, contacts)
        others = contacts.neighbours
        if len(others) > 0 and is_ghost(part, mover, manifold, normal, pair.toi, others, tolerance):
            meet_outer_face(pair, manifold, side == 1, others, tolerance, meter)
            pair.toi = 0.0


@kernel
def distance_of_contact(part: Proxy, face: int, manifold: ContactManifold, toi: float) -> float:
    return distance_along(part, face, mul_add(manifold.point(0), (part.body.move[0], part.body.move[1]), -toi))


@hot
def find_solid_neighbours(part: Proxy, mover: Proxy, normal: XY, margin: float, contacts: ContactManager) -> None:
    """List those near both that make one solid with the part. If the mover has few pairs, those name them soonest."""
    around = padded(part.aabb, margin)
    del contacts.neighbours[:]
    if len(mover.pairs) <= FEW_PAIRS and mover.body.awake:  # which pairs a sleeper still has depends on its history
        for pair in mover.pairs:
            consider_neighbour(part, mover, pair.a if pair.b is mover else pair.b, normal, around, contacts)
    else:
        for i in range(contacts.broad_phase.search(around, mover.body.id, ALL_LAYERS, moving=True, static=True)):
            other = contacts.proxies[contacts.broad_phase.found[i]]
            if contacts.filter.allows(mover, other):
                consider_neighbour(part, mover, other, normal, around, contacts)


@hot
def consider_neighbour(
    part: Proxy, mover: Proxy, other: Proxy, normal: XY, around: AABB, contacts: ContactManager
) -> None:
    if other is not part and overlaps(around, other.aabb) and overlaps(mover.swept_aabb, other.swept_aabb):
        if dot(relative_move(part, other), normal) < -SEAM_TOLERANCE * contacts.meter:
            return  # it is sinking away, as a lift does past a floor, and may lay the face bare within the step
        if make_one_solid(part, other) or (
            is_one_piece(part, other) and is_above(mover, other, SPECULATIVE * contacts.meter)
        ):
            contacts.neighbours.append(other)


@hot
def is_ghost(
    part: Proxy, mover: Proxy, manifold: ContactManifold, normal: XY, toi: float, others: list[Convex], tolerance: float
) -> bool:
    face = face_toward(part, normal)
    if face == NO_FACE:
        # A mover that lies flat across a seam is never quite level with it.
        allowed = tolerance if manifold.count == 2 else ROUNDING * tolerance
        return rise_at(part, part.support_corner(opposite(normal)), normal, others, tolerance) > allowed
    return is_covered(part, face, distance_of_contact(part, face, manifold, toi), others, tolerance) and is_hidden(
        part, face, mover, others, tolerance
    )


@hot
def is_hidden(part: Proxy, face: int, mover: Proxy, others: list[Convex], tolerance: float) -> bool:
    """Whether the face is covered at both ends of the mover's shadow on it, and between them."""
    tangent = left_of(part.normal(face))
    start = dot(part.corner(face), tangent)
    low, high = mover.support_min(tangent) - mover.radius - start, mover.support_max(tangent) + mover.radius - start
    for i in range(3):
        if not is_covered(part, face, low + 0.5 * i * (high - low), others, tolerance):
            return False
    return True


@hot
def nearest_outer_face(
    part: Proxy, mover: Proxy, ghost_normal: XY, ghost_gap: float, others: list[Convex], tolerance: float
) -> Face:
    """Find the outer face that the mover is least deep under, and the gap to it. It is NO_FACE if none will do."""
    best: int = NO_FACE
    gap = least_gap(part, mover, ghost_normal, others, tolerance)
    if part.count > 2 and ghost_gap > -part.inner_radius:
        # It is hardly inside. A much deeper face is on the far side of a wall, as the inside of a ring is.
        gap = max(gap, 0.5 * min(ghost_gap, 0.0) - part.inner_radius)
    for face in range(part.face_count()):
        normal = part.normal(face)
        separation = mover.support_min(normal) - mover.radius - dot(part.corner(face), normal) - part.radius
        size = mover.support_max(normal) - mover.support_min(normal) + 2.0 * mover.radius
        # A face that is far over the mover is on the other side of the solid.
        if separation > max(gap, -DEEPEST_INSIDE * size) and not is_hidden(part, face, mover, others, tolerance):
            best = face
            gap = separation
    return gap, best


@hot
def meet_outer_face(
    pair: ContactPair, manifold: ContactManifold, flipped: bool, others: list[Convex], tolerance: float, meter: float
) -> None:
    """Replace a ghost's manifold by that of the nearest outer face, or clear it. `flipped` says that b has the face."""
    part = pair.b if flipped else pair.a
    mover = pair.a if flipped else pair.b
    ghost_normal = opposite(manifold.normal) if flipped else manifold.normal
    gap, face = nearest_outer_face(part, mover, ghost_normal, manifold.separation, others, tolerance)
    manifold.count = 0
    margin = SPECULATIVE * meter + relative_travel(part, mover)
    if face == NO_FACE or gap > margin:
        return

    normal = part.normal(face)
    manifold.normal = opposite(normal) if flipped else normal
    manifold.separation = gap
    if mover.count > 1:
        clip(manifold, part, face, mover, margin, flipped)
    if manifold.count > 0:
        manifold.separation = manifold.gap[manifold.deepest()]
        if manifold.separation <= gap + tolerance:
            return
    if face_reaches_tip(part, face, mover, gap, pair.toi > 0.0, others, tolerance):
        manifold.count = 0
        manifold.separation = gap
        add_tip(manifold, mover, normal, gap)


@hot
def face_reaches_tip(
    part: Proxy, face: int, mover: Proxy, gap: float, is_fast: bool, others: list[Convex], tolerance: float
) -> bool:
    """Whether the mover's lowest point is over the face, or just beyond it where it runs under a neighbour."""
    normal = part.normal(face)
    tip = mover.corner(mover.support_corner(normal))
    distance = distance_along(part, face, tip)
    beyond = max(-distance, distance - face_width(part, face))
    if beyond <= 0.0:
        return True
    if beyond > relative_travel(part, mover) + tolerance or gap < -tolerance - mover.inner_radius:
        # What is buried right under the bottom of a valley is under neither side, and needs both to bring it out.
        if beyond > -gap or not is_buried(tip, others):
            return False
    rise = rise_at(part, face if distance < 0.0 else part.after(face), normal, others, tolerance)
    return rise >= (-tolerance if is_fast else ROUNDING * tolerance)


@hot
def least_gap(part: Proxy, mover: Proxy, normal: XY, others: list[Convex], tolerance: float) -> float:
    """Bound how deep an outer face may be. Where this face is only thinly covered, the way out is through the cover."""
    if face_toward(part, normal) == NO_FACE:
        return -HUGE
    top = -HUGE
    for other in others:
        top = max(top, other.support_max(normal) + other.radius)
    depth = max(top - mover.support_min(normal) + mover.radius, 0.0)
    return -depth - tolerance if depth < mover.inner_radius else -HUGE


@kernel
def is_graze(pair: ContactPair, normal: XY, dt: float, meter: float) -> bool:
    """Whether two sharp shapes would clip each other by no more than one that rests has sunk.

    So a box slides on over a crack, a row of crates or the ledge of a chain, where no neighbour covers the next face.
    """
    a, b = pair.a, pair.b
    step = scaled(minus(pair.body_b.velocity, pair.body_a.velocity), dt)
    closing = -dot(step, normal)
    if a.radius + b.radius > 0.0 or closing < TOUCH * meter:
        return False
    if 4.0 * closing * closing < dot(step, step):  # it comes in at over 60° from the normal
        return False
    smaller = pair.least_inner_radius()
    tolerance = min(SEAM_TOLERANCE * meter, SEAM_TOLERANCE_SHARE * smaller)
    if turning_travel(a, b) > tolerance:
        return False
    across = left_of(unit(step))
    overlap = min(a.support_max(across) - b.support_min(across), b.support_max(across) - a.support_min(across))
    # The predicted move includes a step of free fall, so allow for that.
    return overlap < tolerance and abs(dot(relative_move(a, b), across)) < SINK * smaller
