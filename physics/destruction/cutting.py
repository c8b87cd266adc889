"""`cut`: every solid is split along the whole line, and then joined again wherever the stroke has not gone through."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from physics.destruction.parts import Part, checked_body, groups_of, is_thin, solid_parts, tolerance_for, touching
from physics.destruction.pieces import share_out
from physics.engine import Body, Shape
from physics.values.checks import vector
from physics.values.regions import XY, Edge, edges_of, near_pairs, overlay, regions_of, without_seams
from physics.values.vec2 import Point, Vec2

Link = tuple[int, int]  # the places of two parts that are in one piece


def cut(body: Body, start: Point, end: Point) -> list[Body]:
    """Part a body where the stroke between two world points goes right through its solid.

    Returns what the body now is: itself first, as the largest piece, and the rest by falling area. A stroke that parts
    nothing changes nothing.
    """
    first = checked_body(body).to_local(vector(start, "start"))
    last = body.to_local(vector(end, "end"))
    wholes = solid_parts(body.shapes)
    meter = body.world.units_per_meter
    tolerance = tolerance_for(wholes, meter)
    if first.distance_to(last) <= tolerance:
        return [body]
    line = Line(first, last, tolerance)
    left, right = line.split(wholes)
    if not (left and right):
        return [body]

    parts = left + right
    links = touching(left, tolerance) + [(len(left) + i, len(left) + k) for i, k in touching(right, tolerance)]
    chords = line.chords(left, right, groups_of(len(parts), links))
    solids = groups_of(len(parts), links + [link for _, some in chords for link in some])
    origins = {i: origin for origin, solid in enumerate(solids) for i in solid}
    links += [link for is_cut, some in chords if not is_cut for link in some]
    groups = mend_thin_cuts(parts, links, [some for is_cut, some in chords if is_cut], meter)
    if len(groups) == len(solids):
        return [body]
    counts = Counter(part.shape for part in parts)
    joined = [rejoined([parts[i] for i in group], counts, tolerance) for group in groups]
    area = math.fsum(whole.area() for whole in wholes)
    return share_out(body, joined, [origins[group[0]] for group in groups], area, tolerance)


class Line:
    """The stroke's line. Places on it are distances from the stroke's start."""

    def __init__(self, start: Vec2, end: Vec2, tolerance: float) -> None:
        self.start = start
        self.length = start.distance_to(end)
        self.way = (end - start) / self.length
        self.tolerance = tolerance

    def place_and_height(self, point: XY) -> XY:
        x = point[0] - self.start.x
        y = point[1] - self.start.y
        return x * self.way.x + y * self.way.y, y * self.way.x - x * self.way.y

    def split(self, wholes: Sequence[Part]) -> tuple[list[Part], list[Part]]:
        """List what lies to its left, and what lies to its right."""
        left = []
        right = []
        for whole in wholes:
            places, heights = zip(*map(self.place_and_height, whole.region[0]), strict=True)
            if min(heights) >= -self.tolerance:
                left.append(whole)
            elif max(heights) <= self.tolerance:
                right.append(whole)
            else:
                room = max(max(places) - min(places), max(heights))
                a, b = self.start + self.way * (min(places) - room), self.start + self.way * (max(places) + room)
                aside = Vec2(-self.way.y, self.way.x) * (2 * room)
                outside, inside = overlay(whole.edges, edges_of([[a, b, b + aside, a + aside]]), self.tolerance)
                left += [Part(whole.shape, region) for region in regions_of(inside, self.tolerance)]
                right += [Part(whole.shape, region) for region in regions_of(outside, self.tolerance)]
        return left, right

    def spans(self, parts: Sequence[Part]) -> list[tuple[float, float, int]]:
        """List the edges that lie on it: from where to where, and of which part."""
        found = []
        for index, part in enumerate(parts):
            for start, end in part.edges:
                a, height = self.place_and_height(start)
                if abs(height) <= 2 * self.tolerance:
                    b, height = self.place_and_height(end)
                    if abs(height) <= 2 * self.tolerance:
                        found.append((min(a, b), max(a, b), index))
        return found

    def chords(
        self, left: Sequence[Part], right: Sequence[Part], lumps: list[list[int]]
    ) -> list[tuple[bool, list[Link]]]:
        """List the stretches with solid on both sides: whether the stroke covers each, and which parts it joins.

        `lumps` groups the parts of each side that touch. Where a notch reaches the line, the lump changes, and a
        stretch ends.
        """
        lump_of = {i: index for index, lump in enumerate(lumps) for i in lump}
        of_left, of_right = self.spans(left), self.spans(right)
        shared = []
        for i, k in near_pairs(*([(low, 0.0, high, 0.0) for low, high, _ in spans] for spans in (of_left, of_right))):
            low, high = max(of_left[i][0], of_right[k][0]), min(of_left[i][1], of_right[k][1])
            if high - low > self.tolerance:
                shared.append((low, high, (of_left[i][2], len(left) + of_right[k][2])))
        stretches: dict[Link, list[tuple[float, float, list[Link]]]] = defaultdict(list)  # by their two lumps
        for low, high, link in sorted(shared):
            runs = stretches[lump_of[link[0]], lump_of[link[1]]]
            first, last, links = runs.pop() if runs and low <= runs[-1][1] + self.tolerance else (low, high, [])
            links.append(link)
            runs.append((first, max(last, high), links))
        return [
            (low >= -self.tolerance and high <= self.length + self.tolerance, links)
            for runs in stretches.values()
            for low, high, links in runs
        ]


def mend_thin_cuts(parts: list[Part], links: list[Link], cuts: list[list[Link]], meter: float) -> list[list[int]]:
    """Group the parts, with every cut made but those that would leave something too thin."""
    while True:
        groups = groups_of(len(parts), links)
        thin = {i for group in groups if is_thin([parts[i] for i in group], meter) for i in group}
        mended = [cut for cut in cuts if any(i in thin or k in thin for i, k in cut)]
        if not mended:
            return groups
        links = links + [link for cut in mended for link in cut]
        cuts = [cut for cut in cuts if not any(i in thin or k in thin for i, k in cut)]


def rejoined(parts: list[Part], counts: dict[Shape, int], tolerance: float) -> list[Part]:
    """Join those parts of one piece that are of one shape. `counts` has how many parts each shape was split into."""
    by_shape: dict[Shape, list[Part]] = defaultdict(list)
    for part in parts:
        by_shape[part.shape].append(part)
    joined = []
    for shape, own in by_shape.items():
        if len(own) == counts[shape]:
            joined.append(Part(shape))
        else:
            edges: list[Edge] = without_seams([edge for part in own for edge in part.edges])
            joined += [Part(shape, region) for region in regions_of(edges, tolerance)]
    return joined
