"""Smooth-edged polygons, lines and dots. Pixels are complex numbers here, which makes turning them quick."""

import cmath
import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import TypeAlias

import pygame

Color: TypeAlias = tuple[int, int, int]


def mixed(color: Color, other: Color, share: float) -> Color:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(color, other, strict=True))
    return red, green, blue


def sides_for(radius: float) -> int:
    """Enough sides for a circle of this many pixels to be true to a fifth of one. They come in fours."""
    return min(4 * math.ceil(1.25 * math.sqrt(radius) + 1), 512)


@cache
def unit_circle(sides: int) -> tuple[complex, ...]:
    return tuple(cmath.rect(1, math.tau * i / sides) for i in range(sides))


def inward(ring: Sequence[complex]) -> list[complex]:
    """Give each corner the move that takes it a unit inside both its edges, or less at a sharp one."""
    turn = 1j if sum(((a - ring[0]).conjugate() * (b - ring[0])).imag for a, b in pairwise(ring)) > 0 else -1j
    normals = [turn * cmath.rect(1, cmath.phase(b - a)) for a, b in pairwise([ring[-1], *ring, ring[0]])]
    return [(a + b) / max(1 + (a / b).real, 0.4) for a, b in pairwise(normals)]


def polygon(
    surface: pygame.Surface,
    points: Sequence[complex],
    fill: Color | None,
    edge: Color,
    inner: Sequence[complex] = (),
    seams: complex = 1,
) -> None:
    """pygame fills whole pixels. Given an `inner` outline a pixel in, the fill's steps hide behind smooth lines."""
    if fill is not None:
        pygame.draw.polygon(surface, fill, [(point.real, point.imag) for point in inner or points])
        if fill == edge:
            _edges_with_no_seams(surface, points, inner, fill, seams)
            return
        if inner:
            pygame.draw.aalines(surface, fill, True, [(point.real - 0.5, point.imag - 0.5) for point in inner])
    pygame.draw.aalines(surface, edge, True, [(point.real - 0.5, point.imag - 0.5) for point in points])


def _edges_with_no_seams(
    surface: pygame.Surface, points: Sequence[complex], inner: Sequence[complex], color: Color, seams: complex
) -> None:
    """Two smooth edges that meet let the background through. So those along or square to `seams` are left hard."""
    ways = ((b - a) / seams for a, b in pairwise([*points, points[0]]))
    hard = [i for i, way in enumerate(ways) if abs(way.real) < 0.01 or abs(way.imag) < 0.01]
    for ring in (inner, points) if inner else (points,):
        path = [(point.real - 0.5, point.imag - 0.5) for point in (*ring, ring[0])]
        for before, after in pairwise([-1, *hard, len(ring)]):
            if after - before > 1:
                pygame.draw.aalines(surface, color, False, path[before + 1 : after + 1])
    if not inner:
        return
    for i in hard:
        start, end = points[i], points[(i + 1) % len(points)]
        way = cmath.rect(0.5, cmath.phase(end - start))
        aside = way * math.copysign(1, ((inner[i] - start) / way).imag) * 1j
        a, b = start + aside + way, end + aside - way  # the centres of the pixels that are just inside it
        pygame.draw.line(surface, color, (a.real, a.imag), (b.real, b.imag), 1 if seams == 1 else 3)


def flat(surface: pygame.Surface, rings: Sequence[Sequence[complex]], color: Color) -> None:
    """Paint just the pixels whose centres are inside the rings. pygame's own polygon is a pixel too large."""
    width, height = surface.get_size()
    crossings: dict[int, list[float]] = defaultdict(list)
    for ring in rings:
        for a, b in pairwise([*ring, ring[0]]):
            top, bottom = (a.imag, b.imag) if a.imag < b.imag else (b.imag, a.imag)
            for row in range(max(math.ceil(top - 0.5), 0), min(math.ceil(bottom - 0.5), height)):
                crossings[row].append(a.real + (b.real - a.real) * (row + 0.5 - a.imag) / (b.imag - a.imag))
    for row, places in crossings.items():
        columns = [min(max(math.ceil(place - 0.5), 0), width) for place in sorted(places)]
        for left, right in zip(columns[::2], columns[1::2], strict=True):
            surface.fill(color, (left, row, right - left, 1))


@lru_cache(maxsize=4096)
def _disc(quarters: int, x: int, y: int, fill: Color, edge: Color) -> pygame.Surface:
    """Painted four times too large and shrunk. The radius and the centre's place in its pixel are in quarters."""
    side = 2 * (quarters // 4 + 2)
    large = pygame.Surface((4 * side, 4 * side), pygame.SRCALPHA)
    large.fill((*edge, 0))
    pygame.draw.circle(large, edge, (2 * side + x, 2 * side + y), quarters + 1)
    pygame.draw.circle(large, fill, (2 * side + x, 2 * side + y), quarters - 2)
    return pygame.transform.smoothscale(large, (side, side))


def stamp(surface: pygame.Surface, x: float, y: float, radius: float, fill: Color, edge: Color) -> None:
    """A small disc. Blitting one that is ready is several times quicker than a polygon."""
    across = round(2 * x)
    down = round(2 * y)
    quarters = round(4 * radius)
    half = quarters // 4 + 2
    surface.blit(_disc(quarters, across % 2 * 2, down % 2 * 2, fill, edge), (across // 2 - half, down // 2 - half))


def dot(surface: pygame.Surface, center: complex, radius: float, fill: Color, edge: Color | None = None) -> None:
    if abs(center) < 1e6:
        stamp(surface, center.real, center.imag, radius, fill, edge or fill)


def large_polygon(
    surface: pygame.Surface, points: Sequence[complex], fill: Color | None, edge: Color, seams: complex = 1
) -> None:
    """Draw a polygon that may reach far off the screen, where pygame would go through every row of it."""
    if len(points := clipped(points, surface)) > 2:
        inner = [point + way for point, way in zip(points, inward(points), strict=True)]
        polygon(surface, points, fill, edge, inner, seams)


def clipped(points: Sequence[complex], surface: pygame.Surface) -> Sequence[complex]:
    """Cut a polygon off a little beyond the surface."""
    width, height = surface.get_size()
    for outward, limit in ((1, width + 4), (-1, 4), (1j, height + 4), (-1j, 4)):
        kept = []
        for a, b in pairwise([*points, *points[:1]]):
            over_a, over_b = (a / outward).real - limit, (b / outward).real - limit
            if over_a <= 0:
                kept.append(a)
            if over_a * over_b < 0:
                kept.append(a + (b - a) * over_a / (over_a - over_b))
        points = kept
    return points


def line(surface: pygame.Surface, start: complex, end: complex, color: Color, width: float = 2.0) -> None:
    if start != end:
        aside = 1j * (end - start) / abs(end - start) * max(width - 1, 0.01) / 2
        corners = [start + aside, end + aside, end - aside, start - aside]
        on_screen = surface.get_rect().collidepoint
        inside = abs(start) + abs(end) < 1e6 and on_screen(start.real, start.imag) and on_screen(end.real, end.imag)
        (polygon if inside else large_polygon)(surface, corners, None, color)
        if width > 2:
            line(surface, start, end, color, width - 2)
