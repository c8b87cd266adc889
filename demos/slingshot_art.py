"""The slingshot game's pictures. The star and the gremlin are concave, and their bodies are traced from them."""

import math

import pygame

from physics import Vec2

from .art import Brush, disc, hills, picture, sky


@picture(46, 46)
def star(brush: Brush) -> None:
    for color, radius in (((222, 150, 44), 22.5), ((255, 216, 92), 18.5)):
        tips = [Vec2(0, -radius * (0.55 if i % 2 else 1)).rotated(math.pi * i / 5) + (23, 23) for i in range(10)]
        brush.polygon(color, *tips)
    brush.eyes(23, 22, 4, 3.2, 1)


@picture(48, 44)
def gremlin(brush: Brush) -> None:
    for side in (-1, 1):
        brush.polygon((70, 150, 104), (24 + 23 * side, 0), (24 + 17 * side, 24), (24 + 4 * side, 13))
    brush.rect((70, 150, 104), 5, 11, 38, 33, 11)
    brush.rect((128, 208, 132), 6.5, 12.5, 35, 29.5, 10)
    brush.eyes(24, 24, 7.5, 5.2, -1.5)
    brush.rect((50, 84, 74), 16, 33, 16, 4, 2)
    brush.polygon((255, 255, 255), (18, 33), (22, 33), (20, 37.5))


def backdrop(surface: pygame.Surface, ground: float) -> None:
    """An evening sky and hills, over the ground at that many pixels down."""
    width, height = surface.get_size()
    surface.blit(sky((width, height), (58, 62, 124), (255, 176, 130)), (0, 0))
    for i in range(40):
        disc(surface, (i * i * 97 % width, i * 53 % (height // 3 + 1)), 0.6 + i % 3 * 0.3, (214, 206, 232))
    hills(surface, (168, 112, 136), ground - 150, 42, 200)
    hills(surface, (116, 86, 124), ground - 62, 26, 900)
    surface.fill((62, 50, 80), (0, round(ground), width, height))
    surface.fill((96, 140, 112), (0, round(ground), width, 9))
