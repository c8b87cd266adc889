"""Checking a polygon's outline and splitting it into convex pieces."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from reprlib import repr as brief
from typing import TypeAlias

from physics.values.checks import vector
from physics.values.limits import MAX_CHAIN_POINTS, MAX_POLYGON_POINTS, SMALLEST
from physics.values.vec2 import Point, Vec2

Outline: TypeAlias = tuple[Vec2, ...]

STRAIGHT = 1e-10  # rad; a smaller turn is rounding error
EDGES_AT_ONCE = 128  # in the test for crossings; it bounds the memory


def distinct_points(points: Iterable[Point], *, closed: bool, name: str = "points") -> Outline:
    """The points without repeats, and for a closed outline without a last point that repeats the first."""
    if isinstance(points, str | bytes | dict | set) or not isinstance(points, Iterable):
        raise TypeError(f"{name} must be a sequence of points, not {brief(points)}")
    kept: list[Vec2] = []
    for index, given in enumerate(points):
        if index == MAX_CHAIN_POINTS:
            raise ValueError(f"{name} holds more than the limit of {MAX_CHAIN_POINTS} points")
        point = Vec2(*vector(given, f"{name}[{index}]"))
        if not kept or math.dist(point, kept[-1]) >= SMALLEST:
            kept.append(point)
    while closed and len(kept) > 1 and math.dist(kept[0], kept[-1]) < SMALLEST:
        kept.pop()
    return tuple(kept)


def distinct_holes(holes: Iterable[Iterable[Point]]) -> tuple[Outline, ...]:
    if isinstance(holes, str | bytes | dict | set) or not isinstance(holes, Iterable):
        raise TypeError(f"holes must be a sequence of outlines, not {brief(holes)}")
    rings: list[Outline] = []
    count = 0
    for index, hole in enumerate(holes):
        rings.append(distinct_points(hole, closed=True, name=f"holes[{index}]"))
        count += len(rings[-1]) or 1
        if count > MAX_POLYGON_POINTS:
            raise ValueError(f"holes holds more points than the limit for a polygon, which is {MAX_POLYGON_POINTS}")
    return tuple(rings)


def convex_pieces(outline: Outline, holes: tuple[Outline, ...]) -> tuple[Outline, ...]:
    """Convex outlines, each wound from +x toward +y, that together fill the given one, less its holes."""
    if (count := len(outline) + sum(map(len, holes))) > MAX_POLYGON_POINTS:
        raise ValueError(f"points holds {count} points; the limit for a polygon is {MAX_POLYGON_POINTS}")
    outer, turns = _wound(outline, "points")
    if _is_convex(turns) and not holes:
        return (outer,)
    rings = [outer, *(_wound(hole, f"holes[{index}]")[0] for index, hole in enumerate(holes))]
    _refuse_crossings(rings)
    corners = tuple(point for ring in rings for point in ring)
    merged = (_corners([corners[i] for i in piece]) for piece in _merge(corners, _triangulate(corners, rings)))
    pieces = tuple(piece for piece in merged if len(piece) >= 3 and _is_convex(_turns(piece)))
    return checked_pieces(outline, holes, pieces)


def _wound(outline: Outline, name: str) -> tuple[Outline, list[float]]:
    """Give an outline's true corners, from +x toward +y, and the turn at each."""
    corners = _corners(outline)
    turns = _turns(corners)
    if len(corners) < 3 or all(abs(turn) > math.pi - STRAIGHT for turn in turns):
        raise ValueError(f"{name} must enclose an area, but {brief(outline)} lie on one line")
    return (corners[::-1], [-turn for turn in turns]) if sum(turns) < 0 else (corners, turns)


def checked_pieces(outline: Outline, holes: tuple[Outline, ...], pieces: tuple[Outline, ...]) -> tuple[Outline, ...]:
    """Refuse pieces that are not convex, or do not make up the area."""
    whole = abs(_area(outline)) - sum(abs(_area(hole)) for hole in holes)
    missing = abs(sum(map(_area, pieces)) - whole)
    if not (
        pieces and missing <= 1e-6 * whole and all(len(piece) > 2 and _is_convex(_turns(piece)) for piece in pieces)
    ):
        raise ValueError(f"points must enclose an area that is more than a sliver, but are {brief(outline)}")
    return pieces


def _area(ring: Sequence[Vec2]) -> float:
    x, y = ring[0]
    return math.fsum((a.x - x) * (b.y - y) - (a.y - y) * (b.x - x) for a, b in pairwise(ring)) / 2


def _is_convex(turns: list[float]) -> bool:
    return 0 < min(turns) and max(turns) < math.pi - STRAIGHT and sum(turns) < 3 * math.pi


def _turn(before: Vec2, corner: Vec2, after: Vec2) -> float:
    """The angle by which the path turns at the corner. Differences keep it exact far from the origin."""
    ux = corner.x - before.x
    uy = corner.y - before.y
    vx = after.x - corner.x
    vy = after.y - corner.y
    return math.atan2(ux * vy - uy * vx, ux * vx + uy * vy)


def _turns(ring: Sequence[Vec2]) -> list[float]:
    return [_turn(ring[i - 1], ring[i], ring[(i + 1) % len(ring)]) for i in range(len(ring))]


def _corners(ring: Sequence[Vec2]) -> Outline:
    return tuple(point for point, turn in zip(ring, _turns(ring), strict=True) if abs(turn) > STRAIGHT)


def _refuse_crossings(rings: list[Outline]) -> None:
    """Test each edge against those whose range of x begins within its own. Then see that each hole is in the solid."""
    import numpy as np

    points = np.array([complex(*point) for ring in rings for point in ring])
    stops = np.cumsum([len(ring) for ring in rings])
    after = np.arange(1, len(points) + 1)
    after[stops - 1] = 0, *stops[:-1]
    order = np.argsort(np.minimum(points.real, points[after].real), kind="stable")
    start, end = points[order], points[after[order]]
    bottom, top = np.minimum(start.imag, end.imag), np.maximum(start.imag, end.imag)
    reach = np.searchsorted(np.minimum(start.real, end.real), np.maximum(start.real, end.real), side="right")
    for first in range(0, len(points), EDGES_AT_ONCE):
        edges = np.arange(first, min(first + EDGES_AT_ONCE, len(points)))
        counts = reach[edges] - edges - 1
        i = np.repeat(edges, counts)
        j = i + 1 + np.arange(len(i)) - np.repeat(np.cumsum(counts) - counts, counts)
        # Neighbours share a corner.
        near = (
            (bottom[j] <= top[i])
            & (top[j] >= bottom[i])
            & (after[order[i]] != order[j])
            & (after[order[j]] != order[i])
        )
        a = start[i[near]]
        b = end[i[near]]
        c = start[j[near]]
        d = end[j[near]]
        # The imaginary part of conj(u) v is the cross product of u and v.
        straddles = (np.conj(b - a) * (c - a)).imag * (np.conj(b - a) * (d - a)).imag <= 0
        straddled = (np.conj(d - c) * (a - c)).imag * (np.conj(d - c) * (b - c)).imag <= 0
        for k in np.flatnonzero(straddles & straddled):
            raise ValueError(
                f"points must not cross or touch their own outline{' or a hole' if len(rings) > 1 else ''}, but the "
                f"edges that start at {float(a[k].real), float(a[k].imag)} and {float(c[k].real), float(c[k].imag)} do"
            )

    owners = np.searchsorted(stops, order, side="right")
    for index, ring in enumerate(rings[1:], 1):
        # A ray toward +x from inside an outline crosses it an odd number of times.
        a, b = start - complex(*ring[0]), end - complex(*ring[0])
        crossed = ((a.imag > 0) != (b.imag > 0)) & (((np.conj(a) * b).imag > 0) == (b.imag > 0)) & (owners != index)
        if np.flatnonzero(np.bincount(owners[crossed]) % 2).tolist() != [0]:
            raise ValueError(f"holes[{index - 1}] must be inside the outline, and not inside another hole")


def _triangulate(corners: Outline, rings: list[Outline]) -> list[list[int]]:
    import mapbox_earcut
    import numpy as np

    stops = np.cumsum([len(ring) for ring in rings]).astype(np.uint32)
    found = mapbox_earcut.triangulate_float64(np.array(corners) - corners[0], stops)
    triangles: list[list[int]] = found.reshape(-1, 3).tolist()
    # Points in line can give triangles of no area, which have no winding and would be merged with the wrong side.
    turns = [_turns([corners[i] for i in triangle]) for triangle in triangles]
    return [
        triangle if turn[0] > 0 else triangle[::-1]
        for triangle, turn in zip(triangles, turns, strict=True)
        if max(map(abs, turn)) < math.pi - STRAIGHT
    ]


def _merge(ring: Outline, triangles: list[list[int]]) -> list[list[int]]:
    """Remove each diagonal that convexity can do without, longest first (Hertel and Mehlhorn's method)."""
    after: dict[tuple[int, int], int] = {}  # for a directed edge of a piece, the piece's next corner
    before: dict[tuple[int, int], int] = {}
    for a, b, c in triangles:
        for u, v, w in ((a, b, c), (b, c, a), (c, a, b)):
            after[u, v] = before[u, v] = w

    diagonals = [(u, v) for u, v in after if u < v and (v, u) in after]
    for u, v in sorted(diagonals, key=lambda edge: -math.dist(ring[edge[0]], ring[edge[1]])):
        joins = ((before[u, v], u, after[v, u]), (before[v, u], v, after[u, v]))
        if all(-STRAIGHT <= _turn(ring[a], ring[b], ring[c]) < math.pi - STRAIGHT for a, b, c in joins):
            for a, b, c in joins:
                after[a, b] = c
                before[b, c] = a
            del after[u, v], after[v, u]

    pieces = []
    for u, v in list(after):
        piece = []
        while (u, v) in after:
            piece.append(u)
            u, v = v, after.pop((u, v))
        if piece:
            pieces.append(piece)
    return pieces
