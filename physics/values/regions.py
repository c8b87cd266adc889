"""Laying outlines over each other, to take one from another or to untangle one that crosses itself.

An area is a list of directed edges with its solid on their left, as when they wind from +x toward +y.

1. Wherever two edges meet, both are split. Points within a tolerance become one, so edges that lie along each other
   come out equal, and any other edge is wholly inside or outside the other area.
2. The edges that bound the answer are picked.
3. They are linked into rings, and the rings into regions.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, pairwise, product
from typing import TypeAlias

from physics.values.geometry import Polygon
from physics.values.outlines import signed_area

XY: TypeAlias = tuple[float, float]
Edge: TypeAlias = tuple[XY, XY]
Bounds: TypeAlias = tuple[float, float, float, float]
Region: TypeAlias = Sequence[Sequence[XY]]  # its outer ring, and then its holes

PINCH_GAP = 100  # tolerances by which a polygon's outline is moved off itself, since it may not touch


def edges_of(region: Region) -> list[Edge]:
    return [edge for ring in region for edge in pairwise([*ring, ring[0]])]


def bounds_of(points: Iterable[XY], margin: float = 0.0) -> Bounds:
    xs, ys = zip(*points, strict=True)
    return min(xs) - margin, min(ys) - margin, max(xs) + margin, max(ys) + margin


def area_of(region: Region) -> float:
    return math.fsum(map(signed_area, region))


def near_pairs(first: Sequence[Bounds], second: Sequence[Bounds]) -> Iterator[tuple[int, int]]:
    """List the places of each two boxes that overlap, one from each list, by a sweep along x."""
    boxes = sorted([(box, side, index) for side, some in enumerate((first, second)) for index, box in enumerate(some)])
    open_boxes: list[list[tuple[float, float, float, int]]] = [[], []]
    for (left, bottom, right, top), side, index in boxes:
        others = open_boxes[1 - side] = [other for other in open_boxes[1 - side] if other[0] >= left]
        for _, low, high, other_index in others:
            if low <= top and bottom <= high:
                yield (other_index, index) if side else (index, other_index)
        open_boxes[side].append((right, bottom, top, index))


def is_inside(point: XY, edges: Iterable[Edge]) -> bool:
    """Whether a ray from the point toward +x crosses an odd number of the edges."""
    x, y = point
    crossed = False
    for (ax, ay), (bx, by) in edges:
        if (ay > y) != (by > y) and x < ax + (bx - ax) * (y - ay) / (by - ay):
            crossed = not crossed
    return crossed


def distance_to_edge(point: XY, edge: Edge) -> float:
    (ax, ay), (bx, by) = edge
    x = point[0] - ax
    y = point[1] - ay
    ux = bx - ax
    uy = by - ay
    share = min(max((x * ux + y * uy) / (ux * ux + uy * uy or 1.0), 0.0), 1.0)
    return math.hypot(x - share * ux, y - share * uy)


class Meetings:
    """Where the edges of two lists meet."""

    def __init__(self, first: list[Edge], second: list[Edge], tolerance: float, limit: float = math.inf) -> None:
        self.tolerance = tolerance
        self.points: dict[XY, XY] = {}  # each point of a meeting, and the one that stands for it
        self.cells: dict[tuple[int, int], list[XY]] = defaultdict(list)
        self.splits: dict[Edge, list[XY]] = defaultdict(list)
        for i, k in near_pairs(self._boxes(first), self._boxes(second)):
            if first is not second or i < k:
                self._meet(first[i], second[k])
            if len(self.points) > limit:
                raise ValueError(f"it has more than the limit of {limit} points and crossings")

    def _boxes(self, edges: list[Edge]) -> list[Bounds]:
        pad = self.tolerance
        return [
            (ax - pad, min(ay, by) - pad, bx + pad, max(ay, by) + pad)
            if ax < bx
            else (bx - pad, min(ay, by) - pad, ax + pad, max(ay, by) + pad)
            for (ax, ay), (bx, by) in edges
        ]

    def _meet(self, one: Edge, other: Edge) -> None:
        start, end = _heights(one, other)
        if min(start, end) > self.tolerance or max(start, end) < -self.tolerance:
            return
        is_touch = False
        for ends, edge in ((one, other), (other, one)):
            for point in ends:
                if distance_to_edge(point, edge) <= self.tolerance:
                    self.splits[edge].append(self._weld(point))
                    is_touch = True
        if not is_touch and start * end < 0.0 and math.prod(_heights(other, one)) < 0.0:
            (ax, ay), (bx, by) = one
            share = start / (start - end)
            crossing = self._weld((ax + share * (bx - ax), ay + share * (by - ay)))
            self.splits[one].append(crossing)
            self.splits[other].append(crossing)

    def _weld(self, point: XY) -> XY:
        """Give the first point of a meeting that was found within the tolerance of this one."""
        if point not in self.points:
            size = 4 * self.tolerance
            columns, rows = ({math.floor(value / size - 0.5), math.floor(value / size + 0.5)} for value in point)
            around = (other for cell in product(columns, rows) for other in self.cells.get(cell, ()))
            self.points[point] = next((other for other in around if math.dist(point, other) <= self.tolerance), point)
            self.cells[math.floor(point[0] / size), math.floor(point[1] / size)].append(self.points[point])
        return self.points[point]

    def split(self, edges: list[Edge]) -> list[Edge]:
        """Split the edges at their meetings, and keep their order."""
        found = []
        points = self.points
        for edge in edges:
            start, end = edge
            if edge in self.splits or start in points or end in points:
                start, end = points.get(start, start), points.get(end, end)
                between = {*self.splits.get(edge, ())} - {start, end}
                path = [start, *sorted(between, key=lambda point: (math.dist(edge[0], point), point)), end]
                found += [(a, b) for a, b in pairwise(path) if a != b]
            else:
                found.append(edge)
        return found

    def inside(self, edges: list[Edge], area: list[Edge]) -> Iterator[bool]:
        """Tell for each edge whether it is in the area. That changes only at a meeting, or where a ring begins."""
        spokes: dict[XY, list[tuple[XY, bool]]] = defaultdict(list)  # from a meeting: to where, and whether it leaves
        for start, end in area:
            if start in self.points:
                spokes[start].append((end, True))
            if end in self.points:
                spokes[end].append((start, False))
        last = None
        is_in = False
        for start, end in edges:
            if start in spokes:
                # The solid is on the left of an edge, so the nearest one to the right of this must leave the point.
                is_in = max((_turn(end, start, to), leaves) for to, leaves in spokes[start])[1]
            elif start != last or start in self.points:
                is_in = is_inside(((start[0] + end[0]) / 2, (start[1] + end[1]) / 2), area)
            last = end
            yield is_in


def _heights(edge: Edge, base: Edge) -> XY:
    """Give how far each end of the edge is to the left of the base's line."""
    (ax, ay), (bx, by) = base
    (px, py), (qx, qy) = edge
    ux = bx - ax
    uy = by - ay
    length = math.sqrt(ux * ux + uy * uy) or 1.0
    return (ux * (py - ay) - uy * (px - ax)) / length, (ux * (qy - ay) - uy * (qx - ax)) / length


def overlay(area: list[Edge], tool: list[Edge], tolerance: float) -> tuple[list[Edge], list[Edge]]:
    """Give the part of the area that is outside the tool, and the part that is inside."""
    if not area:
        return [], []
    near, far = _by_bounds(tool, area, tolerance)
    meetings = Meetings(_by_bounds(area, near, tolerance)[0] if near else [], near, tolerance)
    area = without_seams(meetings.split(area))
    tool = without_seams(meetings.split(near))
    of_area, of_tool = set(area), set(tool)
    outside: list[Edge] = []
    inside: list[Edge] = []
    for edge, is_in in zip(area, meetings.inside(area, tool + far), strict=True):
        (inside if edge in of_tool or (is_in and edge[::-1] not in of_tool) else outside).append(edge)
    for edge, is_in in zip(tool, meetings.inside(tool, area), strict=True):
        if is_in and edge not in of_area and edge[::-1] not in of_area:
            inside.append(edge)
            outside.append(edge[::-1])
    return outside, inside


def _by_bounds(edges: list[Edge], others: list[Edge], tolerance: float) -> tuple[list[Edge], list[Edge]]:
    """Sort the edges into those that may reach the others, and those that cannot."""
    left, bottom, right, top = bounds_of(chain.from_iterable(others), 2 * tolerance)
    near: list[Edge] = []
    far: list[Edge] = []
    for edge in edges:
        (ax, ay), (bx, by) = edge
        is_aside = (ax < left and bx < left) or (ax > right and bx > right)
        (far if is_aside or (ay < bottom and by < bottom) or (ay > top and by > top) else near).append(edge)
    return near, far


def without_seams(edges: list[Edge]) -> list[Edge]:
    """Drop each two edges that are one line both ways. That joins the areas on either side."""
    known = set(edges)
    return [edge for edge in edges if edge[::-1] not in known]


def even_odd(ring: Sequence[XY], tolerance: float, limit: int) -> list[Edge]:
    """Give the area that a ring encloses an odd number of times. It may cross itself, at up to `limit` points."""
    edges = [(a, b) for a, b in edges_of([ring]) if a != b]
    counts = Counter((min(edge), max(edge)) for edge in Meetings(edges, edges, tolerance, limit).split(edges))
    lines = [line for line, count in counts.items() if count % 2]
    neighbours: dict[XY, list[XY]] = defaultdict(list)
    for a, b in lines:
        neighbours[a].append(b)
        neighbours[b].append(a)

    # Round a point, solid and space take turns. So one edge gives the direction of all that are linked to it.
    found: list[Edge] = []
    for line in sorted(lines, key=lambda line: -math.dist(*line)):
        pending = [_with_solid_on_left(line, lines)] if line[0] in neighbours else []
        while pending:
            edge = pending.pop()
            for corner, other in (edge, edge[::-1]):
                if corner in neighbours:
                    around = sorted(neighbours.pop(corner), key=partial(_turn, other, corner))
                    exits = around[(around.index(other) + (corner != edge[0])) % 2 :: 2]
                    found += [(corner, to) for to in exits]
                    pending += [(corner, to) if to in exits else (to, corner) for to in around]
    return found


def _with_solid_on_left(line: Edge, lines: list[Edge]) -> Edge:
    """Direct one of an area's lines, by a ray from its middle that is cast as squarely to it as can be."""
    others = [other for other in lines if other != line]
    (ax, ay), (bx, by) = line
    if abs(by - ay) < abs(bx - ax):
        others = [((py, -px), (qy, -qx)) for (px, py), (qx, qy) in others]
        (ax, ay), (bx, by) = (ay, -ax), (by, -bx)
    is_solid_ahead = is_inside(((ax + bx) / 2, (ay + by) / 2), others)
    return line if is_solid_ahead == (by < ay) else line[::-1]


def regions_of(edges: list[Edge], tolerance: float) -> list[Region]:
    """Link an area's edges into regions. Those that touch only at a point are apart. Mere lines are left out."""
    rings = [(signed_area(ring), ring) for ring in _rings(edges)]
    outers = sorted([(area, ring) for area, ring in rings if area > tolerance * math.dist(*_corners_of(ring))])
    regions = [[ring] for _, ring in outers]
    for area, hole in rings:
        if area < -tolerance * math.dist(*_corners_of(hole)):
            point = (hole[0][0] + hole[1][0]) / 2, (hole[0][1] + hole[1][1]) / 2
            around = (region for region in regions[:-1] if is_inside(point, edges_of(region[:1])))
            next(around, regions[-1]).append(hole)
    return list(regions)


def _corners_of(ring: Sequence[XY]) -> Edge:
    left, bottom, right, top = bounds_of(ring)
    return (left, bottom), (right, top)


def _rings(edges: list[Edge]) -> Iterator[list[XY]]:
    """Follow the edges round. Where there is a choice, turning furthest left keeps to the same solid."""
    exits: dict[XY, list[XY]] = defaultdict(list)
    for start, end in edges:
        exits[start].append(end)
    unused = set(edges)
    for edge in edges:
        ring = []
        while edge in unused:
            unused.remove(edge)
            before, corner = edge
            ring.append(before)
            choice = exits[corner]
            edge = corner, choice[0] if len(choice) == 1 else max(choice, key=lambda to: _turn(before, corner, to))
        if len(ring) > 2:
            yield ring


def _turn(before: XY, corner: XY, after: XY) -> float:
    ux, uy = corner[0] - before[0], corner[1] - before[1]
    vx, vy = after[0] - corner[0], after[1] - corner[1]
    return math.atan2(ux * vy - uy * vx, ux * vx + uy * vy)


def polygon_of(region: Region, tolerance: float) -> Polygon:
    """Make the region a Polygon. Where it touches itself, each corner is drawn back a little into its own solid."""
    visits = Counter(point for ring in region for point in ring)
    outer, *holes = (
        [
            _drawn_back(ring[i - 1], point, ring[(i + 1) % len(ring)], tolerance) if visits[point] > 1 else point
            for i, point in enumerate(ring)
        ]
        for ring in region
    )
    return Polygon(outer, holes=holes)


def _drawn_back(before: XY, corner: XY, after: XY, tolerance: float) -> XY:
    x, y = corner
    behind, ahead = math.dist(before, corner), math.dist(corner, after)
    ux, uy = (x - before[0]) / behind, (y - before[1]) / behind
    vx, vy = (after[0] - x) / ahead, (after[1] - y) / ahead
    is_sharp = ux * vx + uy * vy < 0.0 < ux * vy - uy * vx
    way_x, way_y = (vx - ux, vy - uy) if is_sharp else (-uy - vy, ux + vx)  # both halve the angle of the solid
    share = min(PINCH_GAP * tolerance, behind / 4, ahead / 4) / math.hypot(way_x, way_y)
    return x + share * way_x, y + share * way_y
