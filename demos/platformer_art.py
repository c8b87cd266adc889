"""The platformer's pictures."""

import math
import random
from functools import cache

import pygame

from physics import Body, Box, Polygon, Vec2

from .art import Brush, picture
from .level import TILE

EARTH, PEBBLE, GRASS, LEAF = (124, 88, 70), (104, 72, 60), (92, 170, 88), (134, 204, 104)


SHEETS = {"ice": ((176, 222, 244, 255), (240, 250, 255, 255)), "pool": ((52, 132, 214, 150), (200, 232, 255, 220))}


@cache
def hero(facing: int, height: int) -> pygame.Surface:
    brush = Brush(32, height + 2)
    brush.rect((176, 62, 84), 0.5, 0.5, 31, height + 1, 15.5)
    brush.rect((240, 104, 112), 2, 2, 28, height - 3, 14)
    brush.rect((255, 208, 190), 8 + 2 * facing, 0.6 * height, 16, 0.31 * height, 7.5)
    brush.eyes(16 + 3 * facing, 0.35 * height, 5.5, 4.6, 1.3 * facing)
    return brush.finish()


@cache
def sheet(name: str, width: int, height: int) -> pygame.Surface:
    """Of ice or water, with a light top."""
    surface = pygame.Surface((width, height), pygame.SRCALPHA)
    surface.fill(SHEETS[name][0])
    surface.fill(SHEETS[name][1], (0, 0, width, 4))
    return surface


@picture(44, 44)
def urchin(brush: Brush) -> None:
    spines = (Vec2(22, 22) + Vec2(11 if i % 2 else 21, 0).rotated(i * math.tau / 24) for i in range(24))
    brush.polygon((74, 52, 110), *spines)
    brush.circle((106, 76, 150), 22, 22, 11)
    brush.eyes(22, 21, 4.5, 3.6, -1)


@picture(26, 26)
def coin(brush: Brush) -> None:
    brush.circle((206, 140, 36), 13, 13, 12)
    brush.circle((255, 212, 76), 13, 13, 10)
    brush.rect((226, 164, 44), 11.5, 7, 3, 12, 1.5)


@picture(TILE - 2, TILE - 2)
def crate(brush: Brush) -> None:
    side = TILE - 2
    brush.rect((128, 84, 54), 0, 0, side, side, 3)
    brush.rect((214, 160, 98), 1.5, 1.5, side - 3, side - 3, 2)
    brush.rect((172, 118, 72), 7, 7, side - 14, side - 14)
    brush.polygon((214, 160, 98), (4, 9), (9, 4), (side - 4, side - 9), (side - 9, side - 4))


@picture(84, 2 * TILE)
def flag(brush: Brush) -> None:
    brush.polygon((240, 84, 96), (43, 8), (82, 23), (43, 38))
    brush.rect((84, 84, 108), 40, 4, 4, 2 * TILE - 4)
    brush.circle((255, 212, 76), 42, 5, 4.5)


def terrain(ground: list[Body]) -> pygame.Surface:
    """Earth, with turf wherever there is sky a little way above it."""
    size = [round(max(body.bounds[side] for body in ground)) for side in (2, 3)]
    surface, chance = pygame.Surface(size, pygame.SRCALPHA), random.Random(1)
    for geometry in (shape.geometry for body in ground for shape in body.shapes):
        if isinstance(geometry, Box):
            size_of_box = geometry.width, geometry.height
            surface.fill(EARTH, (geometry.center - Vec2(*size_of_box) / 2, size_of_box))
        elif isinstance(geometry, Polygon):
            pygame.draw.polygon(surface, EARTH, geometry.points)
    solid = pygame.mask.from_surface(surface)
    for _ in range(size[0] * size[1] // 700):
        pebble = pygame.Rect(chance.randrange(size[0] - 9), chance.randrange(size[1] - 5), chance.randint(4, 8), 4)
        if solid.get_at(pebble.topleft) and solid.get_at(pebble.topright):
            pygame.draw.rect(surface, PEBBLE, pebble, border_radius=2)
    for color, depth in ((GRASS, 13), (LEAF, 6)):
        turf = solid.copy()
        turf.erase(solid, (0, depth))
        turf.to_surface(surface, setcolor=color, unsetcolor=None)
    keyed = pygame.Surface(size)  # in a browser, a colour key is many times quicker to draw than alpha
    keyed.blit(surface, (0, 0))
    keyed.set_colorkey("black", pygame.RLEACCEL)
    return keyed
