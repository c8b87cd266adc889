"""Area, centroid and second moment."""

from __future__ import annotations

from physics.engine.collision.convex import Convex
from physics.engine.core.native import XY, cclass, hot, kernel
from physics.engine.core.vec import cross, dot, minus, mul_add, norm, plus, scaled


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
    first, r = convex.local_corner(0), convex.radius
    if convex.count < 3:
        span = minus(convex.local_corner(convex.count - 1), first)
        middle, size = mul_add(first, span, 0.5), norm(span)
        disc, bar = 3.141592653589793 * r * r, 2.0 * r * size
        # Each half disc's centroid lies 4r / 3π beyond its end of the bar.
        data.add(disc, middle, disc * (0.5 * r * r + 0.25 * size * size + size * r * 0.4244131815783876))
        data.add(bar, middle, bar * (4.0 * r * r + size * size) / 12.0)
        return data
    # A fan of triangles from the first corner, summed about that corner.
    area, second = 0.0, 0.0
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
    return data
