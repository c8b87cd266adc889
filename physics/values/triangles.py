r"""Cutting outlines into triangles, in one sweep from left to right (Hertel and Mehlhorn 1983).

The sweep line crosses some edges. Taken from the bottom they pair off, and between each two lies a band of solid.
Behind the line, a band has a chain of corners that are in no triangle yet:

    ceiling   o--------------|--      Each new corner takes the triangles that it can see, from its own end of the
               \             |        chain. It may also begin a band, end one, split one in two, or join two.
    chain       o  newest    |
               /             |        Edges that cross are neighbours on the line first, so testing the neighbours
    floor     o--------------|--      finds any crossing (Shamos and Hoey 1976).

Coordinates are integers here, so every test is exact, and the triangles are the same on every platform.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NoReturn, TypeAlias

from physics.values.vec2 import Vec2

Edge: TypeAlias = tuple[int, int]  # its corners' numbers, the left one first
BITS = 60  # of the greatest coordinate; a double has 53


def triangulate(rings: Sequence[Sequence[Vec2]]) -> list[tuple[int, int, int]]:
    """Fill the first ring, less the others. Corners are numbered ring after ring, and wound from +x toward +y."""
    sweep = _Sweep(rings)
    owners = [index for index, ring in enumerate(rings) for _ in ring]
    begins_in_solid: dict[int, bool] = {}
    for corner in sweep.order:
        begins_in_solid.setdefault(owners[corner], sweep.take(corner) % 2 == 1)
    for index in range(1, len(rings)):
        if not begins_in_solid[index] or begins_in_solid[0]:
            raise ValueError(f"holes[{index - 1}] must be inside the outline, and not inside another hole")
    return sweep.triangles


def _as_swept(corners: list[Vec2]) -> list[tuple[int, int]]:
    """Give the corners as integers, turned by a right angle if their long edges lie along x.

    A long edge that lies along the sweep, as the bottom of a landscape would, makes a fan of long triangles.
    """
    scale = math.ldexp(1.0, BITS - math.frexp(max([max(abs(x), abs(y)) for x, y in corners]))[1])
    points = [(int(x * scale), int(y * scale)) for x, y in corners]
    edges = pairwise([points[-1], *points])
    if sum([(bx - ax + by - ay) * (bx - ax - by + ay) for (ax, ay), (bx, by) in edges]) > 0:  # Σ x² - y²
        return [(y, -x) for x, y in points]
    return points


class _Band:
    def __init__(self, chain: list[int], newest: int) -> None:
        self.chain = chain  # from the floor's left end to the ceiling's
        self.newest = newest


class _Sweep:
    def __init__(self, rings: Sequence[Sequence[Vec2]]) -> None:
        self.has_holes = len(rings) > 1
        self.corners = [corner for ring in rings for corner in ring]
        self.points = _as_swept(self.corners)
        self.order = sorted(range(len(self.points)), key=self.points.__getitem__)
        self.neighbours = [
            (end - len(ring) + (i - 1) % len(ring), end - len(ring) + (i + 1) % len(ring))
            for ring, end in zip(rings, accumulate(map(len, rings)), strict=True)
            for i in range(len(ring))
        ]
        self.edges: list[Edge] = []  # on the sweep line, from the bottom
        self.bands: list[_Band] = []  # band i lies between edges 2i and 2i + 1
        self.triangles: list[tuple[int, int, int]] = []
        self.last = -1

    def side(self, a: int, b: int, c: int) -> int:
        """Positive if c is above the line from a to b, where b is to the right of a."""
        ax, ay = self.points[a]
        bx, by = self.points[b]
        cx, cy = self.points[c]
        return (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)

    def take(self, corner: int) -> int:
        """Move the line past a corner, and return how many edges pass below it."""
        points = self.points
        edges = self.edges
        if self.last >= 0 and points[self.last] == points[corner]:
            self.refuse(self.last, corner)
        self.last = corner
        at = bisect_left(edges, 0, key=lambda edge: self.side(edge[1], edge[0], corner))
        new = [(corner, other) for other in self.neighbours[corner] if points[other] > points[corner]]
        if len(new) == 2 and self.side(corner, new[0][1], new[1][1]) < 0:
            new.reverse()
        ending = 2 - len(new)
        for left, right in edges[at : at + ending + 1]:
            if right != corner and self.side(left, right, corner) == 0:
                self.refuse(left, corner)
        edges[at : at + ending] = new
        for i in range(max(at - 1, 0), min(at + len(new), len(edges) - 1)):
            self.refuse_crossing(edges[i], edges[i + 1])
        self.update_bands(corner, at, ending)
        return at

    def update_bands(self, corner: int, at: int, ending: int) -> None:
        bands = self.bands
        index, is_above_floor = divmod(at, 2)
        if ending == 1 and is_above_floor:
            self.extend_ceiling(bands[index], corner)
        elif ending == 1:
            self.extend_floor(bands[index], corner)
        elif ending == 0 and is_above_floor:  # it splits the band, along the line to the newest corner
            lower = bands[index]
            cut = lower.chain.index(lower.newest)
            upper = _Band(lower.chain[cut:], corner)
            del lower.chain[cut + 1 :]
            self.extend_ceiling(lower, corner)
            self.extend_floor(upper, corner)
            bands.insert(index + 1, upper)
        elif ending == 0:
            bands.insert(index, _Band([corner], corner))
        elif is_above_floor:  # it joins two bands
            upper = bands.pop(index + 1)
            self.extend_ceiling(bands[index], corner)
            self.extend_floor(upper, corner)
            bands[index].chain += upper.chain[1:]
        else:
            self.extend_ceiling(bands.pop(index), corner)

    def extend_floor(self, band: _Band, corner: int) -> None:
        chain = band.chain
        while len(chain) > 1 and self.side(chain[0], corner, chain[1]) > 0:
            self.triangles.append((chain.pop(0), corner, chain[0]))
        chain.insert(0, corner)
        band.newest = corner

    def extend_ceiling(self, band: _Band, corner: int) -> None:
        chain = band.chain
        while len(chain) > 1 and self.side(chain[-2], corner, chain[-1]) > 0:
            self.triangles.append((chain[-2], corner, chain.pop()))
        chain.append(corner)
        band.newest = corner

    def refuse_crossing(self, lower: Edge, upper: Edge) -> None:
        """Refuse two neighbours on the line unless the one that ends first stays on its own side of the other."""
        a, b = lower
        c, d = upper
        if b != d and (self.side(c, d, b) >= 0 if self.points[b] < self.points[d] else self.side(a, b, d) <= 0):
            self.refuse(a, c)

    def refuse(self, one: int, other: int) -> NoReturn:
        raise ValueError(
            f"points must not cross or touch their own outline{' or a hole' if self.has_holes else ''}, but the "
            f"edges from {tuple(self.corners[one])} and {tuple(self.corners[other])} do"
        )
