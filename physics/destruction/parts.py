"""Part: a connected area of one shape, in its body's frame. Also which parts hang together."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import starmap
from reprlib import repr as brief

from physics.engine import Body, Shape
from physics.values.geometry import Chain
from physics.values.limits import SMALLEST
from physics.values.regions import Meetings, Region, area_of, bounds_of, edges_of, is_inside, near_pairs
from physics.values.rings import rings_of

THINNEST = 0.005  # m, as 2 × area ÷ perimeter; nothing thinner is left by itself
SAME_POINT = 1e-8  # m
ROUNDING = 1e-12  # of the greatest coordinate


class Part:
    """With no region, it is the whole of its shape."""

    def __init__(self, shape: Shape, region: Region | None = None) -> None:
        self.shape = shape
        self.is_whole = region is None
        self.region = region or rings_of(shape.geometry)
        self.edges = edges_of(self.region)

    def area(self) -> float:
        return area_of(self.region)

    def perimeter(self) -> float:
        return math.fsum(starmap(math.dist, self.edges))

    def touches(self, other: Part, tolerance: float) -> bool:
        if Meetings(self.edges, other.edges, tolerance).points:
            return True
        return is_inside(self.region[0][0], other.edges) or is_inside(other.region[0][0], self.edges)


def checked_body(body: Body) -> Body:
    if not isinstance(body, Body):
        raise TypeError(f"body must be a body, not {brief(body)}")
    if not body.alive:
        raise ValueError(f"body {body!r} has been removed, so it cannot be changed")
    return body


def solid_parts(shapes: Iterable[Shape]) -> list[Part]:
    """Chains and sensors are never cut."""
    return [Part(shape) for shape in shapes if not shape.sensor and not isinstance(shape.geometry, Chain)]


def tolerance_for(parts: Sequence[Part], meter: float) -> float:
    """Give the distance within which two points are one."""
    furthest = max((abs(value) for part in parts for value in bounds_of(part.region[0])), default=0.0)
    return max(SAME_POINT * meter, ROUNDING * furthest, 2 * SMALLEST)


def is_thin(parts: Sequence[Part], meter: float) -> bool:
    """Whether parts that hang together are too thin to be left by themselves."""
    return all(2 * part.area() < THINNEST * meter * part.perimeter() for part in parts)


def touching(parts: Sequence[Part], tolerance: float) -> list[tuple[int, int]]:
    """List by their places the parts of different shapes that touch or overlap."""
    boxes = [bounds_of(part.region[0], tolerance) for part in parts]
    return [
        (i, k)
        for i, k in near_pairs(boxes, boxes)
        if i < k and parts[i].shape is not parts[k].shape and parts[i].touches(parts[k], tolerance)
    ]


def groups_of(count: int, links: Iterable[tuple[int, int]]) -> list[list[int]]:
    """Sort the numbers under `count` into the groups that the links make."""
    neighbours: dict[int, list[int]] = {i: [] for i in range(count)}
    for i, k in links:
        neighbours[i].append(k)
        neighbours[k].append(i)
    groups = []
    for first in range(count):
        group = []
        waiting = [first]
        while waiting:
            if (member := waiting.pop()) in neighbours:
                group.append(member)
                waiting += neighbours.pop(member)
        if group:
            groups.append(sorted(group))
    return groups
