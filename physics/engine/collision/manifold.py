"""ContactManifold: where two convex shapes meet."""

from __future__ import annotations

from physics.engine.core.native import XY, Cached, Two, TwoInts, cclass, kernel
from physics.engine.core.record import Record


@cclass
class ContactManifold(Record):
    count: Cached[int]  # of points: 0, 1 or 2
    normal: Cached[XY]  # from a to b
    separation: float  # of the shapes, negative in overlap; with no points, the least that it can be
    x: Cached[Two]
    y: Cached[Two]
    gap: Cached[Two]  # the separation at each point
    feature: Cached[TwoInts]  # names the corners that made each point, so that it is known again in the next step

    @kernel
    def point(self, i: int) -> XY:
        return self.x[i], self.y[i]

    @kernel
    def add_point(self, point: XY, gap: float, feature: int) -> None:
        i = self.count
        self.x[i] = point[0]
        self.y[i] = point[1]
        self.gap[i] = gap
        self.feature[i] = feature
        self.count += 1

    @kernel
    def deepest(self) -> int:
        return (self.count == 2) & (self.gap[1] < self.gap[0])


@kernel
def feature_of(corner_a: int, corner_b: int) -> int:
    """Name a point by the two corners that made it. The name is not negative, unlike LiteSolver's labels."""
    return corner_a << 16 | corner_b
