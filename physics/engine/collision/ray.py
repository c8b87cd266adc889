"""A ray against one convex shape. It may be thick, or carry a convex shape of its own."""

from __future__ import annotations

from physics.engine.collision.aabb import half_perimeter
from physics.engine.collision.convex import Convex
from physics.engine.collision.manifold import ContactManifold
from physics.engine.collision.narrow_phase import find_manifold
from physics.engine.collision.time_of_impact import NO_HIT
from physics.engine.core.native import AABB, XY, cclass, kernel, sqrt
from physics.engine.core.tuning import (
    HUGE,
    RAY_TOLERANCE,
    ROUNDING,
    SEAM_TOLERANCE_SHARE,
    SPECULATIVE,
    SWEEP_ITERATIONS,
)
from physics.engine.core.vec import cross, dot, left_of, minus, mul_add, opposite, plus, scaled, unit

LINK_OVERHANG = 1e-9  # of a face's width at each end, so that no ray slips between the links of a chain


@cclass
class Ray:
    start: XY
    span: XY  # from start to end
    per_unit: XY  # fractions of the ray for each unit of x and of y
    radius: float
    extents: AABB  # of what it carries, from its start
    normal: XY  # of the last hit
    point: XY
    carried: Convex | None  # with its frame's origin on the ray
    rotation: XY  # of that frame
    meter: float
    disc: Convex  # the ray's cross-section, at its start
    manifold: ContactManifold

    def __init__(self, meter: float) -> None:
        self.meter = meter
        self.disc = Convex()
        self.manifold = ContactManifold()
        self.disc.set_outline([(0.0, 0.0)], 0.0)

    @kernel
    def set_segment(self, start: XY, end: XY, radius: float) -> None:
        self.start = start
        self.span = minus(end, start)
        self.radius = radius
        x, y = self.span
        self.per_unit = (1.0 / x if abs(x) > 1.0 / HUGE else HUGE, 1.0 / y if abs(y) > 1.0 / HUGE else HUGE)
        self.disc.radius = radius
        self.extents = (-radius, -radius, radius, radius)
        self.carried = None
        self.disc.place((start[0], start[1], 1.0, 0.0))

    @kernel
    def carry(self, part: Convex, rotation: XY) -> None:
        """Make the ray carry a convex shape, turned by that rotation. Call `set_segment` first."""
        self.carried = part
        self.rotation = rotation
        self.extents = part.place((0.0, 0.0, rotation[0], rotation[1]))

    @kernel
    def start_aabb(self) -> AABB:
        x, y = self.start
        return x + self.extents[0], y + self.extents[1], x + self.extents[2], y + self.extents[3]

    @kernel
    def enters(self, box: AABB) -> float:
        """The fraction at which the ray enters the box, or NO_HIT."""
        x1 = (box[0] - self.extents[2] - self.start[0]) * self.per_unit[0]
        x2 = (box[2] - self.extents[0] - self.start[0]) * self.per_unit[0]
        y1 = (box[1] - self.extents[3] - self.start[1]) * self.per_unit[1]
        y2 = (box[3] - self.extents[1] - self.start[1]) * self.per_unit[1]
        first = max(max(min(x1, x2), min(y1, y2)), 0.0)
        return first if first <= min(max(x1, x2), max(y1, y2)) else NO_HIT

    @kernel
    def starts_in(self, convex: Convex) -> bool:
        if self.carried is not None:
            # A body at rest has sunk a little into the ground, and is not inside it.
            self.meet_at(self.carried, convex, 0.0)
            allowed = min(SPECULATIVE * self.meter, SEAM_TOLERANCE_SHARE * half_perimeter(self.extents))
            return self.manifold.separation < -allowed
        find_manifold(self.manifold, convex, self.disc, 0.0, 0.0)
        return self.manifold.separation < 0.0

    @kernel
    def meet_at(self, part: Convex, convex: Convex, fraction: float) -> None:
        x, y = mul_add(self.start, self.span, fraction)
        part.place((x, y, self.rotation[0], self.rotation[1]))
        find_manifold(self.manifold, convex, part, HUGE, 0.0)

    @kernel
    def cast(self, convex: Convex) -> float:
        """The fraction at which the ray meets the shape from outside, or NO_HIT. It sets `normal` and `point`."""
        if self.carried is not None:
            return self.cast_carried(self.carried, convex)
        fraction = self.cast_disc(convex)
        self.point = mul_add(mul_add(self.start, self.span, fraction), self.normal, -self.radius)
        return fraction

    @kernel
    def cast_carried(self, part: Convex, convex: Convex) -> float:
        """Cast the carried shape by Newton's method. The separation is convex in the fraction, so none overshoots."""
        if self.starts_in(convex):
            return NO_HIT
        manifold = self.manifold
        fraction = 0.0
        tolerance = RAY_TOLERANCE * self.meter
        self.normal = manifold.normal
        for _ in range(SWEEP_ITERATIONS):
            closing = -dot(self.span, self.normal)
            if closing <= tolerance or closing * (1.0 - fraction) < manifold.separation:
                return NO_HIT
            if manifold.separation <= ROUNDING * tolerance:
                break
            fraction += manifold.separation / closing
            self.meet_at(part, convex, fraction)
            if manifold.separation > ROUNDING * tolerance or part.radius + convex.radius > 0.0:
                self.normal = manifold.normal  # where two corners meet, the face that it came by stays

        near = manifold.separation + tolerance
        total: XY = (0.0, 0.0)
        count = 0.0
        for i in range(manifold.count):
            if manifold.gap[i] <= near:
                total = plus(total, mul_add(manifold.point(i), manifold.normal, -0.5 * manifold.gap[i]))
                count = count + 1.0
        corner = mul_add(convex.corner(convex.support_corner(opposite(self.normal))), self.normal, convex.radius)
        self.point = scaled(total, 1.0 / count) if count > 0.0 else corner
        return fraction

    @kernel
    def cast_disc(self, convex: Convex) -> float:
        rounding = self.radius + convex.radius
        if rounding == 0.0 and convex.count > 2:
            return self.cast_sharp(convex)
        if self.starts_in(convex):
            return NO_HIT
        nearest = NO_HIT
        for i in range(convex.count):
            if convex.count > 1:
                nearest = self.cast_face(convex, i, rounding, nearest)
            if rounding > 0.0:
                nearest = self.cast_corner(convex.corner(i), rounding, nearest)
        return nearest if nearest <= 1.0 else NO_HIT

    @kernel
    def cast_sharp(self, polygon: Convex) -> float:
        """Cast at a polygon: the ray is inside from the last face that it enters to the first that it leaves."""
        enter = -1.0
        leave = 1.0
        for i in range(polygon.count):
            normal = polygon.normal(i)
            height = dot(minus(self.start, polygon.corner(i)), normal)
            descent = -dot(self.span, normal)
            if descent == 0.0:
                if height > 0.0:
                    return NO_HIT
            elif descent < 0.0:
                leave = min(leave, height / descent)
            elif height / descent > enter:
                enter = height / descent
                self.normal = normal
        return enter if 0.0 <= enter <= leave else NO_HIT

    @kernel
    def cast_face(self, convex: Convex, i: int, rounding: float, nearest: float) -> float:
        normal = convex.normal(i)
        offset = minus(self.start, convex.corner(i))
        height = dot(offset, normal) - rounding
        descent = -dot(self.span, normal)
        if descent <= 0.0 or height < 0.0 or height >= nearest * descent:
            return nearest
        distance = dot(mul_add(offset, self.span, height / descent), left_of(normal))
        width = dot(minus(convex.corner(convex.after(i)), convex.corner(i)), left_of(normal))

        if not -LINK_OVERHANG * width <= distance <= (1.0 + LINK_OVERHANG) * width:
            return nearest
        self.normal = normal
        return height / descent

    @kernel
    def cast_corner(self, center: XY, rounding: float, nearest: float) -> float:
        offset = minus(center, self.start)
        squared = dot(self.span, self.span)
        along = dot(offset, self.span)
        aside = cross(offset, self.span)
        chord = rounding * rounding * squared - aside * aside
        if along <= 0.0 or chord < 0.0 or squared == 0.0:
            return nearest
        fraction = max((along - sqrt(chord)) / squared, 0.0)
        if fraction >= nearest:
            return nearest
        self.normal = unit(minus(mul_add(self.start, self.span, fraction), center))
        return fraction
