"""Smooth-edged polygons, lines and dots. Pixels are complex numbers here, which makes turning them quick."""

import cmath
import math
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
    surface: pygame.Surface, points: Sequence[complex], fill: Color | None, edge: Color, inner: Sequence[complex] = ()
) -> None:
    """pygame fills whole pixels. Given an `inner` outline a pixel in, the fill's steps hide behind smooth lines."""
    if fill is not None:
        pygame.draw.polygon(surface, fill, [(point.real, point.imag) for point in inner or points])
        if inner:
            pygame.draw.aalines(surface, fill, True, [(point.real - 0.5, point.imag - 0.5) for point in inner])
    pygame.draw.aalines(surface, edge, True, [(point.real - 0.5, point.imag - 0.5) for point in points])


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


def large_polygon(surface: pygame.Surface, points: Sequence[complex], fill: Color | None, edge: Color) -> None:
    """Draw a polygon that may reach far off the screen, where pygame would go through every row of it."""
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
    if len(points) > 2:
        polygon(surface, points, fill, edge, [point + way for point, way in zip(points, inward(points), strict=True)])


def line(surface: pygame.Surface, start: complex, end: complex, color: Color, width: float = 2.0) -> None:
    if start != end:
        aside = 1j * (end - start) / abs(end - start) * max(width - 1, 0.01) / 2
        corners = [start + aside, end + aside, end - aside, start - aside]
        on_screen = surface.get_rect().collidepoint
        inside = abs(start) + abs(end) < 1e6 and on_screen(start.real, start.imag) and on_screen(end.real, end.imag)
        (polygon if inside else large_polygon)(surface, corners, None, color)
        if width > 2:
            line(surface, start, end, color, width - 2)
