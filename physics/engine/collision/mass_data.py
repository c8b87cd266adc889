"""Area, centroid and second moment."""

from __future__ import annotations

from physics.engine.collision.convex import Convex
from physics.engine.core.native import XY, cclass, hot, kernel
from physics.engine.core.tuning import TAU
from physics.engine.core.vec import cross, dot, minus, mul_add, norm, plus, right_of, scaled

HALF_DISC_CENTROID = 0.4244131815783876  # 4 / 3π: how many radii a half disc's centroid lies from its flat side


@cclass
class MassData:
    """An amount (an area or a mass), its centre, and its second moment about that centre."""

    amount: float
    center: XY
    second_moment: float

    @kernel
    def add(self, amount: float, center: XY, second: float) -> None:
        """Take in another part. Working between centres keeps the digits of a small part far from the origin."""
        if amount > 0.0:
            share = amount / (self.amount + amount)
            offset = minus(center, self.center)
            self.second_moment += second + self.amount * share * dot(offset, offset)
            self.center = mul_add(self.center, offset, share)
            self.amount += amount


@hot
def area_data(convex: Convex) -> MassData:
    data: MassData = MassData.__new__(MassData)
    first = convex.local_corner(0)
    r = convex.radius
    if convex.count < 3:
        span = minus(convex.local_corner(convex.count - 1), first)
        middle = mul_add(first, span, 0.5)
        size = norm(span)
        disc = 0.5 * TAU * r * r
        bar = 2.0 * r * size

        data.add(disc, middle, disc * (0.5 * r * r + 0.25 * size * size + size * r * HALF_DISC_CENTROID))
        data.add(bar, middle, bar * (4.0 * r * r + size * size) / 12.0)
        return data
    # A fan of triangles from the first corner, summed about that corner.
    area = 0.0
    second = 0.0
    weighted: XY = (0.0, 0.0)
    for i in range(1, convex.count - 1):
        u, v = minus(convex.local_corner(i), first), minus(convex.local_corner(i + 1), first)
        part = 0.5 * cross(u, v)
        area += part
        weighted = mul_add(weighted, plus(u, v), part)
        second += part * (dot(u, u) + dot(u, v) + dot(v, v)) / 6.0
    if area > 0.0:
        offset: XY = (weighted[0] / (3.0 * area), weighted[1] / (3.0 * area))
        data.add(area, plus(first, offset), second - dot(scaled(offset, area), offset))
    if r > 0.0:
        add_rim(data, convex)
    return data


@kernel
def add_rim(data: MassData, box: Convex) -> None:
    """Add what a radius puts round a box: a bar along each face, and a quarter of a disc at each corner."""
    r = box.radius
    quarter = 0.25 * 0.5 * TAU * r * r
    for i in range(box.count):
        corner = box.local_corner(i)
        normal = box.normal(box.count + i)
        span = minus(box.local_corner(box.after(i)), corner)
        bar = r * norm(span)
        data.add(bar, mul_add(mul_add(corner, span, 0.5), normal, 0.5 * r), bar * (r * r + dot(span, span)) / 12.0)
        offset = scaled(plus(normal, right_of(normal)), r * HALF_DISC_CENTROID)
        data.add(quarter, plus(corner, offset), quarter * (0.5 * r * r - dot(offset, offset)))
