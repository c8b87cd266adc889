"""Checking a polygon's outline and splitting it into convex pieces."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from reprlib import repr as brief
from typing import TypeAlias

from physics.values.checks import vector
from physics.values.limits import MAX_CHAIN_POINTS, MAX_POLYGON_POINTS, SMALLEST
from physics.values.triangles import triangulate
from physics.values.vec2 import Point, Vec2

Outline: TypeAlias = tuple[Vec2, ...]

STRAIGHT = 1e-10  # rad; a smaller turn is rounding error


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
    corners = tuple(point for ring in rings for point in ring)
    merged = (_corners([corners[i] for i in piece]) for piece in _merge(corners, triangulate(rings)))
    pieces = tuple(piece for piece, turns in merged if len(piece) > 2 and _is_convex(turns))  # but for slivers
    _require_filled(outline, holes, pieces)
    return pieces


def _wound(outline: Outline, name: str) -> tuple[Outline, list[float]]:
    """Give an outline's true corners, from +x toward +y, and the turn at each."""
    corners, turns = _corners(outline)
    if len(corners) < 3 or all(abs(turn) > math.pi - STRAIGHT for turn in turns):
        raise ValueError(f"{name} must enclose an area, but {brief(outline)} lie on one line")
    return (corners[::-1], [-turn for turn in turns]) if sum(turns) < 0 else (corners, turns)


def checked_pieces(outline: Outline, holes: tuple[Outline, ...], pieces: tuple[Outline, ...]) -> tuple[Outline, ...]:
    """Refuse pieces that are not convex, or do not make up the area."""
    if not all(len(piece) > 2 and _is_convex(_turns(piece)) for piece in pieces):
        raise ValueError(f"the pieces of {brief(outline)} must be convex")
    _require_filled(outline, holes, pieces)
    return pieces


def _require_filled(outline: Outline, holes: tuple[Outline, ...], pieces: tuple[Outline, ...]) -> None:
    whole = abs(signed_area(outline)) - sum(abs(signed_area(hole)) for hole in holes)
    if not pieces or not abs(sum(map(signed_area, pieces)) - whole) <= 1e-6 * whole:
        raise ValueError(f"points must enclose an area that is more than a sliver, but are {brief(outline)}")


def signed_area(ring: Sequence[tuple[float, float]]) -> float:
    """Give its area, which is positive if it winds from +x toward +y."""
    x, y = ring[0]
    return math.fsum([(ax - x) * (by - y) - (ay - y) * (bx - x) for (ax, ay), (bx, by) in pairwise(ring)]) / 2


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
    return list(map(_turn, [*ring[-1:], *ring], ring, [*ring[1:], *ring[:1]]))


def _corners(ring: Sequence[Vec2]) -> tuple[Outline, list[float]]:
    """Give the points at which it turns, and those turns."""
    turns = _turns(ring)
    corners = tuple([point for point, turn in zip(ring, turns, strict=True) if abs(turn) > STRAIGHT])
    return corners, turns if len(corners) == len(ring) else _turns(corners)


def _merge(ring: Outline, triangles: list[tuple[int, int, int]]) -> list[list[int]]:
    """Remove each diagonal that convexity can do without, longest first (Hertel and Mehlhorn's method)."""

    def stays_convex(a: int, b: int, c: int) -> bool:
        return -STRAIGHT <= _turn(ring[a], ring[b], ring[c]) < math.pi - STRAIGHT

    after: dict[tuple[int, int], int] = {}  # for a directed edge of a piece, the piece's next corner
    before: dict[tuple[int, int], int] = {}
    for a, b, c in triangles:
        for u, v, w in ((a, b, c), (b, c, a), (c, a, b)):
            after[u, v] = before[u, v] = w

    diagonals = [(u, v) for u, v in after if u < v and (v, u) in after]
    for u, v in sorted(diagonals, key=lambda edge: -_squared_length(ring[edge[0]], ring[edge[1]])):
        at_u, at_v = (before[u, v], u, after[v, u]), (before[v, u], v, after[u, v])
        if stays_convex(*at_u) and stays_convex(*at_v):
            for a, b, c in (at_u, at_v):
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


def _squared_length(a: Vec2, b: Vec2) -> float:
    """Unlike `math.dist`, this rounds the same way in every Python."""
    return (b.x - a.x) * (b.x - a.x) + (b.y - a.y) * (b.y - a.y)
