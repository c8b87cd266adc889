"""Small tools for the demos' art, which is all drawn in code."""

import math
from collections.abc import Callable, Sequence
from functools import cache, wraps
from typing import TypeAlias

import pygame

from physics import Vec2

Color: TypeAlias = tuple[int, int, int] | pygame.Color
Pixel: TypeAlias = tuple[float, float]
FINE = 4  # pictures are painted this many times too large, and shrunk for smooth edges


def polygon(surface: pygame.Surface, points: Sequence[Pixel], color: Color) -> None:
    pygame.draw.polygon(surface, color, [(x + 0.5, y + 0.5) for x, y in points])
    pygame.draw.aalines(surface, color, True, points)


def stroke(surface: pygame.Surface, start: Pixel, end: Pixel, color: Color, width: float) -> None:
    a, b = Vec2(*start), Vec2(*end)
    if width <= 1:
        pygame.draw.aaline(surface, color, a, b)
    else:
        aside = (b - a).normalized().rotated(math.pi / 2) * (width - 1) / 2
        polygon(surface, [a + aside, b + aside, b - aside, a - aside], color)


def disc(surface: pygame.Surface, center: Pixel, radius: float, color: Color) -> None:
    polygon(surface, [center + Vec2(radius, 0).rotated(math.tau * i / 20) for i in range(20)], color)


def arrow(surface: pygame.Surface, start: Vec2, end: Vec2, color: Color) -> None:
    back = (start - end).normalized() * 12
    stroke(surface, start, end + back / 2, color, 3)
    polygon(surface, [end, end + back.rotated(0.45), end + back.rotated(-0.45)], color)


@cache
def sky(size: tuple[int, int], top: tuple[int, int, int], bottom: tuple[int, int, int]) -> pygame.Surface:
    surface = pygame.Surface(size)
    for y in range(size[1]):
        surface.fill(pygame.Color(top).lerp(bottom, y / size[1]), (0, y, size[0], 1))
    return surface


def hills(surface: pygame.Surface, color: Color, level: float, height: float, shift: float) -> None:
    """A range of hills at `level` pixels down, slid `shift` pixels to the left."""
    width, bottom = surface.get_size()
    ridge = [
        (x, level - height * (math.sin((x + shift) / 170) + 0.45 * math.sin((x + shift) / 71 + level)))
        for x in range(-10, width + 20, 10)
    ]
    polygon(surface, [*ridge, (width + 20, bottom), (-10, bottom)], color)


class Brush:
    """Paints a picture, in its own pixels."""

    def __init__(self, width: int, height: int) -> None:
        self.surface = pygame.Surface((FINE * width, FINE * height), pygame.SRCALPHA)

    def rect(self, color: Color, x: float, y: float, width: float, height: float, radius: float = 0) -> None:
        area = [round(FINE * side) for side in (x, y, width, height)]
        pygame.draw.rect(self.surface, color, area, border_radius=round(FINE * radius))

    def circle(self, color: Color | tuple[int, int, int, int], x: float, y: float, radius: float) -> None:
        pygame.draw.circle(self.surface, color, (FINE * x, FINE * y), FINE * radius)

    def polygon(self, color: Color, *points: Pixel) -> None:
        pygame.draw.polygon(self.surface, color, [(FINE * x, FINE * y) for x, y in points])

    def eyes(self, x: float, y: float, apart: float, size: float, glance: float = 0) -> None:
        for side in (-apart, apart):
            self.circle((255, 255, 255), x + side, y, size)
            self.circle((40, 36, 60), x + side + glance, y + 0.3, 0.55 * size)

    def finish(self) -> pygame.Surface:
        width, height = self.surface.get_size()
        return pygame.transform.smoothscale(self.surface, (width // FINE, height // FINE))


def picture(width: int, height: int) -> Callable[[Callable[[Brush], None]], Callable[[], pygame.Surface]]:
    """Turn a function that paints into one that returns the picture, painted once."""

    def decorate(paint: Callable[[Brush], None]) -> Callable[[], pygame.Surface]:
        @cache
        @wraps(paint)
        def painted() -> pygame.Surface:
            brush = Brush(width, height)
            paint(brush)
            return brush.finish()

        return painted

    return decorate


@cache
def timber(width: int, height: int, color: tuple[int, int, int] = (206, 150, 92)) -> pygame.Surface:
    brush, dark = Brush(width, height), pygame.Color(color).lerp((60, 36, 30), 0.4)
    brush.rect(dark, 0, 0, width, height, 2)
    brush.rect(color, 1.5, 1.5, width - 3, height - 3, 1.5)
    inset = min(width, height, 12) / 2
    for x, y in ((inset, inset), (width - inset, height - inset)):
        brush.circle(dark, x, y, 1.3)
    return brush.finish()
