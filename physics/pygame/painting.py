"""Smooth-edged polygons, lines and dots. Pixels are complex numbers here, which makes turning them quick."""

import cmath
import math
from collections.abc import Sequence
from functools import cache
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


def polygon(surface: pygame.Surface, points: Sequence[complex], fill: Color | None, edge: Color) -> None:
    if fill is not None:
        # pygame fills whole pixels, rounding down; the smooth line, which goes by their centres, hides the steps.
        pygame.draw.polygon(surface, fill, [(point.real, point.imag) for point in points])
    pygame.draw.aalines(surface, edge, True, [(point.real - 0.5, point.imag - 0.5) for point in points])


def large_polygon(surface: pygame.Surface, points: Sequence[complex], fill: Color | None, edge: Color) -> None:
    """For one that may reach far off the screen, where pygame would go through every row of it."""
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
        polygon(surface, points, fill, edge)


def line(surface: pygame.Surface, start: complex, end: complex, color: Color, width: float = 2.0) -> None:
    if start != end:
        aside = 1j * (end - start) / abs(end - start) * max(width - 1, 0.01) / 2
        corners = [start + aside, end + aside, end - aside, start - aside]
        on_screen = surface.get_rect().collidepoint
        inside = abs(start) + abs(end) < 1e6 and on_screen(start.real, start.imag) and on_screen(end.real, end.imag)
        (polygon if inside else large_polygon)(surface, corners, color if width > 2 else None, color)


def dot(surface: pygame.Surface, center: complex, radius: float, fill: Color, edge: Color | None = None) -> None:
    if -radius < center.real < surface.get_width() + radius and -radius < center.imag < surface.get_height() + radius:
        polygon(surface, [center + radius * point for point in unit_circle(sides_for(radius))], fill, edge or fill)
